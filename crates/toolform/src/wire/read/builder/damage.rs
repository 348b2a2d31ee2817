//! What becomes of the turn when part of the response cannot be read.

use super::TurnBuilder;
use crate::wire::Fault;
use crate::wire::read::{RawObject, Unreadable};

impl TurnBuilder {
    /// Reads each object in the list under `key`. One that fails is a broken call in its place.
    pub(crate) fn read_entries<'a>(
        &mut self,
        holder: &RawObject<'a>,
        key: &str,
        mut read: impl FnMut(&RawObject<'a>, &mut Self) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        for entry in holder.entries(key)? {
            if let Err(reason) = entry.and_then(|entry| read(&entry, self)) {
                self.lose_entry(key, &reason);
            }
        }
        Ok(())
    }

    #[cold]
    fn lose_entry(&mut self, key: &str, reason: &Unreadable) {
        self.placeholder = None;
        self.lose(&format!("an entry of `{key}` could not be read: {reason}"));
    }

    /// Hears of an event that could not be read. After the turn's end it can have held nothing.
    pub(crate) fn lose_event(&mut self, reason: &Unreadable) {
        if self.stop.is_none() || self.finalized < self.calls.len() {
            self.lose(&format!("an event could not be read: {reason}"));
        }
    }

    /// Hears of a fragment of arguments that is addressed to no open call.
    pub(crate) fn orphan_fragment(&mut self, fragment: &str) {
        if !fragment.is_empty() {
            let index = self.start_call("", "", fragment);
            self.close(index);
            self.placeholder = Some(index);
        }
    }

    /// Fails each call that an orphan fragment may belong to. This waits for the turn's end,
    /// since a fragment can come before its call, and a name after its fragments.
    pub(super) fn fail_calls_with_orphan_fragments(&mut self) {
        let calls = &mut self.calls[self.finalized..];
        if self.orphans > 0 && calls.iter().any(|call| call.raw.name.is_empty()) {
            for call in calls.iter_mut().filter(|call| call.may_own_orphan()) {
                call.fail(Fault::Broken("some arguments came apart from their call".to_owned()));
            }
        }
    }

    /// Fails each call that may have lost a fragment. With none, a whole call may be lost.
    fn lose(&mut self, reason: &str) {
        self.losses += 1;
        let fault = || Fault::Broken(reason.to_owned());
        let first = self.checked_for_loss.max(self.finalized);
        let mut is_reported = self.placeholder.is_some();
        for (index, call) in self.calls.iter_mut().enumerate().skip(first) {
            if call.awaits_more(self.latest == Some(index)) {
                call.fail(fault());
                is_reported = true;
            }
        }
        if !is_reported {
            let index = self.push_call("", "");
            self.fail_call(index, fault());
            self.placeholder = Some(index);
        }
        self.checked_for_loss = self.calls.len();
    }
}
