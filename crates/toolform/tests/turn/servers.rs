//! What differs between the servers of one wire format, and turns that move between them.

use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Compiled, ErrorKind, Output, Stop, Target, Tool, ToolChoice, Toolset, Turn};

use crate::model::{Script, apis, lenient, lines, runnable, tool};

fn extending(base: &str, facts: &str) -> Target {
    Target::from_toml(&format!("extends = '{base}'\n{facts}")).unwrap()
}

/// A saved turn with one call, whose message has these further fields.
fn saved(from: Target, id: &str, fields: &Value) -> Value {
    let function = json!({"name": "f", "arguments": "{}"});
    let mut message = fields.clone();
    message["tool_calls"] = json!([{"id": id, "type": "function", "function": function}]);
    let body = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]});
    json!(lenient(from).calls(&body).unwrap().turn())
}

fn rendered(turn: &Value, to: Target) -> Vec<Value> {
    lenient(to).render(&serde_json::from_value(turn.clone()).unwrap())
}

/// What the assistant's message has beside its role, its calls and a null `content`.
fn further_fields(turn: &Value, to: Target) -> Value {
    let mut message = rendered(turn, to).remove(0);
    let fields = message.as_object_mut().unwrap();
    fields.retain(|key, value| !matches!(&**key, "role" | "tool_calls") && !value.is_null());
    message
}

fn thinking_chunks() -> Value {
    json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]})
}

#[test]
fn a_turn_remembers_its_target() {
    for tools in apis().map(lenient) {
        let streamed = {
            let mut stream = tools.stream();
            let events = Script::calling([("f", "{}")]).stream(tools.target().wire());
            stream.push(events.as_bytes()).unwrap();
            stream.finish().unwrap()
        };
        for calls in [Script::calling([("f", "{}")]).to(&tools), streamed] {
            let turn: Turn = serde_json::from_value(json!(calls.turn())).unwrap();
            assert_eq!(turn.target(), Some(tools.target().name()));
        }
    }
}

#[test]
fn reasoning_goes_back_only_to_its_own_server() {
    let chat = || apis().filter(|target| target.wire() == Wire::OpenAiChat);
    let issuers = [
        (Target::DeepSeek, json!({"reasoning_content": "Hm."}), "deepseek deepseek-strict"),
        (Target::Moonshot, json!({"reasoning_content": "Hm."}), "moonshot"),
        (Target::Groq, json!({"reasoning": "Hm."}), "groq"),
        (Target::Vllm, json!({"reasoning": "Hm."}), "vllm"),
        (Target::Mistral, thinking_chunks(), "mistral"),
        (
            Target::OpenAiChat,
            json!({"reasoning": "Hm.", "reasoning_details": [{"data": "c2ln"}]}),
            "openai-chat openai-chat-strict",
        ),
    ];
    for (from, fields, own) in issuers {
        let turn = saved(from.clone(), "a1b2c3d4e", &fields);
        for to in chat() {
            let expected = match to {
                _ if own.split(' ').any(|name| name == to.name()) => fields.clone(),
                Target::DeepSeek | Target::DeepSeekStrict | Target::Moonshot => {
                    json!({"reasoning_content": " "})
                }
                _ => json!({}),
            };
            assert_eq!(further_fields(&turn, to.clone()), expected, "{from} to {to}");
        }
    }
}

#[test]
fn only_a_message_with_calls_needs_reasoning() {
    let tools = lenient(Target::DeepSeek);
    let messages = tools.render(&Script::default().saying("Done.").to(&tools).turn());
    assert_eq!(messages, [json!({"role": "assistant", "content": "Done."})]);
}

