//! The samples for keywords and formats.

use serde_json::{Value, json};

use super::sample::{Frame, Sample, integer, list, optional, string, with, without, word};
use super::subject::OTHERS;
use crate::schema::{Holds, Keyword};
use crate::target::{Feature, Section};

/// The keys of a section that are tried whether or not a target lists them. Those that the samples
/// of others are made of come first.
pub(super) fn usual(section: Section) -> Vec<&'static str> {
    let keys = match section {
        Section::Keywords => {
            "type description enum items required additionalProperties anyOf $defs $ref const \
            oneOf allOf not if then else minimum maximum exclusiveMinimum exclusiveMaximum \
            multipleOf minLength maxLength pattern format minItems maxItems uniqueItems \
            prefixItems contains minContains maxContains unevaluatedItems patternProperties \
            propertyNames minProperties maxProperties dependentRequired dependentSchemas \
            unevaluatedProperties title default examples deprecated readOnly $comment $schema *"
        }
        Section::Root => "anyOf oneOf allOf",
        Section::BesideRef => "description default type",
        Section::BesideAnyOf => "description type properties required additionalProperties",
        Section::Formats => "date-time date time duration email hostname ipv4 ipv6 uri uuid",
        Section::NumberFormats => "int32 int64",
    };
    keys.split(' ').collect()
}

/// The samples for a key. It is refused only if all of them are.
pub(super) fn samples(frame: Frame<'_>, section: Section, key: &str) -> Vec<Sample> {
    let sample = match section {
        // A server may take the keyword, and only some of its values.
        Section::Keywords if key == "format" => {
            let sample = |format| frame.parameter(formatted(format), json!("2030-01-02"));
            return ["date", "date-time"].map(sample).into();
        }
        Section::Keywords if key == OTHERS => keyword(frame, "x-probe"),
        _ if key == OTHERS => None,
        Section::Keywords => keyword(frame, key),
        Section::Root => at_root(frame, key),
        Section::BesideRef => beside(frame, json!({"$ref": "#/$defs/d"}), key)
            .map(|sample| sample.with("$defs", &json!({"d": string()}))),
        Section::BesideAnyOf => beside(frame, json!({"anyOf": [word("a"), word("b")]}), key),
        Section::Formats if Keyword::Format.known_values().contains(&key) => {
            Some(frame.violating(string(), "format", key.into(), json!("a b")))
        }
        Section::Formats => Some(frame.parameter(formatted(key), json!("a"))),
        Section::NumberFormats => {
            let kind = if key.contains("int") { "integer" } else { "number" };
            Some(frame.parameter(json!({"type": kind, "format": key}), json!(1)))
        }
    };
    Vec::from_iter(sample)
}

fn formatted(format: &str) -> Value {
    with(string(), "format", format.into())
}

