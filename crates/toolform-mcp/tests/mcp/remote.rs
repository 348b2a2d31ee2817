//! `list_tools` and `connect`, with a server over HTTP on loopback.

use std::process::Command;
use std::time::Duration;

use serde_json::json;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use toolform::{Context, Output, Target, Tool, Toolset};
use toolform_mcp::{Endpoint, Remote, Server, connect, list_tools};

const TIMEOUT: Duration = Duration::from_secs(60);

#[tokio::test]
async fn a_remote_servers_tools_are_listed_and_called() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let remote = Remote::new(&format!("http://{}/mcp", listener.local_addr().unwrap())).unwrap();
    let schema = json!({"type": "object", "properties": {"text": {"type": "string"}}});
    let tools = Toolset::from_tools([Tool::new("double", "Doubles a text.", schema)]).handle(
        |arguments, _: Context<()>| Ok(Output::text(arguments["text"].as_str().unwrap().repeat(2))),
    );
    tokio::spawn(Server::new(&tools, ()).unwrap().http(listener));

    assert!(list_tools(remote.clone(), TIMEOUT).await.unwrap().contains(r#""name":"double""#));
    let tools = connect::<()>(remote, TIMEOUT).await.unwrap().compile(Target::Mcp).unwrap();
    // More answers of over a mebibyte than are read at once.
    let mut calls = JoinSet::new();
    for n in 0..6 {
        let text = n.to_string().repeat(600_000);
        let call = tools.call("c", "double", &json!({"text": text}).to_string());
        calls.spawn(async move { *call.run(()).await.output() == Output::text(text.repeat(2)) });
    }
    assert_eq!(calls.join_all().await, [true; 6]);
}

#[test]
fn debug_shows_no_secret() {
    let remote = Remote::new("http://ann:hunter2@127.0.0.1/hunter2?hunter2").unwrap();
    let mut command = Command::new("serve");
    command.arg("hunter2").env("KEY", "hunter2");
    let endpoints = [Endpoint::from(remote.header("A", "hunter2").unwrap()), command.into()];
    assert_eq!(
        format!("{endpoints:?}"),
        r#"[Remote("http://127.0.0.1", ..), Command("serve", ..)]"#
    );
}
