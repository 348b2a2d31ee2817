//! Reads messages and their events.

use serde_json::Value;

use crate::json;
use crate::util::SpareMap;
use crate::wire::read::{
    EventReader, Failure, RawObject, Reservation, SplitPairs, StopReason, TurnBuilder, Unreadable,
    extend_list, merge,
};
use crate::wire::{Fault, Fields, ResponseError};

/// The content blocks that are under way, by index.
#[derive(Debug, Default)]
pub(crate) struct AnthropicReader {
    open: SpareMap<u64, AnthropicBlock>,
    thoughts: SplitPairs,
}

/// A content block that has begun.
#[derive(Debug)]
enum AnthropicBlock {
    /// `input` is what the call began with, which stands if no fragment comes.
    Call { index: usize, input: String },
    /// `input` gathers the fragments of a server tool's input.
    Other { slot: Reservation, fields: Fields, input: String },
}

impl EventReader for AnthropicReader {
    fn read(&mut self, event: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Failure> {
        match event.label("type") {
            "message" | "" if event.has("content") || event.has("stop_reason") => {
                if !turn.is_blank() {
                    return Err(ResponseError::SeveralResponses.into());
                }
                read_message(event, turn)?;
            }
            "message_start" => {
                let message = event.or_empty("message")?;
                self.open.clear();
                turn.begin_response(&message)?;
                read_message(&message, turn)?;
            }
            "message_delta" => {
                turn.note_usage(&event.details("usage"));
                read_stop(&event.require("delta")?, turn);
            }
            "content_block_start" => {
                let index = event.require("index")?;
                let block = AnthropicBlock::begin(&event.require("content_block")?, turn)?;
                self.open.insert(index, block);
            }
            "content_block_delta" => {
                self.read_delta(event.require("index")?, &event.require("delta")?, turn)?;
            }
            "content_block_stop" => match self.open.remove(&event.require("index")?) {
                Some(block) if event.flag("incomplete") => block.abandon(turn),
                Some(block) => block.end(turn),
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
        delta: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        let kind = delta.label("type");
        match (self.open.get_mut(&at), kind) {
            (Some(AnthropicBlock::Call { index, .. }), "input_json_delta") => {
                turn.append(*index, delta.json_fragment("partial_json")?);
            }
            (Some(AnthropicBlock::Call { .. }), _) => {
                return Err(Unreadable::new("a call's delta is no `input_json_delta`"));
            }
            (Some(AnthropicBlock::Other { input, fields, .. }), "input_json_delta")
                if takes_input(fields) =>
            {
                *input += delta.json_fragment("partial_json")?;
            }
            (Some(AnthropicBlock::Other { slot, .. }), "text_delta") => {
                let text = turn.fragment(delta, "text")?;
                turn.push_text_in(*slot, text);
            }
            (Some(AnthropicBlock::Other { fields, .. }), "citations_delta") => {
                extend_list(fields, "citations", Vec::from_iter(delta.value("citation")?));
            }
            (
                Some(AnthropicBlock::Other { fields, .. }),
                "thinking_delta" | "signature_delta" | "compaction_delta",
            ) => {
                let more = self.thoughts.fields(delta, |key| DELTA_FIELDS.contains(&key))?;
                turn.show_reasoning(more.get("thinking").and_then(Value::as_str));
                merge(fields, more, &["thinking"]);
            }
            // The block's start was lost.
            (None, "text_delta") => {
                let text = turn.fragment(delta, "text")?;
                turn.push_text(text);
            }
            (_, "input_json_delta") => turn.orphan_fragment(delta.json_fragment("partial_json")?),
            _ => {}
        }
        Ok(())
    }
}

fn takes_input(block: &Fields) -> bool {
    !matches!(block.get("type").and_then(Value::as_str), Some("text" | "thinking"))
}

/// What a delta can set in a thinking or compaction block.
const DELTA_FIELDS: &[&str] = &["thinking", "signature", "content", "encrypted_content"];

impl AnthropicBlock {
    fn begin(block: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<Self, Unreadable> {
        let kind: &str = block.require("type")?;
        turn.resume();
        if kind == "tool_use" {
            let input = block.arguments("input")?.to_owned();
            let index = turn.start_call(block.label("id"), block.label("name"), "");
            turn.attach(index, block, |key| !matches!(key, "type" | "id" | "name" | "input"));
            return Ok(Self::Call { index, input });
        }
        let slot = turn.reserve();
        if kind == "text" {
            turn.push_text_in(slot, block.prose("text")?);
        } else if kind == "fallback" {
            // The model that wrote the calls so far has declined, and another takes over.
            turn.withdraw_all();
        } else if kind.ends_with("_tool_use") || kind.ends_with("tool_result") {
            turn.note_result(block.label("tool_use_id"));
            turn.end_preamble();
        }
        let fields = block.fields_except(&["parsed_output"]);
        Ok(Self::Other { slot, fields, input: String::new() })
    }

    fn end(self, turn: &mut TurnBuilder) {
        match self {
            Self::Call { index, input } => turn.close_or(index, input),
            Self::Other { slot, fields, input } => {
                if turn.is_intact(slot)
                    && let Some(block) = replayable(fields, turn.text_in(slot), &input)
                {
                    turn.fill(slot, block);
                }
            }
        }
    }

    fn abandon(self, turn: &mut TurnBuilder) {
        match self {
            Self::Call { index, .. } => turn.fail_call(index, Fault::CutOff),
            Self::Other { slot, .. } => turn.discard(slot),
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
        _ if !input.is_empty() => {
            block.insert("input".to_owned(), json::parse_document(input).ok()?);
        }
        _ => {}
    }
    Some(block)
}

fn read_message(message: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Unreadable> {
    turn.read_entries(message, "content", |block, turn| {
        AnthropicBlock::begin(block, turn).map(|block| block.end(turn))
    })?;
    // The block that the response stopped in. All of `content` came before it, and is whole.
    turn.read_entries(message, "incomplete_content", |block, turn| {
        AnthropicBlock::begin(block, turn).map(|block| block.abandon(turn))
    })?;
    turn.note_usage(&message.details("usage"));
    read_stop(message, turn);
    Ok(())
}

fn read_stop(holder: &RawObject<'_>, turn: &mut TurnBuilder) {
    let reason = holder.reason("stop_reason");
    turn.stop(match reason {
        "" => return,
        word if let Some(listed) = turn.stop_reasons.get(word) => listed,
        "end_turn" | "stop_sequence" => StopReason::Finished,
        "tool_use" => StopReason::ToolUse,
        "pause_turn" | "compaction" => StopReason::Paused,
        "max_tokens" | "model_context_window_exceeded" => StopReason::OutOfTokens,
        "refusal" => {
            let details = holder.details("stop_details");
            StopReason::Refused(
                details.first_label(&["explanation", "category"]).unwrap_or(reason).to_owned(),
            )
        }
        "schema_enforcement_failed" => StopReason::Malformed(reason.to_owned()),
        _ => StopReason::Interrupted(reason.to_owned()),
    });
}
