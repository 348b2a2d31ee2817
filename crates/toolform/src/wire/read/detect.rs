//! Tells what a body or an event is before any API's reader sees it.

use serde_json::Value;

use super::member::Member;
use super::{RawObject, is_blank};
use crate::json::raw::{Children, Raw};
use crate::wire::{ResponseError, Wire};

/// The API, if only one has this key in its bodies and events.
#[inline(always)]
fn wire_with_key(key: &str) -> Option<Wire> {
    match key {
        "candidates" | "promptFeedback" | "prompt_feedback" => Some(Wire::Gemini),
        "stopReason"
        | "messageStart"
        | "message_start"
        | "contentBlockStart"
        | "content_block_start"
        | "contentBlockDelta"
        | "content_block_delta"
        | "contentBlockStop"
        | "content_block_stop"
        | "messageStop"
        | "message_stop" => Some(Wire::Bedrock),
        _ => None,
    }
}

/// Keys that suggest an API where nothing else does, each with the start of its value.
const HINTS: [(&str, &str, Wire); 11] = [
    ("steps", "[", Wire::GeminiInteractions),
    ("done", "", Wire::OpenAiChat),
    ("usageMetadata", "", Wire::Gemini),
    ("usage_metadata", "", Wire::Gemini),
    ("output", "[", Wire::OpenAiResponses),
    ("output", "{", Wire::Bedrock),
    ("stop_reason", "", Wire::Anthropic),
    ("jsonrpc", "", Wire::Mcp),
    ("method", "", Wire::Mcp),
    ("content", "[", Wire::Anthropic),
    ("name", "\"", Wire::Mcp),
];

/// The API that an event plainly belongs to.
pub(super) fn marked_wire(event: &RawObject<'_>) -> Option<Wire> {
    let (kind, object, step) =
        (event.label("type"), event.label("object"), event.label("event_type"));
    if kind.starts_with("response.") || object == "response" {
        return Some(Wire::OpenAiResponses);
    }
    if step.starts_with("interaction.") || step.starts_with("step.") || object == "interaction" {
        return Some(Wire::GeminiInteractions);
    }
    let is_anthropic =
        kind == "message" || kind.starts_with("message_") || kind.starts_with("content_block_");
    // A gateway may pass on its source's keys beside `choices`.
    if event.has("choices") {
        return Some(Wire::OpenAiChat);
    }
    event.keys().find_map(wire_with_key).or(is_anthropic.then_some(Wire::Anthropic))
}

/// The API that a response's first event seems to belong to, given its [`marked_wire`].
pub(super) fn wire_of(event: &RawObject<'_>, marked: Option<Wire>) -> Option<Wire> {
    if marked.is_some() || event.has("type") {
        return marked;
    }
    let hint = HINTS
        .iter()
        .find(|(key, start, _)| event.raw(key).is_some_and(|value| value.starts_with(start)));
    hint.map(|&(.., wire)| wire)
}

