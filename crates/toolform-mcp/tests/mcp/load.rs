//! What waits is bounded, and every request gets one answer.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, sleep};
use toolform::{Target, Tool, Toolset};
use toolform_mcp::Server;

use crate::http;
use crate::peer::{Relayed, connect, error_text, plain_tool, stateless_meta};
use crate::serve::server;

const FOR_EVER: u64 = 9_000_000_000;

/// A server of `tool` whose result is so many bytes of text, and the count of its runs.
fn printing(tool: Tool, bytes: usize) -> (Server, Arc<AtomicUsize>) {
    let tools = Toolset::from_tools([tool]).compile(Target::Mcp).unwrap();
    let runs = Arc::<AtomicUsize>::default();
    let counted = Arc::clone(&runs);
    let server = Server::with_text_handler(tools, move |_, _| {
        counted.fetch_add(1, SeqCst);
        async move { Ok::<_, String>("x".repeat(bytes)) }
    });
    (server.unwrap(), runs)
}

fn any_tool() -> Tool {
    Tool::new("t", "", json!({"type": "object"}))
}

#[tokio::test(start_paused = true)]
async fn calls_past_the_limit_are_refused_and_cancels_still_arrive() {
    let (server, gauge) = server();
    let mut client = connect(server.concurrency(NonZeroUsize::MIN).timeout(None)).greeted().await;
    for id in 0..1_027 {
        client.call(id, "nap", json!({"n": FOR_EVER})).await;
    }
    for id in 1_025..1_027 {
        let answer = client.receive().await;
        assert_eq!(answer["id"], id);
        assert!(
            error_text(&answer["result"]).starts_with("The tool did not run: the server is at")
        );
    }
    for id in 0..1_025 {
        client.notify("notifications/cancelled", json!({"requestId": id})).await;
    }
    gauge.reaches(0).await;
    client.call(0, "nap", json!({"n": 1})).await;
    assert_eq!(client.result().await["structuredContent"], json!({"result": 1}));
}

