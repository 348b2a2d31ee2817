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

/// What becomes of the keys that an object neither lists nor speaks of.
#[derive(Clone, Copy)]
enum OtherKeys {
    AsMeant,
    Passed,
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
    allowed: Vec<Formula>,
}

impl<'s> Version<'s> {
    /// Two versions, in which equal parts have equal formulas.
    pub(in crate::diff) fn pair(schemas: [(&'s Schema, Reading); 2]) -> ([Self; 2], Formulas) {
        let mut formulas = Formulas::new();
        let mut versions =
            schemas.map(|(schema, reading)| Self::new(schema, reading, &mut formulas));
        formulas.merge();
        for Self { meanings, validated, meant, allowed, .. } in &mut versions {
            let of_nodes = [validated, meant, allowed].into_iter().flatten();
            for formula in meanings.keywords.values_mut().chain(of_nodes) {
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
        let validated = Vec::from_iter(shape.nodes().iter().map(validated));
        let bare_root = bare_root(schema).filter(|_| reading == Reading::Arguments);
        let (meant, allowed) = Default::default();
        let mut version =
            Self { schema, shape, reading, bare_root, meanings, validated, meant, allowed };
        version.meant = version.structures(OtherKeys::AsMeant, formulas);
        version.allowed = match reading {
            Reading::Arguments | Reading::Results => version.meant.clone(),
            // A caller counts on the container that it was shown, although its validator does not.
            _ if shape.nodes().iter().any(|node| node.origin.type_is_implied) => {
                version.structures(OtherKeys::Passed, formulas)
            }
            Reading::ExpectedResults => version.validated.clone(),
        };
        version
    }

    /// For each node, what the validator accepts and the shape does too.
    fn structures(&self, other_keys: OtherKeys, formulas: &mut Formulas) -> Vec<Formula> {
        let all = Vec::from_iter(self.shape.nodes().iter().map(|_| formulas.reserve()));
        for (index, own) in all.iter().enumerate() {
            let mut parts = self.structure(NodeId(index), |id| all[id.0], other_keys, formulas);
            parts.retain(|part| *part != Formula::TRUE);
            formulas.define(*own, Term::All(parts));
        }
        all
    }

    fn structure(
        &self,
        id: NodeId,
        of: impl Fn(NodeId) -> Formula,
        other_keys: OtherKeys,
        formulas: &mut Formulas,
    ) -> Vec<Formula> {
        let (kind, validated) = (&self.shape[id].kind, self.validated(id));
        let mut terms = Vec::new();
        let types = match kind {
            _ if self.is_bare(id) => {
                terms.push(Term::Entries { keys: Formula::TRUE, values: Formula::FALSE });
                Types::OBJECT
            }
            Kind::Reference { definition } => {
                return vec![of(self.shape.definitions()[*definition].node)];
            }
            Kind::Union { branches, .. } => {
                return vec![formulas.any(branches.iter().map(|id| of(*id))), validated];
            }
            // A tuple's own bound on its length rules out the later items.
            Kind::Never if self.shape[id].origin.parts.is_empty() => return vec![Formula::FALSE],
            _ if let Some((positions, rest)) = kind.items() => {
                let item = |(at, id): (usize, &NodeId)| Term::Item(at, of(*id));
                terms.extend(positions.iter().enumerate().map(item));
                terms.push(Term::Items(positions.len(), of(rest)));
                Types::ARRAY
            }
            _ if let Some((properties, others)) = kind.members() => {
                for property in properties {
                    terms.push(Term::Property(property.name.clone(), of(property.node)));
                }
                let mut left = !formulas.names(properties.iter().map(|it| it.name.as_str()));
                for entry in &others.patterns {
                    let pattern = formulas.add(Term::Pattern(entry.pattern.clone()));
                    let keys = formulas.all([left, pattern]);
                    terms.push(Term::Entries { keys, values: of(entry.node) });
                    left = formulas.all([left, !pattern]);
                }
                let values = match (self.rest(id), other_keys) {
                    (Some(rest), _) => of(rest),
                    (None, OtherKeys::AsMeant) => self.unsaid_rest(id),
                    (None, OtherKeys::Passed) => Formula::TRUE,
                };
                terms.push(Term::Entries { keys: left, values });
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
        self.allowed[id.0]
    }

    /// The node for the keys of an object that have no property and no pattern, if it has one.
    pub(in crate::diff) fn rest(&self, object: NodeId) -> Option<NodeId> {
        self.shape[object].kind.members()?.1.rest
    }

    /// The values that are sent under those keys.
    pub(in crate::diff) fn meant_rest(&self, object: NodeId) -> Formula {
        self.rest(object).map_or_else(|| self.unsaid_rest(object), |rest| self.meant(rest))
    }

    /// The same where the object says nothing of them.
    fn unsaid_rest(&self, object: NodeId) -> Formula {
        let properties = self.shape[object].kind.members().map_or(&[][..], |(listed, _)| listed);
        let lists_some = properties.iter().any(|property| property.listing == Listing::Listed);
        Formula::FALSE.signed(lists_some || self.is_bare(object))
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
