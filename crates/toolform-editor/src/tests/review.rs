use crate::file::{Edit, EditedFile, Spot};
use serde_json::{Value, json};
use toolform::{Part, Rule, Target, ToolsFile, Toolset};

use super::{changing, object, text};

#[test]
fn each_declaration_is_the_one_that_the_whole_file_gets() {
    let schema = object(json!({"a": {"type": "string"}, "b": {"type": "string"}}));
    let names = (0..14).map(|n| format!("t{n}")).chain(["a.b".to_owned(), "a_b".to_owned()]);
    let file = Value::from_iter(names.map(|name| json!({"name": name, "inputSchema": schema})))
        .to_string();
    let document = EditedFile::open(&file).unwrap();
    let edits = changing(&document, 0, |_| {});
    let tools = Toolset::from_file(&ToolsFile::parse(&file).unwrap());
    for position in [0, 10, 11, 13, 14, 15] {
        let providers = document.review(&edits, position, Target::ALL).providers;
        assert_eq!(providers.len(), Target::ALL.len());
        assert!(providers.iter().zip(Target::MAIN).all(|(it, main)| it.target == main.name()));
        for provider in &providers {
            let target: Target = provider.target.parse().unwrap();
            let whole = tools.compile(target.clone()).unwrap();
            let declared = format!("{:#}", whole.tools()[position].declaration());
            assert_eq!(provider.declaration, Some(declared), "{target}");
        }
    }
}

#[test]
fn a_note_leads_to_its_row_or_its_text() {
    let schema = object(json!({"é😀": {"type": "boolean"}, "b": {"type": "string"}}));
    let document =
        EditedFile::open(&json!({"name": "t", "inputSchema": schema}).to_string()).unwrap();
    let spot_of_last_optional = |edits: &[Edit]| {
        let remarks =
            document.review(edits, 0, Target::MAIN).providers.into_iter().flat_map(|p| p.remarks);
        remarks.rev().find(|remark| remark.rule == Rule::OptionalProperty).unwrap().spot
    };
    assert_eq!(spot_of_last_optional(&[Edit::Kept(0)]), Some(Spot::Row(vec![1])));
    let as_text = changing(&document, 0, |tool| tool.input = text(&schema));
    assert_eq!(spot_of_last_optional(&as_text), Some(Spot::Text(60..77)));
}

#[test]
fn mistakes_stand_in_for_the_providers() {
    let document = EditedFile::open(r#"[{"name": "a"}, {"name": "b"}]"#).unwrap();
    let edits = changing(&document, 1, |tool| {
        tool.name = "a".to_owned();
        tool.input = text(r#"{"type": "object",}"#);
        tool.output = Some(text(r##"{"$ref": "#/nowhere"}"##));
    });
    let review = document.review(&edits, 1, Target::MAIN);
    let found: Vec<_> =
        review.mistakes.into_iter().map(|mistake| (mistake.part, mistake.spot)).collect();
    let at = |range| Some(Spot::Text(range));
    assert_eq!(found, [(Part::Tool, None), (Part::Input, at(18..19)), (Part::Output, at(9..20))]);
    assert_eq!(review.providers, []);
}
