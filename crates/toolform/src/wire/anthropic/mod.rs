//! Anthropic's Messages.

mod read;
mod write;

pub(super) use read::AnthropicReader;
pub(super) use write::messages;
