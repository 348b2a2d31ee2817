//! Reads a stream as it arrives.

use super::events::Events;
use super::frames::{Frames, Sink};
use super::{PendingCall, Progress};
use crate::wire::{Assistant, DeclaredTools, RawCall, ResponseError, Server};

/// Joins a stream's events into a turn, in linear time and with no I/O of its own.
///
/// Once it has returned an error, it returns that error from then on.
#[derive(Debug)]
pub(crate) struct Assembler {
    frames: Frames,
    events: Events,
}

impl Assembler {
    /// Starts on a response from this server.
    #[inline]
    pub(crate) fn new(server: &Server) -> Self {
        let mut events = Events::new(server);
        events.turn.follow_progress();
        Self { frames: Frames::default(), events }
    }

    /// Takes server-sent events, JSON lines or a JSON array, split anywhere.
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) -> Result<Vec<Progress>, ResponseError> {
        self.frames.push(bytes, &mut self.events);
        self.events.report()
    }

    /// Takes one event that an SDK has already cut from the stream.
    pub(crate) fn push_event(&mut self, json: &str) -> Result<Vec<Progress>, ResponseError> {
        self.events.take_event(json.as_bytes());
        self.events.report()
    }

    fn pending(&self, index: usize) -> Option<&PendingCall> {
        self.events.turn.call(index)
    }

    /// A call as it stands. Its lack of a fault means nothing before [`Progress::Finished`].
    pub(crate) fn call(&self, index: usize) -> Option<&RawCall> {
        self.pending(index).map(|call| &call.raw)
    }

    /// Whether a call's text so far closes all that it opens.
    pub(crate) fn is_balanced(&self, index: usize) -> bool {
        self.pending(index).is_some_and(PendingCall::is_balanced)
    }

    /// The namespace that a call was made in.
    pub(crate) fn namespace(&self, index: usize) -> Option<&str> {
        self.pending(index)?.attached.namespace()
    }

    /// Whether a call, as it stands, is not for one of `tools`.
    pub(crate) fn is_foreign(&self, index: usize, tools: &impl DeclaredTools) -> bool {
        let wire = self.events.turn.wire;
        self.pending(index).is_some_and(|call| wire.is_foreign(&call.raw, &call.attached, tools))
    }

    /// Ends the stream, which makes every call final.
    pub(crate) fn finish(&mut self) -> Result<Box<Assistant>, ResponseError> {
        self.events.finish_stream(&mut self.frames)
    }
}
