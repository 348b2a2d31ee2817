//! The turn's calls. Changes to one that is final are ignored.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::{Progress, TurnBuilder};
use crate::wire::read::call::{Ending, PendingCall};
use crate::wire::read::{RawObject, merge};
use crate::wire::{Attached, Fault, Fields, RawCall, TurnPart};

impl TurnBuilder {
    /// A call as it stands.
    pub(crate) fn call(&self, index: usize) -> Option<&PendingCall> {
        self.calls.get(index)
    }

    /// Begins a call and returns its index. One with no name is what remains of the call whose
    /// start was lost, if there is such a call.
    pub(crate) fn start_call(&mut self, id: &str, name: &str, arguments: &str) -> usize {
        let index = match self.placeholder.take() {
            Some(index) if name.is_empty() => index,
            _ => self.push_call(id, name),
        };
        self.latest = Some(index);
        self.append(index, arguments);
        index
    }

    /// Adds a call that arrived in one piece.
    pub(crate) fn whole_call(&mut self, id: &str, name: &str, arguments: &str) -> usize {
        self.placeholder = None;
        let index = self.start_call(id, name, "");
        self.close_or(index, arguments);
        index
    }

    pub(super) fn push_call(&mut self, id: &str, name: &str) -> usize {
        self.resume();
        let index = self.calls.len();
        let made_up_id = !self.ids.claim(id);
        let id = if made_up_id { self.ids.random() } else { id.to_owned() };
        let raw = RawCall { id, name: name.to_owned(), ..RawCall::default() };
        self.calls.push(PendingCall::new(raw, made_up_id, self.parts.len(), self.orphans));
        // This holds the place until the turn's end.
        self.parts.push(TurnPart::Call(Attached::default()));
        self.report(|| Progress::Started(index));
        index
    }

    fn open_call_mut(&mut self, index: usize) -> Option<&mut PendingCall> {
        if index < self.finalized { None } else { self.calls.get_mut(index) }
    }

    /// Supplies an id that came late, and a name that came late or in fragments.
    pub(crate) fn identify(&mut self, index: usize, id: &str, name: &str) {
        let (Some(call), true) = (self.calls.get_mut(index), index >= self.finalized) else {
            return;
        };
        if call.attached.made_up_id && self.ids.claim(id) {
            call.attached.made_up_id = false;
            call.raw.id = id.to_owned();
        }
        if call.raw.name != name {
            call.raw.name.push_str(name);
        }
    }

    /// Keeps the `wanted` members of `object`, to replay beside the call.
    #[inline(always)]
    pub(crate) fn attach(
        &mut self,
        index: usize,
        object: &RawObject<'_>,
        wanted: impl Fn(&str) -> bool,
    ) {
        if let Some(call) = self.calls.get_mut(index) {
            object.copy_members(wanted, &mut call.attached.fields);
        }
    }

    /// Marks a call as no function's, with the item as its API sent it.
    pub(crate) fn set_foreign(&mut self, index: usize, item: Fields) {
        if let Some(call) = self.open_call_mut(index) {
            call.raw.foreign = Some(item.into());
        }
    }

    /// Adds a delta to such an item. The strings under the `growing` keys arrive in fragments.
    pub(crate) fn extend_foreign(&mut self, index: usize, item: Fields, growing: &[&str]) {
        if let Some(call) = self.open_call_mut(index) {
            merge(call.raw.foreign.get_or_insert_default(), item, growing);
        }
    }

    /// Hears of a result in the response itself, which quotes its call's id, or else its name. A
    /// call that the server ran is only replayed.
    pub(crate) fn note_result(&mut self, quoted: &str) {
        for (index, call) in self.calls.iter().enumerate().skip(self.listed.max(self.first_call)) {
            let key = if call.attached.made_up_id { &call.raw.name } else { &call.raw.id };
            self.unanswered.entry(key.clone()).or_default().push_back(index);
        }
        self.listed = self.calls.len();
        if let Some(index) = self.unanswered.get_mut(quoted).and_then(VecDeque::pop_front) {
            self.calls[index].is_answered = true;
            self.withdraw(index);
        }
    }

    /// Leaves a call out of the turn's calls.
    fn withdraw(&mut self, index: usize) {
        let call = &mut self.calls[index];
        if !call.is_withdrawn {
            call.is_withdrawn = true;
            self.report(|| Progress::Withdrawn(index));
        }
    }

    /// Withdraws every call of the present response so far, and replays none of them.
    pub(crate) fn withdraw_all(&mut self) {
        for index in self.first_call..self.calls.len() {
            self.withdraw(index);
        }
        (self.first_call, self.finalized) = (self.calls.len(), self.calls.len());
        self.placeholder = None;
        self.unanswered.clear();
    }

    /// Adds a fragment of arguments. One for a call with no name is an orphan.
    pub(crate) fn append(&mut self, index: usize, fragment: &str) {
        if !fragment.is_empty()
            && let Some(call) = self.calls.get_mut(index)
        {
            call.has_late_text |= index < self.finalized && !fragment.trim().is_empty();
            call.is_interrupted |= call.orphans_before != self.orphans;
            self.orphans += usize::from(call.raw.name.is_empty());
        }
        self.write(index, fragment.into());
    }

    fn write(&mut self, index: usize, fragment: Cow<'_, str>) {
        if self.open_call_mut(index).is_some_and(|call| call.append(fragment)) {
            self.report(|| Progress::Arguments(index));
        }
    }

    /// Replaces the arguments so far.
    pub(crate) fn restate(&mut self, index: usize, whole: &str) {
        if self.open_call_mut(index).is_some_and(|call| call.restate(whole)) {
            self.report(|| Progress::Arguments(index));
        }
    }

    /// Hears that no more of the call will come.
    pub(crate) fn close(&mut self, index: usize) {
        self.end(index, Ending::Closed);
    }

    /// Closes every call, for an API that has no event to close one.
    pub(crate) fn close_all(&mut self) {
        for index in self.finalized..self.calls.len() {
            self.close(index);
        }
    }

    /// Closes a call, whose arguments are `default` if no fragment came.
    pub(crate) fn close_or<'a>(&mut self, index: usize, default: impl Into<Cow<'a, str>>) {
        if self.call(index).is_some_and(|call| call.raw.arguments.is_empty()) {
            self.write(index, default.into());
        }
        self.close(index);
    }

    /// Hears the API's word that the model finished the call.
    pub(crate) fn complete(&mut self, index: usize) {
        self.end(index, Ending::Completed);
    }

    fn end(&mut self, index: usize, ending: Ending) {
        if let Some(call) = self.open_call_mut(index) {
            call.ending = ending;
        }
    }

    /// Makes sure that the call never runs.
    pub(crate) fn fail_call(&mut self, index: usize, fault: Fault) {
        if let Some(call) = self.open_call_mut(index) {
            call.fail(fault);
        }
    }
}
