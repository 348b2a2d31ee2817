//! The Model Context Protocol's `tools/call` and its result.

use serde_json::{Value, json};

use super::read::{Draft, Failure, Object, Reader, Unreadable};
use super::write::{Outcome, Replay};
use super::{Content, Stop};

/// Reads a `tools/call` request, or its params alone.
#[derive(Debug)]
pub(super) struct McpReader;

impl Reader for McpReader {
    fn read(&mut self, request: &Object<'_>, draft: &mut Draft) -> Result<(), Failure> {
        let params = match request.label("method").as_str() {
            "tools/call" => &request.require("params")?,
            "" if !request.has("jsonrpc") => request,
            _ => return Err(Unreadable::new("it is not a `tools/call` request").into()),
        };
        let name: String = params.require("name")?;
        draft.whole_call(&request.label("id"), &name, params.raw("arguments").unwrap_or("{}"));
        draft.stop(Stop::Finished);
        Ok(())
    }
}

/// One `CallToolResult` for each call, in a form that every revision of the protocol takes.
pub(super) fn messages(replay: &Replay<'_>) -> Vec<Value> {
    replay.calls().map(|call| result(call.outcome)).collect()
}

fn result(outcome: Outcome<'_>) -> Value {
    let mut structured = None;
    let mut blocks = Vec::new();
    for content in outcome.content {
        blocks.push(match content {
            Content::Text(text) => json!({"type": "text", "text": text}),
            Content::Image { media_type, data } => {
                json!({"type": "image", "data": data, "mimeType": media_type})
            }
            Content::Data(data) => {
                // Clients check `structuredContent` against a schema that errors need not fit.
                let shown = match structured {
                    None if !outcome.is_error => structured.insert(in_object(data)),
                    _ => data,
                };
                json!({"type": "text", "text": shown.to_string()})
            }
        });
    }
    let mut result = json!({"resultType": "complete", "content": blocks});
    if let Some(structured) = structured {
        result["structuredContent"] = structured;
    }
    if outcome.is_error {
        result["isError"] = true.into();
    }
    result
}

fn in_object(data: &Value) -> Value {
    if data.is_object() { data.clone() } else { json!({"result": data}) }
}
