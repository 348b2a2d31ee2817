//! One call of a model's, and the reply to it.

use std::fmt::{self, Display};
use std::sync::Arc;

use bumpalo::Bump;
use serde_json::Value;

use super::history::{PastCall, Turn};
use super::kept::KeptArguments;
use super::verdict::Verdict;
use super::{IntoOutput, Output};
use crate::call::repair::Repair;
use crate::call::{Arena, Decoded, Misspelling, View};
use crate::schema::{ErrorKind, ValueError};
use crate::source::ToolError;
use crate::toolset::{Compiled, CompiledTool};
use crate::util::scratch::with_arena;
use crate::util::text;
use crate::wire::{Fault, RawCall};

/// One call of a model's, good or bad. It is owned, so it can wait for approval or move to a task.
///
/// Every call needs a [`Reply`]: from [`reply`](Self::reply), or from [`reject`](Self::reject).
pub struct Call<T = Value> {
    pub(super) tools: Compiled<T>,
    pub(super) turn: Arc<Turn>,
    pub(super) verdict: Verdict<T>,
}

/// The result of a [`Call`] or of a [`Foreign`](super::Foreign) item, checked and ready for [`Compiled::messages`].
#[derive(Debug, Clone)]
pub struct Reply {
    pub(super) turn: Arc<Turn>,
    pub(super) index: usize,
    pub(super) output: Output,
}

/// A call that was cut off or refused never runs, however valid its text looks.
#[inline]
pub(super) fn check_fault(raw: &RawCall) -> Result<(), ValueError> {
    raw.fault.as_ref().map_or(Ok(()), |fault| Err(did_not_run(fault)))
}

#[cold]
fn did_not_run(fault: &Fault) -> ValueError {
    let (kind, reason) = match fault {
        Fault::CutOff => (ErrorKind::CutOff, "it was cut off before its end".to_owned()),
        Fault::Interrupted(reason) => (
            ErrorKind::CutOff,
            format!("its turn was cut off, with the reason {}", text::quote(reason)),
        ),
        Fault::Paused => (ErrorKind::Unfinished, "its turn is paused".to_owned()),
        Fault::Refused(reason) => (ErrorKind::Refused, format!("it was refused ({reason})")),
        Fault::Malformed(reason) | Fault::Broken(reason) => {
            (ErrorKind::Malformed, format!("it was malformed ({reason})"))
        }
        Fault::TooLarge => (ErrorKind::OverLimit, format!("it is {}", ValueError::too_large())),
    };
    ValueError::new(kind, format!("The call did not run: {reason}."))
}

/// The error for a call of which nobody has seen valid arguments.
pub(super) fn never_valid() -> ValueError {
    ValueError::new(ErrorKind::Invalid, "The call did not run: its arguments were invalid.")
}

impl<T> Call<T> {
    #[inline]
    pub(super) fn new(tools: &Compiled<T>, turn: &Arc<Turn>, verdict: Verdict<T>) -> Self {
        Self { tools: tools.clone(), turn: Arc::clone(turn), verdict }
    }

    fn past(&self) -> &PastCall {
        &self.turn.calls()[self.verdict.index]
    }

    fn raw(&self) -> &RawCall {
        &self.turn.assistant.calls[self.verdict.index]
    }

    /// The id that the result quotes. Where the API gave none, it is made up.
    pub fn id(&self) -> &str {
        &self.raw().id
    }

    /// The tool's name in the set, or what the model wrote if there is no such tool.
    pub fn name(&self) -> &str {
        self.past().name()
    }

    /// The tool's name without its source's prefix, which is what its server knows it by.
    pub fn original_name(&self) -> &str {
        self.tool().map_or(self.name(), |tool| tool.definition().name())
    }

    /// The prefix of the tool's source, if it has one.
    pub fn source(&self) -> Option<&str> {
        self.tool()?.prefix()
    }

    /// The tool that was called, if there is such a one.
    pub fn tool(&self) -> Option<&CompiledTool> {
        self.past().declaration?;
        self.tools.tool(self.name()).ok()
    }

    /// The validated arguments, with the [bound](Compiled::bind) ones.
    ///
    /// # Errors
    ///
    /// If the call must not run. Pass the error to [`reject`](Self::reject): it is feedback for the model.
    pub fn arguments(&self) -> Result<T, ValueError> {
        if let Some(typed) = self.verdict.take() {
            return Ok(typed);
        }
        Arena::lend(|arena| self.tools.read(&self.view(arena)?, &arena.0))
    }

    /// Why the call must not run, if it must not. This builds no [JSON](Self::json).
    pub fn error(&self) -> Option<&ValueError> {
        self.verdict.error.as_ref()
    }

