//! Collects the keywords that speak of one row, through `$ref`, `allOf` and unions with null.

use std::collections::HashSet;
use std::fmt::Display;

use indexmap::{IndexMap, IndexSet};
use percent_encoding::percent_decode_str;
use toolform::json_file::{Exact, child_pointer};

use super::index::Finder;
use super::origin::{Layout, Origin};
use super::{DEEPEST, Field, Kind, Removal, mended, number};

/// References can multiply a schema. Past this many copied keywords, they are removed instead.
const MOST_COPIED: usize = 20_000;

/// A value in the schema.
#[derive(Debug, Clone)]
pub(super) struct Located<'s> {
    pub(super) value: &'s Exact,
    pub(super) pointer: String,
    /// The targets of the references that led here.
    pub(super) via: Vec<String>,
}

impl<'s> Located<'s> {
    pub(super) fn child(&self, step: impl Display, value: &'s Exact) -> Self {
        Self { value, pointer: child_pointer(&self.pointer, step), via: self.via.clone() }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = (&'s str, Self)> {
        self.value.members().iter().map(|(key, value)| (key.as_str(), self.child(key, value)))
    }

    fn items(&self) -> impl Iterator<Item = Self> {
        self.value.listed().iter().enumerate().map(|(at, item)| self.child(at, item))
    }
}

/// A keyword that lists the values of a row.
#[derive(Debug, Clone)]
pub(super) struct Choices<'s> {
    pub(super) keyword: &'s str,
    pub(super) place: Located<'s>,
    pub(super) members: Vec<&'s Exact>,
}

/// All that is said of one row. Every part of it applies.
#[derive(Debug, Default)]
pub(super) struct Gathered<'s> {
    /// The row's name in messages.
    pub(super) row: String,
    pub(super) keywords: Vec<(&'s str, Located<'s>)>,
    pub(super) choices: Vec<Choices<'s>>,
    /// Whether null is asked for, rather than just not refused.
    pub(super) names_null: bool,
    /// The pointers to the subschemas that say all this.
    pub(super) parts: Vec<String>,
    /// Whether they have references or definitions, which rows do not keep.
    pub(super) has_references: bool,
}

/// One pass over a schema. The rest counts only if no removal is asked for.
#[derive(Debug)]
pub(super) struct Reading {
    pub(super) root: Field,
    /// By [`Field::origin`].
    pub(super) origins: Vec<Origin>,
    pub(super) removals: Vec<Removal>,
    pub(super) inlined: Vec<String>,
}

impl Reading {
    pub(super) fn of(written: &Exact) -> Self {
        RowReader::read(&mended(written), written)
    }

    /// Whether the rows show the schema as it stands.
    pub(super) fn is_lossless(&self) -> bool {
        self.removals.is_empty() && self.origins.iter().all(|origin| origin.layout != Layout::Unfit)
    }
}

#[derive(Debug)]
pub(super) struct RowReader<'s> {
    pub(super) schema: Finder<'s>,
    /// The schema before its slips were mended, for its spelling.
    pub(super) written: Finder<'s>,
    pub(super) origins: Vec<Origin>,
    removals: IndexMap<String, Removal>,
    /// How often a removal has been asked for. Rows that share a definition ask for the same ones.
    pub(super) requests: usize,
    inlined: IndexSet<String>,
    definitions: Vec<(&'s str, String)>,
    /// Every place that a reference leads to or into.
    used: HashSet<String>,
    copied: usize,
}

impl<'s> RowReader<'s> {
    pub(super) fn read(schema: &'s Exact, written: &'s Exact) -> Reading {
        let mut reader = Self {
            schema: Finder::new(schema),
            written: Finder::new(written),
            origins: Vec::new(),
            removals: IndexMap::new(),
            requests: 0,
            inlined: IndexSet::new(),
            definitions: Vec::new(),
            used: HashSet::new(),
            copied: 0,
        };
        let root = Located { value: schema, pointer: String::new(), via: Vec::new() };
        let root = reader.field(&[root], Gathered::default(), 0);
        if reader.removals.is_empty() {
            for (keyword, pointer) in std::mem::take(&mut reader.definitions) {
                if !reader.used.contains(&pointer) {
                    reader.remove("", keyword, &pointer, "no row uses this definition");
                }
            }
        }
        let Self { origins, removals, inlined, .. } = reader;
        let (removals, inlined) = (removals.into_values().collect(), inlined.into_iter().collect());
        Reading { root, origins, removals, inlined }
    }

