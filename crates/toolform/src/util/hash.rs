//! The standard collections with a faster hasher, which is still seeded at random.

use std::hash::{BuildHasher, Hash};

use foldhash::SharedSeed;
use foldhash::fast::{FoldHasher, RandomState};

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, RandomState>;
pub(crate) type HashSet<T> = std::collections::HashSet<T, RandomState>;
pub(crate) type IndexMap<K, V> = indexmap::IndexMap<K, V, RandomState>;
pub(crate) type IndexSet<T> = indexmap::IndexSet<T, RandomState>;

/// Tables that cost nothing to make, for those that every response has and few fill. They share the
/// process's seed, so filling one in the order of another would be slow.
pub(crate) type SpareMap<K, V> = std::collections::HashMap<K, V, ProcessSeed>;
pub(crate) type SpareSet<T> = std::collections::HashSet<T, ProcessSeed>;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ProcessSeed;

impl BuildHasher for ProcessSeed {
    type Hasher = FoldHasher<'static>;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        FoldHasher::with_seed(0, SharedSeed::global_random())
    }
}

/// Stands for `text` where it is only compared with others in this process.
pub(crate) fn digest(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}

/// Keeps only the first of items that are equal. A few are compared, which beats hashing them.
pub(crate) fn dedup<T: Eq + Hash>(items: &mut Vec<T>) {
    if items.len() > 8 || (1..items.len()).any(|at| items[..at].contains(&items[at])) {
        let distinct = IndexSet::from_iter(items.drain(..));
        items.extend(distinct);
    }
}

/// Finds a name in a list that never changes. A long list is indexed when it is first searched.
#[derive(Debug, Clone, Default)]
pub(crate) struct Positions(std::sync::OnceLock<HashMap<String, usize>>);

impl Positions {
    #[inline]
    pub(crate) fn find<'n>(
        &self,
        name: &str,
        mut names: impl ExactSizeIterator<Item = &'n str>,
    ) -> Option<usize> {
        if names.len() <= 16 {
            return names.position(|other| other == name);
        }
        self.0.get_or_init(|| names.map(str::to_owned).zip(0..).collect()).get(name).copied()
    }
}
