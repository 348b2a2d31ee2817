//! Takes a tool out of any provider's envelope.

use serde_json::{Map, Value, json};
use smallvec::SmallVec;

use super::built_in::{self, BuiltInTool};
use super::{Location, Tool, ToolError, mcp_dump, response_format, unread};
use crate::json::{Types, key_pointer, member};
use crate::wire::Envelope;

/// The key under which the AI SDK's `jsonSchema()` and `zodSchema()` hold a schema, and the keys
/// that they put beside it.
const AI_SDK_WRAPPER: (&str, [&str; 2]) = ("jsonSchema", ["_type", "validate"]);

/// What an entry of a list of tools turns out to be.
#[derive(Debug)]
pub(super) enum Opened {
    Tool(Tool),
    ResponseFormat(Tool),
    BuiltIn(Vec<BuiltInTool>),
}

pub(super) fn wrappers() -> impl Iterator<Item = &'static str> {
    Envelope::ALL.iter().filter_map(|envelope| envelope.wrapper)
}

pub(super) fn inputs() -> impl Iterator<Item = &'static str> + Clone {
    Envelope::ALL.iter().map(|envelope| envelope.input)
}

pub(super) fn outputs() -> impl Iterator<Item = &'static str> + Clone {
    Envelope::ALL.iter().filter_map(|envelope| envelope.output)
}

/// Whether an object `has` a key that only a tool has, such as `parameters` or `toolSpec`.
pub(super) fn has_tool_key(has: impl Fn(&str) -> bool) -> bool {
    inputs().chain(wrappers()).any(has)
}

pub(super) fn is_tool_key(key: &str) -> bool {
    has_tool_key(|known| known == key)
}

/// Whether a `type` is one of JSON Schema's, in any case, and so no kind of tool.
pub(super) fn is_json_type(name: &str) -> bool {
    Types::named(&name.to_lowercase()).is_some()
}

/// Whether an object is a schema that stands for a tool, rather than a tool.
fn is_bare_schema(object: &Map<String, Value>) -> bool {
    const KEYWORDS: [&str; 7] =
        ["properties", "$schema", "$ref", "anyOf", "any_of", "oneOf", "allOf"];
    let is_type = |value: &Value| match value {
        Value::String(name) => is_json_type(name),
        other => !other.is_null(),
    };
    let has = |key: &str| member(object, key).is_some();
    let is_wrapped = || !has("name") && schema_wrapper(object) == Some(AI_SDK_WRAPPER.0);
    !object.keys().any(|key| is_tool_key(key))
        && (member(object, "type").is_some_and(is_type)
            || KEYWORDS.into_iter().any(has)
            || is_wrapped())
}

pub(super) fn name_of_bare(schema: &Value) -> &str {
    let text = |key: &str| schema.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
    text("name").or(text("title")).unwrap_or("tool")
}

/// The key under which an object holds a schema, if that is all that it does.
fn schema_wrapper(outer: &Map<String, Value>) -> Option<&'static str> {
    let (of_ai_sdk, beside) = AI_SDK_WRAPPER;
    let mut keys = outer.keys().filter(|key| !beside.contains(&key.as_str()));
    let only = keys.next().filter(|_| keys.next().is_none())?;
    let known = Envelope::ALL.iter().filter_map(|envelope| envelope.schema_wrapper);
    known.chain([of_ai_sdk]).find(|wrapper| wrapper == only)
}

/// A schema without its wrapper, and the pointer to it.
fn unwrapped(mut schema: Value, pointer: String) -> (Value, String) {
    match schema.as_object().and_then(schema_wrapper) {
        Some(wrapper) => (schema[wrapper].take(), key_pointer(&pointer, wrapper)),
        None => (schema, pointer),
    }
}

fn into_object(entry: Value) -> Result<Map<String, Value>, ToolError> {
    let Value::Object(fields) = entry else {
        let message = "a tool must be an object with a `name` and an `inputSchema`";
        return Err(ToolError::invalid("", message));
    };
    Ok(fields)
}

/// Reads an entry in any form, and records in `location` where its parts were.
pub(super) fn open(entry: Value, location: &mut Location) -> Result<Opened, ToolError> {
    let mut fields = into_object(entry)?;
    if response_format::is_one(&fields) {
        return response_format::open(fields, location).map(Opened::ResponseFormat);
    }
    if is_bare_schema(&fields) {
        return open_bare(fields, location).map(Opened::Tool);
    }
    let built_in = BuiltInTool::all_in(&fields);
    if let Some(first) = built_in.first() {
        // These two may as well be a function whose schema is under the wrong key.
        let is_doubtful = first.wire.is_none() || first.declaration["type"] == "custom";
        let is_function = is_doubtful && fields.contains_key("name");
        if !(is_function && unread::input(&fields).is_some()) {
            return Ok(Opened::BuiltIn(built_in));
        }
    }
    let is_mcp = ["name", Envelope::MCP.input].iter().all(|key| member(&fields, key).is_some());
    if !is_mcp {
        fields = without_wrapper(fields, location)?;
    }
    fields.retain(|key, _| key != "type" && key != "strict");
    // These are everyday words, which a tool in another form may use for something else.
    let is_schema = |key: &str, value: &Value| match key {
        "parameters" => !is_mcp,
        "response" => !is_mcp && value.is_object(),
        _ => true,
    };
    let mut tool = read(fields, Envelope::ALL, is_schema, location)?;
    mcp_dump::respell(&mut tool);
    let tool = Tool::of_fields(tool);
    let schemas = || [Some(tool.input_schema()), tool.output_schema()].into_iter().flatten();
    match tool.unread_schema().or_else(|| schemas().find_map(unread::inside)) {
        Some(message) => Err(ToolError::invalid(tool.name(), message)),
        None => Ok(Opened::Tool(tool)),
    }
}

