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
        Self { text, stop, calls, messages: tools.messages(replies) }
    }
}

fn follow(tools: &Compiled, response: &[u8], size: usize) -> Result<Reading, ResponseError> {
    let mut stream = tools.stream();
    let (mut started, mut finished) = (Vec::new(), Vec::new());
    for piece in response.chunks(size) {
        for event in stream.push(piece)? {
            match event {
                Event::Started { call, .. } => {
                    assert!(!started.contains(&call), "call {call} started twice");
                    started.push(call);
                }
                Event::Arguments { call } => {
                    assert!(started.contains(&call), "call {call} has not started");
                    stream.partial(call);
                }
                Event::Finished { call } => {
                    finished.push((call, stream.arguments(call).expect("the call has finished")));
                }
                _ => {}
            }
        }
    }
    let reading = Reading::new(tools, stream.finish()?);
    for (call, arguments) in finished {
        let at_the_end = reading.calls.get(call).map(|(_, arguments)| arguments.as_ref().ok());
        assert_eq!(at_the_end, Some(arguments.as_ref().ok()), "finished call {call} changed");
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
