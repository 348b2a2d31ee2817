//! The keys of a tool that only some APIs know, and each API's spelling of them.

use serde_json::Value;

use super::{Fields, Wire};

pub(crate) const EXAMPLES: &str = "input_examples";
const CALLERS: &str = "allowed_callers";
pub(super) const CACHE: &str = "cache_control";
const DEFERRED: &str = "defer_loading";
/// What the model is shown of a deferred tool.
const SUMMARY: &str = "short_description";

/// The keys that mean something to some provider.
pub(crate) const PROVIDER_KEYS: [&str; 8] =
    [EXAMPLES, CALLERS, CACHE, DEFERRED, SUMMARY, "eager_input_streaming", "async", "behavior"];

/// Keys of a tool's `_meta` that begin so are toolform's own, and are never declared.
const OWN_META_PREFIX: &str = "toolform/";

/// Anthropic names the version of the tool that runs the code, where OpenAI says `programmatic`.
const CODE_EXECUTION: &str = "code_execution_20260120";

/// Who may call a tool.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Callers {
    /// The model itself.
    pub(crate) direct: bool,
    /// Code that the model has written.
    pub(crate) code: bool,
}

impl Callers {
    /// `None` if the tool's list of callers is not understood.
    pub(crate) fn of(tool: &Fields) -> Option<Self> {
        let Some(listed) = tool.get(CALLERS).filter(|listed| !listed.is_null()) else {
            return Some(Self { direct: true, code: false });
        };
        let mut callers = Self { direct: false, code: false };
        for caller in listed.as_array().filter(|listed| !listed.is_empty())? {
            match caller.as_str()? {
                "direct" => callers.direct = true,
                name if name == "programmatic" || name.starts_with("code_execution_") => {
                    callers.code = true
                }
                _ => return None,
            }
        }
        Some(callers)
    }
}

pub(super) fn is_deferred(tool: &Fields) -> bool {
    tool.get(DEFERRED) == Some(&Value::Bool(true))
}

impl Wire {
    pub(crate) fn has_callers(self) -> bool {
        matches!(self, Self::Anthropic | Self::OpenAiResponses)
    }

    /// Whether examples have a key of their own. MCP keeps any key that it does not know.
    pub(crate) fn has_examples(self) -> bool {
        matches!(self, Self::Anthropic | Self::Mcp)
    }

    /// Whether the tool can be strict. Anthropic refuses that for one that code may call.
    pub(crate) fn allows_strict(self, tool: &Fields) -> bool {
        self != Self::Anthropic || Callers::of(tool).is_none_or(|callers| !callers.code)
    }

    /// The keys to declare beside the name, the description, the schemas and the examples. Then the
    /// keys that would have meant something to a provider and are lost, each with the reason.
    pub(crate) fn further_fields(self, tool: &Fields) -> (Fields, Vec<(&str, &'static str)>) {
        let (mut fields, mut dropped) = (Fields::new(), Vec::new());
        for (key, value) in tool {
            let declared = match (self, key.as_str()) {
                (_, "name" | "description" | "inputSchema" | "outputSchema" | EXAMPLES) => None,
                (Self::Mcp, "_meta") => without_own_keys(value),
                (Self::Mcp, _) => Some(value.clone()),
                _ if value.is_null() => None,
                _ if (key == CACHE && !value.is_object())
                    || (key == SUMMARY && !value.is_string())
                    || (key == DEFERRED && !value.is_boolean()) =>
                {
                    dropped.push((key.as_str(), "its value is of the wrong type"));
                    None
                }
                (Self::Anthropic, CACHE) if is_deferred(tool) => {
                    dropped.push((CACHE, "a deferred tool cannot be cached"));
                    None
                }
                (Self::Anthropic | Self::OpenAiResponses, CALLERS) => Some(self.callers(value)),
                (Self::Anthropic, CACHE | DEFERRED | "eager_input_streaming")
                | (Self::OpenAiResponses, DEFERRED | "async")
                | (Self::GeminiInteractions, DEFERRED | SUMMARY) => Some(value.clone()),
                // It becomes an entry of its own.
                (Self::Bedrock, CACHE) => None,
                (_, key) if PROVIDER_KEYS.contains(&key) => {
                    dropped.push((key, "this API has no place for it"));
                    None
                }
                _ => None,
            };
            if let Some(declared) = declared {
                fields.insert(key.clone(), declared);
            }
        }
        (fields, dropped)
    }

    fn callers(self, listed: &Value) -> Value {
        let mut callers = Vec::new();
        for name in listed.as_array().into_iter().flatten().filter_map(Value::as_str) {
            let name = match (self, name) {
                (_, "direct") => name,
                (Self::Anthropic, "programmatic") => CODE_EXECUTION,
                (Self::Anthropic, _) => name,
                _ => "programmatic",
            };
            if !callers.contains(&name) {
                callers.push(name);
            }
        }
        callers.into()
    }
}

/// `None` if it had only toolform's own keys.
fn without_own_keys(meta: &Value) -> Option<Value> {
    let mut kept = meta.clone();
    if let Value::Object(members) = &mut kept
        && !members.is_empty()
    {
        members.retain(|key, _| !key.starts_with(OWN_META_PREFIX));
        if members.is_empty() {
            return None;
        }
    }
    Some(kept)
}
