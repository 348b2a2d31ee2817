//! Reads messages and their events.

use std::collections::HashMap;

use serde_json::Value;

use crate::wire::assistant::Fields;
use crate::wire::read::{
    Failure, Ledger, Object, Reader, Reservation, Unreadable, extend_list, merge,
};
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
    Other { slot: Reservation, fields: Fields, input: String },
}

impl Reader for AnthropicReader {
    fn read(&mut self, event: &Object<'_>, ledger: &mut Ledger) -> Result<(), Failure> {
        match event.label("type").as_str() {
            "message" | "" if event.has("content") || event.has("stop_reason") => {
                read_message(event, ledger)?;
                // A null reason marks an SDK's snapshot of a stream that never ended.
                if !event.has_null("stop_reason") {
                    ledger.stop(Stop::Finished);
                }
            }
            "message_start" => read_message(&event.or_empty("message")?, ledger)?,
            "message_delta" => read_stop(&event.require("delta")?, ledger),
            "content_block_start" => {
                let index = event.require("index")?;
                self.open.insert(index, Block::begin(&event.require("content_block")?, ledger)?);
            }
            "content_block_delta" => {
                self.read_delta(event.require("index")?, &event.require("delta")?, ledger)?;
            }
            "content_block_stop" => match self.open.remove(&event.require("index")?) {
                Some(block) if event.flag("incomplete") => block.abandon(ledger),
                Some(block) => block.end(ledger),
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
        ledger: &mut Ledger,
    ) -> Result<(), Unreadable> {
        let kind = delta.label("type");
        match (self.open.get_mut(&at), kind.as_str()) {
            (Some(Block::Call { index, .. }), "input_json_delta") => {
                ledger.append(*index, &delta.require::<String>("partial_json")?);
            }
            (Some(Block::Call { .. }), "") => return Err(Unreadable::new("`type` is missing")),
            (Some(Block::Other { input, fields, .. }), "input_json_delta")
                if takes_input(fields) =>
            {
                *input += &delta.require::<String>("partial_json")?;
            }
            (Some(Block::Other { slot, .. }), "text_delta") => {
                ledger.say_in(*slot, &delta.prose("text")?);
            }
            (Some(Block::Other { fields, .. }), "citations_delta") => {
                extend_list(fields, "citations", Vec::from_iter(delta.lossy("citation")?));
            }
            (
                Some(Block::Other { fields, .. }),
                "thinking_delta" | "signature_delta" | "compaction_delta",
            ) => merge(fields, delta.fields(|key| DELTA_FIELDS.contains(&key)), &["thinking"]),
            // The block's start was lost.
            (None, "text_delta") => ledger.say(&delta.prose("text")?),
            (_, "input_json_delta") => ledger.stray(&delta.require::<String>("partial_json")?),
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
    fn begin(block: &Object<'_>, ledger: &mut Ledger) -> Result<Self, Unreadable> {
        let kind: String = block.require("type")?;
        if kind == "tool_use" {
            let index = ledger.start_call(&block.label("id"), &block.label("name"), "");
            ledger.attach(index, block.fields_except(&["type", "id", "name", "input"]));
            let input = block.raw("input").unwrap_or("{}").to_owned();
            return Ok(Self::Call { index, input });
        }
        let slot = ledger.reserve();
        if kind == "text" {
            ledger.say_in(slot, &block.prose("text")?);
        } else if kind.ends_with("_tool_use") || kind.ends_with("_tool_result") {
            ledger.end_preamble();
        }
        let fields = block.fields_except(&["parsed_output"]);
        Ok(Self::Other { slot, fields, input: String::new() })
    }

    fn end(self, ledger: &mut Ledger) {
        match self {
            Self::Call { index, input } => ledger.close_or(index, &input),
            Self::Other { slot, fields, input } => {
                if ledger.is_intact(slot)
                    && let Some(block) = replayable(fields, ledger.said_in(slot), &input)
                {
                    ledger.fill(slot, block);
                }
            }
        }
    }

    fn abandon(self, ledger: &mut Ledger) {
        if let Self::Call { index, .. } = self {
            ledger.condemn(index, Fault::CutOff);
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

fn read_message(message: &Object<'_>, ledger: &mut Ledger) -> Result<(), Unreadable> {
    ledger.read_entries(message, "content", |block, ledger| {
        Block::begin(block, ledger).map(|block| block.end(ledger))
    })?;
    read_stop(message, ledger);
    Ok(())
}

fn read_stop(holder: &Object<'_>, ledger: &mut Ledger) {
    let reason = holder.label("stop_reason");
    ledger.stop(match reason.as_str() {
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
