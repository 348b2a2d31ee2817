//! Which row of the file each row began as, so that it takes its bytes and comments along.

use std::collections::HashMap;

use toolform::json_file::{Descent, Exact};

use super::Field;
use super::gather::Reading;
use super::index::Finder;

/// By a row's [origin](Field::origin), its origin in the file's schema, or `None` if it is new.
/// Nothing is known of a row that is not listed.
type Ancestry = HashMap<usize, Option<usize>>;

impl Field {
    /// It and all the rows below it.
    fn all_rows(&self) -> Vec<&Self> {
        let (mut rows, mut next) = (vec![self], 0);
        while let Some(&row) = rows.get(next) {
            rows.extend(row.rows());
            next += 1;
        }
        rows
    }

    /// That of the rows below this root, where the file has the schema `opened`.
    fn ancestry(&self, opened: &Exact) -> Ancestry {
        match &self.ancestry {
            Some(listed) => listed.iter().copied().collect(),
            None if self.source == Some(opened.to_string()) => {
                self.all_rows().iter().filter_map(|row| Some((row.origin?, row.origin))).collect()
            }
            None => Ancestry::new(),
        }
    }

    /// Has rows that were read anew descend from what their namesakes in `earlier` do.
    pub(crate) fn succeed(&mut self, earlier: &Self, opened: &Exact) {
        let known = earlier.ancestry(opened);
        let ancestor = |old: &Self| old.origin.map_or(Some(None), |at| known.get(&at).copied());
        let pairs = self.namesakes(earlier).into_iter();
        self.ancestry =
            Some(pairs.filter_map(|(row, old)| Some((row.origin?, ancestor(old)?))).collect());
    }

    /// Has rows that were read from edited text descend from their namesakes in the file.
    pub(crate) fn descend_from(&mut self, opened: &Exact) {
        let reading = Reading::of(opened);
        let pairs = self.namesakes(&reading.root).into_iter();
        self.ancestry =
            Some(pairs.filter_map(|(row, old)| Some((row.origin?, old.origin))).collect());
    }

    /// Each row with the one in `other` that has its name: in the same object, or else anywhere if
    /// neither side has that name twice.
    fn namesakes<'f>(&'f self, other: &'f Self) -> Vec<(&'f Self, &'f Self)> {
        let [own, others] = [self, other].map(|root| {
            let mut only: HashMap<&str, Option<&Self>> = HashMap::new();
            for row in root.all_rows().into_iter().flat_map(Self::active_properties) {
                only.entry(&row.name).and_modify(|it| *it = None).or_insert(Some(row));
            }
            only
        });
        let (mut pairs, mut open) = (Vec::new(), vec![(self, Some(other))]);
        while let Some((row, old)) = open.pop() {
            pairs.extend(old.map(|old| (row, old)));
            let beside = by_name(old);
            for property in row.active_properties() {
                let name = property.name.as_str();
                let elsewhere = || own[name].and(*others.get(name)?);
                open.push((property, beside.get(name).copied().or_else(elsewhere)));
            }
            open.extend(row.item().map(|item| (item, old.and_then(Self::item))));
        }
        pairs
    }

    /// Where the properties of `saved`, which these rows were written as, were in `opened`. It leaves
    /// out each object that has the same properties under the same names.
    pub(crate) fn descents(&self, opened: &Exact, saved: &Exact) -> Vec<Descent> {
        let (before, after) = (Reading::of(opened), Reading::of(saved));
        if !before.is_lossless() || !after.is_lossless() {
            return Vec::new();
        }
        let ancestry = self.ancestry(opened);
        let ancestor = |row: &Self| row.origin.map_or(Some(None), |at| ancestry.get(&at).copied());
        let old_rows: HashMap<_, _> =
            before.root.all_rows().into_iter().map(|row| (row.origin, row)).collect();
        let (mut descents, mut finder) = (Vec::new(), Finder::new(saved));
        let mut open = vec![(self, &after.root, Some(&before.root))];
        while let Some((row, written, old)) = open.pop() {
            let (olds, writtens) = (by_name(old), by_name(Some(written)));
            let properties = row.active_properties();
            let is_same = olds.len() == properties.len()
                && properties.iter().all(|it| {
                    olds.get(&*it.name).is_some_and(|old| ancestor(it) == Some(old.origin))
                });
            for property in properties {
                let Some(&written) = writtens.get(&*property.name) else { continue };
                let known = ancestor(property);
                let old = known.and_then(|origin| old_rows.get(&origin).copied());
                open.push((property, written, old));
                let now = written.origin.map(|at| &after.origins[at].pointer);
                if let Some(now) = now.filter(|now| finder.at(now).is_some())
                    && known.is_some()
                    && !is_same
                {
                    let was = old.and_then(|old| Some(before.origins[old.origin?].pointer.clone()));
                    descents.push(Descent { now: now.clone(), was });
                }
            }
            let items = row.item().zip(written.item());
            open.extend(items.map(|(item, written)| (item, written, old.and_then(Self::item))));
        }
        descents
    }
}

fn by_name(object: Option<&Field>) -> HashMap<&str, &Field> {
    let properties = object.into_iter().flat_map(Field::active_properties);
    properties.map(|row| (row.name.as_str(), row)).collect()
}
