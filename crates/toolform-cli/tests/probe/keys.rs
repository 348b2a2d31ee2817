//! The key goes in its header to the server that was named, and nowhere else.

use serde_json::json;
use toolform::target::Wire;

use crate::evidence::at_minimum;
use crate::provider::{Provider, call, error};
use crate::server::Server;
use crate::{KEY, Probing};

const MINIMUM: &str = "-t openai-chat-strict -y -o t --only keywords.minimum --key-env KEY";

#[test]
fn each_api_gets_the_key_in_its_own_header() {
    let bearer = format!("Bearer {KEY}");
    for (target, option, path, header, value) in [
        ("openai-chat", "", "/v1/chat/completions", "authorization", &*bearer),
        ("openai-chat", " --key-header api-key", "/v1/chat/completions", "api-key", KEY),
        ("openai-responses", "", "/v1/responses", "authorization", &bearer),
        ("anthropic", "", "/v1/messages", "x-api-key", KEY),
        ("gemini", "", "/v1beta/models/m-1:generateContent", "x-goog-api-key", KEY),
    ] {
        let server = Provider::new(target, "").serve();
        let mut probing =
            Probing::new(&server, &format!("-t {target} -y --only keywords.type{option}"));
        probing.command.env("TOOLFORM_API_KEY", format!("{KEY}\r\n"));
        assert_eq!(probing.run().code, 0);
        let mut request = server.requests().remove(0);
        assert_eq!(
            (&*request.path, request.headers.remove(header).as_deref()),
            (path, Some(value))
        );
        assert_eq!(request.headers.contains_key("anthropic-version"), target == "anthropic");
        assert!(!format!("{request:?}").contains(KEY));
    }
}

#[test]
fn a_providers_own_variable_is_not_read_unasked() {
    let server = Provider::new("openai-chat", "").serve();
    let mut probing = Probing::new(&server, "-t openai-chat -y --only keywords.type");
    probing.command.env("OPENAI_API_KEY", KEY);
    assert_eq!(probing.run().code, 0);
    assert!(!format!("{:?}", server.requests()).contains(KEY));
}

#[test]
fn a_key_that_the_server_repeats_is_shown_nowhere() {
    let escaped = KEY.replace('/', "\\/").replace('Z', "\\u005a");
    let with_key = json!({"v": 1, "key": KEY});
    let mut answers = vec![
        error(400, &format!("Bad schema for {KEY}")),
        (400, format!(r#"{{"seen": ["{escaped}"]}}"#)),
        (500, format!("<p>{KEY}</p>")),
        error(401, &format!("Incorrect key {}***", &KEY[..12])),
        error(200, KEY),
        (200, format!("\"{KEY}{}", "x".repeat(500))),
        (200, call(Wire::OpenAiChat, "probe", &with_key).to_string()),
    ];
    // The key lies across the end of what is quoted.
    answers.push(error(400, &format!("{}{KEY}", "x".repeat(283))));
    for answer in answers {
        let always = answer.clone();
        for server in [at_minimum(answer), Server::start(move |_| always.clone())] {
            let mut probing = Probing::new(&server, MINIMUM);
            let ran = probing.run();
            let file = if probing.files() == 1 { probing.read("t") } else { String::new() };
            let all = format!("{}{}{file}", ran.out, ran.err);
            assert!(!all.contains("sk-test") && !all.contains("q81"), "{all}");
        }
    }
}

#[test]
fn a_key_in_place_of_its_variable_is_not_shown() {
    let server = Provider::new("openai-chat", "").serve();
    let ran = Probing::new(&server, &format!("-t openai-chat -y --key-env {KEY}")).run();
    assert!(ran.code == 2 && ran.err.contains("without a $") && !ran.err.contains(KEY), "{ran:?}");
    assert!(server.requests().is_empty());
}

#[test]
fn a_key_is_not_sent_in_clear_text() {
    // Without `--yes`, no request is made even if this guard fails.
    let ran = Probing::at("http://llm.invalid/v1", "-t openai-chat --key-env KEY").run();
    assert!(ran.code == 2 && ran.err.contains("http://llm.invalid in clear text"), "{ran:?}");
}

#[test]
fn a_redirect_to_another_origin_is_not_followed() {
    let other = Provider::new("openai-chat", "").serve();
    let location = other.origin.clone();
    let ran = Probing::new(&Server::start(move |_| (307, location.clone())), MINIMUM).run();
    assert!(ran.code == 2 && ran.err.contains("redirects to another origin"), "{ran:?}");
    assert!(other.requests().is_empty());
}
