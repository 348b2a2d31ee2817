//! The keys under which each API holds the parts of a tool. Reading and declaring both go by this table.

use super::Wire;

/// How one API writes a tool in a request. All of them have `name` and `description`.
///
/// ```
/// use toolform::{Envelope, target::Wire};
///
/// // {"toolSpec": {"name": ..., "inputSchema": {"json": SCHEMA}}}
/// let bedrock = Envelope::of(Wire::Bedrock, false);
/// assert_eq!(bedrock.wrapper, Some("toolSpec"));
/// assert_eq!((bedrock.input, bedrock.schema_wrapper), ("inputSchema", Some("json")));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Envelope {
    /// The API.
    pub wire: Wire,
    /// The key that holds the list of tools, or an object with that list under `tools`.
    pub holder: &'static str,
    /// The value of a tool's `type`, if it has that key.
    pub tag: Option<&'static str>,
    /// The key of an inner object that holds all but the `type`.
    pub wrapper: Option<&'static str>,
    /// The key of the input schema.
    pub input: &'static str,
    /// The key of the output schema, if the API has a place for one.
    pub output: Option<&'static str>,
    /// The key of an inner object that holds a schema.
    pub schema_wrapper: Option<&'static str>,
}

impl Envelope {
    const CHAT: Self = Self {
        tag: Some("function"),
        wrapper: Some("function"),
        ..Self::flat(Wire::OpenAiChat, "tools", "parameters", None)
    };
    const RESPONSES: Self = Self {
        tag: Some("function"),
        ..Self::flat(Wire::OpenAiResponses, "tools", "parameters", Some("output_schema"))
    };
    /// The older list of Chat Completions. It is read, and never declared.
    const FUNCTIONS: Self = Self::flat(Wire::OpenAiChat, "functions", "parameters", None);
    const ANTHROPIC: Self = Self::flat(Wire::Anthropic, "tools", "input_schema", None);
    pub(crate) const MCP: Self =
        Self::flat(Wire::Mcp, "result", "inputSchema", Some("outputSchema"));
    const BEDROCK: Self = Self {
        wrapper: Some("toolSpec"),
        schema_wrapper: Some("json"),
        ..Self::flat(Wire::Bedrock, "toolConfig", "inputSchema", None)
    };
    const GEMINI: Self = Self::flat(
        Wire::Gemini,
        "functionDeclarations",
        "parametersJsonSchema",
        Some("responseJsonSchema"),
    );
    const GEMINI_OPENAPI: Self =
        Self { input: "parameters", output: Some("response"), ..Self::GEMINI };
    /// As Google's SDK for Python writes it. It is read, and never declared.
    const GEMINI_SNAKE_CASE: Self = Self::flat(
        Wire::Gemini,
        "function_declarations",
        "parameters_json_schema",
        Some("response_json_schema"),
    );

    const INTERACTIONS: Self =
        Self { wire: Wire::GeminiInteractions, output: None, ..Self::RESPONSES };

    /// Every envelope that a [`ToolsFile`](crate::ToolsFile) reads.
    pub const ALL: &[Self] = &[
        Self::CHAT,
        Self::RESPONSES,
        Self::ANTHROPIC,
        Self::MCP,
        Self::BEDROCK,
        Self::GEMINI,
        Self::GEMINI_OPENAPI,
        Self::GEMINI_SNAKE_CASE,
        Self::FUNCTIONS,
        Self::INTERACTIONS,
    ];

    const fn flat(
        wire: Wire,
        holder: &'static str,
        input: &'static str,
        output: Option<&'static str>,
    ) -> Self {
        Self { wire, holder, tag: None, wrapper: None, input, output, schema_wrapper: None }
    }

    /// The one that tools are declared in. Gemini has a second, for schemas in its `openapi` dialect.
    pub fn of(wire: Wire, openapi: bool) -> Self {
        match wire {
            Wire::OpenAiChat => Self::CHAT,
            Wire::OpenAiResponses => Self::RESPONSES,
            Wire::Anthropic => Self::ANTHROPIC,
            Wire::Gemini if openapi => Self::GEMINI_OPENAPI,
            Wire::Gemini => Self::GEMINI,
            Wire::GeminiInteractions => Self::INTERACTIONS,
            Wire::Bedrock => Self::BEDROCK,
            Wire::Mcp => Self::MCP,
        }
    }

    /// The [`holder`](Self::holder) of each of [`ALL`](Self::ALL).
    pub fn holders() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|envelope| envelope.holder)
    }
}
