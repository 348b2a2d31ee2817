//! Call ids and tool names that an API will take.

use std::hash::{BuildHasher, Hasher, RandomState};

use fnv::FnvHasher;
use serde::{Deserialize, Serialize};

use super::{Assistant, CallIdForm, RawCall, Server, Wire};
use crate::util::{SpareSet, digest};

/// Stands in for the name of a call that was too broken to have one.
const NAMELESS: &str = "unreadable_call";

/// A turn's random share of its made-up ids, so that two turns which say the same never share one.
/// It is saved with the turn, which therefore always renders alike.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(super) enum Salt {
    /// Most turns never need it spelt.
    Drawn(u64),
    Saved(String),
}

impl Salt {
    pub(super) fn random() -> Self {
        Self::Drawn(RandomState::new().hash_one(()))
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Saved(text) if text.is_empty())
    }
}

impl Default for Salt {
    fn default() -> Self {
        Self::Saved(String::new())
    }
}

impl From<String> for Salt {
    fn from(text: String) -> Self {
        Self::Saved(text)
    }
}

impl From<Salt> for String {
    fn from(salt: Salt) -> Self {
        match salt {
            Salt::Drawn(number) => spell(number),
            Salt::Saved(text) => text,
        }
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
pub(super) struct CallIds {
    /// Their digests. Most turns have one call, which so needs no table.
    first: Option<u64>,
    others: SpareSet<u64>,
}

impl CallIds {
    /// Takes `id`, unless it is empty or taken.
    pub(super) fn claim(&mut self, id: &str) -> bool {
        match self.first {
            _ if id.is_empty() => false,
            None => {
                self.first = Some(digest(id));
                true
            }
            Some(first) => first != digest(id) && self.others.insert(digest(id)),
        }
    }

    /// Makes up an id that no other turn has.
    #[cold]
    pub(super) fn random(&mut self) -> String {
        self.make_up(&[&String::from(Salt::random())])
    }

    /// Makes up an id from `clues`, which should set the call apart from those of other turns:
    /// Anthropic wants ids to be unique in the whole conversation.
    pub(super) fn make_up(&mut self, clues: &[&str]) -> String {
        let mut hasher = FnvHasher::default();
        let taken = usize::from(self.first.is_some()) + self.others.len();
        hasher.write(&(taken as u64).to_le_bytes());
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
