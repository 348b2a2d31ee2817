//! Which targets are checked, and how the table names them.

use serde_json::{Value, json};
use toolform::Target;

use crate::{feed, run, toolform};

fn checked(options: &str) -> Value {
    let out = run(&format!("check pantry.json --format json {options}")).out;
    serde_json::from_str::<Value>(&out).unwrap()["targets"].take()
}

/// A job's exit status and its JSON must not change because a target was added.
#[test]
fn the_default_is_a_fixed_list() {
    let expected = json!([
        "openai-chat",
        "openai-chat-strict",
        "openai-responses",
        "openai-responses-strict",
        "anthropic",
        "anthropic-strict",
        "gemini",
        "gemini-openapi",
        "bedrock",
        "bedrock-strict",
        "mcp",
        "xai",
        "deepseek-strict",
        "moonshot",
        "ollama",
    ]);
    assert_eq!(checked(""), expected);
    assert_eq!(checked("--target main"), expected);
}

#[test]
fn groups_and_names_mix() {
    assert_eq!(checked("--target all"), Value::from_iter(Target::ALL.iter().map(Target::name)));
    let mixed = checked("--target gemini-interactions,main,mcp");
    assert_eq!(mixed[0], "gemini-interactions");
    assert_eq!(mixed.as_array().unwrap().len(), Target::MAIN.len() + 1);
    assert_eq!(run("declare pantry.json --target all").code, 2);
}

#[test]
fn the_targets_that_were_left_out_are_named() {
    let out = run("check pantry.json").out;
    let hint = out.split("\n\n").find(|part| part.starts_with("`--target all`")).unwrap();
    assert!(hint.contains("gemini-interactions") && !hint.contains("anthropic"), "{hint}");
    assert!(!run("check pantry.json --target all").out.contains("--target all"));
}

#[test]
fn each_sign_stands_below_its_targets_name() {
    let schema = json!({"type": "object", "properties": {"x": {"type": "string"}}});
    let tool = json!({"name": "a.b", "description": "Do it.", "inputSchema": schema}).to_string();
    let check =
        |options| feed(toolform(&format!("check pantry.json - -t all {options}")), &tool).out;
    let (table, report) = (check(""), check("--format json"));
    let report: Value = serde_json::from_str(&report).unwrap();
    let row = table.lines().find(|line| line.starts_with("a.b ")).unwrap();
    let outcomes = report["files"][1]["tools"][0]["outcomes"].as_array().unwrap();
    assert_eq!(outcomes.len(), Target::ALL.len());
    for (outcome, line) in outcomes.iter().zip(table.lines()) {
        let column = line.strip_suffix(outcome["target"].as_str().unwrap()).unwrap().len();
        let sign = if outcome["verdict"] == "as-written" { "." } else { "r" };
        assert_eq!(&row[column..=column], sign, "{line}");
    }
}
