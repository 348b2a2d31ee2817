//! No value contradicts a verdict of `diff`.

#![cfg(test)]

use fastrand::Rng;
use proptest::prelude::*;
use serde_json::{Value, json};
use toolform::diff::{Diff, Kind, Report};
use toolform::{Schema, Tool, Toolset};

use crate::{config, referee, spec, valid_samples};

/// The changes from `sent` to `taken` as input schemas, or from `taken` to `sent` as output schemas.
/// Either way it asks whether `taken` has all the values of `sent`.
fn diff(sent: &Value, taken: &Value, is_output: bool) -> Report {
    let set = |schema: &Value| {
        Toolset::from_tools([match is_output {
            true => Tool::new("probe", "", json!({})).with_output_schema(schema.clone()),
            false => Tool::new("probe", "", schema.clone()),
        }])
    };
    let (old, new) = if is_output { (taken, sent) } else { (sent, taken) };
    Diff::new().tools(&set(old), &set(new))
}

fn pick(choices: Value, rng: &mut Rng) -> Value {
    rng.choice(choices.as_array().unwrap()).unwrap().clone()
}

/// A keyword and its value, from so few that schemas often overlap.
fn keyword(depth: u8, is_inside: bool, rng: &mut Rng) -> (String, Value) {
    let plain = json!({
        "type": ["string", "integer", "number", "object", "array", ["null", "boolean"], ["string", "object"]],
        "enum": [["a", 1], [null, [], {"a": 1}], [0, 1, 2], ["", "ab"]], "const": [1, "a", [1], {}],
        "minimum": [0, 0.5, 2], "maximum": [0, 1.5, 2], "exclusiveMinimum": [0, 1], "exclusiveMaximum": [1, 2.5],
        "multipleOf": [0.5, 2, 3, 1.5], "minLength": [1, 2], "maxLength": [0, 1, 2],
        "pattern": ["^a", "b$", "^[ab]*$", "^(?!a)", "^.$"], "minItems": [1, 2], "maxItems": [0, 1, 2],
        "uniqueItems": [true], "required": [["a"], ["b"], ["a", "b"]], "minProperties": [1, 2],
        "maxProperties": [0, 1], "dependentRequired": [{"a": ["b"]}], "minContains": [0, 2], "maxContains": [1],
    });
    if is_inside && rng.u8(..12) == 0 {
        return ("$ref".into(), "#".into());
    }
    if depth == 0 || rng.bool() {
        let (name, choices) = rng.choice(plain.as_object().unwrap()).unwrap();
        return (name.clone(), pick(choices.clone(), rng));
    }
    let names = "not if then else anyOf oneOf allOf dependentSchemas properties properties \
        patternProperties additionalProperties propertyNames unevaluatedProperties items \
        prefixItems contains unevaluatedItems";
    let names = Vec::from_iter(names.split_whitespace());
    let at = rng.usize(..names.len());
    let mut child = || schema(depth - 1, is_inside || at >= 8, rng);
    let value = match names[at] {
        "anyOf" | "oneOf" | "allOf" | "prefixItems" => json!([child(), child()]),
        "properties" => json!({"a": child(), "b": child()}),
        "dependentSchemas" => json!({"a": child()}),
        "patternProperties" => json!({"^a": child()}),
        _ => child(),
    };
    (names[at].into(), value)
}

/// A reference stands only `is_inside` a member or an item, so that every cycle consumes input.
fn schema(depth: u8, is_inside: bool, rng: &mut Rng) -> Value {
    match rng.u8(..12) {
        0 => rng.bool().into(),
        _ => (0..rng.u8(1..4)).map(|_| keyword(depth, is_inside, rng)).collect(),
    }
}

/// Adds a keyword to one subschema, or takes one away.
fn edit(schema: &mut Value, rng: &mut Rng) {
    let Some(keywords) = schema.as_object_mut() else { return *schema = json!({}) };
    let mut children = Vec::new();
    for (name, value) in keywords.iter_mut() {
        match (name.as_str(), value) {
            ("enum" | "const" | "required" | "type" | "dependentRequired", _) => {}
            (
                "properties" | "patternProperties" | "dependentSchemas" | "$defs",
                Value::Object(named),
            ) => {
                children.extend(named.values_mut());
            }
            (_, Value::Array(list)) => children.extend(list),
            (_, child) if child.is_object() => children.push(child),
            _ => {}
        }
    }
    if rng.u8(..3) > 0
        && let Some(child) = rng.choice(children)
    {
        return edit(child, rng);
    }
    match rng.choice(Vec::from_iter(keywords.keys().filter(|name| *name != "$defs").cloned())) {
        Some(name) if rng.bool() => drop(keywords.remove(&name)),
        _ => keywords.extend([keyword(1, false, rng)]),
    }
}

