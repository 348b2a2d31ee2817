//! Compares the types, members, bounds and conditions of two branches.

use serde_json::Value;

use super::{Both, Branch, SIDES, Walk};
use crate::diff::formula::{Formula, Term};
use crate::diff::words::change_of;
use crate::json::{Types, key_pointer};
use crate::schema::Keyword;
use crate::schema::shape::{Kind, NodeId, companions};
use crate::util::IndexMap;
use crate::util::text::{choices, excerpt};

/// What one version says with a keyword, perhaps in several of the subschemas that were merged.
#[derive(Default)]
struct Rule<'w> {
    formulas: Vec<Formula>,
    /// That of a bound, a pattern or a format.
    value: Option<&'w Value>,
    pointer: Option<String>,
}

impl<'w> Walk<'w> {
    pub(super) fn compare_rules(&mut self, pair: Both<&Branch>) {
        let nodes = pair.map(Branch::leaf);
        let [old, new] = SIDES.map(|side| self.family(side, nodes[side]));
        match SIDES.map(|side| &self.node(side, nodes[side]).kind) {
            [Kind::Enum { members: old }, Kind::Enum { members: new }] => {
                self.compare_members(nodes, [old, new]);
            }
            _ if old != new => return self.compare_types(nodes, [Formula::FALSE; 2]),
            kinds => {
                let rules = SIDES.map(|side| match kinds[side] {
                    Kind::Enum { members } => self.solver.formulas.members(members),
                    _ => self.solver.formulas.add(Term::Types(self.types(side, nodes[side]))),
                });
                let [old, new] = SIDES.map(|side| self.types(side, nodes[side]));
                if old != new || kinds.iter().any(|kind| matches!(kind, Kind::Enum { .. })) {
                    self.compare_types(nodes, rules);
                } else if old == Types::OBJECT {
                    self.compare_objects(nodes);
                } else {
                    self.compare_arrays(nodes);
                }
            }
        }
        self.compare_keywords(pair);
    }

    /// Where a node says what it is.
    fn kind_pointer(&self, side: usize, id: NodeId) -> Option<String> {
        let (node, document) = (self.node(side, id), self.versions[side].schema.document());
        let parts = || node.origin.parts.iter().map(|part| &document[part.id]);
        let mut keywords = [Keyword::Enum, Keyword::Const, Keyword::Type].into_iter();
        let written =
            keywords.find_map(|it| Some(parts().find(|part| part.has(it))?.pointer_to(it)));
        written.or_else(|| Some(node.pointer.clone()))
    }

    fn compare_types(&mut self, nodes: Both<NodeId>, rules: Both<Formula>) {
        let [old, new] = SIDES.map(|side| self.phrase(side, nodes[side]));
        let message = format!("{} was {old}, and is now {new}", self.subject());
        let pointers = SIDES.map(|side| self.kind_pointer(side, nodes[side]));
        self.edit(message, pointers, self.meant(nodes), rules);
    }

    fn compare_members(&mut self, nodes: Both<NodeId>, members: Both<&[Value]>) {
        let (meant, location) =
            (self.meant(nodes), self.meant(self.walked.locations[self.location].nodes));
        for side in SIDES.into_iter().filter(|_| meant[0] != meant[1]) {
            let listed = self.solver.formulas.members(members[1 - side]);
            let is_own = |member: &&Value| {
                [listed, location[1 - side]]
                    .iter()
                    .all(|other| self.solver.test(*other, member) != Some(true))
            };
            let own = Vec::from_iter(members[side].iter().filter(is_own));
            if own.is_empty() {
                continue;
            }
            let (subject, listing) = (self.subject(), choices(own.iter().copied().map(excerpt)));
            let message = format!("{subject} can {} be {listing}", ["no longer", "now"][side]);
            let pointers = SIDES.map(|side| self.kind_pointer(side, nodes[side]));
            let mut among = [Formula::FALSE; 2];
            among[side] = self.solver.formulas.members(own);
            self.edit(message, pointers, among, [Formula::FALSE; 2]);
        }
    }

    fn compare_keywords(&mut self, pair: Both<&Branch>) {
        let mut rules = IndexMap::<Keyword, Both<Rule<'w>>>::default();
        for side in SIDES {
            let version = &self.versions[side];
            for node in pair[side].0.iter().map(|id| &version.shape[*id]) {
                for constraint in &node.constraints {
                    let rule = &mut rules.entry(constraint.keyword).or_default()[side];
                    let source = &version.schema.document()[constraint.source];
                    rule.formulas.push(version.keyword(constraint.source, constraint.keyword));
                    rule.value = Some(&constraint.value);
                    rule.pointer = Some(source.pointer_to(constraint.keyword));
                }
                for condition in &node.conditions {
                    let first = condition.keywords[0];
                    let lead = companions(first).first().unwrap_or(&first);
                    let rule = &mut rules.entry(*lead).or_default()[side];
                    let each = condition.keywords.iter();
                    rule.formulas.extend(each.map(|it| version.keyword(condition.source, *it)));
                    rule.pointer = Some(condition.pointer.clone());
                }
            }
        }
        for (keyword, both) in rules {
            self.spend(both[0].formulas.len() + both[1].formulas.len());
            self.compare_keyword(pair.map(Branch::leaf), keyword, both);
        }
    }

    fn compare_keyword(&mut self, nodes: Both<NodeId>, keyword: Keyword, both: Both<Rule<'_>>) {
        let (subject, values) = (self.subject(), both.each_ref().map(|rule| rule.value));
        // A format that no validator knows still tells the model what to write.
        let is_told = keyword == Keyword::Format && values[0] != values[1];
        if both[0].formulas == both[1].formulas && !is_told {
            return;
        }
        let message = match both.each_ref().map(|rule| rule.pointer.is_some()) {
            _ if values != [None, None] => change_of(&subject, keyword.name(), values),
            [true, true] => format!("the `{keyword}` rule of {subject} changed"),
            [true, false] => format!("{subject} no longer has its `{keyword}` rule"),
            [false, _] => format!("{subject} has a new `{keyword}` rule"),
        };
        let rules = both.each_ref().map(|rule| self.solver.formulas.all(rule.formulas.clone()));
        let edit = self.edit(message, both.map(|rule| rule.pointer), self.meant(nodes), rules);
        if is_told && rules == [Formula::TRUE; 2] {
            (edit.is_evident, edit.change.steers_model) = (true, true);
        }
    }

    /// Where an object or an array has `keyword`, or would have it.
    pub(super) fn keyword_pointer(&self, side: usize, id: NodeId, keyword: Keyword) -> String {
        key_pointer(&self.node(side, id).pointer, keyword.name())
    }
}
