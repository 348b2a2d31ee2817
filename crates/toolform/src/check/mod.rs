//! Says how tools fare with each target, and what their author should look at.
//!
//! ```
//! use serde_json::json;
//! use toolform::check::{Check, Verdict};
//! use toolform::{Rule, Target, Tool, Toolset};
//!
//! let schema = json!({"type": "object", "properties": {"tags": {"type": "array"}}});
//! let tools = Toolset::from_tools([Tool::new("label", "Labels a note.", schema)]);
//!
//! let report = Check::new([Target::OpenAiChat]).tools(&tools);
//! assert_eq!(report.tools[0].outcomes[0].verdict, Verdict::Rewritten);
//!
//! let report = Check::new([Target::OpenAiChat]).as_is(true).tools(&tools);
//! assert_eq!(report.tools[0].outcomes[0].verdict, Verdict::Refused);
//! assert!(report.findings().any(|finding| finding.note.rule == Rule::ArrayWithoutItems));
//! ```

mod as_is;
mod findings;
mod places;
mod report;
mod request;
mod slips;
mod subject;

use self::as_is::Refusal;
use self::findings::Findings;
pub use self::report::{Finding, Outcome, Place, Report, ToolReport, Verdict};
use self::subject::Subject;
use crate::note::{Note, Part, Rule, Severity};
use crate::target::{Support, Target};
use crate::tool::{FileEntry, FileError, ToolsFile};
use crate::toolset::{CompiledTool, Toolset};

/// A question to ask of tools. By default it is "will they work through toolform?".
#[derive(Debug, Clone)]
pub struct Check {
    targets: Vec<Target>,
    as_is: bool,
    keeps_declarations: bool,
}

/// What has been learnt about one tool so far.
struct Case<'a> {
    subject: Subject<'a>,
    outcomes: Vec<Outcome>,
    findings: Findings,
}

impl Check {
    /// Checks against each of `targets`, such as all of [`Target::ALL`].
    pub fn new(targets: impl IntoIterator<Item = Target>) -> Self {
        let mut distinct = Vec::new();
        for target in targets {
            if !distinct.contains(&target) {
                distinct.push(target);
            }
        }
        Self { targets: distinct, as_is: false, keeps_declarations: false }
    }

    /// Asks instead "will the provider take these names and schemas unchanged?". What it is known
    /// to refuse is an error, and what is doubtful a warning.
    #[must_use]
    pub fn as_is(self, as_is: bool) -> Self {
        Self { as_is, ..self }
    }

    /// Keeps each [`Outcome::declaration`], rather than only its size.
    #[must_use]
    pub fn keep_declarations(self, keeps_declarations: bool) -> Self {
        Self { keeps_declarations, ..self }
    }

    /// Checks tools that go into one request together.
    pub fn tools<T>(&self, tools: &Toolset<T>) -> Report {
        self.run(tools, |_| true)
    }

    /// Checks the text of a [`ToolsFile`], and gives each finding its [`Place`] in it.
    ///
    /// # Errors
    ///
    /// If the text is not such a file. A broken tool is a finding, not an error.
    pub fn file(&self, text: &str) -> Result<Report, FileError> {
        let file = ToolsFile::parse(text)?;
        let entries = file.entries();
        let mut report = self.run(&Toolset::from_file(&file), |at| has_schema(&entries[at]));
        places::locate(&mut report, text, entries);
        Ok(report)
    }

    fn run<T>(&self, tools: &Toolset<T>, has_schema: impl Fn(usize) -> bool) -> Report {
        let sources = tools.read();
        let mut cases: Vec<Case<'_>> = Subject::all(tools, &sources, has_schema)
            .map(|subject| Case::open(subject, self.as_is))
            .collect();
        for target in &self.targets {
            let refusals =
                cases.iter().map(|case| as_is::refusals(&case.subject, target.dialect()));
            if self.as_is {
                let mut refusals: Vec<Vec<Refusal>> = refusals.collect();
                let subjects: Vec<_> = cases.iter().map(|case| &case.subject).collect();
                for (position, refusal) in request::refusals(&subjects, target.dialect()) {
                    refusals[position].push(refusal);
                }
                for (case, refusals) in cases.iter_mut().zip(refusals) {
                    case.judge_as_is(target, refusals);
                }
                continue;
            }
            let mut refusals: Vec<Vec<Refusal>> = refusals.collect();
            let compiled = tools.compile_read(sources.clone(), target.clone());
            for tool in compiled.tools() {
                let refusals = std::mem::take(&mut refusals[tool.position()]);
                cases[tool.position()].judge(target, tool, refusals, self.keeps_declarations);
            }
            for (position, error) in compiled.left_out() {
                if let Some(case) = cases.get_mut(position) {
                    case.give_up(target, &error.note);
                }
            }
        }
        Report { tools: cases.into_iter().map(Case::close).collect() }
    }
}

