//! `toolform serve`

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use tokio::net::TcpListener;
use toolform::{CompiledTool, Severity, Target, Toolset};
use toolform_mcp::Server;

use crate::diagnostic::{self, Diagnostic, count};
use crate::handler::{Failure, Handler};
use crate::input::{self, Source};
use crate::set_options::{Bind, Declaring, Formats, SetOptions, Subset};
use crate::{Status, options, runtime};

/// Serve tools over MCP, with a command as their handler
///
/// Each call is validated, and then starts the command anew, as `toolform run` does. Nothing is kept
/// between calls.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  toolform serve tools.json -- python3 handler.py\n  \
    toolform serve tools.json --http 8080 -- python3 handler.py")]
pub(crate) struct Args {
    /// A file of tools in MCP's form or any provider's, or a bare schema
    tools: PathBuf,
    /// Serve streamable HTTP at /mcp, in place of standard input and output: PORT on loopback, or IP:PORT
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    http: Option<SocketAddr>,
    /// Accept HTTP requests for this host too, such as the name of a load balancer
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
    /// Accept HTTP requests with this Origin, such as `https://app.example.com`
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
    /// How many calls run at once; the others wait their turn
    #[arg(long, value_name = "CALLS", default_value_t = Server::CONCURRENCY)]
    concurrency: NonZeroUsize,
    /// Refuse arguments that would need a repair
    #[arg(long)]
    no_repair: bool,
    #[command(flatten)]
    handler: Handler,
    #[command(flatten)]
    formats: Formats,
    #[command(flatten)]
    subset: Subset,
    #[command(flatten)]
    bind: Bind,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    if input::is_stdin(&args.tools) && args.http.is_none() {
        bail!("the client's messages come from standard input, so the tools must be in a file");
    }
    let source = Source::read(&args.tools)?;
    let file = source.tools()?;
    let set = SetOptions::new(&args.subset, &Declaring::default(), &args.bind)?;
    let tools = Toolset::from_file(&file).assert_formats(args.formats.are_asserted);
    let tools = set.apply(tools.repair(!args.no_repair))?;
    let tools = set.bind(tools.compile_isolated(Target::Mcp))?;
    let status = options::report_left_out(&tools, &source, file.entries());
    options::warn_of_omissions(&tools);
    for tool in tools.tools() {
        options::warn_of_output_schema(tool, &source, &file);
    }
    let served = match tools.tools().len() {
        0 => bail!("{} has no tool that can be served", source.name),
        total => count(total, "tool"),
    };

    let handler = Arc::new(args.handler.clone());
    let handler = move |tool, arguments| call(Arc::clone(&handler), tool, arguments);
    let server = Server::with_text_handler(tools, handler)?
        .concurrency(args.concurrency)
        // The handler keeps the time itself, so that it can let the command clean up.
        .timeout(None)
        .allow_hosts(&args.allow_host)
        .allow_origins(&args.allow_origin);
    runtime::block_on(async {
        match args.http {
            Some(address) => server.http(listen(address, &served).await?).await?,
            None => server.stdio().await?,
        }
        Ok(status)
    })
}

async fn call(
    handler: Arc<Handler>,
    tool: CompiledTool,
    arguments: String,
) -> Result<String, Failure> {
    let mut printed = handler.run_unchecked(&tool, arguments).await?;
    // The end of the last line is no part of a text.
    if printed.ends_with('\n') {
        printed.pop();
    }
    Ok(printed)
}

async fn listen(address: SocketAddr, served: &str) -> Result<TcpListener> {
    let listener =
        TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    diagnostic::say(format_args!("Serving {served} at http://{}/mcp", listener.local_addr()?));
    if !address.ip().is_loopback() {
        Diagnostic::new(Severity::Warning, "anyone who can reach this address can call the tools")
            .footer(
                "help",
                "put authentication in front of it, and name its host with --allow-host",
            )
            .emit();
    }
    Ok(listener)
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let on_loopback = port.parse().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    on_loopback.or_else(|_| text.parse()).map_err(|_| "expected a port such as 8080, or IP:PORT")
}
