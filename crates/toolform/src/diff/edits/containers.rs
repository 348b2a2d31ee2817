//! Compares the members of two objects, and the items of two arrays.

use super::{Both, SIDES, Selector, Walk};
use crate::diff::formula::{Formula, Term};
use crate::note::Part;
use crate::schema::Keyword;
use crate::schema::shape::{KeyPattern, NodeId, Property};
use crate::util::text::quote;
use crate::util::{IndexMap, budget};

impl<'w> Walk<'w> {
    pub(super) fn compare_objects(&mut self, objects: Both<NodeId>) {
        let mut properties = IndexMap::<&str, Both<Option<&Property>>>::default();
        let mut patterns = IndexMap::<&str, Both<Option<&KeyPattern>>>::default();
        for side in SIDES {
            let Some((listed, others)) = self.node(side, objects[side]).kind.members() else {
                continue;
            };
            for property in listed {
                properties.entry(&property.name).or_default()[side] = Some(property);
            }
            for pattern in &others.patterns {
                patterns.entry(pattern.pattern()).or_default()[side] = Some(pattern);
            }
        }
        self.spend(properties.len() + patterns.len());
        for (name, both) in &properties {
            self.compare_property(objects, name, *both, patterns.len());
        }
        let unlisted = !self.solver.formulas.names(properties.keys().copied());
        let mut unmatched = vec![unlisted];
        for (source, both) in patterns {
            let Some(pattern) = both[0].or(both[1]).map(|it| it.pattern.clone()) else { continue };
            let matching = self.solver.formulas.add(Term::Pattern(pattern));
            let selector = Selector::Keys(self.solver.formulas.all([unlisted, matching]));
            unmatched.push(!matching);
            if let [Some(old), Some(new)] = both {
                self.enter(objects, selector, [old.node, new.node]);
                continue;
            }
            let has = if both[0].is_some() { "no longer has" } else { "now has" };
            let message =
                format!("{} {has} a rule for keys that match {}", self.subject(), quote(source));
            let nodes = both.map(|pattern| pattern.map(|pattern| pattern.node));
            let rules = self.member_rules(objects, &selector, nodes);
            self.edit(message, self.pointers(nodes), self.meant(objects), rules);
        }
        let keys = self.solver.formulas.all(unmatched);
        self.compare_other_keys(objects, Selector::Keys(keys));
    }

    fn pointers(&self, nodes: Both<Option<NodeId>>) -> Both<Option<String>> {
        SIDES.map(|side| nodes[side].map(|id| self.node(side, id).pointer.clone()))
    }

    /// That what `selector` picks fits its one of `nodes`, or else what the object says of other keys.
    fn member_rules(
        &mut self,
        objects: Both<NodeId>,
        selector: &Selector,
        nodes: Both<Option<NodeId>>,
    ) -> Both<Formula> {
        SIDES.map(|side| {
            let version = &self.versions[side];
            let values =
                nodes[side].map_or(version.allowed_rest(objects[side]), |id| version.allowed(id));
            self.solver.formulas.add(selector.term(values))
        })
    }

    fn compare_property(
        &mut self,
        objects: Both<NodeId>,
        name: &str,
        both: Both<Option<&Property>>,
        patterns: usize,
    ) {
        let selector = Selector::Key(name.to_owned());
        let is_required = both.map(|property| property.is_some_and(|property| property.required));
        let nodes = both.map(|property| property.map(|property| property.node));
        if let [Some(old), Some(new)] = nodes {
            self.enter(objects, selector.clone(), [old, new]);
            if is_required[0] == is_required[1] {
                return;
            }
        }
        let required = self.solver.formulas.add(Term::Required(name.to_owned()));
        let mut rules =
            is_required.map(|is_required| if is_required { required } else { Formula::TRUE });
        if nodes.contains(&None) && self.spend(patterns) {
            let member = |side: usize| self.node(side, objects[side]).member(name, 0);
            let members = budget::metered(|| SIDES.map(member)).unwrap_or(nodes);
            let values = self.member_rules(objects, &selector, members);
            rules = SIDES.map(|side| self.solver.formulas.all([rules[side], values[side]]));
        }
        let path = selector.after(&self.walked.locations[self.location].path);
        let is_input = self.part == Part::Input;
        let noun = if is_input { "parameter" } else { "output property" };
        let was_open = self.versions[0].meant_rest(objects[0]) != Formula::FALSE;
        let message = match (nodes, is_required[1]) {
            ([None, _], false) if is_input && was_open => {
                format!("the optional {noun} `{path}` was added where any key could be sent")
            }
            ([_, None], _) => format!("the {noun} `{path}` was removed"),
            ([None, _], true) => format!("the required {noun} `{path}` was added"),
            ([None, _], false) => format!("the optional {noun} `{path}` was added"),
            (_, true) => format!("the {noun} `{path}` is now required"),
            (_, false) => format!("the {noun} `{path}` is no longer required"),
        };
        let edit = self.edit(message, self.pointers(nodes), self.meant(objects), rules);
        edit.is_evident = nodes.contains(&None);
        // Even where the object still takes the key, a model is no longer told of it.
        edit.change.steers_model = is_input && nodes[1].is_none();
    }

    fn compare_other_keys(&mut self, objects: Both<NodeId>, selector: Selector) {
        let nodes = SIDES.map(|side| self.versions[side].rest(objects[side]));
        let meant = SIDES.map(|side| self.versions[side].meant_rest(objects[side]));
        let is_closed = |side: usize| {
            nodes[side]
                .map_or(meant[side] == Formula::FALSE, |id| self.versions[side].shape.is_never(id))
        };
        let takes = match (nodes, SIDES.map(is_closed)) {
            (_, [true, true]) => return,
            ([Some(old), Some(new)], [false, false]) => {
                return self.enter(objects, selector, [old, new]);
            }
            _ if meant[0] == meant[1] => return,
            (_, [false, true]) => "no longer has room for keys that it does not list",
            (_, [true, false]) => "now has room for keys that it does not list",
            ([_, Some(_)], _) => "now restricts the values of keys that it does not list",
            _ => "no longer restricts the values of keys that it does not list",
        };
        let message = format!("{} {takes}", self.subject());
        let pointers = SIDES.map(|side| {
            Some(self.keyword_pointer(side, objects[side], Keyword::AdditionalProperties))
        });
        let rules = self.member_rules(objects, &selector, nodes);
        self.edit(message, pointers, self.meant(objects), rules);
    }

    pub(super) fn compare_arrays(&mut self, arrays: Both<NodeId>) {
        let nodes = SIDES.map(|side| self.node(side, arrays[side]));
        let [Some((old, _)), Some((new, _))] = nodes.map(|node| node.kind.items()) else { return };
        let positions = old.len().max(new.len());
        for index in 0..=positions {
            let selector =
                if index < positions { Selector::Index(index) } else { Selector::From(index) };
            if let [Some(old), Some(new)] = nodes.map(|node| node.item(index)) {
                self.enter(arrays, selector, [old, new]);
            }
        }
    }
}
