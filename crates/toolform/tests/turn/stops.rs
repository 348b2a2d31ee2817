//! A call runs only under a stop reason that is known to be good, and no turn ends early.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Calls, ErrorKind, Event, ResponseError, Stop, Target};

use crate::model::{Ending, Script, apis, lenient, lines, runnable};

const PATH: &str = r#"{"path":"/x"}"#;

/// A body, or a stream's last event, with another reason in the place of its own.
fn with_reason(mut last: Value, wire: Wire, reason: &str) -> Value {
    let places: &[&str] = match wire {
        Wire::OpenAiChat => &["/choices/0/finish_reason"],
        Wire::OpenAiResponses => &["/status", "/response/status"],
        Wire::Anthropic => &["/stop_reason", "/delta/stop_reason"],
        Wire::Gemini => &["/candidates/0/finishReason"],
        Wire::GeminiInteractions => &["/status", "/interaction/status"],
        _ => &["/stopReason", "/messageStop/stopReason"],
    };
    let place = places.iter().find(|place| last.pointer(place).is_some()).unwrap();
    *last.pointer_mut(place).unwrap() = reason.into();
    last
}

/// The reasons under which a call may run, the token limit's included. Written apart from the readers.
fn is_listed(wire: Wire, reason: &str) -> bool {
    let listed = match wire {
        Wire::OpenAiChat => {
            "stop tool_calls function_call stop_sequence end_turn tool_use eos eos_token \
             length model_length max_tokens max_output_tokens"
        }
        Wire::OpenAiResponses => "completed",
        Wire::Gemini => "stop 1 max_tokens 2",
        Wire::GeminiInteractions => "completed requires_action",
        _ => "end_turn tool_use stop_sequence max_tokens model_context_window_exceeded",
    };
    listed.split(' ').any(|word| word.eq_ignore_ascii_case(reason))
}

fn any_reason() -> impl Strategy<Value = String> {
    let real = "sensitive network_error repetition abort error cancelled queued in_progress incomplete \
                pause_turn compaction server_timeout refusal content_filter OTHER CONTINUATION NO_IMAGE \
                guardrail_intervened COMPLETE stop STOP end_turn tool_calls completed 0 5 null \
                budget_exceeded requires_continuation idle failed";
    prop_oneof![select(real.split(' ').map(String::from).collect::<Vec<_>>()), "[a-zA-Z_ ]{1,12}"]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_unlisted_reason_runs_no_call_and_is_no_answer(
        target in select(apis().collect::<Vec<_>>()),
        reason in any_reason(),
        arguments in prop::collection::vec(select(vec![PATH, "{}", ""]), 0..3),
    ) {
        let (wire, tools) = (target.wire(), lenient(target));
        prop_assume!(!is_listed(wire, &reason));
        let script = Script::calling(arguments.iter().map(|text| ("f", *text))).saying("Done.");
        let mut events = script.events(wire);
        let last = with_reason(events.pop().unwrap(), wire, &reason);
        events.push(last);
        let body = with_reason(script.body(wire), wire, &reason).to_string();
        for response in [body, lines(&events), lines(&events) + "data: [DONE]\n"] {
            if let Ok(calls) = tools.calls(&response) {
                prop_assert_ne!(calls.is_final(), Ok(true), "{}", response);
                prop_assert_eq!(runnable(calls), [] as [Value; 0], "{}", response);
            }
        }
    }
}

#[test]
fn a_good_reason_runs_every_call_or_is_the_answer() {
    for target in [Target::OpenAiChat, Target::OpenAiResponses, Target::Anthropic, Target::Gemini] {
        let tools = lenient(target);
        let calls = Script::calling([("f", PATH), ("f", "{}")]).to(&tools);
        assert_eq!((calls.is_final(), runnable(calls).len()), (Ok(false), 2));
        assert_eq!(Script::default().saying("Done.").to(&tools).is_final(), Ok(true));
        let error = |ending| Script::default().ending(ending).to(&tools).is_final().unwrap_err();
        assert_eq!(error(Ending::CutOff).kind(), ErrorKind::CutOff);
        assert_eq!(error(Ending::Refused).kind(), ErrorKind::Refused);
    }
}

