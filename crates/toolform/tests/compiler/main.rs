//! Reading, lowering, decoding and validation, case by case.
#![allow(clippy::unwrap_used, reason = "helpers fail their test")]

mod broken_outputs;
mod budgets;
mod catalog;
mod completeness;
mod encodings;
mod envelopes;
mod files;
mod gemini;
mod generators;
mod growth;
mod laws;
mod layers;
mod mocks;
mod numbers;
mod omissions;
mod reading;
mod reserved_keys;
mod rewriting;
mod sdk_dumps;
mod shape;
mod syntaxes;
mod target_files;
mod targets_page;
mod validation;

use serde_json::{Value, json};
use toolform::{Compiled, Rule, Target, Tool, ToolsFile, Toolset};

/// A set of one tool, named `t`.
fn compile(schema: Value, target: Target) -> Compiled {
    Toolset::from_tools([Tool::new("t", "A tool.", schema)]).compile(target).unwrap()
}

/// The set of a tools file.
fn set_of(file: &Value) -> Toolset {
    Toolset::from_file(&ToolsFile::parse(&file.to_string()).unwrap())
}

/// An object with one required property, `v`.
fn holding(property: Value) -> Value {
    json!({"type": "object", "properties": {"v": property}, "required": ["v"]})
}

fn rules(tools: &Compiled) -> Vec<Rule> {
    tools.tools().iter().flat_map(|tool| tool.notes()).map(|note| note.rule).collect()
}
