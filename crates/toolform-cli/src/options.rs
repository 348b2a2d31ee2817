//! The options that several commands share, and the compiled tools that they lead to.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use toolform::{Compiled, CompiledTool, FileEntry, Note, Severity, Target, ToolsFile, Toolset};

use crate::Status;
use crate::diagnostic::Diagnostic;
use crate::input::{self, Source};
use crate::set_options::{Bind, Declaring, Formats, SetOptions, Subset};

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct TargetOption {
    /// The provider and mode; `toolform targets` lists them
    #[arg(short, long, value_name = "T")]
    target: Option<Target>,
    /// A target of your own, in TOML, which may extend a built-in one
    #[arg(long, value_name = "FILE")]
    target_file: Option<PathBuf>,
}

impl TargetOption {
    pub(crate) fn load(&self) -> Result<Target> {
        self.load_with_text().map(|(target, _)| target)
    }

    /// The same, with the text of the file if it is from one.
    pub(crate) fn load_with_text(&self) -> Result<(Target, Option<String>)> {
        match (&self.target, &self.target_file) {
            (Some(target), _) => Ok((target.clone(), None)),
            (None, Some(path)) => {
                let source = Source::read(path)?;
                Ok((parse_target(&source)?, Some(source.text.to_string())))
            }
            (None, None) => bail!("give --target or --target-file"),
        }
    }
}

pub(crate) fn read_target(path: &Path) -> Result<Target> {
    parse_target(&Source::read(path)?)
}

fn parse_target(source: &Source) -> Result<Target> {
    Target::from_toml(&source.text).map_err(|error| match source.may_hold_secrets() {
        // The error quotes the line that it is on.
        true => {
            anyhow!("{} is not a target file; it may be an MCP client's configuration", source.name)
        }
        false => anyhow!("{}: {error}", source.name),
    })
}

/// What the model writes the arguments as.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Use {
    /// A call of the tool
    #[default]
    Tools,
    /// Its structured answer, which fits the input schema of the file's one tool
    Output,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ToolsOptions {
    /// A file of tools in MCP's form or any provider's, or a bare schema; - for standard input
    #[arg(value_name = "TOOLS")]
    path: PathBuf,
    #[command(flatten)]
    target: TargetOption,
    /// Use the schema for tool calls, or as a response format
    #[arg(long = "as", value_enum, default_value_t, value_name = "USE")]
    pub(crate) usage: Use,
    #[command(flatten)]
    formats: Formats,
    #[command(flatten)]
    subset: Subset,
    #[command(flatten)]
    declaring: Declaring,
}

impl ToolsOptions {
    pub(crate) fn read(&self) -> Result<Source> {
        Source::read(&self.path)
    }

    /// The same for a command that reads `other` too.
    pub(crate) fn read_beside(&self, other: &Path) -> Result<Source> {
        if input::is_stdin(&self.path) && input::is_stdin(other) {
            bail!(
                "the tools and the calls cannot both come from standard input; put one of them in a file"
            );
        }
        self.read()
    }

    /// Compiles what can be used, and reports the rest.
    pub(crate) fn compile(
        &self,
        source: &Source,
        file: &ToolsFile,
        bind: &Bind,
        repairs: bool,
    ) -> Result<(Compiled, Status)> {
        let options = SetOptions::new(&self.subset, &self.declaring, bind)?;
        let target = self.target.load()?;
        let entries = match file.response_format() {
            Some(format) if self.usage == Use::Output => std::slice::from_ref(format),
            _ => file.entries(),
        };
        let toolset = match (self.usage, entries) {
            (Use::Tools, _) => Toolset::from_file(file),
            (Use::Output, _) if target.wire() == toolform::target::Wire::Mcp => {
                bail!("MCP has no response format")
            }
            (Use::Output, [only]) => only.tool().map_or_else(
                |error| Toolset::from_iter([Err(error.clone())]),
                |tool| Toolset::new().answering_with(tool.clone()),
            ),
            (Use::Output, entries) => bail!(
                "--as output needs one schema or one tool, and {} has {}",
                source.name,
                entries.len()
            ),
        };
        let toolset = toolset.assert_formats(self.formats.are_asserted);
        let tools =
            options.bind(options.apply(toolset.repair(repairs))?.compile_isolated(target))?;
        let status = report_left_out(&tools, source, entries);
        Ok((tools, status))
    }
}

/// Names each tool that cannot be used, at its place in the file.
pub(crate) fn report_left_out<T>(
    tools: &Compiled<T>,
    source: &Source,
    entries: &[FileEntry],
) -> Status {
    for (position, error) in tools.left_out() {
        locate(&error.note, error.to_string(), source, entries.get(position)).emit();
    }
    Status::of(tools.left_out().next().is_none())
}

/// Names what is sound and still not declared, such as another API's built-in tools.
pub(crate) fn warn_of_omissions<T>(tools: &Compiled<T>) {
    for omission in tools.omissions() {
        let mut note = omission.note.clone();
        note.severity = Severity::Warning;
        Diagnostic::of_note(&note, omission.to_string()).emit();
    }
}

/// Warns of each part of the tool's output schema that cannot be read, and so checks nothing.
pub(crate) fn warn_of_output_schema(tool: &CompiledTool, source: &Source, file: &ToolsFile) {
    for note in tool.unchecked_output().take(toolform::limits::PROBLEMS) {
        let title = format!("`{}`: {}", tool.name(), note.message);
        locate(note, title, source, file.entries().get(tool.position())).emit();
    }
}

/// A note on the tool at `entry`.
pub(crate) fn locate(
    note: &Note,
    title: String,
    source: &Source,
    entry: Option<&FileEntry>,
) -> Diagnostic {
    let diagnostic = Diagnostic::of_note(note, title);
    match entry {
        Some(entry) => diagnostic.at(source, entry.span(note)),
        None => diagnostic,
    }
}
