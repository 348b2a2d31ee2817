//! The options that name an MCP server: a command after `--`, or `--url`.

use std::env;
use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use toolform_mcp::{Endpoint, Remote};

use crate::input::{self, Source};
use crate::{handler, runtime};

/// How messages name a server's list.
pub(crate) const SERVER: &str = "<server>";

/// Where a server is. For clap's rules, the group `server` stands for either way to name one.
///
/// Its `Debug` shows nothing, and clap parses none of its values, since each may hold a secret.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("server").args(["url", "command"])))]
pub(crate) struct Address {
    /// An MCP server that speaks streamable HTTP, in place of COMMAND
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// Send this header to the server at --url
    #[arg(long, value_name = "NAME: VALUE", requires = "url", conflicts_with = "command")]
    header: Vec<String>,
    /// The same with the value of an environment variable, which other users cannot see
    #[arg(long, value_name = "NAME=VARIABLE", requires = "url", conflicts_with = "command")]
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
    pub(crate) fn endpoint(&self) -> Result<Endpoint> {
        match (&self.url, self.command.first()) {
            (Some(url), _) => Ok(self.remote(url)?.into()),
            (None, Some(program)) if input::is_url(program.as_ref()) => {
                bail!("what follows -- is a URL, and no command; give it to --url")
            }
            (None, Some(_)) => Ok(handler::command(&self.command).into()),
            (None, None) => bail!("name a server with --url, or give its command after --"),
        }
    }

    fn remote(&self, url: &str) -> Result<Remote> {
        let mut remote = Remote::new(url)?;
        for header in &self.header {
            let is_whole = |value: &str| !["", "Basic", "Bearer"].contains(&value.trim());
            let (name, value) = (header.split_once(':').filter(|(_, value)| is_whole(value)))
                .context("a header lacks its value; write --header 'NAME: VALUE', in quotes")?;
            remote = remote.header(name, value)?;
        }
        for header in &self.header_env {
            // The `=` may be the padding of a token that was put here in place of a name.
            let (name, variable) = (header.split_once('='))
                .filter(|(_, variable)| !variable.trim_matches('=').is_empty())
                .context("write --header-env NAME=VARIABLE")?;
            // With a `$` too many, the variable's name is the secret itself.
            let value = env::var(variable).ok().filter(|value| !value.trim().is_empty());
            let value = value.with_context(|| {
                format!(
                    "the variable for the header {name:?} is not set, is empty, or is not UTF-8; \
                    --header-env takes its name, without a $"
                )
            })?;
            remote = remote.header(name, &value)?;
        }
        Ok(remote)
    }
}

impl ServerOptions {
    /// Whether the command line names a server.
    pub(crate) fn is_given(&self) -> bool {
        self.address.url.is_some() || !self.address.command.is_empty()
    }

    /// Refuses a header that the shell has split, before its other words are taken for files.
    pub(crate) fn validate(&self) -> Result<()> {
        if self.is_given() { self.address.endpoint().map(drop) } else { Ok(()) }
    }

    /// The server's tools, as text for [`toolform::ToolsFile::parse_mcp`].
    pub(crate) fn list_tools(&self) -> Result<Source> {
        let listing = toolform_mcp::list_tools(self.address.endpoint()?, self.timeout);
        let text = runtime::block_on(async { Ok(listing.await?) })
            .context("cannot list the server's tools")?;
        Ok(Source::new(SERVER.to_owned(), text))
    }
}

/// clap quotes an argument that it does not expect, which may be a URL or the rest of a header.
pub(crate) fn hide_stray_secret(usage: &mut clap::Error, arguments: &[OsString]) {
    let Some(ContextValue::String(stray)) = usage.get(ContextKind::InvalidArg) else { return };
    let names_remote = arguments.iter().filter_map(|word| word.to_str()).any(|word| {
        word.starts_with("--header") || word.starts_with("--url") || word.contains("://")
    });
    if usage.kind() == ErrorKind::UnknownArgument && names_remote && !stray.starts_with('-') {
        let tip = "it is not shown, since it may be a secret; a URL goes after --url, \
            and a header in quotes after --header";
        usage.insert(ContextKind::InvalidArg, ContextValue::String("***".to_owned()));
        usage.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
}
