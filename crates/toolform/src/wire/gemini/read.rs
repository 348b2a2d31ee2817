//! Reads responses. A stream's chunks have the same shape, and Google's Python SDK spells both in
//! `snake_case`.

use super::partial::PartialArguments;
use crate::util::{digest, text};
use crate::wire::StopReasons;
use crate::wire::read::{
    EventReader, Failure, RawObject, StopReason, TurnBuilder, Unreadable, is_blank,
};
use crate::wire::{Fault, ResponseError};

/// The parts in which the server uses a tool of its own.
const SERVER_TOOL_KEYS: [&str; 5] =
    ["executableCode", "codeExecutionResult", "toolCall", "toolResponse", "functionResponse"];

/// Parts arrive whole, so only a call that Vertex streams needs any state.
#[derive(Debug, Default)]
pub(crate) struct GeminiReader {
    /// The call that Vertex has promised more of.
    continuing: Option<Continuing>,
    candidate: Option<u64>,
    /// A digest of the first chunk's content, by which a response that comes twice is known.
    opening: Option<u64>,
}

#[derive(Debug)]
struct Continuing {
    index: usize,
    id: String,
    arguments: PartialArguments,
}

impl EventReader for GeminiReader {
    fn read(&mut self, event: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Failure> {
        let event = event.camel_cased();
        let feedback = event.camel_cased_child("promptFeedback")?;
        if let Some(reason) = feedback.first_label(&["blockReason"])
            && !reason.ends_with("UNSPECIFIED")
        {
            let message = feedback.first_label(&["blockReasonMessage"]);
            let message = message.unwrap_or("the prompt was blocked");
            return Err(ResponseError::provider(message, Some(reason)).into());
        }
        if let Ok(counts) = event.camel_cased_child("usageMetadata") {
            turn.note_usage(&counts);
        }
        let Some(candidate) = event.only_choice("candidates", &mut self.candidate)? else {
            return Ok(());
        };
        let id = event.first_label(&["responseId"]);
        let has_other_id = id.is_some_and(|id| Some(id) != turn.response_id());
        let content = candidate.raw("content").map(digest);
        let is_repeat = content.is_some() && content == self.opening;
        if turn.has_stopped() && (has_other_id || is_repeat) {
            return Err(ResponseError::SeveralResponses.into());
        }
        self.opening = self.opening.or(content);
        let candidate = candidate.camel_cased();
        turn.read_entries(&candidate.camel_cased_child("content")?, "parts", |part, turn| {
            self.read_part(&part.camel_cased(), turn)
        })?;
        if let Some(reason) = stop_reason(&candidate, &turn.stop_reasons)? {
            turn.stop(reason);
        }
        Ok(())
    }
}

impl GeminiReader {
    fn read_part(
        &mut self,
        part: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        if part.has("functionCall") {
            let call = part.camel_cased_child("functionCall")?;
            call.refuse_stray_arguments(call.raw("args"))?;
            part.refuse_stray_arguments(call.raw("args"))?;
            if let Some(index) = self.read_call(&call, turn) {
                turn.attach(index, part, |key| key != "functionCall");
            }
            return Ok(());
        }
        if let Some(result) = part.get::<RawObject<'_>>("functionResponse")? {
            turn.note_result(result.first_label(&["id", "name"]).unwrap_or_default());
        }
        if SERVER_TOOL_KEYS.iter().any(|key| part.has(key)) {
            turn.end_preamble();
        }
        let is_thought = part.flag("thought");
        let text = if is_thought { part.prose("text")? } else { turn.fragment(part, "text")? };
        let is_bare = part.keys().all(|key| matches!(key, "text" | "thought"));
        if is_bare && (text.is_empty() || !is_thought) {
            turn.push_text(text);
            return Ok(());
        }
        // A signature holds only for its own part, so such parts are never merged.
        let slot = turn.reserve();
        if is_thought {
            turn.show_reasoning(Some(text));
        } else {
            turn.push_text_in(slot, text);
        }
        turn.fill(slot, part.to_fields());
        Ok(())
    }

