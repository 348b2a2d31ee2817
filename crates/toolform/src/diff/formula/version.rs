//! One version of a schema, with a formula for each of its places.
//!
//! The formulas say what the validator accepts, less what the author evidently does not mean. The
//! [`Shape`] adds only that: which objects are closed, and which types are implied.

use super::keywords::{self, Meanings};
use super::{Formula, Formulas, Term};
use crate::json::Types;
use crate::schema::shape::{Kind, Listing, Node, NodeId, Shape};
use crate::schema::{Keyword, Schema, SubschemaId};
use crate::util::sole;

/// What a schema is read as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::diff) enum Reading {
    /// Arguments have only the keys that it lists, and none if its root says nothing.
    Arguments,
    /// Results have only the keys that it lists.
    Results,
    /// The same, but a caller who checks results against it lets other keys pass.
    ExpectedResults,
}

pub(in crate::diff) struct Version<'s> {
    pub(in crate::diff) schema: &'s Schema,
    pub(in crate::diff) shape: &'s Shape,
    reading: Reading,
    /// The root, if it is that of a tool without parameters.
    bare_root: Option<NodeId>,
    meanings: Meanings,
    /// For each node, what the validator accepts.
    validated: Vec<Formula>,
    meant: Vec<Formula>,
}

impl<'s> Version<'s> {
    /// Two versions, in which equal parts have equal formulas.
    pub(in crate::diff) fn pair(schemas: [(&'s Schema, Reading); 2]) -> ([Self; 2], Formulas) {
        let mut formulas = Formulas::new();
        let mut versions =
            schemas.map(|(schema, reading)| Self::new(schema, reading, &mut formulas));
        formulas.merge();
        for Self { meanings, validated, meant, .. } in &mut versions {
            for formula in meanings.keywords.values_mut().chain(validated).chain(meant) {
                *formula = formulas.canonical(*formula);
            }
        }
        (versions, formulas)
    }

    fn new(schema: &'s Schema, reading: Reading, formulas: &mut Formulas) -> Self {
        let (shape, meanings) = (schema.shape(), keywords::translate(schema, formulas));
        let validated = |node: &Node| {
            let types = node.origin.narrowed_to.map(|types| formulas.add(Term::Types(types)));
            // A branch comes after the union that holds it, and refuses a value much sooner.
            let parts = node.origin.parts.iter().rev().map(|part| meanings.subschemas[part.id.0]);
            formulas.all(types.into_iter().chain(parts))
        };
        let validated = shape.nodes().iter().map(validated).collect();
        let meant = shape.nodes().iter().map(|_| formulas.reserve()).collect();
        let bare_root = bare_root(schema).filter(|_| reading == Reading::Arguments);
        let version = Self { schema, shape, reading, bare_root, meanings, validated, meant };
        for id in (0..shape.nodes().len()).map(NodeId) {
            let mut parts = version.structure(id, formulas);
            parts.retain(|part| *part != Formula::TRUE);
            formulas.define(version.meant(id), Term::All(parts));
        }
        version
    }

    fn structure(&self, id: NodeId, formulas: &mut Formulas) -> Vec<Formula> {
        let (kind, validated) = (&self.shape[id].kind, self.validated(id));
        let mut terms = Vec::new();
        let types = match kind {
            _ if self.is_bare(id) => {
                terms.push(Term::Entries { keys: Formula::TRUE, values: Formula::FALSE });
                Types::OBJECT
            }
            Kind::Reference { definition } => {
                return vec![self.meant(self.shape.definitions()[*definition].node)];
            }
            Kind::Union { branches, .. } => {
                return vec![formulas.any(branches.iter().map(|id| self.meant(*id))), validated];
            }
            // A tuple's own bound on its length rules out the later items.
            Kind::Never if self.shape[id].origin.parts.is_empty() => return vec![Formula::FALSE],
            _ if let Some((positions, rest)) = kind.items() => {
                let item = |(at, id): (usize, &NodeId)| Term::Item(at, self.meant(*id));
                terms.extend(positions.iter().enumerate().map(item));
                terms.push(Term::Items(positions.len(), self.meant(rest)));
                Types::ARRAY
            }
            _ if let Some((properties, others)) = kind.members() => {
                for property in properties {
                    terms.push(Term::Property(property.name.clone(), self.meant(property.node)));
                }
                let mut left = !formulas.names(properties.iter().map(|it| it.name.as_str()));
                for entry in &others.patterns {
                    let pattern = formulas.add(Term::Pattern(entry.pattern.clone()));
                    let keys = formulas.all([left, pattern]);
                    terms.push(Term::Entries { keys, values: self.meant(entry.node) });
                    left = formulas.all([left, !pattern]);
                }
                terms.push(Term::Entries { keys: left, values: self.meant_rest(id) });
                Types::OBJECT
            }
            _ => return vec![validated],
        };
        let mut parts = vec![formulas.add(Term::Types(types)), validated];
        parts.extend(terms.into_iter().map(|term| formulas.add(term)));
        parts
    }

    pub(in crate::diff) fn is_bare(&self, id: NodeId) -> bool {
        self.bare_root == Some(id)
    }

    /// Whether a `oneOf` in it may refuse a value for fitting two branches.
    pub(in crate::diff) fn may_exclude(&self) -> bool {
        self.meanings.may_exclude
    }

    /// What the validator accepts at a node.
    pub(in crate::diff) fn validated(&self, id: NodeId) -> Formula {
        self.validated[id.0]
    }

    /// The values that are sent at a node.
    pub(in crate::diff) fn meant(&self, id: NodeId) -> Formula {
        self.meant[id.0]
    }

    /// The values that are sent as a whole.
    pub(in crate::diff) fn meant_root(&self) -> Formula {
        self.meant(self.shape.root_id())
    }

    /// The values that may arrive at a node.
    pub(in crate::diff) fn allowed(&self, id: NodeId) -> Formula {
        match self.reading {
            Reading::ExpectedResults => self.validated(id),
            Reading::Arguments | Reading::Results => self.meant(id),
        }
    }

    /// The node for the keys of an object that have no property and no pattern, if it has one.
    pub(in crate::diff) fn rest(&self, object: NodeId) -> Option<NodeId> {
        self.shape[object].kind.members()?.1.rest
    }

    /// The values that are sent under those keys.
    pub(in crate::diff) fn meant_rest(&self, object: NodeId) -> Formula {
        let properties = self.shape[object].kind.members().map_or(&[][..], |(listed, _)| listed);
        let lists_some = properties.iter().any(|property| property.listing == Listing::Listed);
        let unsaid = Formula::FALSE.signed(lists_some || self.is_bare(object));
        self.rest(object).map_or(unsaid, |rest| self.meant(rest))
    }

    /// The values that may arrive under those keys.
    pub(in crate::diff) fn allowed_rest(&self, object: NodeId) -> Formula {
        match self.rest(object) {
            Some(rest) => self.allowed(rest),
            None if self.reading == Reading::ExpectedResults => Formula::TRUE,
            None => self.meant_rest(object),
        }
    }

    /// What one keyword of a subschema accepts.
    pub(in crate::diff) fn keyword(&self, id: SubschemaId, keyword: Keyword) -> Formula {
        self.meanings.keywords.get(&(id, keyword)).copied().unwrap_or(Formula::TRUE)
    }
}

/// The node that stands for the whole schema, if it says nothing of any key.
fn bare_root(schema: &Schema) -> Option<NodeId> {
    let shape = schema.shape();
    let root = shape.resolve_id(shape.root_id());
    if shape[root].is_empty_struct(schema.document()) {
        return Some(root);
    }
    sole(shape.leaves(root)).filter(|id| match &shape[*id].kind {
        Kind::Map { entries } => entries.nodes().next().is_none(),
        _ => shape[*id].is_unconstrained(),
    })
}
