//! Where in the file a finding is.

use toolform::check::Check;
use toolform::{Rule, Target};

/// The text that a rule's finding covers, with its line and column.
fn place(text: &str, rule: Rule) -> (&str, usize, usize) {
    let report = Check::new([Target::OpenAiChat]).file(text).unwrap();
    let finding = report.findings().find(|finding| finding.note.rule == rule).unwrap();
    let place = finding.place.as_ref().unwrap();
    (&text[place.span.clone()], place.line, place.column)
}

#[test]
fn a_place_is_a_key_with_its_value_in_any_envelope() {
    let text = "\u{feff}{\"tools\": [{\"name\": \"a\"},\r\n {\"toolSpec\": {\"name\": \"thé\", \"inputSchema\": {\"json\": {\"typ\" : 1}}}}]}";
    assert_eq!(place(text, Rule::MisspeltKeyword), ("\"typ\" : 1", 2, 56));
    assert_eq!(place(text, Rule::MissingDescription), ("\"name\": \"a\"", 1, 13));
}

#[test]
fn a_key_may_hold_quotes_and_slashes() {
    let text = r#"{"type": "object", "properties": {"a\"/~\\": {}}}"#;
    assert_eq!(place(text, Rule::UndescribedParameter).0, r#""a\"/~\\": {}"#);
}

#[test]
fn an_item_has_no_key() {
    let text = r#"{"type": "object", "properties": {"x": {"enum": ["a", "b", "a"]}}}"#;
    assert_eq!(place(text, Rule::RepeatedMember), ("\"a\"", 1, 60));
}

#[test]
fn a_long_description_is_the_place_of_its_finding() {
    let text = format!(r#"{{"name": "a", "description": "{}"}}"#, "x".repeat(1025));
    assert!(place(&text, Rule::LongDescription).0.starts_with("\"description\""));
}
