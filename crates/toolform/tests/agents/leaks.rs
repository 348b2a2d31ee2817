//! On every target, a bound value reaches the handler and nothing else, and the model cannot set it.

use std::cell::Cell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolform::{Compiled, Target, Tool, Toolset, Turn};

const SECRET: &str = "s3cr3t";
const FORGED: &str = "f0rg3d";

fn one_of(choices: Value) -> impl Strategy<Value = Value> {
    select(choices.as_array().unwrap().clone())
}

/// Schemas that list `tenant` in many ways, and all take `{"q": "x"}` with it.
fn schemas() -> impl Strategy<Value = Value> {
    let tenant = one_of(json!([
        {"type": "string"}, {"$ref": "#/$defs/Id"}, {"enum": [SECRET, FORGED]}, {},
        {"type": ["string", "null"], "default": SECRET}, {"type": "string", "examples": [SECRET]},
    ]));
    let rules = json!([
        {"required": ["tenant"]}, {"additionalProperties": true}, {"examples": [{"tenant": SECRET, "q": "x"}]},
        {"dependentRequired": {"q": ["tenant"]}}, {"minProperties": 2}, {"default": {"tenant": SECRET}},
        {"patternProperties": {"^[a-z]": {}}}, {"not": {"properties": {"tenant": {"const": "root"}}, "required": ["tenant"]}},
        {"if": {"properties": {"tenant": {"const": SECRET}}}, "then": {"properties": {"n": {"type": "integer"}}}},
        {"discriminator": {"propertyName": "tenant", "mapping": {SECRET: "#"}}}, {"x-order": ["tenant", "q"]},
        {"propertyNames": {"enum": ["tenant", "q", "n", "m"]}},
        {"dependentSchemas": {"tenant": {"properties": {"m": {"type": "object"}}}}},
    ]);
    let rules = subsequence(rules.as_array().unwrap().clone(), 0..4);
    let others = one_of(json!([null, false, {"type": "string"}]));
    (tenant, rules, others, 0..5).prop_map(|(tenant, rules, others, nesting)| {
        let mut own =
            json!({"type": "object", "properties": {"tenant": tenant, "q": {"type": "string"}}});
        if !others.is_null() {
            own["additionalProperties"] = others;
        }
        own.as_object_mut()
            .unwrap()
            .extend(rules.iter().flat_map(|rule| rule.as_object().unwrap().clone()));
        let other =
            json!({"type": "object", "properties": {"z": {"type": "integer"}}, "required": ["z"]});
        let mut schema = match nesting {
            0 => json!({"$ref": "#/$defs/Own", "$defs": {"Own": own}}),
            1 => json!({"allOf": [own, {"required": ["q"]}]}),
            2 => json!({"oneOf": [own, other]}),
            _ => own,
        };
        schema["$defs"]["Id"] = json!({"type": "string", "description": SECRET});
        schema
    })
}

/// The model's text for `honest` arguments, with `key` slipped in by each way that there is.
fn forgeries(honest: &Value, key: &str) -> Vec<String> {
    let forged = json!({"q": "x", key: FORGED});
    let mut found = vec![
        forged.clone(),
        json!({"arguments": forged}),
        json!({"arguments": forged.to_string()}),
    ];
    let additions = [
        (key, json!(FORGED)),
        ("other_properties", json!([{"key": key, "value": FORGED}])),
        ("other_properties", json!([{"key": key, "value": json!(FORGED).to_string()}])),
        ("other_properties", json!({key: FORGED}).to_string().into()),
        ("set_to_null", json!([key])),
    ];
    for pointer in ["", "/value"] {
        for (name, value) in &additions {
            let mut arguments = honest.clone();
            if let Some(Value::Object(members)) = arguments.pointer_mut(pointer) {
                members.insert((*name).to_owned(), value.clone());
                found.push(arguments);
            }
        }
    }
    found.extend([json!({"value": forged}), json!({"value": forged.to_string()})]);
    let mut texts = Vec::from_iter(found.iter().map(Value::to_string));
    texts.extend([
        json!(forged.to_string()).to_string(),
        format!("```json\n{forged}\n```"),
        forged.to_string().replace('"', "'"),
        forged.to_string().replace('t', "\\u0074"),
    ]);
    texts
}

