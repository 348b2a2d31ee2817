use serde_json::json;

use super::APIS;
use crate::wire::{AnswerFormat, ToolChoice, Wire};

#[test]
fn a_forced_tool_in_each_spelling() {
    let expected = json!([
        {"type": "function", "function": {"name": "f"}},
        {"type": "function", "name": "f"},
        {"type": "tool", "name": "f"},
        {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["f"]}},
        {"tool": {"name": "f"}},
        {"allowed_tools": {"mode": "any", "tools": ["f"]}},
    ]);
    assert_eq!(json!(APIS.map(|wire| wire.tool_choice(ToolChoice::Tool("f")))), expected);
}

#[test]
fn some_choices_have_no_spelling() {
    for choice in [ToolChoice::Auto, ToolChoice::None, ToolChoice::Required] {
        assert_eq!(Wire::Mcp.tool_choice(choice), None);
        for wire in APIS {
            let is_missing = (wire, choice) == (Wire::Bedrock, ToolChoice::None);
            assert_eq!(wire.tool_choice(choice).is_none(), is_missing);
        }
    }
}

#[test]
fn a_response_format_in_each_spelling() {
    let schema = &json!({});
    let format = AnswerFormat { name: "n", description: "d", schema, strict: true, openapi: false };
    let named = json!({"name": "n", "description": "d", "strict": true, "schema": {}});
    let structure = json!({"jsonSchema": {"name": "n", "description": "d", "schema": "{}"}});
    let mut typed = named.clone();
    typed["type"] = json!("json_schema");
    let expected = json!([
        {"response_format": {"type": "json_schema", "json_schema": named}},
        {"text": {"format": typed}},
        {"output_config": {"format": {"type": "json_schema", "schema": {}}}},
        {"generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": {}}},
        {"outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}}},
        {"response_format": {"type": "text", "mime_type": "application/json", "schema": {}}},
    ]);
    assert_eq!(json!(APIS.map(|wire| wire.response_format(&format))), expected);
    assert_eq!(Wire::Mcp.response_format(&format), None);

    let openapi = Wire::Gemini.response_format(&AnswerFormat { openapi: true, ..format }).unwrap();
    assert_eq!(openapi["generationConfig"]["responseSchema"], *schema);
}
