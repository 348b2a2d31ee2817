//! Builds an object on the wire: legal names, and a way to say "absent" where all must be required.

use serde_json::{Map, Value};

use super::lowerer::{Lowered, Lowerer, SchemaMap, typed};
use crate::call::codec::{Absence, CodecId, Field, Footprint, Key, Keys, Record, Role, Transform};
use crate::call::repair::bounds::word_is_null;
use crate::json::Types;
use crate::note::Rule;
use crate::schema::shape::NodeId;
use crate::schema::{Keyword, RawSchema};
use crate::target::{Feature, legal_names};
use crate::util::names::Namespace;
use crate::util::{IndexMap, text};

const NULL_LIST: &str = "set_to_null";

/// A property to be declared.
pub(super) struct Slot {
    pub(super) name: String,
    pub(super) value: Lowered,
    pub(super) is_required: bool,
    pub(super) role: Role,
    /// The author's node, unless the property exists only on the wire.
    pub(super) node: Option<NodeId>,
    /// See [`Field::guard`].
    pub(super) guard: Option<NodeId>,
}

impl Slot {
    pub(super) fn invented(name: &str, value: Lowered, is_required: bool) -> Self {
        let name = name.to_owned();
        Self { name, value, is_required, role: Role::Property, node: None, guard: None }
    }
}

/// What the declaration of an open object says of keys beyond the listed properties.
pub(super) struct OtherKeys {
    /// `additionalProperties` and `patternProperties`. Without them, any key is allowed.
    pub(super) keywords: SchemaMap,
    pub(super) codec: CodecId,
}

