//! Reads tools that are plain dicts with no text in between, which saves a fifth of compiling them.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use serde_json::{Map, Number, Value};
use toolform::{Tool, limits};

/// A list that is larger than this goes as text, where the limits on a file hold.
const BYTES: usize = 4 << 20;

/// What a value counts for, besides its text.
const VALUE_BYTES: usize = 8;

#[pyclass(frozen, module = "toolform._native")]
pub(crate) struct PlainTools(pub(crate) Vec<Tool>);

#[pymethods]
impl PlainTools {
    /// `None` unless each item is one tool, of JSON's exact types and with no key that is `refused`.
    #[staticmethod]
    fn of(items: &Bound<'_, PyList>, refused: &str) -> Option<Self> {
        let mut reader = Reader { room: BYTES, refused };
        let tool = |item| Tool::from_item(reader.value(&item, limits::NESTING)?);
        items.iter().map(tool).collect::<Option<_>>().map(Self)
    }
}

/// It runs no Python code, so nothing can change under its iterators.
struct Reader<'a> {
    room: usize,
    refused: &'a str,
}

impl Reader<'_> {
    fn value(&mut self, value: &Bound<'_, PyAny>, levels: usize) -> Option<Value> {
        Some(if value.is_exact_instance_of::<PyString>() {
            self.string(value)?.into()
        } else if let Ok(dict) = value.cast_exact::<PyDict>() {
            let below = self.enter(dict.len(), levels)?;
            let mut members = Map::with_capacity(dict.len());
            for (key, member) in dict {
                let key = self.string(&key).filter(|key| key != self.refused)?;
                members.insert(key, self.value(&member, below)?);
            }
            members.into()
        } else if let Ok(list) = value.cast_exact::<PyList>() {
            let below = self.enter(list.len(), levels)?;
            let mut items = Vec::with_capacity(list.len());
            for item in list {
                items.push(self.value(&item, below)?);
            }
            Value::Array(items)
        } else if let Ok(flag) = value.cast_exact::<PyBool>() {
            flag.is_true().into()
        } else if value.is_exact_instance_of::<PyInt>() {
            value.extract::<i64>().ok()?.into()
        } else if let Ok(float) = value.cast_exact::<PyFloat>() {
            Number::from_f64(float.value())?.into()
        } else {
            value.is_none().then_some(Value::Null)?
        })
    }

    /// Takes the room for a container's `children`, and gives the levels that are left for them.
    fn enter(&mut self, children: usize, levels: usize) -> Option<usize> {
        self.room = self.room.checked_sub(children.checked_mul(VALUE_BYTES)?)?;
        levels.checked_sub(1)
    }

    fn string(&mut self, value: &Bound<'_, PyAny>) -> Option<String> {
        let text = value.cast_exact::<PyString>().ok()?.to_str().ok()?;
        self.room = self.room.checked_sub(text.len())?;
        Some(text.to_owned())
    }
}
