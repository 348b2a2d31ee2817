//! `toolform run`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use toolform::json_file::{self, Syntax};
use toolform::{ErrorKind, Severity, Target, Toolset};

use crate::diagnostic::{self, Diagnostic};
use crate::handler::{Failure, Handler};
use crate::input::{self, Source};
use crate::set_options::{self, Bind, Declaring, Formats, SetOptions, Subset};
use crate::{Status, options, runtime, values};

/// Run one call of a tool, with its arguments and its result validated
///
/// The arguments come from standard input. The command starts only if they are valid, and what it
/// prints is passed on only if it fits the tool's output schema. Without one, any text will do.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  echo '{\"a\": 1, \"b\": 2}' | toolform run tools.json add -- python3 handler.py"
)]
pub(crate) struct Args {
    /// A file of tools in MCP's form or any provider's, or a bare schema
    tools: PathBuf,
    /// The tool to call
    name: String,
    /// Refuse arguments that would need a repair
    #[arg(long)]
    no_repair: bool,
    #[command(flatten)]
    handler: Handler,
    #[command(flatten)]
    formats: Formats,
    #[command(flatten)]
    subset: Subset,
    #[command(flatten)]
    bind: Bind,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    if input::is_stdin(&args.tools) {
        bail!("the arguments come from standard input, so the tools must be in a file");
    }
    let source = Source::read(&args.tools)?;
    let file = source.tools()?;
    let set = SetOptions::new(&args.subset, &Declaring::default(), &args.bind)?;
    let tools = Toolset::from_file(&file).relayed().assert_formats(args.formats.are_asserted);
    let tools = set.apply(tools.repair(!args.no_repair))?;
    let tools = set.bind(tools.compile_isolated(Target::Mcp))?;
    let tool = tools.tool(&args.name)?;
    options::warn_of_output_schema(tool, &source, &file);

    let input = Source::read(Path::new("-"))?;
    let check =
        |text: &str| tools.check_arguments(&args.name, json_file::strip_bom(text).trim_ascii());
    let mut checked = check(&input.text);
    if checked.as_ref().is_err_and(|error| error.kind() == ErrorKind::Syntax) {
        match as_plain_json(&input, !args.no_repair) {
            Ok(Some(json)) => checked = check(&json),
            Ok(None) => {}
            Err(error) => {
                diagnostic::fatal(&error);
                return Ok(Status::Failed);
            }
        }
    }
    let arguments = match checked {
        Ok(arguments) => arguments,
        Err(error) => {
            set_options::explain_binding(&error);
            return Ok(fail(&error));
        }
    };
    for repair in &arguments.repairs {
        Diagnostic::new(Severity::Info, format!("repaired: {repair}")).emit();
    }
    for misspelling in &arguments.misspellings {
        Diagnostic::new(Severity::Warning, misspelling.to_string()).emit();
    }
    match runtime::block_on(async { Ok(args.handler.run(tool, &arguments.value).await) })? {
        Ok(printed) => {
            let mut out = io::stdout().lock();
            out.write_all(printed.as_bytes())?;
            out.flush()?;
            Ok(Status::Fine)
        }
        Err(Failure::Start(error)) => Err(error.into()),
        Err(failure) => Ok(fail(&failure)),
    }
}

fn fail(reason: &impl ToString) -> Status {
    Diagnostic::error(reason.to_string()).emit();
    Status::Failed
}

/// The one value of arguments that a person wrote as YAML or with comments. The text may be a
/// model's, so it is read that way only where it may be mended.
fn as_plain_json(input: &Source, repairs: bool) -> Result<Option<String>> {
    let is_yaml = input.syntax() == Syntax::Yaml;
    // Prose such as `Note: no data` is valid YAML, and must not run the tool.
    if is_yaml && !values::has_yaml_marker(input.text.as_bytes()) {
        diagnostic::say("if the arguments are YAML, give them a first line of `---`");
        return Ok(None);
    }
    if !repairs {
        return Ok(None);
    }
    let file = match input.parse() {
        Ok(file) => file,
        Err(error) if is_yaml => return Err(error),
        Err(_) => return Ok(None),
    };
    let [(_, json)] = file.values()[..] else { return Ok(None) };
    Ok(Some(json.to_owned()))
}
