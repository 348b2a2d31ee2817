//! Measures a declared schema in the units of providers' limits.

use std::ops::Add;

use serde_json::{Map, Value};

use super::{Dialect, Limit};
use crate::json;
use crate::schema::{Keyword, RawSchema, raw_children};
use crate::util::{HashMap, HashSet};

/// Sizes that are taken on the text, without following references.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Size {
    depth: usize,
    nesting: usize,
    properties: usize,
    members: usize,
    characters: usize,
    branches: usize,
    bytes: usize,
}

fn names(schema: &Value) -> impl Iterator<Item = &String> {
    schema.named(Keyword::Properties).map(|(name, _)| name)
}

/// The characters that an enum's member counts for.
pub(crate) fn characters(member: &Value) -> usize {
    member.as_str().map_or_else(|| member.to_string().len(), |text| text.chars().count())
}

impl Size {
    pub(crate) fn of(schema: &Value) -> Self {
        let mut size = Self { bytes: json::text_length(schema), ..Self::default() };
        size.add(schema, 1, 1);
        size
    }

    /// The first of the dialect's limits that `schema` is past. Only what is limited is measured.
    pub(crate) fn excess(schema: &Value, dialect: &Dialect) -> Option<Limit> {
        let is_limited = |limit| dialect.limits.contains_key(&limit);
        let mut size = Self::default();
        if is_limited(Limit::Bytes) {
            size = Self::of(schema);
        } else if size.amounts().iter().any(|(limit, _)| is_limited(*limit)) {
            size.add(schema, 1, 1);
        }
        let mut amounts = size.amounts().into_iter();
        amounts.find(|(limit, amount)| *amount > dialect.allowance(*limit)).map(|(limit, _)| limit)
    }

    fn add(&mut self, schema: &Value, depth: usize, nesting: usize) {
        self.nesting = self.nesting.max(nesting);
        let mut is_leaf = true;
        for (name, value) in schema.as_object().into_iter().flatten() {
            let keyword = Keyword::of(name);
            is_leaf &= !keyword.holds().has_schemas();
            match (keyword, value) {
                (Keyword::Properties, _) => {
                    self.depth = self.depth.max(depth);
                    for name in value.as_object().into_iter().flat_map(Map::keys) {
                        self.properties += 1;
                        self.characters += name.chars().count();
                    }
                }
                (Keyword::Enum, Value::Array(members)) => {
                    self.members += members.len();
                    self.characters += members.iter().map(characters).sum::<usize>();
                }
                (Keyword::Const, only) => self.characters += characters(only),
                (Keyword::AnyOf, Value::Array(all)) => self.branches = self.branches.max(all.len()),
                _ => {}
            }
        }
        if is_leaf {
            return;
        }
        for child in raw_children(schema) {
            match child.keyword {
                _ if child.keyword.holds_definitions() => {
                    self.characters += child.step.as_ref().map_or(0, |name| name.len());
                    self.add(child.schema, 1, 1);
                }
                Keyword::Properties
                | Keyword::AdditionalProperties
                | Keyword::PatternProperties => self.add(child.schema, depth + 1, nesting + 1),
                Keyword::Items | Keyword::PrefixItems => self.add(child.schema, depth, nesting + 1),
                _ => self.add(child.schema, depth, nesting),
            }
        }
    }

    pub(crate) fn amounts(self) -> [(Limit, usize); 7] {
        [
            (Limit::Depth, self.depth),
            (Limit::Nesting, self.nesting),
            (Limit::Properties, self.properties),
            (Limit::EnumMembers, self.members),
            (Limit::Characters, self.characters),
            (Limit::Branches, self.branches),
            (Limit::Bytes, self.bytes),
        ]
    }
}

/// What a strict tool takes from a request's budgets. A definition counts at every use.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) properties: usize,
    pub(crate) optional: usize,
    pub(crate) unions: usize,
}

impl Add for Cost {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            properties: self.properties.saturating_add(other.properties),
            optional: self.optional.saturating_add(other.optional),
            unions: self.unions.saturating_add(other.unions),
        }
    }
}

/// Measures one schema, and asks its second argument about each `$ref`.
type Measure<T> = for<'a> fn(&'a Value, &mut dyn FnMut(&'a str) -> T) -> T;

/// Measures a schema with a definition counting at every use. A recursive use counts for nothing.
pub(super) fn at_every_use<T: Copy + Default>(root: &Value, measure: Measure<T>) -> T {
    // A worklist rather than recursion, since a chain of definitions can be long.
    let mut amounts: HashMap<&str, T> = HashMap::default();
    let mut pending = vec![("#", false)];
    while let Some((reference, is_ready)) = pending.pop() {
        let Some(schema) = reference.strip_prefix('#').and_then(|pointer| root.pointer(pointer))
        else {
            continue;
        };
        if !is_ready && amounts.contains_key(reference) {
            continue;
        }
        let mut unknown = Vec::new();
        let amount = measure(schema, &mut |used| {
            amounts.get(used).copied().unwrap_or_else(|| {
                unknown.push((used, false));
                T::default()
            })
        });
        if is_ready || unknown.is_empty() {
            amounts.insert(reference, amount);
        } else {
            amounts.insert(reference, T::default());
            pending.push((reference, true));
            pending.extend(unknown);
        }
    }
    amounts.get("#").copied().unwrap_or_default()
}

impl Cost {
    pub(crate) fn of(root: &Value) -> Self {
        at_every_use(root, Self::within)
    }

    fn within<'a>(schema: &'a Value, referred: &mut dyn FnMut(&'a str) -> Self) -> Self {
        let required: HashSet<&str> = schema.required().collect();
        let own = Self {
            properties: names(schema).count(),
            optional: names(schema).filter(|name| !required.contains(name.as_str())).count(),
            unions: usize::from(
                schema.has(Keyword::AnyOf)
                    || schema.keyword(Keyword::Type).is_some_and(Value::is_array),
            ),
        };
        let own = own + schema.text(Keyword::Ref).map(&mut *referred).unwrap_or_default();
        let children =
            raw_children(schema).into_iter().filter(|child| !child.keyword.holds_definitions());
        children.fold(own, |total, child| total + Self::within(child.schema, referred))
    }

    pub(crate) fn amounts(self) -> [(Limit, usize); 2] {
        [(Limit::OptionalParameters, self.optional), (Limit::UnionParameters, self.unions)]
    }
}
