//! Plays a model on each API.

use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Calls, Compiled, Target, Tool, Toolset};

/// The targets that a model answers on.
pub(crate) fn apis() -> impl Iterator<Item = Target> {
    Target::ALL.iter().filter(|target| **target != Target::Mcp).cloned()
}

/// The tool `f`, which takes only these properties.
pub(crate) fn tool(properties: &Value, required: &[&str]) -> Tool {
    let schema = json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    });
    Tool::new("f", "Do it.", schema)
}

pub(crate) fn compile(tool: Tool, target: Target) -> Compiled {
    Toolset::from_tools([tool]).compile(target).expect("a usable tool")
}

/// `f(path?)`, which would run with no arguments at all.
pub(crate) fn lenient(target: Target) -> Compiled {
    compile(tool(&json!({"path": {"type": "string"}}), &[]), target)
}

/// The arguments of each call that may run.
pub(crate) fn runnable(calls: Calls) -> Vec<Value> {
    calls.filter_map(|call| call.arguments().ok()).collect()
}

/// Events as JSON Lines.
pub(crate) fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

/// A tool that most targets must encode, under a name that some refuse.
pub(crate) fn plan() -> Tool {
    let properties = json!({
        "title": {"type": "string"},
        "hours": {"type": "object", "additionalProperties": {"type": "integer"}},
        "span": {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}], "items": false, "minItems": 2},
        "due-by": {"type": ["string", "null"]},
    });
    tool(&properties, &["title"]).with("name", "week.plan")
}

pub(crate) fn plan_arguments() -> Value {
    json!({"title": "Zürich", "hours": {"mon": 125}, "span": [1, "fri"], "due-by": null})
}

/// The name and text of a good call of the set's first tool.
pub(crate) fn written(tools: &Compiled, arguments: &Value) -> (String, String) {
    let tool = &tools.tools()[0];
    (tool.declared_name().to_owned(), tool.encode(arguments).expect("valid arguments").to_string())
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Ending {
    #[default]
    Finished,
    CutOff,
    Refused,
}

/// Text, and then calls by name and argument text. Their ids are `c0`, `c1` and so on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    pub(crate) text: String,
    pub(crate) calls: Vec<(String, String)>,
    pub(crate) ending: Ending,
}

impl Script {
    pub(crate) fn calling<S: Into<String>>(calls: impl IntoIterator<Item = (S, S)>) -> Self {
        let calls = calls.into_iter().map(|(name, text)| (name.into(), text.into())).collect();
        Self { calls, ..Self::default() }
    }

    pub(crate) fn saying(self, text: &str) -> Self {
        Self { text: text.to_owned(), ..self }
    }

    pub(crate) fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    pub(crate) fn to<T>(&self, tools: &Compiled<T>) -> Calls<T> {
        tools.calls(&self.body(tools.target().wire())).expect("a readable response")
    }

