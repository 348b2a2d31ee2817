//! What becomes of a draft when part of the response cannot be read.

use super::Draft;
use crate::wire::Fault;
use crate::wire::read::{Object, Unreadable};

impl Draft {
    /// Reads each object in the list under `key`. One that fails is a broken call in its place.
    pub(crate) fn read_entries<'a>(
        &mut self,
        holder: &Object<'a>,
        key: &str,
        mut read: impl FnMut(&Object<'a>, &mut Self) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        for entry in holder.entries(key)? {
            if let Err(reason) = entry.and_then(|entry| read(&entry, self)) {
                self.stand_in = None;
                self.lose(&format!("an entry of `{key}` could not be read: {reason}"));
            }
        }
        Ok(())
    }

    /// Hears of an event that could not be read. After the turn's end it can have held nothing.
    pub(crate) fn lose_event(&mut self, reason: &Unreadable) {
        if self.stop.is_none() || self.settled < self.calls.len() {
            self.lose(&format!("an event could not be read: {reason}"));
        }
    }

    /// Condemns each call that may have lost a fragment. With none, a whole call may be lost.
    fn lose(&mut self, reason: &str) {
        self.losses += 1;
        let fault = || Fault::Broken(reason.to_owned());
        let first = self.unexposed.max(self.settled);
        let mut is_reported = self.stand_in.is_some();
        for (index, call) in self.calls.iter_mut().enumerate().skip(first) {
            if call.awaits_more(self.latest == Some(index)) {
                call.condemn(fault());
                is_reported = true;
            }
        }
        if !is_reported {
            let index = self.push_call("", "", "");
            self.condemn(index, fault());
            self.stand_in = Some(index);
        }
        self.unexposed = self.calls.len();
    }
}
