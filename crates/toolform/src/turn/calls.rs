//! All that one response holds: its calls, what else waits, and its answer.

use std::fmt;
use std::sync::Arc;

use bumpalo::Bump;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call::check_fault;
use super::history::{PastCall, Turn};
use super::kept::KeptArguments;
use super::verdict::Verdict;
use super::{Call, Foreign};
use crate::call::repair::RepairKind;
use crate::call::{Decoded, View};
use crate::json::Preparsed;
use crate::schema::{ErrorKind, ValueError};
use crate::toolset::{Compiled, Found};
use crate::util::scratch::with_arena;
use crate::util::text;
use crate::wire::{Assistant, DeclaredTools, RawCall, ResponseError, Stop, Usage};

/// The calls in one response, in the model's order.
pub struct Calls<T = Value> {
    tools: Compiled<T>,
    turn: Arc<Turn>,
    verdicts: std::vec::IntoIter<Verdict<T>>,
}

impl<T> Compiled<T> {
    /// The calls in a response: its JSON, an SDK's type for it, or its text.
    ///
    /// # Errors
    ///
    /// If the provider answered with an error, or this is not one finished response of the target's
    /// API. A bad call is no such error, even one that the provider caught: it is returned in its
    /// place, and its [`arguments`](Call::arguments) are the feedback.
    pub fn calls(&self, response: &(impl Serialize + ?Sized)) -> Result<Calls<T>, ResponseError> {
        self.calls_in(self.json_text(response)?.as_bytes())
    }

    /// The calls in the bytes of a response's body, or of a whole stream.
    ///
    /// # Errors
    ///
    /// As [`calls`](Self::calls).
    pub fn calls_in(&self, response: &[u8]) -> Result<Calls<T>, ResponseError> {
        with_arena(|arena| {
            let (assistant, preparsed) = self.target().dialect().server.read(response, arena)?;
            Ok(self.calls_of(assistant, Some(&preparsed)))
        })
    }

    /// A value as JSON text. A string is taken to be that text already.
    pub(super) fn json_text(
        &self,
        value: &(impl Serialize + ?Sized),
    ) -> Result<String, ResponseError> {
        let unreadable =
            |reason| ResponseError::Unreadable { expected: self.target().wire(), reason };
        let text = crate::json::check_message(value)
            .and_then(|()| serde_json::to_string(value))
            .map_err(|error| unreadable(error.to_string()))?;
        match text.as_bytes() {
            [b'"', ..] => {
                serde_json::from_str(&text).map_err(|error| unreadable(error.to_string()))
            }
            [b'[', b'0'..=b'9', ..] => {
                Err(unreadable("it is bytes; give those to `calls_in` or `push`".to_owned()))
            }
            _ => Ok(text),
        }
    }

    /// Decodes and validates each call.
    #[inline]
    pub(super) fn calls_of(
        &self,
        mut assistant: Box<Assistant>,
        preparsed: Option<&Preparsed<'_>>,
    ) -> Calls<T> {
        let in_text = self.calls_in_text(&assistant);
        let were_in_text = in_text.is_some();
        if let Some(calls) = in_text {
            assistant.replace_text_with(calls);
        }
        assistant.mark_foreign(self);

        let mut past = Vec::with_capacity(assistant.calls.len());
        let mut verdicts = Vec::with_capacity(assistant.calls.len());
        for (index, (raw, namespace)) in assistant.calls_with_namespaces().enumerate() {
            if raw.foreign.is_some() {
                past.push(PastCall::foreign(raw));
                continue;
            }
            let found = self.find(self.name_in(namespace, &raw.name));
            let call = past.push_mut(self.past_call(raw, &found));
            let verdict = verdicts.push_mut(Verdict::new(index));
            match self.decode_call(raw, found, preparsed, call, verdict) {
                Err(error) => verdict.error = Some(error),
                Ok(()) if were_in_text => verdict.repairs.insert(0, RepairKind::CallInText.into()),
                Ok(()) => {}
            }
        }
        self.calls_with(self.turn(assistant, past), verdicts)
    }