#[test]
fn a_turn_that_names_no_server_is_fitted_to_its_destination() {
    let fields = json!({"reasoning_content": "Hm.", "reasoning_details": [{"data": "c2ln"}]});
    let mut turn = saved(Target::OpenAiChat, "call_0", &fields);
    turn.as_object_mut().unwrap().shift_remove("target").unwrap();
    turn["assistant"].as_object_mut().unwrap().shift_remove("server").unwrap();
    for (to, expected) in [
        (Target::OpenAiChat, fields),
        (Target::DeepSeekStrict, json!({"reasoning_content": "Hm."})),
        (Target::Groq, json!({"reasoning": "Hm."})),
        (Target::Mistral, json!({})),
        (extending("openai-chat", "messages.reasoning = 'none'"), json!({})),
    ] {
        assert_eq!(further_fields(&turn, to.clone()), expected, "{to}");
        let keeps_id = rendered(&turn, to.clone())[1]["tool_call_id"] == "call_0";
        assert_eq!(keeps_id, to != Target::Mistral, "{to}");
    }
}

#[test]
fn a_file_is_the_server_that_it_extends_unless_it_names_another() {
    let fields = json!({"reasoning": "Hm."});
    let turn = saved(Target::Groq, "c", &fields);
    assert_eq!(further_fields(&turn, extending("groq", "")), fields);
    assert_eq!(further_fields(&turn, extending("groq", "server = 'cerebras'")), json!({}));
}

