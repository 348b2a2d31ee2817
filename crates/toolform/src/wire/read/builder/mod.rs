//! The turn so far, in terms that all APIs share.

mod blocks;
mod calls;
mod damage;
mod ending;

use std::collections::VecDeque;
use std::mem;

pub(crate) use blocks::Reservation;

use super::{PendingCall, RawObject, SplitPairs, StopReason, surrogates};
use crate::util::{SpareMap, SpareSet};
use crate::wire::ident::CallIds;
use crate::wire::usage::Counts;
use crate::wire::{StopReasons, TurnPart, Usage, Wire};

/// Something that a stream has just delivered. The numbers index the turn's calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    /// More visible text.
    Text(String),
    /// More of the model's reasoning.
    Reasoning(String),
    /// A call began. It has no name if it is broken, or if the server sends the name late.
    Started(usize),
    /// A call's arguments changed. They only grow, unless the server restates them.
    Arguments(usize),
    /// The reason for stopping has come, and the call's text will not change again.
    Finished(usize),
    /// The call is not the client's to run after all, and is left out of the turn's calls.
    Withdrawn(usize),
}

/// The turn so far.
#[derive(Debug)]
pub(crate) struct TurnBuilder {
    pub(super) wire: Wire,
    text: String,
    split_pairs: SplitPairs,
    /// How much text there was at the last break.
    last_break: usize,
    /// The last break that has text after it.
    answer_start: usize,
    /// Whether an event held half a character, which no text can keep.
    had_lone_surrogate: bool,
    /// See [`Assistant`](crate::wire::Assistant).
    pub(in crate::wire) server_reads_blocks: bool,
    /// Those that the target lists. A reader asks here first.
    pub(in crate::wire) stop_reasons: StopReasons,
    parts: Vec<TurnPart>,
    calls: Vec<PendingCall>,
    stop: Option<StopReason>,
    /// `None` where nobody follows it.
    progress: Option<Vec<Progress>>,
    ids: CallIds,
    response_id: Option<String>,
    /// The ids of the responses that have begun.
    begun: SpareSet<String>,
    /// The calls before the index `listed` that have no result, by what a result would quote.
    unanswered: SpareMap<String, VecDeque<usize>>,
    listed: usize,
    /// The present response's token counts.
    counts: Counts,
    /// The cost of the responses that have ended.
    usage: Option<Usage>,
    /// The call after which the model has written nothing.
    latest: Option<usize>,
    /// The nameless call that stands for a lost event, until fragments with no start claim it.
    placeholder: Option<usize>,
    /// How many events were lost.
    losses: usize,
    /// How many fragments went to a call with no name.
    orphans: usize,
    /// The calls before this index were failed or spared at an earlier lost event.
    checked_for_loss: usize,
    /// The calls before this index take no more text.
    finalized: usize,
    /// The index of the present response's first call. A recording may hold several responses.
    first_call: usize,
}

impl TurnBuilder {
    #[inline(always)]
    pub(super) fn new(wire: Wire, stop_reasons: StopReasons) -> Self {
        Self {
            wire,
            text: String::new(),
            split_pairs: SplitPairs::default(),
            last_break: 0,
            answer_start: 0,
            had_lone_surrogate: false,
            server_reads_blocks: false,
            stop_reasons,
            parts: Vec::new(),
            // Room for more would be too large for an allocator's quickest path.
            calls: Vec::with_capacity(1),
            stop: None,
            progress: None,
            ids: CallIds::default(),
            response_id: None,
            begun: SpareSet::default(),
            unanswered: SpareMap::default(),
            listed: 0,
            counts: Counts::default(),
            usage: None,
            latest: None,
            placeholder: None,
            losses: 0,
            orphans: 0,
            checked_for_loss: 0,
            finalized: 0,
            first_call: 0,
        }
    }

    /// Notes the response's own id, which tells it from a second response.
    pub(crate) fn note_response_id(&mut self, response: &RawObject<'_>) {
        if self.response_id.is_none() {
            let id = response.first_label(&["id", "responseId", "response_id"]);
            self.response_id = id.map(str::to_owned);
        }
    }

    /// The first id that the response gave itself.
    pub(crate) fn response_id(&self) -> Option<&str> {
        self.response_id.as_deref()
    }

    /// Notes token counts. In a stream they are running totals, so the last of each stands.
    #[inline]
    pub(crate) fn note_usage(&mut self, counts: &RawObject<'_>) {
        if !counts.is_empty() {
            self.counts.update(Counts::read(self.wire, counts));
        }
    }

    /// The visible text so far.
    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Notes whether the text from `start` on, which came in `event`, lost half a character.
    pub(super) fn note_lone_surrogates(&mut self, event: &RawObject<'_>, start: usize) {
        let new = self.text.get(start..).unwrap_or(&self.text);
        let is_mended = !new.is_empty() && new.contains(char::REPLACEMENT_CHARACTER);
        self.had_lone_surrogate |=
            self.split_pairs.is_waiting() || (is_mended && surrogates::has_lone(event));
    }

    /// Whether nothing at all is known of the turn.
    pub(crate) fn is_blank(&self) -> bool {
        self.parts.is_empty() && self.stop.is_none()
    }

    /// Whether any visible text or any call has come.
    pub(crate) fn has_output(&self) -> bool {
        !self.text.is_empty() || !self.calls.is_empty()
    }

    /// The newest call, unless it is final.
    pub(crate) fn open_call(&self) -> Option<&PendingCall> {
        self.calls[self.finalized..].last()
    }

    /// What has happened since this was last asked.
    pub(super) fn take_progress(&mut self) -> Vec<Progress> {
        self.progress.as_mut().map(mem::take).unwrap_or_default()
    }

    /// Keeps what happens from now on, for [`take_progress`](Self::take_progress).
    pub(super) fn follow_progress(&mut self) {
        self.progress = Some(Vec::new());
    }

    fn report(&mut self, step: impl FnOnce() -> Progress) {
        if let Some(progress) = &mut self.progress {
            progress.push(step());
        }
    }
}
