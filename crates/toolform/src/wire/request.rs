//! The fields of a request that ask for an answer, and steer it.

use serde_json::{Value, json};

use super::{Fields, Wire, interactions};

/// Whether the model may, must or must not call a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolChoice<'a> {
    /// The model decides.
    Auto,
    /// The model decides, and Gemini holds its calls to their schemas. Elsewhere it is
    /// [`Auto`](Self::Auto), and a strict target does that.
    Validated,
    /// No tool.
    None,
    /// At least one tool.
    Required,
    /// The tool with this name.
    Tool(&'a str),
}

/// A schema that the model's answer must follow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AnswerFormat<'a> {
    /// The schema's name, where the API has a place for one.
    pub(crate) name: &'a str,
    /// What the answer is for. It may be empty.
    pub(crate) description: &'a str,
    /// The schema, already in the target's dialect.
    pub(crate) schema: &'a Value,
    /// OpenAI's `strict` flag.
    pub(crate) strict: bool,
    /// Whether the schema is in Gemini's OpenAPI dialect.
    pub(crate) openapi: bool,
}

impl Wire {
    /// A message of text from the user.
    pub(crate) fn user_message(self, text: &str) -> Value {
        match self {
            Self::OpenAiChat | Self::OpenAiResponses | Self::Anthropic => {
                json!({"role": "user", "content": text})
            }
            Self::Gemini => json!({"role": "user", "parts": [{"text": text}]}),
            Self::GeminiInteractions => interactions::text_step("user_input", text),
            Self::Bedrock => json!({"role": "user", "content": [{"text": text}]}),
            Self::Mcp => json!({"role": "user", "content": {"type": "text", "text": text}}),
        }
    }

    /// The value of `tool_choice` (Gemini: `toolConfig`; Bedrock: `toolConfig.toolChoice`), if
    /// the API can spell this choice.
    pub(crate) fn tool_choice(self, choice: ToolChoice<'_>) -> Option<Value> {
        use ToolChoice::{Auto, Required, Tool, Validated};

        let calling = |config| json!({"functionCallingConfig": config});
        Some(match (self, choice) {
            (Self::OpenAiChat | Self::OpenAiResponses, Auto | Validated) => json!("auto"),
            (Self::OpenAiChat | Self::OpenAiResponses, ToolChoice::None) => json!("none"),
            (Self::OpenAiChat | Self::OpenAiResponses, Required) => json!("required"),
            (Self::OpenAiChat, Tool(name)) => {
                json!({"type": "function", "function": {"name": name}})
            }
            (Self::OpenAiResponses, Tool(name)) => json!({"type": "function", "name": name}),

            (Self::Anthropic, Auto | Validated) => json!({"type": "auto"}),
            (Self::Anthropic, ToolChoice::None) => json!({"type": "none"}),
            (Self::Anthropic, Required) => json!({"type": "any"}),
            (Self::Anthropic, Tool(name)) => json!({"type": "tool", "name": name}),

            (Self::Gemini, Auto) => calling(json!({"mode": "AUTO"})),
            (Self::Gemini, Validated) => calling(json!({"mode": "VALIDATED"})),
            (Self::Gemini, ToolChoice::None) => calling(json!({"mode": "NONE"})),
            (Self::Gemini, Required) => calling(json!({"mode": "ANY"})),
            (Self::Gemini, Tool(name)) => {
                calling(json!({"mode": "ANY", "allowedFunctionNames": [name]}))
            }

            (Self::GeminiInteractions, Auto) => json!("auto"),
            (Self::GeminiInteractions, Validated) => json!("validated"),
            (Self::GeminiInteractions, ToolChoice::None) => json!("none"),
            (Self::GeminiInteractions, Required) => json!("any"),
            (Self::GeminiInteractions, Tool(name)) => {
                json!({"allowed_tools": {"mode": "any", "tools": [name]}})
            }

            (Self::Bedrock, Auto | Validated) => json!({"auto": {}}),
            (Self::Bedrock, Required) => json!({"any": {}}),
            (Self::Bedrock, Tool(name)) => json!({"tool": {"name": name}}),

            (Self::Bedrock, ToolChoice::None) | (Self::Mcp, _) => return None,
        })
    }

    /// The fields of a request with this `tool_choice` and at most one call in its response, if
    /// the API can ask for that.
    pub(crate) fn one_call_at_a_time(self, mut choice: Value) -> Option<Fields> {
        let mut fields = Fields::new();
        match self {
            Self::OpenAiChat | Self::OpenAiResponses => {
                fields.insert("parallel_tool_calls".to_owned(), false.into());
            }
            // The choice of no tool has no such key.
            Self::Anthropic if choice["type"] == "none" => {}
            Self::Anthropic => choice["disable_parallel_tool_use"] = true.into(),
            Self::Gemini | Self::GeminiInteractions | Self::Bedrock | Self::Mcp => return None,
        }
        fields.insert("tool_choice".to_owned(), choice);
        Some(fields)
    }

    /// Whether a format has a place for its description outside the schema.
    pub(crate) fn describes_formats(self) -> bool {
        !matches!(self, Self::Anthropic | Self::Gemini | Self::GeminiInteractions)
    }

    /// An object to merge into the request's body, if the API has structured output.
    pub(crate) fn response_format(self, format: &AnswerFormat<'_>) -> Option<Value> {
        let AnswerFormat { name, schema, strict, .. } = *format;
        let described = |mut definition: Value| {
            if !format.description.is_empty() {
                definition["description"] = format.description.into();
            }
            definition
        };
        Some(match self {
            Self::OpenAiChat => json!({"response_format": {
                "type": "json_schema",
                "json_schema": described(json!({"name": name, "strict": strict, "schema": schema})),
            }}),
            Self::OpenAiResponses => json!({"text": {"format": described(
                json!({"type": "json_schema", "name": name, "strict": strict, "schema": schema})
            )}}),
            Self::Anthropic => {
                json!({"output_config": {"format": {"type": "json_schema", "schema": schema}}})
            }
            Self::Gemini => {
                let field = if format.openapi { "responseSchema" } else { "responseJsonSchema" };
                json!({"generationConfig": {"responseMimeType": "application/json", field: schema}})
            }
            Self::GeminiInteractions => json!({"response_format":
                {"type": "text", "mime_type": "application/json", "schema": schema},
            }),
            Self::Bedrock => {
                let definition = described(json!({"name": name, "schema": schema.to_string()}));
                json!({"outputConfig": {"textFormat": {
                    "type": "json_schema",
                    "structure": {"jsonSchema": definition},
                }}})
            }
            Self::Mcp => return None,
        })
    }
}
