//! A call that is still arriving, and the rules that decide its fate.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use super::StopReason;
use super::nesting::Nesting;
use crate::util::limits::VALUE_BYTES;
use crate::wire::{Attached, Fault, RawCall};

/// What the API has said of a call's end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    /// Nothing.
    Open,
    /// No more text will come, which is also said of a call that was cut off.
    Closed,
    /// The model finished it.
    Completed,
}

/// A call that is still arriving.
#[derive(Debug)]
pub(crate) struct PendingCall {
    pub(crate) raw: RawCall,
    pub(in crate::wire) attached: Attached,
    /// Its index among the turn's parts.
    pub(super) position: usize,
    pub(super) is_withdrawn: bool,
    /// Whether it was withdrawn because the server ran it, and so is replayed.
    pub(super) is_answered: bool,
    pub(super) ending: Ending,
    /// How many orphan fragments the turn had when the call began.
    pub(super) orphans_before: usize,
    /// Whether an orphan fragment came between the call's start and one of its own.
    pub(super) is_interrupted: bool,
    /// Whether a fragment came after the reason for stopping, and was not taken.
    pub(super) has_late_text: bool,
    /// How many bytes of the text have been followed, and where they lead. Few calls need to know.
    nesting: Mutex<(usize, Nesting)>,
}

impl PendingCall {
    #[inline]
    pub(super) fn new(
        raw: RawCall,
        made_up_id: bool,
        position: usize,
        orphans_before: usize,
    ) -> Self {
        Self {
            raw,
            attached: Attached { made_up_id, ..Attached::default() },
            position,
            is_withdrawn: false,
            is_answered: false,
            ending: Ending::Open,
            orphans_before,
            is_interrupted: false,
            has_late_text: false,
            nesting: Mutex::default(),
        }
    }

    /// Whether the text so far closes all that it opens.
    pub(crate) fn is_balanced(&self) -> bool {
        let (followed, nesting) = &mut *self.nesting.lock().unwrap_or_else(PoisonError::into_inner);
        nesting.feed(&self.raw.arguments.as_bytes()[*followed..]);
        *followed = self.raw.arguments.len();
        nesting.is_balanced()
    }

    /// Whether the text is `{}`, which some servers send ahead of the real arguments.
    pub(crate) fn is_empty_object(&self) -> bool {
        *self.raw.arguments == "{}"
    }

    /// Whether the text alone gives no proof that all of it has come.
    pub(crate) fn may_lack_text(&self) -> bool {
        !self.is_balanced() || self.is_empty_object()
    }

    /// Adds a fragment, and says whether the text changed.
    pub(super) fn append(&mut self, fragment: Cow<'_, str>) -> bool {
        if self.raw.arguments.len() + fragment.len() > VALUE_BYTES {
            self.fail(Fault::TooLarge);
        }
        if fragment.is_empty() || self.raw.fault.is_some() {
            return false;
        }
        match Arc::make_mut(&mut self.raw.arguments) {
            text if text.is_empty() => *text = fragment.into_owned(),
            text => text.push_str(&fragment),
        }
        true
    }

    /// Replaces the text, and says whether it changed. A blank never replaces what was said.
    pub(super) fn restate(&mut self, whole: &str) -> bool {
        if let Some(rest) = whole.strip_prefix(self.raw.arguments.as_str()) {
            return self.append(rest.into());
        }
        if self.raw.fault.is_some() || matches!(whole, "" | "{}") {
            return false;
        }
        (self.raw.arguments, self.nesting) = Default::default();
        self.append(whole.into());
        true
    }

    /// The first fault stands, as it is the cause of any others.
    #[cold]
    pub(super) fn fail(&mut self, fault: Fault) {
        self.raw.fault.get_or_insert(fault);
    }

    /// Whether an event that was lost just now could have held some of this call.
    pub(super) fn awaits_more(&self, is_latest: bool) -> bool {
        self.ending == Ending::Open
            && (!self.is_balanced() || (is_latest && self.is_empty_object()))
    }

    /// Whether a fragment that found no call could have been this one's.
    pub(super) fn may_own_orphan(&self) -> bool {
        self.is_interrupted || self.may_lack_text()
    }

    /// Decides whether the call may run. `is_latest` means that the model wrote nothing after it.
    pub(super) fn finalize(&mut self, reason: &StopReason, is_latest: bool) {
        let has_ended = self.ending != Ending::Open || self.is_balanced();
        let is_vouched_for = || self.ending == Ending::Completed && self.is_balanced();
        // No text is no proof of "no arguments" when the tokens ran out.
        let may_be_cut =
            || (is_latest && !is_vouched_for()) || self.raw.arguments.trim().is_empty();
        let fault = match reason {
            StopReason::Refused(words) => Fault::Refused(words.clone()),
            StopReason::Malformed(words) => Fault::Malformed(words.clone()),
            StopReason::Paused => Fault::Paused,
            StopReason::Interrupted(word) if word.is_empty() => Fault::CutOff,
            StopReason::Interrupted(word) => Fault::Interrupted(word.clone()),
            StopReason::OutOfTokens if may_be_cut() => Fault::CutOff,
            _ if !has_ended => Fault::CutOff,
            _ if self.has_late_text => Fault::Broken("more of it came after its end".to_owned()),
            _ if self.raw.name.is_empty() => Fault::Broken("the call has no name".to_owned()),
            _ => return,
        };
        self.fail(fault);
    }
}
