//! `toolform probe`, against providers that are played on loopback.
#![cfg(test)]

mod evidence;
mod files;
mod keys;
mod provider;
mod rules;
mod server;

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use toolform::Target;

use self::server::Server;

const KEY: &str = "sk-test/Zq81+probe-key";

/// The command, in a directory of its own.
struct Probing {
    command: Command,
    directory: TempDir,
}

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Probing {
    /// `arguments` are split at spaces.
    fn new(server: &Server, arguments: &str) -> Self {
        Self::at(&server.origin, arguments)
    }

    fn at(url: &str, arguments: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_toolform"));
        command.args(["probe", "--url", url]).args(arguments.split(' '));
        if !arguments.contains("--model") {
            command.args(["--model", "m-1"]);
        }
        command.current_dir(&directory).stdin(Stdio::null());
        command.env_remove("TOOLFORM_API_KEY").env("KEY", KEY);
        Self { command, directory }
    }

    fn run(&mut self) -> Ran {
        let output = self.command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.directory.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.directory.path().join(name)).unwrap()
    }

    fn load(&self, name: &str) -> Target {
        Target::from_toml(&self.read(name)).unwrap()
    }

    fn files(&self) -> usize {
        fs::read_dir(&self.directory).unwrap().count()
    }
}

impl Ran {
    /// The lines of the report that name a disagreement.
    fn disagreements(&self) -> Vec<&str> {
        let section = self.out.strip_prefix("The server disagrees with the target:\n");
        let lines = section.unwrap_or_default().lines().take_while(|line| !line.is_empty());
        lines.filter(|line| !line.starts_with("    ")).map(str::trim).collect()
    }
}
