//! From a turn and its results to the messages that continue the conversation.
//!
//! [`Replay`] makes the turn legal for its destination and [`ToolResult`] does so for a result, which
//! leaves each API's writer only the spelling.

mod replay;
mod result;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) use replay::{Replay, ReplayItem, ReplayedCall};
pub(super) use result::{COMMON_IMAGE_TYPES, Shown, ToolResult};

use super::{
    Assistant, Server, Stop, Wire, anthropic, bedrock, chat, gemini, interactions, mcp, responses,
};

/// A piece of a tool's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Content {
    /// Plain text.
    Text(String),
    /// Structured data, sent as JSON text where the API takes no other form.
    Data(#[serde(deserialize_with = "crate::json::plain")] Value),
    /// A picture. Where the API cannot take it, the model is told that it was left out.
    Image {
        /// The picture's format, such as `image/png`.
        media_type: String,
        /// The picture's bytes, in base64.
        data: String,
    },
}

/// A call as its destination knows it, and its result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Answered<'a> {
    /// The name declared to the destination, or `None` to replay the model's own, made legal.
    pub(crate) name: Option<&'a str>,
    /// The arguments re-encoded for the destination, or `None` to replay the model's own.
    pub(crate) arguments: Option<&'a Value>,
    /// What the tool returned, or what went wrong.
    pub(crate) content: &'a [Content],
    /// Whether `content` tells of a failure.
    pub(crate) is_error: bool,
}

impl Server {
    /// The assistant's turn and then its results, to append to the request's `messages`, `input`
    /// or `contents`. `answers` has one entry for each call, in order.
    pub(crate) fn messages(&self, assistant: &Assistant, answers: &[Answered<'_>]) -> Vec<Value> {
        if let Some(feedback) = feedback_on_lost_call(assistant, answers) {
            let said = if assistant.text.trim().is_empty() { LOST_CALL } else { &assistant.text };
            let mut messages = self.wire.spell(Replay::of_text(self, said));
            messages.push(self.wire.user_message(&feedback));
            return messages;
        }
        self.wire.spell(Replay::new(self, assistant, answers))
    }
}

impl Wire {
    fn spell(self, replay: Replay<'_>) -> Vec<Value> {
        match self {
            Self::OpenAiChat => chat::messages(&replay),
            Self::OpenAiResponses => responses::messages(replay),
            Self::Anthropic => anthropic::messages(replay),
            Self::Gemini => gemini::messages(&replay),
            Self::GeminiInteractions => interactions::messages(replay),
            Self::Bedrock => bedrock::messages(replay),
            Self::Mcp => mcp::messages(&replay),
        }
    }
}

/// What Google says to send for a call that Gemini did not sign.
pub(super) const SKIP_SIGNATURE: &str = "skip_thought_signature_validator";

/// What the model is shown of its own turn, when nothing of it is left.
const LOST_CALL: &str = "[a tool call that could not be read]";

/// The results as text, if all that the turn has is calls with no name. Replayed under a made-up
/// name, those would teach the model a tool that does not exist.
fn feedback_on_lost_call(assistant: &Assistant, answers: &[Answered<'_>]) -> Option<String> {
    let is_lost = matches!(assistant.stop, Stop::Malformed(_))
        && assistant.calls.iter().all(|call| call.name.is_empty());
    let &Answered { content, is_error, .. } = answers.first()?;
    is_lost.then(|| ToolResult { content, is_error, may_hold_pictures: false }.in_words())
}

/// An object that takes its members' values, which `json!` would copy.
pub(super) fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    members.into_iter().collect()
}

/// The model's message, then one from the user with all results. An empty one would be refused.
pub(super) fn exchange(
    model: &str,
    key: &str,
    said: Vec<Value>,
    results: Vec<Value>,
) -> Vec<Value> {
    [(model, said), ("user", results)]
        .into_iter()
        .filter(|(_, blocks)| !blocks.is_empty())
        .map(|(role, blocks)| object([("role", role.into()), (key, blocks.into())]))
        .collect()
}