    /// One call from its id, and the name and the argument text that the model wrote. This suits a
    /// server, or a framework that has read the response already.
    pub fn call(&self, id: &str, name: &str, arguments: &str) -> Call<T> {
        let assistant = self.target().wire().turn_of_call(id, name, arguments);
        let raw = &assistant.calls[0];
        let found = self.find(name);
        let mut past = self.past_call(raw, &found);
        let verdict = Verdict::of(0, |it| self.decode_call(raw, found, None, &mut past, it));
        Call::new(self, &Arc::new(self.turn(assistant, vec![past])), verdict)
    }

    #[inline]
    fn past_call(&self, raw: &RawCall, found: &Result<Found, ValueError>) -> PastCall {
        PastCall::new(raw, found.as_ref().ok().map(|found| &self.tools()[found.at]))
    }

    /// Decodes a call of the tool that was `found`. Valid arguments are kept in `past` as
    /// text, and in `verdict` as the caller's type.
    #[inline]
    fn decode_call(
        &self,
        raw: &RawCall,
        found: Result<Found, ValueError>,
        preparsed: Option<&Preparsed<'_>>,
        past: &mut PastCall,
        verdict: &mut Verdict<T>,
    ) -> Result<(), ValueError> {
        check_fault(raw)?;
        let Found { at, repairs } = found?;
        let (tool, parsed) = (&self.tools()[at], preparsed.and_then(|it| it.get(&raw.arguments)));
        // The first call uses the response's arena. Each later one frees its memory before the next.
        let shared_arena = preparsed.filter(|_| verdict.index == 0).map(Preparsed::arena);
        let decode = |arena: &Bump| {
            let mut decoded = match parsed {
                Some(parsed) => tool.pipeline().decode_parsed(&raw.arguments, parsed, arena),
                None => tool.pipeline().decode_text(&raw.arguments, arena),
            }?;
            decoded.prepend_repairs(repairs);
            let read =
                |view: &View<'_>| self.read_at(at, &self.complete(tool, *view, arena)?, arena);
            let outcome = verdict.accept(decoded, read);
            // A call that only its binding failed can be resumed with a better one.
            if outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Binding) {
                past.arguments = Some(KeptArguments::new(&raw.arguments, tool));
            }
            outcome
        };
        match shared_arena {
            Some(arena) => decode(arena),
            None => with_arena(decode),
        }
    }

    #[inline]
    pub(super) fn calls_with(&self, turn: Turn, verdicts: Vec<Verdict<T>>) -> Calls<T> {
        Calls { tools: self.clone(), turn: Arc::new(turn), verdicts: verdicts.into_iter() }
    }
}

impl<T> DeclaredTools for Compiled<T> {
    fn has(&self, name: &str) -> bool {
        self.declared_tool(name).is_ok()
    }

    fn has_built_in(&self, name: &str) -> bool {
        self.built_in().iter().any(|tool| tool.name == name && tool.is_named())
    }

    fn has_built_in_type(&self, tag: &str) -> bool {
        self.built_in().iter().any(|tool| tool.declaration["type"] == tag)
    }

    fn is_in_namespace(&self, name: &str, namespace: &str) -> bool {
        let name = self.name_in(Some(namespace), name);
        self.declared_tool(name).is_ok_and(|tool| tool.definition().namespace() == Some(namespace))
    }
}

impl<T> Calls<T> {
    /// Whether this is the model's final answer: the turn is finished, and nothing in it waits.
    ///
    /// If it is not, reply to the calls and [render](Compiled::render) the [turn](Self::turn) into the
    /// next request. There may be no calls, since a turn can be paused or wait on
    /// [foreign](Self::foreign) items alone.
    ///
    /// # Errors
    ///
    /// If the turn is no answer and leaves nothing to go on with: it was
    /// [cut off](ErrorKind::CutOff) or [refused](ErrorKind::Refused) without a call.
    pub fn is_final(&self) -> Result<bool, ValueError> {
        if !self.turn.calls().is_empty() || *self.stop() == Stop::Paused {
            return Ok(false);
        }
        self.check_finished().map(|()| true)
    }

