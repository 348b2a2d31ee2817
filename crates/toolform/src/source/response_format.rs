//! Reads the schema for a structured answer, in any API's form, as a tool.

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::raw_object::RawObject;
use super::{Location, Tool, ToolError, envelope};
use crate::json::{self, child_pointer};

/// Where a request has an object that wraps the schema.
const WRAPPED: [&[&str]; 5] = [
    &["response_format"],
    &["text", "format"],
    &["output_config", "format"],
    &["output_format"],
    &["outputConfig", "textFormat"],
];

/// The keys that lead on from such an object to the one with the `schema`.
const WRAPPERS: [&str; 3] = ["json_schema", "structure", "jsonSchema"];

/// Gemini has the schema itself among the settings for generation.
const GEMINI_SETTINGS: [&str; 2] = ["generationConfig", "generation_config"];
const GEMINI_KEYS: [&str; 4] =
    ["responseSchema", "responseJsonSchema", "response_schema", "response_json_schema"];

/// The pointer to a request's format, and its text. One that has no schema does not count.
pub(super) fn find<'t>(request: &RawObject<'t>) -> Option<(String, &'t str)> {
    let at = |path: &[&str]| {
        let json = request.at(path).filter(|json| json.starts_with('{'))?;
        Some((path.iter().fold(String::new(), |at, key| child_pointer(&at, key)), json))
    };
    let has_schema = |(_, json): &(String, &str)| {
        let format = RawObject::parse(json);
        format.has("schema") || WRAPPERS.into_iter().any(|key| format.has(key))
    };
    // Interactions takes a list, with a format for each medium.
    let in_list = || {
        let listed: Vec<&RawValue> = serde_json::from_str(request.at(WRAPPED[0])?).ok()?;
        let formats = listed.into_iter().map(RawValue::get).enumerate();
        let objects = formats.filter(|(_, json)| json.starts_with('{'));
        objects.map(|(at, json)| (format!("/response_format/{at}"), json)).find(has_schema)
    };
    let in_settings = |key| GEMINI_SETTINGS.into_iter().find_map(|settings| at(&[settings, key]));
    // The settings may stand alone. With a name, those keys are a tool's.
    let alone = |key| at(&[key]).filter(|_| !request.has("name"));
    let of_gemini = || GEMINI_KEYS.into_iter().find_map(|key| in_settings(key).or(alone(key)));
    WRAPPED.into_iter().filter_map(at).find(has_schema).or_else(in_list).or_else(of_gemini)
}

pub(super) fn is_one(entry: &Map<String, Value>) -> bool {
    let has = |key: &str| entry.contains_key(key);
    let is_marked = match entry.get("type").and_then(Value::as_str) {
        Some("json_schema") => true,
        Some("json_object" | "text") => has("schema"),
        Some(_) => false,
        None => has("schema") && has("strict"),
    };
    is_marked && !envelope::has_tool_key(has)
}

pub(super) fn open(
    mut fields: Map<String, Value>,
    location: &mut Location,
) -> Result<Tool, ToolError> {
    for key in WRAPPERS {
        if let Some(Value::Object(inner)) = fields.get_mut(key) {
            fields = std::mem::take(inner);
            location.wrapper = Some(child_pointer(location.fields(), key));
        }
    }
    let schema = fields.shift_remove("schema");
    let text = |key: &str| fields.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
    let invalid = |message| ToolError::invalid(text("name").unwrap_or_default(), message);
    let schema = match schema {
        None | Some(Value::Null) => {
            return Err(invalid("the response format has no `schema`".to_owned()));
        }
        // Bedrock takes it as JSON text.
        Some(Value::String(json)) => json::parse_document(&json)
            .map_err(|error| invalid(format!("`schema` is not JSON: {}", error.message)))?,
        Some(schema) => schema,
    };
    let parent = location.fields().to_owned();
    let place = |key| text(key).map(|_| child_pointer(&parent, key));
    (location.name, location.description) = (place("name"), place("description"));
    location.input = Some(child_pointer(&parent, "schema"));
    let name = text("name").unwrap_or_else(|| envelope::name_of_bare(&schema)).to_owned();
    Ok(Tool::new(name, text("description").unwrap_or_default(), schema))
}
