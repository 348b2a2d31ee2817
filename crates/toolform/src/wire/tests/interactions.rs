//! Google's Interactions.

use serde_json::{Value, json};

use super::script::{completed, step_events};
use super::{APIS, body, faults, good, replay, sse, stream};
use crate::wire::{Assistant, Fault, Progress, ResponseError, Stop, Usage, Wire};

const WIRE: Wire = Wire::GeminiInteractions;
const SKIP: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";

fn call(id: &str, arguments: &Value) -> Value {
    json!({"type": "function_call", "id": id, "name": "f", "arguments": arguments})
}

fn ok(id: &str) -> Value {
    json!({"type": "function_result", "call_id": id, "name": "f", "result": "ok"})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn output(said: &str) -> Value {
    json!({"type": "model_output", "content": [text(said)]})
}

fn thought() -> Value {
    json!({"type": "thought", "signature": "c2VjcmV0"})
}

fn fragment(text: &str) -> Value {
    json!({"type": "arguments_delta", "arguments": text})
}

fn created(id: &str) -> Value {
    json!({"event_type": "interaction.created", "interaction": {"id": id, "status": "in_progress"}})
}

fn interaction(status: &str, steps: &[Value]) -> Assistant {
    body(WIRE, &json!({"id": "i", "status": status, "steps": steps}))
}

fn error_in(events: &[Value]) -> ResponseError {
    WIRE.read(sse(events).as_bytes()).unwrap_err()
}

/// A whole call, and then these events.
fn after_a_call(rest: &[Value]) -> Vec<Value> {
    [&step_events(0, &call("a", &json!({})), [fragment(r#"{"n":1}"#)]), rest].concat()
}

#[test]
fn steps_go_back_in_their_order_and_the_signature_only_to_its_issuer() {
    let steps = [thought(), output("Wait."), call("a", &json!({"n": 1})), call("b", &json!({}))];
    let turn = interaction("requires_action", &steps);
    assert_eq!(good(&turn), [("f", r#"{"n":1}"#), ("f", "{}")]);
    assert_eq!(replay(WIRE, &turn), json!([&steps[..], &[ok("a"), ok("b")]].concat()));
    for to in APIS {
        assert_eq!(replay(to, &turn).to_string().contains("c2VjcmV0"), to == WIRE, "{to}");
    }
}

#[test]
fn a_stream_is_replayed_as_its_body_would_be() {
    let summary = |said| json!({"type": "thought_summary", "content": text(said)});
    let signed = |signature| json!({"type": "thought_signature", "signature": signature});
    let cited = json!([{"type": "url_citation", "url": "https://example.com"}]);
    let picture = |data| json!({"type": "image", "mime_type": "image/png", "data": data});
    let search = json!({"type": "google_search_call", "arguments": {"queries": ["q"]}});
    let found = json!({"type": "google_search_result", "result": [{}], "signature": "cw=="});
    let annotated = json!({"type": "text_annotation_delta", "annotations": cited});
    let events = [
        vec![created("i")],
        step_events(0, &json!({"type": "thought"}), [summary("H"), summary("m."), signed("c2")]),
        step_events(1, &json!({"type": "google_search_call", "id": "s"}), [search]),
        step_events(2, &json!({"type": "google_search_result", "call_id": "s"}), [found]),
        step_events(
            3,
            &json!({"type": "model_output"}),
            [text("Se"), text("e:"), annotated, picture("UA=="), picture("SUM="), picture("Uw==")],
        ),
        step_events(4, &call("a", &json!({})), [fragment("{\"n\""), fragment(":1}")]),
        vec![completed("requires_action")],
    ]
    .concat();
    let steps = [
        json!({"type": "thought", "summary": [text("Hm.")], "signature": "c2"}),
        json!({"type": "google_search_call", "id": "s", "arguments": {"queries": ["q"]}}),
        json!({"type": "google_search_result", "call_id": "s", "result": [{}], "signature": "cw=="}),
        json!({"type": "model_output", "content": [
            {"type": "text", "text": "See:", "annotations": cited}, picture("UElDUw=="),
        ]}),
        call("a", &json!({"n": 1})),
    ];
    let turn = stream(WIRE, &events);
    assert_eq!(turn, interaction("requires_action", &steps));
    assert_eq!(replay(WIRE, &turn), json!([&steps[..], &[ok("a")]].concat()));

    let progress = WIRE.assembler().push_bytes(sse(&events).as_bytes()).unwrap();
    assert_eq!(progress[..2], ["H", "m."].map(|piece| Progress::Reasoning(piece.into())));
}

#[test]
fn only_the_first_call_of_an_unsigned_turn_gets_the_placeholder() {
    let signatures = |steps: &[Value]| {
        let replayed = replay(WIRE, &interaction("requires_action", steps));
        json!([replayed[0]["signature"], replayed[1]["signature"]])
    };
    let (mut first, second) = (call("a", &json!({})), call("b", &json!({})));
    assert_eq!(signatures(&[first.clone(), second.clone()]), json!([SKIP, null]));
    for (own, sent) in [("", SKIP), ("b3du", "b3du")] {
        first["signature"] = own.into();
        assert_eq!(signatures(&[first.clone(), second.clone()]), json!([sent, null]));
    }
    let parts = json!([{"functionCall": {"name": "f"}, "thoughtSignature": "b3RoZXI="}]);
    let moved = replay(WIRE, &body(Wire::Gemini, &super::script::gemini_body(&parts)));
    assert_eq!(moved[0]["signature"], SKIP);
}

#[test]
fn only_two_statuses_run_a_call() {
    let steps = [call("a", &json!({"n": 1})), call("b", &json!({"n": 2}))];
    for status in ["completed", "requires_action"] {
        assert_eq!(good(&interaction(status, &steps)).len(), 2);
    }
    let others =
        ["incomplete", "budget_exceeded", "cancelled", "requires_continuation", "idle", "new", ""];
    for status in others {
        for turn in [interaction(status, &steps), stream(WIRE, &after_a_call(&[completed(status)]))]
        {
            assert!(good(&turn).is_empty() && !turn.calls.is_empty(), "{status}");
            assert_eq!((turn.stop, turn.interruption.as_str()), (Stop::CutOff, status));
        }
    }
    for status in ["queued", "in_progress"] {
        let pending = json!({"object": "interaction", "status": status});
        assert_eq!(error_in(&[pending]), ResponseError::Pending { status: status.into() });
    }
    let failed = error_in(&after_a_call(&[completed("failed")]));
    assert!(matches!(failed, ResponseError::Provider { .. }));
    assert!(matches!(interaction("requires_action", &[thought()]).stop, Stop::Malformed(_)));
    let stepless = json!({"object": "interaction", "status": "requires_continuation"});
    assert!(WIRE.read(stepless.to_string().as_bytes()).is_err());
}

#[test]
fn an_update_can_stop_a_call_but_never_start_one() {
    let update = |status| json!({"event_type": "interaction.status_update", "status": status});
    assert_eq!(
        faults(&stream(WIRE, &after_a_call(&[update("requires_action")]))),
        [Some(Fault::CutOff)]
    );
    let events = after_a_call(&[update("cancelled"), completed("completed")]);
    assert_eq!(faults(&stream(WIRE, &events)), [Some(Fault::Interrupted("cancelled".into()))]);
}

#[test]
fn an_error_is_a_bad_call_a_refusal_or_the_end_of_the_response() {
    let error = |code| json!({"code": code, "message": "No."});
    let forms = |code| {
        let event = json!({"event_type": "error", "error": error(code)});
        [
            json!({"error": error(code)}).to_string(),
            json!({"status": "failed", "steps": [], "errors": [error(code)]}).to_string(),
            sse(&after_a_call(&[event.clone(), completed("failed")])),
            format!("{}event: error\ndata: {event}\n\n", sse(&after_a_call(&[]))),
        ]
        .map(|response| WIRE.read(response.as_bytes()))
    };
    for turn in forms("malformed_function_call").map(Result::unwrap) {
        assert_eq!(turn.stop, Stop::Malformed("malformed_function_call: No.".into()));
        assert_eq!((turn.calls.len(), good(&turn).len()), (1, 0));
    }
    for turn in forms("safety").map(Result::unwrap) {
        assert_eq!((good(&turn).len(), turn.stop), (0, Stop::Refused("safety: No.".into())));
    }
    for outcome in forms("missing_thought_signature") {
        let code = Some("missing_thought_signature".into());
        assert_eq!(outcome, Err(ResponseError::Provider { message: "No.".into(), code }));
    }
    let failed = json!({"type": "model_output", "error": {"code": 13, "message": "No."}});
    let listed = json!({"status": "completed", "steps": [failed]});
    let wordless = after_a_call(&[json!({"event_type": "error"}), completed("completed")]);
    for events in [vec![listed], step_events(0, &failed, []), wordless] {
        assert!(matches!(error_in(&events), ResponseError::Provider { .. }));
    }
}

#[test]
fn a_call_never_runs_without_arguments_that_were_sent_elsewhere() {
    for delta in [
        json!({"type": "arguments", "partial_arguments": "{\"n\":1}"}),
        json!({"type": "arguments_delta", "partial_arguments": "{\"n\":1}"}),
        json!({"type": "arguments_delta", "arguments": {"n": 1}}),
    ] {
        let mut events = step_events(0, &call("a", &json!({})), [delta]);
        events.push(completed("requires_action"));
        assert!(matches!(faults(&stream(WIRE, &events))[..], [Some(Fault::Broken(_))]));
    }
    let stray = json!({"type": "function_call", "id": "a", "name": "f", "args": {"n": 1}});
    assert!(good(&interaction("requires_action", &[stray])).is_empty());
}

#[test]
fn a_call_never_runs_if_only_a_later_event_has_its_arguments() {
    let start = json!({"event_type": "step.start", "index": 0, "step": call("a", &json!({}))});
    let stop = json!({"event_type": "step.stop", "index": 0});
    let whole = call("a", &json!({"n": 1}));
    let last = json!({"event_type": "interaction.completed", "interaction": {
        "status": "requires_action", "steps": [whole],
    }});
    let retold = json!({"event_type": "step.stop", "index": 0, "step": whole});
    let unknown = json!({"event_type": "step.amend", "index": 0, "arguments": {"n": 1}});
    let end = completed("requires_action");
    for rest in [vec![stop.clone(), last], vec![retold, end.clone()], vec![unknown, stop, end]] {
        let events = [vec![start.clone()], rest].concat();
        assert!(matches!(faults(&stream(WIRE, &events))[..], [Some(Fault::Broken(_))]));
    }
}

#[test]
fn a_call_whose_own_step_is_unfinished_does_not_run() {
    for (key, value) in [("status", json!("in_progress")), ("error", json!({"code": 13}))] {
        let mut step = call("a", &json!({}));
        step[key] = value;
        assert!(good(&interaction("requires_action", &[step])).is_empty());
    }
}

#[test]
fn a_call_may_come_whole_in_its_start_or_in_the_last_event() {
    let whole = call("a", &json!({"n": 1}));
    let last = json!({"event_type": "interaction.completed", "interaction": {
        "status": "requires_action", "steps": [whole],
    }});
    let started = step_events(0, &whole, [json!({"type": "arguments_delta"})]);
    for events in [[started, vec![last.clone()]].concat(), vec![created("i"), last]] {
        assert_eq!(good(&stream(WIRE, &events)), [("f", r#"{"n":1}"#)]);
    }
}

#[test]
fn nothing_runs_twice() {
    let once = [vec![created("")], after_a_call(&[completed("requires_action")])].concat();
    let listed = json!({"status": "requires_action", "steps": [call("a", &json!({}))]});
    let last = json!({"event_type": "interaction.completed", "interaction": listed});
    for twice in [
        [once.clone(), once].concat(),
        after_a_call(&after_a_call(&[])),
        vec![listed.clone(), listed],
        vec![last.clone(), last],
    ] {
        assert_eq!(error_in(&twice), ResponseError::SeveralResponses);
    }
}

#[test]
fn a_continued_interaction_is_one_turn() {
    let hop = |id, steps: Vec<Value>, status| {
        let mut last = completed(status);
        last["interaction"]["usage"] = json!({"total_input_tokens": 10, "total_output_tokens": 1});
        [vec![created(id)], steps, vec![last]].concat()
    };
    let said = |piece| step_events(0, &json!({"type": "model_output"}), [text(piece)]);
    let events =
        [hop("i", said("[1,"), "requires_continuation"), hop("j", said("2]"), "completed")];
    let turn = stream(WIRE, &events.concat());
    assert_eq!((turn.answer(), &turn.stop), (Some("[1,2]"), &Stop::Finished));
    assert_eq!(turn.usage, Some(Usage { input_tokens: 20, output_tokens: 2, ..Usage::default() }));

    let begun = step_events(1, &call("b", &json!({})), []);
    let first = hop("i", after_a_call(&begun), "requires_continuation");
    let events = [first, hop("j", Vec::new(), "requires_action")].concat();
    assert_eq!(faults(&stream(WIRE, &events)), [None, Some(Fault::CutOff)]);
}

#[test]
fn a_function_that_the_server_ran_is_only_replayed() {
    let steps = [thought(), call("a", &json!({"n": 1})), ok("a"), output("Done.")];
    let turn = interaction("completed", &steps);
    assert!(turn.calls.is_empty());
    assert_eq!(replay(WIRE, &turn), json!(steps));
}

#[test]
fn the_input_of_a_fetched_interaction_is_no_part_of_the_turn() {
    let asked = json!({"type": "user_input", "content": [text("Go.")]});
    let turn = interaction("completed", &[ok("z"), asked, output("Done.")]);
    assert_eq!(replay(WIRE, &turn), json!([output("Done.")]));
}

#[test]
fn what_was_cut_from_its_sequel_is_not_replayed() {
    let search = json!({"type": "google_search_call", "id": "s", "arguments": {}});
    let turn = interaction("incomplete", &[output("Wait."), search, thought()]);
    assert_eq!(replay(WIRE, &turn), json!([output("Wait.")]));
}
