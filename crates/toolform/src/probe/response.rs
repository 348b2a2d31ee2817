//! What one response is evidence of.

use serde_json::Value;

use bumpalo::Bump;

use crate::wire::{Assistant, RawCall, ResponseError, Server, Stop};

/// What a server answered over HTTP.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The whole body.
    pub body: Vec<u8>,
}

#[derive(Debug)]
pub(super) enum Evidence {
    /// The model finished its turn, with these calls.
    Answered(Vec<RawCall>),
    /// The server found fault with the request, in these words.
    Refused(String),
    /// It says nothing about the request, for this reason.
    Nothing(String),
}

impl Response {
    pub(super) fn evidence(&self, server: &Server) -> Evidence {
        let (status, wire) = (self.status, server.wire);
        let reported = |message| format!("{status}: {message}");
        match (status, server.read(&self.body, &Bump::new()).map(|(turn, _)| *turn)) {
            // Servers repeat a part of the key that they refuse, so nothing is quoted.
            (401 | 403, _) => Evidence::Nothing(reported("the server wants a key, or another one")),
            (200..300, Ok(turn)) => of_turn(turn),
            (200..300, Err(ResponseError::Unreadable { .. })) => {
                Evidence::Nothing(format!("the answer cannot be read as one from {wire}"))
            }
            (200..300, Err(error)) => Evidence::Nothing(error.to_string()),
            // A server that validates calls has this status for a model's mistake too.
            (400 | 422, Ok(Assistant { stop: Stop::Malformed(_), .. })) => malformed(),
            (400 | 422, read) => match reported(&self.complaint(read.err())) {
                words if is_about_capacity(&words) => Evidence::Nothing(words),
                words => Evidence::Refused(words),
            },
            (_, read) => Evidence::Nothing(reported(&self.complaint(read.err()))),
        }
    }

    /// The server's words. They are whole and without needless escapes, so that a key can be found in them.
    fn complaint(&self, error: Option<ResponseError>) -> String {
        match (error, serde_json::from_slice::<Value>(&self.body)) {
            (Some(ResponseError::Provider { message, .. }), _) => message,
            (_, Ok(json)) => json.to_string(),
            (_, Err(_)) => String::from_utf8_lossy(&self.body).into_owned(),
        }
    }
}

/// Whether a complaint is of the server's or the model's capacity, and so of no rule.
fn is_about_capacity(words: &str) -> bool {
    let words = words.to_lowercase().replace('_', " ");
    ["rate limit", "context length", "context size", "context window", "prompt is too long"]
        .iter()
        .any(|phrase| words.contains(phrase))
}

fn of_turn(turn: Assistant) -> Evidence {
    match turn.stop {
        Stop::Finished if turn.calls.iter().all(|call| call.fault.is_none()) => {
            Evidence::Answered(turn.calls)
        }
        Stop::Finished | Stop::Malformed(_) => malformed(),
        Stop::Refused(_) => Evidence::Nothing("the model or a filter refused to answer".to_owned()),
        Stop::CutOff | Stop::Paused => {
            Evidence::Nothing("the answer was cut off; the model may need more tokens".to_owned())
        }
    }
}

fn malformed() -> Evidence {
    Evidence::Nothing("the model's call was malformed".to_owned())
}
