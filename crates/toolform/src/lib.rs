//! Define an LLM tool once, declare it to any provider, and get its calls back intact and validated.
//!
//! Each provider takes its own small subset of JSON Schema. toolform rewrites your schemas into that
//! subset, turns the model's calls back into your shape, and lets no invalid call or result through.
//! It does no I/O and needs no async runtime, so it works with any HTTP client or SDK.
//!
//! Build a [`Toolset`] in one of three ways, and [`compile`](Toolset::compile) it for a [`Target`].
//!
//! # From an enum
//!
//! Each variant is a tool, and doc comments are its descriptions. serde's and schemars' attributes
//! are the only ones.
//!
//! ```
//! use schemars::JsonSchema;
//! use serde::Deserialize;
//! use serde_json::json;
//! use toolform::{Target, Toolset};
//!
//! #[derive(Deserialize, JsonSchema)]
//! #[serde(rename_all = "snake_case")]
//! enum Request {
//!     /// Switch the lamp in a room.
//!     SetLamp { room: String, on: bool },
//!     /// List the rooms.
//!     ListRooms,
//! }
//!
//! let tools = Toolset::<Request>::derive()?.compile(Target::Anthropic)?;
//! let mut messages = vec![tools.user_message("Light the hall.")];
//! let body = json!({"messages": messages, "tools": tools.declarations()});
//!
//! // Send `body` with the client of your choice. The model answers:
//! let response = json!({"type": "message", "stop_reason": "tool_use", "content": [
//!     {"type": "tool_use", "id": "t1", "name": "set_lamp", "input": {"room": "hall", "on": true}},
//! ]});
//!
//! let calls = tools.calls(&response)?;
//! assert!(!calls.is_final()?);
//! let mut turn = calls.turn();
//! turn.extend(calls.map(|call| match call.arguments() {
//!     Ok(Request::SetLamp { room, on }) => call.reply(json!({"room": room, "on": on})),
//!     Ok(Request::ListRooms) => call.reply(["hall", "kitchen"]),
//!     Err(feedback) => call.reject(feedback),
//! }));
//! messages.extend(tools.render(&turn));
//! assert_eq!(messages[2]["content"][0]["tool_use_id"], "t1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # From functions
//!
//! A [`Toolbox`] holds sync or async handlers and runs the calls for you. A handler's argument gives
//! the input schema, and its result the output schema.
//!
//! ```
//! # use schemars::JsonSchema;
//! # use serde::Deserialize;
//! # use serde_json::json;
//! use toolform::{Target, Toolbox};
//!
//! #[derive(Deserialize, JsonSchema)]
//! struct Text {
//!     text: String,
//! }
//!
//! let tools = Toolbox::new()
//!     .tool("count", "Count the words.", |Text { text }, _| Ok(text.split_whitespace().count()))
//!     .compile(Target::Gemini)?;
//!
//! let response = json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [
//!     {"functionCall": {"name": "count", "args": {"text": "to be or not"}}},
//! ]}}]});
//! let messages = tools.messages(tools.calls(&response)?.run_blocking(()));
//! assert_eq!(messages[1]["parts"][0]["functionResponse"]["response"]["output"], 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # From JSON Schema
//!
//! Build a [`Tool`], or read an MCP server's list as a [`ToolsFile`]. Calls decode into JSON in the
//! schema's own shape, whatever the model had to write.
//!
//! ```
//! # use serde_json::json;
//! use toolform::{Target, Tool, Toolset};
//!
//! let tool = Tool::new("tag", "Tag the server.", json!({
//!     "type": "object",
//!     "properties": {"tags": {"type": "object", "additionalProperties": {"type": "string"}}},
//!     "required": ["tags"],
//! }));
//! let tools = Toolset::from_tools([tool]).compile(Target::OpenAiChatStrict)?;
//!
//! // Strict mode has no maps, so the model was asked for a list of entries.
//! let decoded = tools.decode("tag", r#"{"tags": [{"key": "env", "value": "prod"}]}"#)?;
//! assert_eq!(decoded.value, json!({"tags": {"env": "prod"}}));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where next
//!
//! | To | See |
//! |---|---|
//! | Mix the three in one set | [`Toolset::join`], [`Toolset::handle`], [`Toolset::prefixed`] |
//! | Give each request only some of the tools | [`Toolset::catalog`], [`Catalog::select`] |
//! | Keep a tenant's id from the model | [`Toolset::hide`], [`Compiled::bind`] |
//! | Trace, time out or redact every run | [`Toolset::around`] |
//! | Wait for approval across a restart | [`Compiled::resume`] |
//! | Follow a streamed response | [`Compiled::stream`] |
//! | Answer a shell call or a request for approval | [`Calls::foreign`] |
//! | Save a conversation, or move it to another provider | [`Turn`], [`Compiled::render`] |
//! | Ask for a structured answer | [`Toolset::answering`], [`Calls::answer`] |
//! | Force or forbid a call | [`Compiled::tool_choice`] |
//! | See what was changed for a target, or mended in a call | [`CompiledTool::notes`], [`Call::repairs`] |
//! | Find what a new version of the tools breaks | [`diff`] |
//! | Validate any JSON | [`Schema`] |
//! | Write Gemini's own schema type | [`gemini`] |
//!
//! This crate turns on serde_json's `preserve_order`, since the order of properties matters to a
//! model. Cargo unifies features, so every `serde_json::Map` in your build keeps insertion order.

// Some of the core is there for Rust types alone.
#![cfg_attr(not(feature = "derive"), allow(dead_code, unused_imports))]

mod call;
pub mod check;
#[cfg(feature = "derive")]
mod derive;
pub mod diff;
pub mod gemini;
mod json;
mod lower;
mod note;
pub mod probe;
mod schema;
mod source;
pub mod target;
mod toolset;
mod turn;
mod util;
mod wire;

/// The ordered map in [`gemini::Schema`].
pub use indexmap::IndexMap;

pub use crate::call::repair::{Repair, RepairKind};
pub use crate::call::{Arena, Decoded, Misspelling, View};
pub use crate::json::{Path, Step};
pub use crate::note::{Explanation, Note, Part, Rule, Severity, UnknownRule};
pub use crate::schema::{
    ErrorKind, Holds, Keyword, Mend, MockError, Problem, ProblemKind, Schema, SchemaError,
    ValueError, shape,
};
pub use crate::source::json_file;
pub use crate::source::json_file::FileError;
pub use crate::source::{BuiltInTool, FileEntry, Location, Tool, ToolError, ToolsFile};
pub use crate::target::Target;
pub use crate::toolset::{Catalog, CompileError, Compiled, CompiledTool, Omission, Toolset};
#[cfg(feature = "toolbox")]
pub use crate::turn::toolbox::{Context, Handled, HandlerOutput, Job, Panicked, Toolbox};
pub use crate::turn::{
    Call, Calls, Event, Foreign, IntoOutput, Output, Partial, PastCall, Reply, Stream, Turn,
};
pub use crate::util::limits;
pub use crate::util::text::escape_controls;
pub use crate::wire::{Content, Envelope, McpRevision, ResponseError, Stop, ToolChoice, Usage};
