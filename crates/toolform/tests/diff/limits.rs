//! Large and hostile schemas end, and never in a wrong verdict.

use serde_json::{Value, json};
use toolform::diff::{Diff, Kind};
use toolform::{Tool, Toolset, limits};

use crate::{holding, lines, of_inputs};

fn kinds(old: &Value, new: &Value) -> Vec<Kind> {
    of_inputs(old, new).iter().map(|change| change.kind).collect()
}

#[test]
fn one_edit_is_found_in_a_wide_object_a_wide_union_and_a_deep_one() {
    let leaf = |most: u8| json!({"type": "integer", "maximum": most});
    let wide = |most| {
        let properties =
            (0..2000).map(|at| (format!("p{at}"), leaf(if at == 1234 { most } else { 9 })));
        json!({"properties": Value::from_iter(properties)})
    };
    let union = |most| {
        let branch = |at| {
            let properties = json!({"kind": {"const": format!("k{at}")}, "n": leaf(if at == 123 { most } else { 9 })});
            json!({"type": "object", "properties": properties, "required": ["kind"]})
        };
        holding(&json!({"oneOf": Value::from_iter((0..300).map(branch))}))
    };
    let deep = |most| (0..60).fold(leaf(most), |inner, _| holding(&inner));
    for schema in [&wide as &dyn Fn(u8) -> Value, &union, &deep] {
        assert_eq!(kinds(&schema(9), &schema(8)), [Kind::Breaking]);
        assert_eq!(kinds(&schema(8), &schema(9)), [Kind::Compatible]);
    }
}

#[test]
fn a_long_enum_is_the_same_as_a_union_of_constants() {
    let members = || (0..400).map(|at| format!("m{at}"));
    let union = json!({"type": "string", "oneOf": Value::from_iter(members().map(|it| json!({"const": it})))});
    let listed = json!({"enum": Value::from_iter(members())});
    assert_eq!(lines(&of_inputs(&holding(&listed), &holding(&union))), "");
}

#[test]
fn a_question_that_takes_too_much_work_is_unknown() {
    // Twelve pigeons do not fit into eleven holes, but no short proof says so.
    let sits = |pigeon: usize, hole: usize| format!("p{pigeon}h{hole}");
    let somewhere = |it| json!({"anyOf": Value::from_iter((0..11).map(|hole| json!({"required": [sits(it, hole)]})))});
    let mut rules = Vec::from_iter((0..12).map(somewhere));
    for (hole, first) in (0..11).flat_map(|hole| (0..12).map(move |first| (hole, first))) {
        rules.extend(
            (0..first).map(|it| json!({"not": {"required": [sits(first, hole), sits(it, hole)]}})),
        );
    }
    let pigeons = json!({"not": {"not": {"type": "object", "allOf": rules}}});
    // Each level requires the next one twice, so the smallest value has 2^40 parts.
    let doubling = |last: Value| {
        let next = |at: usize| json!({"$ref": format!("#/$defs/d{}", at + 1)});
        let level =
            |at| json!({"properties": {"a": next(at), "b": next(at)}, "required": ["a", "b"]});
        let levels = (0..40).map(|at| (format!("d{at}"), level(at))).chain([("d40".into(), last)]);
        json!({"$ref": "#/$defs/d0", "$defs": Value::from_iter(levels)})
    };
    let long = |most: u64| {
        holding(&json!({"type": ["string", "array"], "maxLength": most, "maxItems": most}))
    };
    let pattern = |source: &str| holding(&json!({"type": "string", "pattern": source}));
    for (old, new) in [
        (holding(&pigeons), holding(&json!({"type": "null"}))),
        (doubling(json!({"type": "number"})), doubling(json!({"type": "integer"}))),
        (long(u64::MAX), long(1 << 40)),
        (pattern("^[ab]*a[ab]{40}$"), pattern("^[abc]*a[abc]{40}$")),
    ] {
        assert_eq!(kinds(&old, &new).into_iter().max(), Some(Kind::Unknown), "{new}");
    }
}

#[test]
fn examples_past_their_limit_are_left_out_and_still_fail() {
    let length = 1 << 20;
    let set = |schema: Value| {
        let tools = (0..=limits::EXAMPLE_MEMORY / length).map(|at| format!("t{at}"));
        Toolset::from_tools(tools.map(|name| Tool::new(name, "", holding(&schema))))
    };
    let [old, new] =
        [json!({"type": "string"}), json!({"type": "string", "maxLength": length})].map(set);
    let changes = Diff::new().tools(&old, &new).changes;
    let kinds = [changes.first(), changes.last()].map(|change| change.unwrap().kind);
    assert_eq!(kinds, [Kind::Breaking, Kind::Unknown]);
}
