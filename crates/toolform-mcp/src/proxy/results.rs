//! Checks a tool's result on its way to the client, and changes it as little as possible.

use std::borrow::Cow;

use serde_json::value::RawValue;
use toolform::limits::VALUE_BYTES;
use toolform::{CompiledTool, McpRevision, Output, ValueError};

use super::content;
use super::pending::{Key, Origin};
use crate::fields;
use crate::lines::log;
use crate::rpc::{self, Object};

const STRUCTURED: &str = "structuredContent";

const UNKNOWN_TASK: &str = "The tool did run, but its result is withheld: the proxy does not know \
    this task, or no longer does, and so cannot check the result.";

/// An error result, whose text is for the model.
pub(super) fn error(text: &str, revision: McpRevision) -> Box<RawValue> {
    rpc::raw(&Output::error(text).to_mcp(revision))
}

/// The task that an interim result stands for, in either revision's form.
pub(super) fn task(result: &Object<'_>) -> Option<Key> {
    result
        .get("taskId")
        .map(Key::of)
        .or_else(|| Object::of(result.get("task")).get("taskId").map(Key::of))
}

/// What the client gets in place of `result`, unless that can pass as it is.
pub(super) fn check(
    result: &RawValue,
    origin: &Origin,
    revision: McpRevision,
) -> Option<Box<RawValue>> {
    check_within(result, origin, revision, true)
}

/// The same for the state of a task, which holds the result once it is done.
pub(super) fn check_task(
    task: &RawValue,
    origin: &Origin,
    revision: McpRevision,
) -> Option<Box<RawValue>> {
    if matches!(origin, Origin::Other) {
        return None;
    }
    let mut members = Object::of(Some(task));
    let inner = members.get("task").and_then(|inner| check_state(inner, origin, revision));
    let Some(inner) = inner else { return check_state(task, origin, revision) };
    members.set("task", &inner);
    let mended = rpc::raw(&members);
    Some(check_state(&mended, origin, revision).unwrap_or(mended))
}

/// Checks the `result` of one object. A task's state stands by itself, or under the key `task`.
fn check_state(state: &RawValue, origin: &Origin, revision: McpRevision) -> Option<Box<RawValue>> {
    let mut members = Object::of(Some(state));
    let result = members.get("result").filter(|result| result.get() != "null");
    match result.and_then(|result| check_within(result, origin, revision, false)) {
        Some(checked) => members.set("result", &checked),
        // Written anew, it has only the members that were looked at.
        None if rpc::repeats_a_key(state) => {}
        None => return None,
    }
    Some(rpc::raw(&members))
}

fn check_within(
    result: &RawValue,
    origin: &Origin,
    revision: McpRevision,
    may_be_a_task: bool,
) -> Option<Box<RawValue>> {
    let tool = match origin {
        Origin::Other => return None,
        Origin::Call(called) => called.tool(),
        Origin::UnknownTask => None,
    };
    let checked = open(result).and_then(|members| {
        if !is_interim(&members) {
            mend(&members, tool, revision)
        } else if members.get("result").or(members.get("task")).is_none() {
            Ok(None)
        } else if may_be_a_task {
            Ok(check_task(result, origin, revision))
        } else {
            Err(withheld("it is a task inside a task"))
        }
    });
    checked.unwrap_or_else(|reason| Some(error(&reason, revision)))
}

fn open(result: &RawValue) -> Result<Object<'_>, String> {
    if result.get().len() > VALUE_BYTES {
        return Err(withheld(&format!("it is {}", ValueError::too_large())));
    }
    let members = Object::parse(result.get()).ok_or_else(|| withheld("it is not an object"))?;
    if rpc::repeats_a_key(result) {
        return Err(withheld("it repeats a key"));
    }
    Ok(members)
}

