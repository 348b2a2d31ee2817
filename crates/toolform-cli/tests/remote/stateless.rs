//! `proxy --url` under revision 2026-07-28, and the ways in which any request can fail.

use serde_json::{Value, json};

use crate::Running;
use crate::mock::{Mock, Request};

fn call(id: u64, arguments: Value) -> Value {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    let params = json!({"name": "wiege süß", "arguments": arguments, "_meta": meta});
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})
}

/// A proxy that has the server's list, and the call that made it ask.
fn start(arguments: Value) -> (Mock, Running, Request) {
    let server = Mock::start();
    let mut proxy = Running::proxy(&server.url());
    let mirrored = |kind, name| json!({"type": kind, "x-mcp-header": name});
    let properties = json!({
        "yard": mirrored("string", "Yard"),
        "wet": mirrored("boolean", "Wet"),
        "hive": {"type": "object", "properties": {"row": mirrored("integer", "Row")}},
        "note": mirrored("string", "No\r\nName"),
    });
    let schema = json!({"type": "object", "properties": properties});
    let meta = &call(0, json!({}))["params"]["_meta"];
    proxy.send(
        &json!({"jsonrpc": "2.0", "id": 0, "method": "tools/list", "params": {"_meta": meta}}),
    );
    let mut listing = server.expect("tools/list");
    assert_eq!(listing.header("mcp-method"), Some("tools/list"));
    listing.answer(&json!({"tools": [{"name": "wiege süß", "inputSchema": schema}]}));
    let mut first = call(1, arguments);
    first["params"]["name"] = proxy.receive()["result"]["tools"][0]["name"].take();
    proxy.send(&first);
    let request = server.expect("tools/call");
    (server, proxy, request)
}

fn failure(proxy: &Running) -> String {
    let answer = proxy.receive();
    assert_eq!(answer["result"]["isError"], true, "{answer}");
    answer["result"]["content"][0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn headers_repeat_what_the_server_gets() {
    for (yard, header) in [
        ("north 2", "north 2"),
        (" a", "=?base64?IGE=?="),
        ("a\r\nX: y", "=?base64?YQ0KWDogeQ==?="),
        ("=?base64?a?=", "=?base64?PT9iYXNlNjQ/YT89?="),
    ] {
        let (_, _proxy, request) = start(json!({"yard": yard, "hive": {"row": "7"}, "note": "n"}));
        let own = request.headers.iter().filter(|(name, _)| name.starts_with("mcp-"));
        let mut own = Vec::from_iter(own.map(|(name, value)| format!("{name}: {value}")));
        own.sort();
        let expected = [
            "mcp-method: tools/call",
            "mcp-name: =?base64?d2llZ2Ugc8O8w58=?=",
            "mcp-param-row: 7",
            &format!("mcp-param-yard: {header}"),
            "mcp-protocol-version: 2026-07-28",
        ];
        assert_eq!(own, expected);
    }
}

#[test]
fn closing_the_connection_is_the_cancellation() {
    let (server, mut proxy, request) = start(json!({}));
    let params = json!({"requestId": 1});
    proxy.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}));
    request.assert_closed();
    assert_eq!(proxy.finish().code, 0);
    assert!(server.is_idle());
}

#[test]
fn an_indented_answer_comes_on_one_line_with_its_digits() {
    let (_, proxy, mut request) = start(json!({}));
    let body =
        "\u{feff}{\"jsonrpc\":\"2.0\",\r\n\"id\":1,\"result\":{\"content\":[],\n\"n\":1.10}}\n";
    request.respond(200, "", body);
    assert!(proxy.line().contains(r#""n":1.10"#));
}

#[test]
fn each_failure_says_whether_the_tool_may_have_run() {
    let cases: [(fn(&mut Request), _, _); 11] = [
        (|_| {}, true, "the connection to the server broke"),
        (|it| it.events("id: 1\ndata:\n\n"), true, "closed the connection before"),
        (|it| it.write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{"), true, "broke off"),
        (|it| it.respond(200, "", "<html>"), true, "no JSON-RPC answer"),
        (|it| it.respond(202, "", ""), true, "202 Accepted, but"),
        (|it| it.events("data: {\"id\":1,\"result\":{}}\n\n"), true, "missing field `jsonrpc`"),
        (|it| it.write(b"HTTP/1.1 200 OK\r\n\r\n\xff"), true, "not UTF-8"),
        (|it| it.events(&format!("data: {}", " ".repeat(65 << 20))), true, "limit of 64 MiB"),
        (|it| it.respond(502, "", "<html>"), true, "502 Bad Gateway"),
        (|it| it.respond(429, "", ""), false, "429 Too Many Requests"),
        (|it| it.respond(401, "", ""), false, "it wants credentials"),
    ];
    for (fail, may_have_run, reason) in cases {
        let (_, proxy, mut request) = start(json!({}));
        fail(&mut request);
        drop(request);
        let text = failure(&proxy);
        assert!(text.contains(reason) && text.contains("may have run") == may_have_run, "{text}");
        assert_eq!(proxy.finish().code, 0);
    }
}

#[test]
fn an_error_without_an_id_answers_the_request_that_drew_it() {
    let error = json!({"code": -32022, "message": "Too new", "data": {"supported": ["1"]}});
    for status in [200, 400] {
        let (_, proxy, mut request) = start(json!({}));
        request.respond(
            status,
            "",
            &json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string(),
        );
        assert_eq!(proxy.receive(), json!({"jsonrpc": "2.0", "id": 1, "error": error}));
    }
}

#[test]
fn requests_past_the_limit_on_connections_wait_their_turn() {
    let (server, mut proxy, first) = start(json!({}));
    for id in 2..=200 {
        proxy.send(&json!({"jsonrpc": "2.0", "id": id, "method": "ping"}));
    }
    let open = Vec::from_iter((1..128).map(|_| server.next()));
    // A notification needs no turn, and comes after all that was sent at once.
    proxy.send(&json!({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"}));
    server.expect("notifications/roots/list_changed").respond(202, "", "");
    let later = (128..200).map(|_| server.next());
    for mut request in open.into_iter().chain([first]).chain(later) {
        request.answer(&json!({"content": []}));
    }
    let mut ids = Vec::from_iter((0..200).map(|_| proxy.receive()["id"].as_u64().unwrap()));
    ids.sort_unstable();
    assert!(ids.into_iter().eq(1..=200));
}

#[test]
fn a_server_that_is_not_there_fails_the_call_and_the_proxy() {
    // It holds a port, and does not listen.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let origin = format!("http://{}", socket.local_addr().unwrap());
    let mut proxy = Running::proxy(&format!("{origin}/hunter2?key=hunter2"));
    proxy.send(&call(1, json!({})));
    assert!(
        failure(&proxy).starts_with(&format!("The tool did not run: cannot connect to {origin}: "))
    );
    let ran = proxy.finish();
    assert!(ran.code == 2 && ran.err.contains(&origin) && !ran.err.contains("hunter2"), "{ran:?}");
}
