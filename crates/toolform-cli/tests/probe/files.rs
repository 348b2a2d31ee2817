//! The target file that a probe writes.

use std::process::Stdio;
use std::sync::mpsc::channel;
use std::time::Duration;

use toolform::target::Support;

use crate::Probing;
use crate::evidence::{at_minimum, uses};
use crate::provider::{Provider, error};
use crate::server::Server;

const MINIMUM: &str = "-y -o t --only keywords.minimum";

#[test]
fn it_extends_the_target_and_cites_the_probe() {
    let server = at_minimum(error(400, "No minimum"));
    let mut probing = Probing::new(&server, &format!("-t openai-chat-strict {MINIMUM}"));
    let today = || jiff::Timestamp::now().strftime("%F").to_string();
    let (before, ran, after) = (today(), probing.run(), today());
    let text = probing.read("t").replace(&before, "DATE").replace(&after, "DATE");
    let text = text.replace(&server.origin, "ORIGIN").replace(env!("CARGO_PKG_VERSION"), "N");
    insta::assert_snapshot!(text, @r#"
    format = 1
    name = "openai-chat-strict-probed"
    extends = "openai-chat-strict"

    [sources]
    probe = { title = "toolform N probe of m-1 at ORIGIN", date = "DATE", live = true }

    [keywords]
    minimum = { value = "refused", source = "probe" }
    "#);
    insta::assert_snapshot!(ran.out, @"
    The server disagrees with the target:
      keywords.minimum: enforced in the target, refused here
        400: No minimum

    1 of 1 rule in 5 requests: 0 agree, 1 disagree, 0 stay doubtful, 0 undecided, 0 skipped.
    Wrote t; use it with --target-file.
    ");
}

#[test]
fn a_models_name_and_a_servers_words_stay_text() {
    let hostile = "x\"}\n[keywords]\nenum='refused'\u{1b}[2J'''\\";
    let server = at_minimum(error(400, hostile));
    let mut probing = Probing::new(&server, &format!("-t openai-chat-strict {MINIMUM} --model"));
    probing.command.arg(hostile);
    let ran = probing.run();
    assert!(ran.code == 1 && !(ran.out + &ran.err).contains('\u{1b}'));
    let target = probing.load("t");
    assert_eq!(target.dialect().keyword("enum"), Support::Enforced);
    let (_, source) = target.dialect().sources().last().unwrap();
    assert!(source.title.contains("x\"} [keywords] enum='refused'"), "{source:?}");
}

#[test]
fn a_path_that_will_not_do_is_refused_before_any_request() {
    let server = at_minimum(error(400, "No"));
    for (output, said) in
        [("t", "add --force"), ("none/t", "cannot write"), (". --force", "regular")]
    {
        let mut probing = Probing::new(&server, &format!("-t openai-chat -y -o {output}"));
        probing.write("t", "mine");
        let ran = probing.run();
        assert!(ran.code == 2 && ran.err.contains(said), "{ran:?}");
        assert_eq!((&*probing.read("t"), server.requests().len()), ("mine", 0));
    }
}

#[test]
fn force_replaces_a_file_only_once_the_server_has_answered() {
    let arguments = format!("-t openai-chat-strict {MINIMUM} --force");
    for (server, is_kept) in
        [(Server::start(|_| error(503, "Down")), true), (at_minimum(error(400, "No")), false)]
    {
        let mut probing = Probing::new(&server, &arguments);
        probing.write("t", "mine");
        probing.run();
        assert_eq!(probing.read("t") == "mine", is_kept);
    }
}

#[test]
fn a_target_of_the_users_own_is_copied_with_its_comments() {
    let own = "\u{feff}# Our gateway\r\nextends = 'openai-chat-strict'\r\n\
        keywords.title = { value = 'refused', source = 'probe' }\r\n\
        sources = { probe = { title = 'Earlier', date = '2026-01-01' } }\r\n";
    let mut probing =
        Probing::new(&at_minimum(error(400, "No")), &format!("--target-file own {MINIMUM}"));
    probing.write("own", own);
    assert_eq!(probing.run().code, 1);
    let (text, target) = (probing.read("t"), probing.load("t"));
    assert!(
        text.contains("# Our gateway") && text.contains("Earlier") && text.contains("\"probe-2\"")
    );
    assert_eq!(
        ["title", "minimum"].map(|key| target.dialect().keyword(key)),
        [Support::Refused; 2]
    );
}

#[test]
fn what_no_target_can_say_is_reported_and_the_file_still_loads() {
    let provider = Provider::new("openai-chat", "keywords.minimum = 'refused'");
    let server =
        Server::start(
            move |body| if uses(body, "enum") { error(400, "No") } else { provider.answer(body) },
        );
    let mut probing = Probing::new(&server, &format!("-t openai-chat {MINIMUM},keywords.enum"));
    let ran = probing.run();
    assert!(
        ran.out.contains("keywords.enum is left out of the file: every target must take `enum`")
    );
    assert_eq!(probing.load("t").dialect().keyword("minimum"), Support::Refused);
}

#[test]
fn a_probe_that_is_killed_has_saved_what_it_learnt() {
    let (provider, (reached, waiting)) =
        (Provider::new("xai", "keywords.const = 'refused'"), channel());
    let server = Server::start(move |body| match uses(body, "minimum") {
        true => reached.send(()).map(|()| (0, String::new())).unwrap(),
        false => provider.answer(body),
    });
    let mut probing = Probing::new(&server, "-t xai -y -o t");
    let mut process = probing.command.stderr(Stdio::null()).spawn().unwrap();
    waiting.recv_timeout(Duration::from_secs(60)).unwrap();
    process.kill().unwrap();
    process.wait().unwrap();
    assert_eq!(probing.load("t").dialect().keyword("const"), Support::Refused);
    assert_eq!(probing.files(), 1);
}
