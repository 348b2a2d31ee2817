//! Sets of JSON types.

use std::ops::{BitAnd, BitOr, Sub};

use serde_json::Value;

use super::{Json, Number};
use crate::util::{sole, text};

/// A set of JSON types. Whole numbers and fractions are apart, and `number` is both.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Types(u8);

impl Types {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const NULL: Self = Self(1);
    pub(crate) const BOOLEAN: Self = Self(1 << 1);
    pub(crate) const INTEGER: Self = Self(1 << 2);
    pub(crate) const FRACTION: Self = Self(1 << 3);
    pub(crate) const NUMBER: Self = Self(Self::INTEGER.0 | Self::FRACTION.0);
    pub(crate) const STRING: Self = Self(1 << 4);
    pub(crate) const ARRAY: Self = Self(1 << 5);
    pub(crate) const OBJECT: Self = Self(1 << 6);
    pub(crate) const CONTAINER: Self = Self(Self::ARRAY.0 | Self::OBJECT.0);
    pub(crate) const ALL: Self = Self((1 << 7) - 1);

    /// `number` comes before `integer`, which it includes.
    const NAMED: [(Self, &str, &str); 7] = [
        (Self::STRING, "string", "a string"),
        (Self::NUMBER, "number", "a number"),
        (Self::INTEGER, "integer", "an integer"),
        (Self::BOOLEAN, "boolean", "a boolean"),
        (Self::OBJECT, "object", "an object"),
        (Self::ARRAY, "array", "an array"),
        (Self::NULL, "null", "null"),
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// The types in a `type` keyword, in its order.
    pub(crate) fn listed(keyword: &Value) -> impl Iterator<Item = Self> {
        let names = keyword.as_array().map_or(std::slice::from_ref(keyword), Vec::as_slice);
        names.iter().filter_map(Value::as_str).filter_map(Self::named)
    }

    pub(crate) fn of(value: &Json<'_>) -> Self {
        match value {
            Json::Null => Self::NULL,
            Json::False | Json::True => Self::BOOLEAN,
            Json::Number(number) if number.is_whole() => Self::INTEGER,
            Json::Number(_) => Self::FRACTION,
            Json::String(_) => Self::STRING,
            Json::Array(_) => Self::ARRAY,
            Json::Object(_) => Self::OBJECT,
        }
    }

    pub(crate) fn of_value(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) => Self::of(&Json::Number(Number::from(number))),
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The fewest named types that cover this set.
    pub(crate) fn each(self) -> impl Iterator<Item = Self> {
        self.rows().map(|row| row.0)
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        self.rows().map(|row| row.1)
    }

    /// The value of a `type` keyword for this set.
    pub(crate) fn keyword(self) -> Value {
        sole(self.names()).map_or_else(|| self.names().collect(), Value::from)
    }

    /// `a string or null`.
    pub(crate) fn phrase(self) -> String {
        text::join(self.rows().map(|row| row.2), "or")
    }

    fn rows(self) -> impl Iterator<Item = &'static (Self, &'static str, &'static str)> {
        let unwanted = if self.meets(Self::FRACTION) { Self::INTEGER } else { Self::NUMBER };
        Self::NAMED.iter().filter(move |row| self.meets(row.0) && row.0 != unwanted)
    }
}

impl BitOr for Types {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Types {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Self> for Types {
    fn from_iter<I: IntoIterator<Item = Self>>(types: I) -> Self {
        types.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
