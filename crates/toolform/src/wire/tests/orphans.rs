//! Fragments of arguments that are addressed to no open call.

use serde_json::{Value, json};

use super::script::{Script, chat_delta, ending, gemini_chunk};
use super::{body, faults, good, stream};
use crate::wire::{Fault, Wire};

/// The APIs whose fragments are text, and name their call by its index.
const INDEXED: [Wire; 5] = [
    Wire::OpenAiChat,
    Wire::OpenAiResponses,
    Wire::Anthropic,
    Wire::Bedrock,
    Wire::GeminiInteractions,
];

/// The events of two calls, and the position of the one that holds all of `{"b":123}`.
fn two_calls(wire: Wire) -> (Vec<Value>, usize) {
    let arguments = vec![json!({"a": 1}), json!({"b": 123})];
    let mut events = Script { arguments, fragment: 99, ..Script::two_calls() }.events(wire);
    for item in events.iter_mut().filter_map(|event| event.get_mut("item")) {
        item["arguments"] = json!("");
    }
    let position = events.iter().position(|event| event.to_string().contains("123")).unwrap();
    (events, position)
}

fn fragment(wire: Wire, at: usize, text: &str) -> Value {
    match wire {
        Wire::OpenAiChat => {
            chat_delta(&json!({"tool_calls": [{"index": at - 1, "function": {"arguments": text}}]}))
        }
        Wire::OpenAiResponses => {
            let kind = "response.function_call_arguments.delta";
            json!({"type": kind, "output_index": at, "delta": text})
        }
        Wire::Anthropic => {
            let delta = json!({"type": "input_json_delta", "partial_json": text});
            json!({"type": "content_block_delta", "index": at, "delta": delta})
        }
        Wire::GeminiInteractions => {
            let delta = json!({"type": "arguments_delta", "arguments": text});
            json!({"event_type": "step.delta", "index": at, "delta": delta})
        }
        _ => {
            let delta = json!({"toolUse": {"input": text}});
            json!({"contentBlockDelta": {"contentBlockIndex": at, "delta": delta}})
        }
    }
}

#[track_caller]
fn assert_only_the_first_runs(wire: Wire, events: &[Value]) {
    let turn = stream(wire, events);
    assert_eq!(good(&turn), [("f0", r#"{"a":1}"#)], "{wire}");
    let second = turn.calls.iter().find(|call| call.name == "f1").unwrap();
    assert!(matches!(second.fault, Some(Fault::Broken(_))), "{wire}: {second:?}");
}

#[test]
fn one_at_an_unknown_index_faults_the_call_that_may_lack_it() {
    for wire in INDEXED {
        let whole = vec![fragment(wire, 9, r#"{"b":123}"#)];
        let middle = [(2, r#"{"b":1"#), (9, "2"), (2, "3}")];
        for fragments in [whole, middle.map(|(at, text)| fragment(wire, at, text)).to_vec()] {
            let (mut events, position) = two_calls(wire);
            events.splice(position..=position, fragments);
            assert_only_the_first_runs(wire, &events);
        }
    }
}

#[test]
fn one_before_its_calls_start_or_after_its_end_faults_the_call() {
    for wire in [Wire::OpenAiResponses, Wire::Anthropic, Wire::Bedrock, Wire::GeminiInteractions] {
        let (events, position) = two_calls(wire);
        for other in [position - 1, position + 1] {
            let mut events = events.clone();
            events.swap(position, other);
            assert_only_the_first_runs(wire, &events);
        }
    }
}

#[test]
fn one_in_a_block_of_text_faults_the_call() {
    for wire in [Wire::Anthropic, Wire::Bedrock, Wire::GeminiInteractions] {
        let (mut events, position) = two_calls(wire);
        events[position] = fragment(wire, 0, r#"{"b":123}"#);
        events.remove(if wire == Wire::Bedrock { 1 } else { 2 }); // The text's end.
        assert_only_the_first_runs(wire, &events);
    }
}

#[test]
fn partial_arguments_after_their_calls_end_fault_it() {
    let late = json!({"partialArgs": [{"jsonPath": "$.a", "numberValue": 1}]});
    let parts = json!([{"functionCall": {"name": "f"}}, {"functionCall": late}]);
    let turn = stream(Wire::Gemini, &[gemini_chunk(&parts), ending(Wire::Gemini, false)]);
    assert!(matches!(faults(&turn)[..], [Some(Fault::Broken(_)), Some(_)]));
}

#[test]
fn a_whole_call_with_no_name_spares_the_others() {
    let content = json!([
        {"type": "tool_use", "id": "a", "name": "f", "input": {}},
        {"type": "tool_use", "id": "b", "input": {"a": 1}},
    ]);
    assert_eq!(
        good(&body(Wire::Anthropic, &json!({"content": content, "stop_reason": "tool_use"}))),
        [("f", "{}")]
    );
}
