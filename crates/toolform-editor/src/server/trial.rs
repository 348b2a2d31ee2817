//! "Try it": mock values, their errors, and test runs.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use toolform::{CompiledTool, Part, Schema, Target, json_file};

use super::Editor;
use super::api::{Reply, Work, reply};
use crate::file::{SchemaDraft, Spot};

fn read(schema: &SchemaDraft) -> Result<Schema> {
    schema
        .to_schema(Part::Input)
        .map_err(|_| anyhow!("the schema has a mistake; correct that first"))
}

#[derive(Debug, Deserialize)]
pub(super) struct Mock {
    schema: SchemaDraft,
    seed: u32,
}

/// Where no valid value is found, the nearest is still a start. Its errors show when it is judged.
pub(super) fn mock(Mock { schema, seed }: Mock) -> Result<String> {
    let value = read(&schema)?.mock(seed.into()).unwrap_or_else(|error| error.nearest);
    Ok(format!("{value:#}"))
}

#[derive(Debug, Deserialize)]
pub(super) struct Validate {
    schema: SchemaDraft,
    text: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct MockProblem {
    spot: Spot,
    message: String,
}

pub(super) fn validate(Validate { schema, text }: Validate) -> Result<Vec<MockProblem>> {
    let schema = read(&schema)?;
    let at = |spot, message| MockProblem { spot, message };
    Ok(match schema.validate_text(&text) {
        Ok(()) => Vec::new(),
        Err(_) if text.trim().is_empty() => {
            vec![at(Spot::Text(0..0), "write a value, or press Generate".to_owned())]
        }
        // The file reader finds the place, but its words are for a tools file.
        Err(error) if error.problems().is_empty() => vec![match json_file::parse(&text) {
            Err(unread) => at(Spot::of_error(&text, &unread), error.to_string()),
            Ok(_) => at(Spot::of_pointer(&text, ""), error.to_string()),
        }],
        Err(error) => (error.problems().iter())
            .map(|problem| {
                at(Spot::of_pointer(&text, &problem.path.pointer()), problem.to_string())
            })
            .collect(),
    })
}

/// What came of running a [handler](Editor::with_handler). It is shown to the tool's author, so
/// nothing in it is withheld as it would be from a model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestRun {
    /// The text of its result, or why it gave none.
    pub result: Result<String, String>,
    /// What it wrote to standard error.
    pub standard_error: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct Run {
    /// With one edit: the tool as it stands in the page, saved or not.
    work: Work,
    arguments: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Ran {
    outcome: Outcome,
    /// Why there is no valid result.
    error: Option<String>,
    /// The result, valid or not.
    output: Option<String>,
    standard_error: String,
    /// Repairs to the arguments, and likely misspellings in them.
    notes: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum Outcome {
    /// The arguments are invalid, so the command did not start.
    Refused,
    Failed,
    Done,
}

/// The page stops a run by closing its connection, which drops this future.
pub(super) async fn run(State(editor): State<Arc<Editor>>, Json(run): Json<Run>) -> Reply<Ran> {
    reply(try_run(&editor, run).await)
}

async fn try_run(editor: &Editor, Run { work, arguments }: Run) -> Result<Ran> {
    let handler = editor.handler.as_ref().context("no command was given after `--`")?;
    let tools = editor.version(&work.base)?.file.toolset(&work.edits);
    let tools = tools.relayed().compile(Target::Mcp)?;
    let tool = tools.tools().first().context("there is no tool to run")?;
    if tool.unchecked_output().next().is_some() {
        return Err(anyhow!("the output schema has a mistake; correct that first"));
    }
    let arguments = match tools.check_arguments(tool.name(), &arguments) {
        Ok(arguments) => arguments,
        Err(error) => {
            return Ok(Ran {
                outcome: Outcome::Refused,
                error: Some(error.to_string()),
                output: None,
                standard_error: String::new(),
                notes: Vec::new(),
            });
        }
    };
    let repairs = arguments.repairs.iter().map(|repair| format!("repaired: {repair}"));
    let notes = repairs.chain(arguments.misspellings.iter().map(ToString::to_string)).collect();
    let TestRun { result, standard_error } = handler(tool.clone(), arguments.value).await;
    let (error, output) = match result {
        Ok(output) => (output_error(tool, json_file::strip_bom(&output)), Some(output)),
        Err(error) => (Some(error), None),
    };
    let outcome = if error.is_some() { Outcome::Failed } else { Outcome::Done };
    Ok(Ran { outcome, error, output, standard_error, notes })
}

/// The verdict is the one that a model's call gets. The words name the values, where they can.
fn output_error(tool: &CompiledTool, output: &str) -> Option<String> {
    let withheld = tool.check_output_text(output).err()?;
    Some(match tool.output_schema().map(|schema| schema.validate_text(output)) {
        Some(Err(error)) if !output.trim().is_empty() => {
            format!("The output does not fit the output schema:\n{error}")
        }
        _ => withheld.to_string(),
    })
}
