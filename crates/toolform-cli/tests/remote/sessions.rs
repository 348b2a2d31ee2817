//! `proxy --url` under the revisions that have a handshake.

use serde_json::{Value, json};

use crate::Running;
use crate::mock::{Mock, Request};

fn ping(id: u64) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "ping"})
}

/// Plays the server's side of a handshake.
fn greet(server: &Mock, session: &str) {
    let mut hello = server.expect("initialize");
    assert_eq!(hello.header("mcp-session-id"), None);
    assert_eq!(hello.header("accept"), Some("application/json, text/event-stream"));
    assert_eq!(hello.body["params"]["clientInfo"]["name"], "keeper");
    let greeting = hello.result(&json!({"protocolVersion": "2025-06-18"}));
    hello.respond(200, &format!("Mcp-Session-Id: {session}\n"), &greeting.to_string());
    let mut initialized = server.expect("notifications/initialized");
    assert_eq!(initialized.header("mcp-session-id"), Some(session));
    assert_eq!(initialized.header("mcp-protocol-version"), Some("2025-06-18"));
    initialized.respond(202, "", "");
}

/// A proxy in the session `one`, and the request for that session's stream.
fn start() -> (Mock, Running, Request) {
    let server = Mock::start();
    let mut proxy = Running::proxy(&server.url());
    let params = json!({"protocolVersion": "2025-11-25", "clientInfo": {"name": "keeper"}});
    // The client does not wait for the answer, so the proxy must.
    proxy.send(&json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}));
    proxy.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    greet(&server, "one");
    assert_eq!(proxy.receive()["id"], 0);
    let stream = server.expect("GET");
    (server, proxy, stream)
}

fn start_without_stream() -> (Mock, Running) {
    let (server, proxy, mut stream) = start();
    stream.respond(405, "", "");
    (server, proxy)
}

#[test]
fn the_servers_own_stream_is_relayed_and_reopened_until_the_session_is_deleted() {
    let (server, mut proxy, mut stream) = start();
    stream.events(": hi\r\nid: 7\r\nretry: 1\r\nfuture: x\r\ndata: {\"jsonrpc\":\"2.0\",\r\n");
    stream.write("data:\"id\":1.50,\"method\":\"roots/list\"}\r\n\r\n");
    assert_eq!(proxy.line(), r#"{"jsonrpc":"2.0", "id":1.50,"method":"roots/list"}"#);
    proxy.send(&json!({"jsonrpc": "2.0", "id": 1.5, "result": {"roots": []}}));
    let mut reply = server.expect("POST");
    assert_eq!(reply.body["result"], json!({"roots": []}));
    reply.respond(202, "", "");

    drop(stream);
    let again = server.expect("GET");
    assert_eq!(again.header("last-event-id"), Some("7"));
    proxy.close_input();
    let mut delete = server.expect("DELETE");
    assert_eq!(delete.header("mcp-session-id"), Some("one"));
    delete.respond(405, "", "");
    let ran = proxy.finish();
    assert!(ran.code == 0 && ran.err.is_empty(), "{ran:?}");
}

#[test]
fn a_stream_that_breaks_is_resumed_from_its_last_event() {
    let (server, mut proxy) = start_without_stream();
    proxy.send(&ping(1));
    server.expect("ping").events("id: a\nretry: 1\ndata:\n\nid: b\ndata: {\"jsonrpc\"");
    for _ in 0..4 {
        server.expect("GET").events("");
    }
    let mut resumed = server.expect("GET");
    assert_eq!(resumed.header("last-event-id"), Some("a"));
    resumed.events("data: {\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n\n");
    assert_eq!(proxy.receive(), json!({"jsonrpc": "2.0", "id": 1, "result": {}}));
}

#[test]
fn a_stream_that_cannot_be_resumed_fails_its_request() {
    let (server, mut proxy) = start_without_stream();
    for statuses in [&[404][..], &[502, 502, 502]] {
        proxy.send(&ping(1));
        server.expect("ping").events("id: a\nretry: 1\ndata:\n\n");
        statuses.iter().for_each(|status| server.expect("GET").respond(*status, "", ""));
        assert!(proxy.line().contains("closed the connection before it answered"));
    }
}

#[test]
fn requests_that_find_the_session_gone_begin_one_new_one() {
    let (server, mut proxy, mut stream) = start();
    stream.events("data: {\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"elicitation/create\"}\n\n");
    assert_eq!(proxy.receive()["method"], "elicitation/create");
    proxy.send(&ping(1));
    proxy.send(&ping(2));
    let [mut first, mut second] = server.expect_both(["ping", "ping"]);
    first.respond(404, "", "");
    second.respond(400, "", r#"{"error":{"code":-32000,"message":"No valid session ID"}}"#);
    greet(&server, "two");
    for _ in 0..3 {
        let mut request = server.next();
        assert_eq!(request.header("mcp-session-id"), Some("two"));
        match request.line.as_str() {
            "GET /mcp" => request.respond(405, "", ""),
            _ => request.answer(&json!({})),
        }
    }
    let withdrawn = proxy.receive();
    assert_eq!(withdrawn["method"], "notifications/cancelled");
    assert_eq!(withdrawn["params"]["requestId"], 0);
    assert_eq!(proxy.receive()["method"], "notifications/tools/list_changed");
    assert!([proxy.receive(), proxy.receive()].iter().all(|answer| answer["result"] == json!({})));

    // The user's answer to the old session must not be taken for one to the new.
    proxy.send(&json!({"jsonrpc": "2.0", "id": 0, "result": {"action": "accept"}}));
    proxy.close_input();
    server.expect("DELETE").respond(200, "", "");
    assert!(proxy.finish().err.contains("a new one was begun"));
}

#[test]
fn a_session_that_cannot_be_renewed_is_tried_again_for_the_next_request() {
    let (server, mut proxy) = start_without_stream();
    proxy.send(&ping(1));
    server.expect("ping").respond(404, "", "");
    server.expect("initialize").respond(503, "", "");
    assert!(proxy.line().contains("began no other: the server answered 503"));

    proxy.send(&ping(2));
    server.expect("ping").respond(404, "", "");
    greet(&server, "two");
    server.expect_both(["GET", "ping"])[1].respond(404, "", "");
    assert_eq!(proxy.receive()["method"], "notifications/tools/list_changed");
    assert!(proxy.line().contains("404"));
}

#[test]
fn an_unknown_method_is_no_lost_session() {
    let (server, mut proxy) = start_without_stream();
    proxy.send(&ping(1));
    server.expect("ping").respond(404, "", r#"{"id":1,"error":{"code":-32601,"message":"No"}}"#);
    assert_eq!(proxy.receive()["error"], json!({"code": -32601, "message": "No"}));
}

#[test]
fn a_cancellation_is_sent_and_frees_the_connection() {
    let (server, mut proxy) = start_without_stream();
    proxy.send(&ping(1));
    let open = server.expect("ping");
    let params = json!({"requestId": 1});
    proxy.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}));
    assert_eq!(server.expect("notifications/cancelled").body["params"], params);
    open.assert_closed();
}
