//! `toolform check`

mod allow;
mod config;
mod explain;
mod findings;
mod servers;
mod summary;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::{ArgGroup, ValueEnum};
use rayon::prelude::*;
use serde::Serialize;
use toolform::check::{Check, Report};
use toolform::json_file::Syntax;
use toolform::{FileError, Rule, Target, ToolsFile, Toolset};

use self::allow::Allow;
use self::servers::Servers;
use self::summary::Summary;
pub(super) use self::table::abridged;
use crate::input::{self, Source};
use crate::server::{SERVER, ServerOptions};
use crate::set_options::{Declaring, Hide, SetOptions, Subset};
use crate::{Status, diagnostic, options};

/// Check tools against providers' rules, and for slips
///
/// The question is whether the tools will work through toolform. With --as-is, it is whether the
/// provider will take their names and schemas unchanged. Each file counts as one request, and so do
/// all the servers of a configuration together.
#[derive(Debug, clap::Args)]
#[command(group(ArgGroup::new("targets").multiple(true)))]
#[command(after_help = "Examples:
  toolform check tools.json
  toolform check tools.json --target all
  toolform check tools.json --as-is --target anthropic --target gemini
  toolform check --deny warnings --allow missing-description:ping -- python3 server.py
  toolform check --config .vscode/mcp.json --target openai-responses
  toolform check --explain map-type")]
pub(crate) struct Args {
    /// Files of tools in MCP's form or any provider's, or bare schemas; - for standard input
    #[arg(value_name = "TOOLS", required_unless_present_any = ["server", "config", "explain"])]
    paths: Vec<PathBuf>,
    /// A provider and mode to check against, or all; the main ones by default
    #[arg(short, long, value_name = "T", group = "targets", value_delimiter = ',', value_parser = Target::group)]
    target: Vec<&'static [Target]>,
    /// A target of your own, in TOML, which may extend a built-in one
    #[arg(long, value_name = "FILE", group = "targets")]
    target_file: Vec<PathBuf>,
    /// Fail on what the provider is known to refuse if it is sent unchanged; needs a target
    #[arg(long, requires = "targets", conflicts_with_all = ["hide", "unroll", "strict_first"])]
    as_is: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show every finding in full, however many there are of its rule
    #[arg(short, long)]
    verbose: bool,
    /// Fail on warnings too
    #[arg(long, value_enum, value_name = "LEVEL")]
    deny: Option<Deny>,
    /// Silence a rule, for all tools or for one
    #[arg(long, value_name = "RULE[:TOOL]")]
    allow: Vec<Allow>,
    /// Explain a rule, with an example; without a name, list the rules
    #[arg(long, value_name = "RULE", exclusive = true)]
    explain: Option<Option<Rule>>,
    /// An MCP client's configuration, whose servers are started or reached, and checked together
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    server: ServerOptions,
    #[command(flatten)]
    subset: Subset,
    #[command(flatten)]
    declaring: Declaring,
    #[command(flatten)]
    hide: Hide,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    /// A table, and findings with their places underlined
    #[default]
    Full,
    /// One line for each error and warning, and with --verbose for each note
    Concise,
    /// One JSON document
    Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Deny {
    Warnings,
}

/// A file, or a server's list, with what was found in it.
#[derive(Debug, Serialize)]
struct Checked {
    #[serde(rename = "file", serialize_with = "by_name")]
    source: Source,
    #[serde(flatten)]
    report: Report,
}

/// A file, or a server's list, that could not be checked.
#[derive(Debug, Serialize)]
struct Unreadable {
    file: String,
    #[serde(serialize_with = "without_colour")]
    error: anyhow::Error,
}

fn without_colour<S: serde::Serializer>(
    error: &anyhow::Error,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&anstream::adapter::strip_str(&format!("{error:#}")))
}

fn by_name<S: serde::Serializer>(source: &Source, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&source.name)
}

#[derive(Serialize)]
struct JsonReport<'a> {
    as_is: bool,
    targets: &'a [&'a str],
    files: &'a [Checked],
    unreadable: &'a [Unreadable],
    summary: &'a Summary,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    if let Some(rule) = args.explain {
        explain::write(&mut io::stdout().lock(), rule)?;
        return Ok(Status::Fine);
    }
    args.server.validate()?;
    if args.paths.iter().chain(&args.config).filter(|path| input::is_stdin(path)).count() > 1 {
        bail!("standard input can be read only once");
    }
    let check = Check::new(args.targets()?).as_is(args.as_is);
    let (mut files, unreadable) = args.check_each(&check)?;
    if files.iter().all(|file| file.report.tools.is_empty()) {
        bail!("the options leave no tools to check");
    }
    let allowed = allow::apply(&args.allow, &mut files);
    let summary = Summary::of(&files, unreadable.len(), allowed);

    let targets: Vec<&str> = check.targets().iter().map(Target::name).collect();
    match args.print(&files, &unreadable, &targets, &summary) {
        // With `check | head`, the exit status must still say what the check found.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        printed => printed?,
    }
    let denied = if args.deny == Some(Deny::Warnings) { summary.warnings } else { 0 };
    Ok(Status::of(summary.errors + denied == 0))
}

