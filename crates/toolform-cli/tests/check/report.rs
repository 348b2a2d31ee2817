//! What the report looks like.

use serde_json::{Value, json};

use crate::{feed, run, toolform};

#[test]
fn through_toolform() {
    let ran = run("check pantry.json -t anthropic,anthropic-strict,mcp");
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    insta::assert_snapshot!(ran.out);
}

#[test]
fn as_is() {
    let ran = run("check pantry.json --as-is -t anthropic -t anthropic-strict");
    assert_eq!(ran.code, 1);
    insta::assert_snapshot!(ran.out);
}

#[test]
fn concise() {
    insta::assert_snapshot!(run("check pantry.json --as-is -t anthropic --format concise").out);
}

#[test]
fn as_json() {
    let ran = run("check pantry.json --as-is -t anthropic --format json");
    assert_eq!(ran.code, 1);
    insta::assert_snapshot!(ran.out);
}

#[test]
fn a_minified_file_shows_the_surroundings_of_the_place() {
    let schema = json!({"type": "object", "description": "é".repeat(900), "requird": [], "$comment": "é".repeat(900)});
    insta::assert_snapshot!(feed(toolform("check - -t mcp"), &schema.to_string()).out);
}

fn many_tools() -> String {
    let tool = |number: usize| {
        let schema = json!({"type": "object", "properties": {"x": {"type": "string"}}});
        json!({"name": format!("{number}_{}", "long".repeat(12)), "inputSchema": schema})
    };
    (0..160).map(tool).collect::<Value>().to_string()
}

#[test]
fn many_findings_of_a_rule_are_counted_unless_verbose() {
    let shown = |out: &str| out.matches("warning[missing-description]:").count();
    let out = feed(toolform("check - -t anthropic-strict"), &many_tools()).out;
    assert_eq!(shown(&out), 3);
    assert!(out.contains("157 warning[missing-description]"), "{out}");
    assert_eq!(
        shown(&feed(toolform("check - -t anthropic-strict --verbose"), &many_tools()).out),
        160
    );
}

#[test]
fn the_tables_fit_in_a_terminal() {
    for (arguments, width) in [("check -", 80), ("check - --target all", 100)] {
        let out = feed(toolform(arguments), &many_tools()).out;
        let table = Vec::from_iter(out.lines().take_while(|line| !line.starts_with("warning")));
        assert!(table.len() > 160 + 2 * toolform::Target::MAIN.len());
        assert_eq!(table.iter().find(|line| line.chars().count() > width), None);
    }
}

#[test]
fn the_deepest_schema_that_can_be_read_is_checked() {
    let items = (0..120).fold(
        json!({"type": "string", "default": 1}),
        |items, _| json!({"type": "array", "items": items}),
    );
    let schema = json!({"type": "object", "properties": {"x": items}});
    let ran = feed(toolform("check - pantry.json --format concise"), &schema.to_string());
    assert!(ran.code == 0 && ran.out.contains("invalid-default"), "{ran:?}");
}
