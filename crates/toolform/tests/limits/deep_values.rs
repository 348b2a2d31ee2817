//! The deepest values that are taken, against schemas that make each level as costly as they can.

use serde_json::{Value, json};
use toolform::{
    Compiled, ErrorKind, Output, RepairKind, Schema, Target, Tool, Toolset, ValueError, limits,
};

use crate::{UNLIKE_TARGETS, holding, nest, object, on_small_stack, probe, reference};

/// Nearly the longest chain that a schema may have. Feedback costs its length at every level.
const LONGEST_CHAIN: usize = 120;

/// The most levels that fit in the one parameter of a call.
const LEVELS: usize = limits::NESTING - 1;

/// Objects in objects around an integer, where each level passes a chain of `links` definitions.
fn recursive(links: usize, link: impl Fn(Value) -> Value) -> Value {
    let level = json!({"type": ["object", "integer"], "properties": {"a": reference(0)}});
    holding(reference(0), (1..=links).map(|next| link(reference(next))).chain([level]))
}

fn arguments(levels: usize, leaf: Value) -> Value {
    object("v", nest(levels, leaf, |inner| object("a", inner)))
}

fn kind<T>(outcome: Result<T, ValueError>) -> Option<ErrorKind> {
    outcome.err().map(|error| error.kind())
}

/// What a stream shows of a call whose arguments have come as far as `text`.
fn partial(tools: &Compiled, text: &str) -> Option<Value> {
    let call = json!({"index": 0, "id": "c", "function": {"name": "probe", "arguments": text}});
    let mut stream = tools.stream();
    let event = json!({"choices": [{"delta": {"tool_calls": [call]}}]});
    stream.push_event(&event).expect("the target speaks Chat Completions");
    stream.partial(0)?.peek("").cloned()
}

/// Encoding, decoding, repair, feedback and the view of a stream, all at the innermost level.
fn assert_calls_work(tools: &Compiled) {
    let (good, target) = (arguments(LEVELS, json!(7)), tools.target());
    let wire = tools.tools()[0].encode(&good).expect("the value is valid").to_string();
    let decode = |leaf| tools.decode("probe", &wire.replace('7', leaf));
    assert_eq!(decode("7").map(|decoded| decoded.value).as_ref(), Ok(&good), "{target}");
    assert_eq!(decode("7.0").map(|decoded| decoded.value).as_ref(), Ok(&good), "{target}");
    assert_eq!(kind(decode("true")), Some(ErrorKind::Invalid), "{target}");
    if !tools.tools()[0].is_encoded() {
        let repaired = decode(r#""7""#).expect("a quoted number is mended");
        assert_eq!((&repaired.value, repaired.repairs[0].kind), (&good, RepairKind::QuotedNumber));
    }
    if target.wire() == Target::OpenAiChat.wire() {
        assert_eq!(partial(tools, &wire[..wire.len() - 1]), Some(good), "{target}");
    }
}

fn assert_results_are_checked(tools: &Compiled) {
    let check = |leaf| kind(tools.tools()[0].check_output(&Output::data(arguments(LEVELS, leaf))));
    assert_eq!([check(json!(7)), check(json!(true))], [None, Some(ErrorKind::Invalid)]);
}

fn assert_works(schema: Value, targets: &[Target]) {
    on_small_stack(|| {
        let tool = Tool::new("probe", "A probe.", schema.clone()).with_output_schema(schema);
        let tools = Toolset::from_tools([tool]);
        for target in targets {
            let tools = tools.compile(target.clone()).expect("the chain is within the limit");
            assert_calls_work(&tools);
            assert_results_are_checked(&tools);
        }
    });
}

fn union(next: Value) -> Value {
    json!({"anyOf": [next, {"type": "null"}]})
}

#[test]
fn one_level_more_is_refused() {
    let schema = Schema::new(&recursive(0, |next| next)).unwrap();
    let refusal = |levels| kind(schema.validate(&arguments(levels, json!(7))));
    assert_eq!([LEVELS, LEVELS + 1].map(refusal), [None, Some(ErrorKind::OverLimit)]);
}

#[test]
fn each_level_passes_references() {
    assert_works(recursive(4, |next| next), &UNLIKE_TARGETS);
}

#[test]
fn each_level_passes_unions() {
    assert_works(recursive(4, union), &UNLIKE_TARGETS);
}

#[test]
fn each_level_passes_exclusive_unions() {
    assert_works(recursive(4, |next| json!({"oneOf": [next, {"type": "null"}]})), &UNLIKE_TARGETS);
}

#[test]
fn each_level_passes_merges() {
    assert_works(recursive(4, |next| json!({"allOf": [next, {"minimum": 0}]})), &UNLIKE_TARGETS);
}

#[test]
fn each_level_passes_the_longest_chain_of_unions() {
    assert_works(recursive(LONGEST_CHAIN, union), &[Target::OpenAiChatStrict]);
}

#[test]
fn json_text_adds_its_depth_to_that_of_the_call() {
    on_small_stack(|| {
        let level = json!({"type": "object", "properties": {"a": reference(0), "free": {"type": "object"}}});
        let tools =
            probe(holding(reference(0), [level])).compile(Target::OpenAiChatStrict).unwrap();
        let call = |outside, inside| {
            let text = nest(inside, json!(1), |inner| object("a", inner)).to_string();
            arguments(outside, json!({"free": text})).to_string()
        };
        assert_eq!(kind(tools.decode("probe", &call(63, 63))), None);
        assert_eq!(kind(tools.decode("probe", &call(63, 64))), Some(ErrorKind::OverLimit));
        assert_eq!(kind(tools.decode("probe", &call(126, 128))), Some(ErrorKind::OverLimit));
        partial(&tools, &call(126, 128));
    });
}

#[test]
fn containers_written_as_strings_do_not_add_up_past_the_limit() {
    on_small_stack(|| {
        // Each string holds a value of nearly the full depth, whose leaf is the next string.
        let v = nest(12, json!(7), |leaf| {
            nest(120, leaf, |inner| object("a", inner)).to_string().into()
        });
        let tools = probe(recursive(0, |next| next));
        for target in UNLIKE_TARGETS {
            let tools = tools.compile(target).unwrap();
            assert!(tools.decode("probe", &json!({"v": v}).to_string()).is_err());
        }
    });
}
