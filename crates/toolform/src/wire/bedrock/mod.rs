//! Amazon Bedrock's Converse.

mod read;
mod write;

pub(super) use read::BedrockReader;
pub(super) use write::messages;
