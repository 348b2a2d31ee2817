//! Tools files, in every form.

use serde_json::{Value, json};
use toolform::json_file::TextPosition;
use toolform::{FileEntry, Part, Target, Tool, ToolsFile, Toolset};

use crate::holding;

fn tools_in(text: &str) -> Vec<Tool> {
    ToolsFile::parse(text)
        .unwrap()
        .entries()
        .iter()
        .map(|entry| entry.tool().unwrap().clone())
        .collect()
}

fn add() -> Tool {
    Tool::new(
        "add",
        "Adds.",
        json!({"type": "object", "properties": {"a": {"type": "integer"}}, "required": ["a"], "additionalProperties": false}),
    )
}

#[test]
fn every_targets_declaration_reads_back_as_a_tool() {
    for target in Target::ALL {
        let declared =
            json!(Toolset::from_tools([add()]).compile(target.clone()).unwrap().declarations());
        let tools =
            Toolset::from_tools(tools_in(&declared.to_string())).compile(Target::Mcp).unwrap();
        assert_eq!(tools.tools()[0].definition().description(), "Adds.", "{target}");
        assert!(
            tools.decode("add", r#"{"a": 1}"#).is_ok() && tools.decode("add", "{}").is_err(),
            "{target}"
        );
    }
}

#[test]
fn a_tool_is_found_in_every_container() {
    let built_in = json!([{"type": "web_search"}, {"type": "bash_20250124", "name": "bash"}, {"cachePoint": {"type": "default"}}, {"googleSearch": {}}, add()]);
    for file in [
        json!(add()),
        json!([add()]),
        json!({"tools": [add()], "nextCursor": "2"}),
        json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [add()]}}),
        json!({"model": "m", "toolConfig": {"tools": [add()]}}),
        built_in,
    ] {
        assert_eq!(tools_in(&file.to_string()), [add()], "{file}");
        assert_eq!(
            tools_in(&format!("\u{feff}{file:#}\n").replace('\n', "\r\n")),
            [add()],
            "{file}"
        );
    }
}

