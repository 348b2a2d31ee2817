//! However a call or a command ends, nothing that it started is left.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::fixture::{Client, Folder, TOOLFORM, call, finish};

/// A program that ignores `SIGTERM`, as its child does, and leaves both ids in the file `ids`.
const STUBBORN: &str = "trap '' TERM; sleep 600 & echo $$,$! > new; mv new ids; wait";

const RUN: [&str; 3] = ["run", "tools.json", "say hello"];
const SERVE: [&str; 2] = ["serve", "tools.json"];
const PROXY: [&str; 3] = ["proxy", "--target", "gemini"];

fn eventually<T>(what: &str, check: impl Fn() -> Option<T>) -> T {
    let attempts = (0..3_000).map(|_| check().ok_or_else(|| sleep(Duration::from_millis(10))));
    attempts.flatten().next().unwrap_or_else(|| panic!("it never came about that {what}"))
}

fn started(folder: &Folder) -> String {
    eventually("it started", || std::fs::read_to_string(folder.0.path().join("ids")).ok())
}

fn assert_gone(ids: &str) {
    eventually("they ended", || {
        let states = Command::new("ps").args(["-o", "stat=", "-p", ids.trim()]).output().unwrap();
        let is_zombie = |state: &str| state.trim_start().starts_with('Z');
        String::from_utf8(states.stdout).unwrap().lines().all(is_zombie).then_some(())
    });
}

/// Starts a command, and gives it what makes it start its child.
fn begin(command: Command, args: &[&str]) -> Client {
    let mut client = Client::start(command);
    if args == RUN {
        client.process.stdin = None;
    } else {
        client.send(&call(1, "say_hello", json!({})));
    }
    client
}

/// Sends a signal to the command, and returns its exit status.
fn signal(client: &mut Client, name: &str) -> Option<i32> {
    let kill = format!("kill -{name} {}", client.process.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    let _stays_open = client.process.stdin.take();
    client.process.wait().unwrap().code()
}

#[test]
fn after_a_timeout() {
    let folder = Folder::new();
    let command = folder.toolform(&[&RUN[..], &["--timeout", "2"]].concat(), STUBBORN);
    let (status, _, err) = finish(command, "{}");
    assert!(status == 1 && err.contains("time limit of 2s"), "{err}");
    assert_gone(&started(&folder));
}

#[test]
fn a_child_may_clean_up_after_its_parent_has_gone() {
    let folder = Folder::new();
    let child =
        "trap 'sleep 0.1; touch cleaned' TERM; sleep 600 & echo $$,$! > new; mv new ids; wait";
    std::fs::write(folder.0.path().join("child.sh"), child).unwrap();
    let mut client = begin(folder.toolform(&PROXY, "sh child.sh; true"), &PROXY);
    let ids = started(&folder);
    signal(&mut client, "TERM");
    assert_gone(&ids);
    assert!(folder.0.path().join("cleaned").exists());
}

#[test]
fn after_a_result() {
    let folder = Folder::new();
    let (status, out, _) = finish(folder.toolform(&RUN, "sleep 600 & echo $!"), "{}");
    assert_eq!(status, 0);
    assert_gone(&out);
}

#[test]
fn after_a_cancel() {
    let folder = Folder::new();
    let mut client = begin(folder.toolform(&SERVE, STUBBORN), &SERVE);
    let ids = started(&folder);
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    client.send(&format!("{cancel}\n"));
    assert_gone(&ids);
    assert_eq!(client.process.try_wait().unwrap(), None);
}

#[test]
fn after_the_end_of_input() {
    let running = [&SERVE[..], &PROXY].map(|args| {
        let folder = Folder::new();
        let mut client = begin(folder.toolform(args, STUBBORN), args);
        let ids = started(&folder);
        client.process.stdin = None;
        (client, ids)
    });
    for (client, ids) in running {
        drop(client);
        assert_gone(&ids);
    }
}

#[test]
fn after_a_signal() {
    for args in [&RUN[..], &SERVE, &PROXY] {
        for (name, status) in [("INT", 130), ("TERM", 143)] {
            let folder = Folder::new();
            let mut client = begin(folder.toolform(args, STUBBORN), args);
            let ids = started(&folder);
            assert_eq!(signal(&mut client, name), Some(status), "{args:?}");
            assert_gone(&ids);
        }
    }
}

#[test]
fn after_a_signal_to_a_proxy_in_front_of_serve() {
    let mut endings = vec!["TERM"];
    endings.extend(cfg!(target_os = "linux").then_some("KILL"));
    for name in endings {
        let folder = Folder::new();
        let server = [TOOLFORM, "serve", "tools.json", "--", "sh", "-c", STUBBORN];
        let mut client = begin(folder.with_command(&PROXY, &server), &PROXY);
        let ids = started(&folder);
        signal(&mut client, name);
        assert_gone(&ids);
    }
}
