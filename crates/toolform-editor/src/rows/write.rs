//! Applies the edits in rows to the schema that they were read from.
//!
//! That schema is read again, and each row is compared with the one that it began as. Only the
//! keywords that differ are written. A new row is the same with nothing to compare.

use std::collections::{HashMap, HashSet};

use toolform::json_file::{Exact, child_pointer};

use super::gather::Reading;
use super::index::Finder;
use super::keywords::Spelling;
use super::origin::{Layout, Origin, Subschema};
use super::{Dialect, Field, Kind, OtherKeys};

impl Field {
    /// Its JSON Schema, as indented text. What has a [fault](Self::faults) is written as it was
    /// typed, so that it can be corrected there.
    pub(crate) fn to_json(&self) -> String {
        format!("{:#}", self.to_exact())
    }

    pub(crate) fn to_exact(&self) -> Exact {
        let source = self.source.as_deref().and_then(|text| Exact::parse(text).ok());
        match source.map(|written| (Reading::of(&written), written)) {
            Some((reading, written)) if reading.is_lossless() => reading.write(self, &written),
            _ => self.write_anew(self.dialect),
        }
    }

    /// A schema that allows the same values, however the author wrote it.
    pub(super) fn write_anew(&self, dialect: Dialect) -> Exact {
        Writer { written: Finder::new(&Exact::Null), old: HashMap::new() }.row(self, dialect, false)
    }
}

impl Reading {
    /// `written`, which this is the reading of, with the edits that `root` has had since.
    pub(super) fn write(&self, root: &Field, written: &Exact) -> Exact {
        let (mut old, mut rows) = (HashMap::new(), vec![&self.root]);
        while let Some(row) = rows.pop() {
            old.extend(row.origin.map(|at| (at, Old { row, origin: &self.origins[at] })));
            rows.extend(row.rows());
        }
        Writer { written: Finder::new(written), old }.row(root, root.dialect, false)
    }
}

/// A row as it was read.
#[derive(Clone, Copy)]
struct Old<'s> {
    row: &'s Field,
    origin: &'s Origin,
}

struct Writer<'s> {
    written: Finder<'s>,
    /// By [`Field::origin`].
    old: HashMap<usize, Old<'s>>,
}

