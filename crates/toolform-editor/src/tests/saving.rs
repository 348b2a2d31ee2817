use crate::file::{Edit, EditedFile, Form, SaveError, SchemaDraft, ToolDraft};
use crate::rows::{Field, Kind};
use serde_json::{Value, json};
use toolform::{Target, ToolsFile, Toolset};

use super::{changing, object, rows, text};

fn open(file: &Value) -> EditedFile {
    EditedFile::open(&file.to_string()).unwrap()
}

fn saved(document: &EditedFile, edits: &[Edit], form: Form) -> Value {
    serde_json::from_str(&document.save(edits, form).unwrap()).unwrap()
}

/// Whether each obstacle to saving is just a mode.
fn obstacles(document: &EditedFile, edits: &[Edit]) -> Vec<bool> {
    match document.save(edits, Form::Own) {
        Err(SaveError::Form { obstacles }) => obstacles.iter().map(|one| one.is_mode).collect(),
        other => panic!("{other:?}"),
    }
}

fn added(name: &str) -> Edit {
    Edit::Changed(ToolDraft::new(name).into())
}

fn declared(target: &Target) -> Value {
    let tool = toolform::Tool::new("t", "", object(json!({"a": {"type": "string"}})));
    Toolset::from_tools([tool]).compile(target.clone()).unwrap().declarations().into()
}

#[test]
fn an_edit_changes_no_other_byte() {
    let file = "\u{feff}{\r\n\t\"x\": 1.0E2,\r\n\t\"tools\": [\r\n\t\t{\"name\":\"a\" , \"n\": -0.0},\r\n\t\t{\r\n\
        \t\t\t\"name\": \"caf\\u00e9\",\r\n\t\t\t\"inputSchema\": {\"type\": \"object\", \"properties\": {\r\n\
        \t\t\t\t\"n\": {\"type\": \"number\", \"maximum\": 0.30000000000000000001}\r\n\t\t\t}},\r\n\
        \t\t\t\"_meta\": {\"k\": 99999999999999999999}\r\n\t\t}\r\n\t]\r\n}";
    let document = EditedFile::open(file).unwrap();
    assert_eq!(document.save(&changing(&document, 1, |_| {}), Form::Own).unwrap(), file);

    let edits = changing(&document, 1, |tool| rows(tool).push(Field::new("on", Kind::Boolean)));
    let expected = file
        .replace(
            "001}",
            "001},\r\n\t\t\t\t\"on\": {\r\n\t\t\t\t\t\"type\": \"boolean\"\r\n\t\t\t\t}",
        )
        .replace("999}", "999, \"toolform/editor\": {\"input\": \"manual\"}}");
    assert_eq!(document.save(&edits, Form::Own).unwrap(), expected);
}

#[test]
fn tools_are_added_copied_and_deleted_around_what_is_not_a_tool() {
    let file = r#"[{"name":"a","k":1.10},{"type":"web_search"},{"k":1,"k":2},{"name":"b"}]"#;
    let document = EditedFile::open(file).unwrap();
    assert!(document.tools().nth(1).unwrap().broken.is_some());
    let copy = changing(&document, 0, |tool| tool.name = "a2".to_owned()).remove(0);
    assert_eq!(
        document.save(&[Edit::Kept(0), copy, Edit::Kept(1)], Form::Own).unwrap(),
        r#"[{"name":"a","k":1.10},{"name":"a2","k":1.10},{"type":"web_search"},{"k":1,"k":2}]"#
    );
    let twice = document.save(&[Edit::Kept(0), Edit::Kept(0)], Form::Own);
    assert!(matches!(twice, Err(SaveError::Mistake { position: 1, .. })));
}

