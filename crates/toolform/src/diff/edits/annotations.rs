//! Compares descriptions, defaults and whatever else a model reads and no validator does.

use serde_json::Value;

use super::{Both, Branch, Edit, SIDES, Walk};
use crate::diff::Change;
use crate::diff::formula::Formula;
use crate::diff::words::change_of;
use crate::json::{self, Types, key_pointer};
use crate::schema::shape::Node;
use crate::schema::{Keyword, Operand};
use crate::util::{HashSet, IndexMap};

/// These are for the schema's readers and writers, and change with its spelling.
const UNSEEN: [&str; 3] = ["$comment", DISCRIMINATOR, "propertyOrdering"];

const DISCRIMINATOR: &str = "discriminator";
const DESCRIPTION: &str = "description";

/// An annotation's value, and a pointer to the subschema that has it.
type Annotation<'w> = Option<(Value, &'w str)>;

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
            let described = nodes.each_ref().map(|nodes| {
                let described =
                    |node: &&'w Node| Some((node.description.as_deref()?, &*node.pointer));
                nodes.iter().filter_map(described).collect()
            });
            let mut annotations = IndexMap::from_iter([(DESCRIPTION, descriptions(&described))]);
            for side in SIDES {
                for node in &nodes[side] {
                    for (key, value) in
                        node.annotations.iter().filter(|it| !UNSEEN.contains(&&**it.0))
                    {
                        annotations.entry(key).or_default()[side]
                            .get_or_insert_with(|| (value.clone(), &node.pointer));
                    }
                }
            }
            annotations.insert(DISCRIMINATOR, lost_tags(&nodes));
            for (key, both) in annotations {
                self.compare_annotation(key, both);
            }
        }
    }

    /// The descriptions inside conditions such as `then`, which have no nodes.
    pub(super) fn compare_described_conditions(&mut self, pair: Both<&Branch>) {
        let described = SIDES.map(|side| {
            let document = self.versions[side].schema.document();
            let conditions = pair[side].0.iter().flat_map(|id| &self.node(side, *id).conditions);
            let operands = conditions.flat_map(|condition| {
                condition.keywords.iter().filter_map(|it| document[condition.source].get(*it))
            });
            let (mut pending, mut described) =
                (Vec::from_iter(operands.flat_map(Operand::children)), Vec::new());
            while let Some(own) = pending.pop().filter(|_| self.spend(1)).map(|id| &document[id]) {
                described.extend(own.text(Keyword::Description).map(|text| (text, &*own.pointer)));
                pending.extend(own.each().flat_map(|(_, operand)| operand.children()));
            }
            described.sort_unstable();
            described
        });
        self.compare_annotation(DESCRIPTION, descriptions(&described));
    }

    fn compare_annotation(&mut self, key: &str, both: Both<Annotation<'_>>) {
        let values = both.each_ref().map(|it| it.as_ref().map(|(value, _)| value));
        match values {
            [None, None] => return,
            [Some(old), Some(new)] if json::equal(old, new) => return,
            _ => {}
        }
        let pointers =
            both.each_ref().map(|it| it.as_ref().map(|(_, holder)| key_pointer(holder, key)));
        if self.told.insert(pointers.clone()) {
            let change = Change::model_visible(self.part, change_of(&self.subject(), key, values))
                .at(pointers);
            let only_in = [Formula::FALSE; 2];
            self.walked.edits.push(Edit {
                change,
                location: self.location,
                only_in,
                is_evident: true,
            });
        }
    }
}

/// The tags in each version's `discriminator`, if a model is no longer told of one of the old.
fn lost_tags<'w>(nodes: &Both<Vec<&'w Node>>) -> Both<Annotation<'w>> {
    let mapping = |node: &&'w Node| {
        Some((node.annotations.get(DISCRIMINATOR)?.get("mapping")?.as_object()?, &*node.pointer))
    };
    match nodes.each_ref().map(|nodes| nodes.iter().find_map(mapping)) {
        [Some(old), Some(new)] if old.0.keys().any(|tag| !new.0.contains_key(tag)) => {
            [old, new].map(|(tags, holder)| Some((tags.keys().cloned().collect(), holder)))
        }
        _ => [None, None],
    }
}

/// What each version's descriptions, given with their holders, say that the other's do not.
fn descriptions<'w>(described: &Both<Vec<(&'w str, &'w str)>>) -> Both<Annotation<'w>> {
    let lines = |side: usize| described[side].iter().flat_map(|(text, _)| text.lines());
    // Merging a reference with what stands beside it joins their descriptions.
    if lines(0).eq(lines(1)) {
        return [None, None];
    }
    SIDES.map(|side| {
        let shared =
            HashSet::from_iter(described[1 - side].iter().map(|(text, _)| *text).chain([""]));
        let own = described[side].iter().find(|(text, _)| !shared.contains(text));
        own.map(|(text, holder)| ((*text).into(), *holder))
    })
}
