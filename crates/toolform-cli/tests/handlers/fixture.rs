//! A folder with a tools file, and a client that talks to the binary in it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const TOOLFORM: &str = env!("CARGO_BIN_EXE_toolform");

pub(crate) struct Folder(pub(crate) TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        let number =
            json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
        let tools = json!([
            {"name": "echo", "inputSchema": number, "outputSchema": number},
            {"name": "say hello"},
            {"name": "sum", "inputSchema": {"type": "array", "items": {"type": "integer"}}},
            {"name": "broken", "inputSchema": {"$ref": "#/nowhere"}},
            {"name": "unchecked", "inputSchema": {}, "outputSchema": {"$ref": "#/$defs/Queen"}},
        ]);
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("tools.json"), format!("{tools:#}")).unwrap();
        Self(folder)
    }

    /// `toolform ARGS -- sh -c SCRIPT`, run in this folder.
    pub(crate) fn toolform(&self, args: &[&str], script: &str) -> Command {
        self.with_command(args, &["sh", "-c", script])
    }

    pub(crate) fn with_command(&self, args: &[&str], words: &[&str]) -> Command {
        let mut command = Command::new(TOOLFORM);
        command.current_dir(self.0.path()).args(args).arg("--").args(words);
        command
    }
}

/// The exit status, standard output and standard error of a command that is given `input`.
pub(crate) fn finish(command: Command, input: &str) -> (i32, String, String) {
    let output = assert_cmd::Command::from_std(command).write_stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// A call in revision 2026-07-28, which needs no handshake.
pub(crate) fn call(id: u64, name: &str, arguments: Value) -> String {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": name, "arguments": arguments, "_meta": meta});
    format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}))
}

pub(crate) struct Client {
    pub(crate) process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Client {
    pub(crate) fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        Self { lines: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    pub(crate) fn send(&mut self, text: &str) {
        self.process.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub(crate) fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    /// Makes 1,000 calls of `echo`, with 50 open at a time. Each must get its own answer, once.
    pub(crate) fn assert_load(&mut self) {
        let mut answered = Vec::new();
        for n in 0..1_050 {
            if n >= 50 {
                let answer = self.receive();
                assert_eq!(answer["result"]["structuredContent"]["n"], answer["id"], "{answer}");
                answered.extend(answer["id"].as_u64());
            }
            if n < 1_000 {
                self.send(&call(n, "echo", json!({"n": n})));
            }
        }
        answered.sort_unstable();
        assert!(answered.into_iter().eq(0..1_000));
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.process.wait();
    }
}
