//! Where each row stands in the author's schema, so that an edit can be made in that very place.

use toolform::json_file::{Exact, child_pointer, pointer_steps};

use super::Field;
use super::gather::{Gathered, Located, RowReader, is_only_null};

/// The subschema that a row was read from.
#[derive(Debug, Clone)]
pub(super) struct Origin {
    pub(super) pointer: String,
    /// Pointers from there to each object that has keywords of the row. The first is empty.
    pub(super) parts: Vec<String>,
    pub(super) layout: Layout,
    /// Whether its type is spelt as `STRING`. `None` if it names none.
    pub(super) is_upper_case: Option<bool>,
    /// Whether its allowed values stand on the array whose item it is.
    pub(super) borrows_values: bool,
}

/// How a row's keywords are laid out, which decides the edits that can be made among them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// In one object.
    Plain,
    /// In one branch of a union with null, with perhaps a description and such outside it.
    OrNull,
    /// Over the parts of an `allOf`, or over other unions.
    Composed,
    /// With a reference, with something that rows cannot hold, or with a row that is said twice.
    /// A switch to Manual mode writes such a row anew.
    Unfit,
}

impl<'s> RowReader<'s> {
    /// Records where a row was read from. `is_merged` says that something below it is said twice.
    pub(super) fn origin(
        &mut self,
        place: &Located<'s>,
        said: &Gathered<'s>,
        field: &Field,
        is_merged: bool,
    ) -> usize {
        let parts =
            said.parts.iter().map(|part| Some(part.strip_prefix(&place.pointer)?.to_owned()));
        let has = |keywords: &[&str]| keywords.iter().any(|it| place.value.get(it).is_some());
        let shapes =
            ["type", "enum", "const", "nullable", "properties", "additionalProperties", "allOf"];
        let lists_in_union = said.choices.iter().any(|it| matches!(it.keyword, "anyOf" | "oneOf"));
        let unions = ["anyOf", "oneOf"].into_iter().filter_map(|keyword| place.value.get(keyword));
        let has_null_branch = unions.flat_map(Exact::listed).any(is_only_null);
        let layout = match said.parts.len() {
            _ if is_merged || said.has_references => Layout::Unfit,
            _ if lists_in_union => Layout::Composed,
            1 => Layout::Plain,
            2 if field.nullable && has_null_branch && !has(&shapes) => Layout::OrNull,
            _ => Layout::Composed,
        };
        let named = said.keywords.iter().find(|(name, _)| *name == "type");
        let named = named.and_then(|(_, at)| self.written.at_as_written(&at.pointer));
        let is_upper_case =
            named.map(|name| name.as_str().is_some_and(|name| !name.contains(char::is_lowercase)));
        let borrows_values = place.pointer.strip_suffix("/items").is_some_and(|array| {
            let written = self.written.at_as_written(&child_pointer(array, "enum"));
            matches!(written, Some(Exact::Array(_))) && has(&["enum"])
        });
        let parts = parts.collect::<Option<_>>().unwrap_or_default();
        let pointer = place.pointer.clone();
        self.origins.push(Origin { pointer, parts, layout, is_upper_case, borrows_values });
        self.origins.len() - 1
    }
}

/// One row's subschema while it is being edited.
#[derive(Debug)]
pub(super) struct Subschema {
    pub(super) value: Exact,
    /// As [`Origin::parts`], in the author's spelling.
    parts: Vec<String>,
    /// The part that takes new constraints.
    body: String,
}

impl Subschema {
    pub(super) fn plain(value: Exact) -> Self {
        Self { value, parts: vec![String::new()], body: String::new() }
    }

    pub(super) fn of(written: &Exact, origin: &Origin) -> Self {
        let respelt = |part: &String| {
            pointer_steps(part).fold(String::new(), |at, step| {
                let key = written.at(&at).and_then(|holder| key_for(holder, &step));
                child_pointer(&at, key.unwrap_or(&step))
            })
        };
        let parts = Vec::from_iter(origin.parts.iter().map(respelt));
        let body = parts.last().filter(|_| origin.layout == Layout::OrNull);
        Self { value: written.clone(), body: body.cloned().unwrap_or_default(), parts }
    }

    /// Whether a keyword can be added. It cannot to a slip such as `"str"`.
    pub(super) fn takes_keywords(&self) -> bool {
        self.parts.iter().all(|part| matches!(self.value.at(part), Some(Exact::Object(_))))
    }

    /// The pointer to a keyword in one part, whether or not it is there.
    fn place(&self, part: &str, keyword: &str) -> String {
        let key = self.value.at(part).and_then(|holder| key_for(holder, keyword));
        child_pointer(part, key.unwrap_or(keyword))
    }

    /// The pointers to each use of a keyword. Null is no use, unless it can be the keyword's value.
    pub(super) fn places(&self, keyword: &str) -> Vec<String> {
        let is_used =
            |value: &Exact| *value != Exact::Null || matches!(keyword, "default" | "const");
        let places = self.parts.iter().map(|part| self.place(part, keyword));
        places.filter(|place| self.value.at(place).is_some_and(is_used)).collect()
    }

    /// The value of a keyword's first use.
    pub(super) fn get(&self, keyword: &str) -> Option<&Exact> {
        self.value.at(self.places(keyword).first()?)
    }

    /// Gives a keyword one value in the place of its first use, or with `None` removes it.
    pub(super) fn set(&mut self, keyword: &str, value: Option<Exact>) {
        let mut places = self.places(keyword).into_iter();
        if let Some(value) = value {
            let is_annotation = matches!(keyword, "description" | "title" | "default");
            let part = if is_annotation { "" } else { &self.body };
            let place = places.next().unwrap_or_else(|| self.place(part, keyword));
            match keyword {
                "description" | "nullable" => self.value.set_after(&place, "type", value),
                _ => self.value.set(&place, value),
            }
        }
        places.for_each(|place| self.unset(&place));
    }

    /// Adds to the list under a keyword.
    pub(super) fn extend(&mut self, keyword: &str, items: Vec<Exact>) {
        let place = child_pointer(&self.body, keyword);
        let mut list = match self.value.at(&place) {
            Some(listed @ (Exact::Array(_) | Exact::String(_))) => listed.listed().to_vec(),
            _ => Vec::new(),
        };
        list.extend(items);
        self.value.set_after(&place, "properties", Exact::Array(list));
    }

    pub(super) fn unset(&mut self, place: &str) {
        // Google's SDK dumps every field, with null for those that are not set.
        let holder = place.rsplit_once('/').and_then(|(holder, _)| self.value.at(holder));
        if holder.and_then(|it| it.get(key_for(it, "anyOf")?)) == Some(&Exact::Null) {
            self.value.set(place, Exact::Null);
        } else {
            self.value.remove(place);
        }
    }
}

/// The key under which a subschema has a keyword: its own name, or Google's SDK's, as `min_length`.
fn key_for<'s>(schema: &'s Exact, keyword: &str) -> Option<&'s str> {
    let letters = |key: &'s str| key.bytes().filter(|byte| *byte != b'_');
    let is_snake_case = |key: &'s str| {
        key.contains('_') && letters(key).eq(keyword.bytes().map(|byte| byte.to_ascii_lowercase()))
    };
    let mut keys = schema.members().iter().map(|(key, _)| key.as_str());
    keys.find(|key| *key == keyword || is_snake_case(key))
}
