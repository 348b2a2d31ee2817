//! Token counts mean the same on every API.

use serde_json::json;
use toolform::Target;

use crate::model::{Script, lenient, lines};

#[test]
fn the_input_includes_the_cache_and_the_output_includes_reasoning() {
    for (target, key, counts, reasoning) in [
        (
            Target::OpenAiChat,
            "usage",
            json!({
                "prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60},
                "completion_tokens": 20, "completion_tokens_details": {"reasoning_tokens": 5},
            }),
            5,
        ),
        (
            Target::OpenAiResponses,
            "usage",
            json!({
                "input_tokens": 100, "input_tokens_details": {"cached_tokens": 60},
                "output_tokens": 20, "output_tokens_details": {"reasoning_tokens": 5},
            }),
            5,
        ),
        (
            Target::Anthropic,
            "usage",
            json!({"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 20}),
            0,
        ),
        (
            Target::Bedrock,
            "usage",
            json!({"inputTokens": 40, "cacheReadInputTokens": 60, "outputTokens": 20}),
            0,
        ),
        (
            Target::Gemini,
            "usageMetadata",
            json!({"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 15, "thoughtsTokenCount": 5}),
            5,
        ),
        (
            Target::GeminiInteractions,
            "usage",
            json!({"total_input_tokens": 90, "total_tool_use_tokens": 10, "total_cached_tokens": 60, "total_output_tokens": 15, "total_thought_tokens": 5}),
            5,
        ),
    ] {
        let mut body = Script::default().saying("Hi.").body(target.wire());
        let tools = lenient(target);
        assert_eq!(tools.calls(&body).unwrap().usage(), None);
        body[key] = counts;
        let usage = tools.calls(&body).unwrap().usage().unwrap();
        let counts = [
            usage.input_tokens,
            usage.cache_read_tokens,
            usage.output_tokens,
            usage.reasoning_tokens,
        ];
        assert_eq!(counts, [100, 60, 20, reasoning], "{}", tools.target());
    }
}

#[test]
fn a_streams_counts_are_running_totals() {
    let stream = lines(&[
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 7}}),
    ]);
    let usage = lenient(Target::Anthropic).calls(&stream).unwrap().usage().unwrap();
    assert_eq!((usage.input_tokens, usage.output_tokens), (9, 7));
}
