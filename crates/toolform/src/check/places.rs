//! Finds each finding's place in a file, in time that grows with the file and not with its square.

use std::ops::Range;

use super::{Place, Report};
use crate::json::Outline;
use crate::note::{Note, Rule};
use crate::source::json_file::FileText;
use crate::source::{BuiltInTool, FileEntry, TextPosition};

/// Also puts each tool's findings into the order of the file.
pub(super) fn locate<'f>(
    report: &mut Report,
    file: &FileText,
    entries: impl Iterator<Item = &'f FileEntry>,
) {
    let (mut outline, mut position) = (Outline::new(file.json()), TextPosition::START);
    for (tool, entry) in report.tools.iter_mut().zip(entries) {
        let spanned = tool.findings.drain(..);
        let mut spanned: Vec<_> = spanned
            .map(|finding| (span(file, &mut outline, entry, &finding.note), finding))
            .collect();
        spanned.sort_by_key(|(span, _)| span.start);
        for (span, mut finding) in spanned {
            position = position.seek(file.text(), span.start);
            finding.place = Some(Place { span, line: position.line, column: position.column });
            tool.findings.push(finding);
        }
    }
}

pub(super) fn locate_built_in(report: &mut Report, file: &FileText, tools: &[BuiltInTool]) {
    let (mut outline, mut position) = (Outline::new(file.json()), TextPosition::START);
    for (report, tool) in report.built_in.iter_mut().zip(tools) {
        for finding in &mut report.findings {
            let span = file.locate(outline.span(&tool.pointer));
            position = position.seek(file.text(), span.start);
            finding.place = Some(Place { span, line: position.line, column: position.column });
        }
    }
}

fn span(
    file: &FileText,
    outline: &mut Outline<'_>,
    entry: &FileEntry,
    note: &Note,
) -> Range<usize> {
    if entry.tool().is_err() {
        return entry.span(note);
    }
    let span = match &entry.location().description {
        Some(description) if note.rule == Rule::LongDescription => outline.span(description),
        _ => outline.span(&[entry.pointer(note.part), &note.pointer].concat()),
    };
    with_key(file, span)
}

/// The bytes in the file of a value at `span` in its JSON, from its key on if it has one.
pub(crate) fn with_key(file: &FileText, span: Range<usize>) -> Range<usize> {
    file.locate(key_before(&file.json()[..span.start]).unwrap_or(span.start)..span.end)
}

/// Where the key begins, if `before` ends with one and its colon.
fn key_before(before: &str) -> Option<usize> {
    let inside = before.trim_end().strip_suffix(':')?.trim_end().strip_suffix('"')?;
    inside.rmatch_indices('"').map(|(at, _)| at).find(|at| !inside[..*at].ends_with('\\'))
}
