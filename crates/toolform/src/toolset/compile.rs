//! Compiles a set for a target: reads each tool, settles names and strict mode, and declares it.

use std::collections::HashSet;
use std::fmt;

use serde_json::{Map, Value};

use super::budgets::{self, Plan};
use super::compiled::Catalog;
use super::{Compiled, Entry, Toolset, declare};
use crate::note::{Note, Part, Rule, Severity};
use crate::schema::Schema;
use crate::shape::Kind;
use crate::target::{Limit, Target};
use crate::text;
use crate::tool::{Tool, ToolError};

/// The tools of a set that cannot be used.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct CompileError {
    /// One error for each such tool.
    pub errors: Vec<ToolError>,
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.errors.iter().map(ToolError::to_string).collect::<Vec<_>>().join("\n"))
    }
}

// `main` shows an error by its `Debug`, and this is the first error that a new user meets.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A tool whose schemas have been read.
#[derive(Clone)]
pub(crate) struct Source {
    /// Its position in the set.
    pub(super) position: usize,
    pub(crate) tool: Tool,
    /// With its prefix.
    pub(crate) name: String,
    pub(super) prefix: Option<String>,
    pub(super) annotations: Map<String, Value>,
    pub(crate) input: Schema,
    pub(crate) output: Option<Schema>,
    pub(crate) notes: Vec<Note>,
}

impl<T> Toolset<T> {
    /// Prepares the tools for a target.
    ///
    /// # Errors
    ///
    /// If any tool cannot be used, or two have one name.
    pub fn compile(&self, target: Target) -> Result<Compiled<T>, CompileError> {
        let compiled = self.compile_isolated(target);
        let errors: Vec<ToolError> = compiled.left_out().map(|(_, error)| error.clone()).collect();
        if errors.is_empty() { Ok(compiled) } else { Err(CompileError { errors }) }
    }

    /// Prepares the tools that can be used, and [leaves out](Compiled::left_out) the others. This
    /// suits tools that you did not write.
    pub fn compile_isolated(&self, target: Target) -> Compiled<T> {
        self.compile_read(self.read(), target)
    }

    /// The part of compiling that is the same for every target.
    pub(crate) fn read(&self) -> Vec<Result<Source, ToolError>> {
        let entries = self.entries.iter().enumerate();
        entries
            .map(|(position, (entry, _))| Source::read(entry, position, self.declares_defaults))
            .chain(self.mistakes.iter().cloned().map(Err))
            .collect()
    }

    /// The rest, from what [`read`](Self::read) gave.
    pub(crate) fn compile_read(
        &self,
        entries: Vec<Result<Source, ToolError>>,
        target: Target,
    ) -> Compiled<T> {
        let catalog = compile(
            entries,
            self.answer.as_ref(),
            target,
            self.repairs,
            self.declares_defaults,
            self.shares_budgets,
        );
        let readers =
            catalog.tools.iter().map(|tool| self.entries[tool.position()].1.clone()).collect();
        Compiled::new(catalog, readers)
    }
}

