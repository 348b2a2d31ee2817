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

use crate::keys::{Keys, Packed};

/// From so many items on, a list is taken for a table, whose rows repeat their keys and many values.
const TABLE: usize = 16;

pub(crate) fn load<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    Keys::lend(|keys| Builder::new(py, keys).deserialize(value)).map_err(out_of_memory)
}

/// The same for a value that says the same few words over and over.
pub(crate) fn load_schema<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    Keys::lend(|keys| {
        Builder { repeats_strings: true, ..Builder::new(py, keys) }.deserialize(value)
    })
    .map_err(out_of_memory)
}

pub(crate) fn parse<'py>(py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyAny>> {
    load(py, &json_file::parse(text).map_err(|error| PyValueError::new_err(error.to_string()))?)
}

#[inline]
pub(crate) fn load_view<'py>(py: Python<'py>, view: &View<'_>) -> PyResult<Bound<'py, PyAny>> {
    Keys::lend(|keys| view.read_with(Builder::new(py, keys))).map_err(out_of_memory)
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

/// The keys of a table's first row. To copy a dict that has them is faster than to grow one.
struct Columns<'py> {
    keys: Vec<(Packed, Bound<'py, PyString>)>,
    /// Each has `None`.
    blank: Bound<'py, PyDict>,
}

impl<'py> Columns<'py> {
    fn of(row: &Bound<'py, PyAny>) -> Option<Self> {
        let mut columns = Self { keys: Vec::new(), blank: PyDict::new(row.py()) };
        for (key, _) in row.cast::<PyDict>().ok()? {
            let key = key.cast_into::<PyString>().ok()?;
            columns.blank.set_item(&key, row.py().None()).ok()?;
            columns.keys.push((Packed::of(key.to_str().ok()?.as_bytes())?, key));
        }
        Some(columns)
    }
}

struct Builder<'py, 'k> {
    py: Python<'py>,
    keys: &'k mut Keys,
    /// Whether short values are worth looking up among the keys.
    repeats_strings: bool,
    /// Set for a row itself.
    columns: Option<&'k Columns<'py>>,
}

impl<'py, 'k> Builder<'py, 'k> {
    #[inline]
    fn new(py: Python<'py>, keys: &'k mut Keys) -> Self {
        Self { py, keys, repeats_strings: false, columns: None }
    }

    #[inline]
    fn child(&mut self) -> Builder<'py, '_> {
        Builder { repeats_strings: self.repeats_strings, ..Builder::new(self.py, self.keys) }
    }

    /// Reads the value of `key` into `dict`.
    #[inline(always)]
    fn member<'de, A: MapAccess<'de>>(
        &mut self,
        dict: &Bound<'py, PyDict>,
        key: &str,
        members: &mut A,
    ) -> Result<(), A::Error> {
        let value = members.next_value_seed(self.child())?;
        self.keys.with(self.py, key, |key| dict.set_item(key, value)).map_err(de::Error::custom)
    }

    /// A row with as many members as there are columns, as far as its keys are theirs.
    #[inline(always)]
    fn row<'de, A: MapAccess<'de>>(
        &mut self,
        columns: &Columns<'py>,
        members: &mut A,
    ) -> Result<Bound<'py, PyDict>, A::Error> {
        let dict = columns.blank.copy().map_err(de::Error::custom)?;
        for (at, (packed, column)) in columns.keys.iter().enumerate() {
            let key = members.next_key::<&str>()?.unwrap_or_default();
            if Packed::of(key.as_bytes()) != Some(*packed) {
                let mut unused = columns.keys[at..].iter();
                unused.try_for_each(|(_, it)| dict.del_item(it)).map_err(de::Error::custom)?;
                self.member(&dict, key, members)?;
                break;
            }
            let value = members.next_value_seed(self.child())?;
            if !value.is_none() {
                dict.set_item(column, value).map_err(de::Error::custom)?;
            }
        }
        Ok(dict)
    }

    #[inline]
    fn scalar<E: de::Error>(self, value: impl IntoPyObject<'py>) -> Result<Bound<'py, PyAny>, E> {
        value.into_bound_py_any(self.py).map_err(E::custom)
    }
}

impl<'de, 'py> DeserializeSeed<'de> for Builder<'py, '_> {
    type Value = Bound<'py, PyAny>;

    #[inline(always)]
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

    #[inline(always)]
    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        self.visit_str(text)
    }

    #[inline(always)]
    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        if self.repeats_strings {
            Ok(self.keys.with(self.py, text, Bound::clone).into_any())
        } else {
            self.scalar(text)
        }
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self::Value, A::Error> {
        let length = items.size_hint().unwrap_or_default();
        let mut built = SmallVec::<[_; 8]>::with_capacity(length);
        let mut columns = None;
        if length >= TABLE {
            self.repeats_strings = true;
            built.extend(items.next_element_seed(self.child())?);
            columns = built.first().and_then(Columns::of);
        }
        let columns = columns.as_ref();
        while let Some(item) = items.next_element_seed(Builder { columns, ..self.child() })? {
            built.push(item);
        }
        Ok(PyList::new(self.py, built.drain(..)).map_err(de::Error::custom)?.into_any())
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self::Value, A::Error> {
        let dict = match self.columns.filter(|it| members.size_hint() == Some(it.keys.len())) {
            Some(columns) => self.row(columns, &mut members)?,
            None => PyDict::new(self.py),
        };
        while let Some(key) = members.next_key::<&str>()? {
            self.member(&dict, key, &mut members)?;
        }
        Ok(dict.into_any())
    }
}
