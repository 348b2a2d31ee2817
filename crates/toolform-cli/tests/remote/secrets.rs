//! Where headers and a URL's credentials go, and where they never do.

use serde_json::json;

use crate::mock::Mock;
use crate::{Ran, Running, run, toolform};

const HEADER: &str = "Authorization: Bearer hunter2";

fn list(url: &str) -> Running {
    Running::start(&mut toolform(&["list", "--url", url, "--header", HEADER]))
}

#[track_caller]
fn assert_refused(ran: &Ran, reason: &str) {
    assert!(ran.code == 2 && ran.err.contains(reason), "{ran:?}");
    assert!(!format!("{ran:?}").contains("hunter2"), "{ran:?}");
}

#[test]
fn headers_and_credentials_reach_the_server() {
    let server = Mock::start();
    let url = server.url().replace("//", "//ann:p%40ss@") + "?key=1#part";
    let mut command = toolform(&["list", "--url", &url, "--header-env", "X-Key=KEY"]);
    command.args(["--header", "X-Time:12:30", "--header", "Accept: text/html"]).env("KEY", "k\n");
    let listing = Running::start(&mut command);
    let request = server.list(&json!([]));
    assert_eq!(request.line, "POST /mcp?key=1");
    assert_eq!(
        ["authorization", "x-key", "x-time", "accept"].map(|name| request.header(name).unwrap()),
        ["Basic YW5uOnBAc3M=", "k", "12:30", "application/json, text/event-stream"]
    );
    assert_eq!(listing.finish().code, 0);
}

#[test]
fn a_redirect_is_followed_within_the_origin() {
    let server = Mock::start();
    let listing = list(&server.url());
    server.next().respond(307, "Location: /mcp/\n", "");
    server.next().respond(308, &format!("Location: {}/v2?a\n", server.origin), "");
    let mut moved = server.expect("initialize");
    assert_eq!(
        (&*moved.line, moved.header("authorization")),
        ("POST /v2?a", Some("Bearer hunter2"))
    );
    moved.respond(302, "Location: /login?next=hunter2\n", "");
    assert_refused(&listing.finish(), "302 Found, which cannot be followed");
}

#[test]
fn nothing_goes_to_another_origin() {
    let (server, other) = (Mock::start(), Mock::start());
    for location in [other.url(), other.url().replace("http:", "")] {
        let listing = list(&server.url());
        server.next().respond(307, &format!("Location: {location}?hunter2\n"), "");
        assert_refused(&listing.finish(), &format!("another origin, {}", other.origin));
    }
    assert!(other.is_idle());
}

#[test]
fn the_environments_proxy_sees_no_header() {
    let (server, proxy) = (Mock::start(), Mock::start());
    // This address leads to the mock, and is not known for loopback.
    let url = server.url().replace("127.0.0.1", "0.0.0.0");
    let start = |url: &str| {
        let mut command = toolform(&["list", "--url", url, "--header", HEADER]);
        Running::start(command.env("ALL_PROXY", &proxy.origin))
    };
    let listing = start(&url);
    server.list(&json!([]));
    assert!(listing.finish().code == 0 && proxy.is_idle());

    let listing = start(&url.replace("http:", "https:"));
    let mut tunnel = proxy.expect("CONNECT");
    assert!(!format!("{tunnel:?}").contains("hunter2"));
    tunnel.respond(403, "", "");
    assert_refused(&listing.finish(), "cannot connect to https://0.0.0.0");
}

#[test]
fn a_401_says_what_is_needed() {
    let server = Mock::start();
    let challenge = "WWW-Authenticate: Bearer error=\"hunter2\", resource_metadata=\"x\"\n";
    let listing = list(&server.url());
    server.next().respond(401, challenge, "hunter2 is wrong");
    let ran = listing.finish();
    assert_refused(&ran, "Bearer TOKEN`, and did not accept what was given in `authorization`");
    assert_refused(&ran, "it offers OAuth");

    let listing = Running::start(&mut toolform(&["check", "--url", &server.url()]));
    server.next().respond(401, "WWW-Authenticate: Basic realm=\"a\"\n", "");
    assert_refused(&listing.finish(), "password in the URL, and no header was given");
}

#[test]
fn a_secret_that_the_server_repeats_is_not_shown() {
    let server = Mock::start();
    for status in [200, 400, 403, 500] {
        let listing = list(&format!("{}?key=a%2Fhunter2b", server.url()));
        for _ in 0..2 {
            let mut request = server.next();
            let error = json!({"code": 1, "message": "bad hunter2, a/hunter2b", "data": "hunter2"});
            let body = json!({"jsonrpc": "2.0", "id": request.body["id"], "error": error});
            request.respond(status, "", &body.to_string());
        }
        assert_refused(&listing.finish(), "its tools: bad ***, ***\n");
    }
}

#[test]
fn a_cookie_or_a_token_in_the_path_is_not_shown() {
    let server = Mock::start();
    let url = format!("{}/tools/k3y-in-path", server.url());
    let cookies = "Cookie: theme=1; id=cookie-jar";
    let listing = Running::start(&mut toolform(&["list", "--url", &url, "--header", cookies]));
    for _ in 0..2 {
        let mut request = server.next();
        let error = json!({"code": 1, "message": "no /tools/k3y-in-path for cookie-jar"});
        let body = json!({"jsonrpc": "2.0", "id": request.body["id"], "error": error});
        request.respond(200, "", &body.to_string());
    }
    assert_refused(&listing.finish(), "its tools: no /tools/*** for ***\n");
}

#[test]
fn a_slip_on_the_command_line_is_named_and_not_quoted() {
    let server = Mock::start();
    let url = server.url();
    let secret_url = format!("{url}?hunter2");
    for command in [&["list"][..], &["check"], &["proxy", "-t", "mcp"]] {
        for (words, reason) in [
            (&["--url", &url, "--header", "Bearer hunter2"][..], "in quotes"),
            (&["--url", &url, "--header", "Authorization:", "Bearer", "hunter2"], "in quotes"),
            (&["--url", &url, "--header", "Authorization:Bearer", "hunter2"], "in quotes"),
            (&["--url", &url, "--header", "Bearer hunter2: a"], "header's name"),
            (&["--url", &url, "--header", "A: hunter2\nB: c"], "line break"),
            (&["--url", &url, "--header", "Content-Length: 1"], "cannot be set"),
            (&["--url", &url, "--header-env", "A=hunter2"], "is not set"),
            (&["--url", &url, "--header-env", "A: hunter2=="], "NAME=VARIABLE"),
            (&["--url", &url, "--header-env", "Bearer hunter2=="], "NAME=VARIABLE"),
            (&["--url", &secret_url.replace("http://", "")], "URL is not valid"),
            (&["--url", &secret_url, "--", "true"], "cannot be used with"),
            (&["--header", HEADER, "--", "true"], "--header"),
            (&["--", &secret_url], "give it to --url"),
            (&[&secret_url], "--url"),
            (&[], "required"),
        ] {
            assert_refused(&run(toolform(command).args(words)), reason);
        }
    }
    assert!(server.is_idle());
}
