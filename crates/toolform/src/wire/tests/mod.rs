//! Tests through the module's own interface. All fixtures are invented.

mod answers;
mod anthropic;
mod bedrock;
mod chat;
mod doubts;
mod errors;
mod gemini;
mod interactions;
mod mcp;
mod moved;
mod orphans;
mod request;
mod responses;
mod results;
mod script;
mod streams;

use serde_json::Value;

use super::{Answered, Assembler, Assistant, Content, Fault, ResponseError, Server, Wire};

/// The APIs that a model answers on.
const APIS: [Wire; 6] = [
    Wire::OpenAiChat,
    Wire::OpenAiResponses,
    Wire::Anthropic,
    Wire::Gemini,
    Wire::Bedrock,
    Wire::GeminiInteractions,
];

/// A server of which only the format is known.
impl Wire {
    fn read(self, bytes: &[u8]) -> Result<Assistant, ResponseError> {
        Server::of(self).read(bytes, &bumpalo::Bump::new()).map(|(turn, _)| *turn)
    }

    fn assembler(self) -> Assembler {
        Assembler::new(&Server::of(self))
    }

    fn messages(self, turn: &Assistant, answers: &[Answered<'_>]) -> Vec<Value> {
        Server::of(self).messages(turn, answers)
    }
}

fn body(wire: Wire, body: &Value) -> Assistant {
    wire.read(body.to_string().as_bytes()).unwrap()
}

fn sse(events: &[impl ToString]) -> String {
    events.iter().map(|event| format!("data: {}\n\n", event.to_string())).collect()
}

fn stream(wire: Wire, events: &[impl ToString]) -> Assistant {
    wire.read(sse(events).as_bytes()).unwrap()
}

/// The name and arguments of each call that may run.
fn good(turn: &Assistant) -> Vec<(&str, &str)> {
    let calls = turn.calls.iter().filter(|call| call.fault.is_none());
    calls.map(|call| (call.name.as_str(), call.arguments.as_str())).collect()
}

fn faults(turn: &Assistant) -> Vec<Option<Fault>> {
    turn.calls.iter().map(|call| call.fault.clone()).collect()
}

/// Answers every call alike, after the turn has been through a file.
fn answer(to: Wire, turn: &Assistant, content: &[Content], is_error: bool) -> Value {
    let saved: Assistant = serde_json::from_str(&serde_json::to_string(turn).unwrap()).unwrap();
    assert_eq!(&saved, turn);
    let answers: Vec<_> = (saved.calls.iter())
        .map(|_| Answered { name: None, arguments: None, content, is_error })
        .collect();
    to.messages(&saved, &answers).into()
}

/// Answers every call with "ok".
fn replay(to: Wire, turn: &Assistant) -> Value {
    answer(to, turn, &[Content::Text("ok".into())], false)
}