/// Small values of every type, in all the ways that [`keyword`] can tell apart.
fn universe() -> Vec<Value> {
    let scalars = json!([
        null, true, -1, 0, 0.25, 0.5, 1, 1.5, 2, 2.25, 3, 4, 6, "", "a", "b", "ab", "ba", "c",
        "abc"
    ]);
    let few = json!([null, 0, 1, 2.25, "a", "bb", [], [1], {}, {"a": 1}]);
    let (scalars, few) = (scalars.as_array().unwrap(), few.as_array().unwrap());
    let mut values = [&scalars[..], few].concat();
    for one in values.clone() {
        values.extend([json!([one]), json!({"a": one}), json!({"b": one}), json!({"c": one})]);
    }
    for (one, two) in few.iter().flat_map(|one| few.iter().map(move |two| (one, two))) {
        values.extend([json!([one, two]), json!([one, one, two])]);
        values.extend([json!({"a": one, "b": two}), json!({"aa": one, "b": two, "c": one})]);
    }
    values
}

#[test]
fn no_small_value_contradicts_a_verdict_on_dense_schemas() {
    let (values, cases) = (universe(), 4 * config().cases);
    let mut verdicts = [0; 3];
    for seed in 0..cases {
        let rng = &mut Rng::with_seed(seed.into());
        let sent = schema(3, false, rng);
        let mut taken = sent.clone();
        (0..rng.u8(1..3)).for_each(|_| edit(&mut taken, rng));
        // Under `not`, no object is read as closed, so the referee's verdict is the whole truth.
        let [sent, taken] = [sent, taken].map(|schema| json!({"not": {"not": schema}}));
        // The referee mends no slips.
        if [&sent, &taken].iter().any(|it| !Schema::new(it).unwrap().notes().is_empty()) {
            continue;
        }
        let report = diff(&sent, &taken, true);
        let referees = [&sent, &taken].map(referee);
        let shows_a_break =
            |value: &Value| referees[0].is_valid(value) && !referees[1].is_valid(value);
        let context = format!("seed {seed}: {sent}\n{taken}\n{report:?}");
        for change in report.changes.iter().filter(|change| change.kind == Kind::Breaking) {
            assert!(change.example.as_ref().is_some_and(shows_a_break), "{context}");
        }
        if report.is_compatible() {
            assert_eq!(values.iter().find(|value| shows_a_break(value)), None, "{context}");
        }
        let worst = report.changes.iter().map(|change| change.kind).max();
        verdicts[worst.unwrap_or(Kind::Compatible) as usize] += 1;
    }
    let [compatible, unknown, breaking] = verdicts;
    println!("{compatible} compatible, {unknown} unknown, {breaking} breaking");
    assert!(compatible > cases / 4 && breaking > cases / 8 && unknown < cases / 20, "{verdicts:?}");
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_valid_value_contradicts_a_compatible_edit(document in spec::documents(), seed: u64) {
        let (sent, rng) = (document.schema(), &mut Rng::with_seed(seed));
        let samples = valid_samples(&document, &sent, seed);
        for is_output in [false, true] {
            let mut taken = sent.clone();
            edit(&mut taken, rng);
            let report = diff(&sent, &taken, is_output);
            let (sender, receiver) = (referee(&sent), referee(&taken));
            for example in report.changes.iter().filter_map(|change| change.example.as_ref()) {
                prop_assert!(sender.is_valid(example), "{example} for {taken}");
                prop_assert!(!(is_output && receiver.is_valid(example)), "{example} for {taken}");
            }
            let refused = samples.iter().find(|value| !receiver.is_valid(value));
            prop_assert!(!report.is_compatible() || refused.is_none(), "{refused:?} for {taken}");
        }
    }

    #[test]
    fn a_schema_in_normal_form_is_no_change(document in spec::documents(), is_output: bool) {
        let written = document.schema();
        let tools = Toolset::from_tools([Tool::new("probe", "", written.clone())]);
        if let Ok(tools) = tools.compile(toolform::Target::Mcp) {
            let mut respelt = tools.tools()[0].input_schema().to_value();
            respelt["$comment"] = "Written anew.".into();
            prop_assert_eq!(diff(&written, &respelt, is_output).changes, []);
        }
    }
}
