//! Google's Interactions API, where a turn is a list of steps.

mod content;
mod read;
mod step;
mod write;

pub(super) use read::InteractionsReader;
pub(super) use write::{messages, text_step};
