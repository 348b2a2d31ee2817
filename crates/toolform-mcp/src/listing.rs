//! One tool in a `tools/list` result.

use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolform::{CompiledTool, McpRevision};

use crate::fields;
use crate::lines::log;
use crate::output_schema::{self, Formats};
use crate::rpc::{self, Object};

pub(crate) const NO_CURSORS: &str = "Unknown cursor. All the tools are on the first page.";

/// The tool as it was `written`, with its name, description and schemas as they were compiled.
/// One that cannot be written is left out, and logged.
pub(crate) fn entry(
    written: &str,
    tool: &CompiledTool,
    revision: McpRevision,
    formats: Formats,
) -> Option<Box<RawValue>> {
    let left_out =
        |reason| log(format_args!("toolform: {:?} is not listed: {reason}", tool.name()));
    write(written, tool, revision, formats).map_err(left_out).ok()
}

fn write(
    written: &str,
    tool: &CompiledTool,
    revision: McpRevision,
    formats: Formats,
) -> Result<Box<RawValue>, String> {
    let mut entry = Object::try_parse(written)?;
    entry.set("name", &tool.declared_name());
    match tool.declared_description() {
        "" if entry.read::<&str>("description").is_none() => entry.remove("description"),
        description => entry.set("description", &description),
    }
    entry.set("inputSchema", &rpc::try_raw(&input_schema(tool))?);
    match output_schema::listed(tool, revision, formats) {
        Some(schema) => entry.set("outputSchema", &rpc::try_raw(&without_booleans(schema))?),
        None => entry.remove("outputSchema"),
    }

    // Examples are in the server's own shape, hidden parameters and all.
    if tool.is_encoded() || tool.hidden_parameters().next().is_some() {
        match tool.declaration().get("input_examples") {
            Some(examples) => entry.set("input_examples", &rpc::try_raw(examples)?),
            None => entry.remove("input_examples"),
        }
    }

    for key in fields::prune(&mut entry, fields::TOOL).into_iter().flatten() {
        let name = tool.name();
        log(format_args!("toolform: {name:?} is listed without what is invalid in its `{key}`"));
    }
    rpc::try_raw(&entry)
}

/// A provider may take a root without a type, and MCP does not.
fn input_schema(tool: &CompiledTool) -> Value {
    let mut schema = tool.declared_schema().as_object().cloned().unwrap_or_default();
    schema.insert("type".to_owned(), "object".into());
    without_booleans(schema.into())
}

/// MCP takes only an object as a tool's schema, and as that of one of its properties.
fn without_booleans(mut schema: Value) -> Value {
    let spell_out = |schema: &mut Value| {
        if let Some(allows_all) = schema.as_bool() {
            *schema = if allows_all { json!({}) } else { json!({"not": {}}) };
        }
    };
    spell_out(&mut schema);
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    properties.into_iter().flat_map(|properties| properties.values_mut()).for_each(spell_out);
    schema
}
