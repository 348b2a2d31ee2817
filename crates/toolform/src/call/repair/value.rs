//! Repairs to a decoded value. The shape proposes readings, and the validator picks among them.

use std::collections::HashMap;
use std::rc::Rc;

use bumpalo::Bump;

use super::bounds::{self, Bounds, NULL_WORD};
use super::{Repair, RepairKind, scalar};
use crate::call::branches::{self, Nodes};
use crate::json::{Json, Member, Object, Step, Stringified, Trail, Types};
use crate::schema::Schema;
use crate::schema::shape::{Kind, Listing, Node, NodeId, Shape};
use crate::util::{budget, limits, sole};

/// The key under which servers that pass through XML put a list.
const LIST_WRAPPER: &str = "item";

/// The cost of one member of a rebuilt object, in the budget's steps. Each branch makes its own copy.
const MEMBER_COPY: usize = 60;

/// A value with all the repairs that could be made. It may still be invalid elsewhere.
#[derive(Clone)]
pub(crate) struct Reading<'a> {
    pub(crate) value: Json<'a>,
    pub(crate) repairs: Vec<Repair>,
}

struct Mender<'a> {
    schema: &'a Schema,
    shape: &'a Shape,
    bounds: Bounds,
    arena: &'a Bump,
    stringified: Stringified<'a>,
    /// The branches of a recursive union would otherwise each mend the same inner value again.
    known: HashMap<(NodeId, usize), Option<Rc<Reading<'a>>>>,
    /// Containers entered, and strings opened, to get to the current value.
    depth: usize,
}

/// Mends a value that the schema refuses.
pub(crate) fn mend<'a>(
    schema: &'a Schema,
    value: Json<'a>,
    bounds: Bounds,
    arena: &'a Bump,
) -> Option<Reading<'a>> {
    let shape = schema.shape();
    let (stringified, known) = (Stringified::new(arena), HashMap::new());
    let mut mender = Mender { schema, shape, bounds, arena, stringified, known, depth: 0 };
    let reading = mender.mend(shape.root_id(), arena.alloc(value), &Trail::Root, true)?;
    drop(mender);
    Some(Rc::unwrap_or_clone(reading))
}

impl<'a> Reading<'a> {
    fn new(value: Json<'a>, kind: RepairKind, trail: &Trail<'_>) -> Self {
        Self { value, repairs: vec![Repair::at(kind, trail)] }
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
        if may_wrap && let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let length = if let Json::String(text) = value { text.len() } else { 0 };
        if self.depth > limits::NESTING || !budget::spend(100 + length) {
            return None;
        }
        let held = self.stringified.open(value);
        let held =
            held.filter(|held| !held.is_container() || self.depth + held.depth() < limits::NESTING);
        let leaves = self.shape.leaves(id);
        let container = Types::of(value) & Types::CONTAINER;
        let only_container =
            sole(leaves.iter().filter(|id| self.shape[**id].types.meets(container)));

        let (mut valid, mut partial) = (Vec::<Reading<'a>>::new(), None);
        let mut add = |reading: Reading<'a>| {
            if valid.len() < 2 && !valid.iter().any(|other| other.value.equals_json(&reading.value))
            {
                valid.push(reading);
            }
        };
        for candidate in scalar::candidates(self.shape, id, value, held, self.bounds, self.arena) {
            if self.schema.admits(id, &candidate.value) {
                if !candidate.is_within_bounds {
                    return None;
                }
                add(Reading::new(candidate.value, candidate.kind, trail));
            }
        }
        // A value of a type that some branch takes was meant for that branch, and not for a list.
        let may_be_list = may_wrap && !self.shape[id].types.meets(Types::of(value));
        let mut is_guess = false;
        self.depth += 1;
        for &leaf in leaves.iter().take_while(|_| budget::spend(10)) {
            let Some(reading) = self.read_as(leaf, value, held, trail, may_be_list) else {
                continue;
            };
            if self.schema.admits(leaf, &reading.value) {
                is_guess |= leaves.len() > 1 && self.quotes_an_integer(id, &reading, trail);
                add(reading);
            } else if only_container == Some(&leaf) || leaves.len() == 1 {
                partial = Some(reading);
            }
        }
        self.depth -= 1;
        // A container that stays invalid keeps its repairs, so that feedback lists only what is left.
        let reading =
            if is_guess || valid.len() > 1 { None } else { valid.pop().or(partial).map(Rc::new) };
        if may_wrap && value.is_container() {
            self.known.insert(key, reading.clone());
        }
        reading
    }

