//! An edit to a row changes its own place in the author's schema, and no other.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use toolform::json_file::Exact;

use super::{convert, object, schema_of};
use crate::rows::{Conversion, Field, Kind, OtherKeys, Setting};

type Change = fn(&mut Field);

fn rows_of(schema: &Value) -> Field {
    Conversion::lossless(&Exact::read(&schema.to_string())).unwrap_or_else(|| panic!("{schema}"))
}

/// A property's schema after `edit`, as text, so that the order of its keys counts.
fn edited(property: Value, edit: impl FnOnce(&mut Field)) -> String {
    let mut root = rows_of(&object(json!({"p": property})));
    edit(&mut root.properties[0]);
    schema_of(&root)["properties"]["p"].to_string()
}

fn set(row: &mut Field, setting: Setting, text: &str) {
    row.settings.insert(setting, text.to_owned());
}

#[test]
fn an_edit_is_made_in_the_authors_spelling() {
    let or_null = json!({"type": "null"});
    let cases: [(Value, Change, Value); 12] = [
        (
            json!({"anyOf": [{"type": "string"}, or_null], "default": null}),
            |row| (row.description, row.allowed) = ("D".into(), vec!["a".into()]),
            json!({"anyOf": [{"type": "string", "enum": ["a"]}, or_null], "default": null, "description": "D"}),
        ),
        (
            json!({"anyOf": [{"type": "string"}, or_null], "title": "T"}),
            |row| row.nullable = false,
            json!({"type": "string", "title": "T"}),
        ),
        (
            json!({"type": "string", "enum": ["a"], "nullable": true}),
            |row| row.allowed.push("b".into()),
            json!({"type": "string", "enum": ["a", "b"], "nullable": true}),
        ),
        (
            json!({"type": ["string", "null"], "enum": ["a"]}),
            |row| row.nullable = true,
            json!({"type": ["string", "null"], "enum": ["a", null]}),
        ),
        (
            json!({"const": 3}),
            |row| set(row, Setting::Title, "T"),
            json!({"const": 3, "title": "T"}),
        ),
        (json!({"const": 3}), |row| row.allowed.push(".5".into()), json!({"enum": [3, 0.5]})),
        (
            json!({"type": "int", "minimum": 0, "exclusiveMinimum": true}),
            |row| set(row, Setting::ExclusiveMinimum, "+1"),
            json!({"type": "int", "exclusiveMinimum": 1}),
        ),
        (
            json!("str"),
            |row| row.description = "D".into(),
            json!({"type": "string", "description": "D"}),
        ),
        (
            json!({"format": "email", "type": "string"}),
            |row| row.kind = Kind::Number,
            json!({"type": "number"}),
        ),
        (
            json!({"type": "array", "enum": ["a"]}),
            |row| row.item.as_mut().unwrap().allowed.push("b".into()),
            json!({"type": "array", "items": {"type": "string", "enum": ["a", "b"]}}),
        ),
        (
            json!({"required": ["b", "a"], "type": "object", "properties": {"a": "str", "b": "int"}}),
            |row| row.properties[1].name = "c".into(),
            json!({"required": ["c", "a"], "type": "object", "properties": {"a": "str", "c": "int"}}),
        ),
        (
            json!({"type": "object"}),
            |row| (row.other_keys, row.item) = (OtherKeys::Typed, Some(Box::default())),
            json!({"type": "object", "additionalProperties": {"type": "string"}}),
        ),
    ];
    for (written, edit, expected) in cases {
        assert_eq!(edited(written, edit), expected.to_string());
    }
}

#[test]
fn a_dump_by_googles_sdk_stays_one() {
    let dump = |least: Value| json!({"any_of": null, "default": null, "min_items": null, "min_length": least, "type": "STRING"});
    for (text, expected) in [("3", json!(3)), ("", Value::Null)] {
        let mut root = rows_of(&dump(json!(2)));
        set(&mut root, Setting::MinLength, text);
        assert_eq!(schema_of(&root), dump(expected));
    }
}

#[test]
fn a_default_is_typed_as_its_row_would_have_it() {
    for (kind, text, value) in [
        ("string", "oak", json!("oak")),
        ("string", "12", json!("12")),
        ("string", "\"\"", json!("")),
        ("string", "\"null\"", json!("null")),
        ("string", "null", Value::Null),
        ("number", "12", json!(12)),
        ("boolean", "false", json!(false)),
        ("array", "[1]", json!([1])),
    ] {
        let schema = json!({"type": kind, "default": value});
        assert_eq!(
            edited(json!({"type": kind}), |row| set(row, Setting::Default, text)),
            schema.to_string()
        );
        assert_eq!(rows_of(&schema).settings[&Setting::Default], text);
    }
}

