//! What another language's validator and framework need.

use serde_json::{Value, json};
use toolform::{Arena, Call, ErrorKind, Problem, Step, Stop, Target, Tool, Toolset};

use crate::{calls, object, set_of};

fn jars() -> Toolset {
    let jars = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    set_of(object(json!({"jars": jars, "tenant": {"type": "string", "minLength": 2}})))
}

fn problem(keys: &[&str]) -> Problem {
    Problem::custom(keys.iter().map(|key| Step::Key((*key).into())).collect(), "no")
}

fn feedback(call: &Call, keys: &[&str]) -> String {
    call.view(&Arena::new()).unwrap().refuse([problem(keys)]).to_string()
}

#[test]
fn a_refusal_is_in_the_shape_that_the_model_sees() {
    let strict = jars().compile(Target::AnthropicStrict).unwrap();
    let written = json!({"arguments": {"jars": [{"key": "a", "value": 1}]}});
    let call = calls(&strict, &[("t", written)]).next().unwrap();
    assert_eq!(feedback(&call, &["jars", "a"]), "Invalid arguments: arguments.jars[0].value: no");

    let plain = jars().compile(Target::Anthropic).unwrap();
    let turn = calls(&plain, &[("t", json!({"jars": {"a": 1}}))]).turn();
    let resumed = strict.resume(&turn).next().unwrap();
    assert_eq!(feedback(&resumed, &["jars", "a"]), "Invalid arguments: jars[0].value: no");
}

#[test]
fn a_refusal_that_may_tell_of_a_bound_value_is_the_applications() {
    let tools = jars().hide("tenant").unwrap().compile(Target::Anthropic).unwrap();
    let (tools, arena) = (tools.bind("tenant", "acme").unwrap(), Arena::new());
    let view = tools.decode_in(&arena, "t", "{}").unwrap().value;
    let quoting = Problem::custom(problem(&["jars"]).path, "acme has none");
    assert_eq!(view.refuse([quoting]).to_string(), "Invalid arguments: jars: … has none");
    for keys in [&[][..], &["tenant"]] {
        assert_eq!(view.refuse([problem(&["jars"]), problem(keys)]).kind(), ErrorKind::Binding);
    }
}

#[test]
fn a_call_is_bound_after_it_is_read_and_a_bad_one_stays_bad() {
    let tools = jars().hide("tenant").unwrap().compile(Target::Anthropic).unwrap();
    let written = [("t", json!({"jars": {"a": "1"}})), ("t", json!({"tenant": "globex"}))];
    let [good, forged] = <[Call; 2]>::try_from(Vec::from_iter(calls(&tools, &written))).unwrap();

    let refused = good.bind("tenant", "x").unwrap();
    assert_eq!(refused.arguments().unwrap_err().kind(), ErrorKind::Binding);
    let bound = refused.bind("tenant", "acme").unwrap();
    assert_eq!(bound.arguments().unwrap(), json!({"jars": {"a": 1}, "tenant": "acme"}));
    assert_eq!((bound.json().unwrap(), bound.repairs().len()), (&json!({"jars": {"a": 1}}), 1));

    let forged = forged.bind("tenant", "acme").unwrap();
    assert_eq!(forged.arguments().unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(tools.messages([bound.reply("Done."), forged.reject("No.")]).len(), 2);
    assert!(good.bind("tennant", "acme").is_err());
}

#[test]
fn only_titles_that_respell_a_name_are_dropped() {
    let schema = |made_up: &dyn Fn(&str) -> Value| {
        json!({
            "title": "Order",
            "properties": {"due_on": made_up("Due On"), "title": {"title": "Heading"}},
            "$defs": {"Page_int_": made_up("Page[int]")},
            "default": {"properties": {"a": {"title": "A"}}},
        })
    };
    let tool = Tool::new("t", "", schema(&|title| json!({"title": title})));
    assert_eq!(*tool.without_made_up_titles().input_schema(), schema(&|_| json!({})));
}

#[test]
fn only_a_listed_reason_is_finished() {
    for reason in ["STOP", "eos", "tool_call", "completed", "end_turn"] {
        assert_eq!(Stop::of_reason(reason), Stop::Finished);
    }
    for reason in ["length", "MAX_TOKENS", "incomplete", "error", "new", ""] {
        assert_eq!(Stop::of_reason(reason), Stop::CutOff);
    }
}
