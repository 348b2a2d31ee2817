//! Reads a stream as it arrives.

use super::frames::Frames;
use super::{Failure, Ledger, Object, Progress, Reader, Unreadable, detect};
use crate::wire::{Assistant, RawCall, ResponseError, Wire};
use crate::wire::{anthropic, bedrock, chat, gemini, mcp, responses};

const UNKNOWN_SHAPE: &str = "it is JSON, but has the shape of no known API";

/// Joins a stream's events into a turn, in linear time and with no I/O of its own.
///
/// Once it has returned an error, it returns that error from then on.
#[derive(Debug)]
pub(crate) struct Assembler {
    wire: Wire,
    frames: Frames,
    reader: Box<dyn Reader>,
    ledger: Ledger,
    standing: Standing,
}

/// What is known of the response as a whole.
#[derive(Debug)]
enum Standing {
    /// No event of this API's has come. Holds what was wrong with the first event, if any came.
    Unproven(Option<Unreadable>),
    Recognised,
    Failed(ResponseError),
}

impl Assembler {
    /// Starts on a response from this API.
    pub(crate) fn new(wire: Wire) -> Self {
        let reader: Box<dyn Reader> = match wire {
            Wire::OpenAiChat => Box::<chat::ChatReader>::default(),
            Wire::OpenAiResponses => Box::<responses::ResponsesReader>::default(),
            Wire::Anthropic => Box::<anthropic::AnthropicReader>::default(),
            Wire::Gemini => Box::<gemini::GeminiReader>::default(),
            Wire::Bedrock => Box::<bedrock::BedrockReader>::default(),
            Wire::Mcp => Box::new(mcp::McpReader),
        };
        Self {
            wire,
            frames: Frames::default(),
            reader,
            ledger: Ledger::default(),
            standing: Standing::Unproven(None),
        }
    }

    /// Takes server-sent events, JSON lines or a JSON array, split anywhere.
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) -> Result<Vec<Progress>, ResponseError> {
        for event in self.frames.push(bytes) {
            self.accept(&event);
        }
        self.report()
    }

    /// Takes one event that an SDK has already cut from the stream.
    pub(crate) fn push_event(&mut self, json: &str) -> Result<Vec<Progress>, ResponseError> {
        self.accept(json.as_bytes());
        self.report()
    }

    /// A call as it stands. Its lack of a fault means nothing before [`Progress::Finished`].
    pub(crate) fn call(&self, index: usize) -> Option<&RawCall> {
        self.ledger.call(index).map(|call| &call.raw)
    }

    /// Ends the stream, which makes every call final.
    pub(crate) fn finish(mut self) -> Result<Assistant, ResponseError> {
        for event in self.frames.finish() {
            // Half an event at the very end is a cut-off, not a broken event.
            let _ = self.try_accept(&event);
        }
        match self.standing {
            Standing::Recognised => {
                self.reader.end_stream(&mut self.ledger);
                Ok(self.ledger.finish(self.wire, self.reader.take_turn_fields()))
            }
            Standing::Unproven(Some(reason)) => Err(self.wire.unreadable(reason)),
            Standing::Unproven(None) => Err(self.wire.unreadable("it is empty, or holds no event")),
            Standing::Failed(error) => Err(error),
        }
    }

    /// Reads a response that is this one object.
    pub(super) fn finish_with_body(
        mut self,
        body: &Object<'_>,
    ) -> Result<Assistant, ResponseError> {
        match self.read(body) {
            Err(Failure::Response(error)) => return Err(error),
            Err(Failure::Event(reason)) => return Err(self.wire.unreadable(reason)),
            Ok(()) => {}
        }
        if matches!(self.standing, Standing::Recognised) {
            if self.ledger.is_blank() {
                return Err(self.wire.unreadable("it holds no answer"));
            }
            self.reader.end_body(&mut self.ledger);
        } else if let Some(error) = detect::complaint(body) {
            return Err(error);
        }
        self.finish()
    }

    fn report(&mut self) -> Result<Vec<Progress>, ResponseError> {
        match &self.standing {
            Standing::Failed(error) => Err(error.clone()),
            // An error page is not a turn with a broken call in it.
            Standing::Unproven(_) => Ok(Vec::new()),
            Standing::Recognised => Ok(self.ledger.take_progress()),
        }
    }

    fn accept(&mut self, event: &[u8]) {
        if let Err(reason) = self.try_accept(event) {
            self.ledger.lose_event(&reason);
        }
    }

    fn try_accept(&mut self, event: &[u8]) -> Result<(), Unreadable> {
        if matches!(self.standing, Standing::Failed(_)) {
            return Ok(());
        }
        match self.parse_and_read(event) {
            Ok(()) => {}
            Err(Failure::Response(error)) => self.standing = Standing::Failed(error),
            Err(Failure::Event(reason)) => {
                self.doubt(|| reason.clone());
                return Err(reason);
            }
        }
        Ok(())
    }

    fn parse_and_read(&mut self, event: &[u8]) -> Result<(), Failure> {
        match str::from_utf8(event.trim_ascii()) {
            Ok("") => Ok(()),
            Ok("[DONE]") => {
                self.reader.done(&mut self.ledger);
                Ok(())
            }
            Ok(json) => self.read(&Object::parse(json)?),
            Err(_) => Err(Unreadable::new("invalid UTF-8").into()),
        }
    }

    fn read(&mut self, event: &Object<'_>) -> Result<(), Failure> {
        if let Some(error) = detect::provider_error(event) {
            return Err(error.into());
        }
        if matches!(self.standing, Standing::Unproven(_)) {
            match detect::wire_of(event) {
                Some(found) if found == self.wire => self.standing = Standing::Recognised,
                Some(found) => {
                    return Err(ResponseError::WrongWire { expected: self.wire, found }.into());
                }
                None => {
                    self.doubt(|| Unreadable::new(UNKNOWN_SHAPE));
                    return Ok(());
                }
            }
        }
        self.ledger.note_response_id(event);
        if event.has_lone_surrogate() {
            self.ledger.note_lone_surrogate();
        }
        self.reader.read(event, &mut self.ledger)
    }

    /// Remembers the first thing wrong, in case no good event ever comes.
    fn doubt(&mut self, reason: impl FnOnce() -> Unreadable) {
        if let Standing::Unproven(first) = &mut self.standing {
            first.get_or_insert_with(reason);
        }
    }
}
