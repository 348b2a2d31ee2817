//! Token counts, which each API names and adds up in its own way.

use serde::{Deserialize, Serialize};

use super::Wire;
use super::read::RawObject;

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

/// One response's counts, as its API means them. `None` is a count that was not reported.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Counts {
    input: Option<u64>,
    /// What the server's own tools added to the prompt.
    tool_input: Option<u64>,
    output: Option<u64>,
    total: Option<u64>,
    cache_read: Option<u64>,
    cache_write: Option<u64>,
    reasoning: Option<u64>,
}

impl Counts {
    /// Reads an API's own object of counts.
    #[inline]
    pub(super) fn read(wire: Wire, usage: &RawObject<'_>) -> Self {
        let none = Self::default();
        match wire {
            Wire::OpenAiChat => Self {
                input: count(usage, "prompt_tokens").max(count(usage, "prompt_eval_count")),
                output: count(usage, "completion_tokens").max(count(usage, "eval_count")),
                total: count(usage, "total_tokens"),
                cache_read: count(&usage.details("prompt_tokens_details"), "cached_tokens")
                    .max(count(usage, "prompt_cache_hit_tokens")),
                cache_write: count(&usage.details("prompt_tokens_details"), "cache_write_tokens"),
                reasoning: count(&usage.details("completion_tokens_details"), "reasoning_tokens"),
                ..none
            },
            Wire::OpenAiResponses => Self {
                input: count(usage, "input_tokens"),
                output: count(usage, "output_tokens"),
                cache_read: count(&usage.details("input_tokens_details"), "cached_tokens"),
                cache_write: count(&usage.details("input_tokens_details"), "cache_write_tokens"),
                reasoning: count(&usage.details("output_tokens_details"), "reasoning_tokens"),
                ..none
            },
            Wire::Anthropic => Self {
                input: count(usage, "input_tokens"),
                output: count(usage, "output_tokens"),
                cache_read: count(usage, "cache_read_input_tokens"),
                cache_write: count(usage, "cache_creation_input_tokens"),
                reasoning: count(&usage.details("output_tokens_details"), "thinking_tokens"),
                ..none
            },
            Wire::Gemini => Self {
                input: count(usage, "promptTokenCount"),
                tool_input: count(usage, "toolUsePromptTokenCount"),
                output: count(usage, "candidatesTokenCount"),
                total: count(usage, "totalTokenCount"),
                cache_read: count(usage, "cachedContentTokenCount"),
                reasoning: count(usage, "thoughtsTokenCount"),
                ..none
            },
            Wire::GeminiInteractions => Self {
                input: count(usage, "total_input_tokens"),
                tool_input: count(usage, "total_tool_use_tokens"),
                output: count(usage, "total_output_tokens"),
                cache_read: count(usage, "total_cached_tokens"),
                reasoning: count(usage, "total_thought_tokens"),
                ..none
            },
            Wire::Bedrock => Self {
                input: count(usage, "inputTokens"),
                output: count(usage, "outputTokens"),
                cache_read: count(usage, "cacheReadInputTokens"),
                cache_write: count(usage, "cacheWriteInputTokens"),
                ..none
            },
            Wire::Mcp => none,
        }
    }

    /// Takes each count that a `later` event has.
    pub(super) fn update(&mut self, later: Self) {
        *self = Self {
            input: later.input.or(self.input),
            tool_input: later.tool_input.or(self.tool_input),
            output: later.output.or(self.output),
            total: later.total.or(self.total),
            cache_read: later.cache_read.or(self.cache_read),
            cache_write: later.cache_write.or(self.cache_write),
            reasoning: later.reasoning.or(self.reasoning),
        };
    }

    /// The counts in the terms that all APIs share, if there are any.
    pub(super) fn usage(self, wire: Wire) -> Option<Usage> {
        let sum =
            |counts: &[Option<u64>]| counts.iter().flatten().copied().fold(0, u64::saturating_add);
        let input_tokens = match wire {
            Wire::Anthropic | Wire::Bedrock => {
                sum(&[self.input, self.cache_read, self.cache_write])
            }
            _ => sum(&[self.input, self.tool_input]),
        };
        let output_tokens = match wire {
            // Some servers count reasoning in the total alone.
            Wire::OpenAiChat => {
                sum(&[self.output]).max(sum(&[self.total]).saturating_sub(input_tokens))
            }
            Wire::Gemini | Wire::GeminiInteractions => sum(&[self.output, self.reasoning]),
            _ => sum(&[self.output]),
        };
        (self != Self::default()).then(|| Usage {
            input_tokens,
            output_tokens,
            cache_read_tokens: self.cache_read.unwrap_or(0),
            cache_write_tokens: self.cache_write.unwrap_or(0),
            reasoning_tokens: self.reasoning.unwrap_or(0),
        })
    }
}

#[inline(always)]
fn count(counts: &RawObject<'_>, key: &str) -> Option<u64> {
    counts.if_fit(key)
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
