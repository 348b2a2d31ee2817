//! Which old member or item each new one descends from, so that it keeps its layout and comments.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Exact;

/// A member's key and value, or an item.
pub(super) type Entry<'v> = (Option<&'v str>, &'v Exact);

/// For each new entry, the position of an old one. No old one has two heirs.
///
/// It is the one with its key, or for an item its equal. Failing that, it is the one with which it
/// shares most, as a renamed tool does, or else the one in its place.
///
/// An entry that is `known` keeps what is said of it there, and the others get only free ones.
pub(super) fn ancestors(
    old: &[Entry<'_>],
    new: &[Entry<'_>],
    known: &[Option<Option<usize>>],
    is_free: Vec<bool>,
) -> Vec<Option<usize>> {
    let found = known.iter().map(|known| known.flatten()).collect();
    let mut lineage = Lineage { old, new, known, found, is_free };
    lineage.pair_twins();
    lineage.pair_similar();
    lineage.pair_by_place();
    lineage.found
}

struct Lineage<'e> {
    old: &'e [Entry<'e>],
    new: &'e [Entry<'e>],
    known: &'e [Option<Option<usize>>],
    found: Vec<Option<usize>>,
    is_free: Vec<bool>,
}

/// A member's key, or an item's value.
fn identity<'v>((key, value): Entry<'v>) -> Result<&'v str, &'v Exact> {
    key.ok_or(value)
}

impl Lineage<'_> {
    fn is_open(&self, new: usize) -> bool {
        self.known[new].is_none() && self.found[new].is_none()
    }

    /// Does nothing if either is taken.
    fn pair(&mut self, new: usize, old: usize) {
        if self.is_open(new) && self.is_free.get_mut(old).is_some_and(std::mem::take) {
            self.found[new] = Some(old);
        }
    }

    fn pair_twins(&mut self) {
        let (old, new) = (self.old, self.new);
        // Both ends come first, so that among equal items each keeps its own comments.
        let are_twins = |(n, o): &(usize, usize)| identity(new[*n]) == identity(old[*o]);
        let start = (0..new.len()).zip(0..old.len()).take_while(are_twins);
        let end = (0..new.len()).rev().zip((0..old.len()).rev()).take_while(are_twins);
        start.chain(end).for_each(|(new, old)| self.pair(new, old));

        let mut twins: HashMap<_, VecDeque<usize>> = HashMap::new();
        for at in (0..old.len()).filter(|at| self.is_free[*at]) {
            twins.entry(identity(old[at])).or_default().push_back(at);
        }
        for (position, entry) in new.iter().enumerate() {
            if self.is_open(position)
                && let Some(at) = twins.get_mut(&identity(*entry)).and_then(VecDeque::pop_front)
            {
                self.pair(position, at);
            }
        }
    }

    fn pair_similar(&mut self) {
        // A leaf that several have tells nothing.
        let mut owners: HashMap<u64, Option<usize>> = HashMap::new();
        for at in (0..self.old.len()).filter(|at| self.is_free[*at]) {
            leaves(self.old[at].1, &DefaultHasher::new(), &mut |leaf| {
                owners.entry(leaf).or_insert(Some(at)).take_if(|owner| *owner != at);
            });
        }
        let mut shared: HashMap<(usize, usize), usize> = HashMap::new();
        for position in (0..self.new.len()).filter(|position| self.is_open(*position)) {
            leaves(self.new[position].1, &DefaultHasher::new(), &mut |leaf| {
                if let Some(Some(at)) = owners.get(&leaf) {
                    *shared.entry((position, *at)).or_default() += 1;
                }
            });
        }
        let mut pairs = Vec::from_iter(shared);
        pairs.sort_unstable_by_key(|&(pair, count)| (Reverse(count), pair));
        pairs.into_iter().for_each(|((new, old), _)| self.pair(new, old));
    }

    fn pair_by_place(&mut self) {
        let mut next = 0;
        for (position, (key, _)) in self.new.iter().enumerate() {
            // Where members came or went, a new key says more than the place.
            if key.is_none() || self.old.len() == self.new.len() {
                self.pair(position, next);
            }
            next = self.found[position].map_or(next, |at| at + 1);
        }
    }
}

/// A hash of each scalar or empty container, with the keys on the way to it.
fn leaves(value: &Exact, path: &DefaultHasher, found: &mut impl FnMut(u64)) {
    match value {
        Exact::Array(items) if !items.is_empty() => {
            items.iter().for_each(|item| leaves(item, path, found));
        }
        Exact::Object(members) if !members.is_empty() => {
            for (key, value) in members {
                let mut path = path.clone();
                key.hash(&mut path);
                leaves(value, &path, found);
            }
        }
        leaf => {
            let mut path = path.clone();
            leaf.hash(&mut path);
            found(path.finish());
        }
    }
}
