//! The model's turn, as it was read. Users save these types, so their JSON is a public format.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use smol_str::SmolStr;

use super::ident::Salt;
use super::{Usage, Wire};
use crate::json::{self, Json, Plain};
use crate::util::IndexMap;
use crate::util::scratch::with_arena;

/// The members of a JSON object in an API's own spelling.
pub(crate) type Fields = Map<String, Value>;

/// One turn of the model's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Assistant {
    /// The API that the turn came from.
    pub(crate) wire: Wire,
    /// The [name](super::Server::name) of the server that it came from, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) server: Option<SmolStr>,
    /// The response's own id, which tells apart two turns that say the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) response_id: Option<String>,
    #[serde(default, skip_serializing_if = "Salt::is_empty")]
    pub(super) salt: Salt,
    /// The visible text, without thoughts.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) text: String,
    /// Where in `text` the preamble ends.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(super) answer_start: usize,
    /// Whether half a character had to be replaced in the text after the preamble.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_answer_damaged: bool,
    /// Whether the server reads `<tool_call>` blocks itself, so that one in the text is no call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) server_reads_blocks: bool,
    /// The calls, in the model's order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) calls: Vec<RawCall>,
    /// Why the turn ended.
    pub(crate) stop: Stop,
    /// The provider's word, if it ended the turn for a failure or for a reason that is not known.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) interruption: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) usage: Option<Usage>,
    /// The turn as its own API wants it back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) parts: Vec<TurnPart>,
}

impl Assistant {
    /// The text after any preamble, unless it is not as the model wrote it.
    pub(crate) fn answer(&self) -> Option<&str> {
        if self.is_answer_damaged { None } else { self.text.get(self.answer_start..) }
    }
}

#[allow(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// A call as the model wrote it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RawCall {
    /// What the result must quote. Never empty, and unique in the turn.
    pub(crate) id: String,
    /// The tool's declared name. In a finished call it is empty only beside a fault.
    pub(crate) name: String,
    /// The model's text, which need not be JSON. Copies of the turn share it.
    pub(crate) arguments: Arc<String>,
    /// Why the call must not run, however valid its text looks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) fault: Option<Fault>,
    /// If it is no call of one of the set's tools: the item as its API sent it.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "some_plain_fields"
    )]
    pub(crate) foreign: Option<Box<Fields>>,
}

impl RawCall {
    /// The arguments, if their text is a JSON object as it stands.
    pub(crate) fn object(&self) -> Option<Value> {
        let leniently = || serde_json::from_str(&self.arguments).ok().map(|Plain(value)| value);
        json::parse_document(&self.arguments).ok().or_else(leniently).filter(Value::is_object)
    }

    /// Whether there is such an [`object`](Self::object), which is not built for the answer.
    pub(crate) fn is_object(&self) -> bool {
        let is_plain = |arena: &_| {
            json::parse(&self.arguments, arena).is_ok_and(|it| matches!(it.value, Json::Object(_)))
        };
        with_arena(is_plain) || self.object().is_some()
    }
}

fn plain_fields<'de, D: Deserializer<'de>, F: FromIterator<(String, Value)>>(
    deserializer: D,
) -> Result<F, D::Error> {
    let members = IndexMap::<String, Plain>::deserialize(deserializer)?;
    Ok(members.into_iter().map(|(key, Plain(value))| (key, value)).collect())
}

fn some_plain_fields<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Box<Fields>>, D::Error> {
    plain_fields(deserializer).map(|fields| Some(Box::new(fields)))
}

/// Why a call must not run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fault {
    /// The model ran out of tokens, or the stream ended early.
    CutOff,
    /// The turn ended for this reason, which is not known to be good.
    Interrupted(String),
    /// The turn is paused, and goes back as it is.
    Paused,
    /// The model or a filter refused the turn.
    Refused(String),
    /// The provider marked the turn as malformed.
    Malformed(String),
    /// The call, or an event that may have held some of it, could not be read.
    Broken(String),
    /// The arguments passed the size limit.
    TooLarge,
}

/// Why a turn ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The model said all that it meant to.
    Finished,
    /// The server has more to do. Send the turn back as it is, and it goes on.
    Paused,
    /// The model ran out of tokens, the stream ended early, or the reason is not a known one.
    CutOff,
    /// The model or a filter refused, with its words or the provider's reason.
    Refused(String),
    /// The provider marked the turn as malformed, or its calls were lost. The turn has a failed
    /// call, whose feedback asks the model to try again.
    Malformed(String),
}

/// One piece of a turn, in the order of its arrival.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TurnPart {
    /// Visible text with nothing attached.
    Text(String),
    /// Something that only its issuer understands, such as a signed thought.
    Native(#[serde(deserialize_with = "plain_fields")] Fields),
    /// The place of the next of [`Assistant::calls`].
    Call(Attached),
}

/// What an API attached to a call, beyond its name and arguments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attached {
    /// Whether the call's id is ours and not the API's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) made_up_id: bool,
    /// Signatures and the like.
    #[serde(
        default,
        skip_serializing_if = "IndexMap::is_empty",
        deserialize_with = "plain_fields"
    )]
    pub(super) fields: IndexMap<String, Value>,
}
