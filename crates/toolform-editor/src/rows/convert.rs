//! JSON Schema to rows.
//!
//! The library mends the schema's slips first, so the rows know only the standard's spelling.
//! Reading it then either gives rows or asks for removals. These are made in the schema itself,
//! which is then read again, so the rows always mean what is left once the list has been applied.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use serde::Serialize;
use toolform::Schema;
use toolform::json_file::{Exact, FileError};

use super::gather::{Reading, RowReader, target_of};
use super::index::{Finder, Patched};
use super::origin::Layout;
use super::{Dialect, Field};

/// A schema as rows, and what that costs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Conversion {
    /// The rows. They allow just the values that the schema allows after the removals.
    pub(crate) root: Field,
    /// What Manual mode cannot show.
    pub(crate) removals: Vec<Removal>,
    /// The references that gave way to a copy of what they led to.
    pub(crate) inlined: Vec<String>,
}

/// Something that has to go before a schema fits Manual mode.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Removal {
    /// A JSON pointer to it, in the schema with its slips mended.
    pub(crate) pointer: String,
    /// The keyword that goes, or loses a part.
    pub(crate) keyword: String,
    /// The rows that lose it, such as `guests[].name`. Empty text is the schema as a whole.
    pub(crate) rows: Vec<String>,
    /// Why, in a few words.
    pub(crate) reason: String,
    /// The properties that are described in what goes.
    pub(crate) properties: Vec<String>,
    /// The JSON text that takes its place, if any.
    pub(crate) replacement: Option<String>,
}

impl Conversion {
    /// Converts the text of a schema.
    #[cfg(test)]
    pub(crate) fn of(schema: &str) -> Result<Self, FileError> {
        Self::spelt_in(schema, Dialect::default())
    }

    /// Converts the text of a schema. The rows that are written anew are in `dialect`.
    pub(crate) fn spelt_in(schema: &str, dialect: Dialect) -> Result<Self, FileError> {
        Exact::parse(schema).map(|schema| Self::of_exact(&schema, dialect))
    }

    fn of_exact(written: &Exact, dialect: Dialect) -> Self {
        let mended = mended(written);
        let (mut schema, mut removals) = (mended.clone(), Vec::new());
        let (mut given, mut touched) = (HashSet::new(), Vec::new());
        loop {
            let mut reading = RowReader::read(&schema, written);
            let asked = std::mem::take(&mut reading.removals);
            if asked.is_empty() {
                let mut removals = outermost(removals);
                let mut mended = Finder::new(&mended);
                // A type that was given and then taken back was never the author's.
                removals.retain(|r| r.replacement.is_some() || mended.at(&r.pointer).is_some());
                for removal in &mut removals {
                    removal.properties = properties_in(removal, &mut mended);
                }
                let inlined = std::mem::take(&mut reading.inlined);
                reading.root.dialect = dialect;
                return Self { root: reading.settle(written, &touched), removals, inlined };
            }
            let mut patched = Patched::new(schema);
            for mut removal in asked {
                // An earlier removal may have taken all that was around this one.
                if let Some((parent, _)) = removal.pointer.rsplit_once('/')
                    && !patched.has_container_at(parent)
                {
                    continue;
                }
                // Rows that share a definition may each want another type there, without end.
                if let Some(json) = &removal.replacement
                    && !given.insert((removal.pointer.clone(), json.clone()))
                    && let Some(holder) = removal.pointer.strip_suffix("/type")
                {
                    let reason = "the rows that share it need different types".to_owned();
                    let pointer = holder.to_owned();
                    removal = Removal { pointer, reason, replacement: None, ..removal };
                }
                patched.put(&removal.pointer, removal.replacement.as_deref().map(Exact::read));
                touched.push(removal.pointer.clone());
                removals.push(removal);
            }
            schema = patched.finish();
        }
    }

    /// The rows of a schema that they hold with no removal, no copy and no fault.
    pub(crate) fn lossless(schema: &Exact) -> Option<Field> {
        let reading = Some(Reading::of(schema)).filter(Reading::is_lossless)?;
        Some(reading.into_rows(schema)).filter(|root| root.faults().is_empty())
    }
}

impl Reading {
    /// The rows of `written`, ready to be edited.
    fn into_rows(self, written: &Exact) -> Field {
        fn tolerate(row: &mut Field) {
            row.tolerated = row.contradictions().into_iter().map(|(_, message)| message).collect();
            row.properties.iter_mut().chain(row.item.as_deref_mut()).for_each(tolerate);
        }
        let mut root = Field { source: Some(written.to_string()), ..self.root };
        tolerate(&mut root);
        root
    }

    /// The rows of a schema that is `written` but for the rows that are unfit, or have a removal at
    /// one of the pointers in `touched`. Those are written anew.
    fn settle(mut self, written: &Exact, touched: &[String]) -> Field {
        let mut is_touched: HashMap<String, bool> =
            self.origins.iter().map(|origin| (origin.pointer.clone(), false)).collect();
        for pointer in touched {
            let above = pointer.rmatch_indices('/').map(|(end, _)| &pointer[..end]);
            let mut places = std::iter::once(pointer.as_str()).chain(above);
            if let Some(row) = places.find(|place| is_touched.contains_key(*place)) {
                is_touched.insert(row.to_owned(), true);
            }
        }
        for origin in self.origins.iter_mut().filter(|origin| is_touched[&origin.pointer]) {
            origin.layout = Layout::Unfit;
        }
        let settled = self.write(&self.root, written);
        Field { dialect: self.root.dialect, ..Self::of(&settled).into_rows(&settled) }
    }
}

/// The names of the properties in the alternatives or conditionals that a removal takes.
fn properties_in(removal: &Removal, schema: &mut Finder<'_>) -> Vec<String> {
    const IN_PLACE: [&str; 5] = ["anyOf", "oneOf", "allOf", "then", "else"];
    if !IN_PLACE.contains(&removal.keyword.as_str()) {
        return Vec::new();
    }
    let mut parts = Vec::from_iter(schema.at(&removal.pointer).map_or(&[][..], Exact::listed));
    let (mut names, mut followed, mut next) = (IndexSet::new(), HashSet::new(), 0);
    while let Some(&part) = parts.get(next) {
        next += 1;
        let properties = part.get("properties").map_or(&[][..], Exact::members);
        names.extend(properties.iter().map(|(name, _)| name.clone()));
        parts.extend(IN_PLACE.iter().filter_map(|key| part.get(key)).flat_map(Exact::listed));
        let target = part.get("$ref").and_then(Exact::as_str).and_then(target_of);
        parts.extend(target.filter(|it| followed.insert(it.clone())).and_then(|it| schema.at(&it)));
    }
    names.into_iter().collect()
}

/// `written` with the library's [mends](Schema::mends). All else keeps its digits.
pub(crate) fn mended(written: &Exact) -> Exact {
    let mut patched = Patched::new(written.clone());
    for mend in written.to_value().iter().flat_map(Schema::mends) {
        patched.put(&mend.pointer, mend.value.map(|value| Exact::read(&value.to_string())));
    }
    patched.finish()
}

/// Drops each removal that a later one, at or above its place, makes moot.
fn outermost(removals: Vec<Removal>) -> Vec<Removal> {
    let mut later = HashSet::new();
    let mut kept: Vec<Removal> = (removals.into_iter().rev())
        .filter(|Removal { pointer, .. }| {
            let mut above = pointer.match_indices('/').map(|(end, _)| &pointer[..end]);
            !above.any(|parent| later.contains(parent)) && later.insert(pointer.clone())
        })
        .collect();
    kept.reverse();
    kept
}
