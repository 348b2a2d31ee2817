//! Compiles the normal form for the `jsonschema` crate, which gives every verdict.

mod costs;
mod keys;
mod keywords;

use std::cmp::Ordering;
use std::sync::Arc;

use jsonschema::{Draft, PatternOptions};
use serde_json::{Map, Value, json};

use self::costs::Costs;
use super::parts::SubschemaValidator;
use crate::json::{FEW_VALUES, Tree};
use crate::schema::format::{NUMBER_FORMATS, STRING_FORMATS};
use crate::schema::{
    DefinitionId, Document, Keyword, Operand, Pattern, RawSchema, SchemaError, SubschemaId, single,
};
use crate::util::{HashSet, text};

pub(super) type CrateValidator = jsonschema::Validator<Tree>;

/// The most patterns that the crate may try on one key, which it does out of the budget's sight.
const FEW_PATTERNS: usize = 16;

/// Writes a document's rules for the crate.
#[derive(Clone, Copy)]
struct Writer<'d> {
    document: &'d Document,
    costs: &'d Costs,
    /// Which patterns are left to the crate's linear-time engine, on values and on keys alike.
    is_linear: fn(&Pattern) -> bool,
    /// Whether some patterns on keys are not, so that [`keys`] matches them all.
    matches_keys: bool,
}

/// Whether the crate could refuse the document. Reading has checked every keyword that it is
/// given, but it has its own parser for the patterns that it runs.
pub(super) fn may_refuse(document: &Document) -> bool {
    let mut operands = document.subschemas.iter().flat_map(|own| own.keywords.values());
    operands.any(|operand| match operand {
        Operand::Pattern(pattern) => !pattern.is_plain() && pattern.seems_linear(),
        Operand::Patterned(_) => true,
        _ => false,
    })
}

/// The schema as a whole, and how many subschemas the crate may have open for each of the author's.
pub(super) fn whole(
    parts: &Arc<SubschemaValidator>,
) -> Result<(CrateValidator, usize), SchemaError> {
    compile(parts, |writer| writer.whole())
}

/// Every subschema, and every keyword that holds data, as a property named by [`entry`].
/// One compilation then gives a verdict on any part: validate `{entry: value}`.
pub(super) fn parts(parts: &Arc<SubschemaValidator>) -> Result<CrateValidator, SchemaError> {
    compile(parts, |writer| writer.parts()).map(|(compiled, _)| compiled)
}

