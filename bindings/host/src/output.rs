//! Results and bound values on their way in, with no number rounded.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolform::{Content, Output, Reply, ValueError};

use crate::error::{Error, Result, describe_invalid, request};

/// What a tool gave.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Returned<'a> {
    Content(#[serde(borrow)] Vec<Piece<'a>>),
    /// An MCP server's `CallToolResult`.
    Mcp(#[serde(borrow)] &'a RawValue),
    Error(String),
    /// Why the host could not write the result as JSON, in words that hold none of it.
    Withheld(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Piece<'a> {
    Text(String),
    Data(#[serde(borrow)] &'a RawValue),
    Image { media_type: String, data: String },
}

pub(crate) fn read_output(json: &str) -> Output {
    let read = || match serde_json::from_str(json).ok()? {
        Returned::Content(pieces) => {
            pieces.into_iter().try_fold(Output::default(), |all, piece| {
                Some(all.with(match piece {
                    Piece::Text(text) => Content::Text(text),
                    Piece::Data(data) => Content::Data(exact(data)?),
                    Piece::Image { media_type, data } => Content::Image { media_type, data },
                }))
            })
        }
        Returned::Mcp(result) => Some(Output::from_mcp(&exact(result)?)),
        Returned::Error(message) => Some(Output::error(message)),
        Returned::Withheld(reason) => Some(Output::failure(ValueError::withheld_for(reason))),
    };
    read().unwrap_or_else(|| Output::failure(ValueError::withheld_for(format!("it {INEXACT}"))))
}

const INEXACT: &str = "is nested too deeply, or holds an integer past 64 bits, a repeated key \
    or half of a surrogate pair";

/// The value, unless reading it would lose something. serde_json would round, and drop a repeated key.
fn exact(json: &RawValue) -> Option<Value> {
    match Output::data(json).content_mut().pop()? {
        Content::Data(value) => Some(value),
        _ => None,
    }
}

pub(crate) fn exact_members(object: &str) -> Result<Vec<(String, Value)>> {
    let member = |(name, json)| match exact(json) {
        Some(value) => Ok((name, value)),
        None => Err(Error::Usage(format!("the value for {name:?} {INEXACT}"))),
    };
    request::<BTreeMap<String, &RawValue>>(object)?.into_iter().map(member).collect()
}

/// Its call's id, whether it tells of a failure, and why if its result was withheld.
pub fn describe_reply(reply: &Reply, with_content: bool) -> Value {
    let withheld = reply.error().and_then(|error| error.downcast_ref::<ValueError>());
    json!({
        "id": reply.id(),
        "is_error": reply.output().is_error(),
        "error": withheld.map(describe_invalid),
        "content": with_content.then(|| reply.output().content()),
    })
}
