//! Writes an `assistant` message, and one `user` message with every `tool_result`.

use serde_json::{Value, json};

use crate::wire::Fields;
use crate::wire::write::{
    COMMON_IMAGE_TYPES, Replay, ReplayItem, ReplayedCall, Shown, exchange, object,
};

/// What to append to `messages`.
pub(crate) fn messages(mut replay: Replay<'_>) -> Vec<Value> {
    // Before a fallback the model declined, and its server tools will never be answered.
    let fallback = replay.last_native(|block| kind(block) == "fallback").unwrap_or(0);
    replay.drop_unanswered_server_calls(
        fallback,
        |block| if kind(block).ends_with("_tool_use") { block.get("id") } else { None },
        |block| block.get("tool_use_id"),
    );
    let fallback = replay.last_native(|block| kind(block) == "fallback").unwrap_or(0);
    let is_whole = replay.is_whole();
    replay.drop_natives(|position, block| match kind(block) {
        "thinking" | "redacted_thinking" | "connector_text" if position < fallback => true,
        // Some servers never sign, and want their thoughts back. In a cut turn the signature is lost.
        "thinking" => !is_whole && block.get("signature").is_none_or(|signature| signature == ""),
        _ => false,
    });
    replay.drop_last_thoughts(|block| matches!(kind(block), "thinking" | "redacted_thinking"));
    let said = replay.items.iter().map(|item| match item {
        ReplayItem::Text(text) => json!({"type": "text", "text": text}),
        ReplayItem::Native(block) => Value::Object((*block).clone()),
        ReplayItem::Call(call) => call.with_attached(object([
            ("type", "tool_use".into()),
            ("id", json!(call.id)),
            ("name", json!(call.name)),
            ("input", call.arguments()),
        ])),
    });
    exchange("assistant", "content", said.collect(), replay.results().map(result).collect())
}

fn kind(block: &Fields) -> &str {
    block.get("type").and_then(Value::as_str).unwrap_or_default()
}

fn result(call: &ReplayedCall<'_>) -> Value {
    let pieces = call.result.shown_without_blanks(COMMON_IMAGE_TYPES);
    let content: Value = if pieces.iter().any(Shown::is_image) {
        pieces.iter().map(block).collect()
    } else {
        Shown::join(&pieces).into()
    };
    let mut result = json!({"type": "tool_result", "tool_use_id": call.id, "content": content});
    if call.result.is_error {
        result["is_error"] = true.into();
    }
    call.echoing("toolset_name", result)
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
