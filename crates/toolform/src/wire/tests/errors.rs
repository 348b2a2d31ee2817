//! Responses that hold no turn.

use serde_json::{Value, json};

use super::script::Script;
use super::{APIS, sse};
use crate::wire::{ResponseError, Wire};

fn provider(code: Option<&str>) -> ResponseError {
    ResponseError::Provider { message: "No.".into(), code: code.map(Into::into) }
}

#[test]
fn an_error_is_reported_as_a_body_or_in_mid_stream() {
    let errors = [
        (json!({"error": {"message": "No.", "type": "invalid", "code": "quota"}}), Some("quota")),
        (json!({"type": "error", "code": "server_error", "message": "No."}), Some("server_error")),
        (
            json!({"type": "error", "error": {"type": "overloaded", "message": "No."}}),
            Some("overloaded"),
        ),
        (json!({"error": {"code": 400, "message": "No.", "status": "INVALID"}}), Some("INVALID")),
        (json!({"throttlingException": {"message": "No."}}), Some("throttlingException")),
        (json!({"Error": {"Code": "Denied", "Message": "No."}}), Some("Denied")),
        (json!({"object": "error", "message": "No.", "code": 404}), Some("404")),
        (json!({"object": "error", "message": "No.", "type": "bad_order"}), Some("bad_order")),
        (json!({"message": "No.", "type": "BadRequestError"}), Some("BadRequestError")),
        (json!({"message": "No."}), None),
        (json!({"error": "No."}), None),
    ];
    for wire in APIS {
        for (error, code) in &errors {
            assert_eq!(wire.read(error.to_string().as_bytes()), Err(provider(*code)));

            let mut assembler = wire.assembler();
            assembler.push_bytes(sse(&Script::two_calls().events(wire)[..2]).as_bytes()).unwrap();
            assert_eq!(assembler.push_bytes(format!("{error:#}").as_bytes()), Err(provider(*code)));
            assert_eq!(assembler.finish(), Err(provider(*code)));
        }
    }
}

#[test]
fn a_body_that_only_complains_is_an_error_whatever_its_type() {
    let details = json!({"type": "bad_order", "message": "No."});
    for wire in APIS {
        for body in [&details, &json!({"type": "failure", "error": details})] {
            assert_eq!(wire.read(body.to_string().as_bytes()), Err(provider(Some("bad_order"))));
        }
    }
}

#[test]
fn an_error_inside_an_answer_is_reported() {
    let error = json!({"code": "X", "message": "No."});
    let blocked = json!({"blockReason": "X", "blockReasonMessage": "No."});
    for (wire, body) in [
        (Wire::OpenAiChat, json!({"choices": [{"error": error}]})),
        (Wire::OpenAiResponses, json!({"type": "response.failed", "response": {"error": error}})),
        (Wire::Gemini, json!({"promptFeedback": blocked})),
        (Wire::Gemini, json!([{"error": error}])),
    ] {
        let error = wire.read(body.to_string().as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), "the provider reported an error (X): No.");
    }
}

#[test]
fn another_apis_response_is_named() {
    let bodies: [Value; 5] = [
        json!({"choices": []}),
        json!({"object": "response", "output": []}),
        json!({"type": "message", "content": []}),
        json!({"candidates": []}),
        json!({"output": {"message": {}}, "stopReason": "end_turn"}),
    ];
    for (found, body) in APIS.into_iter().zip(bodies) {
        for expected in APIS.into_iter().chain([Wire::Mcp]).filter(|&wire| wire != found) {
            for text in [body.to_string(), sse(&Script::two_calls().events(found))] {
                let error = ResponseError::WrongWire { expected, found };
                assert_eq!(expected.read(text.as_bytes()), Err(error));
            }
        }
    }
}

#[test]
fn anything_else_says_what_is_wrong() {
    for (bytes, complaint) in [
        (&b" \n"[..], "empty"),
        (b"<html>\n502\n</html>", "invalid JSON"),
        (b"{\n \"choices\": [", "EOF"),
        (b"\xFF\xFE{}", "UTF-8"),
        (b"42", "expected a JSON object"),
        (b"{\"a\": 1}", "no known API"),
        (b"{\"choices\": 1}", "`choices`"),
        (b"{\"choices\": []}", "no answer"),
    ] {
        let error = Wire::OpenAiChat.read(bytes).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}
