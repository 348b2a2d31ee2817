//! The finish reasons of OpenAI and of the servers that copy it.

use crate::wire::read::{RawObject, StopReason};
use crate::wire::{ResponseError, Stop, StopReasons};

/// Why a choice ended, if it says. A gateway may say `tool_calls` for a call that was cut off, and
/// keep the truth in `native_finish_reason`, so the worse of the two holds.
pub(super) fn stop_reason(
    choice: &RawObject<'_>,
    own: &StopReasons,
) -> Result<Option<StopReason>, ResponseError> {
    let said = |key| Some(choice.reason(key)).filter(|reason| !reason.is_empty());
    let given = said("finish_reason").or_else(|| said("done_reason"));
    let native = said("native_finish_reason");
    if given.iter().chain(&native).any(|reason| reason.eq_ignore_ascii_case("error")) {
        return Err(ResponseError::provider("the model stopped with an error", None));
    }
    let given = given.map(|word| own.get(word).unwrap_or_else(|| meaning(word)));
    let native = native.map(|word| own.get(word).unwrap_or_else(|| native_meaning(word)));
    Ok(given.into_iter().chain(native).reduce(StopReason::worse))
}

impl Stop {
    /// What a stop reason means where only the word is known, as behind a framework. It may be any
    /// API's, in any case. One that is not listed as good is never [`Finished`](Self::Finished).
    pub fn of_reason(reason: &str) -> Self {
        match &*reason.to_ascii_lowercase() {
            "completed" | "complete" | "tool_call" => Self::Finished,
            _ => meaning(reason).into(),
        }
    }
}

fn meaning(reason: &str) -> StopReason {
    match reason.to_ascii_lowercase().as_str() {
        "stop" | "stop_sequence" | "end_turn" | "eos" | "eos_token" => StopReason::Finished,
        "tool_calls" | "tool_use" | "function_call" => StopReason::ToolUse,
        "pause_turn" => StopReason::Paused,
        "length" | "model_length" | "max_tokens" | "max_output_tokens" => StopReason::OutOfTokens,
        "content_filter" | "refusal" | "sensitive" | "safety" | "recitation"
        | "prohibited_content" => StopReason::Refused(reason.to_owned()),
        // Gemini's compatible endpoint passes its own reason on, behind a prefix.
        other if other.contains("malformed") || other.contains("unexpected_tool_call") => {
            StopReason::Malformed(reason.to_owned())
        }
        _ => StopReason::Interrupted(reason.to_owned()),
    }
}

/// Behind a gateway there may also be OpenAI's Responses, or Cohere.
fn native_meaning(reason: &str) -> StopReason {
    match reason {
        "completed" | "COMPLETE" => StopReason::Finished,
        "TOOL_CALL" => StopReason::ToolUse,
        _ => meaning(reason),
    }
}
