//! `--url`, `list` and `check --config`, against servers on loopback and shell scripts.
#![cfg(test)]
#![cfg(unix)]

mod config;
mod list;
mod mock;
mod secrets;
mod sessions;
mod stateless;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

const TOOLFORM: &str = env!("CARGO_BIN_EXE_toolform");
/// A test that has waited this long has failed.
const PATIENCE: Duration = Duration::from_secs(60);

/// The command, with no proxy of this machine's in its environment.
fn toolform(arguments: &[&str]) -> Command {
    let mut command = Command::new(TOOLFORM);
    command.args(arguments).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command
}

/// The command while a test plays its server, its client, or both.
struct Running {
    process: Child,
    lines: Receiver<String>,
}

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { process, lines }
    }

    fn proxy(url: &str) -> Self {
        Self::start(&mut toolform(&["proxy", "--target", "mcp", "--url", url]))
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).unwrap()
    }

    fn receive(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    fn close_input(&mut self) {
        self.process.stdin = None;
    }

    fn finish(self) -> Ran {
        let output = self.process.wait_with_output().unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: self.lines.iter().map(|line| line + "\n").collect(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

fn run(command: &mut Command) -> Ran {
    Running::start(command).finish()
}
