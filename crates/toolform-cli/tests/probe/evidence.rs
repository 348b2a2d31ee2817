//! What is sent, and what counts as a refusal.

use serde_json::{Value, json};
use toolform::Target;
use toolform::target::{Support, Wire};

use crate::Probing;
use crate::provider::{Provider, call, error};
use crate::server::{Answer, Server};

const BASE: &str = "openai-chat-strict";
const MINIMUM: &str = "-t openai-chat-strict -y -o t --only keywords.minimum";

pub(crate) fn uses(body: &Value, keyword: &str) -> bool {
    body["tools"].to_string().contains(&format!("\"{keyword}\":"))
}

/// A provider that gives this answer to the trial of `minimum`.
pub(crate) fn at_minimum(answer: Answer) -> Server {
    let provider = Provider::new(BASE, "");
    Server::start(
        move |body| if uses(body, "minimum") { answer.clone() } else { provider.answer(body) },
    )
}

#[test]
fn only_400_and_422_are_refusals() {
    for status in [400, 422, 401, 402, 403, 404, 408, 413, 429, 500, 503, 529] {
        let mut probing = Probing::new(&at_minimum(error(status, "No")), MINIMUM);
        let ran = probing.run();
        let expected = match status {
            400 | 422 => (1, false, Support::Refused),
            _ => (2, true, Support::Enforced),
        };
        let written = probing.load("t").dialect().keyword("minimum");
        assert_eq!((ran.code, ran.out.contains("1 undecided"), written), expected, "{status}");
    }
}

