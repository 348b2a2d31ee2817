//! Writes a `model` turn, and one `user` turn with every `functionResponse`.

use serde_json::{Value, json};

use crate::wire::write::{
    Replay, ReplayItem, ReplayedCall, SKIP_SIGNATURE, Shown, exchange, object,
};

const SIGNATURE: &str = "thoughtSignature";
/// The pictures that a function's response may hold.
pub(crate) const IMAGE_TYPES: &[&str] = &["image/png", "image/jpeg", "image/webp"];

/// What to append to `contents`.
pub(crate) fn messages(replay: &Replay<'_>) -> Vec<Value> {
    let first_id = replay.calls().next().map(|call| &call.id);
    let said = replay.items.iter().map(|item| match item {
        ReplayItem::Text(text) => json!({"text": text}),
        ReplayItem::Native(part) => Value::Object((*part).clone()),
        ReplayItem::Call(call) => call_part(call, Some(&call.id) == first_id),
    });
    exchange("model", "parts", said.collect(), replay.results().map(result_part).collect())
}

fn call_part(call: &ReplayedCall<'_>, is_first: bool) -> Value {
    let function_call = addressed(call, "args", call.arguments());
    let mut part = call.with_attached(object([("functionCall", function_call)]));
    // Only a turn's first call is checked.
    if is_first && !call.is_as_issued() && call.attached(SIGNATURE).is_none() {
        part[SIGNATURE] = SKIP_SIGNATURE.into();
    }
    part
}

fn result_part(call: &ReplayedCall<'_>) -> Value {
    let (images, rest): (Vec<_>, Vec<_>) =
        call.result.shown(IMAGE_TYPES).into_iter().partition(Shown::is_image);
    let response = match rest.as_slice() {
        _ if call.result.is_error => json!({"error": call.result.error_text()}),
        [Shown::Data(data)] if !holds_ref(data) => json!({"output": data}),
        pieces => json!({"output": Shown::join(pieces)}),
    };
    let mut result = addressed(call, "response", response);
    if !images.is_empty() {
        result["parts"] = images.iter().filter_map(inline_data).collect();
    }
    object([("functionResponse", result)])
}

/// A call or its response. Without an id of Gemini's own, the two are matched by name and order.
fn addressed(call: &ReplayedCall<'_>, key: &str, value: Value) -> Value {
    let mut part = json!({"name": call.name});
    if call.has_issued_id() {
        part["id"] = call.id.as_str().into();
    }
    part[key] = value;
    part
}

fn inline_data(piece: &Shown<'_>) -> Option<Value> {
    let Shown::Image { media_type, data } = piece else {
        return None;
    };
    Some(json!({"inlineData": {"mimeType": media_type, "data": data}}))
}

/// Gemini takes a `$ref` key for the name of an attachment, and refuses one that names none.
fn holds_ref(data: &Value) -> bool {
    match data {
        Value::Object(members) => members.contains_key("$ref") || members.values().any(holds_ref),
        Value::Array(items) => items.iter().any(holds_ref),
        _ => false,
    }
}
