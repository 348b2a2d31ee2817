//! Runs a tool's handler: a command that reads arguments as JSON, and prints a result.

use std::ffi::OsString;
use std::io;
use std::pin::pin;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;
use toolform::limits::VALUE_BYTES;
use toolform::{CompiledTool, ValueError, json_file};
use toolform_mcp::ProcessTree;

use crate::stderr_tail::StderrTail;

/// How long a handler's output may stay open after it has exited, held by something it started.
const LINGER: Duration = Duration::from_millis(500);

/// How much of a failed handler's output goes into the error.
const REASON_CHARACTERS: usize = 2_000;

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct Handler {
    /// End a call that takes longer than this, with all that it started
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub(crate) timeout: Duration,
    /// The handler. It gets the arguments on standard input, and the tool's name in TOOLFORM_TOOL
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub(crate) command: Vec<OsString>,
}

/// Why a handler gave no result. The message is for the model, so it never holds the handler's
/// standard error or any value from an invalid result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("The tool did not run: {0}")]
    Start(toolform_mcp::Error),
    #[error("The tool was stopped at its time limit of {0:?}. It may have done part of its work.")]
    Timeout(Duration),
    #[error("The tool failed ({status}){}{reason}", if reason.is_empty() { "." } else { ": " })]
    Exit { status: ExitStatus, reason: String },
    #[error("The tool was stopped: its result is {}.", ValueError::too_large())]
    TooLarge,
    #[error(transparent)]
    Invalid(ValueError),
    #[error("The tool's result could not be read: {0}")]
    Io(#[from] io::Error),
}

/// Parses an option's value as a time limit.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let seconds = text.parse().ok().filter(|seconds| (0.001..=YEAR).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, from 0.001 up to a year")
}

/// The words after `--` as a command.
pub(crate) fn command(words: &[OsString]) -> Command {
    let mut words = words.iter();
    let mut command = Command::new(words.next().cloned().unwrap_or_default());
    command.args(words);
    command
}

impl Handler {
    /// Runs the handler on valid arguments, and checks what it printed. Dropping the future kills it.
    pub(crate) async fn run(
        &self,
        tool: &CompiledTool,
        arguments: &Value,
    ) -> Result<String, Failure> {
        let printed = self.run_unchecked(tool, arguments.to_string()).await?;
        tool.check_output_text(json_file::strip_bom(&printed)).map_err(Failure::Invalid)?;
        Ok(printed)
    }

    /// The same from one line of JSON, for a caller that checks the result itself.
    pub(crate) async fn run_unchecked(
        &self,
        tool: &CompiledTool,
        arguments: String,
    ) -> Result<String, Failure> {
        self.exchange(tool, arguments, Stdio::inherit()).await
    }

    /// The same for the tool's author, who also gets the end of its standard error.
    pub(crate) async fn run_for_author(
        &self,
        tool: &CompiledTool,
        arguments: String,
    ) -> (Result<String, Failure>, String) {
        let (tail, pipe) = match StderrTail::start() {
            Ok(started) => started,
            Err(error) => return (Err(error.into()), String::new()),
        };
        let printed = self.exchange(tool, arguments, pipe.into()).await;
        (printed, tail.finish(LINGER).await)
    }

    async fn exchange(
        &self,
        tool: &CompiledTool,
        arguments: String,
        stderr: Stdio,
    ) -> Result<String, Failure> {
        let mut command = command(&self.command);
        command.env("TOOLFORM_TOOL", tool.name()).stderr(stderr);
        let (mut process, input, output) = ProcessTree::spawn(command).map_err(Failure::Start)?;
        let exchange = async {
            tokio::select! {
                ended = collect(&mut process, output) => ended,
                never = feed(input, arguments) => match never {},
            }
        };
        let Ok(ended) = timeout(self.timeout, exchange).await else {
            process.terminate().await;
            return Err(Failure::Timeout(self.timeout));
        };
        let (status, bytes) = ended?;
        if !status.success() {
            let printed = String::from_utf8_lossy(&bytes);
            let reason = printed.trim().chars().take(REASON_CHARACTERS).collect();
            return Err(Failure::Exit { status, reason });
        }
        String::from_utf8(bytes)
            .map_err(|_| Failure::Invalid(ValueError::withheld_for("it is not UTF-8")))
    }
}

/// Writes the arguments as a line and closes the pipe. A handler is free to leave them unread.
async fn feed(mut input: ChildStdin, mut arguments: String) -> std::convert::Infallible {
    arguments.push('\n');
    let _ = input.write_all(arguments.as_bytes()).await;
    drop((input, arguments));
    std::future::pending().await
}

/// Reads what the handler prints, until it has exited.
async fn collect(
    process: &mut ProcessTree,
    output: ChildStdout,
) -> Result<(ExitStatus, Vec<u8>), Failure> {
    let mut bytes = Vec::new();
    let status = {
        let mut reading = pin!(async {
            let length = output.take(VALUE_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
            if length > VALUE_BYTES { Err(Failure::TooLarge) } else { Ok(()) }
        });
        tokio::select! {
            read = &mut reading => {
                read?;
                process.wait().await?
            }
            status = process.wait() => {
                timeout(LINGER, reading).await.unwrap_or(Ok(()))?;
                status?
            }
        }
    };
    Ok((status, bytes))
}
