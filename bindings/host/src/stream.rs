//! A response while it streams.

use std::collections::HashMap;

use serde_json::{Value, json};
use toolform::{Event, Partial};

use crate::calls::Calls;
use crate::error::{Error, Result};
use crate::tools::Tools;

/// Takes a stream's pieces until it is finished.
#[derive(Debug)]
pub struct Stream {
    open: Option<toolform::Stream<()>>,
    /// Each started call's name, by its number.
    names: Vec<String>,
    /// What the host was last given of each call.
    shown: HashMap<usize, Partial>,
}

impl Tools {
    /// Starts on a streamed response.
    pub fn stream(&self) -> Stream {
        Stream { open: Some(self.compiled.stream()), names: Vec::new(), shown: HashMap::new() }
    }
}

fn finished() -> Error {
    Error::usage("the stream is finished")
}

impl Stream {
    /// Takes bytes that are split anywhere, and gives a list of events.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Value> {
        let events = self.open.as_mut().ok_or_else(finished)?.push(bytes)?;
        Ok(self.describe(events))
    }

    /// The same for the JSON of one event that an SDK has parsed.
    pub fn push_event(&mut self, json: &str) -> Result<Value> {
        let events = self.open.as_mut().ok_or_else(finished)?.push_event(json)?;
        Ok(self.describe(events))
    }

    /// Each event as `[type, text]`, or as `[type, the call's number, its name]`.
    fn describe(&mut self, events: Vec<Event>) -> Value {
        let describe = |event| {
            let (kind, call) = match event {
                Event::Text(text) => return Some(json!(["text", text])),
                Event::Reasoning(text) => return Some(json!(["reasoning", text])),
                Event::Started { call, name } => {
                    self.names.push(name);
                    ("started", call)
                }
                Event::Arguments { call } => ("arguments", call),
                Event::Finished { call } => ("finished", call),
                Event::Withdrawn { call } => ("withdrawn", call),
                _ => return None,
            };
            Some(json!([kind, call, self.names.get(call)]))
        };
        events.into_iter().filter_map(describe).collect()
    }

    /// What has come of a call's arguments while the stream is open, and whether that has changed
    /// since it was last asked for. The host keeps its objects until then.
    pub fn partial(&mut self, call: usize) -> Option<(Partial, bool)> {
        let last = self.shown.remove(&call);
        let partial = self.open.as_ref()?.partial(call)?;
        self.shown.insert(call, partial.clone());
        let is_new = last.is_none_or(|last| last != partial);
        Some((partial, is_new))
    }

    /// Ends the stream.
    pub fn finish(&mut self) -> Result<Calls> {
        Ok(Calls(self.open.take().ok_or_else(finished)?.finish()?))
    }
}
