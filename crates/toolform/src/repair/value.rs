//! Repairs to a decoded value. The shape proposes readings, and the validator picks among them.

use std::collections::HashMap;
use std::rc::Rc;

use bumpalo::Bump;

use super::{Repair, RepairKind};
use crate::budget;
use crate::json::{self, Json, Member, Number, Object, Trail, Types};
use crate::schema::Schema;
use crate::shape::{Kind, Listing, Node, NodeId, Scalar, Shape};

/// A value with all the repairs that could be made. It may still be invalid elsewhere.
#[derive(Clone)]
pub(crate) struct Reading<'a> {
    pub(crate) value: Json<'a>,
    pub(crate) repairs: Vec<Repair>,
}

struct Mender<'a> {
    schema: &'a Schema,
    shape: &'a Shape,
    arena: &'a Bump,
    /// The branches of a recursive union would otherwise each mend the same inner value again.
    known: HashMap<(NodeId, usize), Option<Rc<Reading<'a>>>>,
    /// Containers entered, and strings opened, to get to the current value.
    depth: usize,
}

/// Mends a value that the schema refuses.
pub(crate) fn mend<'a>(
    schema: &'a Schema,
    value: Json<'a>,
    arena: &'a Bump,
) -> Option<Reading<'a>> {
    let shape = schema.shape();
    let mut mender = Mender { schema, shape, arena, known: HashMap::new(), depth: 0 };
    let reading = mender.mend(shape.root_id(), arena.alloc(value), &Trail::Root, true)?;
    drop(mender);
    Some(Rc::unwrap_or_clone(reading))
}

impl<'a> Reading<'a> {
    fn new(value: Json<'a>, kind: RepairKind, trail: &Trail<'_>) -> Self {
        Self { value, repairs: vec![Repair::new(kind, trail.path())] }
    }
}

impl<'a> Mender<'a> {
    /// The one reading of a value that `id` refuses.
    fn mend(
        &mut self,
        id: NodeId,
        value: &'a Json<'a>,
        trail: &Trail<'_>,
        may_wrap: bool,
    ) -> Option<Rc<Reading<'a>>> {
        let key = (self.shape.resolve_id(id), value.address());
        if let Some(known) = self.known.get(&key).filter(|_| may_wrap) {
            return known.clone();
        }
        if self.depth > crate::limits::NESTING || !budget::spend(100) {
            return None;
        }
        let leaves = self.shape.leaves(id);
        let mut alike = leaves
            .iter()
            .filter(|leaf| self.shape[**leaf].types.meets(Types::of(value) & Types::CONTAINER));
        let only_container = alike.next().filter(|_| alike.next().is_none()).copied();

        self.depth += 1;
        let (mut valid, mut partial) = (Vec::<Reading<'a>>::new(), None);
        for &leaf in &leaves {
            let Some(reading) = self.read_as(leaf, value, trail, may_wrap) else {
                continue;
            };
            if !self.schema.admits(leaf, &reading.value) {
                partial =
                    partial
                        .or(Some(reading)
                            .filter(|_| only_container == Some(leaf) || leaves.len() == 1));
            } else if !valid.iter().any(|other| other.value.equals(&reading.value.to_value())) {
                valid.push(reading);
            }
        }
        self.depth -= 1;
        // Where a container stays invalid, what was mended in it still spares the feedback some lines.
        let partial = partial.filter(|reading| Types::CONTAINER.meets(Types::of(&reading.value)));
        let reading = if valid.len() > 1 { None } else { valid.pop().or(partial).map(Rc::new) };
        if may_wrap && Types::CONTAINER.meets(Types::of(value)) {
            self.known.insert(key, reading.clone());
        }
        reading
    }