#[tokio::test(start_paused = true)]
async fn the_bytes_that_wait_are_bounded_too() {
    let mut client = connect(server().0.timeout(None)).greeted().await;
    // rmcp holds `_meta` as a value, so it counts for many times its size.
    let meta = json!({"note": "x".repeat(900_000)});
    for id in 0..3 {
        let params = json!({"name": "nap", "arguments": {"n": FOR_EVER}, "_meta": meta});
        client.request(id, "tools/call", params).await;
    }
    let answer = client.receive().await;
    assert!(
        answer["id"] == 2 && error_text(&answer["result"]).contains("at its limit"),
        "{answer}"
    );

    let refusal = client.ask("ping", json!({"_meta": {"note": "x".repeat(1 << 20)}})).await;
    assert!(refusal["error"]["message"].as_str().unwrap().contains("limit of 1 MiB"));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_takes_no_answers_is_not_read() {
    for (method, most_runs) in [("tools/call", 16), ("tools/list", 0), ("no/such", 0)] {
        let (server, runs) = printing(any_tool(), 100_000);
        let mut client = connect(server).greeted().await;
        let params = json!({"name": "t"});
        let mut sent = 0;
        while client
            .try_send(json!({"jsonrpc": "2.0", "id": sent, "method": method, "params": params}))
            .await
        {
            sent += 1;
            assert!(sent < 5_000, "{method}");
        }
        assert_eq!(runs.load(SeqCst), most_runs);
        if method == "tools/call" {
            // None was refused for the client's own slowness.
            assert_eq!(client.result().await["isError"], false);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_stream_of_quick_calls_is_slowed_and_not_refused() {
    let mut client = connect(server().0).greeted().await;
    let call = |id| {
        let params = json!({"name": "nap", "arguments": {"n": 100}});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
    };
    client.send(Vec::from_iter((0..1_200).map(call)).join("\n")).await;
    for _ in 0..1_200 {
        assert_eq!(client.result().await["isError"], false);
    }
}

#[tokio::test(start_paused = true)]
async fn an_id_is_refused_while_it_is_open() {
    let mut client = connect(server().0).greeted().await;
    client.call(1, "nap", json!({"n": 50})).await;
    client.call(1, "nap", json!({"n": 2})).await;
    assert_eq!(client.receive().await["error"]["code"], -32600);
    assert_eq!(client.result().await["structuredContent"]["result"], 50);

    client.call(1, "nap", json!({"n": FOR_EVER})).await;
    client.notify("notifications/cancelled", json!({"requestId": 1})).await;
    client.call(1, "nap", json!({"n": 3})).await;
    assert_eq!(client.result().await["structuredContent"]["result"], 3);
}

#[tokio::test(start_paused = true)]
async fn calls_that_outlast_the_input_are_answered() {
    let mut client = connect(server().0.concurrency(NonZeroUsize::MIN)).stateless();
    for id in [0, 1] {
        client.call(id, "nap", json!({"n": FOR_EVER})).await;
    }
    client.hang_up().await;
    let mut answers = [client.receive().await, client.receive().await];
    answers.sort_by_key(|answer| answer["id"].as_u64());
    assert_eq!(
        answers.each_ref().map(|answer| error_text(&answer["result"])),
        [
            "The tool was stopped, since the client's input ended. It may have done part of its work.",
            "The tool did not run: the client's input ended.",
        ]
    );
    assert_eq!(client.line().await, None);
}

#[tokio::test(start_paused = true)]
async fn a_tool_is_served_with_its_unknown_fields() {
    let tool = any_tool().with("x-shelf", 4).with("annotations", json!({"costHint": "low"}));
    let mut client = connect(printing(tool.clone(), 0).0).greeted().await;
    assert_eq!(client.ask("tools/list", json!({})).await["result"], json!({"tools": [tool]}));
}

#[tokio::test(start_paused = true)]
async fn large_arguments_reach_a_toolbox_whole() {
    let mut client = connect(server().0).greeted().await;
    let arguments = json!({"a": vec![json!({"n": -0.5, "big": u64::MAX, "é": "\n"}); 2_000]});
    client.call(1, "any", arguments.clone()).await;
    assert_eq!(client.result().await["structuredContent"], arguments);
}

#[tokio::test]
async fn a_silent_connection_is_closed() {
    let (address, _) = http::start().await;
    let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\n";
    for (sent, status) in [
        (String::new(), ""),
        (head.to_owned(), ""),
        (format!("{head}Content-Length: 9\r\n\r\n{{"), "HTTP/1.1 408"),
        (format!("{head}Content-Length: 2\r\n\r\n[]"), "HTTP/1.1 4"),
    ] {
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(sent.as_bytes()).await.unwrap();
        // A paused clock would run on before the bytes arrive. They have, once a later call is answered.
        http::receive(http::send(address, "Host: localhost", "any", "{}").await).await;
        tokio::time::pause();
        let (start, mut response) = (Instant::now(), String::new());
        stream.read_to_string(&mut response).await.unwrap();
        assert!(response.starts_with(status), "{response}");
        assert!(start.elapsed() > Duration::from_secs(20), "{sent}");
        tokio::time::resume();
    }
}

#[tokio::test]
async fn a_response_that_is_not_taken_gives_up_its_turn() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let (server, runs) = printing(any_tool(), 15 << 20);
    tokio::spawn(server.concurrency(NonZeroUsize::MIN).http(listener));
    let mut first = http::send(address, "Host: localhost", "t", "{}").await;
    first.read_u8().await.unwrap();
    let mut second = http::send(address, "Host: localhost", "t", "{}").await;
    sleep(Duration::from_millis(100)).await;
    assert_eq!(runs.load(SeqCst), 1);
    tokio::time::pause();
    second.read_u8().await.unwrap();
    assert_eq!(runs.load(SeqCst), 2);
}

#[tokio::test]
async fn large_bodies_that_come_together_take_turns() {
    let (address, _) = http::start().await;
    let arguments = format!(r#"{{"n":1{}}}"#, " ".repeat(64 << 10));
    // Four that announce the most and then stall take all the room for large bodies.
    let mut stalled = Vec::new();
    for _ in 0..4 {
        let head = format!("POST /mcp HTTP/1.1\r\nContent-Length: {}\r\n\r\n{arguments}", 16 << 20);
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(head.as_bytes()).await.unwrap();
        stalled.push(stream);
    }
    let nap = async move |arguments: &str| {
        http::receive(http::send(address, "Host: localhost", "nap", arguments).await).await.0
    };
    assert_eq!(nap(r#"{"n":1}"#).await, 200);
    let large = tokio::spawn(async move { nap(&arguments).await });
    assert_eq!(nap(r#"{"n":50}"#).await, 200);
    assert!(!large.is_finished());
    stalled.pop();
    assert_eq!(large.await.unwrap(), 200);
}

#[tokio::test]
async fn a_header_is_still_compared_with_its_argument() {
    let region = json!({"type": "string", "x-mcp-header": "Region"});
    let schema =
        json!({"properties": {"at": {"type": "object", "properties": {"region": region}}}});
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(printing(Tool::new("t", "", schema), 1).0.http(listener));
    let arguments = json!({"at": {"region": "north"}, "bulk": "x".repeat(2 << 20)});
    let params = json!({"name": "t", "arguments": arguments, "_meta": stateless_meta()});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let body = body.to_string();
    for (region, status) in [("north", 200), ("south", 400)] {
        let request = format!(
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
             Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n\
             MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: t\r\n\
             Mcp-Param-Region: {region}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        assert_eq!(http::receive(stream).await.0, status);
    }
}

#[tokio::test(start_paused = true)]
async fn unknown_names_cause_one_listing_in_ten_seconds() {
    let mut relayed = Relayed::new(Target::Anthropic);
    let tools = json!([plain_tool("t")]);
    relayed.list(tools.clone()).await;
    for _ in 0..2 {
        for id in 0..5 {
            relayed.client.call(id, &format!("absent{id}"), json!({})).await;
            if id == 0 {
                relayed.server.answer("tools/list", json!({"tools": tools})).await;
            }
            assert_eq!(relayed.client.receive().await["error"]["code"], -32602);
        }
        relayed.assert_quiet().await;
        sleep(Duration::from_secs(10)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_proxy_refuses_requests_past_its_limit() {
    let mut relayed = Relayed::new(Target::Anthropic);
    for id in 0..=10_000 {
        relayed.client.request(id, "ping", json!({})).await;
    }
    let refusal: Value = relayed.client.receive().await;
    assert_eq!(refusal["id"], 10_000);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("at its limit"));
}

#[tokio::test(start_paused = true)]
async fn a_list_is_held_to_the_limits_of_a_tools_file() {
    let mut relayed = Relayed::new(Target::Anthropic);
    relayed.client.request(1, "tools/list", json!({})).await;
    let list = format!(r#"{{"tools":[{{"name":"t","x":[{}0]}}]}}"#, "0,".repeat(2_000_000));
    relayed.server.answer("tools/list", list).await;
    let refusal = relayed.client.receive().await;
    assert!(refusal["error"]["message"].as_str().unwrap().contains("2000000 JSON values"));
}
