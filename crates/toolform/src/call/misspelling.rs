//! An open object takes any key, so a misspelt optional property is valid and does nothing. This flags it.

use std::fmt;

use serde::Serialize;

use crate::json::{Json, Path, Trail, Types};
use crate::shape::{Kind, Node, NodeId, Shape};
use crate::{budget, limits, text};

/// Unlisted keys that are compared with the listed ones, in one call.
const MOST_EXAMINED: usize = 64;

/// An unlisted key that the schema allows, but that looks like a listed one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Misspelling {
    /// The key, in the decoded value.
    pub path: Path,
    /// The listed property that it resembles.
    pub nearest: String,
}

impl fmt::Display for Misspelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: not a listed property; did you mean {}?",
            self.path,
            text::quote(&self.nearest)
        )
    }
}

/// For each node, whether an open object with listed properties lies at or below it.
#[derive(Debug)]
pub(super) struct Watch(Vec<bool>);

struct Search<'s> {
    watch: &'s Watch,
    shape: &'s Shape,
    found: Vec<Misspelling>,
    examined: usize,
}

impl Watch {
    pub(super) fn new(shape: &Shape) -> Self {
        let can_hide_one = |node: &Node| match &node.kind {
            Kind::Object { others, .. } => !others.rest.is_some_and(|rest| shape.is_never(rest)),
            _ => false,
        };
        Self(shape.leads_to(can_hide_one))
    }

    #[inline]
    pub(super) fn misspellings(&self, shape: &Shape, value: &Json<'_>) -> Vec<Misspelling> {
        let mut search = Search { watch: self, shape, found: Vec::new(), examined: 0 };
        search.value(shape.root_id(), value, &Trail::Root);
        search.found
    }
}

impl Search<'_> {
    #[inline]
    fn value(&mut self, id: NodeId, value: &Json<'_>, trail: &Trail<'_>) {
        if self.watch.0[id.0] && matches!(value, Json::Array(_) | Json::Object(_)) {
            self.container(id, value, trail);
        }
    }

    fn container(&mut self, id: NodeId, value: &Json<'_>, trail: &Trail<'_>) {
        let node = self.shape.resolve(id);
        match (&node.kind, value) {
            (Kind::Union { branches, .. }, _) if budget::spend(branches.len()) => {
                let mut alike = branches
                    .iter()
                    .filter(|branch| self.shape[**branch].types.meets(Types::of(value)));
                let known = |branch: &&NodeId| self.known_keys(**branch, value);
                let best = if alike.clone().count() > 1 {
                    alike.rev().max_by_key(known)
                } else {
                    alike.next()
                };
                best.into_iter().for_each(|best| self.value(*best, value, trail));
            }
            (_, Json::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    node.item(index)
                        .into_iter()
                        .for_each(|id| self.value(id, item, &trail.index(index)));
                }
            }
            (Kind::Object { others, .. } | Kind::Map { entries: others }, Json::Object(object)) => {
                for (position, (key, member)) in object.members().iter().enumerate() {
                    let listed = node.property(key, position).map(|property| property.node);
                    if listed.is_none() {
                        self.unlisted(node, value, key, trail);
                    }
                    let id = listed.or(others.rest.filter(|_| others.patterns.is_empty()));
                    id.into_iter().for_each(|id| self.value(id, member, &trail.key(key)));
                }
            }
            _ => {}
        }
    }

    fn known_keys(&self, branch: NodeId, value: &Json<'_>) -> usize {
        let Json::Object(object) = value else { return 0 };
        let node = self.shape.resolve(branch);
        object
            .members()
            .iter()
            .enumerate()
            .take(MOST_EXAMINED)
            .filter(|(at, (key, _))| node.property(key, *at).is_some())
            .count()
    }

    #[cold]
    fn unlisted(&mut self, node: &Node, object: &Json<'_>, key: &str, trail: &Trail<'_>) {
        let Kind::Object { properties, .. } = &node.kind else { return };
        self.examined += 1;
        if self.examined <= MOST_EXAMINED && self.found.len() < limits::PROBLEMS {
            let names = properties.iter().map(|property| property.name.as_str());
            let unused = names.clone().filter(|name| object.get(name).is_none());
            let nearest = text::nearest(key, unused).or_else(|| text::nearest(key, names));
            self.found.extend(nearest.map(|nearest| Misspelling {
                path: trail.key(key).path(),
                nearest: nearest.to_owned(),
            }));
        }
    }
}
