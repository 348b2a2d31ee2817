//! Fills the arena from text. serde_json reads the syntax; this adds what it lets pass in silence:
//! repeated keys and integers that a double would round.

use std::fmt;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use indexmap::IndexMap;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::literals::rounded_integer;
use super::{Json, Member, Number, Object, TooDeep};
use crate::{limits, text};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Parsed<'a> {
    pub(crate) value: Json<'a>,
    /// Whether some number is whole but written as a float, like `5.0`.
    pub(crate) has_whole_float: bool,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ParseError {
    pub(crate) kind: ParseErrorKind,
    /// What is wrong, without the place.
    pub(crate) message: String,
    /// The byte of the text at which it was found.
    pub(crate) offset: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ParseErrorKind {
    Syntax,
    CutOff,
    TooDeep,
    /// Well-formed, but it cannot be read without guessing or rounding.
    Lossy,
}

/// Parses a value that someone will act on, so that nothing in it may be rounded.
pub(crate) fn parse<'a>(text: &'a str, arena: &'a Bump) -> Result<Parsed<'a>, ParseError> {
    let (parsed, has_huge_float) = parse_rounding(text, arena)?;
    match has_huge_float.then(|| rounded_integer(text)).flatten() {
        Some(digits) => Err(ParseError {
            kind: ParseErrorKind::Lossy,
            message: format!(
                "the integer {} does not fit in 64 bits",
                text::shorten(digits.as_str(), 40)
            ),
            offset: digits.start(),
        }),
        None => Ok(parsed),
    }
}

/// Parses a schema or a tool, where a bound past 64 bits may be read as a double.
pub(crate) fn parse_document(text: &str) -> Result<Value, ParseError> {
    parse_rounding(text, &Bump::new()).map(|(parsed, _)| parsed.value.to_value())
}

/// Also says whether some float is so large that it may have been written as an integer.
#[inline]
fn parse_rounding<'a>(text: &'a str, arena: &'a Bump) -> Result<(Parsed<'a>, bool), ParseError> {
    let mut builder = Builder {
        arena,
        items: ArenaVec::with_capacity_in(8, arena),
        members: ArenaVec::with_capacity_in(16, arena),
        depth: 0,
        has_whole_float: false,
        has_huge_float: false,
        refusal: None,
    };
    let mut deserializer = serde_json::Deserializer::from_str(text);
    // The builder counts for itself, because serde_json stops one level short of our limit.
    deserializer.disable_recursion_limit();
    match builder
        .deserialize(&mut deserializer)
        .and_then(|value| deserializer.end().map(|()| value))
    {
        Ok(value) => {
            Ok((Parsed { value, has_whole_float: builder.has_whole_float }, builder.has_huge_float))
        }
        Err(error) => {
            let error = ParseError::new(&error, text);
            Err(ParseError { kind: builder.refusal.unwrap_or(error.kind), ..error })
        }
    }
}

impl ParseError {
    pub(crate) fn new(error: &serde_json::Error, text: &str) -> Self {
        let earlier = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = earlier.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
        Self {
            kind: if error.is_eof() { ParseErrorKind::CutOff } else { ParseErrorKind::Syntax },
            message: message.to_owned(),
            offset: text.floor_char_boundary(offset),
        }
    }
}

/// Children wait on two shared stacks until their container ends and its size is known.
struct Builder<'a> {
    arena: &'a Bump,
    items: ArenaVec<'a, Json<'a>>,
    members: ArenaVec<'a, Member<'a>>,
    depth: usize,
    has_whole_float: bool,
    has_huge_float: bool,
    refusal: Option<ParseErrorKind>,
}

impl<'a> Builder<'a> {
    fn descend<E: de::Error>(&mut self) -> Result<(), E> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            self.refusal = Some(ParseErrorKind::TooDeep);
            return Err(E::custom(TooDeep));
        }
        Ok(())
    }

    /// A key may come twice with one value. With two, keeping either would be a guess.
    #[cold]
    fn merge_repeats<E: de::Error>(&mut self, start: usize) -> Result<Json<'a>, E> {
        let mut merged = IndexMap::new();
        for &(key, value) in &self.members[start..] {
            if merged.insert(key, value).is_some_and(|earlier| !earlier.equals(&value.to_value())) {
                self.refusal = Some(ParseErrorKind::Lossy);
                let key = text::quote(key);
                return Err(E::custom(format!(
                    "the key {key} appears twice, with different values"
                )));
            }
        }
        Ok(Json::object(&Vec::from_iter(merged), self.arena))
    }
}

