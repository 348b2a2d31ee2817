//! Messages for a person, with the place in their file underlined.

use std::fmt;
use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use toolform::{Note, Severity};

use crate::input::Source;

/// A line longer than this is of no use to show, as in a minified file.
const LONGEST_LINE: usize = 2_000;

#[derive(Debug)]
pub(crate) struct Diagnostic {
    severity: Severity,
    rule: Option<&'static str>,
    title: String,
    place: Option<Place>,
    footers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
struct Place {
    file: String,
    line: usize,
    column: usize,
    /// The line, and the part of it to underline.
    excerpt: Option<(String, Range<usize>)>,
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

    /// Underlines `span`, as far as its first line goes.
    pub(crate) fn at(mut self, source: &Source, span: Range<usize>) -> Self {
        let (before, after) =
            source.text.split_at_checked(span.start).unwrap_or((&source.text, ""));
        let head = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        let tail = after.lines().next().unwrap_or_default();
        let underlined = head.len()..head.len() + span.len().min(tail.len());
        self.place = Some(Place {
            file: source.name.clone(),
            line: before.matches('\n').count() + 1,
            column: head.chars().count() + 1,
            excerpt: (head.len() + tail.len() <= LONGEST_LINE)
                .then(|| ([head, tail].concat(), underlined)),
        });
        self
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
        let title = level.primary_title(&self.title);
        let mut group = Group::with_title(match self.rule {
            Some(rule) => title.id(rule),
            None => title,
        });
        group = match &self.place {
            Some(Place { file, line, excerpt: Some((text, span)), .. }) => group.element(
                Snippet::source(text)
                    .path(file)
                    .line_start(*line)
                    .annotation(AnnotationKind::Primary.span(span.clone())),
            ),
            Some(Place { file, line, column, .. }) => {
                group.element(Origin::path(file).line(*line).char_column(*column))
            }
            None => group,
        };
        // Unlike a title, a footer is written as it is given, escape sequences and all.
        let inert = |text: &str| text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
        let footers = self
            .footers
            .iter()
            .map(|(label, text)| Level::NOTE.with_name(*label).message(inert(text)));
        f.write_str(&Renderer::styled().render(&[group.elements(footers)]))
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

/// `1 tool`, `2 tools`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
