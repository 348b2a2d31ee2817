//! Objects, maps, and objects that are both.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::keys::without_key_rules;
use super::lowerer::{Lowered, Lowerer, Retry, SchemaMap};
use super::record::{OtherKeys, Slot};
use crate::call::codec::{CodecId, ENTRY_KEY, ENTRY_VALUE, Footprint, Role, Transform};
use crate::json::Types;
use crate::note::{Note, Rule, Severity};
use crate::schema::shape::{AdditionalProperties, Kind, Listing, Node, Property, Scalar};
use crate::schema::{Keyword, RawSchema};
use crate::target::{Feature, Limit, Placement};
use crate::util::names::Namespace;
use crate::util::{IndexSet, text};

const CARRIER: &str = "other_properties";

/// What `{"type": "object"}` is taken to hold: nothing as a tool's arguments, and anything elsewhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum EmptyMeans {
    Nothing,
    Anything,
}

/// The keys that an object has beside its named ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ExtraKeys {
    Forbidden,
    /// `additionalProperties` is left out.
    Tolerated,
    /// `additionalProperties` is `true` or `{}`.
    Free,
    /// `additionalProperties` or `patternProperties` gives them a schema.
    Typed,
}

const UNSTATED: &AdditionalProperties =
    &AdditionalProperties { patterns: Vec::new(), rest: None, keys: None };

