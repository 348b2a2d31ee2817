//! `toolform list`

use serde_json::json;

use crate::mock::Mock;
use crate::{Running, run, toolform};

#[test]
fn the_file_is_sorted_and_indented_and_loses_nothing() {
    let (ant, bee) = (r#"{"name":"ant","future":1.10}"#, r#"{"title":"\u0042","name":"bee"}"#);
    for pages in [[ant, bee], [bee, ant]] {
        let script = r#"
            answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$1" "$2"; }
            read -r _; answer 1 {}; read -r _
            read -r _; answer 2 "{\"tools\":[$0],\"nextCursor\":\"2\"}"
            read -r _; answer 3 "{\"tools\":[$1]}""#;
        let ran = run(toolform(&["list", "--", "sh", "-c", script]).args(pages));
        let expected = r#"{
  "tools": [
    {
      "name": "ant",
      "future": 1.10
    },
    {
      "title": "B",
      "name": "bee"
    }
  ]
}
"#;
        assert_eq!((ran.code, ran.out.as_str()), (0, expected));
    }
}

#[test]
fn sampling_elicitation_and_roots_are_offered_and_no_question_is_left_open() {
    let server = Mock::start();
    let listing = Running::start(&mut toolform(&["list", "--url", &server.url()]));
    let mut hello = server.expect("initialize");
    let offer = json!({"sampling": {}, "elicitation": {}, "roots": {}});
    assert_eq!(hello.body["params"]["capabilities"], offer);
    hello.answer(&json!({"protocolVersion": "2025-11-25"}));
    server.expect("notifications/initialized").respond(202, "", "");
    let [_stream, mut request] = server.expect_both(["GET", "tools/list"]);
    request.events("");
    for (method, pointer, expected) in [
        ("roots/list", "/result/roots", json!([])),
        ("elicitation/create", "/result/action", json!("cancel")),
        ("sampling/createMessage", "/error/code", json!(-1)),
    ] {
        request
            .write(format!("data: {}\n\n", json!({"jsonrpc": "2.0", "id": 2, "method": method})));
        let mut reply = server.expect("POST");
        assert_eq!(reply.body.pointer(pointer), Some(&expected));
        reply.respond(202, "", "");
    }
    request.write(format!("data: {}\n\n", request.result(&json!({"tools": [{"name": "a"}]}))));
    assert!(listing.finish().out.contains(r#""name": "a""#));
}

#[test]
fn a_failure_prints_no_file() {
    let server = Mock::start();
    let listing = Running::start(&mut toolform(&["list", "--url", &server.url()]));
    (0..2).for_each(|_| server.next().respond(405, "", ""));
    let ran = listing.finish();
    assert!(ran.code == 2 && ran.out.is_empty() && ran.err.contains("HTTP+SSE"), "{ran:?}");

    let ran = run(&mut toolform(&["list", "--timeout", "0.1", "--url", &server.url()]));
    assert!(ran.code == 2 && ran.out.is_empty() && ran.err.contains("no answer within"), "{ran:?}");
}

#[test]
fn a_server_that_asks_late_meets_no_closed_pipe() {
    let script = r#"
        read -r _; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; read -r _
        read -r _; echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[]}}'
        read -r _; sleep 0.05; echo '{"jsonrpc":"2.0","id":0,"method":"roots/list"}'; echo bye >&2"#;
    let ran = run(&mut toolform(&["list", "--", "sh", "-c", script]));
    assert_eq!((ran.code, ran.err.as_str()), (0, "bye\n"));
}
