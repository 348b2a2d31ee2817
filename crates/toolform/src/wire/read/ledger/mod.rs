//! The turn so far, in terms that all APIs share.

mod blocks;
mod calls;
mod damage;

use std::mem;

pub(crate) use blocks::Reservation;

use super::{Object, PendingCall};
use crate::wire::assistant::{Fields, Part};
use crate::wire::ident::Ids;
use crate::wire::{Assistant, Stop, Wire};

/// Something that a stream has just delivered. The numbers index the turn's calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    /// More visible text.
    Text(String),
    /// A call began. It has no name if it is broken, or if the server sends the name late.
    Started(usize),
    /// A call's arguments changed. They only grow, unless the server restates them.
    Arguments(usize),
    /// A call's fate is certain, and the call will not change again.
    Finished(usize),
}

/// The turn so far.
#[derive(Debug, Default)]
pub(crate) struct Ledger {
    text: String,
    /// How much text there was at the last break.
    last_break: usize,
    /// The last break that has text after it.
    answer_start: usize,
    had_lone_surrogate: bool,
    parts: Vec<Part>,
    calls: Vec<PendingCall>,
    stop: Option<Stop>,
    progress: Vec<Progress>,
    ids: Ids,
    response_id: Option<String>,
    /// The call after which the model has written nothing.
    latest: Option<usize>,
    /// The call that stands for a lost event, until fragments with no start claim it.
    stand_in: Option<usize>,
    /// How many events were lost.
    losses: usize,
    /// How many fragments went to a call with no name.
    strays: usize,
    /// The calls before this index have nothing more to lose.
    unexposed: usize,
    /// The calls before this index are final.
    settled: usize,
}

impl Ledger {
    /// Notes the response's own id, which sets made-up ids apart from those of other turns.
    pub(super) fn note_response_id(&mut self, event: &Object<'_>) {
        if self.response_id.is_none() {
            self.response_id =
                event.first_label(&["id", "responseId", "response_id", "created_at"]);
        }
    }

    /// Whether nothing at all is known of the turn.
    pub(super) fn is_blank(&self) -> bool {
        self.parts.is_empty() && self.stop.is_none()
    }

    /// Whether any visible text or any call has come.
    pub(crate) fn has_output(&self) -> bool {
        !self.text.is_empty() || !self.calls.is_empty()
    }

    /// Whether the newest call is neither final nor seems to have all of its text.
    pub(crate) fn is_mid_call(&self) -> bool {
        self.calls[self.settled..].last().is_some_and(|call| !call.is_balanced())
    }

    /// Whether the turn is known to have ended badly.
    pub(crate) fn has_failed(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| *stop != Stop::Finished)
    }

    /// Hears why the turn ended, and so decides the fate of the calls so far.
    pub(crate) fn stop(&mut self, stop: Stop) {
        // Bad news is never taken back.
        let stop = self.stop.take().filter(|old| *old != Stop::Finished).unwrap_or(stop);
        for (index, call) in self.calls.iter_mut().enumerate().skip(self.settled) {
            call.settle(&stop, self.latest == Some(index));
            self.progress.push(Progress::Finished(index));
        }
        self.condemn_owners_of_strays();
        self.settled = self.calls.len();
        self.stand_in = None;
        self.stop = Some(stop);
    }

    /// What has happened since this was last asked.
    pub(super) fn take_progress(&mut self) -> Vec<Progress> {
        mem::take(&mut self.progress)
    }

    /// Ends the turn. If nothing has said why, it was cut off.
    pub(super) fn finish(mut self, wire: Wire, turn_fields: Fields) -> Assistant {
        let mut stop = self.stop.clone().unwrap_or(Stop::CutOff);
        self.stop(stop.clone());
        let is_text_alone = self.calls.iter().all(|call| call.raw.name.is_empty());
        if stop == Stop::Finished && self.losses > 0 && is_text_alone {
            stop = Stop::Malformed("part of the response could not be read".to_owned());
        }

        let (calls, attached): (Vec<_>, Vec<_>) =
            self.calls.into_iter().map(|call| (call.raw, call.attached)).unzip();
        let mut attached = attached.into_iter();
        let parts = self.parts.into_iter().chain([Part::Native(turn_fields)]);
        let parts = parts.filter_map(|part| match part {
            Part::Call(_) => attached.next().map(Part::Call),
            Part::Text(text) if text.is_empty() => None,
            Part::Native(fields) if fields.is_empty() => None,
            part => Some(part),
        });
        let is_answer_damaged = self.had_lone_surrogate
            && self.text[self.answer_start..].contains(char::REPLACEMENT_CHARACTER);
        Assistant {
            wire,
            response_id: self.response_id,
            text: self.text,
            answer_start: self.answer_start,
            is_answer_damaged,
            calls,
            stop,
            parts: parts.collect(),
        }
    }
}
