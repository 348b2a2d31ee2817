//! The output schema that a client is shown. Clients hold results to it with validators of their
//! own, so it must take every result that is passed on.

use serde_json::{Map, Value};
use toolform::{CompiledTool, Holds, Keyword, McpRevision};

/// What becomes of a result that breaks only a `format`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Formats {
    Asserted,
    Ignored,
}

/// Under these, a subschema that takes more can make the whole take less.
const INVERTING: [Keyword; 4] =
    [Keyword::Not, Keyword::If, Keyword::MaxContains, Keyword::UnevaluatedItems];

/// `None` if the tool has none, or none that is sure to take every such result.
pub(crate) fn listed(
    tool: &CompiledTool,
    revision: McpRevision,
    formats: Formats,
) -> Option<Value> {
    let mut schema = tool.mcp_output_schema(revision)?;
    let mut is_widened = false;
    for_each_subschema(&mut schema, &mut |subschema| {
        if formats == Formats::Ignored && subschema.contains_key("format") {
            // Ajv refuses `formatMinimum` and its like without a `format`.
            subschema.retain(|key, _| !key.starts_with("format"));
            is_widened = true;
        }
        // Clients of these revisions read draft 7, where `items` holds for a tuple's own items too.
        if revision == McpRevision::Handshake && subschema.contains_key("prefixItems") {
            subschema.shift_remove("items");
            is_widened = true;
        }
    });
    let mut takes_all = true;
    if is_widened {
        for_each_subschema(&mut schema, &mut |subschema| {
            takes_all &= INVERTING.iter().all(|keyword| !subschema.contains_key(keyword.name()));
            // A result may now fit more than one branch.
            if let Some(branches) = subschema.shift_remove("oneOf") {
                subschema.entry("anyOf").or_insert(branches);
            }
        });
    }
    takes_all.then_some(schema)
}

fn for_each_subschema(schema: &mut Value, visit: &mut impl FnMut(&mut Map<String, Value>)) {
    let Value::Object(subschema) = schema else { return };
    visit(subschema);
    for (key, value) in subschema {
        match (Keyword::of(key).holds(), value) {
            (Holds::Schema, inner) => for_each_subschema(inner, visit),
            (Holds::Schemas, Value::Array(all)) => {
                all.iter_mut().for_each(|inner| for_each_subschema(inner, visit));
            }
            (Holds::NamedSchemas, Value::Object(all)) => {
                all.values_mut().for_each(|inner| for_each_subschema(inner, visit));
            }
            _ => {}
        }
    }
}