    /// The items that wait for the client and are not calls of the set's tools.
    pub fn foreign(&self) -> Vec<Foreign> {
        let calls = self.turn.assistant.calls.iter().zip(self.turn.calls()).enumerate();
        let foreign =
            calls.filter(|(_, (raw, past))| raw.foreign.is_some() && past.result().is_none());
        foreign.map(|(index, _)| Foreign { turn: Arc::clone(&self.turn), index }).collect()
    }

    /// Whether no call of the set's tools is left. To end a loop, ask [`is_final`](Self::is_final).
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What the model said beside its calls, without its thoughts.
    pub fn text(&self) -> &str {
        self.turn.text()
    }

    /// Why the model stopped.
    pub fn stop(&self) -> &Stop {
        self.turn.stop()
    }

    /// The tokens that the response cost, if it says.
    pub fn usage(&self) -> Option<Usage> {
        self.turn.assistant.usage
    }

    /// The response's own id, say for `previous_response_id` or a log. Bedrock's bodies have none.
    pub fn response_id(&self) -> Option<&str> {
        self.turn.assistant.response_id.as_deref()
    }

    /// The turn so far, to keep in a conversation. [`Extend`] it with the replies.
    pub fn turn(&self) -> Turn {
        Turn::clone(&self.turn)
    }

    /// The model's text as a structured answer, in the set's [format](crate::Toolset::answering).
    ///
    /// A preamble is left out: commentary, and what the model said before it used a server's tool.
    ///
    /// # Errors
    ///
    /// If the model [refused](ErrorKind::Refused), was [cut off](ErrorKind::CutOff), wrote something
    /// invalid, or is [not done yet](ErrorKind::Unfinished).
    pub fn answer<A: DeserializeOwned>(&self) -> Result<Decoded<A>, ValueError> {
        self.tools.decode_answer(self.answer_text()?)
    }

    /// The text that [`answer`](Self::answer) decodes.
    ///
    /// # Errors
    ///
    /// As [`answer`](Self::answer), but that the text is not validated.
    pub fn answer_text(&self) -> Result<&str, ValueError> {
        self.check_finished()?;
        if !self.turn.calls().is_empty() {
            let message = "There is no answer yet: the turn waits for the results of its calls.";
            return Err(ValueError::new(ErrorKind::Unfinished, message));
        }
        self.turn.assistant.answer().ok_or_else(|| {
            let message = "The answer was malformed: it holds half of a surrogate pair.";
            ValueError::new(ErrorKind::Malformed, message)
        })
    }

    fn check_finished(&self) -> Result<(), ValueError> {
        let interruption = &self.turn.assistant.interruption;
        let (kind, message) = match self.stop() {
            Stop::Finished => return Ok(()),
            Stop::Paused => {
                (ErrorKind::Unfinished, "There is no answer yet: the turn is paused.".to_owned())
            }
            Stop::CutOff if interruption.is_empty() => {
                (ErrorKind::CutOff, "The answer was cut off before its end.".to_owned())
            }
            Stop::CutOff => {
                let reason = text::quote(interruption);
                (ErrorKind::CutOff, format!("The answer was cut off, with the reason {reason}."))
            }
            Stop::Refused(reason) => {
                (ErrorKind::Refused, format!("The answer was refused: {reason}"))
            }
            Stop::Malformed(reason) => {
                (ErrorKind::Malformed, format!("The answer was malformed: {reason}"))
            }
        };
        Err(ValueError::new(kind, message))
    }
}

impl<T> Iterator for Calls<T> {
    type Item = Call<T>;

    fn next(&mut self) -> Option<Call<T>> {
        self.verdicts.next().map(|verdict| Call::new(&self.tools, &self.turn, verdict))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.verdicts.size_hint()
    }
}

impl<T> ExactSizeIterator for Calls<T> {}

impl<T> fmt::Debug for Calls<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call = |verdict: &Verdict<T>| Call::new(&self.tools, &self.turn, verdict.clone());
        f.debug_struct("Calls")
            .field("text", &self.text())
            .field("calls", &Vec::from_iter(self.verdicts.as_slice().iter().map(call)))
            .finish()
    }
}
