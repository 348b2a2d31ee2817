//! What is wrong with a value, in words that a person or a model can act on.

use std::fmt;

use serde::Serialize;

use crate::json::{Json, ParseError, ParseErrorKind, Path, TooDeep, Trail, Types};
use crate::util::budget::Exhausted;
use crate::util::{limits, text};

/// One reason for refusing a value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    pub(crate) kind: ProblemKind,
    /// The place in the value.
    pub path: Path,
    /// A JSON pointer to the keyword in the author's schema.
    pub schema_path: String,
    /// What the schema wants there.
    pub expected: String,
    /// What came.
    pub found: String,
    /// For an unknown property, the listed one that may have been meant.
    #[serde(skip)]
    pub(crate) nearest: Option<String>,
    #[serde(skip)]
    found_type: Types,
}

/// The kinds of [`Problem`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// The value has the wrong type, or no branch of a union takes its like.
    Type,
    /// The value is not one that `enum` or `const` lists, or a tag names no branch.
    Enum,
    /// The value breaks a bound, a pattern, a format or another rule.
    Constraint,
    /// A required property is not there.
    Missing,
    /// The object has no place for a key.
    UnknownProperty,
    /// `propertyNames` refuses a key.
    PropertyName,
    /// A key such as `arguments` wraps properties that belong beside it.
    Envelope,
    /// The schema takes the value, and its Rust type or [another validator](Problem::custom) does
    /// not. `expected` holds their words.
    Deserialize,
}

impl Problem {
    /// The kind of problem.
    pub fn kind(&self) -> ProblemKind {
        self.kind
    }

    /// What a validator of your own says of the value at `path`, which is in the author's shape.
    /// [`View::refuse`](crate::View::refuse) makes feedback of it.
    pub fn custom(path: Path, reason: &str) -> Self {
        Self::new(ProblemKind::Deserialize, path, text::shorten(reason, 500), None)
    }

    /// Refuses the value at `trail` for a reason that is not the validator's.
    pub(crate) fn refusal(trail: &Trail<'_>, expected: &str, found: &Json<'_>) -> Box<Self> {
        Box::new(Self::new(ProblemKind::Constraint, trail.path(), expected, Some(found)))
    }

    pub(crate) fn new(
        kind: ProblemKind,
        path: Path,
        expected: impl Into<String>,
        found: Option<&Json<'_>>,
    ) -> Self {
        let mut problem = Self {
            path,
            schema_path: String::new(),
            expected: expected.into(),
            found: "nothing".to_owned(),
            kind,
            nearest: None,
            found_type: Types::NONE,
        };
        if let Some(found) = found {
            problem.set_found(found);
        }
        problem
    }

    /// A key that has no place, and the listed one that may have been meant.
    pub(crate) fn unknown(path: Path, found: &Json<'_>, nearest: Option<&str>) -> Self {
        let problem =
            Self::new(ProblemKind::UnknownProperty, path, "no such property", Some(found));
        Self { nearest: nearest.map(str::to_owned), ..problem }
    }

    pub(crate) fn set_found(&mut self, found: &Json<'_>) {
        self.found = found.excerpt();
        self.found_type = Types::of(found);
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.steps().is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        match self.kind {
            ProblemKind::Missing => write!(f, "missing; expected {}", self.expected),
            ProblemKind::UnknownProperty if let Some(nearest) = &self.nearest => {
                write!(f, "unknown property; did you mean {}?", text::quote(nearest))
            }
            ProblemKind::UnknownProperty => f.write_str("unknown property; remove it"),
            ProblemKind::Envelope => {
                f.write_str("unknown property; write its members in its place")
            }
            ProblemKind::Deserialize => f.write_str(&self.expected),
            _ => write!(f, "expected {}, got {}", self.expected, self.found),
        }
    }
}

/// Why a value or a call was refused.
///
/// For a call, its [`Display`](fmt::Display) is the feedback for the model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct ValueError {
    kind: ErrorKind,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<Problem>,
}

