//! From the wire's shape to the author's. Whatever needs no change is shared, not copied.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::{Absence, Branch, Codec, CodecId, ENTRY_KEY, ENTRY_VALUE, Record, Role, Transform};
use crate::json::{self, Json, Member, Object, ParseErrorKind, Parsed, Trail, Types};
use crate::repair::{Repair, RepairKind};
use crate::validate::{Complaint, Problem};
use crate::{budget, limits, text};

/// What to do with a value that is not as it was declared.
pub(crate) enum Leniency<'r> {
    /// Pass it on for the validator to judge.
    Exact,
    /// The same, but first open a container that was written as a string, and say so.
    Mending(&'r mut Vec<Repair>),
    /// Leave it out: the text is unfinished, and more may come.
    Partial {
        /// The address of the string in which the text broke off, if it did.
        unfinished: Option<usize>,
    },
}

type Decoded<'a> = Result<Json<'a>, Box<Problem>>;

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

fn misuse(
    trail: &Trail<'_>,
    expected: impl Into<String>,
    found: Option<&Json<'_>>,
) -> Box<Problem> {
    let complaint = if found.is_some() { Complaint::Constraint } else { Complaint::Missing };
    Box::new(Problem::new(complaint, trail.path(), expected, found))
}

impl<'a> Decoder<'a, '_> {
    #[inline]
    fn value(&mut self, id: CodecId, value: Json<'a>, trail: &Trail<'_>) -> Decoded<'a> {
        if self.codec.skips(id) { Ok(value) } else { self.transform(id, value, trail) }
    }

    fn is_partial(&self) -> bool {
        matches!(self.leniency, Leniency::Partial { .. })
    }

    /// Half a name may be another whole name, so it stands for nothing yet.
    fn is_unfinished(&self, value: &Json<'_>) -> bool {
        matches!(
            (&self.leniency, value),
            (Leniency::Partial { unfinished }, Json::String(text)) if *unfinished == Some(text.as_ptr().addr())
        )
    }

    /// In unfinished text, a part that cannot be read yet is left out.
    #[inline]
    fn tolerate<T>(&self, outcome: Result<T, Box<Problem>>) -> Result<Option<T>, Box<Problem>> {
        match outcome {
            Err(_) if self.is_partial() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn transform(&mut self, id: CodecId, value: Json<'a>, trail: &Trail<'_>) -> Decoded<'a> {
        match (&self.codec[id], value) {
            (Transform::Definition(definition), _) => {
                self.value(self.codec.definitions[*definition], value, trail)
            }
            (Transform::Union(branches), _) => match choose(branches, &value) {
                Some((branch, is_certain)) if is_certain || !self.is_partial() => {
                    self.value(branch.codec, value, trail)
                }
                _ => self.unexpected(id, value, trail),
            },
            (Transform::Members(members), _) => {
                match members
                    .iter()
                    .find(|(_, wire)| value.equals(wire) && !self.is_unfinished(&value))
                {
                    Some((member, _)) => Json::borrow(member, self.arena).or(Ok(value)),
                    None => self.unexpected(id, value, trail),
                }
            }
            (Transform::Text(types), Json::String(text)) => self.text(text, *types, trail),
            (Transform::Array { positions, rest }, Json::Array(items)) => {
                let mut decoded = ArenaVec::with_capacity_in(items.len(), self.arena);
                for (index, item) in items.iter().enumerate() {
                    let item = self.value(
                        *positions.get(index).unwrap_or(rest),
                        *item,
                        &trail.index(index),
                    );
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
                _ => self.unexpected(id, value, trail),
            },
            _ => self.unexpected(id, value, trail),
        }
    }

    #[cold]
    fn unexpected(&mut self, id: CodecId, value: Json<'a>, trail: &Trail<'_>) -> Decoded<'a> {
        let takes_strings = match &self.codec[id] {
            Transform::Union(branches) => {
                branches.iter().any(|branch| branch.types.meets(Types::STRING))
            }
            Transform::Wrapper { .. } | Transform::Members(_) => true,
            _ => false,
        };
        match (&mut self.leniency, value, &self.codec[id]) {
            (Leniency::Partial { .. }, ..) => Err(misuse(trail, "more text", None)),
            (Leniency::Mending(repairs), Json::String(text), _) if !takes_strings => {
                match json::parse(text, self.arena) {
                    Ok(inner)
                        if Types::CONTAINER.meets(Types::of(&inner.value))
                            && trail.depth() + inner.value.depth() <= limits::NESTING =>
                    {
                        repairs.push(Repair::new(RepairKind::StringifiedJson, trail.path()));
                        self.has_whole_float |= inner.has_whole_float;
                        self.value(id, inner.value, trail)
                    }
                    _ => Ok(value),
                }
            }
            // A lone item is decoded here, and put into a list by the repair of values.
            (Leniency::Mending(_), Json::Object(_), Transform::Array { positions, rest })
                if positions.is_empty() =>
            {
                self.lone_item(*rest, value, trail)
            }
            (Leniency::Mending(_), Json::Object(_), Transform::Union(branches)) => {
                let mut lists =
                    branches.iter().filter(|branch| branch.types.meets(Types::CONTAINER));
                match (lists.next(), lists.next()) {
                    (Some(only), None) => self.value(only.codec, value, trail),
                    _ => Ok(value),
                }
            }
            _ => Ok(value),
        }
    }

    /// Not mended further, or a list of lists of itself would never end.
    fn lone_item(&mut self, id: CodecId, value: Json<'a>, trail: &Trail<'_>) -> Decoded<'a> {
        let leniency = std::mem::replace(&mut self.leniency, Leniency::Exact);
        let item = self.value(id, value, trail);
        self.leniency = leniency;
        item
    }

    fn text(&mut self, text: &'a str, types: Types, trail: &Trail<'_>) -> Decoded<'a> {
        let text = if self.is_partial() { json::close_partial(text, self.arena).0 } else { text };
        let parsed = json::parse(text, self.arena).map_err(|error| {
            let reason =
                if error.kind == ParseErrorKind::CutOff { "it is cut off" } else { &error.message };
            let mut problem = misuse(trail, "JSON text", Some(&Json::String(text)));
            problem.found = format!("{} ({reason})", problem.found);
            problem
        })?;
        // Null is left for the object around it, to which it may mean "absent".
        if !(types | Types::NULL).meets(Types::of(&parsed.value)) {
            let expected = format!("JSON text of {}", types.phrase());
            return Err(misuse(trail, expected, Some(&Json::String(text))));
        }
        self.has_whole_float |= parsed.has_whole_float;
        Ok(parsed.value)
    }

    fn record(
        &mut self,
        record: &'a Record,
        wire: Object<'a>,
        trail: &Trail<'_>,
    ) -> Result<Object<'a>, Box<Problem>> {
        let nulls = self.deliberate_nulls(record, wire, trail);
        let nulls = self.tolerate(nulls)?.unwrap_or_default();
        let mut members =
            ArenaVec::with_capacity_in(wire.members().len() + nulls.len(), self.arena);
        let mut has_others = false;
        for (position, &(key, value)) in wire.members().iter().enumerate() {
            let field = record.on_wire(key, position);
            let codec = field.map_or(record.others.unwrap_or(CodecId::SAME), |field| field.codec);
            let value = self.value(codec, value, &trail.key(key));
            let Some(value) = self.tolerate(value)? else { continue };
            match field {
                None => {
                    has_others = true;
                    members.push((key, value));
                }
                Some(field)
                    if value.is_null()
                        && matches!(field.absence, Absence::Null | Absence::NullUnlessListed) => {}
                Some(field) if field.role == Role::Property => members.push((&field.name, value)),
                Some(field) if field.role == Role::Carrier => {
                    has_others = true;
                    members.extend_from_slice(carried(record, value, &trail.key(key))?);
                }
                Some(_) => {}
            }
        }
        if nulls.is_empty() && !has_others {
            return Ok(Object::distinct(members.into_bump_slice(), self.arena));
        }
        members.extend(nulls.iter().map(|name| (*name, Json::Null)));
        Object::new(&members, self.arena).map_err(|name| {
            let key = record.property(name).map_or(name, |field| &field.wire_name);
            let mut problem = misuse(&trail.key(key), "one value", Some(&Json::Null));
            problem.found = match record.field_for(Role::NullList).filter(|_| nulls.contains(&name))
            {
                Some(list) => format!("a value and an entry in {}", text::quote(&list.wire_name)),
                None => "two".to_owned(),
            };
            problem
        })
    }

    /// The author's names of the properties in the null list.
    fn deliberate_nulls(
        &mut self,
        record: &'a Record,
        wire: Object<'a>,
        trail: &Trail<'_>,
    ) -> Result<Vec<&'a str>, Box<Problem>> {
        let list = record
            .field_for(Role::NullList)
            .and_then(|field| Some((field, wire.get(&field.wire_name)?)));
        let Some((field, list)) = list.filter(|(_, list)| !list.is_null()) else {
            return Ok(Vec::new());
        };
        let trail = trail.key(&field.wire_name);
        let listable =
            || record.fields.iter().filter(|field| field.absence == Absence::NullUnlessListed);
        let wrong = |found: &Json<'_>| {
            let names = text::choices(listable().map(|field| text::quote(&field.wire_name)));
            misuse(&trail, format!("a list of names among {names}"), Some(found))
        };
        let entries = match self.value(field.codec, *list, &trail)? {
            Json::Null => &[],
            Json::Array(entries) => entries,
            other => return Err(wrong(&other)),
        };
        let names =
            entries.iter().filter(|entry| !self.is_unfinished(entry)).map(|entry| match entry {
                Json::String(key) => {
                    let field = record
                        .on_wire(key, 0)
                        .filter(|field| field.absence == Absence::NullUnlessListed);
                    field.map(|field| field.name.as_str()).ok_or_else(|| wrong(entry))
                }
                _ => Err(wrong(entry)),
            });
        Ok(names.collect::<Result<indexmap::IndexSet<_>, _>>()?.into_iter().collect())
    }

    fn tuple(
        &mut self,
        record: &'a Record,
        positions: usize,
        wire: Object<'a>,
        trail: &Trail<'_>,
    ) -> Decoded<'a> {
        let object = self.record(record, wire, trail)?;
        if let Some((key, value)) =
            object.members().iter().find(|(key, _)| record.property(key).is_none())
        {
            let complaint = Complaint::Unknown { nearest: None };
            return Err(Box::new(Problem::new(
                complaint,
                trail.key(key).path(),
                "no such property",
                Some(value),
            )));
        }
        let mut items = ArenaVec::new_in(self.arena);
        let mut gap = None;
        for (at, field) in
            record.fields.iter().enumerate().filter(|(_, field)| field.role == Role::Property)
        {
            match (object.get(&field.name), gap) {
                (None, _) => gap = gap.or(Some(field.wire_name.as_str())),
                (Some(Json::Array([])), _) if at >= positions => {}
                (Some(_), Some(_)) if self.is_partial() => break,
                (Some(_), Some(gap)) => {
                    return Err(misuse(
                        &trail.key(gap),
                        "a value, since a later item is given",
                        None,
                    ));
                }
                (Some(item), None) if at < positions => items.push(*item),
                (Some(Json::Array(rest)), None) => items.extend_from_slice(rest),
                (Some(other), None) => {
                    return Err(misuse(&trail.key(&field.wire_name), "an array", Some(other)));
                }
            }
        }
        Ok(Json::Array(items.into_bump_slice()))
    }

    fn entries(
        &mut self,
        values: CodecId,
        entries: &'a [Json<'a>],
        trail: &Trail<'_>,
    ) -> Decoded<'a> {
        let mut members = ArenaVec::with_capacity_in(entries.len(), self.arena);
        for (index, entry) in entries.iter().enumerate() {
            let member = self.entry(values, entry, &trail.index(index));
            members.extend(self.tolerate(member)?);
        }
        Object::new(&members, self.arena).map(Json::Object).map_err(|key| {
            let mut problem = misuse(trail, "each key once", Some(&Json::String(key)));
            problem.found += " twice";
            problem
        })
    }

    #[inline]
    fn entry(
        &mut self,
        values: CodecId,
        entry: &Json<'a>,
        trail: &Trail<'_>,
    ) -> Result<Member<'a>, Box<Problem>> {
        let members = match entry {
            Json::Object(object) => object.members(),
            _ => &[],
        };
        match *members {
            [(ENTRY_KEY, Json::String(key)), (ENTRY_VALUE, value)]
            | [(ENTRY_VALUE, value), (ENTRY_KEY, Json::String(key))]
                if !self.is_unfinished(&Json::String(key)) =>
            {
                Ok((key, self.value(values, value, &trail.key(ENTRY_VALUE))?))
            }
            _ => Err(misuse(
                trail,
                format!("an object with only a string \"{ENTRY_KEY}\" and a \"{ENTRY_VALUE}\""),
                Some(entry),
            )),
        }
    }
}

/// The members in a decoded carrier, none of which may be a listed property.
fn carried<'a>(
    record: &Record,
    carrier: Json<'a>,
    trail: &Trail<'_>,
) -> Result<&'a [Member<'a>], Box<Problem>> {
    let members = match carrier {
        Json::Object(object) => object.members(),
        Json::Null => &[],
        other => {
            return Err(misuse(trail, "further properties, written as declared", Some(&other)));
        }
    };
    match members.iter().find(|(key, _)| record.property(key).is_some()) {
        Some((key, _)) => {
            Err(misuse(trail, "only keys that are not listed", Some(&Json::String(key))))
        }
        None => Ok(members),
    }
}
