//! The calls in a response, and the replies to them.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::history::{PastCall, Turn};
use super::{IntoOutput, Output};
use crate::call::{Arena, Decoded, Misspelling};
use crate::repair::Repair;
use crate::toolset::{Compiled, CompiledTool};
use crate::validate::{ErrorKind, ValueError};
use crate::wire::{Assistant, Content, Fault, RawCall, ResponseError, Stop};

/// The calls in one response, in the model's order.
pub struct Calls<T = Value> {
    tools: Compiled<T>,
    turn: Arc<Turn>,
    calls: std::vec::IntoIter<Call<T>>,
}

/// One call of a model's, good or bad. It is owned, so it can wait for approval or move to a task.
///
/// Every call needs a [`Reply`]: from [`reply`](Self::reply), or from [`reject`](Self::reject).
pub struct Call<T = Value> {
    tools: Compiled<T>,
    turn: Arc<Turn>,
    index: usize,
    /// The arguments themselves are in the turn.
    verdict: Result<Decoded<()>, ValueError>,
}

/// The result of a [`Call`], checked and ready for [`Compiled::messages`].
#[derive(Debug, Clone)]
pub struct Reply {
    pub(super) turn: Arc<Turn>,
    pub(super) index: usize,
    pub(super) output: Output,
}

impl<T> Compiled<T> {
    /// The calls in a response: its JSON, an SDK's type for it, or its text.
    ///
    /// # Errors
    ///
    /// If the provider answered with an error, or the response is not of this target's API. A bad
    /// call is no such error: it is returned in its place, and its
    /// [`arguments`](Call::arguments) are the feedback.
    pub fn calls(&self, response: &(impl Serialize + ?Sized)) -> Result<Calls<T>, ResponseError> {
        self.calls_of(self.target().wire().read(self.json_text(response)?.as_bytes())?)
    }

    /// The calls in the bytes of a response's body, or of a whole stream.
    ///
    /// # Errors
    ///
    /// As [`calls`](Self::calls).
    pub fn calls_in(&self, response: &[u8]) -> Result<Calls<T>, ResponseError> {
        self.calls_of(self.target().wire().read(response)?)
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

    pub(super) fn calls_of(&self, assistant: Assistant) -> Result<Calls<T>, ResponseError> {
        if let (Stop::Malformed(reason), []) = (&assistant.stop, assistant.calls.as_slice()) {
            return Err(ResponseError::Provider {
                message: "the model's output was malformed".to_owned(),
                code: Some(reason.clone()),
            });
        }
        let mut arena = Arena::new();
        let (past, verdicts): (Vec<_>, Vec<_>) = assistant
            .calls
            .iter()
            .map(|raw| {
                arena.clear();
                let mut past = PastCall::new(raw, self.declared_tool(&raw.name).ok());
                let decoded = check_fault(raw)
                    .and_then(|()| self.decode_in(&arena, &raw.name, &raw.arguments));
                let verdict = decoded.and_then(|decoded| {
                    decoded.try_map(|view| {
                        past.arguments = Some(view.to_value());
                        Ok(())
                    })
                });
                (past, verdict)
            })
            .unzip();
        let turn = Arc::new(Turn::new(assistant, past));
        let call = |(index, verdict)| Call {
            tools: self.clone(),
            turn: Arc::clone(&turn),
            index,
            verdict,
        };
        let calls: Vec<Call<T>> = verdicts.into_iter().enumerate().map(call).collect();
        Ok(Calls { tools: self.clone(), turn, calls: calls.into_iter() })
    }
}

/// A call that was cut off or disowned never runs, however valid its text looks.
pub(super) fn check_fault(raw: &RawCall) -> Result<(), ValueError> {
    let (kind, reason) = match &raw.fault {
        None => return Ok(()),
        Some(Fault::CutOff) => (ErrorKind::CutOff, "it was cut off before its end".to_owned()),
        Some(Fault::Refused(reason)) => (ErrorKind::Refused, format!("it was refused ({reason})")),
        Some(Fault::Malformed(reason) | Fault::Broken(reason)) => {
            (ErrorKind::Malformed, format!("it was malformed ({reason})"))
        }
        Some(Fault::TooLarge) => {
            (ErrorKind::OverLimit, format!("it is {}", ValueError::too_large()))
        }
    };
    Err(ValueError::new(kind, format!("The call did not run: {reason}.")))
}

impl<T> Calls<T> {
    /// Whether no call is left. A response without calls is the model's answer.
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
    /// If the model [refused](ErrorKind::Refused), was [cut off](ErrorKind::CutOff), or wrote
    /// something invalid.
    pub fn answer<A: DeserializeOwned>(&self) -> Result<Decoded<A>, ValueError> {
        match self.stop() {
            Stop::Finished => match self.turn.assistant.answer() {
                Some(text) => self.tools.decode_answer(text),
                None => Err(ValueError::new(
                    ErrorKind::Malformed,
                    "The answer was malformed: it holds half of a surrogate pair.",
                )),
            },
            Stop::CutOff => {
                Err(ValueError::new(ErrorKind::CutOff, "The answer was cut off before its end."))
            }
            Stop::Refused(reason) => Err(ValueError::new(
                ErrorKind::Refused,
                format!("The answer was refused: {reason}"),
            )),
            Stop::Malformed(reason) => Err(ValueError::new(
                ErrorKind::Malformed,
                format!("The answer was malformed: {reason}"),
            )),
        }
    }
}

impl<T> Iterator for Calls<T> {
    type Item = Call<T>;