#[test]
fn an_answer_that_is_not_whole_decides_nothing() {
    let broken = call(Wire::OpenAiChat, "probe", &json!({"v": 1})).to_string();
    let cut_off = broken.replace(r#""finish_reason":"tool_calls""#, r#""finish_reason":"length""#);
    let bad_call = json!({"error": {"code": "tool_use_failed", "message": "v is too small"}});
    for answer in [
        (200, cut_off),
        (200, broken[..broken.len() - 3].to_owned()),
        (200, "<html>".to_owned()),
        error(200, "Overloaded"),
        (400, bad_call.to_string()),
        error(400, "The context length was exceeded"),
    ] {
        let ran = Probing::new(&at_minimum(answer.clone()), MINIMUM).run();
        assert!(ran.code == 2 && ran.out.contains("1 undecided"), "{answer:?}: {ran:?}");
    }
    assert_eq!(Probing::new(&at_minimum((200, broken)), MINIMUM).run().code, 1);
}

#[test]
fn silence_decides_nothing() {
    let ran =
        Probing::new(&at_minimum((0, String::new())), &format!("{MINIMUM} --timeout 3")).run();
    assert!(
        ran.out.contains("no answer came within 3s") && ran.out.contains("1 undecided"),
        "{ran:?}"
    );
}

#[test]
fn a_call_that_breaks_another_rule_is_not_held_against_this_one() {
    let answer = call(Wire::OpenAiChat, "probe", &json!({"v": "one"})).to_string();
    let ran = Probing::new(&at_minimum((200, answer)), MINIMUM).run();
    assert!(ran.code == 0 && ran.out.contains("1 agree"), "{ran:?}");
}

#[test]
fn a_spent_credit_is_no_refusal_and_what_came_before_is_kept() {
    let (provider, mut is_spent) = (Provider::new(BASE, "keywords.const = 'refused'"), false);
    let server = Server::start(move |body| {
        is_spent |= uses(body, "minimum");
        if is_spent { error(400, "Your credit is too low") } else { provider.answer(body) }
    });
    let mut probing = Probing::new(&server, "-t openai-chat-strict -y -o t");
    let ran = probing.run();
    assert_eq!(ran.disagreements(), ["keywords.const: enforced in the target, refused here"]);
    assert!(ran.code == 2 && ran.err.contains("400: Your credit is too low"), "{ran:?}");
    let target = probing.load("t");
    let written = ["const", "minimum"].map(|key| target.dialect().keyword(key));
    assert_eq!(written, [Support::Refused, Support::Enforced]);
}

#[test]
fn a_notice_in_place_of_the_models_answer_accepts_nothing() {
    let notice = json!({"choices": [{"finish_reason": "stop", "message": {"content": "Top up"}}]});
    let (provider, mut is_spent) = (Provider::new(BASE, ""), false);
    let server = Server::start(move |body| {
        is_spent |= uses(body, "minimum");
        if is_spent { (200, notice.to_string()) } else { provider.answer(body) }
    });
    let ran = Probing::new(&server, "-t openai-chat-strict -y -o t").run();
    assert!(ran.code == 2 && ran.err.contains("without calling the tool"), "{ran:?}");
    assert_eq!(ran.disagreements(), [""; 0]);
}

#[test]
fn a_refusal_that_does_not_come_again_decides_nothing() {
    let (provider, mut has_refused) = (Provider::new(BASE, ""), false);
    let server = Server::start(move |body| {
        let refuses = uses(body, "minimum") && !std::mem::replace(&mut has_refused, true);
        if refuses { error(400, "Try again") } else { provider.answer(body) }
    });
    let ran = Probing::new(&server, MINIMUM).run();
    assert!(ran.out.contains("refused once") && ran.out.contains("1 undecided"), "{ran:?}");
}

#[test]
fn without_a_call_for_the_control_request_nothing_is_tried_or_written() {
    let prose = json!({"choices": [{"finish_reason": "stop", "message": {"content": "Hello"}}]});
    for (answer, requests, said) in [
        (error(404, "No such model"), 1, "404: No such model"),
        (error(400, "No tools here"), 4, "400: No tools here"),
        ((200, prose.to_string()), 1, "without calling the tool"),
    ] {
        let server = Server::start(move |_| answer.clone());
        let mut probing = Probing::new(&server, MINIMUM);
        let ran = probing.run();
        assert!(ran.code == 2 && ran.err.contains(said), "{ran:?}");
        assert_eq!((server.requests().len(), probing.files()), (requests, 0));
    }
}

#[test]
fn the_control_request_finds_the_fields_that_a_model_takes() {
    let provider = Provider::new(BASE, "");
    let server = Server::start(move |body| match (&body["tool_choice"], body.get("max_tokens")) {
        (choice, None) if choice == "auto" => provider.answer(body),
        _ => error(400, "Unsupported parameter"),
    });
    assert_eq!(Probing::new(&server, &format!("{MINIMUM} --max-tokens 77")).run().code, 0);
    let trial = server.requests().pop().unwrap().body;
    assert!(uses(&trial, "minimum") && trial["max_completion_tokens"] == 77, "{trial}");
}

#[test]
fn a_refused_keyword_goes_out_as_written_and_strict() {
    let server = Provider::new("anthropic-strict", "").serve();
    Probing::new(&server, "-t anthropic-strict -y --only keywords.minimum").run();
    let requests = server.requests();
    let [control, trial, again] = &requests[..] else { panic!("{requests:?}") };
    assert_eq!(control.body, again.body);
    let tool = &trial.body["tools"][0];
    assert_eq!(tool["strict"], true);
    assert_eq!(tool["input_schema"]["properties"]["v"], json!({"type": "integer", "minimum": 5}));
}

#[test]
fn a_doubt_is_confirmed_by_a_refusal_and_not_lifted_by_one_sample() {
    for (own, written) in [("refused", Support::Refused), ("enforced", Support::Doubtful)] {
        let server = Provider::new(BASE, &format!("keywords.default = '{own}'")).serve();
        let mut probing =
            Probing::new(&server, "-t openai-chat-strict -y -o t --only keywords.default");
        assert_eq!(probing.run().code, 0);
        assert_eq!(probing.load("t").dialect().keyword("default"), written);
    }
}

#[test]
fn nothing_is_sent_unasked() {
    let server = Provider::new(BASE, "").serve();
    for (arguments, code, said) in [
        ("-t gemini", 2, "add --yes"),
        ("-t gemini", 2, "It makes about "),
        ("-t gemini --list", 0, "keywords.minimum\n"),
        ("-t gemini -y --only keywords.minim", 2, "--list names them"),
        ("-t bedrock -y", 2, "the wire format bedrock cannot be probed"),
        ("-t mcp -y", 2, "the wire format mcp cannot be probed"),
    ] {
        let mut probing = Probing::new(&server, arguments);
        let ran = probing.run();
        assert!(ran.code == code && (ran.err.clone() + &ran.out).contains(said), "{ran:?}");
        assert_eq!((server.requests().len(), probing.files()), (0, 0));
    }
}

#[test]
fn only_listing_the_rules_needs_no_server_and_no_model() {
    let probe = |option| {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("toolform");
        command.args(["probe", "--target", "gemini", option]).output().unwrap()
    };
    let listed = probe("--list");
    assert!(listed.status.success(), "{listed:?}");
    assert!(String::from_utf8(listed.stdout).unwrap().contains("keywords.minimum\n"));
    let refusal = String::from_utf8(probe("--yes").stderr).unwrap();
    assert!(refusal.contains("--url <BASE>") && refusal.contains("--model <M>"), "{refusal}");
}

#[test]
fn a_base_url_is_taken_as_the_sdks_take_it() {
    let path =
        |target, base| toolform::probe::Probe::new(&target, "models/a b/c").unwrap().path(base);
    assert_eq!(path(Target::OpenAiChat, "/"), "/v1/chat/completions");
    assert_eq!(path(Target::OpenAiChat, "/beta/"), "/beta/chat/completions");
    assert_eq!(path(Target::OpenAiResponses, "/v1/responses"), "/v1/responses");
    assert_eq!(path(Target::Anthropic, "/v1"), "/v1/messages");
    assert_eq!(path(Target::Anthropic, "/anthropic"), "/anthropic/v1/messages");
    assert_eq!(path(Target::Gemini, "/v1"), "/v1/models/a%20b%2Fc:generateContent");
}