#[test]
fn a_switch_to_manual_rewrites_only_the_rows_that_it_lists() {
    let kept = json!({"anyOf": [{"const": "a"}, {"type": "null"}]});
    let schema = |other| json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"a": kept, "b": other}});
    let mut written = schema(json!({"type": "boolean", "readOnly": true}));
    written["minProperties"] = json!(1);
    assert_eq!(schema_of(&convert(&written).root), schema(json!({"type": "boolean"})));
}

/// Schemas that rows hold, in every spelling that they read.
fn schemas() -> impl Strategy<Value = Value> {
    let leaves = json!([
        {"type": "string"}, {"description": "d", "type": "integer", "minimum": 1.0}, {"type": "boolean"},
        {"enum": ["a", "b"], "nullable": true, "type": "string"}, {"enum": ["a"], "nullable": true},
        {"type": ["string", "null"], "enum": ["a"]}, {"type": ["null", "number"], "format": "float"},
        {"const": "a"}, {"oneOf": [{"const": 1}, {"const": 2}]}, {"type": "int", "maximum": "9"}, "str",
        {"type": "STRING", "nullable": true, "minLength": "1"}, {"type": "INTEGER", "enum": ["1", "2"]},
        {"type": "number", "minimum": 0, "exclusiveMinimum": true}, {"type": "string", "required": true},
        {"type": "array", "enum": ["a"]}, {"type": "array", "items": {"type": "string"}, "enum": ["a"]},
        {"type": "array", "items": {}, "uniqueItems": false}, {"type": "object", "required": []},
        {"type": "string", "description": "", "default": 7, "title": "T", "nullable": false},
        {"allOf": [{"type": "string", "maxLength": 9}, {"maxLength": 8, "description": "d"}]},
        {"anyOf": [{"type": ["string", "null"]}]}, {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": null},
        {"type": "object", "additionalProperties": {}},
    ]);
    let nested = select(leaves.as_array().unwrap().clone()).prop_recursive(3, 12, 2, |inner| {
        (inner.clone(), inner, 0..9_usize).prop_map(|(a, b, form)| {
            let is_union = a.get("anyOf").is_some() || a.get("required").is_some();
            let forms = json!([
                {"type": "object", "properties": {"a": a, "b": b}, "required": ["b", "a"], "$defs": {}},
                {"additionalProperties": false, "properties": {"a": a, "b": b}, "type": "object"},
                {"type": "object", "properties": {"a": a, "required": ["a"]}},
                {"type": "object", "properties": {"a": a}, "additionalProperties": b, "required": "a"},
                {"allOf": [object(json!({"a": a})), {"properties": {"b": b}, "required": ["a"]}]},
                {"type": "array", "items": a},
                {"anyOf": [if is_union { object(json!({"a": a})) } else { a.clone() }, {"type": "null"}]},
                {"oneOf": [{"type": "null"}, {"type": "array", "items": b}], "description": "d"},
                {"allOf": [object(json!({"a": a}))], "description": "d"},
            ]);
            forms[form].clone()
        })
    });
    vec(nested, 2).prop_map(|two| object(json!({"x": two[0], "y": two[1]})))
}

/// Each kind of edit, and the keys that it may touch in its row. With none listed, that is any of
/// the row's own.
const EDITS: [(Change, &[&str]); 20] = [
    (|row| row.description = "New".into(), &["description"]),
    (|row| row.description.clear(), &["description"]),
    (|row| set(row, Setting::Title, "New"), &["title"]),
    (|row| set(row, Setting::MaxLength, "70"), &["maxLength"]),
    (|row| set(row, Setting::Format, "word"), &["format"]),
    (|row| set(row, Setting::Minimum, "-5"), &["minimum", "exclusiveMinimum"]),
    (|row| row.settings.clear(), &[]),
    (|row| row.unique ^= true, &["uniqueItems"]),
    (|row| row.nullable ^= true, &[]),
    (|row| row.allowed.push("3".into()), &[]),
    (|row| row.allowed.clear(), &[]),
    (|row| (row.kind, row.settings) = (Kind::Boolean, <_>::default()), &[]),
    (|row| row.other_keys = OtherKeys::None, &[]),
    (|row| (row.other_keys, row.item) = (OtherKeys::Typed, Some(Box::default())), &[]),
    (|row| (row.other_keys, row.item) = (OtherKeys::Unsaid, None), &[]),
    (|row| row.properties.push(Field::new("new", Kind::Number)), &[]),
    (|row| drop(row.properties.pop()), &[]),
    (|row| row.properties.reverse(), &[]),
    (|row| row.properties.iter_mut().take(1).for_each(|it| it.name = "new".into()), &[]),
    (|row| row.properties.iter_mut().take(1).for_each(|it| it.required ^= true), &["required"]),
];

fn paths(row: &Field) -> Vec<Vec<usize>> {
    let below = row
        .rows()
        .enumerate()
        .flat_map(|(at, row)| paths(row).into_iter().map(move |path| [vec![at], path].concat()));
    std::iter::once(Vec::new()).chain(below).collect()
}

fn row_at<'r>(root: &'r mut Field, path: &[usize]) -> &'r mut Field {
    path.iter().fold(root, |row, at| match (row.properties.get_mut(*at), &mut row.item) {
        (Some(property), _) => property,
        (None, item) => item.as_mut().unwrap(),
    })
}