impl<'a> DeserializeSeed<'a> for &mut Builder<'a> {
    type Value = Json<'a>;

    #[inline]
    fn deserialize<D: de::Deserializer<'a>>(self, deserializer: D) -> Result<Json<'a>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Builder<'a> {
    type Value = Json<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Json<'a>, E> {
        Ok(Json::Bool(flag))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json<'a>, E> {
        Ok(Json::Number(Number::Unsigned(number)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json<'a>, E> {
        Ok(Json::Number(Number::from_signed(number)))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json<'a>, E> {
        self.has_huge_float |= number.abs() >= i64::MAX as f64;
        let number = Number::Float(number);
        self.has_whole_float |= number.is_whole();
        Ok(Json::Number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::String(text))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json<'a>, E> {
        Ok(Json::String(self.arena.alloc_str(text)))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Json<'a>, A::Error> {
        self.descend()?;
        let start = self.items.len();
        while let Some(item) = items.next_element_seed(&mut *self)? {
            self.items.push(item);
        }
        let array = Json::array(&self.items[start..], self.arena);
        self.items.truncate(start);
        self.depth -= 1;
        Ok(array)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Json<'a>, A::Error> {
        self.descend()?;
        let start = self.members.len();
        while let Some(key) = members.next_key_seed(Key(self.arena))? {
            let value = members.next_value_seed(&mut *self)?;
            self.members.push((key, value));
        }
        let object = match Object::new(&self.members[start..], self.arena) {
            Ok(object) => Json::Object(object),
            Err(_) => self.merge_repeats(start)?,
        };
        self.members.truncate(start);
        self.depth -= 1;
        Ok(object)
    }
}

struct Key<'a>(&'a Bump);

impl<'a> DeserializeSeed<'a> for Key<'a> {
    type Value = &'a str;

    #[inline]
    fn deserialize<D: de::Deserializer<'a>>(self, deserializer: D) -> Result<&'a str, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'a> Visitor<'a> for Key<'a> {
    type Value = &'a str;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_borrowed_str<E>(self, key: &'a str) -> Result<&'a str, E> {
        Ok(key)
    }

    fn visit_str<E>(self, key: &str) -> Result<&'a str, E> {
        Ok(self.0.alloc_str(key))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<Value, ParseErrorKind> {
        let arena = Bump::new();
        parse(text, &arena).map(|parsed| parsed.value.to_value()).map_err(|error| error.kind)
    }

    #[test]
    fn nesting_stops_exactly_at_the_limit() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(read(&nested(128)).is_ok());
        assert_eq!(read(&nested(129)), Err(ParseErrorKind::TooDeep));
    }

    #[test]
    fn a_repeated_key_needs_one_value_in_narrow_and_wide_objects() {
        for width in [0, 100] {
            let filler: String = (0..width).map(|n| format!(r#""k{n}":0,"#)).collect();
            let agreeing = read(&format!(r#"{{"a":1,{filler}"a":1}}"#)).unwrap();
            assert_eq!(agreeing.as_object().unwrap().len(), width + 1);
            assert_eq!(read(&format!(r#"{{"a":1,{filler}"a":2}}"#)), Err(ParseErrorKind::Lossy));
        }
    }

    #[test]
    fn integers_are_never_rounded() {
        assert_eq!(read("18446744073709551615"), Ok(json!(u64::MAX)));
        assert_eq!(read("[18446744073709551617]"), Err(ParseErrorKind::Lossy));
        assert_eq!(read("18446744073709551616"), Err(ParseErrorKind::Lossy));
        assert_eq!(read("-9223372036854775809"), Err(ParseErrorKind::Lossy));
        assert_eq!(read("100000000000000000000"), Ok(json!(1e20)));
        assert!(read(r#"["\"18446744073709551617", 5.0]"#).is_ok());
    }
}
