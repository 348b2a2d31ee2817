//! Reads completions and their chunks, and Ollama's native form of both.

use std::mem;

use serde_json::Value;

use super::deltas::{CallDeltas, Entry};
use crate::wire::assistant::Fields;
use crate::wire::read::{
    Failure, Ledger, Object, Reader, Reservation, Unreadable, extend_list, merge, provider_error,
};
use crate::wire::{ResponseError, Stop};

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
    /// Whether the server has said that the model finished, while a call looked unfinished.
    doubted_finish: bool,
}

impl Reader for ChatReader {
    fn read(&mut self, event: &Object<'_>, ledger: &mut Ledger) -> Result<(), Failure> {
        match event.first_alternative("choices")? {
            Some(choice) => self.read_choice(&choice, event, ledger),
            None if event.has("type") => Ok(()),
            None => Ok(self.read_ollama(event, ledger)?),
        }
    }

    /// Some servers give no finish reason. A gateway also says `[DONE]` when its source dies.
    fn done(&mut self, ledger: &mut Ledger) {
        if self.doubted_finish {
            self.stop("", ledger);
        } else if !ledger.is_mid_call() {
            ledger.stop(self.stop_for("", ledger));
        }
    }

    fn end_stream(&mut self, ledger: &mut Ledger) {
        if self.doubted_finish {
            self.stop("", ledger);
        }
    }

    fn take_turn_fields(&mut self) -> Fields {
        let mut fields = mem::take(&mut self.fields);
        let details = mem::take(&mut self.reasoning_details);
        for (key, list) in
            [("reasoning_details", details), ("tool_calls", self.calls.take_others())]
        {
            if !list.is_empty() {
                fields.insert(key.to_owned(), list.into());
            }
        }
        fields
    }
}

impl ChatReader {
    fn read_choice(
        &mut self,
        choice: &Object<'_>,
        event: &Object<'_>,
        ledger: &mut Ledger,
    ) -> Result<(), Failure> {
        let reason = choice.label("finish_reason");
        if choice.has("error")
            && let Some(error) = provider_error(choice)
        {
            return Err(error.into());
        }
        if reason == "error" {
            let message = "the model stopped with an error".to_owned();
            return Err(ResponseError::Provider { message, code: None }.into());
        }
        // A body may carry an empty `delta`, and a chunk a running `message`.
        let is_body = !choice.has("delta") || event.label("object") == "chat.completion";
        if is_body && choice.has("message") && !ledger.has_output() {
            self.read_whole(&choice.require("message")?, ledger)?;
            self.stop(&reason, ledger);
            return Ok(());
        }

        let delta = choice.or_empty("delta")?;
        self.read_prose(&delta, ledger)?;
        ledger
            .read_entries(&delta, "tool_calls", |entry, ledger| self.calls.read(entry, ledger))?;
        self.calls.read_legacy(&delta, ledger)?;
        if reason.is_empty() {
            // If calls go on after a finish reason, it was not the last word.
            self.doubted_finish &= !delta.has("tool_calls") && !delta.has("function_call");
            return Ok(());
        }
        // Some servers put a finish reason on every chunk, so more of a call may yet come.
        if meaning_of(&reason) == Stop::Finished && ledger.is_mid_call() {
            self.doubted_finish = true;
        } else {
            self.stop(&reason, ledger);
        }
        Ok(())
    }

    fn read_ollama(&mut self, event: &Object<'_>, ledger: &mut Ledger) -> Result<(), Unreadable> {
        let Some(message) = event.get("message")? else {
            return Ok(());
        };
        self.read_whole(&message, ledger)?;
        if event.get("done")? != Some(false) {
            self.stop(&event.label("done_reason"), ledger);
        }
        Ok(())
    }

    /// Reads a message in which each entry is a whole call.
    fn read_whole(&mut self, message: &Object<'_>, ledger: &mut Ledger) -> Result<(), Unreadable> {
        self.read_prose(message, ledger)?;
        ledger.read_entries(message, "tool_calls", |entry, ledger| {
            if !Entry::is_function(entry) {
                self.calls.keep_other(entry);
                return Ok(());
            }
            let call = Entry::read(entry)?;
            let index = ledger.whole_call(&call.id, &call.name, &call.arguments);
            ledger.attach(index, call.fields);
            Ok(())
        })?;
        // Beside `tool_calls`, a `function_call` only mirrors the first of them.
        if ledger.call(0).is_none()
            && let Some(call) = Entry::legacy(message)?
        {
            ledger.whole_call(&call.id, &call.name, &call.arguments);
        }
        Ok(())
    }

    /// Reads all but the calls.
    fn read_prose(&mut self, message: &Object<'_>, ledger: &mut Ledger) -> Result<(), Unreadable> {
        let slot = *self.content.get_or_insert_with(|| ledger.reserve());
        if let Ok(text) = message.prose("content") {
            ledger.say_in(slot, &text);
        } else {
            // Mistral's content is a list, with thoughts among the text.
            for chunk in message.require::<Vec<Object<'_>>>("content")? {
                if chunk.label("type") == "text" {
                    ledger.say_in(slot, &chunk.prose("text")?);
                } else {
                    extend_list(&mut self.fields, "content", vec![chunk.fields_except(&[]).into()]);
                }
            }
        }
        let kept = message.fields(|key| TEXT_FIELDS.contains(&key) || OPAQUE_FIELDS.contains(&key));
        merge(&mut self.fields, kept, TEXT_FIELDS);
        for detail in
            message.lossy::<Vec<_>>("reasoning_details").ok().flatten().unwrap_or_default()
        {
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

    fn stop(&mut self, reason: &str, ledger: &mut Ledger) {
        self.doubted_finish = false;
        let stop = self.stop_for(reason, ledger);
        if stop == Stop::Finished {
            ledger.close_all();
        }
        ledger.stop(stop);
    }

    /// A refusal ends with an ordinary finish reason.
    fn stop_for(&self, reason: &str, ledger: &Ledger) -> Stop {
        match self.fields.get("refusal").and_then(Value::as_str) {
            Some(words) if !words.is_empty() && !ledger.has_failed() => {
                Stop::Refused(words.to_owned())
            }
            _ => meaning_of(reason),
        }
    }
}

fn meaning_of(reason: &str) -> Stop {
    match reason.to_ascii_lowercase().as_str() {
        "length" | "model_length" | "max_tokens" | "abort" | "insufficient_system_resource" => {
            Stop::CutOff
        }
        "content_filter" | "refusal" => Stop::Refused(reason.to_owned()),
        // Gemini's compatible endpoint passes its own reason on, behind a prefix.
        other if other.contains("malformed") => Stop::Malformed(reason.to_owned()),
        _ => Stop::Finished,
    }
}
