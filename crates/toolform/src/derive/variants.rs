//! Cuts an enum's schema into one tool for each variant, and reads a call back as that variant.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::generate::{Generated, take_description, take_extensions};
use super::probe::Tagging;
use super::{entry, unusable, with_no_parameters};
use crate::call::{Reader, deserialize};
use crate::json::{Json, Trail};
use crate::schema::document::strings;
use crate::tool::ToolError;
use crate::toolset::Entry;
use crate::validate::Problem;

struct Variant {
    name: String,
    description: String,
    extensions: Map<String, Value>,
    /// `None` for a variant that holds nothing.
    arguments: Option<Value>,
}

/// What serde expects beside a variant's name.
#[derive(Clone, Copy, PartialEq)]
enum Payload {
    Nothing,
    /// `()` or a unit struct. It is null to serde, and a tool without parameters to the model.
    Unit,
    Arguments,
}

pub(super) fn split<T: DeserializeOwned + 'static>(
    generated: &Generated,
    tagging: &Tagging,
) -> Result<Vec<(Entry, Reader<T>)>, ToolError> {
    // schemars merges the unit variants that have no docs into one `enum`, which may be all there is.
    let mut alone = generated.root.clone();
    take_description(&mut alone);
    take_extensions(&mut alone);
    let branches =
        generated.root["oneOf"].as_array().map_or(std::slice::from_ref(&alone), Vec::as_slice);

    let mut variants = Vec::new();
    for branch in branches {
        variants.extend(read::<T>(generated, branch.clone(), tagging).map_err(unusable::<T>)?);
    }
    if let Tagging::External(order) = tagging {
        variants.sort_by_key(|variant| order.iter().position(|name| *name == variant.name));
    }
    let tool = |variant: Variant| {
        let held = variant.arguments.map(|arguments| generated.expanded(arguments));
        let (payload, mut arguments) = match held {
            None => (Payload::Nothing, with_no_parameters(&Value::Null)),
            Some(unit) if unit["type"] == "null" => (Payload::Unit, with_no_parameters(&unit)),
            Some(arguments) => (Payload::Arguments, arguments),
        };
        let reader = reader(variant.name.clone(), tagging.clone(), payload);
        arguments
            .as_object_mut()
            .into_iter()
            .for_each(|own| own.extend(variant.extensions.clone()));
        (entry(generated, &variant.name, variant.description, arguments), reader)
    };
    Ok(variants.into_iter().map(tool).collect())
}

fn read<T: DeserializeOwned>(
    generated: &Generated,
    mut branch: Value,
    tagging: &Tagging,
) -> Result<Vec<Variant>, String> {
    let (description, extensions) = (take_description(&mut branch), take_extensions(&mut branch));
    let variant = |name: &str, arguments| Variant {
        name: name.to_owned(),
        description: description.clone(),
        extensions: extensions.clone(),
        arguments,
    };
    let pinned = |schema: &Value| -> Vec<String> {
        schema["const"]
            .as_str()
            .into_iter()
            .chain(strings(&schema["enum"]))
            .map(str::to_owned)
            .collect()
    };
    let nameless = || {
        "a variant's schema does not show its name; \
        derive `JsonSchema` for the enum, without `schema_with`"
            .to_owned()
    };
    let (tag, content) = match *tagging {
        Tagging::External(_) => {
            let units: Vec<Variant> =
                pinned(&branch).iter().map(|name| variant(name, None)).collect();
            return match branch["properties"].as_object().and_then(|only| only.iter().next()) {
                Some((name, arguments)) => Ok(vec![variant(name, Some(arguments.clone()))]),
                // The `enum` is empty if serde skips each of its variants.
                None if units.is_empty() && !branch["enum"].is_array() => Err(nameless()),
                None => Ok(units),
            };
        }
        Tagging::Internal { tag } => (tag, None),
        Tagging::Adjacent { tag, content } => (tag, Some(content)),
    };
    let name = pinned(&branch["properties"][tag]).pop().ok_or_else(nameless)?;
    if let Some(content) = content {
        return Ok(vec![variant(&name, branch["properties"].get(content).cloned())]);
    }
    branch["properties"].as_object_mut().and_then(|listed| listed.shift_remove(tag));
    branch["required"]
        .as_array_mut()
        .into_iter()
        .for_each(|required| required.retain(|name| name != tag));
    branch.as_object_mut().into_iter().for_each(|own| {
        own.retain(|name, value| name != "required" || strings(value).next().is_some())
    });
    if has_field(generated, &branch, tag, 0) {
        return Err(format!(
            "the variant `{name}` has a field `{tag}`, which is also the enum's tag; \
            rename one, or drop `#[serde(tag)]`"
        ));
    }
    // schemars describes a variant that holds a string or a list as if it held nothing.
    if branch == json!({"type": "object", "properties": {}})
        && T::deserialize(json!({tag: name})).is_err()
    {
        return Err(format!(
            "the variant `{name}` holds no struct for the tag to stand in; \
            give it named fields, or drop `#[serde(tag)]`"
        ));
    }
    Ok(vec![variant(&name, Some(branch))])
}

fn has_field(generated: &Generated, schema: &Value, name: &str, depth: usize) -> bool {
    let schema = generated.expanded(schema.clone());
    let mut parts = ["allOf", "anyOf", "oneOf"]
        .into_iter()
        .filter_map(|keyword| schema[keyword].as_array())
        .flatten();
    schema["properties"].get(name).is_some()
        || (depth < 8 && parts.any(|part| has_field(generated, part, name, depth + 1)))
}

/// Puts the variant's name around the arguments, the way that serde expects it.
fn reader<T: DeserializeOwned + 'static>(
    name: String,
    tagging: Tagging,
    payload: Payload,
) -> Reader<T> {
    Arc::new(move |arguments, arena| {
        let label = Json::String(&name);
        let arguments = if payload == Payload::Unit { Json::Null } else { arguments };
        match (&tagging, arguments) {
            (Tagging::External(_), _) if payload == Payload::Nothing => deserialize(label, 0),
            (Tagging::External(_), _) => deserialize(Json::object(&[(&name, arguments)], arena), 1),
            (Tagging::Adjacent { tag, .. }, _) if payload == Payload::Nothing => {
                deserialize(Json::object(&[(tag, label)], arena), 0)
            }
            (Tagging::Adjacent { tag, content }, _) => {
                deserialize(Json::object(&[(tag, label), (content, arguments)], arena), 1)
            }
            // A flattened map takes any key, and this one would pick the variant.
            (Tagging::Internal { tag }, _) if let Some(rival) = arguments.get(tag) => {
                let path = Trail::Root.key(tag).path();
                Err(Box::new(Problem::unknown(path, rival, None)))
            }
            (Tagging::Internal { tag }, Json::Object(object)) => {
                let members: Vec<_> = std::iter::once((*tag, label))
                    .chain(object.members().iter().copied())
                    .collect();
                deserialize(Json::object(&members, arena), 0)
            }
            (Tagging::Internal { .. }, other) => deserialize(other, 0),
        }
    })
}
