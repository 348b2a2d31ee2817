use serde_json::json;

use crate::{restock, toolform};

const SCHEMA: (&str, &str) = ("schema.json", r#"{"items": {"type": "integer"}}"#);

#[test]
fn json_gives_a_verdict_for_each_value() {
    let outcome = toolform("validate schema.json --json", &[SCHEMA], "[1]\n[\"1\"]\n[1\n7");
    assert_eq!(outcome.status, 1);
    assert_eq!(
        Vec::from_iter(outcome.lines().iter().map(|line| line["valid"].clone())),
        [true, false, false, true]
    );
    assert_eq!(
        outcome.lines()[1]["error"]["problems"],
        json!([{"path": "/0", "schema_path": "/items/type", "expected": "an integer", "found": "\"1\""}])
    );
}

#[test]
fn diagnostics_name_the_file_the_line_and_both_paths() {
    let outcome = toolform(
        "validate schema.json a.json b.jsonl",
        &[SCHEMA, ("a.json", "[\n1\n]"), ("b.jsonl", "[]\n[1, null]")],
        "",
    );
    assert_eq!(outcome.stdout, "b.jsonl:2: [1]: expected an integer, got null (#/items/type)\n");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (1, "3 values: 2 valid, 1 invalid\n"));
}

#[test]
fn a_schema_that_cannot_judge_stops_the_command() {
    for (schema, message) in
        [(json!({"$ref": "#/gone"}), "schema.json:1:9"), (restock(), "holds tools, not a schema")]
    {
        let outcome =
            toolform("validate schema.json", &[("schema.json", &schema.to_string())], "1");
        assert_eq!(outcome.status, 2);
        assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    }
}
