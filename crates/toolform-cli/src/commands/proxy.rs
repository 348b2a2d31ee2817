//! `toolform proxy`

use std::time::Duration;

use anyhow::Result;
use toolform_mcp::{Error, Proxy};

use crate::diagnostic::Diagnostic;
use crate::options::TargetOption;
use crate::server::Address;
use crate::set_options::{Bind, Declaring, Formats, SetOptions, Subset};
use crate::{Status, handler, runtime};

/// Make an MCP server's tools acceptable to a provider
///
/// Put it before the server's command in a client's configuration, or give it a remote server's URL.
/// The tools are listed in the form that the target takes, each call is decoded, repaired and
/// validated, and each result is checked. All else passes through.
#[derive(Debug, clap::Args)]
#[command(mut_group("server", |group| group.required(true)))]
#[command(override_usage = "toolform proxy [OPTIONS] --target <T> <--url <URL>|-- <COMMAND>...>")]
#[command(after_help = "Examples:
  toolform proxy --target gemini -- npx -y @modelcontextprotocol/server-filesystem .
  toolform proxy --target gemini --url https://example.com/mcp --header-env X-Api-Key=API_KEY")]
pub(crate) struct Args {
    #[command(flatten)]
    target: TargetOption,
    /// Fail a request when the server has been silent about it for this long
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = handler::seconds)]
    timeout: Duration,
    /// Refuse arguments that would need a repair
    #[arg(long)]
    no_repair: bool,
    /// Where the target has no recursion, write it out this often before it becomes JSON text [default: 2]
    #[arg(long, value_name = "TIMES", value_parser = clap::value_parser!(u8).range(..=2))]
    unroll: Option<u8>,
    #[command(flatten)]
    server: Address,
    #[command(flatten)]
    formats: Formats,
    #[command(flatten)]
    subset: Subset,
    #[command(flatten)]
    bind: Bind,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let proxy = Proxy::new(args.target.load()?).repair(!args.no_repair).timeout(args.timeout);
    let declaring = Declaring { unroll: args.unroll, ..Declaring::default() };
    let set = SetOptions::new(&args.subset, &declaring, &args.bind)?;
    let formats = args.formats;
    let proxy = proxy.compile_with(move |tools, target| {
        set.bind(set.apply(tools.assert_formats(formats.are_asserted))?.compile_isolated(target))
    });
    let server = args.server.endpoint()?;
    match runtime::block_on_stoppable(|stop| async { Ok(proxy.run_until(server, stop).await) })? {
        Ok(()) => Ok(Status::Fine),
        Err(ended @ Error::Ended(_)) => {
            Diagnostic::error(ended.to_string()).emit();
            Ok(Status::Failed)
        }
        Err(error) => Err(error.into()),
    }
}
