//! Reads messages and their events.

use std::collections::HashMap;

use serde_json::Value;

use crate::wire::assistant::Fields;
use crate::wire::read::{Draft, Failure, Object, Reader, Slot, Unreadable, extend_list, merge};
use crate::wire::{Fault, Stop};

/// The content blocks that are under way, by index.
#[derive(Debug, Default)]
pub(crate) struct AnthropicReader {
    open: HashMap<u64, Block>,
}

/// A content block that has begun.
#[derive(Debug)]
enum Block {
    /// `input` is what the call began with, which stands if no fragment comes.
    Call { index: usize, input: String },
    /// `input` gathers the fragments of a server tool's input.
    Other { slot: Slot, fields: Fields, input: String },
}

impl Reader for AnthropicReader {
    fn read(&mut self, event: &Object<'_>, draft: &mut Draft) -> Result<(), Failure> {
        match event.label("type").as_str() {
            "message" | "" if event.has("content") || event.has("stop_reason") => {
                read_message(event, draft)?;
                // A null reason marks an SDK's snapshot of a stream that never ended.
                if !event.has_null("stop_reason") {
                    draft.stop(Stop::Finished);
                }
            }
            "message_start" => read_message(&event.or_empty("message")?, draft)?,
            "message_delta" => read_stop(&event.require("delta")?, draft),
            "content_block_start" => {
                let index = event.require("index")?;
                self.open.insert(index, Block::begin(&event.require("content_block")?, draft)?);
            }
            "content_block_delta" => {
                self.read_delta(event.require("index")?, &event.require("delta")?, draft)?;
            }
            "content_block_stop" => match self.open.remove(&event.require("index")?) {
                Some(block) if event.flag("incomplete") => block.abandon(draft),
                Some(block) => block.end(draft),
                None => {}
            },
            _ => {}
        }
        Ok(())
    }
}

impl AnthropicReader {
    fn read_delta(
        &mut self,
        at: u64,
        delta: &Object<'_>,
        draft: &mut Draft,
    ) -> Result<(), Unreadable> {
        let kind = delta.label("type");
        match (self.open.get_mut(&at), kind.as_str()) {
            (Some(Block::Call { index, .. }), "input_json_delta") => {
                draft.append(*index, &delta.require::<String>("partial_json")?);
            }
            (Some(Block::Call { .. }), "") => return Err(Unreadable::new("`type` is missing")),
            (Some(Block::Other { input, fields, .. }), "input_json_delta")
                if takes_input(fields) =>
            {
                *input += &delta.require::<String>("partial_json")?;
            }
            (Some(Block::Other { slot, .. }), "text_delta") => {
                draft.say_in(*slot, &delta.prose("text")?);
            }
            (Some(Block::Other { fields, .. }), "citations_delta") => {
                extend_list(fields, "citations", Vec::from_iter(delta.lossy("citation")?));
            }
            (
                Some(Block::Other { fields, .. }),
                "thinking_delta" | "signature_delta" | "compaction_delta",
            ) => merge(fields, delta.fields(|key| DELTA_FIELDS.contains(&key)), &["thinking"]),
            // The block's start was lost.
            (None, "text_delta") => draft.say(&delta.prose("text")?),
            (_, "input_json_delta") => draft.stray(&delta.require::<String>("partial_json")?),
            _ => {}
        }
        Ok(())
    }
}

fn takes_input(block: &Fields) -> bool {
    !matches!(block.get("type").and_then(Value::as_str), Some("text" | "thinking"))
}

/// What a delta can add to a thinking or compaction block.
const DELTA_FIELDS: &[&str] = &["thinking", "signature", "content", "encrypted_content"];

impl Block {
    fn begin(block: &Object<'_>, draft: &mut Draft) -> Result<Self, Unreadable> {
        let kind: String = block.require("type")?;
        if kind == "tool_use" {
            let index = draft.start_call(&block.label("id"), &block.label("name"), "");
            draft.attach(index, block.fields_except(&["type", "id", "name", "input"]));
            let input = block.raw("input").unwrap_or("{}").to_owned();
            return Ok(Self::Call { index, input });
        }
        let slot = draft.reserve();
        if kind == "text" {
            draft.say_in(slot, &block.prose("text")?);
        } else if kind.ends_with("_tool_use") || kind.ends_with("_tool_result") {
            draft.end_preamble();
        }
        let fields = block.fields_except(&["parsed_output"]);
        Ok(Self::Other { slot, fields, input: String::new() })
    }

    fn end(self, draft: &mut Draft) {
        match self {
            Self::Call { index, input } => draft.close_or(index, &input),
            Self::Other { slot, fields, input } => {
                if draft.is_intact(slot)
                    && let Some(block) = replayable(fields, draft.said_in(slot), &input)
                {
                    draft.fill(slot, block);
                }
            }
        }
    }

    fn abandon(self, draft: &mut Draft) {
        if let Self::Call { index, .. } = self {
            draft.condemn(index, Fault::CutOff);
        }
    }
}

/// The block as a request may hold it, unless it is plain text or would be refused.
fn replayable(mut block: Fields, text: &str, input: &str) -> Option<Fields> {
    match block.get("type")?.as_str()? {
        "text" => {
            let citations = block.get_mut("citations")?.as_array_mut()?;
            if citations.is_empty() || text.trim().is_empty() {
                return None;
            }
            for citation in citations.iter_mut().filter_map(Value::as_object_mut) {
                citation.shift_remove("file_id");
            }
            block.insert("text".to_owned(), text.into());
        }
        "thinking" if block.get("signature")?.as_str()?.is_empty() => return None,
        _ if !input.is_empty() => {
            block.insert("input".to_owned(), serde_json::from_str(input).ok()?);
        }
        _ => {}
    }
    Some(block)
}

fn read_message(message: &Object<'_>, draft: &mut Draft) -> Result<(), Unreadable> {
    draft.read_entries(message, "content", |block, draft| {
        Block::begin(block, draft).map(|block| block.end(draft))
    })?;
    read_stop(message, draft);
    Ok(())
}

fn read_stop(holder: &Object<'_>, draft: &mut Draft) {
    let reason = holder.label("stop_reason");
    draft.stop(match reason.as_str() {
        "" => return,
        "max_tokens" | "model_context_window_exceeded" | "server_timeout" => Stop::CutOff,
        "refusal" => {
            let details: Object<'_> = holder.or_empty("stop_details").unwrap_or_default();
            Stop::Refused(details.first_label(&["explanation", "category"]).unwrap_or(reason))
        }
        "schema_enforcement_failed" => Stop::Malformed(reason),
        _ => Stop::Finished,
    });
}
