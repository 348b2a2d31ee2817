use serde_json::{Value, json};

use crate::{Outcome, restock, toolform};

fn run(words: &str, stdin: impl AsRef<[u8]>) -> Outcome {
    let (command, options) = words.split_once(' ').unwrap_or((words, "--as tools"));
    toolform(
        &format!("{command} tools.json -t openai-chat-strict {options}"),
        &[("tools.json", &restock().to_string())],
        stdin,
    )
}

fn kinds(outcome: &Outcome) -> Vec<Value> {
    outcome.lines().iter().map(|line| line["error"]["kind"].clone()).collect()
}

const GOOD: &str = r#"{"name": "pantry_restock", "arguments": {"jars": [], "shelf": null}}"#;

#[test]
fn decode_undoes_encode() {
    let call = json!({"name": "pantry.restock", "arguments": {"jars": {"salt": 18_446_744_073_709_551_615_u64}}});
    let encoded = run("encode", call.to_string());
    assert_eq!(
        encoded.lines(),
        [
            json!({"name": "pantry_restock", "arguments": {"jars": [{"key": "salt", "value": u64::MAX}], "shelf": null}})
        ]
    );
    let decoded = run("decode", encoded.stdout);
    assert_eq!(
        (decoded.status, decoded.lines()),
        (0, vec![json!({"name": call["name"], "arguments": call["arguments"], "repairs": []})])
    );
}

#[test]
fn encode_refuses_invalid_arguments() {
    let outcome =
        run("encode", r#"{"name": "pantry.restock", "arguments": {"jars": {"salt": "2"}}}"#);
    assert_eq!((outcome.status, kinds(&outcome)), (1, vec![json!("invalid")]));
}

#[test]
fn each_broken_line_costs_only_itself() {
    let broken: [(&[u8], &str); 7] = [
        (br#"{"name": "pantry_restock", "arguments":"#, "cut-off"),
        (br#"{"name": "pantry_restock", "arguments": {"shelf": "to"#, "cut-off"),
        (b"not json", "syntax"),
        (b"{\"name\": \"caf\xe9\"}", "syntax"),
        (br#"["pantry_restock", {}]"#, "syntax"),
        (br#"{"name": "pantry_restock", "input": {"jars": []}}"#, "syntax"),
        (br#"{"name": "restock", "arguments": {}}"#, "unknown-tool"),
    ];
    for (line, kind) in broken {
        let outcome = run("decode", [GOOD.as_bytes(), line, GOOD.as_bytes()].join(&b'\n'));
        assert_eq!(
            (outcome.status, kinds(&outcome)),
            (1, vec![json!(null), json!(kind), json!(null)]),
            "{}",
            outcome.stdout
        );
    }
}

#[test]
fn calls_may_be_saved_in_any_layout() {
    let pretty = format!("{:#}", serde_json::from_str::<Value>(GOOD).unwrap());
    let expected = run("decode", format!("{GOOD}\n{GOOD}")).stdout;
    for input in [
        format!("{pretty}\n{pretty}\n"),
        format!("\u{feff}{GOOD}\r\n\r\n{}\r\n", pretty.replace('\n', "\r\n")),
        format!("{GOOD} {GOOD}"),
    ] {
        assert_eq!(run("decode", &input).stdout, expected, "{input}");
    }
}

#[test]
fn repair_is_reported_and_can_be_switched_off() {
    let call = json!({"name": "pantry_restock", "arguments": "{\"jars\": [{\"key\": \"a\", \"value\": \"1\"}],}"}).to_string();
    assert_eq!(
        run("decode", &call).lines()[0]["repairs"],
        json!([{"kind": "trailing-comma", "path": ""}, {"kind": "quoted-number", "path": "/jars/0/value"}])
    );
    assert_eq!(kinds(&run("decode --no-repair", &call)), [json!("syntax")]);
}

fn completion(message: Value) -> String {
    json!({"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).to_string()
}

#[test]
fn a_response_gives_a_line_for_each_call_with_its_id() {
    let call = |id, arguments| json!({"id": id, "type": "function", "function": {"name": "pantry_restock", "arguments": arguments}});
    let outcome = run(
        "decode --response -",
        completion(json!({"tool_calls": [call("a", "{}"), call("b", r#"{"jars": []}"#)]})),
    );
    assert_eq!((outcome.status, kinds(&outcome)), (1, vec![json!("invalid"), json!(null)]));
    assert_eq!(
        outcome.lines()[1],
        json!({"id": "b", "name": "pantry.restock", "arguments": {"jars": {}}, "repairs": []})
    );
}

#[test]
fn a_response_without_calls_says_why() {
    for (body, status, message) in [
        (completion(json!({"content": "Hello."})), 0, "has no calls"),
        (
            json!({"error": {"message": "Slow down.", "code": "rate_limit"}}).to_string(),
            1,
            "(rate_limit): Slow down.",
        ),
        (
            json!({"candidates": [{"content": {"parts": []}}]}).to_string(),
            1,
            "looks like one from gemini",
        ),
    ] {
        let outcome = run("decode --response -", body);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (status, ""));
        assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    }
}

#[test]
fn an_answer_is_decoded_bare_as_a_call_or_from_a_response() {
    let answer = r#"{"jars": [], "shelf": null}"#;
    for (words, input) in [
        ("decode --as output", answer.to_owned()),
        ("decode --as output", GOOD.to_owned()),
        ("decode --as output --response -", completion(json!({"content": answer}))),
    ] {
        assert_eq!(run(words, input).lines()[0]["arguments"], json!({"jars": {}}), "{words}");
    }
    let refusal = run("decode --as output --response -", completion(json!({"refusal": "No."})));
    assert_eq!((refusal.status, kinds(&refusal)), (1, vec![json!("refused")]));
}