fn keyword(frame: Frame<'_>, key: &str) -> Option<Sample> {
    use Keyword::*;

    let violating = |schema, operand, value| frame.violating(schema, key, operand, value);
    let plain = |schema, operand, value| frame.parameter(with(schema, key, operand), value);
    let (record, integers) = (frame.record(), list(integer()));
    let pair = frame.object(json!({"a": integer(), "b": integer()}));
    let containing = with(list(integer()), "contains", integer());
    let has_optionals = frame.0.allows(Feature::OptionalProperty);
    let scalars = json!([integer(), {"type": "boolean"}]);
    Some(match Keyword::of(key) {
        Type => violating(json!({}), json!("integer"), json!("a")),
        Enum => violating(string(), json!(["a"]), json!("b")),
        Const => violating(string(), json!("a"), json!("b")),
        Ref => violating(json!({}), json!("#/$defs/d"), json!("a"))
            .with("$defs", &json!({"d": integer()})),
        AnyOf | OneOf => violating(json!({}), scalars, json!("a")),
        AllOf => violating(string(), json!([word("a")]), json!("b")),
        Not => violating(string(), word("a"), json!("a")),
        If => plain(string(), word("a"), json!("a")),
        Then => violating(with(string(), "if", string()), word("a"), json!("b")),
        Else => violating(with(string(), "if", word("a")), word("c"), json!("b")),

        Minimum | ExclusiveMinimum => violating(integer(), json!(5), json!(1)),
        Maximum | ExclusiveMaximum | MultipleOf => violating(integer(), json!(5), json!(7)),
        MinLength => violating(string(), json!(1), json!("")),
        MaxLength => violating(string(), json!(1), json!("abc")),
        Pattern => violating(string(), json!("^[0-9]$"), json!("a")),

        Items => violating(json!({"type": "array"}), integer(), json!(["a"])),
        MinItems => violating(integers, json!(1), json!([])),
        MaxItems => violating(integers, json!(1), json!([1, 2])),
        UniqueItems => violating(integers, json!(true), json!([1, 1])),
        PrefixItems => violating(list(string()), json!([integer()]), json!(["a"])),
        Contains => violating(integers, integer(), json!([])),
        MinContains => violating(containing, json!(2), json!([1])),
        MaxContains => violating(containing, json!(1), json!([1, 2])),
        UnevaluatedItems => plain(integers, integer(), json!([])),

        Required => violating(without(record, Required), json!(["a"]), json!({})),
        AdditionalProperties => {
            violating(without(record, AdditionalProperties), json!(false), json!({"a": 1, "b": 2}))
        }
        UnevaluatedProperties => plain(record, json!(false), json!({"a": 1})),
        PatternProperties => plain(record, json!({"^a$": integer()}), json!({"a": 1})),
        PropertyNames => plain(record, word("a"), json!({"a": 1})),
        MinProperties if has_optionals => violating(optional(record), json!(1), json!({})),
        MaxProperties if has_optionals => {
            violating(optional(pair), json!(1), json!({"a": 1, "b": 2}))
        }
        MinProperties | MaxProperties => plain(record, json!(1), json!({"a": 1})),
        DependentRequired => plain(pair, json!({"a": ["b"]}), json!({"a": 1, "b": 2})),
        DependentSchemas => plain(record, json!({"a": frame.record()}), json!({"a": 1})),
        PropertyOrdering => plain(record, json!(["a"]), json!({"a": 1})),

        Defs | Definitions => frame.control().with(key, &json!({"d": integer()})),
        Schema => frame.control().with(key, &json!("https://json-schema.org/draft/2020-12/schema")),
        Id => frame.control().with(key, &json!("urn:example:probe")),
        _ => plain(string(), annotation(key)?, json!("a")),
    })
}

/// A value for a key that says nothing of which strings are valid.
fn annotation(key: &str) -> Option<Value> {
    let keyword = Keyword::of(key);
    match keyword.holds() {
        _ if !keyword.is_annotation() => None,
        Holds::Text | Holds::Anything => Some(json!("a")),
        Holds::Members => Some(json!(["a"])),
        Holds::Flag => Some(json!(true)),
        _ => None,
    }
}

fn at_root(frame: Frame<'_>, key: &str) -> Option<Sample> {
    let control = frame.control();
    let operand = match Keyword::of(key) {
        Keyword::AnyOf | Keyword::OneOf | Keyword::AllOf => json!([control.schema]),
        Keyword::Not => string(),
        Keyword::Enum => json!([control.arguments]),
        Keyword::Const => control.arguments.clone(),
        _ => annotation(key)?,
    };
    Some(control.with(key, &operand))
}

/// `host` is a schema of strings.
fn beside(frame: Frame<'_>, host: Value, key: &str) -> Option<Sample> {
    let operand = match Keyword::of(key) {
        Keyword::Type => json!("string"),
        Keyword::Properties => json!({"a": integer()}),
        Keyword::Required => json!(["a"]),
        Keyword::AdditionalProperties => json!(false),
        _ => annotation(key)?,
    };
    Some(frame.parameter(with(host, key, operand), json!("a")))
}
