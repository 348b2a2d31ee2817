//! The table of tools against targets.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use toolform::check::{Outcome, ToolReport, Verdict};
use toolform::{Target, escape_controls};
use unicode_width::UnicodeWidthStr;

use super::Checked;
use super::findings::wrapping;

/// With more targets than this, a cell is one character, and the targets' names stand above the table.
const SPELT_OUT: usize = 2;
/// What the tables of the main targets fit in.
const TERMINAL_WIDTH: usize = 80;
/// Longer names lose their middle, so that a row does.
const WIDEST_NAME: usize = 36;
/// The space between columns.
const GAP: usize = 2;
const BOLD: Style = Style::new().bold();

pub(super) fn write(
    out: &mut impl Write,
    files: &[Checked],
    targets: &[&str],
    as_is: bool,
) -> io::Result<()> {
    let verdicts = if as_is {
        [Verdict::AsWritten, Verdict::Doubtful, Verdict::Refused, Verdict::Unusable]
    } else {
        [Verdict::AsWritten, Verdict::Rewritten, Verdict::LosesStrict, Verdict::Unusable]
    };
    if targets.len() <= SPELT_OUT {
        for file in files {
            let columns = targets.iter().flat_map(|target| [*target, "bytes"]);
            let mut rows = vec![heading(&file.source.name, columns)];
            rows.extend(file.report.tools.iter().map(in_words));
            grid(out, &rows)?;
        }
    } else {
        matrix(out, files, targets)?;
        let legend = verdicts.map(|verdict| format!("{} {verdict}", painted_sign(verdict)));
        writeln!(out, "{}\n", legend.join("   "))?;
    }
    totals(out, files, targets, verdicts, as_is)
}

/// Names the built-in targets that a check of the main ones leaves out.
pub(super) fn write_unchecked(out: &mut impl Write) -> io::Result<()> {
    let others = Target::ALL.iter().filter(|target| !Target::MAIN.contains(target));
    let names = Vec::from_iter(others.map(Target::name)).join(", ");
    let hint = format!("`--target all` also checks {names}.");
    writeln!(out, "{}\n", textwrap::fill(&hint, wrapping(TERMINAL_WIDTH)))
}

