//! Checks the keywords that hold data, and mends a value that has one evident meaning.

use serde_json::{Number, Value};

use super::keyword::{Holds, Keyword};
use crate::json::{self, Types};
use crate::note::Rule;
use crate::util::text::{self, excerpt};
use crate::util::{IndexSet, dedup};

/// A keyword's value in normal form, and the slip that was mended to get there.
pub(super) struct Checked {
    /// `None` drops the keyword.
    pub(super) value: Option<Value>,
    pub(super) slip: Option<(Rule, String)>,
}

impl Checked {
    fn clean(value: Value) -> Self {
        Self { value: Some(value), slip: None }
    }

    fn mended(value: Value, rule: Rule, original: &Value) -> Self {
        let message = format!("read {} as {}", excerpt(original), excerpt(&value));
        Self { value: Some(value), slip: Some((rule, message)) }
    }
}

/// The error says what to write instead.
pub(super) fn check(keyword: Keyword, value: &Value) -> Result<Checked, String> {
    let read = match keyword.holds() {
        Holds::Type => return types(value),
        Holds::Number => number(value)
            .filter(|n| keyword != Keyword::MultipleOf || n.as_f64() > Some(0.0))
            .map(Value::from),
        Holds::Count => count(value),
        Holds::Flag => flag(value),
        Holds::Names => names(value),
        Holds::NamedNames => value.as_object().and_then(|named| {
            named.iter().map(|(key, list)| Some((key.clone(), names(list)?))).collect()
        }),
        Holds::Text if !value.is_string() => None,
        Holds::Members if !value.is_array() => None,
        _ => return Ok(Checked::clean(value.clone())),
    };
    match read {
        Some(read) if json::equal(&read, value) => Ok(Checked::clean(read)),
        // Gemini's own dialect writes counts as strings.
        Some(read) if keyword.holds() == Holds::Count => {
            Ok(Checked::mended(read, Rule::OldSpelling, value))
        }
        Some(read) => Ok(Checked::mended(read, Rule::MalformedKeyword, value)),
        None if keyword.is_annotation() => {
            let message = format!("ignored `{keyword}`, which must be {}", wanted(keyword));
            Ok(Checked { value: None, slip: Some((Rule::MalformedKeyword, message)) })
        }
        None => Err(must_be(keyword, value)),
    }
}

/// Whether the value is Ajv's `{"$data": pointer}`, and not an object that only has such a key.
pub(super) fn is_data_reference(keyword: Keyword, value: &Value) -> bool {
    let Some(target) = value.as_object().and_then(|it| json::member(it, "$data")) else {
        return false;
    };
    match keyword.holds() {
        _ if keyword.is_annotation() => false,
        Holds::Schema | Holds::Schemas | Holds::NamedSchemas => false,
        Holds::NamedNames | Holds::Anything => target.as_str().is_some_and(|pointer| {
            pointer.chars().next().is_none_or(|first| first == '/' || first.is_ascii_digit())
        }),
        _ => true,
    }
}

pub(super) fn must_be(keyword: Keyword, found: &Value) -> String {
    format!("`{keyword}` must be {}, not {}", wanted(keyword), excerpt(found))
}

fn wanted(keyword: Keyword) -> &'static str {
    match keyword.holds() {
        Holds::Schema => "a schema, such as {\"type\": \"string\"}",
        Holds::Schemas => "a list of one or more schemas",
        Holds::NamedSchemas => "an object whose values are schemas",
        Holds::Reference => "a string such as \"#/$defs/Name\"",
        Holds::Type => "the name of a type",
        Holds::Members => "a list of values",
        Holds::Names => "a list of property names",
        Holds::NamedNames => "an object whose values are lists of property names",
        Holds::Number if keyword == Keyword::MultipleOf => "a number above 0",
        Holds::Number => "a number",
        Holds::Count => "a whole number, 0 or more",
        Holds::Flag => "true or false",
        Holds::Text => "a string",
        Holds::Anything => "a value",
    }
}

fn number(value: &Value) -> Option<Number> {
    value.as_number().cloned().or_else(|| value.as_str()?.trim().parse().ok())
}

