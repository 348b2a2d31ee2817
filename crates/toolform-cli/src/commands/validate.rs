//! `toolform validate`

use std::io;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;
use toolform::{Note, Schema, Severity, ToolsFile, ValueError};

use crate::diagnostic::{self, Diagnostic, count};
use crate::input::{self, Source};
use crate::output::Lines;
use crate::{Status, values};

/// Check JSON values against a schema
///
/// The verdicts are those of Ajv 8 with ajv-formats, for drafts 4 to 2020-12. No reference is fetched.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  echo '{\"jars\": {\"salt\": -1}}' | toolform validate schema.json"
)]
pub(crate) struct Args {
    /// A file that holds a JSON Schema; - for standard input
    schema: PathBuf,
    /// Files of JSON values
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Print {"valid": ...} for each value, in place of diagnostics
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Verdict<'a> {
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
    let schema = read_schema(&Source::read(&args.schema)?)?;
    let mut out = Lines::new();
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
                    out.write(&Verdict { valid: error.is_none(), error: error.as_ref() })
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

fn read_schema(source: &Source) -> Result<Schema> {
    let written = ToolsFile::parse_value(&source.text).map_err(|error| source.blame(error))?;
    // As a schema, a tool has no known keyword, and every value would pass.
    let holds_a_schema = [
        "/inputSchema",
        "/input_schema",
        "/parameters",
        "/function/parameters",
        "/toolSpec",
        "/tools/0",
    ];
    if written.get("properties").is_none()
        && written.get("$schema").is_none()
        && holds_a_schema.iter().any(|pointer| written.pointer(pointer).is_some())
    {
        bail!(
            "{} holds tools, not a schema; check calls with `toolform decode --target mcp --no-repair`",
            source.name
        );
    }
    let locate = |note: &Note| {
        Diagnostic::of_note(note, &note.message)
            .at(source, ToolsFile::span(&source.text, &note.pointer))
    };
    let schema = Schema::new(&written).map_err(|error| {
        let pointer = format!("#{}", error.pointer);
        locate(&error.into()).footer("pointer", pointer)
    })?;
    schema
        .notes()
        .iter()
        .filter(|note| note.severity == Severity::Warning)
        .take(toolform::limits::PROBLEMS)
        .for_each(|note| locate(note).emit());
    Ok(schema)
}

fn explain(error: &ValueError, place: &str, out: &mut Lines) -> io::Result<()> {
    if error.problems().is_empty() {
        return out.text(format_args!("{place}: {error}"));
    }
    error.problems().iter().try_for_each(|problem| {
        out.text(format_args!("{place}: {problem} (#{})", problem.schema_path.escape_debug()))
    })
}
