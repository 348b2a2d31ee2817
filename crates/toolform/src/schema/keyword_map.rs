//! The keys of one subschema in their order, each with a value.

use super::keyword::{Keyword, SchemaKey};
use crate::util::HashMap;

/// Up to this many keys, a scan beats hashing.
const FEW: usize = 16;

/// An ordered map. Nearly every subschema has only a few keys, and then it is a plain list.
#[derive(Debug, Clone)]
pub(crate) struct KeywordMap<V> {
    entries: Vec<(SchemaKey, V)>,
    /// A [`bit`] for each keyword that it has, since most that are asked for are not there.
    present: u128,
    /// Each key's position, if there are more than a few.
    index: Option<Box<Index>>,
}

#[derive(Debug, Clone)]
struct Index(HashMap<SchemaKey, usize>);

#[inline]
fn bit(key: &SchemaKey) -> u128 {
    const { assert!(Keyword::ALL.len() <= u128::BITS as usize) };
    1 << key.keyword as u32
}

impl<V> KeywordMap<V> {
    pub(crate) fn new() -> Self {
        Self::with_capacity(0)
    }

    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), present: 0, index: None }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&SchemaKey, &V)> + Clone {
        self.entries.iter().map(|(key, value)| (key, value))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&SchemaKey, &mut V)> {
        self.entries.iter_mut().map(|(key, value)| (&*key, value))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &SchemaKey> + Clone {
        self.iter().map(|(key, _)| key)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    #[inline]
    pub(crate) fn contains(&self, keyword: Keyword) -> bool {
        // All unknown keys share one bit.
        let key = keyword.into();
        self.present & bit(&key) != 0 && (keyword != Keyword::Other || self.search(&key).is_some())
    }

    #[inline]
    pub(crate) fn position(&self, key: &SchemaKey) -> Option<usize> {
        if self.present & bit(key) == 0 { None } else { self.search(key) }
    }

    #[inline]
    pub(crate) fn get(&self, key: &SchemaKey) -> Option<&V> {
        self.position(key).map(|at| &self.entries[at].1)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, key: &SchemaKey) -> Option<&mut V> {
        self.position(key).map(|at| &mut self.entries[at].1)
    }

    /// Adds a key at the end, or replaces its value in place.
    #[inline]
    pub(crate) fn insert(&mut self, key: SchemaKey, value: V) {
        match self.get_mut(&key) {
            Some(earlier) => *earlier = value,
            None => self.push(key, value),
        }
    }

    #[inline]
    pub(crate) fn get_or_insert_default(&mut self, key: SchemaKey) -> &mut V
    where
        V: Default,
    {
        let at = self.position(&key).unwrap_or(self.len());
        if at == self.len() {
            self.push(key, V::default());
        }
        &mut self.entries[at].1
    }

    /// Puts a keyword that it does not have at a position.
    pub(crate) fn insert_at(&mut self, position: usize, keyword: Keyword, value: V) {
        self.entries.insert(position, (keyword.into(), value));
        self.reindex();
    }

    pub(crate) fn remove(&mut self, keyword: Keyword) -> Option<V> {
        let (_, value) = self.entries.remove(self.position(&keyword.into())?);
        self.reindex();
        Some(value)
    }

    /// Has `new` take the place and the value of `old`, if that is there, and gives the value.
    pub(crate) fn rename(&mut self, old: Keyword, new: Keyword) -> Option<&mut V> {
        self.position(&old.into())?;
        self.remove(new);
        let at = self.position(&old.into())?;
        self.entries[at].0 = new.into();
        self.reindex();
        Some(&mut self.entries[at].1)
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&SchemaKey, &mut V) -> bool) {
        self.entries.retain_mut(|(key, value)| keep(key, value));
        self.reindex();
    }

    /// Keys of equal rank keep their order.
    pub(crate) fn sort_by_key(&mut self, rank: impl Fn(&SchemaKey) -> usize) {
        self.entries.sort_by_key(|(key, _)| rank(key));
        self.reindex();
    }

    /// The keys alone.
    pub(crate) fn order(&self) -> KeywordMap<()> {
        let entries = self.keys().map(|key| (key.clone(), ())).collect();
        KeywordMap { entries, present: self.present, index: self.index.clone() }
    }

    fn search(&self, key: &SchemaKey) -> Option<usize> {
        match &self.index {
            Some(index) => index.position(key),
            None => self.keys().position(|own| own == key),
        }
    }

    #[inline]
    fn push(&mut self, key: SchemaKey, value: V) {
        self.present |= bit(&key);
        if let Some(index) = &mut self.index {
            index.0.insert(key.clone(), self.entries.len());
        }
        self.entries.push((key, value));
        if self.len() == FEW + 1 {
            self.reindex();
        }
    }

    fn reindex(&mut self) {
        self.present = self.keys().fold(0, |present, key| present | bit(key));
        let index = || Box::new(Index(self.keys().cloned().zip(0..).collect()));
        self.index = (self.len() > FEW).then(index);
    }
}

impl Index {
    #[cold]
    fn position(&self, key: &SchemaKey) -> Option<usize> {
        self.0.get(key).copied()
    }
}

impl<V> Default for KeywordMap<V> {
    fn default() -> Self {
        Self::new()
    }
}

/// As for JSON's objects, the order does not count.
impl<V: PartialEq> PartialEq for KeywordMap<V> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl<V> IntoIterator for KeywordMap<V> {
    type Item = (SchemaKey, V);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<V> Extend<(SchemaKey, V)> for KeywordMap<V> {
    fn extend<I: IntoIterator<Item = (SchemaKey, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(key, value)| self.insert(key, value));
    }
}

impl<V> FromIterator<(SchemaKey, V)> for KeywordMap<V> {
    fn from_iter<I: IntoIterator<Item = (SchemaKey, V)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut map = Self::with_capacity(entries.size_hint().0);
        map.extend(entries);
        map
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_edit_keeps_each_key_findable_in_narrow_and_wide_maps() {
        let check = |map: &KeywordMap<usize>| {
            assert!(map.keys().enumerate().all(|(at, key)| map.position(key) == Some(at)));
        };
        for width in [0, FEW - 2, FEW - 1, FEW, 3 * FEW] {
            let unknown = (0..width).map(|at| (SchemaKey::of(&format!("x-{at}")), at));
            let mut map = KeywordMap::from_iter(unknown.clone().chain(unknown));
            assert_eq!(map.len(), width);
            map.insert(Keyword::Const.into(), 7);
            check(&map);
            map.insert_at(0, Keyword::Type, 8);
            check(&map);
            assert_eq!(map.rename(Keyword::Const, Keyword::Enum), Some(&mut 7));
            assert_eq!(map.get(&Keyword::Const.into()), None);
            check(&map);
            let unsorted = map.clone();
            map.sort_by_key(|key| usize::from(key.keyword != Keyword::Enum));
            assert_eq!((map.position(&Keyword::Enum.into()), &map), (Some(0), &unsorted));
            check(&map);
            assert_eq!(map.remove(Keyword::Type), Some(8));
            check(&map);
            map.retain(|_, value| *value % 2 == 1);
            check(&map);
        }
    }
}
