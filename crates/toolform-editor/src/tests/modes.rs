//! Switching modes, and the spelling that lasts through it.

use serde_json::{Value, json};
use toolform::{Part, Rule};

use super::{changing, object, rows, text};
use crate::file::{Edit, EditedFile, Form, NotePlace, SchemaDraft, ToolDraft};
use crate::rows::{Field, Kind};

fn gemini(object: &str) -> EditedFile {
    let tool = json!({"name": "t", "parameters": {"type": object, "properties": {}}});
    EditedFile::open(&json!({"functionDeclarations": [tool]}).to_string()).unwrap()
}

fn with_new(tool: &ToolDraft) -> [Edit; 2] {
    [Edit::Kept(0), Edit::Changed(tool.clone().into())]
}

fn saved(file: &EditedFile, edits: &[Edit], form: Form) -> Value {
    serde_json::from_str(&file.save(edits, form).unwrap()).unwrap()
}

#[test]
fn a_new_tool_keeps_geminis_spelling_through_a_fix_and_both_modes() {
    for (object, string) in [("object", "string"), ("OBJECT", "STRING")] {
        let (file, mut tool) = (gemini(object), ToolDraft::new("u"));
        let mut row = Field::new("a", Kind::String);
        (row.nullable, row.allowed) = (true, vec!["x".into()]);
        rows(&mut tool).push(row);
        let SchemaDraft::Manual { root } = tool.input.clone() else { panic!() };
        let json = file.to_json(&with_new(&tool), 1, root).unwrap();
        let root = file.to_manual(&with_new(&tool), 1, Part::Output, &json).unwrap().root;
        tool.output = Some(SchemaDraft::Manual { root });
        let pointer = "/properties/a".to_owned();
        let note = NotePlace { rule: Rule::OptionalAndNullable, part: Part::Input, pointer };
        let edits = with_new(&file.fix(&with_new(&tool), 1, &[note]).unwrap());

        let own = &saved(&file, &edits, Form::Own)["functionDeclarations"][1];
        let expected = json!({"type": string, "nullable": true, "enum": ["x"]});
        assert_eq!(own["parameters"]["required"], json!(["a"]));
        assert_eq!(own["parameters"]["properties"]["a"], expected);
        assert_eq!(own["response"]["properties"]["a"], expected);
        let mcp = &saved(&file, &edits, Form::Mcp)["tools"][1];
        let expected = json!({"type": ["string", "null"], "enum": ["x", null]});
        assert_eq!(mcp["inputSchema"]["properties"]["a"], expected);
    }
}

#[test]
fn a_row_that_a_switch_writes_anew_is_in_geminis_spelling() {
    let file = gemini("object");
    let json = object(json!({"a": {"type": "string", "nullable": true, "examples": ["x"]}}));
    let root = file.to_manual(&[Edit::Kept(0)], 0, Part::Input, &json.to_string()).unwrap().root;
    let edits = changing(&file, 0, |tool| tool.input = SchemaDraft::Manual { root });
    assert_eq!(
        saved(&file, &edits, Form::Own)["functionDeclarations"][0]["parameters"],
        object(json!({"a": {"type": "string", "nullable": true}}))
    );
}

#[test]
fn a_schema_that_was_not_edited_keeps_the_mode_it_had_or_none() {
    for mut modes in [json!({}), json!({"output": "json"})] {
        let tool = json!({
            "name": "t",
            "inputSchema": object(json!({})),
            "outputSchema": {"type": "object", "minProperties": 1},
            "_meta": {"toolform/editor": modes},
        });
        let file = EditedFile::open(&tool.to_string()).unwrap();
        let edits = changing(&file, 0, |tool| rows(tool).push(Field::new("a", Kind::String)));
        modes["input"] = json!("manual");
        assert_eq!(saved(&file, &edits, Form::Own)["_meta"]["toolform/editor"], modes);
    }
}

#[test]
fn text_that_is_cut_off_is_not_called_a_file() {
    let cut = "{\"type\": ";
    for message in [
        text(cut).to_schema(Part::Input).unwrap_err().remove(0).message,
        gemini("object").to_manual(&[Edit::Kept(0)], 0, Part::Input, cut).unwrap_err().to_string(),
        Field::of_example(cut).unwrap_err().to_string(),
    ] {
        assert!(message.contains("the text ends"), "{message}");
    }
}
