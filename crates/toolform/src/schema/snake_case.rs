//! Gemini's schemas as Google's SDK for Python dumps them: with the fields in snake_case, and
//! perhaps a null for each that is not set. Gemini itself reads both spellings.

use serde_json::{Map, Value};

use super::keyword::Keyword;
use super::operand::is_gemini_type;
use super::raw::RawSchema;

const SPELLINGS: [(&str, Keyword); 13] = [
    ("additional_properties", Keyword::AdditionalProperties),
    ("any_of", Keyword::AnyOf),
    ("max_items", Keyword::MaxItems),
    ("max_length", Keyword::MaxLength),
    ("max_properties", Keyword::MaxProperties),
    ("min_items", Keyword::MinItems),
    ("min_length", Keyword::MinLength),
    ("min_properties", Keyword::MinProperties),
    ("one_of", Keyword::OneOf),
    ("property_ordering", Keyword::PropertyOrdering),
    ("unique_items", Keyword::UniqueItems),
    ("defs", Keyword::Defs),
    ("ref", Keyword::Ref),
];

/// The keyword that the SDK spells so.
pub(crate) fn keyword(name: &str) -> Option<Keyword> {
    SPELLINGS.iter().find(|(written, _)| *written == name).map(|(_, keyword)| *keyword)
}

/// The SDK's spelling of a keyword, where it has its own.
pub(crate) fn name(keyword: Keyword) -> Option<&'static str> {
    SPELLINGS.iter().find(|(_, own)| *own == keyword).map(|(written, _)| *written)
}

/// Whether a schema shows itself to be Gemini's. In any other, those names are unknown keywords.
pub(crate) fn applies_to(schema: &Value) -> bool {
    let Value::Object(fields) = schema else { return false };
    if has_every_field(fields) {
        return true;
    }
    if let Some(name) = fields.keyword(Keyword::Type) {
        return is_gemini_type(name);
    }
    // A union or a reference has no type of its own.
    fields.iter().any(|(key, value)| match (key.as_str(), value) {
        ("any_of" | "anyOf", Value::Array(branches)) => branches.iter().any(applies_to),
        ("defs" | "properties", Value::Object(named)) => named.values().any(applies_to),
        _ => false,
    })
}

/// Whether one subschema was dumped with its nulls. Even `default: null` then says nothing.
pub(super) fn has_every_field(fields: &Map<String, Value>) -> bool {
    fields.has(Keyword::Default)
        && [["any_of", "min_items", "min_length"], ["anyOf", "minItems", "minLength"]]
            .iter()
            .any(|keys| keys.iter().all(|key| fields.contains_key(*key)))
        && fields.iter().any(|(key, value)| value.is_null() && key != "default")
}

/// One subschema's own keywords as Gemini reads them.
pub(crate) fn as_gemini_reads(schema: &Value) -> Option<Value> {
    let fields = schema.as_object()?;
    let respelt = |key: &str| keyword(key).filter(|_| key.contains('_'));
    fields.iter().any(|(key, value)| value.is_null() || respelt(key).is_some()).then(|| {
        let set = fields.iter().filter(|(_, value)| !value.is_null());
        let name = |key: &String| respelt(key).map_or_else(|| key.clone(), String::from);
        set.map(|(key, value)| (name(key), value.clone())).collect()
    })
}
