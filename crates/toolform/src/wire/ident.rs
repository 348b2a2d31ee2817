//! Call ids and tool names that an API will take.

use std::hash::{BuildHasher, Hasher, RandomState};

use fnv::FnvHasher;
use serde::{Deserialize, Serialize};

use super::{Assistant, CallIdForm, RawCall, Server, Wire};
use crate::util::{HashSet, digest};

/// Stands in for the name of a call that was too broken to have one.
const NAMELESS: &str = "unreadable_call";

/// A turn's random share of its made-up ids, so that two turns which say the same never share one.
/// It is saved with the turn, which therefore always renders alike.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Salt(String);

impl Salt {
    pub(super) fn random() -> Self {
        Self(spell(RandomState::new().hash_one(())))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// It is no part of what a turn says.
impl PartialEq for Salt {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Hands out the ids of one turn, each once.
#[derive(Debug, Default)]
pub(super) struct CallIds(HashSet<u64>);

impl CallIds {
    /// Takes `id`, unless it is empty or taken.
    pub(super) fn claim(&mut self, id: &str) -> bool {
        !id.is_empty() && self.0.insert(digest(id))
    }

    /// Makes up an id that no other turn has.
    pub(super) fn random(&mut self) -> String {
        self.make_up(&[Salt::random().as_str()])
    }

    /// Makes up an id from `clues`, which should set the call apart from those of other turns:
    /// Anthropic wants ids to be unique in the whole conversation.
    pub(super) fn make_up(&mut self, clues: &[&str]) -> String {
        let mut hasher = FnvHasher::default();
        hasher.write(&(self.0.len() as u64).to_le_bytes());
        for word in clues.iter().flat_map(|clue| clue.split_ascii_whitespace()) {
            hasher.write(word.as_bytes());
        }
        loop {
            let id = spell(hasher.finish());
            if self.claim(&id) {
                return id;
            }
            hasher.write_u8(1);
        }
    }
}

/// Nine letters and digits: the narrowest [`CallIdForm`], and so legal everywhere.
fn spell(mut hash: u64) -> String {
    let mut id = String::with_capacity(9);
    for _ in 0..9 {
        id.push(b"0123456789abcdefghijklmnopqrstuvwxyz"[(hash % 36) as usize].into());
        hash /= 36;
    }
    id
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn is_dotted_word(c: char) -> bool {
    is_word(c) || matches!(c, '.' | ':')
}

impl Server {
    /// Whether a call of this turn may keep its id here.
    pub(super) fn keeps_id(&self, turn: &Assistant, call: &RawCall) -> bool {
        let id = &call.id;
        match (self.issued(turn), self.call_ids) {
            // A foreign item goes back as it came, id and all.
            (true, CallIdForm::NineCharacters) if call.foreign.is_none() => {
                id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
            }
            (true, _) => true,
            // Some servers say `call_0` in every turn, and JSON-RPC ids start over with each client.
            (false, _) if matches!(turn.wire, Wire::OpenAiChat | Wire::Mcp) => false,
            (false, form) => form == CallIdForm::Any && id.len() <= self.call_id_length,
        }
    }
}

impl Wire {
    /// The nearest name that a replayed call may have. Models invent illegal ones.
    pub(crate) fn legal_name(self, name: &str) -> String {
        let name = if name.is_empty() { NAMELESS } else { name };
        let (is_legal, longest): (fn(char) -> bool, usize) = match self {
            Self::Gemini | Self::GeminiInteractions => (is_dotted_word, 64),
            Self::Anthropic => (is_word, 128),
            _ => (is_word, 64),
        };
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        let prefix = (self.is_googles() && !starts_well).then_some('_');
        let rest = name.chars().map(|c| if is_legal(c) { c } else { '_' });
        prefix.into_iter().chain(rest).take(longest).collect()
    }
}
