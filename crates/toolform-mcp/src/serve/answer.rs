//! The large part of a result, which is written into the response that rmcp makes.

use std::sync::Arc;

use serde_json::Value;
use toolform::{McpRevision, Output};

use crate::rpc::{self, Message, Object};

#[derive(Debug)]
pub(super) enum Answer {
    /// The list of tools, as JSON text.
    Tools(Arc<str>),
    Output(Output, McpRevision),
    /// A tool's structured result, as compact JSON text.
    Data(String, McpRevision),
}

impl Answer {
    pub(super) fn is_error(&self) -> bool {
        matches!(self, Self::Output(output, _) if output.is_error())
    }

    /// rmcp's `response`, with this in place of its empty list.
    pub(super) fn fill(self, response: &str) -> String {
        let Ok(Message { id, result: Some(result), .. }) = Message::parse(response) else {
            return response.to_owned();
        };
        let members = self.members();
        let mut rest = Object::of(Some(result));
        rest.retain(|key| members.iter().all(|(own, _)| *own != key));

        // As text, since data may hold a key that a `RawValue` cannot.
        let opening = format!(r#"{{"jsonrpc":"2.0","id":{},"result":{{"#, rpc::text(&id));
        let rest = rpc::text(&rest);
        let mut pieces = vec![opening.as_str()];
        for (key, value) in &members {
            pieces.extend(["\"", key, "\":", value, ","]);
        }
        if rest == "{}" {
            pieces.pop();
        }
        pieces.extend([&rest[1..], "}"]);
        pieces.concat()
    }

    /// Each key with the text of its value.
    fn members(self) -> Vec<(&'static str, String)> {
        match self {
            Self::Tools(tools) => vec![("tools", tools.as_ref().to_owned())],
            Self::Output(output, revision) => {
                let result = output.to_mcp(revision);
                let member = |key| Some((key, result.get(key).map(Value::to_string)?));
                ["content", "structuredContent"].into_iter().filter_map(member).collect()
            }
            Self::Data(data, revision) => {
                let content = format!(r#"[{{"type":"text","text":{}}}]"#, rpc::text(&data));
                let data = match revision.wrapper() {
                    Some(key) if !data.starts_with('{') => format!(r#"{{"{key}":{data}}}"#),
                    _ => data,
                };
                vec![("content", content), ("structuredContent", data)]
            }
        }
    }
}
