//! Finds each finding's place in a file, in time that grows with the file and not with its square.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::value::RawValue;

use super::{Finding, Place, Report};
use crate::json::child_pointer;
use crate::note::{Note, Rule};
use crate::tool::{FileEntry, ToolsFile};

/// Also puts each tool's findings into the order of the file.
pub(super) fn locate(report: &mut Report, text: &str, entries: &[FileEntry<'_>]) {
    let mut cursor = Cursor {
        offset: text.len() - text.trim_start_matches('\u{feff}').len(),
        line: 1,
        column: 1,
    };
    let mut outline = Outline { text, whole: ToolsFile::span(text, ""), children: HashMap::new() };
    for (tool, entry) in report.tools.iter_mut().zip(entries) {
        let mut found: Vec<(Range<usize>, Finding)> = tool
            .findings
            .drain(..)
            .map(|finding| (outline.place(entry, &finding.note), finding))
            .collect();
        found.sort_by_key(|(span, _)| span.start);
        tool.findings.extend(found.into_iter().map(|(span, finding)| {
            cursor.advance(text, span.start);
            Finding {
                place: Some(Place { span, line: cursor.line, column: cursor.column }),
                ..finding
            }
        }));
    }
}

struct Cursor {
    offset: usize,
    line: usize,
    column: usize,
}

impl Cursor {
    fn advance(&mut self, text: &str, offset: usize) {
        for character in text.get(self.offset..offset).unwrap_or_default().chars() {
            (self.line, self.column) = match character {
                '\n' => (self.line + 1, 1),
                _ => (self.line, self.column + 1),
            };
        }
        self.offset = offset;
    }
}

/// A file's text, each container of which is parsed at most once.
struct Outline<'t> {
    text: &'t str,
    whole: Range<usize>,
    /// By the offset of their container.
    children: HashMap<usize, HashMap<String, &'t RawValue>>,
}

impl Outline<'_> {
    fn place(&mut self, entry: &FileEntry<'_>, note: &Note) -> Range<usize> {
        if entry.tool().is_err() {
            return entry.span(note);
        }
        let part = entry.pointer(note.part);
        match part.strip_suffix("/name").filter(|_| note.rule == Rule::LongDescription) {
            Some(tool) => self.span(&child_pointer(tool, "description")),
            None => self.span(&(part + &note.pointer)),
        }
    }

    /// The place that a pointer leads to, or the nearest one that exists.
    fn span(&mut self, pointer: &str) -> Range<usize> {
        let mut span = self.whole.clone();
        for step in pointer.split('/').skip(1).map(referencing::unescape_segment) {
            let container = &self.text[span.clone()];
            let children = self.children.entry(span.start).or_insert_with(|| children(container));
            let Some(child) = children.get(&*step).map(|child| child.get()) else { break };
            let start = child.as_ptr().addr() - self.text.as_ptr().addr();
            span = start..start + child.len();
        }
        key_before(&self.text[..span.start]).unwrap_or(span.start)..span.end
    }
}

fn children(container: &str) -> HashMap<String, &RawValue> {
    serde_json::from_str(container).unwrap_or_else(|_| {
        let items: Vec<&RawValue> = serde_json::from_str(container).unwrap_or_default();
        items.into_iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
    })
}

/// Where the key begins, if `before` ends with one and its colon.
fn key_before(before: &str) -> Option<usize> {
    let inside = before.trim_end().strip_suffix(':')?.trim_end().strip_suffix('"')?;
    inside.rmatch_indices('"').map(|(at, _)| at).find(|at| !inside[..*at].ends_with('\\'))
}
