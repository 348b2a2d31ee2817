//! Work that grows with both the schema and the value is indexed away, or charged to the budget.
//!
//! Every comparison with a member is charged, so a call that would need a billion of them decodes
//! only if it needs none.

use serde_json::{Value, json};
use toolform::{ErrorKind, Schema, Target};

use crate::{UNLIKE_TARGETS, holding, nest, object, on_small_stack, probe, reference};

const MEMBERS: usize = 8_000;
const ITEMS: usize = 30_000;

/// A pattern on keys that only the backtracker can match.
const LOOKAHEAD: &str = "^(?!x)";

fn list_of(items: Value) -> Value {
    holding(json!({"type": "array", "items": items}), [])
}

fn verdict(schema: &Value, value: &Value) -> Result<(), ErrorKind> {
    Schema::new(schema).expect("the schema is usable").validate(value).map_err(|error| error.kind())
}

fn assert_round_trips(items: Value, item: &Value) {
    let (tools, arguments) = (probe(list_of(items)), json!({"v": vec![item; ITEMS]}));
    for target in UNLIKE_TARGETS {
        let tools = tools.compile(target.clone()).expect("the tool is usable");
        let wire = tools.tools()[0].encode(&arguments).expect("the call is valid");
        let decoded = tools.decode("probe", &wire.to_string()).expect("the call is valid");
        assert!(decoded.value == arguments, "{target}");
    }
}

#[test]
fn the_last_member_of_a_long_enum_is_found_at_once() {
    let kinds: [fn(usize) -> Value; 3] =
        [|n| json!(n as f64 + 0.5), |n| json!({"n": [n]}), |n| json!(format!("\"{n}\""))];
    for kind in kinds {
        let members: Vec<Value> = (0..MEMBERS).map(kind).chain([json!(false)]).collect();
        assert_round_trips(json!({"enum": members}), &kind(MEMBERS - 1));
    }
}

#[test]
fn a_long_enum_in_a_union_is_found_at_once() {
    let map = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let members = Vec::from_iter(0..MEMBERS);
    let union = json!({"anyOf": [{"enum": members}, {"enum": ["a", "b"]}, map]});
    assert_round_trips(union, &json!(MEMBERS - 1));
}

#[test]
fn whole_floats_are_found_in_a_long_enum_of_integers() {
    let tools = probe(list_of(json!({"enum": Vec::from_iter(0..MEMBERS)})));
    let tools = tools.compile(Target::Mcp).expect("the tool is usable");
    let decoded = tools.decode("probe", &json!({"v": vec![7999.0; ITEMS]}).to_string());
    assert!(decoded.expect("the call is valid").value == json!({"v": vec![7999; ITEMS]}));
}

#[test]
fn a_wide_union_of_scalars_is_charged() {
    let schema =
        list_of(json!({"anyOf": Vec::from_iter((0..MEMBERS).map(|n| json!({"const": n})))}));
    assert_eq!(verdict(&schema, &json!({"v": vec![0; ITEMS]})), Err(ErrorKind::TooComplex));
    assert_eq!(verdict(&schema, &json!({"v": [0, 7999]})), Ok(()));
    assert_eq!(verdict(&schema, &json!({"v": [8000]})), Err(ErrorKind::Invalid));
}

#[test]
fn the_search_for_reasons_is_charged_through_references() {
    let union = json!({"allOf": Vec::from_iter((0..63).map(|n| json!({"minimum": -n})))});
    let levels = (0..4).map(|below| json!({"allOf": vec![reference(below); 63]}));
    let properties = json!({"a": {"type": "string"}, "b": {"items": reference(4)}});
    let schema = holding(json!({"properties": properties}), [union].into_iter().chain(levels));
    let value = json!({"v": {"a": 1, "b": vec![1; ITEMS]}});
    assert_eq!(verdict(&schema, &value), Err(ErrorKind::TooComplex));
}

#[test]
fn each_look_at_a_long_string_is_charged() {
    let long = "a".repeat(8 << 20);
    let often = |rule: Value| json!({"allOf": vec![rule; 500]});
    let too_complex = Err(ErrorKind::TooComplex);
    assert_eq!(verdict(&often(json!({"pattern": "a"})), &json!(long)), too_complex);
    let on_keys = json!({"patternProperties": {"a": {"type": "null"}}});
    assert_eq!(verdict(&often(on_keys), &json!({&long: null})), too_complex);
    assert_eq!(
        verdict(
            &often(json!({"uniqueItems": true})),
            &json!([long, "a".repeat((8 << 20) - 1) + "b"])
        ),
        too_complex
    );
}

#[test]
fn a_key_that_backtracks_without_end_is_too_complex() {
    let schema = json!({"not": {"patternProperties": {"(?=.*b)": false}}});
    assert_eq!(verdict(&schema, &json!({"a".repeat(30_000): 1})), Err(ErrorKind::TooComplex));
}

#[test]
fn a_long_key_under_a_lookahead_is_valid() {
    let schema =
        json!({"patternProperties": {r"^(?:(?!\.\.).)*$": {}}, "additionalProperties": false});
    assert_eq!(verdict(&schema, &json!({"a".repeat(2_500): 1})), Ok(()));
    assert_eq!(verdict(&schema, &json!({"a".repeat(2_500) + "..": 1})), Err(ErrorKind::Invalid));
}

#[test]
fn a_deep_recursive_union_of_patterned_objects_is_not_exponential() {
    on_small_stack(|| {
        let branch = |fewest| json!({"patternProperties": {LOOKAHEAD: reference(0)}, "minProperties": fewest});
        let node = json!({"type": "object", "anyOf": [branch(0), branch(1)], "unevaluatedProperties": false});
        let schema = holding(reference(0), [node]);
        let deep = |core| object("v", nest(120, core, |inner| object("a", inner)));
        assert_eq!(verdict(&schema, &deep(json!({}))), Ok(()));
        assert_eq!(verdict(&schema, &deep(json!({"x": 1}))), Err(ErrorKind::Invalid));
    });
}

fn mended(schema: Value, argument: Value) -> Result<Value, ErrorKind> {
    let tools = probe(schema).compile(Target::Mcp).expect("the tool is usable");
    let decoded = tools.decode("probe", &json!({"v": argument}).to_string());
    decoded.map(|decoded| decoded.value).map_err(|error| error.kind())
}

#[test]
fn a_stringified_object_is_read_once_for_all_branches() {
    let branch = |n| json!({"type": "object", "required": [format!("k{n}")]});
    let union = holding(json!({"anyOf": Vec::from_iter((0..1_000).map(branch))}), []);
    let object = json!({"k999": vec![0; 200_000]});
    assert!(mended(union, object.to_string().into()) == Ok(json!({"v": object})));
}

#[test]
fn a_search_for_an_enum_member_in_another_case_is_charged_by_length() {
    let members = Vec::from_iter((0..100).map(|n| format!("{}{n}", "a".repeat(5_000))));
    let schema = list_of(json!({"enum": members}));
    assert_eq!(mended(schema.clone(), json!(vec!["x"; 1_000])), Err(ErrorKind::TooComplex));
    assert!(mended(schema, json!([members[7].to_uppercase()])) == Ok(json!({"v": [members[7]]})));
}