/// Checks one tool on one target, and returns how many forgeries were refused.
fn check(tools: &Compiled, keys: &[&str], all: &[Compiled]) -> usize {
    let target = tools.target();
    let declared = json!(tools.declarations()).to_string();
    assert!(!declared.contains(SECRET) && !declared.contains("tenant"), "{target}: {declared}");
    let honest = tools.tools()[0].encode(&json!({"q": "x"})).unwrap();
    let call = tools.call("c", "t", &honest.to_string());
    assert_eq!(call.arguments().unwrap(), json!({"q": "x", "tenant": SECRET}), "{target}");

    let (mut refused, mut replies) = (0, vec![call.reply("done")]);
    for text in keys.iter().flat_map(|key| forgeries(&honest, key)) {
        let call = tools.call("c", "t", &text);
        match call.arguments() {
            Ok(arguments) => {
                assert!(keys.iter().all(|key| arguments[key] != FORGED), "{target}: {text}");
                assert!(
                    arguments["tenant"] == SECRET || arguments["z"].is_number(),
                    "{target}: {text}"
                );
            }
            Err(feedback) => {
                assert!(!json!(feedback).to_string().contains(SECRET), "{target}: {feedback}");
                refused += 1;
                replies.push(call.reject(feedback));
            }
        }
    }
    assert!(!json!(tools.messages(replies)).to_string().contains(SECRET), "{target}");

    if let Some(response) = response(target, &honest) {
        let mut calls = tools.calls(&response).unwrap();
        let mut turn = calls.turn();
        let call = calls.next().unwrap();
        assert_eq!(call.arguments().unwrap()["tenant"], SECRET);
        turn.extend([call.reply("done")]);
        let saved = serde_json::to_string(&turn).unwrap();
        let turn: Turn = serde_json::from_str(&saved).unwrap();
        let history = Value::from_iter(all.iter().map(|other| other.render(&turn)));
        assert!(!format!("{saved}{history}{call:?}{tools:?}").contains(SECRET), "{target}");
    }
    refused
}

fn response(target: &Target, arguments: &Value) -> Option<Value> {
    use toolform::target::Wire;
    let text = arguments.to_string();
    Some(match target.wire() {
        Wire::OpenAiChat => {
            json!({"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [{"id": "c", "function": {"name": "t", "arguments": text}}]}}]})
        }
        Wire::OpenAiResponses => {
            json!({"status": "completed", "output": [{"type": "function_call", "call_id": "c", "name": "t", "arguments": text}]})
        }
        Wire::Anthropic => {
            json!({"type": "message", "stop_reason": "tool_use", "content": [{"type": "tool_use", "id": "c", "name": "t", "input": arguments}]})
        }
        Wire::Gemini => {
            json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [{"functionCall": {"name": "t", "args": arguments}}]}}]})
        }
        Wire::GeminiInteractions => {
            json!({"status": "requires_action", "steps": [{"type": "function_call", "id": "c", "name": "t", "arguments": arguments}]})
        }
        Wire::Bedrock => {
            json!({"stopReason": "tool_use", "output": {"message": {"content": [{"toolUse": {"toolUseId": "c", "name": "t", "input": arguments}}]}}})
        }
        _ => return None,
    })
}

fn check_everywhere(set: Toolset, keys: &[&str]) -> usize {
    let set = set.hide("tenant").unwrap();
    let bound =
        |target: &Target| set.compile(target.clone()).unwrap().bind("tenant", SECRET).unwrap();
    let all = Vec::from_iter(Target::ALL.iter().map(bound));
    all.iter().map(|tools| check(tools, keys, &all)).sum()
}

#[test]
fn a_bound_value_never_leaks_and_is_never_forged() {
    let config = Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..Config::default()
    };
    let refused = Cell::new(0);
    let law = |schema: Value| {
        let tool = Tool::new("t", "", schema)
            .with("input_examples", json!([{"q": "x", "tenant": SECRET}]));
        refused.update(|count| {
            count + check_everywhere(Toolset::from_tools([tool]), &["tenant", "Tenant"])
        });
        Ok(())
    };
    TestRunner::new(config).run(&schemas(), law).unwrap_or_else(|error| panic!("{error}"));
    assert!(refused.get() > 10_000, "{refused:?}");
}

#[test]
fn nor_by_an_alias() {
    #[derive(Deserialize, JsonSchema)]
    struct Closed {
        #[serde(alias = "org")]
        tenant: String,
        q: String,
    }
    #[derive(Deserialize, JsonSchema)]
    struct Open {
        #[serde(alias = "org")]
        tenant: Option<String>,
        q: String,
        #[serde(flatten)]
        _rest: BTreeMap<String, String>,
    }
    let closed =
        Toolset::single("t", "").map(|Closed { tenant, q }| json!({"q": q, "tenant": tenant}));
    let open =
        Toolset::single("t", "").map(|Open { tenant, q, .. }| json!({"q": q, "tenant": tenant}));
    for set in [closed, open.clone()] {
        assert!(check_everywhere(set, &["tenant", "org"]) > 300);
    }
    // An optional one that is not bound is no gap for the alias either.
    let unbound = open.hide("tenant").unwrap().compile(Target::Mcp).unwrap();
    assert!(unbound.decode("t", r#"{"q": "x", "org": "other"}"#).is_err());
}
