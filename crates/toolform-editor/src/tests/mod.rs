//! Manual mode, reviews and saving, without the page.

mod comments;
mod conversion;
mod descent;
mod edits;
mod example;
mod faults;
mod fixes;
mod modes;
mod removals;
mod review;
mod saving;

use crate::file::{Edit, EditedFile, SchemaDraft, ToolDraft};
use crate::rows::{Conversion, Field};
use serde_json::{Value, json};

fn convert(schema: &Value) -> Conversion {
    Conversion::of(&schema.to_string()).unwrap()
}

fn schema_of(field: &Field) -> Value {
    serde_json::from_str(&field.to_json()).unwrap()
}

fn text(json: impl ToString) -> SchemaDraft {
    SchemaDraft::Json { text: json.to_string() }
}

/// The edits that keep every tool, after a change to the one at `position`.
fn changing(
    document: &EditedFile,
    position: usize,
    change: impl FnOnce(&mut ToolDraft),
) -> Vec<Edit> {
    let mut tool = document.tools().nth(position).unwrap().clone();
    change(&mut tool);
    let mut edits: Vec<Edit> = (0..document.tools().len()).map(Edit::Kept).collect();
    edits[position] = Edit::Changed(tool.into());
    edits
}

fn rows(tool: &mut ToolDraft) -> &mut Vec<Field> {
    match &mut tool.input {
        SchemaDraft::Manual { root } => &mut root.properties,
        SchemaDraft::Json { text } => panic!("not in Manual mode: {text}"),
    }
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}
