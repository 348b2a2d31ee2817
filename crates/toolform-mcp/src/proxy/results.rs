//! Checks a tool's result on its way to the client, and changes it as little as possible.

use serde_json::json;
use serde_json::value::RawValue;
use toolform::limits::VALUE_BYTES;
use toolform::{CompiledTool, Content, ErrorKind, Output, ValueError, json_file};

use super::pending::Key;
use crate::revision::{RESULT_WRAPPER, Revision};
use crate::rpc::{self, Object};

const STRUCTURED: &str = "structuredContent";

/// An error result, whose text is for the model.
pub(super) fn error(text: &str, revision: Revision) -> Box<RawValue> {
    let mut result = json!({"content": [{"type": "text", "text": text}], "isError": true});
    if revision == Revision::Stateless {
        result["resultType"] = "complete".into();
    }
    rpc::raw(&result)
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
    tool: &CompiledTool,
    revision: Revision,
) -> Option<Box<RawValue>> {
    mend(result, tool, revision).unwrap_or_else(|reason| Some(error(&reason, revision)))
}

fn mend(
    written: &RawValue,
    tool: &CompiledTool,
    revision: Revision,
) -> Result<Option<Box<RawValue>>, String> {
    if written.get().len() > VALUE_BYTES {
        return Err(withheld(&format!("it is {}", ValueError::too_large())));
    }
    let result = Object::parse(written.get()).ok_or_else(|| withheld("it is not an object"))?;
    if is_interim(&result) {
        return Ok(None);
    }
    let blocks: Vec<&RawValue> = match result.get("content") {
        Some(_) => result.read("content").ok_or_else(|| withheld("its `content` is not a list"))?,
        None => Vec::new(),
    };
    // Some servers write null for a member that they mean to leave out.
    let takes_null =
        || tool.output_schema().is_some_and(|schema| schema.validate_text("null").is_ok());
    let data = result.get(STRUCTURED).filter(|data| data.get() != "null" || takes_null());
    if result.read("isError") != Some(true) {
        validate(data, tool)?;
    }

    let mut changes = Object::default();
    let is_text = |block: &&RawValue| Object::of(Some(block)).read::<&str>("type") == Some("text");
    match data {
        // Many clients show a model only the content.
        Some(data) if !blocks.iter().any(is_text) => {
            let text = rpc::raw(&json!({"type": "text", "text": data.get()}));
            changes.set("content", &[&[&*text], blocks.as_slice()].concat());
        }
        _ if result.get("content").is_none() => changes.set("content", &blocks),
        _ => {}
    }
    match (revision, data) {
        (Revision::Stateless, _) if result.get("resultType").is_none() => {
            changes.set("resultType", &"complete");
        }
        (Revision::Handshake, Some(data)) if !data.get().starts_with('{') => {
            let mut wrapper = Object::default();
            wrapper.set(RESULT_WRAPPER, &data);
            changes.set(STRUCTURED, &wrapper);
        }
        _ => {}
    }
    let drops_null =
        revision == Revision::Handshake && data.is_none() && result.get(STRUCTURED).is_some();
    if changes.is_empty() && !drops_null {
        return Ok(None);
    }
    let mut mended = result.clone();
    mended.extend(changes);
    mended.retain(|key| !(drops_null && key == STRUCTURED));
    Ok(Some(rpc::raw(&mended)))
}

/// Whether the server asks for input or has made a task, and so has no result yet.
fn is_interim(result: &Object<'_>) -> bool {
    let is_marked = result.read::<String>("resultType").is_some_and(|kind| kind != "complete");
    result.get("content").or(result.get(STRUCTURED)).is_none()
        && (is_marked || result.get("task").is_some())
}

fn validate(data: Option<&RawValue>, tool: &CompiledTool) -> Result<(), String> {
    let Some(schema) = tool.output_schema() else { return Ok(()) };
    let check = |output| tool.check_output(&output).map_err(|error| error.to_string());
    let Some(text) = data.map(RawValue::get) else { return check(Output::default()) };
    // Only a failure is worth building a value for.
    let Err(failure) = schema.validate_text(text) else { return Ok(()) };
    let unreadable =
        |_| withheld("it repeats a key, is nested too deeply or has a number out of range");
    check(Output::default().with(Content::Data(json_file::parse(text).map_err(unreadable)?)))?;
    // That judged doubles, and the client gets the digits.
    match failure.kind() {
        ErrorKind::Invalid => Err(withheld("it has a fraction where an integer belongs")),
        _ => Ok(()),
    }
}

fn withheld(reason: &str) -> String {
    format!("The tool did run, but its result is invalid and is withheld: {reason}")
}
