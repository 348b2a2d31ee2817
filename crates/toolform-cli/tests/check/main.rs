//! `toolform check` and `toolform completions`, and the pages that are generated from the rules.

#![cfg(test)]

mod compatibility;
mod diff;
mod docs;
mod options;
mod recorded;
mod report;
mod server;
mod targets;
mod terminal;
mod transcripts;

use std::path::Path;
use std::process::Command;

/// The command, run in the directory of these tests with no wish for or against colour.
fn toolform(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolform"));
    command.args(arguments.split_whitespace());
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/check"));
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

fn run(arguments: &str) -> Ran {
    feed(toolform(arguments), "")
}

fn feed(command: Command, input: &str) -> Ran {
    let output = assert_cmd::Command::from_std(command).write_stdin(input).output().unwrap();
    Ran {
        code: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}
