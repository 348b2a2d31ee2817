//! Reads a file of JSON or YAML [as people save it](FileText), says where in it a mistake lies, and
//! [edits](Exact) JSON without changing its layout.

use std::ops::Range;

use bumpalo::Bump;
use serde::de::IgnoredAny;
use serde_json::Value;

pub use super::TextPosition;
pub use super::exact::{Descent, Exact};
pub use super::other_file::may_hold_secrets;
pub use super::text::{Comments, FileText, Syntax, decode};
pub use crate::json::skim::count_values;
use crate::json::{self, ParseError, ParseErrorKind, offset_in};
pub use crate::json::{
    Outline, RESERVED_KEY_PREFIX, child_pointer, describe, items, members, pointer_steps,
};
use crate::util::limits;
pub use crate::util::text::{BOM, strip_bom};

pub(super) const NO_COMMENTS: &str =
    "JSON has no comments; remove this one, or make it a `$comment`";

/// Parses one value of plain JSON. For a file that a person wrote, see [`FileText`].
///
/// # Errors
///
/// If the text is not JSON, repeats a key with another value, or is past a [limit](crate::limits).
pub fn parse(text: &str) -> Result<Value, FileError> {
    let json = content(text)?;
    json::parse_document(json).map_err(|error| FileError::syntax(text, json, &error))
}

/// Writes one value of plain JSON anew, with no spaces or needless escapes, and without building a
/// [`Value`].
///
/// # Errors
///
/// As [`parse`], and if an integer would be rounded.
pub fn compact(text: &str) -> Result<String, FileError> {
    let (json, arena) = (content(text)?, Bump::new());
    let parsed =
        json::parse(json, &arena).map_err(|error| FileError::syntax(text, json, &error))?;
    serde_json::to_string(&parsed.value).map_err(|error| FileError::at(text, 0, describe(&error)))
}

/// The bytes of JSON `text` that a pointer leads to, or those of the nearest place that exists.
pub fn span(text: &str, pointer: &str) -> Range<usize> {
    Outline::new(text).span(pointer)
}

/// Why a text is not a tools file, or not JSON at all.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
#[non_exhaustive]
pub struct FileError {
    /// What is wrong, and what to do about it.
    pub message: String,
    /// The byte at which it was found.
    pub offset: usize,
    /// Its line, from 1.
    pub line: usize,
    /// Its column in characters, from 1.
    pub column: usize,
}

impl FileError {
    /// An error at the byte `offset` of `text`.
    pub fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        let TextPosition { line, column, .. } = TextPosition::START.seek(text, offset);
        Self { message: message.into(), offset, line, column }
    }

    pub(crate) fn syntax(file: &str, json: &str, error: &ParseError) -> Self {
        if error.message == json::RESERVED_KEY {
            let key = json.find(RESERVED_KEY_PREFIX).unwrap_or(error.offset);
            let message = format!("{}; rename it", json::RESERVED_KEY);
            return Self::at(file, offset_in(file, json) + key, message);
        }
        let (before, after) = json.split_at_checked(error.offset).unwrap_or((json, ""));
        let message = match after.chars().next() {
            _ if json.trim().is_empty() => "the file is empty".to_owned(),
            _ if error.kind == ParseErrorKind::CutOff => {
                "the file ends before the JSON does; close what is still open".to_owned()
            }
            _ if error.kind != ParseErrorKind::Syntax => error.message.clone(),
            Some('/' | '#') => NO_COMMENTS.to_owned(),
            Some(']' | '}') if before.trim_end().ends_with(',') => {
                "JSON allows no trailing comma; remove the one before this".to_owned()
            }
            Some('\'' | '“' | '”') => "JSON strings take straight double quotes".to_owned(),
            _ if is_complete(before) => {
                "more follows the JSON value; put several tools in one list".to_owned()
            }
            _ => format!("this is not JSON: {}", error.message),
        };
        Self::at(file, offset_in(file, json) + error.offset, message)
    }
}

/// Whether `json` is a whole value. A number may go on: `0` in `01` is not one.
fn is_complete(json: &str) -> bool {
    !json.ends_with(|last: char| last.is_ascii_digit())
        && serde_json::from_str::<IgnoredAny>(json).is_ok()
}

/// The file without its byte order mark, if it is within the limit.
pub(crate) fn content(file: &str) -> Result<&str, FileError> {
    if file.len() > limits::FILE_BYTES {
        let message =
            format!("the file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
        return Err(FileError::at(file, 0, message));
    }
    Ok(strip_bom(file))
}
