//! Turns, and the messages that carry them back.

use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Reply, Turn};

use crate::error::{Error, Result};
use crate::tools::Tools;

/// Reads a saved turn.
pub fn load_turn(json: &str) -> Result<Turn> {
    serde_json::from_str(json)
        .map_err(|error| Error::Usage(format!("this is no saved turn: {error}")))
}

/// Adds replies to a turn, all or none.
pub fn record(turn: &mut Turn, replies: Vec<Reply>) -> Result<()> {
    let mut answered = turn.clone();
    for reply in replies {
        let id = reply.id().to_owned();
        if !answered.record(reply) {
            let message = format!("the call {id:?} has a result already, or is of another turn");
            return Err(Error::Usage(message));
        }
    }
    *turn = answered;
    Ok(())
}

impl Tools {
    /// `{"messages", "blobs"}` for a turn.
    pub fn render(&self, turn: &Turn) -> Value {
        self.with_blobs(self.compiled.render(turn))
    }

    /// The same for the turns of these replies.
    pub fn messages(&self, replies: Vec<Reply>) -> Value {
        self.with_blobs(self.compiled.messages(replies))
    }

    /// AWS's SDKs take bytes where the wire has base64, and would encode a string a second time. So
    /// `blobs` lists the paths at which the host must decode.
    fn with_blobs(&self, messages: Vec<Value>) -> Value {
        let mut blobs = Vec::new();
        if self.compiled.target().wire() == Wire::Bedrock {
            for (index, message) in messages.iter().enumerate() {
                find_blobs(message, &[index.into()], &mut blobs);
            }
        }
        Value::from_iter([("messages", Value::from(messages)), ("blobs", blobs.into())])
    }
}

const BLOBS: [&[&str]; 4] = [
    &["reasoningContent", "redactedContent"],
    &["image", "source", "bytes"],
    &["document", "source", "bytes"],
    &["video", "source", "bytes"],
];

/// Searches the `content` of a message or of a tool's result, and never a tool's own data.
fn find_blobs(holder: &Value, path: &[Value], found: &mut Vec<Value>) {
    for (index, block) in holder["content"].as_array().into_iter().flatten().enumerate() {
        let below = |keys: &[&str]| {
            let keys = keys.iter().map(|key| json!(key));
            Vec::from_iter(path.iter().cloned().chain([json!("content"), json!(index)]).chain(keys))
        };
        for keys in BLOBS {
            if keys.iter().fold(block, |value, key| &value[key]).is_string() {
                found.push(below(keys).into());
            }
        }
        find_blobs(&block["toolResult"], &below(&["toolResult"]), found);
    }
}