impl Lowerer<'_> {
    fn takes_other_keys(&self) -> bool {
        self.dialect.allows(Feature::OpenObject)
    }

    fn extra_keys(
        &self,
        properties: &[Property],
        others: &AdditionalProperties,
        empty_means: EmptyMeans,
    ) -> ExtraKeys {
        let lists_some =
            properties.iter().any(|property| property.listing != Listing::OnlyRequired);
        match others.rest {
            _ if others.patterns.iter().any(|entry| !self.shape.is_never(entry.node)) => {
                ExtraKeys::Typed
            }
            Some(rest) if self.shape.is_never(rest) => ExtraKeys::Forbidden,
            _ if !others.patterns.is_empty() => ExtraKeys::Typed,
            Some(rest) if self.shape.is_blank(rest) => ExtraKeys::Free,
            Some(_) => ExtraKeys::Typed,
            None if lists_some || empty_means == EmptyMeans::Nothing => ExtraKeys::Tolerated,
            None => ExtraKeys::Free,
        }
    }

    pub(super) fn object(&mut self, node: &Node) -> Result<Lowered, Retry> {
        let (properties, others) = node.kind.members().unwrap_or((&[], UNSTATED));
        let lists_none =
            properties.iter().all(|property| property.listing == Listing::OnlyRequired);
        let extra_keys = self.extra_keys(properties, others, EmptyMeans::Anything);
        let is_empty = properties.iter().all(|property| self.shape.is_never(property.node));
        let as_text = match extra_keys {
            ExtraKeys::Free => lists_none && !self.takes_other_keys(),
            ExtraKeys::Forbidden | ExtraKeys::Tolerated => {
                is_empty && !self.dialect.allows(Feature::EmptyObject)
            }
            ExtraKeys::Typed => false,
        };
        if as_text {
            let message = "an object with no listed properties is declared as JSON text";
            self.note(Rule::FreeFormObject, &node.pointer, message);
            self.note_implied_type(node);
            return self.text(node);
        }
        if extra_keys == ExtraKeys::Typed && properties.is_empty() && !self.takes_keys_of(others) {
            let message = "the map is declared as a list of keys and values";
            self.note(Rule::MapType, &node.pointer, message);
            let (entries, unsaid) = self.entries(node, others)?;
            return self.annotated(entries, &unsaid);
        }
        self.listed_object(node, EmptyMeans::Anything, Placement::Nested)
    }

    /// Whether the dialect has the keywords to describe these members where they stand.
    fn takes_keys_of(&self, others: &AdditionalProperties) -> bool {
        let takes_pattern = |pattern| {
            self.dialect.takes(Keyword::PatternProperties)
                && self.dialect.pattern(pattern).is_accepted()
        };
        self.takes_other_keys()
            && (others.rest.is_none() || self.dialect.takes(Keyword::AdditionalProperties))
            && others.patterns.iter().all(|entry| takes_pattern(entry.pattern()))
    }

    /// An object that stays an object on the wire.
    pub(super) fn listed_object(
        &mut self,
        node: &Node,
        empty_means: EmptyMeans,
        placement: Placement,
    ) -> Result<Lowered, Retry> {
        let (properties, others) = node.kind.members().unwrap_or((&[], UNSTATED));
        let is_legal = |name: &str| self.dialect.property_name(name).is_accepted();
        let keeps_names = properties.iter().all(|property| is_legal(&property.name));
        // A name that is only in `required` needs a property of its own, unless the object stays open.
        let lists_required = !(self.takes_keys_of(others)
            && keeps_names
            && self.dialect.allows(Feature::UnlistedRequired)
            && self.dialect.allows(Feature::OpenByDefault));
        let (named, conditional): (Vec<_>, Vec<_>) =
            properties.iter().partition(|property| property.listing != Listing::Conditional);
        let (named, unlisted): (Vec<_>, Vec<_>) = named
            .into_iter()
            .partition(|property| lists_required || property.listing == Listing::Listed);

        let mut left_out = Vec::new();
        let mut slots = self.slots(&named, &mut left_out)?;
        let mut is_plain =
            keeps_names && slots.iter().all(|slot| slot.value.footprint.is_identity());
        let keeps_conditions = is_plain
            && self.takes_keys_of(others)
            && self.dialect.allows(Feature::OpenByDefault)
            && node
                .conditions
                .iter()
                .all(|condition| self.takes_condition(condition, node, placement));
        if !keeps_conditions {
            slots.extend(self.slots(&conditional, &mut left_out)?);
            is_plain &= slots.iter().all(|slot| slot.value.footprint.is_identity());
        }

        let mut unsaid = Cow::Borrowed(node);
        let others = match self.extra_keys(properties, others, empty_means) {
            ExtraKeys::Forbidden => None,
            ExtraKeys::Tolerated
                if self.takes_other_keys() && self.dialect.allows(Feature::OpenByDefault) =>
            {
                Some(OtherKeys { keywords: SchemaMap::new(), codec: CodecId::SAME })
            }
            ExtraKeys::Tolerated => {
                // Without the keyword, nothing says that it is closed.
                self.effects.narrows |= self.dialect.takes(Keyword::AdditionalProperties);
                let message = "the object says nothing about other keys, so it is declared closed";
                self.note(Rule::OpenObject, &node.pointer, message);
                None
            }
            extra_keys => {
                let in_place = self.others_in_place(others, keeps_names, is_plain)?;
                if in_place.is_none() {
                    slots.extend(self.slots(&unlisted, &mut left_out)?);
                    if !self.names_every_key(node) {
                        let carrier;
                        (carrier, unsaid) = self.carrier(node, properties, others, extra_keys)?;
                        slots.push(carrier);
                    } else if !self.describes_keys(node) {
                        unsaid = without_key_rules(node);
                    }
                }
                in_place
            }
        };
        let is_open = others.is_some();
        let mut object = self.record(slots, others, Transform::Object);
        if object.footprint.is_identity() && self.dialect.allows(Feature::OptionalProperty) {
            self.keep_written_required(&mut object.schema, node);
        }
        if is_open && !unlisted.is_empty() {
            let unlisted = unlisted.iter().map(|property| property.name.as_str());
            let required: IndexSet<&str> = object.schema.required().chain(unlisted).collect();
            object.schema.set(Keyword::Required, Value::from_iter(required));
        }
        if matches!(node.kind, Kind::Map { .. })
            && is_open
            && !self.was_written(node, Keyword::Properties)
            && object.schema.named(Keyword::Properties).next().is_none()
        {
            object.schema.unset(Keyword::Properties);
        }
        for sentence in &left_out {
            self.append(&mut object.schema, sentence);
        }
        self.annotated_at(object, &unsaid, placement)
    }

    pub(super) fn was_written(&self, node: &Node, keyword: Keyword) -> bool {
        node.origin.parts.iter().any(|part| self.document[part.id].has(keyword))
    }

    /// The author's own `required` has the same names, and keeps its order.
    fn keep_written_required(&self, schema: &mut SchemaMap, node: &Node) {
        if !node.origin.is_merged
            && let Some(source) = node.origin.sole()
            && let Some(Value::Array(written)) = self.document[source].data(Keyword::Required)
            && written.len() == schema.list(Keyword::Required).len()
        {
            schema.set(Keyword::Required, written.clone());
        }
    }

    /// Lowers properties. Of one that is left out, what the author said goes into `left_out`.
    fn slots(
        &mut self,
        properties: &[&Property],
        left_out: &mut Vec<String>,
    ) -> Result<Vec<Slot>, Retry> {
        let mut slots = Vec::with_capacity(properties.len());
        for property in properties {
            let node = &self.shape[property.node];
            self.spend(property.name.len())?;
            if self.shape.is_never(property.node)
                && !(self.takes_never() && property.listing == Listing::Listed)
            {
                let name = text::quote(&property.name);
                let message = format!("no value can satisfy {name}, so it is left out");
                let note = Note::new(Rule::ImpossibleValue, &node.pointer, message);
                let severity = if property.required { Severity::Warning } else { note.severity };
                self.effects.notes.insert(Note { severity, ..note });
                if let Some(description) = &node.description {
                    left_out.push(format!("Never give {name} ({description})."));
                }
                continue;
            }
            self.note_listing(property);
            let value = if self.omits_null(property) {
                self.without_null(property.node)?
            } else {
                self.node(property.node)?
            };
            slots.push(Slot {
                name: property.name.clone(),
                value,
                is_required: property.required,
                role: Role::Property,
                node: Some(property.node),
                guard: (property.listing == Listing::Conditional).then_some(property.node),
            });
        }
        Ok(slots)
    }

    fn note_listing(&mut self, property: &Property) {
        let (rule, fate) = match property.listing {
            Listing::Listed => return,
            Listing::OnlyRequired => {
                (Rule::UnlistedRequired, "is only required, and is declared as a property")
            }
            Listing::Conditional => (
                Rule::ConditionalProperty,
                "is declared as an optional property, with the schema that its conditional gives",
            ),
        };
        self.effects.narrows |= property.listing == Listing::Conditional;
        let message = format!("{} {fate}", text::quote(&property.name));
        self.note(rule, &self.shape[property.node].pointer, message);
    }

    /// Where a request may have only so many unions, an `Option<T>` is declared as an optional `T`.
    fn omits_null(&self, property: &Property) -> bool {
        !property.required
            && self.shape[property.node].origin.null_is_absent
            && self.dialect.allows(Feature::OptionalProperty)
            && self.dialect.limits.contains_key(&Limit::UnionParameters)
    }

    /// The keywords for members that stand beside the listed ones, if they can.
    fn others_in_place(
        &mut self,
        others: &AdditionalProperties,
        keeps_names: bool,
        is_plain: bool,
    ) -> Result<Option<OtherKeys>, Retry> {
        // Beside a renamed property, another key could be mistaken for it.
        if !self.takes_keys_of(others) || !keeps_names {
            return Ok(None);
        }
        let (mut keywords, mut patterns) = (SchemaMap::new(), Map::new());
        let mut codec = CodecId::SAME;
        let mut is_identity = is_plain;
        for entry in &others.patterns {
            let value = self.node(entry.node)?;
            is_identity &= value.footprint.is_identity() && !patterns.contains_key(entry.pattern());
            patterns.insert(entry.pattern().to_owned(), value.schema.into());
        }
        if let Some(id) = others.rest {
            let written = self.shape[id].origin.sole().map(|source| &self.document[source]);
            let value: Value = match written.and_then(|written| written.boolean) {
                _ if self.shape.is_never(id) => false.into(),
                Some(boolean) => boolean.into(),
                None => {
                    let value = self.node(id)?;
                    codec = value.codec;
                    value.schema.into()
                }
            };
            keywords.set(Keyword::AdditionalProperties, value);
        } else if !self.dialect.allows(Feature::OpenByDefault) {
            keywords.set(Keyword::AdditionalProperties, true);
        }
        if !patterns.is_empty() {
            // A key can match several patterns and be listed too, and only one encoding can apply.
            if !(is_identity && self.codec.skips(codec)) {
                return Ok(None);
            }
            keywords.insert_at(0, Keyword::PatternProperties, patterns.into());
            // The codec cannot tell a key that matches a pattern from the rest.
            codec = CodecId::SAME;
        }
        Ok(Some(OtherKeys { keywords, codec }))
    }

    /// The property that holds the keys that a closed object has no place for, and the node less
    /// what that says.
    fn carrier<'n>(
        &mut self,
        node: &'n Node,
        properties: &[Property],
        others: &AdditionalProperties,
        extra_keys: ExtraKeys,
    ) -> Result<(Slot, Cow<'n, Node>), Retry> {
        let name = Namespace::from_iter(properties.iter().map(|property| property.name.as_str()))
            .claim(CARRIER);
        let message = format!("keys that are not listed travel in the property \"{name}\"");
        self.note(Rule::ExtraProperties, &node.pointer, message);
        let (value, unsaid) = if extra_keys == ExtraKeys::Free {
            let sentence = "Any further properties, as a JSON object written as text.";
            (self.bare_text(Types::OBJECT, sentence), Cow::Borrowed(node))
        } else {
            let (mut entries, unsaid) = self.entries(node, others)?;
            entries.schema.unset(Keyword::Description);
            let sentence = "Any further properties, as entries. Each key at most once.";
            self.append(&mut entries.schema, sentence);
            (entries, unsaid)
        };
        Ok((Slot { role: Role::Carrier, ..Slot::invented(&name, value, false) }, unsaid))
    }

    /// The list of keys and values, and the node less what that says.
    fn entries<'n>(
        &mut self,
        node: &'n Node,
        others: &AdditionalProperties,
    ) -> Result<(Lowered, Cow<'n, Node>), Retry> {
        let (banned, patterns): (Vec<_>, Vec<_>) =
            others.patterns.iter().partition(|entry| self.shape.is_never(entry.node));
        let is_closed = others.rest.is_some_and(|rest| self.shape.is_never(rest));
        let (mut key, unsaid) = match self.declared_key(node)? {
            Some(key) => (key, without_key_rules(node)),
            None => (self.scalar(Scalar::String), Cow::Borrowed(node)),
        };
        let takes_pattern = key.schema.has(Keyword::Type) && !key.schema.has(Keyword::Pattern);
        for regex in banned.iter().map(|entry| entry.pattern()) {
            self.append(&mut key.schema, &format!("Must not match the regex `{regex}`."));
        }
        let mut values = Vec::new();
        for entry in &patterns {
            let (regex, mut value) = (entry.pattern(), self.alternative(entry.node)?);
            let as_keyword =
                self.dialect.keyword_with(Keyword::Pattern, &regex.into(), Types::STRING);
            if patterns.len() > 1 || !is_closed {
                let sentence = format!("For keys that match the regex `{regex}`.");
                self.append(&mut value.lowered.schema, &sentence);
            } else if takes_pattern && as_keyword.is_accepted() {
                key.schema.set(Keyword::Pattern, regex);
            } else {
                self.append(&mut key.schema, &format!("Must match the regex `{regex}`."));
            }
            values.push(value);
        }
        match others.rest {
            Some(_) if is_closed => {}
            Some(rest) => values.push(self.alternative(rest)?),
            None => values.push(self.anything()),
        }
        let value = self.union(values, false, "");
        let transform = Transform::Entries(value.codec);
        let slots =
            vec![Slot::invented(ENTRY_KEY, key, true), Slot::invented(ENTRY_VALUE, value, true)];
        let entry = self.record(slots, None, Transform::Object);
        let mut schema = self.list_of(entry).schema;
        self.append(&mut schema, "A map, as a list of entries. Each key at most once.");
        Ok((self.lowered(schema, transform, Footprint::of_types(Types::ARRAY, false)), unsaid))
    }
}
