//! The server over streamable HTTP, on loopback.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::Request;
use axum::middleware::map_request;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use toolform::limits::VALUE_BYTES;
use toolform::{Context, Output, Tool, Toolset};
use toolform_mcp::Server;

use crate::peer::{connect, error_text};
use crate::serve::{Gauge, server};

const LOCAL: &str = "Host: localhost";

pub(crate) async fn start() -> (SocketAddr, Arc<Gauge>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let (server, gauge) = server();
    let server = server.allow_hosts(["tools.test"]).allow_origins([
        "https://app.test:443",
        "https://b.test",
        "HTTP://[::1]/",
        "http://any.test:*",
    ]);
    tokio::spawn(server.http(listener));
    (address, gauge)
}

pub(crate) async fn send(
    address: SocketAddr,
    headers: &str,
    name: &str,
    arguments: &str,
) -> TcpStream {
    let params = format!(r#"{{"name":"{name}","arguments":{arguments}}}"#);
    let body = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
    let request = format!(
        "POST /mcp HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Type: application/json\r\n\
         Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2025-11-25\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    stream
}

/// The status of the response, and the result in it.
pub(crate) async fn receive(mut stream: TcpStream) -> (u16, Value) {
    let mut response = String::new();
    stream.read_to_string(&mut response).await.unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    assert!(!head.to_lowercase().contains("mcp-session-id"));
    let status = head.split(' ').nth(1).unwrap().parse().unwrap();
    (status, serde_json::from_str::<Value>(body).unwrap_or_default()["result"].clone())
}

#[tokio::test]
async fn a_call_needs_no_session() {
    let (address, _) = start().await;
    let (_, result) = receive(send(address, LOCAL, "nap", r#"{"n":1}"#).await).await;
    assert_eq!(result["structuredContent"], json!({"result": 1}));
}

#[tokio::test]
async fn only_known_hosts_and_origins_are_served() {
    let (address, _) = start().await;
    for (headers, expected) in [
        ("Host: tools.test", 200),
        ("Host: other.test", 403),
        ("Host: localhost\r\nOrigin: https://app.test", 200),
        ("Host: localhost\r\nOrigin: https://b.test", 200),
        ("Host: localhost\r\nOrigin: https://b.test:443", 200),
        ("Host: localhost\r\nOrigin: https://b.test:8443", 403),
        ("Host: localhost\r\nOrigin: http://b.test", 403),
        ("Host: localhost\r\nOrigin: http://[::1]", 200),
        ("Host: localhost\r\nOrigin: http://[::1]:81", 403),
        ("Host: localhost\r\nOrigin: http://any.test:81", 200),
        ("Host: localhost\r\nOrigin: https://other.test", 403),
    ] {
        assert_eq!(
            receive(send(address, headers, "any", "{}").await).await.0,
            expected,
            "{headers}"
        );
    }
}

#[tokio::test]
async fn arguments_are_judged_as_they_were_written() {
    let (address, _) = start().await;
    for (arguments, expected) in [(r#"{"a":18446744073709551617}"#, "64 bits"), ("[1]", "object")] {
        let (_, result) = receive(send(address, LOCAL, "any", arguments).await).await;
        assert!(error_text(&result).contains(expected), "{result}");
    }
}

#[tokio::test]
async fn a_key_that_serde_json_reserves_is_refused() {
    let (address, _) = start().await;
    let arguments = r#"{"a":{"$serde_json::private::RawValue":"7"}}"#;
    let mut response = String::new();
    send(address, LOCAL, "any", arguments).await.read_to_string(&mut response).await.unwrap();
    assert!(response.starts_with("HTTP/1.1 400"), "{response}");
    assert!(response.contains(r#""id":1,"error":{"code":-32600"#), "{response}");
}

#[tokio::test]
async fn the_limit_on_a_body_is_ours() {
    let (address, _) = start().await;
    let padded = |bytes| format!(r#"{{"n":1{}}}"#, " ".repeat(bytes));
    let (_, result) = receive(send(address, LOCAL, "nap", &padded(5 << 20)).await).await;
    assert_eq!(result["structuredContent"], json!({"result": 1}));
    let too_large = padded(VALUE_BYTES + (1 << 20) - 50);
    assert_eq!(receive(send(address, LOCAL, "nap", &too_large).await).await.0, 413);
}

#[tokio::test]
async fn closing_the_connection_cancels_the_call() {
    let (address, gauge) = start().await;
    let stream = send(address, LOCAL, "nap", r#"{"n":9000000}"#).await;
    gauge.reaches(1).await;
    drop(stream);
    gauge.reaches(0).await;
}

#[tokio::test]
async fn each_request_brings_its_own_state_through_the_hooks() {
    #[derive(Clone)]
    struct Tenant(String);

    async fn identify(mut request: Request) -> Request {
        if let Some(name) = request.headers().get("x-tenant").cloned() {
            request.extensions_mut().insert(Tenant(name.to_str().unwrap().to_owned()));
        }
        request
    }

    let schema = json!({"type": "object", "properties": {"tenant": {"type": "string"}}});
    let toolbox = Toolset::from_tools([Tool::new("who", "", schema)])
        .handle(|arguments, tenant: Context<Tenant>| Ok(format!("{} {arguments}", tenant.0)))
        .hide("tenant")
        .unwrap()
        .around(async |tenant, job| match tenant.0.as_str() {
            "late" => Output::error("Pay first."),
            _ => job.run(tenant).await,
        });
    let server = || {
        Server::per_request(&toolbox, |request| {
            request.extensions.get::<Tenant>().cloned().ok_or("Sign in.")
        })
        .unwrap()
    };
    assert!(server().bind("tenat", |_| 1).is_err());
    let router = server().bind("tenant", |tenant| tenant.0.clone()).unwrap().into_router();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, router.layer(map_request(identify))).into_future());

    let ask = async |header: &str| {
        receive(send(address, &format!("{LOCAL}\r\n{header}"), "who", "{}").await).await.1
    };
    for name in ["a", "b"] {
        let result = ask(&format!("X-Tenant: {name}")).await;
        assert_eq!(result["content"][0]["text"], format!(r#"{name} {{"tenant":"{name}"}}"#));
    }
    assert_eq!(error_text(&ask("X-Tenant: late").await), "Pay first.");
    assert_eq!(ask("X-Other: a").await, Value::Null);

    let mut client = connect(server()).stateless();
    client.call(1, "who", json!({})).await;
    assert_eq!(
        client.receive().await["error"]["message"],
        "This server takes calls only over HTTP."
    );
}
