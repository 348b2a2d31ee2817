//! Merges what several subschemas say about one array or one object.

use serde_json::Value;

use super::build::Builder;
use super::origin::Part;
use super::{Entries, KeyPattern, Kind, Listing, Node, NodeId, Property};
use crate::hash::{IndexMap, IndexSet};
use crate::schema::document::{Document, Subschema, SubschemaId, strings};

/// Keywords whose subschemas may judge members that the merged parts do not name.
const CONDITIONAL: [&str; 7] =
    ["anyOf", "oneOf", "if", "then", "else", "dependentSchemas", "contains"];

/// For each name that conditions mention, the schemas they give it; `None` if it can be anything.
type Mentions<'d> = IndexMap<&'d str, Option<Vec<SubschemaId>>>;

impl<'d> Builder<'d> {
    pub(super) fn array(&mut self, node: &mut Node, parts: &[Part]) {
        let subschemas = self.subschemas(parts);
        let bound = |name| {
            subschemas
                .iter()
                .filter_map(move |subschema| subschema.data(name).and_then(Value::as_u64))
        };
        let clamp = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
        let (least, most) = (
            bound("minItems").max().map_or(0, clamp),
            bound("maxItems").min().map_or(usize::MAX, clamp),
        );
        let length = subschemas
            .iter()
            .map(|subschema| subschema.list("prefixItems").len())
            .max()
            .unwrap_or(0);

        let unevaluated = plain_unevaluated(&subschemas, "unevaluatedItems", "items");
        let rest =
            subschemas.iter().filter_map(|subschema| subschema.one("items")).chain(unevaluated);
        let mut rest = self.node_for(rest);
        node.kind = if length == 0 {
            Kind::List { items: rest }
        } else {
            if most <= length {
                rest = self.add(Node::bare(Kind::Never, &node.pointer));
            }
            let at =
                |index| subschemas.iter().filter_map(move |subschema| subschema.for_item(index));
            let positions: Vec<NodeId> =
                (0..length.min(most.max(1))).map(|index| self.node_for(at(index))).collect();
            Kind::Tuple { required: least.min(positions.len()), positions, rest }
        };
        node.conditions = self.conditions(parts, |_, name| match name {
            "unevaluatedItems" => unevaluated.is_none(),
            _ => matches!(name, "contains" | "minContains" | "maxContains"),
        });
    }

    pub(super) fn object(&mut self, node: &mut Node, parts: &[Part]) {
        let subschemas = self.subschemas(parts);
        let unevaluated =
            plain_unevaluated(&subschemas, "unevaluatedProperties", "additionalProperties");
        let properties = self.properties(parts, unevaluated, &node.pointer);

        let patterns = subschemas.iter().flat_map(|subschema| subschema.patterns());
        let patterns = patterns.map(|(pattern, id)| KeyPattern {
            pattern: pattern.clone(),
            node: self.node_for([*id]),
        });
        let patterns = patterns.collect();
        let rest: Vec<SubschemaId> = subschemas
            .iter()
            .filter_map(|subschema| subschema.one("additionalProperties"))
            .chain(unevaluated)
            .collect();
        let rest =
            (!rest.is_empty() || self.invites_other_keys(parts)).then(|| self.node_for(rest));
        let others = Entries { patterns, rest };

        node.positions = properties
            .iter()
            .enumerate()
            .map(|(at, property)| (property.name.clone(), at))
            .collect();
        node.kind = if properties.is_empty() {
            Kind::Map { entries: others }
        } else {
            Kind::Object { properties, others }
        };
        node.conditions = self.conditions(parts, |part, name| match name {
            "unevaluatedProperties" => unevaluated.is_none(),
            "propertyNames" => self.document[part.id]
                .one(name)
                .is_some_and(|names| restricts_strings(&self.document[names])),
            _ => matches!(name, "dependentRequired" | "dependentSchemas"),
        });
    }

    fn properties(
        &mut self,
        parts: &[Part],
        unevaluated: Option<SubschemaId>,
        pointer: &str,
    ) -> Vec<Property> {
        let subschemas = self.subschemas(parts);
        let required: IndexSet<&str> =
            subschemas.iter().flat_map(|subschema| subschema.required()).collect();
        let mut named: IndexMap<&str, (Listing, Vec<SubschemaId>)> = IndexMap::default();
        for (name, id) in subschemas.iter().flat_map(|subschema| subschema.properties()) {
            named.entry(name).or_insert((Listing::Listed, Vec::new())).1.push(id);
        }
        for name in &required {
            named.entry(name).or_insert((Listing::OnlyRequired, Vec::new()));
        }
        let mentions = self.mentions(parts);
        for name in mentions.keys() {
            named.entry(name).or_insert((Listing::Conditional, Vec::new()));
        }

        let judges_any_key = |subschema: &&Subschema| {
            subschema.has("additionalProperties") || subschema.has("patternProperties")
        };
        let broad: Vec<&Subschema> = subschemas.iter().copied().filter(judges_any_key).collect();
        let mut properties = Vec::new();
        for (name, (listing, mut schemas)) in named {
            schemas.extend(broad.iter().flat_map(|subschema| subschema.for_member(name)));
            if schemas.is_empty() {
                schemas.extend(unevaluated);
            }
            let given = mentions
                .get(name)
                .and_then(Option::as_deref)
                .filter(|_| listing == Listing::Conditional);
            let node = self.one_of(given.unwrap_or_default(), &schemas, pointer);
            properties.push(Property {
                name: name.to_owned(),
                node,
                required: required.contains(name),
                listing,
            });
        }
        properties
    }

