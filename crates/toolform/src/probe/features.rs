//! The samples for features.

use serde_json::{Value, json};

use super::sample::{Frame, PARAMETER, Sample, integer, list, optional, string, with, without};
use crate::schema::Keyword;
use crate::target::Feature;

/// The other features that a feature's sample cannot do without.
pub(super) fn needs(feature: Feature) -> &'static [Feature] {
    use Feature::*;
    match feature {
        ObjectWithoutProperties | RootWithoutProperties => &[EmptyObject],
        BooleanParameter => &[BooleanSchema],
        EnumBesideTypeList => &[NullType, TypeList],
        RequiredRecursion | RootReference => &[Recursion],
        _ => &[],
    }
}

/// `None` for a feature that is about what a schema or a call means, which no refusal shows.
pub(super) fn sample(frame: Frame<'_>, feature: Feature) -> Option<Sample> {
    use Feature::*;

    let of = |schema, value| frame.parameter(schema, value);
    let member = |kind: &str, member: Value| of(json!({"type": kind, "enum": [member]}), member);
    let pattern =
        |pattern: &str, value: &str| of(with(string(), "pattern", pattern.into()), value.into());
    let (record, empty) = (frame.record(), frame.object(json!({})));
    let bare = without(without(empty.clone(), Keyword::Properties), Keyword::Required);
    // A cycle passes an optional property where there are any, so that it is no required one.
    let cycle = |to: &str, may_be_optional: bool| {
        let node = frame.object(json!({"a": list(json!({"$ref": to}))}));
        let is_optional = may_be_optional && frame.0.allows(OptionalProperty);
        if is_optional { optional(node) } else { node }
    };
    Some(match feature {
        OptionalProperty => frame.control().with("required", &json!([])),
        OpenObject => {
            // It is open in both ways: in so many words, and by saying nothing.
            let silent = without(frame.record(), Keyword::AdditionalProperties);
            of(with(record, "additionalProperties", silent), json!({"a": 1}))
        }
        EmptyObject => of(empty, json!({})),
        ObjectWithoutProperties => of(bare, json!({})),
        RootWithoutProperties => Sample::new(bare, json!({})),
        UnlistedRequired => {
            of(with(record, "required", json!(["a", "b"])), json!({"a": 1, "b": 2}))
        }
        ArrayWithoutItems => of(json!({"type": "array"}), json!([])),
        UntypedSchema => of(json!({}), json!({})),
        UntypedEnum => of(json!({"enum": ["a"]}), json!("a")),
        BooleanSchema => of(list(json!(true)), json!([])),
        BooleanParameter => of(json!(true), json!(1)),
        NullType => of(json!({"anyOf": [string(), {"type": "null"}]}), json!("a")),
        TypeList => of(json!({"type": ["string", "integer"]}), json!("a")),
        EnumBesideTypeList => {
            of(json!({"type": ["string", "null"], "enum": ["a", null]}), json!("a"))
        }
        NonStringMember => member("integer", json!(1)),
        ContainerMember => of(with(list(integer()), "enum", json!([[1]])), json!([1])),
        EmptyMember => member("string", json!("")),
        QuoteInMember => member("string", json!("a\"b")),
        SharedFirstKey => {
            let longer = frame.object(json!({"a": integer(), "b": integer()}));
            of(json!({"anyOf": [record, longer]}), json!({"a": 1}))
        }
        MisplacedKeyword => of(with(string(), "items", string()), json!("a")),
        MalformedSchema => frame.control().with("required", &json!([PARAMETER, PARAMETER])),
        NestedReference => Sample::new(
            frame.object(json!({"a": integer(), "b": {"$ref": "#/properties/a"}})),
            json!({"a": 1, "b": 2}),
        ),
        Recursion | RequiredRecursion => of(json!({"$ref": "#/$defs/d"}), json!({"a": []}))
            .with("$defs", &json!({"d": cycle("#/$defs/d", feature == Recursion)})),
        RootReference => Sample::new(cycle("#", true), json!({"a": []})),
        LargeBound => of(with(integer(), "minimum", i64::MIN.into()), json!(1)),
        RegexUnanchored => pattern("a", "a"),
        RegexLookaround => pattern("^(?!b)a$", "a"),
        RegexBackreference => pattern(r"^(a)\1$", "aa"),
        RegexWordBoundary => pattern(r"^\ba$", "a"),
        RegexUnicodeClass => pattern(r"^\p{L}$", "a"),
        RegexInlineFlags => pattern("^(?i:a)$", "a"),
        OpenByDefault | LargeInteger => return None,
    })
}
