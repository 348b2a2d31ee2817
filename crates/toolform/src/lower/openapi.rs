//! Writes a lowered schema in Gemini's subset of OpenAPI 3.0.
//!
//! `{"type": ["string", "null"]}` becomes `{"type": "STRING", "nullable": true}`. Lowering has
//! already removed what the dialect refuses, so every other key is kept.

use serde_json::{Map, Value};

use crate::schema::{Keyword, RawSchema};
use crate::target::{Dialect, OPENAPI_FIELDS, Spelling};
use crate::util::text;

/// A [lowered](super::Lowering::schema) schema as it goes into a request.
pub(crate) fn in_dialect_spelling(schema: Value, dialect: &Dialect) -> Value {
    match dialect.spelling {
        Spelling::JsonSchema => schema,
        Spelling::Openapi => openapi(schema),
    }
}

fn openapi(schema: Value) -> Value {
    in_field_order(convert(schema))
}

fn convert(schema: Value) -> Map<String, Value> {
    let Value::Object(mut schema) = schema else { return Map::new() };
    if let Some(Value::Array(names)) = schema.keyword(Keyword::Type) {
        let name = names.iter().min_by_key(|name| *name == "null").cloned();
        if names.len() > 1 {
            schema.set(Keyword::Nullable, true);
        }
        schema.set(Keyword::Type, name);
    }
    if let Some(Value::String(name)) = schema.keyword_mut(Keyword::Type) {
        name.make_ascii_uppercase();
    }
    if let Some(Value::Array(members)) = schema.keyword_mut(Keyword::Enum) {
        members.retain(|member| !member.is_null());
    }
    if let Some(items) = schema.keyword_mut(Keyword::Items) {
        *items = openapi(items.take());
    }
    if let Some(Value::Object(properties)) = schema.keyword_mut(Keyword::Properties) {
        for property in properties.values_mut() {
            *property = openapi(property.take());
        }
        if properties.len() > 1 {
            let order: Value = properties.keys().map(String::as_str).collect();
            schema.set(Keyword::PropertyOrdering, order);
        }
    }
    if let Some(Value::Array(branches)) = schema.unset(Keyword::AnyOf) {
        let mut branches = fold_null_branches(branches.into_iter().map(convert).collect());
        if branches.len() == 1 && schema.is_empty() && !branches[0].has(Keyword::AnyOf) {
            return branches.remove(0);
        }
        schema.set(Keyword::AnyOf, Value::from_iter(branches.into_iter().map(in_field_order)));
    }
    schema
}

/// Turns a null branch into `nullable` on the first other branch that is not a union itself.
fn fold_null_branches(branches: Vec<Map<String, Value>>) -> Vec<Map<String, Value>> {
    let is_null = |branch: &Map<String, Value>| branch.text(Keyword::Type) == Some("NULL");
    let (nulls, mut others): (Vec<_>, Vec<_>) = branches.into_iter().partition(is_null);
    let Some(host) = others.iter_mut().find(|branch| !branch.has(Keyword::AnyOf)) else {
        others.extend(nulls);
        return others;
    };
    for null in nulls {
        host.set(Keyword::Nullable, true);
        if let Some(Value::String(about)) = null.keyword(Keyword::Description) {
            let own = host.text(Keyword::Description).unwrap_or("");
            let description = text::join_sentences(own, &format!("Null: {about}"));
            host.set(Keyword::Description, description);
        }
    }
    others
}

/// Gemini's own fields come first, and then any other key that a target file accepts.
fn in_field_order(schema: Map<String, Value>) -> Value {
    let mut entries = Vec::from_iter(schema);
    entries.sort_by_cached_key(|(name, _)| {
        OPENAPI_FIELDS.iter().position(|field| field.name() == name).unwrap_or(usize::MAX)
    });
    entries.into_iter().collect()
}
