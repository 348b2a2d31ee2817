//! The table of tools against targets.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use toolform::check::{Outcome, ToolReport, Verdict};
use toolform::escape_controls;
use unicode_width::UnicodeWidthStr;

use super::Checked;

/// With more targets than this, a cell is one character and a column's heading is a number.
const SPELT_OUT: usize = 2;
/// Longer names lose their middle, so that 15 targets fit in 100 columns.
const WIDEST_NAME: usize = 38;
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
    let is_spelt_out = targets.len() <= SPELT_OUT;
    let columns: Vec<String> = if is_spelt_out {
        targets.iter().flat_map(|target| [*target, "bytes"]).map(str::to_owned).collect()
    } else {
        (1..=targets.len()).map(|number| format!("{number:>2}")).chain(["bytes".into()]).collect()
    };
    for file in files {
        let mut rows = vec![heading(&file.source.name, columns.iter())];
        rows.extend(file.report.tools.iter().map(if is_spelt_out { in_words } else { in_signs }));
        grid(out, &rows, if is_spelt_out { 2 } else { 1 })?;
    }

    if !is_spelt_out {
        let legend = verdicts.map(|verdict| {
            let (sign, style) = sign(verdict);
            format!("{style}{sign}{style:#} {verdict}")
        });
        writeln!(out, "{}\n", legend.join("   "))?;
    }
    totals(out, files, targets, verdicts, as_is)
}

/// A row for each target, which is also the key to the numbered columns.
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
    let mut totals = vec![heading("target", headings.iter().map(String::as_str).chain(further))];
    for (column, target) in targets.iter().enumerate() {
        let outcomes =
            || files.iter().flat_map(|file| &file.report.tools).map(|tool| &tool.outcomes[column]);
        let number =
            if targets.len() > SPELT_OUT { format!("{:>2} ", column + 1) } else { String::new() };
        let mut row = vec![Cell::plain(number + &escape_controls(target))];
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
    grid(out, &totals, 2)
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

fn in_signs(tool: &ToolReport) -> Vec<Cell> {
    let signs = tool.outcomes.iter().map(|outcome| sign(outcome.verdict));
    let cells = signs.map(|(sign, style)| Cell { text: sign.to_string(), style });
    std::iter::once(name(tool)).chain(cells).chain([sizes(&tool.outcomes)]).collect()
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

/// The first column is set to the left and the others to the right. An empty line follows.
fn grid(out: &mut impl Write, rows: &[Vec<Cell>], gap: usize) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].text.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    for row in rows {
        for (column, (Cell { text, style }, width)) in row.iter().zip(&widths).enumerate() {
            let padding = width - text.width();
            let (before, after) = if column == 0 { (0, padding) } else { (padding + gap, 0) };
            write!(out, "{:before$}{style}{text}{style:#}{:after$}", "", "")?;
        }
        writeln!(out)?;
    }
    writeln!(out)
}
