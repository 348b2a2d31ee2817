//! Ids, SDKs' dumps and split characters on their way back to a provider.

use std::collections::HashSet;

use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Content, Output, Target};

use crate::model::{Script, apis, as_response, compile, lenient, lines, plan, plan_arguments};
use crate::model::{runnable, written};

#[test]
fn an_id_goes_back_to_its_own_api_as_it_came() {
    let id = format!("call.{}__thought__c2ln+/==", "x".repeat(60));
    for tools in apis().filter(|target| *target != Target::Mistral).map(lenient) {
        let body = Script::calling([("f", "{}")]).body(tools.target().wire()).to_string();
        let calls = tools.calls(&body.replace("c0", &id)).unwrap();
        assert_eq!(json!(tools.render(&calls.turn())).to_string().matches(&id).count(), 2);
    }
}

#[test]
fn two_turns_that_say_the_same_never_share_an_id() {
    let chat = lenient(Target::OpenAiChat);
    let mut body = Script::calling([("f", "{}")]).body(Wire::OpenAiChat);
    body["id"] = "the-same".into();
    for tools in [Target::Anthropic, Target::Bedrock, Target::OpenAiResponses].map(lenient) {
        let id = |_| {
            let turn = chat.calls(&body).unwrap().turn();
            let messages = tools.render(&turn);
            assert_eq!(tools.render(&serde_json::from_value(json!(turn)).unwrap()), messages);
            let mut moved = tools.calls(&as_response(tools.target().wire(), &messages)).unwrap();
            moved.next().unwrap().id().to_owned()
        };
        assert_eq!((0..20).map(id).collect::<HashSet<_>>().len(), 20);
    }
    let nameless = json!({"choices": [{"message": {"tool_calls": [{"function": {"name": "f"}}]}}]});
    let id = |_| chat.calls(&nameless).unwrap().next().unwrap().id().to_owned();
    assert_eq!((0..20).map(id).collect::<HashSet<_>>().len(), 20);
}

#[test]
fn a_call_to_a_tool_that_the_set_lacks_is_in_the_authors_shape() {
    let from = compile(plan(), Target::OpenAiChatStrict);
    let turn = Script::calling([written(&from, &plan_arguments())]).to(&from).turn();
    let block = &lenient(Target::Anthropic).render(&turn)[0]["content"][0];
    assert_eq!((&block["name"], &block["input"]), (&json!("week_plan"), &plan_arguments()));
}

