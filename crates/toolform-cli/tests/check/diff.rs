//! `toolform diff`

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Ran, feed, toolform};

const FILES: &str = "examples/notes-1.json examples/notes-2.json";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn diff(arguments: &str, input: &str) -> Ran {
    let mut command = toolform(&format!("diff {arguments}"));
    command.current_dir(root());
    feed(command, input)
}

#[test]
fn the_manual_shows_what_is_printed() {
    let page = fs::read_to_string(root().join("docs/diff.md")).unwrap();
    let ran = diff(FILES, "");
    assert_eq!(ran.code, 1);
    assert!(page.contains(&format!("$ toolform diff {FILES}\n{}```", ran.out)), "{}", ran.out);
}

#[test]
fn json_has_five_keys_for_each_change() {
    let ran = diff(&format!("{FILES} --format json"), "");
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    let change = |part: &str, kind: &str, message: &str, example: Value| json!({"tool": "search", "part": part, "kind": kind, "message": message, "example": example});
    let reworded = r#"the `description` of the tool changed from "Finds notes." to "Finds notes, the newest first.""#;
    let lowered = "the `maximum` of `limit` changed from 100 to 50";
    let changes = [
        change("tool", "compatible", reworded, Value::Null),
        change("input", "compatible", "the optional parameter `tag` was added", Value::Null),
        change("input", "breaking", lowered, json!({"query": "text", "limit": 51})),
    ];
    assert_eq!((ran.code, report), (1, json!({"changes": changes})));
}

#[test]
fn what_is_gone_is_shown_in_the_old_file() {
    let back = diff("examples/notes-2.json examples/notes-1.json --format concise", "");
    let emptied = diff("examples/notes-1.json -", "[]");
    insta::assert_snapshot!(back.out + &emptied.out);
}

#[test]
fn a_new_description_fails_only_on_request_and_cannot_act_on_a_terminal() {
    let old = fs::read_to_string(root().join("examples/notes-1.json")).unwrap();
    let new = old.replace("Finds notes.", "\\u001b[2J\\u009b");
    for (options, code) in [("", 0), ("--verbose", 0), ("--deny warnings --format concise", 1)] {
        let ran = diff(&format!("examples/notes-1.json - {options}"), &new);
        assert!(ran.code == code && ran.out.contains(r"\u001b[2J\u009b"), "{ran:?}");
    }
    let same = diff("- examples/notes-1.json --deny warnings", &old);
    assert_eq!((same.code, &*same.out), (0, "No changes.\n"));
}

#[test]
fn a_target_tells_of_lost_strict_mode() {
    let old = fs::read_to_string(root().join("examples/notes-1.json")).unwrap();
    let more = String::from_iter((0..30).map(|at| format!(r#""p{at}": {{"type": "string"}}, "#)));
    let new = old.replace(r#""limit""#, &format!(r#"{more}"limit""#));
    let ran = diff("examples/notes-1.json - --target anthropic-strict", &new);
    assert!(
        ran.out.contains("on anthropic-strict, the tool is now declared without strict"),
        "{ran:?}"
    );
}

#[test]
fn it_needs_two_versions_that_can_be_read() {
    for arguments in [
        "examples/notes-1.json",
        "- -",
        "examples/notes-1.json -",
        "absent.json -",
        &format!("{FILES} -- true"),
    ] {
        let ran = diff(arguments, "{");
        assert!(ran.code == 2 && ran.out.is_empty(), "{arguments}: {ran:?}");
    }
}

#[cfg(unix)]
#[test]
fn the_new_version_may_be_a_live_server() {
    let binary = env!("CARGO_BIN_EXE_toolform");
    for (served, code) in [("notes-1.json", 0), ("notes-2.json", 1)] {
        let mut command = toolform("diff examples/notes-1.json --format concise --");
        command.current_dir(root()).arg(binary).args([
            "serve",
            &format!("examples/{served}"),
            "--",
            "cat",
        ]);
        let ran = feed(command, "");
        assert!(
            ran.code == code && ran.out.contains(["No changes.", "<server>:"][code as usize]),
            "{ran:?}"
        );
    }
}
