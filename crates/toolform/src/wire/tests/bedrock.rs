use serde_json::{Value, json};

use super::script::{bedrock_block as block, ending};
use super::{body, faults, good, replay, stream};
use crate::wire::{Assistant, Fault, Wire};

const BEDROCK: Wire = Wire::Bedrock;

fn output(content: &Value, reason: &str) -> Assistant {
    body(BEDROCK, &json!({"output": {"message": {"content": content}}, "stopReason": reason}))
}

fn call() -> Value {
    json!({"toolUse": {"toolUseId": "t1", "name": "ping", "input": {}}})
}

#[test]
fn blocks_are_replayed_unchanged_from_a_body_or_a_stream() {
    let content = json!([
        {"reasoningContent": {"reasoningText": {"text": "Let me see.", "signature": "c2ln"}}},
        {"reasoningContent": {"redactedContent": "c2VhbGVk"}},
        {"toolUse": {
            "toolUseId": "s1", "name": "run", "type": "server_tool_use", "input": {"a": 1},
        }},
        {"toolResult": {"toolUseId": "s1", "content": [{"text": "1"}]}},
        {"citationsContent": {"content": [{"text": "One."}], "citations": [{"title": "Sums"}]}},
        {"text": " Next."},
        call(),
    ]);
    let turn = output(&content, "tool_use");
    assert_eq!((turn.text.as_str(), good(&turn)), ("One. Next.", vec![("ping", "{}")]));
    let results = json!([{"toolResult": {"toolUseId": "t1", "content": [{"text": "ok"}]}}]);
    assert_eq!(
        replay(BEDROCK, &turn),
        json!([{"role": "assistant", "content": content}, {"role": "user", "content": results}])
    );

    let thought =
        [json!({"text": "Let me"}), json!({"text": " see."}), json!({"signature": "c2ln"})];
    let run = json!({"toolUse": {"toolUseId": "s1", "name": "run", "type": "server_tool_use"}});
    let ran = json!({"toolResult": {"toolUseId": "s1"}});
    let events = [
        block(0, None, thought.map(|delta| json!({"reasoningContent": delta}))),
        block(1, None, [content[1].clone()]),
        block(2, Some(run), ["{\"a\"", ":1}"].map(|text| json!({"toolUse": {"input": text}}))),
        block(3, Some(ran), [json!({"toolResult": [{"text": "1"}]})]),
        block(4, None, [json!({"text": "One."}), json!({"citation": {"title": "Sums"}})]),
        block(5, None, [content[5].clone()]),
        block(6, Some(json!({"toolUse": {"toolUseId": "t1", "name": "ping"}})), []),
        vec![ending(BEDROCK, false)],
    ];
    assert_eq!(stream(BEDROCK, &events.concat()), turn);
}

#[test]
fn the_stop_reason_can_condemn_a_call() {
    let fault = |reason| faults(&output(&json!([call()]), reason)).remove(0);
    assert!(matches!(fault("guardrail_intervened"), Some(Fault::Refused(_))));
    assert!(matches!(fault("malformed_tool_use"), Some(Fault::Malformed(_))));
    assert_eq!(fault("model_context_window_exceeded"), Some(Fault::CutOff));
}