    fn next(&mut self) -> Option<Call<T>> {
        self.calls.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.calls.size_hint()
    }
}

impl<T> ExactSizeIterator for Calls<T> {}

impl<T> Call<T> {
    fn raw(&self) -> &RawCall {
        &self.turn.assistant.calls[self.index]
    }

    /// The id that the result quotes. Where the API gave none, it is made up.
    pub fn id(&self) -> &str {
        &self.raw().id
    }

    /// The tool's name in the set, or what the model wrote if there is no such tool.
    pub fn name(&self) -> &str {
        self.turn.calls()[self.index].name()
    }

    /// The tool's name without its source's prefix, which is what its server knows it by.
    pub fn original_name(&self) -> &str {
        self.tool().map_or(self.name(), |tool| tool.definition().name())
    }

    /// The prefix of the tool's source, if it has one.
    pub fn source(&self) -> Option<&str> {
        self.tool()?.source()
    }

    /// The tool that was called, if there is such a one.
    pub fn tool(&self) -> Option<&CompiledTool> {
        self.tools.declared_tool(&self.raw().name).ok()
    }

    /// The validated arguments.
    ///
    /// # Errors
    ///
    /// If the call must not run. Pass the error to [`reject`](Self::reject): it is feedback for the model.
    pub fn arguments(&self) -> Result<T, ValueError> {
        self.json()?;
        self.tools.decode(&self.raw().name, &self.raw().arguments).map(|decoded| decoded.value)
    }

    /// The validated arguments as JSON in the author's shape, say to show for approval.
    ///
    /// # Errors
    ///
    /// If the schema refuses them, or the call must not run for another reason.
    pub fn json(&self) -> Result<&Value, ValueError> {
        self.verdict.as_ref().map_err(Clone::clone)?;
        Ok(self.turn.calls()[self.index].arguments().unwrap_or(&Value::Null))
    }

    /// What was mended in the call.
    pub fn repairs(&self) -> &[Repair] {
        self.verdict.as_ref().map_or(&[], |decoded| &decoded.repairs)
    }

    /// Keys that were passed on, but look like slips.
    pub fn misspellings(&self) -> &[Misspelling] {
        self.verdict.as_ref().map_or(&[], |decoded| &decoded.misspellings)
    }

    /// Answers with the tool's result. One that fails the output schema becomes an error result,
    /// and never reaches the model.
    pub fn reply(&self, output: impl IntoOutput) -> Reply {
        let mut output = output.into_output();
        let tool = self.tool();
        if let Some(Err(error)) = tool.map(|tool| tool.check_output(&output)) {
            output = Output::error(error);
        } else if tool.is_none_or(|tool| tool.output_schema().is_none()) {
            // With no schema to make it data, a string is text and needs no quotes.
            for content in &mut output.content {
                if let Content::Data(Value::String(text)) = content {
                    *content = Content::Text(std::mem::take(text));
                }
            }
        }
        Reply { turn: Arc::clone(&self.turn), index: self.index, output }
    }

    /// Answers with an error: the feedback for a bad call, a tool's failure, or a refusal to run it.
    pub fn reject(&self, reason: impl Display) -> Reply {
        self.reply(Output::error(reason))
    }
}

impl Reply {
    /// The id of the call that it answers.
    pub fn id(&self) -> &str {
        &self.turn.assistant.calls[self.index].id
    }

    /// What the model will be shown.
    pub fn output(&self) -> &Output {
        &self.output
    }
}

impl<T> Clone for Call<T> {
    fn clone(&self) -> Self {
        Self {
            tools: self.tools.clone(),
            turn: Arc::clone(&self.turn),
            index: self.index,
            verdict: self.verdict.clone(),
        }
    }
}

impl<T> fmt::Debug for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("id", &self.id())
            .field("name", &self.name())
            .field("arguments", &self.json())
            .finish()
    }
}

impl<T> fmt::Debug for Calls<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Calls")
            .field("text", &self.text())
            .field("calls", &self.calls.as_slice())
            .finish()
    }
}
