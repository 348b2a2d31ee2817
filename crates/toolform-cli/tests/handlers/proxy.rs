//! `toolform proxy`

use serde_json::json;

use crate::fixture::{Client, Folder, TOOLFORM, call, finish};

const PROXY: [&str; 3] = ["proxy", "--target", "openai-chat-strict"];

#[test]
fn a_thousand_calls_each_get_their_own_answer() {
    let folder = Folder::new();
    let server = [TOOLFORM, "serve", "tools.json", "--", "cat"];
    Client::start(folder.with_command(&PROXY, &server)).assert_load();
}

#[test]
fn stray_output_and_broken_tools_are_reported_on_standard_error() {
    let script = r##"echo warming up; read -r line; id=${line#*\"id\":}
        tools='[{"name":"a","inputSchema":{"$ref":"#/gone"}},{"name":"b","inputSchema":{},"outputSchema":{"$ref":"#/$defs/Queen"}}]'
        echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%,*},\"result\":{\"tools\":$tools}}"; read -r line"##;
    let list = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
    let folder = Folder::new();
    let (status, out, err) = finish(folder.toolform(&PROXY, script), list);
    let answer: serde_json::Value = serde_json::from_str(&out).unwrap();
    assert_eq!((status, &answer["result"]["tools"][0]["name"]), (0, &json!("b")));
    for expected in ["warming up\n", "#/gone", "#/$defs/Queen"] {
        assert!(err.contains(expected), "{err}");
    }
}

#[test]
fn a_server_that_is_not_there_fails_the_call_and_the_proxy() {
    let folder = Folder::new();
    for (words, code, expected) in [
        (&["./absent"][..], 2, "cannot start `./absent`"),
        (&["sh", "-c", "exit 3"], 1, "the server ended (exit status: 3)"),
        (&["sh", "-c", "sleep 600 & exit 4"], 1, "the server ended (exit status: 4)"),
    ] {
        let (status, out, err) =
            finish(folder.with_command(&PROXY, words), &call(1, "echo", json!({})));
        assert!(out.contains(r#""isError":true"#) && out.contains(expected), "{out}");
        assert!(status == code && err.contains(expected), "{status}: {err}");
    }
}
