//! A ledger's text, and its other blocks that are not calls.

use super::{Ledger, Progress};
use crate::wire::assistant::{Fields, Part};

/// A block's place in the turn.
///
/// Until it is filled it holds only the block's visible text. So if the block never ends, its
/// text is replayed, and half a thought is not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reservation {
    position: usize,
    losses_before: usize,
}

impl Ledger {
    /// Begins a block.
    pub(crate) fn reserve(&mut self) -> Reservation {
        self.latest = None;
        self.parts.push(Part::Text(String::new()));
        self.last_slot()
    }

    fn last_slot(&self) -> Reservation {
        Reservation { position: self.parts.len() - 1, losses_before: self.losses }
    }

    /// Adds visible text to a block.
    pub(crate) fn say_in(&mut self, slot: Reservation, text: &str) {
        if let Part::Text(said) = &mut self.parts[slot.position]
            && !text.is_empty()
        {
            if !text.trim().is_empty() {
                self.answer_start = self.last_break;
            }
            said.push_str(text);
            self.text.push_str(text);
            self.progress.push(Progress::Text(text.to_owned()));
        }
    }

    /// Adds visible text that belongs to no block.
    pub(crate) fn say(&mut self, text: &str) {
        let slot = match self.parts.last() {
            _ if text.is_empty() => return,
            Some(Part::Text(_)) => self.last_slot(),
            _ => self.reserve(),
        };
        self.say_in(slot, text);
    }

    /// Marks a break, such as the use of a server's tool. If more text follows, the text so far
    /// was a preamble and is no part of a structured answer.
    pub(crate) fn end_preamble(&mut self) {
        self.last_break = self.text.len();
    }

    /// The visible text of a block that is not yet filled.
    pub(crate) fn said_in(&self, slot: Reservation) -> &str {
        match &self.parts[slot.position] {
            Part::Text(said) => said,
            _ => "",
        }
    }

    /// Whether no event was lost since the block began. A signature fits only an intact one.
    pub(crate) fn is_intact(&self, slot: Reservation) -> bool {
        slot.losses_before == self.losses
    }

    /// Ends a block, with the form in which it is to be replayed.
    pub(crate) fn fill(&mut self, slot: Reservation, block: Fields) {
        self.parts[slot.position] = Part::Native(block);
    }
}
