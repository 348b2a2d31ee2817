//! The proxy between a client and a server that both behave.

use serde_json::{Value, json};
use toolform::Target;
use toolform_mcp::Proxy;

use crate::peer::{Relayed, error_text, plain_tool, stateless_meta};

fn stock() -> Value {
    json!({"name": "pantry.stock", "inputSchema": {"type": "object", "required": ["jars"], "properties": {
        "jars": {"type": "object", "additionalProperties": {"type": "integer", "minimum": 0}},
        "note": {"type": "string"},
    }}})
}

fn counter() -> Value {
    let mut tool = plain_tool("count");
    tool["outputSchema"] = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    tool
}

#[tokio::test(start_paused = true)]
async fn a_call_reaches_the_server_in_its_own_shape() {
    let mut relayed = Relayed::new(Target::OpenAiChatStrict);
    let tool = relayed.list(json!([stock()])).await[0].take();
    assert_eq!(tool["name"], "pantry_stock");
    assert_eq!(tool["inputSchema"]["properties"]["jars"]["type"], "array");

    let arguments = json!({"jars": [{"key": "salt", "value": "2"}], "note": null});
    let params = json!({"name": "pantry_stock", "arguments": arguments, "future": 1});
    relayed.client.request(1, "tools/call", params).await;
    assert_eq!(
        relayed.server.answer("tools/call", r#"{"content":[]}"#).await,
        json!({"name": "pantry.stock", "arguments": {"jars": {"salt": 2}}, "future": 1})
    );
}

#[tokio::test(start_paused = true)]
async fn a_tool_for_an_app_is_left_to_the_client() {
    let mut tool = plain_tool("redraw");
    tool["_meta"] = json!({"ui": {"visibility": ["app"]}});
    let listed = Relayed::new(Target::Anthropic).list(json!([tool])).await;
    assert_eq!(listed[0]["_meta"], tool["_meta"]);
}

#[tokio::test(start_paused = true)]
async fn a_bad_call_never_reaches_the_server() {
    let mut relayed = Relayed::through(Proxy::new(Target::Mcp).repair(false));
    relayed.list(json!([stock()])).await;
    let bad = json!({"name": "pantry.stock", "arguments": {"jars": {"salt": "2"}}});
    relayed.client.request(1, "tools/call", bad.clone()).await;
    assert!(error_text(&relayed.client.result().await).contains("salt"));
    relayed
        .client
        .send(json!([{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": bad}]))
        .await;
    assert!(error_text(&relayed.client.result().await).contains("salt"));
    relayed.client.notify("tools/call", bad).await;
    relayed.client.send(r#"{"jsonrpc":"2.0","id":3,"method":"tools/call","method":"ping"}"#).await;
    assert_eq!(relayed.client.receive().await["error"]["code"], -32600);
    relayed.assert_quiet().await;
}

#[tokio::test(start_paused = true)]
async fn every_target_lists_valid_mcp_tools() {
    let tools = json!([
        {"name": "untyped", "inputSchema": {"properties": {"any": true, "none": false}}},
        {"name": "list", "inputSchema": {"type": "array", "items": {"type": "string"}}},
        {"name": "empty", "inputSchema": {}, "description": null, "annotations": {"readOnlyHint": "yes"}},
        {"name": "unusable", "inputSchema": {"$ref": "#/nowhere"}},
        "no tool",
    ]);
    for target in Target::ALL {
        let listed = Relayed::new(target.clone()).list(tools.clone()).await;
        assert_eq!(listed.as_array().unwrap().len(), 3, "{target}");
        for tool in listed.as_array().unwrap() {
            assert_eq!(tool["inputSchema"]["type"], "object", "{target}");
            let parameters = tool["inputSchema"]["properties"].as_object();
            assert!(
                parameters.into_iter().flatten().all(|(_, schema)| schema.is_object()),
                "{target}"
            );
            assert!(tool.get("description").is_none_or(Value::is_string), "{target}");
            assert_eq!(tool["annotations"].get("readOnlyHint"), None);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_tool_is_listed_alike_however_many_others_there_are() {
    let named =
        |number| json!({"name": format!("t{number}"), "inputSchema": stock()["inputSchema"]});
    let listed = Relayed::new(Target::AnthropicStrict).list((0..40).map(named).collect()).await;
    for tool in listed.as_array().unwrap() {
        assert_eq!(tool["inputSchema"]["properties"]["jars"]["type"], "array", "{}", tool["name"]);
    }
}

#[tokio::test(start_paused = true)]
async fn all_else_passes_byte_for_byte() {
    let Relayed { mut client, mut server } = Relayed::new(Target::Gemini);
    let request = r#"{"jsonrpc": "2.0", "id": 1, "method": "a/b", "params": {"n": 1.10}}"#;
    let response =
        r#"{"result": {"n": 123456789012345678901234567890}, "id": 1, "jsonrpc": "2.0"}"#;
    // The server asks something of its own, under the same id, before it answers.
    for (line, is_from_client) in
        [(request, true), (request, false), (response, true), (response, false)]
    {
        let (from, to) =
            if is_from_client { (&mut client, &mut server) } else { (&mut server, &mut client) };
        from.send(line).await;
        assert_eq!(to.line().await.unwrap(), line);
    }
}

#[tokio::test(start_paused = true)]
async fn numbers_keep_their_digits() {
    let mut relayed = Relayed::new(Target::Anthropic);
    relayed.list(json!([counter()])).await;
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"count","arguments":{"a":18446744073709551615,"b":0.12345678901234567890123}}}"#;
    relayed.client.send(call).await;
    assert_eq!(relayed.server.line().await.unwrap(), call);
    let data = r#"{"n":123456789012345678901234567890}"#;
    relayed.server.reply(&json!({"id": 1}), format!(r#"{{"structuredContent":{data}}}"#)).await;
    assert!(
        relayed.client.line().await.unwrap().contains(&format!(r#""structuredContent":{data}"#))
    );
}

#[tokio::test(start_paused = true)]
async fn a_result_does_not_become_valid_by_rounding() {
    let mut relayed = Relayed::new(Target::Anthropic);
    relayed.list(json!([counter()])).await;
    let result = relayed.call("count", r#"{"structuredContent":{"n":0.99999999999999999}}"#).await;
    assert!(error_text(&result).contains("n: expected an integer"));
}

#[tokio::test(start_paused = true)]
async fn calls_before_any_listing_share_one_fetch() {
    let mut relayed = Relayed::new(Target::Anthropic).stateless();
    for id in 1..=3 {
        relayed.client.call(id, "count", json!({})).await;
    }
    relayed.client.notify("notifications/cancelled", json!({"requestId": 2})).await;
    let params = relayed.server.answer("tools/list", json!({"tools": [counter()]})).await;
    assert_eq!(params, json!({"_meta": stateless_meta()}));
    for id in [1, 3] {
        assert_eq!(relayed.server.receive().await["id"], id);
    }
    relayed.assert_quiet().await;
}

#[tokio::test(start_paused = true)]
async fn the_list_is_fetched_again_when_it_may_have_changed() {
    let mut relayed = Relayed::new(Target::Mcp);
    relayed.list(json!([plain_tool("pantry.stock")])).await;
    relayed.server.notify("notifications/tools/list_changed", json!({})).await;
    assert_eq!(relayed.client.receive().await["method"], "notifications/tools/list_changed");
    relayed.client.call(1, "pantry.stock", json!({})).await;
    relayed.server.answer("tools/list", json!({"tools": [stock()]})).await;
    assert!(error_text(&relayed.client.result().await).contains("jars"));

    relayed.client.call(2, "count", json!({})).await;
    relayed.server.answer("tools/list", json!({"tools": [stock()]})).await;
    assert_eq!(relayed.client.receive().await["error"]["code"], -32602);
    relayed.assert_quiet().await;
}

#[tokio::test(start_paused = true)]
async fn a_list_may_be_cached_only_as_all_of_its_pages_may() {
    let Relayed { mut client, mut server } = Relayed::new(Target::Mcp).stateless();
    client.request(1, "tools/list", json!({})).await;
    let first =
        json!({"tools": [], "ttlMs": 900, "cacheScope": "public", "nextCursor": "b", "x": 1});
    server.answer("tools/list", first).await;
    server.answer("tools/list", json!({"tools": [], "ttlMs": 5, "cacheScope": "private"})).await;
    assert_eq!(
        client.result().await,
        json!({"tools": [], "ttlMs": 5, "cacheScope": "private", "resultType": "complete", "x": 1})
    );
}

#[tokio::test(start_paused = true)]
async fn errors_and_interim_results_are_not_held_to_the_schema() {
    let mut relayed = Relayed::new(Target::Anthropic);
    relayed.list(json!([counter()])).await;
    for result in [
        json!({"content": [{"type": "text", "text": "no"}], "isError": true}),
        json!({"resultType": "input_required", "requestState": "s"}),
        json!({"task": {"taskId": "t", "status": "working"}}),
    ] {
        assert_eq!(relayed.call("count", &result).await, result);
    }

    // The task's result is checked when it comes, in either revision's way.
    let invalid = json!({"content": [], "structuredContent": {"n": "x"}});
    relayed.client.request(1, "tasks/result", json!({"taskId": "t"})).await;
    relayed.server.answer("tasks/result", &invalid).await;
    assert!(error_text(&relayed.client.result().await).contains("n: expected"));
    relayed.client.request(2, "tasks/get", json!({"taskId": "t"})).await;
    relayed.server.answer("tasks/get", json!({"taskId": "t", "result": invalid})).await;
    assert!(error_text(&relayed.client.result().await["result"]).contains("n: expected"));
}

#[tokio::test(start_paused = true)]
async fn null_is_a_result_only_where_the_schema_says_so() {
    let mut nothing = plain_tool("nothing");
    nothing["outputSchema"] = json!({"type": "null"});
    let mut relayed = Relayed::new(Target::Anthropic);
    relayed.list(json!([nothing, plain_tool("plain")])).await;
    let result = r#"{"content":[],"structuredContent":null}"#;
    assert_eq!(relayed.call("nothing", result).await["structuredContent"], json!({"result": null}));
    assert_eq!(relayed.call("plain", result).await, json!({"content": []}));
}

#[tokio::test(start_paused = true)]
async fn answers_out_of_order_find_their_calls() {
    let mut relayed = Relayed::new(Target::Anthropic);
    relayed.list(json!([counter()])).await;
    for first in (0..1_000).step_by(50) {
        let mut calls = Vec::new();
        for n in first..first + 50 {
            relayed.client.call(n, "count", json!({"n": n})).await;
            calls.push(relayed.server.receive().await);
        }
        for call in calls.iter().rev() {
            relayed
                .server
                .reply(call, json!({"structuredContent": call["params"]["arguments"]}))
                .await;
            let answer = relayed.client.receive().await;
            assert_eq!(answer["id"], call["id"]);
            assert_eq!(answer["result"]["structuredContent"]["n"], call["id"]);
        }
    }
}
