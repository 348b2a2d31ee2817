//! Writes an `assistant` message, and one `user` message with every `toolResult`.

use serde_json::{Value, json};

use crate::wire::write::{
    COMMON_IMAGE_TYPES, Replay, ReplayItem, ReplayedCall, Shown, exchange, object,
};

/// What to append to `messages`.
pub(crate) fn messages(mut replay: Replay<'_>) -> Vec<Value> {
    replay.drop_unanswered_server_calls(
        0,
        |block| block.get("toolUse")?.get("toolUseId"),
        |block| block.get("toolResult")?.get("toolUseId"),
    );
    replay.drop_last_thoughts(|block| block.contains_key("reasoningContent"));
    let said = replay.items.iter().map(|item| match item {
        ReplayItem::Text(text) => json!({"text": text}),
        ReplayItem::Native(block) => Value::Object((*block).clone()),
        ReplayItem::Call(call) => {
            let tool_use = object([
                ("toolUseId", json!(call.id)),
                ("name", json!(call.name)),
                ("input", call.arguments()),
            ]);
            object([("toolUse", call.with_attached(tool_use))])
        }
    });
    let results = replay.results().map(|call| result(call, replay.server.takes_status));
    exchange("assistant", "content", said.collect(), results.collect())
}

fn result(call: &ReplayedCall<'_>, takes_status: bool) -> Value {
    let pieces = call.result.shown_without_blanks(COMMON_IMAGE_TYPES);
    let content: Value = match (call.result.is_error, takes_status) {
        (true, true) => json!([{"text": Shown::join(&pieces)}]),
        (true, false) => json!([{"text": call.result.in_words()}]),
        (false, _) => pieces.iter().map(block).collect(),
    };
    let mut result = object([("toolUseId", json!(call.id)), ("content", content)]);
    if call.result.is_error && takes_status {
        result["status"] = "error".into();
    }
    object([("toolResult", result)])
}

fn block(piece: &Shown<'_>) -> Value {
    match piece {
        Shown::Data(data) if data.is_object() => json!({"json": data}),
        Shown::Image { media_type, data } => json!({"image": {
            "format": media_type.trim_start_matches("image/"),
            "source": {"bytes": data},
        }}),
        _ => json!({"text": piece.text()}),
    }
}
