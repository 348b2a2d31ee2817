//! The Model Context Protocol's `tools/call` and its result.

use serde_json::{Value, json};

use super::Content;
use super::read::{EventReader, Failure, RawObject, StopReason, TurnBuilder, Unreadable};
use super::write::{Replay, ReplayedCall};

/// Reads a `tools/call` request, or its params alone.
#[derive(Debug)]
pub(super) struct McpReader;

impl EventReader for McpReader {
    fn read(&mut self, request: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Failure> {
        let params = match request.label("method") {
            "tools/call" => &request.require("params")?,
            "" if !request.has("jsonrpc") => request,
            _ => return Err(Unreadable::new("it is not a `tools/call` request").into()),
        };
        let name: &str = params.require("name")?;
        turn.whole_call(request.label("id"), name, params.arguments("arguments")?);
        turn.stop(StopReason::Finished);
        Ok(())
    }
}

/// Before 2026-07-28, a result that is not an object travels under this key.
pub(crate) const RESULT_WRAPPER: &str = "result";

/// The two families of MCP's revisions, which differ in what a tool's result may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum McpRevision {
    /// Up to 2025-11-25: a session opens with `initialize`, and structured content is an object.
    Handshake,
    /// From 2026-07-28: each request stands alone, and structured content is any JSON.
    Stateless,
}

impl McpRevision {
    /// The family of a protocol version, such as `"2025-06-18"`. A request with none is an old one.
    pub fn of_version(version: Option<&str>) -> Self {
        // Versions are ISO dates, which sort as text.
        if version >= Some("2026-07-28") { Self::Stateless } else { Self::Handshake }
    }

    /// The key under which structured content that is no object has to travel, if any.
    pub fn wrapper(self) -> Option<&'static str> {
        (self == Self::Handshake).then_some(RESULT_WRAPPER)
    }

    /// A `CallToolResult`.
    pub(crate) fn result(self, content: &[Content], is_error: bool) -> Value {
        let block = |content: &Content| match content {
            Content::Text(text) => json!({"type": "text", "text": text}),
            Content::Data(data) => json!({"type": "text", "text": data.to_string()}),
            Content::Image { media_type, data } => {
                json!({"type": "image", "data": data, "mimeType": media_type})
            }
        };
        let mut result = json!({"content": content.iter().map(block).collect::<Value>()});
        // Clients check `structuredContent` against a schema that errors need not fit.
        if is_error {
            result["isError"] = true.into();
        } else if let Some(Content::Data(data)) =
            content.iter().find(|piece| matches!(piece, Content::Data(_)))
        {
            result["structuredContent"] = match self.wrapper() {
                Some(key) if !data.is_object() => [(key, data.clone())].into_iter().collect(),
                _ => data.clone(),
            };
        }
        if self == Self::Stateless {
            result["resultType"] = "complete".into();
        }
        result
    }
}

/// One `CallToolResult` for each call, in a form that every revision of the protocol takes.
pub(super) fn messages(replay: &Replay<'_>) -> Vec<Value> {
    let result = |call: &ReplayedCall<'_>| {
        let mut result = McpRevision::Handshake.result(call.result.content, call.result.is_error);
        result["resultType"] = "complete".into();
        result
    };
    replay.calls().map(result).collect()
}
