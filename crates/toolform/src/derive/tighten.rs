//! Adds to a derived schema what serde knows and schemars does not say.

use serde_json::{Map, Value, json};

use super::generate::Generated;
use crate::schema::document::strings;
use crate::schema::keyword::{self, Holds, NULL_IS_ABSENT};
use crate::tool::Tool;

/// Calls `visit` on each subschema directly below `schema`, with its keyword.
fn for_each_child(schema: &mut Value, mut visit: impl FnMut(&str, &mut Value)) {
    for (name, value) in schema.as_object_mut().into_iter().flatten() {
        let holds = if name == "$defs" {
            Some(Holds::NamedSchemas)
        } else {
            keyword::find(name).map(|keyword| keyword.holds)
        };
        match (holds, value) {
            (Some(Holds::NamedSchemas), Value::Object(named)) => {
                named.values_mut().for_each(|child| visit(name, child))
            }
            (Some(Holds::Schemas), Value::Array(list)) => {
                list.iter_mut().for_each(|child| visit(name, child))
            }
            (Some(Holds::Schema), child) => visit(name, child),
            _ => {}
        }
    }
}

pub(super) fn input(generated: &Generated, schema: &mut Value) {
    close(generated, schema, false);
    number_formats(schema);
}

/// serde ignores an unknown key, so a model would never learn that its invention did nothing.
///
/// An object that is put together from parts, by `flatten` or an internal tag, is closed once as a
/// whole. Its parts stay open, so they are copied out of their definitions, which are closed.
fn close(generated: &Generated, schema: &mut Value, is_part: bool) {
    if is_part || schema.get("properties").is_some() {
        *schema = generated.expanded(schema.take());
    }
    let has = |name: &str| schema.get(name).is_some();
    let has_parts = has("allOf")
        || ((has("anyOf") || has("oneOf")) && (has("properties") || schema["type"] == "object"));
    let is_object = schema["type"] == "object" || has("properties");
    if !is_part
        && is_object
        && !has("additionalProperties")
        && !has("unevaluatedProperties")
        && !has("patternProperties")
    {
        schema[if has_parts { "unevaluatedProperties" } else { "additionalProperties" }] =
            false.into();
    }
    for_each_child(schema, |name, child| match name {
        "allOf" | "anyOf" | "oneOf" => close(generated, child, is_part || (has_parts && is_object)),
        "not" | "if" | "then" | "else" | "dependentSchemas" => close(generated, child, true),
        _ => close(generated, child, false),
    });
}

/// Validators know `int32` and `int64`. schemars' other number formats become ranges.
pub(super) fn number_formats(schema: &mut Value) {
    for_each_child(schema, |_, child| number_formats(child));
    let Value::Object(own) = schema else { return };
    let (least, most): (Option<i64>, Option<i64>) = match own.get("format").and_then(Value::as_str)
    {
        Some("int") => return drop(own.insert("format".to_owned(), "int64".into())),
        Some("int8") => (Some(i8::MIN.into()), Some(i8::MAX.into())),
        Some("int16") => (Some(i16::MIN.into()), Some(i16::MAX.into())),
        Some("uint8") => (Some(0), Some(u8::MAX.into())),
        Some("uint16") => (Some(0), Some(u16::MAX.into())),
        Some("uint32") => (Some(0), Some(u32::MAX.into())),
        // Decoding refuses any integer past 64 bits, so the model is spared twenty digits.
        Some("uint" | "uint64" | "uint128") => (Some(0), None),
        Some("int128" | "float" | "double") => (None, None),
        _ => return,
    };
    own.shift_remove("format");
    for (name, bound) in [("minimum", least), ("maximum", most)] {
        if let Some(bound) = bound {
            own.entry(name).or_insert(json!(bound));
        }
    }
}

/// A plain `Option` has no default, is optional when read and is required when written. For it null
/// and absent mean the same. Every other field keeps its three states.
pub(super) fn mark_plain_options(read: &mut Generated, written: &Generated) {
    fn mark(read: &mut Value, written: &Value) {
        let required = |schema: &Value| -> Vec<String> {
            strings(&schema["required"]).map(str::to_owned).collect()
        };
        let (needed, always_written) = (required(read), required(written));
        for (name, value) in read.as_object_mut().into_iter().flatten() {
            match (name.as_str(), value) {
                ("properties", Value::Object(properties)) => {
                    for (key, property) in properties {
                        mark(property, &written[name][key]);
                        if let Some(property) = property
                            .as_object_mut()
                            .filter(|property| !property.contains_key("default"))
                            && always_written.contains(key)
                            && !needed.contains(key)
                        {
                            property.insert(NULL_IS_ABSENT.to_owned(), true.into());
                        }
                    }
                }
                ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(list))
                    if written[name].as_array().map(Vec::len) == Some(list.len()) =>
                {
                    list.iter_mut()
                        .enumerate()
                        .for_each(|(at, child)| mark(child, &written[name][at]));
                }
                ("items" | "additionalProperties", child) => mark(child, &written[name]),
                _ => {}
            }
        }
    }
    mark(&mut read.root, &written.root);
    for (name, definition) in &mut read.definitions {
        written.definitions.get(name).into_iter().for_each(|written| mark(definition, written));
    }
}

/// The tool without its string and container defaults, which may have been computed from a secret.
pub(crate) fn without_defaults(tool: &Tool) -> Tool {
    fn strip(schema: &mut Value) {
        for_each_child(schema, |_, child| strip(child));
        let is_harmless =
            |value: &Value| value.is_null() || value.is_boolean() || value.is_number();
        schema.as_object_mut().into_iter().for_each(|own: &mut Map<_, _>| {
            own.retain(|name, value| name != "default" || is_harmless(value))
        });
    }
    ["inputSchema", "outputSchema"].into_iter().fold(tool.clone(), |stripped, key| {
        match tool.get(key).cloned() {
            Some(mut schema) => {
                strip(&mut schema);
                stripped.with(key, schema)
            }
            None => stripped,
        }
    })
}