#[test]
fn a_body_with_no_reason_runs_nothing_where_the_api_always_gives_one() {
    for (target, key) in [
        (Target::Anthropic, "stop_reason"),
        (Target::Gemini, "finishReason"),
        (Target::Bedrock, "stopReason"),
    ] {
        let body = Script::calling([("f", PATH)]).body(target.wire()).to_string();
        let calls = lenient(target).calls(&body.replace(key, "other")).unwrap();
        assert_eq!((calls.stop().clone(), calls.len(), runnable(calls)), (Stop::CutOff, 1, vec![]));
    }
}

#[test]
fn the_feedback_names_an_unknown_reason() {
    let body = Script::calling([("f", PATH)]).body(Wire::OpenAiChat);
    let body = with_reason(body, Wire::OpenAiChat, "network_error");
    let mut calls = lenient(Target::OpenAiChat).calls(&body).unwrap();
    let feedback = calls.next().unwrap().arguments().unwrap_err();
    assert!(feedback.to_string().contains("network_error"), "{feedback}");
}

#[test]
fn a_gateways_native_reason_has_to_be_good_too() {
    let tools = lenient(Target::OpenAiChat);
    for (native, runs) in [
        ("completed", 1),
        ("STOP", 1),
        ("max_output_tokens", 0),
        ("SAFETY", 0),
        ("MALFORMED_FUNCTION_CALL", 0),
        ("novel", 0),
    ] {
        let mut body = Script::calling([("f", "")]).body(Wire::OpenAiChat);
        body["choices"][0]["native_finish_reason"] = native.into();
        assert_eq!(runnable(tools.calls(&body).unwrap()).len(), runs, "{native}");
    }
}

#[test]
fn a_bad_reason_after_a_good_one_has_the_last_word() {
    let mut events = Script::calling([("f", PATH)]).events(Wire::OpenAiChat);
    events.push(json!({"choices": [{"delta": {}, "finish_reason": "content_filter"}]}));
    assert!(runnable(lenient(Target::OpenAiChat).calls(&lines(&events)).unwrap()).is_empty());
}

#[test]
fn arguments_that_go_on_after_the_reason_fail_their_call() {
    let mut events = Script::calling([("f", "{}")]).events(Wire::OpenAiChat);
    let late = json!({"index": 0, "function": {"arguments": PATH}});
    events.push(json!({"choices": [{"delta": {"tool_calls": [late]}, "finish_reason": "stop"}]}));
    assert!(runnable(lenient(Target::OpenAiChat).calls(&lines(&events)).unwrap()).is_empty());
}

#[test]
fn geminis_reason_may_be_in_lower_case_or_a_number() {
    for (reason, runs) in [(json!("stop"), 1), (json!(1), 1), (json!(2), 0), (json!(9), 0)] {
        let mut body = Script::calling([("f", PATH)]).body(Wire::Gemini);
        body["candidates"][0]["finishReason"] = reason;
        assert_eq!(runnable(lenient(Target::Gemini).calls(&body).unwrap()).len(), runs);
    }
}

#[test]
fn a_realtime_response_is_held_to_its_last_event() {
    let script = Script::calling([("f", PATH)]);
    for (status, reason, runs) in
        [("completed", None, 1), ("incomplete", Some("content_filter"), 0), ("cancelled", None, 0)]
    {
        let mut events = script.events(Wire::OpenAiResponses);
        let response = json!({"status": status, "status_details": {"reason": reason}});
        *events.last_mut().unwrap() = json!({"type": "response.done", "response": response});
        let calls = lenient(Target::OpenAiResponses).calls(&lines(&events)).unwrap();
        assert_eq!(runnable(calls).len(), runs, "{status}");
    }
}

#[test]
fn a_queued_response_is_not_a_turn() {
    let body = json!({"object": "response", "status": "queued", "output": []});
    let error = lenient(Target::OpenAiResponses).calls(&body).unwrap_err();
    assert_eq!(error, ResponseError::Pending { status: "queued".into() });
}