#[test]
fn a_file_with_no_tools_takes_one() {
    for (file, list) in
        [("", "/tools"), ("[]", ""), (r#"{"result": {"tools": []}}"#, "/result/tools")]
    {
        let value = saved(&EditedFile::open(file).unwrap(), &[added("t")], Form::Own);
        assert_eq!(value.pointer(list).unwrap()[0]["inputSchema"], object(json!({})));
    }
}

#[test]
fn the_mode_is_saved_and_reaches_no_provider() {
    let document = open(&json!([{"name": "t", "inputSchema": object(json!({}))}]));
    let edits = changing(&document, 0, |tool| {
        tool.input = text(object(json!({})));
        tool.output = Some(SchemaDraft::default());
    });
    let file = document.save(&edits, Form::Own).unwrap();
    let reopened = EditedFile::open(&file).unwrap();
    let tool = reopened.tools().next().unwrap();
    assert!(matches!(
        (&tool.input, &tool.output),
        (SchemaDraft::Json { .. }, Some(SchemaDraft::Manual { .. }))
    ));
    for target in Target::ALL {
        let tools = Toolset::from_file(&ToolsFile::parse(&file).unwrap()).compile(target.clone());
        assert!(!tools.unwrap().declarations()[0].to_string().contains("_meta"), "{target}");
    }
}

#[test]
fn a_saved_manual_mode_never_hides_a_keyword() {
    let meta = json!({"toolform/editor": {"input": "manual"}});
    let document =
        open(&json!({"name": "t", "inputSchema": {"type": "object", "not": {}}, "_meta": meta}));
    assert!(matches!(document.tools().next().unwrap().input, SchemaDraft::Json { .. }));
}

#[test]
fn each_providers_form_is_kept_for_old_and_new_tools() {
    for target in [
        Target::OpenAiChat,
        Target::OpenAiResponses,
        Target::Anthropic,
        Target::Gemini,
        Target::GeminiInteractions,
        Target::Bedrock,
    ] {
        let document = open(&declared(&target));
        let mut edits = changing(&document, 0, |tool| rows(tool)[0].name = "b".to_owned());
        let renamed = declared(&target).to_string().replace("\"a\"", "\"b\"");
        assert_eq!(document.save(&edits, Form::Own).unwrap(), renamed);

        let mut new = ToolDraft::new("u");
        rows(&mut new).push(Field::new("a", Kind::String));
        edits = vec![Edit::Changed(new.into())];
        let expected = declared(&target)
            .to_string()
            .replace("\"t\"", "\"u\"")
            .replace(",\"strict\":false", "");
        assert_eq!(document.save(&edits, Form::Own).unwrap(), expected);
    }
}

#[test]
fn what_a_form_cannot_hold_needs_a_conversion() {
    let schema = object(json!({"a": {"type": "string"}}));
    let tool = json!({"name": "t", "input_schema": schema, "cache_control": {}});
    let document = open(&json!({"model": "m", "tools": [tool]}));

    let as_text = changing(&document, 0, |tool| tool.input = text(&schema));
    assert_eq!(obstacles(&document, &as_text), [true]);
    assert_eq!(saved(&document, &as_text, Form::OwnWithoutModes)["tools"][0], tool);

    let with_output = changing(&document, 0, |tool| tool.output = Some(SchemaDraft::default()));
    assert_eq!(obstacles(&document, &with_output), [false]);
    let converted = json!({
        "name": "t", "inputSchema": schema, "outputSchema": object(json!({})), "cache_control": {},
        "_meta": {"toolform/editor": {"output": "manual"}},
    });
    assert_eq!(
        saved(&document, &with_output, Form::Mcp),
        json!({"model": "m", "tools": [converted]})
    );
}

#[test]
fn a_providers_form_gets_no_keyword_that_the_provider_refuses() {
    let document = open(&declared(&Target::GeminiOpenApi));
    let edits = changing(&document, 0, |tool| {
        tool.input = text(object(json!({"a": {"type": "string", "const": "x"}})))
    });
    assert!(obstacles(&document, &edits).contains(&false));
    assert_eq!(
        saved(&document, &edits, Form::Mcp)[0]["inputSchema"]["properties"]["a"]["const"],
        "x"
    );
}

#[test]
fn every_form_converts_to_the_same_tool() {
    for target in [Target::OpenAiChat, Target::Anthropic, Target::Gemini, Target::Bedrock] {
        assert_eq!(
            saved(&open(&declared(&target)), &[Edit::Kept(0)], Form::Mcp),
            declared(&Target::Mcp)
        );
    }
}

#[test]
fn a_single_tool_or_a_bare_schema_stays_one_until_it_is_converted() {
    let single = open(&json!({"name": "t", "inputSchema": {}}));
    assert_eq!(obstacles(&single, &[Edit::Kept(0), added("u")]), [false]);
    assert_eq!(saved(&single, &[Edit::Kept(0), added("u")], Form::Mcp)["tools"][1]["name"], "u");

    let bare = open(&object(json!({})));
    let with_row = changing(&bare, 0, |tool| rows(tool).push(Field::new("a", Kind::String)));
    assert_eq!(saved(&bare, &with_row, Form::Own), object(json!({"a": {"type": "string"}})));
    let renamed = changing(&bare, 0, |tool| tool.name = "u".to_owned());
    assert_eq!(obstacles(&bare, &renamed), [false]);
    assert_eq!(
        saved(&bare, &renamed, Form::Mcp),
        json!({"name": "u", "inputSchema": object(json!({}))})
    );
}

#[test]
fn only_a_mistake_in_what_was_changed_stops_a_save() {
    let document = open(&json!([{"name": "t", "inputSchema": {"$ref": "#/gone"}}]));
    let described = changing(&document, 0, |tool| tool.description = "d".to_owned());
    assert_eq!(saved(&document, &described, Form::Own)[0]["description"], "d");
    let broken = changing(&document, 0, |tool| tool.input = text("{"));
    assert!(matches!(
        document.save(&broken, Form::Own),
        Err(SaveError::Mistake { position: 0, .. })
    ));
}

#[test]
fn a_tool_that_shows_no_form_takes_that_of_the_nearest() {
    let schema = object(json!({"a": {"type": "string"}}));
    let upper = json!({"type": "OBJECT", "properties": {"a": {"type": "STRING"}}});
    let far = json!({"name": "far", "inputSchema": {}});
    for (neighbour, key, written) in [
        (json!({"name": "t", "parameters": upper}), "parameters", upper.clone()),
        (json!({"name": "t", "input_schema": {}}), "input_schema", schema.clone()),
        (json!({"function": {"name": "t"}}), "parameters", schema.clone()),
        (json!({"toolSpec": {"name": "t"}}), "inputSchema", json!({"json": schema})),
    ] {
        let document = open(&json!([far, 1, {"name": "ping"}, neighbour]));
        let edits = changing(&document, 2, |tool| rows(tool).push(Field::new("a", Kind::String)));
        assert_eq!(saved(&document, &edits, Form::Own)[2], json!({"name": "ping", key: written}));
    }
}

#[test]
fn a_new_tool_takes_the_form_of_the_nearest_tool_or_else_of_its_list() {
    let schema = object(json!({}));
    let mcp = json!({"name": "u", "inputSchema": schema, "_meta": {"toolform/editor": {"input": "manual"}}});
    let gemini = json!({"name": "u", "parametersJsonSchema": schema});
    let bedrock = json!({"toolSpec": {"name": "u", "inputSchema": {"json": schema}}});
    let chat = json!({"type": "function", "function": {"name": "u", "parameters": schema}});
    for (file, own_place, own, converted_place) in [
        (json!({"functionDeclarations": []}), "/functionDeclarations/0", &gemini, "/tools/0"),
        (json!([{"functionDeclarations": []}]), "/0/functionDeclarations/0", &gemini, "/0"),
        (json!({"functionDeclarations": [1]}), "/functionDeclarations/1", &gemini, "/tools/1"),
        (
            json!({"toolConfig": {"tools": []}}),
            "/toolConfig/tools/0",
            &bedrock,
            "/toolConfig/tools/0",
        ),
        (json!([{"function": {"name": "t"}}, {"broken": 1}]), "/2", &chat, "/2"),
        (json!([{"function": {"name": "t"}}, {"name": "ping"}]), "/2", &chat, "/2"),
        (json!([{"name": "ping"}]), "/1", &mcp, "/1"),
    ] {
        let document = open(&file);
        let edits: Vec<Edit> =
            (0..document.tools().len()).map(Edit::Kept).chain([added("u")]).collect();
        assert_eq!(saved(&document, &edits, Form::Own).pointer(own_place), Some(own), "{file}");
        let converted = saved(&document, &edits, Form::Mcp);
        assert_eq!(converted.pointer(converted_place), Some(&mcp), "{file}");
    }
}

#[test]
fn geminis_spelling_is_kept_for_old_and_new_rows() {
    let old = json!({"type": "STRING", "nullable": true, "enum": ["a"]});
    let file = |properties| json!([{"name": "t", "parameters": {"type": "OBJECT", "properties": properties}}]);
    let document = open(&file(json!({"old": old})));
    let mut new = Field::new("new", Kind::String);
    (new.nullable, new.allowed) = (true, vec!["a".to_owned()]);
    let edits = changing(&document, 0, |tool| rows(tool).push(new.clone()));
    assert_eq!(saved(&document, &edits, Form::Own), file(json!({"old": old, "new": old})));
    assert_eq!(
        saved(&document, &edits, Form::Mcp)[0]["inputSchema"]["properties"]["new"],
        json!({"type": ["string", "null"], "enum": ["a", null]})
    );

    let mut tool = ToolDraft::new("t");
    rows(&mut tool).push(new);
    assert_eq!(
        saved(&document, &[Edit::Changed(tool.into())], Form::Own),
        file(json!({"new": old}))
    );
}

#[test]
fn geminis_form_allows_null_in_lower_case_too() {
    let file =
        |a| json!({"functionDeclarations": [{"name": "t", "parameters": object(json!({"a": a}))}]});
    let document = open(&file(json!({"type": "string"})));
    let edits = changing(&document, 0, |tool| rows(tool)[0].nullable = true);
    assert_eq!(
        saved(&document, &edits, Form::Own),
        file(json!({"type": "string", "nullable": true}))
    );
}

#[test]
fn a_schema_is_edited_inside_the_ai_sdks_wrapper() {
    let wrapped = json!({"jsonSchema": object(json!({}))});
    let document = open(&json!([{"name": "a", "inputSchema": wrapped, "outputSchema": wrapped}]));
    let edits = changing(&document, 0, |tool| {
        rows(tool).push(Field::new("on", Kind::Boolean));
        tool.output = None;
    });
    let tool = saved(&document, &edits, Form::Own)[0].take();
    let expected = json!({"jsonSchema": object(json!({"on": {"type": "boolean"}}))});
    assert_eq!((&tool["inputSchema"], tool.get("outputSchema")), (&expected, None));
}

#[test]
fn a_response_format_is_not_opened_as_a_tool() {
    let file = json!({"type": "json_schema", "schema": object(json!({}))});
    assert!(EditedFile::open(&file.to_string()).unwrap_err().message.contains("response format"));
}

#[test]
fn geminis_form_lists_only_strings_in_lower_case_too() {
    let file =
        |a| json!({"functionDeclarations": [{"name": "t", "parameters": object(json!({"a": a}))}]});
    for (before, allowed, after) in [
        (
            json!({"type": "string", "enum": ["x"]}),
            "x",
            json!({"type": "string", "nullable": true, "enum": ["x"]}),
        ),
        (
            json!({"type": "integer"}),
            "1",
            json!({"type": "INTEGER", "nullable": true, "enum": ["1"]}),
        ),
    ] {
        let document = open(&file(before));
        let edits = changing(&document, 0, |tool| {
            let row = &mut rows(tool)[0];
            (row.nullable, row.allowed) = (true, vec![allowed.to_owned()]);
        });
        assert_eq!(saved(&document, &edits, Form::Own), file(after));
    }
}

#[test]
fn converting_respells_the_tools_that_were_not_touched() {
    let parameters = json!({
        "type": "OBJECT",
        "properties": {
            "n": {"type": "INTEGER", "format": "enum", "enum": ["1"], "nullable": true},
            "u": {"anyOf": [{"type": "STRING"}, {"type": "ARRAY", "min_items": "1"}], "nullable": true},
        },
        "propertyOrdering": ["u", "n"],
        "nullable": true,
    });
    let tools = json!([{"name": "a", "parameters": parameters}, {"name": "b", "parameters": {}}]);
    let converted = saved(
        &open(&json!({"functionDeclarations": tools})),
        &[Edit::Kept(0), Edit::Kept(1)],
        Form::Mcp,
    );
    let standard = object(json!({
        "u": {"anyOf": [{"type": "string"}, {"type": "array", "minItems": 1}, {"type": "null"}]},
        "n": {"type": ["integer", "null"], "enum": [1, null]},
    }));
    assert_eq!(converted["tools"][0]["inputSchema"].to_string(), standard.to_string());
    assert_eq!(converted["tools"][1]["inputSchema"], json!({"type": "object"}));
}

#[test]
fn a_file_for_interactions_is_not_taken_for_one_for_responses() {
    let tool = declared(&Target::GeminiInteractions)[0].take();
    for (file, form) in [
        (json!([tool, {"type": "google_search"}]), Some("Gemini's form for Interactions")),
        (json!({"model": "gemini-3-pro", "tools": [tool]}), Some("Gemini's form for Interactions")),
        (json!([tool]), Some("Responses and Gemini's Interactions share")),
        (json!([tool, {"type": "web_search"}]), None),
        (declared(&Target::OpenAiResponses), None),
    ] {
        let document = open(&file);
        let edits = changing(&document, 0, |tool| tool.output = Some(SchemaDraft::default()));
        match (document.save(&edits, Form::Own), form) {
            (Err(error), Some(form)) => assert!(error.to_string().contains(form), "{error}"),
            (Ok(text), None) => assert!(text.contains("output_schema")),
            (outcome, _) => panic!("{file}: {outcome:?}"),
        }
    }
}

#[test]
fn a_tool_needs_a_name_that_is_more_than_spaces() {
    let refused = open(&json!([])).save(&[added(" ")], Form::Own);
    assert!(matches!(refused, Err(SaveError::Mistake { .. })));
}
