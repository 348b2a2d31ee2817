//! Reads Converse's output, and its events as an SDK hands them over.

use serde_json::{Value, json};

use crate::util::SpareMap;
use crate::wire::read::{
    EventReader, Failure, RawObject, Reservation, SplitPairs, StopReason, TurnBuilder, Unreadable,
    camel_case, extend_list, merge,
};
use crate::wire::{Fields, ResponseError};

/// The content blocks that are under way, by index.
#[derive(Debug, Default)]
pub(crate) struct BedrockReader {
    open: SpareMap<u64, BedrockBlock>,
    thoughts: SplitPairs,
}

/// A content block that has begun.
#[derive(Debug)]
enum BedrockBlock {
    /// `input` is what the call began with, which stands if no fragment comes.
    Call { index: usize, input: String },
    /// `fields` is the sum of the block's start and its deltas, without the visible text.
    Other { slot: Reservation, fields: Fields },
}

impl EventReader for BedrockReader {
    fn read(&mut self, event: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Failure> {
        let event = event.camel_cased();
        if event.has("output") || event.has("stopReason") {
            if !turn.is_blank() {
                return Err(ResponseError::SeveralResponses.into());
            }
            let message = event.camel_cased_child("output")?.or_empty("message")?;
            turn.read_entries(&message, "content", |block, turn| {
                read_whole_block(&block.camel_cased(), turn)
            })?;
            turn.note_usage(&event.details("usage").camel_cased());
            read_stop(&event, turn);
            return Ok(());
        }
        let is_event = |key: &&str| {
            key.starts_with("contentBlock")
                || matches!(*key, "messageStart" | "messageStop" | "metadata")
        };
        if let Some(kind) = event.keys().find(is_event) {
            self.read_event(kind, &event.camel_cased_child(kind)?, turn)?;
        }
        Ok(())
    }
}

impl BedrockReader {
    fn read_event(
        &mut self,
        kind: &str,
        event: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Failure> {
        let index = || event.require::<u64>("contentBlockIndex");
        match kind {
            "messageStart" => {
                self.open.clear();
                turn.begin_response(event)?;
            }
            "contentBlockStart" => {
                let start = event.camel_cased_child("start")?;
                self.open.insert(index()?, BedrockBlock::begin(&start, turn)?);
            }
            "contentBlockDelta" => {
                let delta: RawObject<'_> = event.require("delta")?;
                self.read_delta(index()?, &delta.camel_cased(), turn)?;
            }
            "contentBlockStop" => {
                if let Some(block) = self.open.remove(&index()?) {
                    block.end(turn);
                }
            }
            "messageStop" => read_stop(event, turn),
            "metadata" => turn.note_usage(&event.details("usage").camel_cased()),
            _ => {}
        }
        Ok(())
    }

    fn read_delta(
        &mut self,
        at: u64,
        delta: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        if let Some(fragment) = delta.get::<RawObject<'_>>("toolUse")?
            && !self.open.get(&at).is_some_and(BedrockBlock::takes_input)
        {
            turn.orphan_fragment(fragment.json_text("input")?);
            return Ok(());
        }
        // Text and reasoning have no start.
        let unstarted = || BedrockBlock::Other { slot: turn.reserve(), fields: Fields::new() };
        match self.open.entry(at).or_insert_with(unstarted) {
            BedrockBlock::Call { index, .. } => {
                let fragment: RawObject<'_> = delta.require("toolUse")?;
                fragment.refuse_stray_arguments(fragment.raw("input"))?;
                turn.append(*index, fragment.json_text("input")?);
            }
            BedrockBlock::Other { slot, fields } => {
                let text = turn.fragment(delta, "text")?;
                turn.push_text_in(*slot, text);
                if let Some(citation) = delta.value("citation")? {
                    extend_list(fields, "citations", vec![citation]);
                }
                if let Some(Value::Array(content)) = delta.value("toolResult")? {
                    extend_list(fields, "content", content);
                }
                let mut growing = delta.fields(|key| key == "toolUse");
                if let Some(reasoning) = delta.get("reasoningContent")? {
                    let thought = self.thoughts.fields(&reasoning, |_| true)?;
                    turn.show_reasoning(thought.get("text").and_then(Value::as_str));
                    growing.insert("reasoningContent".to_owned(), thought.into());
                }
                merge(fields, growing, &["text", "input"]);
            }
        }
        Ok(())
    }
}

impl BedrockBlock {
    fn begin(start: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<Self, Unreadable> {
        let call = start.get("toolUse")?.as_ref().map(RawObject::camel_cased);
        if let Some(call) = call.filter(|call| call.label("type") != "server_tool_use") {
            let input = call.arguments("input")?.to_owned();
            let index = turn.start_call(call.label("toolUseId"), call.label("name"), "");
            // Any other type than a plain call's makes the call foreign.
            turn.attach(index, &call, |key| key == "type" && call.label(key) != "tool_use");
            return Ok(Self::Call { index, input });
        }
        if start.has("toolUse") || start.has("toolResult") {
            turn.note_result(start.camel_cased_child("toolResult")?.label("toolUseId"));
            turn.end_preamble();
        }
        Ok(Self::Other { slot: turn.reserve(), fields: start.to_fields() })
    }

    fn takes_input(&self) -> bool {
        match self {
            Self::Call { .. } => true,
            Self::Other { fields, .. } => fields.contains_key("toolUse"),
        }
    }

    fn end(self, turn: &mut TurnBuilder) {
        match self {
            Self::Call { index, input } => turn.close_or(index, input),
            Self::Other { slot, fields } => {
                if turn.is_intact(slot)
                    && let Some(Value::Object(block)) =
                        as_in_a_body(in_camel_case(fields), turn.text_in(slot))
                {
                    turn.fill(slot, block);
                }
            }
        }
    }
}

/// A streamed block in the shape that a body, and so a request, gives it. Plain text needs none.
fn as_in_a_body(mut sum: Fields, text: &str) -> Option<Value> {
    if let Some(Value::Object(mut reasoning)) = sum.remove("reasoningContent") {
        if reasoning.contains_key("redactedContent") {
            return Some(json!({"reasoningContent": reasoning}));
        }
        reasoning.entry("text").or_insert_with(|| "".into());
        return Some(json!({"reasoningContent": {"reasoningText": reasoning}}));
    }
    if let Some(Value::Object(mut call)) = sum.remove("toolUse") {
        let input = call.get("input").and_then(Value::as_str).filter(|input| !input.is_empty());
        let input = crate::json::parse_document(input.unwrap_or("{}")).ok()?;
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

fn read_whole_block(block: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Unreadable> {
    let (slot, fields) = match BedrockBlock::begin(block, turn)? {
        BedrockBlock::Other { slot, fields } => (slot, fields),
        call @ BedrockBlock::Call { .. } => {
            call.end(turn);
            return Ok(());
        }
    };
    if block.has("text") {
        turn.push_text_in(slot, block.prose("text")?);
        return Ok(());
    }
    let cited: RawObject<'_> = block.or_empty("citationsContent")?;
    for passage in cited.or_empty::<&[RawObject<'_>]>("content")? {
        turn.push_text_in(slot, passage.prose("text")?);
    }
    turn.fill(slot, in_camel_case(fields));
    Ok(())
}

/// A block from an SDK's dump in the API's spelling. The keys of arguments and data are not the API's.
fn in_camel_case(block: Fields) -> Fields {
    fn respell(value: Value) -> Value {
        match value {
            Value::Object(members) => in_camel_case(members).into(),
            Value::Array(items) => items.into_iter().map(respell).collect(),
            scalar => scalar,
        }
    }
    let member = |(key, value): (String, Value)| match key.as_str() {
        "input" | "json" => (key, value),
        _ => (camel_case(&key), respell(value)),
    };
    block.into_iter().map(member).collect()
}

fn read_stop(holder: &RawObject<'_>, turn: &mut TurnBuilder) {
    let reason = holder.reason("stopReason");
    turn.stop(match reason {
        word if let Some(listed) = turn.stop_reasons.get(word) => listed,
        "end_turn" | "stop_sequence" => StopReason::Finished,
        "tool_use" => StopReason::ToolUse,
        "max_tokens" | "model_context_window_exceeded" => StopReason::OutOfTokens,
        "guardrail_intervened" | "content_filtered" | "refusal" => {
            StopReason::Refused(reason.to_owned())
        }
        "malformed_model_output" | "malformed_tool_use" => StopReason::Malformed(reason.to_owned()),
        _ => StopReason::Interrupted(reason.to_owned()),
    });
}