#[test]
fn a_tool_may_have_a_result_and_no_parameters() {
    let tools = tools_in(r#"{"name": "a", "response": {"type": "STRING"}}"#);
    assert_eq!(tools[0].output_schema(), Some(&json!({"type": "STRING"})));
}

#[test]
fn a_bare_schema_is_one_tool() {
    let mut schema = holding(json!({}));
    assert_eq!(tools_in(&schema.to_string()), [Tool::new("tool", "", schema.clone())]);
    schema["title"] = "Order".into();
    assert_eq!(tools_in(&schema.to_string())[0].name(), "Order");
}

#[test]
fn unknown_keys_are_kept_for_mcp_alone() {
    let toolset = Toolset::from_tools([add()
        .with("annotations", json!({"readOnlyHint": true}))
        .with("future", 1)]);
    let keys = |target| {
        toolset.compile(target).unwrap().declarations()[0]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(keys(Target::Mcp), ["name", "description", "inputSchema", "annotations", "future"]);
    assert_eq!(keys(Target::Anthropic), ["name", "description", "input_schema"]);
}

#[test]
fn a_mistake_in_the_text_has_a_line_a_column_and_a_remedy() {
    for (text, message) in [
        ("", "line 1, column 1: the file is empty"),
        ("[\n  # é\n]", "line 2, column 3: a comment in JSON begins with `//`"),
        ("[/* é */ 1 /* 2]", "line 1, column 12: this comment is never closed"),
        ("{\"name\": \"a\"}\n{\"name\" \"b\"}", "line 2, column 9: this is not JSON"),
        ("{'name': 1}", "line 1, column 2: JSON strings take straight double quotes"),
        ("{\"name\": \"a\"},\n{\"name\": \"b\"}", "line 1, column 14: more follows the JSON value"),
        ("[01]", "line 1, column 3: this is not JSON"),
        ("{\"tools\": [", "line 1, column 11: the file ends before the JSON does"),
        (
            "{\"jsonrpc\": \"2.0\", \"error\": {\"code\": 1}}",
            "line 1, column 1: this is an error reply",
        ),
    ] {
        let error = ToolsFile::parse(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{text}: {error}");
    }
}

#[test]
fn a_broken_entry_spoils_no_other() {
    let deep = "[".repeat(200) + &"]".repeat(200);
    let text = format!(
        r#"[7, {{"name": "deep", "inputSchema": {deep}}}, {{"name": "twice", "title": "a", "title": "b"}}, {{"name": "slip", "input_shema": {{}}}}, {}]"#,
        json!(add())
    );
    let tools = Toolset::from_file(&ToolsFile::parse(&text).unwrap()).compile_isolated(Target::Mcp);
    assert_eq!(
        Vec::from_iter(tools.left_out().map(|(_, error)| error.name.as_str())),
        ["", "deep", "twice", "slip"]
    );
    assert_eq!(tools.tools().len(), 1);
}

#[test]
fn a_note_leads_to_its_place_in_the_file() {
    let file: Value = json!({"tools": [{"toolSpec": {"name": "t", "inputSchema": {"json": holding(json!({"type": "int"}))}}}]});
    let text = format!("{file:#}");
    let file = ToolsFile::parse(&text).unwrap();
    let tools = Toolset::from_file(&file).compile(Target::Mcp).unwrap();
    assert_eq!(&text[file.entries()[0].span(&tools.tools()[0].notes()[0])], "\"int\"");
    assert_eq!(file.entries()[0].pointer(Part::Input), "/tools/0/toolSpec/inputSchema/json");
}

#[test]
fn a_schema_beside_its_wrapper_is_named() {
    let text = r#"{"type": "function", "function": {"name": "a"}, "parameters": {}}"#;
    let error = ToolsFile::parse(text).unwrap().entries()[0].tool().unwrap_err().to_string();
    assert_eq!(error, r#""a" cannot be used: move `parameters` inside `function`"#);
}

#[test]
fn built_in_tools_are_kept_apart_by_name() {
    let text = r#"{"tools": [{"computer_use": {}}, {"type": "bash_20250124", "name": "bash"}, {"type": "web_search"}]}"#;
    let file = ToolsFile::parse(text).unwrap();
    assert_eq!(file.entries().len(), 0);
    assert_eq!(
        Vec::from_iter(file.built_in().iter().map(|tool| (&*tool.name, &*tool.pointer))),
        [("computer_use", "/tools/0"), ("bash", "/tools/1"), ("web_search", "/tools/2")]
    );
}

#[test]
fn an_odd_type_or_a_holders_key_does_not_hide_a_tool() {
    for entry in [
        json!({"type": "Function", "function": {"name": "a"}}),
        json!({"type": "tool", "function": {"name": "a"}}),
        json!({"type": "Function", "name": "a"}),
        json!({"name": "a", "parametersJsonSchema": {}, "tools": []}),
        json!({"name": "a", "parameters_json_schema": {}, "result": {}}),
        json!({"toolSpec": {"name": "a"}, "tools": []}),
    ] {
        let tools = tools_in(&json!([entry]).to_string());
        assert_eq!(Vec::from_iter(tools.iter().map(Tool::name)), ["a"], "{entry}");
    }
}

#[test]
fn a_location_has_only_the_parts_that_were_written() {
    let text = r#"[{"function": {"name": "a", "description": "A."}}, {"name": "b", "parameters": {}, "response": {}}, {"type": "object"}]"#.to_owned();
    let entries = ToolsFile::parse(&text).unwrap().entries().to_vec();
    drop(text);
    let parts = entries.iter().map(FileEntry::location).map(|location| {
        [&location.name, &location.description, &location.input, &location.output]
            .map(Option::as_deref)
    });
    assert_eq!(
        Vec::from_iter(parts),
        [
            [Some("/0/function/name"), Some("/0/function/description"), None, None],
            [Some("/1/name"), None, Some("/1/parameters"), Some("/1/response")],
            [None, None, Some("/2"), None],
        ]
    );
}

#[test]
fn providers_keys_mean_nothing_on_an_mcp_tool() {
    let mut written = json!(add());
    for (key, value) in [
        ("response", json!("text")),
        ("parameters", json!([])),
        ("function", json!({})),
        ("type", json!("x")),
    ] {
        written[key] = value;
    }
    let tool = Tool::from_mcp(&written.to_string()).unwrap();
    assert_eq!(json!(tool), written);

    let list =
        json!({"tools": [written, {"name": "b", "tools": []}, {"name": "c", "parameters": {}}]});
    let list = ToolsFile::parse_mcp(&list.to_string()).unwrap();
    let [first, second, third] = list.entries() else { panic!("{list:?}") };
    assert_eq!((first.tool(), second.tool().map(Tool::name)), (Ok(&tool), Ok("b")));
    assert!(third.tool().unwrap_err().to_string().ends_with("write `inputSchema`"));
}

#[test]
fn a_raw_value_is_read_as_its_text_is() {
    let seen = |file: Result<ToolsFile, _>| format!("{file:?}");
    for text in [
        r#"[{"name": "a", "inputSchema": {"type": "object"}}, {"name": "b", "name": "c"}, 7]"#,
        r#"{"tools": [], "tools": [{"name": "a"}]}"#,
        r#""https://example.com/mcp""#,
    ] {
        let raw = serde_json::from_str(text).unwrap();
        assert_eq!(seen(ToolsFile::from_raw(raw)), seen(ToolsFile::parse(text)), "{text}");
    }
}

#[test]
fn toolforms_own_meta_is_never_declared() {
    for (meta, declared) in [
        (json!({"toolform/a": 1, "b": 2}), Some(json!({"b": 2}))),
        (json!({"toolform/a": 1}), None),
        (json!({}), Some(json!({}))),
    ] {
        let tools = Toolset::from_tools([add().with("_meta", meta)]).compile(Target::Mcp).unwrap();
        assert_eq!(tools.declarations()[0].get("_meta"), declared.as_ref());
    }
}

#[test]
fn positions_are_the_same_in_any_order() {
    let text = "\u{feff}é\r\nab";
    let mut position = TextPosition::START;
    for (offset, line, column) in
        [(0, 1, 1), (3, 1, 1), (5, 1, 2), (8, 2, 2), (4, 1, 1), (99, 2, 3)]
    {
        position = position.seek(text, offset);
        assert_eq!((position.line, position.column), (line, column), "{offset}");
    }
}