impl Lowerer<'_> {
    /// An object on the wire, which is closed unless there are `others`. `meaning` says what it stands for.
    pub(super) fn record(
        &mut self,
        mut slots: Vec<Slot>,
        others: Option<OtherKeys>,
        meaning: impl FnOnce(Record) -> Transform,
    ) -> Lowered {
        let names: Vec<&str> = slots.iter().map(|slot| slot.name.as_str()).collect();
        let mut wire_names = legal_names(self.dialect.property_names.as_ref(), &names);
        let mut absences: Vec<Absence> = slots.iter().map(|slot| self.absence(slot)).collect();
        let listable = wire_names
            .iter()
            .zip(&absences)
            .filter(|(_, absence)| **absence == Absence::NullUnlessListed);
        let listable: Vec<Value> = listable.map(|(name, _)| name.as_str().into()).collect();
        if !listable.is_empty() {
            let mut taken: Namespace =
                wire_names.iter().chain(slots.iter().map(|slot| &slot.name)).collect();
            wire_names.push(taken.claim(NULL_LIST));
            absences.push(Absence::Null);
            slots.push(self.null_list(&listable));
        }

        let count = slots.len();
        let mut properties = Map::with_capacity(count);
        let (mut required, mut fields) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut keys = Keys {
            listed: IndexMap::with_capacity_and_hasher(count, <_>::default()),
            is_open: others.is_some(),
        };
        let rest = others.as_ref().map(|others| others.codec);
        let mut is_identity = rest.is_none_or(|codec| self.codec.skips(codec));
        for ((slot, wire_name), absence) in slots.into_iter().zip(wire_names).zip(absences) {
            let is_required = slot.is_required || absence.is_null();
            let (value, field) = self.field(slot, wire_name, absence);
            is_identity &= value.footprint.is_identity()
                && field.name == field.wire_name
                && field.role == Role::Property
                && !absence.is_null();
            required.extend(is_required.then(|| Value::from(field.wire_name.as_str())));
            let key = Key { is_required, literals: value.footprint.literals() };
            keys.listed.insert(field.wire_name.clone(), key);
            properties.insert(field.wire_name.clone(), value.schema.into());
            fields.push(field);
        }

        let mut schema = typed(Types::OBJECT);
        schema.set(Keyword::Properties, properties);
        if !required.is_empty() || !self.dialect.allows(Feature::OptionalProperty) {
            schema.set(Keyword::Required, required);
        }
        if listable.is_empty() && fields.iter().any(|field| field.absence == Absence::Null) {
            let sentence = if self.dialect.allows(Feature::NullType) {
                "Null means omitted."
            } else {
                "The alternative \"null\" means omitted."
            };
            self.append(&mut schema, sentence);
        }
        if let Some(others) = others {
            schema.extend(others.keywords);
        } else if self.dialect.takes(Keyword::AdditionalProperties) {
            schema.set(Keyword::AdditionalProperties, false);
        }
        let transform = meaning(Record::new(fields, rest));
        is_identity &= matches!(transform, Transform::Object(_));
        self.lowered(schema, transform, Footprint::of_keys(keys, is_identity))
    }

    fn absence(&self, slot: &Slot) -> Absence {
        let node = slot.node.map(|id| &self.shape[id]);
        let is_nullable = node.is_some_and(|node| node.types.meets(Types::NULL));
        let null_is_absent = node.is_some_and(|node| node.origin.null_is_absent);
        if slot.is_required {
            Absence::Omitted
        } else if !self.dialect.allows(Feature::OptionalProperty) {
            if is_nullable && !null_is_absent { Absence::NullUnlessListed } else { Absence::Null }
        } else if is_nullable && null_is_absent && !slot.value.footprint.types().meets(Types::NULL)
        {
            Absence::OmittedWithNull
        } else {
            Absence::Omitted
        }
    }

    fn field(&mut self, slot: Slot, wire_name: String, absence: Absence) -> (Lowered, Field) {
        let Slot { name, mut value, role, node, guard, .. } = slot;
        if absence.is_null() {
            value = self.or_null(value, node);
        }
        if let Some(pointer) = node.map(|id| &self.shape[id].pointer) {
            match absence {
                Absence::Null => {
                    let message = "declared as required and nullable, where null means absent";
                    self.note(Rule::OptionalProperty, pointer, message);
                }
                Absence::NullUnlessListed => {
                    let message =
                        "null means absent, unless the object's list of nulls names the property";
                    self.note(Rule::OptionalAndNullable, pointer, message);
                }
                Absence::Omitted | Absence::OmittedWithNull => {}
            }
            if name != wire_name {
                let message = format!("declared as {}", text::quote(&wire_name));
                self.note(Rule::IllegalPropertyName, pointer, message);
                let sentence = format!("Stands for {}.", Value::from(name.as_str()));
                self.append(&mut value.schema, &sentence);
            }
        }
        let takes_null = node.is_some_and(|id| self.shape[id].types.meets(Types::NULL));
        let word_is_absent = role != Role::Property
            || (absence == Absence::NullUnlessListed
                && node.is_some_and(|id| word_is_null(self.shape, id)));
        let null_is_stray = role == Role::Property
            && !value.footprint.types().meets(Types::NULL)
            && (absence == Absence::NullUnlessListed || (absence == Absence::Null && !takes_null));
        let codec = value.codec;
        let field = Field {
            name,
            wire_name,
            codec,
            role,
            absence,
            takes_null,
            word_is_absent,
            null_is_stray,
            guard,
        };
        (value, field)
    }

    fn null_list(&mut self, names: &[Value]) -> Slot {
        let names = self.listed(names, None, "");
        let mut list = self.list_of(names);
        let sentence = "Properties to really set to null. Any other null means omitted.";
        self.append(&mut list.schema, sentence);
        Slot { role: Role::NullList, ..Slot::invented("", list, false) }
    }

    /// `inner` as the only property of an object that exists only on the wire.
    pub(super) fn wrapped(&mut self, key: &str, inner: Lowered) -> Lowered {
        let transform = Transform::Wrapper { key: key.to_owned(), inner: inner.codec };
        self.record(vec![Slot::invented(key, inner, true)], None, |_| transform)
    }
}
