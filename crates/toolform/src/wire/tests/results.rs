//! Each kind of result, at each API.

use serde_json::{Value, json};

use super::{APIS, answer, body};
use crate::wire::{Content, Wire};

/// The one result at each of [`APIS`], without its address.
fn results(content: &[Content], is_error: bool) -> Value {
    let turn = body(Wire::Mcp, &json!({"name": "f"}));
    let result = |wire| {
        let messages = answer(wire, &turn, content, is_error);
        let mut result = match wire {
            Wire::Anthropic => &messages[1]["content"][0],
            Wire::Gemini => &messages[1]["parts"][0]["functionResponse"],
            Wire::Bedrock => &messages[1]["content"][0]["toolResult"],
            _ => &messages[1],
        }
        .clone();
        let address =
            ["role", "type", "name", "tool_call_id", "call_id", "tool_use_id", "toolUseId"];
        result.as_object_mut().unwrap().retain(|key, _| !address.contains(&key.as_str()));
        result
    };
    APIS.map(result).into()
}

fn image(media_type: &str) -> Content {
    Content::Image { media_type: media_type.into(), data: "UElD".into() }
}

#[test]
fn a_list_is_wrapped_or_sent_as_text() {
    let expected = json!([
        {"content": "[1]"},
        {"output": "[1]"},
        {"content": "[1]"},
        {"response": {"output": [1]}},
        {"content": [{"text": "[1]"}]},
        {"result": "[1]"},
    ]);
    assert_eq!(results(&[Content::Data(json!([1]))], false), expected);
}

#[test]
fn an_error_is_flagged_or_said() {
    let expected = json!([
        {"content": "Error: No."},
        {"output": "Error: No."},
        {"content": "No.", "is_error": true},
        {"response": {"error": "No."}},
        {"content": [{"text": "No."}], "status": "error"},
        {"result": "No.", "is_error": true},
    ]);
    assert_eq!(results(&[Content::Text("No.".into())], true), expected);
}

#[test]
fn an_image_stays_an_image_beside_the_data() {
    let source = json!({"type": "base64", "media_type": "image/png", "data": "UElD"});
    let expected = json!([
        {"content": "{}\n[image left out: image/png]"},
        {"output": [
            {"type": "input_text", "text": "{}"},
            {"type": "input_image", "image_url": "data:image/png;base64,UElD"},
        ]},
        {"content": [{"type": "text", "text": "{}"}, {"type": "image", "source": source}]},
        {
            "response": {"output": {}},
            "parts": [{"inlineData": {"mimeType": "image/png", "data": "UElD"}}],
        },
        {"content": [{"json": {}}, {"image": {"format": "png", "source": {"bytes": "UElD"}}}]},
        {"result": [
            {"type": "text", "text": "{}"},
            {"type": "image", "mime_type": "image/png", "data": "UElD"},
        ]},
    ]);
    assert_eq!(results(&[Content::Data(json!({})), image("image/png")], false), expected);
}

#[test]
fn an_image_that_would_be_refused_becomes_a_note() {
    for (media_type, is_error) in [("image/tiff", false), ("image/png", true)] {
        let text = results(&[image(media_type)], is_error).to_string();
        assert_eq!((text.matches("left out").count(), text.contains("UElD")), (APIS.len(), false));
    }
}

#[test]
fn blank_text_is_not_sent_where_it_is_refused() {
    let results = results(&[Content::Text(" ".into())], false);
    assert_eq!(results[2], json!({"content": "[no output]"}));
    assert_eq!(results[4], json!({"content": [{"text": "[no output]"}]}));
}

#[test]
fn gemini_gets_a_reference_as_a_string() {
    let data = json!([{"a": {"$ref": "#"}}]);
    assert_eq!(
        results(&[Content::Data(data.clone())], false)[3]["response"]["output"],
        data.to_string()
    );
}
