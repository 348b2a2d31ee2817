//! What fuzzing and the constrained decoder have found.

use std::collections::BTreeSet;

use serde_json::json;
use toolform::{ErrorKind, Target, Toolset};

use crate::{holding, probe};

/// The targets that need a type on every node, and so read `properties` alone as an object.
const TYPED: [&str; 10] = [
    "openai-chat-strict",
    "openai-responses-strict",
    "anthropic-strict",
    "gemini-openapi",
    "bedrock-strict",
    "xai",
    "deepseek-strict",
    "moonshot",
    "ollama",
    "llama-cpp",
];

/// `encode` refuses the arguments for exactly the targets named in `refusing`. What it writes for
/// the others comes back the same.
fn assert_intact_except(refusing: &[&str], tools: &Toolset, arguments: &serde_json::Value) {
    let mut refused = Vec::new();
    for target in Target::ALL {
        let tools = tools.compile(target.clone()).expect("the tool is usable");
        match tools.tools()[0].encode(arguments) {
            Ok(wire) => {
                let back = tools.decode_value("probe", &wire).map(|decoded| decoded.value);
                assert_eq!(back.as_ref(), Ok(arguments), "{target}");
            }
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::NotEncodable, "{target}: {error}");
                refused.push(target.name());
            }
        }
    }
    assert_eq!(BTreeSet::from_iter(refused), refusing.iter().copied().collect(), "{arguments}");
}

#[test]
fn a_null_where_an_object_is_only_implied_is_not_lost() {
    let schema = json!({"type": "object", "properties": {"v": {"properties": {"a": {}}}}});
    assert_intact_except(&TYPED, &probe(schema), &json!({"v": null}));
}

#[test]
fn a_whole_float_past_64_bits_is_not_encoded_as_an_integer() {
    let (tools, all) =
        (probe(holding(json!({"type": "integer"}), [])), Target::ALL.iter().map(Target::name));
    assert_intact_except(&Vec::from_iter(all), &tools, &json!({"v": 2e19}));
    assert_intact_except(&[], &tools, &json!({"v": 2}));
}

#[test]
fn space_that_json_does_not_know_is_not_dropped_in_silence() {
    let tools = probe(json!({"type": "object"})).compile(Target::Mcp).unwrap();
    for text in ["\u{c}{}", "{}\u{b}", "\u{a0}{}"] {
        assert!(!tools.decode("probe", text).is_ok_and(|it| it.repairs.is_empty()), "{text:?}");
    }
}

#[test]
fn feedback_on_a_missing_property_does_not_ask_for_its_absence() {
    let properties = json!({"a": {"type": "string"}, "b": {"type": "string"}});
    let schema = json!({"type": "object", "properties": properties, "if": {"required": ["a"]}, "then": {"required": ["b"]}});
    let tools = probe(schema).compile(Target::DeepSeekStrict).unwrap();
    let error = tools.decode("probe", r#"{"a": "x", "b": {"as_null": "null"}}"#).unwrap_err();
    assert_eq!(error.problems()[0].path.pointer(), "/b", "{error}");
}

#[test]
fn a_value_that_only_an_implied_array_admits_is_not_put_into_another_branch() {
    let schema = json!({
        "additionalProperties": {}, "prefixItems": [{}, {}],
        "anyOf": [{}, {"properties": {"key": {"type": "null"}, "$top": {}}}],
    });
    let refusing = [&TYPED[..], &["anthropic", "bedrock", "bedrock-nova"]].concat();
    for arguments in [json!({"other_properties": "b", "key": "true"}), json!({"$top": 1, "key": 1})]
    {
        assert_intact_except(&refusing, &probe(schema.clone()), &arguments);
    }
}

#[test]
fn matching_property_names_against_patterns_shares_one_budget() {
    let names = (0..1_000).map(|number| (format!("{}!{number}", "a".repeat(40)), json!({})));
    let schema = json!({
        "properties": serde_json::Map::from_iter(names), "patternProperties": {"^(?=a)(a+)+$": {}},
    });
    let error = probe(schema).compile(Target::Mcp).unwrap_err();
    assert_eq!(error.errors[0].note.rule, toolform::Rule::OverLimit);
}

#[test]
fn a_stream_ends_by_showing_what_was_written_in_the_authors_shape() {
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let tools = probe(holding(map, [])).compile(Target::OpenAiChatStrict).unwrap();
    let arguments = json!({"v": {"a": 1}});
    let function = json!({"name": "probe", "arguments": arguments.to_string()});
    let calls = json!([{"index": 0, "id": "c", "function": function}]);
    let mut stream = tools.stream();
    stream.push_event(&json!({"choices": [{"index": 0, "delta": {"tool_calls": calls}}]})).unwrap();
    assert_eq!(stream.partial(0).unwrap().peek(""), Some(&arguments));
}
