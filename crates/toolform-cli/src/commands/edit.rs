//! `toolform edit`

use std::ffi::OsString;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::net::TcpListener;

use crate::edit::{self, Door, Session};
use crate::handler::{self, Handler};
use crate::{Status, diagnostic, input, runtime};

/// Edit tools in the browser, and see what each provider makes of them
///
/// The page is served on this machine only, at an address that is printed on standard output.
/// Nothing is written until you save.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  toolform edit tools.json -- python3 handler.py")]
pub(crate) struct Args {
    /// A file of tools in MCP's form or any provider's. The first save creates a missing one
    file: PathBuf,
    /// Only print the address, without opening a browser
    #[arg(long)]
    no_open: bool,
    /// The port to listen on, instead of any free one
    #[arg(long)]
    port: Option<u16>,
    /// End a test run that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = handler::seconds)]
    timeout: Duration,
    /// The handler for test runs, as in `toolform run`
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    if !edit::has_page() {
        bail!(
            "this toolform was built without the editor's page; install npm and build it again, after `cargo clean -p toolform-cli` in a clone"
        );
    }
    if input::is_stdin(&args.file) {
        bail!("the editor saves to its file, so that cannot be standard input");
    }
    let handler = Handler { timeout: args.timeout, command: args.command.clone() };
    let session = Session::start(&args.file, Some(handler).filter(|_| !args.command.is_empty()))?;

    runtime::block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port.unwrap_or(0))).await;
        let listener = listener.context("cannot listen on that port")?;
        let door = Door::new(listener.local_addr()?.port())?;
        writeln!(io::stdout(), "{}", door.address())?;
        diagnostic::say(format_args!("editing {}; press Ctrl-C to stop", args.file.display()));
        if !args.no_open && open::that_detached(door.address()).is_err() {
            diagnostic::say("no browser could be opened, so open the address yourself");
        }
        axum::serve(listener, edit::router(door, session)).await?;
        Ok(Status::Fine)
    })
}