    pub(super) fn remove(&mut self, row: &str, keyword: &str, pointer: &str, reason: impl Display) {
        self.requests += 1;
        let removal = self.removals.entry(pointer.to_owned()).or_insert_with(|| Removal {
            pointer: pointer.to_owned(),
            keyword: keyword.to_owned(),
            rows: Vec::new(),
            reason: reason.to_string(),
            properties: Vec::new(),
            replacement: None,
        });
        if removal.rows.last().is_none_or(|last| last != row) {
            removal.rows.push(row.to_owned());
        }
    }

    pub(super) fn replace(
        &mut self,
        row: &str,
        keyword: &str,
        pointer: &str,
        reason: impl Display,
        replacement: &Exact,
    ) {
        let is_first = !self.removals.contains_key(pointer);
        self.remove(row, keyword, pointer, reason);
        if is_first {
            self.removals[pointer].replacement = Some(replacement.to_string());
        }
    }

    /// Adds what one subschema says, and returns whether it allows null.
    pub(super) fn gather(
        &mut self,
        place: &Located<'s>,
        into: &mut Gathered<'s>,
        depth: usize,
    ) -> bool {
        let schema = place.value;
        let (mut allows_null, mut is_nullable) = (true, false);
        into.parts.push(place.pointer.clone());
        for (keyword, at) in place.members() {
            self.copied += usize::from(!place.via.is_empty());
            match (keyword, at.value) {
                // It stays where it is, and changes nothing that a row shows.
                ("$schema", Exact::String(_)) => {}
                ("$defs" | "definitions", Exact::Object(definitions)) => {
                    into.has_references |= !definitions.is_empty();
                    self.definitions.extend(at.members().map(|(_, one)| (keyword, one.pointer)));
                }
                ("$ref", Exact::String(reference)) => {
                    into.has_references = true;
                    if let Some(target) = self.follow(place, reference, &into.row, depth) {
                        allows_null &= self.gather(&target, into, depth + 1);
                    }
                }
                ("allOf", Exact::Array(parts)) if parts.iter().all(is_mergeable) => {
                    for part in at.items() {
                        allows_null &= self.gather(&part, into, depth + 1);
                    }
                }
                ("anyOf" | "oneOf", Exact::Array(_)) => {
                    allows_null &= self.union(keyword, &at, schema, into, depth);
                }
                ("enum", Exact::Array(_)) | ("const", _) => {
                    let members = listed_members(keyword, at.value);
                    let lists_null = members.contains(&&Exact::Null);
                    allows_null &= lists_null;
                    into.names_null |= lists_null;
                    into.choices.push(Choices { keyword, place: at, members });
                }
                ("type", names) => {
                    let lists_null = names.listed().iter().any(is_null_type);
                    allows_null &= lists_null;
                    into.names_null |= lists_null;
                    into.keywords.push((keyword, at));
                }
                // OpenAPI's union with null. Beside a `type`, it has become part of that.
                ("nullable", Exact::Bool(true)) => is_nullable = true,
                _ => into.keywords.push((keyword, at)),
            }
        }
        into.names_null |= is_nullable;
        allows_null || is_nullable
    }

