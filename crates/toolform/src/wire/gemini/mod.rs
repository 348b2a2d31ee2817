//! Google's `generateContent`, on the Gemini API and on Vertex.

mod partial;
mod path;
mod read;
mod write;

pub(super) use read::GeminiReader;
pub(super) use write::messages;