impl<'s> Writer<'s> {
    fn old(&self, row: &Field) -> Option<Old<'s>> {
        self.old.get(&row.origin?).copied()
    }

    /// The subschema for a row. `is_lent_values` says that the array above it lists its values.
    fn row(&mut self, row: &Field, above: Dialect, is_lent_values: bool) -> Exact {
        let old = self.old(row);
        let written = old.and_then(|old| self.written.at_as_written(&old.origin.pointer));
        let is_upper_case = old.and_then(|old| old.origin.is_upper_case);
        let dialect =
            Dialect { is_upper_case: is_upper_case.unwrap_or(above.is_upper_case), ..above };

        let own = old.zip(written).map(|(old, written)| (old, Subschema::of(written, old.origin)));
        let spelling = Spelling::of(own.as_ref().map(|(_, schema)| schema), dialect);
        let own = own.filter(|(old, schema)| {
            (is_lent_values || !old.origin.borrows_values) && Self::can_amend(row, *old, schema)
        });
        let (was, mut schema) = match own {
            Some((old, schema)) => (Some(old), schema),
            None => (None, Subschema::plain(seed(written, row))),
        };
        let was_row = was.map(|was| was.row);
        if was_row.is_none_or(|was| !was.has_values_of(row)) {
            let is_in_union = was.is_some_and(|was| was.origin.layout == Layout::OrNull);
            spelling.write_values(row, row.nullable && !is_in_union, &mut schema);
        }
        row.write_settings(was_row, &mut schema);
        match row.kind {
            Kind::Object => {
                let is_new = old.is_none_or(|old| old.row.kind != Kind::Object);
                let lists_none = (is_new && row.other_keys != OtherKeys::Typed)
                    || written.is_some_and(|written| written.get("properties").is_some());
                self.properties(row, was_row, lists_none, dialect, &mut schema);
                self.other_keys(row, was_row, dialect, &mut schema);
            }
            Kind::Array => self.items(row, was_row, dialect, &mut schema),
            _ => {}
        }
        if let (None, Some(written), Exact::Object(members)) = (was, written, &mut schema.value) {
            // A type that came from elsewhere goes first, and all else that is new goes last.
            let rank = |key: &str| written.members().iter().position(|(other, _)| other == key);
            members.sort_by_cached_key(|(key, _)| match rank(key) {
                Some(at) => at + 1,
                None if key == "type" => 0,
                None => usize::MAX,
            });
        }
        schema.value
    }

    /// Whether the edits to a row can be made among the keywords that it has.
    fn can_amend(row: &Field, Old { row: was, origin }: Old<'_>, schema: &Subschema) -> bool {
        let has_same_values = was.has_values_of(row);
        let has_same_keys = row.kind != Kind::Object
            || (was.other_keys == row.other_keys && has_same_properties(was, row));
        let fits = match origin.layout {
            Layout::Plain => true,
            Layout::OrNull => row.nullable,
            Layout::Composed => has_same_values && has_same_keys,
            Layout::Unfit => false,
        };
        let is_unchanged = || {
            has_same_values
                && was.keywords() == row.keywords()
                && has_same_keys
                && was.item == row.item
        };
        was.kind == row.kind && fits && (schema.takes_keywords() || is_unchanged())
    }

    fn items(
        &mut self,
        row: &Field,
        was: Option<&Field>,
        dialect: Dialect,
        schema: &mut Subschema,
    ) {
        let before = was.and_then(Field::item).and_then(|item| self.old(item));
        // An array that has its item's `enum` keeps it while only the item's description changes.
        let mut lends_values = false;
        if let Some(Old { row: before, origin }) = before.filter(|it| it.origin.borrows_values) {
            let is_lent = schema.get("enum").is_some();
            if is_lent && row.item() == Some(before) {
                return;
            }
            let described =
                |it: &Field| Field { description: it.description.clone(), ..before.clone() };
            lends_values = is_lent
                && matches!(self.written.at_as_written(&origin.pointer), Some(Exact::Object(_)))
                && row.item().is_some_and(|item| *item == described(item));
            if !lends_values {
                schema.set("enum", None);
            }
        }
        if row.item().is_some() || before.is_some() {
            schema.set("items", row.item().map(|item| self.row(item, dialect, lends_values)));
        }
    }

    fn other_keys(
        &mut self,
        row: &Field,
        was: Option<&Field>,
        dialect: Dialect,
        schema: &mut Subschema,
    ) {
        let value = match (row.item(), row.other_keys) {
            (Some(values), _) => Some(self.row(values, dialect, false)),
            (None, keys) if was.is_some_and(|was| was.other_keys == keys) => return,
            (None, OtherKeys::Unsaid) => None,
            (None, keys) => Some(Exact::Bool(keys != OtherKeys::None)),
        };
        schema.set("additionalProperties", value);
    }

    /// `lists_none` says whether a new subschema with no rows has an empty `properties`.
    fn properties(
        &mut self,
        row: &Field,
        was: Option<&Field>,
        lists_none: bool,
        dialect: Dialect,
        schema: &mut Subschema,
    ) {
        let mut members = Vec::new();
        let mut unlisted: Vec<&Field> = Vec::new();
        for property in &row.properties {
            let mut value = self.row(property, dialect, false);
            // Draft 3's flag stays for as long as it is right.
            if self.old(property).is_some_and(|old| old.row.required != property.required)
                && matches!(value.get("required"), Some(Exact::Bool(_)))
            {
                value.remove("/required");
            }
            if property.required && value.get("required") != Some(&Exact::Bool(true)) {
                unlisted.push(property);
            }
            members.push((property.name.clone(), value));
        }

        let mut lists = schema.places("required");
        match was {
            Some(was) if has_same_properties(was, row) => {
                let old_names = was.properties.iter().map(|property| property.name.as_str());
                let mut members: HashMap<_, _> = old_names.zip(members).collect();
                for place in schema.places("properties") {
                    let Some(Exact::Object(written)) = schema.value.at_mut(&place) else {
                        continue;
                    };
                    for member in written {
                        match members.remove(member.0.as_str()) {
                            Some(edited) => *member = edited,
                            // What has no row is a `required` that has slipped in.
                            None => lists.push(child_pointer(&place, &member.0)),
                        }
                    }
                }
            }
            None if members.is_empty() && !lists_none => {}
            _ => schema.set("properties", Some(Exact::Object(members))),
        }

        let listed = self.amend_required(row, &lists, schema);
        unlisted.retain(|property| !listed.contains(property.name.as_str()));
        if !unlisted.is_empty() {
            schema.extend("required", unlisted.iter().map(|it| it.name.as_str().into()).collect());
        }
        // A list that was the author's own and empty stays.
        for place in lists {
            let origin = self.old(row).map_or("", |old| &old.origin.pointer);
            let before = self.written.at(&format!("{origin}{place}"));
            let is_empty = |list: Option<&Exact>| list.is_some_and(|list| list.listed().is_empty());
            if is_empty(schema.value.at(&place)) && !is_empty(before) {
                schema.unset(&place);
            }
        }
    }

    /// Has each of the `lists` follow renames and lose what is no longer required. Returns the names
    /// that they then have.
    fn amend_required<'r>(
        &self,
        row: &'r Field,
        lists: &[String],
        schema: &mut Subschema,
    ) -> HashSet<&'r str> {
        let required = row.properties.iter().filter(|property| property.required);
        let by_origin: HashMap<_, _> = required.map(|it| (it.origin, it.name.as_str())).collect();
        let before = self.old(row).map_or(&[][..], |old| &old.row.properties);
        let renames: HashMap<&str, &str> = (before.iter())
            .filter_map(|old| Some((old.name.as_str(), *by_origin.get(&old.origin)?)))
            .collect();
        let mut listed = HashSet::new();
        for place in lists {
            let Some(list @ (Exact::Array(_) | Exact::String(_))) = schema.value.at_mut(place)
            else {
                continue;
            };
            let names =
                list.listed().iter().filter_map(|name| renames.get(name.as_str()?).copied());
            let names = Vec::from_iter(names);
            if !names.iter().map(|name| Some(*name)).eq(list.listed().iter().map(Exact::as_str)) {
                *list = names.iter().copied().map(Exact::from).collect();
            }
            listed.extend(names);
        }
        listed
    }
}

/// Whether the same rows are there in the same order, under whatever names.
fn has_same_properties(was: &Field, row: &Field) -> bool {
    was.properties.iter().map(|it| it.origin).eq(row.properties.iter().map(|it| it.origin))
}

/// What a row that is written anew keeps of its old subschema: what no row shows.
fn seed(written: Option<&Exact>, row: &Field) -> Exact {
    let members = written.map_or(&[][..], Exact::members).iter();
    let kept = members.filter(|(key, value)| match (key.as_str(), value) {
        ("$schema", _) => true,
        // It has the order of the names.
        ("required", Exact::Array(_)) => row.kind == Kind::Object,
        _ => false,
    });
    Exact::Object(kept.cloned().collect())
}
