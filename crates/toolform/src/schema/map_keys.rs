//! Slips in what generators say of a map's keys.

use serde_json::Value;

use super::Pattern;
use super::document::{DefinitionBody, DefinitionId, Operand, Subschema, SubschemaId};
use super::keyword::Keyword;
use super::read::Normalizer;
use super::shape::is_bound_of_a_double;
use crate::json::Types;
use crate::note::Rule;
use crate::util::{HashMap, text};

/// Patterns that stand for any key, although `.` stops at a line break. TypeBox writes the first
/// two, and Effect the third.
const CATCH_ALLS: [&str; 8] = ["^(.*)$", "^.*$", "", ".*", "(.*)", "^.*", ".*$", r"^[\s\S]*$"];

const INTEGER_TEXT: &str = r"^-?\d+$";
const NUMBER_TEXT: &str = r"^-?\d+(\.\d+)?$";

impl Normalizer<'_> {
    /// Reads a map's only pattern, if it takes every key, as `additionalProperties`.
    pub(super) fn catch_all_pattern(&mut self, map: &mut Subschema) {
        let [(pattern, values)] = map.patterns() else { return };
        // A pattern also judges listed properties, which `additionalProperties` would not.
        if !CATCH_ALLS.contains(&pattern.as_str())
            || map.has(Keyword::AdditionalProperties)
            || map.properties().next().is_some()
        {
            return;
        }
        let message = format!("read the pattern {} as any key", text::quote(pattern.as_str()));
        self.note(Rule::CatchAllPattern, map.pointer_to(Keyword::PatternProperties), message);
        let (values, written) = (Operand::One(*values), Keyword::PatternProperties);
        if let Some(operand) = map.keywords.rename(written, Keyword::AdditionalProperties) {
            *operand = values;
            map.spellings.push((Keyword::AdditionalProperties, written));
        }
    }

    /// Reads `propertyNames` that ask for numbers, which no key is, as asking for their digits.
    pub(super) fn numeric_keys(&mut self) {
        let maps = self.document.subschemas.iter();
        let keys: Vec<SubschemaId> =
            maps.filter_map(|own| own.one(Keyword::PropertyNames)).collect();
        let mut twins = HashMap::default();
        for id in keys {
            let own = &self.document[id];
            let mended = match own.reference() {
                Some(definition)
                    if own.names().filter(|name| !name.is_annotation()).count() == 1 =>
                {
                    let mut own = own.clone();
                    let twin = twins.entry(definition).or_insert_with(|| self.twin(definition));
                    twin.map(|twin| {
                        own.set(Keyword::Ref, Operand::Reference(twin));
                        own
                    })
                }
                _ => as_text(own),
            };
            if let Some(mended) = mended {
                let message = "read the numbers as their text, since a key is always a string";
                self.note(Rule::NumericKey, &mended.pointer, message);
                self.document.subschemas[id.0] = mended;
            }
        }
    }

    /// A definition for the same numbers as keys. The author's may also describe values.
    fn twin(&mut self, definition: DefinitionId) -> Option<DefinitionId> {
        let DefinitionBody { name, body, rank } = self.document[definition].clone();
        let body = self.add(as_text(&self.document[body])?);
        let name = self.names.claim(&format!("{name}Key"));
        self.document.definitions.push(DefinitionBody { name, body, rank });
        Some(DefinitionId(self.document.definitions.len() - 1))
    }
}

/// The schema for the text of the numbers that `keys` allows, unless it has a rule that text cannot keep.
fn as_text(keys: &Subschema) -> Option<Subschema> {
    let carries_over = |(keyword, operand): (Keyword, &Operand)| match (keyword, operand) {
        (Keyword::Type | Keyword::Enum | Keyword::Const, _) => true,
        (_, Operand::Data(bound)) if is_bound_of_a_double(keyword, bound) => true,
        _ => keyword.is_annotation(),
    };
    if !keys.each().all(carries_over) {
        return None;
    }
    let digits = |source| Pattern::parse(source).ok().map(Operand::Pattern);
    let (keyword, operand) = match (keys.members(), keys.types()) {
        (Some(members), types)
            if types.meets(Types::NUMBER) && members.iter().any(Value::is_number) =>
        {
            let text = |member: &Value| match member {
                Value::Number(number) => number.to_string().into(),
                other => other.clone(),
            };
            (Keyword::Enum, Operand::Data(members.iter().map(text).collect()))
        }
        (None, Types::INTEGER) => (Keyword::Pattern, digits(INTEGER_TEXT)?),
        (None, Types::NUMBER) => (Keyword::Pattern, digits(NUMBER_TEXT)?),
        _ => return None,
    };
    let mut text = keys.clone();
    text.keywords.retain(|key, _| matches!(key.keyword, Keyword::Title | Keyword::Description));
    text.set(Keyword::Type, Operand::Data(Types::STRING.keyword()));
    text.set(keyword, operand);
    Some(text)
}
