//! Counts a file's tools and values before they are parsed, since parsing multiplies their size.

use crate::json::skim;
use crate::util::limits::{FILE_TOOLS, FILE_VALUES};

#[derive(Debug)]
pub(super) struct Tally {
    tools: usize,
    values: usize,
    /// Whether the file is long enough to pass the limit on values.
    counts_values: bool,
}

impl Tally {
    pub(super) fn of(file: &str) -> Self {
        // A value takes two bytes with its comma, and no part of a file is counted more than twice.
        Self { tools: 0, values: 0, counts_values: file.len() >= FILE_VALUES }
    }

    /// Counts the JSON of one more entry, and fails once the file is past a limit.
    pub(super) fn count(&mut self, entry: &str) -> Result<(), String> {
        self.tools += 1;
        if self.counts_values {
            self.values += skim::count_values(entry);
        }
        let limit = if self.tools > FILE_TOOLS {
            format!("{FILE_TOOLS} tools")
        } else if self.values > FILE_VALUES {
            format!("{FILE_VALUES} JSON values")
        } else {
            return Ok(());
        };
        Err(format!("the file has more than the limit of {limit}; split it"))
    }
}