/// Without a `tool`, only an error result passes.
fn mend(
    result: &Object<'_>,
    tool: Option<&CompiledTool>,
    revision: McpRevision,
) -> Result<Option<Box<RawValue>>, String> {
    // Some servers write null for a member that they mean to leave out.
    let given = |key| result.get(key).filter(|value| value.get() != "null");
    let written: Vec<&RawValue> = match given("content") {
        Some(_) => result.read("content").ok_or_else(|| withheld("its `content` is not a list"))?,
        None => Vec::new(),
    };
    let takes_null = || {
        tool.and_then(CompiledTool::output_schema)
            .is_some_and(|schema| schema.validate_text("null").is_ok())
    };
    let data = result.get(STRUCTURED).filter(|data| data.get() != "null" || takes_null());
    // Only a flag that is absent or `false` means success.
    let is_error = given("isError").is_some_and(|flag| flag.get() != "false");
    if !is_error {
        validate(data, tool.ok_or(UNKNOWN_TASK)?)?;
    }
    // Clients hold even an error's data to the output schema.
    let misfit = data.filter(|_| is_error && tool.is_some_and(|it| validate(data, it).is_err()));

    let mut blocks = content::mend(&written).map_err(|reason| withheld(&reason))?;
    // Many clients show a model only the content.
    if let Some(data) = misfit.or(data.filter(|_| !written.iter().any(|it| content::is_text(it)))) {
        let place = if misfit.is_some() { blocks.len() } else { 0 };
        blocks.insert(place, Cow::Owned(rpc::raw(&content::text_block(data.get()))));
    }
    let data = data.filter(|_| misfit.is_none());

    let mut changes = Object::default();
    if given("content").is_none() || blocks.iter().any(|block| matches!(block, Cow::Owned(_))) {
        changes.set("content", &blocks);
    }
    if result.get("isError").is_some() && result.read::<bool>("isError").is_none() {
        changes.set("isError", &is_error);
    }
    if revision == McpRevision::Stateless && result.read::<String>("resultType").is_none() {
        changes.set("resultType", &"complete");
    }
    if let Some((key, data)) = revision.wrapper().zip(data)
        && !data.get().starts_with('{')
    {
        let mut wrapper = Object::default();
        wrapper.set(key, &data);
        changes.set(STRUCTURED, &wrapper);
    }
    let drops_data = misfit.is_some()
        || (revision == McpRevision::Handshake
            && data.is_none()
            && result.get(STRUCTURED).is_some());
    let mut mended = result.clone();
    let pruned = fields::prune(&mut mended, fields::RESULT).unwrap_or_default();
    if changes.is_empty() && !drops_data && pruned.is_empty() {
        return Ok(None);
    }
    mended.extend(changes);
    mended.retain(|key| !(drops_data && key == STRUCTURED));
    rpc::try_raw(&mended).map(Some).map_err(|reason| withheld(&reason))
}

/// Whether the server asks for input or has made a task, and so has no result yet.
fn is_interim(result: &Object<'_>) -> bool {
    let kind = result.read::<String>("resultType");
    let is_marked = matches!(kind.as_deref(), Some("input_required" | "task"));
    let names_task =
        Object::of(result.get("task")).get("taskId").is_some_and(|id| id.get() != "null");
    result.get("content").or(result.get(STRUCTURED)).is_none() && (is_marked || names_task)
}

/// A server that worked without the proxy works behind it, so a broken `format` is only logged.
fn validate(data: Option<&RawValue>, tool: &CompiledTool) -> Result<(), String> {
    let Some(data) = data else {
        return tool.check_output(&Output::default()).map_err(|error| error.to_string());
    };
    let verdict = tool.check_output_text(data.get()).or_else(|error| {
        let Some(problem) = error.problems().first() else { return Err(error) };
        tool.check_output_text_without_formats(data.get())?;
        log(format_args!(
            "toolform: {:?}: passed on a result that breaks a format: {problem}",
            tool.name()
        ));
        Ok(())
    });
    verdict.map_err(|error| error.to_string())
}

fn withheld(reason: &str) -> String {
    ValueError::withheld_for(reason).to_string()
}
