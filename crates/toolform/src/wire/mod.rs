//! Each API's envelopes: responses and streams in, messages and request fragments out.
//!
//! A schema is put in its place here, and never looked into. `read` and `write` hold what all APIs
//! share, and each API has a module for its own spelling.

mod anthropic;
mod assistant;
mod bedrock;
mod chat;
mod declare;
mod envelope;
mod error;
mod fields;
mod foreign;
mod gemini;
mod ident;
mod mcp;
mod read;
mod request;
mod responses;
mod server;
#[cfg(test)]
mod tests;
mod tool_list;
mod usage;
mod write;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use assistant::Stop;
pub(crate) use assistant::{Assistant, Fault, Fields, RawCall};
use assistant::{Attached, TurnPart};
pub(crate) use chat::{BlockArguments, CallBlock};
pub(crate) use declare::Declaration;
pub use envelope::Envelope;
pub use error::ResponseError;
pub(crate) use fields::{Callers, EXAMPLES, PROVIDER_KEYS};
pub(crate) use foreign::DeclaredTools;
pub use mcp::McpRevision;
pub(crate) use mcp::RESULT_WRAPPER;
pub(crate) use read::{Assembler, Progress};
pub(crate) use request::AnswerFormat;
pub use request::ToolChoice;
pub(crate) use server::{CallIdForm, ReasoningField, Server, StopMeaning, StopReasons};
pub(crate) use tool_list::{CACHE_POINT, Listed};
pub use usage::Usage;
pub(crate) use write::Answered;
pub use write::Content;

/// The format of an API's requests and responses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Wire {
    /// OpenAI's Chat Completions, and the many servers that copy it.
    #[serde(rename = "openai-chat")]
    OpenAiChat,
    /// OpenAI's Responses.
    #[serde(rename = "openai-responses")]
    OpenAiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Google's `generateContent`, on the Gemini API and on Vertex.
    Gemini,
    /// Amazon Bedrock's Converse.
    Bedrock,
    /// The Model Context Protocol's `tools/call`.
    Mcp,
}

/// The name that target files and saved turns use.
impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
