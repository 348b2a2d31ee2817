//! What holds for the streams of every API.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::script::Script;
use super::{APIS, faults, good, replay, sse, stream};
use crate::wire::{Fault, Progress, Stop, Wire};

const BOTH_CALLS: [(&str, &str); 2] = [("f0", r#"{"city":"Zürich"}"#), ("f1", r#"{"days":[1,2]}"#)];

/// The events as each kind of stream holds them.
fn framings(events: &[Value]) -> [String; 6] {
    let pretty = |event| format!("{event:#}");
    [
        sse(events),
        format!("\u{feff}: hello\n\nevent: chunk\n{}", sse(events)).replace('\n', "\r\n"),
        sse(events).replace("\n\n", "\r"),
        sse(&events.iter().map(|event| pretty(event).replace('\n', "\ndata:")).collect::<Vec<_>>()),
        events.iter().map(|event| format!("{event}\n")).collect(),
        format!("[{}]", events.iter().map(pretty).collect::<Vec<_>>().join("\n,\r\n")),
    ]
}

#[test]
fn every_framing_gives_the_calls() {
    for wire in APIS {
        for text in framings(&Script::two_calls().events(wire)) {
            let turn = wire.read(text.as_bytes()).unwrap();
            let mut unindented = turn.clone();
            for call in &mut unindented.calls {
                std::sync::Arc::make_mut(&mut call.arguments).retain(|c| !c.is_whitespace());
            }
            assert_eq!(good(&unindented), BOTH_CALLS, "{text}");
            assert_eq!((turn.text.as_str(), turn.calls.len()), ("Une minute…", 2));
            assert_eq!(turn.stop, Stop::Finished);
        }
    }
}

#[test]
fn the_token_limit_fails_the_last_call_and_an_early_end_fails_all() {
    for wire in APIS {
        let events = Script { is_cut_off: true, ..Script::two_calls() }.events(wire);
        let (limited, ended) = (stream(wire, &events), stream(wire, &events[..events.len() - 1]));
        // Interactions does not say why a turn is incomplete.
        let unexplained = Some(Fault::Interrupted("incomplete".into()));
        let expected = match wire {
            Wire::GeminiInteractions => [unexplained.clone(), unexplained],
            _ => [None, Some(Fault::CutOff)],
        };
        assert_eq!(faults(&limited), expected, "{wire}");
        assert_eq!(faults(&ended), [Some(Fault::CutOff), Some(Fault::CutOff)], "{wire}");
        assert_eq!((limited.stop, ended.stop), (Stop::CutOff, Stop::CutOff));
    }
}

#[test]
fn calls_finish_with_the_stop_reason_and_no_sooner() {
    for wire in APIS {
        let events = Script::two_calls().events(wire);
        let mut assembler = wire.assembler();
        let mut progress: Vec<_> =
            events.iter().map(|event| assembler.push_event(&event.to_string()).unwrap()).collect();
        assert_eq!(progress.pop().unwrap(), [Progress::Finished(0), Progress::Finished(1)]);
        let mut earlier = progress.concat();
        earlier.dedup();
        let expected = [
            Progress::Text("Une minute…".into()),
            Progress::Started(0),
            Progress::Arguments(0),
            Progress::Started(1),
            Progress::Arguments(1),
        ];
        assert_eq!(earlier, expected, "{wire}");

        let finished = assembler.call(1).cloned();
        assembler.push_event(&events[events.len() - 3].to_string()).unwrap();
        assert_eq!(assembler.call(1).cloned(), finished);
    }
}

#[test]
fn a_broken_event_is_reported_and_spares_the_other_call() {
    for wire in APIS {
        let events: Vec<_> =
            Script::two_calls().events(wire).iter().map(Value::to_string).collect();
        for broken in 0..events.len() - 1 {
            let mut events = events.clone();
            events[broken].truncate(12);
            for text in [sse(&events), events.join("\n")] {
                let turn = wire.read(text.as_bytes()).unwrap();
                let good = good(&turn);
                assert!(!good.is_empty() && good.iter().all(|call| BOTH_CALLS.contains(call)));
                assert!(faults(&turn).iter().any(|fault| matches!(fault, Some(Fault::Broken(_)))));
                assert!(turn.calls.len() <= 3, "{text}");
                assert!(!replay(wire, &turn).to_string().contains(r#""name":"""#));
            }
        }
    }
}

#[test]
fn text_that_lost_an_event_is_malformed() {
    let events = Script { arguments: vec![], ..Script::two_calls() }.events(Wire::OpenAiChat);
    let turn =
        stream(Wire::OpenAiChat, &[events[0].to_string(), "{".into(), events[1].to_string()]);
    assert!(matches!(turn.stop, Stop::Malformed(_)));
}

#[test]
fn unknown_events_are_skipped() {
    let unknown = json!({"type": "novelty", "name": "x", "message": "hello"});
    for wire in APIS {
        let events = Script::two_calls().events(wire);
        let padded: Vec<_> = events.iter().flat_map(|event| [&unknown, event]).collect();
        assert_eq!(stream(wire, &padded), stream(wire, &events));
    }
}

#[test]
fn a_huge_index_costs_nothing() {
    for wire in APIS {
        let mut text = sse(&Script::two_calls().events(wire));
        for index in ["ndex\":1", "ndex\":2"] {
            text = text.replace(index, &format!("{index}000000000000000000"));
        }
        assert_eq!(good(&wire.read(text.as_bytes()).unwrap()), BOTH_CALLS);
    }
}

#[test]
fn oversized_arguments_are_not_kept() {
    let mut assembler = Wire::Bedrock.assembler();
    let start = json!({"toolUse": {"toolUseId": "a", "name": "f"}});
    let delta = json!({"toolUse": {"input": " ".repeat(1 << 20)}});
    for event in super::script::bedrock_block(0, Some(start), vec![delta; 18]) {
        assembler.push_event(&event.to_string()).unwrap();
    }
    let call = assembler.call(0).unwrap();
    assert_eq!((call.arguments.len(), &call.fault), (16 << 20, &Some(Fault::TooLarge)));
}

/// An API, and a stream of its in any framing.
fn any_stream() -> impl Strategy<Value = (Wire, String)> {
    let text = r#"[a{}\[\]"\\\né🦀 ]{0,6}"#;
    let arguments = prop_oneof![
        Just(json!({})),
        (text, any::<i16>()).prop_map(|(text, n)| json!({"a": {"a": [text, {}]}, "n": n})),
    ];
    let script = (text, prop::collection::vec(arguments, 0..3), 1..12_usize, any::<bool>())
        .prop_map(|(text, arguments, fragment, is_cut_off)| Script {
            text,
            arguments,
            fragment,
            is_cut_off,
        });
    (select(APIS.to_vec()), script, any::<Index>()).prop_map(|(wire, script, framing)| {
        (wire, framing.get(&framings(&script.events(wire))).clone())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_split_gives_the_same_turn(
        (wire, text) in any_stream(),
        sizes in prop::collection::vec(1..40_usize, 1..6),
    ) {
        let mut assembler = wire.assembler();
        let (mut rest, mut progress) = (text.as_bytes(), Vec::new());
        for size in sizes.into_iter().cycle() {
            let Some(piece) = rest.split_off(..size) else { break };
            progress.extend(assembler.push_bytes(piece)?);
        }
        progress.extend(assembler.push_bytes(rest)?);
        prop_assert_eq!(progress, wire.assembler().push_bytes(text.as_bytes())?);
        prop_assert_eq!(assembler.finish().map(|turn| *turn), wire.read(text.as_bytes()));
    }

    #[test]
    fn no_prefix_gives_a_good_call_with_other_arguments(
        (wire, text) in any_stream(),
        cuts in prop::collection::vec(any::<Index>(), 12),
    ) {
        let whole = wire.read(text.as_bytes())?;
        for cut in cuts {
            if let Ok(part) = wire.read(&text.as_bytes()[..cut.index(text.len())]) {
                prop_assert!(good(&whole).starts_with(&good(&part)));
            }
        }
    }
}
