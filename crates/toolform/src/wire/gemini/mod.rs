//! Google's `generateContent`, on the Gemini API and on Vertex.

mod partial;
mod path;
mod read;
mod write;

pub(super) use read::{GeminiReader, rejection};
pub(super) use write::{IMAGE_TYPES, messages};
