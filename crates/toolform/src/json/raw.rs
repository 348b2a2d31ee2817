//! Finds the parts of an API's message in one pass, and keeps the text of each.
//!
//! A message is read more leniently than a call's arguments: a key may repeat, and a number, a depth
//! or a string that the parser would refuse spoils nothing until it is asked for. What is rare or
//! large is only skipped here, by serde_json, and is scanned when it is needed. An object of
//! arguments is never scanned: it is [parsed](Preparsed) or skipped.

use std::cell::Cell;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use serde::de::IgnoredAny;

use super::Parsed;
use super::object::first_repeat;
use super::parse::parse_at;
use super::tokens::{Numeral, Tokens};
use crate::util::IndexMap;

/// How many levels and how many values below its own children one scan goes into.
const LEVELS: usize = 16;
const VALUES: usize = 4096;

/// Among more members than this, a repeated key is found by hashing.
const NARROW: usize = 64;

/// A value's text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Raw<'a> {
    pub(crate) text: &'a str,
    pub(crate) content: Content<'a>,
}

impl Raw<'_> {
    const BLANK: Self = Self { text: "", content: Content::Unread };
}

/// What a scan has found out about a value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Content<'a> {
    /// Only that it is JSON.
    Unread,
    Null,
    String(&'a str),
    Integer(i64),
    Object(Children<'a>),
    Array(Children<'a>),
}

/// An object's members, or an array's items under empty keys.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Children<'a> {
    pub(crate) list: &'a [(&'a str, Raw<'a>)],
    /// A [bit](bit_of) for each key. Most keys that a reader asks for are absent, and this says so.
    keys: u64,
}

#[inline(always)]
fn bit_of(key: &str) -> u64 {
    let byte = |byte: Option<&u8>| byte.copied().map_or(0, usize::from);
    let bytes = key.as_bytes();
    1 << ((11 * bytes.len() + 5 * byte(bytes.first()) + byte(bytes.last())) % 64)
}

impl<'a> Children<'a> {
    pub(crate) const NONE: Self = Self { list: &[], keys: 0 };

    /// An object's members. A key that repeats keeps its first place and its last value, as in every SDK.
    #[cold]
    pub(crate) fn of_members(
        members: impl Iterator<Item = (&'a str, Raw<'a>)>,
        arena: &'a Bump,
    ) -> Self {
        let list = arena.alloc_slice_fill_iter(IndexMap::from_iter(members));
        Self { list, keys: list.iter().fold(0, |keys, (key, _)| keys | bit_of(key)) }
    }

    /// The member `key`.
    #[inline(always)]
    pub(crate) fn get(&self, key: &str) -> Option<&'a Raw<'a>> {
        if self.keys & bit_of(key) == 0 { None } else { self.find(key) }
    }

    #[inline(always)]
    fn find(&self, key: &str) -> Option<&'a Raw<'a>> {
        // As a loop, this is inlined, and a reader's constant key is then compared without a call.
        for (own, value) in self.list {
            if *own == key {
                return Some(value);
            }
        }
        None
    }
}

/// The arguments that a scan has parsed on its way, as it would otherwise pass over their text in vain.
pub(crate) struct Preparsed<'a> {
    found: ArenaVec<'a, (&'a str, Parsed<'a>)>,
    tries_left: usize,
}

impl<'a> Preparsed<'a> {
    /// Few enough to search one by one.
    const MOST: usize = 16;

    pub(crate) fn new(arena: &'a Bump) -> Self {
        Self { found: ArenaVec::new_in(arena), tries_left: Self::MOST }
    }

    /// What [`parse`](super::parse) would make of `text`, if that is known.
    pub(crate) fn get(&self, text: &str) -> Option<Parsed<'a>> {
        self.found.iter().find(|(own, _)| *own == text).map(|&(_, parsed)| parsed)
    }

    /// Where they live.
    pub(crate) fn arena(&self) -> &'a Bump {
        self.found.bump()
    }

    /// Adds the value at `at`, if there is room and the parser takes it, and gives the position after it.
    fn add(&mut self, text: &'a str, at: usize) -> Option<usize> {
        self.tries_left = self.tries_left.checked_sub(1)?;
        let (parsed, end) = parse_at(text, at, self.arena())?;
        self.found.push((text.get(at..end)?, parsed));
        Some(end)
    }
}

