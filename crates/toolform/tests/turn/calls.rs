//! Calls out of a response.

use serde::Deserialize;
use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Calls, ErrorKind, ResponseError, Stop, Target, Tool, Toolset};

use crate::model::{Ending, Script, apis, compile, plan, plan_arguments, written};

pub(crate) fn verdicts(calls: Calls) -> Vec<Result<Value, ErrorKind>> {
    calls.map(|call| call.arguments().map_err(|error| error.kind())).collect()
}

#[test]
fn bad_calls_are_errors_in_their_place() {
    for target in apis() {
        let tools = compile(plan(), target);
        let (name, good) = written(&tools, &plan_arguments());
        let script = Script::calling([("fly", "{}"), (&name, &good), (&name, "{}")]);
        let calls = script.saying("One moment.").to(&tools);
        assert_eq!((calls.text(), calls.stop(), calls.len()), ("One moment.", &Stop::Finished, 3));
        assert_eq!(
            verdicts(calls),
            [Err(ErrorKind::UnknownTool), Ok(plan_arguments()), Err(ErrorKind::Invalid)]
        );
    }
}

#[test]
fn a_call_that_was_cut_off_or_refused_never_runs() {
    for target in apis() {
        // Interactions does not say that it was only the token limit.
        let is_unexplained = target == Target::GeminiInteractions;
        let first = if is_unexplained { Err(ErrorKind::CutOff) } else { Ok(plan_arguments()) };
        let tools = compile(plan(), target);
        let script = Script::calling(vec![written(&tools, &plan_arguments()); 2]);
        assert_eq!(
            verdicts(script.clone().ending(Ending::CutOff).to(&tools)),
            [first, Err(ErrorKind::CutOff)],
            "{tools:?}"
        );
        assert_eq!(
            verdicts(script.ending(Ending::Refused).to(&tools)),
            [Err(ErrorKind::Refused), Err(ErrorKind::Refused)]
        );
    }
}

#[test]
fn a_call_knows_its_source_and_its_original_name() {
    let tools = Toolset::from_tools([plan()]).prefixed("diary").compile(Target::Anthropic).unwrap();
    let call = Script::calling([written(&tools, &plan_arguments())]).to(&tools).next().unwrap();
    assert_eq!(
        (call.id(), call.name(), call.source(), call.original_name()),
        ("c0", "diary_week.plan", Some("diary"), "week.plan")
    );
}

#[test]
fn a_response_may_be_json_text_or_bytes() {
    let tools = compile(plan(), Target::Gemini);
    let text = Script::calling([written(&tools, &plan_arguments())]).body(Wire::Gemini).to_string();
    assert_eq!(verdicts(tools.calls(&text).unwrap()), [Ok(plan_arguments())]);
    assert_eq!(verdicts(tools.calls_in(text.as_bytes()).unwrap()), [Ok(plan_arguments())]);
    assert!(tools.calls(text.as_bytes()).unwrap_err().to_string().contains("`calls_in`"));
}

#[test]
fn a_providers_error_is_never_no_calls() {
    for target in apis() {
        let body = json!({"error": {"message": "Slow down.", "code": 429}});
        let error = compile(plan(), target).calls(&body).unwrap_err();
        assert!(
            matches!(error, ResponseError::Provider { message, .. } if message == "Slow down.")
        );
    }
}

#[test]
fn another_apis_response_is_named() {
    let script = Script::calling([("f", "{}")]);
    for target in apis() {
        let (expected, tools) = (target.wire(), compile(plan(), target));
        for found in apis().map(|other| other.wire()).filter(|found| *found != expected) {
            let wrong = ResponseError::WrongWire { expected, found };
            assert_eq!(tools.calls(&script.body(found)).unwrap_err(), wrong);
            assert_eq!(tools.stream().push(script.stream(found).as_bytes()), Err(wrong));
        }
    }
}

/// Argument text of the kinds that people have reported.
#[derive(Deserialize)]
struct Reported {
    tools: Vec<Tool>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    tool: String,
    called: Option<String>,
    arguments: String,
    expect: Expected,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Expected {
    Value(Value),
    /// Some words of the feedback.
    Error(String),
}

#[test]
fn reported_calls_are_repaired_or_refused() {
    let reported: Reported = serde_json::from_str(include_str!("reported_calls.json")).unwrap();
    for Case { id, tool, called, arguments, expect } in &reported.cases {
        let definition = reported.tools.iter().find(|known| known.name() == tool).unwrap();
        for target in [Target::OpenAiChat, Target::OpenAiChatStrict, Target::OpenAiResponses] {
            let tools = compile(definition.clone(), target.clone());
            let script = Script::calling([(called.as_ref().unwrap_or(tool), arguments)]);
            match (script.to(&tools).next().unwrap().arguments(), expect) {
                (Ok(value), Expected::Value(expected)) => assert_eq!(&value, expected, "{id}"),
                (Err(error), Expected::Error(words)) => {
                    assert!(error.to_string().contains(words), "{id} on {target}: {error}");
                }
                (outcome, _) => panic!("{id} on {target}: {outcome:?}"),
            }
        }
    }
}
