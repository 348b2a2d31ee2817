//! The `toolform` command. Data goes to standard output, and messages to standard error.
//!
//! It is a library too, so that the Python and npm packages can carry it in their one module.

mod commands;
mod diagnostic;
mod handler;
mod input;
mod options;
mod output;
mod runtime;
mod server;
mod set_options;
mod stderr_tail;
mod values;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{Parser, Subcommand};

use crate::commands::{declare, decode, encode, targets, validate};

/// Declare an LLM tool to any provider, and get its calls back intact and validated.
#[derive(Debug, Parser)]
#[command(name = "toolform", bin_name = "toolform", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 fine; 1 something in the input failed, and the rest was done; 2 the command could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Check(commands::check::Args),
    List(commands::list::Args),
    Diff(commands::diff::Args),
    Declare(declare::Args),
    Encode(encode::Args),
    Decode(decode::Args),
    Validate(validate::Args),
    Run(commands::run::Args),
    Serve(commands::serve::Args),
    Proxy(commands::proxy::Args),
    Edit(commands::edit::Args),
    Targets(targets::Args),
    Probe(commands::probe::Args),
    Completions(commands::completions::Args),
}

/// How a command that could run has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine,
    /// Something in the input failed. The rest was still done.
    Failed,
}

impl Status {
    fn of(is_fine: bool) -> Self {
        if is_fine { Self::Fine } else { Self::Failed }
    }
}

/// Runs the command with `arguments`, of which the first is the program's name, and returns its
/// exit status. It takes over the process's standard streams and signals, and a signal ends the process.
pub fn main(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let status = match Cli::try_parse_from(&arguments) {
        Ok(cli) => run(cli.command),
        Err(mut usage) => {
            server::hide_stray_secret(&mut usage, &arguments);
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    };
    // Only Rust's own runtime does this at exit.
    let _ = io::stdout().flush();
    status
}

fn run(command: Command) -> u8 {
    let outcome = match command {
        Command::Check(args) => commands::check::run(&args),
        Command::List(args) => commands::list::run(&args),
        Command::Diff(args) => commands::diff::run(&args),
        Command::Declare(args) => declare::run(&args),
        Command::Encode(args) => encode::run(&args),
        Command::Decode(args) => decode::run(&args),
        Command::Validate(args) => validate::run(&args),
        Command::Edit(args) => commands::edit::run(&args),
        Command::Run(args) => commands::run::run(&args),
        Command::Serve(args) => commands::serve::run(&args),
        Command::Proxy(args) => commands::proxy::run(&args),
        Command::Targets(args) => targets::run(&args),
        Command::Probe(args) => commands::probe::run(&args),
        Command::Completions(args) => commands::completions::run(&args),
    };
    match outcome.or_else(output::status_at_closed_pipe) {
        Ok(Status::Fine) => 0,
        Ok(Status::Failed) => 1,
        Err(error) => {
            diagnostic::fatal(&error);
            2
        }
    }
}
