//! Hands each event to its API's reader, once it is known to be that API's and no error.

use super::frames::{Frames, Sink};
use super::{
    EventReader, Failure, Progress, RawObject, StopReason, TurnBuilder, Unreadable, detect,
};
use crate::util::scratch::with_arena;
use crate::wire::{
    Assistant, ResponseError, Server, Wire, anthropic, bedrock, chat, gemini, interactions, mcp,
    responses,
};

const UNKNOWN_SHAPE: &str = "it is JSON, but has the shape of no known API";

/// The events of one response so far.
#[derive(Debug)]
pub(super) struct Events {
    pub(super) turn: TurnBuilder,
    reader: Reader,
    recognition: Recognition,
    /// Half an event at the very end is a cut-off, not a broken event.
    is_at_end: bool,
}

/// An API's reader, which a box would cost an allocation.
#[derive(Debug)]
enum Reader {
    Chat(chat::ChatReader),
    Responses(responses::ResponsesReader),
    Anthropic(anthropic::AnthropicReader),
    Gemini(gemini::GeminiReader),
    Interactions(interactions::InteractionsReader),
    Bedrock(bedrock::BedrockReader),
    Mcp(mcp::McpReader),
}

impl Reader {
    #[inline(always)]
    fn of(wire: Wire) -> Self {
        match wire {
            Wire::OpenAiChat => Self::Chat(<_>::default()),
            Wire::OpenAiResponses => Self::Responses(<_>::default()),
            Wire::Anthropic => Self::Anthropic(<_>::default()),
            Wire::Gemini => Self::Gemini(<_>::default()),
            Wire::GeminiInteractions => Self::Interactions(<_>::default()),
            Wire::Bedrock => Self::Bedrock(<_>::default()),
            Wire::Mcp => Self::Mcp(mcp::McpReader),
        }
    }

    fn get(&mut self) -> &mut dyn EventReader {
        match self {
            Self::Chat(reader) => reader,
            Self::Responses(reader) => reader,
            Self::Anthropic(reader) => reader,
            Self::Gemini(reader) => reader,
            Self::Interactions(reader) => reader,
            Self::Bedrock(reader) => reader,
            Self::Mcp(reader) => reader,
        }
    }
}

/// What is known of the response as a whole.
#[derive(Debug)]
enum Recognition {
    /// No event of this API's has come. Holds what was wrong with the first event, if any came.
    Pending(Option<Unreadable>),
    Recognised,
    Failed(ResponseError),
}

impl Sink for Events {
    fn take_event(&mut self, event: &[u8]) {
        if !self.take_if_whole(event) {
            self.accept(|events| match str::from_utf8(event.trim_ascii()) {
                Ok("") => Ok(()),
                Ok("[DONE]") => {
                    events.reader.get().done(&mut events.turn);
                    Ok(())
                }
                Ok(json) => Err(Unreadable::no_object(json).into()),
                Err(_) => Err(Unreadable::new("invalid UTF-8").into()),
            });
        }
    }

    fn take_if_whole(&mut self, line: &[u8]) -> bool {
        let Ok(json) = simdutf8::basic::from_utf8(line.trim_ascii()) else { return false };
        with_arena(|arena| {
            let Some(event) = RawObject::scan(json, arena, None) else { return false };
            self.accept(|events| events.read(&event));
            true
        })
    }

    fn take_error(&mut self, report: &[u8]) {
        let report = String::from_utf8_lossy(report);
        self.accept(|events| {
            with_arena(|arena| match RawObject::scan(&report, arena, None) {
                Some(event) => events.read_error(detect::as_error(&event), &event),
                None => Err(ResponseError::provider(report.trim(), None).into()),
            })
        });
    }
}

impl Events {
    #[inline(always)]
    pub(super) fn new(server: &Server) -> Self {
        Self {
            turn: TurnBuilder::new(server.wire, server.stop_reasons.clone()),
            reader: Reader::of(server.wire),
            recognition: Recognition::Pending(None),
            is_at_end: false,
        }
    }

    /// What has happened since this was last asked.
    pub(super) fn report(&mut self) -> Result<Vec<Progress>, ResponseError> {
        match &self.recognition {
            Recognition::Failed(error) => Err(error.clone()),
            // An error page is not a turn with a broken call in it.
            Recognition::Pending(_) => Ok(Vec::new()),
            Recognition::Recognised => Ok(self.turn.take_progress()),
        }
    }