    /// The node for values that pass all of `shared`, and one of `choices` if there are any.
    fn one_of(&mut self, choices: &[SubschemaId], shared: &[SubschemaId], pointer: &str) -> NodeId {
        let with_shared =
            |choice: &SubschemaId| std::iter::once(*choice).chain(shared.iter().copied());
        match choices {
            [] => self.node_for(shared.iter().copied()),
            [only] => self.node_for(with_shared(only)),
            _ => {
                let branches =
                    choices.iter().map(|choice| self.node_for(with_shared(choice))).collect();
                self.add(Node::bare(Kind::Union { branches, exclusive: false }, pointer))
            }
        }
    }

    /// The properties that the conditions among `parts` speak of.
    fn mentions(&self, parts: &[Part]) -> Mentions<'d> {
        let document = self.document;
        let mut mentions = Mentions::default();
        let reached = self.below_conditions(parts);
        for &(id, via) in reached.iter().filter(|(_, via)| *via != Via::Part) {
            for (name, schema) in document[id].properties() {
                let given = mentions.entry(name).or_insert(Some(Vec::new()));
                match given {
                    Some(schemas) if via == Via::Consequence && !document.is_impossible(schema) => {
                        schemas.push(schema)
                    }
                    _ if via == Via::Consequence => {}
                    _ => *given = None,
                }
            }
        }
        for &(id, via) in reached.iter().filter(|(_, via)| *via != Via::Negation) {
            let subschema = &document[id];
            let dependents = subschema
                .data("dependentRequired")
                .and_then(Value::as_object)
                .into_iter()
                .flatten();
            let dependents = dependents
                .flat_map(|(name, others)| std::iter::once(name.as_str()).chain(strings(others)));
            let triggers = subschema
                .named("dependentSchemas")
                .into_iter()
                .flatten()
                .map(|(name, _)| name.as_str());
            for name in
                subschema.required().filter(|_| via != Via::Part).chain(dependents).chain(triggers)
            {
                mentions.entry(name).or_insert(None);
            }
        }
        mentions
    }

    /// `parts`, and every subschema that their conditions apply to the same value.
    fn below_conditions(&self, parts: &[Part]) -> IndexSet<(SubschemaId, Via)> {
        let mut reached: IndexSet<_> = parts.iter().map(|part| (part.id, Via::Part)).collect();
        let mut next = 0;
        while let Some(&(id, via)) = reached.get_index(next) {
            for (name, operand) in &self.document[id].keywords {
                let step = match name.as_str() {
                    "anyOf" | "oneOf" if via == Via::Part && !parts[next].keeps(name) => continue,
                    "anyOf" | "oneOf" if via == Via::Part => Via::Test,
                    "anyOf" | "oneOf" | "then" | "else" | "dependentSchemas" => Via::Consequence,
                    "if" => Via::Test,
                    "not" => Via::Negation,
                    _ => continue,
                };
                reached.extend(operand.children().into_iter().map(|child| (child, step.max(via))));
            }
            if via != Via::Part {
                reached.extend(self.document.conjuncts(id).map(|conjunct| (conjunct, via)));
            }
            next += 1;
        }
        reached
    }

    /// Whether keys beyond the named ones are wanted, although no `additionalProperties` says so.
    fn invites_other_keys(&self, parts: &[Part]) -> bool {
        self.below_conditions(parts).into_iter().any(|(id, via)| {
            let subschema = &self.document[id];
            let invites =
                |name| subschema.one(name).is_some_and(|rest| !self.document.is_impossible(rest));
            let in_condition = via != Via::Part
                && (invites("additionalProperties") || subschema.has("patternProperties"));
            via != Via::Negation && (in_condition || invites("unevaluatedProperties"))
        })
    }

    /// Whether a union's branches only add rules to the properties that stand beside it.
    pub(super) fn only_adds_rules(&self, parts: &[Part], branches: &[SubschemaId]) -> bool {
        let subschemas = self.subschemas(parts);
        let is_shared =
            |name: &str| subschemas.iter().any(|subschema| subschema.property(name).is_some());
        let adds_nothing = |id: SubschemaId| {
            let subschema = &self.document[id];
            subschema.properties().all(|(name, _)| is_shared(name))
                && !["anyOf", "oneOf", "patternProperties"].iter().any(|name| subschema.has(name))
                && subschema
                    .one("additionalProperties")
                    .is_none_or(|rest| self.document.is_impossible(rest))
                && subschema.types().meets(crate::json::Types::OBJECT)
        };
        subschemas.iter().any(|subschema| subschema.properties().next().is_some())
            && branches.iter().all(|branch| {
                Document::conjunction(self.document, *branch).into_iter().all(adds_nothing)
            })
    }
}

/// How a subschema comes to apply, from the most to the least binding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Via {
    Part,
    /// It must pass when some condition holds.
    Consequence,
    /// It may pass or fail.
    Test,
    Negation,
}

/// `unevaluatedItems` or `unevaluatedProperties`, where it means no more than its `plain` sibling.
fn plain_unevaluated(subschemas: &[&Subschema], name: &str, plain: &str) -> Option<SubschemaId> {
    let complicates = |subschema: &&Subschema| {
        subschema.has(plain) || CONDITIONAL.iter().any(|name| subschema.has(name))
    };
    let mut found = subschemas.iter().filter_map(|subschema| subschema.one(name));
    found.next().filter(|_| found.next().is_none() && !subschemas.iter().any(complicates))
}

/// Whether a schema for keys says more than that they are strings.
fn restricts_strings(names: &Subschema) -> bool {
    names.boolean == Some(false) || names.keywords.keys().any(|name| name != "type")
}
