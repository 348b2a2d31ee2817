//! Serializes a request's declarations one at a time.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Compiled, CompiledTool};
use crate::wire::{Envelope, Wire};

impl<T> Compiled<T> {
    /// Serializes as the [`declarations`](Self::declarations) do, but builds only one at a time.
    /// For thousands of tools, that saves most of the memory.
    pub fn streamed_declarations(&self) -> impl Serialize {
        // A cache point goes inside a declaration, which must be there to take it.
        let entries = if self.ends_in_cache_point() {
            self.borrowed_declarations()
        } else {
            self.lay_out(|at, _| Cow::Owned(at.into()))
        };
        Streamed { entries, tools: self.tools() }
    }
}

/// The `tools` field, with positions among `tools` in place of declarations.
struct Streamed<'a> {
    entries: Vec<Cow<'a, Value>>,
    tools: &'a [CompiledTool],
}

struct List<'a>(&'a [Value], &'a [CompiledTool]);

#[derive(Clone, Copy)]
struct Item<'a>(&'a Value, &'a [CompiledTool]);

impl Serialize for Streamed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.entries.iter().map(|entry| Item(entry, self.tools)))
    }
}

impl Serialize for List<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|entry| Item(entry, self.1)))
    }
}

impl Serialize for Item<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self(entry, tools), holder) = (*self, Envelope::of(Wire::Gemini, false).holder);
        if let Some(tool) = entry.as_u64().and_then(|at| tools.get(usize::try_from(at).ok()?)) {
            tool.declare().serialize(serializer)
        } else if let Some(Value::Array(group)) = entry.get(holder) {
            serializer.collect_map([(holder, List(group, tools))])
        } else {
            entry.serialize(serializer)
        }
    }
}
