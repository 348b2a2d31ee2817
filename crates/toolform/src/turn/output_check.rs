//! Holds a result to its tool's output schema.

use bumpalo::Bump;

use super::Output;
use crate::json::{self, ParseError, ParseErrorKind};
use crate::schema::{ErrorKind, Schema, ValueError};
use crate::source::TextPosition;
use crate::toolset::CompiledTool;
use crate::wire::Content;

impl CompiledTool {
    /// Holds a result to the output schema, and to the [limit](crate::limits::VALUE_BYTES) on size.
    /// An error result is held only to the limit.
    ///
    /// # Errors
    ///
    /// If it is invalid. The error is for the model: it says that the tool did run, and gives paths
    /// but never values.
    pub fn check_output(&self, output: &Output) -> Result<(), ValueError> {
        let check = || {
            output.check_limits()?;
            let (Some(schema), false) = (self.output_schema(), output.is_error) else {
                return Ok(());
            };
            let mut data = output
                .content
                .iter()
                .filter_map(|content| match content {
                    Content::Data(data) => Some(data),
                    _ => None,
                })
                .peekable();
            if data.peek().is_none() {
                return Err(ValueError::new(
                    ErrorKind::Invalid,
                    "it has no `structuredContent`, which its output schema asks for",
                ));
            }
            data.try_for_each(|data| schema.validate(data))
        };
        check().map_err(|error| error.masked().withheld())
    }

    /// Like [`check_output`](Self::check_output), for structured data that is passed on as the JSON
    /// text that it came in. See [`validate_verbatim`](crate::Schema::validate_verbatim). Without an
    /// output schema, any text within the [limit](crate::limits::VALUE_BYTES) passes.
    ///
    /// # Errors
    ///
    /// If it is invalid, or cannot be checked. The error is for the model: it says that the tool did
    /// run, and gives paths but never values.
    pub fn check_output_text(&self, text: &str) -> Result<(), ValueError> {
        check_text(self.output_schema(), text)
    }

    /// The same with `format` left unasserted, for the result of a server that has the last word
    /// on it. The schema is compiled for each call, so try the other first.
    ///
    /// # Errors
    ///
    /// As [`check_output_text`](Self::check_output_text).
    pub fn check_output_text_without_formats(&self, text: &str) -> Result<(), ValueError> {
        let lenient = self.output_schema().and_then(|it| it.clone().assert_formats(false).ok());
        check_text(lenient.as_ref().or(self.output_schema()), text)
    }
}

fn check_text(schema: Option<&Schema>, text: &str) -> Result<(), ValueError> {
    let check = || {
        ValueError::check_size(text.len())?;
        let Some(schema) = schema else { return Ok(()) };
        let arena = Bump::new();
        let parsed =
            json::parse_verbatim(text, &arena).map_err(|error| unreadable(text, &error))?;
        schema.check_verbatim(&parsed, &arena)
    };
    check().map_err(|error| error.masked().withheld())
}

/// The parser's own message can quote the text, so this gives only the place.
fn unreadable(text: &str, error: &ParseError) -> ValueError {
    let TextPosition { line, column, .. } = TextPosition::START.seek(text, error.offset);
    let message = match error.kind {
        ParseErrorKind::TooDeep => return json::TooDeep.into(),
        ParseErrorKind::Lossy => {
            format!("the object that ends at line {line}, column {column} repeats a key")
        }
        _ if text.trim().is_empty() => {
            "it is empty, and the output schema asks for JSON".to_owned()
        }
        _ => format!(
            "the output schema asks for one JSON value, and reading it failed at line {line}, column {column}"
        ),
    };
    ValueError::new(ErrorKind::Syntax, message)
}
