//! An open object takes any key, so a misspelt optional property is valid and does nothing: with
//! `dryRun` for `dry_run`, the tool would run for real. This finds such keys.

use std::fmt;

use serde::Serialize;

use super::branches::{self, Nodes};
use crate::json::{Json, Path, Trail};
use crate::schema::shape::{Kind, Listing, Node, NodeId, Property, Shape};
use crate::schema::{Problem, Schema};
use crate::util::spelling::NormalizedKey;
use crate::util::{HashMap, budget, limits, text};

/// Unlisted keys in one call that are examined although they could only be flagged. A key that
/// could be refused is always examined.
const MOST_EXAMINED: usize = 64;

/// An unlisted key that was passed on, but looks like a listed one. Either the object allows other
/// keys in so many words, or the call has the listed property too.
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
        let nearest = text::quote(&self.nearest);
        write!(f, "{}: not a listed property; did you mean {nearest}?", self.path)
    }
}

#[derive(Default)]
pub(super) struct StrayKeys {
    /// Keys with which the call must not run.
    pub(super) refused: Vec<Problem>,
    pub(super) flagged: Vec<Misspelling>,
}

/// For each node, whether an open object with listed properties lies at or below it.
#[derive(Debug)]
pub(super) struct TypoIndex(Vec<bool>);

/// The validator's verdicts on branches, by the branch and the value's address.
type BranchFits = HashMap<(NodeId, usize), bool>;

struct TypoSearch<'s> {
    typos: &'s TypoIndex,
    schema: &'s Schema,
    shape: &'s Shape,
    root: &'s Json<'s>,
    findings: StrayKeys,
    examined: usize,
    /// Those of each object's properties.
    spellings: HashMap<NodeId, Vec<NormalizedKey>>,
    verdicts: BranchFits,
}

impl TypoIndex {
    pub(super) fn new(shape: &Shape) -> Self {
        let can_hide_one = |node: &Node| match &node.kind {
            Kind::Object { others, .. } => !others.rest.is_some_and(|rest| shape.is_never(rest)),
            _ => false,
        };
        Self(shape.leads_to(can_hide_one))
    }

    /// Whether no value of this shape can hold a stray key.
    #[inline]
    pub(super) fn is_empty(&self, shape: &Shape) -> bool {
        !self.0[shape.root_id().0]
    }

    #[inline]
    pub(super) fn search(&self, schema: &Schema, value: &Json<'_>) -> StrayKeys {
        let shape = schema.shape();
        if self.is_empty(shape) {
            return StrayKeys::default();
        }
        let mut search = TypoSearch {
            typos: self,
            schema,
            shape,
            root: value,
            findings: StrayKeys::default(),
            examined: 0,
            spellings: HashMap::default(),
            verdicts: BranchFits::default(),
        };
        search.container(&[shape.root_id()], value, &Trail::Root);
        search.findings
    }
}

/// Whether the object has the property whatever conditions hold. A condition that only names it,
/// and gives it no schema, may be about the key's very presence.
#[inline]
fn always_lists(shape: &Shape, object: NodeId, key: &str, position: usize) -> bool {
    shape[object].property(key, position).is_some_and(|property| {
        property.listing != Listing::Conditional || matches!(shape[property.node].kind, Kind::Any)
    })
}

impl<'s> TypoSearch<'s> {
    fn container(&mut self, ids: &[NodeId], value: &Json<'_>, trail: &Trail<'_>) {
        if !ids.iter().any(|id| self.typos.0[id.0]) {
            return;
        }
        let shape = self.shape;
        let leaves = branches::candidates(shape, ids, value);
        match value {
            Json::Array(items) => {
                for (index, item) in
                    items.iter().enumerate().filter(|(_, item)| item.is_container())
                {
                    let ids = branches::of_item(shape, &leaves, index);
                    self.container(&ids, item, &trail.index(index));
                }
            }
            Json::Object(object) => {
                if leaves.len() > 1 && !budget::spend(leaves.len() * object.members().len()) {
                    return;
                }
                for (position, (key, member)) in object.members().iter().enumerate() {
                    if !leaves.iter().all(|leaf| always_lists(shape, *leaf, key, position)) {
                        self.unlisted(&leaves, value, key, trail);
                    }
                    if member.is_container() {
                        let ids = branches::of_member(shape, &leaves, key, position);
                        self.container(&ids, member, &trail.key(key));
                    }
                }
            }
            _ => {}
        }
    }

