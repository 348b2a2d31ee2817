//! Reads completions and their chunks, and Ollama's native form of both.

use std::mem;

use serde_json::Value;

use super::deltas::{CallDeltas, CallEntry, start_foreign};
use super::reasoning::{TEXT_KEYS, first_text};
use super::stop::stop_reason;
use crate::wire::read::{
    EventReader, Failure, PendingCall, RawObject, Reservation, SplitPairs, StopReason, TurnBuilder,
    Unreadable, extend_list, merge, provider_error,
};
use crate::wire::{Fields, ResponseError};

/// The fields of a message that arrive as fragments of text, and that their servers want back.
const TEXT_FIELDS: &[&str] = &["reasoning_content", "reasoning", "thinking", "refusal"];
/// The other fields that go back. Any not listed may be refused in a request.
const OPAQUE_FIELDS: &[&str] = &["extra_content", "thinking_blocks"];

/// The one message that a completion holds, as far as it has come.
#[derive(Debug, Default)]
pub(crate) struct ChatReader {
    content: Option<Reservation>,
    fields: Fields,
    reasoning_details: Vec<Fields>,
    calls: CallDeltas,
    thoughts: SplitPairs,
    choice: Option<u64>,
    /// A good finish reason that came while a call looked unfinished.
    doubted_finish: Option<StopReason>,
    /// Whether a whole body has come, or a stream's last word.
    has_ended: bool,
    /// Whether the latest event was no chunk, and so may have told of a failure.
    ends_in_unknown_event: bool,
}

