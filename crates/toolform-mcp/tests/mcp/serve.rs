//! A toolbox as a server.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;
use toolform::{Context, Handled, Target, Tool, Toolbox, Toolset};
use toolform_mcp::{Error, Server};

use crate::peer::{connect, error_text};

/// Counts the naps that are being taken, and the most that ever were.
#[derive(Default)]
pub(crate) struct Gauge {
    now: AtomicUsize,
    most: AtomicUsize,
}

struct Napping(Arc<Gauge>);

impl Drop for Napping {
    fn drop(&mut self) {
        self.0.now.fetch_sub(1, SeqCst);
    }
}

impl Gauge {
    pub(crate) async fn reaches(&self, naps: usize) {
        let reached = async {
            while self.now.load(SeqCst) != naps {
                sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(30), reached).await.unwrap();
    }
}

#[derive(Deserialize, JsonSchema)]
struct Number {
    n: u64,
}

async fn nap(Number { n }: Number, context: Context<Arc<Gauge>>) -> Handled<u64> {
    context.most.fetch_max(context.now.fetch_add(1, SeqCst) + 1, SeqCst);
    let _napping = Napping(context.into_state());
    sleep(Duration::from_millis(n)).await;
    Ok(n)
}

pub(crate) fn server() -> (Server<Arc<Gauge>>, Arc<Gauge>) {
    let any = Toolset::from_tools([Tool::new("any", "", json!({"type": "object"}))]);
    let toolbox = Toolbox::new()
        .async_tool("nap", "Sleep for n milliseconds.", nap)
        .tool("crash", "", |_: Number, _| -> Handled<()> { panic!("a secret") })
        .tool("fail", "", |_: Number, _| -> Handled<()> { Err("no such hive".into()) })
        .join(any.handle(|arguments, _| Ok(arguments)));
    let gauge = Arc::default();
    (Server::new(&toolbox, Arc::clone(&gauge)).unwrap(), gauge)
}

#[tokio::test(start_paused = true)]
async fn a_newer_client_discovers_and_lists() {
    let mut client = connect(server().0.named("pantry", "2").instructions("Be kind.")).stateless();
    let found = client.ask("server/discover", json!({})).await["result"].take();
    assert!(found["supportedVersions"].as_array().unwrap().contains(&"2026-07-28".into()));
    assert_eq!(found["instructions"], "Be kind.");
    let list = client.ask("tools/list", json!({})).await["result"].take();
    assert_eq!((&list["resultType"], &list["ttlMs"]), (&json!("complete"), &json!(0)));
    assert_eq!(list["tools"][0]["outputSchema"]["type"], "integer");
}

#[tokio::test(start_paused = true)]
async fn each_failure_is_an_answer_to_its_own_call() {
    let mut client = connect(server().0.timeout(Duration::from_secs(2))).greeted().await;
    for (name, n, expected) in [
        ("crash", 0, "The tool crashed. It may have done part of its work."),
        ("fail", 0, "no such hive"),
        (
            "nap",
            9_000,
            "The tool was stopped at its time limit of 2s. It may have done part of its work.",
        ),
    ] {
        client.call(name, name, json!({"n": n})).await;
        assert_eq!(error_text(&client.result().await), expected);
    }
    client.call(1, "napp", json!({})).await;
    let error = client.receive().await["error"].take();
    assert_eq!(error["code"], -32602);
    assert!(error["message"].as_str().unwrap().contains(r#"Did you mean "nap"?"#));
}

#[tokio::test(start_paused = true)]
async fn arguments_are_judged_as_they_were_written() {
    let mut client = connect(server().0).greeted().await;
    let deep = format!(r#"{{"a":{}{}}}"#, "[".repeat(200), "]".repeat(200));
    let large = format!(r#"{{"a":"{}"}}"#, "x".repeat(toolform::limits::VALUE_BYTES));
    for (arguments, expected) in [
        (r#"{"a":123456789012345678901234567890}"#, "64 bits"),
        (r#"{"twice":1,"twice":2}"#, "twice"),
        ("[1]", "object"),
        (&deep, "128"),
        (&large, "16 MiB"),
    ] {
        let params = format!(r#"{{"name":"any","arguments":{arguments}}}"#);
        client
            .send(format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#))
            .await;
        let result = client.result().await;
        assert!(error_text(&result).contains(expected), "{result}");
    }
    client.call(2, "nap", r#"{"n": "7"}"#.into()).await;
    assert_eq!(client.result().await["structuredContent"], json!({"result": 7}));
}

#[tokio::test(start_paused = true)]
async fn a_line_that_cannot_be_read_is_answered() {
    let mut client = connect(server().0).greeted().await;
    for (line, id, code) in [
        ("hello", Value::Null, -32700),
        (r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"#, 7.into(), -32700),
        (r#"{"id":8,"method":5}"#, 8.into(), -32600),
    ] {
        client.send(line).await;
        let answer = client.receive().await;
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&id, &code.into()), "{line}");
    }
    // An error with this id would fail a request of the client's.
    client.send(r#"{"id":9,"result":{}}"#).await;
    assert_eq!(client.ask("ping", json!({})).await["result"], json!({}));
}

#[tokio::test(start_paused = true)]
async fn calls_overlap_up_to_the_bound_and_keep_their_answers() {
    let (server, gauge) = server();
    let mut client = connect(server.concurrency(NonZeroUsize::new(3).unwrap())).stateless();
    for n in (1..=20).rev() {
        client.call(n, "nap", json!({"n": n})).await;
    }
    for _ in 0..20 {
        let answer = client.receive().await;
        assert_eq!(answer["result"]["structuredContent"], answer["id"]);
    }
    assert_eq!(gauge.most.load(SeqCst), 3);
}

#[tokio::test(start_paused = true)]
async fn a_cancel_and_the_end_of_input_each_stop_a_call() {
    let (server, gauge) = server();
    let mut client = connect(server.timeout(None)).greeted().await;
    for id in [1, 2] {
        client.call(id, "nap", json!({"n": 9_000_000})).await;
    }
    gauge.reaches(2).await;
    client.notify("notifications/cancelled", json!({"requestId": 1})).await;
    gauge.reaches(1).await;
    client.call(3, "nap", json!({"n": 1_000})).await;
    client.hang_up().await;
    assert_eq!(client.receive().await["id"], 3);
    gauge.reaches(0).await;
}

#[test]
fn tools_that_cannot_be_served_are_refused_at_the_start() {
    let broken = Tool::new("broken", "", json!({"$ref": "#/nowhere"}));
    let toolbox = Toolset::from_tools([broken]).handle(|_, _| Ok(()));
    assert!(matches!(Server::new(&toolbox, ()), Err(Error::Tools(_))));
    let for_gemini = toolbox.compile_isolated(Target::Gemini);
    assert!(matches!(Server::from_compiled(for_gemini, ()), Err(Error::Target(_))));
}
