//! The list of removals is complete: it is all that stands between a schema and its rows.

use std::cell::Cell;

use crate::rows::Removal;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Map, Value, json};
use toolform::Schema;

use super::{convert, schema_of};

fn one_of(choices: Value) -> impl Strategy<Value = Value> {
    select(choices.as_array().unwrap().clone())
}

/// Objects whose keywords are those of all the parts.
fn merged(parts: Vec<Value>) -> Value {
    parts.iter().flat_map(|part| part.as_object().cloned()).flatten().collect::<Map<_, _>>().into()
}

fn schemas() -> impl Strategy<Value = Value> {
    let typed = one_of(json!([
        {}, {"type": "string"}, {"type": "number"}, {"type": "integer"}, {"type": "boolean"},
        {"type": "null"}, {"type": "object"}, {"type": "array"}, {"type": ["string", "null"]},
        {"type": ["integer", "number", "null"]}, {"type": ["integer", "string"]}, {"type": "STRING"},
        {"$ref": "#/$defs/x"}, {"$ref": "#/$defs/y"}, {"const": "a"}, {"enum": ["b", "ab"]},
    ]));
    let keyword = one_of(json!([
        {"description": "d"}, {"title": "t"}, {"minLength": 2}, {"maxLength": 1}, {"pattern": "^a"},
        {"format": "date"}, {"minimum": 1}, {"minimum": 2}, {"exclusiveMaximum": 2}, {"multipleOf": 2},
        {"exclusiveMinimum": true}, {"minItems": 1}, {"uniqueItems": true}, {"enum": ["a", null]},
        {"enum": [1, 1.5, "a"]}, {"const": 2}, {"const": null}, {"nullable": true}, {"required": ["a"]},
        {"required": ["b", "z"]}, {"required": true}, {"additionalProperties": false}, {"not": {"const": 1}},
        {"additionalProperties": {"type": "number"}}, {"default": "a"}, {"oneOf": [{"const": 1}, {"const": 2}]},
    ]));
    let leaf =
        (typed, vec(keyword, 0..3)).prop_map(|(typed, rest)| merged([vec![typed], rest].concat()));
    let leaf = leaf.boxed();
    let nested = leaf.clone().prop_recursive(3, 12, 3, move |inner| {
        let child = prop_oneof![12 => inner.clone(), 1 => one_of(json!([true, false, {"$ref": "#"}]))];
        let combinator = select(vec!["anyOf", "oneOf", "allOf"]);
        let structure = prop_oneof![
            3 => (child.clone(), child.clone())
                .prop_map(|(a, b)| json!({"type": "object", "properties": {"a": a, "b": b}})),
            2 => child.prop_map(|items| json!({"type": "array", "items": items})),
            1 => (combinator.clone(), vec(inner.clone(), 1..3)).prop_map(|(key, list)| json!({key: list})),
            1 => (combinator, inner).prop_map(|(key, one)| json!({key: [one, {"type": "null"}]})),
        ];
        let beside = prop_oneof![Just(json!({})), leaf.clone()];
        (beside, structure).prop_map(|(beside, structure)| merged(vec![beside, structure]))
    });
    (nested.clone(), nested.clone(), nested)
        .prop_map(|(root, x, y)| merged(vec![root, json!({"$defs": {"x": x, "y": y}})]))
}

/// `value` with each of its parts in turn left out, or swapped for something else.
fn neighbours(value: &Value) -> Vec<Value> {
    let others =
        json!([null, true, 0, 1, 1.5, 2, 4, "", "a", "b", "ab", "2026-01-01", [], [1, 1], {}]);
    let mut found = others.as_array().unwrap().clone();
    found.push(value.clone());
    for (key, member) in value.as_object().into_iter().flatten() {
        let mut without = value.as_object().unwrap().clone();
        without.shift_remove(key);
        let with = |other| merged(vec![without.clone().into(), json!({key: other})]);
        found.extend(neighbours(member).into_iter().map(with));
        found.extend([merged(vec![value.clone(), json!({"z": 1})]), without.into()]);
    }
    found.extend(value.get(0).into_iter().flat_map(neighbours).map(|item| json!([item])));
    found
}

fn put(schema: &mut Value, pointer: &str, replacement: Option<Value>) {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match (schema.pointer_mut(parent).unwrap(), replacement) {
        (Value::Array(list), Some(value)) => list[key.parse::<usize>().unwrap()] = value,
        (Value::Object(members), Some(value)) => drop(members.insert(key.to_owned(), value)),
        (Value::Object(members), None) => drop(members.shift_remove(key)),
        other => panic!("{pointer} cannot be applied to {other:?}"),
    }
}

#[test]
fn after_the_listed_removals_a_schema_is_its_rows() {
    let config =
        Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() };
    let (accepted, refused) = (Cell::new(0), Cell::new(0));
    let law = |schema: Value| {
        let conversion = convert(&schema);
        let mut rest = schema.clone();
        for mend in Schema::mends(&schema) {
            put(&mut rest, &mend.pointer, mend.value);
        }
        let mended = Schema::new(&schema).ok().zip(Schema::new(&rest).ok());
        for Removal { pointer, replacement, .. } in &conversion.removals {
            put(&mut rest, pointer, replacement.as_ref().map(|json| json.parse().unwrap()));
        }

        let again = convert(&rest);
        let written = schema_of(&conversion.root);
        prop_assert_eq!(&again.removals, &[], "{}", rest);
        let reread = convert(&written);
        prop_assert_eq!((reread.removals.len(), &schema_of(&reread.root)), (0, &written));

        let (left, rows) = (Schema::new(&rest).unwrap(), Schema::new(&written).unwrap());
        let mocks =
            [left.mock(1), rows.mock(2)].map(|mock| mock.unwrap_or_else(|error| error.nearest));
        for value in mocks.iter().flat_map(neighbours) {
            if let Some((before, after)) = &mended {
                prop_assert_eq!(before.validate(&value).is_ok(), after.validate(&value).is_ok());
            }
            let is_valid = left.validate(&value).is_ok();
            prop_assert_eq!(
                rows.validate(&value).is_ok(),
                is_valid,
                "{} in {} and {}",
                value,
                rest,
                written
            );
            if is_valid { &accepted } else { &refused }.update(|count| count + 1);
        }
        Ok(())
    };
    TestRunner::new(config).run(&schemas(), law).unwrap_or_else(|error| panic!("{error}"));
    assert!(accepted.get() > 1_000 && refused.get() > 1_000, "{accepted:?}, {refused:?}");
}
