//! A turn that goes to another API than its own.

use serde_json::{Value, json};

use super::script::{Script, gemini_body};
use super::{APIS, body, good, replay, stream};
use crate::wire::{Answered, Assistant, Wire};

/// Reads the assistant's part of some messages as if the API had just sent it.
fn read_back(wire: Wire, messages: &Value) -> Assistant {
    let first = &messages[0];
    let items = messages.as_array().unwrap().iter().filter(|item| item["type"] == "function_call");
    body(
        wire,
        &match wire {
            Wire::OpenAiChat => json!({"choices": [{"message": first}]}),
            Wire::OpenAiResponses => json!({"output": items.collect::<Vec<_>>()}),
            Wire::Gemini => json!({"candidates": [{"content": first, "finishReason": "STOP"}]}),
            Wire::Bedrock => json!({"output": {"message": first}, "stopReason": "tool_use"}),
            _ => json!({"content": first["content"], "stop_reason": "tool_use"}),
        },
    )
}

#[test]
fn every_pair_keeps_the_text_and_answers_each_call_once() {
    for from in APIS {
        let turn = stream(from, &Script::two_calls().events(from));
        for to in APIS {
            let messages = replay(to, &turn);
            let (moved, text) = (read_back(to, &messages), messages.to_string());
            assert_eq!(good(&moved), good(&turn), "{from} to {to}");
            assert_eq!((text.matches(&turn.text).count(), text.matches("\"ok\"").count()), (1, 2));
            let mentions = if to == Wire::Gemini && from != to { 0 } else { 2 };
            assert!(moved.calls.iter().all(|call| text.matches(&call.id).count() == mentions));
            if to != Wire::Gemini {
                assert_eq!(moved.calls[0].id == turn.calls[0].id, from == to, "{from} to {to}");
            }
            let skips = usize::from(to == Wire::Gemini && from != to);
            assert_eq!(text.matches("skip_thought_signature_validator").count(), skips);
        }
    }
}

#[test]
fn a_signature_goes_only_to_its_issuer() {
    let parts = json!([
        {"text": "secret", "thought": true},
        {"functionCall": {"name": "f"}, "thoughtSignature": "secret"},
    ]);
    let turn = body(Wire::Gemini, &gemini_body(&parts));
    for to in APIS {
        assert_eq!(replay(to, &turn).to_string().contains("secret"), to == Wire::Gemini);
    }
}

#[test]
fn ids_and_names_are_made_legal() {
    let long = "x".repeat(70);
    let calls = [format!("{long}/1"), format!("{long}/2")]
        .map(|id| json!({"functionCall": {"id": id, "name": format!("1é{long}")}}));
    let turn = body(Wire::Gemini, &gemini_body(&json!(calls)));
    for to in APIS {
        let moved = read_back(to, &replay(to, &turn));
        assert_ne!(moved.calls[0].id, moved.calls[1].id);
        for call in moved.calls {
            assert_eq!(call.id.len(), if to == Wire::Gemini { 72 } else { 9 });
            assert_eq!(call.name.len(), if to == Wire::Anthropic { 72 } else { 64 });
            assert!(call.name.starts_with(if to == Wire::Gemini { "_1_x" } else { "1_x" }));
        }
    }
}

#[test]
fn a_re_encoded_call_replaces_the_models_and_an_unanswered_one_still_gets_a_result() {
    let turn = stream(Wire::Bedrock, &Script::two_calls().events(Wire::Bedrock));
    let arguments = json!({"town": "Bern"});
    let answer =
        Answered { name: Some("g"), arguments: Some(&arguments), content: &[], is_error: false };
    for to in APIS {
        let messages = Value::from(to.messages(&turn, &[answer]));
        let expected = [("g", r#"{"town":"Bern"}"#), ("f1", r#"{"days":[1,2]}"#)];
        assert_eq!(good(&read_back(to, &messages)), expected);
        assert_eq!(messages.to_string().matches("no result").count(), 1);
    }
}

#[test]
fn a_saved_turn_is_plain_json() {
    let parts = json!([
        {"text": "Hi."},
        {"functionCall": {"id": "c", "name": "f"}, "thoughtSignature": "s"},
    ]);
    let expected = json!({
        "wire": "gemini",
        "response_id": "r",
        "text": "Hi.",
        "calls": [{"id": "c", "name": "f", "arguments": "{}"}],
        "stop": "finished",
        "parts": [{"text": "Hi."}, {"call": {"fields": {"thoughtSignature": "s"}}}],
    });
    let mut saved = json!(body(Wire::Gemini, &gemini_body(&parts)));
    assert!(saved.as_object_mut().unwrap().shift_remove("salt").unwrap().is_string());
    assert_eq!(saved, expected);
    for wire in APIS.into_iter().chain([Wire::Mcp]) {
        assert_eq!(json!(wire), wire.to_string());
    }
}