    /// `value` as one kind of thing, if some repair makes it so.
    fn read_as(
        &mut self,
        id: NodeId,
        value: &'a Json<'a>,
        trail: &Trail<'_>,
        may_wrap: bool,
    ) -> Option<Reading<'a>> {
        let node = &self.shape[id];
        if let Some(reading) = self.scalar(node, value, trail) {
            return Some(reading);
        }
        if let Json::String(text) = value
            && let Ok(parsed) = json::parse(text, self.arena)
            && (node.types & Types::CONTAINER).meets(Types::of(&parsed.value))
            && self.depth + parsed.value.depth() <= crate::limits::NESTING
        {
            let mut reading = Reading::new(parsed.value, RepairKind::StringifiedJson, trail);
            if let Some(inner) = self.inside(id, self.arena.alloc(parsed.value), trail) {
                reading.value = inner.value;
                reading.repairs.extend(inner.repairs);
            }
            return Some(reading);
        }
        match node.kind {
            Kind::List { items } if may_wrap && can_be_a_lone_item(value) => {
                self.lone_item(items, value, trail)
            }
            _ => self.inside(id, value, trail),
        }
    }

    fn scalar(&self, node: &'a Node, value: &Json<'a>, trail: &Trail<'_>) -> Option<Reading<'a>> {
        let (read, kind) = match (*value, &node.kind) {
            (_, Kind::Any) => return None,
            (Json::String(text), Kind::Enum { members })
                if let Some(member) = in_another_case(text, members) =>
            {
                (Json::String(member), RepairKind::EnumCase)
            }
            (Json::String(text), _)
                if node.types.meets(Types::BOOLEAN)
                    && let Ok(flag) = text.to_ascii_lowercase().parse() =>
            {
                (Json::Bool(flag), RepairKind::QuotedBoolean)
            }
            (Json::String(text), _) if node.types.meets(Types::NUMBER) => {
                let number = json::parse(text, self.arena)
                    .ok()
                    .filter(|parsed| matches!(parsed.value, Json::Number(_)))?;
                (number.value, RepairKind::QuotedNumber)
            }
            (Json::Number(Number::Unsigned(_) | Number::Negative(_)), _)
                if node.types.meets(Types::STRING) =>
            {
                (Json::String(self.arena.alloc_str(&value.excerpt())), RepairKind::IntegerForString)
            }
            _ => return None,
        };
        Some(Reading::new(read, kind, trail))
    }

    fn lone_item(
        &mut self,
        items: NodeId,
        value: &'a Json<'a>,
        trail: &Trail<'_>,
    ) -> Option<Reading<'a>> {
        let mut reading = Reading::new(*value, RepairKind::LoneItem, trail);
        self.child(items, value, trail, false, &mut reading);
        let item = std::mem::replace(&mut reading.value, Json::Null);
        self.schema
            .admits(items, &item)
            .then(|| Reading { value: Json::array(&[item], self.arena), ..reading })
    }

    /// Sets `into`'s value to `value`, mended if it needs to be and can be.
    fn child(
        &mut self,
        id: NodeId,
        value: &'a Json<'a>,
        trail: &Trail<'_>,
        may_wrap: bool,
        into: &mut Reading<'a>,
    ) {
        into.value = *value;
        if !self.schema.admits(id, value)
            && let Some(mended) = self.mend(id, value, trail, may_wrap)
        {
            budget::spend(10 * mended.repairs.len());
            into.value = mended.value;
            into.repairs.extend_from_slice(&mended.repairs);
        }
    }

    /// A container of the right type, with its members mended.
    fn inside(
        &mut self,
        id: NodeId,
        value: &'a Json<'a>,
        trail: &Trail<'_>,
    ) -> Option<Reading<'a>> {
        let node = &self.shape[id];
        let mut reading = Reading { value: *value, repairs: Vec::new() };
        reading.value = match value {
            Json::Array(items) => {
                let may_wrap = !self.may_be_one_row(node, value, items);
                let mut mended = Vec::with_capacity(items.len());
                for (index, item) in items.iter().enumerate() {
                    self.child(
                        node.item(index)?,
                        item,
                        &trail.index(index),
                        may_wrap,
                        &mut reading,
                    );
                    mended.push(reading.value);
                }
                Json::array(&mended, self.arena)
            }
            Json::Object(object) if node.kind.members().is_some() => {
                let members = self.members(node, *object, trail, &mut reading);
                self.conditional_members(id, members, trail, &mut reading)
            }
            _ => return None,
        };
        Some(reading).filter(|reading| !reading.repairs.is_empty())
    }

    /// In a list of lists, `["a", "b"]` may be two rows of one item, or one row of two.
    fn may_be_one_row(&self, node: &Node, value: &Json<'a>, items: &[Json<'a>]) -> bool {
        let Kind::List { items: row } = node.kind else { return false };
        let is_flat = || !items.iter().any(|item| matches!(item, Json::Array(_)));
        items.len() > 1
            && self.shape[row].types.meets(Types::ARRAY)
            && (is_flat() || self.schema.admits(row, value))
    }

    fn members(
        &mut self,
        node: &'a Node,
        object: Object<'a>,
        trail: &Trail<'_>,
        reading: &mut Reading<'a>,
    ) -> Vec<Member<'a>> {
        let mut mended = Vec::with_capacity(object.members().len());
        for (position, (key, member)) in object.members().iter().enumerate() {
            let trail = trail.key(key);
            let property = node.property(key, position);
            let id = node.member(key, position).filter(|_| {
                property.is_none_or(|property| property.listing != Listing::Conditional)
            });
            let optional = id.filter(|_| property.is_some_and(|property| !property.required));
            if let Some(kind) = optional.and_then(|id| self.stands_for_absent(id, member)) {
                reading.repairs.push(Repair::new(kind, trail.path()));
                continue;
            }
            reading.value = *member;
            id.into_iter().for_each(|id| self.child(id, member, &trail, true, reading));
            mended.push((*key, reading.value));
        }
        mended
    }

    /// A conditional's schema may not apply, so what it refuses is mended only where the object needs that.
    fn conditional_members(
        &mut self,
        id: NodeId,
        mut members: Vec<Member<'a>>,
        trail: &Trail<'_>,
        reading: &mut Reading<'a>,
    ) -> Json<'a> {
        let (schema, arena, node) = (self.schema, self.arena, &self.shape[id]);
        let mut changes = Vec::new();
        for (at, (key, member)) in members.iter_mut().enumerate() {
            let property =
                node.property(key, at).filter(|property| property.listing == Listing::Conditional);
            let Some(property) = property else { continue };
            let mut mended = Reading { value: *member, repairs: Vec::new() };
            self.child(property.node, arena.alloc(*member), &trail.key(key), true, &mut mended);
            if !mended.repairs.is_empty() {
                changes.push((at, std::mem::replace(member, mended.value), mended.repairs));
            }
        }
        let is_valid = |members: &[Member<'a>]| {
            budget::spend(10 * members.len())
                && schema.admits(id, &Json::object(members, &Bump::new()))
        };
        for (at, written, repairs) in changes {
            let mended = std::mem::replace(&mut members[at].1, written);
            if !is_valid(&members) {
                members[at].1 = mended;
                reading.repairs.extend(repairs);
            }
        }
        Json::object(&members, arena)
    }

    fn stands_for_absent(&self, id: NodeId, value: &Json<'a>) -> Option<RepairKind> {
        let takes_text = || {
            let is_text = |leaf: &NodeId| {
                matches!(
                    self.shape[*leaf].kind,
                    Kind::Any | Kind::Scalar { scalar: Scalar::String }
                )
            };
            self.shape.leaves(id).iter().any(is_text)
        };
        let kind = match value {
            Json::Null => RepairKind::NullForAbsent,
            Json::String("") if !takes_text() => RepairKind::EmptyForAbsent,
            _ => return None,
        };
        (!self.schema.admits(id, value)).then_some(kind)
    }
}

/// A string with a comma may be several items, and one that starts a list may be a broken list.
fn can_be_a_lone_item(value: &Json<'_>) -> bool {
    match value {
        Json::Null | Json::Array(_) => false,
        Json::String(text) => {
            !text.is_empty() && !text.contains(',') && !text.trim_start().starts_with('[')
        }
        _ => true,
    }
}

fn in_another_case<'a>(text: &str, members: &'a [serde_json::Value]) -> Option<&'a str> {
    if !budget::spend(10 * members.len()) {
        return None;
    }
    let text = text.to_lowercase();
    let mut alike = members
        .iter()
        .filter_map(|member| member.as_str())
        .filter(|member| member.to_lowercase() == text);
    alike.next().filter(|_| alike.next().is_none())
}
