//! JSON whose numbers stay as they were written, for text that is edited and written back.

mod container;
mod gap;
mod layout;
mod lineage;
mod origins;
mod rewrite;

use std::fmt;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

use self::layout::Layout;
pub use self::origins::Descent;
use crate::json::pointer_steps;
use crate::source::json_file::{self, FileError, items, members};
use crate::util::limits;

/// Room for a tool at the limit on nesting, inside its envelope.
const DEEPEST: usize = limits::NESTING + 16;

/// A JSON value to edit and write back. Two are equal only if their digits and the order of their
/// keys are.
///
/// ```
/// use toolform::json_file::Exact;
///
/// let text = r#"{"name":  "roll", "maximum": 6.00}"#;
/// let mut value = Exact::parse(text)?;
/// value.set("/name", "throw".into());
/// assert_eq!(value.write_over(text), r#"{"name":  "throw", "maximum": 6.00}"#);
/// # Ok::<(), toolform::FileError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Exact {
    /// `null`
    Null,
    /// `true` or `false`
    Bool(bool),
    /// A number, as it was written.
    Number(String),
    /// A string, with its escapes resolved.
    String(String),
    /// An array.
    Array(Vec<Self>),
    /// An object's members, in their order.
    Object(Vec<(String, Self)>),
    /// Well-formed text that cannot be read without loss, such as a key with two values.
    Opaque(String),
}

impl Exact {
    /// Reads text that [`json_file::parse`] takes.
    ///
    /// # Errors
    ///
    /// As that function.
    pub fn parse(text: &str) -> Result<Self, FileError> {
        json_file::parse(text).map(|_| Self::read(text))
    }

    /// Reads text that is known to be well-formed, such as a file's [JSON](json_file::FileText::json).
    pub fn read(text: &str) -> Self {
        Self::read_within(json_file::strip_bom(text).trim(), DEEPEST)
    }

    fn read_within(json: &str, levels: usize) -> Self {
        let child = |raw: &RawValue| Self::read_within(raw.get(), levels - 1);
        let read = match json.bytes().next() {
            Some(b'[' | b'{') if levels == 0 => None,
            Some(b'[') => items(json).map(|items| items.into_iter().map(child).collect()),
            Some(b'{') => members(json).and_then(|members| {
                let mut distinct = IndexMap::new();
                for (key, raw) in members {
                    let (at, earlier) = distinct.insert_full(key, child(raw));
                    if earlier.is_some_and(|earlier| earlier != distinct[at]) {
                        return None;
                    }
                }
                Some(Self::Object(distinct.into_iter().collect()))
            }),
            Some(b'"') => serde_json::from_str(json).ok().map(Self::String),
            Some(b'n') => Some(Self::Null),
            Some(b't' | b'f') => Some(Self::Bool(json == "true")),
            _ => Some(Self::Number(json.to_owned())),
        };
        read.unwrap_or_else(|| Self::Opaque(json.to_owned()))
    }

    /// The text of `file`, changed as little as it takes to hold this value. All else keeps its
    /// bytes, and what is new follows the layout around it. The file may have comments and trailing
    /// commas. Only a member or item that is deleted loses comments: those inside it and beside it.
    pub fn write_over(&self, file: &str) -> String {
        self.write_descended(file, &[])
    }

    /// The same where the `descents` of some members or items are known. Each of those takes its
    /// bytes and comments along, even to another object. Those of the rest are guessed.
    pub fn write_descended(&self, file: &str, descents: &[Descent]) -> String {
        rewrite::rewrite(file, self, descents)
    }

    /// As [`write_over`](Self::write_over), for a `file` of JSON Lines, which is to have a line for each [item](Self::listed).
    pub fn write_over_lines(&self, file: &str) -> String {
        self.write_descended_lines(file, &[])
    }

    /// As [`write_descended`](Self::write_descended), for JSON Lines.
    pub fn write_descended_lines(&self, file: &str, descents: &[Descent]) -> String {
        rewrite::rewrite_lines(file, self.listed(), descents)
    }

    /// An object with these members.
    pub fn object<'k>(members: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Self::Object(members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// Its text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// Its members; none unless it is an object.
    pub fn members(&self) -> &[(String, Self)] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    /// The items of an array, or else the value itself.
    pub fn listed(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    /// The member under `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The value that a JSON pointer leads to.
    pub fn at(&self, pointer: &str) -> Option<&Self> {
        pointer_steps(pointer).try_fold(self, |parent, step| match parent {
            Self::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => parent.get(&step),
        })
    }

    /// The same, to change.
    pub fn at_mut(&mut self, pointer: &str) -> Option<&mut Self> {
        pointer_steps(pointer).try_fold(self, |parent, step| match parent {
            Self::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            Self::Object(members) => {
                members.iter_mut().find(|(name, _)| *name == step).map(|(_, value)| value)
            }
            _ => None,
        })
    }

    /// Replaces the value at `pointer`, or adds it as the last member of its object.
    pub fn set(&mut self, pointer: &str, value: Self) {
        if let Some(place) = self.at_mut(pointer) {
            *place = value;
        } else if let Some((members, key)) = self.holder(pointer) {
            members.push((key, value));
        }
    }

    /// As [`set`](Self::set), but a new member goes right after the one named `neighbour`.
    pub fn set_after(&mut self, pointer: &str, neighbour: &str, value: Self) {
        if let Some(place) = self.at_mut(pointer) {
            *place = value;
        } else if let Some((members, key)) = self.holder(pointer) {
            let before = members.iter().position(|(name, _)| name == neighbour);
            members.insert(before.map_or(members.len(), |at| at + 1), (key, value));
        }
    }

    /// Takes the member at `pointer` out of its object.
    pub fn remove(&mut self, pointer: &str) -> Option<Self> {
        let (members, key) = self.holder(pointer)?;
        let position = members.iter().position(|(name, _)| *name == key)?;
        Some(members.remove(position).1)
    }

    fn holder(&mut self, pointer: &str) -> Option<(&mut Vec<(String, Self)>, String)> {
        let (parent, key) = pointer.rsplit_once('/')?;
        match self.at_mut(parent)? {
            Self::Object(members) => Some((members, referencing::unescape_segment(key).into())),
            _ => None,
        }
    }

    /// The value as the rest of the library reads it, which may round its numbers.
    ///
    /// # Errors
    ///
    /// As [`json_file::parse`].
    pub fn to_value(&self) -> Result<Value, FileError> {
        json_file::parse(&self.to_string())
    }
}

impl From<&str> for Exact {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl FromIterator<Self> for Exact {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::Array(items.into_iter().collect())
    }
}

/// JSON on one line, or with `{:#}` indented.
impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = if f.alternate() { Layout::INDENTED } else { Layout::ONE_LINE };
        f.write_str(&layout.print(self, ""))
    }
}
