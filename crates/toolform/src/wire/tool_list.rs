//! Lays out a request's `tools` field: functions, the provider's own tools, and cache points.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::fields::{CACHE, is_deferred};
use super::{Envelope, Fields, Wire};

/// The key of Bedrock's entry for a cache point.
pub(crate) const CACHE_POINT: &str = "cachePoint";

/// One entry of the list, in the API's own form.
#[derive(Debug)]
pub(crate) enum Listed<'a> {
    /// A function's declaration, and the keys that its author wrote.
    Function(Cow<'a, Value>, &'a Fields),
    BuiltIn(Cow<'a, Value>),
}

impl<'a> Listed<'a> {
    fn into_value(self) -> Cow<'a, Value> {
        let (Self::Function(value, _) | Self::BuiltIn(value)) = self;
        value
    }
}

impl Wire {
    /// The request's `tools` field. With `caches_all`, a cache point follows the last entry that can
    /// have one. The other APIs cache by themselves.
    pub(crate) fn tools_field(
        self,
        listed: Vec<Listed<'_>>,
        caches_all: bool,
    ) -> Vec<Cow<'_, Value>> {
        let mut entries = match self {
            Self::Gemini => return with_one_group(listed),
            Self::Bedrock => return with_cache_points(listed, caches_all),
            _ => Vec::from_iter(listed.into_iter().map(Listed::into_value)),
        };
        let can_cache = |entry: &Value| entry.as_object().is_some_and(|tool| !is_deferred(tool));
        if self == Self::Anthropic
            && caches_all
            && let Some(last) = entries.iter_mut().rfind(|entry| can_cache(entry))
            && let Value::Object(last) = last.to_mut()
        {
            last.entry(CACHE).or_insert_with(|| json!({"type": "ephemeral"}));
        }
        entries
    }
}

/// Gemini's functions all go into one entry, where the first of them stood.
fn with_one_group(listed: Vec<Listed<'_>>) -> Vec<Cow<'_, Value>> {
    let first = listed.iter().position(|entry| matches!(entry, Listed::Function(..)));
    let (mut entries, mut functions) = (Vec::new(), Vec::new());
    for entry in listed {
        match entry {
            Listed::Function(declaration, _) => functions.push(declaration.into_owned()),
            Listed::BuiltIn(declaration) => entries.push(declaration),
        }
    }
    if let Some(first) = first {
        let holder = Envelope::of(Wire::Gemini, false).holder;
        entries.insert(first, Cow::Owned(Value::from_iter([(holder, functions)])));
    }
    entries
}

/// Bedrock's cache points are entries. One that would follow no tool has nothing to cache.
fn with_cache_points(listed: Vec<Listed<'_>>, caches_all: bool) -> Vec<Cow<'_, Value>> {
    let mut entries = Vec::new();
    for entry in listed {
        match entry {
            Listed::Function(declaration, written) => {
                entries.push(declaration);
                if let Some(cache) = written.get(CACHE).filter(|cache| cache.is_object()) {
                    entries.push(Cow::Owned(cache_point(cache.get("ttl"))));
                }
            }
            Listed::BuiltIn(point) if is_cache_point(&point) && !ends_in_a_tool(&entries) => {}
            Listed::BuiltIn(declaration) => entries.push(declaration),
        }
    }
    if caches_all && ends_in_a_tool(&entries) {
        entries.push(Cow::Owned(cache_point(None)));
    }
    entries
}

fn cache_point(ttl: Option<&Value>) -> Value {
    let mut point = json!({"type": "default"});
    if let Some(ttl) = ttl {
        point["ttl"] = ttl.clone();
    }
    json!({CACHE_POINT: point})
}

fn is_cache_point(entry: &Value) -> bool {
    entry.get(CACHE_POINT).is_some()
}

fn ends_in_a_tool(entries: &[Cow<'_, Value>]) -> bool {
    entries.last().is_some_and(|last| !is_cache_point(last))
}
