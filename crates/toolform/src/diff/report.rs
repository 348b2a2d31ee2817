//! What a diff answers.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::check::Place;
use crate::note::Part;

/// The answer to a [`Diff`](super::Diff).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The tools that are gone, in their old order, and then the changes in the new order.
    pub changes: Vec<Change>,
}

impl Report {
    /// Whether no change is [breaking](Kind::Breaking) or [unknown](Kind::Unknown).
    pub fn is_compatible(&self) -> bool {
        self.changes.iter().all(|change| change.kind == Kind::Compatible)
    }
}

/// One difference. It serializes as its first five fields.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The tool's name, which is empty if it has none.
    pub tool: String,
    /// The part of the tool that changed.
    pub part: Part,
    /// What it means for callers.
    pub kind: Kind,
    /// One sentence.
    pub message: String,
    /// For a breaking change to a schema: arguments that the old input schema takes and the new one
    /// does not, or a result that the new output schema takes and the old one does not.
    pub example: Option<Value>,
    /// Whether it may change what a model does, as a description, a default, a hint or strict mode may.
    #[serde(skip)]
    pub steers_model: bool,
    /// Where it is in the old version, if that has it.
    #[serde(skip)]
    pub old: Option<Site>,
    /// Where it is in the new version, if that has it.
    #[serde(skip)]
    pub new: Option<Site>,
}

/// What a [`Change`] means for callers who were written for the old version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It is proved that it refuses none of their calls, and gives no result that they refuse.
    Compatible,
    /// Neither could be shown.
    Unknown,
    /// It breaks some of them.
    Breaking,
}

/// Where a [`Change`] is in one version.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// A JSON pointer into the schema as it was written or, for [`Part::Tool`], into the tool.
    pub pointer: String,
    /// Its place, if [files](super::Diff::files) were compared.
    pub place: Option<Place>,
}

impl Change {
    pub(super) fn new(part: Part, kind: Kind, message: impl Into<String>) -> Self {
        let (tool, message) = (String::new(), message.into());
        Self { tool, part, kind, message, example: None, steers_model: false, old: None, new: None }
    }

    /// A change that no value shows, but a model sees.
    pub(super) fn model_visible(part: Part, message: impl Into<String>) -> Self {
        Self { steers_model: true, ..Self::new(part, Kind::Compatible, message) }
    }

    /// Sets its pointers into the old and the new version.
    pub(super) fn at(self, pointers: [Option<String>; 2]) -> Self {
        let [old, new] = pointers.map(|it| it.map(|pointer| Site { pointer, place: None }));
        Self { old, new, ..self }
    }
}

impl Kind {
    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compatible => "compatible",
            Self::Unknown => "unknown",
            Self::Breaking => "breaking",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.kind, self.tool, self.message)?;
        self.example.iter().try_for_each(|example| write!(f, "; example: {example}"))
    }
}
