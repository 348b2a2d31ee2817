//! Results on their way to the model.

use serde_json::{Value, json};
use toolform::{Content, IntoOutput, Output, Part, Target, Tool, Toolset};

use crate::model::{Script, apis, compile, tool};

fn returning(schema: Value) -> Tool {
    tool(&json!({}), &[]).with_output_schema(schema)
}

fn count_hives() -> Tool {
    returning(tool(&json!({"hives": {"type": "integer"}}), &["hives"]).input_schema().clone())
}

/// What the reply holds, and the message that carries it.
fn reply(tool: Tool, target: Target, output: impl IntoOutput) -> (Output, Value) {
    let tools = compile(tool, target);
    let reply = Script::calling([("f", "{}")]).to(&tools).next().expect("a call").reply(output);
    (reply.output().clone(), tools.messages([reply]).pop().expect("a result"))
}

/// Every API is told that the tool ran, and sees `named` but never `hidden`.
#[track_caller]
fn is_withheld(tool: &Tool, output: &Output, named: &str, hidden: &str) {
    for target in apis() {
        let (output, message) = reply(tool.clone(), target, output.clone());
        let message = message.to_string();
        assert!(output.is_error() && message.contains("The tool did run"), "{message}");
        assert!(message.contains(named) && !message.contains(hidden), "{message}");
    }
}

#[test]
fn structured_content_missing() {
    let result = json!({"content": [{"type": "text", "text": "There are four."}]});
    is_withheld(&count_hives(), &Output::from_mcp(&result), "structuredContent", "four");
}

#[test]
fn skipped_field_still_required() {
    let properties = json!({"tag": {"type": "string"}, "pests": {"type": "array"}});
    let inspect = returning(json!({"properties": properties, "required": ["tag", "pests"]}));
    is_withheld(&inspect, &Output::data(json!({"tag": "h1"})), "pests", "h1");
}

#[test]
fn extra_output_fields() {
    let output = Output::data(json!({"hives": 4, "swarms": 777}));
    is_withheld(&count_hives(), &output, "swarms", "777");
}

#[test]
fn an_invalid_value_is_not_quoted() {
    let output = Output::data(json!({"hives": "hunter2"})).with(Content::Text("hunter2".into()));
    is_withheld(&count_hives(), &output, "hives", "hunter2");
}

#[test]
fn a_result_is_never_repaired() {
    is_withheld(&count_hives(), &Output::data(json!({"hives": "777"})), "hives", "777");
}

#[test]
fn a_result_past_a_limit_is_withheld() {
    let any = tool(&json!({}), &[]);
    is_withheld(&any, &Output::text("z".repeat(toolform::limits::VALUE_BYTES + 1)), "16 MiB", "zz");
    let deep = (0..200).fold(json!("zz"), |inner, _| json!([inner]));
    is_withheld(&any, &Output::default().with(Content::Data(deep.clone())), "128", "zz");
    is_withheld(&any, &Output::data(deep), "128", "zz");
}

#[test]
fn an_error_is_not_held_to_the_output_schema() {
    let result = json!({"content": [{"type": "text", "text": "No bees."}], "isError": true});
    let (output, message) = reply(count_hives(), Target::Anthropic, Output::from_mcp(&result));
    assert_eq!(output, Output::error("No bees."));
    assert_eq!(message["content"][0]["is_error"], true);
}

#[test]
fn dangling_output_ref() {
    let queen = returning(json!({"properties": {"mother": {"$ref": "#/$defs/Queen"}}}));
    for target in apis() {
        let set = Toolset::from_tools([queen.clone(), count_hives().with("name", "g")]);
        let tools = set.compile(target).unwrap();
        let mut notes = tools.tools()[0].notes().iter();
        assert!(notes.any(|note| note.part == Part::Output && note.message.contains("Queen")));
        assert!(tools.decode("f", "{}").is_ok() && tools.decode("g", "{}").is_ok());
    }
}

#[test]
fn non_object_structured_content() {
    let hive = json!({"type": "object", "required": ["tag"]});
    let list = json!({"type": "array", "items": {"$ref": "#/$defs/Hive"}, "$defs": {"Hive": hive}});
    let output = Output::from_mcp(&json!({"content": [], "structuredContent": [{"tag": "h1"}]}));
    let (_, message) = reply(returning(list), Target::Bedrock, output);
    assert_eq!(
        message["content"][0]["toolResult"]["content"],
        json!([{"text": r#"[{"tag":"h1"}]"#}])
    );
}

#[test]
fn gemini_result_not_object() {
    for value in [json!(["h1", "h2"]), json!("h1")] {
        let (_, message) = reply(tool(&json!({}), &[]), Target::Gemini, &value);
        assert_eq!(message["parts"][0]["functionResponse"]["response"], json!({"output": value}));
    }
}

#[test]
fn media_lost_or_stringified() {
    let gif = "R0lGODlhAQABAAAAACw=";
    let output = Output::from_mcp(&json!({
        "content": [
            {"type": "text", "text": "{\"hives\": 4}"},
            {"type": "image", "mimeType": "image/gif", "data": gif},
        ],
        "structuredContent": {"hives": 4},
    }));
    assert_eq!(output, Output::data(json!({"hives": 4})).with_image("image/gif", gif));
    let message = |target| reply(count_hives(), target, output.clone()).1;
    assert_eq!(
        message(Target::Anthropic)["content"][0]["content"],
        json!([
            {"type": "text", "text": r#"{"hives":4}"#},
            {"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": gif}},
        ])
    );
    assert_eq!(message(Target::OpenAiResponses)["output"][1]["type"], "input_image");
    assert_eq!(
        message(Target::Bedrock)["content"][0]["toolResult"]["content"][1]["image"]["format"],
        "gif"
    );
    assert_eq!(
        message(Target::OpenAiChat)["content"],
        "{\"hives\":4}\n[image left out: image/gif]"
    );
}

#[test]
fn structured_only_result() {
    let output = Output::from_mcp(&json!({"content": [], "structuredContent": {"hives": 4}}));
    assert_eq!(reply(count_hives(), Target::OpenAiChat, output).1["content"], r#"{"hives":4}"#);
}

#[test]
fn a_string_is_sent_without_quotes() {
    assert_eq!(reply(tool(&json!({}), &[]), Target::OpenAiChat, "a\"b").1["content"], "a\"b");
}

#[test]
fn an_mcp_results_other_blocks_become_text() {
    let link = json!({"type": "resource_link", "uri": "file:///a"});
    let output = Output::from_mcp(&json!({"content": [
        {"type": "resource", "resource": {"uri": "file:///a", "text": "A."}},
        {"type": "audio", "mimeType": "audio/wav", "data": "UklGRg=="},
        link,
    ]}));
    let texts = ["A.", "[left out: audio/wav]", &link.to_string()];
    assert_eq!(output.content(), texts.map(|text| Content::Text(text.to_owned())));
}

#[test]
fn what_is_not_a_final_mcp_result_is_an_error() {
    for result in [json!(null), json!({}), json!({"resultType": "input_required", "content": []})] {
        assert!(Output::from_mcp(&result).is_error(), "{result}");
    }
}
