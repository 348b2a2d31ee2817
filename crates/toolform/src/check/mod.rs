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

mod advice;
mod as_is;
mod built_in;
mod checked_tool;
mod findings;
mod memory;
mod places;
mod report;
mod request;
mod slips;
mod tool_check;

use std::borrow::Cow;

use self::checked_tool::CheckedTool;
use self::memory::CheckMemory;
pub(crate) use self::places::with_key;
pub use self::report::{Finding, Outcome, Place, Report, ToolReport, Verdict};
use self::tool_check::ToolCheck;
use crate::source::ToolsFile;
use crate::source::json_file::FileError;
use crate::target::Target;
use crate::toolset::{Catalog, Toolset};

/// A question to ask of tools. By default it is "will they work through toolform?".
#[derive(Debug, Clone)]
pub struct Check {
    targets: Vec<Target>,
    as_is: bool,
    keeps_declarations: bool,
}

/// Checks against the [main](Target::MAIN) targets.
impl Default for Check {
    fn default() -> Self {
        Self::new(Target::MAIN.iter().cloned())
    }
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

    /// The targets, each once, in the order of each tool's [outcomes](ToolReport::outcomes).
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// Checks tools that go into one request together.
    pub fn tools<T>(&self, tools: &Toolset<T>) -> Report {
        self.run(tools, |_| true)
    }

    /// Checks the text of a [`ToolsFile`], and gives each finding its [`Place`] in it.
    ///
    /// # Errors
    ///
    /// If the text is not such a file, or has no tools. A broken tool is a finding, not an error.
    pub fn file(&self, text: &str) -> Result<Report, FileError> {
        let file = ToolsFile::parse(text)?;
        file.require_tools()?;
        Ok(self.parsed_file(&file, &Toolset::from_file(&file)))
    }

    /// The same for a file that is already parsed, and the set that was [made](Toolset::from_file)
    /// from it. That may leave tools out, or hide parameters.
    pub fn parsed_file(&self, file: &ToolsFile, tools: &Toolset) -> Report {
        let has_schema =
            |at: usize| file.entries().get(at).is_none_or(|entry| entry.location().input.is_some());
        let mut report = self.run(tools, has_schema);
        if let Some(format) = file.response_format() {
            let format = Toolset::from_iter([format.tool().cloned().map_err(Clone::clone)]);
            report.tools.extend(self.tools(&format).tools);
        }
        let checked =
            file.entries().iter().zip(&tools.entries).filter(|(_, (entry, _))| !entry.is_excluded);
        let checked = checked.map(|(entry, _)| entry).chain(file.response_format());
        places::locate(&mut report, file.source(), checked);
        places::locate_built_in(&mut report, file.source(), &tools.built_in);
        report
    }

    /// The same for files whose tools go into one request, such as the lists of a client's servers,
    /// with their sets [joined](Toolset::join) in that order. They share the request's names and
    /// limits, and each gets a report of its tools. Built-in tools and response formats get none.
    pub fn parsed_files(&self, files: &[&ToolsFile], tools: &Toolset) -> Vec<Report> {
        let entries = Vec::from_iter(files.iter().flat_map(|file| file.entries()));
        let has_schema =
            |at: usize| entries.get(at).is_none_or(|entry| entry.location().input.is_some());
        let mut reports = self.run(tools, has_schema).tools.into_iter();
        let mut is_checked = tools.entries.iter().map(|(entry, _)| !entry.is_excluded);
        let report = |file: &&ToolsFile| {
            let checked = file.entries().iter().filter(|_| is_checked.next() == Some(true));
            let checked = Vec::from_iter(checked);
            let tools = reports.by_ref().take(checked.len()).collect();
            let mut report = Report { tools, built_in: Vec::new() };
            places::locate(&mut report, file.source(), checked.into_iter());
            report
        };
        files.iter().map(report).collect()
    }

    /// Checks the tool at `position` alone, as it fares in a request with all of `tools`. The
    /// others' schemas are read once for a set and its clones, so this suits an editor.
    pub fn tool<T>(&self, tools: &Toolset<T>, position: usize) -> Option<ToolReport> {
        if self.as_is {
            return self.tools(tools).tools.into_iter().nth(position);
        }
        let mut check = ToolCheck::new(CheckedTool::at(tools, position)?, false);
        for target in &self.targets {
            let compiled = Catalog::new(tools, target.clone()).one_of_all(position)?;
            check.judge(target, compiled.as_ref(), self.keeps_declarations);
        }
        Some(check.finish())
    }

    fn run<T>(&self, tools: &Toolset<T>, has_schema: impl Fn(usize) -> bool) -> Report {
        let mut memory = CheckMemory::new(tools, self.targets.len());
        let (mut positions, mut checks, mut unchecked) = (Vec::new(), Vec::new(), Vec::new());
        let mut admitted = Cow::Borrowed(tools);
        for (at, tool) in CheckedTool::all(tools, has_schema) {
            let check = ToolCheck::new(tool, self.as_is);
            let has_room = memory.admit(&check);
            positions.push(at);
            checks.push(check);
            if !has_room && at + 1 < tools.entries.len() {
                unchecked = memory::cut(admitted.to_mut(), at + 1, &self.targets);
                break;
            }
        }
        let tools = &*admitted;
        for target in &self.targets {
            if self.as_is {
                judge_as_is(&mut checks, target, &mut memory);
                continue;
            }
            let catalog = Catalog::new(tools, target.clone());
            let (compiled, app_only) = (catalog.select_all(), Vec::from_iter(catalog.app_only()));
            let absent = compiled.left_out().chain(app_only.iter().map(|(at, why)| (*at, why)));
            let usable = compiled.tools().iter().map(|tool| (tool.position(), Ok(tool)));
            for (at, tool) in usable.chain(absent.map(|(at, error)| (at, Err(error)))) {
                // A response format comes after the tools, and is not checked.
                if let Ok(index) = positions.binary_search(&at) {
                    memory.judge(&mut checks[index], target, |check| {
                        check.judge(target, tool, self.keeps_declarations);
                    });
                }
            }
        }
        let built_in = built_in::reports(tools, &self.targets);
        Report {
            tools: checks.into_iter().map(ToolCheck::finish).chain(unchecked).collect(),
            built_in,
        }
    }
}

fn judge_as_is(checks: &mut [ToolCheck<'_>], target: &Target, memory: &mut CheckMemory) {
    let tools: Vec<_> = checks.iter().map(|check| &check.subject).collect();
    let mut shared = Vec::from_iter(tools.iter().map(|_| Vec::new()));
    for (position, refusal) in request::refusals(&tools, target.dialect()) {
        shared[position].push(refusal);
    }
    for (check, shared) in checks.iter_mut().zip(shared) {
        memory.judge(check, target, |check| {
            let mut refusals = as_is::refusals(&check.subject, target.dialect());
            refusals.extend(shared);
            check.judge_as_is(target, refusals);
        });
    }
}
