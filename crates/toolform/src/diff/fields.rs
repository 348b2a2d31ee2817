//! Compares what two versions of a tool have besides their schemas.

use serde_json::{Map, Value};

use super::words::change_of;
use super::{Change, Kind};
use crate::json::{self, key_pointer};
use crate::note::Part;
use crate::source::Tool;
use crate::util::IndexSet;

/// MCP's hints, and what each is if it is not given.
const HINTS: [(&str, bool); 4] = [
    ("readOnlyHint", false),
    ("destructiveHint", true),
    ("idempotentHint", false),
    ("openWorldHint", true),
];

const SUBJECT: &str = "the tool";

pub(super) fn compare(tools: [&Tool; 2]) -> Vec<Change> {
    let mut changes = Vec::from_iter(withdrawal(tools));
    for (key, values) in differences(tools.map(Tool::fields), |_| None) {
        let is_steering = match key {
            "name" | "inputSchema" | "outputSchema" | "annotations" => continue,
            "execution" => {
                changes.extend(
                    (task_support(tools[0]) != task_support(tools[1])).then(|| tasks(tools)),
                );
                continue;
            }
            key => matches!(key, "description" | "title"),
        };
        let message = change_of(SUBJECT, key, values.each_ref().map(Option::as_ref));
        let change = Change::new(Part::Tool, Kind::Compatible, message);
        let pointers = tools.map(|tool| tool.get(key).map(|_| key_pointer("", key)));
        changes.push(Change { steers_model: is_steering, ..change }.at(pointers));
    }
    let default = |key: &str| Some(HINTS.iter().find(|(hint, _)| *hint == key)?.1.into());
    for (key, values) in differences(tools.map(Tool::annotations), default) {
        let message = change_of(SUBJECT, key, values.each_ref().map(Option::as_ref));
        let pointer =
            |tool: &Tool| tool.annotations().get(key).map(|_| key_pointer("/annotations", key));
        changes.push(Change::model_visible(Part::Tool, message).at(tools.map(pointer)));
    }
    changes
}

/// The keys whose values differ. One that is null or empty counts as not given.
fn differences(
    fields: [&Map<String, Value>; 2],
    default: impl Fn(&str) -> Option<Value>,
) -> impl Iterator<Item = (&str, [Option<Value>; 2])> {
    let keys = IndexSet::from_iter(fields.into_iter().flat_map(Map::keys).map(String::as_str));
    let is_given = |value: &&Value| {
        !value.is_null() && *value != "" && value.as_object().is_none_or(|it| !it.is_empty())
    };
    keys.into_iter().filter_map(move |key| {
        match fields.map(|it| it.get(key).filter(is_given).cloned().or_else(|| default(key))) {
            [None, None] => None,
            [Some(old), Some(new)] if json::equal(&old, &new) => None,
            values => Some((key, values)),
        }
    })
}

fn withdrawal([old, new]: [&Tool; 2]) -> Option<Change> {
    (new.is_app_only() && !old.is_app_only()).then(|| {
        let message = "the tool is now only for an app, so no model can call it";
        Change::new(Part::Tool, Kind::Breaking, message)
            .at([None, Some("/_meta/ui/visibility".into())])
    })
}

/// Whether it is called as one of MCP's tasks: `forbidden`, `optional` or `required`.
fn task_support(tool: &Tool) -> &str {
    tool.get("execution").and_then(|it| it.get("taskSupport")?.as_str()).unwrap_or("forbidden")
}

/// Only `optional` suits both the callers who ask for a task and those who do not.
fn tasks(tools: [&Tool; 2]) -> Change {
    let [old, new] = tools.map(|tool| Value::from(task_support(tool)));
    let kind = if new == "optional" { Kind::Compatible } else { Kind::Breaking };
    let pointers = tools.map(|tool| tool.get("execution").map(|_| "/execution/taskSupport".into()));
    Change::new(Part::Tool, kind, change_of(SUBJECT, "taskSupport", [Some(&old), Some(&new)]))
        .at(pointers)
}
