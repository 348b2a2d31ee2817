//! Verdicts where validators tend to differ, and the reasons given for a refusal.

use serde_json::{Value, json};
use toolform::{ErrorKind, Schema};

fn reasons(schema: Value, value: Value) -> String {
    Schema::new(&schema).unwrap().validate(&value).unwrap_err().to_string()
}

#[test]
fn verdicts_are_ajvs() {
    let draft7 = "http://json-schema.org/draft-07/schema#";
    for (schema, value, is_valid) in [
        (
            json!({"$schema": draft7, "$ref": "#/definitions/s", "maxLength": 1, "definitions": {"s": {}}}),
            json!("ab"),
            false,
        ),
        (json!({"$schema": draft7, "contentEncoding": "base64"}), json!("!!"), true),
        (json!({"dependencies": {"a": ["b"], "c": {"required": ["d"]}}}), json!({"c": 1}), false),
        (
            json!({"format": "date", "formatExclusiveMaximum": "2021-01-01"}),
            json!("2021-01-01"),
            false,
        ),
        (json!({"format": "date", "formatMinimum": "2021-01-01"}), json!("2021-01-01"), true),
        (json!({"format": "date-time"}), json!("2026-01-01 10:00:00+01"), true),
        (json!({"format": "iri"}), json!("not an iri"), true),
        (json!({"format": "int32"}), json!(2_147_483_648_u64), false),
        (json!({"pattern": "\\bx"}), json!("éx"), true),
        (json!({"pattern": "^(a)\\1$"}), json!("ab"), false),
        (json!({"patternProperties": {"^(?!x)": false}}), json!({"x": 1}), true),
        (json!({"multipleOf": 0.01}), json!(19.99), true),
        (json!({"maximum": 9_007_199_254_740_992_u64}), json!(9_007_199_254_740_993_u64), false),
    ] {
        assert_eq!(
            Schema::new(&schema).unwrap().validate(&value).is_ok(),
            is_valid,
            "{value} against {schema}"
        );
    }
}

#[test]
fn a_problem_has_both_paths_and_the_authors_spelling() {
    let schema = json!({"properties": {"laps": {"$ref": "#/definitions/Laps"}}, "definitions": {"Laps": {"items": [{"minimum": 1}]}}});
    let error = Schema::new(&schema).unwrap().validate(&json!({"laps": [0]})).unwrap_err();
    assert_eq!(
        json!(error.problems()),
        json!([{"kind": "constraint", "path": "/laps/0", "schema_path": "/definitions/Laps/items/0/minimum", "expected": "at least 1", "found": "0"}])
    );
}