/// What the dialogs show of a row and of those below it.
fn shown(row: &Field) -> Value {
    let settings = row.settings.iter().filter(|(setting, _)| setting.applies_to(row.kind));
    let below = Vec::from_iter(row.rows().map(shown));
    let particular = match row.kind {
        Kind::Object => json!(row.other_keys),
        Kind::Array => json!(row.unique),
        Kind::Boolean => Value::Null,
        Kind::String | Kind::Number => json!(row.allowed),
    };
    json!([
        row.name,
        row.kind,
        row.description,
        row.required,
        row.nullable,
        Vec::from_iter(settings),
        particular,
        below
    ])
}

/// The pointers at which two values differ. A change in the order of keys is at their object.
fn differences(old: &Value, new: &Value, pointer: &str) -> Vec<String> {
    let keys = |value: &Value| match value {
        Value::Object(members) => Some(Vec::from_iter(members.keys().cloned())),
        Value::Array(items) => Some((0..items.len()).map(|at| at.to_string()).collect()),
        _ => None,
    };
    let Some((before, after)) = keys(old).zip(keys(new)) else {
        return Vec::from_iter((old != new).then(|| pointer.to_owned()));
    };
    let added = after.iter().filter(|key| !before.contains(key));
    let below = before.iter().chain(added).flat_map(|key| {
        let (step, below) = (format!("/{key}"), format!("{pointer}/{key}"));
        match old.pointer(&step).zip(new.pointer(&step)) {
            Some((old, new)) => differences(old, new, &below),
            None => vec![below],
        }
    });
    let is_in_order = (before.iter().filter(|key| after.contains(key)))
        .eq(after.iter().filter(|key| before.contains(key)));
    below.chain((!is_in_order).then(|| pointer.to_owned())).collect()
}

#[test]
fn every_single_edit_changes_its_own_place_and_is_read_back() {
    let config = Config {
        cases: 48,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        ..Config::default()
    };
    let changes = Cell::new(0);
    let law = |(schema, pick): (Value, Index)| {
        let opened = rows_of(&schema);
        prop_assert_eq!(schema_of(&opened).to_string(), schema.to_string());
        let path = pick.get(&paths(&opened)).clone();
        for (number, (edit, keys)) in EDITS.iter().enumerate() {
            let mut root = opened.clone();
            edit(row_at(&mut root, &path));
            if !root.faults().is_empty() {
                continue;
            }
            let saved = schema_of(&root);
            prop_assert_eq!(
                Conversion::lossless(&root.to_exact()).as_ref().map(shown),
                Some(shown(&root)),
                "edit {}: {}",
                number,
                saved
            );
            for pointer in differences(&schema, &saved, "") {
                changes.update(|count| count + 1);
                let context = format!("edit {number} at {path:?} changed {pointer}: {saved}");
                let mut steps = pointer.rsplit('/').filter(|step| step.parse::<usize>().is_err());
                let (key, at) = (steps.next().unwrap_or_default(), opened.locate(&pointer));
                // Two slips stand outside their row: an item's `enum`, and the flag `required`.
                let is_in_object = path.split_last().is_some_and(|(_, above)| above == at);
                let may_move = |keyword| key == keyword && (is_in_object || at == path);
                prop_assert!(
                    at.starts_with(&path) || may_move("enum") || may_move("required"),
                    "{}",
                    context
                );
                // A row that was a bare name, or nothing, has to become an object.
                let is_object =
                    |schema: &Value| schema.pointer(&pointer).is_some_and(Value::is_object);
                let is_spelt_out = !is_object(&schema) && is_object(&saved);
                prop_assert!(
                    keys.is_empty() || keys.contains(&key) || is_spelt_out || may_move("enum"),
                    "{}",
                    context
                );
            }
        }
        Ok(())
    };
    TestRunner::new(config)
        .run(&(schemas(), any::<Index>()), law)
        .unwrap_or_else(|error| panic!("{error}"));
    assert!(changes.get() > 500, "{changes:?}");
}

#[test]
fn a_row_that_moves_to_another_object_takes_its_spelling_along() {
    let odd = json!({"enum": ["a"], "nullable": true, "type": "str"});
    let mut schema = object(json!({"odd": odd, "box": {"type": "object"}}));
    schema["required"] = json!(["odd"]);
    let mut root = rows_of(&schema);
    let moved = root.properties.remove(0);
    root.properties[0].properties.push(moved);
    let inner = json!({"type": "object", "properties": {"odd": odd}, "required": ["odd"]});
    assert_eq!(schema_of(&root).to_string(), object(json!({"box": inner})).to_string());
}
