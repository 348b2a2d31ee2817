use serde_json::{Value, json};

use super::script::{anthropic_block as block, ending};
use super::{body, faults, good, replay, stream};
use crate::wire::{Assistant, Fault, Stop, Wire};

const ANTHROPIC: Wire = Wire::Anthropic;

fn message(content: &Value, reason: &str) -> Assistant {
    body(ANTHROPIC, &json!({"type": "message", "content": content, "stop_reason": reason}))
}

fn call(id: &str) -> Value {
    json!({"type": "tool_use", "id": id, "name": "ping", "input": {}, "caller": {"type": "direct"}})
}

fn thinking() -> Vec<Value> {
    let thought = |text| json!({"type": "thinking_delta", "thinking": text});
    let signature = json!({"type": "signature_delta", "signature": "c2ln"});
    let start = json!({"type": "thinking", "thinking": "", "signature": ""});
    block(0, &start, [thought("Let me"), thought(" see."), signature])
}

#[test]
fn blocks_are_replayed_unchanged_from_a_body_or_a_stream() {
    let citation = json!({"type": "web_search_result_location", "cited_text": "Bees."});
    let content = json!([
        {"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "c2VhbGVk"},
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "bees"}},
        {"type": "web_search_tool_result", "tool_use_id": "s1", "content": []},
        {"type": "text", "text": "Found.", "citations": [citation]},
        call("t1"),
    ]);
    let turn = message(&content, "tool_use");
    assert_eq!((turn.text.as_str(), good(&turn)), ("Found.", vec![("ping", "{}")]));
    let results = json!([{"type": "tool_result", "tool_use_id": "t1", "content": "ok"}]);
    assert_eq!(
        replay(ANTHROPIC, &turn),
        json!([{"role": "assistant", "content": content}, {"role": "user", "content": results}])
    );

    let input = |text| json!({"type": "input_json_delta", "partial_json": text});
    let search = json!({"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}});
    let cited = [
        json!({"type": "citations_delta", "citation": citation}),
        json!({"type": "text_delta", "text": "Found."}),
    ];
    let events = [
        thinking(),
        block(1, &content[1], []),
        block(2, &search, [input("{\"query\":"), input("\"bees\"}")]),
        block(3, &content[3], []),
        block(4, &json!({"type": "text", "text": "", "citations": null}), cited),
        block(5, &call("t1"), [input("")]),
        vec![ending(ANTHROPIC, false)],
    ];
    assert_eq!(stream(ANTHROPIC, &events.concat()), turn);
}

#[test]
fn the_stop_reason_can_condemn_every_call() {
    for (reason, fault) in [
        ("refusal", Fault::Refused as fn(String) -> Fault),
        ("schema_enforcement_failed", Fault::Malformed),
    ] {
        let turn = message(&json!([call("a"), call("b")]), reason);
        assert_eq!(faults(&turn), vec![Some(fault(reason.into())); 2]);
    }
}

#[test]
fn a_call_before_cut_off_text_is_good() {
    let turn = message(&json!([call("a"), {"type": "text", "text": "And"}]), "max_tokens");
    assert_eq!((faults(&turn), turn.stop), (vec![None], Stop::CutOff));
}

#[test]
fn a_block_marked_incomplete_never_runs() {
    let mut events = block(0, &call("a"), []);
    events[1]["incomplete"] = json!(true);
    events.push(ending(ANTHROPIC, false));
    assert_eq!(faults(&stream(ANTHROPIC, &events)), [Some(Fault::CutOff)]);
}

#[test]
fn a_snapshot_of_an_unfinished_stream_is_cut_off() {
    let snapshot = json!({"type": "message", "content": [call("a")], "stop_reason": null});
    assert_eq!(faults(&body(ANTHROPIC, &snapshot)), [Some(Fault::CutOff)]);
}

#[test]
fn what_would_be_refused_is_not_replayed() {
    for seen in 1..=thinking().len() {
        assert_eq!(replay(ANTHROPIC, &stream(ANTHROPIC, &thinking()[..seen])), json!([]));
    }
    let unanswered =
        json!({"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}});
    let content = json!([{"type": "text", "text": " \n"}, unanswered]);
    assert_eq!(replay(ANTHROPIC, &message(&content, "max_tokens")), json!([]));
    assert_eq!(
        replay(ANTHROPIC, &message(&content, "pause_turn"))[0]["content"],
        json!([unanswered])
    );
}

#[test]
fn a_thought_that_lost_a_fragment_is_not_replayed() {
    let events = [thinking(), block(1, &call("a"), []), vec![ending(ANTHROPIC, false)]].concat();
    let mut events: Vec<_> = events.iter().map(Value::to_string).collect();
    events[1].truncate(20);
    assert!(!replay(ANTHROPIC, &stream(ANTHROPIC, &events)).to_string().contains("thinking"));
}
