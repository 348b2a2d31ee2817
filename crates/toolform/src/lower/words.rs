//! What descriptions say in place of keywords. A model pays for each word, so they are few.

use serde_json::{Map, Value};

use super::default::states_default;
use super::lowerer::{Lowerer, typed};
use crate::json::Types;
use crate::schema::shape::{Condition, Node, is_bound_of_a_double};
use crate::schema::{Document, Keyword, SubschemaId, raw_children_mut, strings};
use crate::util::text;

/// What is worth saying of an annotation that cannot stay a keyword.
pub(super) fn annotation(keyword: Keyword, value: &Value, description: &str) -> Option<String> {
    match (keyword, value) {
        (_, Value::Null) => None,
        (Keyword::Default, _) if states_default(description, value) => None,
        (Keyword::Default, _) => Some(format!("Default: {value}.")),
        (Keyword::Example, _) => Some(format!("Example: {value}.")),
        (Keyword::Examples, Value::Array(examples)) if !examples.is_empty() => {
            Some(format!("For example: {}.", text::join(examples, "or")))
        }
        (Keyword::Deprecated, Value::Bool(true)) => Some("Deprecated.".to_owned()),
        (Keyword::ContentEncoding, Value::String(encoding)) => {
            Some(format!("Encoding: {encoding}."))
        }
        (Keyword::ContentMediaType, Value::String(media_type)) => {
            Some(format!("Media type: {media_type}."))
        }
        _ => None,
    }
}

pub(super) fn condition(document: &Document, condition: &Condition) -> String {
    in_plain_words(document, condition).unwrap_or_else(|| {
        let chosen = |name| condition.keywords.contains(&name);
        let schema =
            document.standalone(|refer| document.render_keywords(condition.source, chosen, refer));
        format!("Must also satisfy the JSON Schema {}.", Value::from(schema))
    })
}

/// The commonest rules are about which properties are there, and have plain words.
fn in_plain_words(document: &Document, condition: &Condition) -> Option<String> {
    let source = &document[condition.source];
    let names = |list: &Value| text::join(strings(list).map(Value::from), "and");
    let only_requires = |id: SubschemaId| {
        let has_nothing_else =
            document[id].names().all(|name| name == Keyword::Required || name == Keyword::Type);
        document[id]
            .data(Keyword::Required)
            .filter(|list| has_nothing_else && strings(list).next().is_some())
    };
    match condition.keywords[..] {
        [union @ (Keyword::AnyOf | Keyword::OneOf)] => {
            let options: Option<Vec<String>> =
                source.list(union).iter().map(|branch| only_requires(*branch).map(names)).collect();
            let amount = if union == Keyword::OneOf { "exactly" } else { "at least" };
            Some(format!("Give {amount} one of: {}.", options?.join("; ")))
        }
        [Keyword::Not] => {
            let forbidden = only_requires(source.one(Keyword::Not)?)?;
            let together = if strings(forbidden).count() > 1 { " together" } else { "" };
            Some(format!("Do not give {}{together}.", names(forbidden)))
        }
        [Keyword::DependentRequired] => {
            let rules = source.data(Keyword::DependentRequired)?.as_object()?;
            let rules = rules.iter().filter(|(_, others)| strings(others).next().is_some());
            let rules = rules.map(|(name, others)| {
                format!("With {}, also give {}.", Value::from(name.as_str()), names(others))
            });
            Some(rules.collect::<Vec<_>>().join(" "))
        }
        [Keyword::PropertyNames] => {
            let keys = source
                .one(Keyword::PropertyNames)
                .filter(|keys| document[*keys].boolean.is_none())?;
            let schema = document.standalone(|refer| {
                document.render_keywords(keys, |name| name != Keyword::Type, refer)
            });
            Some(format!("Keys must satisfy the JSON Schema {}.", Value::from(schema)))
        }
        [Keyword::UnevaluatedProperties] => document
            .is_impossible(source.one(Keyword::UnevaluatedProperties)?)
            .then(|| "No other keys.".to_owned()),
        _ => None,
    }
}

/// Leaves out the bounds that go without saying, wherever that only allows more.
fn drop_bounds_of_doubles(schema: &mut Map<String, Value>) {
    schema.retain(|name, value| !is_bound_of_a_double(Keyword::of(name), value));
    for child in raw_children_mut(schema) {
        if !matches!(child.keyword, Keyword::Not | Keyword::If)
            && let Some(child) = child.schema.as_object_mut()
        {
            drop_bounds_of_doubles(child);
        }
    }
}

impl Lowerer<'_> {
    /// How to write the node as JSON text, with its schema if that says more than its type.
    pub(super) fn text_sentence(&self, node: &Node) -> String {
        let mut schema = node.origin.render(self.document);
        drop_bounds_of_doubles(&mut schema);
        let noun = match node.types {
            Types::OBJECT => "A JSON object",
            Types::ARRAY => "A JSON array",
            _ => "A JSON value",
        };
        let is_redundant = |(name, value): (&String, &Value)| match Keyword::of(name) {
            Keyword::Type => {
                Types::CONTAINER.includes(node.types) && node.types != Types::CONTAINER
            }
            Keyword::Properties | Keyword::AdditionalProperties | Keyword::Items => {
                *value == true || value.as_object().is_some_and(|inner| inner.is_empty())
            }
            Keyword::PropertyNames => *value == Value::from(typed(Types::STRING)),
            Keyword::Default | Keyword::Examples | Keyword::Example | Keyword::ContentSchema => {
                value.is_null()
            }
            keyword => keyword.is_annotation() && keyword != Keyword::Defs,
        };
        if schema.iter().all(is_redundant) {
            return format!("{noun}, written as text.");
        }
        format!("{noun}, written as text, that fits the JSON Schema {}.", Value::from(schema))
    }
}
