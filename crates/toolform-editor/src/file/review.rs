//! What the editor shows beside a tool: its mistakes, and what each provider makes of it.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::to_string_pretty;
use toolform::check::{Check, Finding, Outcome, ToolReport, Verdict};
use toolform::json_file::Outline;
use toolform::target::Target;
use toolform::{Note, Part, Rule, Severity};

use super::fix::Fix;
use super::slot::{self, SCHEMAS};
use super::{Edit, EditedFile, SchemaDraft, Spot, ToolDraft};
use crate::rows::{Control, Dialect, Fault, Finder, quote};

/// The answer to [`EditedFile::review`].
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Review {
    /// What is wrong whatever the provider.
    pub(crate) mistakes: Vec<Mistake>,
    /// One for each target that was asked for, or none while there are mistakes.
    pub(crate) providers: Vec<Provider>,
    /// How many built-in targets are not among the main ones.
    pub(crate) other_targets: usize,
    /// What its author should look at whatever the provider.
    pub(crate) remarks: Vec<Remark>,
}

/// Something that keeps a changed tool from being saved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Mistake {
    /// The tool's name, or one of its schemas.
    #[cfg_attr(test, ts(type = "Part"))]
    pub(crate) part: Part,
    /// Where in that schema.
    pub(crate) spot: Option<Spot>,
    /// Where in that row.
    pub(crate) control: Option<Control>,
    /// What is wrong, and what to do about it.
    pub(crate) message: String,
}

/// What one target makes of a tool.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Provider {
    pub(crate) target: String,
    #[cfg_attr(test, ts(type = "Verdict"))]
    pub(crate) verdict: Verdict,
    /// Whether the provider is known to refuse the tool as it is written.
    pub(crate) needs_toolform: bool,
    /// Each change that it needs.
    pub(crate) remarks: Vec<Remark>,
    /// The tool's declaration as indented JSON, in a request with the rest of the file.
    pub(crate) declaration: Option<String>,
}

/// A [`Note`], with its place in the editor.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Remark {
    #[cfg_attr(test, ts(type = "string"))]
    pub(crate) rule: Rule,
    #[cfg_attr(test, ts(type = "Severity"))]
    pub(crate) severity: Severity,
    #[cfg_attr(test, ts(type = "Part"))]
    pub(crate) part: Part,
    pub(crate) pointer: String,
    pub(crate) message: String,
    /// What to write instead.
    pub(crate) help: String,
    /// Its row or its text, if it is about a schema.
    pub(crate) spot: Option<Spot>,
    /// What the button says that [fixes](EditedFile::fix) it, if it has one.
    pub(crate) fix: Option<&'static str>,
}

impl Mistake {
    pub(super) fn of_tool(message: impl Into<String>) -> Self {
        Self { part: Part::Tool, spot: None, control: None, message: message.into() }
    }

    pub(super) fn of_fault(part: Part, Fault { row, control, message }: Fault) -> Self {
        Self { part, spot: Some(Spot::Row(row)), control: Some(control), message }
    }
}

impl EditedFile {
    /// Reviews the tool at `position` among `edits`. The review of no tool is empty. The main
    /// targets come first among the `targets`.
    pub(crate) fn review(&self, edits: &[Edit], position: usize, targets: &[Target]) -> Review {
        let mistakes = self.mistakes(edits, position, false);
        if !mistakes.is_empty() {
            return Review { mistakes, ..Review::default() };
        }

        let (main, others): (Vec<_>, Vec<_>) =
            targets.iter().partition(|target| Target::MAIN.contains(target));
        let check =
            Check::new(main.iter().chain(&others).copied().cloned()).keep_declarations(true);
        let found = self.spelt(edits, position);
        let Some(((draft, _, form), report)) =
            found.zip(check.tool(&self.toolset(edits), position))
        else {
            return Review::default();
        };
        let schemas = SCHEMAS.map(|(part, _)| Some((part, draft.schema(part)?.to_exact().ok()?)));
        let mut finder = SpotFinder {
            draft: &draft,
            dialect: form.dialect(),
            outlines: HashMap::new(),
            schemas: schemas.iter().flatten().map(|(part, it)| (*part, Finder::new(it))).collect(),
        };
        let general = report.findings.iter().filter(|finding| finding.targets.is_empty());
        let remarks = general.map(|finding| finder.remark(finding)).collect();
        let providers = report.outcomes.iter().map(|outcome| finder.provider(outcome, &report));
        let other_targets = Target::ALL.len() - Target::MAIN.len();
        Review { mistakes, remarks, providers: providers.collect(), other_targets }
    }

