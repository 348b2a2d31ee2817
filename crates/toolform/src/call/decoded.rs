//! What decoding returns: owned, or borrowed from the text.

use std::sync::Arc;

use bumpalo::Bump;
use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use serde_path_to_error::Segment;

use super::{Misspelling, Pipeline, envelope};
use crate::call::repair::Repair;
use crate::json::{Json, Path, Step};
use crate::schema::{Problem, ProblemKind, ValueError};
use crate::util::scratch;

/// Makes the caller's type from a valid value. A problem's path is in the author's shape.
pub(crate) type FromArguments<T> =
    Arc<dyn Fn(Json<'_>, &Bump) -> Result<T, Box<Problem>> + Send + Sync>;

/// Valid arguments in the author's shape, and what was noticed on the way.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decoded<T> {
    /// The arguments.
    pub value: T,
    /// What was mended. Empty for a call that was valid as it came.
    pub repairs: Vec<Repair>,
    /// Keys that the schema allows and were passed on, but that look like slips.
    pub misspellings: Vec<Misspelling>,
}

/// Memory for [`View`]s. Reusing one saves an allocation for each call.
#[derive(Debug, Default)]
pub struct Arena(pub(crate) Bump);

impl Arena {
    /// An arena that has not allocated yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lends `work` an empty arena whose memory, up to 4 MiB, this thread keeps for its next call.
    #[inline]
    pub fn lend<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        let mut arena = Self(scratch::take());
        let outcome = work(&mut arena);
        scratch::give_back(arena.0);
        outcome
    }

    /// Frees the views for the next call, and keeps the memory.
    pub fn clear(&mut self) {
        self.0.reset();
    }
}

/// Valid arguments that borrow from their text and an [`Arena`]. This is the fast path: serialize
/// them or [`parse`](Self::parse) them, and no [`Value`] is ever built.
#[derive(Debug, Clone, Copy)]
pub struct View<'a> {
    pub(super) value: Json<'a>,
    /// What the model wrote, in whose shape feedback is given.
    pub(super) wire: Json<'a>,
    /// Whether `wire` stood in an extra envelope.
    pub(super) is_enclosed: bool,
    pub(super) pipeline: &'a Pipeline,
}

