//! A ledger's calls. Changes to one that is final are ignored.

use super::{Ledger, Progress};
use crate::wire::assistant::{Attached, Fields, Part};
use crate::wire::read::call::{Ending, PendingCall};
use crate::wire::{Fault, Stop};

impl Ledger {
    /// A call as it stands.
    pub(crate) fn call(&self, index: usize) -> Option<&PendingCall> {
        self.calls.get(index)
    }

    /// Begins a call and returns its index. One with no name is what remains of the call whose
    /// start was lost, if there is such a call.
    pub(crate) fn start_call(&mut self, id: &str, name: &str, arguments: &str) -> usize {
        let index = self.open_call(id, name, arguments);
        self.append(index, arguments);
        index
    }

    fn open_call(&mut self, id: &str, name: &str, arguments: &str) -> usize {
        let index = match self.stand_in.take() {
            Some(index) if name.is_empty() => index,
            _ => self.push_call(id, name, arguments),
        };
        self.latest = Some(index);
        index
    }

    /// Adds a call that arrived in one piece.
    pub(crate) fn whole_call(&mut self, id: &str, name: &str, arguments: &str) -> usize {
        self.stand_in = None;
        let index = self.open_call(id, name, arguments);
        self.close_or(index, arguments);
        index
    }

    pub(super) fn push_call(&mut self, id: &str, name: &str, arguments: &str) -> usize {
        let mut call = PendingCall::default();
        call.raw.name = name.to_owned();
        call.strays_before = self.strays;
        call.attached.made_up_id = !self.ids.claim(id);
        call.raw.id = if call.attached.made_up_id {
            let response_id = self.response_id.as_deref().unwrap_or_default();
            self.ids.make_up(&[response_id, name, arguments])
        } else {
            id.to_owned()
        };
        // Some servers announce the end after each call.
        self.stop.take_if(|stop| *stop == Stop::Finished);
        let index = self.calls.len();
        self.calls.push(call);
        self.parts.push(Part::Call(Attached::default()));
        self.progress.push(Progress::Started(index));
        index
    }

    fn unsettled(&mut self, index: usize) -> Option<&mut PendingCall> {
        self.calls.get_mut(index).filter(|_| index >= self.settled)
    }

    /// Supplies an id that came late, and a name that came late or in fragments.
    pub(crate) fn identify(&mut self, index: usize, id: &str, name: &str) {
        let Some(call) = self.calls.get_mut(index).filter(|_| index >= self.settled) else {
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

    /// Keeps fields to replay beside the call.
    pub(crate) fn attach(&mut self, index: usize, fields: Fields) {
        if let Some(call) = self.calls.get_mut(index) {
            call.attached.fields.extend(fields);
        }
    }

    /// Adds a fragment of arguments. One for a call with no name is a stray.
    pub(crate) fn append(&mut self, index: usize, fragment: &str) {
        if let Some(call) = self.calls.get_mut(index).filter(|_| !fragment.is_empty()) {
            call.is_interrupted |= call.strays_before != self.strays;
            self.strays += usize::from(call.raw.name.is_empty());
        }
        self.write(index, fragment);
    }

    fn write(&mut self, index: usize, fragment: &str) {
        if self.unsettled(index).is_some_and(|call| call.append(fragment)) {
            self.progress.push(Progress::Arguments(index));
        }
    }

    /// Replaces the arguments so far.
    pub(crate) fn restate(&mut self, index: usize, whole: &str) {
        if self.unsettled(index).is_some_and(|call| call.restate(whole)) {
            self.progress.push(Progress::Arguments(index));
        }
    }

    /// Hears that no more of the call will come.
    pub(crate) fn close(&mut self, index: usize) {
        self.end(index, Ending::Closed);
    }

    /// Closes every call, for an API that has no event to close one.
    pub(crate) fn close_all(&mut self) {
        for index in self.settled..self.calls.len() {
            self.close(index);
        }
    }

    /// Closes a call, whose arguments are `default` if no fragment came.
    pub(crate) fn close_or(&mut self, index: usize, default: &str) {
        if self.call(index).is_some_and(|call| call.raw.arguments.is_empty()) {
            self.write(index, default);
        }
        self.close(index);
    }

    /// Hears the API's word that the model finished the call.
    pub(crate) fn complete(&mut self, index: usize) {
        self.end(index, Ending::Completed);
    }

    fn end(&mut self, index: usize, ending: Ending) {
        if let Some(call) = self.unsettled(index) {
            call.ending = ending;
        }
    }

    /// Makes sure that the call never runs.
    pub(crate) fn condemn(&mut self, index: usize, fault: Fault) {
        if let Some(call) = self.unsettled(index) {
            call.condemn(fault);
        }
    }
}
