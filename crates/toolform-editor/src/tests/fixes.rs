use serde_json::{Value, json};
use toolform::{Rule, Target};

use super::{object, schema_of};
use crate::file::{Edit, EditedFile, NotePlace, SchemaDraft};

/// The notes of a rule that have a button.
fn fixable(file: &EditedFile, edits: &[Edit], rule: Rule) -> Vec<NotePlace> {
    let review = file.review(edits, 0, Target::ALL);
    assert_eq!(review.mistakes, []);
    let remarks = review.providers.into_iter().flat_map(|it| it.remarks).chain(review.remarks);
    let remarks = remarks.filter(|remark| remark.rule == rule && remark.fix.is_some());
    remarks.map(|it| NotePlace { rule, part: it.part, pointer: it.pointer }).collect()
}

fn open(schema: &Value, mode: &str) -> EditedFile {
    let meta = json!({"toolform/editor": {"input": mode}});
    EditedFile::open(&json!({"name": "t", "inputSchema": schema, "_meta": meta}).to_string())
        .unwrap()
}

#[test]
fn each_fix_ends_its_note_in_either_mode() {
    let text = json!({"type": "string"});
    let closed = |mut schema: Value| {
        schema["additionalProperties"] = json!(false);
        schema
    };
    let required = |a| json!({"type": "object", "properties": {"a": a}, "required": ["a"]});
    let optional = json!({"anyOf": [text, {"type": "null"}]});
    let union = |key: &str| required(json!({key: [text, {"type": "integer"}]}));
    for (rule, before, after) in [
        (
            Rule::OpenObject,
            required(required(text.clone())),
            closed(required(closed(required(text.clone())))),
        ),
        (
            Rule::OptionalProperty,
            object(json!({"a": {"type": "string", "enum": ["x"]}})),
            required(json!({"type": ["string", "null"], "enum": ["x", null]})),
        ),
        (Rule::OptionalAndNullable, object(json!({"a": optional})), required(optional.clone())),
        (
            Rule::NullableEnum,
            required(json!({"type": "string", "enum": ["x"], "nullable": true})),
            required(json!({"type": "string", "enum": ["x", null], "nullable": true})),
        ),
        (Rule::ExclusiveUnion, union("oneOf"), union("anyOf")),
        (
            Rule::ImpliedType,
            required(json!({"items": text})),
            required(json!({"type": "array", "items": text})),
        ),
        (Rule::NonstandardType, required(json!({"type": "str"})), required(text.clone())),
        (
            Rule::UnsupportedAnnotation,
            required(json!({"type": "string", "default": null})),
            required(text.clone()),
        ),
    ] {
        for mode in ["manual", "json"] {
            let (file, edits) = (open(&before, mode), [Edit::Kept(0)]);
            let fixed = file.fix(&edits, 0, &fixable(&file, &edits, rule)).unwrap();
            let schema = match &fixed.input {
                SchemaDraft::Manual { root } if mode == "manual" => schema_of(root),
                SchemaDraft::Json { text } => serde_json::from_str(text).unwrap(),
                SchemaDraft::Manual { .. } => panic!("{rule} changed the mode"),
            };
            assert_eq!(schema, after, "{rule}");
            assert!(fixable(&file, &[Edit::Changed(fixed.into())], rule).is_empty(), "{rule}");
        }
    }
}

#[test]
fn a_note_with_no_safe_fix_has_no_button() {
    let part = |name: &str| object(json!({name: {"type": "string"}}));
    for (rule, schema) in [
        (Rule::OpenObject, json!({"type": "object", "allOf": [part("a"), part("b")]})),
        (Rule::OptionalProperty, object(json!({"a": {"type": "integer", "default": 3}}))),
    ] {
        assert!(fixable(&open(&schema, "json"), &[Edit::Kept(0)], rule).is_empty(), "{schema}");
    }
}
