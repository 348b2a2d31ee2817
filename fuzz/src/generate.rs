//! Schemas and values from a fuzzer's bytes.
//!
//! Both draw on a few words, so that values often fit, and the words include those that encodings use.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use serde_json::{Map, Value, json};

const KEYS: &[&str] =
    &["a", "b", "a b", "key", "value", "kind", "json", "set_to_null", "other_properties", ""];
const TEXTS: &[&str] = &["a", "A", "", "1", "true", "null", "{}", "[1]", "\"a\"", "é\n"];
const TYPES: &[&str] = &["object", "array", "string", "integer", "number", "boolean", "null"];
const PATTERNS: &[&str] = &["^a", "b$", "^[a-z]*$", "^(?!key)"];
const REFERENCES: &[&str] = &["#", "#/$defs/a", "#/$defs/b"];
const COUNTS: &[&str] = &[
    "minimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];
const APPLICATORS: &[&str] = &[
    "not",
    "if",
    "then",
    "else",
    "contains",
    "propertyNames",
    "unevaluatedProperties",
    "unevaluatedItems",
];

/// A JSON Schema of draft 2020-12, with two definitions.
pub fn document(bytes: &mut Unstructured<'_>) -> Result<Value> {
    let mut root = keywords(bytes, 4)?;
    root.insert("$defs".to_owned(), json!({"a": schema(bytes, 2)?, "b": schema(bytes, 2)?}));
    Ok(root.into())
}

/// An object, as arguments are.
pub fn arguments(bytes: &mut Unstructured<'_>) -> Result<Value> {
    members(bytes, KEYS, |bytes| value(bytes, 4))
}

fn schema(bytes: &mut Unstructured<'_>, depth: u8) -> Result<Value> {
    Ok(match bytes.int_in_range(0..=9)? {
        0 => bytes.arbitrary::<bool>()?.into(),
        1 => json!({"$ref": bytes.choose(REFERENCES)?}),
        choice if choice < 4 || depth == 0 => json!({"type": bytes.choose(TYPES)?}),
        _ => keywords(bytes, depth - 1)?.into(),
    })
}

fn keywords(bytes: &mut Unstructured<'_>, depth: u8) -> Result<Map<String, Value>> {
    (0..bytes.int_in_range(1..=4)?).map(|_| keyword(bytes, depth)).collect()
}

fn keyword(bytes: &mut Unstructured<'_>, depth: u8) -> Result<(String, Value)> {
    let inner = |bytes: &mut Unstructured<'_>| schema(bytes, depth);
    let (name, operand) = match bytes.int_in_range(0..=22)? {
        0..=3 => ("properties", members(bytes, KEYS, inner)?),
        4 => ("type", json!(bytes.choose(TYPES)?)),
        5 => ("type", distinct(bytes, TYPES)?),
        6 => ("required", distinct(bytes, KEYS)?),
        7 | 8 => ("additionalProperties", inner(bytes)?),
        9 => ("patternProperties", members(bytes, PATTERNS, inner)?),
        10 => ("items", inner(bytes)?),
        11 => ("prefixItems", several(bytes, inner)?),
        12..=14 => (*bytes.choose(&["anyOf", "oneOf", "allOf"])?, several(bytes, inner)?),
        15 => ("enum", several(bytes, |bytes| value(bytes, 1))?),
        16 => ("const", value(bytes, 1)?),
        17 => ("$ref", json!(bytes.choose(REFERENCES)?)),
        18 => (*bytes.choose(COUNTS)?, json!(bytes.int_in_range(0..=3)?)),
        19 => (*bytes.choose(APPLICATORS)?, inner(bytes)?),
        20 => ("dependentSchemas", members(bytes, KEYS, inner)?),
        21 => ("pattern", json!(bytes.choose(PATTERNS)?)),
        _ => ("uniqueItems", json!(true)),
    };
    Ok((name.to_owned(), operand))
}

fn value(bytes: &mut Unstructured<'_>, depth: u8) -> Result<Value> {
    let inner = |bytes: &mut Unstructured<'_>| value(bytes, depth - 1);
    Ok(match bytes.int_in_range(0..=if depth == 0 { 5 } else { 9 })? {
        0 => Value::Null,
        1 => bytes.arbitrary::<bool>()?.into(),
        2 => bytes.int_in_range(-1..=3)?.into(),
        3 => bytes.choose(&[json!(0.5), json!(2.0), json!(u64::MAX), json!([])])?.clone(),
        4 => json!(bytes.choose(TEXTS)?),
        5 => json!(bytes.choose(KEYS)?),
        6 | 7 => several(bytes, inner)?,
        _ => members(bytes, KEYS, inner)?,
    })
}

fn several(
    bytes: &mut Unstructured<'_>,
    item: impl Fn(&mut Unstructured<'_>) -> Result<Value>,
) -> Result<Value> {
    (0..bytes.int_in_range(1..=3)?).map(|_| item(bytes)).collect()
}

fn members(
    bytes: &mut Unstructured<'_>,
    keys: &[&str],
    member: impl Fn(&mut Unstructured<'_>) -> Result<Value>,
) -> Result<Value> {
    (0..bytes.int_in_range(0..=3)?).map(|_| Ok((*bytes.choose(keys)?, member(bytes)?))).collect()
}

fn distinct(bytes: &mut Unstructured<'_>, words: &[&str]) -> Result<Value> {
    let mut chosen = vec![*bytes.choose(words)?, *bytes.choose(words)?];
    chosen.dedup();
    Ok(chosen.into())
}
