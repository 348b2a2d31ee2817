//! Reads Converse's output, and its events as an SDK hands them over.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::wire::Stop;
use crate::wire::assistant::Fields;
use crate::wire::read::{
    Failure, Ledger, Object, Reader, Reservation, Unreadable, extend_list, merge,
};

/// The content blocks that are under way, by index.
#[derive(Debug, Default)]
pub(crate) struct BedrockReader {
    open: HashMap<u64, Block>,
}

/// A content block that has begun.
#[derive(Debug)]
enum Block {
    Call(usize),
    /// `fields` is the sum of the block's start and its deltas, without the visible text.
    Other {
        slot: Reservation,
        fields: Fields,
    },
}

impl Reader for BedrockReader {
    fn read(&mut self, event: &Object<'_>, ledger: &mut Ledger) -> Result<(), Failure> {
        if event.has("output") || event.has("stopReason") {
            let message = event.or_empty::<Object<'_>>("output")?.or_empty("message")?;
            ledger.read_entries(&message, "content", read_whole_block)?;
            ledger.stop(stop_of(event));
        } else if let Some(start) = event.get("contentBlockStart")? {
            let at = index_of(&start)?;
            self.open.insert(at, Block::begin(&start.or_empty("start")?, ledger)?);
        } else if let Some(delta) = event.get("contentBlockDelta")? {
            self.read_delta(index_of(&delta)?, &delta.require("delta")?, ledger)?;
        } else if let Some(stop) = event.get("contentBlockStop")? {
            if let Some(block) = self.open.remove(&index_of(&stop)?) {
                block.end(ledger);
            }
        } else if let Some(stop) = event.get("messageStop")? {
            ledger.stop(stop_of(&stop));
        }
        Ok(())
    }
}

impl BedrockReader {
    fn read_delta(
        &mut self,
        at: u64,
        delta: &Object<'_>,
        ledger: &mut Ledger,
    ) -> Result<(), Unreadable> {
        let tool_use: Option<Object<'_>> = delta.get("toolUse")?;
        if let Some(fragment) = &tool_use
            && !self.open.get(&at).is_some_and(Block::takes_input)
        {
            ledger.stray(&fragment.json_text("input")?);
            return Ok(());
        }
        // Text and reasoning have no start.
        let unstarted = || Block::Other { slot: ledger.reserve(), fields: Fields::new() };
        let block = self.open.entry(at).or_insert_with(unstarted);
        match block {
            Block::Call(index) => {
                ledger.append(*index, &tool_use.unwrap_or_default().json_text("input")?);
            }
            Block::Other { slot, fields } => {
                ledger.say_in(*slot, &delta.prose("text")?);
                if let Some(citation) = delta.lossy("citation")? {
                    extend_list(fields, "citations", vec![citation]);
                }
                if let Some(content) = delta.lossy("toolResult")? {
                    extend_list(fields, "content", content);
                }
                let growing = delta.fields(|key| matches!(key, "reasoningContent" | "toolUse"));
                merge(fields, growing, &["text", "input"]);
            }
        }
        Ok(())
    }
}

impl Block {
    fn begin(start: &Object<'_>, ledger: &mut Ledger) -> Result<Self, Unreadable> {
        note_server_tool(start, ledger)?;
        Ok(match client_call(start)? {
            Some(call) => {
                Self::Call(ledger.start_call(&call.label("toolUseId"), &call.label("name"), ""))
            }
            None => Self::Other { slot: ledger.reserve(), fields: start.fields_except(&[]) },
        })
    }

    fn takes_input(&self) -> bool {
        match self {
            Self::Call(_) => true,
            Self::Other { fields, .. } => fields.contains_key("toolUse"),
        }
    }

    fn end(self, ledger: &mut Ledger) {
        match self {
            Self::Call(index) => ledger.close_or(index, "{}"),
            Self::Other { slot, fields } => {
                if ledger.is_intact(slot)
                    && let Some(Value::Object(block)) = as_in_a_body(fields, ledger.said_in(slot))
                {
                    ledger.fill(slot, block);
                }
            }
        }
    }
}

/// A streamed block in the shape that a body, and so a request, gives it. Plain text needs none.
fn as_in_a_body(mut sum: Fields, text: &str) -> Option<Value> {
    if let Some(Value::Object(mut reasoning)) = sum.remove("reasoningContent") {
        reasoning.retain(|_, value| !value.is_null());
        if reasoning.contains_key("redactedContent") {
            return Some(json!({"reasoningContent": reasoning}));
        }
        reasoning.entry("text").or_insert_with(|| "".into());
        return Some(json!({"reasoningContent": {"reasoningText": reasoning}}));
    }
    if let Some(Value::Object(mut call)) = sum.remove("toolUse") {
        let input = call.get("input").and_then(Value::as_str).filter(|input| !input.is_empty());
        let input = serde_json::from_str(input.unwrap_or("{}")).ok()?;
        call.insert("input".to_owned(), input);
        return Some(json!({"toolUse": call}));
    }
    if let Some(Value::Object(mut result)) = sum.remove("toolResult") {
        result.insert("content".to_owned(), sum.remove("content").unwrap_or_else(|| json!([])));
        return Some(json!({"toolResult": result}));
    }
    let citations = sum.remove("citations")?;
    Some(json!({"citationsContent": {"content": [{"text": text}], "citations": citations}}))
}

fn read_whole_block(block: &Object<'_>, ledger: &mut Ledger) -> Result<(), Unreadable> {
    if let Some(call) = client_call(block)? {
        let input = call.raw("input").unwrap_or("{}");
        ledger.whole_call(&call.label("toolUseId"), &call.label("name"), input);
        return Ok(());
    }
    note_server_tool(block, ledger)?;
    let slot = ledger.reserve();
    if let Some(text) = block.lossy::<String>("text")? {
        ledger.say_in(slot, &text);
        return Ok(());
    }
    let cited: Object<'_> = block.or_empty("citationsContent")?;
    for passage in cited.or_empty::<Vec<Object<'_>>>("content")? {
        ledger.say_in(slot, &passage.prose("text")?);
    }
    ledger.fill(slot, block.fields_except(&[]));
    Ok(())
}

/// The block's `toolUse`, unless the server runs that tool itself.
fn client_call<'a>(block: &Object<'a>) -> Result<Option<Object<'a>>, Unreadable> {
    let call: Option<Object<'_>> = block.get("toolUse")?;
    Ok(call.filter(|call| call.label("type") != "server_tool_use"))
}

fn note_server_tool(block: &Object<'_>, ledger: &mut Ledger) -> Result<(), Unreadable> {
    if block.has("toolResult") || (block.has("toolUse") && client_call(block)?.is_none()) {
        ledger.end_preamble();
    }
    Ok(())
}

fn index_of(event: &Object<'_>) -> Result<u64, Unreadable> {
    event.require("contentBlockIndex")
}

fn stop_of(holder: &Object<'_>) -> Stop {
    let reason = holder.label("stopReason");
    match reason.as_str() {
        "max_tokens" | "model_context_window_exceeded" => Stop::CutOff,
        "guardrail_intervened" | "content_filtered" | "refusal" => Stop::Refused(reason),
        "malformed_model_output" | "malformed_tool_use" => Stop::Malformed(reason),
        _ => Stop::Finished,
    }
}
