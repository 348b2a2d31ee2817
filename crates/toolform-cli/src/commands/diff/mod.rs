//! `toolform diff`

mod changes;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{ArgGroup, ValueEnum};
use toolform::diff::{Diff, Report};
use toolform::{Target, ToolsFile};

use super::check::Deny;
use crate::input::{self, Source};
use crate::server::ServerOptions;
use crate::{Status, diagnostic, options};

/// Find what a new version of some tools breaks
///
/// Inputs may only widen, and outputs only narrow. Schemas are compared by the values that they
/// take. The exit status is 1 if a change is breaking, or if that cannot be decided.
#[derive(Debug, clap::Args)]
#[command(group(ArgGroup::new("new_version").args(["new", "url", "command"]).required(true)))]
#[command(override_usage = "toolform diff [OPTIONS] <OLD> <NEW|--url <URL>|-- <COMMAND>...>")]
#[command(after_help = "Examples:
  toolform diff released.json tools.json
  toolform diff tools.json --target anthropic-strict -- python3 server.py
  git show main:tools.json | toolform diff - tools.json --format json")]
pub(crate) struct Args {
    /// The file of tools that callers know; - for standard input
    #[arg(value_name = "OLD")]
    old: PathBuf,
    /// The file with the new version, unless a server has it
    #[arg(value_name = "NEW")]
    new: Option<PathBuf>,
    /// Also tell of a tool that loses strict mode on this provider, or can no longer be declared
    #[arg(short, long, value_name = "T", value_delimiter = ',')]
    target: Vec<Target>,
    /// A target of your own, in TOML, which may extend a built-in one
    #[arg(long, value_name = "FILE")]
    target_file: Vec<PathBuf>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show compatible changes in full too, and long examples whole
    #[arg(short, long)]
    verbose: bool,
    /// Fail on what may change a model's behaviour too: descriptions, defaults, hints, strict mode
    #[arg(long, value_enum, value_name = "LEVEL")]
    deny: Option<Deny>,
    #[command(flatten)]
    server: ServerOptions,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Each breaking change with its place underlined and an example, and a list of the others
    #[default]
    Full,
    /// One line for each change
    Concise,
    /// One JSON document
    Json,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    args.server.validate()?;
    if input::is_stdin(&args.old) && args.new.as_deref().is_some_and(input::is_stdin) {
        bail!("standard input can be read only once");
    }
    let mut targets = args.target.clone();
    for path in &args.target_file {
        targets.push(options::read_target(path)?);
    }
    let old = Source::read(&args.old)?;
    let old_tools = old.tools()?;
    let (new, new_tools) = args.read_new()?;
    let report = Diff::new().targets(targets).files(&old_tools, &new_tools);

    match args.print(&report, [&old, &new]) {
        // With `diff | head`, the exit status must still say what was found.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        printed => printed?,
    }
    let is_denied = args.deny.is_some() && report.changes.iter().any(|it| it.steers_model);
    Ok(Status::of(report.is_compatible() && !is_denied))
}

impl Args {
    fn read_new(&self) -> Result<(Source, ToolsFile)> {
        let Some(path) = &self.new else {
            let list = self.server.list_tools()?;
            let tools =
                ToolsFile::parse_mcp(&list.text).map_err(|error| list.error_with_excerpt(error))?;
            return Ok((list, tools));
        };
        let source = Source::read(path)?;
        let tools = source.tools()?;
        Ok((source, tools))
    }

    fn print(&self, report: &Report, sources: [&Source; 2]) -> io::Result<()> {
        if self.format == Format::Json {
            let json = serde_json::to_string_pretty(report)?;
            return writeln!(io::stdout(), "{}", diagnostic::escape_lines(&json));
        }
        let out = &mut BufWriter::new(anstream::stdout().lock());
        if self.format == Format::Full {
            changes::write_full(out, report, sources, self.verbose)?;
        } else {
            changes::write_concise(out, report, sources)?;
        }
        changes::write_summary(out, report)?;
        out.flush()
    }
}
