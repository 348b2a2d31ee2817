//! Reads a tool as `model_dump()` of MCP's SDK for Python writes it: in snake_case, and with a null
//! for all that is not set.

use serde_json::{Map, Value};

/// The fields of the SDK's `Tool`, with its schemas under MCP's keys already.
const FIELDS: [&str; 9] = [
    "name",
    "title",
    "description",
    "inputSchema",
    "outputSchema",
    "execution",
    "icons",
    "annotations",
    "meta",
];

const SPELLINGS: [(&str, &str); 6] = [
    ("read_only_hint", "readOnlyHint"),
    ("destructive_hint", "destructiveHint"),
    ("idempotent_hint", "idempotentHint"),
    ("open_world_hint", "openWorldHint"),
    ("mime_type", "mimeType"),
    ("task_support", "taskSupport"),
];

/// Gives a tool's other fields the protocol's spelling.
pub(super) fn respell(tool: &mut Map<String, Value>) {
    for (key, value) in tool.iter_mut() {
        match (key.as_str(), value) {
            ("annotations" | "execution", Value::Object(fields)) => respell_inner(fields),
            ("icons", Value::Array(icons)) => {
                icons.iter_mut().filter_map(Value::as_object_mut).for_each(respell_inner);
            }
            _ => {}
        }
    }
    // Beside a key that the SDK does not have, `meta` is the author's own.
    if tool.get("meta").is_some_and(Value::is_object)
        && tool.keys().all(|key| FIELDS.contains(&key.as_str()))
    {
        rename(tool, "meta", "_meta");
    }
}

fn respell_inner(fields: &mut Map<String, Value>) {
    fields.retain(|_, value| !value.is_null());
    for (written, meant) in SPELLINGS {
        rename(fields, written, meant);
    }
}

fn rename(fields: &mut Map<String, Value>, written: &str, meant: &str) {
    if let Some(index) = fields.keys().position(|key| key == written)
        && !fields.contains_key(meant)
        && let Some(value) = fields.shift_remove(written)
    {
        fields.shift_insert(index, meant.to_owned(), value);
    }
}
