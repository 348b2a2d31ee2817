//! Spells one turn as each API would stream it.

use serde_json::{Value, json};

use crate::wire::Wire;

/// A turn: some text, then a call of `f0`, `f1`, ... for each of the arguments.
#[derive(Clone, Debug)]
pub(super) struct Script {
    pub(super) text: String,
    pub(super) arguments: Vec<Value>,
    /// How many characters a fragment of arguments holds.
    pub(super) fragment: usize,
    pub(super) is_cut_off: bool,
}

impl Script {
    pub(super) fn two_calls() -> Self {
        Self {
            text: "Une minute…".into(),
            arguments: vec![json!({"city": "Zürich"}), json!({"days": [1, 2]})],
            fragment: 5,
            is_cut_off: false,
        }
    }

    pub(super) fn events(&self, wire: Wire) -> Vec<Value> {
        let mut events = opening(wire, &self.text);
        for (number, arguments) in self.arguments.iter().enumerate() {
            let chars: Vec<_> = arguments.to_string().chars().collect();
            let fragments: Vec<_> = chars.chunks(self.fragment).map(String::from_iter).collect();
            events.extend(call(wire, number, arguments, &fragments));
        }
        let ending = ending(wire, self.is_cut_off).to_string();
        let without_calls = ending
            .replace("tool_use", "end_turn")
            .replace("tool_calls", "stop")
            .replace("requires_action", "completed");
        let ending = if self.arguments.is_empty() { without_calls } else { ending };
        events.push(serde_json::from_str(&ending).unwrap());
        events
    }
}

fn opening(wire: Wire, text: &str) -> Vec<Value> {
    match wire {
        Wire::OpenAiChat => vec![chat_delta(&json!({"role": "assistant", "content": text}))],
        Wire::OpenAiResponses => {
            vec![json!({"type": "response.output_text.delta", "output_index": 0, "delta": text})]
        }
        Wire::Anthropic => anthropic_block(
            0,
            &json!({"type": "text", "text": ""}),
            [json!({"type": "text_delta", "text": text})],
        ),
        Wire::Gemini => vec![gemini_chunk(&json!([{"text": text}]))],
        Wire::GeminiInteractions => step_events(
            0,
            &json!({"type": "model_output"}),
            [json!({"type": "text", "text": text})],
        ),
        _ => bedrock_block(0, None, [json!({"text": text})]),
    }
}

fn call(wire: Wire, number: usize, arguments: &Value, fragments: &[String]) -> Vec<Value> {
    let (id, name, at) = (format!("id{number}"), format!("f{number}"), number + 1);
    let fragments = fragments.iter();
    match wire {
        Wire::OpenAiChat => {
            let start = json!({"index": number, "id": id, "function": {"name": name}});
            let rest =
                fragments.map(|text| json!({"index": number, "function": {"arguments": text}}));
            let entries = [start].into_iter().chain(rest);
            entries.map(|entry| chat_delta(&json!({"tool_calls": [entry]}))).collect()
        }
        Wire::OpenAiResponses => {
            let item = |kind: &str, arguments: String| {
                json!({"type": kind, "output_index": at, "item": {
                    "type": "function_call", "call_id": id, "name": name, "arguments": arguments,
                }})
            };
            let mut events = vec![item("response.output_item.added", String::new())];
            events.extend(fragments.map(|text| {
                let kind = "response.function_call_arguments.delta";
                json!({"type": kind, "output_index": at, "delta": text})
            }));
            events.push(item("response.output_item.done", arguments.to_string()));
            events
        }
        Wire::Anthropic => anthropic_block(
            at,
            &json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            fragments.map(|text| json!({"type": "input_json_delta", "partial_json": text})),
        ),
        Wire::Gemini => {
            vec![gemini_chunk(
                &json!([{"functionCall": {"id": id, "name": name, "args": arguments}}]),
            )]
        }
        Wire::GeminiInteractions => step_events(
            at,
            &json!({"type": "function_call", "id": id, "name": name, "arguments": {}}),
            fragments.map(|text| json!({"type": "arguments_delta", "arguments": text})),
        ),
        _ => bedrock_block(
            at,
            Some(json!({"toolUse": {"toolUseId": id, "name": name}})),
            fragments.map(|text| json!({"toolUse": {"input": text}})),
        ),
    }
}

pub(super) fn ending(wire: Wire, is_cut_off: bool) -> Value {
    let either = |finished, cut_off| if is_cut_off { cut_off } else { finished };
    match wire {
        Wire::OpenAiChat => json!({"choices": [{"finish_reason": either("tool_calls", "length")}]}),
        Wire::OpenAiResponses if is_cut_off => json!({
            "type": "response.incomplete",
            "response": {"incomplete_details": {"reason": "max_output_tokens"}},
        }),
        Wire::OpenAiResponses => json!({"type": "response.completed"}),
        Wire::Anthropic => {
            let reason = either("tool_use", "max_tokens");
            json!({"type": "message_delta", "delta": {"stop_reason": reason}})
        }
        Wire::Gemini => json!({"candidates": [{"finishReason": either("STOP", "MAX_TOKENS")}]}),
        Wire::GeminiInteractions => completed(either("requires_action", "incomplete")),
        _ => json!({"messageStop": {"stopReason": either("tool_use", "max_tokens")}}),
    }
}

pub(super) fn chat_delta(delta: &Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

pub(super) fn gemini_chunk(parts: &Value) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": parts}}], "responseId": "r"})
}

pub(super) fn gemini_body(parts: &Value) -> Value {
    let mut body = gemini_chunk(parts);
    body["candidates"][0]["finishReason"] = "STOP".into();
    body
}

pub(super) fn anthropic_block(
    at: usize,
    block: &Value,
    deltas: impl IntoIterator<Item = Value>,
) -> Vec<Value> {
    let mut events =
        vec![json!({"type": "content_block_start", "index": at, "content_block": block})];
    for delta in deltas {
        events.push(json!({"type": "content_block_delta", "index": at, "delta": delta}));
    }
    events.push(json!({"type": "content_block_stop", "index": at}));
    events
}

pub(super) fn step_events(
    at: usize,
    step: &Value,
    deltas: impl IntoIterator<Item = Value>,
) -> Vec<Value> {
    let mut events = vec![json!({"event_type": "step.start", "index": at, "step": step})];
    for delta in deltas {
        events.push(json!({"event_type": "step.delta", "index": at, "delta": delta}));
    }
    events.push(json!({"event_type": "step.stop", "index": at}));
    events
}

pub(super) fn completed(status: &str) -> Value {
    json!({"event_type": "interaction.completed", "interaction": {"status": status}})
}

pub(super) fn bedrock_block(
    at: usize,
    start: Option<Value>,
    deltas: impl IntoIterator<Item = Value>,
) -> Vec<Value> {
    let start =
        start.map(|start| json!({"contentBlockStart": {"contentBlockIndex": at, "start": start}}));
    let deltas = (deltas.into_iter())
        .map(|delta| json!({"contentBlockDelta": {"contentBlockIndex": at, "delta": delta}}));
    let stop = json!({"contentBlockStop": {"contentBlockIndex": at}});
    start.into_iter().chain(deltas).chain([stop]).collect()
}
