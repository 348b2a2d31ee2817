//! Takes a call's arguments out of a request, and makes the rest fit for rmcp.

use std::borrow::Cow;

use serde_json::value::RawValue;
use serde_json::{Map, Value};
use toolform::json_file::RESERVED_KEY_PREFIX;

use crate::rpc::{self, Message, Object};

/// The most that a request may hold beside a call's arguments.
pub(super) const ENVELOPE_BYTES: usize = 1 << 20;

/// About how many times its size that part takes in rmcp's hands.
const ENVELOPE_GROWTH: usize = 32;

#[derive(Debug)]
pub(super) struct Prepared<'a> {
    /// What rmcp is to read.
    pub(super) envelope: Cow<'a, str>,
    pub(super) is_call: bool,
    pub(super) arguments: Option<&'a RawValue>,
}

impl<'a> Prepared<'a> {
    /// Takes a message apart. rmcp compares headers with arguments, so it still gets those that
    /// `header_schema` marks for the tool. The error says why rmcp must not see the message.
    pub(super) fn new<'s>(
        line: &'a str,
        header_schema: impl Fn(&str) -> Option<&'s Map<String, Value>>,
    ) -> Result<Self, String> {
        let call = Message::parse(line).ok();
        let call = call.filter(|message| message.method.as_deref() == Some("tools/call"));
        let mut params = Object::of(call.as_ref().and_then(|call| call.params));
        let arguments = params.take("arguments");
        let mut envelope = Cow::Borrowed(line);
        if let Some(arguments) = arguments {
            if let Some(schema) = params.read::<String>("name").and_then(|it| header_schema(&it)) {
                params.set("arguments", &in_headers(arguments, schema));
            }
            envelope = rpc::replacing(line, "params", &params).into();
        }
        if has_reserved_key(&envelope) {
            return Err(format!(
                "a key begins with `{RESERVED_KEY_PREFIX}`, which the JSON parser reserves"
            ));
        }
        if envelope.len() > ENVELOPE_BYTES {
            // Then its arguments could not be told from the rest.
            Message::parse(line)?;
            return Err(format!(
                "apart from a call's arguments, it is larger than the limit of {} MiB",
                ENVELOPE_BYTES >> 20
            ));
        }
        Ok(Self { envelope, is_call: call.is_some(), arguments })
    }

    /// About how many bytes rmcp holds while the request is open.
    pub(super) fn envelope_bytes(&self) -> usize {
        self.envelope.len() * ENVELOPE_GROWTH
    }

    /// The same with the arguments.
    pub(super) fn bytes(&self) -> usize {
        self.envelope_bytes() + self.arguments.map_or(0, |it| it.get().len())
    }
}

/// Whether a property at any depth of `schema` is copied into a header.
pub(super) fn has_headers(schema: &Map<String, Value>) -> bool {
    schema.contains_key("x-mcp-header") || properties(schema).any(|(_, inner)| has_headers(inner))
}

fn properties(schema: &Map<String, Value>) -> impl Iterator<Item = (&str, &Map<String, Value>)> {
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    properties.filter_map(|(name, inner)| Some((name.as_str(), inner.as_object()?)))
}

/// Those of the `arguments` that are copied into headers.
fn in_headers(arguments: &RawValue, schema: &Map<String, Value>) -> Object<'static> {
    let (written, mut kept) = (Object::of(Some(arguments)), Object::default());
    for (name, inner) in properties(schema).filter(|(_, inner)| has_headers(inner)) {
        match written.get(name) {
            Some(value) if value.get().starts_with('{') => {
                kept.set(name, &in_headers(value, inner))
            }
            Some(value) if !value.get().starts_with('[') => kept.set(name, &value),
            _ => {}
        }
    }
    kept
}

/// Whether JSON text has a reserved key, at any depth and in any spelling.
fn has_reserved_key(json: &str) -> bool {
    if !json.contains(RESERVED_KEY_PREFIX) && !json.contains("\\u00") {
        return false;
    }
    let (mut bytes, mut opened) = (json.bytes().enumerate(), None);
    while let Some((at, byte)) = bytes.next() {
        match (byte, opened) {
            (b'\\', Some(_)) => _ = bytes.next(),
            (b'"', None) => opened = Some(at),
            (b'"', Some(start)) => {
                opened = None;
                if json[at + 1..].trim_ascii_start().starts_with(':')
                    && let Ok(key) = serde_json::from_str::<String>(&json[start..=at])
                    && key.starts_with(RESERVED_KEY_PREFIX)
                {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}