    /// Returns the index of the call that this is, or is a piece of.
    fn read_call(&mut self, call: &RawObject<'_>, turn: &mut TurnBuilder) -> Option<usize> {
        let (id, name) = (call.label("id"), call.label("name"));
        let will_continue = call.flag("willContinue");
        let mut open = match self.continuing.take() {
            Some(open) if name.is_empty() || (!id.is_empty() && id == open.id) => open,
            // An empty call marks the end of a streamed one, even of one that has ended.
            _ if call.keys().all(|key| key == "willContinue") && turn.call(0).is_some() => {
                return None;
            }
            _ if !will_continue && is_blank(call.raw("partialArgs")) => {
                return Some(turn.whole_call(id, name, call.raw("args").unwrap_or("{}")));
            }
            _ => Continuing {
                index: turn.start_call(id, name, ""),
                id: id.to_owned(),
                arguments: PartialArguments::default(),
            },
        };
        let index = open.index;
        if let Err(reason) = open.extend(call, turn) {
            turn.fail_call(index, Fault::Broken(reason.to_string()));
        }
        if will_continue {
            self.continuing = Some(open);
        } else if let Some(closing) = open.arguments.finish() {
            turn.append(index, &closing);
            turn.close_or(index, "{}");
        } else {
            turn.fail_call(index, Fault::CutOff);
        }
        Some(index)
    }
}

impl Continuing {
    fn extend(&mut self, call: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Unreadable> {
        for piece in call.entries("partialArgs")? {
            turn.append(self.index, &self.arguments.write(&piece?.camel_cased())?);
        }
        if let Some(whole) = call.raw("args").filter(|&args| args != "{}") {
            self.arguments = PartialArguments::default();
            turn.restate(self.index, whole);
        }
        Ok(())
    }
}

fn stop_reason(
    candidate: &RawObject<'_>,
    own: &StopReasons,
) -> Result<Option<StopReason>, ResponseError> {
    let reason = candidate.reason("finishReason");
    let message = candidate.first_label(&["finishMessage"]);
    let has_lower_case = text::has_byte_in(reason, &(b'a'..=b'z'));
    let word = if has_lower_case { &reason.to_ascii_uppercase() } else { reason };
    let explained = || match message {
        Some(message) => format!("{reason}: {message}"),
        None => reason.to_owned(),
    };
    // Protobuf's JSON may give an enum's number. From 9 on, Vertex and the Gemini API differ.
    Ok(Some(match word {
        "" | "FINISH_REASON_UNSPECIFIED" | "0" => return Ok(None),
        word if let Some(listed) = own.get(word) => listed,
        "STOP" | "1" => StopReason::Finished,
        "MAX_TOKENS" | "2" => StopReason::OutOfTokens,
        "3" | "4" => StopReason::Refused(explained()),
        // The request is at fault, so the model cannot do better on another try.
        "MISSING_THOUGHT_SIGNATURE" => {
            let message = message.unwrap_or("the history lacks a signature");
            return Err(ResponseError::provider(message, Some(reason)));
        }
        _ => rejection(reason, explained()).unwrap_or_else(|| StopReason::Interrupted(explained())),
    }))
}

/// What it means if this is one of Gemini's words for a bad call or for blocked content.
pub(crate) fn rejection(word: &str, explained: String) -> Option<StopReason> {
    match word.to_ascii_uppercase().as_str() {
        "MALFORMED_FUNCTION_CALL"
        | "MALFORMED_TOOL_CALL"
        | "MALFORMED_RESPONSE"
        | "UNEXPECTED_TOOL_CALL"
        | "TOO_MANY_TOOL_CALLS" => Some(StopReason::Malformed(explained)),
        "SAFETY"
        | "RECITATION"
        | "LANGUAGE"
        | "BLOCKLIST"
        | "PROHIBITED_CONTENT"
        | "CONTENT_BLOCKED"
        | "SPII"
        | "IMAGE_SAFETY"
        | "IMAGE_PROHIBITED_CONTENT"
        | "IMAGE_RECITATION"
        | "ESCALATION"
        | "PUP_LIMITED_DISABLED"
        | "MODEL_ARMOR" => Some(StopReason::Refused(explained)),
        _ => None,
    }
}