/// The name of an API that is not read, if this is one of its bodies or first events. Some look
/// enough like one of ours for a call to run, or for an empty answer to pass.
pub(super) fn unsupported_api(event: &RawObject<'_>, marked: Option<Wire>) -> Option<&'static str> {
    let has_any = |keys: &[&str]| keys.iter().any(|key| event.has(key));
    let (kind, object) = (event.label("type"), event.label("object"));
    let choices: &[RawObject<'_>] = event.or_empty("choices").unwrap_or_default();
    let is_text_choice = |choice: &RawObject<'_>| {
        choice.has("text") && !choice.has("message") && !choice.has("delta")
    };
    if choices.iter().any(is_text_choice) {
        Some("OpenAI's older Completions")
    } else if event.label("event_type") == "interaction.start"
        || (event.has("outputs") && event.has("status") && !event.has("steps"))
    {
        Some("the older form of Gemini's Interactions, which has `outputs`")
    } else if marked.is_some() {
        None
    } else if kind == "message-start"
        || has_any(&["finish_reason", "finishReason", "generation_id"])
    {
        Some("Cohere")
    } else if has_any(&["toolCall", "tool_call", "serverContent", "server_content"]) {
        Some("Gemini Live")
    } else if object.starts_with("conversation.") || kind.starts_with("conversation.response.") {
        Some("Mistral's Conversations")
    } else if event.has("done") && event.has("response") {
        Some("Ollama's `generate`")
    } else {
        None
    }
}

/// The error that an object reports, in any API's spelling: a gateway may answer in its own.
pub(crate) fn provider_error(event: &RawObject<'_>) -> Option<ResponseError> {
    if event.is_empty() {
        return None;
    }
    let kind = event.label("type");
    let ends_with = |word: &str| {
        let end = kind.as_bytes().rchunks_exact(word.len()).next();
        end.is_some_and(|end| end.eq_ignore_ascii_case(word.as_bytes()))
    };
    let is_marked = ends_with("error")
        || ends_with("exception")
        || event.label("object") == "error"
        || event.label("event_type") == "error";
    match kind {
        _ if is_marked => Some(as_error(event)),
        "" => complaint(event),
        // A server's tool can fail while the response goes on.
        _ if kind.starts_with("response.") => None,
        _ => nested_error(event),
    }
}

/// What an object says, once it is known to be an error.
pub(super) fn as_error(event: &RawObject<'_>) -> ResponseError {
    nested_error(event).unwrap_or_else(|| describe(event, None))
}

/// The error that an object reports without being marked as one.
pub(super) fn complaint(body: &RawObject<'_>) -> Option<ResponseError> {
    // Bedrock's error body is a lone message; its name travels in a header.
    let is_lone_message = || {
        let is_said = |key: &&str| body.raw(key).is_some_and(|value| !value.starts_with('{'));
        (["message", "Message"].iter().any(is_said) || body.has("detail"))
            && wire_of(body, marked_wire(body)).is_none()
    };
    nested_error(body).or_else(|| is_lone_message().then(|| describe(body, None)))
}

fn nested_error(event: &RawObject<'_>) -> Option<ResponseError> {
    let names_error = |key: &str| {
        matches!(key.as_bytes(), [b'e' | b'E', b'r', b'r', b'o', b'r', ..] | b"ERROR")
            || is_exception(key)
    };
    event.members().filter(|(key, _)| names_error(key)).find_map(|(key, it)| nested(event, key, it))
}

fn is_exception(key: &str) -> bool {
    key.ends_with("Exception") || key.ends_with("_exception")
}

#[cold]
fn nested<'a>(event: &RawObject<'a>, key: &str, value: &'a Raw<'a>) -> Option<ResponseError> {
    if is_blank(Some(value.text)) {
        return None;
    }
    let first_in_list = <&Children>::read(value, event.arena).and_then(|items| items.list.first());
    let details = first_in_list.map_or(value, |(_, first)| first);
    if let Some(details) = RawObject::read(details, event.arena) {
        return details.keys().next().map(|_| describe(&details, is_exception(key).then_some(key)));
    }
    Some(match event.prose(key) {
        Ok(message) => ResponseError::provider(message, event.first_label(&["code"])),
        Err(_) => describe(event, None),
    })
}

#[cold]
fn describe(details: &RawObject<'_>, name: Option<&str>) -> ResponseError {
    // A name says more than the HTTP status that Gemini and others put in `code`.
    let codes = ["code", "Code", "status", "__type", "type"].map(|key| details.label(key));
    let codes = codes.into_iter().filter(|code| !matches!(*code, "" | "error"));
    let code = name.or(codes.min_by_key(|code| code.parse::<u32>().is_ok()));
    match details.first_label(&["message", "Message", "detail"]) {
        Some(message) => ResponseError::provider(message, code),
        None => ResponseError::provider(&Value::from(details.to_fields()).to_string(), code),
    }
}