/// A sign for each tool and target. A line leads from each target's name down to its column.
fn matrix(out: &mut impl Write, files: &[Checked], targets: &[&str]) -> io::Result<()> {
    let tools = || files.iter().flat_map(|file| &file.report.tools);
    let file_names = files.iter().map(|file| abridged(&file.source.name));
    let names = tools().map(|tool| name(tool).text).chain(file_names);
    let indent = names.map(|name| name.width()).max().unwrap_or(0) + GAP;
    let widths = tools().map(|tool| sizes(&tool.outcomes).text.len());
    let bytes = widths.fold("bytes".len(), usize::max) + GAP;

    for (column, target) in targets.iter().enumerate() {
        let (lines, target) = ("| ".repeat(column), escape_controls(target));
        writeln!(out, "{:indent$}{lines}{BOLD}{target}{BOLD:#}", "")?;
    }
    let lines = vec!["|"; targets.len()].join(" ");
    let padded = |name: String| format!("{name}{:1$}", "", indent - name.width());
    for file in files {
        let name_of_file = padded(abridged(&file.source.name));
        writeln!(out, "{BOLD}{name_of_file}{BOLD:#}{lines}{BOLD}{:>bytes$}{BOLD:#}", "bytes")?;
        for tool in &file.report.tools {
            let signs = Vec::from_iter(tool.outcomes.iter().map(|it| painted_sign(it.verdict)));
            let (name, sizes) = (padded(name(tool).text), sizes(&tool.outcomes).text);
            writeln!(out, "{name}{}{sizes:>bytes$}", signs.join(" "))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// A row for each target.
fn totals(
    out: &mut impl Write,
    files: &[Checked],
    targets: &[&str],
    verdicts: [Verdict; 4],
    as_is: bool,
) -> io::Result<()> {
    let headings = verdicts.map(|verdict| match verdict {
        Verdict::LosesStrict => "not strict".to_owned(),
        other => other.to_string(),
    });
    let further = (!as_is).then_some("need toolform").into_iter().chain(["bytes"]);
    let headings = Vec::from_iter(headings.iter().map(String::as_str).chain(further));
    let mut totals = vec![heading("target", headings.iter())];
    for (column, target) in targets.iter().enumerate() {
        let outcomes =
            || files.iter().flat_map(|file| &file.report.tools).map(|tool| &tool.outcomes[column]);
        let mut row = vec![Cell::plain(escape_controls(target))];
        for verdict in verdicts {
            let tools = outcomes().filter(|outcome| outcome.verdict == verdict).count();
            row.push(Cell::count(tools, sign(verdict).1));
        }
        if !as_is {
            let tools = outcomes().filter(|outcome| outcome.needs_toolform).count();
            row.push(Cell::count(tools, Style::new()));
        }
        row.push(Cell::plain(outcomes().filter_map(|outcome| outcome.bytes).sum::<usize>()));
        totals.push(row);
    }
    if widths(&totals).iter().map(|width| width + GAP).sum::<usize>() - GAP > TERMINAL_WIDTH {
        let (above, below): (Vec<_>, Vec<_>) =
            headings.iter().map(|text| text.split_once(' ').unwrap_or(("", text))).unzip();
        let folded = [heading("", above.iter()), heading("target", below.iter())];
        totals.splice(..1, folded);
    }
    grid(out, &totals)
}

struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    fn count(tools: usize, style: Style) -> Self {
        if tools == 0 { Self::plain("-") } else { Self { text: tools.to_string(), style } }
    }

    fn plain(text: impl ToString) -> Self {
        Self { text: text.to_string(), style: Style::new() }
    }
}

fn sign(verdict: Verdict) -> (char, Style) {
    let (sign, colour) = match verdict {
        Verdict::AsWritten => ('.', AnsiColor::Green),
        Verdict::Rewritten => ('r', AnsiColor::Cyan),
        Verdict::LosesStrict => ('S', AnsiColor::Yellow),
        Verdict::Doubtful => ('?', AnsiColor::Yellow),
        Verdict::Refused => ('R', AnsiColor::Red),
        Verdict::Unusable => ('X', AnsiColor::Red),
    };
    (sign, colour.on_default())
}

fn painted_sign(verdict: Verdict) -> String {
    let (sign, style) = sign(verdict);
    format!("{style}{sign}{style:#}")
}

fn heading(first: &str, others: impl Iterator<Item: AsRef<str>>) -> Vec<Cell> {
    let texts = std::iter::once(abridged(first))
        .chain(others.map(|text| escape_controls(text.as_ref()).into_owned()));
    texts.map(|text| Cell { text, style: BOLD }).collect()
}

fn name(tool: &ToolReport) -> Cell {
    Cell::plain(if tool.name.is_empty() { "(no name)".to_owned() } else { abridged(&tool.name) })
}

pub(crate) fn abridged(name: &str) -> String {
    let characters: Vec<char> = escape_controls(name).chars().collect();
    if characters.len() <= WIDEST_NAME {
        return characters.into_iter().collect();
    }
    let (head, tail) =
        (&characters[..WIDEST_NAME / 2 - 1], &characters[characters.len() - WIDEST_NAME / 2..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

fn in_words(tool: &ToolReport) -> Vec<Cell> {
    let cells = |outcome: &Outcome| {
        let verdict = Cell { text: outcome.verdict.to_string(), style: sign(outcome.verdict).1 };
        [verdict, sizes(std::slice::from_ref(outcome))]
    };
    std::iter::once(name(tool)).chain(tool.outcomes.iter().flat_map(cells)).collect()
}

/// From the smallest declaration to the largest.
fn sizes(outcomes: &[Outcome]) -> Cell {
    let sizes = || outcomes.iter().filter_map(|outcome| outcome.bytes);
    Cell::plain(match sizes().min().zip(sizes().max()) {
        Some((least, most)) if least < most => format!("{least}-{most}"),
        Some((_, only)) => only.to_string(),
        None => "-".to_owned(),
    })
}

fn widths(rows: &[Vec<Cell>]) -> Vec<usize> {
    let width = |column: usize| rows.iter().map(|row| row[column].text.width()).max().unwrap_or(0);
    (0..rows.first().map_or(0, Vec::len)).map(width).collect()
}

/// The first column is set to the left and the others to the right. An empty line follows.
fn grid(out: &mut impl Write, rows: &[Vec<Cell>]) -> io::Result<()> {
    let widths = widths(rows);
    for row in rows {
        let filled = row.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1);
        for (column, (Cell { text, style }, width)) in row[..filled].iter().zip(&widths).enumerate()
        {
            let padding = width - text.width();
            let (before, after) = if column == 0 { (0, padding) } else { (padding + GAP, 0) };
            write!(out, "{:before$}{style}{text}{style:#}{:after$}", "", "")?;
        }
        writeln!(out)?;
    }
    writeln!(out)
}
