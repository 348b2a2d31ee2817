//! Messages for a person, with the place in their file underlined.

use std::fmt;
use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use toolform::json_file::{TextPosition, strip_bom};
use toolform::{Note, Severity, escape_controls};

use crate::input::Source;

/// Of a line longer than this, as in a minified file, only the surroundings of the place are shown.
const LONGEST_LINE: usize = 400;
/// The bytes shown before a place in such a line, and from it on.
const SURROUNDINGS: (usize, usize) = (24, 56);

#[derive(Debug)]
pub(crate) struct Diagnostic {
    severity: Severity,
    rule: Option<&'static str>,
    title: String,
    place: Option<Excerpt>,
    footers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
struct Excerpt {
    file: String,
    line: usize,
    column: usize,
    text: String,
    is_whole_line: bool,
    /// Whether only the place is given, and none of the text.
    is_withheld: bool,
    underlined: Range<usize>,
}

impl Excerpt {
    /// Looks no further than [`LONGEST_LINE`] from `span`, so that many places cost little.
    fn new(source: &Source, span: Range<usize>) -> Self {
        let TextPosition { line, column, .. } = source.position(span.start);
        if source.may_hold_secrets() {
            let (file, text, underlined) = (source.name.clone(), String::new(), 0..0);
            return Self {
                file,
                line,
                column,
                text,
                is_whole_line: false,
                is_withheld: true,
                underlined,
            };
        }
        let (before, after) =
            source.text.split_at_checked(span.start).unwrap_or((&source.text, ""));
        let within = |(back, ahead): (usize, usize)| {
            let before = &before[before.floor_char_boundary(before.len().saturating_sub(back))..];
            let head = before.rsplit(['\n', '\r']).next().unwrap_or_default();
            let tail = after[..after.ceil_char_boundary(ahead)]
                .split(['\n', '\r'])
                .next()
                .unwrap_or_default();
            (strip_bom(head), tail)
        };
        let (head, tail) = within((2 * LONGEST_LINE, 2 * LONGEST_LINE));
        let is_whole_line = head.len() + tail.len() <= LONGEST_LINE;
        let (head, tail) = if is_whole_line { (head, tail) } else { within(SURROUNDINGS) };
        let (marked, rest) = tail.split_at(tail.floor_char_boundary(span.len()));
        let [head, marked, rest] = [head, marked, rest].map(escape_controls);
        Self {
            file: escape_controls(&source.name).into_owned(),
            line,
            column,
            is_whole_line,
            is_withheld: false,
            underlined: head.len()..head.len() + marked.len(),
            text: [head, marked, rest].concat(),
        }
    }
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, title: impl Into<String>) -> Self {
        Self { severity, rule: None, title: title.into(), place: None, footers: Vec::new() }
    }

    pub(crate) fn error(title: impl Into<String>) -> Self {
        Self::new(Severity::Error, title)
    }

    pub(crate) fn of_note(note: &Note, title: impl Into<String>) -> Self {
        Self { rule: Some(note.rule.name()), ..Self::new(note.severity, title) }
    }

    /// Puts `label` where a rule's name would be.
    pub(crate) fn labelled(self, label: &'static str) -> Self {
        Self { rule: Some(label), ..self }
    }

    /// Underlines `span`, as far as its first line goes.
    pub(crate) fn at(self, source: &Source, span: Range<usize>) -> Self {
        Self { place: Some(Excerpt::new(source, span)), ..self }
    }

    /// Adds a line such as `= help: ...`.
    pub(crate) fn footer(mut self, label: &'static str, text: impl Into<String>) -> Self {
        self.footers.push((label, text.into()));
        self
    }

    /// Writes to standard error, in colour if that is a terminal which wants it.
    pub(crate) fn emit(&self) {
        say(self);
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
        };
        let title = level.clone().primary_title(escape_lines(&self.title));
        let mut group = Group::with_title(match self.rule {
            Some(rule) => title.id(rule),
            None => title,
        });
        let mut groups = Vec::new();
        if let Some(place) = self.place.as_ref().filter(|place| place.is_withheld) {
            group =
                group.element(Origin::path(&place.file).line(place.line).char_column(place.column));
        } else if let Some(place) = &self.place {
            let mut snippet = Snippet::source(&place.text)
                .line_start(place.line)
                .annotation(AnnotationKind::Primary.span(place.underlined.clone()));
            if place.is_whole_line {
                snippet = snippet.path(&place.file);
            } else {
                // A snippet would give the column within the excerpt.
                let origin = Origin::path(&place.file).line(place.line).char_column(place.column);
                groups.push(group.element(origin));
                group = Group::with_level(level);
            }
            group = group.element(snippet);
        }
        let footers = (self.footers.iter())
            .map(|(label, text)| Level::NOTE.with_name(*label).message(escape_lines(text)));
        groups.push(group.elements(footers));
        f.write_str(&Renderer::styled().term_width(100).render(&groups))
    }
}

impl std::error::Error for Diagnostic {}

/// Writes a line to standard error. If even that fails, there is nobody left to tell.
pub(crate) fn say(message: impl fmt::Display) {
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// Reports why a command could not run.
pub(crate) fn fatal(error: &anyhow::Error) {
    match error.downcast_ref::<Diagnostic>() {
        Some(diagnostic) => diagnostic.emit(),
        None => Diagnostic::error(format!("{error:#}")).emit(),
    }
}

/// Someone else's lines, with nothing in them that a terminal would act on.
pub(crate) fn escape_lines(text: &str) -> String {
    Vec::from_iter(text.lines().map(escape_controls)).join("\n")
}

/// `1 tool`, `2 tools`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
