//! What is shown of a streaming call is always a beginning of its arguments, and ends as all of them.
//!
//! The input is the text of a call's arguments.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};
use toolform::{Compiled, Target};
use toolform_fuzz::{PROBE, compile, is_same, open_schema, probe, typed_schema};

/// A look can cost the whole text so far, so long text comes in longer fragments.
const MOST_FRAGMENTS: usize = 48;

static OPEN: LazyLock<Compiled> =
    LazyLock::new(|| compile(&probe(open_schema()), Target::OpenAiChat));
static ENCODED: LazyLock<Compiled> =
    LazyLock::new(|| compile(&probe(typed_schema()), Target::OpenAiChatStrict));

/// What a stream shows after each fragment of `text`.
fn looks(tools: &Compiled, text: &str) -> Vec<Option<Value>> {
    let mut stream = tools.stream();
    let mut send = |call: Value| {
        let event = json!({"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]});
        stream.push_event(&event).expect("the event is well formed");
        stream.partial(0).and_then(|partial| partial.peek("").cloned())
    };
    send(json!({"index": 0, "id": "call_1", "function": {"name": PROBE, "arguments": ""}}));
    let characters = Vec::from_iter(text.chars());
    let fragments = characters.chunks(characters.len() / MOST_FRAGMENTS + 1).map(String::from_iter);
    fragments.map(|text| send(json!({"index": 0, "function": {"arguments": text}}))).collect()
}

fn begins(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.starts_with(part),
        (Value::Array(whole), Value::Array(part)) => {
            part.len() <= whole.len() && whole.iter().zip(part).all(|(w, p)| begins(w, p))
        }
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, p)| whole.get(key).is_some_and(|w| begins(w, p)))
        }
        _ => is_same(whole, part),
    }
}

fuzz_target!(|text: &str| {
    for tools in [&*OPEN, &*ENCODED] {
        let looks = looks(tools, text);
        let decoded = tools.decode(PROBE, text).ok().filter(|decoded| decoded.repairs.is_empty());
        let Some(whole) = decoded.map(|decoded| decoded.value) else { continue };
        let last = looks.last().and_then(Option::as_ref);
        assert!(last.is_some_and(|last| is_same(last, &whole)), "{whole} ended as {last:?}");
        // Half of an encoding, such as a map's key, may stand for something else than all of it.
        if !tools.tools()[0].is_encoded() {
            for look in looks.iter().flatten() {
                assert!(begins(&whole, look), "{look} is no beginning of {whole}");
            }
        }
    }
});
