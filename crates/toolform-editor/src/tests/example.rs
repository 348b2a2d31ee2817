use serde_json::json;

use super::schema_of;
use crate::rows::Field;

#[test]
fn an_example_gives_the_rows_that_take_it() {
    let example =
        r#"{"jars": [{"g": 1, "lid": null}, {"g": 1.5}], "n": 2, "mixed": [1, "a"], /* ok */}"#;
    let jar = json!({
        "type": "object",
        "properties": {"g": {"type": "number"}, "lid": {"type": ["string", "null"]}},
        "required": ["g"],
    });
    let properties = json!({"jars": {"type": "array", "items": jar}, "n": {"type": "integer"}, "mixed": {"type": "array"}});
    assert_eq!(
        schema_of(&Field::of_example(example).unwrap()),
        json!({"type": "object", "properties": properties, "required": ["jars", "n", "mixed"]})
    );
}

#[test]
fn several_examples_require_what_all_of_them_have() {
    let root = Field::of_example("{\"a\": 1, \"b\": true}\n{\"a\": 2}").unwrap();
    assert_eq!(schema_of(&root)["required"], json!(["a"]));
}

#[test]
fn what_rows_cannot_take_is_named() {
    let deep = "[".repeat(100) + &"]".repeat(100);
    for (text, cause) in [
        (" ", "paste a JSON value"),
        ("{\"a\": nope}", "line 1"),
        (r#"[{"id": 1}, {"id": "a"}]"#, "\"id\" has the types number and string"),
        (&deep, "at most 56 levels"),
    ] {
        let message = Field::of_example(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
