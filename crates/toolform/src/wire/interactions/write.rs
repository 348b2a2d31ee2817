//! Writes the turn's steps, and a `function_result` for each call.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::wire::write::{
    Replay, ReplayItem, ReplayedCall, SKIP_SIGNATURE, Shown, ToolResult, object,
};
use crate::wire::{Fields, gemini};

const SIGNATURE: &str = "signature";

/// What to append to `input`.
pub(crate) fn messages(mut replay: Replay<'_>) -> Vec<Value> {
    // What was cut off may lack members that a request needs.
    replay.items.retain(|item| {
        !matches!(item, ReplayItem::Call(call) if call.foreign_item().is_some() && !call.is_sound())
    });
    replay.drop_unanswered_server_calls(0, server_call_id, |step| step.get("call_id"));
    if !replay.is_whole() {
        replay.drop_last_thoughts(|step| kind(step) == "thought");
    }
    let said = replay.items.iter().map(|item| match item {
        ReplayItem::Text(text) => text_step("model_output", text),
        ReplayItem::Native(step) => Value::Object((*step).clone()),
        ReplayItem::Call(call) => call_step(call),
    });
    let mut steps: Vec<Value> = said.collect();
    // Only a turn's first call is checked. It, or a step before it, must be signed.
    let is_signed = |step: &Value| step[SIGNATURE].as_str().is_some_and(|it| !it.is_empty());
    if let Some(first) = steps.iter().position(|step| step["type"] == "function_call")
        && !steps[..=first].iter().any(is_signed)
    {
        steps[first][SIGNATURE] = BASE64_STANDARD.encode(SKIP_SIGNATURE).into();
    }
    steps.extend(replay.results().map(result_step));
    steps
}

/// A step of this kind that holds only text.
pub(crate) fn text_step(kind: &str, text: &str) -> Value {
    json!({"type": kind, "content": [{"type": "text", "text": text}]})
}

fn kind(step: &Fields) -> &str {
    step.get("type").and_then(Value::as_str).unwrap_or_default()
}

fn server_call_id(step: &Fields) -> Option<&Value> {
    step.get("id").filter(|_| kind(step).ends_with("_call"))
}

fn call_step(call: &ReplayedCall<'_>) -> Value {
    match call.foreign_item() {
        Some(step) => step.clone().into(),
        None => call.with_attached(object([
            ("type", "function_call".into()),
            ("id", json!(call.id)),
            ("name", json!(call.name)),
            ("arguments", call.arguments()),
        ])),
    }
}

fn result_step(call: &ReplayedCall<'_>) -> Value {
    let mut step = match call.foreign_item() {
        Some(foreign) => foreign_result(foreign, call),
        None => json!({
            "type": "function_result",
            "call_id": call.id,
            "name": call.name,
            "result": result(call.result),
        }),
    };
    if call.result.is_error {
        step["is_error"] = true.into();
    }
    step
}

/// Each `…_call` step is answered by a `…_result`. An object gives that step's own members.
fn foreign_result(foreign: &Fields, call: &ReplayedCall<'_>) -> Value {
    let mut step = match call.result.shown(&[]).as_slice() {
        [Shown::Data(members @ Value::Object(_))] => (*members).clone(),
        [Shown::Data(data)] => json!({"result": data}),
        _ => json!({"result": result(call.result)}),
    };
    step["type"] = format!("{}_result", kind(foreign).trim_end_matches("_call")).into();
    step["call_id"] = call.id.as_str().into();
    step
}

/// Data goes as JSON text. In an object, numbers would become doubles, and Gemini would take a
/// `$ref` for the name of an attachment.
fn result(result: ToolResult<'_>) -> Value {
    let pieces = result.shown_without_blanks(gemini::IMAGE_TYPES);
    if !pieces.iter().any(Shown::is_image) {
        return Shown::join(&pieces).into();
    }
    let part = |piece: &Shown<'_>| match piece {
        Shown::Image { media_type, data } => {
            json!({"type": "image", "mime_type": media_type, "data": data})
        }
        _ => json!({"type": "text", "text": piece.text()}),
    };
    pieces.iter().map(part).collect()
}
