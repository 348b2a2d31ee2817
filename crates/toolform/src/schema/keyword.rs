//! The vocabulary: what each keyword holds, and which values it speaks of.

use std::borrow::Cow;

use serde_json::Value;

use crate::json::{Types, push_step};

/// Marks an optional, nullable property for which null and absent mean the same.
pub(crate) const NULL_IS_ABSENT: &str = "x-null-is-absent";

/// What a keyword's value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    Schema,
    Schemas,
    NamedSchemas,
    Reference,
    Type,
    Members,
    Names,
    NamedNames,
    Number,
    Count,
    Flag,
    Text,
    Anything,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Keyword {
    pub(crate) name: &'static str,
    pub(crate) holds: Holds,
    /// The values that it can refuse; none for an annotation.
    pub(crate) restricts: Types,
}

macro_rules! vocabulary {
    ($($restricts:ident: $($holds:ident $($name:literal)+),+;)+) => {
        pub(crate) const ALL: &[&str] = &[$($($($name,)+)+)+];

        /// A keyword of the normal form, which is draft 2020-12 and the keywords of ajv-formats.
        pub(crate) fn find(name: &str) -> Option<Keyword> {
            match name {
                $($($($name => Some(Keyword {
                    name: $name,
                    holds: Holds::$holds,
                    restricts: Types::$restricts,
                }),)+)+)+
                _ => None,
            }
        }
    };
}

vocabulary! {
    ALL: Type "type", Members "enum", Anything "const", Reference "$ref",
        Schemas "allOf" "anyOf" "oneOf", Schema "not" "if" "then" "else", Text "format";
    NUMBER: Number "minimum" "maximum" "exclusiveMinimum" "exclusiveMaximum" "multipleOf";
    STRING: Count "minLength" "maxLength",
        Text "pattern" "formatMinimum" "formatMaximum" "formatExclusiveMinimum" "formatExclusiveMaximum";
    ARRAY: Schemas "prefixItems", Schema "items" "contains" "unevaluatedItems",
        Count "minItems" "maxItems" "minContains" "maxContains", Flag "uniqueItems";
    OBJECT: NamedSchemas "properties" "patternProperties" "dependentSchemas", Names "required",
        Schema "additionalProperties" "propertyNames" "unevaluatedProperties",
        NamedNames "dependentRequired", Count "minProperties" "maxProperties";
    NONE: Text "title" "description" "$comment" "contentEncoding" "contentMediaType",
        Anything "default", Members "examples", Flag "deprecated" "readOnly" "writeOnly",
        Schema "contentSchema";
}

/// Keywords that name, locate or hold schemas. Reading resolves them, so none is left afterwards.
pub(crate) const STRUCTURAL: &[&str] = &[
    "$schema",
    "$id",
    "$anchor",
    "$dynamicAnchor",
    "$recursiveAnchor",
    "$vocabulary",
    "$defs",
    "definitions",
];

/// Spellings that reading turns into those of the normal form.
const RESPELT: &[&str] =
    &["$dynamicRef", "$recursiveRef", "additionalItems", "dependencies", "nullable"];

/// Every keyword of any draft that is read.
pub(crate) fn known() -> impl Iterator<Item = &'static str> + Clone {
    [ALL, STRUCTURAL, RESPELT].into_iter().flatten().copied()
}

/// Keywords whose subschemas judge the value itself rather than a part of it.
pub(crate) const IN_PLACE: &[&str] =
    &["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"];

/// The keywords of ajv-formats that bound a date or a time.
pub(crate) const FORMAT_BOUNDS: [&str; 4] =
    ["formatMinimum", "formatMaximum", "formatExclusiveMinimum", "formatExclusiveMaximum"];

/// The values that `name` can refuse; none for an annotation or an unknown keyword.
pub(crate) fn restricts(name: &str) -> Types {
    find(name).map_or(Types::NONE, |keyword| keyword.restricts)
}

pub(crate) fn is_annotation(name: &str) -> bool {
    restricts(name) == Types::NONE
}

/// A subschema of raw JSON Schema, with the steps that lead to it from its parent.
pub(crate) struct RawChild<'a> {
    pub(crate) keyword: &'a str,
    /// The name or position under the keyword, where it holds several.
    pub(crate) step: Option<Cow<'a, str>>,
    pub(crate) schema: &'a Value,
}

impl RawChild<'_> {
    pub(crate) fn pointer(&self, parent: &str) -> String {
        let mut pointer = parent.to_owned();
        self.extend(&mut pointer);
        pointer
    }

    /// Turns a pointer to its parent into one to itself.
    pub(crate) fn extend(&self, pointer: &mut String) {
        push_step(pointer, self.keyword);
        self.step.iter().for_each(|step| push_step(pointer, step));
    }
}

/// The subschemas directly inside raw JSON Schema of any draft, definitions included.
pub(crate) fn raw_children(schema: &Value) -> Vec<RawChild<'_>> {
    let mut children = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let holds = match keyword.as_str() {
            "$defs" | "definitions" | "dependencies" => Holds::NamedSchemas,
            "additionalItems" => Holds::Schema,
            name => find(name).map_or(Holds::Anything, |keyword| keyword.holds),
        };
        let mut push = |step, schema| children.push(RawChild { keyword, step, schema });
        match (holds, value) {
            (Holds::NamedSchemas, Value::Object(named)) => {
                named.iter().for_each(|(name, schema)| push(Some(name.into()), schema));
            }
            (Holds::Schema | Holds::Schemas, Value::Array(list)) => {
                list.iter()
                    .enumerate()
                    .for_each(|(at, schema)| push(Some(at.to_string().into()), schema));
            }
            (Holds::Schema, _) => push(None, value),
            _ => {}
        }
    }
    children.retain(|child| child.schema.is_object() || child.schema.is_boolean());
    children
}
