//! A message's reasoning, in the one place where its destination takes it.

use serde_json::Value;

use crate::wire::{Fields, ReasoningField, Server};

/// The fields in which servers send reasoning as text.
pub(super) const TEXT_KEYS: [&str; 3] = ["reasoning_content", "reasoning", "thinking"];
/// Those that hold it signed, or in a gateway's own form.
const OPAQUE_KEYS: [&str; 3] = ["reasoning_details", "thinking_blocks", "extra_content"];
/// Stands in for reasoning that must be there. Moonshot is reported to take an empty one for none.
const BLANK: &str = " ";

/// Moves the reasoning among a message's `fields` to the server's field, and drops its other forms.
pub(super) fn fit(fields: &mut Fields, server: &Server, has_calls: bool) {
    if server.reasoning == ReasoningField::AsReceived {
        return;
    }
    let blank = (server.needs_reasoning && has_calls).then_some(BLANK);
    let text = first_text(fields, &TEXT_KEYS).or(blank).map(Value::from);
    fields.retain(|key, _| match key.as_str() {
        "content" => server.reasoning == ReasoningField::Content,
        key => !TEXT_KEYS.contains(&key) && !OPAQUE_KEYS.contains(&key),
    });
    fields.extend(server.reasoning.key().map(str::to_owned).zip(text));
}

/// The first of these fields that holds any text.
pub(super) fn first_text<'a>(fields: &'a Fields, keys: &[&str]) -> Option<&'a str> {
    keys.iter().filter_map(|key| fields.get(*key)?.as_str()).find(|text| !text.is_empty())
}
