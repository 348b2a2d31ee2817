//! A schema in either of the editor's modes.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use toolform::json_file::{self, Exact, FileError};
use toolform::{Part, Schema};

use super::Mistake;
use crate::rows::{Conversion, Dialect, Field, Kind, in_typed_text};

/// A schema as the editor holds it. The default is an object with no rows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "mode", rename_all = "lowercase")]
pub(crate) enum SchemaDraft {
    /// Rows, below the one for the schema as a whole.
    Manual { root: Field },
    /// What was typed, whether or not it is JSON.
    Json { text: String },
}

/// A place in a [`SchemaDraft`], or in other JSON text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Spot {
    /// The path to a row: positions among each row's properties, which its item follows.
    Row(Vec<usize>),
    /// A stretch of text, counted in UTF-16 units as browsers and language servers do.
    Text(Range<usize>),
}

impl Spot {
    /// The value in JSON text that a pointer leads to, or the nearest one that exists.
    pub(crate) fn of_pointer(text: &str, pointer: &str) -> Self {
        Self::of_bytes(text, json_file::span(text, pointer))
    }

    /// The character at which reading `text` failed.
    pub(crate) fn of_error(text: &str, error: &FileError) -> Self {
        Self::of_bytes(text, error.offset..text.ceil_char_boundary(error.offset + 1))
    }

    pub(super) fn of_bytes(text: &str, bytes: Range<usize>) -> Self {
        if text.is_ascii() {
            return Self::Text(bytes);
        }
        let units = |end| text[..text.floor_char_boundary(end)].encode_utf16().count();
        Self::Text(units(bytes.start)..units(bytes.end))
    }
}

impl Default for SchemaDraft {
    fn default() -> Self {
        Self::Manual { root: Field::new("", Kind::Object) }
    }
}

impl SchemaDraft {
    /// A saved Manual mode counts for no more than none: the file may have been edited since.
    pub(super) fn open(schema: &Exact, saved_mode: Option<&str>) -> Self {
        match (saved_mode != Some("json")).then(|| Conversion::lossless(schema)).flatten() {
            Some(root) => Self::Manual { root },
            None => Self::Json { text: format!("{schema:#}") },
        }
    }

    /// Has the edits to its rows spelt in `dialect`.
    pub(super) fn spelt_in(mut self, dialect: Dialect) -> Self {
        if let Self::Manual { root } = &mut self {
            root.dialect = dialect;
        }
        self
    }

    pub(super) fn mode(&self) -> &'static str {
        match self {
            Self::Manual { .. } => "manual",
            Self::Json { .. } => "json",
        }
    }

    /// The schema that it stands for.
    pub(crate) fn to_schema(&self, part: Part) -> Result<Schema, Vec<Mistake>> {
        let mistake =
            |spot, message| vec![Mistake { part, spot: Some(spot), control: None, message }];
        let value = match self {
            Self::Json { text } if text.trim().is_empty() => {
                let message = "write a schema, such as {\"type\": \"object\"}".to_owned();
                return Err(mistake(Spot::Text(0..0), message));
            }
            Self::Json { text } => json_file::parse(text)
                .map_err(in_typed_text)
                .map_err(|error| mistake(Spot::of_error(text, &error), error.message))?,
            Self::Manual { root } => {
                let faults = root.faults();
                if !faults.is_empty() {
                    return Err(faults.into_iter().map(|f| Mistake::of_fault(part, f)).collect());
                }
                let value = root.to_exact().to_value();
                value.map_err(|error| mistake(Spot::Row(Vec::new()), error.message))?
            }
        };
        if !value.is_object() {
            return Err(mistake(self.locate(""), "a tool's schema must be an object".to_owned()));
        }
        Schema::new(&value).map_err(|error| mistake(self.locate(&error.pointer), error.message))
    }

    pub(super) fn to_exact(&self) -> Result<Exact, FileError> {
        match self {
            Self::Manual { root } => Ok(root.to_exact()),
            Self::Json { text } => Exact::parse(text).map_err(in_typed_text),
        }
    }

    pub(super) fn locate(&self, pointer: &str) -> Spot {
        match self {
            Self::Manual { root } => Spot::Row(root.locate(pointer)),
            Self::Json { text } => Spot::of_pointer(text, pointer),
        }
    }
}
