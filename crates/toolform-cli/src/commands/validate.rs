//! `toolform validate`

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::Value;
use toolform::shape::Kind;
use toolform::{
    Envelope, FileEntry, Keyword, Note, Schema, Severity, Target, ToolsFile, Toolset, ValueError,
};

use crate::diagnostic::{self, Diagnostic, count};
use crate::input::{self, Source};
use crate::output::Lines;
use crate::set_options::Formats;
use crate::{Status, options, values};

/// Check JSON values against a schema
///
/// The verdicts are those of Ajv 8 with ajv-formats, for drafts 4 to 2020-12. No reference is fetched.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  echo '{\"jars\": {\"salt\": -1}}' | toolform validate schema.json\n  \
    toolform validate tools.json --tool restock --output results.jsonl"
)]
pub(crate) struct Args {
    /// A file that holds a JSON Schema, or with --tool a file of tools; - for standard input
    schema: PathBuf,
    /// Files of values, in JSON or YAML
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Take the schema of this tool's arguments, from a file of tools
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// With --tool, take the schema of its result
    #[arg(long, requires = "tool")]
    output: bool,
    /// Print {"valid": ...} for each value, in place of diagnostics
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    formats: Formats,
}

#[derive(Serialize)]
struct ValueReport<'a> {
    valid: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a ValueError>,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    if input::is_stdin(&args.schema) && args.files.iter().any(|file| input::is_stdin(file)) {
        bail!(
            "the schema and the values cannot both come from standard input; put one of them in a file"
        );
    }
    let source = Source::read(&args.schema)?;
    let schema = match &args.tool {
        Some(name) => schema_of_tool(&source, name, args.output)?,
        None => read_schema(&source)?,
    };
    let schema = schema.assert_formats(args.formats.are_asserted)?;
    let mut out = Lines::new(Status::Fine);
    let (mut total, mut invalid) = (0, 0);
    for file in &args.files {
        let name = input::display_name(file);
        values::for_each(file, &mut out, |item, out| {
            let error = item.text.and_then(|text| schema.validate_text(text)).err();
            total += 1;
            if error.is_some() {
                invalid += 1;
                out.mark_failed();
            }
            match &error {
                _ if args.json => {
                    out.write(&ValueReport { valid: error.is_none(), error: error.as_ref() })
                }
                Some(error) => explain(error, &format!("{name}:{}", item.line), out),
                None => Ok(()),
            }
        })?;
    }
    let status = out.finish()?;
    if !args.json {
        diagnostic::say(format_args!(
            "{}: {} valid, {invalid} invalid",
            count(total, "value"),
            total - invalid
        ));
    }
    Ok(status)
}

fn schema_of_tool(source: &Source, name: &str, is_output: bool) -> Result<Schema> {
    let file = source.tools()?;
    let format = file.response_format().map(|format| format.tool().cloned().map_err(Clone::clone));
    let set = Toolset::from_file(&file).join(format.into_iter().collect());
    let tools = set.relayed().compile_isolated(Target::Mcp);
    let tool = tools.tool(name).map_err(|unknown| {
        match tools.left_out().find(|(_, error)| error.name == name) {
            Some((at, error)) => {
                options::locate(&error.note, error.to_string(), source, file.entries().get(at))
                    .into()
            }
            None => anyhow::Error::from(unknown),
        }
    })?;
    if !is_output {
        return Ok(tool.input_schema().clone());
    }
    options::warn_of_output_schema(tool, source, &file);
    let schema = tool.output_schema().cloned();
    schema.with_context(|| format!("{name:?} has no output schema that could check a result"))
}

fn read_schema(source: &Source) -> Result<Schema> {
    let file = source.parse()?;
    let written = file.to_value().map_err(|error| source.error_with_excerpt(error))?;
    let schema = Schema::new(&written);
    // As a schema, a tools file lets every value pass. One that refuses some is meant as a schema,
    // whatever other keys it has.
    let constrains = schema.as_ref().map(|schema| schema.shape().root()).is_ok_and(|root| {
        !(matches!(root.kind, Kind::Any)
            && root.constraints.is_empty()
            && root.conditions.is_empty())
    });
    // A boolean is a schema, and no other kind of file.
    if !constrains && !written.is_boolean() {
        let file = source.tools();
        if file.as_ref().is_ok_and(|file| holds_tools(file, schema.is_ok()))
            || nests_tools(&written)
        {
            bail!("{} holds tools, not a schema; choose one with `--tool NAME`", source.name);
        }
        if written.is_object() || source.may_hold_secrets() {
            file?;
        }
        // The error below would quote all of it.
        if !written.is_object() && source.may_hold_secrets() {
            bail!("{} is not a schema; it may be an MCP client's configuration", source.name);
        }
    }
    let locate =
        |note: &Note| Diagnostic::of_note(note, &note.message).at(source, file.span(&note.pointer));
    let schema = schema.map_err(|error| {
        let pointer = format!("#{}", error.pointer);
        locate(&error.into()).footer("pointer", pointer)
    })?;
    let warnings = schema.notes().iter().filter(|note| note.severity == Severity::Warning);
    for note in warnings.take(toolform::limits::PROBLEMS) {
        locate(note).emit();
    }
    Ok(schema)
}

/// Whether a file is one of tools. `is_schema` says whether it can be read as a schema too.
fn holds_tools(file: &ToolsFile, is_schema: bool) -> bool {
    let shows_a_tool = |entry: &FileEntry| {
        let location = entry.location();
        // A bare schema is its own input, and has no name.
        let mut parts = [&location.wrapper, &location.name, &location.input].into_iter().flatten();
        let is_listed = !location.entry.is_empty();
        parts.any(|part| *part != location.entry)
            || (is_listed && (is_schema || entry.tool().is_ok()))
    };
    match file.entries() {
        // A misspelt type also reads as no tools, since it could be a provider's own.
        [] => is_schema,
        entries => entries.iter().any(shows_a_tool),
    }
}

/// Whether tools stand under a key that is no keyword, as where they are listed by name.
fn nests_tools(written: &Value) -> bool {
    let is_tools = |value: &Value| {
        Envelope::ALL.iter().any(|envelope| value.get(envelope.input).is_some())
            || value.get("tools").is_some()
    };
    let members = written.as_object().into_iter().flatten();
    members.filter(|(key, _)| Keyword::of(key) == Keyword::Other).any(|(_, value)| match value {
        Value::Array(items) => items.iter().any(is_tools),
        other => is_tools(other),
    })
}

fn explain(error: &ValueError, place: &str, out: &mut Lines) -> io::Result<()> {
    if error.problems().is_empty() {
        return out.text(format_args!("{place}: {error}"));
    }
    error.problems().iter().try_for_each(|problem| {
        out.text(format_args!("{place}: {problem} (#{})", problem.schema_path.escape_debug()))
    })
}
