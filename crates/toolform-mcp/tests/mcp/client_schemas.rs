//! What the proxy passes on fits the schemas of the official TypeScript client.

use serde_json::{Value, json};
use toolform::Target;

use crate::peer::{Relayed, error_text, plain_tool};

/// A proxy before the tool `t`, and the output schema that it lists.
async fn returning(properties: Value) -> (Relayed, Value) {
    let mut tool = plain_tool("t");
    tool["outputSchema"] = json!({"type": "object", "properties": properties});
    let mut relayed = Relayed::new(Target::Anthropic);
    let listed = relayed.list(json!([tool])).await[0]["outputSchema"]["properties"].take();
    (relayed, listed)
}

async fn passed_on(result: Value) -> Value {
    let mut relayed = Relayed::new(Target::Anthropic);
    relayed.list(json!([plain_tool("t")])).await;
    relayed.call("t", result).await
}

#[tokio::test(start_paused = true)]
async fn a_tool_loses_only_what_is_malformed() {
    let mut tool = plain_tool("t");
    let mut expected = tool.clone();
    tool["title"] = Value::Null;
    tool["annotations"] =
        json!({"title": null, "readOnlyHint": 1, "destructiveHint": true, "x": null});
    tool["icons"] = json!([{"src": "a.png", "sizes": "48x48", "theme": null}, {}]);
    tool["execution"] = json!({"taskSupport": "sometimes"});
    expected["annotations"] = json!({"destructiveHint": true, "x": null});
    expected["icons"] = json!([{"src": "a.png"}]);
    expected["execution"] = json!({});
    assert_eq!(Relayed::new(Target::Anthropic).list(json!([tool])).await[0], expected);
}

#[tokio::test(start_paused = true)]
async fn each_block_is_kept_or_becomes_text() {
    let text = |text: &str| json!({"type": "text", "text": text});
    let user = json!({"audience": ["user"]});
    for (block, expected) in [
        (json!({"type": "chart", "n": 1}), text(r#"{"type":"chart","n":1}"#)),
        (json!({"type": "text", "text": 7}), text(r#"{"type":"text","text":7}"#)),
        (json!("bare"), text("bare")),
        (json!({"type": "text", "text": "a", "annotations": null, "_meta": null}), text("a")),
        (
            json!({"type": "image", "data": "!", "mimeType": "a/b"}),
            text("[left out: malformed image]"),
        ),
        (
            json!({"annotations": user}),
            json!({"type": "text", "text": r#"{"annotations":{"audience":["user"]}}"#, "annotations": user}),
        ),
        (
            json!({"type": "audio", "data": "QQ==\n", "mimeType": "a/b", "annotations": {"priority": 2, "lastModified": "2030-01-31T09:30:00"}}),
            json!({"type": "audio", "data": "QQ==\n", "mimeType": "a/b", "annotations": {}}),
        ),
        (
            json!({"type": "resource", "resource": {"uri": "a:b", "blob": "QQ", "mimeType": null}}),
            json!({"type": "resource", "resource": {"uri": "a:b", "blob": "QQ"}}),
        ),
    ] {
        assert_eq!(passed_on(json!({"content": [block]})).await, json!({"content": [expected]}));
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_loses_its_nulls_and_an_odd_flag_is_an_error() {
    let nulls = json!({"content": null, "structuredContent": null, "isError": null, "_meta": null});
    assert_eq!(passed_on(nulls).await, json!({"content": [], "isError": false}));
    assert_eq!(passed_on(json!({"content": [], "isError": "yes"})).await["isError"], true);
}

#[tokio::test(start_paused = true)]
async fn the_data_of_an_error_becomes_text_if_it_does_not_fit() {
    let (mut relayed, _) = returning(json!({"n": {"type": "integer"}})).await;
    let result = json!({"content": [], "structuredContent": {"n": "none"}, "isError": true});
    assert_eq!(error_text(&relayed.call("t", result).await), r#"{"n":"none"}"#);
}

#[tokio::test(start_paused = true)]
async fn a_format_is_neither_enforced_nor_listed() {
    let at = json!({"type": "string", "format": "date-time"});
    let (mut relayed, listed) = returning(json!({"format": at, "n": {"type": "integer"}})).await;
    assert_eq!(listed, json!({"format": {"type": "string"}, "n": {"type": "integer"}}));
    let data = json!({"format": "2030-01-31 09:30"});
    assert_eq!(
        relayed.call("t", json!({"structuredContent": data})).await["structuredContent"],
        data
    );

    let result = relayed.call("t", json!({"structuredContent": {"format": "", "n": ""}})).await;
    assert!(error_text(&result).ends_with("n: expected an integer, got a string"), "{result}");
}

#[tokio::test(start_paused = true)]
async fn a_listed_schema_takes_all_that_its_formats_told_apart() {
    let of = |format| json!({"type": "string", "format": format});
    let (mut relayed, listed) = returning(json!({"a": {"oneOf": [of("date"), of("uuid")]}})).await;
    assert_eq!(listed["a"], json!({"anyOf": [{"type": "string"}, {"type": "string"}]}));
    let data = json!({"a": "2030-01-31"});
    assert_eq!(
        relayed.call("t", json!({"structuredContent": data})).await["structuredContent"],
        data
    );
    assert_eq!(returning(json!({"a": {"not": of("date")}})).await.1, Value::Null);
}

#[tokio::test(start_paused = true)]
async fn other_messages_lose_their_nulls_and_foreign_members() {
    let Relayed { mut client, mut server } = Relayed::new(Target::Anthropic);
    client.request(1, "prompts/list", json!({})).await;
    server.receive().await;
    let prompt = json!({"name": "p", "title": null, "_meta": {"own": null}});
    let result = json!({"prompts": [prompt], "nextCursor": null});
    server.send(json!({"jsonrpc": "2.0", "id": 1, "result": result, "took": 3})).await;
    let result = json!({"prompts": [{"name": "p", "_meta": {"own": null}}]});
    assert_eq!(client.receive().await, json!({"jsonrpc": "2.0", "id": 1, "result": result}));

    server.send(json!({"jsonrpc": "2.0", "id": null, "method": "a/b", "params": null})).await;
    assert_eq!(client.receive().await, json!({"jsonrpc": "2.0", "method": "a/b"}));
}

#[tokio::test(start_paused = true)]
async fn a_prompts_unknown_content_becomes_text() {
    let Relayed { mut client, mut server } = Relayed::new(Target::Anthropic);
    client.request(1, "prompts/get", json!({"name": "p"})).await;
    server.receive().await;
    let text = |text: &str| json!({"role": "user", "content": {"type": "text", "text": text}});
    let video = json!({"role": "user", "content": {"type": "video"}});
    let result = json!({"description": null, "messages": [text("a"), video]});
    server.send(json!({"jsonrpc": "2.0", "id": 1, "result": result})).await;
    let expected = json!({"messages": [text("a"), text(r#"{"type":"video"}"#)]});
    assert_eq!(client.receive().await["result"], expected);
}
