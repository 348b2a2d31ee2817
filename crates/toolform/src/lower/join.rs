//! Writes the branches of a union as one schema.

use serde_json::Value;

use super::lowerer::{Lowerer, SchemaMap, USUAL_KEYWORDS, single};
use crate::json::Types;
use crate::schema::{Keyword, RawSchema};
use crate::target::Feature;
use crate::util::{HashMap, HashSet, dedup};

impl Lowerer<'_> {
    pub(super) fn join(&self, branches: Vec<SchemaMap>, as_type_list: bool) -> SchemaMap {
        if as_type_list && self.fit_a_type_list(&branches) {
            return type_list(branches);
        }
        let mut flat: Vec<Value> = Vec::with_capacity(branches.len());
        for mut branch in branches {
            match (branch.len(), branch.keyword_mut(Keyword::AnyOf)) {
                (1, Some(Value::Array(inner))) => flat.append(inner),
                _ => flat.push(branch.into()),
            }
        }
        dedup(&mut flat);
        if !self.dialect.allows(Feature::SharedFirstKey) {
            lead_with_differences(&mut flat);
        }
        single(Keyword::AnyOf, flat)
    }

    /// Whether each branch has types of its own, and keywords that concern only those.
    fn fit_a_type_list(&self, branches: &[SchemaMap]) -> bool {
        let only_adds_null =
            matches!(branches, [_, null] if null.len() == 1 && null.stated_types() == Types::NULL);
        let takes_enum = only_adds_null && self.dialect.allows(Feature::EnumBesideTypeList);
        let (mut seen_types, mut seen_keywords) = (Types::NONE, HashSet::default());
        let fits = |branch: &SchemaMap| {
            let (own, earlier) = (branch.stated_types(), seen_types);
            seen_types = seen_types | own;
            own != Types::NONE
                && !own.meets(earlier)
                && branch.keys().all(|key| match key.keyword {
                    Keyword::Type => true,
                    Keyword::Enum | Keyword::Const => takes_enum,
                    // In `{"type": ["string", "integer"]}`, the string's format would judge the integer too.
                    Keyword::Format => only_adds_null,
                    keyword => {
                        keyword.restricts() != Types::ALL
                            && (only_adds_null || seen_keywords.insert(key.clone()))
                    }
                })
        };
        self.dialect.allows(Feature::TypeList) && branches.iter().all(fits)
    }
}

fn type_list(branches: Vec<SchemaMap>) -> SchemaMap {
    let mut names = Vec::with_capacity(branches.len());
    let mut schema = SchemaMap::with_capacity(USUAL_KEYWORDS);
    for branch in branches {
        for (key, value) in branch {
            match (key.keyword, value) {
                (Keyword::Type, stated) => {
                    match stated {
                        Value::Array(several) => names.extend(several),
                        one => names.push(one),
                    }
                    // This only holds its place.
                    schema.insert(key, Value::Null);
                }
                (Keyword::Const, only) => schema.set(Keyword::Enum, vec![only, Value::Null]),
                (Keyword::Enum, Value::Array(mut members)) => {
                    members.push(Value::Null);
                    schema.insert(key, members.into());
                }
                (_, value) => schema.insert(key, value),
            }
        }
    }
    schema.set(Keyword::Type, names);
    schema
}

/// Where branches begin with the same property, moves one that tells them apart to the front.
fn lead_with_differences(branches: &mut [Value]) {
    fn properties(branch: &Value) -> impl Iterator<Item = (&String, &Value)> {
        branch.named(Keyword::Properties)
    }
    let mut firsts: Vec<_> =
        branches.iter().filter_map(|branch| properties(branch).next()).collect();
    let objects = firsts.len();
    dedup(&mut firsts);
    if firsts.len() == objects {
        return;
    }
    let mut uses = HashMap::default();
    for property in branches.iter().flat_map(properties) {
        *uses.entry(property).or_insert(0) += 1;
    }
    let leaders: Vec<Option<String>> = branches
        .iter()
        .map(|branch| {
            let own = properties(branch).filter(|property| uses[property] == 1);
            let is_tag = |schema: &Value| schema.has(Keyword::Const) || schema.has(Keyword::Enum);
            own.min_by_key(|(_, schema)| !is_tag(schema)).map(|(name, _)| name.clone())
        })
        .collect();
    for (branch, leader) in branches.iter_mut().zip(leaders) {
        let Some(leader) = leader else { continue };
        if let Some(Value::Object(properties)) = branch.keyword_mut(Keyword::Properties)
            && let Some(schema) = properties.shift_remove(&leader)
        {
            properties.shift_insert(0, leader.clone(), schema);
        }
        if let Some(Value::Array(required)) = branch.keyword_mut(Keyword::Required) {
            required.sort_by_key(|name| *name != leader);
        }
    }
}