fn compile(
    entries: Vec<Result<Source, ToolError>>,
    answer: Option<&Entry>,
    target: Target,
    repairs: bool,
    declares_defaults: bool,
    shares_budgets: bool,
) -> Catalog {
    let dialect = target.dialect();
    let mut left_out = Vec::new();
    let mut names = HashSet::new();
    let mut sources = Vec::new();
    let answer_position = entries.len();
    for (position, entry) in entries.into_iter().enumerate() {
        match entry {
            Ok(source) if names.insert(source.name.clone()) => sources.push(source),
            Ok(source) => {
                let message =
                    "an earlier tool has the same name; rename one, or give its source a prefix";
                left_out.push((
                    position,
                    ToolError {
                        name: source.name,
                        note: Note::on_tool(Rule::DuplicateToolName, message),
                    },
                ));
            }
            Err(error) => left_out.push((position, error)),
        }
    }

    let answer = answer.map(|entry| {
        let source = Source::read(entry, answer_position, declares_defaults)?;
        budgets::plan_answer(source, &target)
    });
    let answer = answer.transpose().unwrap_or_else(|error| {
        left_out.push((answer_position, error));
        None
    });
    let (mut plans, misfits): (Vec<Plan<'_>>, _) =
        budgets::plan(sources, answer.as_ref(), dialect, shares_budgets);
    left_out.extend(misfits);
    left_out.sort_by_key(|(position, _)| *position);

    let total = plans.len();
    if let Some(first_too_many) = plans.get_mut(dialect.allowance(Limit::Tools)) {
        let message = format!(
            "the request has {total} tools, and the target is known to take {}",
            dialect.allowance(Limit::Tools)
        );
        first_too_many.source.notes.push(Note::on_tool(Rule::TooManyTools, message));
    }
    let names: Vec<&str> = plans.iter().map(|plan| plan.source.name.as_str()).collect();
    let names = declare::legal_names(&names, dialect);
    let tools = plans
        .into_iter()
        .zip(names)
        .map(|(plan, name)| declare::tool(plan, name, dialect, repairs))
        .collect();
    let answer = answer.map(|plan| declare::answer(plan, dialect, repairs));
    Catalog::new(target.clone(), tools, answer, left_out, repairs)
}

impl Source {
    fn read(entry: &Entry, position: usize, declares_defaults: bool) -> Result<Self, ToolError> {
        let prefixed = |name: &str| {
            entry
                .prefix
                .as_ref()
                .map_or_else(|| name.to_owned(), |prefix| format!("{prefix}_{name}"))
        };
        let written = entry
            .tool
            .as_ref()
            .map_err(|error| ToolError { name: prefixed(&error.name), ..error.clone() })?;
        let name = prefixed(written.name());
        let unusable = |note: Note| ToolError { name: name.clone(), note };
        if written.name().is_empty() {
            return Err(ToolError::invalid("", "it has no name"));
        }
        // Cloning is recursive, and a tool that was built in memory can be of any depth.
        if let Some(error) =
            written.fields().values().find_map(|value| crate::json::measure(value).err())
        {
            return Err(unusable(Note::on_tool(Rule::OverLimit, format!("it is {error}"))));
        }
        let tool = if entry.is_derived && !declares_defaults {
            crate::derive::without_defaults(written)
        } else {
            written.clone()
        };

        let input = Schema::new(tool.input_schema()).map_err(|error| unusable(error.into()))?;
        if matches!(input.shape().root().kind, Kind::Never) {
            let message = "no arguments can satisfy the schema; look for a required property that is also forbidden";
            return Err(unusable(Note {
                severity: Severity::Error,
                ..Note::new(Rule::ImpossibleValue, "", message)
            }));
        }
        let mut notes = input.notes().to_vec();
        let output = tool.output_schema().map(Schema::new).transpose().unwrap_or_else(|error| {
            let message = format!("the output schema is dropped: {}", error.message);
            notes.push(Note {
                severity: Severity::Warning,
                message,
                ..Note::from(error).about(Part::Output)
            });
            None
        });
        notes.extend(
            output.iter().flat_map(Schema::notes).map(|note| note.clone().about(Part::Output)),
        );
        Ok(Self {
            position,
            tool,
            name,
            prefix: entry.prefix.clone(),
            annotations: entry.annotations.clone(),
            input,
            output,
            notes,
        })
    }

    pub(super) fn misfit(&self, limit: Option<Limit>) -> ToolError {
        let reason = limit.map_or_else(|| "size".to_owned(), |limit| text::quote(limit.key()));
        let message = format!(
            "even as JSON text its schema is past the target's limit on {reason}; make it smaller"
        );
        ToolError { name: self.name.clone(), note: Note::on_tool(Rule::OverLimit, message) }
    }
}
