//! A provider's schema in the spelling that MCP's clients read.

use std::collections::HashMap;

use toolform::json_file::Exact;
use toolform::{Holds, Keyword};

use crate::rows::mended;

/// Respells a schema that is Gemini's, or whose type MCP would refuse. Any other stays as it is.
pub(super) fn respell(schema: &mut Exact, is_openapi: bool) {
    let is_object = schema.get("type").and_then(Exact::as_str) == Some("object");
    if is_openapi || !is_object {
        *schema = mended(schema);
        drop_gemini_keywords(schema);
    }
}

/// Arguments are an object whether or not a provider's form says so, and MCP wants that said.
pub(super) fn name_root_type(input: &mut Exact) {
    let Exact::Object(members) = input else { return };
    match members.iter_mut().find(|(key, _)| key == "type") {
        Some((_, names)) if names.listed().contains(&"object".into()) => *names = "object".into(),
        Some(_) => {}
        None => members.insert(0, ("type".to_owned(), "object".into())),
    }
}

/// What is left of Gemini's dialect once its slips have been mended.
fn drop_gemini_keywords(schema: &mut Exact) {
    let Exact::Object(members) = schema else { return };
    for (key, value) in &mut *members {
        let holds = if key == "defs" { Holds::NamedSchemas } else { Keyword::of(key).holds() };
        match (holds, value) {
            (Holds::Schema | Holds::Schemas, Exact::Array(list)) => {
                list.iter_mut().for_each(drop_gemini_keywords);
            }
            (Holds::Schema, one) => drop_gemini_keywords(one),
            (Holds::NamedSchemas, Exact::Object(named)) => {
                named.iter_mut().for_each(|(_, one)| drop_gemini_keywords(one));
            }
            _ => {}
        }
    }
    members.retain(|(key, value)| key != "format" || value.as_str() != Some("enum"));
    if let Some(order) = schema.remove("/propertyOrdering")
        && let Some(Exact::Object(properties)) = schema.at_mut("/properties")
    {
        let ranks: HashMap<_, _> = order.listed().iter().map(Exact::as_str).zip(0..).collect();
        properties
            .sort_by_cached_key(|(name, _)| ranks.get(&Some(name)).copied().unwrap_or(usize::MAX));
    }
    // Beside a type it has been mended already.
    if schema.remove("/nullable") == Some(Exact::Bool(true)) {
        let null = Exact::object([("type", "null".into())]);
        let has_only_branches =
            ["enum", "const", "$ref"].iter().all(|key| schema.get(key).is_none());
        match schema.at_mut("/anyOf") {
            Some(Exact::Array(branches)) if has_only_branches => branches.push(null),
            _ => *schema = Exact::object([("anyOf", Exact::Array(vec![schema.clone(), null]))]),
        }
    }
}
