use serde_json::{Value, json};

use super::{body, faults, good, replay, stream};
use crate::wire::{Fault, Stop, Wire};

const RESPONSES: Wire = Wire::OpenAiResponses;

fn reasoning() -> Value {
    json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VhbGVk"})
}

fn call(number: u8, status: &str) -> Value {
    json!({
        "type": "function_call", "id": format!("fc_{number}"), "call_id": format!("call_{number}"),
        "name": "add", "arguments": format!("{{\"a\":{number}}}"), "status": status,
    })
}

fn message(part: &Value) -> Value {
    json!({
        "type": "message", "id": "msg_1", "role": "assistant", "status": "completed",
        "content": [part],
    })
}

fn item_event(stage: &str, index: usize, item: &Value) -> Value {
    json!({"type": format!("response.output_item.{stage}"), "output_index": index, "item": item})
}

fn incomplete(reason: &str, output: &[Value]) -> Value {
    json!({"status": "incomplete", "incomplete_details": {"reason": reason}, "output": output})
}

#[test]
fn items_are_replayed_unchanged_from_a_body_or_a_stream() {
    let output = [
        reasoning(),
        json!({"type": "web_search_call", "id": "ws_1", "status": "completed"}),
        message(&json!({"type": "output_text", "text": "Adding.", "annotations": []})),
        call(1, "completed"),
    ];
    let response =
        json!({"object": "response", "status": "completed", "error": null, "output": output});
    let turn = body(RESPONSES, &response);
    assert_eq!((turn.text.as_str(), turn.calls[0].id.as_str()), ("Adding.", "call_1"));
    let result = json!({"type": "function_call_output", "call_id": "call_1", "output": "ok"});
    assert_eq!(replay(RESPONSES, &turn), json!([&output[..], &[result]].concat()));

    let last = json!({"type": "response.completed", "response": response});
    for stages in [&["added", "done"][..], &["added"], &["done"], &[]] {
        let events = output.iter().enumerate().flat_map(|(index, item)| {
            stages.iter().map(move |stage| item_event(stage, index, item))
        });
        assert_eq!(stream(RESPONSES, &events.chain([last.clone()]).collect::<Vec<_>>()), turn);
    }
}

#[test]
fn an_items_status_decides_its_fate_in_a_cut_off() {
    let output = [call(1, "incomplete"), call(2, "completed")];
    let turn = body(RESPONSES, &incomplete("max_output_tokens", &output));
    assert_eq!(faults(&turn), [Some(Fault::CutOff), None]);
    assert_eq!(replay(RESPONSES, &turn)[0].get("status"), None);
}

#[test]
fn a_filter_or_a_refusal_condemns_even_a_completed_call() {
    let turn = body(RESPONSES, &incomplete("content_filter", &[call(1, "completed")]));
    assert_eq!(faults(&turn), [Some(Fault::Refused("content_filter".into()))]);
    let refusal = message(&json!({"type": "refusal", "refusal": "No."}));
    assert_eq!(body(RESPONSES, &json!({"output": [refusal]})).stop, Stop::Refused("No.".into()));
}

#[test]
fn reasoning_that_led_to_nothing_is_not_replayed() {
    let turn = body(RESPONSES, &incomplete("max_output_tokens", &[reasoning()]));
    assert_eq!(replay(RESPONSES, &turn), json!([]));
}

#[test]
fn calls_at_one_index_stay_apart() {
    let [first, second] = [1, 2].map(|number| item_event("done", 0, &call(number, "completed")));
    let turn = stream(RESPONSES, &[first, second, json!({"type": "response.completed"})]);
    assert_eq!(good(&turn), [("add", "{\"a\":1}"), ("add", "{\"a\":2}")]);
}

#[test]
fn what_an_sdk_adds_is_not_replayed() {
    let mut item = call(1, "completed");
    item["parsed_arguments"] = json!({"a": 1});
    item["namespace"] = Value::Null;
    let turn = body(RESPONSES, &json!({"output": [item]}));
    assert_eq!(replay(RESPONSES, &turn)[0], call(1, "completed"));
}

#[test]
fn blank_arguments_in_one_event_do_not_hide_those_in_another() {
    let mut blank = call(1, "completed");
    blank["arguments"] = json!("");
    let [added, done] = ["added", "done"].map(|stage| item_event(stage, 0, &blank));
    let last = |output| json!({"type": "response.completed", "response": {"output": output}});
    let arguments = |stage: &str, key: &str, text: &str| {
        let kind = format!("response.function_call_arguments.{stage}");
        json!({"type": kind, "output_index": 0, key: text})
    };
    let (delta, wiped) =
        (arguments("delta", "delta", "{\"a\":1}"), arguments("done", "arguments", ""));
    for events in [
        vec![added, delta, wiped, done.clone(), last(json!([]))],
        vec![done, last(json!([call(1, "completed")]))],
    ] {
        assert_eq!(good(&stream(RESPONSES, &events)), [("add", "{\"a\":1}")]);
    }
}
