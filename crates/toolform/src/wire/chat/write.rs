//! Writes an `assistant` message, and a `tool` message for each call.

use serde_json::{Value, json};

use super::reasoning;
use crate::wire::write::{
    COMMON_IMAGE_TYPES, Replay, ReplayItem, ReplayedCall, SKIP_SIGNATURE, Shown,
};
use crate::wire::{Fields, ReasoningField, Server};

/// What to append to `messages`.
pub(crate) fn messages(replay: &Replay<'_>) -> Vec<Value> {
    assistant_message(replay).into_iter().chain(replay.results().map(result)).collect()
}

fn result(call: &ReplayedCall<'_>) -> Value {
    let pieces = call.result.shown_without_blanks(COMMON_IMAGE_TYPES);
    let part = |piece: &Shown<'_>| match piece.image_url() {
        Some(url) => json!({"type": "image_url", "image_url": {"url": url}}),
        None => json!({"type": "text", "text": piece.text()}),
    };
    let content: Value = if pieces.iter().any(Shown::is_image) {
        pieces.iter().map(part).collect()
    } else {
        call.result.in_words().into()
    };
    json!({"role": "tool", "tool_call_id": call.id, "content": content})
}

fn assistant_message(replay: &Replay<'_>) -> Option<Value> {
    let mut fields: Fields =
        replay.natives().flatten().map(|(k, v)| (k.clone(), v.clone())).collect();
    let mut calls: Vec<_> = replay.calls().map(|call| tool_call(call, replay.server)).collect();
    // A saved turn may keep its custom calls here.
    if let Some(Value::Array(others)) = fields.shift_remove("tool_calls") {
        calls.extend(others);
    }
    // A message needs content or calls, so a refusal's words are its content.
    let refusal = fields.shift_remove("refusal").filter(|words| words != "");
    let text = replay.items.iter().find_map(|item| match item {
        ReplayItem::Text(text) => Some(Value::from(*text)),
        _ => None,
    });
    let text = text.or(refusal);
    if text.is_none() && calls.is_empty() {
        return None;
    }
    reasoning::fit(&mut fields, replay.server, !calls.is_empty());
    // Only a turn's first call is checked.
    if let Some(Value::Object(first)) = calls.first_mut().filter(|_| replay.server.needs_signature)
    {
        let skip = json!({"google": {"thought_signature": SKIP_SIGNATURE}});
        first.entry("extra_content").or_insert(skip);
    }
    let content = match fields.shift_remove("content") {
        Some(Value::Array(mut chunks)) => {
            chunks.extend(text.map(|text| json!({"type": "text", "text": text})));
            Some(chunks.into())
        }
        _ => text,
    };

    let mut message = Fields::from_iter([
        ("role".to_owned(), "assistant".into()),
        ("content".to_owned(), content.into()),
    ]);
    message.extend(fields);
    if !calls.is_empty() {
        message.insert("tool_calls".to_owned(), calls.into());
    }
    Some(message.into())
}

fn tool_call(call: &ReplayedCall<'_>, server: &Server) -> Value {
    if let Some(item) = call.foreign_item() {
        let mut item = Value::from(item.clone());
        item["id"] = call.id.as_str().into();
        return item;
    }
    let entry = json!({
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": call.arguments_text()},
    });
    // All that a server attaches to a call is its signature.
    let takes_signature = server.reasoning == ReasoningField::AsReceived || server.needs_signature;
    if takes_signature { call.with_attached(entry) } else { entry }
}
