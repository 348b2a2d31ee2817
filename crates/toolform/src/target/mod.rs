//! Where tools are declared to, and the rules that hold there.
//!
//! The rules are data: a TOML file for each target. Unless their [source](Source::live) says so,
//! they come from providers' documents and SDKs and from recorded traffic, not from live calls. When
//! a provider changes them, [`Target::from_toml`] lets you follow at once.

mod accepted;
mod api;
mod dialect;
mod facts;
mod file;
mod item_bounds;
mod measure;
mod names;
mod objection;

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

pub use self::api::Capability;
pub(crate) use self::dialect::OPENAPI_FIELDS;
pub use self::dialect::{Dialect, Spelling};
pub use self::facts::{Fact, Feature, Limit, Section, Source, Support};
pub(crate) use self::item_bounds::ItemBounds;
pub(crate) use self::measure::{Cost, Size, characters};
pub use self::names::NameRule;
pub(crate) use self::names::legal_names;
pub(crate) use self::objection::{Objection, Placement};
use crate::util::text;
pub use crate::wire::Wire;

macro_rules! targets {
    ($(#[doc = $doc:literal] $variant:ident = $name:literal,)*) => {
        /// A provider's API in one of its modes: a [`Dialect`] of JSON Schema and a [`Wire`] format.
        ///
        /// A strict target declares each tool strict if it can, and otherwise in the plain dialect,
        /// with a note that says why. Parse a target from its name, such as `openai-chat-strict`.
        #[derive(Debug, Clone, PartialEq)]
        #[non_exhaustive]
        pub enum Target {
            $(#[doc = $doc] $variant,)*
            /// A target of your own, from [`Target::from_toml`].
            #[non_exhaustive]
            Custom(Arc<Dialect>),
        }

        impl Target {
            /// The built-in targets.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name.
            pub fn name(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Custom(dialect) => &dialect.name,
                }
            }

            /// Its rules.
            pub fn dialect(&self) -> &Dialect {
                match self {
                    $(Self::$variant => {
                        static DIALECT: LazyLock<Dialect> = LazyLock::new(|| {
                            let text = include_str!(concat!("../../targets/", $name, ".toml"));
                            file::read(text).expect("a test reads every built-in target")
                        });
                        &DIALECT
                    })*
                    Self::Custom(dialect) => dialect,
                }
            }
        }
    };
}

targets! {
    /// OpenAI Chat Completions, and servers that follow it.
    OpenAiChat = "openai-chat",
    /// OpenAI Chat Completions, with strict function calling.
    OpenAiChatStrict = "openai-chat-strict",
    /// OpenAI Responses.
    OpenAiResponses = "openai-responses",
    /// OpenAI Responses, with strict function calling.
    OpenAiResponsesStrict = "openai-responses-strict",
    /// Anthropic Messages.
    Anthropic = "anthropic",
    /// Anthropic Messages, with strict tool use.
    AnthropicStrict = "anthropic-strict",
    /// The Gemini API and Vertex, with JSON Schema in `parametersJsonSchema`.
    Gemini = "gemini",
    /// The Gemini API and Vertex, with the OpenAPI subset in `parameters`.
    GeminiOpenApi = "gemini-openapi",
    /// Gemini's Interactions API.
    GeminiInteractions = "gemini-interactions",
    /// AWS Bedrock Converse.
    Bedrock = "bedrock",
    /// AWS Bedrock Converse, with strict tool use.
    BedrockStrict = "bedrock-strict",
    /// AWS Bedrock Converse, with Amazon's Nova models.
    BedrockNova = "bedrock-nova",
    /// MCP's `tools/list`.
    Mcp = "mcp",
    /// xAI's Chat Completions, where tools are always enforced.
    Xai = "xai",
    /// DeepSeek's Chat Completions.
    DeepSeek = "deepseek",
    /// DeepSeek's beta endpoint, where every tool must be strict.
    DeepSeekStrict = "deepseek-strict",
    /// Moonshot's Kimi.
    Moonshot = "moonshot",
    /// Mistral's Chat Completions.
    Mistral = "mistral",
    /// Groq's Chat Completions.
    Groq = "groq",
    /// vLLM's OpenAI-compatible server.
    Vllm = "vllm",
    /// Ollama's OpenAI-compatible endpoint.
    Ollama = "ollama",
    /// llama.cpp's server, which compiles the tools to a grammar.
    LlamaCpp = "llama-cpp",
}

impl Target {
    /// The targets that a check covers unless it is given others. A new built-in target does not
    /// join them, so that it cannot fail a check that passed.
    pub const MAIN: &[Self] = &[
        Self::OpenAiChat,
        Self::OpenAiChatStrict,
        Self::OpenAiResponses,
        Self::OpenAiResponsesStrict,
        Self::Anthropic,
        Self::AnthropicStrict,
        Self::Gemini,
        Self::GeminiOpenApi,
        Self::Bedrock,
        Self::BedrockStrict,
        Self::Mcp,
        Self::Xai,
        Self::DeepSeekStrict,
        Self::Moonshot,
        Self::Ollama,
    ];

    /// The built-in targets that a word stands for: `all`, `main`, or the name of one.
    ///
    /// # Errors
    ///
    /// If it is none of those.
    pub fn group(word: &str) -> Result<&'static [Self], TargetError> {
        match word {
            "all" => Ok(Self::ALL),
            "main" => Ok(Self::MAIN),
            name => Self::named(name).map(std::slice::from_ref),
        }
    }

    /// Reads a target file, which may extend a built-in target.
    ///
    /// ```
    /// use toolform::Target;
    /// use toolform::target::Support;
    ///
    /// let target = Target::from_toml(r#"
    ///     name = "fine-tuned"
    ///     extends = "openai-chat-strict"
    ///     keywords.pattern = "refused"
    /// "#)?;
    /// assert_eq!(target.dialect().keyword("pattern"), Support::Refused);
    /// # Ok::<(), toolform::target::TargetError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text is not such a file, or its rules leave no way to declare a tool.
    pub fn from_toml(text: &str) -> Result<Self, TargetError> {
        file::read(text).map(|dialect| Self::Custom(Arc::new(dialect)))
    }

    /// The API whose envelopes it uses.
    pub fn wire(&self) -> Wire {
        self.dialect().wire
    }

    fn named(name: &str) -> Result<&'static Self, TargetError> {
        let names = || Self::ALL.iter().map(Self::name);
        Self::ALL.iter().find(|target| target.name() == name).ok_or_else(|| {
            let lower = name.to_lowercase();
            let has_each_word =
                |known: &&str| lower.split(['-', '_', ' ']).all(|word| known.contains(word));
            let help = match text::nearest(name, names()).or_else(|| names().find(has_each_word)) {
                Some(near) => format!("did you mean {}?", text::quote(near)),
                None => format!("choose {}", text::join(names(), "or")),
            };
            TargetError(format!("there is no target {}; {help}", text::quote(name)))
        })
    }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(name: &str) -> Result<Self, TargetError> {
        Self::named(name).cloned()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no target's, or a mistake in a target file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TargetError(String);