    /// What a reference leads to, if a copy of that can stand in for it.
    fn follow(
        &mut self,
        from: &Located<'s>,
        reference: &str,
        row: &str,
        depth: usize,
    ) -> Option<Located<'s>> {
        let pointer = target_of(reference);
        let target = pointer.and_then(|pointer| Some((self.schema.at(&pointer)?, pointer)));
        let target = target.filter(|(value, _)| is_mergeable(value));
        let reason = match &target {
            None => "it leads to nothing that can be copied here",
            Some((_, pointer)) if pointer.is_empty() || from.via.contains(pointer) => {
                "rows cannot contain themselves"
            }
            Some(_) if self.copied > MOST_COPIED || depth + from.via.len() > DEEPEST => {
                "copying it would make too many rows"
            }
            Some((value, pointer)) => {
                let above = pointer.match_indices('/').map(|(end, _)| &pointer[..end]);
                self.used.extend(above.chain([pointer.as_str()]).map(str::to_owned));
                self.inlined.insert(reference.to_owned());
                let via = from.via.iter().chain([pointer]).cloned().collect();
                return Some(Located { value, pointer: pointer.clone(), via });
            }
        };
        self.remove(row, "$ref", &child_pointer(&from.pointer, "$ref"), reason);
        if let Some(name) = target.and_then(|(value, _)| value.get("type"))
            && from.value.get("type").is_none()
        {
            let pointer = child_pointer(&from.pointer, "type");
            self.replace(row, "type", &pointer, "it takes the type of what it referred to", name);
        }
        None
    }

    /// Keeps one branch and null, or the values of branches that only list some.
    fn union(
        &mut self,
        keyword: &'s str,
        union: &Located<'s>,
        parent: &Exact,
        into: &mut Gathered<'s>,
        depth: usize,
    ) -> bool {
        let live = union.items().filter(|branch| *branch.value != Exact::Bool(false));
        let (nulls, others): (Vec<_>, Vec<_>) = live.partition(|branch| is_only_null(branch.value));
        let listed = merged_members(&others);
        // Beside a type, branches only add rules to it, unless they are what has the properties.
        let has_rows = |it: &Exact| it.get("properties").is_some_and(|it| !it.members().is_empty());
        let brings_rows = |first: &Located<'_>| {
            !has_rows(parent) && (has_rows(first.value) || first.value.get("$ref").is_some())
        };
        let is_rule = others.len() > 1
            && listed.is_none()
            && parent.get("type").is_some()
            && !brings_rows(&others[0]);
        if others.is_empty() || is_rule || !others.iter().all(|branch| is_mergeable(branch.value)) {
            self.remove(&into.row, keyword, &union.pointer, "a row has no alternatives");
            return true;
        }
        let kept = if listed.is_some() { others.len() } else { 1 };
        for branch in others.iter().skip(kept).chain(nulls.iter().skip(1)) {
            let reason = "a row has no alternatives, so only the first stays";
            self.replace(&into.row, keyword, &branch.pointer, reason, &Exact::Bool(false));
        }
        let merged = if listed.is_some() { &others[..] } else { &[] };
        let bare = nulls.iter().take(1).chain(merged);
        for (name, at) in bare.flat_map(Located::members) {
            if !matches!(name, "type" | "const" | "enum") {
                self.remove(&into.row, name, &at.pointer, "an allowed value has no settings");
            }
        }
        let branch_allows_null = match listed {
            Some(members) => {
                into.choices.push(Choices { keyword, place: union.clone(), members });
                false
            }
            None => self.gather(&others[0], into, depth + 1),
        };
        let has_null = !nulls.is_empty();
        into.names_null |= has_null;
        if keyword == "oneOf" {
            has_null != branch_allows_null
        } else {
            has_null || branch_allows_null
        }
    }
}

/// The JSON pointer in a reference within the same schema.
pub(super) fn target_of(reference: &str) -> Option<String> {
    (reference.strip_prefix('#'))
        .filter(|fragment| fragment.is_empty() || fragment.starts_with('/'))
        .map(|fragment| percent_decode_str(fragment).decode_utf8_lossy().into_owned())
}

pub(super) fn is_mergeable(schema: &Exact) -> bool {
    matches!(schema, Exact::Object(_) | Exact::Bool(true))
}

pub(super) fn is_null_type(name: &Exact) -> bool {
    name.as_str() == Some("null")
}

pub(super) fn kind_of(value: &Exact) -> Option<Kind> {
    match value {
        Exact::String(_) => Some(Kind::String),
        Exact::Number(_) => Some(Kind::Number),
        Exact::Bool(_) => Some(Kind::Boolean),
        Exact::Object(_) => Some(Kind::Object),
        Exact::Array(_) => Some(Kind::Array),
        Exact::Null | Exact::Opaque(_) => None,
    }
}

fn listed_members<'s>(keyword: &str, value: &'s Exact) -> Vec<&'s Exact> {
    if keyword == "const" { vec![value] } else { value.listed().iter().collect() }
}

pub(super) fn is_only_null(schema: &Exact) -> bool {
    let mut verdicts = schema.members().iter().filter_map(|(keyword, value)| match &**keyword {
        "type" => Some(is_null_type(value)),
        "const" | "enum" => Some(listed_members(keyword, value) == [&Exact::Null]),
        _ => None,
    });
    verdicts.next() == Some(true) && verdicts.all(|is_null| is_null)
}

/// The strings, or the numbers, of several branches that each just list some, none of them twice.
fn merged_members<'s>(branches: &[Located<'s>]) -> Option<Vec<&'s Exact>> {
    if branches.len() < 2 {
        return None;
    }
    let (mut merged, mut seen) = (Vec::new(), HashSet::new());
    for Located { value: branch, .. } in branches {
        let members = match (branch.get("const"), branch.get("enum")) {
            (Some(only), None) => std::slice::from_ref(only),
            (None, Some(Exact::Array(members))) => members,
            _ => return None,
        };
        for member in members {
            let identity = match (member, branch.get("type").map(Exact::as_str)) {
                (Exact::String(text), None | Some(Some("string"))) => Err(text.as_str()),
                (Exact::Number(digits), None | Some(Some("number"))) => number::identity(digits),
                (Exact::Number(digits), Some(Some("integer")))
                    if number::parse(digits).as_ref().is_some_and(number::is_whole) =>
                {
                    number::identity(digits)
                }
                _ => return None,
            };
            merged.push(member);
            if !seen.insert(identity) || kind_of(member) != kind_of(merged[0]) {
                return None;
            }
        }
    }
    (!merged.is_empty()).then_some(merged)
}
