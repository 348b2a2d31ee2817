//! Walks two shapes side by side, to name each edit and say which values it concerns.

mod annotations;
mod branches;
mod containers;
mod rules;

use std::collections::VecDeque;

use self::branches::Branch;
use super::formula::{Formula, Formulas, Term, Version};
use super::solve::Solver;
use super::{Change, Kind};
use crate::json::{Path, Step};
use crate::note::Part;
use crate::schema::shape::{Node, NodeId};
use crate::util::text::shorten;
use crate::util::{HashSet, limits};

/// The steps of one walk: so many, and more for each node. Recursive schemas can pair each node of
/// one version with each of the other.
const STEPS: usize = 100_000;
const STEPS_PER_NODE: usize = 32;

/// Something of the old version and of the new.
type Both<T> = [T; 2];

const SIDES: Both<usize> = [0, 1];

/// One difference between the schemas, still to be judged.
pub(super) struct Edit {
    pub(super) change: Change,
    pub(super) location: usize,
    /// For each version, the values at the location that it has, and that this edit keeps from the other.
    pub(super) only_in: Both<Formula>,
    /// Whether it is worth telling even if there are no such values.
    pub(super) is_evident: bool,
}

/// A place in a value, and what each version says of it.
struct Location {
    nodes: Both<NodeId>,
    /// Such as `filter.tags[]`.
    path: String,
    /// The location of its container, what that is in each version, and what selects it there.
    parent: Option<(usize, Both<Formula>, Selector)>,
}

#[derive(Clone)]
enum Selector {
    Key(String),
    Keys(Formula),
    Index(usize),
    From(usize),
}

pub(super) struct Walked {
    pub(super) edits: Vec<Edit>,
    locations: Vec<Location>,
    /// Whether it came to its end.
    pub(super) is_whole: bool,
}

impl Walked {
    /// The whole values of one version that have one of `values` at `location`.
    pub(super) fn within(
        &self,
        mut location: usize,
        side: usize,
        mut values: Formula,
        formulas: &mut Formulas,
    ) -> Formula {
        for _ in 0..=limits::NESTING {
            let Some((parent, containers, selector)) = &self.locations[location].parent else {
                return values;
            };
            let has_none = formulas.add(selector.term(!values));
            (location, values) = (*parent, formulas.all([containers[side], !has_none]));
        }
        // No valid value is this deep.
        Formula::FALSE
    }
}

impl Selector {
    /// That whatever this selects is one of `values`.
    fn term(&self, values: Formula) -> Term {
        match self {
            Self::Key(name) => Term::Property(name.clone(), values),
            Self::Keys(keys) => Term::Entries { keys: *keys, values },
            Self::Index(index) => Term::Item(*index, values),
            Self::From(index) => Term::Items(*index, values),
        }
    }

    fn after(&self, path: &str) -> String {
        let step = match self {
            Self::Key(name) => Path(vec![Step::Key(name.clone())]).to_string(),
            Self::Keys(_) => "*".to_owned(),
            Self::Index(index) => format!("[{index}]"),
            Self::From(_) => "[]".to_owned(),
        };
        let dot = if path.is_empty() || step.starts_with('[') { "" } else { "." };
        shorten(&[path, dot, &step].concat(), 200).into_owned()
    }
}

struct Walk<'w> {
    part: Part,
    versions: &'w Both<Version<'w>>,
    solver: &'w mut Solver,
    walked: Walked,
    /// The location that is being compared.
    location: usize,
    pending: VecDeque<usize>,
    /// The branches that were compared, so that an edit in a definition is told only once.
    compared: HashSet<Both<NodeId>>,
    /// The same for those that one side lacks.
    unpaired: HashSet<(usize, NodeId)>,
    /// The changes to annotations that were told, by their places.
    told: HashSet<Both<Option<String>>>,
    steps_left: usize,
}

pub(super) fn find(part: Part, versions: &Both<Version<'_>>, solver: &mut Solver) -> Walked {
    let nodes = versions.each_ref().map(|version| version.shape.root_id());
    let size: usize = versions.iter().map(|version| version.shape.nodes().len()).sum();
    let root = Location { nodes, path: String::new(), parent: None };
    let mut walk = Walk {
        part,
        versions,
        solver,
        walked: Walked { edits: Vec::new(), locations: vec![root], is_whole: true },
        location: 0,
        pending: VecDeque::from([0]),
        compared: HashSet::default(),
        unpaired: HashSet::default(),
        told: HashSet::default(),
        steps_left: STEPS + STEPS_PER_NODE * size,
    };
    // The nearest first, so that a definition is named by its shortest path.
    while let Some(location) = walk.pending.pop_front().filter(|_| walk.spend(1)) {
        walk.location = location;
        walk.compare_location();
    }
    walk.walked
}

impl<'w> Walk<'w> {
    fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.walked.is_whole = self.steps_left > 0;
        self.walked.is_whole
    }

    fn node(&self, side: usize, id: NodeId) -> &'w Node {
        &self.versions[side].shape[id]
    }

    fn meant(&self, nodes: Both<NodeId>) -> Both<Formula> {
        SIDES.map(|side| self.versions[side].meant(nodes[side]))
    }

    /// How a message names the current location.
    fn subject(&self) -> String {
        match (self.walked.locations[self.location].path.as_str(), self.part) {
            ("", Part::Output) => "the output".to_owned(),
            ("", _) => "the input".to_owned(),
            (path, Part::Output) => format!("the output's `{path}`"),
            (path, _) => format!("`{path}`"),
        }
    }

    fn compare_location(&mut self) {
        let nodes = self.walked.locations[self.location].nodes;
        let branches = SIDES.map(|side| self.branches(side, nodes[side]));
        let (pairs, unpaired) = self.pair(&branches);
        self.compare_annotations(&pairs);
        for pair in pairs {
            if self.compared.insert(pair.map(Branch::leaf)) {
                self.compare_rules(pair);
                self.compare_described_conditions(pair);
            }
        }
        for side in SIDES {
            for branch in &unpaired[side] {
                self.unpaired(side, branch);
            }
        }
        self.compare_exclusion(&branches);
    }

    /// Schedules the parts that `selector` picks in two `containers`.
    fn enter(&mut self, containers: Both<NodeId>, selector: Selector, nodes: Both<NodeId>) {
        let path = selector.after(&self.walked.locations[self.location].path);
        let parent = Some((self.location, self.meant(containers), selector));
        self.pending.push_back(self.walked.locations.len());
        self.walked.locations.push(Location { nodes, path, parent });
    }

    /// Records that of the values `among`, each version takes those that its one of `rules` holds for.
    fn edit(
        &mut self,
        message: String,
        pointers: Both<Option<String>>,
        among: Both<Formula>,
        rules: Both<Formula>,
    ) -> &mut Edit {
        let nodes = self.walked.locations[self.location].nodes;
        let only_in = SIDES.map(|side| {
            // Another branch may take what this one no longer does.
            let elsewhere = self.versions[1 - side].allowed(nodes[1 - side]);
            let here = self.versions[side].meant(nodes[side]);
            self.solver.formulas.all([among[side], here, !rules[1 - side], !elsewhere])
        });
        let change = Change::new(self.part, Kind::Compatible, message).at(pointers);
        self.walked.edits.push_mut(Edit {
            change,
            location: self.location,
            only_in,
            is_evident: false,
        })
    }
}
