//! Finds a schema under a key that is not read, which would otherwise be lost in silence.

use serde_json::{Map, Value};

use super::envelope::{inputs, is_json_type, outputs};
use crate::json::member;
use crate::schema::{Keyword, snake_case, type_name};
use crate::util::text;

/// Keys of a tool that hold data of any shape.
const DATA_KEYS: [&str; 6] =
    ["_meta", "meta", "annotations", "icons", "examples", "input_examples"];

/// The keywords with which a schema says what an object holds.
const DESCRIBING: [&str; 11] = [
    "properties",
    "patternProperties",
    "additionalProperties",
    "unevaluatedProperties",
    "$ref",
    "ref",
    "allOf",
    "anyOf",
    "any_of",
    "oneOf",
    "if",
];

/// The other keywords whose value may be a schema, or look like one.
const OTHER_KEYWORDS: [&str; 17] = [
    "not",
    "then",
    "else",
    "items",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "propertyNames",
    "contentSchema",
    "dependencies",
    "dependentSchemas",
    "$defs",
    "defs",
    "definitions",
    "const",
    "default",
    "example",
];

/// How far below an unknown key of a tool without parameters a schema is looked for.
const LEVELS: usize = 3;

/// What to say of a tool, in MCP's form, that has its parameters under another key.
pub(super) fn input(tool: &Map<String, Value>) -> Option<String> {
    if member(tool, "inputSchema").is_some() {
        return None;
    }
    let (key, _) = unknown(tool).find(|(key, value)| {
        let is_misspelt = matches!(*key, "schema" | "params") || is_near(key, inputs());
        let is_likely =
            (speaks_of_parameters(key) && has_content(value)) || holds_schema(value, LEVELS);
        (is_misspelt || is_likely) && !speaks_of_results(key)
    })?;
    Some(format!("{} is not where a schema goes; write `inputSchema`", text::quote(key)))
}

/// The same for any further schema, such as that of its result.
pub(super) fn further(tool: &Map<String, Value>) -> Option<String> {
    let read = ["inputSchema", "outputSchema"].map(|key| member(tool, key));
    let (key, _) = unknown(tool).find(|(key, value)| {
        let is_likely = is_schema(value)
            || (value.is_object() && *key != "response" && is_near(key, outputs()))
            || (has_content(value) && (speaks_of_schemas(key) || *key == "properties"));
        is_likely && !key.starts_with("x-") && !read.contains(&Some(value))
    })?;
    let remedy = match read {
        [_, None] if speaks_of_results(key) => "write `outputSchema`",
        _ => "move it into the schema that it belongs to, or into `_meta`",
    };
    Some(format!("{} is not where a schema goes; {remedy}", text::quote(key)))
}

/// The same for a schema of an object that says nothing, since its content is one level too high
/// or too low: `{"city": {"type": "string"}}`, or `{"schema": {...}}`.
pub(super) fn inside(schema: &Value) -> Option<String> {
    let schema = schema.as_object()?;
    let is_other_type = |name: &str| !name.eq_ignore_ascii_case("object");
    if DESCRIBING.iter().any(|key| member(schema, key).is_some_and(|value| !value.is_null()))
        || schema.get("type").and_then(Value::as_str).is_some_and(is_other_type)
    {
        return None;
    }
    let is_unknown =
        |key: &str| Keyword::of(key) == Keyword::Other && snake_case::keyword(key).is_none();
    // With no `type` either, nothing shows that it was meant as a schema of no parameters.
    let may_be_parameter = |value: &Value| match value {
        Value::String(text) => !schema.contains_key("type") || type_name(text).is_some(),
        other => other.is_object() && has_content(other),
    };
    let (key, _) =
        schema.iter().filter(|(key, _)| !key.starts_with("x-")).find(|(key, value)| {
            (is_schema(value) && !OTHER_KEYWORDS.contains(&key.as_str()))
                || (is_unknown(key)
                    && !DATA_KEYS.contains(&key.as_str())
                    && may_be_parameter(value))
        })?;
    Some(format!(
        "{} is no keyword, so what is under it is not read; \
        put it inside `properties`, or write it in the place of the outer schema",
        text::quote(key)
    ))
}

/// The same for a bare schema that has a tool's schema for the result among its keywords.
pub(super) fn output_in_bare(schema: &Map<String, Value>) -> Option<String> {
    let (key, _) =
        schema.iter().find(|(key, value)| is_near(key, outputs()) && is_schema(value))?;
    Some(format!(
        "{} is not read in a bare schema; put the other keywords under `inputSchema`",
        text::quote(key)
    ))
}

fn unknown(tool: &Map<String, Value>) -> impl Iterator<Item = (&str, &Value)> {
    tool.iter().map(|(key, value)| (key.as_str(), value)).filter(|(key, _)| {
        !matches!(*key, "name" | "description" | "inputSchema" | "outputSchema")
            && !DATA_KEYS.contains(key)
    })
}

fn is_near(key: &str, known: impl Iterator<Item = &'static str> + Clone) -> bool {
    known.clone().any(|known| known == key) || text::nearest(key, known).is_some()
}

fn speaks_of_schemas(key: &str) -> bool {
    key.to_lowercase().contains("schema")
}

fn speaks_of_parameters(key: &str) -> bool {
    let key = key.to_lowercase();
    speaks_of_schemas(&key)
        || key.contains("param")
        || ["args", "arguments", "input", "inputs"].iter().any(|word| key.ends_with(word))
}

fn speaks_of_results(key: &str) -> bool {
    let key = key.to_lowercase();
    ["ou", "res", "return"].iter().any(|start| key.starts_with(start))
}

/// Whether it is a container with something in it, or the JSON text of one.
fn has_content(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::String(text) => text.trim_start().starts_with('{'),
        _ => false,
    }
}

fn is_schema(value: &Value) -> bool {
    let is = |key: &str, test: fn(&Value) -> bool| value.get(key).is_some_and(test);
    let is_of_other_kind =
        is("type", |name| name.as_str().is_some_and(|it| type_name(it).is_none()));
    is("type", names_types)
        || (is("properties", Value::is_object) && !is_of_other_kind)
        || ["$ref", "$schema"].into_iter().any(|key| is(key, Value::is_string))
        || ["allOf", "anyOf", "oneOf"].into_iter().any(|key| is(key, Value::is_array))
}

fn names_types(value: &Value) -> bool {
    match value {
        Value::String(name) => is_json_type(name),
        Value::Array(names) => names.first().is_some_and(names_types),
        _ => false,
    }
}

fn holds_schema(value: &Value, levels: usize) -> bool {
    let below = |inner| levels > 0 && holds_schema(inner, levels - 1);
    match value {
        Value::Array(items) => items.iter().any(below),
        Value::Object(members) => is_schema(value) || members.values().any(below),
        _ => false,
    }
}
