//! Fills the arena from text, and refuses what a parser lets pass in silence: repeated keys, and
//! integers that a double would round.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use indexmap::IndexMap;
use jiter::{JiterError, JiterErrorType, JsonErrorType};
use serde_json::Value;

use super::literal::{is_exact, is_fraction, is_rounded_integer};
use super::long::{self, LONG, Lookahead};
use super::tokens::{Numeral, Token, Tokens};
use super::{Json, Member, Number, Object, TooDeep};
use crate::util::scratch::with_arena;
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

/// The same for the value at `at` in a longer text, with no word on what is wrong with it.
pub(super) fn parse_at<'a>(text: &'a str, at: usize, arena: &'a Bump) -> Token<Parsed<'a>> {
    let mut builder = TreeBuilder::new(text, arena, false);
    let end = builder.value(at, 0, |builder| Some(&mut builder.root))?;
    Some((Parsed { value: builder.root, has_whole_float: builder.has_whole_float }, end))
}

/// Parses a schema or a tool, where a bound past 64 bits may be read as a double.
pub(crate) fn parse_document(text: &str) -> Result<Value, ParseError> {
    with_arena(|arena| TreeBuilder::new(text, arena, true).whole().map(|it| it.value.to_value()))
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

impl From<JiterError> for ParseError {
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
        Self { kind, message, offset: error.index }
    }
}

/// Children wait on two shared stacks until their container ends and its size is known.
///
/// Each step takes a position and gives the next, which so stays in a register. It gives `None` for
/// bad syntax, or after a `refusal`.
struct TreeBuilder<'a> {
    tokens: Tokens<'a>,
    root: Json<'a>,
    items: ArenaVec<'a, Json<'a>>,
    members: ArenaVec<'a, Member<'a>>,
    rounds_integers: bool,
    /// The doubles that differ from their digits, if they are asked for.
    rounded: Option<Vec<f64>>,
    has_whole_float: bool,
    ahead: Lookahead,
    refusal: Option<Box<ParseError>>,
}

impl<'a> TreeBuilder<'a> {
    #[inline]
    fn new(text: &'a str, arena: &'a Bump, rounds_integers: bool) -> Self {
        Self {
            tokens: Tokens::new(text, arena),
            root: Json::Null,
            items: ArenaVec::with_capacity_in(8, arena),
            members: ArenaVec::with_capacity_in(16, arena),
            rounds_integers,
            rounded: None,
            has_whole_float: false,
            ahead: Lookahead::default(),
            refusal: None,
        }
    }

