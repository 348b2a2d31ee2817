//! The `agent` example on each API: a bad call, its feedback, and the corrected call.

#[expect(dead_code, reason = "the tests stand in for `main`")]
#[path = "../../agent.rs"]
mod example;

use serde_json::{Value, json};
use toolform::Target;
use toolform::target::Wire;

use self::example::{Api, converse};
use crate::mock::{Mock, calling, saying};

/// Where an API's requests hold each thing. The pointers after `history` lead into one result.
struct Layout {
    path: &'static str,
    key: (&'static str, &'static str),
    tool_name: &'static str,
    history: &'static str,
    id: &'static str,
    error: &'static str,
    result: &'static str,
}

fn api(target: Target, mock: &Mock) -> Api {
    Api { target, base_url: mock.url(), model: "m".to_owned(), key: "k".to_owned() }
}

fn corrects_a_bad_call(target: Target, levels: fn(u32) -> Value, layout: &Layout) {
    let wire = target.wire();
    let mock = Mock::answering([
        calling(wire, "bad", "set_lamps", &json!({"levels": levels(300)})),
        calling(wire, "good", "set_lamps", &json!({"levels": levels(30)})),
        saying(wire, "Dimmed."),
    ]);
    assert_eq!(converse(&api(target, &mock), "Dim the hall.").expect("an answer"), "Dimmed.");

    let requests = mock.requests();
    assert_eq!(requests.len(), 3);
    for (turn, request) in requests.iter().enumerate() {
        assert_eq!(request.path, layout.path);
        assert_eq!(request.headers[layout.key.0], layout.key.1);
        assert_eq!(request.body.pointer(layout.tool_name), Some(&json!("set_lamps")));
        assert_eq!(request.body[layout.history].as_array().map(Vec::len), Some(1 + 2 * turn));
    }
    let history = &requests[2].body[layout.history];
    let text = |message: usize, pointer: &str| match history[message].pointer(pointer) {
        Some(Value::String(text)) => text.clone(),
        other => json!(other).to_string(),
    };
    assert!(history[0].to_string().contains("Dim the hall."));
    assert_eq!([text(2, layout.id), text(4, layout.id)], ["bad", "good"]);
    let feedback = text(2, layout.error);
    assert!(["levels", "255", "got 300"].iter().all(|word| feedback.contains(word)), "{feedback}");
    assert_eq!(text(4, layout.result), r#"{"hall":30,"kitchen":0}"#);
}

fn map(level: u32) -> Value {
    json!({"hall": level})
}

fn entries(level: u32) -> Value {
    json!([{"key": "hall", "value": level}])
}

#[test]
fn openai_chat() {
    let layout = Layout {
        path: "/chat/completions",
        key: ("authorization", "Bearer k"),
        tool_name: "/tools/1/function/name",
        history: "messages",
        id: "/tool_call_id",
        error: "/content",
        result: "/content",
    };
    corrects_a_bad_call(Target::OpenAiChat, map, &layout);
    corrects_a_bad_call(Target::OpenAiChatStrict, entries, &layout);
}

#[test]
fn openai_responses() {
    let layout = Layout {
        path: "/responses",
        key: ("authorization", "Bearer k"),
        tool_name: "/tools/1/name",
        history: "input",
        id: "/call_id",
        error: "/output",
        result: "/output",
    };
    corrects_a_bad_call(Target::OpenAiResponses, map, &layout);
    corrects_a_bad_call(Target::OpenAiResponsesStrict, entries, &layout);
}

#[test]
fn anthropic() {
    let layout = Layout {
        path: "/messages",
        key: ("x-api-key", "k"),
        tool_name: "/tools/1/name",
        history: "messages",
        id: "/content/0/tool_use_id",
        error: "/content/0/content",
        result: "/content/0/content",
    };
    corrects_a_bad_call(Target::Anthropic, map, &layout);
    corrects_a_bad_call(Target::AnthropicStrict, entries, &layout);
}

#[test]
fn gemini() {
    let layout = Layout {
        path: "/models/m:generateContent",
        key: ("x-goog-api-key", "k"),
        tool_name: "/tools/0/functionDeclarations/1/name",
        history: "contents",
        id: "/parts/0/functionResponse/id",
        error: "/parts/0/functionResponse/response/error",
        result: "/parts/0/functionResponse/response/output",
    };
    corrects_a_bad_call(Target::Gemini, map, &layout);
    corrects_a_bad_call(Target::GeminiOpenApi, entries, &layout);
}

#[test]
fn gemini_interactions() {
    let layout = Layout {
        path: "/interactions",
        key: ("x-goog-api-key", "k"),
        tool_name: "/tools/1/name",
        history: "input",
        id: "/call_id",
        error: "/result",
        result: "/result",
    };
    corrects_a_bad_call(Target::GeminiInteractions, map, &layout);
}

#[test]
fn bedrock() {
    let layout = Layout {
        path: "/model/m/converse",
        key: ("authorization", "Bearer k"),
        tool_name: "/toolConfig/tools/1/toolSpec/name",
        history: "messages",
        id: "/content/0/toolResult/toolUseId",
        error: "/content/0/toolResult/content/0/text",
        result: "/content/0/toolResult/content/0/json",
    };
    corrects_a_bad_call(Target::Bedrock, map, &layout);
    corrects_a_bad_call(Target::BedrockStrict, entries, &layout);
}

#[test]
fn a_providers_error_is_reported_in_its_words() {
    let body = json!({"error": {"message": "The key is wrong.", "code": "invalid_api_key"}});
    let mock = Mock::start(vec![(401, body.to_string())]);
    assert_eq!(
        converse(&api(Target::OpenAiChat, &mock), "Hello.").unwrap_err().to_string(),
        "the provider reported an error (invalid_api_key): The key is wrong."
    );
}

#[test]
fn a_model_that_never_answers_is_stopped() {
    let mock = Mock::answering(vec![calling(Wire::Anthropic, "c", "read_lamps", &json!({})); 11]);
    let error = converse(&api(Target::Anthropic, &mock), "Hello.").unwrap_err();
    assert_eq!(error.to_string(), "the model gave no answer in 10 turns");
}