#[test]
fn an_error_inside_a_stream_is_the_providers() {
    let half = r#"data: {"choices":[{"delta":{"content":"half an ans"}}]}"#;
    for error in [
        r#"error: {"code":500,"message":"No luck."}"#,
        "error: No luck.",
        "event: error\ndata: No luck.",
        "event: error\ndata: {\"type\":\"upstream\",\"message\":\"No luck.\"}",
        r#"data: {"choices":[],"x_groq":{"error":"No luck."}}"#,
        r#"data: {"type":"failure","error":{"message":"No luck."}}"#,
    ] {
        let stream = format!("{half}\n\n{error}\n\ndata: [DONE]\n\n");
        let outcome = lenient(Target::OpenAiChat).calls(&stream);
        assert!(
            matches!(&outcome, Err(ResponseError::Provider { message, .. }) if message == "No luck."),
            "{error}: {outcome:?}"
        );
    }
}

#[test]
fn an_api_that_is_not_read_is_named() {
    let call = json!({"id": "c", "type": "function", "function": {"name": "f", "arguments": ""}});
    for (body, name) in [
        (json!({"finish_reason": "MAX_TOKENS", "message": {"tool_calls": [call]}}), "Cohere"),
        (json!({"choices": [{"text": "Hi.", "finish_reason": "stop"}]}), "older Completions"),
        (json!({"status": "completed", "outputs": []}), "older form of Gemini's Interactions"),
        (json!({"toolCall": {"functionCalls": [{"name": "f"}]}}), "Gemini Live"),
        (json!({"response": "Hi.", "done": true}), "Ollama"),
    ] {
        for tools in apis().map(lenient) {
            let error = tools.calls(&body).unwrap_err().to_string();
            assert!(error.contains(name), "{error}");
        }
    }
}

#[test]
fn a_second_choice_is_an_error_and_each_can_be_read_alone() {
    for (target, key) in [(Target::OpenAiChat, "choices"), (Target::Gemini, "candidates")] {
        let first = Script::calling([("f", PATH)]).body(target.wire());
        let mut second = first.clone();
        second[key][0]["index"] = 1.into();
        let both = json!({key: [first[key][0], second[key][0]]});
        let tools = lenient(target);
        for response in [both.to_string(), lines(&[first, second.clone()])] {
            assert_eq!(tools.calls(&response).unwrap_err(), ResponseError::SeveralChoices);
        }
        assert_eq!(runnable(tools.calls(&second).unwrap()).len(), 1);
    }
}

#[test]
fn a_second_response_is_read_or_refused_and_never_dropped() {
    for tools in apis().map(lenient) {
        let wire = tools.target().wire();
        let [first, second] = [PATH, r#"{"path":"/y"}"#].map(|text| Script::calling([("f", text)]));
        for response in [
            lines(&[first.body(wire), second.body(wire)]),
            first.stream(wire) + "data: [DONE]\n\n" + &second.stream(wire),
            first.stream(wire) + &lines(&[second.body(wire)]),
        ] {
            match tools.calls(&response) {
                Ok(calls) => assert_eq!(calls.len(), 2, "{response}"),
                Err(error) => assert_eq!(error, ResponseError::SeveralResponses, "{response}"),
            }
        }
    }
}

fn message(content: &Value, reason: &str) -> Calls {
    let body = json!({"type": "message", "content": content, "stop_reason": reason});
    lenient(Target::Anthropic).calls(&body).unwrap()
}

fn tool_use(id: &str, path: &str) -> Value {
    json!({"type": "tool_use", "id": id, "name": "f", "input": {"path": path}})
}

#[test]
fn a_paused_turn_is_no_answer_and_goes_back_as_it_is() {
    let search = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
    let text = json!({"type": "text", "text": "{}"});
    for reason in ["pause_turn", "compaction"] {
        for content in [json!([text, search]), json!([text, tool_use("t", "/x"), search])] {
            let calls = message(&content, reason);
            assert_eq!((calls.stop(), calls.is_final()), (&Stop::Paused, Ok(false)));
            assert_eq!(calls.answer::<Value>().unwrap_err().kind(), ErrorKind::Unfinished);
            let messages = lenient(Target::Anthropic).render(&calls.turn());
            assert_eq!(messages, [json!({"role": "assistant", "content": content})]);
            assert!(runnable(calls).is_empty());
        }
    }
}

#[test]
fn commentary_alone_is_a_pause() {
    let said = |phase| json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": "Hm."}]});
    let is_final = |output: Value| {
        let body = json!({"status": "completed", "output": output});
        lenient(Target::OpenAiResponses).calls(&body).unwrap().is_final()
    };
    assert_eq!(is_final(json!([said("commentary")])), Ok(false));
    assert_eq!(is_final(json!([said("commentary"), said("final_answer")])), Ok(true));
}

#[test]
fn what_came_before_a_fallback_neither_runs_nor_goes_back() {
    let thought = |text| json!({"type": "thinking", "thinking": text, "signature": "c2ln"});
    let search = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
    let (text, fallback) = (json!({"type": "text", "text": "Let me"}), json!({"type": "fallback"}));
    let (declined, served) = (tool_use("t1", "/declined"), tool_use("t2", "/served"));
    let content = [
        thought("a"),
        text.clone(),
        declined,
        search,
        fallback.clone(),
        thought("b"),
        served.clone(),
    ];
    let tools = lenient(Target::Anthropic);

    let mut stream = tools.stream();
    let mut events = Vec::new();
    for (index, block) in content.iter().enumerate() {
        let start = json!({"type": "content_block_start", "index": index, "content_block": block});
        let stop = json!({"type": "content_block_stop", "index": index});
        events.extend(stream.push(lines(&[start, stop]).as_bytes()).unwrap());
    }
    let end = json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}});
    assert_eq!(stream.push_event(&end).unwrap(), [Event::Finished { call: 1 }]);
    assert!(events.contains(&Event::Withdrawn { call: 0 }) && stream.arguments(0).is_none());

    for calls in [stream.finish().unwrap(), message(&json!(content), "tool_use")] {
        let messages = tools.render(&calls.turn());
        assert_eq!(messages[0]["content"], json!([text, fallback, thought("b"), served]));
        assert_eq!(messages[1]["content"].as_array().unwrap().len(), 1);
        assert_eq!((calls.len(), runnable(calls)), (1, vec![json!({"path": "/served"})]));
    }
}

