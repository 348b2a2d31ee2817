//! Lets the `jsonschema` crate validate the arena tree where it lies.
//!
//! Every look into a container or a long string is charged to the work budget. Once that is spent,
//! they seem empty, so validation winds down at once and its verdict is thrown away.

use std::borrow::Cow;
use std::slice;

use jsonschema::JsonType;
use jsonschema::json::{self as instance, JsonNumber, NodeIdentity};
use serde_json::Value;

use super::{Json, Member, Number, Object, equality};
use crate::util::budget;

/// The marker by which the crate knows our representation.
pub(crate) struct Tree;

fn charged<T>(children: &[T]) -> &[T] {
    if budget::spend(children.len() + 1) { children } else { &[] }
}

#[inline]
fn charged_text(text: &str) -> &str {
    if budget::spend_on_text(text) { text } else { "" }
}

impl instance::Json for Tree {
    type Node<'a> = &'a Json<'a>;
    type PreparedKey = Box<str>;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>((): &mut (), text: &str, visit: impl FnOnce(Self::Node<'_>) -> T) -> T {
        visit(&Json::String(text))
    }
}

impl<'a> instance::Node<'a, Tree> for &'a Json<'a> {
    type Object = Object<'a>;
    type Array = &'a [Json<'a>];
    type Number = Number;

    fn as_object(&self) -> Option<Object<'a>> {
        match self {
            Json::Object(object) => Some(*object),
            _ => None,
        }
    }

    fn as_array(&self) -> Option<&'a [Json<'a>]> {
        match self {
            Json::Array(items) => Some(items),
            _ => None,
        }
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        match self {
            Json::String(text) => Some(Cow::Borrowed(charged_text(text))),
            _ => None,
        }
    }

    fn as_number(&self) -> Option<Number> {
        match self {
            Json::Number(number) => Some(*number),
            _ => None,
        }
    }

    fn as_boolean(&self) -> Option<bool> {
        match self {
            Json::False => Some(false),
            Json::True => Some(true),
            _ => None,
        }
    }

    fn is_null(&self) -> bool {
        Json::is_null(self)
    }

    fn json_type(&self) -> JsonType {
        match self {
            Json::Null => JsonType::Null,
            Json::False | Json::True => JsonType::Boolean,
            Json::Number(_) => JsonType::Number,
            Json::String(_) => JsonType::String,
            Json::Array(_) => JsonType::Array,
            Json::Object(_) => JsonType::Object,
        }
    }

    /// A character has one to four bytes, so most strings need no counting.
    #[inline]
    fn string_length_within(&self, min: u64, max: u64) -> Option<bool> {
        let Json::String(text) = self else { return None };
        let bytes = text.len() as u64;
        let counted = || (min..=max).contains(&(charged_text(text).chars().count() as u64));
        Some((bytes.div_ceil(4) >= min && bytes <= max) || counted())
    }

    fn equals_value(&self, expected: &Value) -> bool {
        budget::spend(1) && self.equals(expected)
    }

    fn to_value(&self) -> Cow<'a, Value> {
        Cow::Owned(Json::to_value(**self))
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(self.address()))
    }
}

impl<'a> instance::Object<'a, Tree> for Object<'a> {
    type Node = &'a Json<'a>;
    type MemberName = &'a str;
    type MembersIter = MemberIter<'a>;

    fn len(&self) -> usize {
        Object::members(*self).len()
    }

    fn get(&self, key: &Box<str>) -> Option<&'a Json<'a>> {
        let value = Object::get(*self, key)?;
        budget::spend(1).then_some(value)
    }

    fn members(&self) -> MemberIter<'a> {
        MemberIter(charged(Object::members(*self)).iter())
    }
}

pub(crate) struct MemberIter<'a>(slice::Iter<'a, Member<'a>>);

impl<'a> Iterator for MemberIter<'a> {
    type Item = (&'a str, &'a Json<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (charged_text(key), value))
    }
}

impl<'a> instance::Array<'a, Tree> for &'a [Json<'a>] {
    type Node = &'a Json<'a>;
    type ElementsIter = slice::Iter<'a, Json<'a>>;

    fn len(&self) -> usize {
        <[_]>::len(self)
    }

    fn elements(&self) -> Self::ElementsIter {
        charged(self).iter()
    }

    fn is_unique(&self) -> bool {
        equality::are_unique(self)
    }
}

impl JsonNumber for Number {
    fn as_u64(&self) -> Option<u64> {
        match *self {
            Self::Unsigned(number) => Some(number),
            _ => None,
        }
    }

    fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Unsigned(number) => number.try_into().ok(),
            Self::Negative(number) => Some(number),
            Self::Float(_) | Self::Rounded(_) => None,
        }
    }

    fn as_f64(&self) -> Option<f64> {
        Some(self.to_f64())
    }

    fn as_str(&self) -> Cow<'_, str> {
        Cow::Owned(self.to_number().to_string())
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(match *self {
            Self::Unsigned(number) => number.into(),
            Self::Negative(number) => number.into(),
            // Neither JSON text nor a `Value` can hold a float that is not finite.
            Self::Float(number) | Self::Rounded(number) => {
                serde_json::Number::from_f64(number).unwrap_or_else(|| 0.into())
            }
        })
    }

    fn is_integer(&self) -> bool {
        self.is_whole()
    }
}
