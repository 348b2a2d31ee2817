//! Reads raw JSON Schema of any draft into the normal form.

mod keywords;
mod references;

use std::collections::VecDeque;
use std::fmt::Display;

use serde_json::{Map, Value};

use super::document::{DefinitionId, Document, Operand, Subschema, SubschemaId};
use super::keyword::Keyword;
use super::raw::{RawSchema, single};
use super::resolve::{LocatedSchema, Resolver, Scope};
use super::salvage::Gap;
use super::{KeywordMap, Mend, SchemaError, operand, snake_case};
use crate::json::child_pointer;
use crate::note::{Note, Rule};
use crate::util::names::Namespace;
use crate::util::text::{self, excerpt};
use crate::util::{HashMap, limits};

type Result<T> = std::result::Result<T, SchemaError>;

const DRAFTS: [&str; 7] = [
    "draft-04",
    "draft-06",
    "draft-07",
    "2019-09",
    "2020-12",
    "json-schema.org/schema",
    "spec.openapis.org",
];

pub(super) struct Normalizer<'s> {
    pub(super) document: Document,
    notes: Vec<Note>,
    /// If they are asked for. Reading then goes on past a keyword that cannot be read.
    mends: Option<Vec<Mend>>,
    /// If reading is to go on past what cannot be read, for a schema that is used without it.
    gaps: Option<Vec<Gap>>,
    /// Those of the subschemas that are still being read, which have no id yet.
    open_gaps: Vec<(Keyword, SchemaError)>,
    /// Whether the schema is Gemini's, whose keywords have a second spelling.
    takes_snake_case: bool,
    resolver: Resolver<'s>,
    hoisted: HashMap<(usize, Scope), DefinitionId>,
    /// Definitions wait here, so that a long chain of references does not deepen the call stack.
    unread: VecDeque<(DefinitionId, LocatedSchema<'s>)>,
    pub(super) names: Namespace,
    /// References can copy a subschema many times over. This bounds the total.
    most_subschemas: usize,
    /// About how many bytes the subschemas and their patterns take so far.
    memory: usize,
}

/// A keyword as it is written. Its place is worked out only if something needs it.
#[derive(Clone, Copy)]
struct WrittenKeyword<'p, 's> {
    parent: &'p LocatedSchema<'s>,
    name: &'s str,
    value: &'s Value,
}

impl<'s> WrittenKeyword<'_, 's> {
    fn place(self) -> LocatedSchema<'s> {
        self.parent.child(self.name, self.value)
    }

    fn pointer(self) -> String {
        self.place().pointer
    }
}

pub(super) fn read(schema: &Value) -> Result<(Document, Vec<Note>)> {
    let done = read_whole(schema, None)?;
    Ok((done.document, done.notes))
}

/// Leaves out each keyword that cannot be read. Only a limit stops it.
pub(super) fn leniently(schema: &Value) -> Result<(Document, Vec<Note>, Vec<Gap>)> {
    let done = read_whole(schema, Some(Vec::new()))?;
    Ok((done.document, done.notes, done.gaps.unwrap_or_default()))
}

fn read_whole(schema: &Value, gaps: Option<Vec<Gap>>) -> Result<Normalizer<'_>> {
    let mut normalizer = normalize(schema, None, gaps)?;
    // These look through references, so they wait until all is read.
    normalizer.numeric_keys();
    normalizer.require_discriminators()?;
    Ok(normalizer)
}

pub(super) fn mends(schema: &Value) -> Vec<Mend> {
    normalize(schema, Some(Vec::new()), None).ok().and_then(|done| done.mends).unwrap_or_default()
}

fn normalize(
    schema: &Value,
    mends: Option<Vec<Mend>>,
    gaps: Option<Vec<Gap>>,
) -> Result<Normalizer<'_>> {
    let values = crate::json::measure(schema)
        .map_err(|error| SchemaError::new(Rule::OverLimit, "", format!("the schema is {error}")))?;
    let (resolver, root) = Resolver::new(schema);
    let mut normalizer = Normalizer {
        document: Document {
            subschemas: Vec::with_capacity((values / 2).min(64)),
            ..Document::default()
        },
        notes: Vec::new(),
        mends,
        gaps,
        open_gaps: Vec::new(),
        takes_snake_case: snake_case::applies_to(schema),
        resolver,
        hoisted: HashMap::default(),
        unread: VecDeque::new(),
        names: Namespace::default(),
        most_subschemas: 16 * values + 10_000,
        memory: 0,
    };
    if let Some(draft) = schema.text(Keyword::Schema)
        && !DRAFTS.iter().any(|known| draft.contains(known))
    {
        let message = format!("read {} as draft 2020-12", text::quote(draft));
        normalizer.note(Rule::UnknownDraft, "/$schema", message);
    }
    normalizer.hoist(root);
    while let Some((definition, place)) = normalizer.unread.pop_front() {
        normalizer.document.definitions[definition.0].body = normalizer.subschema(place)?;
    }
    normalizer.name_definitions();
    normalizer.drop_holders_of_definitions();
    Ok(normalizer)
}

impl<'s> Normalizer<'s> {
    pub(super) fn note(
        &mut self,
        rule: Rule,
        pointer: impl Into<String>,
        message: impl Into<String>,
    ) {
        self.notes.push(Note::new(rule, pointer, message));
    }

