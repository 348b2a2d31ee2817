//! `toolform serve`

use serde_json::{Value, json};

use crate::fixture::{Client, Folder, call, finish};

const SERVE: [&str; 2] = ["serve", "tools.json"];

#[test]
fn a_thousand_calls_each_get_their_own_answer() {
    let folder = Folder::new();
    Client::start(folder.with_command(&SERVE, &["cat"])).assert_load();
}

#[test]
fn an_unusable_tool_is_named_and_the_others_work() {
    let folder = Folder::new();
    let command = folder.toolform(&SERVE, r#"echo "$TOOLFORM_TOOL""#);
    let (status, out, err) = finish(command, &call(1, "say_hello", json!({})));
    let answer: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(answer["result"]["content"], json!([{"type": "text", "text": "say hello"}]));
    assert!(status == 1 && err.contains(r#""broken" cannot be used"#), "{err}");
    assert!(err.contains("#/$defs/Queen"), "{err}");
}

#[test]
fn a_failure_is_an_error_result_and_the_log_stays_here() {
    let folder = Folder::new();
    for (words, expected) in [
        (&["sh", "-c", "echo secret >&2; echo no hive; exit 3"][..], "(exit status: 3): no hive"),
        (&["sh", "-c", r#"echo '{"n": "secret"}'"#], "withheld"),
        (&["./absent", "secret"], "cannot start `./absent`"),
    ] {
        let (_, out, _) =
            finish(folder.with_command(&SERVE, words), &call(1, "echo", json!({"n": 1})));
        assert!(out.contains(r#""isError":true"#) && out.contains(expected), "{out}");
        assert!(!out.contains("secret"), "{out}");
    }
}

#[test]
fn what_cannot_be_served_exits_with_2() {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("none.json"), "[]").unwrap();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for (args, expected) in [
        (&["serve", "none.json"][..], "no tool that can be served"),
        (&["serve", "-"], "must be in a file"),
        (&["serve", "tools.json", "--http", &port], "cannot listen on 127.0.0.1:"),
        (&["serve", "tools.json", "--http", "here"], "expected a port"),
        (&["serve", "tools.json", "--timeout", "0"], "expected seconds"),
    ] {
        let (status, _, err) = finish(folder.with_command(args, &["cat"]), "");
        assert!(status == 2 && err.contains(expected), "{args:?}: {err}");
    }
}
