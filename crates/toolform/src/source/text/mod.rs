//! Turns a file as its author saved it into plain JSON, and finds places in that JSON in the file.

mod comments;
mod encoding;
mod lines;
mod syntax;
mod yaml;

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

pub use self::comments::Comments;
pub(super) use self::comments::{comments_in, without_comments};
pub use self::encoding::decode;
pub(super) use self::lines::values_in;
pub use self::syntax::Syntax;
use super::json_file::{self, FileError};
use crate::json::{self, ParseError};

/// A file's text, and the plain JSON that it stands for.
///
/// The text is JSON, which may have comments and trailing commas, or YAML 1.2. Several values, as
/// in JSON Lines or a stream of YAML documents, stand for a list of them.
///
/// ```
/// use toolform::json_file::{FileText, Syntax};
///
/// let text = "enum: [yes, no] # two strings\nmaxLength: 3\n";
/// let file = FileText::parse(text, Syntax::of_text(text))?;
/// assert_eq!(file.json(), r#"{"enum":["yes","no"],"maxLength":3}"#);
/// assert_eq!(&text[file.span("/enum/1")], "no");
/// # Ok::<(), toolform::FileError>(())
/// ```
#[derive(Debug, Clone)]
pub struct FileText {
    text: Box<str>,
    /// `None` if the text is plain JSON itself.
    translation: Option<Translation>,
}

#[derive(Debug, Clone)]
struct Translation {
    json: String,
    /// The bytes of `json` that each of the file's values has.
    values: Vec<Range<usize>>,
    origins: Origins,
}

/// Where the bytes of a translation come from.
#[derive(Debug, Clone)]
enum Origins {
    /// Each is the file's, moved on by this many.
    Shifted(usize),
    /// Each belongs to the last mark that begins at or before it.
    Marked(Vec<Mark>),
}

/// A key or a value. The limit on a file's size keeps its offsets small.
#[derive(Debug, Clone)]
struct Mark {
    json: u32,
    text: Range<u32>,
}

impl FileText {
    /// Reads `text`. Plain JSON is taken as it is in either syntax.
    ///
    /// # Errors
    ///
    /// If it is not in that syntax, holds what JSON cannot, or is past a [limit](crate::limits).
    pub fn parse(text: &str, syntax: Syntax) -> Result<Self, FileError> {
        let is_plain = serde_json::from_str::<IgnoredAny>(json_file::content(text)?).is_ok();
        if is_plain { Ok(Self::plain(text)) } else { Self::translate(text, syntax) }
    }

    /// The same, with `check` as the judge of the JSON, so that plain JSON is scanned only once.
    pub(super) fn parse_with(
        text: &str,
        syntax: Syntax,
        check: fn(&str) -> serde_json::Result<()>,
    ) -> Result<Self, FileError> {
        if check(json_file::content(text)?).is_ok() {
            return Ok(Self::plain(text));
        }
        let file = Self::translate(text, syntax)?;
        check(file.json()).map_err(|error| file.blame(&ParseError::new(&error, file.json())))?;
        Ok(file)
    }

    pub(super) fn of_raw(json: &RawValue) -> Result<Self, FileError> {
        json_file::content(json.get()).map(Self::plain)
    }

    fn plain(text: &str) -> Self {
        Self { text: text.into(), translation: None }
    }

    fn translate(text: &str, syntax: Syntax) -> Result<Self, FileError> {
        if let Some(offset) = text.find('\0') {
            return Err(FileError::at(text, offset, encoding::UNKNOWN));
        }
        let translation = match syntax {
            Syntax::Json => lines::translate(text)?,
            Syntax::Yaml => yaml::translate(text)?,
        };
        Ok(Self { text: text.into(), translation: Some(translation) })
    }

    /// The text that it was parsed from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The file's one value as plain JSON, or a list if it has several. Blank if it has none.
    pub fn json(&self) -> &str {
        self.translation.as_ref().map_or(json_file::strip_bom(&self.text), |it| &it.json)
    }

    /// Each of the file's values: the byte of the text at which it begins, and its JSON.
    pub fn values(&self) -> Vec<(usize, &str)> {
        let json = self.json();
        let value = |bytes: &Range<usize>| (self.locate(bytes.clone()).start, &json[bytes.clone()]);
        match &self.translation {
            Some(translation) => translation.values.iter().map(value).collect(),
            None => vec![value(&json_file::span(json, ""))],
        }
    }

    /// The value of its [JSON](Self::json).
    ///
    /// # Errors
    ///
    /// If there is none, a key is repeated with another value, or it is nested too deeply.
    pub fn to_value(&self) -> Result<Value, FileError> {
        json::parse_document(self.json()).map_err(|error| self.blame(&error))
    }

    /// The bytes of the text that a pointer leads to, or those of the nearest place that exists.
    /// What a YAML alias brings in lies at the alias.
    pub fn span(&self, pointer: &str) -> Range<usize> {
        self.locate(json_file::span(self.json(), pointer))
    }

    /// The bytes of the text that these bytes of its JSON come from.
    pub(crate) fn locate(&self, json: Range<usize>) -> Range<usize> {
        match self.translation.as_ref().map(|translation| &translation.origins) {
            None => {
                let mark = self.text.len() - self.json().len();
                json.start + mark..json.end + mark
            }
            Some(Origins::Shifted(by)) => {
                let back =
                    |offset: usize| self.text.floor_char_boundary(offset.saturating_sub(*by));
                back(json.start)..back(json.end)
            }
            Some(Origins::Marked(marks)) => {
                let begun = marks.partition_point(|mark| mark.json as usize <= json.start);
                let mark = marks.get(begun.saturating_sub(1));
                mark.map_or(0..0, |mark| mark.text.start as usize..mark.text.end as usize)
            }
        }
    }

    /// An error at the byte `offset` of its JSON.
    pub(super) fn error_at(&self, offset: usize, message: impl Into<String>) -> FileError {
        FileError::at(&self.text, self.locate(offset..offset).start, message)
    }

    fn blame(&self, error: &ParseError) -> FileError {
        let FileError { offset, message, .. } = FileError::syntax(self.json(), self.json(), error);
        self.error_at(offset, message)
    }
}
