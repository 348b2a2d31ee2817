//! The requests that wait for an answer.

use std::sync::Arc;

use serde_json::value::RawValue;
use toolform::{CompiledTool, McpRevision, json_file};

use super::catalog::ServerTools;
use super::clock::Clock;
use super::results;
use crate::rpc::{self, Object};

/// A larger value is compared as it was written, since reading it takes many times its size.
const RESPELT_BYTES: usize = 1 << 20;

/// A JSON value such as an id or a progress token, spelt in one way however it was written.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Key(String);

impl Key {
    pub(super) fn of(id: &RawValue) -> Self {
        let respelt = (id.get().len() <= RESPELT_BYTES).then(|| json_file::parse(id.get()).ok());
        Self(respelt.flatten().map_or_else(|| id.get().to_owned(), |value| value.to_string()))
    }
}

/// A request of the client's.
#[derive(Debug)]
pub(super) struct Request {
    pub(super) id: Box<RawValue>,
    pub(super) method: String,
    pub(super) revision: McpRevision,
    pub(super) progress: Option<Key>,
    pub(super) clock: Clock,
    /// What the client answered to a request of the server's with the same id. If the server logs
    /// that, it looks like the answer to this one.
    pub(super) client_reply_with_same_id: Option<Key>,
    pub(super) stage: Stage,
}

#[derive(Debug)]
pub(super) enum Stage {
    /// A listing or a call that waits for the server's list. It holds the request's line.
    Held(String),
    /// The server has it.
    Forwarded(Origin),
}

/// Where a result comes from, and so what it is held to.
#[derive(Debug, Clone)]
pub(super) enum Origin {
    Call(Called),
    /// A request that concerns no tool.
    Other,
    /// A task that is forgotten or was never heard of, and so may be any tool's.
    UnknownTask,
}

/// A tool as it was when it was called, whatever the server lists later.
#[derive(Debug, Clone)]
pub(super) struct Called {
    pub(super) catalog: Arc<ServerTools>,
    pub(super) declared_name: String,
}

impl Called {
    pub(super) fn tool(&self) -> Option<&CompiledTool> {
        self.catalog.tools.declared_tool(&self.declared_name).ok()
    }
}

impl Request {
    pub(super) fn new(id: &RawValue, method: &str, params: &Object<'_>, clock: Clock) -> Self {
        let meta = Object::of(params.get("_meta"));
        Self {
            id: id.to_owned(),
            method: method.to_owned(),
            revision: crate::rpc::revision(&meta),
            progress: meta.get("progressToken").map(Key::of),
            clock,
            client_reply_with_same_id: None,
            stage: Stage::Forwarded(Origin::Other),
        }
    }

    /// Whether the protocol means it to stay open for as long as the client likes.
    pub(super) fn is_open_ended(&self) -> bool {
        matches!(self.method.as_str(), "subscriptions/listen" | "tasks/result")
    }

    /// The line that tells of a failure. That of a call is a result, so that the model sees it.
    pub(super) fn failure(&self, reason: &str) -> String {
        let outcome = match (self.method.as_str(), &self.stage) {
            ("tools/call", Stage::Held(_)) => format!("The tool did not run: {reason}."),
            ("tools/call", Stage::Forwarded(_)) => {
                format!("The tool may have run, but there is no result: {reason}.")
            }
            _ => {
                let message = format!("The request failed: {reason}.");
                return rpc::error(&self.id, rpc::INTERNAL_ERROR, &message);
            }
        };
        rpc::result(&self.id, &results::error(&outcome, self.revision))
    }
}