/// The same for MCP's form alone, in which a key such as `parameters` is the server's own.
pub(super) fn open_mcp(entry: Value, location: &mut Location) -> Result<Tool, ToolError> {
    read(into_object(entry)?, &[Envelope::MCP], |_, _| true, location).map(Tool::of_fields)
}

fn open_bare(fields: Map<String, Value>, location: &mut Location) -> Result<Tool, ToolError> {
    let misplaced = unread::output_in_bare(&fields);
    let (schema, pointer) = unwrapped(fields.into(), location.entry.clone());
    location.input = Some(pointer);
    let name = name_of_bare(&schema).to_owned();
    match misplaced.or_else(|| unread::inside(&schema)) {
        Some(message) => Err(ToolError::invalid(name, message)),
        None => Ok(Tool::new(name, "", schema)),
    }
}

/// The members of an inner object such as `function`, with those beside it.
fn without_wrapper(
    mut fields: Map<String, Value>,
    location: &mut Location,
) -> Result<Map<String, Value>, ToolError> {
    let wrapper = wrappers().find(|key| fields.get(*key).is_some_and(Value::is_object));
    let inner = wrapper.and_then(|wrapper| fields.shift_remove(wrapper));
    let (Some(wrapper), Some(Value::Object(inner))) = (wrapper, inner) else { return Ok(fields) };
    location.wrapper = Some(key_pointer(&location.entry, wrapper));

    let name = inner.get("name").and_then(Value::as_str).unwrap_or_default();
    let mut parts = inputs().chain(outputs()).chain(["description"]);
    if let Some(key) = parts.find(|key| fields.contains_key(*key)) {
        return Err(ToolError::invalid(name, format!("move `{key}` inside `{wrapper}`")));
    }
    if let Some(key) = built_in::bedrock_key(&fields) {
        return Err(ToolError::invalid(name, format!("give `{key}` an entry of its own")));
    }
    Ok(inner.into_iter().chain(fields).collect())
}

/// Puts the schemas under MCP's keys, from those keys of `envelopes` that `is_schema` lets count.
fn read(
    mut tool: Map<String, Value>,
    envelopes: &[Envelope],
    is_schema: impl Fn(&str, &Value) -> bool,
    location: &mut Location,
) -> Result<Map<String, Value>, ToolError> {
    let name = member(&tool, "name").and_then(Value::as_str).unwrap_or_default().to_owned();
    let parent = location.fields().to_owned();
    tool.retain(|_, value| !value.is_null());
    let mut schemas = SmallVec::<[_; 2]>::new();
    for (at, (key, value)) in tool.iter_mut().enumerate() {
        let pointer = || key_pointer(&parent, key);
        let envelopes = if is_schema(key, value) { envelopes } else { &[] };
        let (mcp_key, found_at) = if envelopes.iter().any(|envelope| envelope.input == key) {
            ("inputSchema", &mut location.input)
        } else if envelopes.iter().any(|envelope| envelope.output == Some(key)) {
            ("outputSchema", &mut location.output)
        } else {
            match key.as_str() {
                "name" => location.name = Some(pointer()),
                "description" => location.description = Some(pointer()),
                _ => {}
            }
            continue;
        };
        let (schema, pointer) = unwrapped(value.take(), pointer());
        (*value, *found_at) = (schema, Some(pointer));
        if schemas.iter().any(|(_, earlier, _)| *earlier == mcp_key) {
            let message = format!("it has a second schema under `{key}`; keep one");
            return Err(ToolError::invalid(name, message));
        }
        schemas.push((at, mcp_key, (key != mcp_key).then(|| key.clone())));
    }
    for (at, mcp_key, written) in schemas {
        if let Some(schema) = written.and_then(|key| tool.shift_remove(&key)) {
            tool.shift_insert(at, mcp_key.to_owned(), schema);
        }
    }
    if name.is_empty() {
        return Err(ToolError::invalid("", "it has no name; add `\"name\": \"...\"`"));
    }
    if member(&tool, "description").is_some_and(|description| !description.is_string()) {
        return Err(ToolError::invalid(name, "`description` must be a string"));
    }
    if let Some(message) = unread::input(&tool) {
        return Err(ToolError::invalid(name, message));
    }
    if member(&tool, "inputSchema").is_none() {
        tool.insert("inputSchema".to_owned(), json!({"type": "object", "properties": {}}));
    }
    Ok(tool)
}
