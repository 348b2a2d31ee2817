//! How large a value is, as text and in memory.

use std::io;

use serde::Serialize;
use serde_json::{Map, Value};

use super::TooDeep;
use crate::util::limits;

/// The length of `value` as compact JSON.
pub(crate) fn text_length(value: &impl Serialize) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}

/// About how many bytes of memory `value` takes. Its depth must be within the limit.
#[inline]
pub(crate) fn memory(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len() + 8,
            Value::Array(items) => items.iter().map(memory).sum(),
            Value::Object(members) => 64 + memory_of_members(members),
            _ => 0,
        }
}

/// The same for the members of an object.
pub(crate) fn memory_of_members(members: &Map<String, Value>) -> usize {
    members.iter().map(|(key, value)| 48 + key.len() + memory(value)).sum()
}

/// What some values add up to.
#[derive(Debug, Default)]
pub(crate) struct Size {
    /// How many there are, at any depth.
    pub(crate) values: usize,
    /// The bytes in the JSON pointers to them all.
    pub(crate) pointer_bytes: usize,
}

impl Size {
    /// Adds `root`. It may have been built in memory, so it is followed only so deep.
    pub(crate) fn add(&mut self, root: &Value) -> Result<(), TooDeep> {
        self.add_at(root, 0, limits::NESTING)
    }

    #[inline]
    fn add_at(&mut self, value: &Value, pointer: usize, levels: usize) -> Result<(), TooDeep> {
        self.values += 1;
        self.pointer_bytes += pointer;
        match value {
            Value::Array(_) | Value::Object(_) => self.add_children(value, pointer, levels),
            _ => Ok(()),
        }
    }

    fn add_children(
        &mut self,
        value: &Value,
        pointer: usize,
        levels: usize,
    ) -> Result<(), TooDeep> {
        let levels = levels.checked_sub(1).ok_or(TooDeep)?;
        let mut add = |step: usize, child| self.add_at(child, pointer + 1 + step, levels);
        match value {
            Value::Array(items) => {
                let digits = |index: usize| index.checked_ilog10().unwrap_or(0) as usize + 1;
                items.iter().enumerate().try_for_each(|(index, item)| add(digits(index), item))
            }
            Value::Object(members) => members.iter().try_for_each(|(key, it)| add(key.len(), it)),
            _ => Ok(()),
        }
    }
}

/// Counts the values in `root`.
pub(crate) fn measure(root: &Value) -> Result<usize, TooDeep> {
    let mut size = Size::default();
    size.add(root).map(|()| size.values)
}
