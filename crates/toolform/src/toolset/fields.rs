//! A tool's keys beside its name and schemas: examples, who may call it, caching and deferred loading.

use bumpalo::Bump;
use serde_json::Value;

use super::tool::LoweredTool;
use crate::json::Json;
use crate::note::{Note, Rule};
use crate::source::Tool;
use crate::util::text;
use crate::wire::{Callers, EXAMPLES, Fields, Wire};

/// Why the tool must not be declared to this API, if it must not.
pub(super) fn refusal(tool: &Tool, wire: Wire) -> Option<Note> {
    let message = match Callers::of(tool.fields()) {
        _ if wire == Wire::Mcp => return None,
        None => {
            "`allowed_callers` must list `direct`, `programmatic` or a version of `code_execution`"
        }
        Some(callers) if !callers.direct && !wire.has_callers() => {
            "only code may call it, and this API would let the model do so"
        }
        Some(_) => return None,
    };
    Some(Note::on_tool(Rule::InvalidTool, message))
}

/// The keys that the tool's API knows. The tool gets a note for each that is lost.
pub(super) fn declare(tool: &mut LoweredTool) -> Fields {
    let written = tool.prepared.tool.clone();
    let (mut fields, dropped) = tool.wire.further_fields(written.fields());
    for (key, reason) in dropped {
        let message = format!("`{key}` is not declared, since {reason}");
        tool.notes.push(Note::on_tool(Rule::DroppedField, message));
    }
    if let Some(namespace) = written.namespace() {
        let message = format!(
            "it is declared outside its namespace {}, and without that namespace's description",
            text::quote(namespace)
        );
        tool.notes.push(Note::on_tool(Rule::DroppedField, message));
    }
    if tool.wire != Wire::Mcp && fields.get("defer_loading") == Some(&Value::Bool(true)) {
        let message =
            "the model can load it only if the request has a tool that searches for tools";
        tool.notes.push(Note::on_tool(Rule::DeferredTool, message));
    }
    let examples = encoded_examples(tool, &written);
    if !tool.wire.has_examples() {
        for example in examples {
            let sentence = format!("Example arguments: {example}.");
            tool.description = text::join_sentences(&tool.description, &sentence);
        }
    } else if !examples.is_empty() {
        fields.insert(EXAMPLES.to_owned(), examples.into());
    }
    fields
}

/// The valid examples, as the model would write them.
fn encoded_examples(tool: &mut LoweredTool, written: &Tool) -> Vec<Value> {
    let mut encoded = Vec::new();
    let examples = match written.get(EXAMPLES) {
        Some(Value::Array(examples)) => examples.as_slice(),
        Some(Value::Null) | None => &[],
        Some(lone) => std::slice::from_ref(lone),
    };
    for (number, example) in (1..).zip(examples) {
        let arena = Bump::new();
        let example = Json::borrow(example, &arena).map_err(Into::into);
        match example.and_then(|example| tool.pipeline.encode(example, &arena)) {
            Ok(example) => encoded.push(example),
            Err(error) => {
                let reason = error.to_string().replace('\n', " ");
                let message = format!("example {number} is left out. {reason}");
                tool.notes.push(Note::on_tool(Rule::InvalidExample, message));
            }
        }
    }
    encoded
}
