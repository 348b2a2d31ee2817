//! What sets one server apart from the others that have its wire format.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::read::StopReason;
use super::{Assistant, Wire};

/// A target's facts, as the readers and writers need them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Server {
    pub(crate) wire: Wire,
    /// Targets with the same wire and name take each other's turns back whole.
    pub(crate) name: SmolStr,
    pub(crate) call_ids: CallIdForm,
    /// The longest id that it takes from another server.
    pub(crate) call_id_length: usize,
    pub(crate) reasoning: ReasoningField,
    /// Whether a message with calls must have reasoning.
    pub(crate) needs_reasoning: bool,
    /// Whether a turn's first call must have Gemini's signature.
    pub(crate) needs_signature: bool,
    pub(crate) takes_pictures: bool,
    pub(crate) takes_status: bool,
    pub(crate) stop_reasons: StopReasons,
}

impl Server {
    /// A server of which only the format is known.
    pub(crate) fn of(wire: Wire) -> Self {
        Self {
            wire,
            name: wire.to_string().into(),
            call_ids: CallIdForm::Unique,
            call_id_length: usize::MAX,
            reasoning: ReasoningField::AsReceived,
            needs_reasoning: false,
            needs_signature: false,
            // Pictures in a `tool` message are an extension of the format.
            takes_pictures: wire != Wire::OpenAiChat,
            takes_status: true,
            stop_reasons: StopReasons::default(),
        }
    }

    /// Whether the turn came from here. A saved one may tell only its format.
    pub(crate) fn issued(&self, turn: &Assistant) -> bool {
        turn.wire == self.wire && turn.server.as_ref().is_none_or(|name| *name == self.name)
    }
}

/// The call ids that a server takes in a conversation's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CallIdForm {
    /// Those of other APIs too.
    Any,
    /// None that comes twice, so another server's are not taken on trust.
    Unique,
    /// Exactly nine letters and digits.
    NineCharacters,
}

/// Where a Chat Completions server takes the model's reasoning back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ReasoningField {
    /// In whichever fields it came.
    #[serde(rename = "as-received")]
    AsReceived,
    ReasoningContent,
    Reasoning,
    /// As `thinking` chunks in `content`.
    Content,
    None,
}

impl ReasoningField {
    /// The message's key, if the reasoning is text under one of its own.
    pub(crate) fn key(self) -> Option<&'static str> {
        match self {
            Self::ReasoningContent => Some("reasoning_content"),
            Self::Reasoning => Some("reasoning"),
            Self::AsReceived | Self::Content | Self::None => None,
        }
    }
}

/// What a target file may say that a stop reason means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StopMeaning {
    Finished,
    ToolUse,
    Paused,
    OutOfTokens,
    Interrupted,
    Refused,
    Malformed,
}

/// A server's own stop reasons, which come before those that its format's reader knows.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StopReasons(Option<Arc<HashMap<String, StopMeaning>>>);

impl StopReasons {
    pub(crate) fn new<'a>(reasons: impl Iterator<Item = (&'a str, StopMeaning)>) -> Self {
        let reasons = reasons.map(|(word, meaning)| (word.to_ascii_lowercase(), meaning));
        Self(Some(Arc::new(HashMap::from_iter(reasons))).filter(|reasons| !reasons.is_empty()))
    }

    /// What `word` means, in any case, if it is listed.
    #[inline]
    pub(super) fn get(&self, word: &str) -> Option<StopReason> {
        Some(self.0.as_ref()?.get(&word.to_ascii_lowercase())?.reason(word))
    }
}

impl StopMeaning {
    #[cold]
    fn reason(self, word: &str) -> StopReason {
        match self {
            Self::Finished => StopReason::Finished,
            Self::ToolUse => StopReason::ToolUse,
            Self::Paused => StopReason::Paused,
            Self::OutOfTokens => StopReason::OutOfTokens,
            Self::Interrupted => StopReason::Interrupted(word.to_owned()),
            Self::Refused => StopReason::Refused(word.to_owned()),
            Self::Malformed => StopReason::Malformed(word.to_owned()),
        }
    }
}
