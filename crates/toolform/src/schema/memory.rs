//! Estimates of the memory that a schema takes once it is read.

use super::shape::{Kind, Node};
use super::{Document, Operand, Pattern, Schema, Subschema};
use crate::json;

/// What the validator adds for one subschema.
const VALIDATOR: usize = 700;

/// The most that a schema's patterns may take if they are compiled with it.
const AUTOMATA_BYTES: usize = 32 << 20;

/// The bytes that a node copies of a subschema.
#[derive(Debug, Clone, Copy)]
pub(super) struct Copied {
    pub(super) whole: usize,
    /// Without its annotations.
    pub(super) rules: usize,
}

impl Subschema {
    /// All that it holds itself.
    pub(super) fn memory(&self) -> usize {
        self.overhead() + self.copied_memory().whole
    }

    /// What a validator copies of it, and makes of its patterns.
    pub(super) fn rules_memory(&self) -> usize {
        self.copied_memory().rules
            + self.all_patterns().map(Pattern::automaton_memory).sum::<usize>()
    }

    /// Those on values and those on keys.
    fn all_patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.keywords.values().flat_map(|operand| {
            let (on_value, on_keys) = match operand {
                Operand::Pattern(pattern) => (Some(pattern), &[][..]),
                Operand::Patterned(patterns) => (None, &patterns[..]),
                _ => (None, &[][..]),
            };
            on_value.into_iter().chain(on_keys.iter().map(|(pattern, _)| pattern))
        })
    }

    fn overhead(&self) -> usize {
        size_of::<Self>() + 100 * self.keywords.len()
    }

    pub(super) fn copied_memory(&self) -> Copied {
        let mut copied = Copied { whole: self.pointer.len(), rules: self.pointer.len() };
        for (key, operand) in self.keywords.iter() {
            let bytes = key.name().len()
                + match operand {
                    Operand::Data(value) => json::memory(value),
                    Operand::Pattern(pattern) => pattern.as_str().len(),
                    Operand::Named(named) => named.keys().map(|name| 48 + name.len()).sum(),
                    Operand::Patterned(patterns) => 16 * patterns.len(),
                    Operand::Reference(_) | Operand::One(_) | Operand::List(_) => 0,
                };
            copied.whole += bytes;
            copied.rules += if key.keyword.is_annotation() { 0 } else { bytes };
        }
        copied
    }
}

impl Document {
    /// Whether its patterns are too large to be compiled before a value needs them.
    pub(super) fn has_huge_automata(&self) -> bool {
        self.automata_memory() > AUTOMATA_BYTES
    }

    fn automata_memory(&self) -> usize {
        self.patterns().map(Pattern::automaton_memory).sum()
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.subschemas.iter().flat_map(Subschema::all_patterns)
    }
}

impl Node {
    fn memory(&self) -> usize {
        let kind = match &self.kind {
            Kind::Enum { members } => members.iter().map(json::memory).sum(),
            Kind::Object { properties, .. } => properties.iter().map(|it| 48 + it.name.len()).sum(),
            _ => 0,
        };
        size_of::<Self>()
            + kind
            + self.pointer.len()
            + self.description.as_ref().map_or(0, String::len)
            + json::memory_of_members(&self.annotations)
            + self.constraints.iter().map(|it| json::memory(&it.value)).sum::<usize>()
            + self.conditions.iter().map(|it| 64 + it.pointer.len()).sum::<usize>()
            + 16 * self.origin.parts.len()
    }
}

impl Schema {
    /// About how many bytes it takes, with its validator and its shape.
    pub(crate) fn memory(&self) -> usize {
        let document = self.document();
        let compiled = |subschema: &Subschema| {
            let Copied { whole, rules } = subschema.copied_memory();
            VALIDATOR + subschema.overhead() + whole + rules
        };
        document.subschemas.iter().map(compiled).sum::<usize>()
            + document.patterns().map(Pattern::memory).sum::<usize>()
            + document.automata_memory().min(AUTOMATA_BYTES)
            + self.shape().nodes().iter().map(Node::memory).sum::<usize>()
    }
}
