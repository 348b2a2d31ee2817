//! The end of a turn: which calls may run, and the [`Assistant`] that results.

use std::mem;
use std::ops::Add;

use super::{Progress, TurnBuilder};
use crate::wire::ident::Salt;
use crate::wire::read::{RawObject, StopReason};
use crate::wire::{Assistant, Fault, ResponseError, TurnPart, Wire, chat};

impl TurnBuilder {
    /// Whether a reason for stopping has come.
    pub(crate) fn has_stopped(&self) -> bool {
        self.stop.is_some()
    }

    /// Hears why the turn ended, and so decides which of the calls so far may run.
    pub(crate) fn stop(&mut self, reason: StopReason) {
        let reason = match self.stop.take() {
            Some(earlier) => earlier.worse(reason),
            None => reason,
        };
        for index in self.finalized..self.calls.len() {
            let call = &mut self.calls[index];
            call.finalize(&reason, self.latest == Some(index));
            if !call.is_withdrawn {
                self.report(|| Progress::Finished(index));
            }
        }
        self.fail_calls_with_orphan_fragments();
        self.finalized = self.calls.len();
        self.placeholder = None;
        self.stop = Some(reason);
    }

    /// Hears that the model goes on. Some servers announce the end after each piece, so a good
    /// reason holds only for what came before it.
    pub(crate) fn resume(&mut self) {
        self.stop.take_if(|reason| reason.is_good());
    }

    /// Hears that a response begins. It may be a further one, as in the recording of several
    /// requests, or where a gateway starts over, and then needs a stop reason of its own.
    pub(crate) fn begin_response(&mut self, response: &RawObject<'_>) -> Result<(), ResponseError> {
        let id = response.label("id");
        let is_new =
            !id.is_empty() && self.response_id() != Some(id) && self.begun.insert(id.to_owned());
        self.note_response_id(response);
        if self.is_blank() {
            return Ok(());
        }
        // A repeat would run its calls twice, and abandoned text would pass for part of the answer.
        let can_follow = if self.has_stopped() { is_new } else { self.text.is_empty() };
        if !can_follow {
            return Err(ResponseError::SeveralResponses);
        }
        let earlier = self.stop.clone();
        self.end_response();
        self.stop = earlier.filter(|reason| !reason.is_good() && *reason != StopReason::Paused);
        self.first_call = self.calls.len();
        self.end_preamble();
        Ok(())
    }

    /// Hears that a further request goes on where the last one stopped, with token counts of its own.
    pub(crate) fn continue_response(&mut self) {
        let latest = mem::take(&mut self.counts).usage(self.wire);
        self.usage = self.usage.into_iter().chain(latest).reduce(Add::add);
    }

    /// Holds all of the response's calls to its last word, since some servers give a good reason
    /// after each call and a bad one at the very end.
    fn end_response(&mut self) -> StopReason {
        let reason = self.stop.clone().unwrap_or(StopReason::MISSING);
        self.stop(reason.clone());
        for (index, call) in self.calls.iter_mut().enumerate().skip(self.first_call) {
            call.finalize(&reason, self.latest == Some(index));
        }
        self.unanswered.clear();
        self.continue_response();
        reason
    }

    /// Ends the turn, and gives up all that it holds.
    pub(in crate::wire::read) fn finish(&mut self) -> Box<Assistant> {
        let (wire, reason) = (self.wire, self.end_response());
        let reason = self.check_for_missing_calls(reason);
        if self.split_pairs.is_waiting() {
            self.text.push(char::REPLACEMENT_CHARACTER);
        }
        let is_answer_damaged = self.had_lone_surrogate
            && self.text[self.answer_start..].contains(char::REPLACEMENT_CHARACTER);

        let mut calls = Vec::with_capacity(self.calls.len());
        for call in self.calls.drain(..) {
            let part = &mut self.parts[call.position];
            if call.is_answered {
                *part = TurnPart::Native(wire.part_of(&call.raw, &call.attached));
            } else if call.is_withdrawn {
                // Removing it now would move the later calls' parts. Empty text is dropped below.
                *part = TurnPart::Text(String::new());
            } else {
                *part = TurnPart::Call(call.attached);
                calls.push(call.raw);
            }
        }
        self.parts.retain(|part| match part {
            TurnPart::Text(text) => !text.is_empty(),
            TurnPart::Native(fields) => !fields.is_empty(),
            TurnPart::Call(_) => true,
        });
        let interruption = match &reason {
            StopReason::Interrupted(word) => word.clone(),
            _ => String::new(),
        };
        Box::new(Assistant {
            wire,
            server: None,
            response_id: self.response_id.take(),
            salt: Salt::random(),
            text: mem::take(&mut self.text),
            answer_start: self.answer_start,
            is_answer_damaged,
            server_reads_blocks: self.server_reads_blocks,
            calls,
            stop: reason.into(),
            interruption,
            usage: self.usage,
            parts: mem::take(&mut self.parts),
        })
    }

    /// A turn that lost its calls is malformed, and not an answer. A malformed turn always has a
    /// call, if only a nameless one, so that a loop sends feedback and the model tries again.
    fn check_for_missing_calls(&mut self, reason: StopReason) -> StopReason {
        let mut calls = self.calls.iter().filter(|call| !call.is_withdrawn);
        let has_calls = calls.clone().next().is_some();
        let has_named_calls = calls.any(|call| !call.raw.name.is_empty());
        let may_miss_blocks = self.wire == Wire::OpenAiChat && !self.server_reads_blocks;
        let complaint = match reason {
            StopReason::Malformed(complaint) => complaint,
            _ if reason.is_good() && self.losses > 0 && !has_named_calls => {
                "part of the response could not be read".to_owned()
            }
            StopReason::ToolUse if !has_calls => chat::MISSING_CALL.to_owned(),
            StopReason::Finished
                if !has_calls && may_miss_blocks && chat::is_broken_block(&self.text) =>
            {
                "its `<tool_call>` block could not be read".to_owned()
            }
            _ => return reason,
        };
        if !has_calls {
            let index = self.push_call("", "");
            self.fail_call(index, Fault::Malformed(complaint.clone()));
        }
        StopReason::Malformed(complaint)
    }
}
