//! `toolform decode`

mod response;

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;
use toolform::{Arena, Compiled, CompiledTool};

use crate::Status;
use crate::options::{ToolsOptions, Use};
use crate::output::{Label, Lines};
use crate::set_options::{self, Bind};
use crate::values::{self, CallItem, Item};

/// Turn a model's calls back into the author's shape, validated
///
/// Reads {"name", "arguments"} values, where `arguments` is an object or a string that holds the
/// model's raw text, and prints {"name", "arguments", "repairs"} for each. A bad call gets
/// {"name", "error"} in its place, whose `message` is feedback for the model.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  toolform decode tools.json --target anthropic < calls.jsonl\n  toolform decode tools.json --target anthropic --response response.json"
)]
pub(crate) struct Args {
    #[command(flatten)]
    tools: ToolsOptions,
    /// The calls
    #[arg(value_name = "FILE", default_value = "-", conflicts_with = "response")]
    calls: PathBuf,
    /// Decode every call in a provider's response body or stream, adding its `id`
    #[arg(long, value_name = "FILE")]
    response: Option<PathBuf>,
    /// With --response, print one line for the whole turn: {"stop", "text", "calls", "foreign", "usage"}
    #[arg(long, requires = "response")]
    turn: bool,
    /// Refuse arguments that would need a repair
    #[arg(long)]
    no_repair: bool,
    #[command(flatten)]
    bind: Bind,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let source = args.tools.read_beside(args.response.as_ref().unwrap_or(&args.calls))?;
    let (tools, status) =
        args.tools.compile(&source, &source.tools()?, &args.bind, !args.no_repair)?;
    let mut out = Lines::new(status);
    let mut arena = Arena::new();
    match (&args.response, tools.answer_format()) {
        (_, None) if args.tools.usage == Use::Output => {}
        (Some(path), _) => response::decode(&tools, path, args.turn, &mut out)?,
        (None, Some(format)) => values::for_each_answer(&args.calls, &mut out, |item, out| {
            answer(&tools, format, item, out)
        })?,
        (None, None) => values::for_each_call(&args.calls, &mut out, |item, out| {
            call(&tools, item, &mut arena, out)
        })?,
    }
    Ok(out.finish()?)
}

fn call(tools: &Compiled, item: Item<'_>, arena: &mut Arena, out: &mut Lines) -> io::Result<()> {
    let call = match item.text.and_then(CallItem::parse) {
        Ok(call) => call,
        Err(error) => return out.failure(Label::default(), &error),
    };
    arena.clear();
    let text = values::model_text(call.json());
    let outcome = text
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|text| tools.decode_in(arena, &call.name, text));
    let name = match &outcome {
        Ok(decoded) => decoded.value.name(),
        Err(error) => {
            set_options::explain_binding(error);
            tools.declared_tool(&call.name).map_or(&*call.name, CompiledTool::name)
        }
    };
    out.decoded(Label::named(name), &outcome)
}

/// An answer comes bare, or as the arguments of a call, the way that `encode` prints it.
fn answer(
    tools: &Compiled,
    format: &CompiledTool,
    item: Item<'_>,
    out: &mut Lines,
) -> io::Result<()> {
    let is_ambiguous = format.declared_schema()["properties"].get("arguments").is_some();
    let outcome = item.text.and_then(|text| {
        let json = match CallItem::parse(text) {
            Ok(CallItem { arguments: Some(arguments), .. }) if !is_ambiguous => arguments.get(),
            _ => text,
        };
        tools.decode_answer::<Value>(&values::model_text(json)?)
    });
    out.decoded(Label::named(format.name()), &outcome)
}
