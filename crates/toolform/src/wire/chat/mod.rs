//! OpenAI's Chat Completions, with the quirks of the servers that copy it.

mod deltas;
mod read;
mod write;

pub(super) use read::ChatReader;
pub(super) use write::messages;
