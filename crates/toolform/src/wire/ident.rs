//! Call ids and tool names that an API will take.

use std::collections::HashSet;
use std::hash::Hasher;

use fnv::FnvHasher;

use super::Wire;

/// Stands in for the name of a call that was too broken to have one.
const NAMELESS: &str = "unreadable_call";

/// Hands out the ids of one turn, each once.
#[derive(Debug, Default)]
pub(super) struct Ids(HashSet<String>);

impl Ids {
    /// Takes `id`, unless it is empty or taken.
    pub(super) fn claim(&mut self, id: &str) -> bool {
        !id.is_empty() && self.0.insert(id.to_owned())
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

/// Nine letters and digits: the only form that Mistral takes, and legal everywhere else.
fn spell(hash: u64) -> String {
    (0..9)
        .filter_map(|place| char::from_digit((hash / 36_u64.pow(place) % 36) as u32, 36))
        .collect()
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn is_dotted_word(c: char) -> bool {
    is_word(c) || matches!(c, '.' | ':')
}

impl Wire {
    /// Whether a replayed call may have this id.
    pub(super) fn takes_id(self, id: &str) -> bool {
        match self {
            Self::OpenAiChat => id.len() <= 40,
            Self::OpenAiResponses => id.len() <= 64,
            Self::Anthropic => id.chars().all(is_word),
            Self::Bedrock => id.len() <= 64 && id.chars().all(is_dotted_word),
            Self::Gemini | Self::Mcp => true,
        }
    }

    /// Whether an id may be used only once in a whole conversation.
    pub(super) fn wants_unique_ids(self) -> bool {
        matches!(self, Self::Anthropic | Self::Bedrock)
    }

    /// The nearest name that a replayed call may have. Models invent illegal ones.
    pub(super) fn legal_name(self, name: &str) -> String {
        let name = if name.is_empty() { NAMELESS } else { name };
        let (is_legal, longest): (fn(char) -> bool, usize) = match self {
            Self::Gemini => (is_dotted_word, 64),
            Self::Anthropic => (is_word, 128),
            _ => (is_word, 64),
        };
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        let prefix = (self == Self::Gemini && !starts_well).then_some('_');
        let rest = name.chars().map(|c| if is_legal(c) { c } else { '_' });
        prefix.into_iter().chain(rest).take(longest).collect()
    }
}
