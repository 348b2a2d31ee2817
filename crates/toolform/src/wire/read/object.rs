//! A JSON object in a response.
//!
//! Members stay raw text until they are asked for. So arguments keep their digits, duplicate keys
//! and depth, and a bad member spoils only what holds it.

use std::ops::RangeInclusive;

use bumpalo::Bump;
use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::member::{MaybeEmpty, Member};
use super::{Failure, surrogates};
use crate::json::raw::{self, Children, Content, Raw};
use crate::json::{self, Plain, Preparsed};
use crate::util::{digest, text};
use crate::wire::{Fields, ResponseError};

/// The keys under which one API or another has a call's arguments.
const ARGUMENT_KEYS: [&str; 7] =
    ["args", "arguments", "input", "kwargs", "parameters", "params", "tool_input"];

/// What is wrong with an event or an entry.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Unreadable(pub(in crate::wire) String);

impl Unreadable {
    #[cold]
    pub(crate) fn new(reason: &str) -> Self {
        Self(reason.to_owned())
    }

    #[cold]
    fn missing(key: &str) -> Self {
        Self(format!("`{key}` is missing"))
    }

    #[cold]
    pub(super) fn wrong_kind(key: &str) -> Self {
        Self(format!("`{key}` has a value of the wrong kind"))
    }

    /// Why `json` is not one object.
    #[cold]
    pub(super) fn no_object(json: &str) -> Self {
        match serde_json::from_str::<IndexMap<String, IgnoredAny>>(json) {
            // A type error would quote the input, which can be of any size.
            Err(error) if !error.is_data() => {
                Self(format!("invalid JSON: {}", json::describe(&error)))
            }
            _ => Self::new("expected a JSON object"),
        }
    }
}

/// An object whose null members count as absent, since SDKs write out every unset field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawObject<'a> {
    pub(super) members: &'a Children<'a>,
    pub(super) arena: &'a Bump,
}

impl<'a> RawObject<'a> {
    /// Finds the members of `json`, if it is one object.
    pub(crate) fn scan(
        json: &'a str,
        arena: &'a Bump,
        preparsed: Option<&mut Preparsed<'a>>,
    ) -> Option<Self> {
        if !json.trim_ascii_start().starts_with('{') {
            return None;
        }
        match raw::scan(json, arena, preparsed)? {
            Content::Object(members) => Some(Self { members: arena.alloc(members), arena }),
            _ => None,
        }
    }

    /// One with no members, for a reader that has none to give.
    pub(crate) fn emptied(&self) -> Self {
        Self::empty(self.arena)
    }

    #[inline(always)]
    fn member(&self, key: &str) -> Option<&'a Raw<'a>> {
        self.members.get(key).filter(|value| !matches!(value.content, Content::Null))
    }

    /// The members that are not null.
    pub(super) fn members(&self) -> impl Iterator<Item = &'a (&'a str, Raw<'a>)> + use<'a> {
        self.members.list.iter().filter(|(_, value)| !matches!(value.content, Content::Null))
    }

