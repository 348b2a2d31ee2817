//! Fills the arena from text. jiter reads the syntax; this refuses what a parser lets pass in
//! silence: repeated keys and integers that a double would round.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use indexmap::IndexMap;
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use serde_json::Value;

use super::literal::{is_exact, is_fraction, is_rounded_integer};
use super::long::{self, LONG, Lookahead};
use super::{Json, Member, Number, Object, TooDeep};
use crate::util::{HashSet, limits, text};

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

/// Parses a value that someone will act on, so that no integer in it may be rounded.
#[inline]
pub(crate) fn parse<'a>(text: &'a str, arena: &'a Bump) -> Result<Parsed<'a>, ParseError> {
    TreeBuilder::new(text, arena, false).whole()
}

/// Parses a schema or a tool, where a bound past 64 bits may be read as a double.
pub(crate) fn parse_document(text: &str) -> Result<Value, ParseError> {
    // Room for a small document, so that the arena need not grow step by step.
    let arena = Bump::with_capacity(4 << 10);
    TreeBuilder::new(text, &arena, true).whole().map(|parsed| parsed.value.to_value())
}

/// A value, and which of its numbers are not quite what the text says.
pub(crate) struct Verbatim<'a> {
    pub(crate) value: Json<'a>,
    /// The bits of their doubles.
    rounded: HashSet<u64>,
}

impl Verbatim<'_> {
    pub(crate) fn is_exact(&self) -> bool {
        self.rounded.is_empty()
    }

    /// Whether some number in the text was rounded to this one.
    pub(crate) fn is_rounded(&self, number: Number) -> bool {
        self.rounded.contains(&number.to_f64().to_bits())
    }
}

/// Parses text that is passed on in place of its value, so that rounding is noted and not refused.
pub(crate) fn parse_verbatim<'a>(
    text: &'a str,
    arena: &'a Bump,
) -> Result<Verbatim<'a>, ParseError> {
    let mut parser =
        TreeBuilder { rounded: Some(Vec::new()), ..TreeBuilder::new(text, arena, true) };
    let value = parser.whole()?.value;
    let rounded = parser.rounded.into_iter().flatten().map(f64::to_bits).collect();
    Ok(Verbatim { value, rounded })
}

impl ParseError {
    /// `text` ends before what it began.
    pub(crate) fn cut_off(text: &str, message: &str) -> Self {
        Self { kind: ParseErrorKind::CutOff, message: message.to_owned(), offset: text.len() }
    }

    pub(crate) fn new(error: &serde_json::Error, text: &str) -> Self {
        let earlier = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = earlier.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = super::describe(error);
        let message = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
        Self {
            kind: if error.is_eof() { ParseErrorKind::CutOff } else { ParseErrorKind::Syntax },
            message: message.to_owned(),
            offset: text.floor_char_boundary(offset),
        }
    }
}

/// The error is boxed to keep the result of each recursive call small.
type ParseResult<T> = Result<T, Box<ParseError>>;

impl From<JiterError> for Box<ParseError> {
    #[cold]
    fn from(error: JiterError) -> Self {
        let (kind, message) = match error.error_type {
            JiterErrorType::JsonError(
                JsonErrorType::EofWhileParsingList
                | JsonErrorType::EofWhileParsingObject
                | JsonErrorType::EofWhileParsingString
                | JsonErrorType::EofWhileParsingValue,
            ) => (ParseErrorKind::CutOff, error.error_type.to_string()),
            JiterErrorType::JsonError(
                JsonErrorType::LoneLeadingSurrogateInHexEscape
                | JsonErrorType::UnexpectedEndOfHexEscape,
            ) => (ParseErrorKind::Syntax, "half of a surrogate pair is missing".to_owned()),
            JiterErrorType::JsonError(reason) => (ParseErrorKind::Syntax, reason.to_string()),
            JiterErrorType::WrongType { .. } => {
                (ParseErrorKind::Syntax, "expected value".to_owned())
            }
        };
        Self::new(ParseError { kind, message, offset: error.index })
    }
}

