//! A call that is still arriving, and the rules that decide its fate.

use super::nesting::Nesting;
use crate::limits::VALUE_BYTES;
use crate::wire::assistant::Attached;
use crate::wire::{Fault, RawCall, Stop};

/// What the API has said of a call's end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Ending {
    /// Nothing.
    #[default]
    Open,
    /// No more text will come, which is also said of a call that was cut off.
    Closed,
    /// The model finished it.
    Completed,
}

/// A call that is still arriving.
#[derive(Debug, Default)]
pub(crate) struct PendingCall {
    pub(crate) raw: RawCall,
    pub(super) attached: Attached,
    pub(super) ending: Ending,
    /// How many stray fragments the turn had when the call began.
    pub(super) strays_before: usize,
    /// Whether a stray fragment came between the call's start and one of its own.
    pub(super) is_interrupted: bool,
    nesting: Nesting,
}

impl PendingCall {
    /// Whether the text so far closes all that it opens.
    pub(crate) fn is_balanced(&self) -> bool {
        self.nesting.is_balanced()
    }

    /// Whether the text is `{}`, which some servers send ahead of the real arguments.
    pub(crate) fn is_empty_object(&self) -> bool {
        self.raw.arguments == "{}"
    }

    /// Adds a fragment, and says whether the text changed.
    pub(super) fn append(&mut self, fragment: &str) -> bool {
        if self.raw.arguments.len() + fragment.len() > VALUE_BYTES {
            self.condemn(Fault::TooLarge);
        }
        if fragment.is_empty() || self.raw.fault.is_some() {
            return false;
        }
        self.raw.arguments.push_str(fragment);
        self.nesting.feed(fragment.as_bytes());
        true
    }

    /// Replaces the text, and says whether it changed.
    pub(super) fn restate(&mut self, whole: &str) -> bool {
        if let Some(rest) = whole.strip_prefix(&self.raw.arguments) {
            return self.append(rest);
        }
        if self.raw.fault.is_some() {
            return false;
        }
        self.raw.arguments.clear();
        self.nesting = Nesting::default();
        self.append(whole);
        true
    }

    /// The first fault stands, as it is the cause of any others.
    pub(super) fn condemn(&mut self, fault: Fault) {
        self.raw.fault.get_or_insert(fault);
    }

    /// Whether an event that was lost just now could have held some of this call.
    pub(super) fn awaits_more(&self, is_latest: bool) -> bool {
        self.ending == Ending::Open
            && (!self.is_balanced() || (is_latest && self.is_empty_object()))
    }

    /// Whether a fragment that found no call could have been this one's.
    pub(super) fn may_own_stray(&self) -> bool {
        self.is_interrupted || !self.is_balanced() || self.is_empty_object()
    }

    /// Decides the call's fate. `is_latest` means that the model wrote nothing after it.
    pub(super) fn settle(&mut self, stop: &Stop, is_latest: bool) {
        let has_ended = self.ending != Ending::Open || self.is_balanced();
        let is_vouched_for = self.ending == Ending::Completed && self.is_balanced();
        match stop {
            Stop::Refused(reason) => self.condemn(Fault::Refused(reason.clone())),
            Stop::Malformed(reason) => self.condemn(Fault::Malformed(reason.clone())),
            Stop::CutOff if is_latest && !is_vouched_for => self.condemn(Fault::CutOff),
            _ if !has_ended => self.condemn(Fault::CutOff),
            _ if self.raw.name.is_empty() => {
                self.condemn(Fault::Broken("the call has no name".to_owned()));
            }
            _ => {}
        }
    }
}