impl<'a> View<'a> {
    /// The name of the tool that was called, as its author knows it.
    pub fn name(&self) -> &'a str {
        &self.pipeline.name
    }

    /// An owned copy.
    pub fn to_value(&self) -> Value {
        self.value.to_value()
    }

    /// Reads the arguments as a Rust type, which may borrow from them.
    ///
    /// # Errors
    ///
    /// If the type refuses a value that the schema took. The error is feedback for the model.
    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T, ValueError> {
        deserialize(self.value, 0).map_err(|problem| self.unreadable(*problem))
    }

    /// Hands the arguments to a `seed`, which can build another language's objects from them.
    ///
    /// # Errors
    ///
    /// The seed's own.
    #[inline]
    pub fn read_with<S: DeserializeSeed<'a>, E: serde::de::Error>(
        &self,
        seed: S,
    ) -> Result<S::Value, E> {
        seed.deserialize(self.value.deserializer())
    }

    /// The feedback where a validator of your own refuses these arguments, with the
    /// [problems](Problem::custom)' paths moved into the shape that the model wrote.
    ///
    /// ```
    /// use serde_json::json;
    /// use toolform::{Arena, Problem, Step, Target, Tool, Toolset};
    ///
    /// let jars = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    /// let tool = Tool::new("restock", "", json!({"properties": {"jars": jars}}));
    /// let tools = Toolset::from_tools([tool]).compile(Target::OpenAiChatStrict)?;
    ///
    /// let (arena, text) = (Arena::new(), r#"{"jars": [{"key": "salt", "value": 3}]}"#);
    /// let view = tools.decode_in(&arena, "restock", text)?.value;
    /// let path = ["jars", "salt"].map(|key| Step::Key(key.into())).into_iter().collect();
    /// let feedback = view.refuse([Problem::custom(path, "salt comes in pairs")]);
    /// assert_eq!(feedback.to_string(), "Invalid arguments: jars[0].value: salt comes in pairs");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// Where the tool has hidden parameters, a problem that is not within one of the others may
    /// tell of a bound value. The error is then a [`Binding`](crate::ErrorKind::Binding). In any other
    /// problem, a bound string or number of three characters or more is blanked out.
    pub fn refuse(&self, problems: impl IntoIterator<Item = Problem>) -> ValueError {
        let mut problems = Vec::from_iter(problems);
        let may_leak = problems.iter().any(|problem| self.may_tell_of_bindings(problem));
        if may_leak {
            return ValueError::of_binding(ValueError::invalid(problems));
        }
        if let Some(hidden) = self.pipeline.hidden() {
            problems.iter_mut().for_each(|it| hidden.redact(&self.value, &mut it.expected));
        }
        self.feedback(ValueError::invalid(problems))
    }

    #[inline]
    pub(crate) fn read<T>(&self, reader: &FromArguments<T>, arena: &Bump) -> Result<T, ValueError> {
        reader(self.value, arena).map_err(|problem| match self.pipeline.hidden() {
            // Under `flatten` or a tag, serde gives no path. The same problem without the bound
            // values is the model's all the same.
            Some(hidden)
                if reader(hidden.strip(self.value, arena), arena)
                    .is_err_and(|again| again == problem) =>
            {
                self.refusal(*problem)
            }
            _ => self.unreadable(*problem),
        })
    }

    /// The error where a Rust type refuses the arguments.
    fn unreadable(&self, mut problem: Problem) -> ValueError {
        if self.may_tell_of_bindings(&problem) {
            // serde's words quote the value.
            "its Rust type refuses the arguments".clone_into(&mut problem.expected);
        }
        self.refuse([problem])
    }

    fn may_tell_of_bindings(&self, problem: &Problem) -> bool {
        let hidden = self.pipeline.hidden();
        hidden.is_some_and(|it| it.parameters().next().is_some() && !it.is_visible(problem))
    }

    pub(super) fn refusal(&self, problem: Problem) -> ValueError {
        self.feedback(problem.into())
    }

    fn feedback(&self, error: ValueError) -> ValueError {
        let mut error = self.pipeline.restated(error, &self.wire);
        if self.is_enclosed {
            error = error.map_problems(|problem| envelope::enclose(&mut problem.path));
        }
        self.pipeline.feedback(error)
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

impl<T> Decoded<T> {
    /// Puts the repairs that were made `earlier` before its own.
    #[inline]
    pub(crate) fn prepend_repairs(&mut self, earlier: Vec<Repair>) {
        if !earlier.is_empty() {
            self.repairs.splice(..0, earlier);
        }
    }

    #[inline]
    pub(crate) fn try_map<U, E>(
        self,
        change: impl FnOnce(T) -> Result<U, E>,
    ) -> Result<Decoded<U>, E> {
        Ok(Decoded {
            value: change(self.value)?,
            repairs: self.repairs,
            misspellings: self.misspellings,
        })
    }
}

/// Deserializes `value`, whose first `wrappers` levels are ours and not the author's.
#[inline]
pub(crate) fn deserialize<'a, T: Deserialize<'a>>(
    value: Json<'a>,
    wrappers: usize,
) -> Result<T, Box<Problem>> {
    // Keeping track of the path slows every call down, so only a failure is read again with it.
    let input = || value.deserializer::<serde_json::Error>();
    let read = T::deserialize(input()).or_else(|_| serde_path_to_error::deserialize(input()));
    read.map_err(|error| {
        let steps = error.path().iter().skip(wrappers).map_while(|segment| match segment {
            Segment::Seq { index } => Some(Step::Index(*index)),
            Segment::Map { key } | Segment::Enum { variant: key } => Some(Step::Key(key.clone())),
            Segment::Unknown => None,
        });
        let reason = crate::util::text::shorten(&error.inner().to_string(), 200).to_string();
        Box::new(Problem::new(ProblemKind::Deserialize, Path(steps.collect()), reason, None))
    })
}