    /// Whether the reading makes a string of an integer, where another branch of `union` takes one.
    fn quotes_an_integer(&self, union: NodeId, reading: &Reading<'a>, trail: &Trail<'_>) -> bool {
        let shape = self.shape;
        let takes_integers = |steps: &[Step]| {
            let mut leaves = branches::candidates(shape, &[union], &reading.value);
            for step in steps {
                let ids = branches::of_step(shape, &leaves, step);
                leaves = ids.into_iter().flat_map(|id| shape.leaves(id)).collect::<Nodes>();
                leaves.sort_unstable();
                leaves.dedup();
                budget::spend(10 * leaves.len());
            }
            let mut nodes = leaves.iter().map(|leaf| &shape[*leaf]);
            nodes.any(|node| node.types.meets(Types::INTEGER) && !matches!(node.kind, Kind::Any))
        };
        let depth = trail.depth();
        let quoted = reading.repairs.iter().filter(|r| r.kind == RepairKind::IntegerForString);
        quoted
            .take_while(|_| budget::spend(10))
            .any(|repair| repair.path.steps().get(depth..).is_some_and(takes_integers))
    }

    /// `value` as one kind of container, if some repair makes it so. `held` is what it holds as a string.
    fn read_as(
        &mut self,
        id: NodeId,
        value: &'a Json<'a>,
        held: Option<&'a Json<'a>>,
        trail: &Trail<'_>,
        may_be_list: bool,
    ) -> Option<Reading<'a>> {
        let node = &self.shape[id];
        if let Some(held) = held
            && (node.types & Types::CONTAINER).meets(Types::of(held))
        {
            let mut reading = Reading::new(*held, RepairKind::StringifiedJson, trail);
            if let Some(inner) = self.inside(id, held, trail) {
                reading.value = inner.value;
                reading.repairs.extend(inner.repairs);
            }
            return Some(reading);
        }
        match node.kind {
            Kind::List { items } if may_be_list => self
                .wrapped_list(id, items, value, trail)
                .or_else(|| self.lone_item(items, value, trail)),
            _ => self.inside(id, value, trail),
        }
    }

    /// Where items may be containers, the wrapper may be an item itself.
    fn wrapped_list(
        &mut self,
        id: NodeId,
        items: NodeId,
        value: &'a Json<'a>,
        trail: &Trail<'_>,
    ) -> Option<Reading<'a>> {
        let Json::Object(object) = value else { return None };
        let [(LIST_WRAPPER, list @ Json::Array(_))] = object.members() else { return None };
        if self.shape[items].types.meets(Types::CONTAINER) {
            return None;
        }
        let mut reading = Reading::new(*list, RepairKind::WrappedList, trail);
        reading.value = self.child(id, list, &trail.key(LIST_WRAPPER), false, &mut reading.repairs);
        self.schema.admits(id, &reading.value).then_some(reading)
    }

    fn lone_item(
        &mut self,
        items: NodeId,
        value: &'a Json<'a>,
        trail: &Trail<'_>,
    ) -> Option<Reading<'a>> {
        let mut reading = Reading::new(*value, RepairKind::LoneItem, trail);
        let item = self.child(items, value, trail, false, &mut reading.repairs);
        let is_one = match item {
            // An open item takes any object, such as a wrapper around the real list.
            Json::Object(object) => self.shape.leaves(items).into_iter().any(|leaf| {
                let is_listed = |(key, _): &Member<'_>| self.shape[leaf].property(key, 0).is_some();
                object.members().iter().any(is_listed) && self.schema.admits(leaf, &item)
            }),
            _ => bounds::is_one_item(value),
        };
        (is_one && self.schema.admits(items, &item))
            .then(|| Reading { value: Json::array(&[item], self.arena), ..reading })
    }

    /// `value`, mended if it needs to be and can be.
    fn child(
        &mut self,
        id: NodeId,
        value: &'a Json<'a>,
        trail: &Trail<'_>,
        may_wrap: bool,
        repairs: &mut Vec<Repair>,
    ) -> Json<'a> {
        if !self.schema.admits(id, value)
            && let Some(mended) = self.mend(id, value, trail, may_wrap)
            && budget::spend(mended.repairs.iter().map(Repair::cost).sum())
        {
            repairs.extend_from_slice(&mended.repairs);
            return mended.value;
        }
        *value
    }

    /// A container of the right type, with its members mended.
    fn inside(
        &mut self,
        id: NodeId,
        value: &'a Json<'a>,
        trail: &Trail<'_>,
    ) -> Option<Reading<'a>> {
        let node = &self.shape[id];
        let mut repairs = Vec::new();
        let value = match value {
            Json::Array(items)
                if node.kind.items().is_some() && budget::spend(10 * items.len()) =>
            {
                let may_wrap = !self.may_be_one_row(node, value, items);
                let mut mended = Vec::with_capacity(items.len());
                for (index, item) in items.iter().enumerate() {
                    let (id, trail) = (node.item(index)?, trail.index(index));
                    mended.push(self.child(id, item, &trail, may_wrap, &mut repairs));
                }
                Json::array(&mended, self.arena)
            }
            Json::Object(object)
                if node.kind.members().is_some()
                    && budget::spend(MEMBER_COPY * object.members().len()) =>
            {
                let members = self.members(node, *object, trail, &mut repairs);
                self.conditional_members(id, members, trail, &mut repairs)
            }
            _ => return None,
        };
        (!repairs.is_empty()).then_some(Reading { value, repairs })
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
        repairs: &mut Vec<Repair>,
    ) -> Vec<Member<'a>> {
        let mut mended = Vec::with_capacity(object.members().len());
        for (position, (key, member)) in object.members().iter().enumerate() {
            let trail = trail.key(key);
            let property = node.property(key, position);
            let is_conditional =
                property.is_some_and(|property| property.listing == Listing::Conditional);
            let id = if is_conditional { None } else { node.member(key, position) };
            if property.is_some_and(|property| !property.required)
                && let Some(kind) = id.and_then(|id| self.stands_for_absent(id, member))
            {
                repairs.push(Repair::at(kind, &trail));
                continue;
            }
            let value = id.map_or(*member, |id| self.child(id, member, &trail, true, repairs));
            mended.push((*key, value));
        }
        mended
    }

    /// A conditional's schema may not apply, so what it refuses is mended only where the object needs that.
    fn conditional_members(
        &mut self,
        id: NodeId,
        mut members: Vec<Member<'a>>,
        trail: &Trail<'_>,
        repairs: &mut Vec<Repair>,
    ) -> Json<'a> {
        let (schema, arena, node) = (self.schema, self.arena, &self.shape[id]);
        let mut changes = Vec::new();
        for (at, (key, member)) in members.iter_mut().enumerate() {
            let property =
                node.property(key, at).filter(|property| property.listing == Listing::Conditional);
            let Some(property) = property else { continue };
            let (written, mut own) = (&*arena.alloc(*member), Vec::new());
            *member = self.child(property.node, written, &trail.key(key), true, &mut own);
            if !own.is_empty() {
                changes.push((at, *written, own));
            }
        }
        let is_valid = |members: &[Member<'a>]| {
            budget::spend(10 * members.len())
                && schema.admits(id, &Json::object(members, &Bump::new()))
        };
        for (at, written, own) in changes {
            let mended = std::mem::replace(&mut members[at].1, written);
            if !is_valid(&members) {
                members[at].1 = mended;
                repairs.extend(own);
            }
        }
        Json::object(&members, arena)
    }

    fn stands_for_absent(&self, id: NodeId, value: &Json<'a>) -> Option<RepairKind> {
        let (shape, Bounds { reads_null, reads_blank }) = (self.shape, self.bounds);
        let (meant, kind) = match value {
            Json::Null if reads_null => (value, RepairKind::NullForAbsent),
            Json::String(NULL_WORD) if reads_null && bounds::word_is_null(shape, id) => {
                (&Json::Null, RepairKind::NullForAbsent)
            }
            Json::String("")
                if reads_blank
                    && !shape[id].types.meets(Types::CONTAINER)
                    && !bounds::takes_text(shape, &shape.leaves(id)) =>
            {
                (value, RepairKind::EmptyForAbsent)
            }
            _ => return None,
        };
        (!self.schema.admits(id, meant)).then_some(kind)
    }
}