    /// The mistakes of one tool, or those in the parts of it that were changed.
    pub(super) fn mistakes(
        &self,
        edits: &[Edit],
        position: usize,
        only_changed: bool,
    ) -> Vec<Mistake> {
        let Some((draft, slot)) = edits.get(position).and_then(|edit| self.resolve(edit)) else {
            return Vec::new();
        };
        if let Some(Err(error)) = slot.map(|slot| &slot.tool) {
            return Vec::from_iter((!only_changed).then(|| Mistake::of_tool(&error.note.message)));
        }
        let is_renamed = slot.is_none_or(|slot| slot.draft.name != draft.name);
        let mut mistakes = Vec::new();
        // Two tools that came with one name may keep it, but a copy may not.
        let clashes = |(at, other): (usize, &Edit)| {
            self.resolve(other).is_some_and(|(other, _)| {
                at != position
                    && other.name == draft.name
                    && (!only_changed || is_renamed || other.origin == draft.origin)
            })
        };
        if draft.name.is_empty() || (is_renamed && draft.name.trim().is_empty()) {
            mistakes.push(Mistake::of_tool("give this tool a name"));
        } else if edits.iter().enumerate().any(clashes) {
            let message = format!("another tool is named {}", quote(&draft.name));
            mistakes.push(Mistake::of_tool(message));
        }
        for (part, _) in SCHEMAS {
            if (!only_changed || slot::is_changed(draft, slot, part))
                && let Some(Err(found)) = draft.schema(part).map(|schema| schema.to_schema(part))
            {
                mistakes.extend(found);
            }
        }
        mistakes
    }
}

/// Gives findings their spots and their fixes.
struct SpotFinder<'d> {
    draft: &'d ToolDraft,
    dialect: Dialect,
    outlines: HashMap<Part, Outline<'d>>,
    schemas: HashMap<Part, Finder<'d>>,
}

impl SpotFinder<'_> {
    fn provider(&mut self, outcome: &Outcome, report: &ToolReport) -> Provider {
        let own = report.findings.iter().filter(|found| found.targets.contains(&outcome.target));
        Provider {
            target: outcome.target.clone(),
            verdict: outcome.verdict,
            needs_toolform: outcome.needs_toolform,
            remarks: own.map(|finding| self.remark(finding)).collect(),
            declaration: outcome.declaration.as_ref().and_then(|json| to_string_pretty(json).ok()),
        }
    }

    fn remark(&mut self, Finding { note, help, .. }: &Finding) -> Remark {
        let draft = self.draft;
        let spot = draft.schema(note.part).map(|schema| match schema {
            SchemaDraft::Json { text } => {
                let outline = self.outlines.entry(note.part).or_insert_with(|| Outline::new(text));
                Spot::of_bytes(text, outline.span(&note.pointer))
            }
            rows => rows.locate(&note.pointer),
        });
        let schema = self.schemas.get_mut(&note.part);
        let fix = schema.and_then(|schema| Fix::of(note.rule, &note.pointer, schema, self.dialect));
        let fix = fix.map(Fix::label);
        let Note { rule, severity, part, pointer, message, .. } = note.clone();
        Remark { rule, severity, part, pointer, message, help: help.clone(), spot, fix }
    }
}
