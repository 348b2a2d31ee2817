//! The calls that became tasks, whose results come with later requests.

use indexmap::IndexMap;

use super::pending::{Called, Key};

/// A result may be fetched again and again, so nothing says when a task can be forgotten.
const MOST_TASKS: usize = 10_000;

/// The one that was heard of last comes last.
#[derive(Debug, Default)]
pub(super) struct Tasks(IndexMap<Key, Called>);

impl Tasks {
    pub(super) fn get(&self, task: &Key) -> Option<&Called> {
        self.0.get(task)
    }

    /// Where there is no room, the task that has been quiet for longest gives way.
    pub(super) fn note(&mut self, task: Key, called: Called) {
        if self.0.shift_remove(&task).is_none() && self.0.len() == MOST_TASKS {
            self.0.shift_remove_index(0);
        }
        self.0.insert(task, called);
    }
}
