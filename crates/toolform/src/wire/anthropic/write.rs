//! Writes an `assistant` message, and one `user` message with every `tool_result`.

use serde_json::{Value, json};

use crate::wire::assistant::Fields;
use crate::wire::write::{COMMON_IMAGE_TYPES, Call, Item, Replay, Shown, exchange};

/// What to append to `messages`.
pub(crate) fn messages(mut replay: Replay<'_>) -> Vec<Value> {
    replay.drop_unanswered_server_calls(
        |block| block.get("id").filter(|_| kind(block).ends_with("_tool_use")),
        |block| block.get("tool_use_id"),
    );
    replay.drop_last_thoughts(|block| matches!(kind(block), "thinking" | "redacted_thinking"));
    let said = replay.items.iter().map(|item| match item {
        Item::Text(text) => json!({"type": "text", "text": text}),
        Item::Native(block) => Value::Object((*block).clone()),
        Item::Call(call) => call.with_attached(json!({
            "type": "tool_use",
            "id": call.id,
            "name": call.name,
            "input": call.arguments(),
        })),
    });
    exchange("assistant", "content", said.collect(), replay.calls().map(result).collect())
}

fn kind(block: &Fields) -> &str {
    block.get("type").and_then(Value::as_str).unwrap_or_default()
}

fn result(call: &Call<'_>) -> Value {
    let pieces = call.outcome.shown_without_blanks(COMMON_IMAGE_TYPES);
    let content: Value = if pieces.iter().any(Shown::is_image) {
        pieces.iter().map(block).collect()
    } else {
        Shown::join(&pieces).into()
    };
    let mut result = json!({"type": "tool_result", "tool_use_id": call.id, "content": content});
    if call.outcome.is_error {
        result["is_error"] = true.into();
    }
    call.echoing(&["toolset_name"], result)
}

fn block(piece: &Shown<'_>) -> Value {
    match piece {
        Shown::Image { media_type, data } => json!({
            "type": "image",
            "source": {"type": "base64", "media_type": media_type, "data": data},
        }),
        _ => json!({"type": "text", "text": piece.text()}),
    }
}
