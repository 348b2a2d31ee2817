//! `toolform probe`

mod endpoint;
mod file;
mod report;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use toolform::probe::{Outcome, Probe, ProbeError};

use self::endpoint::{Endpoint, EndpointOptions};
use self::file::TargetFile;
use self::report::{Progress, Report};
use crate::Status;
use crate::diagnostic::{count, say};
use crate::options::TargetOption;

/// Try a target's rules on a live server, and write a target file of what differs
///
/// It sends one small request for each keyword, format, feature, name rule and cheap limit. They may
/// cost money, so it says how many and asks first.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  toolform probe --target llama-cpp --url http://127.0.0.1:8080 --model local
  toolform probe --target llama-cpp --list
  toolform probe -t anthropic-strict --url https://api.anthropic.com --model MODEL --key-env ANTHROPIC_API_KEY

Exit status: 0 the server agrees wherever it decided; 1 it disagrees; 2 the probe could not run, was cut short, or decided nothing.")]
pub(crate) struct Args {
    #[command(flatten)]
    target: TargetOption,
    /// The model to ask
    #[arg(long, value_name = "M", required_unless_present = "list")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Option<String>,
    #[command(flatten)]
    endpoint: EndpointOptions,
    /// Try only this rule or table, such as keywords.minimum or limits, and what it depends on
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    only: Vec<String>,
    /// The most tokens in one answer, thinking included
    #[arg(long, value_name = "N", default_value_t = Probe::MAX_TOKENS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: u32,
    /// Where to write the target file [default: T-probed.toml]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// Send the requests without asking
    #[arg(short, long)]
    yes: bool,
    /// Print the names of the rules that would be tried, and send nothing
    #[arg(long, conflicts_with = "yes")]
    list: bool,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let (target, base) = args.target.load_with_text()?;
    // Only `--list` goes without a model, and the rules do not depend on it.
    let model = args.model.as_deref().unwrap_or_default();
    let mut probe = Probe::new(&target, model)?.max_tokens(args.max_tokens);
    if !args.only.is_empty() {
        probe = probe.only(&args.only).map_err(|error| anyhow!("{error}; --list names them"))?;
    }
    if args.list {
        probe.rules().try_for_each(|rule| writeln!(io::stdout(), "{rule}"))?;
        return Ok(Status::Fine);
    }
    let endpoint = Endpoint::new(&args.endpoint, &probe)?;
    let server = format!("{} at {}", endpoint.quote(model), endpoint.origin());
    let mut file = TargetFile::new(&target, base, &server, args.output.as_deref(), args.force)?;

    let requests = probe.requests();
    say(format_args!(
        "This tries {} on {server}, {}.\n\
        It makes about {} requests, and at most {}: a control request follows each that fails, and a refusal may be tried again.\n\
        They may cost money. Each answer may take up to {} tokens.",
        count(probe.rules().len(), "rule"),
        endpoint.credentials(),
        requests.start(),
        requests.end(),
        args.max_tokens,
    ));
    if !args.yes {
        confirm()?;
    }

    let failed = |error: ProbeError| anyhow!("{}", endpoint.quote(&error.to_string()));
    let mut run = probe.start(|body| endpoint.send(body)).map_err(failed)?;
    let progress = Progress::new(probe.rules().len());
    // The file is saved whenever it changes, so that an interruption loses nothing.
    let ended = loop {
        if let Err(error) = file.save(&run.amendments()) {
            break Err(error);
        }
        match run.step() {
            Ok(Some(_)) => progress.show(run.findings()),
            Ok(None) => break Ok(()),
            Err(error) => break Err(failed(error).context("the probe was cut short")),
        }
    };
    progress.finish();

    let findings = run.findings();
    let status = Status::of(!findings.iter().any(|finding| finding.is_disagreement()));
    let report =
        Report { findings, planned: probe.rules().len(), endpoint: &endpoint, file: &file };
    let printed = write!(io::stdout(), "{report}");
    ended?;
    let is_open = |it: &Outcome| matches!(it, Outcome::Undecided(_) | Outcome::Skipped(_));
    if findings.iter().all(|finding| is_open(finding.outcome())) {
        bail!("no rule was decided");
    }
    printed.map_err(crate::output::at_status(status))?;
    Ok(status)
}

fn confirm() -> Result<()> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        bail!("nothing was sent, since there is no terminal to ask on; add --yes to go ahead");
    }
    write!(io::stderr(), "Go ahead? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        bail!("nothing was sent");
    }
    Ok(())
}
