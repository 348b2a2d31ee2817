//! Responses that are too large to be scanned in one pass, and long calls while they stream.

use serde_json::{Value, json};
use toolform::{Arena, ErrorKind, Target, Toolset};

use crate::calls::verdicts;
use crate::model::{Script, apis, compile, lines, plan, plan_arguments, tool, written};

#[test]
fn each_of_a_thousand_calls_gets_its_own_arguments() {
    for tools in apis().map(|target| compile(plan(), target)) {
        let all = Vec::from_iter((0..1000).map(|number| json!({"title": format!("{number:04}")})));
        let script = Script::calling(all.iter().map(|arguments| written(&tools, arguments)));
        let calls = tools.calls(&script.body(tools.target().wire())).unwrap();
        assert_eq!(verdicts(calls), Vec::from_iter(all.into_iter().map(Ok)), "{tools:?}");
    }
}

#[test]
fn arguments_that_the_parser_refuses_spoil_only_their_own_call() {
    let tools = compile(tool(&json!({"a": {}}), &[]), Target::Anthropic);
    let deep = format!(r#"{{"a":{}{}}}"#, "[".repeat(5000), "]".repeat(5000));
    for bad in [r#"{"a":1,"a":2}"#, r#"{"a":"\ud83d"}"#, r#"{"a":18446744073709551617}"#, &deep] {
        let name = tools.tools()[0].declared_name();
        let block = |id, input| {
            format!(r#"{{"type":"tool_use","id":"{id}","name":"{name}","input":{input}}}"#)
        };
        let blocks = [block("x", bad), block("y", r#"{"a":1}"#)].join(",");
        let body = format!(r#"{{"type":"message","content":[{blocks}],"stop_reason":"tool_use"}}"#);
        let found = verdicts(tools.calls_in(body.as_bytes()).unwrap());
        assert!(matches!(found[0], Err(kind) if kind != ErrorKind::Malformed), "{found:?}");
        assert_eq!(found[1], Ok(json!({"a": 1})));
    }
}

#[test]
fn a_set_without_values_still_gives_views_and_json() {
    let set = Toolset::from_tools([plan()]).without_values();
    let tools = set.compile(Target::OpenAiChatStrict).unwrap();
    let (name, text) = written(&compile(plan(), Target::OpenAiChatStrict), &plan_arguments());
    let call = tools.call("c", &name, &text);
    assert_eq!(call.json(), Ok(&plan_arguments()));
    assert_eq!(Arena::lend(|arena| call.view(arena).unwrap().to_value()), plan_arguments());
    assert!(tools.call("c", &name, r#"{"title": []}"#).arguments().is_err());
}

#[test]
fn a_long_partial_lags_by_under_a_hundredth_and_is_seldom_built() {
    let tools = compile(tool(&json!({"a": {"type": "string"}}), &[]), Target::OpenAiChat);
    let mut stream = tools.stream();
    let mut send = |text: &str| {
        let function = json!({"name": tools.tools()[0].declared_name(), "arguments": text});
        let delta = json!({"tool_calls": [{"index": 0, "id": "c", "function": function}]});
        stream.push_event(&json!({"choices": [{"delta": delta}]})).unwrap();
        stream.partial(0).unwrap().peek("/a").and_then(Value::as_str).unwrap().len()
    };
    send(r#"{"a": ""#);
    let mut shown = Vec::new();
    for sent in (20..=100_000).step_by(20) {
        let length = send(&"x".repeat(20));
        assert!(
            length == sent || (sent > 4000 && 100 * (sent - length) < sent),
            "{length} of {sent}"
        );
        shown.push(length);
    }
    shown.dedup();
    assert!(shown.len() < 700, "{}", shown.len());
    assert_eq!(send(r#"y"}"#), 100_001);
}

#[test]
fn a_key_that_an_event_repeats_hides_no_fragment() {
    let tools = compile(tool(&json!({"p": {"type": "string"}}), &[]), Target::Bedrock);
    let events = Script::calling([("f", r#"{"p":"ab"}"#)]).events(tools.target().wire());
    let repeated = r#"{"metadata":{},"metadata":null,"contentBlockDelta""#;
    let stream = lines(&events).replace(r#"{"contentBlockDelta""#, repeated);
    assert_eq!(verdicts(tools.calls(&stream).unwrap()), [Ok(json!({"p": "ab"}))]);
}
