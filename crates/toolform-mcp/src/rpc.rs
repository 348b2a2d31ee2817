//! JSON-RPC messages whose contents stay text, so that no field is dropped and no number rounded.

use std::borrow::Cow;
use std::collections::HashSet;

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolform::json_file;

pub(crate) const PARSE_ERROR: i32 = -32700;
pub(crate) const INVALID_REQUEST: i32 = -32600;
pub(crate) const METHOD_NOT_FOUND: i32 = -32601;
pub(crate) const INVALID_PARAMS: i32 = -32602;
pub(crate) const INTERNAL_ERROR: i32 = -32603;

/// The key of `_meta` under which a request names its revision, from 2026-07-28 on.
pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

const ID_KEY: &str = "\"id\"";

/// A request, a notification or a response. One that repeats any of these keys is refused, since
/// two readers could take it for two different messages.
#[derive(Debug, Deserialize)]
pub(crate) struct Message<'a> {
    #[serde(rename = "jsonrpc")]
    _version: Version,
    #[serde(borrow)]
    pub(crate) id: Option<&'a RawValue>,
    pub(crate) method: Option<String>,
    #[serde(borrow)]
    pub(crate) params: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "present")]
    pub(crate) result: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "present")]
    error: Option<&'a RawValue>,
}

#[derive(Debug, Deserialize)]
enum Version {
    #[serde(rename = "2.0")]
    Two,
}

impl<'a> Message<'a> {
    pub(crate) fn parse(line: &'a str) -> Result<Self, String> {
        // serde would read a list into the fields, by position.
        if line.trim_start().starts_with('[') {
            return Err("it is a list, and not one message".to_owned());
        }
        serde_json::from_str(line).map_err(|error| json_file::describe(&error))
    }

    /// A response's error. Some servers write `null` for none.
    pub(crate) fn error(&self) -> Option<&'a RawValue> {
        self.error.filter(|error| error.get() != "null")
    }

    /// This message, which is written in `line`, in a form that clients take. They drop one with a
    /// malformed error, or with a member that does not belong, and go on waiting.
    pub(crate) fn mended(&self, line: &'a str) -> Cow<'a, str> {
        if let (None, Some(fault), Err(reason)) = (&self.method, self.error(), self.outcome()) {
            let fault = Object::of(Some(fault));
            let code = fault.read::<i64>("code");
            if code.is_none() || fault.read::<String>("message").is_none() {
                let code = code.and_then(|code| code.try_into().ok()).unwrap_or(INTERNAL_ERROR);
                let message = format!("The server sent a malformed error: {reason}");
                return error(&self.id, code, &message).into();
            }
        }
        let outcome = if self.error().is_some() { "error" } else { "result" };
        let mut members = members_of(line);
        let written = members.0.len();
        members.retain_mut(|key, value| match key {
            "jsonrpc" => true,
            "id" => self.id.is_some() || self.method.is_none(),
            _ if self.method.is_none() => key == outcome,
            _ => matches!(key, "method" | "params") && value.get() != "null",
        });
        if members.0.len() == written { line.into() } else { text(&members).into() }
    }

    /// A response's result, or else what went wrong.
    pub(crate) fn outcome(&self) -> Result<&'a RawValue, String> {
        match (self.result, self.error()) {
            (_, Some(error)) => Err(Object::of(Some(error))
                .read("message")
                .unwrap_or_else(|| error.get().to_owned())),
            (Some(result), None) => Ok(result),
            (None, None) => Err("its answer has no result".to_owned()),
        }
    }
}

/// Keeps `null` apart from a member that is absent.
fn present<'de, D: Deserializer<'de>>(member: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(member).map(Some)
}

/// The id of a request that cannot be read whole. SDKs write it before the contents, or last.
fn salvage_id(ends: &str) -> Option<Value> {
    let early = || {
        let start = ends.find(ID_KEY)?;
        id_in(&format!("{}}}", &ends[..start + ends[start..].find(',')?]))
    };
    let is_message = ends.starts_with('{') && ends.contains("\"jsonrpc\"");
    is_message.then(|| early().or_else(|| last_id(ends))).flatten()
}

/// The id among the last members of an object whose middle cannot be read.
pub(crate) fn last_id(ends: &str) -> Option<Value> {
    id_in(&format!("{{{}", &ends[ends.rfind(ID_KEY)?..]))
}

fn id_in(object: &str) -> Option<Value> {
    #[derive(Deserialize)]
    struct Identified<'a> {
        #[serde(borrow)]
        id: &'a RawValue,
    }
    let Identified { id } =
        serde_json::from_str(object).ok().filter(|_| object.trim_start().starts_with('{'))?;
    read_id(id)
}

/// An id, unless it is a list or an object, which no id is and which may be of any size.
pub(crate) fn read_id(id: &RawValue) -> Option<Value> {
    (!id.get().starts_with(['[', '{'])).then(|| serde_json::from_str(id.get()).ok())?
}

/// A JSON object, taken apart one level deep.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Object<'a>(IndexMap<String, Cow<'a, RawValue>>);

