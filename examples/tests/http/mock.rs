//! A server that plays a model from a script, and records what it was asked.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Response, Server};
use toolform::target::Wire;

pub(crate) struct Mock {
    server: Arc<Server>,
    requests: Receiver<Request>,
}

pub(crate) struct Request {
    pub(crate) path: String,
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Value,
}

impl Mock {
    /// Answers each request with the next status and body, and with an error once they run out.
    pub(crate) fn start(script: Vec<(u16, String)>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("a free port"));
        let (sender, requests) = mpsc::channel();
        let listener = Arc::clone(&server);
        thread::spawn(move || {
            let mut script = script.into_iter();
            for mut request in listener.incoming_requests() {
                let headers = request.headers().iter().map(|header| {
                    (header.field.to_string().to_lowercase(), header.value.to_string())
                });
                let _ = sender.send(Request {
                    path: request.url().to_owned(),
                    headers: headers.collect(),
                    body: serde_json::from_reader(request.as_reader()).expect("a JSON body"),
                });
                let (status, body) = script.next().unwrap_or((400, "the script ended".to_owned()));
                let _ = request.respond(Response::from_string(body).with_status_code(status));
            }
        });
        Self { server, requests }
    }

    pub(crate) fn answering(bodies: impl IntoIterator<Item: ToString>) -> Self {
        Self::start(bodies.into_iter().map(|body| (200, body.to_string())).collect())
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.try_iter().collect()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// A response with one call.
pub(crate) fn calling(wire: Wire, id: &str, name: &str, arguments: &Value) -> Value {
    let text = arguments.to_string();
    let piece = match wire {
        Wire::OpenAiChat => json!({"role": "assistant", "tool_calls": [
            {"id": id, "type": "function", "function": {"name": name, "arguments": text}},
        ]}),
        Wire::OpenAiResponses => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": text})
        }
        Wire::Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": arguments}),
        Wire::Gemini => json!({"functionCall": {"id": id, "name": name, "args": arguments}}),
        Wire::GeminiInteractions => {
            json!({"type": "function_call", "id": id, "name": name, "arguments": arguments})
        }
        _ => json!({"toolUse": {"toolUseId": id, "name": name, "input": arguments}}),
    };
    response(wire, &piece, true)
}

/// A response with text alone.
pub(crate) fn saying(wire: Wire, text: &str) -> Value {
    let piece = match wire {
        Wire::OpenAiChat => json!({"role": "assistant", "content": text}),
        Wire::OpenAiResponses => json!({
            "type": "message", "id": "msg_1", "role": "assistant", "status": "completed",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        }),
        Wire::Anthropic => json!({"type": "text", "text": text}),
        Wire::GeminiInteractions => {
            json!({"type": "model_output", "content": [{"type": "text", "text": text}]})
        }
        _ => json!({"text": text}),
    };
    response(wire, &piece, false)
}

fn response(wire: Wire, piece: &Value, is_call: bool) -> Value {
    let reason = if is_call { "tool_use" } else { "end_turn" };
    match wire {
        Wire::OpenAiChat => json!({
            "id": "chat_1", "object": "chat.completion", "created": 1, "model": "m",
            "choices": [{
                "index": 0,
                "message": piece,
                "finish_reason": if is_call { "tool_calls" } else { "stop" },
            }],
        }),
        Wire::OpenAiResponses => json!({
            "id": "resp_1", "object": "response", "created_at": 1, "model": "m",
            "status": "completed", "output": [piece],
        }),
        Wire::Anthropic => {
            json!({"type": "message", "role": "assistant", "content": [piece], "stop_reason": reason})
        }
        Wire::Gemini => json!({"candidates": [
            {"content": {"role": "model", "parts": [piece]}, "finishReason": "STOP"},
        ]}),
        Wire::GeminiInteractions => {
            json!({"status": if is_call { "requires_action" } else { "completed" }, "steps": [piece]})
        }
        _ => json!({
            "output": {"message": {"role": "assistant", "content": [piece]}},
            "stopReason": reason,
        }),
    }
}
