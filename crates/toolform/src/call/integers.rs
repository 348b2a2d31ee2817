//! `5.0` is a valid integer, but most languages would not read it as one. This writes it as `5`.

use bumpalo::Bump;

use crate::json::{EXACT_IN_A_DOUBLE, Json, Number, Trail, Types};
use crate::schema::Schema;
use crate::shape::{Kind, NodeId};
use crate::validate::{Complaint, Problem};

type Settled<'a> = Result<Json<'a>, Box<Problem>>;

/// A valid `value`, with each whole float that stands where an integer belongs made an integer.
pub(super) fn settle<'a>(schema: &'a Schema, value: Json<'a>, arena: &'a Bump) -> Settled<'a> {
    at(schema, schema.shape().root_id(), &value, &Trail::Root, arena)
}

fn has_whole_float(value: &Json<'_>) -> bool {
    matches!(value, Json::Number(number @ Number::Float(_)) if number.is_whole())
        || value.children().any(has_whole_float)
}

fn at<'a>(
    schema: &'a Schema,
    id: NodeId,
    value: &Json<'a>,
    trail: &Trail<'_>,
    arena: &'a Bump,
) -> Settled<'a> {
    if !has_whole_float(value) {
        return Ok(*value);
    }
    let shape = schema.shape();
    let node = shape.resolve(id);
    let below = |id: Option<NodeId>, child: &Json<'a>, trail: &Trail<'_>| {
        id.map_or(Ok(*child), |id| at(schema, id, child, trail, arena))
    };
    match (&node.kind, value) {
        (Kind::Union { .. }, _) => {
            let mut leaves = shape.leaves(id);
            leaves.retain(|leaf| shape[*leaf].types.meets(Types::of(value)));
            let fitting =
                leaves.iter().filter(|leaf| leaves.len() == 1 || schema.admits(**leaf, value));
            let mut outcomes = fitting.map(|leaf| at(schema, *leaf, value, trail, arena));
            match outcomes.next() {
                Some(Err(problem)) if matches!(value, Json::Number(_)) => {
                    outcomes.find(Result::is_ok).unwrap_or(Err(problem))
                }
                first => first.unwrap_or(Ok(*value)),
            }
        }
        (Kind::Enum { members }, _) => {
            let member = members.iter().find(|member| value.equals(member));
            Ok(member.and_then(|member| Json::borrow(member, arena).ok()).unwrap_or(*value))
        }
        (_, Json::Number(Number::Float(number))) if node.types == Types::INTEGER => {
            match number.abs() <= EXACT_IN_A_DOUBLE as f64 {
                true => Ok(Json::Number(Number::from_signed(*number as i64))),
                false => Err(Box::new(Problem::new(
                    Complaint::Constraint,
                    trail.path(),
                    "an integer of at most 64 bits, in plain digits",
                    Some(value),
                ))),
            }
        }
        (_, Json::Array(items)) => {
            let items = items
                .iter()
                .enumerate()
                .map(|(index, item)| below(node.item(index), item, &trail.index(index)));
            Ok(Json::array(&items.collect::<Result<Vec<_>, _>>()?, arena))
        }
        (_, Json::Object(object)) => {
            let members = object.members().iter().enumerate();
            let members = members.map(|(at, (key, member))| {
                Ok((*key, below(node.member(key, at), member, &trail.key(key))?))
            });
            Ok(Json::object(&members.collect::<Result<Vec<_>, Box<Problem>>>()?, arena))
        }
        _ => Ok(*value),
    }
}
