//! Ways in which MCP results are known to go wrong, each through the proxy and through the server.

use serde_json::{Value, json};
use toolform::{Output, Target, Tool, Toolset};
use toolform_mcp::Server;

use crate::peer::{Peer, Relayed, connect, error_text};

fn case(id: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("cases.json")).unwrap()[id].take()
}

/// A client of a server whose tools all give `result`.
fn serving(tools: &Value, result: &Value) -> Peer {
    let tools: Vec<Tool> = serde_json::from_value(tools.clone()).unwrap();
    let output = Output::from_mcp(result);
    let toolbox = Toolset::from_tools(tools).handle(move |_, _| Ok(output.clone()));
    connect(Server::new(&toolbox, ()).unwrap())
}

/// The case's tool and its result as a client gets them: from the proxy, and from the server.
async fn seen(case: &Value, is_stateless: bool) -> [(Value, Value); 2] {
    let (tools, name) = (json!([case["tool"]]), case["tool"]["name"].as_str().unwrap());
    let (relayed, client) =
        (Relayed::new(Target::OpenAiChatStrict), serving(&tools, &case["result"]));
    let (mut relayed, mut client) = if is_stateless {
        (relayed.stateless(), client.stateless())
    } else {
        (relayed, client.greeted().await)
    };
    let proxied = (relayed.list(tools).await[0].take(), relayed.call(name, &case["result"]).await);
    let listed = client.ask("tools/list", json!({})).await["result"]["tools"][0].take();
    client.call(1, name, json!({})).await;
    [proxied, (listed, client.result().await)]
}

async fn results(id: &str) -> Vec<Value> {
    let both = [seen(&case(id), false).await, seen(&case(id), true).await];
    both.into_iter().flatten().map(|(_, result)| result).collect()
}

async fn assert_withheld_for(id: &str, culprit: &str) {
    for result in results(id).await {
        let text = error_text(&result);
        assert!(text.starts_with("The tool did run") && text.contains(culprit), "{text}");
        assert!(!text.contains("h1") && !text.contains("four"), "a value got out: {text}");
    }
}

#[tokio::test(start_paused = true)]
async fn non_object_structured_content() {
    let case = case("non-object-structured-content");
    let schema = &case["tool"]["outputSchema"];
    for (tool, result) in seen(&case, false).await {
        let wrapped = &tool["outputSchema"];
        assert_eq!(wrapped["type"], "object");
        assert_eq!(wrapped["required"], json!(["result"]));
        assert_eq!(
            wrapped["properties"]["result"],
            json!({"type": "array", "items": schema["items"]})
        );
        assert_eq!(wrapped["$defs"], schema["$defs"]);
        assert_eq!(result["structuredContent"], json!({"result": [{"tag": "h1"}]}));
    }
    for (tool, result) in seen(&case, true).await {
        assert_eq!(&tool["outputSchema"], schema);
        assert_eq!(result["structuredContent"], json!([{"tag": "h1"}]));
        assert_eq!(result["resultType"], "complete");
    }
}

#[tokio::test(start_paused = true)]
async fn structured_content_missing() {
    assert_withheld_for("structured-content-missing", "structuredContent").await;
}

#[tokio::test(start_paused = true)]
async fn skipped_field_still_required() {
    assert_withheld_for("skipped-field-still-required", "pests").await;

    #[derive(serde::Serialize, schemars::JsonSchema)]
    struct Inspection {
        tag: &'static str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pests: Vec<String>,
    }
    let inspect = Toolset::from_tools([Tool::new("inspect", "", json!({"type": "object"}))])
        .handle(|_, _| Ok(Inspection { tag: "h1", pests: Vec::new() }));
    let mut client = connect(Server::new(&inspect, ()).unwrap()).stateless();
    client.call(1, "inspect", json!({})).await;
    assert_eq!(client.result().await["structuredContent"], json!({"tag": "h1"}));
}

#[tokio::test(start_paused = true)]
async fn extra_output_fields() {
    assert_withheld_for("extra-output-fields", "swarms").await;
}

#[tokio::test(start_paused = true)]
async fn dangling_output_ref() {
    let tools = case("dangling-output-ref")["tools"].take();
    let result = json!({"content": [], "structuredContent": {"hives": 4}});
    let mut relayed = Relayed::new(Target::Gemini);
    let mut client = serving(&tools, &result).greeted().await;
    let served = client.ask("tools/list", json!({})).await["result"]["tools"].take();
    for listed in [relayed.list(tools.clone()).await, served] {
        assert_eq!(listed[0].get("outputSchema"), None);
        assert_eq!(listed[1]["outputSchema"], tools[1]["outputSchema"]);
    }
    for name in ["trace_queen", "count_hives"] {
        assert_eq!(relayed.call(name, &result).await["structuredContent"]["hives"], 4);
        client.call(name, name, json!({})).await;
        assert_eq!(client.result().await["structuredContent"]["hives"], 4);
    }
}

#[tokio::test(start_paused = true)]
async fn media_lost_or_stringified() {
    let image = case("media-lost-or-stringified")["result"]["content"][1].take();
    for result in results("media-lost-or-stringified").await {
        assert_eq!(result["content"][1], image);
        assert_eq!(result["structuredContent"], json!({"hives": 4}));
    }
}

#[tokio::test(start_paused = true)]
async fn structured_only_result() {
    for result in results("structured-only-result").await {
        assert_eq!(result["content"], json!([{"type": "text", "text": r#"{"hives":4}"#}]));
    }
}

#[tokio::test(start_paused = true)]
async fn proxy_drops_fields() {
    let mut case = case("proxy-drops-fields");
    case["tool"]["response"] = json!({"an": "unknown field, though Gemini has one of this name"});
    let mut relayed = Relayed::new(Target::Anthropic);
    assert_eq!(relayed.list(json!([case["tool"]])).await[0], case["tool"]);
    assert_eq!(relayed.call("count_hives", &case["result"]).await, case["result"]);
}

#[tokio::test(start_paused = true)]
async fn tool_list_pagination() {
    let pages = case("tool-list-pagination")["pages"].take();
    let mut relayed = Relayed::new(Target::Anthropic);
    relayed.client.request(1, "tools/list", json!({})).await;
    assert_eq!(relayed.server.answer("tools/list", &pages[0]).await, json!({}));
    assert_eq!(relayed.server.answer("tools/list", &pages[1]).await, json!({"cursor": ""}));
    let tools = [&pages[0]["tools"][0], &pages[1]["tools"][0]];
    assert_eq!(relayed.client.result().await, json!({"tools": tools}));
    relayed.assert_quiet().await;
}

#[tokio::test(start_paused = true)]
async fn bad_arguments_as_protocol_error() {
    let case = case("bad-arguments-as-protocol-error");
    let tools = json!([case["tool"]]);
    let mut relayed = Relayed::new(Target::Anthropic);
    relayed.list(tools.clone()).await;
    let mut client = serving(&tools, &json!({"content": []})).greeted().await;
    for client in [&mut relayed.client, &mut client] {
        client.call(1, "set_oven", case["arguments"].clone()).await;
        assert!(error_text(&client.result().await).contains("degrees"));
    }
    relayed.assert_quiet().await;
}
