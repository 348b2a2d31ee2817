//! Tells what a body or an event is before any API's reader sees it.

use super::Object;
use crate::wire::{ResponseError, Wire};

/// Keys that give away an API whose events have no `type`.
const TELLING_KEYS: [(Wire, &[&str]); 5] = [
    (Wire::OpenAiChat, &["choices", "done"]),
    (
        Wire::Gemini,
        &["candidates", "promptFeedback", "prompt_feedback", "usageMetadata", "usage_metadata"],
    ),
    (
        Wire::Bedrock,
        &[
            "stopReason",
            "messageStart",
            "contentBlockStart",
            "contentBlockDelta",
            "contentBlockStop",
            "messageStop",
        ],
    ),
    (Wire::Anthropic, &["stop_reason"]),
    (Wire::Mcp, &["jsonrpc", "method"]),
];

/// The API that an event belongs to, if it shows.
pub(super) fn wire_of(event: &Object<'_>) -> Option<Wire> {
    let kind = event.label("type");
    if kind.starts_with("response.") || event.label("object") == "response" {
        return Some(Wire::OpenAiResponses);
    }
    if kind == "message" || kind.starts_with("message_") || kind.starts_with("content_block_") {
        return Some(Wire::Anthropic);
    }
    let told = TELLING_KEYS.iter().find(|(_, keys)| keys.iter().any(|key| event.has(key)));
    if let Some(&(wire, _)) = told {
        return Some(wire);
    }
    if !kind.is_empty() {
        return None;
    }
    [
        ("output", '[', Wire::OpenAiResponses),
        ("output", '{', Wire::Bedrock),
        ("content", '[', Wire::Anthropic),
        ("message", '{', Wire::OpenAiChat),
        ("name", '"', Wire::Mcp),
    ]
    .into_iter()
    .find(|&(key, opening, _)| event.raw(key).is_some_and(|raw| raw.starts_with(opening)))
    .map(|(.., wire)| wire)
}

/// The error that an object reports, in any API's spelling: a gateway may answer in its own.
pub(crate) fn provider_error(event: &Object<'_>) -> Option<ResponseError> {
    let kind = event.label("type").to_ascii_lowercase();
    let is_marked =
        kind.ends_with("error") || kind.ends_with("exception") || event.label("object") == "error";
    if is_marked {
        return Some(nested_error(event).unwrap_or_else(|| describe(event, None)));
    }
    // In a stream, any other type may be a new kind of event.
    if kind.is_empty() { complaint(event) } else { None }
}

/// The error that an object reports without being marked as one.
pub(super) fn complaint(body: &Object<'_>) -> Option<ResponseError> {
    // Bedrock's error body is a lone message; its name travels in a header.
    let is_lone_message = || {
        ["message", "Message", "detail"].iter().any(|key| body.has(key)) && wire_of(body).is_none()
    };
    nested_error(body).or_else(|| is_lone_message().then(|| describe(body, None)))
}

fn nested_error(event: &Object<'_>) -> Option<ResponseError> {
    let is_error_key = |key: &&str| key.eq_ignore_ascii_case("error") || key.ends_with("Exception");
    event.keys().filter(is_error_key).find_map(|key| nested(event, key))
}

fn nested(event: &Object<'_>, key: &str) -> Option<ResponseError> {
    if let Ok(details) = event.require::<Object<'_>>(key) {
        let name = key.ends_with("Exception").then(|| key.to_owned());
        return details.keys().next().map(|_| describe(&details, name));
    }
    let message = event.prose(key).ok().filter(|text| !text.is_empty())?;
    Some(ResponseError::Provider { message, code: event.first_label(&["code"]) })
}

fn describe(details: &Object<'_>, name: Option<String>) -> ResponseError {
    let message = details
        .first_label(&["message", "Message", "detail"])
        .unwrap_or_else(|| serde_json::Value::from(details.fields_except(&[])).to_string());
    // A name says more than the HTTP status that Gemini and others put in `code`.
    let codes = ["code", "Code", "status", "__type", "type"].map(|key| details.label(key));
    let code = codes
        .into_iter()
        .filter(|code| !code.is_empty() && code != "error")
        .min_by_key(|code| code.parse::<u32>().is_ok());
    ResponseError::Provider { message, code: name.or(code) }
}
