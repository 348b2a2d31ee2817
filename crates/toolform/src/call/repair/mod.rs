//! Mends a call that would otherwise fail: only where it fails, and only where one reading is left.

pub(crate) mod bounds;
pub(crate) mod name;
mod python;
mod scalar;
pub(crate) mod text;
pub(crate) mod value;

use std::fmt;

use serde::Serialize;

use crate::json::{Path, Trail};
use crate::util::budget;

/// How many bytes of a repair's path cost one step of the budget.
const BYTES_IN_A_STEP: usize = 2;

/// One thing that was mended in a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Repair {
    /// What was wrong.
    pub kind: RepairKind,
    /// Where, in the shape that the model wrote. Empty for the text or the call as a whole.
    pub path: Path,
}

impl Repair {
    pub(crate) fn new(kind: RepairKind, path: Path) -> Self {
        Self { kind, path }
    }

    /// A repair at `trail`. Each holds its whole path, so that is charged to the budget: many under
    /// one long key would fill the memory.
    pub(crate) fn at(kind: RepairKind, trail: &Trail<'_>) -> Self {
        if budget::spend(trail.memory() / BYTES_IN_A_STEP) {
            Self::new(kind, trail.path())
        } else {
            kind.into()
        }
    }

    /// What a copy of it costs, in the budget's steps.
    pub(crate) fn cost(&self) -> usize {
        self.path.memory() / BYTES_IN_A_STEP
    }
}

impl From<RepairKind> for Repair {
    fn from(kind: RepairKind) -> Self {
        Self::new(kind, Path::default())
    }
}

/// The kinds of [`Repair`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RepairKind {
    /// The call was a `<tool_call>` block in the message's text.
    CallInText,
    /// The tool's name began with `functions.`.
    NamePrefix,
    /// White space stood around the tool's name.
    NameWhitespace,
    /// A token or a tag of the model's chat template stood after the tool's name.
    NameSuffix,
    /// A closed `<think>` block came before the answer.
    ThinkBlock,
    /// The arguments stood in a Markdown code fence.
    CodeFence,
    /// A comma stood before `}` or `]`.
    TrailingComma,
    /// A line break or another control character stood in a string unescaped.
    ControlCharacter,
    /// The arguments were a JSON string that holds them.
    EncodedTwice,
    /// The arguments were empty or `null`, and are read as `{}`.
    EmptyArguments,
    /// `{}` came before the arguments.
    LeadingPlaceholder,
    /// The arguments were a Python literal.
    PythonLiteral,
    /// The arguments stood in one more `{"arguments": ...}`.
    ExtraEnvelope,
    /// A number stood in quotes.
    QuotedNumber,
    /// `true` or `false` stood in quotes.
    QuotedBoolean,
    /// `null` stood in quotes, where null is valid and no string is.
    QuotedNull,
    /// An object or an array was written as a string.
    StringifiedJson,
    /// An integer stood for a string of its digits.
    IntegerForString,
    /// A member of an enum was written in another case.
    EnumCase,
    /// One item stood for a list of it.
    LoneItem,
    /// A list of scalars stood in `{"item": ...}`.
    WrappedList,
    /// `null` or `"null"` stood for an optional property that is not given.
    NullForAbsent,
    /// `""` stood for an optional property of a read-only tool that is not given.
    EmptyForAbsent,
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.steps().is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        self.kind.serialize(f)
    }
}