/// Children wait on two shared stacks until their container ends and its size is known.
struct TreeBuilder<'a> {
    tokens: Jiter<'a>,
    strings: StringStore<'a>,
    items: ArenaVec<'a, Json<'a>>,
    members: ArenaVec<'a, Member<'a>>,
    rounds_integers: bool,
    /// The doubles that differ from their digits, if they are asked for.
    rounded: Option<Vec<f64>>,
    has_whole_float: bool,
    ahead: Lookahead,
}

/// Where a string of the tree lives: in the text, or in the arena if it had escapes.
#[derive(Clone, Copy)]
struct StringStore<'a> {
    text: &'a str,
    arena: &'a Bump,
}

impl<'a> StringStore<'a> {
    #[inline]
    fn keep(self, read: &str) -> &'a str {
        let start = read.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        let in_text = self.text.get(start..start.wrapping_add(read.len()));
        in_text.unwrap_or_else(|| self.arena.alloc_str(read))
    }
}

impl<'a> TreeBuilder<'a> {
    #[inline]
    fn new(text: &'a str, arena: &'a Bump, rounds_integers: bool) -> Self {
        Self {
            tokens: Jiter::new(text.as_bytes()),
            strings: StringStore { text, arena },
            items: ArenaVec::with_capacity_in(8, arena),
            members: ArenaVec::with_capacity_in(16, arena),
            rounds_integers,
            rounded: None,
            has_whole_float: false,
            ahead: Lookahead::default(),
        }
    }

