//! Compares descriptions, defaults and whatever else a model reads and no validator does.

use serde_json::Value;

use super::{Both, Branch, Edit, SIDES, Walk};
use crate::diff::Change;
use crate::diff::formula::Formula;
use crate::diff::words::change_of;
use crate::json::{self, Types, key_pointer};
use crate::schema::shape::Node;
use crate::util::{HashSet, IndexMap};

/// These are for the schema's readers and writers, and change with its spelling.
const UNSEEN: [&str; 3] = ["$comment", "discriminator", "propertyOrdering"];

const DESCRIPTION: &str = "description";

/// An annotation's value, and the node that has it.
type Annotation<'w> = Option<(Value, &'w Node)>;

impl<'w> Walk<'w> {
    /// A branch has the annotations of the unions and references that lead to it too, so it does
    /// not matter which of them the author put one on.
    pub(super) fn compare_annotations(&mut self, pairs: &[Both<&Branch>]) {
        let is_null =
            |walk: &Self, pair: &Both<&Branch>| walk.types(0, pair[0].leaf()) == Types::NULL;
        for pair in pairs {
            if pairs.len() > 1 && is_null(self, pair) {
                continue;
            }
            let nodes = SIDES
                .map(|side| Vec::from_iter(pair[side].0.iter().map(|id| self.node(side, *id))));
            let size = nodes.iter().flatten().map(|node| {
                json::memory_of_members(&node.annotations)
                    + node.description.as_ref().map_or(0, String::len)
            });
            if !self.spend(size.sum::<usize>() / 4096) {
                return;
            }
            let mut annotations = IndexMap::from_iter([(DESCRIPTION, descriptions(&nodes))]);
            for side in SIDES {
                for node in &nodes[side] {
                    for (key, value) in
                        node.annotations.iter().filter(|it| !UNSEEN.contains(&&**it.0))
                    {
                        annotations.entry(key).or_default()[side]
                            .get_or_insert_with(|| (value.clone(), *node));
                    }
                }
            }
            for (key, both) in annotations {
                self.compare_annotation(key, both);
            }
        }
    }

    fn compare_annotation(&mut self, key: &str, both: Both<Annotation<'_>>) {
        let values = both.each_ref().map(|it| it.as_ref().map(|(value, _)| value));
        match values {
            [None, None] => return,
            [Some(old), Some(new)] if json::equal(old, new) => return,
            _ => {}
        }
        let pointers =
            both.each_ref().map(|it| it.as_ref().map(|(_, node)| key_pointer(&node.pointer, key)));
        if self.told.insert(pointers.clone()) {
            let change =
                Change::steering(self.part, change_of(&self.subject(), key, values)).at(pointers);
            let only_in = [Formula::FALSE; 2];
            self.walked.edits.push(Edit { change, spot: self.spot, only_in, is_evident: true });
        }
    }
}

/// What each version's descriptions say that the other's do not.
fn descriptions<'w>(nodes: &Both<Vec<&'w Node>>) -> Both<Annotation<'w>> {
    let described = |side: usize| {
        nodes[side].iter().filter_map(|node| {
            Some((node.description.as_deref().filter(|it| !it.is_empty())?, *node))
        })
    };
    let lines =
        SIDES.map(|side| Vec::from_iter(described(side).flat_map(|(text, _)| text.lines())));
    // Merging a reference with what stands beside it joins their descriptions.
    if lines[0] == lines[1] {
        return [None, None];
    }
    SIDES.map(|side| {
        let shared = HashSet::from_iter(described(1 - side).map(|(text, _)| text));
        described(side)
            .find(|(text, _)| !shared.contains(text))
            .map(|(text, node)| (text.into(), node))
    })
}
