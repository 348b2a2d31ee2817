//! Builds Python's objects, straight from the arena or from a `Value`.

use std::cell::Cell;
use std::fmt;
use std::hash::BuildHasher;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Error, Value};
use toolform::{View, json_file};

pub(crate) fn load<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    Keys::with(|keys| Builder { py, keys }.deserialize(value)).map_err(out_of_memory)
}

pub(crate) fn parse<'py>(py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyAny>> {
    load(py, &json_file::parse(text).map_err(|error| PyValueError::new_err(error.to_string()))?)
}

#[inline]
pub(crate) fn load_view<'py>(py: Python<'py>, view: &View<'_>) -> PyResult<Bound<'py, PyAny>> {
    Keys::with(|keys| view.read_with(Builder { py, keys })).map_err(out_of_memory)
}

/// A string that is likely to be asked for again.
#[inline]
pub(crate) fn key<'py>(py: Python<'py>, text: &str) -> Bound<'py, PyString> {
    Keys::with(|keys| keys.get(py, text))
}

/// Nothing else can stop a list or a dict with string keys from growing.
fn out_of_memory(error: Error) -> PyErr {
    PyMemoryError::new_err(error.to_string())
}

/// Recent keys as Python's strings. Most come again and again, and Python then has their hashes too.
#[derive(Default)]
struct Keys(Vec<Option<(String, Py<PyString>)>>);

impl Keys {
    const SLOTS: usize = 1024;
    const LONGEST: usize = 64;

    #[inline]
    fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static KEYS: Cell<Keys> = const { Cell::new(Keys(Vec::new())) });
        // Taken and not borrowed, since building can start a collection, whose finalizers may decode.
        let mut keys = KEYS.try_with(Cell::take).unwrap_or_default();
        keys.0.resize_with(Self::SLOTS, || None);
        let result = work(&mut keys);
        let _ = KEYS.try_with(|slot| slot.set(keys));
        result
    }

    #[inline]
    fn get<'py>(&mut self, py: Python<'py>, key: &str) -> Bound<'py, PyString> {
        if key.len() > Self::LONGEST {
            return PyString::new(py, key);
        }
        let hash = foldhash::fast::FixedState::default().hash_one(key);
        match &mut self.0[hash as usize % Self::SLOTS] {
            Some((known, string)) if known == key => string.bind(py).clone(),
            slot => {
                let string = PyString::new(py, key);
                *slot = Some((key.to_owned(), string.clone().unbind()));
                string
            }
        }
    }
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
        self.scalar(number)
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
        let list = PyList::empty(self.py);
        while let Some(item) = items.next_element_seed(self.child())? {
            list.append(item).map_err(de::Error::custom)?;
        }
        Ok(list.into_any())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self::Value, A::Error> {
        let dict = PyDict::new(self.py);
        while let Some(key) = members.next_key::<&str>()? {
            let key = self.keys.get(self.py, key);
            dict.set_item(key, members.next_value_seed(self.child())?)
                .map_err(de::Error::custom)?;
        }
        Ok(dict.into_any())
    }
}
