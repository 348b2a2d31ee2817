//! `toolform list`

use std::io::{self, Write};

use anyhow::Result;
use toolform::json_file::Exact;

use crate::Status;
use crate::server::ServerOptions;

/// Print an MCP server's tools as a file to commit
///
/// The tools are sorted by name and indented. Each keeps all its fields, in the server's order.
#[derive(Debug, clap::Args)]
#[command(mut_group("server", |group| group.required(true)))]
#[command(override_usage = "toolform list [OPTIONS] <--url <URL>|-- <COMMAND>...>")]
#[command(after_help = "Examples:
  toolform list -- python3 server.py > tools.json
  toolform list --url https://example.com/mcp --header-env Authorization=AUTHORIZATION")]
pub(crate) struct Args {
    #[command(flatten)]
    server: ServerOptions,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let mut file = Exact::read(&args.server.list_tools()?.text);
    if let Some(Exact::Array(tools)) = file.at_mut("/tools") {
        // The text settles the order of tools that share a name, or have none.
        tools.sort_by_cached_key(|tool| {
            (tool.get("name").and_then(Exact::as_str).map(str::to_owned), tool.to_string())
        });
    }
    io::stdout().write_all(format!("{file:#}\n").as_bytes())?;
    Ok(Status::Fine)
}