    #[inline]
    fn whole(&mut self) -> Result<Parsed<'a>, ParseError> {
        let mut read = || -> ParseResult<_> {
            let first = self.tokens.peek()?;
            let value = self.value(first, 0)?;
            self.tokens.finish()?;
            Ok(Parsed { value, has_whole_float: self.has_whole_float })
        };
        read().map_err(|error| ParseError {
            offset: self.strings.text.floor_char_boundary(error.offset),
            ..*error
        })
    }

    #[cold]
    fn refusal(&self, kind: ParseErrorKind, message: String) -> Box<ParseError> {
        let offset = self.tokens.current_index().saturating_sub(1);
        Box::new(ParseError { kind, message, offset })
    }

    #[inline(always)]
    fn value(&mut self, next: Peek, depth: usize) -> ParseResult<Json<'a>> {
        Ok(match next {
            Peek::String => Json::String(self.strings.keep(self.tokens.known_str()?)),
            Peek::True | Peek::False => self.tokens.known_bool(next)?.into(),
            Peek::Null => self.tokens.known_null().map(|()| Json::Null)?,
            Peek::Array | Peek::Object if depth == limits::NESTING => {
                return Err(self.refusal(ParseErrorKind::TooDeep, TooDeep.to_string()));
            }
            Peek::Array => self.array(depth + 1)?,
            Peek::Object => self.object(depth + 1)?,
            _ => Json::Number(self.number(next)?),
        })
    }

    #[inline]
    fn number(&mut self, next: Peek) -> ParseResult<Number> {
        let start = self.tokens.current_index();
        let length = self.tokens.known_number_bytes(next)?.len();
        let literal = self.strings.text.get(start..start + length).unwrap_or_default();
        match literal.parse() {
            Ok(unsigned) => Ok(Number::Unsigned(unsigned)),
            Err(_) => match literal.parse() {
                Ok(negative @ ..0) => Ok(Number::Negative(negative)),
                _ => self.float(literal),
            },
        }
    }

    fn float(&mut self, literal: &str) -> ParseResult<Number> {
        let Some(double) = literal.parse().ok().filter(|double: &f64| double.is_finite()) else {
            return Err(self.refusal(ParseErrorKind::Syntax, "number out of range".to_owned()));
        };
        if double.abs() >= i64::MAX as f64
            && !self.rounds_integers
            && is_rounded_integer(literal, double)
        {
            let message =
                format!("the integer {} does not fit in 64 bits", text::shorten(literal, 40));
            return Err(self.refusal(ParseErrorKind::Lossy, message));
        }
        if let Some(rounded) = &mut self.rounded
            && !is_exact(literal, double)
        {
            rounded.push(double);
        }
        let is_whole = Number::Float(double).is_whole();
        self.has_whole_float |= is_whole;
        let is_rounded = is_whole && is_fraction(literal);
        Ok(if is_rounded { Number::Rounded(double) } else { Number::Float(double) })
    }

    #[inline(never)]
    fn array(&mut self, depth: usize) -> ParseResult<Json<'a>> {
        let start = self.items.len();
        let mut next = self.tokens.known_array()?;
        while let Some(first) = next {
            let item = self.value(first, depth)?;
            self.items.push(item);
            if self.items.len() - start == LONG {
                self.ahead.reserve(
                    &mut self.items,
                    1,
                    self.strings.text,
                    self.tokens.current_index(),
                );
            }
            next = self.tokens.array_step()?;
        }
        if let Some(items) = long::take(&mut self.items, start) {
            return Ok(Json::Array(items.into_bump_slice()));
        }
        let array = Json::array(&self.items[start..], self.strings.arena);
        self.items.truncate(start);
        Ok(array)
    }

    #[inline(never)]
    fn object(&mut self, depth: usize) -> ParseResult<Json<'a>> {
        let (start, strings) = (self.members.len(), self.strings);
        let mut next = self.tokens.known_object()?.map(|key| strings.keep(key));
        while let Some(key) = next {
            let first = self.tokens.peek()?;
            let value = self.value(first, depth)?;
            self.members.push((key, value));
            if self.members.len() - start == LONG {
                self.ahead.reserve(&mut self.members, 2, strings.text, self.tokens.current_index());
            }
            next = self.tokens.next_key()?.map(|key| strings.keep(key));
        }
        if let Some(object) = long::take(&mut self.members, start).map(Object::wide) {
            if object.repeated_key().is_none() {
                return Ok(Json::Object(object));
            }
            self.members.extend_from_slice_copy(object.members());
        }
        let object = match Object::new(&self.members[start..], strings.arena) {
            Ok(object) => Json::Object(object),
            Err(_) => self.merge_repeats(start)?,
        };
        self.members.truncate(start);
        Ok(object)
    }

    /// `{"a": 1, "a": 1}` is read as `{"a": 1}`. With different values, keeping either would be a guess.
    #[cold]
    fn merge_repeats(&self, start: usize) -> ParseResult<Json<'a>> {
        let mut merged = IndexMap::new();
        for &(key, value) in &self.members[start..] {
            // `1.00000000000000000001` and `1` are the same double, but only one is an integer.
            let differs = |earlier: Json<'_>| {
                !earlier.equals_json(&value)
                    || earlier.holds(&Number::is_rounded) != value.holds(&Number::is_rounded)
            };
            if merged.insert(key, value).is_some_and(differs) {
                let message =
                    format!("the key {} appears twice, with different values", text::quote(key));
                return Err(self.refusal(ParseErrorKind::Lossy, message));
            }
        }
        Ok(Json::object(&Vec::from_iter(merged), self.strings.arena))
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
    fn values_and_failures_agree_with_serde_json() {
        let texts = [
            r#"{"a\n": [-0, 0.0, -1, 1e2, 1E-2, 0.1], "": "", "é": "\ud83d\ude00\/", "n": [null, true]}"#,
            "-9223372036854775808",
            "1e400",
            "01",
            "1.",
            "-",
            "+1",
            "NaN",
            "-Infinity",
            "[1,]",
            "{1: 2}",
            "tru",
            r#""\ud83d""#,
            r#""\x""#,
            "\"\t\"",
            "1 2",
            "\u{a0}1",
        ];
        for text in texts.iter().flat_map(|text| (0..=text.len()).filter_map(|end| text.get(..end)))
        {
            let expected = serde_json::from_str::<Value>(text)
                .map_err(|error| ParseError::new(&error, text).kind);
            assert_eq!(read(text), expected, "{text}");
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
