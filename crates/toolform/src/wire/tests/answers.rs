//! A turn's text, and the part of it that is a structured answer.

use serde_json::{Value, json};

use super::script::{Script, gemini_chunk};
use super::{APIS, body, good, replay, sse};
use crate::wire::Wire;

fn message(text: &str, phase: Option<&str>) -> Value {
    json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]})
}

#[test]
fn the_answer_is_the_text_after_the_last_break() {
    let text = |text| json!({"type": "text", "text": text});
    let search = json!({"type": "server_tool_use", "id": "s", "name": "search", "input": {}});
    let found = json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": []});
    let blocks = |tool: Value| json!([{"text": "Wait."}, tool, {"text": "["}, {"text": "1]"}]);
    let run = json!({"toolUse": {"toolUseId": "s", "name": "run", "type": "server_tool_use"}});
    let output = |items: &[Value]| (Wire::OpenAiResponses, json!({"output": items}));
    let web_search = json!({"type": "web_search_call"});
    for (wire, response) in [
        output(&[message("Wait.", Some("commentary")), message("[1]", Some("final_answer"))]),
        output(&[message("Wait.", Some("commentary")), message("[1]", None)]),
        output(&[message("Wait.", None), web_search.clone(), message("[1]", None), web_search]),
        (
            Wire::Anthropic,
            json!({"content": [text("Wait."), search, found, text("["), text("1]")]}),
        ),
        (Wire::Gemini, gemini_chunk(&blocks(json!({"executableCode": {"code": "1"}})))),
        (
            Wire::GeminiInteractions,
            json!({"status": "completed", "steps": [
                {"type": "model_output", "content": [text("Wait.")]},
                {"type": "google_search_call", "id": "s"},
                {"type": "model_output", "content": [text("[")]},
                {"type": "thought"},
                {"type": "model_output", "content": [text("1]")]},
            ]}),
        ),
        (Wire::Bedrock, json!({"output": {"message": {"content": blocks(run)}}})),
    ] {
        let turn = body(wire, &response);
        assert_eq!((turn.text.as_str(), turn.answer()), ("Wait.[1]", Some("[1]")), "{response}");
    }
}

#[test]
fn a_lone_surrogate_in_the_text_spares_the_calls_but_is_no_answer() {
    for wire in APIS {
        let script = Script { text: "@".into(), ..Script::two_calls() };
        let events = sse(&script.events(wire)).replace('@', r"\ud83d \ud83e\udd80 \\ud83d \ude00");
        let turn = wire.read(events.as_bytes()).unwrap();
        assert_eq!(turn.text, "\u{fffd} 🦀 \\ud83d \u{fffd}", "{wire}");
        assert_eq!((good(&turn).len(), turn.calls.len(), turn.answer()), (2, 2, None), "{wire}");
        assert!(replay(wire, &turn).to_string().contains('🦀'));
    }
}

#[test]
fn a_lone_surrogate_in_arguments_is_never_replaced() {
    let call = |text| json!({"function": {"name": "f", "arguments": text}});
    let message = json!({"content": "@", "tool_calls": [call(r#"{"s":"@"}"#), call("{}")]});
    let response = json!({"choices": [{"message": message}]}).to_string().replace('@', r"\ud83d");
    let turn = Wire::OpenAiChat.read(response.as_bytes()).unwrap();
    // The parser of arguments refuses the escape.
    assert_eq!(good(&turn), [("f", r#"{"s":"\ud83d"}"#), ("f", "{}")]);
}
