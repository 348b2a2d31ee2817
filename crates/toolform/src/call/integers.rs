//! `5.0` is a valid integer, but most languages would not read it as one. This writes it as `5`.

use bumpalo::Bump;

use crate::json::{EXACT_IN_A_DOUBLE, Json, Number, Trail, Types};
use crate::schema::Schema;
use crate::shape::{Kind, Node, NodeId};
use crate::validate::Problem;

/// `None` where the value stays as it is.
type Settled<'a> = Result<Option<Json<'a>>, Box<Problem>>;

struct Settler<'a> {
    schema: &'a Schema,
    arena: &'a Bump,
}

/// A valid `value`, with each whole float that stands where an integer belongs made an integer.
pub(super) fn settle<'a>(
    schema: &'a Schema,
    value: Json<'a>,
    arena: &'a Bump,
) -> Result<Json<'a>, Box<Problem>> {
    let settled =
        Settler { schema, arena }.value(schema.shape().root_id(), &value, &Trail::Root)?;
    Ok(settled.unwrap_or(value))
}

fn is_whole_float(value: &Json<'_>) -> bool {
    matches!(value, Json::Number(number @ Number::Float(_)) if number.is_whole())
        || is_rounded(value)
}

fn is_rounded(value: &Json<'_>) -> bool {
    matches!(value, Json::Number(Number::Rounded(_)))
}

fn holds_whole_float(value: &Json<'_>) -> bool {
    is_whole_float(value) || value.children().any(holds_whole_float)
}

#[inline]
fn may_change(value: &Json<'_>) -> bool {
    matches!(value, Json::Array(_) | Json::Object(_)) || is_whole_float(value)
}

impl<'a> Settler<'a> {
    fn value(&self, id: NodeId, value: &Json<'a>, trail: &Trail<'_>) -> Settled<'a> {
        let node = self.schema.shape().resolve(id);
        match (&node.kind, value) {
            (Kind::Union { .. }, _) if holds_whole_float(value) => self.union(id, value, trail),
            // The validator compared its double with the members.
            (Kind::Enum { .. }, _) if is_rounded(value) => {
                Err(Problem::refusal(trail, "a member of the enum", value))
            }
            (Kind::Enum { members }, _) if holds_whole_float(value) => {
                let member = members.iter().find(|member| value.equals(member));
                Ok(member.and_then(|member| Json::borrow(member, self.arena).ok()))
            }
            (Kind::Scalar { .. }, &Json::Number(Number::Float(number)))
                if node.types == Types::INTEGER =>
            {
                if number.abs() >= EXACT_IN_A_DOUBLE as f64 {
                    return Err(Problem::refusal(
                        trail,
                        "an integer of at most 64 bits, in plain digits",
                        value,
                    ));
                }
                Ok(Some(Json::Number(Number::from_signed(number as i64))))
            }
            _ => self.container(node, value, trail),
        }
    }

    /// The first branch that fits decides. A number too large for it may still suit a later one.
    fn union(&self, id: NodeId, value: &Json<'a>, trail: &Trail<'_>) -> Settled<'a> {
        let shape = self.schema.shape();
        let mut leaves = shape.leaves(id);
        leaves.retain(|leaf| shape[*leaf].types.meets(Types::of(value)));
        let fitting =
            leaves.iter().filter(|leaf| leaves.len() == 1 || self.schema.admits(**leaf, value));
        let mut outcomes = fitting.map(|leaf| self.value(*leaf, value, trail));
        match outcomes.next() {
            Some(Err(problem)) if is_whole_float(value) => {
                outcomes.find(Result::is_ok).unwrap_or(Err(problem))
            }
            first => first.unwrap_or(Ok(None)),
        }
    }

    fn container(&self, node: &Node, value: &Json<'a>, trail: &Trail<'_>) -> Settled<'a> {
        match value {
            Json::Array(items) => {
                let mut changed = None;
                for (index, item) in items.iter().enumerate().filter(|(_, item)| may_change(item)) {
                    let Some(id) = node.item(index) else { break };
                    if let Some(item) = self.value(id, item, &trail.index(index))? {
                        changed.get_or_insert_with(|| items.to_vec())[index] = item;
                    }
                }
                Ok(changed.map(|items| Json::array(&items, self.arena)))
            }
            Json::Object(object) => {
                let (members, mut changed) = (object.members(), None);
                for (at, (key, member)) in
                    members.iter().enumerate().filter(|(_, (_, member))| may_change(member))
                {
                    let Some(id) = node.member(key, at) else { continue };
                    if let Some(member) = self.value(id, member, &trail.key(key))? {
                        changed.get_or_insert_with(|| members.to_vec())[at].1 = member;
                    }
                }
                Ok(changed.map(|members| Json::object(&members, self.arena)))
            }
            _ => Ok(None),
        }
    }
}
