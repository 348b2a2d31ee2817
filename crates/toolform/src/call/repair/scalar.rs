//! The other scalars that a refused one may stand for.

use bumpalo::Bump;

use super::RepairKind;
use super::bounds::{self, Bounds, NULL_WORD};
use crate::json::{Json, Number, Types};
use crate::schema::shape::{NodeId, Shape};
use crate::util::budget;

pub(super) struct Candidate<'a> {
    pub(super) value: Json<'a>,
    pub(super) kind: RepairKind,
    /// One that is out of bounds is never taken, but it still makes any other reading a guess.
    pub(super) is_within_bounds: bool,
}

/// What `value` may stand for at the place `id`. The validator has not judged them yet.
/// `held` is the JSON that it holds as a string.
pub(super) fn candidates<'a>(
    shape: &'a Shape,
    id: NodeId,
    value: &Json<'a>,
    held: Option<&Json<'a>>,
    bounds: Bounds,
    arena: &'a Bump,
) -> Vec<Candidate<'a>> {
    let types = shape[id].types;
    let mut found = Vec::new();
    let mut add =
        |value, kind, is_within_bounds| found.push(Candidate { value, kind, is_within_bounds });
    match *value {
        Json::Number(Number::Unsigned(_) | Number::Negative(_)) if types.meets(Types::STRING) => {
            let digits = Json::String(arena.alloc_str(&value.excerpt()));
            add(digits, RepairKind::IntegerForString, !types.meets(Types::INTEGER));
        }
        Json::String(text) => {
            let leaves = shape.leaves(id);
            let lower = text.to_lowercase();
            for member in bounds::listed_strings(shape, &leaves) {
                if budget::spend(4 * member.len()) && member.to_lowercase() == lower {
                    let may_matter = [text, member].into_iter().any(bounds::case_may_matter);
                    add(Json::String(member), RepairKind::EnumCase, !may_matter);
                }
            }
            let is_no_string = !bounds::takes_text(shape, &leaves);
            if text == NULL_WORD {
                add(Json::Null, RepairKind::QuotedNull, is_no_string && bounds.reads_null);
            } else if let Ok(flag) = lower.parse::<bool>() {
                add(Json::from(flag), RepairKind::QuotedBoolean, is_no_string);
            } else if types.meets(Types::NUMBER)
                && let Some(&Json::Number(number)) = held
            {
                let is_plain = !number.is_whole()
                    || bounds::is_plain_whole(text.trim(), types.meets(Types::FRACTION));
                add(Json::Number(number), RepairKind::QuotedNumber, is_no_string && is_plain);
            }
        }
        _ => {}
    }
    found
}