    /// The validated arguments as JSON in the author's shape, say to show for approval. Hidden
    /// parameters are not among them.
    ///
    /// # Errors
    ///
    /// As [`arguments`](Self::arguments).
    pub fn json(&self) -> Result<&Value, ValueError> {
        self.kept().map(KeptArguments::value)
    }

    fn kept(&self) -> Result<&KeptArguments, ValueError> {
        self.error().cloned().map_or(Ok(()), Err)?;
        self.past().arguments.as_ref().ok_or_else(never_valid)
    }

    /// The validated arguments as a [`View`], say for a validator of your own to
    /// [refuse](View::refuse). The call is decoded again for it.
    ///
    /// # Errors
    ///
    /// As [`arguments`](Self::arguments).
    pub fn view<'a>(&'a self, arena: &'a Arena) -> Result<View<'a>, ValueError> {
        self.decode_again(self.kept()?, &arena.0).map(|decoded| decoded.value)
    }

    /// The same call with `value` for a hidden parameter, as if its set had been
    /// [bound](Compiled::bind) to it before the response was read.
    ///
    /// # Errors
    ///
    /// If the set does not hide that name.
    pub fn bind(&self, name: &str, value: impl Into<Value>) -> Result<Self, ToolError> {
        let call = Self { tools: self.tools.bind(name, value)?, ..self.clone() };
        let is_sound = self.error().is_none_or(|error| error.kind() == ErrorKind::Binding);
        let Some(arguments) = self.past().arguments.as_ref().filter(|_| is_sound) else {
            return Ok(call);
        };
        let mut verdict = with_arena(|arena| {
            Verdict::of(self.verdict.index, |it| {
                it.accept(call.decode_again(arguments, arena)?, |view| call.tools.read(view, arena))
            })
        });
        if verdict.error.is_none() && self.error().is_none() {
            // Those of the name and of the response are not found again.
            verdict.repairs.clone_from(&self.verdict.repairs);
        }
        Ok(Self { verdict, ..call })
    }

    /// A view of `arguments`, which were found valid, with the bound values.
    fn decode_again<'a>(
        &'a self,
        arguments: &'a KeptArguments,
        arena: &'a Bump,
    ) -> Result<Decoded<View<'a>>, ValueError> {
        let tool = self.tools.tool(self.name())?;
        let decoded = match arguments.text_for(tool) {
            Some(text) => tool.pipeline().decode_text(text, arena)?,
            None => self.decode_saved(tool, arguments.value(), arena)?,
        };
        decoded.try_map(|view| self.tools.complete(tool, view, arena))
    }

    /// A view of a saved turn's `arguments`, beside the text that the model sees for them. That is
    /// its own, unless the turn was saved for another declaration or has been edited.
    fn decode_saved<'a>(
        &'a self,
        tool: &'a CompiledTool,
        arguments: &'a Value,
        arena: &'a Bump,
    ) -> Result<Decoded<View<'a>>, ValueError> {
        let decode = |text| {
            let decoded = tool.pipeline().decode_text(text, arena).ok();
            decoded.filter(|decoded| decoded.value.to_value() == *arguments)
        };
        let encoded = || decode(arena.alloc_str(&tool.encode(arguments).ok()?.to_string()));
        let is_as_declared = self.past().declaration == Some(tool.fingerprint());
        let written = is_as_declared.then(|| decode(&self.raw().arguments)).flatten();
        written.or_else(encoded).map_or_else(|| tool.unencoded().decode_value(arguments, arena), Ok)
    }

    /// What was mended in the call.
    pub fn repairs(&self) -> &[Repair] {
        &self.verdict.repairs
    }

    /// Keys that were passed on, but look like slips.
    pub fn misspellings(&self) -> &[Misspelling] {
        &self.verdict.misspellings
    }

    /// Answers with the tool's result. One that fails the output schema becomes an error result,
    /// and never reaches the model.
    pub fn reply(&self, output: impl IntoOutput) -> Reply {
        let output = output.into_output().checked_for(self.tool());
        Reply { turn: Arc::clone(&self.turn), index: self.verdict.index, output }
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

    /// The same, owned.
    pub fn into_output(self) -> Output {
        self.output
    }

    /// The [error](Output::cause) behind an error result: the handler's own, a [`ValueError`] for
    /// a call or a result that was refused, or that of a panic. Downcast it to learn which.
    pub fn error(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        self.output.cause()
    }
}

impl<T> Clone for Call<T> {
    fn clone(&self) -> Self {
        Self::new(&self.tools, &self.turn, self.verdict.clone())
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
