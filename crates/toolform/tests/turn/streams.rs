//! Responses while they stream.

use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Compiled, ErrorKind, Event, Target};

use crate::calls::verdicts;
use crate::model::{Ending, Script, apis, compile, plan, plan_arguments, tool, written};

/// Each state that the partial arguments go through.
fn partials(tools: &Compiled, arguments: &Value) -> Vec<Value> {
    let mut stream = tools.stream();
    let mut states = Vec::new();
    for event in Script::calling([written(tools, arguments)]).events(tools.target().wire()) {
        stream.push_event(&event).expect("a good event");
        states.extend(stream.partial(0).map(|partial| json!(partial)));
    }
    states.dedup();
    states
}

/// Whether `whole` can be reached from `part` by adding to its strings, lists and objects.
fn grows_into(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::String(part), Value::String(whole)) => whole.starts_with(part),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() <= whole.len() && part.iter().zip(whole).all(|(a, b)| grows_into(a, b))
        }
        (Value::Object(part), Value::Object(whole)) => {
            part.iter().all(|(key, a)| whole.get(key).is_some_and(|b| grows_into(a, b)))
        }
        _ => part == whole,
    }
}

#[test]
fn events_come_in_order_under_the_authors_name() {
    for tools in apis().map(|target| compile(plan(), target)) {
        let script = Script::calling(vec![written(&tools, &plan_arguments()); 2]);
        let mut events =
            tools.stream().push(script.stream(tools.target().wire()).as_bytes()).unwrap();
        events.dedup();
        let started = |call| Event::Started { call, name: "week.plan".to_owned() };
        assert_eq!(
            events,
            [
                started(0),
                Event::Arguments { call: 0 },
                started(1),
                Event::Arguments { call: 1 },
                Event::Finished { call: 0 },
                Event::Finished { call: 1 },
            ]
        );
    }
}

#[test]
fn text_is_an_event() {
    let chunk = json!({"choices": [{"delta": {"content": "Hel"}}]});
    let events = compile(plan(), Target::OpenAiChat).stream().push_event(&chunk);
    assert_eq!(events.unwrap(), [Event::Text("Hel".to_owned())]);
}

#[test]
fn partial_arguments_are_in_the_authors_shape_and_hold_back_numbers() {
    let arguments = json!({"title": "ab", "hours": {"mon": 125}, "span": [10, "f"]});
    for target in [Target::Anthropic, Target::OpenAiChatStrict] {
        assert_eq!(
            json!(partials(&compile(plan(), target), &arguments)),
            json!([
                {},
                {"title": ""},
                {"title": "a"},
                {"title": "ab"},
                {"title": "ab", "hours": {}},
                {"title": "ab", "hours": {"mon": 125}},
                {"title": "ab", "hours": {"mon": 125}, "span": []},
                {"title": "ab", "hours": {"mon": 125}, "span": [10]},
                {"title": "ab", "hours": {"mon": 125}, "span": [10, ""]},
                arguments,
            ])
        );
    }
}

#[test]
fn a_partial_never_shows_what_the_call_will_not_hold() {
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let properties = json!({
        "free": {"type": "object"},
        "any": {},
        "either": {"anyOf": [map, {"type": "array", "items": map}]},
        "note": {"type": ["string", "null"]},
        "date": {"type": ["string", "null"]},
    });
    let arguments = json!({
        "free": {"a": [12, "é\"😀"]}, "any": {"b": 345}, "either": [{"c": 67}], "date": null,
    });
    for tools in apis().map(|target| compile(tool(&properties, &[]), target)) {
        let states = partials(&tools, &arguments);
        assert_eq!(states.last(), Some(&arguments), "{tools:?}");
        for state in states {
            assert!(grows_into(&state, &arguments), "{state} on {tools:?}");
        }
    }
}

#[test]
fn arguments_wait_for_the_reason_that_the_model_stopped() {
    for tools in apis().map(|target| compile(plan(), target)) {
        let script = Script::calling([written(&tools, &plan_arguments())]);
        for (ending, expected) in
            [(Ending::Finished, Ok(plan_arguments())), (Ending::Refused, Err(ErrorKind::Refused))]
        {
            let mut stream = tools.stream();
            for event in script.clone().ending(ending).events(tools.target().wire()) {
                assert_eq!(stream.arguments(0), None);
                stream.push_event(&event).unwrap();
            }
            assert_eq!(stream.arguments(0).unwrap().map_err(|error| error.kind()), expected);
            assert_eq!(verdicts(stream.finish().unwrap()), [expected]);
        }
    }
}

#[test]
fn a_stream_that_ends_early_runs_nothing() {
    for tools in apis().map(|target| compile(plan(), target)) {
        let script = Script::calling([written(&tools, &json!({"title": "a"}))]);
        let events = script.events(tools.target().wire());
        // The Responses API vouches for each call with an event of its own.
        let vouched = usize::from(tools.target().wire() == Wire::OpenAiResponses);
        for end in 1..events.len() - vouched {
            let mut stream = tools.stream();
            events[..end].iter().for_each(|event| drop(stream.push_event(event).unwrap()));
            assert_eq!(
                verdicts(stream.finish().unwrap()),
                [Err(ErrorKind::CutOff)],
                "{tools:?} at {end}"
            );
        }
    }
}

#[test]
fn a_broken_event_costs_only_its_own_call() {
    let tools = compile(plan(), Target::Anthropic);
    let script = Script::calling(vec![written(&tools, &plan_arguments()); 2]);
    let stream = script.stream(Wire::Anthropic).replacen(r#""Z"}}"#, r#""Z"#, 1);
    let stream = format!("data: {{\"type\": \"novelty\"}}\n\n{stream}");
    assert_eq!(
        verdicts(tools.calls(&stream).unwrap()),
        [Err(ErrorKind::Malformed), Ok(plan_arguments())]
    );
}