/// The content of `json`, if it is one object or array.
pub(crate) fn scan<'a>(
    json: &'a str,
    arena: &'a Bump,
    preparsed: Option<&mut Preparsed<'a>>,
) -> Option<Content<'a>> {
    let stack = SPARE_STACK.try_with(Cell::take).unwrap_or_default();
    let mut scanner = Scanner {
        tokens: Tokens::new(json, arena),
        stack,
        outer_height: 0,
        room: VALUES,
        preparsed,
    };
    let content = scanner.whole();
    let mut stack = scanner.stack;
    if stack.capacity() <= NARROW {
        stack.clear();
        // Collecting in place keeps the memory, and forgets the lifetime of the text.
        let spare = stack.into_iter().map_while(|_| None).collect();
        let _ = SPARE_STACK.try_with(|slot| slot.set(spare));
    }
    content
}

thread_local! {
    static SPARE_STACK: Cell<Vec<(&'static str, Raw<'static>)>> = const { Cell::new(Vec::new()) };
}

/// Each step fills in the value on top of the stack, and gives the position after it. It gives `None`
/// for what it cannot read, and only the outermost container then tries to skip that.
struct Scanner<'a, 'p> {
    tokens: Tokens<'a>,
    /// The open containers, each followed by its children so far.
    stack: Vec<(&'a str, Raw<'a>)>,
    /// How high the stack was with the outermost container's present child on top.
    outer_height: usize,
    room: usize,
    preparsed: Option<&'p mut Preparsed<'a>>,
}

impl<'a> Scanner<'a, '_> {
    #[inline]
    fn whole(&mut self) -> Option<Content<'a>> {
        self.stack.push(("", Raw::BLANK));
        let end = match self.tokens.peek(0)? {
            (b'{', at) => self.container::<b'}'>(at, 0)?,
            (b'[', at) => self.container::<b']'>(at, 0)?,
            _ => return None,
        };
        let (_, root) = self.stack.first()?;
        self.tokens.peek(end).is_none().then_some(root.content)
    }

    /// The object or array that opens at `open`, and ends with the bracket `CLOSE`.
    fn container<const CLOSE: u8>(&mut self, open: usize, depth: usize) -> Option<usize> {
        let (start, mut keys) = (self.stack.len(), 0_u64);
        let (mut next, mut at) = self.tokens.peek(open + 1)?;
        while next != CLOSE {
            let mut key = "";
            if CLOSE == b'}' {
                (key, at) = self.tokens.key(at)?;
                keys |= bit_of(key);
            }
            self.stack.push((key, Raw::BLANK));
            if depth == 0 {
                self.outer_height = self.stack.len();
            } else {
                self.room = self.room.checked_sub(1)?;
            }
            let (first, from) = self.tokens.peek(at)?;
            let end = match self.value(first, from, depth) {
                None if depth == 0 => self.skip(from, self.outer_height)?,
                end => end?,
            };
            self.stack.last_mut()?.1.text = self.tokens.between(from, end)?;
            (next, at) = self.tokens.peek(end)?;
            match next {
                b',' => at += 1,
                _ if next != CLOSE => return None,
                _ => {}
            }
        }
        let (list, arena) = (self.stack.get(start..)?, self.tokens.arena);
        let shares_bits = CLOSE == b'}' && keys.count_ones() as usize != list.len();
        let children = if shares_bits && may_repeat(list) {
            Children::of_members(list.iter().copied(), arena)
        } else {
            Children { list: arena.alloc_slice_copy(list), keys }
        };
        self.stack.truncate(start);
        let content =
            if CLOSE == b'}' { Content::Object(children) } else { Content::Array(children) };
        self.fill(content, at + 1)
    }

    /// The value that starts with the byte `first`. Each arm fills in its own, which so stays in registers.
    #[inline(always)]
    fn value(&mut self, first: u8, at: usize, depth: usize) -> Option<usize> {
        if first == b'"' {
            let (string, end) = self.tokens.string(at)?;
            return self.fill(Content::String(string), end);
        }
        match first {
            b'{' | b'[' if depth == LEVELS => None,
            b'{' if matches!(self.stack.last()?.0, "args" | "arguments" | "input") => {
                self.arguments(at)
            }
            b'{' => self.container::<b'}'>(at, depth + 1),
            b'[' => self.container::<b']'>(at, depth + 1),
            b'n' => self.fill(Content::Null, self.tokens.word(at, "null")?),
            b't' => self.tokens.word(at, "true"),
            b'f' => self.tokens.word(at, "false"),
            _ => match self.tokens.number(first, at)? {
                (Numeral::Integer(it), end) => self.fill(Content::Integer(it), end),
                (_, end) => Some(end),
            },
        }
    }

    #[inline(never)]
    fn arguments(&mut self, at: usize) -> Option<usize> {
        let parsed = self.preparsed.as_mut().and_then(|it| it.add(self.tokens.text, at));
        let end = parsed.or_else(|| self.tokens.skip_value(at, LEVELS));
        end.or_else(|| self.skip(at, self.stack.len()))
    }

    #[inline(always)]
    fn fill(&mut self, content: Content<'a>, end: usize) -> Option<usize> {
        self.stack.last_mut()?.1.content = content;
        Some(end)
    }

    /// Leaves the value at `at` unread, and drops all that was found in it above this `height`.
    #[cold]
    fn skip(&mut self, at: usize, height: usize) -> Option<usize> {
        self.stack.truncate(height);
        let mut values =
            serde_json::Deserializer::from_str(self.tokens.text.get(at..)?).into_iter();
        let IgnoredAny = values.next()?.ok()?;
        Some(at + values.byte_offset())
    }
}

