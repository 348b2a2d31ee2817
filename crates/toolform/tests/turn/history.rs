//! Turns as they are replayed, saved, and moved to another target.

use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Calls, Compiled, Target, Turn};

use crate::model::{Script, apis, as_response, compile, plan, plan_arguments, tool, written};

/// Answers each good call with "done", and takes the turn through a file.
fn saved(calls: Calls) -> Turn {
    let mut turn = calls.turn();
    turn.extend(calls.map(|call| match call.arguments() {
        Ok(_) => call.reply("done"),
        Err(feedback) => call.reject(feedback),
    }));
    let loaded: Turn = serde_json::from_str(&json!(turn).to_string()).expect("a saved turn");
    assert_eq!(loaded, turn);
    loaded
}

fn replayed(tools: &Compiled, turn: &Turn) -> Calls {
    tools.calls(&as_response(tools.target().wire(), &tools.render(turn))).expect("a legal turn")
}

#[test]
fn a_turn_from_any_target_renders_for_every_other() {
    let sets: Vec<Compiled> = apis().map(|target| compile(plan(), target)).collect();
    for from in &sets {
        let (name, good) = written(from, &plan_arguments());
        let script =
            Script::calling([(&*name, &*good), (&name, r#"{"title": []}"#), ("a b", "{}")]);
        let turn = saved(script.saying("One moment.").to(from));
        assert_eq!(turn.calls()[0].name(), "week.plan");
        assert_eq!(turn.calls()[0].arguments(), Some(&plan_arguments()));
        assert_eq!(turn.calls().iter().filter(|call| call.is_error()).count(), 2);

        for to in &sets {
            let case = format!("{} to {}", from.target(), to.target());
            let messages = json!(to.render(&turn)).to_string();
            for words in ["One moment.", "done", "Invalid arguments", "Unknown tool"] {
                assert_eq!(messages.matches(words).count(), 1, "{case}: {messages}");
            }
            let (name, arguments) = written(to, &plan_arguments());
            let as_text = json!(arguments).to_string();
            assert!(
                messages.contains(&arguments) || messages.contains(&as_text),
                "{case}: {messages} {arguments}"
            );
            assert!(messages.contains(&name), "{case}");
            let valid: Vec<_> = replayed(to, &turn).map(|call| call.arguments().ok()).collect();
            assert_eq!(valid, [Some(plan_arguments()), None, None], "{case}");
        }
    }
}

#[test]
fn broken_call_poisons_history() {
    let tools = compile(plan(), Target::OpenAiChat);
    let name = tools.tools()[0].declared_name();
    let messages = tools.render(&saved(Script::calling([(name, r#"{"title":"bu"#)]).to(&tools)));
    assert_eq!(messages[0]["tool_calls"][0]["function"]["arguments"], "{}");
    assert_eq!(messages[1]["tool_call_id"], "c0");
    assert!(messages[1]["content"].as_str().unwrap().contains("cut off"));
}

#[test]
fn thought_signature_lost() {
    let part = json!({"functionCall": {"name": "f", "args": {}}, "thoughtSignature": "b3BhcXVl"});
    let tools = compile(tool(&json!({}), &[]), Target::Gemini);
    let turn = saved(tools.calls(&as_response(Wire::Gemini, &[json!({"parts": [part]})])).unwrap());
    assert_eq!(tools.render(&turn)[0], json!({"role": "model", "parts": [part]}));
    for target in apis() {
        let is_issuer = target.wire() == Wire::Gemini;
        let messages = json!(compile(tool(&json!({}), &[]), target).render(&turn)).to_string();
        assert_eq!(messages.contains("b3BhcXVl"), is_issuer, "{messages}");
    }
}

#[test]
fn thinking_goes_back_unchanged_and_only_to_its_issuer() {
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"});
    let tools = compile(plan(), Target::Anthropic);
    let mut body = Script::calling([written(&tools, &plan_arguments())]).body(Wire::Anthropic);
    body["content"].as_array_mut().unwrap().insert(0, thinking);
    let turn = saved(tools.calls(&body).unwrap());
    assert_eq!(tools.render(&turn)[0]["content"], body["content"]);
    let moved = json!(compile(plan(), Target::Bedrock).render(&turn)).to_string();
    assert!(!moved.contains("c2ln") && !moved.contains("Hm."), "{moved}");
}

#[test]
fn the_models_own_text_is_kept_unless_it_would_be_refused() {
    let tools = compile(tool(&json!({"n": {"type": "integer"}}), &[]), Target::OpenAiChat);
    let turn = saved(Script::calling([("f", "{ \"n\" : 1 }"), ("f", "{\"n\": 2,}")]).to(&tools));
    let calls = &tools.render(&turn)[0]["tool_calls"];
    assert_eq!(calls[0]["function"]["arguments"], "{ \"n\" : 1 }");
    assert_eq!(calls[1]["function"]["arguments"], r#"{"n":2}"#);
}

#[test]
fn a_call_that_cannot_be_encoded_is_replayed_as_it_is() {
    let open = tool(&json!({}), &[])
        .with("inputSchema", json!({"properties": {"n": {"type": "integer"}}}));
    let from = compile(open.clone(), Target::Anthropic);
    let turn = saved(Script::calling([("f", r#"{"n":1,"extra":2}"#)]).to(&from));
    for to in [compile(open, Target::OpenAiChatStrict), compile(plan(), Target::OpenAiChat)] {
        let function = &to.render(&turn)[0]["tool_calls"][0]["function"];
        assert_eq!(*function, json!({"name": "f", "arguments": r#"{"n":1,"extra":2}"#}));
    }
}

#[test]
fn an_unknown_name_is_not_corrected_behind_the_models_back() {
    let taken = tool(&json!({}), &[]).with("name", "week_plan");
    let set = toolform::Toolset::from_tools([plan(), taken]);
    let tools = set.compile(Target::OpenAiChat).unwrap();
    let messages = tools.render(&saved(Script::calling([("week.plan", "{}")]).to(&tools)));
    assert_ne!(messages[0]["tool_calls"][0]["function"]["name"], tools.tools()[0].declared_name());
}

#[test]
fn every_call_gets_exactly_one_result() {
    let tools = compile(tool(&json!({}), &[]), Target::OpenAiChat);
    let calls: Vec<_> = Script::calling([("f", "{}"); 3]).to(&tools).collect();
    let messages = tools.messages([calls[2].reply("c"), calls[0].reply("a"), calls[0].reply("b")]);
    let results: Value =
        messages[1..].iter().map(|m| json!([m["tool_call_id"], m["content"]])).collect();
    assert_eq!(
        results,
        json!([["c0", "a"], ["c1", "Error: The call gave no result."], ["c2", "c"]])
    );
}

#[test]
fn replies_find_their_own_turn() {
    let tools = compile(tool(&json!({}), &[]), Target::OpenAiChat);
    let [first, second] = ["{}", "{ }"].map(|text| Script::calling([("f", text)]).to(&tools));
    let mut turn = first.turn();
    let replies: Vec<_> =
        first.chain(second).zip(["a", "b"]).map(|(call, text)| call.reply(text)).collect();
    turn.extend([replies[1].clone()]);
    assert_eq!(turn.calls()[0].result(), None);
    let contents: Value = tools.messages(replies).iter().map(|m| m["content"].clone()).collect();
    assert_eq!(contents, json!([null, "a", null, "b"]));
}

#[test]
fn an_answer_renders_as_one_message() {
    for tools in apis().map(|target| compile(plan(), target)) {
        let messages = tools.render(&Script::default().saying("Done.").to(&tools).turn());
        assert!(messages.len() == 1 && messages[0].to_string().contains("Done."), "{messages:?}");
    }
}

#[test]
fn a_turn_of_a_later_format_is_refused() {
    let mut turn = json!(Script::default().saying("a").to(&compile(plan(), Target::Gemini)).turn());
    turn["format"] = 2.into();
    assert!(serde_json::from_value::<Turn>(turn).unwrap_err().to_string().contains("format 2"));
}
