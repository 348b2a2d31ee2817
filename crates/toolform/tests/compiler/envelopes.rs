//! What stands around a tool's schemas, and the files that only look like tools files.

use serde_json::{Value, json};
use toolform::check::Check;
use toolform::json_file::may_hold_secrets;
use toolform::{FileEntry, Part, Rule, Target, Tool, ToolsFile, Toolset};

use crate::{holding, set_of};

fn schema() -> Value {
    holding(json!({"type": "integer"}))
}

fn parse(file: &Value) -> ToolsFile {
    ToolsFile::parse(&file.to_string()).unwrap()
}

fn only_tool(file: &Value) -> Result<Tool, String> {
    let parsed = parse(file);
    assert_eq!(parsed.entries().len(), 1, "{file}");
    parsed.entries()[0].tool().cloned().map_err(ToString::to_string)
}

fn names(file: &Value) -> Vec<String> {
    let name = |entry: &FileEntry| entry.tool().unwrap().name().to_owned();
    parse(file).entries().iter().map(name).collect()
}

#[test]
fn every_list_of_a_request_is_read() {
    let (a, b) = (json!({"name": "a", "parameters": schema()}), json!({"name": "b"}));
    for file in [
        json!({"model": "m", "messages": [], "functions": [a, b], "function_call": "auto"}),
        json!({"functions": [a], "tools": [{"type": "function", "function": b}]}),
        json!({"tools": [{"functionDeclarations": [a, b]}], "toolConfig": {"functionCallingConfig": {}}}),
        json!({"functionDeclarations": [a, {"name": "b", "tools": []}]}),
        json!({"mcp_servers": [{"url": "u"}], "tools": [a, b]}),
    ] {
        assert_eq!(names(&file), ["a", "b"], "{file}");
    }
    let twice = ToolsFile::parse(r#"{"tools": [{"name": "a"}], "tools": [{"name": "b"}]}"#);
    assert!(twice.unwrap_err().message.contains("`tools` appears twice"));
    assert!(only_tool(&json!([{"name": "a", "tools": []}])).unwrap_err().contains("empty group"));
}

#[test]
fn every_targets_response_format_reads_back() {
    let set = Toolset::<Value>::new().answering_with(Tool::new("verdict", "", schema()));
    let without = [Target::Mcp, Target::DeepSeek, Target::DeepSeekStrict, Target::BedrockNova];
    for target in Target::ALL.iter().filter(|target| !without.contains(target)) {
        let mut request = json!(set.compile(target.clone()).unwrap().response_format().unwrap());
        let is_the_format = |entry: &FileEntry| {
            let read = toolform::Schema::new(entry.tool().unwrap().input_schema()).unwrap();
            assert!(read.validate(&json!({"v": 1})).is_ok(), "{target}");
            entry.is_response_format() && read.validate(&json!({"v": "1"})).is_err()
        };
        assert!(matches!(parse(&request).entries(), [only] if is_the_format(only)), "{target}");

        request["tools"] = json!([{"name": "a"}]);
        assert_eq!(names(&request), ["a"], "{target}");
        assert!(is_the_format(parse(&request).response_format().unwrap()), "{target}");
    }
}

#[test]
fn a_response_format_may_stand_alone() {
    let inner =
        json!({"name": "verdict", "description": "Says.", "strict": true, "schema": schema()});
    let mut flat = inner.clone();
    flat["type"] = "json_schema".into();
    for (file, pointer) in [
        (json!({"type": "json_schema", "json_schema": inner}), "/json_schema/schema"),
        (json!([flat]), "/0/schema"),
        (inner, "/schema"),
    ] {
        assert_eq!(only_tool(&file), Ok(Tool::new("verdict", "Says.", schema())));
        assert_eq!(parse(&file).entries()[0].pointer(Part::Input), pointer);
    }
    let empty = json!({"type": "json_schema", "json_schema": {"name": "verdict"}});
    assert!(only_tool(&empty).unwrap_err().ends_with("has no `schema`"));
}

#[test]
fn a_check_covers_the_format_beside_the_tools() {
    let format = json!({"type": "json_schema", "schema": {"$ref": "#/gone"}});
    let text = json!({"tools": [{"name": "a"}], "output_format": format}).to_string();
    let report = Check::new([Target::Anthropic]).file(&text).unwrap();
    let broken = report.findings().find(|it| it.note.rule == Rule::DanglingReference).unwrap();
    assert_eq!(&text[broken.place.clone().unwrap().span], r##""$ref":"#/gone""##);
}

#[test]
fn the_ai_sdks_wrapper_is_taken_off() {
    let wrapped = json!({"_type": null, "jsonSchema": schema()});
    for key in ["inputSchema", "parameters"] {
        let file = json!({"name": "a", key: wrapped, "outputSchema": wrapped});
        assert_eq!(only_tool(&file), Ok(Tool::new("a", "", schema()).with_output_schema(schema())));
        assert_eq!(parse(&file).entries()[0].pointer(Part::Input), format!("/{key}/jsonSchema"));
    }
    assert_eq!(only_tool(&wrapped), Ok(Tool::new("tool", "", schema())));
}

#[test]
fn a_schema_under_a_key_that_is_not_read_is_an_error_that_names_it() {
    let with_input = |key: &str, value| json!({"name": "a", "inputSchema": schema(), key: value});
    let other = json!({"type": "object", "required": ["w"]});
    for (key, file) in [
        ("args_schema", json!({"name": "a", "args_schema": schema()})),
        ("args_schema", json!({"type": "custom", "name": "a", "args_schema": schema()})),
        ("args_schema", json!({"type": "object", "name": "a", "args_schema": schema()})),
        (
            "args_schema",
            json!({"type": "function", "function": {"name": "a"}, "args_schema": other}),
        ),
        ("argSchema", json!({"name": "a", "argSchema": schema().to_string()})),
        (
            "parameter_definitions",
            json!({"name": "a", "parameter_definitions": {"v": {"type": "str"}}}),
        ),
        ("arguments", json!({"name": "a", "arguments": [{"name": "v"}]})),
        ("spec", json!({"name": "a", "spec": {"takes": schema()}})),
        ("result", json!({"name": "a", "result": other})),
        ("outputschema", json!({"name": "a", "outputschema": other})),
        ("outputschema", with_input("outputschema", json!({"required": ["w"]}))),
        ("returns", with_input("returns", json!({"type": "string"}))),
        ("response", with_input("response", other.clone())),
        ("parameters", with_input("parameters", other.clone())),
        ("outputSchema", json!({"name": "a", "properties": {}, "outputSchema": other})),
        ("schema", json!({"name": "a", "inputSchema": {"schema": schema()}})),
        ("city", json!({"name": "a", "parameters": {"city": {"type": "string"}}})),
    ] {
        let error = only_tool(&file).unwrap_err();
        assert!(error.starts_with(&format!("\"a\" cannot be used: \"{key}\" is")), "{error}");
    }
}

#[test]
fn other_keys_of_a_tool_are_its_own() {
    for (key, value) in [
        ("response", json!("text")),
        ("parameters", json!([])),
        ("function", json!({})),
        ("retrieval", json!({})),
        ("cache_control", json!({"type": "ephemeral"})),
        ("_meta", json!({"form": schema()})),
        ("x-form", json!({"type": "string"})),
    ] {
        let file = json!({"name": "a", "inputSchema": schema(), key: value});
        assert_eq!(json!(only_tool(&file).unwrap()), file);
    }
    for (key, value) in [("retrieval", json!({})), ("targets", json!(["x"])), ("type", json!(null))]
    {
        assert_eq!(names(&json!([{"name": "a", key: value}])), ["a"], "{key}");
    }
}

#[test]
fn a_servers_misspelt_output_schema_is_a_warning() {
    let text = json!({"name": "a", "inputSchema": {}, "outputschema": schema()}).to_string();
    let tools = Toolset::from_tools([Tool::from_mcp(&text).unwrap()]).compile(Target::Mcp).unwrap();
    let warning = tools.tools()[0].unchecked_output().next().unwrap();
    assert!(warning.message.contains("\"outputschema\""), "{warning}");
}

#[test]
fn namespaces_may_share_a_name() {
    let function = |name: &str, key: &str| json!({"type": "function", "name": name, "parameters": {"type": "object", "required": [key]}});
    let space = |name: &str, tools| json!({"type": "namespace", "name": name, "tools": tools});
    let file = json!([
        function("find", "any"),
        space("maps", json!([function("find", "town"), function("zoom", "by")])),
        space("mail", json!([function("find", "sender")])),
    ]);
    let tools = set_of(&file).compile(Target::OpenAiResponses).unwrap();
    let names = Vec::from_iter(tools.tools().iter().map(|tool| tool.name()));
    assert_eq!(names, ["find", "maps_find", "zoom", "mail_find"]);

    for (namespace, name, meant) in [
        (json!("mail"), "find", "mail_find"),
        (json!(null), "mail_find", "mail_find"),
        (json!("maps"), "find", "maps_find"),
        (json!(null), "find", "find"),
    ] {
        let mut call = json!({"type": "function_call", "call_id": "c", "name": name, "arguments": r#"{"sender":1}"#});
        if !namespace.is_null() {
            call["namespace"] = namespace;
        }
        let calls = tools.calls(&json!({"status": "completed", "output": [call]})).unwrap();
        let turn = calls.turn();
        assert_eq!(turn.calls()[0].name(), meant);
        assert_eq!(turn.calls()[0].arguments().is_some(), meant == "mail_find");
        assert_eq!(tools.render(&turn)[0], call);
    }

    let twice = json!([space("maps", json!([function("find", "a"), function("find", "b")]))]);
    let error = set_of(&twice).compile(Target::Mcp).unwrap_err();
    assert_eq!(error.errors[0].note.rule, Rule::DuplicateToolName);
}

#[test]
fn another_kind_of_file_is_named() {
    let server = json!({"command": "npx", "env": {"TOKEN": "hunter2"}});
    let remote = json!({"type": "http", "url": "u", "headers": {"X-Key": "hunter2"}});
    for (text, kind) in [
        (json!({"openapi": "3.1.0", "info": {}, "servers": []}).to_string(), "OpenAPI"),
        (json!({"swagger": "2.0", "paths": {}, "parameters": {}}).to_string(), "OpenAPI"),
        (json!({"mcpServers": {"a": server}}).to_string(), "configuration"),
        (
            json!({"mcpServers": {"a": server}, "tools": {"sandbox": true}}).to_string(),
            "configuration",
        ),
        (json!({"servers": {"a": remote}, "inputs": []}).to_string(), "configuration"),
        (json!({"$schema": "s", "mcp": {"a": remote}}).to_string(), "configuration"),
        (json!({"a": server}).to_string(), "configuration"),
        (remote.to_string(), "configuration"),
        (r#"{"mcpServers": {"a": {"env": {"TOKEN": "hunter2" "#.to_owned(), "configuration"),
        ("[mcp_servers.a]\ntoken = 'hunter2'".to_owned(), "configuration"),
        ("https://example.com/mcp?key=hunter2\n".to_owned(), "URL"),
        (json!({"model": "m", "messages": []}).to_string(), "a request"),
    ] {
        let error = ToolsFile::parse(&text).unwrap_err().to_string();
        assert!(error.contains(kind) && !error.contains("hunter2"), "{text}: {error}");
        assert!(may_hold_secrets(&text) || !text.contains("hunter2"), "{text}");
    }
    let listed = json!([{"name": "a", "command": "npx", "env": {}}]);
    assert!(only_tool(&listed).unwrap_err().contains("configuration"));
}

#[test]
fn parameters_named_like_settings_are_no_secrets() {
    let text = json!({"type": "string"});
    let properties = json!({"command": text, "env": text, "url": text, "api_key": text});
    let file = json!({"name": "a", "inputSchema": {"properties": properties}, "mcp_servers": null});
    assert!(!may_hold_secrets(&format!("{file:#}")));
    assert!(may_hold_secrets(&json!([file, {"type": "mcp", "authorization": "x"}]).to_string()));
}

#[test]
fn a_check_of_no_tools_fails() {
    for text in ["[]", r#"{"tools": []}"#, r#"[{"type": "web_search"}]"#] {
        assert!(Check::new([Target::Mcp]).file(text).is_err(), "{text}");
    }
}

#[test]
fn parameters_outside_properties_are_named_however_they_are_written() {
    for (schema, key) in [
        (json!({"query": "string"}), "query"),
        (json!({"query": "What to look for."}), "query"),
        (json!({"type": "object", "limit": "int"}), "limit"),
        (json!({"query": {"description": "What to look for."}}), "query"),
        (json!({"type": "object", "propertes": {"a": {"type": "string"}}}), "propertes"),
    ] {
        let set = set_of(&json!({"name": "t", "parameters": schema}));
        let error = set.compile(Target::Mcp).unwrap_err().to_string();
        assert!(error.contains(&format!("\"{key}\" is no keyword")), "{error}");
    }
    let unindented = json!({"name": "t", "inputSchema": null, "type": "object",
        "properties": {"a": {"type": "string"}}});
    assert!(set_of(&json!([unindented])).compile(Target::Mcp).is_err());
}

#[test]
fn data_that_is_no_schema_is_kept() {
    let tool = json!({"name": "t", "inputSchema": {"type": "object", "version": "2"},
        "response": {"status": 200}, "auth": {"type": "apiKey", "properties": {"in": "header"}}});
    assert_eq!(set_of(&tool).compile(Target::Mcp).unwrap().tools().len(), 1);
}