#[test]
fn an_incomplete_block_is_no_part_of_the_message() {
    let block = |text: &str, incomplete: bool| {
        let text = json!({"type": "text", "text": text});
        lines(&[
            json!({"type": "content_block_start", "index": 0, "content_block": text}),
            json!({"type": "content_block_stop", "index": 0, "incomplete": incomplete}),
        ])
    };
    let end = lines(&[json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}})]);
    let tools = lenient(Target::Anthropic);
    let calls = tools.calls(&(block("{\"a\": 4", true) + &block("{}", false) + &end)).unwrap();
    assert_eq!(calls.text(), "{}");
    assert!(!json!(tools.render(&calls.turn())).to_string().contains('4'));

    let half = json!({"type": "tool_use", "id": "t2", "name": "f", "partial_json": "{\"pa"});
    let body = json!({"content": [tool_use("t1", "/x")], "stop_reason": "max_tokens", "incomplete_content": [half]});
    let calls = tools.calls(&body).unwrap();
    assert_eq!((calls.len(), runnable(calls)), (2, vec![json!({"path": "/x"})]));
}

#[test]
fn a_providers_complaint_about_a_call_is_feedback_for_another_try() {
    let groq = |attempt: &str| json!({"error": {"code": "tool_use_failed", "message": "Bad path.", "failed_generation": attempt}});
    let gemini = json!({"finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": "Bad path."});
    for (target, body, answerer) in [
        (Target::OpenAiChat, groq(r#"{"name": "f", "arguments": {"path": "/x"}}"#), "tool"),
        (Target::OpenAiChat, groq("<function=f>"), "user"),
        (Target::Gemini, json!({"candidates": [gemini]}), "user"),
    ] {
        let tools = lenient(target);
        let calls = tools.calls(&body).unwrap();
        assert!(matches!(calls.stop(), Stop::Malformed(_)) && calls.is_final() == Ok(false));
        let messages = tools.messages(calls.map(|call| call.reject(call.arguments().unwrap_err())));
        assert_eq!((messages.len(), &messages[1]["role"]), (2, &json!(answerer)));
        assert!(messages[1].to_string().contains("Bad path."));
    }
}

#[test]
fn a_reason_that_promises_a_call_is_no_answer_without_one() {
    let calls = message(&json!([{"type": "text", "text": "Let me look."}]), "tool_use");
    assert!(matches!(calls.stop(), Stop::Malformed(_)) && calls.is_final() == Ok(false));
}
