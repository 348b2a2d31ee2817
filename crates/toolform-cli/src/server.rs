//! The options that name an MCP server: a command after `--`, or `--url`.

use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::input::Source;
use crate::{handler, runtime};

/// How messages name a server's list.
pub(crate) const SERVER: &str = "<server>";

/// Where a server is. For clap's rules, the group `server` stands for either way to name one.
///
/// It has no `Debug` of its own, and clap parses none of its values, since each may hold a secret.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("server").args(["url", "command"])))]
pub(crate) struct Address {
    /// An MCP server that speaks streamable HTTP, in place of COMMAND
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// Send this header to the server at --url
    #[arg(long, value_name = "NAME: VALUE", requires = "url")]
    header: Vec<String>,
    /// The same with the value of an environment variable, which other users cannot see
    #[arg(long, value_name = "NAME=VARIABLE", requires = "url")]
    header_env: Vec<String>,
    /// An MCP server to start, which speaks on its standard input and output
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// A server whose tools are to be listed.
#[derive(Debug, clap::Args)]
pub(crate) struct ServerOptions {
    #[command(flatten)]
    address: Address,
    /// How long a server may take to list its tools
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = handler::seconds)]
    pub(crate) timeout: Duration,
}

impl std::fmt::Debug for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Address").finish_non_exhaustive()
    }
}

impl Address {
    pub(crate) fn endpoint(&self) -> Result<Command> {
        if self.command.is_empty() {
            bail!("name a server after --");
        }
        Ok(handler::command(&self.command))
    }
}

impl ServerOptions {
    /// Whether the command line names a server.
    pub(crate) fn is_given(&self) -> bool {
        self.address.url.is_some() || !self.address.command.is_empty()
    }

    /// The server's tools, as text for [`toolform::ToolsFile::parse_mcp`].
    pub(crate) fn list_tools(&self) -> Result<Source> {
        let listing = toolform_mcp::list_tools(self.address.endpoint()?, self.timeout);
        let text = runtime::block_on(async { Ok(listing.await?) })
            .context("cannot list the server's tools")?;
        Ok(Source::new(SERVER.to_owned(), text))
    }
}
