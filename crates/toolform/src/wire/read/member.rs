//! The types that a member of a [`RawObject`] can be read as.

use std::str::FromStr;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::RawObject;
use crate::json::raw::{self, Children, Content, Raw};

pub(crate) trait Member<'a>: Sized {
    /// `None` if the value is of another type.
    fn read(value: &'a Raw<'a>, arena: &'a Bump) -> Option<Self>;
}

/// A member for which absent can mean empty.
pub(crate) trait MaybeEmpty<'a>: Member<'a> {
    fn empty(arena: &'a Bump) -> Self;
}

impl Member<'_> for bool {
    #[inline]
    fn read(value: &Raw<'_>, _: &Bump) -> Option<Self> {
        value.text.parse().ok()
    }
}

impl Member<'_> for i64 {
    #[inline]
    fn read(value: &Raw<'_>, _: &Bump) -> Option<Self> {
        integer(value)
    }
}

impl Member<'_> for u64 {
    #[inline]
    fn read(value: &Raw<'_>, _: &Bump) -> Option<Self> {
        integer(value)
    }
}

#[inline(always)]
fn integer<T: TryFrom<i64> + FromStr>(value: &Raw<'_>) -> Option<T> {
    #[cold]
    fn parsed<T: FromStr>(text: &str) -> Option<T> {
        text.parse().ok()
    }
    match value.content {
        Content::Integer(integer) => integer.try_into().ok(),
        _ => parsed(value.text),
    }
}

impl<'a> Member<'a> for &'a str {
    #[inline]
    fn read(value: &'a Raw<'a>, _: &'a Bump) -> Option<Self> {
        match value.content {
            Content::String(string) => Some(string),
            _ => None,
        }
    }
}

impl<'a> MaybeEmpty<'a> for &'a str {
    fn empty(_: &'a Bump) -> Self {
        ""
    }
}

impl<'a> Member<'a> for RawObject<'a> {
    #[inline]
    fn read(value: &'a Raw<'a>, arena: &'a Bump) -> Option<Self> {
        match scanned(value, arena) {
            Content::Object(members) => Some(Self { members, arena }),
            _ => None,
        }
    }
}

impl<'a> MaybeEmpty<'a> for RawObject<'a> {
    #[inline]
    fn empty(arena: &'a Bump) -> Self {
        Self { members: &Children::NONE, arena }
    }
}

/// The items of an array.
impl<'a> Member<'a> for &'a Children<'a> {
    #[inline]
    fn read(value: &'a Raw<'a>, arena: &'a Bump) -> Option<Self> {
        match scanned(value, arena) {
            Content::Array(items) => Some(items),
            _ => None,
        }
    }
}

impl<'a> MaybeEmpty<'a> for &'a Children<'a> {
    fn empty(_: &'a Bump) -> Self {
        &Children::NONE
    }
}

impl<'a> Member<'a> for &'a [RawObject<'a>] {
    #[inline]
    fn read(value: &'a Raw<'a>, arena: &'a Bump) -> Option<Self> {
        let items = <&Children>::read(value, arena)?.list;
        let mut objects = ArenaVec::with_capacity_in(items.len(), arena);
        for (_, item) in items {
            objects.push(RawObject::read(item, arena)?);
        }
        Some(objects.into_bump_slice())
    }
}

impl<'a> MaybeEmpty<'a> for &'a [RawObject<'a>] {
    fn empty(_: &'a Bump) -> Self {
        &[]
    }
}

/// The value's content, for which a container that was skipped is scanned now.
#[inline]
fn scanned<'a>(value: &'a Raw<'a>, arena: &'a Bump) -> &'a Content<'a> {
    #[cold]
    fn scan<'a>(text: &'a str, arena: &'a Bump) -> &'a Content<'a> {
        arena.alloc(raw::scan(text, arena, None).unwrap_or(Content::Unread))
    }
    match &value.content {
        Content::Unread => scan(value.text, arena),
        content => content,
    }
}