    fn reason(&self, wire: Wire) -> &'static str {
        let reasons = match wire {
            Wire::OpenAiChat => ["stop", "length", "content_filter"],
            Wire::OpenAiResponses => ["", "max_output_tokens", "content_filter"],
            Wire::Anthropic => ["end_turn", "max_tokens", "refusal"],
            Wire::Gemini => ["STOP", "MAX_TOKENS", "SAFETY"],
            Wire::GeminiInteractions => ["completed", "incomplete", "failed"],
            _ => ["end_turn", "max_tokens", "content_filtered"],
        };
        reasons[self.ending as usize]
    }

    fn blocks(&self, wire: Wire) -> Vec<Value> {
        let calls =
            self.calls.iter().enumerate().map(|(at, (name, text))| call(wire, at, name, text));
        let text = match wire {
            Wire::OpenAiChat => return calls.collect(),
            Wire::OpenAiResponses => json!({"type": "message", "role": "assistant", "content": [
                {"type": "output_text", "text": self.text},
            ]}),
            Wire::Anthropic => json!({"type": "text", "text": self.text}),
            Wire::GeminiInteractions => {
                json!({"type": "model_output", "content": [{"type": "text", "text": self.text}]})
            }
            _ => json!({"text": self.text}),
        };
        Some(text).filter(|_| !self.text.is_empty()).into_iter().chain(calls).collect()
    }

    pub(crate) fn body(&self, wire: Wire) -> Value {
        let (blocks, reason) = (self.blocks(wire), self.reason(wire));
        match wire {
            Wire::OpenAiChat => json!({"choices": [{
                "message": {"role": "assistant", "content": self.text, "tool_calls": blocks},
                "finish_reason": reason,
            }]}),
            Wire::OpenAiResponses if reason.is_empty() => {
                json!({"object": "response", "status": "completed", "output": blocks})
            }
            Wire::OpenAiResponses => json!({
                "object": "response", "status": "incomplete", "output": blocks,
                "incomplete_details": {"reason": reason},
            }),
            Wire::Anthropic => json!({"type": "message", "content": blocks, "stop_reason": reason}),
            Wire::Gemini => json!({"candidates": [
                {"content": {"role": "model", "parts": blocks}, "finishReason": reason},
            ]}),
            Wire::GeminiInteractions => {
                let mut body = json!({"object": "interaction", "status": reason, "steps": blocks});
                if reason == "failed" {
                    body["errors"] = json!([{"code": "safety", "message": "Blocked."}]);
                }
                body
            }
            _ => json!({"output": {"message": {"content": blocks}}, "stopReason": reason}),
        }
    }

    /// The calls as events, with a character of arguments in each. Gemini sends a call whole.
    pub(crate) fn events(&self, wire: Wire) -> Vec<Value> {
        let mut events = Vec::new();
        for (at, (name, text)) in self.calls.iter().enumerate() {
            let (start, whole) = (call(wire, at, name, ""), call(wire, at, name, text));
            let chat = |call: Value| json!({"choices": [{"delta": {"tool_calls": [call]}}]});
            let item = |kind: &str, item| json!({"type": kind, "output_index": at, "item": item});
            let (opening, closing) = match wire {
                Wire::OpenAiChat => (chat(start), None),
                Wire::OpenAiResponses => (
                    item("response.output_item.added", start),
                    Some(item("response.output_item.done", whole)),
                ),
                Wire::Anthropic => (
                    json!({"type": "content_block_start", "index": at, "content_block": start}),
                    Some(json!({"type": "content_block_stop", "index": at})),
                ),
                Wire::Gemini => (json!({"candidates": [{"content": {"parts": [whole]}}]}), None),
                Wire::GeminiInteractions => (
                    json!({"event_type": "step.start", "index": at, "step": start}),
                    Some(json!({"event_type": "step.stop", "index": at})),
                ),
                _ => (
                    json!({"contentBlockStart": {"contentBlockIndex": at, "start": start}}),
                    Some(json!({"contentBlockStop": {"contentBlockIndex": at}})),
                ),
            };
            let fragment = |piece: char| match wire {
                Wire::OpenAiChat => {
                    Some(chat(json!({"index": at, "function": {"arguments": piece}})))
                }
                Wire::OpenAiResponses => Some(json!({
                    "type": "response.function_call_arguments.delta", "output_index": at, "delta": piece,
                })),
                Wire::Anthropic => Some(json!({
                    "type": "content_block_delta", "index": at,
                    "delta": {"type": "input_json_delta", "partial_json": piece},
                })),
                Wire::Gemini => None,
                Wire::GeminiInteractions => Some(json!({
                    "event_type": "step.delta", "index": at,
                    "delta": {"type": "arguments_delta", "arguments": piece},
                })),
                _ => Some(json!({"contentBlockDelta": {
                    "contentBlockIndex": at, "delta": {"toolUse": {"input": piece}},
                }})),
            };
            events.extend(
                [opening].into_iter().chain(text.chars().filter_map(fragment)).chain(closing),
            );
        }
        let reason = self.reason(wire);
        events.push(match wire {
            Wire::OpenAiChat => json!({"choices": [{"delta": {}, "finish_reason": reason}]}),
            Wire::OpenAiResponses => {
                let kind = if reason.is_empty() { "completed" } else { "incomplete" };
                json!({"type": format!("response.{kind}"), "response": self.body(wire)})
            }
            Wire::Anthropic => json!({"type": "message_delta", "delta": {"stop_reason": reason}}),
            Wire::Gemini => json!({"candidates": [{"finishReason": reason}]}),
            Wire::GeminiInteractions => {
                json!({"event_type": "interaction.completed", "interaction": self.body(wire)})
            }
            _ => json!({"messageStop": {"stopReason": reason}}),
        });
        events
    }

    pub(crate) fn stream(&self, wire: Wire) -> String {
        let frame = |event: &Value| match wire {
            Wire::Bedrock => format!("{event}\n"),
            _ => format!("data: {event}\r\n\r\n"),
        };
        self.events(wire).iter().map(frame).collect()
    }
}

fn call(wire: Wire, at: usize, name: &str, text: &str) -> Value {
    let (id, input) = (format!("c{at}"), serde_json::from_str(text).unwrap_or(json!({})));
    match wire {
        Wire::OpenAiChat => json!({
            "index": at, "id": id, "type": "function", "function": {"name": name, "arguments": text},
        }),
        Wire::OpenAiResponses => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": text})
        }
        Wire::Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": input}),
        Wire::Gemini => json!({"functionCall": {"id": id, "name": name, "args": input}}),
        Wire::GeminiInteractions => {
            json!({"type": "function_call", "id": id, "name": name, "arguments": input})
        }
        _ if text.is_empty() => json!({"toolUse": {"toolUseId": id, "name": name}}),
        _ => json!({"toolUse": {"toolUseId": id, "name": name, "input": input}}),
    }
}

/// The response in which a model would have said the first of these rendered messages.
pub(crate) fn as_response(wire: Wire, messages: &[Value]) -> Value {
    let said = &messages[0];
    let calls: Vec<_> = messages.iter().filter(|item| item["type"] == "function_call").collect();
    match wire {
        Wire::OpenAiChat => json!({"choices": [{"message": said, "finish_reason": "stop"}]}),
        Wire::OpenAiResponses => {
            json!({"object": "response", "status": "completed", "output": calls})
        }
        Wire::GeminiInteractions => json!({"status": "requires_action", "steps": calls}),
        Wire::Anthropic => {
            json!({"type": "message", "content": said["content"], "stop_reason": "tool_use"})
        }
        Wire::Gemini => json!({"candidates": [{"content": said, "finishReason": "STOP"}]}),
        _ => json!({"output": {"message": said}, "stopReason": "tool_use"}),
    }
}