/// The kinds of [`ValueError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The schema refuses the value.
    Invalid,
    /// The text is not JSON, or cannot be read without guessing or rounding.
    Syntax,
    /// The text ends before the value does.
    CutOff,
    /// The value is past a [limit](crate::limits).
    OverLimit,
    /// Judging the value would take more work than one value is allowed.
    TooComplex,
    /// No tool has that name.
    UnknownTool,
    /// The value is valid, but the target's declaration has no place for it.
    NotEncodable,
    /// The model refused, or the provider blocked its answer.
    Refused,
    /// The provider marked the call as malformed, or sent it broken.
    Malformed,
    /// The turn is paused or waits for results, so it has no answer yet.
    Unfinished,
    /// A [hidden](crate::Toolset::hide) parameter is not bound, or its value is refused. The message
    /// tells the model only that the call could not run, and the problems tell the application why.
    Binding,
}

impl ValueError {
    /// An error with no list of problems.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), problems: Vec::new() }
    }

    pub(crate) fn invalid(mut problems: Vec<Problem>) -> Self {
        problems.truncate(limits::PROBLEMS);
        let lines: Vec<String> = problems.iter().map(Problem::to_string).collect();
        Self { kind: ErrorKind::Invalid, message: lines.join("\n"), problems }
    }

    pub(crate) fn check_size(bytes: usize) -> Result<(), Self> {
        if bytes > limits::VALUE_BYTES { Err(Self::too_large()) } else { Ok(()) }
    }

    /// The error for a value past [`limits::VALUE_BYTES`].
    pub fn too_large() -> Self {
        Self::new(
            ErrorKind::OverLimit,
            format!("larger than the limit of {} MiB", limits::VALUE_BYTES >> 20),
        )
    }

    /// The error for a result that must not reach the model, for a `reason` that holds none of it.
    pub fn withheld_for(reason: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, reason.to_string()).withheld()
    }

    /// A model that is not told that the tool ran would run it again.
    pub(crate) fn withheld(self) -> Self {
        self.headed("The tool did run, but its result is invalid and is withheld")
    }

    /// The application's error for arguments that failed with `cause` once its values were in them.
    pub(crate) fn of_binding(cause: Self) -> Self {
        let message = "The call could not run, for a reason that lies with the application.";
        Self { problems: cause.masked().problems, ..Self::new(ErrorKind::Binding, message) }
    }

    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// For an [`Invalid`](ErrorKind::Invalid) value or a [`Binding`](ErrorKind::Binding), the first [20](limits::PROBLEMS) problems.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Changes each problem, and the message with them.
    pub(crate) fn map_problems(mut self, change: impl FnMut(&mut Problem)) -> Self {
        if self.problems.is_empty() {
            return self;
        }
        self.problems.iter_mut().for_each(change);
        Self::invalid(self.problems).with_kind(self.kind)
    }

    /// The same error with paths and types but no values.
    pub(crate) fn masked(self) -> Self {
        self.map_problems(|problem| {
            if problem.kind != ProblemKind::Missing {
                problem.found = problem.found_type.phrase();
            }
        })
    }

    /// Puts `heading` before the message.
    pub(crate) fn headed(self, heading: &str) -> Self {
        let message = match self.problems.len() {
            0 | 1 => format!("{heading}: {}", self.message),
            _ => format!("{heading}:\n{}", self.message),
        };
        Self { message, ..self }
    }
}

impl From<Problem> for ValueError {
    fn from(problem: Problem) -> Self {
        Self::invalid(vec![problem])
    }
}

impl From<TooDeep> for ValueError {
    fn from(error: TooDeep) -> Self {
        Self::new(ErrorKind::OverLimit, error.to_string())
    }
}

impl From<Exhausted> for ValueError {
    fn from(_: Exhausted) -> Self {
        Self::new(
            ErrorKind::TooComplex,
            "checking it ran past the limit on work; send less at once",
        )
    }
}

impl From<ParseError> for ValueError {
    fn from(error: ParseError) -> Self {
        match error.kind {
            ParseErrorKind::CutOff => {
                Self::new(ErrorKind::CutOff, "the JSON is cut off before its end")
            }
            ParseErrorKind::TooDeep => TooDeep.into(),
            ParseErrorKind::Lossy => Self::new(ErrorKind::Syntax, error.message),
            ParseErrorKind::Syntax => Self::new(
                ErrorKind::Syntax,
                format!("not JSON: {} at byte {}", error.message, error.offset),
            ),
        }
    }
}