fn count(value: &Value) -> Option<Value> {
    let number = number(value)?;
    let whole = number.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0);
    number.as_u64().or(whole.map(|n| n as u64)).map(Value::from)
}

fn flag(value: &Value) -> Option<Value> {
    value.as_bool().or_else(|| value.as_str()?.parse().ok()).map(Value::from)
}

fn names(value: &Value) -> Option<Value> {
    match value {
        Value::String(_) => Some(Value::Array(vec![value.clone()])),
        Value::Object(members) if members.is_empty() => Some(Value::Array(Vec::new())),
        Value::Array(list) if list.iter().all(Value::is_string) => {
            let mut names = list.clone();
            dedup(&mut names);
            Some(names.into())
        }
        _ => None,
    }
}

/// The JSON Schema name of a type that is written as some programming language has it.
pub(crate) fn type_name(written: &str) -> Option<&'static str> {
    Some(match written.trim().to_ascii_lowercase().as_str() {
        "string" | "str" | "text" | "char" | "character" => "string",
        "integer" | "int" | "uint" | "short" | "long" | "bigint" | "biginteger" => "integer",
        "int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32" | "uint64" => {
            "integer"
        }
        "i8" | "i16" | "i32" | "i64" | "isize" | "u8" | "u16" | "u32" | "u64" | "usize" => {
            "integer"
        }
        "number" | "float" | "double" | "decimal" | "bigdecimal" => "number",
        "float32" | "float64" | "f32" | "f64" => "number",
        "boolean" | "bool" => "boolean",
        "object" | "struct" | "record" | "dict" | "dictionary" | "ordereddict" => "object",
        "map" | "mapping" | "hash" | "hashmap" | "hashtable" => "object",
        "linkedhashmap" | "treemap" | "btreemap" => "object",
        "array" | "list" | "tuple" | "sequence" | "collection" | "vec" | "vector" => "array",
        "arraylist" | "linkedlist" | "queue" | "deque" | "stack" => "array",
        "set" | "frozenset" | "hashset" | "linkedhashset" | "treeset" | "btreeset" => "array",
        "null" | "none" | "nonetype" | "nil" => "null",
        _ => return None,
    })
}

/// Whether `type` is written as in Gemini's dialect: `STRING`.
pub(super) fn is_gemini_type(value: &Value) -> bool {
    let upper = |name: &str| {
        !name.contains(char::is_lowercase)
            && type_name(name).is_some_and(|normal| normal.eq_ignore_ascii_case(name))
    };
    value.as_str().is_some_and(upper)
}

fn types(value: &Value) -> Result<Checked, String> {
    if value.as_str().and_then(Types::named).is_some() {
        return Ok(Checked::clean(value.clone()));
    }
    let written = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let means_any = |name: &Value| {
        name.as_str()
            .is_some_and(|name| name.eq_ignore_ascii_case("any") || name == "TYPE_UNSPECIFIED")
    };
    if written.iter().any(means_any) {
        let message = format!("read {} as any type", excerpt(value));
        return Ok(Checked { value: None, slip: Some((Rule::NonstandardType, message)) });
    }
    let names: Option<IndexSet<&str>> = written
        .iter()
        .map(|name| if name.is_null() { Some("null") } else { type_name(name.as_str()?) })
        .collect();
    let read: Value = match names {
        Some(names) if value.is_array() && !names.is_empty() => names.into_iter().collect(),
        Some(names) if value.is_string() => names[0].into(),
        _ => {
            let known = ["string", "number", "integer", "boolean", "object", "array", "null"];
            let hint = text::suggestion(value.as_str().unwrap_or_default(), known);
            let known = text::join(known, "or");
            return Err(format!("{} is not a type; write {known}.{hint}", excerpt(value)));
        }
    };
    Ok(match &read {
        read if read == value => Checked::clean(value.clone()),
        _ if is_gemini_type(value) => Checked::mended(read, Rule::OldSpelling, value),
        _ => Checked::mended(read, Rule::NonstandardType, value),
    })
}
