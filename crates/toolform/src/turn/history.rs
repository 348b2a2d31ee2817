//! A turn as it is kept, and as it is replayed to any target.

use std::sync::Arc;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::Reply;
use crate::toolset::{Compiled, CompiledTool};
use crate::wire::{Answered, Assistant, Content, RawCall, Stop};

/// The version of a saved turn that this release writes and reads.
const FORMAT: u32 = 1;

/// One turn of the model's: its text, its calls in the author's shape, and their results.
///
/// It serializes, and [renders](Compiled::render) for any target, so a conversation that is kept as
/// turns can move to another provider.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    #[serde(deserialize_with = "known_format")]
    format: u32,
    calls: Vec<PastCall>,
    /// As the provider sent it, with its signatures and thoughts.
    pub(super) assistant: Assistant,
}

/// A call in a [`Turn`], and its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PastCall {
    name: String,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "crate::json::present"
    )]
    pub(super) arguments: Option<Value>,
    /// A fingerprint of the declaration that the model wrote them for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    declaration: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    result: Option<Vec<Content>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_error: bool,
}

fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT => Ok(FORMAT),
        other => Err(de::Error::custom(format!(
            "the turn has format {other}, and this release reads format {FORMAT}"
        ))),
    }
}

impl PastCall {
    pub(super) fn new(raw: &RawCall, tool: Option<&CompiledTool>) -> Self {
        let name = tool.map_or(raw.name.as_str(), CompiledTool::name).to_owned();
        Self {
            name,
            arguments: None,
            declaration: tool.map(CompiledTool::fingerprint),
            result: None,
            is_error: false,
        }
    }

    /// The tool's name in the set, or what the model wrote if there was no such tool.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments in the author's shape, if they were valid.
    pub fn arguments(&self) -> Option<&Value> {
        self.arguments.as_ref()
    }

    /// The result, once there is one.
    pub fn result(&self) -> Option<&[Content]> {
        self.result.as_deref()
    }

    /// Whether the result tells of a failure. So does the lack of one.
    pub fn is_error(&self) -> bool {
        self.is_error || self.result.is_none()
    }
}

impl Turn {
    pub(super) fn new(assistant: Assistant, calls: Vec<PastCall>) -> Self {
        Self { format: FORMAT, calls, assistant }
    }

    /// What the model said beside its calls, without its thoughts.
    pub fn text(&self) -> &str {
        &self.assistant.text
    }

    /// Why the model stopped.
    pub fn stop(&self) -> &Stop {
        &self.assistant.stop
    }

    /// Its calls, in the model's order.
    pub fn calls(&self) -> &[PastCall] {
        &self.calls
    }
}

/// Records results, in any order. A call keeps its first result, and a reply to a call that is not
/// this turn's is ignored.
impl Extend<Reply> for Turn {
    fn extend<I: IntoIterator<Item = Reply>>(&mut self, replies: I) {
        for Reply { turn, index, output } in replies {
            let is_ours = self.assistant.calls.get(index) == turn.assistant.calls.get(index);
            if let Some(call) =
                self.calls.get_mut(index).filter(|call| is_ours && call.result.is_none())
            {
                (call.result, call.is_error) = (Some(output.content), output.is_error);
            }
        }
    }
}

impl<T> Compiled<T> {
    /// The model's turn and then its results, to append to the request's `messages`, `input` or
    /// `contents`. A call with no reply gets an error result, since every API wants one for each.
    pub fn messages(&self, replies: impl IntoIterator<Item = Reply>) -> Vec<Value> {
        let mut turns: Vec<(Arc<Turn>, Turn)> = Vec::new();
        for reply in replies {
            if !turns.iter().any(|(asked, _)| Arc::ptr_eq(asked, &reply.turn)) {
                turns.push((Arc::clone(&reply.turn), Turn::clone(&reply.turn)));
            }
            let own = turns.iter_mut().find(|(asked, _)| Arc::ptr_eq(asked, &reply.turn));
            own.into_iter().zip([reply]).for_each(|((_, turn), reply)| turn.extend([reply]));
        }
        turns.iter().flat_map(|(_, turn)| self.render(turn)).collect()
    }

    /// The same in an SDK's own type for a message.
    ///
    /// # Errors
    ///
    /// If `M` is not such a type for this target's API.
    pub fn messages_as<M: DeserializeOwned>(
        &self,
        replies: impl IntoIterator<Item = Reply>,
    ) -> Result<Vec<M>, serde_json::Error> {
        self.messages(replies).into_iter().map(serde_json::from_value).collect()
    }

    /// The messages for a turn that came from any target.
    ///
    /// Calls are encoded anew, ids are made legal, and signatures go only to the API that issued
    /// them. A call that cannot be encoded is replayed as it is.
    pub fn render(&self, turn: &Turn) -> Vec<Value> {
        let pairs = || turn.assistant.calls.iter().zip(&turn.calls);
        let tools: Vec<Option<&CompiledTool>> =
            turn.calls.iter().map(|call| self.tool(&call.name).ok()).collect();
        let encoded: Vec<Option<Value>> =
            pairs().zip(&tools).map(|((raw, call), tool)| reencode(raw, call, (*tool)?)).collect();
        let answers =
            pairs().zip(&tools).zip(&encoded).map(|(((raw, call), tool), encoded)| Answered {
                name: tool.map_or(&raw.name, |tool| tool.declared_name()),
                arguments: encoded.as_ref(),
                content: call.result().unwrap_or_default(),
                is_error: call.is_error(),
            });
        self.target().wire().messages(&turn.assistant, &answers.collect::<Vec<_>>())
    }
}

/// The arguments for `tool`, or `None` to replay the model's own words.
fn reencode(raw: &RawCall, call: &PastCall, tool: &CompiledTool) -> Option<Value> {
    let arguments = call.arguments()?;
    // A prompt cache holds only while the model's words stay as they were. Text that had to be
    // repaired before it parsed would be refused, though.
    if call.declaration == Some(tool.fingerprint())
        && serde_json::from_str::<Value>(&raw.arguments).is_ok_and(|own| own.is_object())
    {
        return None;
    }
    tool.encode(arguments).ok().or_else(|| Some(arguments.clone()).filter(Value::is_object))
}
