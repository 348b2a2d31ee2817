//! From the wire's shape to the author's. Whatever needs no change is shared, not copied.

mod record;
mod undeclared;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::{Branch, Codec, CodecId, Transform};
use crate::call::repair::bounds::{Bounds, NULL_WORD};
use crate::call::repair::{Repair, RepairKind};
use crate::json::{self, Json, ParseErrorKind, Parsed, Trail, Types};
use crate::schema::{Problem, ProblemKind};
use crate::util::budget;

/// Looking through this many branches for a type costs too little to be charged.
const FEW_BRANCHES: usize = 16;

/// What to do with a value that is not as it was declared.
pub(crate) enum Leniency<'r> {
    /// Pass it on for the validator to judge.
    Exact,
    /// The same, but first mend the slips that only the codec can see, and say so.
    Mending(&'r mut Vec<Repair>, Bounds),
    /// Leave it out: the text is unfinished, and more may come.
    Partial {
        /// The address of the string in which the text broke off, if it did.
        unfinished: Option<usize>,
    },
}

type Unwrapped<'a> = Result<Json<'a>, Box<Problem>>;

struct Decoder<'a, 'r> {
    codec: &'a Codec,
    arena: &'a Bump,
    leniency: Leniency<'r>,
    has_whole_float: bool,
}

impl Codec {
    /// Fails only where the encoding itself is misused. The problem's path is in the wire's shape.
    #[inline]
    pub(crate) fn decode<'a>(
        &'a self,
        wire: Parsed<'a>,
        arena: &'a Bump,
        leniency: Leniency<'_>,
    ) -> Result<Parsed<'a>, Box<Problem>> {
        let mut decoder =
            Decoder { codec: self, arena, leniency, has_whole_float: wire.has_whole_float };
        let value = decoder.value(self.root, wire.value, &Trail::Root)?;
        Ok(Parsed { value, has_whole_float: decoder.has_whole_float })
    }
}

/// The branch that a wire value was written for, and whether that is certain.
#[inline]
pub(super) fn choose<'b>(branches: &'b [Branch], value: &Json<'_>) -> Option<(&'b Branch, bool)> {
    if branches.len() > FEW_BRANCHES && !budget::spend(branches.len()) {
        return branches.first().map(|first| (first, true));
    }
    let kind = Types::of(value);
    let mut candidates = branches.iter().filter(|branch| branch.footprint.types().meets(kind));
    let all = candidates.clone();
    let first = candidates.next()?;
    if candidates.next().is_none() || !budget::spend(8 * branches.len()) {
        return Some((first, true));
    }
    if let Some(exact) = all.clone().find(|branch| branch.footprint.fits(value)) {
        return Some((exact, true));
    }
    let best = all.clone().map(|branch| branch.footprint.resemblance(value)).max()?;
    let mut nearest = all.filter(|branch| branch.footprint.resemblance(value) == best);
    Some((nearest.next()?, nearest.next().is_none()))
}

fn missing(trail: &Trail<'_>, expected: &str) -> Box<Problem> {
    Box::new(Problem::new(ProblemKind::Missing, trail.path(), expected, None))
}