impl Args {
    fn targets(&self) -> Result<Vec<Target>> {
        let mut targets = self.target.concat();
        for path in &self.target_file {
            let own = options::read_target(path)?;
            if targets.iter().any(|other| other.name() == own.name() && *other != own) {
                bail!("two targets are named {own}; change `name` in {}", path.display());
            }
            targets.push(own);
        }
        Ok(if targets.is_empty() { Target::MAIN.to_vec() } else { targets })
    }

    /// A file that cannot be read fails the check, but does not keep the others from it.
    fn check_each(&self, check: &Check) -> Result<(Vec<Checked>, Vec<Unreadable>)> {
        let sources: Vec<_> = self.paths.iter().map(|path| Source::read(path)).collect();
        let mut parsed: Vec<_> =
            sources.into_par_iter().map(|source| parse(source?, ToolsFile::parse_as)).collect();
        if self.server.is_given() {
            parsed.push(
                self.server
                    .list_tools()
                    .and_then(|list| parse(list, |text, _| ToolsFile::parse_mcp(text))),
            );
        }
        let servers = self.config.as_ref().map(|path| Servers::list(path, self.server.timeout));
        let servers = servers.transpose()?.unwrap_or_default();
        // A name in the options must be in some file, and need not be in each.
        let options = SetOptions::new(&self.subset, &self.declaring, &(&self.hide).into())?;
        let sets = parsed.iter().flatten().map(|(_, file)| Toolset::from_file(file));
        if let Some(all) = sets.chain(servers.tools()).reduce(Toolset::join) {
            options.apply(all)?;
        }
        let (configured, failed) = servers.check(check, &options)?;
        let check = |(source, file): (Source, ToolsFile)| {
            let tools = options.apply_known(Toolset::from_file(&file))?;
            Ok(Checked { source, report: check.parsed_file(&file, &tools) })
        };
        let results: Vec<Result<Checked>> =
            parsed.into_par_iter().map(|parsed| check(parsed?)).collect();
        let names = self.paths.iter().map(|path| input::display_name(path));
        let (mut files, mut unreadable) = (Vec::new(), Vec::new());
        for (result, file) in results.into_iter().zip(names.chain([SERVER.to_owned()])) {
            match result {
                Ok(checked) => files.push(checked),
                Err(error) => unreadable.push(Unreadable { file, error }),
            }
        }
        files.extend(configured);
        unreadable.extend(failed);
        // With nothing to report on, the last error ends the command.
        let fatal = if files.is_empty() { unreadable.pop() } else { None };
        for Unreadable { error, .. } in &unreadable {
            diagnostic::fatal(error);
        }
        fatal.map_or(Ok((files, unreadable)), |fatal| Err(fatal.error))
    }

    fn print(
        &self,
        files: &[Checked],
        unreadable: &[Unreadable],
        targets: &[&str],
        summary: &Summary,
    ) -> io::Result<()> {
        if self.format == Format::Json {
            let report = JsonReport { as_is: self.as_is, targets, files, unreadable, summary };
            return writeln!(
                io::stdout(),
                "{}",
                diagnostic::escape_lines(&serde_json::to_string_pretty(&report)?)
            );
        }
        let out = &mut BufWriter::new(anstream::stdout().lock());
        if self.format == Format::Full {
            table::write(out, files, targets, self.as_is)?;
            if self.target.is_empty() && self.target_file.is_empty() {
                table::write_unchecked(out)?;
            }
            findings::write_full(out, files, targets, self.verbose)?;
        } else {
            findings::write_concise(out, files, targets, self.verbose)?;
        }
        summary.write(out, self.as_is, targets.len())?;
        out.flush()
    }
}

fn parse(
    source: Source,
    read: fn(&str, Syntax) -> Result<ToolsFile, FileError>,
) -> Result<(Source, ToolsFile)> {
    let file =
        read(&source.text, source.syntax()).map_err(|error| source.error_with_excerpt(error))?;
    file.require_tools().map_err(|error| anyhow!("{}: {}", source.name, error.message))?;
    Ok((source, file))
}
