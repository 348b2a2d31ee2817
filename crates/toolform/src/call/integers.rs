//! `5.0` is a valid integer, but most languages would not read it as one. This writes it as `5`.

use bumpalo::Bump;

use crate::json::{EXACT_IN_A_DOUBLE, Json, Number, Trail, Types};
use crate::schema::shape::{Kind, Node, NodeId};
use crate::schema::{Follow, Problem, Replacement, Schema, Subschema};
use crate::util::budget;

struct Normalization<'a> {
    schema: &'a Schema,
    arena: &'a Bump,
}

/// A valid `value`, with each whole float that stands where an integer belongs made an integer.
pub(super) fn normalize<'a>(
    schema: &'a Schema,
    value: Json<'a>,
    arena: &'a Bump,
) -> Result<Json<'a>, Box<Problem>> {
    if !value.holds(&is_whole_float) {
        return Ok(value);
    }
    let shape = schema.shape();
    let normalized =
        Normalization { schema, arena }.value(shape.root_id(), &value, &Trail::Root)?;
    let mut value = normalized.unwrap_or(value);
    if shape.has_side_rules {
        let visit = |applied: &[&'a Subschema], value: &Json<'a>, trail: &Trail<'_>| {
            by_subschemas(applied, value, trail, arena)
        };
        let normalized =
            schema.visit_numbers(&value, Follow::Binding, &is_whole_float, &visit, arena);
        value = normalized?.unwrap_or(value);
    }
    // The caller gets doubles, so it is those that must be valid.
    if schema.check_as_doubles(&value, arena).is_err() {
        let expected = "no fraction so fine that it would be rounded to an integer";
        return Err(Problem::refusal(&Trail::Root, expected, &value));
    }
    Ok(value)
}

#[inline]
fn is_whole_float(number: Number) -> bool {
    number.is_rounded() || (matches!(number, Number::Float(_)) && number.is_whole())
}

/// Looks two levels down, so that a table's rows need no walk along the schema.
#[inline]
fn may_change(value: &Json<'_>) -> bool {
    may_change_within(value, 2)
}

#[inline(always)]
fn may_change_within(value: &Json<'_>, levels: u8) -> bool {
    match value {
        Json::Number(number) => is_whole_float(*number),
        Json::Array(_) | Json::Object(_) => levels == 0 || may_change_below(value, levels - 1),
        _ => false,
    }
}

fn may_change_below(container: &Json<'_>, levels: u8) -> bool {
    match container {
        Json::Object(object) => {
            object.members().iter().any(|(_, it)| may_change_within(it, levels))
        }
        Json::Array(items) => items.iter().any(|item| may_change_within(item, levels)),
        _ => false,
    }
}

fn integer<'a>(number: f64, value: &Json<'_>, trail: &Trail<'_>) -> Replacement<'a> {
    if number.abs() >= EXACT_IN_A_DOUBLE as f64 {
        let expected = "an integer of at most 64 bits, in plain digits";
        return Err(Problem::refusal(trail, expected, value));
    }
    Ok(Some(Json::Number(Number::from_signed(number as i64))))
}

/// Normalizes what the shape knows nothing of, such as an integer that `then` asks for.
fn by_subschemas<'a>(
    applied: &[&'a Subschema],
    value: &Json<'a>,
    trail: &Trail<'_>,
    arena: &'a Bump,
) -> Replacement<'a> {
    if let Json::Number(Number::Float(number)) = *value
        && applied.iter().any(|subschema| subschema.types() & Types::NUMBER == Types::INTEGER)
    {
        return integer(number, value, trail);
    }
    let mut members =
        applied.iter().find_map(|subschema| subschema.members()).into_iter().flatten();
    match members.find(|member| !budget::spend(1) || value.equals(member)) {
        // The validator compared its double with the members.
        Some(_) if value.holds(&Number::is_rounded) => {
            Err(Problem::refusal(trail, "a member of the enum", value))
        }
        member => Ok(member.and_then(|member| Json::borrow(member, arena).ok())),
    }
}

impl<'a> Normalization<'a> {
    fn value(&self, id: NodeId, value: &Json<'a>, trail: &Trail<'_>) -> Replacement<'a> {
        let node = self.schema.shape().resolve(id);
        match (&node.kind, value) {
            _ if !budget::spend(1) => Ok(None),
            (Kind::Union { .. }, _) if value.holds(&is_whole_float) => self.union(id, value, trail),
            // The validator compared its double with the members.
            (Kind::Enum { .. }, _) if value.holds(&Number::is_rounded) => {
                Err(Problem::refusal(trail, "a member of the enum", value))
            }
            (Kind::Enum { .. }, _) if value.holds(&is_whole_float) => {
                let member = node.member_equal_to(value);
                Ok(member.and_then(|member| Json::borrow(member, self.arena).ok()))
            }
            (Kind::Scalar { .. }, &Json::Number(Number::Float(number)))
                if node.types == Types::INTEGER =>
            {
                integer(number, value, trail)
            }
            _ => self.container(node, value, trail),
        }
    }

    /// The first branch that fits decides. A number too large for it may still suit a later one.
    fn union(&self, id: NodeId, value: &Json<'a>, trail: &Trail<'_>) -> Replacement<'a> {
        let shape = self.schema.shape();
        let mut leaves = shape.leaves(id);
        budget::spend(8 * leaves.len());
        leaves.retain(|leaf| shape[*leaf].types.meets(Types::of(value)));
        let fitting =
            leaves.iter().filter(|leaf| leaves.len() == 1 || self.schema.admits(**leaf, value));
        let mut outcomes = fitting.map(|leaf| self.value(*leaf, value, trail));
        match outcomes.next() {
            Some(Err(problem)) if matches!(value, Json::Number(_)) => {
                outcomes.find(Result::is_ok).unwrap_or(Err(problem))
            }
            first => first.unwrap_or(Ok(None)),
        }
    }

    fn container(&self, node: &Node, value: &Json<'a>, trail: &Trail<'_>) -> Replacement<'a> {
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
