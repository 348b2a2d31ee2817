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
    pub(super) spot: usize,
    /// For each version, the values at the spot that it has, and that this edit keeps from the other.
    pub(super) only_in: Both<Formula>,
    /// Whether it is worth telling even if there are no such values.
    pub(super) is_evident: bool,
}

/// A place in a value, and what each version says of it.
struct Spot {
    nodes: Both<NodeId>,
    /// Such as `filter.tags[]`.
    path: String,
    /// The spot of its container, what that is in each version, and the way in.
    parent: Option<(usize, Both<Formula>, Way)>,
}

#[derive(Clone)]
enum Way {
    Key(String),
    Keys(Formula),
    Index(usize),
    From(usize),
}

pub(super) struct Walked {
    pub(super) edits: Vec<Edit>,
    spots: Vec<Spot>,
    /// Whether it came to its end.
    pub(super) is_whole: bool,
}

impl Walked {
    /// The whole values of one version that have one of `values` at `spot`.
    pub(super) fn within(
        &self,
        mut spot: usize,
        side: usize,
        mut values: Formula,
        formulas: &mut Formulas,
    ) -> Formula {
        for _ in 0..=limits::NESTING {
            let Some((parent, containers, way)) = &self.spots[spot].parent else { return values };
            let has_none = formulas.add(way.term(!values));
            (spot, values) = (*parent, formulas.all([containers[side], !has_none]));
        }
        // No valid value is this deep.
        Formula::FALSE
    }
}

impl Way {
    /// That whatever lies this way is one of `values`.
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
    /// The spot that is being compared.
    spot: usize,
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
    let root = Spot { nodes, path: String::new(), parent: None };
    let mut walk = Walk {
        part,
        versions,
        solver,
        walked: Walked { edits: Vec::new(), spots: vec![root], is_whole: true },
        spot: 0,
        pending: VecDeque::from([0]),
        compared: HashSet::default(),
        unpaired: HashSet::default(),
        told: HashSet::default(),
        steps_left: STEPS + STEPS_PER_NODE * size,
    };
    // The nearest first, so that a definition is named by its shortest path.
    while let Some(spot) = walk.pending.pop_front().filter(|_| walk.spend(1)) {
        walk.spot = spot;
        walk.compare_spot();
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

    /// How a message names the current spot.
    fn subject(&self) -> String {
        match (self.walked.spots[self.spot].path.as_str(), self.part) {
            ("", Part::Output) => "the output".to_owned(),
            ("", _) => "the input".to_owned(),
            (path, Part::Output) => format!("the output's `{path}`"),
            (path, _) => format!("`{path}`"),
        }
    }

    fn compare_spot(&mut self) {
        let nodes = self.walked.spots[self.spot].nodes;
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

    /// Schedules the parts that lie `way` in two `containers`.
    fn enter(&mut self, containers: Both<NodeId>, way: Way, nodes: Both<NodeId>) {
        let path = way.after(&self.walked.spots[self.spot].path);
        let parent = Some((self.spot, self.meant(containers), way));
        self.pending.push_back(self.walked.spots.len());
        self.walked.spots.push(Spot { nodes, path, parent });
    }

    /// Records that of the values `among`, each version takes those that its one of `rules` holds for.
    fn edit(
        &mut self,
        message: String,
        pointers: Both<Option<String>>,
        among: Both<Formula>,
        rules: Both<Formula>,
    ) -> &mut Edit {
        let nodes = self.walked.spots[self.spot].nodes;
        let only_in = SIDES.map(|side| {
            // Another branch may take what this one no longer does.
            let elsewhere = self.versions[1 - side].allowed(nodes[1 - side]);
            let here = self.versions[side].meant(nodes[side]);
            self.solver.formulas.all([among[side], here, !rules[1 - side], !elsewhere])
        });
        let change = Change::new(self.part, Kind::Compatible, message).at(pointers);
        self.walked.edits.push_mut(Edit { change, spot: self.spot, only_in, is_evident: false })
    }
}
