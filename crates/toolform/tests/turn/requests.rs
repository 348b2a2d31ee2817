//! Structured output, tool choice and the user's messages.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Compiled, ErrorKind, Target, ToolChoice, Toolset};

use crate::model::{Ending, Script, apis, compile, plan};

/// The votes so far.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Tally {
    votes: BTreeMap<String, u8>,
    note: Option<String>,
}

/// The targets that can be asked for a structured answer.
fn with_answers() -> impl Iterator<Item = Target> {
    let without = [Target::DeepSeek, Target::DeepSeekStrict, Target::BedrockNova];
    apis().filter(move |target| !without.contains(target))
}

fn answering(target: Target) -> Compiled {
    Toolset::new().answering::<Tally>().compile(target).expect("a usable format")
}

fn answer(tools: &Compiled, text: &str, ending: Ending) -> Result<Tally, ErrorKind> {
    let calls = Script::default().saying(text).ending(ending).to(tools);
    calls.answer().map(|decoded| decoded.value).map_err(|error| error.kind())
}

#[test]
fn the_format_is_where_each_api_wants_it() {
    for target in with_answers() {
        let place = match target.wire() {
            Wire::OpenAiChat => "/response_format/json_schema/schema",
            Wire::OpenAiResponses => "/text/format/schema",
            Wire::Anthropic => "/output_config/format/schema",
            Wire::Gemini if target == Target::Gemini => "/generationConfig/responseJsonSchema",
            Wire::Gemini => "/generationConfig/responseSchema",
            Wire::GeminiInteractions => "/response_format/schema",
            _ => "/outputConfig/textFormat/structure/jsonSchema/schema",
        };
        let fragment = json!(answering(target).response_format());
        assert!(fragment.pointer(place).unwrap().to_string().contains("votes"), "{fragment}");
        assert!(fragment.to_string().contains("The votes so far."), "{fragment}");
    }
    assert_eq!(compile(plan(), Target::Anthropic).response_format(), None);
}

#[test]
fn an_answer_is_decoded_and_its_failures_stay_apart() {
    for tools in with_answers().map(answering) {
        let tally = Tally { votes: [("a".to_owned(), 77)].into(), note: None };
        let format = tools.answer_format().unwrap();
        let text = format.encode(&json!({"votes": {"a": 77}})).unwrap().to_string();
        let fenced = format!("```json\n{text}\n```");
        assert_eq!(answer(&tools, &text, Ending::Finished).as_ref(), Ok(&tally));
        assert_eq!(answer(&tools, &fenced, Ending::Finished), Ok(tally));
        for (text, ending, kind) in [
            (text.as_str(), Ending::CutOff, ErrorKind::CutOff),
            (&text, Ending::Refused, ErrorKind::Refused),
            (&text.replace("77", "777"), Ending::Finished, ErrorKind::Invalid),
            ("Sorry.", Ending::Finished, ErrorKind::Syntax),
            ("", Ending::Finished, ErrorKind::Syntax),
        ] {
            assert_eq!(answer(&tools, text, ending), Err(kind), "{text} on {tools:?}");
        }
    }
}

#[test]
fn a_refusal_keeps_the_models_words() {
    let message = json!({"role": "assistant", "content": null, "refusal": "I cannot."});
    let body = json!({"choices": [{"message": message, "finish_reason": "stop"}]});
    let error = answering(Target::OpenAiChatStrict).calls(&body).unwrap().answer::<Tally>();
    assert_eq!(error.unwrap_err().to_string(), "The answer was refused: I cannot.");
}

#[test]
fn an_answer_need_not_be_an_object() {
    for target in with_answers() {
        let tools = Toolset::<Value>::new().answering::<Vec<u8>>().compile(target).unwrap();
        let text = tools.answer_format().unwrap().encode(&json!([1, 2])).unwrap().to_string();
        assert_eq!(tools.decode_answer::<Vec<u8>>(&text).unwrap().value, [1, 2]);
    }
}

#[test]
fn tool_choice_in_each_spelling() {
    let gemini = |config: Value| json!({"functionCallingConfig": config});
    for tools in apis().map(|target| compile(plan(), target)) {
        let name = tools.tools()[0].declared_name();
        let unforced = [Target::DeepSeek, Target::DeepSeekStrict, Target::Moonshot];
        let expected = match tools.target().wire() {
            _ if unforced.contains(tools.target()) => json!(["auto", "none", null, null]),
            _ if *tools.target() == Target::Ollama => json!(["auto", null, null, null]),
            _ if *tools.target() == Target::LlamaCpp => json!(["auto", "none", "required", null]),
            Wire::OpenAiChat => {
                json!(["auto", "none", "required", {"type": "function", "function": {"name": name}}])
            }
            Wire::OpenAiResponses => {
                json!(["auto", "none", "required", {"type": "function", "name": name}])
            }
            Wire::Anthropic => json!([
                {"type": "auto"}, {"type": "none"}, {"type": "any"}, {"type": "tool", "name": name},
            ]),
            Wire::Gemini => json!([
                gemini(json!({"mode": "AUTO"})),
                gemini(json!({"mode": "NONE"})),
                gemini(json!({"mode": "ANY"})),
                gemini(json!({"mode": "ANY", "allowedFunctionNames": [name]})),
            ]),
            Wire::GeminiInteractions => {
                json!(["auto", "none", "any", {"allowed_tools": {"mode": "any", "tools": [name]}}])
            }
            _ => json!([{"auto": {}}, null, {"any": {}}, {"tool": {"name": name}}]),
        };
        let choices = [
            ToolChoice::Auto,
            ToolChoice::None,
            ToolChoice::Required,
            ToolChoice::Tool("week.plan"),
        ];
        assert_eq!(json!(choices.map(|choice| tools.tool_choice(choice).ok())), expected);
        let error = tools.tool_choice(ToolChoice::Tool("week.plam")).unwrap_err();
        assert!(error.to_string().contains("week.plan"), "{error}");
    }
}

#[test]
fn a_users_message_in_each_spelling() {
    for (target, expected) in [
        (Target::OpenAiResponses, json!({"role": "user", "content": "Hi."})),
        (Target::Gemini, json!({"role": "user", "parts": [{"text": "Hi."}]})),
        (Target::Bedrock, json!({"role": "user", "content": [{"text": "Hi."}]})),
    ] {
        assert_eq!(compile(plan(), target).user_message("Hi."), expected);
    }
}
