//! What a tool returns, and the check that it passes before a model sees it.

use std::error::Error;
use std::fmt::Display;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::json;
use crate::schema::ValueError;
use crate::toolset::CompiledTool;
use crate::wire::{Content, McpRevision};

/// A tool's result: text, structured data and images, or an error.
///
/// Most tools need not build one, since anything that serializes is [`IntoOutput`].
#[derive(Debug, Clone, Default)]
pub struct Output {
    pub(super) content: Vec<Content>,
    pub(super) is_error: bool,
    pub(super) cause: Option<Arc<dyn Error + Send + Sync>>,
}

/// Two are equal if the model would be shown the same.
impl PartialEq for Output {
    fn eq(&self, other: &Self) -> bool {
        (&self.content, self.is_error) == (&other.content, other.is_error)
    }
}

/// What a tool may return: an [`Output`], or anything that serializes.
///
/// A `Result` is opened, so that an `Err` is an error result. A float that is not finite is an
/// error too, and never null.
#[diagnostic::on_unimplemented(
    note = "derive `Serialize`; for a `Result` whose error only has `Display`, use `Output::from(result)`"
)]
pub trait IntoOutput {
    /// Converts it.
    fn into_output(self) -> Output;
}

impl IntoOutput for Output {
    fn into_output(self) -> Output {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> IntoOutput for T {
    fn into_output(self) -> Output {
        match json::serialize(&self) {
            Ok(Ok(data)) => Output::default().with(Content::Data(data)),
            Ok(Err(Value::String(error))) => Output::error(error),
            Ok(Err(error)) => Output::error(error),
            Err(error) => Output::failure(ValueError::withheld_for(error)),
        }
    }
}

impl Output {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::default().with(Content::Text(text.into()))
    }

    /// Structured data.
    pub fn data(data: impl Serialize) -> Self {
        data.into_output()
    }

    /// A failure, in words for the model.
    pub fn error(message: impl Display) -> Self {
        Self { is_error: true, ..Self::text(message.to_string()) }
    }

    /// A failure whose message is for the model, and whose error the application [gets back](Self::cause).
    pub fn failure(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        let error = error.into();
        let output = Self::error(&error);
        Self { cause: Some(error.into()), ..output }
    }

    /// Adds a picture, whose bytes are in base64.
    #[must_use]
    pub fn with_image(self, media_type: impl Into<String>, base64: impl Into<String>) -> Self {
        self.with(Content::Image { media_type: media_type.into(), data: base64.into() })
    }

    /// Adds any piece.
    #[must_use]
    pub fn with(mut self, content: Content) -> Self {
        self.content.push(content);
        self
    }

    /// An MCP server's `CallToolResult`, as JSON or in an SDK's type. Keys may be in `snake_case`.
    /// Content that is meant for the user alone is left out.
    pub fn from_mcp(result: &impl Serialize) -> Self {
        match json::check_message(result).and_then(|()| serde_json::to_value(result)) {
            Ok(result) => super::mcp_result::read(&result),
            Err(error) => Self::error(ValueError::withheld_for(error)),
        }
    }

    /// The `CallToolResult` that an MCP server sends for it.
    pub fn to_mcp(&self, revision: McpRevision) -> Value {
        revision.result(&self.content, self.is_error)
    }

    /// Its pieces, in order.
    pub fn content(&self) -> &[Content] {
        &self.content
    }

    /// Whether it tells of a failure.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// Its pieces, for a hook to change.
    pub fn content_mut(&mut self) -> &mut Vec<Content> {
        &mut self.content
    }

    /// The error behind a [failure](Self::failure). It is never sent or saved.
    pub fn cause(&self) -> Option<&(dyn Error + Send + Sync + 'static)> {
        self.cause.as_deref()
    }

    /// What the model is shown: this result, or the reason that it is withheld.
    pub(super) fn checked_for(mut self, tool: Option<&CompiledTool>) -> Self {
        let verdict = match tool {
            Some(tool) => tool.check_output(&self),
            None => self.check_limits().map_err(ValueError::withheld),
        };
        if let Err(error) = verdict {
            return Self::failure(error);
        }
        if tool.is_none_or(|tool| tool.output_schema().is_none()) {
            // With no schema to make it data, a string is text and needs no quotes.
            for content in &mut self.content {
                if let Content::Data(Value::String(text)) = content {
                    *content = Content::Text(std::mem::take(text));
                }
            }
        }
        self
    }

    pub(super) fn check_limits(&self) -> Result<(), ValueError> {
        let size = |content: &Content| match content {
            Content::Text(text) | Content::Image { data: text, .. } => Ok(text.len()),
            Content::Data(data) => json::measure(data).map(|_| json::text_length(data)),
        };
        ValueError::check_size(self.content.iter().map(size).sum::<Result<usize, _>>()?)
    }
}

/// For a `Result` that does not serialize, such as an `io::Result` or one that holds an [`Output`].
impl<T: IntoOutput, E: Display> From<Result<T, E>> for Output {
    fn from(result: Result<T, E>) -> Self {
        result.map_or_else(Self::error, T::into_output)
    }
}
