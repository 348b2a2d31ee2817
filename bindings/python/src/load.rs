//! Builds Python's objects, straight from the arena or from a `Value`.

use std::fmt;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Error, Value};
use smallvec::SmallVec;
use toolform::{View, json_file};

use crate::keys::Keys;

pub(crate) fn load<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    Keys::lend(|keys| Builder { py, keys }.deserialize(value)).map_err(out_of_memory)
}

pub(crate) fn parse<'py>(py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyAny>> {
    load(py, &json_file::parse(text).map_err(|error| PyValueError::new_err(error.to_string()))?)
}

#[inline]
pub(crate) fn load_view<'py>(py: Python<'py>, view: &View<'_>) -> PyResult<Bound<'py, PyAny>> {
    Keys::lend(|keys| view.read_with(Builder { py, keys })).map_err(out_of_memory)
}

/// A string that is likely to be asked for again.
#[inline]
pub(crate) fn key<'py>(py: Python<'py>, text: &str) -> Bound<'py, PyString> {
    Keys::lend(|keys| keys.with(py, text, Bound::clone))
}

/// Nothing else can stop a list or a dict with string keys from growing.
fn out_of_memory(error: Error) -> PyErr {
    PyMemoryError::new_err(error.to_string())
}

struct Builder<'py, 'k> {
    py: Python<'py>,
    keys: &'k mut Keys,
}

impl<'py> Builder<'py, '_> {
    #[inline]
    fn child(&mut self) -> Builder<'py, '_> {
        Builder { py: self.py, keys: self.keys }
    }

    #[inline]
    fn scalar<E: de::Error>(self, value: impl IntoPyObject<'py>) -> Result<Bound<'py, PyAny>, E> {
        value.into_bound_py_any(self.py).map_err(E::custom)
    }
}

impl<'de, 'py> DeserializeSeed<'de> for Builder<'py, '_> {
    type Value = Bound<'py, PyAny>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de, 'py> Visitor<'de> for Builder<'py, '_> {
    type Value = Bound<'py, PyAny>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(self.py.None().into_bound(self.py))
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Self::Value, E> {
        self.scalar(flag)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        // Python makes a signed one faster.
        match i64::try_from(number) {
            Ok(signed) => self.scalar(signed),
            Err(_) => self.scalar(number),
        }
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        self.scalar(number)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        self.scalar(number)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        self.scalar(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut built = SmallVec::<[_; 8]>::with_capacity(items.size_hint().unwrap_or_default());
        while let Some(item) = items.next_element_seed(self.child())? {
            built.push(item);
        }
        Ok(PyList::new(self.py, built).map_err(de::Error::custom)?.into_any())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self::Value, A::Error> {
        let dict = PyDict::new(self.py);
        while let Some(key) = members.next_key::<&str>()? {
            let value = members.next_value_seed(self.child())?;
            self.keys
                .with(self.py, key, |key| dict.set_item(key, value))
                .map_err(de::Error::custom)?;
        }
        Ok(dict.into_any())
    }
}
