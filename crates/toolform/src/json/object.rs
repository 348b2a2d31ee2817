//! Objects that keep their order and stay fast when they are wide.

use std::hash::BuildHasher;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::Json;

pub(crate) type Member<'a> = (&'a str, Json<'a>);

/// Up to this many members, a scan beats a search.
const NARROW: usize = 24;

/// Members with distinct keys. A wide object holds them twice: in order, then sorted by [`rank`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Object<'a>(&'a [Member<'a>]);

/// Sorts by hash first, since comparing keys with a long common prefix, such as `key0001`, is slow.
fn rank(key: &str) -> (u64, &str) {
    (foldhash::fast::FixedState::default().hash_one(key), key)
}

/// The first key that comes again. One bit for each key's length and first byte spares most comparisons.
#[inline]
pub(super) fn first_repeat<'a, T>(members: &[(&'a str, T)]) -> Option<&'a str> {
    let mut seen = 0_u64;
    for (index, (key, _)) in members.iter().enumerate() {
        let bit = 1 << ((9 * key.len() + key.bytes().next().map_or(0, usize::from)) % 64);
        if seen & bit != 0 && members[..index].iter().any(|(earlier, _)| earlier == key) {
            return Some(key);
        }
        seen |= bit;
    }
    None
}

impl<'a> Object<'a> {
    pub(crate) const EMPTY: Self = Self(&[]);

    /// An object of one member, which needs no arena.
    pub(crate) fn single(member: &'a Member<'a>) -> Self {
        Self(std::slice::from_ref(member))
    }

    /// An object of members whose keys are known to differ.
    pub(crate) fn distinct(members: &'a [Member<'a>], arena: &'a Bump) -> Self {
        if members.len() <= NARROW {
            return Self(members);
        }
        let mut copy = ArenaVec::with_capacity_in(2 * members.len(), arena);
        copy.extend_from_slice_copy(members);
        Self::wide(copy)
    }

    /// An object of more than [`NARROW`] members, which should have room for as many again.
    pub(super) fn wide(mut members: ArenaVec<'a, Member<'a>>) -> Self {
        let count = members.len();
        for index in 0..count {
            members.push(members[index]);
        }
        members[count..].sort_by_cached_key(|(key, _)| rank(key));
        Self(members.into_bump_slice())
    }

    /// An object, or the first key found twice.
    #[inline]
    pub(crate) fn new(members: &[Member<'a>], arena: &'a Bump) -> Result<Self, &'a str> {
        let object = Self::distinct(arena.alloc_slice_copy(members), arena);
        object.repeated_key().map_or(Ok(object), Err)
    }

    #[inline]
    pub(super) fn repeated_key(self) -> Option<&'a str> {
        let members = self.0;
        match self.sorted() {
            Some(sorted) => {
                sorted.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0)
            }
            None => first_repeat(members),
        }
    }

    #[inline]
    pub(crate) fn members(self) -> &'a [Member<'a>] {
        &self.0[..self.0.len() - self.sorted().map_or(0, <[_]>::len)]
    }

    #[inline]
    pub(crate) fn get(self, key: &str) -> Option<&'a Json<'a>> {
        let member = match self.sorted() {
            Some(sorted) => {
                sorted.get(sorted.binary_search_by_key(&rank(key), |(key, _)| rank(key)).ok()?)
            }
            None => self.0.iter().find(|(other, _)| *other == key),
        };
        member.map(|(_, value)| value)
    }

    #[inline]
    fn sorted(self) -> Option<&'a [Member<'a>]> {
        (self.0.len() > NARROW).then(|| &self.0[self.0.len() / 2..])
    }
}
