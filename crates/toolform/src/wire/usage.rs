//! Token counts, which each API names and adds up in its own way.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Wire;
use super::assistant::Fields;

/// The tokens that a response cost, counted alike for every API. What was not reported is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// The whole prompt, its cached parts included.
    pub input_tokens: u64,
    /// All that the model wrote, its reasoning included.
    pub output_tokens: u64,
    /// The part of the input that was read from a cache.
    pub cache_read_tokens: u64,
    /// The part of the input that was written to a cache.
    pub cache_write_tokens: u64,
    /// The part of the output that was reasoning.
    pub reasoning_tokens: u64,
}

impl Usage {
    /// Reads an API's own object of counts.
    pub(super) fn read(wire: Wire, counts: Fields) -> Self {
        let counts = Value::from(counts);
        let count = |pointer: &str| counts.pointer(pointer).and_then(Value::as_u64).unwrap_or(0);
        let sum =
            |pointers: &[&str]| pointers.iter().copied().map(count).fold(0, u64::saturating_add);
        match wire {
            Wire::OpenAiChat => {
                let input_tokens = sum(&["/prompt_tokens", "/prompt_eval_count"]);
                // Some servers count reasoning in the total alone.
                let rest = count("/total_tokens").saturating_sub(input_tokens);
                Self {
                    input_tokens,
                    output_tokens: sum(&["/completion_tokens", "/eval_count"]).max(rest),
                    cache_read_tokens: count("/prompt_tokens_details/cached_tokens")
                        .max(count("/prompt_cache_hit_tokens")),
                    cache_write_tokens: count("/prompt_tokens_details/cache_write_tokens"),
                    reasoning_tokens: count("/completion_tokens_details/reasoning_tokens"),
                }
            }
            Wire::OpenAiResponses => Self {
                input_tokens: count("/input_tokens"),
                output_tokens: count("/output_tokens"),
                cache_read_tokens: count("/input_tokens_details/cached_tokens"),
                cache_write_tokens: count("/input_tokens_details/cache_write_tokens"),
                reasoning_tokens: count("/output_tokens_details/reasoning_tokens"),
            },
            Wire::Anthropic => {
                let (read, written) = ("/cache_read_input_tokens", "/cache_creation_input_tokens");
                Self {
                    input_tokens: sum(&["/input_tokens", read, written]),
                    output_tokens: count("/output_tokens"),
                    cache_read_tokens: count(read),
                    cache_write_tokens: count(written),
                    reasoning_tokens: count("/output_tokens_details/thinking_tokens"),
                }
            }
            Wire::Gemini => Self {
                input_tokens: sum(&["/promptTokenCount", "/toolUsePromptTokenCount"]),
                output_tokens: sum(&["/candidatesTokenCount", "/thoughtsTokenCount"]),
                cache_read_tokens: count("/cachedContentTokenCount"),
                cache_write_tokens: 0,
                reasoning_tokens: count("/thoughtsTokenCount"),
            },
            Wire::GeminiInteractions => Self {
                input_tokens: sum(&["/total_input_tokens", "/total_tool_use_tokens"]),
                output_tokens: sum(&["/total_output_tokens", "/total_thought_tokens"]),
                cache_read_tokens: count("/total_cached_tokens"),
                cache_write_tokens: 0,
                reasoning_tokens: count("/total_thought_tokens"),
            },
            Wire::Bedrock => {
                let (read, written) = ("/cacheReadInputTokens", "/cacheWriteInputTokens");
                Self {
                    input_tokens: sum(&["/inputTokens", read, written]),
                    output_tokens: count("/outputTokens"),
                    cache_read_tokens: count(read),
                    cache_write_tokens: count(written),
                    reasoning_tokens: 0,
                }
            }
            Wire::Mcp => Self::default(),
        }
    }
}

/// Adds up the cost of several responses.
impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cache_read_tokens: self.cache_read_tokens.saturating_add(other.cache_read_tokens),
            cache_write_tokens: self.cache_write_tokens.saturating_add(other.cache_write_tokens),
            reasoning_tokens: self.reasoning_tokens.saturating_add(other.reasoning_tokens),
        }
    }
}
