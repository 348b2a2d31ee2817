//! Calls that wait for the client, and are not for one of the set's tools.
//!
//! A reader marks those that are no function's call at all, such as a request for approval. The
//! others look like ours, and only the set can tell them apart.

use serde_json::{Value, json};

use super::assistant::{Attached, TurnPart};
use super::{Assistant, Fields, RawCall, Wire};

/// The tools that Anthropic defines and the client runs.
const CLAUDE_CLIENT_TOOLS: [&str; 5] =
    ["bash", "computer", "memory", "str_replace_based_edit_tool", "str_replace_editor"];

/// What a set knows of the names in a response.
pub(crate) trait DeclaredTools {
    /// Whether a tool is declared under `name`.
    fn has(&self, name: &str) -> bool;

    /// Whether one of the provider's own tools is.
    fn has_built_in(&self, name: &str) -> bool;

    /// Whether one of the provider's own tools has this `type`.
    fn has_built_in_type(&self, tag: &str) -> bool;

    /// Whether `name` means a tool that was defined in `namespace`.
    fn is_in_namespace(&self, name: &str, namespace: &str) -> bool;
}

impl Wire {
    pub(super) fn is_foreign(
        self,
        call: &RawCall,
        attached: &Attached,
        tools: &impl DeclaredTools,
    ) -> bool {
        let label = |key: &str| attached.fields.get(key).filter(|label: &&Value| *label != "");
        let is_claudes = || {
            (CLAUDE_CLIENT_TOOLS.contains(&&*call.name) || tools.has_built_in(&call.name))
                && !tools.has(&call.name)
        };
        match self {
            _ if call.foreign.is_some() => true,
            // A deferred tool is called with its own name as the namespace.
            Self::OpenAiResponses => label("namespace").is_some_and(|namespace| {
                let is_ours =
                    |space| space == call.name || tools.is_in_namespace(&call.name, space);
                !namespace.as_str().is_some_and(is_ours)
            }),
            Self::Anthropic => label("toolset_name").is_some() || is_claudes(),
            Self::Bedrock => label("type").is_some() || is_claudes(),
            // The actions of `computer_use` come as functions, whose names vary with the model.
            Self::GeminiInteractions => {
                (tools.has_built_in(&call.name) || tools.has_built_in_type("computer_use"))
                    && !tools.has(&call.name)
            }
            Self::OpenAiChat | Self::Gemini | Self::Mcp => false,
        }
    }

    /// A call as its API sent it.
    #[cold]
    pub(super) fn item_of(self, call: &RawCall, attached: &Attached) -> Fields {
        if let Some(item) = &call.foreign {
            return Fields::clone(item);
        }
        let input = || call.object().unwrap_or(Value::Null);
        let (kind, id_key, arguments) = match self {
            Self::Anthropic => ("tool_use", "id", ("input", input())),
            Self::Bedrock => ("tool_use", "toolUseId", ("input", input())),
            Self::GeminiInteractions => ("function_call", "id", ("arguments", input())),
            _ => ("function_call", "call_id", ("arguments", json!(call.arguments))),
        };
        let own = [("type", json!(kind)), (id_key, json!(call.id)), ("name", json!(call.name))];
        let own = own.into_iter().chain([arguments]).map(|(key, value)| (key.to_owned(), value));
        own.chain(attached.fields.clone()).collect()
    }

    /// The same as a part of a message.
    #[cold]
    pub(super) fn part_of(self, call: &RawCall, attached: &Attached) -> Fields {
        match self {
            Self::Bedrock => {
                Fields::from_iter([("toolUse".to_owned(), self.item_of(call, attached).into())])
            }
            Self::Gemini => {
                let mut function_call = json!({"name": call.name, "args": call.object()});
                if !attached.made_up_id {
                    function_call["id"] = call.id.as_str().into();
                }
                let own = ("functionCall".to_owned(), function_call);
                [own].into_iter().chain(attached.fields.clone()).collect()
            }
            _ => self.item_of(call, attached),
        }
    }
}

impl Attached {
    pub(super) fn namespace(&self) -> Option<&str> {
        self.fields.get("namespace")?.as_str()
    }
}

impl Assistant {
    /// Each call, with the namespace that it was made in.
    pub(crate) fn calls_with_namespaces(&self) -> impl Iterator<Item = (&RawCall, Option<&str>)> {
        let mut namespaces = self.parts.iter().filter_map(|part| match part {
            TurnPart::Call(attached) => Some(attached.namespace()),
            _ => None,
        });
        self.calls.iter().map(move |call| (call, namespaces.next().flatten()))
    }

    /// Marks each function's call that is not for one of `tools`.
    pub(crate) fn mark_foreign(&mut self, tools: &impl DeclaredTools) {
        let attached = self.parts.iter().filter_map(|part| match part {
            TurnPart::Call(attached) => Some(attached),
            _ => None,
        });
        for (call, attached) in self.calls.iter_mut().zip(attached) {
            if self.wire.is_foreign(call, attached, tools) {
                call.foreign = Some(self.wire.item_of(call, attached).into());
            }
        }
    }
}

/// Whether a foreign item is written and answered like a call of our own.
pub(super) fn is_function_call(item: &Fields) -> bool {
    let kind = item.get("type").and_then(Value::as_str);
    matches!(kind, Some("function_call" | "tool_use")) || item.contains_key("toolUseId")
}

/// What an item asks for, as the arguments of the call that stands for it on another API.
pub(super) fn as_arguments(item: &Fields) -> Value {
    let is_envelope = |key: &str| matches!(key, "type" | "id" | "call_id" | "name" | "status");
    let content = item.iter().filter(|(key, _)| !is_envelope(key));
    content.map(|(key, value)| (key.clone(), value.clone())).collect()
}
