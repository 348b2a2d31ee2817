//! Reads a stream as it arrives.

use super::frames::{Frame, Frames};
use super::{
    EventReader, Failure, Progress, RawObject, StopReason, TurnBuilder, Unreadable, detect,
};
use crate::wire::{
    Assistant, DeclaredTools, RawCall, ResponseError, Server, Wire, anthropic, bedrock, chat,
    gemini, mcp, responses,
};

const UNKNOWN_SHAPE: &str = "it is JSON, but has the shape of no known API";

/// Joins a stream's events into a turn, in linear time and with no I/O of its own.
///
/// Once it has returned an error, it returns that error from then on.
#[derive(Debug)]
pub(crate) struct Assembler {
    wire: Wire,
    frames: Frames,
    reader: Box<dyn EventReader>,
    turn: TurnBuilder,
    recognition: Recognition,
}

/// What is known of the response as a whole.
#[derive(Debug)]
enum Recognition {
    /// No event of this API's has come. Holds what was wrong with the first event, if any came.
    Pending(Option<Unreadable>),
    Recognised,
    Failed(ResponseError),
}

impl Assembler {
    /// Starts on a response from this API.
    pub(in crate::wire) fn new(wire: Wire) -> Self {
        let reader: Box<dyn EventReader> = match wire {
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
            turn: TurnBuilder::default(),
            recognition: Recognition::Pending(None),
        }
    }

    /// Starts on a response from this server.
    pub(crate) fn for_server(server: &Server) -> Self {
        let mut assembler = Self::new(server.wire);
        assembler.turn.stop_reasons = server.stop_reasons.clone();
        assembler
    }