    #[inline]
    fn whole(&mut self) -> Result<Parsed<'a>, ParseError> {
        match self.value(0, 0, |builder| Some(&mut builder.root)) {
            Some(end) if self.tokens.peek(end).is_none() => {
                Ok(Parsed { value: self.root, has_whole_float: self.has_whole_float })
            }
            _ => Err(self.error()),
        }
    }

    #[cold]
    fn error(&mut self) -> ParseError {
        let refusal = self.refusal.take().map(|refusal| *refusal);
        let error = refusal.or_else(|| self.tokens.fault().map(ParseError::from));
        let error = error.unwrap_or_else(|| ParseError {
            kind: ParseErrorKind::Syntax,
            message: "invalid JSON".to_owned(),
            offset: 0,
        });
        ParseError { offset: self.tokens.text.floor_char_boundary(error.offset), ..error }
    }

    /// Refuses what was read up to the position `end`.
    #[cold]
    fn refuse<T>(&mut self, kind: ParseErrorKind, message: String, end: usize) -> Option<T> {
        self.refusal = Some(Box::new(ParseError { kind, message, offset: end.saturating_sub(1) }));
        None
    }

    /// Reads a value into its `slot`. To return it would copy it in pieces that stall the processor.
    #[inline(always)]
    fn value(
        &mut self,
        at: usize,
        depth: usize,
        slot: impl for<'s> FnOnce(&'s mut Self) -> Option<&'s mut Json<'a>>,
    ) -> Option<usize> {
        let (first, at) = self.tokens.peek(at)?;
        match first {
            b'"' => {
                let (text, end) = self.tokens.string(at)?;
                *slot(self)? = Json::String(text);
                Some(end)
            }
            b'[' | b'{' if depth == limits::NESTING => {
                self.refuse(ParseErrorKind::TooDeep, TooDeep.to_string(), at)
            }
            b'[' => {
                let (items, end) = self.array(at + 1, depth + 1)?;
                *slot(self)? = Json::Array(items);
                Some(end)
            }
            b'{' => {
                let (object, end) = self.object(at + 1, depth + 1)?;
                *slot(self)? = Json::Object(object);
                Some(end)
            }
            b'n' => {
                *slot(self)? = Json::Null;
                self.tokens.word(at, "null")
            }
            b't' => {
                *slot(self)? = Json::True;
                self.tokens.word(at, "true")
            }
            b'f' => {
                *slot(self)? = Json::False;
                self.tokens.word(at, "false")
            }
            _ => {
                let (numeral, end) = self.tokens.number(first, at)?;
                match numeral {
                    Numeral::Integer(it) => *slot(self)? = Json::Number(Number::from_signed(it)),
                    // An infinity counts as whole.
                    Numeral::Float(it)
                        if self.rounded.is_none() && !Number::Float(it).is_whole() =>
                    {
                        *slot(self)? = Json::Number(Number::Float(it));
                    }
                    _ => *slot(self)? = Json::Number(self.number_by_digits(at..end)?),
                }
                Some(end)
            }
        }
    }

    /// A number whose double may not say all that its digits do.
    #[inline(never)]
    fn number_by_digits(&mut self, digits: Range<usize>) -> Option<Number> {
        let (end, literal) = (digits.end, self.tokens.text.get(digits)?);
        if let Ok(unsigned) = literal.parse() {
            return Some(Number::Unsigned(unsigned));
        }
        let Some(double) = literal.parse().ok().filter(|double: &f64| double.is_finite()) else {
            return self.refuse(ParseErrorKind::Syntax, "number out of range".to_owned(), end);
        };
        if double.abs() >= i64::MAX as f64
            && !self.rounds_integers
            && is_rounded_integer(literal, double)
        {
            let message =
                format!("the integer {} does not fit in 64 bits", text::shorten(literal, 40));
            return self.refuse(ParseErrorKind::Lossy, message, end);
        }
        if let Some(rounded) = &mut self.rounded
            && !is_exact(literal, double)
        {
            rounded.push(double);
        }
        let is_whole = Number::Float(double).is_whole();
        self.has_whole_float |= is_whole;
        let is_rounded = is_whole && is_fraction(literal);
        Some(if is_rounded { Number::Rounded(double) } else { Number::Float(double) })
    }

    /// Reads each `child` from `at` up to the bracket `close`, and gives the position after that.
    #[inline(always)]
    fn children(
        &mut self,
        mut at: usize,
        close: u8,
        child: impl Fn(&mut Self, usize) -> Option<usize>,
    ) -> Option<usize> {
        if let (byte, at) = self.tokens.peek(at)?
            && byte == close
        {
            return Some(at + 1);
        }
        loop {
            let end = child(self, at)?;
            match self.tokens.peek(end)? {
                (b',', comma) => at = comma + 1,
                (byte, at) => return (byte == close).then_some(at + 1),
            }
        }
    }

    #[inline(never)]
    fn array(&mut self, at: usize, depth: usize) -> Token<&'a [Json<'a>]> {
        let start = self.items.len();
        let end = self.children(at, b']', |builder, at| {
            if builder.items.len() - start == LONG {
                builder.ahead.reserve(&mut builder.items, 1, builder.tokens.text, at);
            }
            builder.items.push(Json::Null);
            builder.value(at, depth, |builder| builder.items.last_mut())
        })?;
        if let Some(items) = long::take(&mut self.items, start) {
            return Some((items.into_bump_slice(), end));
        }
        let items = self.tokens.arena.alloc_slice_copy(&self.items[start..]);
        self.items.truncate(start);
        Some((items, end))
    }

    #[inline(never)]
    fn object(&mut self, at: usize, depth: usize) -> Token<Object<'a>> {
        let start = self.members.len();
        let end = self.children(at, b'}', |builder, at| {
            if builder.members.len() - start == LONG {
                builder.ahead.reserve(&mut builder.members, 2, builder.tokens.text, at);
            }
            let (key, at) = builder.tokens.key(at)?;
            builder.members.push((key, Json::Null));
            builder.value(at, depth, |builder| Some(&mut builder.members.last_mut()?.1))
        })?;
        if let Some(object) = long::take(&mut self.members, start).map(Object::wide) {
            if object.repeated_key().is_none() {
                return Some((object, end));
            }
            self.members.extend_from_slice_copy(object.members());
        }
        let object = match Object::new(&self.members[start..], self.tokens.arena) {
            Ok(object) => object,
            Err(_) => self.merge_repeats(start, end)?,
        };
        self.members.truncate(start);
        Some((object, end))
    }

    /// `{"a": 1, "a": 1}` is read as `{"a": 1}`. With different values, keeping either would be a guess.
    #[cold]
    fn merge_repeats(&mut self, start: usize, end: usize) -> Option<Object<'a>> {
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
                return self.refuse(ParseErrorKind::Lossy, message, end);
            }
        }
        let arena = self.tokens.arena;
        Some(Object::distinct(arena.alloc_slice_fill_iter(merged), arena))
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
    fn every_edit_of_one_character_agrees_with_serde_json() {
        let long = "é long ".repeat(10);
        let text = format!(
            r#" {{"a" : [1, 20, 0.25, 10.5, -2.5e1, true, false, null, [], {{}}], "key\u00e9": "{long}", "b": {{"c": "d\n"}}}} "#
        );
        let others =
            ["", "\"", "\\", ",", ":", "[", "]", "{", "}", " ", "\t", "\0", "\u{c}", "0", ".", "é"];
        for (at, character) in text.char_indices() {
            for (other, skipped) in
                others.iter().flat_map(|it| [(it, 0), (it, character.len_utf8())])
            {
                let edited = [&text[..at], other, &text[at + skipped..]].concat();
                assert_eq!(read(&edited).ok(), serde_json::from_str(&edited).ok(), "{edited}");
                if let Err(error) = parse(&edited, &Bump::new()) {
                    assert_ne!(error.message, "invalid JSON", "{edited}");
                }
            }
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
