//! A response reads the same wherever its bytes are split, and its events agree with its end.
//!
//! The input is a byte that chooses the API, a byte for the size of the pieces, and the response.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use serde_json::Value;
use toolform::{Calls, Compiled, Event, ResponseError, Stop, Target, ValueError};
use toolform_fuzz::{compile, open_schema, probe};

static APIS: LazyLock<[Compiled; 7]> = LazyLock::new(|| {
    use Target::{
        Anthropic, Bedrock, Gemini, GeminiInteractions, Mcp, OpenAiChat, OpenAiResponses,
    };
    [OpenAiChat, OpenAiResponses, Anthropic, Gemini, Bedrock, Mcp, GeminiInteractions]
        .map(|target| compile(&probe(open_schema()), target))
});

type Arguments = Result<Value, ValueError>;

#[derive(Debug, PartialEq)]
struct Reading {
    text: String,
    stop: Stop,
    calls: Vec<(String, Arguments)>,
    messages: Vec<Value>,
}

impl Reading {
    fn new(tools: &Compiled, calls: Calls) -> Self {
        let (text, stop) = (calls.text().to_owned(), calls.stop().clone());
        let (calls, replies): (Vec<_>, Vec<_>) = calls
            .inspect(|call| assert_eq!(call.json().cloned(), call.arguments()))
            .map(|call| ((call.name().to_owned(), call.arguments()), call.reply("ok")))
            .unzip();
        for (_, arguments) in &calls {
            assert!(arguments.iter().all(Value::is_object), "{arguments:?} is invalid");
        }
        let mut messages = tools.messages(replies);
        messages.iter_mut().for_each(forget_made_up_ids);
        Self { text, stop, calls, messages }
    }
}

/// They differ for each reading, and have nine letters and digits.
fn forget_made_up_ids(value: &mut Value) {
    match value {
        Value::String(text) if text.len() == 9 && text.chars().all(char::is_alphanumeric) => {
            text.clear();
        }
        Value::Array(items) => items.iter_mut().for_each(forget_made_up_ids),
        Value::Object(members) => members.values_mut().for_each(forget_made_up_ids),
        _ => {}
    }
}

fn follow(tools: &Compiled, response: &[u8], size: usize) -> Result<Reading, ResponseError> {
    let mut stream = tools.stream();
    let (mut names, mut finished) = (Vec::new(), Vec::new());
    for piece in response.chunks(size) {
        let events = stream.push(piece)?;
        for event in events.iter().cloned() {
            match event {
                Event::Started { call, name } => {
                    assert_eq!(call, names.len(), "a call started twice, or out of turn");
                    names.push(name);
                }
                Event::Arguments { call } => {
                    assert!(call < names.len(), "call {call} has not started");
                    stream.partial(call);
                }
                Event::Finished { call } if !events.contains(&Event::Withdrawn { call }) => {
                    finished.push((call, stream.arguments(call).expect("the call has finished")));
                }
                _ => {}
            }
        }
    }
    let reading = Reading::new(tools, stream.finish()?);
    // A call is numbered once it has a name, and the response's last word may fail any.
    let is_numbered_alike = names.iter().eq(reading.calls.iter().map(|(name, _)| name));
    for (call, arguments) in finished.into_iter().filter(|_| is_numbered_alike) {
        if let (_, Ok(at_the_end)) = &reading.calls[call] {
            assert_eq!(Ok(at_the_end), arguments.as_ref(), "finished call {call} changed");
        }
    }
    Ok(reading)
}

fuzz_target!(|input: &[u8]| {
    let [api, size, response @ ..] = input else { return };
    let tools = &APIS[usize::from(*api) % APIS.len()];
    let whole = follow(tools, response, usize::MAX);
    assert_eq!(follow(tools, response, usize::from(*size) + 1), whole);

    // A lone object is a body, which need not say that it is over as a stream must.
    let at_once = tools.calls_in(response).map(|calls| Reading::new(tools, calls));
    if response.starts_with(b"data:") || response.starts_with(b"event:") {
        assert_eq!(at_once, whole);
    }
});
