//! The value that calls are parsed into: a tree in an arena, whose strings borrow from the text.
//!
//! Building a `serde_json::Value` costs more than validating one. This tree is built once, and
//! decoding shares every part of it that does not change.

mod de;
mod equality;
mod instance;
mod literal;
mod long;
mod object;
mod outline;
mod owned;
mod parse;
mod partial;
mod path;
mod plain;
pub(crate) mod raw;
mod ser;
mod size;
pub(crate) mod skim;
mod skip;
mod stringified;
mod tokens;
mod types;

use bumpalo::Bump;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

pub(crate) use self::equality::{FEW_VALUES, ValueIndex, ValueList, equal};
pub(crate) use self::instance::Tree;
pub(crate) use self::object::{Member, Object};
pub(crate) use self::outline::offset_in;
pub use self::outline::{Outline, items, members};
pub(crate) use self::parse::{
    ParseError, ParseErrorKind, Parsed, Verbatim, parse, parse_document, parse_verbatim,
};
pub(crate) use self::partial::close_partial;
pub use self::path::{Path, Step, child_pointer, pointer_steps};
pub(crate) use self::path::{Trail, key_pointer, push_step};
pub(crate) use self::plain::{Plain, RESERVED_KEY, check_syntax, plain, present};
pub use self::plain::{RESERVED_KEY_PREFIX, describe};
pub(crate) use self::raw::Preparsed;
pub(crate) use self::ser::{check_message, serialize};
pub(crate) use self::size::{Size, measure, memory, memory_of_members, text_length};
pub(crate) use self::stringified::Stringified;
pub(crate) use self::types::Types;
use crate::util::{limits, text};

/// Past this magnitude a double no longer holds every integer.
pub(crate) const EXACT_IN_A_DOUBLE: u64 = 1 << 53;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Json<'a> {
    Null,
    // A `bool` inside would have each move of a value copy it in odd pieces, which stalls the processor.
    False,
    True,
    Number(Number),
    String(&'a str),
    Array(&'a [Json<'a>]),
    Object(Object<'a>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Number {
    Unsigned(u64),
    Negative(i64),
    Float(f64),
    /// A fraction too fine for a double, such as `0.99999999999999999`. Its double is whole, but it is no integer.
    Rounded(f64),
}

/// A value is nested more deeply than [`limits::NESTING`].
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("nested more than {} levels deep", limits::NESTING)]
pub(crate) struct TooDeep;

impl<'a> Json<'a> {
    /// A view of `value` that borrows its strings.
    pub(crate) fn borrow(value: &'a Value, arena: &'a Bump) -> Result<Self, TooDeep> {
        Self::borrow_within(value, arena, limits::NESTING)
    }

