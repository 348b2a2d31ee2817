//! `toolform targets`

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use toolform::Target;
use toolform::target::{Fact, NameRule, Section};

use crate::{Status, options, output};

/// List the targets, or show one's keywords, limits and sources
///
/// Rules that were not seen live come from providers' documents and SDKs and from recorded traffic.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  toolform targets anthropic-strict")]
pub(crate) struct Args {
    /// The target to show
    #[arg(value_name = "T", conflicts_with = "target_file")]
    target: Option<Target>,
    /// Show a target of your own, with all that it inherits
    #[arg(long, value_name = "FILE")]
    target_file: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let own = args.target_file.as_deref().map(options::read_target).transpose()?;
    let out = &mut io::stdout().lock();
    match own.as_ref().or(args.target.as_ref()) {
        Some(target) if args.json => output::document(target.dialect())?,
        Some(target) => show(target, out)?,
        None if args.json => {
            output::document(&Vec::from_iter(Target::ALL.iter().map(Target::dialect)))?
        }
        None => {
            for target in Target::ALL {
                let dialect = target.dialect();
                let evidence = if dialect.was_seen_live() { "seen live" } else { "not seen live" };
                writeln!(out, "{target:25}{evidence:15}{}", dialect.description())?;
            }
        }
    }
    Ok(Status::Fine)
}

fn show(target: &Target, out: &mut impl Write) -> io::Result<()> {
    let dialect = target.dialect();
    writeln!(out, "{target}: {}\nWire format: {}", dialect.description(), target.wire())?;
    writeln!(out, "Server: {}", dialect.server())?;
    if let Some(plain) = dialect.fallback() {
        writeln!(out, "A tool that does not fit strict mode is declared as for {plain}.")?;
    }
    writeln!(out, "What is not listed is accepted. toolform treats what is doubtful as refused.")?;

    let rules = [("tools", dialect.tool_names()), ("properties", dialect.property_names())];
    let names = rules.into_iter().filter_map(|(of, rule)| Some(name_rule(of, rule?)));
    section(out, "Names", names.collect())?;
    for table in Section::ALL {
        let mut facts = dialect.section(*table);
        facts.sort_by_key(|(name, fact)| (*name == "*", fact.value));
        let rows = facts.into_iter().map(|(name, fact)| row(name, fact, ""));
        section(out, &table.meaning().replace('`', ""), rows.collect())?;
    }
    let features = dialect.features().map(|(of, fact)| row(of.key(), fact, of.meaning()));
    section(out, "Features", features.collect())?;
    let limits = dialect.limits().map(|(of, fact)| row(of.key(), fact, of.meaning()));
    section(out, "Limits", limits.collect())?;
    let capabilities = dialect.capabilities().map(|(of, fact)| row(of.key(), fact, of.meaning()));
    section(out, "Capabilities", capabilities.collect())?;
    section(out, "Messages", dialect.messages().map(|(key, fact)| row(key, &fact, "")).collect())?;
    let reasons = dialect.stop_reasons().map(|(word, fact)| row(word, &fact, ""));
    section(out, "Stop reasons", reasons.collect())?;
    let sources = dialect.sources().map(|(key, source)| {
        let url = source.url.as_ref().map(|url| format!("\n{:42}{url}", "")).unwrap_or_default();
        format!("{key:28}{:12}{}{url}", source.date, source.title)
    });
    section(out, "Sources", sources.collect())?;
    let live = dialect.sources().filter(|(_, source)| source.live);
    let live = Vec::from_iter(live.map(|(key, _)| format!("[{key}]")));
    let rest = if live.is_empty() {
        "These rules".to_owned()
    } else {
        format!("The rules that cite {} were seen live. Any others", live.join(" or "))
    };
    writeln!(out, "\n{rest} come from documents, SDKs and recorded traffic, not from live calls.")
}

fn section(out: &mut impl Write, title: &str, rows: Vec<String>) -> io::Result<()> {
    if !rows.is_empty() {
        writeln!(out, "\n{title}")?;
    }
    rows.iter().try_for_each(|row| writeln!(out, "  {}", row.trim_end()))
}

fn row(name: &str, fact: &Fact<impl Display>, meaning: &str) -> String {
    let name = if name == "*" { "(any other)" } else { name };
    let evidence = evidence(fact.doubtful, fact.source.as_deref(), fact.note.as_deref());
    let remarks = format!("{meaning} {evidence}");
    format!("{name:28}{:11} {}", fact.value.to_string(), remarks.trim_start())
}

fn name_rule(of: &str, rule: &NameRule) -> String {
    let parts = [
        rule.characters.as_ref().map(|characters| format!("[{characters}]")),
        rule.first.as_ref().map(|first| format!("first [{first}]")),
        rule.length.map(|length| format!("up to {length} characters")),
        (!rule.reserved.is_empty()).then(|| format!("not {}", rule.reserved.join(" "))),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    let evidence = evidence(rule.doubtful, rule.source.as_deref(), rule.note.as_deref());
    format!("{of:28}{} {evidence}", parts.join(", "))
}

fn evidence(is_doubtful: bool, source: Option<&str>, note: Option<&str>) -> String {
    let parts = [
        is_doubtful.then(|| "(doubtful)".to_owned()),
        source.map(|source| format!("[{source}]")),
        note.map(str::to_owned),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
