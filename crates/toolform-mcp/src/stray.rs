//! Finds the messages in a server's line that is not one message. A server that logs to standard output may
//! have left a message in it.

use std::fmt;

use serde::de::{Deserializer as _, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use crate::rpc::{self, Message};

/// How many objects that break off are looked at in one line, since each may cost its whole length.
const BROKEN_OBJECTS: usize = 16;

#[derive(Debug)]
pub(crate) enum Part<'a> {
    /// For standard error.
    Junk(&'a str),
    Message(&'a str, Message<'a>),
    /// An answer that cannot be read.
    Broken {
        text: &'a str,
        id: Value,
        reason: String,
    },
}

/// The parts of `line`, in their order. With `damage`, the line is not as the server wrote it, so
/// nothing in it is passed on.
pub(crate) fn extract_messages<'a>(line: &'a str, damage: Option<&str>) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    let (mut taken, mut seen, mut broken) = (0, 0, 0);
    for (start, _) in line.match_indices('{') {
        let rest = &line[start..];
        if start < seen || !rest[1..].trim_ascii_start().starts_with('"') {
            continue;
        }
        let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let whole = values.next().and_then(Result::ok).map(|_| &rest[..values.byte_offset()]);
        let text = whole.unwrap_or(rest);
        let is_first = line[..start].trim_ascii().is_empty();
        let part = Part::of(text, is_first, damage);
        if whole.is_some() || part.is_some() {
            // What an object holds is data, however much it looks like a message.
            seen = start + text.len();
        } else {
            broken += 1;
        }
        if let Some(part) = part {
            parts.extend(Part::junk(&line[taken..start]).into_iter().chain([part]));
            taken = seen;
        }
        if broken == BROKEN_OBJECTS {
            break;
        }
    }
    parts.extend(Part::junk(&line[taken..]));
    parts
}

impl<'a> Part<'a> {
    fn junk(text: &'a str) -> Option<Self> {
        (!text.trim_ascii().is_empty()).then_some(Self::Junk(text))
    }

    fn of(text: &'a str, is_first: bool, damage: Option<&str>) -> Option<Self> {
        let reason = match (damage, Message::parse(text)) {
            (Some(damage), _) => damage.to_owned(),
            (None, Err(reason)) => reason,
            (None, Ok(message)) => {
                return is_from_server(&message).then_some(Self::Message(text, message));
            }
        };
        let outline = Outline::of(text);
        let is_answer = if is_first {
            outline.has_version || (outline.has_outcome && !outline.has_others)
        } else {
            // A log line may quote the start of an answer that is still to come.
            outline.has_outcome && text.contains("\"jsonrpc\"") && text.trim_end().ends_with('}')
        };
        let is_answer =
            is_answer && !outline.has_method && (outline.has_version || !outline.has_others);
        let id = is_answer.then(|| outline.id.or_else(|| rpc::last_id(text))).flatten()?;
        Some(Self::Broken { text, id, reason })
    }
}

/// The id in a line from either side that cannot be read, if the line is an answer.
pub(crate) fn id_of_answer(line: &str) -> Option<Value> {
    let outline = Outline::of(line);
    let is_answer = outline.has_outcome && !outline.has_method;
    is_answer.then(|| outline.id.or_else(|| rpc::last_id(line))).flatten()
}

/// Tells a server's own message from one of the client's that it has logged.
fn is_from_server(message: &Message<'_>) -> bool {
    match message.method.as_deref() {
        None => message.id.is_some() && (message.result.is_some() || message.error().is_some()),
        Some(method) => matches!(
            method,
            "elicitation/create"
                | "roots/list"
                | "sampling/createMessage"
                | "notifications/message"
                | "notifications/progress"
                | "notifications/prompts/list_changed"
                | "notifications/resources/list_changed"
                | "notifications/resources/updated"
                | "notifications/tools/list_changed"
        ),
    }
}

/// An object's own members, as far as it can be read.
#[derive(Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each member is there or not, by itself")]
struct Outline {
    id: Option<Value>,
    has_version: bool,
    has_method: bool,
    has_outcome: bool,
    has_others: bool,
}

impl Outline {
    fn of(text: &str) -> Self {
        let mut outline = Self::default();
        // What came before a fault is all that there is to know.
        let _ = Deserializer::from_str(text).deserialize_map(&mut outline);
        outline
    }
}

impl<'de> Visitor<'de> for &mut Outline {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            match key.as_str() {
                "id" => {
                    self.id = members.next_value::<Option<&RawValue>>()?.and_then(rpc::read_id);
                    continue;
                }
                "jsonrpc" => self.has_version = true,
                "method" => self.has_method = true,
                "result" | "error" => self.has_outcome = true,
                _ => self.has_others = true,
            }
            members.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