/// Whether a key may be there twice among `members`.
#[inline(never)]
fn may_repeat(members: &[(&str, Raw<'_>)]) -> bool {
    members.len() > NARROW || first_repeat(members).is_some()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// The value that a scan stands for, with each part's text held to its content.
    fn rebuilt(content: Content<'_>, text: &str) -> Value {
        let child = |raw: &Raw<'_>| rebuilt(raw.content, raw.text);
        let value: Value = serde_json::from_str(text).unwrap();
        let found = match content {
            Content::Unread => return value,
            Content::Null => Value::Null,
            Content::String(string) => string.into(),
            Content::Integer(integer) => integer.into(),
            Content::Array(items) => items.list.iter().map(|(_, item)| child(item)).collect(),
            Content::Object(members) => members
                .list
                .iter()
                .map(|(key, _)| (*key, child(members.get(key).unwrap())))
                .collect(),
        };
        assert_eq!(found, value, "{text}");
        found
    }

    #[test]
    fn every_edit_of_one_character_agrees_with_serde_json() {
        let text = r#" {"a" : [1, -2.5e1, true, false, null, [], {}], "k\u00e9": "é\n", "b": {"args": {"c": 1}, "a": 1, "a": 2}} "#;
        let others = ["", "\"", "\\", ",", ":", "[", "]", "{", "}", " ", "\0", "0", ".", "é"];
        for (at, character) in text.char_indices() {
            for (other, skipped) in
                others.iter().flat_map(|it| [(it, 0), (it, character.len_utf8())])
            {
                let (edited, arena) =
                    ([&text[..at], other, &text[at + skipped..]].concat(), Bump::new());
                let scanned = scan(&edited, &arena, Some(&mut Preparsed::new(&arena)));
                let value = scanned.map(|content| rebuilt(content, &edited));
                assert_eq!(value, serde_json::from_str(&edited).ok(), "{edited}");
            }
        }
    }

    #[test]
    fn a_repeated_key_keeps_its_first_place_and_its_last_value() {
        for width in [0, 2 * NARROW] {
            let filler = String::from_iter((0..width).map(|number| format!(r#""k{number}":0,"#)));
            let (text, arena) = (format!(r#"{{"a":1,{filler}"b":2,"a":null}}"#), Bump::new());
            let Some(Content::Object(members)) = scan(&text, &arena, None) else {
                panic!("{text}")
            };
            assert_eq!((members.list.len(), members.list[0].1.text), (width + 2, "null"));
        }
    }

    #[test]
    fn what_is_rare_or_large_is_skipped_and_spoils_nothing() {
        let deep = "[".repeat(10_000) + &"]".repeat(10_000);
        let wide = format!("[{}0]", "0,".repeat(VALUES));
        for rare in [&deep, &wide, r#"["\ud83d"]"#] {
            let (text, arena) = (format!(r#"{{"a": 1, "b": {rare}, "c": "d"}}"#), Bump::new());
            let scanned = scan(&text, &arena, Some(&mut Preparsed::new(&arena)));
            let Some(Content::Object(members)) = scanned else { panic!("{text}") };
            assert_eq!(
                Vec::from_iter(members.list.iter().map(|it| it.1.text)),
                ["1", rare, "\"d\""]
            );
            assert!(matches!(members.get("b").unwrap().content, Content::Unread));
        }
    }

    #[test]
    fn only_sound_arguments_are_parsed_on_the_way() {
        let arena = Bump::new();
        let mut preparsed = Preparsed::new(&arena);
        scan(
            r#"[{"args": {"a": 5.0}, "out": {"b": 1}, "input": {"c": 1, "c": 2}}]"#,
            &arena,
            Some(&mut preparsed),
        )
        .unwrap();
        let parsed = preparsed.get(r#"{"a": 5.0}"#).unwrap();
        assert!(parsed.has_whole_float && parsed.value.to_value() == serde_json::json!({"a": 5.0}));
        assert_eq!(preparsed.found.len(), 1);
    }
}
