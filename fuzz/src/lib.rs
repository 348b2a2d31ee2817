//! What the fuzz targets share.

pub mod generate;

use serde_json::{Value, json};
use toolform::{Compiled, Target, Tool, Toolset};

/// The name of the one tool in each set here.
pub const PROBE: &str = "probe";

/// A set of one tool.
pub fn probe(schema: Value) -> Toolset {
    Toolset::from_tools([Tool::new(PROBE, "A probe.", schema)])
}

/// A set compiled for a target that is known to take it.
pub fn compile(tools: &Toolset, target: Target) -> Compiled {
    tools.compile(target).expect("the probe is usable")
}

/// The target that a byte of the input chooses.
pub fn target(choice: u8) -> Target {
    Target::ALL[usize::from(choice) % Target::ALL.len()].clone()
}

/// A schema that takes every object.
pub fn open_schema() -> Value {
    json!({"type": "object", "additionalProperties": true})
}

/// A schema with a place for each repair of a value, and for most encodings.
pub fn typed_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "count": {"type": "integer", "minimum": 0},
            "flag": {"type": "boolean"},
            "name": {"type": ["string", "null"], "maxLength": 12},
            "unit": {"enum": ["metre", "Mile", 3]},
            "list": {"type": "array", "items": {"type": "string"}},
            "pair": {"prefixItems": [{"type": "number"}, {"type": "string"}], "items": false},
            "map": {"type": "object", "additionalProperties": {"type": "integer"}},
            "free": {"type": "object"},
            "any": {},
            "next": {"anyOf": [{"$ref": "#"}, {"type": "array", "items": {"$ref": "#"}}]},
        },
    })
}

/// Equality as JSON Schema has it, where `5.0` is `5`.
pub fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => match (left.as_i128(), right.as_i128()) {
            (Some(left), Some(right)) => left == right,
            _ => left.as_f64() == right.as_f64(),
        },
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(l, r)| is_same(l, r))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, l)| right.get(key).is_some_and(|r| is_same(l, r)))
        }
        _ => left == right,
    }
}