#[test]
fn each_keyword_gives_a_reason() {
    let closed = json!({"properties": {"dish_name": {}}, "additionalProperties": false});
    for (schema, value, reason) in [
        (json!({"type": ["string", "null"]}), json!(1), "expected a string or null, got 1"),
        (json!({"enum": ["a", 1]}), json!("b"), r#"expected "a" or 1, got "b""#),
        (json!({"maxLength": 1}), json!("né"), "expected at most 1 character, got 2"),
        (json!({"pattern": "^a$"}), json!("b"), r#"expected a match for the regex `^a$`, got "b""#),
        (
            json!({"uniqueItems": true}),
            json!([1, 1]),
            "expected no repeated items, got an array of 2 items",
        ),
        (
            json!({"prefixItems": [{}], "items": false}),
            json!([1, 2]),
            "expected at most 1 item, got an array of 2 items",
        ),
        (
            json!({"contains": {"const": 1}}),
            json!([2]),
            r#"expected at least 1 of the items to match {"const":1}, got an array of 1 item"#,
        ),
        (
            json!({"properties": {"a": {"type": "integer"}}, "required": ["a"]}),
            json!({}),
            "a: missing; expected an integer",
        ),
        (
            json!({"dependentRequired": {"a": ["b"]}}),
            json!({"a": 1}),
            r#"b: missing; expected a value, since "a" is given"#,
        ),
        (
            closed,
            json!({"dishName": 1}),
            r#"dishName: unknown property; did you mean "dish_name"?"#,
        ),
        (
            json!({"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false}),
            json!({"a": 1, "b": 1}),
            "b: unknown property; remove it",
        ),
        (
            json!({"propertyNames": {"maxLength": 1}}),
            json!({"a b": 1}),
            r#"["a b"]: expected at most 1 character as the key, got "a b""#,
        ),
        (
            json!({"not": {"const": 1}}),
            json!(1),
            r#"expected a value that does not match {"const":1}, got 1"#,
        ),
        (
            json!({"if": {"minimum": 0}, "then": {"maximum": 1}, "else": false}),
            json!(2),
            "expected at most 1, got 2",
        ),
        (
            json!({"oneOf": [{"minimum": 0}, {"maximum": 9}]}),
            json!(1),
            r#"expected a value that fits only one of {"minimum":0} or {"maximum":9}, got 1"#,
        ),
        (
            json!({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}),
            json!({}),
            r#"expected an object that has "a" or "b", got an object"#,
        ),
    ] {
        assert_eq!(reasons(schema, value), reason);
    }
}

fn expression() -> Value {
    let operation = |name| json!({"type": "object", "properties": {"arg": {"$ref": "#"}, "op": {"const": name}}, "required": ["arg", "op"]});
    json!({"oneOf": [operation("neg"), operation("abs"), operation("sqrt"), {"type": "number"}]})
}

#[test]
fn a_tagged_union_speaks_of_one_branch() {
    assert_eq!(
        reasons(expression(), json!({"op": "abs"})),
        "arg: missing; expected an object or a number"
    );
    assert_eq!(
        reasons(expression(), json!({"op": "log", "arg": 1})),
        r#"op: expected "neg", "abs" or "sqrt", got "log""#
    );
}

/// The `jsonschema` crate's own errors triple with each level here.
#[test]
fn a_bad_leaf_deep_in_a_recursive_union_is_one_problem() {
    let value = (0..100).fold(json!([]), |inner, _| json!({"op": "sqrt", "arg": inner}));
    let error = Schema::new(&expression()).unwrap().validate(&value).unwrap_err();
    assert_eq!(
        error.problems().iter().map(|problem| problem.path.steps().len()).collect::<Vec<_>>(),
        [100]
    );
}

#[test]
fn limits_are_errors_of_their_own() {
    let list = Schema::new(&json!({"items": {"type": "string"}})).unwrap();
    assert_eq!(list.validate(&json!(vec![0; 100])).unwrap_err().problems().len(), 20);
    assert_eq!(list.validate_text(&"[".repeat(129)).unwrap_err().kind(), ErrorKind::OverLimit);
    assert_eq!(
        list.validate_text(&format!("\"{}\"", "x".repeat(16 << 20))).unwrap_err().kind(),
        ErrorKind::OverLimit
    );
}

#[test]
fn a_problem_has_a_kind() {
    for (schema, value, kind) in [
        (json!({"type": "string"}), json!(1), "type"),
        (json!({"enum": ["a"]}), json!("b"), "enum"),
        (json!({"minimum": 2}), json!(1), "constraint"),
        (json!({"required": ["a"]}), json!({}), "missing"),
        (json!({"additionalProperties": false}), json!({"a": 1}), "unknown-property"),
        (json!({"propertyNames": {"maxLength": 1}}), json!({"ab": 1}), "property-name"),
    ] {
        let error = Schema::new(&schema).unwrap().validate(&value).unwrap_err();
        assert_eq!(json!(error.problems()[0].kind()), kind, "{schema}");
    }
}

#[test]
fn a_length_counts_characters_of_every_width() {
    for (least, most) in [(0, 0), (1, 1), (2, 3), (3, 8), (5, 20)] {
        let schema = Schema::new(&json!({"minLength": least, "maxLength": most})).unwrap();
        for (character, count) in
            ["a", "é", "語", "🌱"].iter().flat_map(|it| (0..22).map(move |n| (it, n)))
        {
            let is_valid = schema.validate(&character.repeat(count).into()).is_ok();
            assert_eq!(is_valid, (least..=most).contains(&count), "{count} of {character}");
        }
    }
}
