//! Pairs the branches of two unions. Any other node is a union of one.

use std::collections::VecDeque;

use serde_json::Value;

use super::{Both, SIDES, Walk};
use crate::diff::formula::{Formula, Version};
use crate::json::Types;
use crate::schema::shape::{Kind, NodeId};
use crate::util::text::{choices, excerpt, shorten};
use crate::util::{HashMap, HashSet};

/// A node that is no union and no reference, after those that lead to it.
#[derive(Clone)]
pub(super) struct Branch(pub(super) Vec<NodeId>);

impl Branch {
    pub(super) fn leaf(&self) -> NodeId {
        self.0[self.0.len() - 1]
    }
}

/// What two branches are paired by, from the surest sign to the weakest.
#[derive(PartialEq, Eq, Hash)]
enum Sign<'w> {
    /// With the description, which tells apart branches that take the same values.
    Described(Formula, Option<&'w str>),
    Rules(Formula),
    Tag(&'w str, &'w Value),
    Keys(Vec<&'w str>),
    Title(&'w Value),
    Key(&'w str),
    Family(Types),
}

const SIGNS: usize = 7;

impl<'w> Walk<'w> {
    pub(super) fn branches(&mut self, side: usize, id: NodeId) -> Vec<Branch> {
        let version = &self.versions[side];
        let (mut found, mut seen) = (Vec::new(), HashSet::default());
        let mut pending = vec![Branch(vec![id])];
        while let Some(branch) = pending.pop().filter(|branch| self.spend(1 + branch.0.len() / 8)) {
            let longer = |next: &NodeId| Branch([&branch.0[..], &[*next]].concat());
            match &version.shape[branch.leaf()].kind {
                _ if !seen.insert(branch.leaf()) => {}
                _ if version.is_bare(branch.leaf()) => found.push(branch),
                Kind::Reference { definition } => {
                    pending.push(longer(&version.shape.definitions()[*definition].node));
                }
                Kind::Union { branches, .. } => pending.extend(branches.iter().rev().map(longer)),
                Kind::Never => {}
                _ => found.push(branch),
            }
        }
        found
    }

    /// The pairs, and what is left of each version.
    pub(super) fn pair<'b>(
        &mut self,
        branches: &'b Both<Vec<Branch>>,
    ) -> (Vec<Both<&'b Branch>>, Both<Vec<&'b Branch>>) {
        let (mut pairs, mut left) = (Vec::new(), branches.each_ref().map(Vec::from_iter));
        for strength in 0..SIGNS {
            if left.iter().all(|left| left.len() == 1) || left.iter().any(Vec::is_empty) {
                break;
            }
            let mut waiting = HashMap::<_, VecDeque<_>>::default();
            for &old in &left[0] {
                if let Some(sign) = self.sign(0, old.leaf(), strength) {
                    waiting.entry(sign).or_default().push_back(old);
                }
            }
            let earlier = pairs.len();
            for &new in &left[1] {
                let sign = self.sign(1, new.leaf(), strength);
                pairs.extend(
                    sign.and_then(|it| waiting.get_mut(&it)?.pop_front()).map(|old| [old, new]),
                );
            }
            for side in SIDES {
                let paired = HashSet::from_iter(pairs[earlier..].iter().map(|it| it[side].leaf()));
                left[side].retain(|branch| !paired.contains(&branch.leaf()));
            }
        }
        if let [[old], [new]] = left.each_ref().map(Vec::as_slice) {
            pairs.push([*old, *new]);
            left = Both::default();
        }
        (pairs, left)
    }

    fn sign(&mut self, side: usize, id: NodeId, strength: usize) -> Option<Sign<'w>> {
        let (node, meant) = (self.node(side, id), self.versions[side].meant(id));
        let properties = node.kind.members().map_or(&[][..], |(properties, _)| properties);
        self.spend(1 + properties.len() / 8);
        let tag = self.tag(side, id);
        match strength {
            0 => Some(Sign::Described(meant, node.description.as_deref())),
            1 => Some(Sign::Rules(meant)),
            2 => tag.map(|(name, value)| Sign::Tag(name, value)),
            // Branches with different tags are different branches, however alike they are.
            _ if tag.is_some() => None,
            3 => {
                let mut names = Vec::from_iter(properties.iter().map(|it| it.name.as_str()));
                names.sort_unstable();
                (!names.is_empty()).then_some(Sign::Keys(names))
            }
            4 => node.annotations.get("title").map(Sign::Title),
            5 => properties.first().map(|first| Sign::Key(&first.name)),
            _ => Some(Sign::Family(self.family(side, id))),
        }
    }

    /// The first property of an object that can have only one value, and that value.
    fn tag(&self, side: usize, id: NodeId) -> Option<(&'w str, &'w Value)> {
        let shape = self.versions[side].shape;
        shape[id].kind.members()?.0.iter().find_map(|property| {
            match &shape.resolve(property.node).kind {
                Kind::Enum { members } if let [only] = &members[..] => {
                    Some((&*property.name, only))
                }
                _ => None,
            }
        })
    }

    pub(super) fn types(&self, side: usize, id: NodeId) -> Types {
        if self.versions[side].is_bare(id) { Types::OBJECT } else { self.node(side, id).types }
    }

    /// Its types, with whole numbers and fractions as one.
    pub(super) fn family(&self, side: usize, id: NodeId) -> Types {
        let types = self.types(side, id);
        if types.meets(Types::NUMBER) { types | Types::NUMBER } else { types }
    }

    /// `a string`, `"on" or "off"`, `an object whose `kind` is "file"`.
    pub(super) fn phrase(&self, side: usize, id: NodeId) -> String {
        match (&self.node(side, id).kind, self.tag(side, id)) {
            (Kind::Enum { members }, _) => choices(members.iter().map(excerpt)),
            (_, Some((name, tag))) => {
                format!("an object whose `{}` is {}", shorten(name, 60), excerpt(tag))
            }
            (Kind::Object { properties, .. }, _) => {
                format!("an object with `{}`", shorten(&properties[0].name, 60))
            }
            _ if self.types(side, id) == Types::ALL => "any value".to_owned(),
            _ => self.types(side, id).phrase(),
        }
    }

    /// A branch that only one version has.
    pub(super) fn unpaired(&mut self, side: usize, branch: &Branch) {
        let is_union = |id: &NodeId| matches!(self.node(side, *id).kind, Kind::Union { .. });
        let written = branch.0[branch.0.iter().rposition(is_union).map_or(0, |union| union + 1)];
        if !self.unpaired.insert((side, written)) {
            return;
        }
        let (subject, phrase) = (self.subject(), self.phrase(side, branch.leaf()));
        let message = format!("{subject} can {} be {phrase}", ["no longer", "now"][side]);
        let location = self.walked.locations[self.location].nodes;
        let mut pointers =
            SIDES.map(|side| self.versions[side].shape.resolve(location[side]).pointer.clone());
        pointers[side].clone_from(&self.node(side, written).pointer);
        let mut among = [Formula::FALSE; 2];
        among[side] = self.versions[side].meant(branch.leaf());
        self.edit(message, pointers.map(Some), among, [Formula::FALSE; 2]);
    }

    /// `oneOf` refuses a value that fits two branches, which neither of them shows.
    pub(super) fn compare_exclusion(&mut self, branches: &Both<Vec<Branch>>) {
        let pointers = SIDES.map(|side| {
            let mut nodes =
                branches[side].iter().flat_map(|it| &it.0).map(|id| self.node(side, *id));
            let union = nodes.find(|node| matches!(node.kind, Kind::Union { exclusive: true, .. }));
            union.map(|union| format!("{}/oneOf", union.pointer))
        });
        let [old, new] = self.meant(self.walked.locations[self.location].nodes);
        if pointers == [None, None] || old == new || !self.versions.iter().any(Version::may_exclude)
        {
            return;
        }
        let in_a_branch = SIDES.map(|side| {
            let allowed = branches[side].iter().map(|it| self.versions[side].allowed(it.leaf()));
            self.solver.formulas.any(allowed)
        });
        let subject = self.subject();
        let message = format!(
            "the values of {subject} that `oneOf` refuses for fitting two branches changed"
        );
        self.edit(message, pointers, [in_a_branch[1], in_a_branch[0]], [Formula::FALSE; 2]);
    }
}