#[test]
fn a_surrogate_pair_is_joined_across_two_deltas() {
    // The script streams a character at a time, so each stand-in gets a delta of its own.
    let split = |text: String| text.replace('<', r"\ud83d").replace('>', r"\ude00");
    for target in [Target::OpenAiChat, Target::Anthropic, Target::Bedrock] {
        let stream = Script::calling([("f", r#"{"path":"a<>"}"#)]).stream(target.wire());
        let calls = lenient(target).calls(&split(stream)).unwrap();
        assert_eq!((calls.len(), runnable(calls)), (1, vec![json!({"path": "a😀"})]));
    }
    let lone = Script::calling([("f", r#"{"path":"a<"}"#)]).stream(Wire::OpenAiChat);
    assert!(runnable(lenient(Target::OpenAiChat).calls(&split(lone)).unwrap()).is_empty());

    let delta =
        |text| json!({"choices": [{"delta": {"content": text, "reasoning_content": text}}]});
    let stream = split(lines(&[delta("a<"), delta(">b")])) + "data: [DONE]\n";
    let tools = lenient(Target::OpenAiChat);
    let expected = json!({"role": "assistant", "content": "a😀b", "reasoning_content": "a😀b"});
    assert_eq!(tools.render(&tools.calls(&stream).unwrap().turn()), [expected]);

    let piece =
        |text, more| json!({"jsonPath": "$.path", "stringValue": text, "willContinue": more});
    let call = json!({"name": "f", "partialArgs": [piece("a<", true), piece(">", false)]});
    let body = as_response(Wire::Gemini, &[json!({"parts": [{"functionCall": call}]})]);
    let calls = lenient(Target::Gemini).calls(&split(body.to_string())).unwrap();
    assert_eq!(runnable(calls), [json!({"path": "a😀"})]);
}

#[test]
fn a_piece_with_no_value_in_an_sdks_dump_is_not_null() {
    let piece = json!({"json_path": "$.path", "null_value": null, "string_value": null});
    let part = json!({"function_call": {"name": "f", "partial_args": [piece]}});
    let body = json!({"candidates": [{"content": {"parts": [part]}, "finish_reason": "STOP"}]});
    let call = lenient(Target::Gemini).calls(&body).unwrap().next().unwrap();
    assert_eq!((call.arguments(), call.repairs()), (Ok(json!({})), &[][..]));
}

#[test]
fn a_dump_in_another_case_reads_and_replays_like_the_wire() {
    let bedrock = |[reasoning, text, tool_use, id, stop]: [&str; 5]| {
        let content = json!([
            {reasoning: {text: {"text": "Hm.", "signature": "c2ln"}}},
            {tool_use: {id: "t", "name": "f", "input": {"path": "/x"}}},
        ]);
        json!({"output": {"message": {"content": content}}, stop: "tool_use"})
    };
    let chat = |[calls, reason]: [&str; 2]| {
        let call = json!({"id": "c", "function": {"name": "f", "arguments": "{\"path\":\"/x\"}"}});
        json!({"choices": [{"message": {calls: [call]}, reason: "tool_calls"}]})
    };
    let responses = |key: &str| {
        let call = json!({"type": "function_call", "call_id": "c", "name": "f", "arguments": "{\"path\":\"/x\"}", key: true});
        json!({"status": "completed", "output": [call]})
    };
    for (target, wire, dump) in [
        (
            Target::Bedrock,
            bedrock(["reasoningContent", "reasoningText", "toolUse", "toolUseId", "stopReason"]),
            bedrock([
                "reasoning_content",
                "reasoning_text",
                "tool_use",
                "tool_use_id",
                "stop_reason",
            ]),
        ),
        (
            Target::OpenAiChat,
            chat(["tool_calls", "finish_reason"]),
            chat(["toolCalls", "finishReason"]),
        ),
        (
            Target::OpenAiChat,
            chat(["tool_calls", "finish_reason"]),
            json!({"data": chat(["tool_calls", "finish_reason"])}),
        ),
        (Target::OpenAiResponses, responses("async"), responses("async_")),
    ] {
        let tools = lenient(target);
        let [wire, dump] = [wire, dump].map(|body| tools.calls(&body).unwrap());
        assert_eq!(tools.render(&dump.turn()), tools.render(&wire.turn()));
        assert_eq!(runnable(dump), [json!({"path": "/x"})]);
    }
}

#[test]
fn nulls_that_a_request_requires_go_back() {
    let output = json!([
        {"type": "code_interpreter_call", "id": "a", "code": null, "outputs": null},
        {"type": "image_generation_call", "id": "b", "result": null},
    ]);
    let tools = lenient(Target::OpenAiResponses);
    let calls = tools.calls(&json!({"status": "completed", "output": output})).unwrap();
    assert_eq!(json!(tools.render(&calls.turn())), output);
}

#[test]
fn an_unsigned_thought_goes_back_only_from_a_whole_turn() {
    let thought = json!({"type": "thinking", "thinking": "Hm.", "signature": ""});
    let tools = lenient(Target::Anthropic);
    for (reason, is_kept) in [("end_turn", true), ("max_tokens", false)] {
        let body =
            json!({"content": [thought, {"type": "text", "text": "Hi."}], "stop_reason": reason});
        let messages = tools.render(&tools.calls(&body).unwrap().turn());
        assert_eq!(messages[0]["content"][0] == thought, is_kept);
    }
}

#[test]
fn an_mcp_error_is_never_a_success_in_any_spelling() {
    let with = |key: &str, value: Value| Output::from_mcp(&json!({"content": [], key: value}));
    for failure in [
        with("is_error", json!(true)),
        with("isError", json!("true")),
        with("result_type", json!("input_required")),
        with("error", json!({"code": -32603})),
        with("content", json!("text")),
    ] {
        assert!(failure.is_error(), "{failure:?}");
    }
    let dump = json!({"is_error": false, "structured_content": {"a": 1}, "content": [
        {"type": "image", "data": "AA==", "mime_type": "image/png", "annotations": null},
        {"type": "text", "text": "secret", "annotations": {"audience": ["user"]}},
    ]});
    let expected = Output::default().with(Content::Data(json!({"a": 1})));
    assert_eq!(Output::from_mcp(&dump), expected.with_image("image/png", "AA=="));
}

#[test]
fn serde_jsons_private_key_is_data_or_is_refused_and_rewrites_nothing() {
    let text = r#"{"x":{"$serde_json::private::RawValue":"7"}}"#;
    let open =
        toolform::Tool::new("f", "", json!({"type": "object", "additionalProperties": true}));
    let tools = compile(open.clone(), Target::OpenAiChat);
    let calls = Script::calling([("f", text)]).to(&tools);
    let mut turn = calls.turn();
    turn.extend(calls.map(|call| call.reply(call.arguments().unwrap())));
    let saved: toolform::Turn =
        serde_json::from_str(&serde_json::to_string(&turn).unwrap()).unwrap();
    assert_eq!(saved, turn);
    let anthropic = compile(open, Target::Anthropic);
    let messages = serde_json::to_string(&anthropic.render(&saved)).unwrap();
    assert!(messages.contains(text), "{messages}");

    let body = format!(
        r#"{{"content": [{{"type": "tool_use", "name": "f", "input": {text}}}], "stop_reason": "tool_use"}}"#
    );
    let arguments = anthropic.calls(&body).map(runnable).unwrap_or_default();
    assert!(
        arguments.iter().all(|arguments| arguments.to_string().as_str() == text),
        "{arguments:?}"
    );
}
