//! From bytes to an [`Assistant`].
//!
//! `frames` cuts bytes into events, `detect` tells whose they are, and the API's [`EventReader`] writes
//! what they say into a [`TurnBuilder`], which alone decides whether a call may run. A body is one event.

mod assembler;
mod builder;
mod call;
mod detect;
mod events;
mod frames;
mod member;
mod nesting;
mod object;
mod stop;
mod surrogates;

use std::fmt::Debug;

use bumpalo::Bump;

pub(crate) use assembler::Assembler;
pub(crate) use builder::Progress;
pub(super) use builder::{Reservation, TurnBuilder};
pub(super) use call::PendingCall;
pub(super) use detect::provider_error;
pub(super) use object::{RawObject, Unreadable, camel_case, extend_list, is_blank, merge};
pub(super) use stop::StopReason;
pub(super) use surrogates::SplitPairs;

use self::events::Events;
use self::frames::Frames;
use super::{Assistant, ResponseError, Server, StopReasons, Wire};
use crate::json::Preparsed;
use crate::util::limits;

/// One API's way of saying things, in a body or in a stream.
pub(super) trait EventReader: Debug + Send + Sync {
    /// Reads a body or one event. Events of unknown types are skipped.
    fn read(&mut self, event: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Failure>;

    /// Why the turn ended, if this API says that in the form of an error.
    fn stop_for(&mut self, _error: &ResponseError) -> Option<StopReason> {
        None
    }

    /// Hears the `[DONE]` marker.
    fn done(&mut self, _turn: &mut TurnBuilder) {}

    /// Hears that no more will come, whether or not the turn is over.
    fn finish(&mut self, _turn: &mut TurnBuilder) {}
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
    /// Reads a body or a whole recorded stream. With the turn come the arguments that were parsed on
    /// the way.
    #[inline]
    pub(crate) fn read<'a>(
        &self,
        bytes: &'a [u8],
        arena: &'a Bump,
    ) -> Result<(Box<Assistant>, Preparsed<'a>), ResponseError> {
        let mut preparsed = Preparsed::new(arena);
        // Arguments past the limit are to be refused without being parsed.
        let on_the_way = (bytes.len() <= limits::VALUE_BYTES).then_some(&mut preparsed);
        let text = simdutf8::basic::from_utf8(bytes).map(without_padding).ok();
        let body = text.and_then(|text| RawObject::scan(text, arena, on_the_way));
        let mut events = Events::new(self);
        let assistant = match &body {
            Some(body) => events.read_body(body)?,
            None => {
                std::hint::cold_path();
                let mut frames = Frames::default();
                frames.push(bytes, &mut events);
                events.finish_stream(&mut frames)?
            }
        };
        Ok((assistant, preparsed))
    }
}

impl Wire {
    /// A finished turn that has this call and nothing else.
    pub(crate) fn turn_of_call(self, id: &str, name: &str, arguments: &str) -> Box<Assistant> {
        let mut turn = TurnBuilder::new(self, StopReasons::default());
        turn.whole_call(id, name, arguments);
        turn.stop(StopReason::Finished);
        turn.finish()
    }

    #[cold]
    fn unreadable(self, reason: impl ToString) -> ResponseError {
        ResponseError::Unreadable { expected: self, reason: reason.to_string() }
    }
}

fn without_padding(text: &str) -> &str {
    crate::util::text::strip_bom(text).trim_ascii()
}