    /// Records that the key under `parent` should be `value`, or be removed.
    pub(super) fn mend(&mut self, parent: &str, key: impl Display, value: Option<&Value>) {
        if let Some(mends) = &mut self.mends {
            mends.push(Mend { pointer: child_pointer(parent, key), value: value.cloned() });
        }
    }

    pub(super) fn add(&mut self, subschema: Subschema) -> SubschemaId {
        self.memory += subschema.memory();
        self.document.subschemas.push(subschema);
        SubschemaId(self.document.subschemas.len() - 1)
    }

    /// Adds a subschema of one keyword, which stands for something that the author wrote at `pointer`.
    pub(super) fn invent(
        &mut self,
        pointer: &str,
        keyword: Keyword,
        operand: Operand,
    ) -> SubschemaId {
        let keywords = KeywordMap::from_iter([(keyword.into(), operand)]);
        self.add(Subschema { pointer: pointer.to_owned(), keywords, ..Subschema::default() })
    }

    fn subschema(&mut self, place: LocatedSchema<'s>) -> Result<SubschemaId> {
        if self.document.subschemas.len() > self.most_subschemas {
            let message =
                "its references expand to too many subschemas; refer to entries of `$defs` only";
            return Err(SchemaError::new(Rule::OverLimit, place.pointer, message));
        }
        if self.memory > limits::SCHEMA_MEMORY {
            let most = limits::SCHEMA_MEMORY >> 20;
            let message =
                format!("reading it takes more than the limit of {most} MiB; make it smaller");
            return Err(SchemaError::new(Rule::OverLimit, place.pointer, message));
        }
        let place = self.resolver.enter(place);
        let mut subschema = Subschema { pointer: place.pointer.clone(), ..Subschema::default() };
        let outer_gaps = self.open_gaps.len();
        match place.value {
            Value::Bool(boolean) => subschema.boolean = Some(*boolean),
            Value::Object(raw) => {
                let has_nulls = self.takes_snake_case && snake_case::has_every_field(raw);
                subschema.keywords =
                    KeywordMap::with_capacity(if has_nulls { 0 } else { raw.len() });
                for (name, value) in raw {
                    if has_nulls && value.is_null() {
                        self.mend(&place.pointer, name, None);
                        continue;
                    }
                    let member = WrittenKeyword { parent: &place, name, value };
                    let member = self.respelt(&mut subschema, member);
                    if let Err(error) = self.keyword(&mut subschema, member) {
                        self.pass_over(self.keyword_of(member.name), error)?;
                    }
                }
                if let Err(error) = self.mend_together(&mut subschema, raw) {
                    self.pass_over(Keyword::Format, error)?;
                    drop(Keyword::FORMAT_BOUNDS.map(|bound| subschema.unset(bound)));
                }
            }
            other => {
                if let Err(error) = self.shorthand(&mut subschema, other) {
                    self.pass_over(Keyword::Other, error)?;
                }
            }
        }
        let owner = self.add(subschema);
        if let Some(gaps) = &mut self.gaps {
            let own = self.open_gaps.drain(outer_gaps..);
            gaps.extend(own.map(|(keyword, error)| Gap { owner, keyword, error }));
        }
        Ok(owner)
    }

    /// Goes on without a keyword that cannot be read, if this reading does.
    fn pass_over(&mut self, keyword: Keyword, error: SchemaError) -> Result<()> {
        if self.gaps.is_some() && error.rule != Rule::OverLimit {
            self.open_gaps.push((keyword, error));
        } else if self.mends.is_none() {
            return Err(error);
        }
        Ok(())
    }

    /// A bare type name, or PHP's empty object, in the place of a schema.
    fn shorthand(&mut self, subschema: &mut Subschema, value: &Value) -> Result<()> {
        let meaning = match value.as_str().and_then(operand::type_name) {
            Some(name) => {
                subschema.set(Keyword::Type, Operand::Data(name.into()));
                single(Keyword::Type, name)
            }
            None if value.as_array().is_some_and(Vec::is_empty) => Map::new(),
            None => {
                let message = format!(
                    "{} is not a schema; write an object such as {{\"type\": \"string\"}}",
                    excerpt(value)
                );
                return Err(SchemaError::invalid(&subschema.pointer, message));
            }
        };
        let meaning = Value::from(meaning);
        self.note(Rule::MalformedKeyword, &subschema.pointer, format!("read {value} as {meaning}"));
        if let Some(mends) = &mut self.mends {
            mends.push(Mend { pointer: subschema.pointer.clone(), value: Some(meaning) });
        }
        Ok(())
    }

    /// Adds a keyword. Two spellings can give the same one twice, and then both apply.
    pub(super) fn insert(&mut self, subschema: &mut Subschema, keyword: Keyword, operand: Operand) {
        match (subschema.get_mut(keyword), operand) {
            (None, operand) => subschema.set(keyword, operand),
            (Some(Operand::List(all)), Operand::List(more)) if keyword == Keyword::AllOf => {
                all.extend(more)
            }
            (Some(_), operand) => {
                let second = self.invent(&subschema.pointer, keyword, operand);
                self.insert(subschema, Keyword::AllOf, Operand::List(vec![second]));
            }
        }
    }
}