    fn borrow_within(value: &'a Value, arena: &'a Bump, levels: usize) -> Result<Self, TooDeep> {
        let below = || levels.checked_sub(1).ok_or(TooDeep);
        Ok(match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::from(*flag),
            Value::Number(number) => Self::Number(number.into()),
            Value::String(text) => Self::String(text),
            Value::Array(items) => {
                let levels = below()?;
                let items = items.iter().map(|v| Self::borrow_within(v, arena, levels));
                Self::Array(arena.alloc_slice_try_fill_iter(items)?)
            }
            Value::Object(members) => {
                let levels = below()?;
                let members = members.iter().map(|(key, value)| {
                    Self::borrow_within(value, arena, levels).map(|value| (key.as_str(), value))
                });
                Self::Object(Object::distinct(arena.alloc_slice_try_fill_iter(members)?, arena))
            }
        })
    }

    pub(crate) fn array(items: &[Self], arena: &'a Bump) -> Self {
        Self::Array(arena.alloc_slice_copy(items))
    }

    /// An object of members whose keys are known to differ.
    pub(crate) fn object(members: &[Member<'a>], arena: &'a Bump) -> Self {
        Self::Object(Object::distinct(arena.alloc_slice_copy(members), arena))
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    #[inline]
    pub(crate) fn is_container(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_))
    }

    /// The member `key`, if this is an object that has it.
    pub(crate) fn get(&self, key: &str) -> Option<&'a Self> {
        match self {
            Self::Object(object) => object.get(key),
            _ => None,
        }
    }

    /// The member or item that `step` leads to.
    pub(crate) fn at(&self, step: &Step) -> Option<&'a Self> {
        match (step, self) {
            (Step::Key(key), _) => self.get(key),
            (Step::Index(index), Self::Array(items)) => items.get(*index),
            _ => None,
        }
    }

    /// The items of an array or the values of an object.
    pub(crate) fn children(&self) -> impl Iterator<Item = &'a Self> + use<'a> {
        let (items, members): (&[Self], &[Member<'a>]) = match self {
            Self::Array(items) => (items, &[]),
            Self::Object(object) => (&[], object.members()),
            _ => (&[], &[]),
        };
        items.iter().chain(members.iter().map(|(_, value)| value))
    }

    /// Levels of nesting; a scalar has none.
    pub(crate) fn depth(&self) -> usize {
        usize::from(self.is_container()) + self.children().map(Self::depth).max().unwrap_or(0)
    }

    /// Whether it is or holds a `wanted` number.
    #[inline(always)]
    pub(crate) fn holds(&self, wanted: &(impl Fn(Number) -> bool + ?Sized)) -> bool {
        match self {
            Self::Number(number) => wanted(*number),
            Self::Array(_) | Self::Object(_) => self.has_child_that_holds(wanted),
            _ => false,
        }
    }

    /// It is apart so that a scalar costs no call.
    #[inline(never)]
    fn has_child_that_holds(&self, wanted: &(impl Fn(Number) -> bool + ?Sized)) -> bool {
        match self {
            Self::Object(object) => object.members().iter().any(|(_, value)| value.holds(wanted)),
            Self::Array(items) => items.iter().any(|item| item.holds(wanted)),
            _ => false,
        }
    }

    /// Its address in memory, which identifies it while the arena lives.
    pub(crate) fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// How a message speaks of this value.
    pub(crate) fn excerpt(&self) -> String {
        match self {
            Self::String(content) => text::quote(content),
            Self::Array(items) => format!("an array of {}", text::count(items.len(), "item")),
            Self::Object(_) => "an object".to_owned(),
            Self::Number(Number::Rounded(whole)) => format!("a fraction close to {whole}"),
            scalar => scalar.to_value().to_string(),
        }
    }
}

impl Number {
    pub(crate) fn from_signed(number: i64) -> Self {
        u64::try_from(number).map_or(Self::Negative(number), Self::Unsigned)
    }

    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        match self {
            Self::Unsigned(number) => number as f64,
            Self::Negative(number) => number as f64,
            Self::Float(number) | Self::Rounded(number) => number,
        }
    }

    pub(crate) fn is_rounded(self) -> bool {
        matches!(self, Self::Rounded(_))
    }

    pub(crate) fn is_whole(self) -> bool {
        // The cast is much cheaper than `fract`, and every double past 2^53 is whole.
        match self {
            Self::Float(number) => {
                number as i64 as f64 == number || number.abs() > EXACT_IN_A_DOUBLE as f64
            }
            Self::Rounded(_) => false,
            Self::Unsigned(_) | Self::Negative(_) => true,
        }
    }
}

impl From<bool> for Json<'_> {
    #[inline]
    fn from(flag: bool) -> Self {
        if flag { Self::True } else { Self::False }
    }
}

impl From<&serde_json::Number> for Number {
    fn from(number: &serde_json::Number) -> Self {
        let integer = number.as_u64().map(Self::Unsigned);
        let integer = integer.or_else(|| number.as_i64().map(Self::Negative));
        integer.unwrap_or_else(|| Self::Float(number.as_f64().unwrap_or(f64::MAX)))
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Null => serializer.serialize_unit(),
            Self::False => serializer.serialize_bool(false),
            Self::True => serializer.serialize_bool(true),
            Self::Number(Number::Unsigned(number)) => serializer.serialize_u64(number),
            Self::Number(Number::Negative(number)) => serializer.serialize_i64(number),
            Self::Number(Number::Float(number) | Number::Rounded(number)) => {
                serializer.serialize_f64(number)
            }
            Self::String(text) => serializer.serialize_str(text),
            Self::Array(items) => serializer.collect_seq(items),
            Self::Object(object) => serializer.collect_map(object.members().iter().copied()),
        }
    }
}

/// The member `key` of an object. Up to a dozen members, a scan beats serde_json's hashing.
#[inline]
pub(crate) fn member<'v>(object: &'v Map<String, Value>, key: &str) -> Option<&'v Value> {
    match object.len() {
        ..=12 => object.iter().find(|(own, _)| *own == key).map(|(_, value)| value),
        _ => object.get(key),
    }
}