/// A tool that was written without a schema is read with an empty one, whose place is the tool's own.
fn has_schema(entry: &FileEntry<'_>) -> bool {
    entry.pointer(Part::Tool).strip_suffix("/name") != Some(&entry.pointer(Part::Input))
}

impl<'a> Case<'a> {
    /// Begins with what holds for every target.
    fn open(subject: Subject<'a>, as_is: bool) -> Self {
        let mut findings = Findings::default();
        for note in subject.notes() {
            // That toolform cannot read a schema does not show that a provider refuses it.
            let is_forgiven = as_is && subject.tool.is_some();
            let severity =
                if is_forgiven { note.severity.min(Severity::Warning) } else { note.severity };
            findings.general(Note { severity, ..note.clone() }, None);
        }
        for (note, help) in subject.source.into_iter().flat_map(slips::find) {
            findings.general(note, help);
        }
        Self { subject, outcomes: Vec::new(), findings }
    }

    fn judge_as_is(&mut self, target: &Target, refusals: Vec<Refusal>) {
        let verdict = match refusals.iter().map(|refusal| refusal.support).max() {
            _ if self.subject.tool.is_none() => Verdict::Unusable,
            Some(Support::Refused) => Verdict::Refused,
            Some(_) => Verdict::Doubtful,
            None => Verdict::AsWritten,
        };
        for refusal in refusals {
            self.findings.refused(target, refusal);
        }
        let bytes = self.subject.tool.map(size);
        self.outcomes.push(Outcome { bytes, ..Outcome::new(target, verdict) });
    }

    fn judge(
        &mut self,
        target: &Target,
        tool: &CompiledTool,
        refusals: Vec<Refusal>,
        keeps_declaration: bool,
    ) {
        let general = self.subject.notes().count();
        let particular = &tool.notes()[general..];
        for note in particular {
            self.findings.rewritten(target, note.clone(), None);
        }
        let is_mended = self
            .subject
            .notes()
            .any(|note| note.part == Part::Input && note.severity == Severity::Warning);
        let objected = || refusals.iter().filter(|refusal| refusal.part != Part::Output);
        let verdict = if target.dialect().is_strict() && !tool.is_strict() {
            Verdict::LosesStrict
        } else if is_mended || tool.is_encoded() || objected().next().is_some() {
            Verdict::Rewritten
        } else {
            Verdict::AsWritten
        };
        // Some changes, such as dropping `$schema`, are too small for a note. Alone, they need one.
        let is_change = |note: &Note| note.part != Part::Output && note.rule != Rule::LargeInteger;
        if !is_mended && !particular.iter().any(is_change) {
            for refusal in objected() {
                let message = format!("the declaration does without {}", refusal.subject);
                let note = Note { severity: Severity::Info, ..refusal.note(message) };
                self.findings.rewritten(target, note, refusal.help.clone());
            }
        }
        self.outcomes.push(Outcome {
            needs_toolform: objected().any(|refusal| refusal.support == Support::Refused),
            bytes: Some(size(tool.declaration())),
            declaration: keeps_declaration.then(|| tool.declaration().clone()),
            ..Outcome::new(target, verdict)
        });
    }

    fn give_up(&mut self, target: &Target, reason: &Note) {
        if !self.subject.notes().any(|note| note.severity == Severity::Error) {
            self.findings.rewritten(target, reason.clone(), None);
        }
        self.outcomes.push(Outcome::new(target, Verdict::Unusable));
    }

    fn close(self) -> ToolReport {
        ToolReport {
            name: self.subject.name.to_owned(),
            outcomes: self.outcomes,
            findings: self.findings.finish(),
        }
    }
}

fn size(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