impl<'a> Object<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        Self::try_parse(text).ok()
    }

    pub(crate) fn try_parse(text: &'a str) -> Result<Self, String> {
        let members: IndexMap<String, &RawValue> =
            serde_json::from_str(text).map_err(|error| json_file::describe(&error))?;
        let borrowed = |(key, value)| (key, Cow::Borrowed(value));
        Ok(Self(members.into_iter().map(borrowed).collect()))
    }

    /// Anything but an object has no members.
    pub(crate) fn of(value: Option<&'a RawValue>) -> Self {
        value.and_then(|value| Self::parse(value.get())).unwrap_or_default()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&RawValue> {
        self.0.get(key).map(AsRef::as_ref)
    }

    /// A member, if it is there and of this type.
    pub(crate) fn read<'s, T: Deserialize<'s>>(&'s self, key: &str) -> Option<T> {
        serde_json::from_str(self.get(key)?.get()).ok()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a member, or replaces it in its place.
    pub(crate) fn set(&mut self, key: &str, value: &impl Serialize) {
        self.0.insert(key.to_owned(), Cow::Owned(raw(value)));
    }

    /// Adds the members of `other`, which win.
    pub(crate) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.shift_remove(key);
    }

    /// Removes a member, and returns it if it is as it was parsed.
    pub(crate) fn take(&mut self, key: &str) -> Option<&'a RawValue> {
        match self.0.shift_remove(key)? {
            Cow::Borrowed(value) => Some(value),
            Cow::Owned(_) => None,
        }
    }

    pub(crate) fn retain_mut(
        &mut self,
        mut keep: impl FnMut(&str, &mut Cow<'a, RawValue>) -> bool,
    ) {
        self.0.retain(|key, value| keep(key, value));
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|key, _| keep(key));
    }
}

/// Whether an object has one of its own keys twice, so that two readers could each take another value.
pub(crate) fn repeats_a_key(object: &RawValue) -> bool {
    // A key that cannot be read, such as half a surrogate pair, may stand for any other.
    let Some(members) = json_file::members(object.get()) else {
        return object.get().starts_with('{');
    };
    let mut keys = HashSet::new();
    members.into_iter().any(|(key, _)| !keys.insert(key))
}

/// The members of the message in `line`: all of them, or JSON-RPC's own if another cannot be held.
fn members_of(line: &str) -> Object<'_> {
    Object::parse(line).unwrap_or_else(|| {
        let mut members = Object::default();
        members.set("jsonrpc", &"2.0");
        if let Ok(Message { id, method, params, result, error, .. }) = Message::parse(line) {
            let method = method.map(|method| raw(&method));
            let own = [
                ("id", id),
                ("method", method.as_deref()),
                ("params", params),
                ("result", result),
                ("error", error),
            ];
            for (key, value) in own {
                if let Some(value) = value {
                    members.set(key, &value);
                }
            }
        }
        members
    })
}

/// The message in `line`, with one of its members replaced.
pub(crate) fn replacing(line: &str, key: &str, value: &impl Serialize) -> String {
    let (value, mut message) = (raw(value), members_of(line));
    message.0.insert(key.to_owned(), Cow::Borrowed(&value));
    text(&message)
}

/// The answer to a line that is no message, under its id if that can be made out.
pub(crate) fn unreadable(line: &str, reason: &str) -> String {
    let is_json = serde_json::from_str::<IgnoredAny>(line).is_ok();
    let code = if is_json { INVALID_REQUEST } else { PARSE_ERROR };
    let id = id_in(line).or_else(|| salvage_id(line));
    error(&id, code, &format!("The message cannot be read: {reason}."))
}

/// The answer to a request whose id is that of one which is still open.
pub(crate) fn repeated_id(id: &impl Serialize) -> String {
    error(id, INVALID_REQUEST, "An open request has the same id.")
}

pub(crate) fn request(id: &impl Serialize, method: &str, params: &impl Serialize) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{},"method":{},"params":{}}}"#,
        text(id),
        text(&method),
        text(params)
    )
}

pub(crate) fn notification(method: &str, params: &Value) -> String {
    json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()
}

pub(crate) fn result(id: &impl Serialize, result: &impl Serialize) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{},"result":{}}}"#, text(id), text(result))
}

pub(crate) fn error(id: &impl Serialize, code: i32, message: &str) -> String {
    let error = json!({"code": code, "message": message});
    format!(r#"{{"jsonrpc":"2.0","id":{},"error":{error}}}"#, text(id))
}

/// The error is for an object that opens with a key that serde_json reserves.
pub(crate) fn try_raw(value: &impl Serialize) -> Result<Box<RawValue>, String> {
    serde_json::value::to_raw_value(value).map_err(|error| json_file::describe(&error))
}

/// For a value whose objects are ours, or open as they did in a [`RawValue`].
pub(crate) fn raw(value: &impl Serialize) -> Box<RawValue> {
    try_raw(value).unwrap_or_default()
}

/// Only JSON values, strings and collections of them come here, and those always serialize.
pub(crate) fn text(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// The revision of a request with this `_meta`.
pub(crate) fn revision(meta: &Object<'_>) -> toolform::McpRevision {
    toolform::McpRevision::of_version(meta.read::<String>(VERSION_KEY).as_deref())
}
