//! The entries of a list of tools that switch on something of a provider's own.

use serde_json::{Map, Value};

use super::envelope;
use crate::wire::{CACHE_POINT, Envelope, Wire};

/// The fields of Gemini's `Tool`, besides its functions. Each has a spelling in snake_case too.
const GEMINI_KEYS: [&str; 12] = [
    "codeExecution",
    "computerUse",
    "enterpriseWebSearch",
    "exaAiSearch",
    "fileSearch",
    "googleMaps",
    "googleSearch",
    "googleSearchRetrieval",
    "mcpServers",
    "parallelAiSearch",
    "retrieval",
    "urlContext",
];

/// The types that only the Interactions API has. It shares `file_search` and `tool_search`.
const INTERACTIONS_TYPES: [&str; 7] = [
    "code_execution",
    "computer_use",
    "google_maps",
    "google_search",
    "mcp_server",
    "retrieval",
    "url_context",
];

const BEDROCK_KEYS: [&str; 2] = [CACHE_POINT, "systemTool"];

/// The types of Anthropic's tools that do not end in a date.
const ANTHROPIC_TYPES: [&str; 3] =
    ["mcp_toolset", "tool_search_tool_bm25", "tool_search_tool_regex"];

const RESPONSES_TYPES: [&str; 19] = [
    "apply_patch",
    "clock",
    "code_interpreter",
    "computer",
    "computer_use_preview",
    "custom",
    "file_search",
    "image_generation",
    "local_shell",
    "mcp",
    "programmatic_tool_calling",
    "shell",
    "tool_search",
    "video_read",
    "web_search",
    "web_search_2025_08_26",
    "web_search_preview",
    "web_search_preview_2025_03_11",
    "x_search",
];

/// An entry that switches on something of a provider's own, such as a search or a cache point.
///
/// It is declared in its place to a target of the same API, and is an [`Omission`](crate::Omission)
/// for any other.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuiltInTool {
    /// Its `name`, or else its `type` or its key: `bash`, `web_search`, `cachePoint`.
    pub name: String,
    /// A JSON pointer to it in the file.
    pub pointer: String,
    /// The API that has it. `None` if none is known to.
    pub wire: Option<Wire>,
    /// The number of tools that come before it.
    pub(crate) position: usize,
    pub(crate) declaration: Value,
}

impl BuiltInTool {
    fn new(name: &str, wire: Option<Wire>, declaration: Value) -> Self {
        Self { name: name.to_owned(), pointer: String::new(), wire, position: 0, declaration }
    }

    /// One field of Gemini's `Tool`, without the nulls that an SDK writes for what is not set.
    pub(super) fn of_gemini(key: &str, mut settings: Value) -> Self {
        drop_nulls(&mut settings);
        Self::new(key, Some(Wire::Gemini), Value::from_iter([(key, settings)]))
    }

    /// The built-in tools that an entry holds. Only one of Gemini's can hold several.
    pub(super) fn all_in(entry: &Map<String, Value>) -> Vec<Self> {
        if let Some(tag) = entry.get("type").and_then(Value::as_str) {
            return Vec::from_iter(Self::typed(tag, entry));
        }
        let set = || entry.iter().filter(|(_, value)| !value.is_null());
        if entry.contains_key("name") || envelope::has_tool_key(|key| entry.contains_key(key)) {
            return Vec::new();
        }
        if let Some(key) = bedrock_key(entry) {
            return vec![Self::new(key, Some(Wire::Bedrock), entry.clone().into())];
        }
        // Under `mcpServers`, an object is a client's configuration.
        let is_geminis = |(key, value): (&String, &Value)| {
            is_gemini_key(key) && value.is_array() == key.starts_with("mcp")
        };
        if !set().any(is_geminis) {
            return Vec::new();
        }
        set().map(|(key, settings)| Self::of_gemini(key, settings.clone())).collect()
    }

    fn typed(tag: &str, entry: &Map<String, Value>) -> Option<Self> {
        let has = |key: &str| entry.get(key).is_some_and(|value| !value.is_null());
        let (name, wire) = match tag {
            // Chat Completions has its name in an inner object. The second is Moonshot's.
            "custom" if has("custom") => (entry["custom"].get("name"), Some(Wire::OpenAiChat)),
            "builtin_function" => (entry.get("function")?.get("name"), Some(Wire::OpenAiChat)),
            // Responses has both too, but with other keys.
            "file_search" if has("file_search_store_names") => {
                (None, Some(Wire::GeminiInteractions))
            }
            "tool_search" if has("name") && has("execution") => {
                (entry.get("name"), Some(Wire::GeminiInteractions))
            }
            // A client's `tool_search` and OpenRouter's tools have `parameters`, and no name.
            _ if tag != "custom"
                && !has("name")
                && !has("function")
                && wire_of_type(tag).is_some() =>
            {
                (None, wire_of_type(tag))
            }
            // A schema that has slipped out of its key, as with YAML that lacks an indent.
            _ if envelope::is_json_type(tag) => return None,
            _ if envelope::has_tool_key(has) || tag.eq_ignore_ascii_case("function") => {
                return None;
            }
            _ => (entry.get("name"), wire_of_type(tag)),
        };
        // No provider has its own tools described to it, so this is a function with an odd type.
        if wire.is_none() && has("name") && has("description") {
            return None;
        }
        Some(Self::new(name.and_then(Value::as_str).unwrap_or(tag), wire, entry.clone().into()))
    }

    /// Whether this API takes it. Two of them spell the server's search for tools alike.
    pub(crate) fn is_for(&self, wire: Wire) -> bool {
        let is_shared =
            self.declaration["type"] == "tool_search" && self.declaration["execution"] != "client";
        self.wire == Some(wire) || (is_shared && wire == Wire::GeminiInteractions)
    }

    /// A cache point gives the model nothing, so it stays wherever tools are chosen.
    pub(crate) fn is_cache_point(&self) -> bool {
        self.name == CACHE_POINT && self.wire == Some(Wire::Bedrock)
    }

    /// Whether the model calls it by its name, which no other tool may then have.
    pub(crate) fn is_named(&self) -> bool {
        self.declaration.get("name").or(self.declaration.pointer("/custom/name")).is_some()
    }
}

/// The API that has a tool of this `type`, other than a function.
pub(super) fn wire_of_type(tag: &str) -> Option<Wire> {
    let is_date = |text: &str| text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit());
    if ANTHROPIC_TYPES.contains(&tag) || tag.rsplit_once('_').is_some_and(|(_, end)| is_date(end)) {
        return Some(Wire::Anthropic);
    }
    if tag.starts_with("openrouter:") {
        return Some(Wire::OpenAiChat);
    }
    if INTERACTIONS_TYPES.contains(&tag) {
        return Some(Wire::GeminiInteractions);
    }
    RESPONSES_TYPES.contains(&tag).then_some(Wire::OpenAiResponses)
}

pub(super) fn bedrock_key(entry: &Map<String, Value>) -> Option<&'static str> {
    BEDROCK_KEYS.into_iter().find(|key| entry.get(*key).is_some_and(Value::is_object))
}

pub(super) fn is_gemini_key(key: &str) -> bool {
    let letters = key.replace('_', "");
    GEMINI_KEYS.iter().any(|known| known.eq_ignore_ascii_case(&letters))
}

/// Whether Gemini lists functions under this key.
pub(super) fn is_gemini_list(key: &str) -> bool {
    Envelope::ALL.iter().any(|envelope| envelope.wire == Wire::Gemini && envelope.holder == key)
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
