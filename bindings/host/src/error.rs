//! Errors, in a form from which the host makes its own exceptions.

use serde::Deserialize;
use serde_json::{Value, json};
use toolform::{CompileError, ResponseError, ToolError, ValueError};

/// The outcome of anything that the host asks for.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the host's request failed.
#[derive(Debug)]
pub enum Error {
    /// Tools cannot be used, or are not there.
    Compile(Vec<ToolError>),
    /// A file cannot be read.
    File(String),
    /// A call, a result or an answer is refused.
    Invalid(ValueError),
    /// A response holds no turn.
    Response(ResponseError),
    /// The application passed something that makes no sense.
    Usage(String),
}

impl Error {
    pub(crate) fn usage(message: impl ToString) -> Self {
        Self::Usage(message.to_string())
    }

    /// `{"error", "message"}`, with the further fields of that kind of error.
    pub fn describe(&self) -> Value {
        match self {
            Self::Compile(errors) => {
                let message = Vec::from_iter(errors.iter().map(ToString::to_string)).join("\n");
                json!({"error": "compile", "message": message, "errors": errors})
            }
            Self::File(message) => json!({"error": "compile", "message": message, "errors": []}),
            Self::Invalid(error) => describe_invalid(error),
            Self::Response(error) => {
                let (kind, code) = match error {
                    ResponseError::Provider { code, .. } => ("provider", code.as_deref()),
                    ResponseError::Pending { .. } => ("pending", None),
                    _ => ("unreadable", None),
                };
                json!({"error": "response", "message": error.to_string(), "kind": kind, "code": code})
            }
            Self::Usage(message) => json!({"error": "usage", "message": message}),
        }
    }
}

pub(crate) fn describe_invalid(error: &ValueError) -> Value {
    let problems = Value::from_iter(error.problems().iter().map(
        |problem| json!({"kind": problem.kind(), "path": problem.path, "message": problem.to_string()}),
    ));
    json!({"error": "invalid", "message": error.to_string(), "kind": error.kind(), "problems": problems})
}

/// Reads the options that the host's own code has written from the application's.
pub(crate) fn request<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        // The application has never seen this text, so a place in it would only mislead.
        let message = error.to_string();
        Error::usage(message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason))
    })
}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Self {
        Self::Compile(error.errors)
    }
}

impl From<ToolError> for Error {
    fn from(error: ToolError) -> Self {
        Self::Compile(vec![error])
    }
}

impl From<ValueError> for Error {
    fn from(error: ValueError) -> Self {
        Self::Invalid(error)
    }
}

impl From<ResponseError> for Error {
    fn from(error: ResponseError) -> Self {
        Self::Response(error)
    }
}
