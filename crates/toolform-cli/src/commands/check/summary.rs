//! The totals, and the last lines of a report.

use std::io::{self, Write};

use serde::Serialize;
use toolform::Severity;
use toolform::check::{Outcome, Verdict};

use super::Checked;
use crate::diagnostic::count;

#[derive(Debug, Serialize)]
pub(super) struct Summary {
    tools: usize,
    /// Tools that some target takes only through toolform.
    need_toolform: usize,
    /// Tools that some target refuses as they are, or cannot be given at all.
    failing: usize,
    /// A file that cannot be read counts as one.
    pub(super) errors: usize,
    pub(super) warnings: usize,
    notes: usize,
    allowed: usize,
}

impl Summary {
    pub(super) fn of(files: &[Checked], unreadable: usize, allowed: usize) -> Self {
        let tools = || files.iter().flat_map(|file| &file.report.tools);
        let with = |test: fn(&Outcome) -> bool| {
            tools().filter(|tool| tool.outcomes.iter().any(test)).count()
        };
        let findings = |severity: Severity| {
            (files.iter().flat_map(|file| file.report.findings()))
                .filter(|finding| finding.note.severity == severity)
                .count()
        };
        Self {
            tools: tools().count(),
            need_toolform: with(|outcome| outcome.needs_toolform),
            failing: with(|outcome| outcome.verdict >= Verdict::Refused),
            errors: findings(Severity::Error) + unreadable,
            warnings: findings(Severity::Warning),
            notes: findings(Severity::Info),
            allowed,
        }
    }

    pub(super) fn write(
        &self,
        out: &mut impl Write,
        as_is: bool,
        targets: usize,
    ) -> io::Result<()> {
        let (errors, warnings) = (count(self.errors, "error"), count(self.warnings, "warning"));
        write!(out, "Found {errors}, {warnings} and {}", count(self.notes, "note"))?;
        if self.allowed > 0 {
            write!(out, " ({} more allowed)", self.allowed)?;
        }
        writeln!(out, ".")?;

        let of_all = |number: usize| format!("{number} of {}", count(self.tools, "tool"));
        if as_is {
            return writeln!(out, "{} would be refused as written.", of_all(self.failing));
        }
        if self.failing > 0 {
            writeln!(out, "{} cannot be used.", of_all(self.failing))?;
        }
        let verb = if self.need_toolform == 1 || self.tools == 1 { "works" } else { "work" };
        let scope =
            if targets > 1 && self.need_toolform > 0 { ", on one target or more" } else { "" };
        writeln!(out, "{} {verb} only through toolform{scope}.", of_all(self.need_toolform))
    }
}
