//! Prints changes. Those that fail the command are shown in their file, and the others listed.

use std::collections::HashSet;
use std::io::{self, Write};

use toolform::check::Place;
use toolform::diff::{Change, Kind, Report, Site};
use toolform::{Part, Severity, escape_controls};

use crate::commands::check::abridged;
use crate::diagnostic::{Diagnostic, count};
use crate::input::Source;

/// The characters of an example that are shown without `--verbose`.
const LONGEST_EXAMPLE: usize = 400;

/// The old version's text, and the new one's.
type Sources<'a> = [&'a Source; 2];

fn severity(change: &Change) -> Severity {
    match change.kind {
        Kind::Breaking | Kind::Unknown => Severity::Error,
        Kind::Compatible if change.steers_model => Severity::Warning,
        Kind::Compatible => Severity::Info,
    }
}

fn place(site: &Option<Site>) -> Option<&Place> {
    site.as_ref()?.place.as_ref()
}

/// Where to show a change: in the new version, unless only the old one has it.
fn shown_at<'a>(change: &'a Change, [old, new]: Sources<'a>) -> Option<(&'a Source, &'a Place)> {
    place(&change.new).map(|place| (new, place)).or(place(&change.old).map(|place| (old, place)))
}

fn position(source: &Source, place: &Place) -> String {
    format!("{}:{}:{}", source.name, place.line, place.column)
}

pub(super) fn write_full(
    out: &mut impl Write,
    report: &Report,
    sources: Sources<'_>,
    is_verbose: bool,
) -> io::Result<()> {
    let (shown, listed): (Vec<_>, Vec<_>) =
        report.changes.iter().partition(|change| is_verbose || change.kind != Kind::Compatible);
    // Excerpts cost one pass over a file only if they are taken in its order.
    let mut shown = Vec::from_iter(shown.into_iter().enumerate());
    shown.sort_by_key(|(_, change)| shown_at(change, sources).map(|(_, place)| place.span.start));
    let diagnose = |(at, change)| (at, diagnostic(change, sources, is_verbose));
    let mut shown = Vec::from_iter(shown.into_iter().map(diagnose));
    shown.sort_by_key(|(at, _)| *at);
    for (_, diagnostic) in shown {
        writeln!(out, "{diagnostic}\n")?;
    }
    for (level, heading) in [
        (Severity::Warning, "Compatible, but a model may act otherwise:"),
        (Severity::Info, "Compatible:"),
    ] {
        let changes = Vec::from_iter(listed.iter().filter(|change| severity(change) == level));
        let width = changes.iter().map(|change| abridged(&change.tool).chars().count()).max();
        let Some(width) = width else { continue };
        writeln!(out, "{heading}")?;
        for change in changes {
            writeln!(
                out,
                "  {:width$}  {}",
                abridged(&change.tool),
                escape_controls(&change.message)
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn diagnostic(change: &Change, sources: Sources<'_>, is_verbose: bool) -> Diagnostic {
    let mut diagnostic =
        Diagnostic::new(severity(change), &change.message).labelled(change.kind.name());
    if let Some((source, place)) = shown_at(change, sources) {
        diagnostic = diagnostic.at(source, place.span.clone());
    }
    if !change.tool.is_empty() {
        diagnostic = diagnostic.footer("tool", abridged(&change.tool));
    }
    if let (Some(old), Some(_)) = (place(&change.old), place(&change.new)) {
        diagnostic = diagnostic.footer("before", position(sources[0], old));
    }
    if let Some(example) = &change.example {
        let mut text = example.to_string();
        if let Some((end, _)) = text.char_indices().nth(LONGEST_EXAMPLE).filter(|_| !is_verbose) {
            text.replace_range(end.., "… (see all of it with --verbose)");
        }
        let label = if change.part == Part::Output { "new result" } else { "refused now" };
        diagnostic = diagnostic.footer(label, text);
    }
    let help = match (change.kind, change.part) {
        (Kind::Unknown, Part::Input | Part::Output) => "compare the two versions yourself",
        (Kind::Breaking, Part::Input) => {
            "keep taking such calls, or give the new version a new name"
        }
        (Kind::Breaking, Part::Output) => {
            "callers who check results against the old schema refuse this one"
        }
        _ => return diagnostic,
    };
    diagnostic.footer("help", help)
}

/// As compilers do, so that an editor can jump to each.
pub(super) fn write_concise(
    out: &mut impl Write,
    report: &Report,
    sources: Sources<'_>,
) -> io::Result<()> {
    for change in &report.changes {
        let at = shown_at(change, sources).map(|(source, place)| position(source, place));
        let Change { tool, kind, message, .. } = change;
        let at = at.unwrap_or_else(|| sources[1].name.clone());
        let mut line = format!("{at}: {}[{kind}] {tool}: {message}", severity(change));
        if let Some(example) = &change.example {
            line += &format!("; example: {example}");
        }
        writeln!(out, "{}", escape_controls(&line))?;
    }
    Ok(())
}

pub(super) fn write_summary(out: &mut impl Write, report: &Report) -> io::Result<()> {
    if report.changes.is_empty() {
        return writeln!(out, "No changes.");
    }
    let [breaking, unknown, compatible] = [Kind::Breaking, Kind::Unknown, Kind::Compatible]
        .map(|kind| report.changes.iter().filter(|change| change.kind == kind).count());
    let tools: HashSet<_> = report.changes.iter().map(|change| &change.tool).collect();
    let (changes, tools) = (count(report.changes.len(), "change"), count(tools.len(), "tool"));
    writeln!(
        out,
        "Found {changes} in {tools}: {breaking} breaking, {unknown} unknown and {compatible} compatible."
    )
}