impl EventReader for ChatReader {
    fn read(&mut self, event: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Failure> {
        // Groq reports a stream's failure and its cost under a key of its own.
        let groq = event.details("x_groq");
        if let Some(error) = provider_error(&groq) {
            return Err(error.into());
        }
        turn.note_usage(&groq.details("usage"));
        turn.note_usage(&event.details("usage").snake_cased());
        // llama.cpp, which adds `timings`, parses the blocks whenever the request allows calls. One
        // that it left as text was written under `tool_choice: "none"`.
        turn.server_reads_blocks |= event.has("timings");
        self.ends_in_unknown_event = !event.has("choices") && !event.has("usage");
        match event.only_choice("choices", &mut self.choice)? {
            Some(choice) => self.read_choice(&choice.snake_cased(), event, turn),
            None if event.has("done") => self.read_ollama(event, turn),
            None => Ok(()),
        }
    }

    /// Some servers give no finish reason. A gateway also says `[DONE]` when its source dies.
    fn done(&mut self, turn: &mut TurnBuilder) {
        self.has_ended = !turn.is_blank();
        let is_mid_call = turn.open_call().is_some_and(PendingCall::may_lack_text);
        if let Some(reason) = self.doubted_finish.take() {
            self.stop(reason, turn);
        } else if !is_mid_call && !self.ends_in_unknown_event {
            turn.stop(self.unless_refused(StopReason::Finished));
        }
    }

    fn finish(&mut self, turn: &mut TurnBuilder) {
        if let Some(reason) = self.doubted_finish.take() {
            self.stop(reason, turn);
        }
        if !self.reasoning_details.is_empty() {
            let details = mem::take(&mut self.reasoning_details);
            self.fields.insert("reasoning_details".to_owned(), details.into());
        }
        if !self.fields.is_empty() {
            turn.push_fields(mem::take(&mut self.fields));
        }
    }
}

impl ChatReader {
    fn read_choice(
        &mut self,
        choice: &RawObject<'_>,
        event: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Failure> {
        if let Some(error) = provider_error(choice) {
            return Err(error.into());
        }
        let reason = stop_reason(choice, &turn.stop_reasons)?;
        let has_other_id = event.first_label(&["id"]) != turn.response_id();
        let delta = choice.or_empty::<RawObject<'_>>("delta")?.snake_cased();
        let is_new = has_other_id && (delta.has("role") || !choice.has("delta"));
        // Perplexity gives each chunk a role and an id of its own, but also a running `message`.
        let starts_over = turn.has_output() && event.has("id") && !choice.has("message");
        if self.has_ended || (is_new && (turn.has_stopped() || (starts_over && delta.has("role"))))
        {
            return Err(ResponseError::SeveralResponses.into());
        }
        // A body may carry an empty `delta`, and a chunk a running `message`.
        let is_body = !choice.has("delta") || event.label("object") == "chat.completion";
        if is_body && choice.has("message") {
            let message = choice.require::<RawObject<'_>>("message")?.snake_cased();
            if !turn.has_output() {
                self.has_ended = !choice.has("delta");
                self.read_whole(&message, turn)?;
                if reason.is_some() || event.label("object") != "chat.completion.chunk" {
                    self.stop(reason.unwrap_or(StopReason::Finished), turn);
                }
                return Ok(());
            }
            // After chunks, the same response's body only sums them up.
            let last_call = message.entries("tool_calls")?.count().checked_sub(1);
            let has_new_call = last_call.is_some_and(|index| turn.call(index).is_none());
            let is_same = !has_other_id && event.has("id") && !has_new_call;
            if !is_same && !choice.has("delta") {
                return Err(ResponseError::SeveralResponses.into());
            }
        }

        self.read_prose(&delta, turn)?;
        turn.read_entries(&delta, "tool_calls", |entry, turn| self.calls.read(entry, turn))?;
        self.calls.read_legacy(&delta, turn)?;
        let is_mid_call = || turn.open_call().is_some_and(|call| !call.is_balanced());
        match reason {
            // Some servers put a finish reason on every chunk, so more of a call may yet come.
            Some(reason) if reason.is_good() && is_mid_call() => {
                self.doubted_finish = Some(reason);
            }
            Some(reason) => self.stop(reason, turn),
            // If calls go on after a finish reason, it was not the last word.
            None if delta.has("tool_calls") || delta.has("function_call") => {
                self.doubted_finish = None;
            }
            None => {}
        }
        Ok(())
    }

    fn read_ollama(
        &mut self,
        event: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Failure> {
        let Some(message) = event.get("message")? else {
            return Ok(());
        };
        if self.has_ended {
            return Err(ResponseError::SeveralResponses.into());
        }
        self.read_whole(&message, turn)?;
        if event.require("done")? {
            self.has_ended = true;
            turn.note_usage(event);
            let reason = stop_reason(event, &turn.stop_reasons)?;
            self.stop(reason.unwrap_or(StopReason::Finished), turn);
        }
        Ok(())
    }

    /// Reads a message in which each entry is a whole call.
    fn read_whole(
        &mut self,
        message: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        self.read_prose(message, turn)?;
        turn.read_entries(message, "tool_calls", |entry, turn| {
            if !CallEntry::is_function(entry) {
                start_foreign(entry, turn);
                return Ok(());
            }
            let call = CallEntry::read(entry)?;
            let index = turn.whole_call(call.id, call.name, call.arguments);
            call.attach_to(index, turn);
            Ok(())
        })?;
        // Beside `tool_calls`, a `function_call` only mirrors the first of them.
        if turn.call(0).is_none()
            && let Some(call) = CallEntry::legacy(message)?
        {
            turn.whole_call(call.id, call.name, call.arguments);
        }
        Ok(())
    }

    /// Reads all but the calls.
    fn read_prose(
        &mut self,
        message: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        let slot = *self.content.get_or_insert_with(|| turn.reserve());
        if let Ok(text) = turn.fragment(message, "content") {
            turn.push_text_in(slot, text);
        } else {
            // Mistral's content is a list, with thoughts among the text.
            for chunk in message.require::<&[RawObject<'_>]>("content")? {
                match chunk.label("type") {
                    "text" => turn.push_text_in(slot, chunk.prose("text")?),
                    "refusal" => {
                        merge(&mut self.fields, chunk.fields(|key| key == "refusal"), TEXT_FIELDS)
                    }
                    _ => {
                        let pieces: &[RawObject<'_>] =
                            chunk.or_empty("thinking").unwrap_or_default();
                        for piece in pieces {
                            turn.show_reasoning(piece.prose("text").ok());
                        }
                        extend_list(&mut self.fields, "content", vec![chunk.to_fields().into()]);
                    }
                }
            }
        }
        let is_kept = |key: &str| TEXT_FIELDS.contains(&key) || OPAQUE_FIELDS.contains(&key);
        let fields = self.thoughts.fields(message, is_kept)?;
        if fields.is_empty() && !message.has("reasoning_details") {
            return Ok(());
        }
        // Some servers send the same reasoning under two keys, and again among the details.
        let reasoning = first_text(&fields, &TEXT_KEYS);
        let is_shown = reasoning.is_some();
        turn.show_reasoning(reasoning);
        merge(&mut self.fields, fields, TEXT_FIELDS);
        let details: &[RawObject<'_>] = message.or_empty("reasoning_details").unwrap_or_default();
        for entry in details {
            let detail = self.thoughts.fields(entry, |_| true)?;
            if !is_shown {
                turn.show_reasoning(first_text(&detail, &["text", "summary"]));
            }
            self.add_reasoning_detail(detail);
        }
        Ok(())
    }

    /// OpenRouter streams a signed thought as many details, and the signature fits only their sum.
    fn add_reasoning_detail(&mut self, detail: Fields) {
        let continues = |last: &Fields| {
            ["type", "index"].iter().all(|&key| last.get(key) == detail.get(key))
                && !last.contains_key("data")
                && last.get("signature").and_then(Value::as_str).is_none_or(str::is_empty)
        };
        match self.reasoning_details.last_mut() {
            Some(last) if continues(last) => merge(last, detail, &["text", "summary"]),
            _ => self.reasoning_details.push(detail),
        }
    }

    fn stop(&mut self, reason: StopReason, turn: &mut TurnBuilder) {
        self.doubted_finish = None;
        let reason = self.unless_refused(reason);
        if reason.is_good() {
            turn.close_all();
        }
        turn.stop(reason);
    }

    /// A refusal ends with an ordinary finish reason.
    fn unless_refused(&self, reason: StopReason) -> StopReason {
        match self.fields.get("refusal").and_then(Value::as_str) {
            Some(words) if !words.is_empty() => StopReason::Refused(words.to_owned()),
            _ => reason,
        }
    }
}
