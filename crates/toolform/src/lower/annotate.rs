//! Puts a node's constraints, conditions and annotations on its declaration: as keywords where
//! the dialect takes them, and otherwise in words.

use serde_json::Value;

use super::lowerer::{Lowered, Lowerer, NODE_WEIGHT, Retry, SchemaMap};
use super::survey::weight_of;
use super::words;
use crate::json::key_pointer;
use crate::note::Rule;
use crate::schema::shape::{Condition, Constraint, Kind, Node, companions, is_bound_of_a_double};
use crate::schema::{Keyword, KeywordMap, Operand, RawSchema, SchemaKey};
use crate::target::{Feature, Placement};
use crate::util::text;

impl Lowerer<'_> {
    pub(super) fn annotated(&mut self, lowered: Lowered, node: &Node) -> Result<Lowered, Retry> {
        self.annotated_at(lowered, node, Placement::Nested)
    }

    pub(super) fn annotated_at(
        &mut self,
        mut lowered: Lowered,
        node: &Node,
        placement: Placement,
    ) -> Result<Lowered, Retry> {
        self.spend(NODE_WEIGHT)?;
        self.note_implied_type(node);
        if node.origin.is_merged {
            let message =
                "`allOf`, or a `$ref` and the keywords beside it, are merged into one schema";
            self.note(Rule::ComposedSchema, &node.pointer, message);
        }
        for constraint in &node.constraints {
            self.lower_constraint(&mut lowered, node, constraint, placement)?;
        }
        for condition in &node.conditions {
            self.lower_condition(&mut lowered, node, condition, placement)?;
        }
        for (name, value) in &node.annotations {
            self.lower_annotation(&mut lowered, node, (name, value), placement)?;
        }
        self.lower_content_schema(&mut lowered.schema, node)?;
        self.lead_with_description(&mut lowered.schema, node)?;
        self.respell(&mut lowered.schema, placement, &node.pointer);
        if let Some(written) = node.origin.parts.iter().find(|part| !part.inherited) {
            sort_like(&mut lowered.schema, &self.document[written.id].keywords);
        }
        Ok(lowered)
    }

    /// `contentSchema` is the one annotation that holds a schema, which may refer to definitions.
    fn lower_content_schema(&mut self, schema: &mut SchemaMap, node: &Node) -> Result<(), Retry> {
        for &content in &node.origin.content_schemas {
            let written = self.document.standalone_whole(content);
            let sentence = format!("Its content fits the JSON Schema {written}.");
            self.spend(sentence.len())?;
            let message = "`contentSchema` is said in words";
            self.note(Rule::UnsupportedAnnotation, &self.document[content].pointer, message);
            self.append(schema, &sentence);
        }
        Ok(())
    }

    pub(super) fn note_implied_type(&mut self, node: &Node) {
        if node.origin.type_is_implied {
            let message = format!("it has no type, and is taken to be {}", node.types.phrase());
            self.assume_type(node, message);
        }
    }

    /// Records that a node without `type` is declared with one, which refuses values of other types.
    pub(super) fn assume_type(&mut self, node: &Node, message: impl Into<String>) {
        if node.pointer.is_empty() {
            self.effects.assumes_root_type = true;
        } else {
            self.effects.narrows = true;
        }
        self.note(Rule::ImpliedType, &node.pointer, message);
    }

    pub(super) fn lead_with_description(
        &mut self,
        schema: &mut SchemaMap,
        node: &Node,
    ) -> Result<(), Retry> {
        if let Some(description) = &node.description {
            self.spend(description.len())?;
            self.prepend(schema, description);
        }
        Ok(())
    }

    fn lower_constraint(
        &mut self,
        lowered: &mut Lowered,
        node: &Node,
        constraint: &Constraint,
        placement: Placement,
    ) -> Result<(), Retry> {
        let &Constraint { keyword, ref value, source } = constraint;
        self.spend(weight_of(value))?;
        // `maxLength` would judge a stand-in or JSON text in place of the author's value, so a
        // constraint stays a keyword only where encoding does not change what it measures.
        let stays_true = match node.kind {
            Kind::List { .. } => true,
            Kind::Any => !lowered.schema.has(Keyword::AnyOf),
            _ => lowered.footprint.is_identity() && lowered.schema.has(Keyword::Type),
        };
        let types = lowered.footprint.types();
        if stays_true
            && !lowered.schema.has(keyword)
            && (placement == Placement::Nested || self.dialect.takes_at_root(keyword))
            && self.dialect.keyword_with(keyword, value, types).is_accepted()
        {
            lowered.schema.set(keyword, value.clone());
        } else if !constraint.is_vacuous() {
            let pointer = self.document[source].pointer_to(keyword);
            // Sixteen digits on each integer would tell the model nothing.
            let is_said = !is_bound_of_a_double(keyword, value);
            let fate = if is_said { "said in words" } else { "left out" };
            let is_checked = keyword != Keyword::Format || !self.document.ignores_formats;
            let check = if is_checked { ", and checked when decoding" } else { "" };
            self.note(
                Rule::UnsupportedConstraint,
                &pointer,
                format!("`{keyword}` is {fate}{check}"),
            );
            if is_said {
                self.append(&mut lowered.schema, &constraint.sentence());
            }
        }
        Ok(())
    }

    /// Whether a condition can stay as it is written, on a value that is not encoded.
    pub(super) fn takes_condition(
        &self,
        condition: &Condition,
        node: &Node,
        placement: Placement,
    ) -> bool {
        let (dialect, source) = (self.dialect, &self.document[condition.source]);
        let is_whole_schema = matches!(node.kind, Kind::Any)
            && node.origin.sole() == Some(condition.source)
            && !node.origin.is_merged;
        let takes_patterns = || {
            source
                .patterns()
                .iter()
                .all(|(pattern, _)| dialect.pattern(pattern.as_str()).is_accepted())
        };
        condition.keywords.iter().all(|&name| {
            let means_the_same = match name {
                // These depend on neighbours, which merging changes.
                Keyword::UnevaluatedItems
                | Keyword::UnevaluatedProperties
                | Keyword::Ref
                | Keyword::Enum
                | Keyword::Const
                | Keyword::Type => false,
                Keyword::AnyOf => {
                    dialect.takes_beside_any_of(Keyword::Type)
                        && dialect.takes_beside_any_of(Keyword::Description)
                }
                Keyword::DependentRequired
                | Keyword::DependentSchemas
                | Keyword::PropertyNames
                | Keyword::Contains
                | Keyword::MinContains
                | Keyword::MaxContains => true,
                _ => name.applies_in_place() || (is_whole_schema && name != Keyword::Pattern),
            };
            let mut children = source.get(name).into_iter().flat_map(Operand::children);
            means_the_same
                && self.copies()
                && dialect.takes(name)
                && (placement == Placement::Nested || dialect.takes_at_root(name))
                && children.all(|child| self.survey.takes(child))
                && takes_patterns()
        })
    }

    fn lower_condition(
        &mut self,
        lowered: &mut Lowered,
        node: &Node,
        condition: &Condition,
        placement: Placement,
    ) -> Result<(), Retry> {
        let needed = condition.keywords.iter().chain(companions(condition.keywords[0]));
        let has_room =
            !needed.chain(&[Keyword::Ref, Keyword::AnyOf]).any(|name| lowered.schema.has(*name));
        if has_room
            && lowered.footprint.is_identity()
            && self.takes_condition(condition, node, placement)
        {
            let chosen = |name| condition.keywords.contains(&name);
            lowered.schema.extend(self.copy_keywords(condition.source, chosen, placement)?);
            return Ok(());
        }
        let closes = self.document[condition.source]
            .one(Keyword::UnevaluatedProperties)
            .is_some_and(|rest| self.document.is_impossible(rest));
        if closes
            && condition.keywords == [Keyword::UnevaluatedProperties]
            && !self.dialect.allows(Feature::OpenObject)
        {
            return Ok(());
        }
        let sentence = (self.keys_sentence(node, condition))
            .unwrap_or_else(|| words::condition(self.document, condition));
        self.spend(sentence.len())?;
        let names = Vec::from_iter(condition.keywords.iter().map(|keyword| keyword.name()));
        let message =
            format!("`{}` is said in words, and checked when decoding", names.join("`, `"));
        self.note(Rule::UnsupportedConstraint, &condition.pointer, message);
        self.append(&mut lowered.schema, &sentence);
        Ok(())
    }

    fn lower_annotation(
        &mut self,
        lowered: &mut Lowered,
        node: &Node,
        (name, value): (&str, &Value),
        placement: Placement,
    ) -> Result<(), Retry> {
        self.spend(weight_of(value))?;
        // A sample in the author's shape would mislead where the wire's differs.
        let key = SchemaKey::of(name);
        let is_sample =
            matches!(key.keyword, Keyword::Default | Keyword::Examples | Keyword::Example);
        let stays_true = (!is_sample || lowered.footprint.is_identity() || value.is_null())
            // The OpenAPI spelling writes the order itself, from the declared names.
            && !(key.keyword == Keyword::PropertyOrdering && self.dialect.is_protobuf());
        let has_room = (placement == Placement::Nested || self.dialect.takes_at_root(key.clone()))
            && (!lowered.schema.has(Keyword::Ref) || self.dialect.takes_beside_ref(key.clone()));
        if stays_true && has_room && self.dialect.takes(key.clone()) {
            self.edit_host(&mut lowered.schema, key, |slot| *slot = value.clone());
            return Ok(());
        }
        let sentence =
            words::annotation(key.keyword, value, node.description.as_deref().unwrap_or_default());
        let fate = if sentence.is_some() { "said in words" } else { "left out" };
        let message = format!("`{}` is {fate}", name.escape_debug());
        self.note(Rule::UnsupportedAnnotation, &key_pointer(&node.pointer, name), message);
        if let Some(sentence) = sentence {
            self.append(&mut lowered.schema, &sentence);
        }
        Ok(())
    }

    /// Edits the annotation `key` in the schema that can hold it: `schema` itself, unless it is a
    /// reference or a union that the dialect wants bare.
    fn edit_host(
        &self,
        schema: &mut (impl RawSchema + Default + Into<Value>),
        key: SchemaKey,
        edit: impl FnOnce(&mut Value),
    ) {
        if schema.has(Keyword::Ref) && !self.dialect.takes_beside_ref(key.clone()) {
            let reference: Value = std::mem::take(schema).into();
            schema.set(Keyword::AnyOf, vec![reference]);
        } else if let Some(Value::Array(branches)) = schema.keyword_mut(Keyword::AnyOf)
            && !self.dialect.takes_beside_any_of(key.clone())
            && let Some(Value::Object(first)) =
                branches.iter_mut().min_by_key(|branch| branch.text(Keyword::Type) == Some("null"))
        {
            return self.edit_host(first, key, edit);
        }
        schema.edit(key, edit);
    }

    pub(super) fn append(&self, schema: &mut SchemaMap, sentence: &str) {
        self.describe(schema, |earlier| {
            earlier.extend([text::sentence_gap(earlier, sentence), sentence])
        });
    }

    pub(super) fn prepend(&self, schema: &mut SchemaMap, text: impl Into<String>) {
        let mut text = text.into();
        self.describe(schema, |later| {
            if !later.starts_with(&text) {
                text.extend([text::sentence_gap(&text, later), later]);
                *later = text;
            }
        });
    }

    fn describe(&self, schema: &mut SchemaMap, change: impl FnOnce(&mut String)) {
        self.edit_host(schema, Keyword::Description.into(), |slot| {
            if slot.is_null() {
                *slot = String::new().into();
            }
            if let Value::String(description) = slot {
                change(description);
            }
        });
    }
}

/// Puts keywords in the `order` in which the author wrote them, and the added ones after.
pub(super) fn sort_like<V>(schema: &mut SchemaMap, order: &KeywordMap<V>) {
    use Keyword::{AnyOf, Const, Enum, OneOf, Type};
    // Most are in order already: what the author wrote, then what was added.
    let mut written = order.keys();
    if (schema.keys().skip_while(|key| written.any(|own| own == *key)))
        .all(|key| ![Type, AnyOf, Enum].contains(&key.keyword) && order.get(key).is_none())
    {
        return;
    }
    let replaced =
        |written: Keyword| order.position(&written.into()).filter(|_| !schema.has(written));
    let (one_of, constant) = (replaced(OneOf), replaced(Const));
    schema.sort_by_key(|key| {
        let (stands_for, otherwise) = match key.keyword {
            AnyOf => (one_of, usize::MAX),
            Enum => (constant, usize::MAX),
            // A type reads best before what depends on it.
            Type => (None, 0),
            _ => (None, usize::MAX),
        };
        order.position(key).into_iter().chain(stands_for).min().map_or(otherwise, |at| at + 1)
    });
}
