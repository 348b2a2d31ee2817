//! Leaves alone what the dialect takes as the author wrote it.

use std::cell::OnceCell;

use serde_json::{Map, Value, json};

use super::lowerer::{Allowance, Declared, Halt, Lowered, Lowerer, NODE_WEIGHT};
use crate::codec::{CodecId, Footprint, Key, Keys};
use crate::json::Types;
use crate::note::Rule;
use crate::schema::Schema;
use crate::schema::document::{Document, Operand, Subschema, SubschemaId};
use crate::schema::keyword;
use crate::shape::{Kind, NodeId, Shape};
use crate::target::objection::Position;
use crate::target::{Dialect, Feature, Spelling};

/// Which subschemas a dialect takes, with everything below them and all that they refer to.
pub(super) struct Survey<'a> {
    schema: &'a Schema,
    dialect: &'a Dialect,
    /// Each subschema's size with what is below it, not counting what it refers to.
    weights: Vec<usize>,
    taken: OnceCell<Vec<bool>>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(schema: &'a Schema, dialect: &'a Dialect) -> Self {
        fn weigh(document: &Document, id: SubschemaId, weights: &mut [usize]) -> usize {
            let keywords = document[id].keywords.iter().map(|(name, operand)| {
                let own = match operand {
                    Operand::Data(value) => weight_of(value),
                    Operand::Pattern(pattern) => pattern.as_str().len(),
                    Operand::Named(named) => named.keys().map(String::len).sum(),
                    _ => 0,
                };
                name.len()
                    + own
                    + operand
                        .children()
                        .into_iter()
                        .map(|child| weigh(document, child, weights))
                        .sum::<usize>()
            });
            let weight = NODE_WEIGHT + keywords.sum::<usize>();
            weights[id.0] = weight;
            weight
        }
        let document = schema.document();
        let mut weights = vec![0; document.subschemas.len()];
        for definition in &document.definitions {
            weigh(document, definition.body, &mut weights);
        }
        Self { schema, dialect, weights, taken: OnceCell::new() }
    }

    /// The size of the whole schema.
    pub(super) fn weight(&self) -> usize {
        self.schema
            .document()
            .definitions
            .iter()
            .map(|definition| self.weights[definition.body.0])
            .sum()
    }

    pub(super) fn takes(&self, id: SubschemaId) -> bool {
        self.taken.get_or_init(|| self.spread_objections())[id.0]
    }

    /// Whether the dialect takes the subschema's own keywords at `position`.
    pub(super) fn takes_at(&self, id: SubschemaId, position: Position) -> bool {
        let (document, shape) = (self.schema.document(), self.schema.shape());
        let outline =
            |child: SubschemaId| document[child].boolean.map_or_else(|| json!({}), Value::from);
        let keywords = document[id].keywords.iter();
        let mut own: Declared = keywords
            .map(|(name, operand)| (name.clone(), operand.render(outline, |_| "#".to_owned())))
            .collect();
        respell(self.dialect, &mut own, position);
        let refers_well = document[id]
            .reference()
            .is_none_or(|to| takes_reference(self.dialect, &shape.definitions()[to.0]));
        refers_well && self.dialect.objections(&own.into(), position).is_empty()
    }

    fn spread_objections(&self) -> Vec<bool> {
        let document = self.schema.document();
        let ids = || (0..document.subschemas.len()).map(SubschemaId);
        let mut users = vec![Vec::new(); document.subschemas.len()];
        for id in ids() {
            let below = document[id].keywords.values().flat_map(Operand::children);
            below
                .chain(document[id].reference().map(|to| document[to].body))
                .for_each(|used| users[used.0].push(id));
        }
        let mut taken = vec![true; users.len()];
        let mut refused: Vec<_> = ids()
            .filter(|id| document[*id].boolean.is_none() && !self.takes_at(*id, Position::Nested))
            .collect();
        while let Some(id) = refused.pop() {
            if std::mem::take(&mut taken[id.0]) {
                refused.extend(&users[id.0]);
            }
        }
        taken
    }
}

pub(super) fn weight_of(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 3,
        Value::Array(items) => 2 + items.iter().map(weight_of).sum::<usize>(),
        Value::Object(members) => {
            2 + members.iter().map(|(key, value)| key.len() + weight_of(value)).sum::<usize>()
        }
        _ => 6,
    }
}

pub(super) fn takes_reference(dialect: &Dialect, definition: &crate::shape::Definition) -> bool {
    dialect.takes("$ref")
        && (!definition.recursive || dialect.allows(Feature::Recursion))
        && (!definition.recursive_through_required || dialect.allows(Feature::RequiredRecursion))
}