impl<'a> Decoder<'a, '_> {
    #[inline]
    fn value(&mut self, id: CodecId, value: Json<'a>, trail: &Trail<'_>) -> Unwrapped<'a> {
        if self.codec.skips(id) { Ok(value) } else { self.transform(id, value, trail) }
    }

    fn is_partial(&self) -> bool {
        matches!(self.leniency, Leniency::Partial { .. })
    }

    fn is_mending(&self) -> bool {
        matches!(self.leniency, Leniency::Mending(..))
    }

    fn reads_null(&self) -> bool {
        matches!(self.leniency, Leniency::Mending(_, bounds) if bounds.reads_null)
    }

    /// Reports a repair, if repairs may be made.
    fn mends(&mut self, kind: RepairKind, trail: &Trail<'_>) -> bool {
        let Leniency::Mending(repairs, _) = &mut self.leniency else { return false };
        repairs.push(Repair::at(kind, trail));
        true
    }

    /// A string that broke off at "red" may still become "red_wine", so it is not mapped yet.
    fn is_unfinished(&self, value: &Json<'_>) -> bool {
        let Leniency::Partial { unfinished } = self.leniency else { return false };
        matches!(value, Json::String(text) if unfinished == Some(text.as_ptr().addr()))
    }

    /// In unfinished text, a part that cannot be read yet is left out.
    #[inline]
    fn tolerate<T>(&self, outcome: Result<T, Box<Problem>>) -> Result<Option<T>, Box<Problem>> {
        match outcome {
            Err(_) if self.is_partial() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn transform(&mut self, id: CodecId, value: Json<'a>, trail: &Trail<'_>) -> Unwrapped<'a> {
        match (&self.codec[id], value) {
            (Transform::Definition(definition), _) => {
                self.value(self.codec.definitions[*definition], value, trail)
            }
            (Transform::Union(branches), _) => match choose(branches, &value) {
                Some((branch, is_certain)) if is_certain || !self.is_partial() => {
                    self.value(branch.codec, value, trail)
                }
                _ => self.undeclared(id, value, trail),
            },
            (Transform::Members(members), _) => match members.wire.position(&value) {
                Some(at) if !self.is_unfinished(&value) => {
                    Json::borrow(&members.own[at], self.arena).or(Ok(value))
                }
                _ => self.undeclared(id, value, trail),
            },
            (Transform::Text(types), Json::String(text)) => self.text(text, *types, trail),
            (Transform::Array { positions, rest }, Json::Array(items)) => {
                let mut decoded = ArenaVec::with_capacity_in(items.len(), self.arena);
                for (index, item) in items.iter().enumerate() {
                    let codec = *positions.get(index).unwrap_or(rest);
                    let item = self.value(codec, *item, &trail.index(index));
                    let Some(item) = self.tolerate(item)? else { break };
                    decoded.push(item);
                }
                Ok(Json::Array(decoded.into_bump_slice()))
            }
            (Transform::Object(record), Json::Object(object)) => {
                self.record(record, object, trail).map(Json::Object)
            }
            (Transform::Tuple { record, positions }, Json::Object(object)) => {
                self.tuple(record, *positions, object, trail)
            }
            (Transform::Entries(values), Json::Array(entries)) => {
                self.entries(*values, entries, trail)
            }
            (Transform::Wrapper { key, inner }, Json::Object(object)) => match object.members() {
                [(only, member)] if only == key => self.value(*inner, *member, &trail.key(key)),
                _ => self.undeclared(id, value, trail),
            },
            _ => self.undeclared(id, value, trail),
        }
    }

    fn text(&mut self, text: &'a str, types: Types, trail: &Trail<'_>) -> Unwrapped<'a> {
        // The repair of values knows whether this may stand for "absent".
        if text == NULL_WORD && !types.meets(Types::STRING | Types::NULL) && self.reads_null() {
            return Ok(Json::String(text));
        }
        let text = if self.is_partial() { json::close_partial(text, self.arena).0 } else { text };
        let parsed = json::parse(text, self.arena).map_err(|error| {
            let reason = match error.kind {
                _ if text.is_empty() => "it is empty",
                ParseErrorKind::CutOff => "it is cut off",
                _ => &error.message,
            };
            let mut problem = Problem::refusal(trail, "JSON text", &Json::String(text));
            problem.found = format!("{} ({reason})", problem.found);
            problem
        })?;
        if !types.meets(Types::of(&parsed.value)) {
            let expected = format!("JSON text of {}", types.phrase());
            return Err(Problem::refusal(trail, &expected, &Json::String(text)));
        }
        self.has_whole_float |= parsed.has_whole_float;
        Ok(parsed.value)
    }
}