    /// A member's JSON text.
    #[inline(always)]
    pub(crate) fn raw(&self, key: &str) -> Option<&'a str> {
        self.member(key).map(|value| value.text)
    }

    /// Whether the member is there and not null.
    #[inline(always)]
    pub(crate) fn has(&self, key: &str) -> bool {
        self.member(key).is_some()
    }

    /// Whether the member is written out as null.
    pub(crate) fn has_null(&self, key: &str) -> bool {
        self.members.get(key).is_some() && !self.has(key)
    }

    /// The keys of the members that are not null.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.members().map(|&(key, _)| key)
    }

    /// Whether it has no members, not even null ones.
    pub(crate) fn is_empty(&self) -> bool {
        self.members.list.is_empty()
    }

    /// A member that may be absent, but not of another type.
    #[inline(always)]
    pub(crate) fn get<T: Member<'a>>(&self, key: &str) -> Result<Option<T>, Unreadable> {
        let Some(value) = self.member(key) else { return Ok(None) };
        T::read(value, self.arena).map(Some).ok_or_else(|| Unreadable::wrong_kind(key))
    }

    /// A member that must be there.
    #[inline(always)]
    pub(crate) fn require<T: Member<'a>>(&self, key: &str) -> Result<T, Unreadable> {
        self.get(key)?.ok_or_else(|| Unreadable::missing(key))
    }

    /// A member for which absent means empty.
    #[inline(always)]
    pub(crate) fn or_empty<T: MaybeEmpty<'a>>(&self, key: &str) -> Result<T, Unreadable> {
        Ok(self.get(key)?.unwrap_or_else(|| T::empty(self.arena)))
    }

    /// A member that counts for nothing if it is of another type.
    #[inline(always)]
    pub(crate) fn if_fit<T: Member<'a>>(&self, key: &str) -> Option<T> {
        T::read(self.members.get(key)?, self.arena)
    }

    /// An object of details, which is empty unless there is one under `key`.
    #[inline(always)]
    pub(crate) fn details(&self, key: &str) -> Self {
        self.if_fit(key).unwrap_or(self.emptied())
    }

    /// An owned copy of a member, with U+FFFD for a lone surrogate. Never for a call's arguments.
    pub(crate) fn value(&self, key: &str) -> Result<Option<Value>, Unreadable> {
        self.member(key).map(|it| owned(it).ok_or_else(|| Unreadable::wrong_kind(key))).transpose()
    }

    /// Words for people, which are empty if absent. A lone surrogate becomes U+FFFD.
    #[inline(always)]
    pub(crate) fn prose(&self, key: &str) -> Result<&'a str, Unreadable> {
        match self.member(key) {
            None => Ok(""),
            Some(Raw { content: Content::String(string), .. }) => Ok(string),
            Some(value) => self.string(key, &surrogates::replace_lone(value.text)),
        }
    }

    /// The string that `json` spells, which stands for the member `key`.
    #[cold]
    pub(super) fn string(&self, key: &str, json: &str) -> Result<&'a str, Unreadable> {
        let string: String = serde_json::from_str(json).map_err(|_| Unreadable::wrong_kind(key))?;
        Ok(self.arena.alloc_str(&string))
    }

    /// A type, an id, a name or a reason: a string or a number, and otherwise empty.
    #[inline(always)]
    pub(crate) fn label(&self, key: &str) -> &'a str {
        match self.member(key) {
            None => "",
            Some(Raw { content: Content::String(string), .. }) => string,
            Some(value) => self.rare_label(key, value),
        }
    }

    #[cold]
    fn rare_label(&self, key: &str, value: &Raw<'a>) -> &'a str {
        let is_number = value.text.parse::<f64>().is_ok();
        if is_number { value.text } else { self.prose(key).unwrap_or_default() }
    }

    /// A stop reason or a status. One of another kind than a label is its JSON, which no list has.
    #[inline(always)]
    pub(crate) fn reason(&self, key: &str) -> &'a str {
        match self.raw(key) {
            None => "",
            Some(raw) if raw.starts_with('"') => self.label(key),
            Some(raw) => self.arena.alloc_str(&text::shorten(raw, 60)),
        }
    }

    /// The first of these labels that is not empty.
    #[inline(always)]
    pub(crate) fn first_label<const N: usize>(&self, keys: &[&str; N]) -> Option<&'a str> {
        for key in keys {
            let label = self.label(key);
            if !label.is_empty() {
                return Some(label);
            }
        }
        None
    }

    /// Whether the member is `true`.
    #[inline(always)]
    pub(crate) fn flag(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// The objects in a list, each of which can fail alone.
    #[inline(always)]
    pub(crate) fn entries(
        &self,
        key: &str,
    ) -> Result<impl Iterator<Item = Result<Self, Unreadable>> + use<'a>, Unreadable> {
        let (items, arena) = (self.or_empty::<&Children<'a>>(key)?.list.iter(), self.arena);
        Ok(items.map(move |(_, it)| {
            Self::read(it, arena).ok_or_else(|| Unreadable::no_object(it.text))
        }))
    }

    /// The one entry in a list of choices or candidates. In a stream, `index` remembers which one
    /// the earlier chunks were about.
    #[inline(always)]
    pub(crate) fn only_choice(
        &self,
        key: &str,
        index: &mut Option<u64>,
    ) -> Result<Option<Self>, Failure> {
        let Some((choice, others)) = self.or_empty::<&[Self]>(key)?.split_last() else {
            return Ok(None);
        };
        let own = digest(choice.raw("index").unwrap_or("0"));
        if !others.is_empty() || *index.get_or_insert(own) != own {
            return Err(ResponseError::SeveralChoices.into());
        }
        Ok(Some(*choice))
    }

    /// A string that holds JSON text or a fragment of it, and must be there.
    #[inline(always)]
    pub(crate) fn json_fragment(&self, key: &str) -> Result<&'a str, Unreadable> {
        match self.member(key).ok_or_else(|| Unreadable::missing(key))? {
            Raw { content: Content::String(string), .. } => Ok(string),
            value => self.string(key, &surrogates::defer_lone(value.text)),
        }
    }

    /// Arguments that should be a string of JSON, and that some servers send as the JSON itself.
    #[inline(always)]
    pub(crate) fn json_text(&self, key: &str) -> Result<&'a str, Unreadable> {
        match self.raw(key) {
            Some(raw) if raw.starts_with('"') => self.json_fragment(key),
            raw => Ok(raw.unwrap_or_default()),
        }
    }

    /// A call's arguments, where the API sends them as JSON.
    #[inline(always)]
    pub(crate) fn arguments(&self, key: &str) -> Result<&'a str, Unreadable> {
        let own = self.raw(key);
        self.refuse_stray_arguments(own)?;
        Ok(own.unwrap_or("{}"))
    }

    /// A call would run with no arguments if its `own` are blank and the real ones are here.
    #[inline]
    pub(crate) fn refuse_stray_arguments(&self, own: Option<&str>) -> Result<(), Unreadable> {
        if is_blank(own)
            && !self.is_empty()
            && let Some(key) = ARGUMENT_KEYS.iter().find(|key| !is_blank(self.raw(key)))
        {
            return Err(Unreadable(format!("the arguments are out of place, under `{key}`")));
        }
        Ok(())
    }

    /// An owned copy of all members.
    pub(crate) fn to_fields(self) -> Fields {
        self.fields(|_| true)
    }

    /// An owned copy of the members whose keys are `wanted`.
    #[inline(always)]
    pub(crate) fn fields(&self, wanted: impl Fn(&str) -> bool) -> Fields {
        let mut fields = Fields::new();
        self.copy_members(wanted, &mut fields);
        fields
    }

    /// Adds such a copy to `fields`.
    #[inline(always)]
    pub(super) fn copy_members(
        &self,
        wanted: impl Fn(&str) -> bool,
        fields: &mut impl Extend<(String, Value)>,
    ) {
        for (key, value) in self.members() {
            if wanted(key) {
                insert(fields, key, value);
            }
        }
    }

    /// An owned copy of all members but these.
    #[inline(always)]
    pub(crate) fn fields_except<const N: usize>(&self, unwanted: &[&str; N]) -> Fields {
        self.fields(|key| unwanted.iter().all(|other| *other != key))
    }

    /// The same object with `snake_case` keys respelled in `camelCase`.
    #[inline(always)]
    pub(crate) fn camel_cased(&self) -> Self {
        self.respelled(b'_'..=b'_', camel_case)
    }

    /// The object under `key` in `camelCase`, which is empty if there is none.
    #[inline(always)]
    pub(crate) fn camel_cased_child(&self, key: &str) -> Result<Self, Unreadable> {
        Ok(self.or_empty::<Self>(key)?.camel_cased())
    }

    /// The same object with `camelCase` keys respelled in `snake_case`.
    #[inline(always)]
    pub(crate) fn snake_cased(&self) -> Self {
        self.respelled(b'A'..=b'Z', snake_case)
    }

    #[inline(always)]
    fn respelled(&self, misspelt: RangeInclusive<u8>, respell: fn(&str) -> String) -> Self {
        if !self.is_empty() && self.has_key_with(misspelt) {
            self.with_keys(respell)
        } else {
            *self
        }
    }

    #[inline(never)]
    fn has_key_with(&self, bytes: RangeInclusive<u8>) -> bool {
        self.members.list.iter().any(|(key, _)| text::has_byte_in(key, &bytes))
    }

    #[cold]
    fn with_keys(&self, respell: fn(&str) -> String) -> Self {
        let members = self.members.list.iter();
        let members = members.map(|&(key, value)| (&*self.arena.alloc_str(&respell(key)), value));
        Self { members: self.arena.alloc(Children::of_members(members, self.arena)), ..*self }
    }
}