/// Makes the small changes that leave a subschema's meaning exactly as it was, and lists them.
pub(super) fn respell(
    dialect: &Dialect,
    schema: &mut Declared,
    position: Position,
) -> Vec<(Rule, String)> {
    let mut changes = Vec::new();
    let mut changed = |rule: Rule, message: &str| changes.push((rule, message.to_owned()));
    if !dialect.takes("const")
        && !schema.contains_key("enum")
        && let Some(at) = schema.keys().position(|name| name == "const")
    {
        let member = schema.shift_remove("const");
        schema.shift_insert(at, "enum".to_owned(), member.into_iter().collect());
        changed(Rule::UnsupportedSpelling, "`const` is declared as an enum of one member");
    }
    let types: Types = schema.get("type").into_iter().flat_map(Types::listed).collect();
    let bare_object = if position == Position::Root {
        Feature::RootWithoutProperties
    } else {
        Feature::ObjectWithoutProperties
    };
    // An added `items` would claim the items that `unevaluatedItems` is there to judge.
    let claims_nothing = !schema.contains_key("unevaluatedItems");
    for (wanted, name, feature, rule) in [
        (Types::ARRAY, "items", Feature::ArrayWithoutItems, Rule::ArrayWithoutItems),
        (Types::OBJECT, "properties", bare_object, Rule::ObjectWithoutProperties),
    ] {
        if types.meets(wanted)
            && !schema.contains_key(name)
            && !dialect.allows(feature)
            && claims_nothing
        {
            schema.insert(name.to_owned(), json!({}));
            changed(rule, &format!("an empty `{name}` is added"));
        }
    }
    let takes_booleans = dialect.allows(Feature::BooleanSchema);
    for (name, value) in schema.iter_mut() {
        let children: Vec<&mut Value> =
            match (keyword::find(name).map(|keyword| keyword.holds), value) {
                _ if takes_booleans
                    && (name != "properties"
                        || position != Position::Root
                        || dialect.allows(Feature::BooleanParameter)) =>
                {
                    continue;
                }
                _ if name == "additionalProperties" || name == "unevaluatedProperties" => continue,
                (Some(keyword::Holds::NamedSchemas), Value::Object(named)) => {
                    named.values_mut().collect()
                }
                (Some(keyword::Holds::Schemas), Value::Array(list)) => list.iter_mut().collect(),
                (Some(keyword::Holds::Schema), child) => vec![child],
                _ => continue,
            };
        for child in children
            .into_iter()
            .filter(|child| **child == true || (**child == false && dialect.takes("not")))
        {
            *child = if *child == true { json!({}) } else { json!({"not": {}}) };
            changed(Rule::UnsupportedSpelling, "a boolean schema is declared as an object");
        }
    }
    changes
}

impl Lowerer<'_> {
    /// A dialect that wants objects closed or nodes typed changes nearly everything, so nothing is copied for it.
    pub(super) fn copies(&self) -> bool {
        let is_unreduced = Allowance { root_is_named: false, ..self.allowance } == Allowance::FULL;
        let needs = [
            Feature::OpenObject,
            Feature::OpenByDefault,
            Feature::OptionalProperty,
            Feature::UntypedSchema,
        ];
        is_unreduced
            && self.dialect.spelling == Spelling::JsonSchema
            && needs.iter().all(|feature| self.dialect.allows(*feature))
    }

    pub(super) fn as_written(&mut self, id: NodeId) -> Result<Option<Lowered>, Halt> {
        let source = self.shape[id]
            .origin
            .sole()
            .filter(|source| self.copies() && self.survey.takes(*source));
        let Some(source) = source.filter(|source| self.document[*source].boolean != Some(false))
        else {
            return Ok(None);
        };
        let schema = self.copy_keywords(source, |_| true, Position::Nested)?;
        Ok(Some(Lowered { schema, codec: CodecId::SAME, footprint: footprint(self.shape, id, 3) }))
    }

    /// The chosen keywords of a subschema that the survey takes.
    pub(super) fn copy_keywords(
        &mut self,
        id: SubschemaId,
        chosen: impl Fn(&str) -> bool,
        position: Position,
    ) -> Result<Declared, Halt> {
        self.spend(self.survey.weights[id.0])?;
        Ok(self.copy(&self.document[id], &chosen, position))
    }

    fn copy(
        &mut self,
        subschema: &Subschema,
        chosen: &dyn Fn(&str) -> bool,
        position: Position,
    ) -> Declared {
        let document = self.document;
        let mut schema = Map::new();
        for (name, operand) in subschema.keywords.iter().filter(|(name, _)| chosen(name)) {
            let value = match operand {
                Operand::Reference(definition) => self.refer_to(definition.0).into(),
                _ => {
                    let child = |id: SubschemaId| match document[id].boolean {
                        Some(boolean) => boolean.into(),
                        None => self.copy(&document[id], &|_| true, Position::Nested).into(),
                    };
                    operand.render(child, |_| String::new())
                }
            };
            schema.insert(name.clone(), value);
        }
        self.respell(&mut schema, position, &subschema.pointer);
        schema
    }

    pub(super) fn respell(&mut self, schema: &mut Declared, position: Position, pointer: &str) {
        for (rule, message) in respell(self.dialect, schema, position) {
            self.note(rule, pointer, message);
        }
    }
}

/// What a node puts on the wire when it is not encoded, seen through at most `unions` unions.
pub(super) fn footprint(shape: &Shape, id: NodeId, unions: usize) -> Footprint {
    let node = shape.resolve(id);
    let literals = |id: NodeId| match &shape.resolve(id).kind {
        Kind::Enum { members } => Some(members.as_slice().into()),
        _ => None,
    };
    match &node.kind {
        Kind::Enum { members } => Footprint::of_literals(members.clone(), true),
        Kind::Union { branches, .. } if unions > 0 && branches.len() <= 16 => {
            let each: Vec<Footprint> =
                branches.iter().map(|branch| footprint(shape, *branch, unions - 1)).collect();
            Footprint::union(&each)
        }
        Kind::Object { properties, others } => {
            let key = |property: &crate::shape::Property| Key {
                is_required: property.required,
                literals: literals(property.node)
                    .filter(|_| property.listing == crate::shape::Listing::Listed),
            };
            let listed =
                properties.iter().map(|property| (property.name.clone(), key(property))).collect();
            let is_open =
                others.rest.is_none() || others.nodes().any(|other| !shape.is_never(other));
            Footprint::of_keys(Keys { listed, is_open }, true)
        }
        _ => Footprint::of_types(node.types, true),
    }
}
