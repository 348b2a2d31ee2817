//! Writes the turn's items, and a `function_call_output` for each call.

use serde_json::{Value, json};

use crate::wire::write::{COMMON_IMAGE_TYPES, Call, Item, Outcome, Replay, Shown};

/// The most characters that an output's text may have.
const MAX_OUTPUT_CHARS: usize = 10 << 20;

/// What to append to `input`.
pub(crate) fn messages(mut replay: Replay<'_>) -> Vec<Value> {
    replay.drop_last_thoughts(|item| item.get("type").is_some_and(|kind| kind == "reasoning"));
    let said = replay.items.iter().map(|item| match item {
        Item::Text(text) => json!({"type": "message", "role": "assistant", "content": text}),
        Item::Native(item) => Value::Object((*item).clone()),
        Item::Call(call) => call.with_attached(json!({
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments_text(),
        })),
    });
    said.chain(replay.calls().map(result)).collect()
}

fn result(call: &Call<'_>) -> Value {
    let output = output(call.outcome);
    let result = json!({"type": "function_call_output", "call_id": call.id, "output": output});
    call.echoing(&["caller"], result)
}

fn output(outcome: Outcome<'_>) -> Value {
    let pieces = outcome.shown_without_blanks(COMMON_IMAGE_TYPES);
    if !pieces.iter().any(Shown::is_image) {
        return within_limit(&outcome.in_words()).into();
    }
    let part = |piece: &Shown<'_>| match piece {
        Shown::Image { media_type, data } => {
            json!({"type": "input_image", "image_url": format!("data:{media_type};base64,{data}")})
        }
        _ => json!({"type": "input_text", "text": piece.text().as_deref().map(within_limit)}),
    };
    pieces.iter().map(part).collect()
}

/// Text past the limit would fail the request, and part of it could mislead.
fn within_limit(text: &str) -> &str {
    if text.len() > MAX_OUTPUT_CHARS && text.chars().count() > MAX_OUTPUT_CHARS {
        "Error: the tool ran, but its result is too large to send."
    } else {
        text
    }
}
