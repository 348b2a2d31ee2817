//! Changes to tools as wholes, and to what they have besides an input schema.

use insta::assert_snapshot;
use serde_json::{Value, json};
use toolform::diff::{Diff, Report};
use toolform::{Target, Tool, ToolsFile, Toolset};

use crate::{holding, lines};

fn of_files(diff: &Diff, old: &Value, new: &Value) -> Report {
    let [old, new] = [old, new].map(|tools| ToolsFile::parse(&format!("{tools:#}")).unwrap());
    diff.files(&old, &new)
}

fn told(old: Value, new: Value) -> String {
    lines(&of_files(&Diff::new(), &old, &new).changes)
}

/// A tool without parameters, with further `fields`.
fn tool(name: &str, mut fields: Value) -> Value {
    fields["name"] = name.into();
    fields.as_object_mut().unwrap().entry("inputSchema").or_insert(json!({"type": "object"}));
    fields
}

#[test]
fn tools_come_and_go() {
    let old = json!([tool("a", json!({})), tool("b", json!({"description": "Beeps."})), {"type": "web_search"}]);
    let new = json!([tool("c", json!({"description": "Beeps."})), {"type": "code_interpreter"}]);
    assert_snapshot!(told(old, new));
}

#[test]
fn fields_and_hints_are_compared_with_their_defaults() {
    let long = "Looks through every note that the user has written, and";
    let pairs = [
        (
            json!({"annotations": {}}),
            json!({"annotations": {"readOnlyHint": false, "openWorldHint": true}}),
        ),
        (
            json!({"annotations": {"readOnlyHint": true}}),
            json!({"annotations": {"destructiveHint": false}}),
        ),
        (
            json!({"description": format!("{long} lists it.")}),
            json!({"description": format!("{long} mails it.")}),
        ),
        (json!({"description": ""}), json!({"title": "Probe", "_meta": {"a": 1}})),
        (json!({}), json!({"execution": {"taskSupport": "required"}})),
        (json!({}), json!({"execution": {"taskSupport": "optional"}})),
        (json!({}), json!({"execution": {"taskSupport": "forbidden"}})),
        (json!({}), json!({"_meta": {"ui": {"visibility": ["app"]}}})),
        (json!({}), json!({"outputSchema": holding(&json!({}))})),
        (json!({"outputSchema": holding(&json!({}))}), json!({})),
    ];
    assert_snapshot!(pairs.map(|(old, new)| told(tool("t", old), tool("t", new))).join("--\n"));
}

#[test]
fn what_cannot_be_read_is_never_compatible_unless_it_is_the_same() {
    let dangling =
        |part: &str, name: &str| tool("t", json!({part: holding(&json!({"$ref": name}))}));
    let sound = tool("t", json!({"outputSchema": holding(&json!({}))}));
    let broken = |number: u8| json!([{"name": "t", "description": number, "inputSchema": {}}]);
    let pairs = [
        (sound.clone(), dangling("inputSchema", "#/a")),
        (dangling("inputSchema", "#/a"), sound.clone()),
        (dangling("inputSchema", "#/a"), dangling("inputSchema", "#/b")),
        (sound.clone(), dangling("outputSchema", "#/a")),
        (dangling("outputSchema", "#/a"), dangling("outputSchema", "#/b")),
        (json!([sound]), json!([sound, tool("t", json!({}))])),
        (broken(1), broken(2)),
        (json!([]), broken(1)),
    ];
    for (old, new) in &pairs {
        assert!(!of_files(&Diff::new(), old, new).is_compatible(), "{old}\n{new}");
        assert_eq!(told(new.clone(), new.clone()), "");
    }
    assert_snapshot!(pairs.map(|(old, new)| told(old, new)).concat());
}

#[test]
fn another_providers_envelope_is_no_change() {
    let schema = holding(&json!({"type": "string"}));
    let mcp = json!({"tools": [{"name": "t", "description": "Tests.", "inputSchema": schema}]});
    let gemini =
        json!({"type": "OBJECT", "properties": {"x": {"type": "STRING"}}, "required": ["x"]});
    for other in [
        json!([{"type": "function", "function": {"name": "t", "description": "Tests.", "parameters": schema, "strict": true}}]),
        json!([{"toolSpec": {"name": "t", "description": "Tests.", "inputSchema": {"json": schema}}}]),
        json!([{"functionDeclarations": [{"name": "t", "description": "Tests.", "parameters": gemini}]}]),
    ] {
        assert_eq!(told(mcp.clone(), other), "");
    }
}

#[test]
fn a_tool_loses_strict_mode_when_another_takes_the_budget() {
    let optional = |count: usize| {
        let properties =
            Value::from_iter((0..count).map(|at| (format!("p{at}"), json!({"type": "string"}))));
        json!({"inputSchema": {"type": "object", "properties": properties}})
    };
    let old = json!([tool("large", optional(20))]);
    let new = json!([tool("large", optional(20)), tool("small", optional(5))]);
    let report =
        of_files(&Diff::new().targets([Target::AnthropicStrict, Target::Gemini]), &old, &new);
    assert!(report.is_compatible() && report.changes[0].steers_model);
    assert_snapshot!(lines(&report.changes));
}

#[test]
fn a_hidden_parameter_is_no_part_of_a_call() {
    let set = |schema: Value| Toolset::from_tools([Tool::new("t", "", schema)]);
    let (bare, with_x) = (set(json!({"type": "object"})), set(holding(&json!({"type": "string"}))));
    let hiding = with_x.clone().hide("x").unwrap();
    assert_eq!(Diff::new().tools(&bare, &hiding).changes, []);
    assert!(!Diff::new().tools(&with_x, &hiding).is_compatible());
}

#[test]
fn places_are_in_each_files_own_syntax() {
    let old = ToolsFile::parse(
        "[{\"name\": \"t\",\n \"input_schema\": {\"type\": \"object\", \"maxProperties\": 0}}]",
    );
    let new = ToolsFile::parse(
        "- name: t\n  inputSchema:\n    type: object\n    minProperties: 0\n    description: Nothing.\n",
    );
    let changes = Diff::new().files(&old.unwrap(), &new.unwrap()).changes;
    let place = changes[0].new.clone().unwrap().place.unwrap();
    assert_eq!((place.line, place.column, &changes[0].old), (5, 5, &None));
}
