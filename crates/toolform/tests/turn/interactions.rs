//! What only Gemini's Interactions has: its own tools, and the steps that they wait on.

use serde_json::{Value, json};
use toolform::{Compiled, Target, ToolChoice, ToolsFile, Toolset};

use crate::model::lenient;

fn compile(entries: &Value, target: Target) -> Compiled {
    let file = ToolsFile::parse(&json!({"model": "m", "tools": entries}).to_string()).unwrap();
    Toolset::from_file(&file).compile(target).unwrap()
}

fn waiting(step: &Value) -> Value {
    json!({"status": "requires_action", "steps": [{"type": "thought", "signature": "cw=="}, step]})
}

#[test]
fn a_request_in_its_form_is_declared_as_written() {
    let schema = json!({"type": "object", "properties": {"q": {"type": "string", "maxLength": 9}}});
    let entries = json!([
        {"type": "google_search"},
        {"type": "function", "name": "find", "description": "Find it.", "parameters": schema,
         "defer_loading": true, "short_description": "Finds."},
        {"type": "code_execution"},
        {"type": "file_search", "file_search_store_names": ["fileSearchStores/a"]},
        {"type": "mcp_server", "name": "docs", "url": "https://example.com/mcp"},
        {"type": "tool_search", "execution": "client", "name": "seek", "parameters": schema},
        {"type": "tool_search"},
    ]);
    assert_eq!(json!(compile(&entries, Target::GeminiInteractions).declarations()), entries);

    let elsewhere = compile(&entries, Target::OpenAiResponses);
    let omitted: Vec<_> = elsewhere.omissions().iter().map(|it| it.name.as_str()).collect();
    assert_eq!(omitted, ["google_search", "code_execution", "file_search", "docs", "seek"]);
    assert!(!json!(elsewhere.declarations()).to_string().contains("short_description"));

    let openais = json!([entries[1], {"type": "file_search", "vector_store_ids": ["v"]}]);
    assert_eq!(compile(&openais, Target::GeminiInteractions).omissions().len(), 1);
}

#[test]
fn the_format_of_the_text_is_found_among_those_of_other_media() {
    let text =
        json!({"type": "text", "mime_type": "application/json", "schema": {"type": "array"}});
    let request = json!({"tools": [{"name": "f"}], "response_format": [{"type": "image"}, text]});
    let file = ToolsFile::parse(&request.to_string()).unwrap();
    let format = file.response_format().unwrap();
    assert_eq!(format.tool().unwrap().input_schema(), &text["schema"]);
    assert_eq!(format.location().input.as_deref(), Some("/response_format/1/schema"));
}

#[test]
fn each_choice_has_its_spelling() {
    let tools = lenient(Target::GeminiInteractions);
    let choices = [ToolChoice::Auto, ToolChoice::Validated, ToolChoice::None, ToolChoice::Required];
    let spelt = choices.map(|choice| tools.tool_choice(choice).unwrap());
    assert_eq!(spelt, ["auto", "validated", "none", "any"]);
    assert!(tools.one_call_at_a_time(ToolChoice::Auto).is_err());
}

#[test]
fn an_action_of_the_computer_is_foreign_only_where_that_is_declared() {
    let click = json!({"type": "function_call", "id": "c", "name": "click", "arguments": {"x": 1}});
    let entries = json!([{"type": "function", "name": "f"}, {"type": "computer_use"}]);
    let tools = compile(&entries, Target::GeminiInteractions);
    let calls = tools.calls(&waiting(&click)).unwrap();
    let foreign = calls.foreign().remove(0);
    assert_eq!((json!(foreign.item().unwrap()), calls.len()), (click.clone(), 0));
    let result =
        json!({"type": "function_result", "call_id": "c", "name": "click", "result": "ok"});
    assert_eq!(tools.messages([foreign.reply("ok")])[1..], [click.clone(), result]);

    let mut calls = lenient(Target::GeminiInteractions).calls(&waiting(&click)).unwrap();
    assert!(calls.foreign().is_empty() && calls.next().unwrap().arguments().is_err());
}

#[test]
fn a_call_of_another_kind_waits_until_it_has_a_result() {
    let tools = lenient(Target::GeminiInteractions);
    let search = json!({"type": "tool_search_call", "id": "s", "arguments": {"query": "q"}});
    let calls = tools.calls(&waiting(&search)).unwrap();
    assert!(!calls.is_final().unwrap());
    let found = json!([{"type": "function", "name": "g"}]);
    let result = json!({"type": "tool_search_result", "call_id": "s", "result": found});
    let messages = tools.messages([calls.foreign()[0].reply(found)]);
    assert_eq!(messages[1..], [search, result]);

    let calls = tools.calls(&json!({"status": "completed", "steps": messages})).unwrap();
    assert!(calls.is_final().unwrap());
    assert_eq!(tools.render(&calls.turn()), messages);
}