#[test]
fn claudes_thoughts_do_not_go_to_nova() {
    let mut body = Script::calling([("f", "{}")]).body(Wire::Bedrock);
    let thought =
        json!({"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}});
    body["output"]["message"]["content"].as_array_mut().unwrap().insert(0, thought);
    let turn = json!(lenient(Target::Bedrock).calls(&body).unwrap().turn());
    let is_signed = |to| json!(rendered(&turn, to)).to_string().contains("c2ln");
    assert_eq!([Target::BedrockStrict, Target::BedrockNova].map(is_signed), [true, false]);
}

#[test]
fn an_id_has_the_form_that_its_destination_takes() {
    let id_at = |turn: &Value, to: Target| {
        let calls = lenient(to.clone());
        let messages = rendered(turn, to);
        let response = crate::model::as_response(calls.target().wire(), &messages);
        let id = calls.calls(&response).unwrap().next().unwrap().id().to_owned();
        assert_eq!(json!(messages).to_string().matches(&format!("\"{id}\"")).count(), 2);
        id
    };
    for (length, to, is_kept) in [
        (40, Target::OpenAiChatStrict, true),
        (41, Target::OpenAiChatStrict, false),
        (64, Target::OpenAiResponsesStrict, true),
        (65, Target::OpenAiResponsesStrict, false),
        (65, Target::AnthropicStrict, true),
        (30, Target::Bedrock, false),
        (30, Target::Mistral, false),
    ] {
        let mut body = Script::calling([("f", "{}")]).body(Wire::Anthropic);
        body["content"][0]["id"] = "x".repeat(length).into();
        let turn = json!(lenient(Target::Anthropic).calls(&body).unwrap().turn());
        assert_eq!(id_at(&turn, to.clone()).len(), if is_kept { length } else { 9 }, "{to}");
    }
    for (id, is_kept) in [("a1B2c3D4e", true), ("call_1234", false), ("a1B2c3D4e5", false)] {
        let replayed = id_at(&saved(Target::Mistral, id, &json!({})), Target::Mistral);
        assert!(replayed.len() == 9 && replayed.chars().all(|c| c.is_ascii_alphanumeric()));
        assert_eq!(replayed == id, is_kept, "{id}");
    }
}

#[test]
fn a_server_that_wants_a_signature_gets_its_own_or_the_skip_value() {
    let google = extending(
        "openai-chat",
        "server = 'google'\ncapabilities.call-without-signature = 'refused'",
    );
    let signature = |turn: &Value, to| {
        let calls = &rendered(turn, to)[0]["tool_calls"];
        json!([0, 1].map(|at| &calls[at]["extra_content"]["google"]["thought_signature"]))
    };
    let mut body = Script::calling([("f", "{}"); 2]).body(Wire::OpenAiChat);
    body["choices"][0]["message"]["tool_calls"][0]["extra_content"] =
        json!({"google": {"thought_signature": "c2ln"}});
    let [own, other] = [google.clone(), Target::Groq]
        .map(|from| json!(lenient(from).calls(&body).unwrap().turn()));
    assert_eq!(signature(&own, google.clone()), json!(["c2ln", null]));
    assert_eq!(signature(&other, google), json!(["skip_thought_signature_validator", null]));
    assert_eq!(signature(&own, Target::OpenAiChat), json!([null, null]));
}

fn replied(tools: &Compiled, output: &Output) -> Value {
    let calls = Script::calling([("f", "{}")]).to(tools);
    tools.messages(calls.map(|call| call.reply(output.clone()))).pop().unwrap()
}

#[test]
fn a_picture_that_the_target_refuses_becomes_a_note() {
    let output = Output::text("The chart.").with_image("image/png", "cG5n");
    for base in
        ["openai-chat", "openai-responses", "anthropic", "gemini", "gemini-interactions", "bedrock"]
    {
        for (support, is_sent) in [("ignored", true), ("doubtful", false), ("refused", false)] {
            let target = extending(base, &format!("capabilities.result-picture = '{support}'"));
            let result = replied(&lenient(target), &output).to_string();
            assert!(result.contains("The chart."), "{result}");
            let has = ["cG5n", "[image left out: image/png]"].map(|part| result.contains(part));
            assert_eq!(has, [is_sent, !is_sent], "{result}");
        }
    }
    for tools in apis().map(lenient) {
        let is_sent = replied(&tools, &output).to_string().contains("cG5n");
        assert_eq!(is_sent, tools.target().wire() != Wire::OpenAiChat, "{}", tools.target());
    }
}

#[test]
fn an_error_is_said_in_words_where_a_result_has_no_status() {
    let tools = lenient(extending("bedrock", "capabilities.result-status = 'refused'"));
    assert_eq!(
        replied(&tools, &Output::error("No such file."))["content"][0]["toolResult"],
        json!({"toolUseId": "c0", "content": [{"text": "Error: No such file."}]})
    );
}

#[test]
fn a_choice_that_the_target_lacks_is_an_error_that_says_why() {
    let error = lenient(Target::DeepSeek).tool_choice(ToolChoice::Required).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotEncodable);
    assert_eq!(
        error.to_string(),
        "deepseek is not known to take a tool choice that requires a call. It is refused while the \
        model thinks, which current models do by default. If yours does, set \
        `capabilities.choice-required = \"enforced\"` in a target file."
    );
    let advised = extending("deepseek", "capabilities.choice-required = \"enforced\"");
    assert_eq!(lenient(advised).tool_choice(ToolChoice::Required).unwrap(), "required");

    assert!(lenient(Target::Moonshot).one_call_at_a_time(ToolChoice::Tool("f")).is_err());
    assert!(lenient(Target::Ollama).one_call_at_a_time(ToolChoice::Auto).is_err());
    assert!(lenient(Target::Groq).one_call_at_a_time(ToolChoice::Required).is_ok());
}

fn score() -> Tool {
    let marks =
        json!({"type": "object", "additionalProperties": {"type": "integer", "maximum": 5}});
    tool(&json!({"marks": marks}), &["marks"]).with("name", "score")
}

#[test]
fn an_answer_that_the_target_cannot_be_asked_for_fails_to_compile() {
    let alone = Toolset::<Value>::new().answering_with(score());
    for target in [Target::DeepSeek, Target::DeepSeekStrict, Target::BedrockNova] {
        let error = alone.compile(target.clone()).unwrap_err().to_string();
        assert!(error.contains("take a schema for the answer."), "{error}");
        assert_eq!(alone.compile_isolated(target).response_format(), None);
    }
    assert!(alone.compile(Target::Groq).unwrap().response_format().is_some());
    let beside = Toolset::from_tools([tool(&json!({}), &[])]).answering_with(score());
    assert!(beside.compile(Target::Groq).unwrap_err().to_string().contains("beside tools"));
    assert!(beside.compile(Target::Mistral).is_ok());
}

#[test]
fn ollama_gets_the_schema_of_an_answer_whole() {
    let tools = Toolset::<Value>::new().answering_with(score()).compile(Target::Ollama).unwrap();
    let format = &tools.response_format().unwrap()["response_format"]["json_schema"];
    assert_eq!(format["schema"]["properties"]["marks"]["additionalProperties"]["maximum"], 5);
}

#[test]
fn a_stop_reason_of_the_servers_own_means_what_its_file_says() {
    let script = Script::calling([("f", "{}")]);
    for (base, good) in [
        ("openai-chat", "\"stop\""),
        ("openai-responses", "\"completed\""),
        ("anthropic", "\"end_turn\""),
        ("gemini", "\"STOP\""),
        ("gemini-interactions", "\"completed\""),
        ("bedrock", "\"end_turn\""),
    ] {
        let plain = lenient(base.parse().unwrap());
        let own =
            lenient(extending(base, "stop-reasons = { Handoff = 'tool-use', veto = 'refused' }"));
        let wire = plain.target().wire();
        for response in [script.body(wire).to_string(), lines(&script.events(wire))] {
            let outcome = |tools: &Compiled, reason: &str| {
                let response = response.replace(good, &format!("\"{reason}\""));
                let mut stream = tools.stream();
                stream.push(response.as_bytes()).unwrap();
                let calls = tools.calls_in(response.as_bytes()).unwrap();
                assert_eq!(stream.finish().unwrap().stop(), calls.stop());
                (calls.stop().clone(), runnable(calls).len())
            };
            assert_eq!(outcome(&plain, "handoff"), (Stop::CutOff, 0), "{base}");
            assert_eq!(outcome(&own, "handoff"), (Stop::Finished, 1), "{base}");
            assert_eq!(outcome(&own, "other"), (Stop::CutOff, 0), "{base}");
            assert!(matches!(outcome(&own, "veto"), (Stop::Refused(_), 0)), "{base}");
        }
    }
}

#[test]
fn a_listed_reason_does_not_outweigh_a_gateways_worse_one() {
    let mut body = Script::calling([("f", "{}")]).body(Wire::OpenAiChat);
    body["choices"][0]["finish_reason"] = "handoff".into();
    body["choices"][0]["native_finish_reason"] = "length".into();
    let tools = lenient(extending("openai-chat", "stop-reasons.handoff = 'tool-use'"));
    assert!(runnable(tools.calls(&body).unwrap()).is_empty());
}

#[test]
fn a_file_that_changes_the_wire_inherits_nothing_of_the_old_api() {
    let target = extending("ollama", "wire = 'anthropic'");
    assert_eq!(
        (target.dialect().server(), target.dialect().capabilities().count()),
        ("anthropic", 0)
    );
    assert!(extending("groq", "").dialect().hosts().is_empty());
}

#[test]
fn a_fact_that_could_do_nothing_is_a_mistake() {
    for (base, fact, message) in [
        ("anthropic", "messages.reasoning = 'none'", "`reasoning` has no effect"),
        ("bedrock", "capabilities.choice-none = 'enforced'", "`choice-none` has no effect"),
        ("gemini", "capabilities.result-status = 'refused'", "`result-status` has no effect"),
        ("mistral", "capabilities.call-without-reasoning = 'refused'", "set `messages.reasoning`"),
        ("groq", "messages.reasoning = 'thoughts'", "reasoning_content"),
        ("groq", "messages.call-id = 'any'", "unknown field `call-id`"),
        ("groq", "stop-reasons = { x = 'refused', X = 'finished' }", "two meanings"),
        ("groq", "stop-reasons.'' = 'finished'", "cannot be empty"),
        ("groq", "stop-reasons.x = { value = 'paused', source = 'blog' }", "not under [sources]"),
    ] {
        let error = Target::from_toml(&format!("extends = '{base}'\n{fact}")).unwrap_err();
        assert!(error.to_string().contains(message), "{fact}: {error}");
    }
}
