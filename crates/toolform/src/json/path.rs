//! Places in a value.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use crate::util::text;

/// A place in a value. It displays as `drinks[0].milk`, and serializes as a JSON pointer.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Path(pub(crate) Vec<Step>);

/// One step of a [`Path`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Step {
    /// Into a member of an object.
    Key(String),
    /// Into an item of an array.
    Index(usize),
}

impl Path {
    /// The steps from the root; none for the root itself.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// About how many bytes it takes.
    pub(crate) fn memory(&self) -> usize {
        let key = |step: &Step| if let Step::Key(key) = step { key.len() } else { 0 };
        self.0.iter().map(|step| size_of::<Step>() + key(step)).sum()
    }

    /// The JSON pointer, such as `/drinks/0/milk`.
    pub fn pointer(&self) -> String {
        self.0.iter().fold(String::new(), |parent, step| match step {
            Step::Key(key) => key_pointer(&parent, key),
            Step::Index(index) => child_pointer(&parent, index),
        })
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |key: &str| {
            (1..=64).contains(&key.len())
                && key.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c))
        };
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) if !is_word(key) => write!(f, "[{}]", text::quote(key))?,
                Step::Key(key) if position == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.pointer())
    }
}

/// The way down to a value, kept on the call stack so that it costs nothing until a problem needs it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Trail<'a> {
    Root,
    Key(&'a Trail<'a>, &'a str),
    Index(&'a Trail<'a>, usize),
}

impl Trail<'_> {
    pub(crate) fn key<'b>(&'b self, key: &'b str) -> Trail<'b> {
        Trail::Key(self, key)
    }

    pub(crate) fn index(&self, index: usize) -> Trail<'_> {
        Trail::Index(self, index)
    }

    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::Root => 0,
            Self::Key(parent, _) | Self::Index(parent, _) => parent.depth() + 1,
        }
    }

    /// About how many bytes its [`path`](Self::path) takes.
    pub(crate) fn memory(&self) -> usize {
        match self {
            Self::Root => 0,
            Self::Key(parent, key) => parent.memory() + size_of::<Step>() + key.len(),
            Self::Index(parent, _) => parent.memory() + size_of::<Step>(),
        }
    }

    pub(crate) fn path(&self) -> Path {
        let (parent, step) = match *self {
            Self::Root => return Path::default(),
            Self::Key(parent, key) => (parent, Step::Key(key.to_owned())),
            Self::Index(parent, index) => (parent, Step::Index(index)),
        };
        let mut path = parent.path();
        path.0.push(step);
        path
    }
}

/// The JSON pointer one step below `parent`.
pub fn child_pointer(parent: &str, step: impl Display) -> String {
    key_pointer(parent, &step.to_string())
}

/// The same for a step that is text already, which spares formatting it.
pub(crate) fn key_pointer(parent: &str, key: &str) -> String {
    let mut pointer = String::with_capacity(parent.len() + 1 + key.len());
    pointer.push_str(parent);
    push_step(&mut pointer, key);
    pointer
}

/// The keys and positions that a JSON pointer passes: `a/b` and `0` for `/a~1b/0`.
pub fn pointer_steps(pointer: &str) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    pointer.split('/').skip(1).map(referencing::unescape_segment)
}

/// Extends a JSON pointer by one step.
pub(crate) fn push_step(pointer: &mut String, step: &str) {
    pointer.push('/');
    if step.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        pointer.push_str(&step.replace('~', "~0").replace('/', "~1"));
    } else {
        pointer.push_str(step);
    }
}
