//! Large calls, in little memory.

use serde_json::{Value, json};

use crate::fixture::{Folder, TOOLFORM, call, finish};

/// What `serve` answers and logs for one call of `tool`, within 2 GiB of address space.
fn served(tool: &Value, arguments: Value) -> (Value, String) {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("tools.json"), tool.to_string()).unwrap();
    let mut command = std::process::Command::new("sh");
    let script = r#"ulimit -v 2097152; exec "$0" serve tools.json -- wc -c"#;
    command.current_dir(folder.0.path()).args(["-c", script, TOOLFORM]);
    let (_, out, err) = finish(command, &call(1, "t", arguments));
    (serde_json::from_str::<Value>(&out).expect(&err)["result"].take(), err)
}

fn lists() -> Value {
    let list = json!({"type": "array", "items": {"type": "integer"}});
    json!({"name": "t", "inputSchema": {"type": "object", "additionalProperties": list}})
}

#[test]
fn the_first_repairs_are_logged_and_the_rest_counted() {
    let (result, log) = served(&lists(), json!({"a": vec!["1"; 25]}));
    assert_eq!(result["isError"], false);
    let lines = Vec::from_iter(log.lines());
    assert_eq!(lines[0], r#"toolform: "t": repaired: a[0]: quoted-number"#);
    assert_eq!(lines[20..], [r#"toolform: "t": repaired: 5 more"#]);
}

#[test]
fn many_repairs_under_a_long_key_are_refused() {
    let (result, _) = served(&lists(), json!({"k".repeat(500_000): vec!["1"; 10_000]}));
    assert!(result["content"][0]["text"].as_str().unwrap().contains("limit on work"), "{result}");
}
