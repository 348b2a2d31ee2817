//! A dialect's answers to the questions that lowering asks of every node, as sets of bits.

use super::dialect::{KeywordTable, look_up};
use super::{Dialect, Feature};
use crate::schema::{Keyword, SchemaKey};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Accepted {
    pub(super) features: Bits,
    pub(super) keywords: Bits,
    pub(super) beside_any_of: Bits,
}

/// A set of an enum's variants, by their discriminants.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Bits(u128);

impl Accepted {
    pub(super) fn of(dialect: &Dialect) -> Self {
        const { assert!(Feature::ALL.len() <= 128 && Keyword::ALL.len() <= 128) };
        let keywords = |table| {
            let taken = Keyword::ALL.iter().filter(|name| look_up(table, **name).is_accepted());
            Bits::of(taken.map(|name| *name as u32))
        };
        let features = Feature::ALL.iter().filter(|it| dialect.feature(**it).is_accepted());
        Self {
            features: Bits::of(features.map(|feature| *feature as u32)),
            keywords: keywords(&dialect.keywords),
            beside_any_of: keywords(&dialect.beside_any_of),
        }
    }
}

impl Bits {
    fn of(positions: impl Iterator<Item = u32>) -> Self {
        Self(positions.fold(0, |bits, at| bits | (1 << at)))
    }

    #[inline]
    pub(super) fn has(self, position: u32) -> bool {
        self.0 & (1 << position) != 0
    }

    /// Whether `key` is accepted by the `table` that these were made from. Unknown keys have no bit.
    #[inline]
    pub(super) fn has_key(self, key: SchemaKey, table: &KeywordTable) -> bool {
        match key.keyword {
            Keyword::Other => look_up(table, key).is_accepted(),
            known => self.has(known as u32),
        }
    }
}