fn insert(fields: &mut impl Extend<(String, Value)>, key: &str, value: &Raw<'_>) {
    fields.extend(owned(value).map(|value| (wire_spelling(key).to_owned(), value)));
}

fn owned(value: &Raw<'_>) -> Option<Value> {
    match value.content {
        Content::String(string) => Some(string.into()),
        _ => serde_json::from_str(&surrogates::replace_lone(value.text)).ok().map(|Plain(it)| it),
    }
}

/// Whether a member's JSON text says nothing.
#[inline]
pub(crate) fn is_blank(raw: Option<&str>) -> bool {
    matches!(raw, None | Some("false" | "0" | "[]" | "{}" | r#""""# | r#""{}""#))
}

/// Python's SDKs dump a key that is a reserved word with a trailing underscore.
fn wire_spelling(key: &str) -> &str {
    match key {
        "async_" => "async",
        "from_" => "from",
        _ => key,
    }
}

fn snake_case(key: &str) -> String {
    let mut snake = String::new();
    for letter in key.chars() {
        if letter.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

pub(crate) fn camel_case(key: &str) -> String {
    let mut words = key.split('_');
    let mut camel = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        camel.extend(letters.next().map(|initial| initial.to_ascii_uppercase()));
        camel.extend(letters);
    }
    camel
}

/// Adds a delta to what came before it. The strings under the `growing` keys arrive in fragments;
/// lists grow too, and anything else is replaced.
pub(crate) fn merge(whole: &mut Fields, delta: Fields, growing: &[&str]) {
    for (key, new) in delta {
        match (whole.get_mut(&key), new) {
            (Some(Value::String(old)), Value::String(new)) if growing.contains(&key.as_str()) => {
                old.push_str(&new);
            }
            (Some(Value::Array(old)), Value::Array(new)) => old.extend(new),
            (Some(Value::Object(old)), Value::Object(new)) => merge(old, new, growing),
            (Some(_), Value::Null) => {}
            (_, new) => {
                whole.insert(key, new);
            }
        }
    }
}

/// Adds items to the list under `key`, which it starts if need be.
pub(crate) fn extend_list(whole: &mut Fields, key: &str, items: Vec<Value>) {
    merge(whole, Fields::from_iter([(key.to_owned(), items.into())]), &[]);
}
