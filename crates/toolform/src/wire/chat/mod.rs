//! OpenAI's Chat Completions, with the quirks of the servers that copy it.

mod blocks;
mod deltas;
mod read;
mod reasoning;
mod stop;
mod write;

pub(crate) use blocks::{BlockArguments, CallBlock};
pub(super) use blocks::{MISSING_CALL, is_broken_block};
pub(super) use read::ChatReader;
pub(super) use write::messages;