    /// Examines a key that some branch or condition does not list.
    #[cold]
    fn unlisted(&mut self, leaves: &[NodeId], object: &Json<'_>, key: &str, trail: &Trail<'_>) {
        let shape = self.shape;
        let mut silent = Nodes::from_slice(leaves);
        silent.retain(|leaf| {
            matches!(shape[*leaf].kind, Kind::Object { .. }) && !always_lists(shape, *leaf, key, 0)
        });
        if silent.is_empty() || self.findings.refused.len() >= limits::PROBLEMS {
            return;
        }
        let names_it = |leaf: &NodeId| shape[*leaf].property(key, 0).is_some();
        let is_named = leaves.iter().any(names_it);
        self.examined += usize::from(!is_named);
        let may_flag = !is_named
            && self.examined <= MOST_EXAMINED
            && self.findings.flagged.len() < limits::PROBLEMS;
        let mut others = silent.iter().filter_map(|leaf| shape[*leaf].kind.members());
        let may_refuse = others.any(|(_, others)| others.node_for(key).is_none());
        if !(may_flag || may_refuse) {
            return;
        }
        let Some((nearest, is_lacking)) = self.nearest(&silent, object, key) else { return };
        let path = trail.key(key).path();
        if is_lacking
            && may_refuse
            && (!is_allowed(self.schema, self.root, &path, &mut self.verdicts)
                || (silent.iter().any(names_it) && self.conditions_prefer(nearest, key, trail)))
        {
            let found = object.get(key).unwrap_or(&Json::Null);
            self.findings.refused.push(Problem::unknown(path, found, Some(nearest)));
        } else if may_flag {
            self.findings.flagged.push(Misspelling { path, nearest: nearest.to_owned() });
        }
    }

    /// Whether the conditions that hold for the object at `trail` list `nearest`, and not `key`.
    fn conditions_prefer(&self, nearest: &str, key: &str, trail: &Trail<'_>) -> bool {
        let applied = self.schema.applied_at(self.root, &trail.path());
        let lists = |name| applied.iter().any(|subschema| !subschema.for_member(name).is_empty());
        lists(nearest) && !lists(key)
    }

    /// The property that `key` resembles, and whether the object lacks it. One with the same letters
    /// comes first, and then one that it lacks.
    fn nearest(
        &mut self,
        leaves: &[NodeId],
        object: &Json<'_>,
        key: &str,
    ) -> Option<(&'s str, bool)> {
        if !budget::spend(30) {
            return None;
        }
        let (shape, written) = (self.shape, NormalizedKey::of(key));
        let is_given = |property: &Property| match object.get(&property.name) {
            Some(Json::Null) => !shape[property.node].origin.null_is_absent,
            given => given.is_some(),
        };
        let mut near = Vec::new();
        for &leaf in leaves {
            let Some((properties, _)) = shape[leaf].kind.members() else { continue };
            let spellings = self.spellings.entry(leaf).or_insert_with(|| {
                properties.iter().map(|property| NormalizedKey::of(&property.name)).collect()
            });
            for (property, spelling) in properties.iter().zip(&*spellings) {
                if let Some(distance) = written.distance(spelling)
                    && property.name != key
                    && !shape.is_never(property.node)
                {
                    near.push((distance > 0, is_given(property), distance, property.name.as_str()));
                }
            }
        }
        near.into_iter().min().map(|(_, is_given, _, name)| (name, !is_given))
    }
}

/// Whether some branch that the value fits has a place for the key at `path`: it lists the key,
/// allows it in so many words, or lists nothing at all.
pub(super) fn is_allowed(
    schema: &Schema,
    root: &Json<'_>,
    path: &Path,
    verdicts: &mut BranchFits,
) -> bool {
    let shape = schema.shape();
    let (mut ids, mut value) = (Nodes::from_slice(&[shape.root_id()]), root);
    for step in path.steps() {
        let mut leaves = branches::candidates(shape, &ids, value);
        budget::spend(10 * leaves.len());
        if leaves.len() > 1 {
            let mut fitting = leaves.clone();
            fitting.retain(|leaf| {
                let verdict = verdicts.entry((*leaf, value.address()));
                *verdict.or_insert_with(|| schema.admits(*leaf, value))
            });
            if !fitting.is_empty() {
                leaves = fitting;
            }
        }
        let takes_anything = |leaf: &NodeId| match &shape[*leaf].kind {
            Kind::Any => true,
            Kind::Map { entries } => entries.nodes().next().is_none(),
            _ => false,
        };
        if leaves.iter().any(takes_anything) {
            return true;
        }
        ids = branches::of_step(shape, &leaves, step);
        let Some(child) = value.at(step) else { return false };
        value = child;
    }
    ids.iter().any(|id| !shape.is_never(*id))
}
