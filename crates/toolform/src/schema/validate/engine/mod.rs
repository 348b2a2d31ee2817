//! Compiles the normal form for the `jsonschema` crate, which gives every verdict.

mod costs;
mod keys;
mod keywords;
mod pieces;

use std::cmp::Ordering;
use std::sync::Arc;

use jsonschema::{Draft, PatternOptions};
use serde_json::{Map, Value, json};

use self::costs::Costs;
pub(super) use self::pieces::Pieces;
use super::FRAME;
use super::parts::SubschemaValidator;
use crate::json::{FEW_VALUES, Tree};
use crate::schema::format::{NUMBER_FORMATS, STRING_FORMATS};
use crate::schema::{
    DefinitionId, Document, Keyword, Operand, Pattern, RawSchema, SchemaError, Subschema,
    SubschemaId,
};
use crate::util::{HashSet, budget, limits, text};

pub(super) type CrateValidator = jsonschema::Validator<Tree>;

/// The most patterns that the crate may try on one key, which it does out of the budget's sight.
const FEW_PATTERNS: usize = 16;

/// The subschemas that the crate may have open as it compiles: it follows eight references at once.
const MOST_OPEN: usize = 9 * limits::NESTING;

/// The subschemas that go into one validator.
struct Scope<'d> {
    subschemas: Vec<&'d Subschema>,
    costs: Costs,
    /// Whether the whole document's patterns are too large to be compiled ahead of their use.
    has_huge_automata: bool,
}

impl<'d> Scope<'d> {
    fn all(document: &'d Document) -> Self {
        Self {
            subschemas: document.subschemas.iter().collect(),
            costs: Costs::of(document),
            has_huge_automata: document.has_huge_automata(),
        }
    }
}

/// Writes a document's rules for the crate.
#[derive(Clone, Copy)]
struct Writer<'d> {
    document: &'d Document,
    scope: &'d Scope<'d>,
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
    compile(parts, &Scope::all(&parts.document), |writer| writer.whole())
}

#[cold]
fn compile(
    parts: &Arc<SubschemaValidator>,
    scope: &Scope<'_>,
    write: impl Fn(Writer<'_>) -> Value,
) -> Result<(CrateValidator, usize), SchemaError> {
    let attempt = |is_linear: fn(&Pattern) -> bool| {
        let matches_keys = scope.subschemas.iter().any(|subschema| {
            let patterns = subschema.patterns();
            patterns.len() > FEW_PATTERNS || !patterns.iter().all(|(key, _)| is_linear(key))
        });
        let writer = Writer { document: &parts.document, scope, is_linear, matches_keys };
        let frames = if matches_keys || scope.costs.charges_any() { 2 } else { 1 };
        Ok((writer.compile(&write(writer), parts)?, frames))
    };
    let attempts = || {
        if scope.has_huge_automata {
            // Our own keyword compiles a pattern only when a value meets it.
            return attempt(|_| false);
        }
        // To be sure of a pattern is to compile it twice, so that waits until the crate refuses one.
        attempt(Pattern::seems_linear).or_else(|_| attempt(Pattern::is_linear))
    };
    // The call that triggers this must not pay for it, and may have little stack.
    let room = (32 + scope.subschemas.len().min(MOST_OPEN)) * 8 * FRAME;
    stacker::maybe_grow(room, room, || budget::unmetered(attempts))
}

fn entry(id: SubschemaId) -> String {
    id.0.to_string()
}

fn reference(id: SubschemaId) -> String {
    format!("#/$defs/{}", entry(id))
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
            .map(|body| (entry(body), self.nested(body)))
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
        let Some(steps) = self.scope.costs.charged(id) else { return rules };
        // The order of keywords is the crate's choice, but a condition always comes first.
        Value::from_iter([
            (Keyword::If, json!({keywords::COST: steps})),
            (Keyword::Then, rules),
            (Keyword::Else, false.into()),
        ])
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
        let formats = self.scope.subschemas.iter().filter_map(|own| own.text(Keyword::Format));
        let formats: HashSet<&str> = formats.collect();
        for &(name, check) in STRING_FORMATS.iter().filter(|(name, _)| formats.contains(name)) {
            options = options.with_format(name, check);
        }
        for &(name, check) in NUMBER_FORMATS.iter().filter(|(name, _)| formats.contains(name)) {
            options = options.with_number_format(name, check);
        }
        let uses = |keyword| {
            !formats.is_empty()
                && self.scope.subschemas.iter().any(|subschema| subschema.has(keyword))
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
        if self.scope.costs.charges_any() {
            options = options.with_keyword(keywords::COST, |_, steps, _| Ok(keywords::cost(steps)));
        }
        options.build(schema).map_err(|error| {
            let reason = text::shorten(&error.to_string(), 200).into_owned();
            SchemaError::invalid("", format!("the schema does not compile: {reason}"))
        })
    }
}
