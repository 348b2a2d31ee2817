//! `list_tools`, against servers that are shell scripts.

use std::process::Command;
use std::time::Duration;

use toolform_mcp::{Error, list_tools};

/// `expect PATTERN` reads a message and exits unless it matches. `answer ID RESULT` responds.
const PRELUDE: &str = r#"
expect() { read -r line; case "$line" in *"$1"*) ;; *) exit 9;; esac; }
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$1" "$2"; }
refuse() { printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"%s"}}\n' "$1" "$2"; }
greet() { expect '"initialize"'; answer 1 '{}'; expect notifications/initialized; }
"#;

async fn list(script: &str) -> Result<String, Error> {
    let mut server = Command::new("sh");
    server.arg("-c").arg([PRELUDE, script].concat());
    list_tools(server, Duration::from_secs(60)).await
}

#[tokio::test]
async fn every_page_comes_as_it_was_written() {
    let listed = list(
        r#"echo starting up; greet; expect tools/list
        echo '{"jsonrpc":"2.0","id":2,"method":"ping"}'; expect '"id":2,"result":{}'
        answer 2 '{"tools":[{"name":"a","future":1.10}],"nextCursor":""}'
        expect '"cursor":""'
        answer 3 '{"tools":[{"name":"b","n":123456789012345678901234567890}],"nextCursor":""}'"#,
    );
    assert_eq!(
        listed.await.unwrap(),
        "{\"tools\": [\n{\"name\":\"a\",\"future\":1.10},\n{\"name\":\"b\",\"n\":123456789012345678901234567890}\n]}\n"
    );
}

#[tokio::test]
async fn a_server_without_the_handshake_is_asked_in_the_newer_way() {
    let listed = list(
        r#"expect initialize; refuse 1 no
        expect 'protocolVersion":"2026-07-28'; answer 2 '{"tools":[{"name":"a"}]}'"#,
    );
    assert!(listed.await.unwrap().contains(r#"{"name":"a"}"#));
}

#[tokio::test]
async fn each_failure_says_what_happened() {
    for (script, expected) in [
        ("exit 3", "the server ended (exit status: 3)"),
        ("sleep 600 & exit 4", "the server ended (exit status: 4)"),
        ("greet; read -r _; refuse 2 'no tools here'", "did not list its tools: no tools here"),
        ("greet; read -r _; answer 2 '{}'", "its answer has no list of `tools`"),
        ("greet; read -r _; answer 2 '{\"tools\":['", "its answer cannot be read"),
        (r#"greet; read -r _; echo '{"id":2,"result":{"tools":[]}}'"#, "missing field `jsonrpc`"),
        ("greet; read -r _; printf '\\377'; answer 2 '{}'", "it is not UTF-8"),
    ] {
        let error = list(script).await.unwrap_err().to_string();
        assert!(error.contains(expected), "{script}: {error}");
    }
}

#[tokio::test]
async fn a_silent_or_missing_server_is_an_error() {
    let mut silent = Command::new("sleep");
    silent.arg("600");
    let soon = Duration::from_millis(50);
    assert!(matches!(list_tools(silent, soon).await, Err(Error::Timeout(_))));
    let missing = list_tools(Command::new("./no-such-server"), soon).await;
    assert!(missing.unwrap_err().to_string().starts_with("cannot start `./no-such-server`"));
}

#[tokio::test]
async fn junk_around_an_answer_does_not_lose_it() {
    let listed = list(
        r#"printf dbg; greet; expect tools/list
        echo '{"msg":"log","id":2,"rpc":{"jsonrpc":"2.0"}}'
        printf '\r 50%%\r'; answer 2 '{"tools":[{"name":"a"}]}'"#,
    );
    assert!(listed.await.unwrap().contains(r#"{"name":"a"}"#));
}
