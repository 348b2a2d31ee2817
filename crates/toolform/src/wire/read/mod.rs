//! From bytes to an [`Assistant`].
//!
//! `frames` cuts bytes into events, `detect` tells whose they are, and the API's [`EventReader`] writes
//! what they say into a [`TurnBuilder`], which alone decides whether a call may run. A body is one event.

mod assembler;
mod builder;
mod call;
mod detect;
mod frames;
mod nesting;
mod object;
mod stop;
mod surrogates;

use std::fmt::Debug;

pub(crate) use assembler::Assembler;
pub(crate) use builder::Progress;
pub(super) use builder::{Reservation, TurnBuilder};
pub(super) use call::PendingCall;
pub(super) use detect::provider_error;
pub(super) use object::{RawObject, Unreadable, camel_case, extend_list, is_blank, merge};
pub(super) use stop::StopReason;
pub(super) use surrogates::SplitPairs;

use super::{Assistant, Fields, ResponseError, Server, Wire};

/// One API's way of saying things, in a body or in a stream.
pub(super) trait EventReader: Debug + Send + Sync {
    /// Reads a body or one event. Events of unknown types are skipped.
    fn read(&mut self, event: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Failure>;

    /// Hears the `[DONE]` marker.
    fn done(&mut self, _turn: &mut TurnBuilder) {}

    /// Hears that no more will come, whether or not the turn is over, and gives up what belongs to
    /// the whole turn and not to a place in it.
    fn finish(&mut self, _turn: &mut TurnBuilder) -> Fields {
        Fields::new()
    }
}

/// Why an event was of no use.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// This event is lost, and the stream goes on.
    #[error(transparent)]
    Event(#[from] Unreadable),
    /// The whole response is lost.
    #[error(transparent)]
    Response(#[from] ResponseError),
}

impl Server {
    /// Reads a body or a whole recorded stream.
    pub(crate) fn read(&self, bytes: &[u8]) -> Result<Assistant, ResponseError> {
        let mut assembler = Assembler::for_server(self);
        match str::from_utf8(bytes).map(without_padding).map(RawObject::parse) {
            Ok(Ok(body)) => assembler.finish_with_body(&body),
            _ => {
                assembler.push_bytes(bytes)?;
                assembler.finish()
            }
        }
    }
}

impl Wire {
    /// A finished turn that has this call and nothing else.
    pub(crate) fn turn_of_call(self, id: &str, name: &str, arguments: &str) -> Assistant {
        let mut turn = TurnBuilder::default();
        turn.whole_call(id, name, arguments);
        turn.stop(StopReason::Finished);
        turn.finish(self, Fields::new())
    }

    fn unreadable(self, reason: impl ToString) -> ResponseError {
        ResponseError::Unreadable { expected: self, reason: reason.to_string() }
    }
}

fn without_padding(text: &str) -> &str {
    crate::util::text::strip_bom(text).trim_ascii()
}
