//! What holds for every attempt at a lowering: how large each subschema is, what it would put on
//! the wire, and whether the dialect takes it as the author wrote it.

use std::cell::{OnceCell, RefCell};

use serde_json::{Value, json};

use super::lowerer::{NODE_WEIGHT, SchemaMap};
use super::overlap::OverlapSearch;
use super::respell::respell;
use crate::call::codec::{Footprint, Key, Keys};
use crate::json::Types;
use crate::schema::shape::{Definition, Kind, Listing, NodeId, Property};
use crate::schema::{Document, Keyword, Operand, Schema, SubschemaId};
use crate::target::{Dialect, Feature, Placement};
use crate::util::HashMap;

/// Which subschemas a dialect takes, with everything below them and all that they refer to.
pub(super) struct Survey<'a> {
    schema: &'a Schema,
    dialect: &'a Dialect,
    /// Each subschema's size with what is below it, not counting what it refers to.
    pub(super) weights: Vec<usize>,
    /// The size of the whole schema.
    weight: usize,
    taken: OnceCell<Vec<bool>>,
    /// Kept since any number of references may lead to one large node.
    footprints: RefCell<HashMap<NodeId, Footprint>>,
    overlaps: RefCell<OverlapSearch<'a>>,
    /// The search's answers, so that each copy of a union gets the same.
    combined: RefCell<HashMap<Vec<NodeId>, Types>>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(schema: &'a Schema, dialect: &'a Dialect) -> Self {
        fn weigh(document: &Document, id: SubschemaId, weights: &mut [usize]) -> usize {
            let keywords = document[id].keywords.iter().map(|(key, operand)| {
                let own = match operand {
                    Operand::Data(value) => weight_of(value),
                    Operand::Pattern(pattern) => pattern.as_str().len(),
                    Operand::Named(named) => named.keys().map(String::len).sum(),
                    _ => 0,
                };
                let below = operand.children().into_iter().map(|id| weigh(document, id, weights));
                key.name().len() + own + below.sum::<usize>()
            });
            let weight = NODE_WEIGHT + keywords.sum::<usize>();
            weights[id.0] = weight;
            weight
        }
        let document = schema.document();
        let mut weights = vec![0; document.subschemas.len()];
        let bodies = document.definitions.iter().map(|definition| definition.body);
        let weight = bodies.map(|body| weigh(document, body, &mut weights)).sum();
        Self {
            schema,
            dialect,
            weights,
            weight,
            taken: OnceCell::new(),
            footprints: RefCell::default(),
            overlaps: RefCell::new(OverlapSearch::new(schema.shape())),
            combined: RefCell::default(),
        }
    }

    /// The size that copies may give a declaration. A huge schema gets less, to bound its memory.
    pub(super) fn most_bytes(&self) -> usize {
        (8 * self.weight + (32 << 10)).min(2 * self.weight + (8 << 20))
    }

    /// What a node puts on the wire when it is not encoded, seen through at most `unions` unions.
    pub(super) fn footprint(&self, id: NodeId, unions: usize) -> Footprint {
        let shape = self.schema.shape();
        let id = shape.resolve_id(id);
        if let Some(known) = self.footprints.borrow().get(&id) {
            return known.clone();
        }
        let key = |property: &Property| {
            let literals = match (&shape.resolve(property.node).kind, property.listing) {
                (Kind::Enum { .. }, Listing::Listed) => self.footprint(property.node, 0).literals(),
                _ => None,
            };
            (property.name.clone(), Key { is_required: property.required, literals })
        };
        let footprint = match &shape[id].kind {
            Kind::Enum { members } => Footprint::of_literals(members.clone(), true),
            Kind::Object { properties, others } => {
                let listed = properties.iter().map(key).collect();
                let is_open =
                    others.rest.is_none() || others.nodes().any(|other| !shape.is_never(other));
                Footprint::of_keys(Keys { listed, is_open }, true)
            }
            Kind::Union { branches, .. } if unions > 0 && branches.len() <= 16 => {
                let each = branches.iter().map(|branch| self.footprint(*branch, unions - 1));
                return Footprint::union(&Vec::from_iter(each));
            }
            _ => return Footprint::of_types(shape[id].types, true),
        };
        self.footprints.borrow_mut().insert(id, footprint.clone());
        footprint
    }

    /// The types of the values that fit two `branches` of an `anyOf`, and have a place in neither.
    pub(super) fn combined_types(&self, branches: &[NodeId]) -> Types {
        let dialect = self.dialect;
        let containers = branches.iter().map(|id| self.schema.shape()[*id].types);
        if containers.filter(|types| types.meets(Types::CONTAINER)).count() < 2
            || (dialect.allows(Feature::OpenObject) && dialect.allows(Feature::OpenByDefault))
        {
            return Types::NONE;
        }
        let search = || self.overlaps.borrow_mut().combined_types(self, branches);
        *self.combined.borrow_mut().entry(branches.to_vec()).or_insert_with(search)
    }

    pub(super) fn takes(&self, id: SubschemaId) -> bool {
        self.taken.get_or_init(|| self.spread_objections())[id.0]
    }

    /// Whether the dialect takes the subschema's own keywords at `placement`.
    pub(super) fn takes_at(&self, id: SubschemaId, placement: Placement) -> bool {
        let (document, shape) = (self.schema.document(), self.schema.shape());
        let outline =
            |child: SubschemaId| document[child].boolean.map_or_else(|| json!({}), Value::from);
        let keywords = document[id].keywords.iter();
        let mut own: SchemaMap = keywords
            .map(|(key, operand)| (key.clone(), operand.render(outline, |_| "#".to_owned())))
            .collect();
        respell(self.dialect, &mut own, placement);
        let refers_well = document[id]
            .reference()
            .is_none_or(|to| takes_reference(self.dialect, &shape.definitions()[to.0]));
        refers_well && self.dialect.objections(&own.into(), placement).is_empty()
    }

    fn spread_objections(&self) -> Vec<bool> {
        let document = self.schema.document();
        let ids = || (0..document.subschemas.len()).map(SubschemaId);
        let mut users = vec![Vec::new(); document.subschemas.len()];
        for id in ids() {
            let below = document[id].keywords.values().flat_map(Operand::children);
            for used in below.chain(document[id].reference().map(|to| document[to].body)) {
                users[used.0].push(id);
            }
        }
        let mut taken = vec![true; users.len()];
        let mut refused: Vec<_> = ids()
            .filter(|id| document[*id].boolean.is_none() && !self.takes_at(*id, Placement::Nested))
            .collect();
        while let Some(id) = refused.pop() {
            if std::mem::take(&mut taken[id.0]) {
                refused.extend(&users[id.0]);
            }
        }
        taken
    }
}

pub(super) fn weight_of(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 3,
        Value::Array(items) => 2 + items.iter().map(weight_of).sum::<usize>(),
        Value::Object(members) => {
            2 + members.iter().map(|(key, value)| key.len() + weight_of(value)).sum::<usize>()
        }
        _ => 6,
    }
}

pub(super) fn takes_reference(dialect: &Dialect, definition: &Definition) -> bool {
    dialect.takes(Keyword::Ref)
        && dialect.takes(Keyword::Defs)
        && (!definition.recursive || dialect.allows(Feature::Recursion))
        && (!definition.recursive_through_required || dialect.allows(Feature::RequiredRecursion))
}
