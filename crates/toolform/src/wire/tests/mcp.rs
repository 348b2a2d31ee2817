use serde_json::json;

use super::{answer, body, good};
use crate::wire::{Content, Wire};

#[test]
fn a_request_or_its_params_is_one_call() {
    let params = json!({"name": "add", "arguments": {"a": 1}});
    let request = json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params});
    assert_eq!(body(Wire::Mcp, &request).calls[0].id, "7");
    for call in [request, params] {
        assert_eq!(good(&body(Wire::Mcp, &call)), [("add", "{\"a\":1}")]);
    }
    assert_eq!(good(&body(Wire::Mcp, &json!({"name": "ping"}))), [("ping", "{}")]);
    assert!(Wire::Mcp.read(br#"{"jsonrpc": "2.0", "method": "tools/list"}"#).is_err());
}

#[test]
fn data_is_structured_and_repeated_as_text() {
    let turn = body(Wire::Mcp, &json!({"name": "list"}));
    let image = Content::Image { media_type: "image/gif".into(), data: "R0lG".into() };
    let expected = json!([{
        "resultType": "complete",
        "content": [
            {"type": "text", "text": "[1]"},
            {"type": "image", "data": "R0lG", "mimeType": "image/gif"},
        ],
        "structuredContent": {"result": [1]},
    }]);
    assert_eq!(answer(Wire::Mcp, &turn, &[Content::Data(json!([1])), image], false), expected);

    let failed = answer(Wire::Mcp, &turn, &[Content::Data(json!({}))], true);
    assert_eq!((&failed[0]["isError"], failed[0].get("structuredContent")), (&json!(true), None));
}
