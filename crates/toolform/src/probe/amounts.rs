//! The samples for limits, and the search for the most that a server takes.

use serde_json::{Map, Value, json};

use super::sample::{Frame, Sample, integer, list, optional, string, with, word};
use super::subject::{Bound, NamePart, Subject};
use crate::json;
use crate::target::Limit;

/// A limit is tried only if a sample that is just past it is no larger than this.
const CHEAP_BYTES: usize = 16 << 10;
/// And only if it is no higher, which bounds the work of building that sample.
const HIGHEST: usize = 4096;
const DEEPEST: usize = 40;
/// How many properties or unions go into one tool, so that no limit on one tool is met.
const PER_TOOL: usize = 8;

pub(super) fn is_cheap(frame: Frame<'_>, subject: &Subject, bound: Bound) -> bool {
    let bytes = |sample: Sample| {
        let schemas = sample.others.iter().chain([&sample.schema]);
        schemas.map(json::text_length).sum::<usize>() + sample.description.len()
    };
    let nests = matches!(subject, Subject::Limit(Limit::Depth | Limit::Nesting));
    let highest = if nests { DEEPEST } else { HIGHEST };
    bound.allowance > 0
        && bound.value <= highest
        && sample(frame, subject, bound.value + 1).is_some_and(|it| bytes(it) <= CHEAP_BYTES)
}

/// A sample with `amount` of what is limited, which is at least 1.
pub(super) fn sample(frame: Frame<'_>, subject: &Subject, amount: usize) -> Option<Sample> {
    let limit = match subject {
        Subject::Limit(limit) => limit,
        Subject::Name(named, NamePart::Length) => {
            return Some(frame.named(*named, &"a".repeat(amount)));
        }
        _ => return None,
    };
    // In a list that stays empty, it costs the model no tokens.
    let unwritten = |schema| frame.parameter(list(schema), json!([]));
    let bounded = |schema, key| unwritten(with(schema, key, amount.into()));
    let names = |count| (0..count).map(|at| format!("a{at}"));
    let object = |count, schema: &Value| {
        frame.object(Map::from_iter(names(count).map(|name| (name, schema.clone()))).into())
    };
    let shares = || (0..amount).step_by(PER_TOOL).map(|done| PER_TOOL.min(amount - done));
    let beside = |others| Sample { others, ..frame.control() };
    Some(match limit {
        // The root is the first level.
        Limit::Depth => unwritten((1..amount).fold(integer(), |inner, _| object(1, &inner))),
        Limit::Nesting => unwritten((3..amount).fold(integer(), |inner, _| list(inner))),
        Limit::Properties | Limit::StrictProperties => match amount {
            1 => frame.control(),
            _ => unwritten(object(amount - 1, &string())),
        },
        Limit::EnumMembers => unwritten(with(string(), "enum", names(amount).collect())),
        Limit::Branches => {
            unwritten(json!({"anyOf": Vec::from_iter(names(amount).map(|name| word(&name)))}))
        }
        Limit::MinItems => bounded(list(integer()), "minItems"),
        Limit::MaxItems => bounded(list(integer()), "maxItems"),
        Limit::StringLength => bounded(string(), "maxLength"),
        Limit::RegexRepeat => {
            unwritten(with(string(), "pattern", format!("^a{{1,{amount}}}$").into()))
        }
        Limit::Tools | Limit::StrictTools => beside(vec![frame.control().schema; amount - 1]),
        Limit::OptionalParameters => {
            beside(shares().map(|count| optional(object(count, &integer()))).collect())
        }
        Limit::UnionParameters => {
            let union = json!({"anyOf": [integer(), string()]});
            beside(shares().map(|count| object(count, &union)).collect())
        }
        Limit::DescriptionCharacters => {
            let description = "A test. ".chars().cycle().take(amount).collect();
            Sample { description, ..frame.control() }
        }
        // These take a large request, or are met only together with another limit.
        Limit::Characters
        | Limit::Bytes
        | Limit::LongEnumMembers
        | Limit::LongEnumCharacters
        | Limit::MaxItemsSum => return None,
    })
}

/// Tries both sides of a bound, and bisects if the server's own lies elsewhere.
#[derive(Debug, Clone, Copy)]
pub(super) struct Search {
    bound: Bound,
    /// The most that was accepted, or 0.
    pub(super) accepted: usize,
    /// The least that was refused.
    pub(super) refused: Option<usize>,
}

impl Search {
    pub(super) fn new(bound: Bound) -> Self {
        Self { bound, accepted: 0, refused: None }
    }

    /// The most requests that a search takes.
    pub(super) fn longest(bound: Bound) -> usize {
        4 + bound.value.max(1).ilog2() as usize
    }

    /// The amount to try next.
    pub(super) fn next(&self) -> Option<usize> {
        let Bound { value, allowance, is_doubtful } = self.bound;
        match self.refused {
            None if self.accepted < allowance => Some(allowance),
            None if self.accepted <= value => Some(value + 1),
            // A doubtful bound stays whatever more is accepted.
            None => (!is_doubtful && self.accepted < 2 * value).then_some(2 * value),
            Some(refused) if refused == value + 1 => None,
            Some(refused) => (refused - self.accepted > 1).then(|| self.accepted.midpoint(refused)),
        }
    }
}
