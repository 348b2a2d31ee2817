//! Comparing two versions of some tools.

#![cfg(test)]

mod limits;
mod schemas;
mod tools;

use serde_json::{Value, json};
use toolform::diff::{Change, Diff};
use toolform::{Tool, Toolset};

fn between(old: Tool, new: Tool) -> Vec<Change> {
    Diff::new().tools(&Toolset::from_tools([old]), &Toolset::from_tools([new])).changes
}

fn of_inputs(old: &Value, new: &Value) -> Vec<Change> {
    between(Tool::new("probe", "", old.clone()), Tool::new("probe", "", new.clone()))
}

fn of_outputs(old: &Value, new: &Value) -> Vec<Change> {
    let tool =
        |schema: &Value| Tool::new("probe", "", json!({})).with_output_schema(schema.clone());
    between(tool(old), tool(new))
}

/// An object whose one property `x` has the schema.
fn holding(schema: &Value) -> Value {
    json!({"type": "object", "properties": {"x": schema}, "required": ["x"]})
}

fn lines(changes: &[Change]) -> String {
    changes.iter().map(|change| format!("{change}\n")).collect()
}