/// To be sure of a pattern is to compile it twice, so that is done only after the crate refused one.
fn compile(
    parts: &Arc<SubschemaValidator>,
    write: fn(Writer<'_>) -> Value,
) -> Result<(CrateValidator, usize), SchemaError> {
    let document = &parts.document;
    let costs = &Costs::of(document);
    let attempt = |is_linear: fn(&Pattern) -> bool| {
        let matches_keys = document.subschemas.iter().any(|subschema| {
            let patterns = subschema.patterns();
            patterns.len() > FEW_PATTERNS || !patterns.iter().all(|(key, _)| is_linear(key))
        });
        let writer = Writer { document, costs, is_linear, matches_keys };
        let frames = if matches_keys || costs.charges_any() { 2 } else { 1 };
        Ok((writer.compile(&write(writer), parts)?, frames))
    };
    if document.has_huge_automata() {
        // Our own keyword compiles a pattern only when a value meets it.
        return attempt(|_| false);
    }
    attempt(Pattern::seems_linear).or_else(|_| attempt(Pattern::is_linear))
}

pub(super) fn entry(id: SubschemaId, keyword: Option<Keyword>) -> String {
    format!("{}{}", id.0, keyword.map_or("", Keyword::name))
}

fn reference(id: SubschemaId) -> String {
    format!("#/$defs/{}", entry(id, None))
}

fn is_asserted(format: &str) -> bool {
    STRING_FORMATS.iter().any(|(name, _)| *name == format)
        || NUMBER_FORMATS.iter().any(|(name, _)| *name == format)
}

/// Whether an enum is long, and not one of strings, which the crate indexes itself.
fn is_scanned(members: &[Value]) -> bool {
    members.len() > FEW_VALUES
        && !members.iter().all(|member| member.is_string() || member.is_null())
}

impl Writer<'_> {
    fn whole(self) -> Value {
        let document = self.document;
        let bodies = document.definitions.iter().map(|definition| definition.body);
        let definitions: Map<_, _> = bodies
            .filter(|body| *body != document.root() || document.refers_to_root())
            .map(|body| (entry(body, None), self.nested(body)))
            .collect();
        let mut schema = self.nested(document.root());
        if !definitions.is_empty() {
            schema.set(Keyword::Defs, definitions);
        }
        schema
    }

    fn nested(self, id: SubschemaId) -> Value {
        self.subschema(id, |child| self.nested(child))
    }

    fn subschema(self, id: SubschemaId, child: impl Fn(SubschemaId) -> Value) -> Value {
        let rules = self.rules(id, |_| true, child);
        let Some(steps) = self.costs.charged(id) else { return rules };
        // The order of keywords is the crate's choice, but a condition always comes first.
        Value::from_iter([
            (Keyword::If, json!({keywords::COST: steps})),
            (Keyword::Then, rules),
            (Keyword::Else, false.into()),
        ])
    }

    fn parts(self) -> Value {
        let refer = |id: SubschemaId| Value::from(single(Keyword::Ref, reference(id)));
        let (mut entries, mut definitions) = (Map::new(), Map::new());
        for (index, subschema) in self.document.subschemas.iter().enumerate() {
            let id = SubschemaId(index);
            entries.insert(entry(id, None), refer(id));
            definitions.insert(entry(id, None), self.subschema(id, refer));
            for (name, operand) in subschema.each() {
                if matches!(operand, Operand::Data(_) | Operand::Pattern(_))
                    && !name.is_annotation()
                {
                    let needed = |other| {
                        other == name
                            || (other == Keyword::Format && Keyword::FORMAT_BOUNDS.contains(&name))
                    };
                    entries.insert(entry(id, Some(name)), self.rules(id, needed, refer));
                }
            }
        }
        [(Keyword::Properties, entries), (Keyword::Defs, definitions)].into_iter().collect()
    }

    /// Those of the chosen keywords that can refuse a value.
    fn rules(
        self,
        id: SubschemaId,
        chosen: impl Fn(Keyword) -> bool,
        child: impl Fn(SubschemaId) -> Value,
    ) -> Value {
        let document = self.document;
        if let Some(boolean) = document[id].boolean {
            return boolean.into();
        }
        let mut rules = Map::with_capacity(document[id].keywords.len());
        for (name, operand) in document[id].each() {
            let name = match operand {
                _ if name.is_annotation() || !chosen(name) => continue,
                // The crate knows formats that Ajv does not.
                Operand::Data(Value::String(format))
                    if name == Keyword::Format && !is_asserted(format) =>
                {
                    continue;
                }
                Operand::Pattern(pattern) if pattern.is_plain() || !(self.is_linear)(pattern) => {
                    keywords::PATTERN
                }
                Operand::Data(Value::Array(members))
                    if name == Keyword::Enum && is_scanned(members) =>
                {
                    keywords::ENUM
                }
                _ if self.matches_keys && keys::replaces(&document[id], name) => {
                    rules.insert(keywords::KEYS.to_owned(), id.0.into());
                    continue;
                }
                _ => name.name(),
            };
            let refer = |definition: DefinitionId| reference(document[definition].body);
            rules.insert(name.to_owned(), operand.render(&child, refer));
        }
        rules.into()
    }

    fn compile(
        self,
        schema: &Value,
        parts: &Arc<SubschemaValidator>,
    ) -> Result<CrateValidator, SchemaError> {
        let document = self.document;
        let mut options = jsonschema::options_for::<Tree>()
            .offline()
            .with_draft(Draft::Draft202012)
            .should_validate_formats(!document.ignores_formats)
            .with_pattern_options(PatternOptions::regex())
            .with_keyword(keywords::PATTERN, |_, source, _| keywords::pattern(source))
            .with_keyword(keywords::ENUM, |_, members, _| Ok(keywords::members(members)));
        let formats = document.subschemas.iter().filter_map(|own| own.text(Keyword::Format));
        let formats: HashSet<&str> = formats.collect();
        for &(name, check) in STRING_FORMATS.iter().filter(|(name, _)| formats.contains(name)) {
            options = options.with_format(name, check);
        }
        for &(name, check) in NUMBER_FORMATS.iter().filter(|(name, _)| formats.contains(name)) {
            options = options.with_number_format(name, check);
        }
        let uses = |keyword| {
            !formats.is_empty()
                && document.subschemas.iter().any(|subschema| subschema.has(keyword))
        };
        let orders = [Ordering::is_ge, Ordering::is_le, Ordering::is_gt, Ordering::is_lt];
        for (name, holds) in
            Keyword::FORMAT_BOUNDS.into_iter().zip(orders).filter(|(name, _)| uses(*name))
        {
            options = options.with_keyword(name.name(), move |parent, limit, _| {
                Ok(keywords::format_bound(parent, limit, holds))
            });
        }
        if self.matches_keys {
            let parts = Arc::downgrade(parts);
            options = options.with_keyword(keywords::KEYS, move |_, id, _| {
                Ok(keywords::keys(parts.clone(), id))
            });
        }
        if self.costs.charges_any() {
            options = options.with_keyword(keywords::COST, |_, steps, _| Ok(keywords::cost(steps)));
        }
        options.build(schema).map_err(|error| {
            let reason = text::shorten(&error.to_string(), 200).into_owned();
            SchemaError::invalid("", format!("the schema does not compile: {reason}"))
        })
    }
}
