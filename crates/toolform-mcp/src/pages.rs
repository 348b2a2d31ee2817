//! Gathers the pages of a server's list of tools.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::value::RawValue;
use toolform::json_file::count_values;
use toolform::limits::{FILE_BYTES, FILE_TOOLS, FILE_VALUES};

use crate::rpc::Object;

#[derive(Debug, Default)]
pub(crate) struct Pages {
    /// The text of each tool. A page that comes twice adds nothing.
    tools: IndexSet<String>,
    cursors: HashSet<String>,
    bytes: usize,
    values: usize,
}

impl Pages {
    /// Takes a `tools/list` result, and returns the cursor of the next page if there is one.
    ///
    /// An empty cursor is a cursor like any other. One that came before ends the list.
    pub(crate) fn add(&mut self, result: &RawValue) -> Result<Option<String>, String> {
        self.bytes += result.get().len();
        if self.bytes > FILE_BYTES {
            return Err(format!("its list is larger than the limit of {} MiB", FILE_BYTES >> 20));
        }
        self.values += count_values(result.get());
        if self.values > FILE_VALUES {
            return Err(format!("its list has more than the limit of {FILE_VALUES} JSON values"));
        }
        let page = Object::of(Some(result));
        let tools: Vec<&RawValue> =
            page.read("tools").ok_or("its answer has no list of `tools`")?;
        self.tools.extend(tools.into_iter().map(|tool| tool.get().to_owned()));
        if self.tools.len() > FILE_TOOLS {
            return Err(format!("its list has more than the limit of {FILE_TOOLS} tools"));
        }
        Ok(page.read::<String>("nextCursor").filter(|cursor| self.cursors.insert(cursor.clone())))
    }

    /// The text of each tool, as the server wrote it.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(String::as_str)
    }

    /// All of them as a tools file, with one on each line.
    pub(crate) fn to_file(&self) -> String {
        format!("{{\"tools\": [\n{}\n]}}\n", self.tools().collect::<Vec<_>>().join(",\n"))
    }
}
