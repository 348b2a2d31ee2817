//! Python's objects to JSON text, within limits that no recursion limit of Python's can lift.

use std::borrow::Cow;
use std::io::Write;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple,
};
use toolform::limits;

/// An envelope does not count against the values inside it, which the library holds to its limit.
const DEPTH: usize = 2 * limits::NESTING;

/// A list that holds another twice, which holds another twice, is small in memory and huge as text.
const BYTES: usize = 2 * limits::FILE_BYTES;

pub(crate) fn dump(value: &Bound<'_, PyAny>) -> PyResult<String> {
    dump_with(value, "plain")
}

fn dump_with(value: &Bound<'_, PyAny>, convert: &'static str) -> PyResult<String> {
    let mut writer = Writer { json: Vec::with_capacity(512), convert };
    writer.value(value, DEPTH)?;
    Ok(String::from_utf8(writer.json)?)
}

/// Text or bytes as they are, since they are JSON already, and anything else as JSON.
#[inline]
pub(crate) fn json_text<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, str>> {
    if let Ok(text) = value.cast::<PyString>() {
        // With half of a surrogate pair, the library gets that as an escape, and refuses it.
        text.to_str().map(Cow::Borrowed).or_else(|_| dump(value).map(Cow::Owned))
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        Ok(String::from_utf8(bytes.as_bytes().to_vec())?.into())
    } else if let Ok(bytes) = value.cast::<PyByteArray>() {
        Ok(String::from_utf8(bytes.to_vec())?.into())
    } else {
        dump(value).map(Cow::Owned)
    }
}

/// A value that is written as JSON at once, so that a failure can be put down to it.
#[pyclass(frozen, module = "toolform._native")]
pub(crate) struct Json(String);

#[pymethods]
impl Json {
    #[new]
    fn new(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        dump(value).map(Self)
    }

    /// The same for what a tool has returned.
    #[staticmethod]
    fn of_result(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        dump_with(value, "plain_result").map(Self)
    }

    fn __str__(&self) -> &str {
        &self.0
    }

    /// Whether any object in it has this key, which must need no escapes.
    fn has_key(&self, key: &str) -> bool {
        self.0.contains(&format!("\"{key}\":"))
    }
}

struct Writer {
    json: Vec<u8>,
    /// The function of `toolform._plain` that takes an object of any other type than JSON's.
    convert: &'static str,
}

impl Writer {
    fn value(&mut self, value: &Bound<'_, PyAny>, depth: usize) -> PyResult<()> {
        let Some(below) = depth.checked_sub(1) else {
            return Err(PyValueError::new_err(
                "the value is nested too deeply, or contains itself",
            ));
        };
        if self.json.len() > BYTES {
            return Err(PyValueError::new_err(format!(
                "the value is over {} MiB as JSON",
                BYTES >> 20
            )));
        }
        if let Ok(text) = value.cast::<PyString>() {
            self.string(text)
        } else if let Ok(dict) = value.cast_exact::<PyDict>() {
            // Converting an item runs Python code, which could change the dict under an iterator.
            self.members(&dict.copy()?, below)
        } else if let Ok(list) = value.cast::<PyList>() {
            self.items(list.iter(), below)
        } else if value.is_none() {
            self.raw("null")
        } else if let Ok(flag) = value.cast::<PyBool>() {
            self.raw(flag.is_true())
        } else if value.is_instance_of::<PyInt>() {
            self.integer(value)
        } else if let Ok(float) = value.cast::<PyFloat>() {
            let number = serde_json::Number::from_f64(float.value());
            self.raw(number.ok_or_else(|| PyValueError::new_err("JSON has no NaN or infinity"))?)
        } else if let Ok(tuple) = value.cast::<PyTuple>() {
            self.items(tuple.iter(), below)
        } else if let Ok(json) = value.cast::<Json>() {
            self.raw(&json.get().0)
        } else {
            self.value(&self.converted(value)?, below)
        }
    }

    fn converted<'py>(&self, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        value
            .py()
            .import(intern!(value.py(), "toolform._plain"))?
            .call_method1(self.convert, (value,))
    }

    fn key(&mut self, key: &Bound<'_, PyAny>) -> PyResult<()> {
        if let Ok(key) = key.cast::<PyString>() {
            return self.string(key);
        }
        let is_scalar = |it: &Bound<'_, PyAny>| {
            it.is_none() || it.is_instance_of::<PyInt>() || it.is_instance_of::<PyFloat>()
        };
        let plain = if is_scalar(key) { key.clone() } else { self.converted(key)? };
        if let Ok(key) = plain.cast::<PyString>() {
            return self.string(key);
        }
        // As Python's `json` does, this quotes a scalar.
        if !is_scalar(&plain) {
            return Err(PyTypeError::new_err("a key must be a string or a number"));
        }
        self.raw(format_args!("\"{}\"", dump(&plain)?))
    }

    fn raw(&mut self, json: impl std::fmt::Display) -> PyResult<()> {
        Ok(write!(self.json, "{json}")?)
    }

    fn integer(&mut self, value: &Bound<'_, PyAny>) -> PyResult<()> {
        if let Ok(number) = value.extract::<i64>() {
            return self.raw(number);
        }
        let (py, int) = (value.py(), value.py().get_type::<PyInt>());
        self.raw(int.call_method1(intern!(py, "__repr__"), (value,))?)
    }

    fn string(&mut self, text: &Bound<'_, PyString>) -> PyResult<()> {
        let written = match text.to_str() {
            Ok(text) => serde_json::to_writer(&mut self.json, text).map_err(std::io::Error::from),
            // Half of a surrogate pair. As an escape it fails only its own call, and a stream's next
            // fragment can complete it.
            Err(_) => return self.raw(text.py().import("json")?.call_method1("dumps", (text,))?),
        };
        Ok(written?)
    }

    fn items<'py>(
        &mut self,
        items: impl Iterator<Item = Bound<'py, PyAny>>,
        depth: usize,
    ) -> PyResult<()> {
        self.json.push(b'[');
        for (index, item) in items.enumerate() {
            self.json.extend((index > 0).then_some(b','));
            self.value(&item, depth)?;
        }
        self.json.push(b']');
        Ok(())
    }

    fn members(&mut self, dict: &Bound<'_, PyDict>, depth: usize) -> PyResult<()> {
        self.json.push(b'{');
        for (index, (key, value)) in dict.iter().enumerate() {
            self.json.extend((index > 0).then_some(b','));
            self.key(&key)?;
            self.json.push(b':');
            self.value(&value, depth)?;
        }
        self.json.push(b'}');
        Ok(())
    }
}