    /// Takes server-sent events, JSON lines or a JSON array, split anywhere.
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) -> Result<Vec<Progress>, ResponseError> {
        for frame in self.frames.push(bytes) {
            self.accept(&frame);
        }
        self.report()
    }

    /// Takes one event that an SDK has already cut from the stream.
    pub(crate) fn push_event(&mut self, json: &str) -> Result<Vec<Progress>, ResponseError> {
        self.accept(&Frame::Data(json.into()));
        self.report()
    }

    /// A call as it stands. Its lack of a fault means nothing before [`Progress::Finished`].
    pub(crate) fn call(&self, index: usize) -> Option<&RawCall> {
        self.turn.call(index).map(|call| &call.raw)
    }

    /// The namespace that a call was made in.
    pub(crate) fn namespace(&self, index: usize) -> Option<&str> {
        self.turn.call(index)?.attached.namespace()
    }

    /// Whether a call, as it stands, is not for one of `tools`.
    pub(crate) fn is_foreign(&self, index: usize, tools: &impl DeclaredTools) -> bool {
        let call = self.turn.call(index);
        call.is_some_and(|call| self.wire.is_foreign(&call.raw, &call.attached, tools))
    }

    /// Ends the stream, which makes every call final.
    pub(crate) fn finish(mut self) -> Result<Assistant, ResponseError> {
        for frame in self.frames.finish() {
            // Half an event at the very end is a cut-off, not a broken event.
            let _ = self.try_accept(&frame);
        }
        match self.recognition {
            Recognition::Recognised => {
                let turn_fields = self.reader.finish(&mut self.turn);
                Ok(self.turn.finish(self.wire, turn_fields))
            }
            Recognition::Pending(Some(reason)) => Err(self.wire.unreadable(reason)),
            Recognition::Pending(None) => {
                Err(self.wire.unreadable("it is empty, or holds no event"))
            }
            Recognition::Failed(error) => Err(error),
        }
    }

    /// Reads a response that is this one object.
    pub(super) fn finish_with_body(
        mut self,
        body: &RawObject<'_>,
    ) -> Result<Assistant, ResponseError> {
        match self.read(body) {
            Err(Failure::Response(error)) => return Err(error),
            Err(Failure::Event(reason)) => return Err(self.wire.unreadable(reason)),
            Ok(()) => {}
        }
        if matches!(self.recognition, Recognition::Recognised) {
            if self.turn.is_blank() {
                return Err(self.wire.unreadable("it holds no answer"));
            }
        } else if let Some(error) = detect::complaint(body) {
            return Err(error);
        }
        self.finish()
    }

    fn report(&mut self) -> Result<Vec<Progress>, ResponseError> {
        match &self.recognition {
            Recognition::Failed(error) => Err(error.clone()),
            // An error page is not a turn with a broken call in it.
            Recognition::Pending(_) => Ok(Vec::new()),
            Recognition::Recognised => Ok(self.turn.take_progress()),
        }
    }

    fn accept(&mut self, frame: &Frame) {
        if let Err(reason) = self.try_accept(frame) {
            self.turn.lose_event(&reason);
        }
    }

    fn try_accept(&mut self, frame: &Frame) -> Result<(), Unreadable> {
        if matches!(self.recognition, Recognition::Failed(_)) {
            return Ok(());
        }
        let result = match frame {
            Frame::Data(event) => self.parse_and_read(event),
            Frame::Error(report) => self.read_error_frame(&String::from_utf8_lossy(report)),
        };
        match result {
            Ok(()) => {}
            Err(Failure::Response(error)) => self.recognition = Recognition::Failed(error),
            Err(Failure::Event(reason)) => {
                self.note_first_fault(reason.clone());
                return Err(reason);
            }
        }
        Ok(())
    }

    fn parse_and_read(&mut self, event: &[u8]) -> Result<(), Failure> {
        match str::from_utf8(event.trim_ascii()) {
            Ok("") => Ok(()),
            Ok("[DONE]") => {
                self.reader.done(&mut self.turn);
                Ok(())
            }
            Ok(json) => self.read(&RawObject::parse(json)?),
            Err(_) => Err(Unreadable::new("invalid UTF-8").into()),
        }
    }

    fn read(&mut self, event: &RawObject<'_>) -> Result<(), Failure> {
        // Mistral's SDKs dump each chunk inside `data`.
        let event = if event.keys().eq(["data"]) { &event.require("data")? } else { event };
        if let Some(error) = detect::provider_error(event) {
            return self.read_error(error, event);
        }
        let is_first = matches!(self.recognition, Recognition::Pending(_));
        if is_first && let Some(found) = detect::unsupported_api(event) {
            return Err(ResponseError::UnsupportedApi { expected: self.wire, found }.into());
        }
        match if is_first { detect::wire_of(event) } else { detect::marked_wire(event) } {
            Some(found) if found != self.wire => {
                return Err(ResponseError::WrongWire { expected: self.wire, found }.into());
            }
            None if is_first => {
                self.note_first_fault(Unreadable::new(UNKNOWN_SHAPE));
                return Ok(());
            }
            _ => self.recognition = Recognition::Recognised,
        }
        self.turn.note_response_id(event);
        self.turn.had_lone_surrogate |= event.has_lone_surrogate();
        self.reader.read(event, &mut self.turn)
    }

    fn read_error_frame(&mut self, report: &str) -> Result<(), Failure> {
        match RawObject::parse(report) {
            Ok(event) => self.read_error(detect::as_error(&event), &event),
            Err(_) => {
                Err(ResponseError::Provider { message: report.trim().to_owned(), code: None }
                    .into())
            }
        }
    }

    /// An error loses the response, unless it only complains of a bad call. Groq validates calls
    /// itself and answers `tool_use_failed`, which the model can mend like any other feedback.
    fn read_error(&mut self, error: ResponseError, event: &RawObject<'_>) -> Result<(), Failure> {
        let complaint = match error {
            ResponseError::Provider { message, code: Some(code) } if code == "tool_use_failed" => {
                message
            }
            error => return Err(error.into()),
        };
        let generated = event.details("error").label("failed_generation");
        if let Ok(attempt) = RawObject::parse(&generated)
            && let Some(name) = attempt.first_label(&["name"])
            && self.turn.call(0).is_none()
        {
            self.turn.whole_call("", &name, attempt.raw("arguments").unwrap_or("{}"));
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
