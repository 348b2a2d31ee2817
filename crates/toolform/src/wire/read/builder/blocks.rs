//! The turn's text, and its other blocks that are not calls.

use super::{Progress, TurnBuilder};
use crate::wire::read::{RawObject, Unreadable};
use crate::wire::{Fields, TurnPart};

/// A block's place in the turn.
///
/// Until it is filled it holds only the block's visible text. So if the block never ends, its
/// text is replayed, and half a thought is not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reservation {
    position: usize,
    losses_before: usize,
}

impl TurnBuilder {
    /// Begins a block.
    pub(crate) fn reserve(&mut self) -> Reservation {
        self.latest = None;
        self.parts.push(TurnPart::Text(String::new()));
        self.last_slot()
    }

    fn last_slot(&self) -> Reservation {
        Reservation { position: self.parts.len() - 1, losses_before: self.losses }
    }

    /// The fragment of visible text under `key`, joined to half a character that came before it.
    pub(crate) fn fragment<'a>(
        &mut self,
        delta: &RawObject<'a>,
        key: &str,
    ) -> Result<&'a str, Unreadable> {
        self.split_pairs.join(delta, key)
    }

    /// Adds visible text to a block.
    pub(crate) fn push_text_in(&mut self, slot: Reservation, text: &str) {
        if !text.trim().is_empty() {
            self.answer_start = self.last_break;
            self.resume();
        }
        if let TurnPart::Text(said) = &mut self.parts[slot.position]
            && !text.is_empty()
        {
            said.push_str(text);
            self.text.push_str(text);
            self.report(|| Progress::Text(text.to_owned()));
        }
    }

    /// Adds visible text that belongs to no block.
    pub(crate) fn push_text(&mut self, text: &str) {
        let slot = match self.parts.last() {
            _ if text.is_empty() => return,
            Some(TurnPart::Text(_)) => self.last_slot(),
            _ => self.reserve(),
        };
        self.push_text_in(slot, text);
    }

    /// Reports reasoning for display. What is replayed is the block that holds it.
    pub(crate) fn show_reasoning(&mut self, text: Option<&str>) {
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            self.report(|| Progress::Reasoning(text.to_owned()));
        }
    }

    /// Takes back the text of the newest block, which the server has abandoned.
    pub(crate) fn discard(&mut self, slot: Reservation) {
        if let TurnPart::Text(said) = &mut self.parts[slot.position]
            && let Some(kept) = self.text.strip_suffix(said.as_str())
        {
            self.text.truncate(kept.len());
            said.clear();
            self.last_break = self.last_break.min(self.text.len());
            self.answer_start = self.answer_start.min(self.text.len());
        }
    }

    /// Marks a break, such as the use of a server's tool. If more text follows, the text so far
    /// was a preamble and is no part of a structured answer.
    pub(crate) fn end_preamble(&mut self) {
        self.last_break = self.text.len();
        self.resume();
    }

    /// The visible text of a block that is not yet filled.
    pub(crate) fn text_in(&self, slot: Reservation) -> &str {
        match &self.parts[slot.position] {
            TurnPart::Text(said) => said,
            _ => "",
        }
    }

    /// Whether no event was lost since the block began. A signature fits only an intact one.
    pub(crate) fn is_intact(&self, slot: Reservation) -> bool {
        slot.losses_before == self.losses
    }

    /// Adds what belongs to the whole turn, and not to a place in it.
    pub(crate) fn push_fields(&mut self, fields: Fields) {
        self.parts.push(TurnPart::Native(fields));
    }

    /// Ends a block, with the form in which it is to be replayed.
    pub(crate) fn fill(&mut self, slot: Reservation, block: Fields) {
        self.parts[slot.position] = TurnPart::Native(block);
    }
}
