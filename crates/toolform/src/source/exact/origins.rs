//! The ancestors that the caller knows, which need no guess and may be anywhere in the file.

use std::collections::{HashMap, HashSet};

use super::container::{Child, Container};
use super::gap::{self, OldText};
use crate::json::offset_in;
use crate::source::json_file::child_pointer;

/// Where a member or item of an edited value was in its file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Descent {
    /// A JSON pointer to it in the edited value.
    pub now: String,
    /// One to it in the file. `None` if it is new.
    pub was: Option<String>,
}

/// An old member or item that has a known heir.
pub(super) struct Ancestor<'t> {
    pub(super) child: Child<'t>,
    /// The comments above it and beside it, as in a [gap](gap::Gap).
    pub(super) lead: String,
    pub(super) tail: String,
    /// The indentation of its line.
    pub(super) margin: &'t str,
}

#[derive(Default)]
pub(super) struct Origins<'t> {
    /// By the heir's pointer. `None` for what is new.
    known: HashMap<&'t str, Option<Ancestor<'t>>>,
    /// The pointers to the new containers around those.
    around: HashSet<&'t str>,
    /// The offset of each ancestor's value.
    claimed: HashSet<usize>,
    /// By a comment's offset, that of the innermost ancestor that takes it along.
    owners: HashMap<usize, usize>,
}

fn above(pointer: &str) -> impl Iterator<Item = &str> {
    pointer.match_indices('/').map(|(end, _)| &pointer[..end])
}

impl<'t> Origins<'t> {
    /// Finds the ancestors below `root`. A descent from what is not there is left to a guess.
    pub(super) fn find(text: OldText<'t>, root: Option<Container<'t>>, of: &'t [Descent]) -> Self {
        let (mut origins, mut heirs) = (Self::default(), HashMap::new());
        for Descent { now, was } in of {
            origins.around.extend(above(now));
            match was {
                Some(was) => drop(heirs.insert(was.as_str(), now.as_str())),
                None => drop(origins.known.insert(now, None)),
            }
        }
        let on_the_way: HashSet<&str> = heirs.keys().flat_map(|was| above(was)).collect();
        let mut open = Vec::from_iter(root.map(|root| (String::new(), "", root)));
        while let Some((pointer, outer_margin, Container { children, gaps, .. })) = open.pop() {
            for (at, child) in children.into_iter().enumerate() {
                let pointer = pointer_below(&pointer, child.key.as_deref(), at);
                let (before, after, value) = (&gaps[at], &gaps[at + 1], child.value);
                let margin = gap::margin(before.whole).unwrap_or(outer_margin);
                if let Some(heir) = heirs.remove(&*pointer) {
                    let offset = offset_in(text.json, value);
                    let (lead, tail) = (before.comments().1, after.comments().0);
                    let own = [lead, text.comments(child.label), text.comments(value), tail];
                    let own = own.concat().into_iter().map(|it| offset_in(text.written, it));
                    origins.owners.extend(own.map(|comment| (comment, offset)));
                    origins.claimed.insert(offset);
                    let (lead, tail) = (before.lead.clone(), after.tail.clone());
                    origins.known.insert(heir, Some(Ancestor { child, lead, tail, margin }));
                }
                if on_the_way.contains(&*pointer) {
                    open.extend(Container::of(text, value).map(|it| (pointer, margin, it)));
                }
            }
        }
        origins
    }

    /// The outer `None` if it is not known, and the inner if it is new.
    pub(super) fn of(&self, pointer: &str) -> Option<Option<&Ancestor<'t>>> {
        self.known.get(pointer).map(Option::as_ref)
    }

    pub(super) fn has_any_below(&self, pointer: &str) -> bool {
        self.around.contains(pointer)
    }

    /// Whether an old value has a known heir.
    pub(super) fn is_claimed(&self, text: OldText<'_>, value: &str) -> bool {
        self.claimed.contains(&offset_in(text.json, value))
    }

    /// The comments in a slice of the JSON, but for those that something inside it takes along.
    pub(super) fn comments_left(&self, text: OldText<'t>, slice: &str) -> Vec<&'t str> {
        let (start, mut comments) = (offset_in(text.json, slice), text.comments(slice));
        comments.retain(|comment| {
            self.owners.get(&offset_in(text.written, comment)).is_none_or(|owner| *owner <= start)
        });
        comments
    }
}

/// The pointer to a member, or to the item at `position`.
pub(super) fn pointer_below(pointer: &str, key: Option<&str>, position: usize) -> String {
    key.map_or_else(|| format!("{pointer}/{position}"), |key| child_pointer(pointer, key))
}
