//! What a production agent needs: hidden parameters, subsets, saved approvals, hooks and provider fields.

#![allow(clippy::panic, clippy::unwrap_used)]

mod fields;
mod hidden;
mod leaks;
mod policy;
mod responses;
mod resume;
mod subsets;
mod validators;

use serde_json::{Value, json};
use toolform::{Calls, Compiled, Tool, Toolset};

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn set_of(schema: Value) -> Toolset {
    Toolset::from_tools([Tool::new("t", "A tool.", schema)])
}

/// The calls of a response from Anthropic.
fn calls<T>(tools: &Compiled<T>, calls: &[(&str, Value)]) -> Calls<T> {
    let blocks = calls.iter().enumerate().map(|(at, (name, input))| {
        json!({"type": "tool_use", "id": format!("c{at}"), "name": name, "input": input})
    });
    let content = Value::from_iter(blocks);
    tools.calls(&json!({"type": "message", "stop_reason": "tool_use", "content": content})).unwrap()
}