    /// Reads a response that is this one object.
    pub(super) fn read_body(
        &mut self,
        body: &RawObject<'_>,
    ) -> Result<Box<Assistant>, ResponseError> {
        match self.read(body) {
            Err(Failure::Response(error)) => return Err(error),
            Err(Failure::Event(reason)) => return Err(self.turn.wire.unreadable(reason)),
            Ok(()) => {}
        }
        if matches!(self.recognition, Recognition::Recognised) {
            if self.turn.is_blank() {
                return Err(self.turn.wire.unreadable("it holds no answer"));
            }
        } else if let Some(error) = detect::complaint(body) {
            return Err(error);
        }
        self.finish()
    }

    /// Ends a stream, with what is left in its `frames`.
    pub(super) fn finish_stream(
        &mut self,
        frames: &mut Frames,
    ) -> Result<Box<Assistant>, ResponseError> {
        self.is_at_end = true;
        frames.finish(self);
        self.finish()
    }

    fn finish(&mut self) -> Result<Box<Assistant>, ResponseError> {
        let wire = self.turn.wire;
        match &self.recognition {
            Recognition::Recognised => {
                self.reader.get().finish(&mut self.turn);
                Ok(self.turn.finish())
            }
            Recognition::Pending(Some(reason)) => Err(wire.unreadable(reason)),
            Recognition::Pending(None) => Err(wire.unreadable("it is empty, or holds no event")),
            Recognition::Failed(error) => Err(error.clone()),
        }
    }

    /// Has `read` read an event of a stream, unless that has failed, and notes what is lost.
    fn accept(&mut self, read: impl FnOnce(&mut Self) -> Result<(), Failure>) {
        if matches!(self.recognition, Recognition::Failed(_)) {
            return;
        }
        match read(self) {
            Ok(()) => {}
            Err(Failure::Response(error)) => self.recognition = Recognition::Failed(error),
            Err(Failure::Event(reason)) => {
                if !self.is_at_end {
                    self.turn.lose_event(&reason);
                }
                self.note_first_fault(reason);
            }
        }
    }

    fn read(&mut self, event: &RawObject<'_>) -> Result<(), Failure> {
        let wire = self.turn.wire;
        // Mistral's SDKs dump each chunk inside `data`.
        let event = if event.keys().eq(["data"]) { &event.require("data")? } else { event };
        // An interaction lists its errors beside its steps, and its reader needs both.
        let has_steps = wire == Wire::GeminiInteractions && event.has("steps");
        if !has_steps && let Some(error) = detect::provider_error(event) {
            return self.read_error(error, event);
        }
        let is_first = matches!(self.recognition, Recognition::Pending(_));
        let marked = detect::marked_wire(event);
        if is_first && let Some(found) = detect::unsupported_api(event, marked) {
            return Err(ResponseError::UnsupportedApi { expected: wire, found }.into());
        }
        match if is_first { detect::wire_of(event, marked) } else { marked } {
            Some(found) if found != wire => {
                return Err(ResponseError::WrongWire { expected: wire, found }.into());
            }
            None if is_first => {
                self.note_first_fault(Unreadable::new(UNKNOWN_SHAPE));
                return Ok(());
            }
            _ => self.recognition = Recognition::Recognised,
        }
        self.turn.note_response_id(event);
        let said = self.turn.text().len();
        let outcome = self.reader.get().read(event, &mut self.turn);
        self.turn.note_lone_surrogates(event, said);
        outcome
    }

    /// An error loses the response, unless it only complains of a bad call. Groq validates calls
    /// itself and answers `tool_use_failed`, which the model can mend like any other feedback.
    #[cold]
    fn read_error(&mut self, error: ResponseError, event: &RawObject<'_>) -> Result<(), Failure> {
        if let Some(reason) = self.reader.get().stop_for(&error) {
            self.recognition = Recognition::Recognised;
            self.turn.stop(reason);
            return Ok(());
        }
        let complaint = match error {
            ResponseError::Provider { message, code: Some(code) } if code == "tool_use_failed" => {
                message
            }
            error => return Err(error.into()),
        };
        let generated = event.details("error").label("failed_generation");
        if let Some(attempt) = RawObject::scan(generated, event.arena, None)
            && let Some(name) = attempt.first_label(&["name"])
            && self.turn.call(0).is_none()
        {
            self.turn.whole_call("", name, attempt.raw("arguments").unwrap_or("{}"));
        }
        self.recognition = Recognition::Recognised;
        self.turn.stop(StopReason::Malformed(complaint));
        Ok(())
    }

    /// Remembers the first thing wrong, in case no good event ever comes.
    fn note_first_fault(&mut self, reason: Unreadable) {
        if let Recognition::Pending(first) = &mut self.recognition {
            first.get_or_insert(reason);
        }
    }
}
