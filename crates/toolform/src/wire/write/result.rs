//! A tool's result, cut to what an API can show.

use std::borrow::Cow;

use serde_json::Value;

use super::Content;

/// The pictures that OpenAI, Anthropic and Bedrock all take.
pub(crate) const COMMON_IMAGE_TYPES: &[&str] =
    &["image/png", "image/jpeg", "image/gif", "image/webp"];

/// A tool's result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ToolResult<'a> {
    pub(crate) content: &'a [Content],
    pub(crate) is_error: bool,
    /// Whether its destination takes any picture in a result.
    pub(crate) may_hold_pictures: bool,
}

/// A piece of a result that the destination takes.
#[derive(Debug)]
pub(crate) enum Shown<'a> {
    Text(Cow<'a, str>),
    Data(&'a Value),
    Image { media_type: &'static str, data: &'a str },
}

impl<'a> ToolResult<'a> {
    /// The pieces, with a note in place of each picture that is not of one of these types.
    pub(crate) fn shown(self, image_types: &[&'static str]) -> Vec<Shown<'a>> {
        // Anthropic takes only text in an error, and Gemini's has no other place.
        let image_types = if self.is_error || !self.may_hold_pictures { &[] } else { image_types };
        let show = |content: &'a Content| match content {
            Content::Text(text) => Shown::Text(text.into()),
            Content::Data(data) => Shown::Data(data),
            Content::Image { media_type, data } => {
                match image_types.iter().find(|known| known.eq_ignore_ascii_case(media_type)) {
                    Some(media_type) => Shown::Image { media_type, data },
                    None => Shown::Text(format!("[image left out: {media_type}]").into()),
                }
            }
        };
        self.content.iter().map(show).collect()
    }

    /// The same, for an API that refuses blank text and a result with nothing in it.
    pub(crate) fn shown_without_blanks(self, image_types: &[&'static str]) -> Vec<Shown<'a>> {
        let mut pieces = self.shown(image_types);
        pieces.retain(|piece| !matches!(piece, Shown::Text(text) if text.trim().is_empty()));
        if pieces.is_empty() {
            let note = if self.is_error { "The call gave no result." } else { "[no output]" };
            pieces.push(Shown::Text(note.into()));
        }
        pieces
    }

    /// The whole result as text, for an API that has no flag for errors.
    pub(crate) fn in_words(self) -> String {
        if self.is_error {
            format!("Error: {}", self.error_text())
        } else {
            Shown::join(&self.shown(&[]))
        }
    }

    /// What went wrong, which is never blank.
    pub(crate) fn error_text(self) -> String {
        Shown::join(&self.shown_without_blanks(&[]))
    }
}

impl Shown<'_> {
    pub(crate) fn is_image(&self) -> bool {
        matches!(self, Self::Image { .. })
    }

    /// The piece as text. A picture has none.
    pub(crate) fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(Cow::Borrowed(text)),
            Self::Data(data) => Some(data.to_string().into()),
            Self::Image { .. } => None,
        }
    }

    /// The piece as a `data:` URL, if it is a picture.
    pub(crate) fn image_url(&self) -> Option<String> {
        match self {
            Self::Image { media_type, data } => Some(format!("data:{media_type};base64,{data}")),
            _ => None,
        }
    }

    /// The text of all pieces, a line for each.
    pub(crate) fn join(pieces: &[Self]) -> String {
        pieces.iter().filter_map(Self::text).collect::<Vec<_>>().join("\n")
    }
}
