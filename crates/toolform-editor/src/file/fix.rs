//! The fix for a note that has only one.

use anyhow::{Context, Result};
use indexmap::IndexSet;
use serde::Deserialize;
use toolform::json_file::{Exact, child_pointer, pointer_steps};
use toolform::{Part, Rule, Schema};

use super::{Edit, EditedFile, SchemaDraft, ToolDraft};
use crate::rows::{Conversion, Dialect, Finder};

/// The keywords that together say whether a value may be null.
const VALUE_KEYWORDS: [&str; 4] = ["type", "nullable", "enum", "const"];

/// With these, an object's properties may be listed in other places too.
const COMPOSERS: [&str; 7] =
    ["$ref", "allOf", "anyOf", "oneOf", "if", "dependentSchemas", "dependencies"];

/// A note that is to be fixed.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct NotePlace {
    pub(crate) rule: Rule,
    pub(crate) part: Part,
    pub(crate) pointer: String,
}

/// A change at a note's pointer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fix {
    Close,
    Require,
    RequireAndAllowNull,
    ListNull,
    ListNoProperties,
    NameType(&'static str),
    UseAnyOf,
    RemoveKeyword,
    Mend,
}

impl Fix {
    /// The fix for a note of `rule` at `pointer`, if it has just one there.
    pub(super) fn of(
        rule: Rule,
        pointer: &str,
        schema: &mut Finder<'_>,
        dialect: Dialect,
    ) -> Option<Self> {
        let found = schema.at(pointer)?;
        let has = |keyword: &str| found.get(keyword).is_some();
        let is_whole = !COMPOSERS.into_iter().any(has);
        let keyword = pointer.rsplit('/').next()?;
        match rule {
            Rule::OpenObject => {
                let has_rows = found.get("properties").is_some_and(|it| !it.members().is_empty());
                let is_open = !has("additionalProperties") && !has("unevaluatedProperties");
                let is_part = pointer.rsplit('/').nth(1) == Some("allOf");
                // Gemini's dialect has no word for it.
                (is_whole
                    && is_open
                    && !is_part
                    && !dialect.is_openapi
                    && (has_rows || pointer.is_empty()))
                .then_some(Self::Close)
            }
            Rule::OptionalProperty | Rule::OptionalAndNullable => {
                let list = schema.at(holder_of(pointer)?)?.get("required");
                // A tag must not be null, and a default needs a change to the tool too.
                let has_default = found.get("default").is_some_and(|it| *it != Exact::Null);
                if has_default || !matches!(list, None | Some(Exact::Array(_))) {
                    None
                } else if rule == Rule::OptionalAndNullable || names_null(found) {
                    Some(Self::Require)
                } else {
                    (is_whole && matches!(found.get("type"), Some(Exact::String(_))))
                        .then_some(Self::RequireAndAllowNull)
                }
            }
            Rule::NullableEnum if keyword == "enum" && !dialect.is_openapi => Some(Self::ListNull),
            Rule::ObjectWithoutProperties if is_whole && has("type") && !has("properties") => {
                Some(Self::ListNoProperties)
            }
            Rule::ImpliedType if !has("type") && has("properties") != has("items") => {
                Some(Self::NameType(if has("items") { "array" } else { "object" }))
            }
            Rule::ExclusiveUnion if has("oneOf") && !has("anyOf") => Some(Self::UseAnyOf),
            Rule::UnsupportedAnnotation
                if keyword == "title" || (keyword == "default" && *found == Exact::Null) =>
            {
                Some(Self::RemoveKeyword)
            }
            Rule::NonstandardType if keyword == "type" && !dialect.is_openapi => Some(Self::Mend),
            _ => None,
        }
    }

    /// What its button says.
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Close => "Allow no other keys",
            Self::Require => "Make required",
            Self::RequireAndAllowNull => "Make required and allow null",
            Self::ListNull => "Add null to the values",
            Self::ListNoProperties => "Add empty properties",
            Self::NameType(_) => "Add the type",
            Self::UseAnyOf => "Write anyOf",
            Self::RemoveKeyword => "Remove it",
            Self::Mend => "Write the standard name",
        }
    }

    fn apply(self, pointer: &str, schema: &mut Exact, dialect: Dialect) -> Option<()> {
        let below = |keyword| child_pointer(pointer, keyword);
        match self {
            Self::Close => schema.set(&below("additionalProperties"), Exact::Bool(false)),
            Self::Require | Self::RequireAndAllowNull => {
                if self == Self::RequireAndAllowNull {
                    allow_null(schema.at_mut(pointer)?, dialect)?;
                }
                let name = Exact::String(pointer_steps(pointer).last()?.into());
                let place = child_pointer(holder_of(pointer)?, "required");
                match schema.at_mut(&place) {
                    Some(list) => add(list, name),
                    None => schema.set_after(&place, "properties", Exact::Array(vec![name])),
                }
            }
            Self::ListNull => add(schema.at_mut(pointer)?, Exact::Null),
            Self::ListNoProperties => {
                schema.set_after(&below("properties"), "type", Exact::object([]))
            }
            Self::NameType(name) => {
                let Exact::Object(members) = schema.at_mut(pointer)? else { return None };
                members.insert(0, ("type".to_owned(), name.into()));
            }
            Self::UseAnyOf => {
                let Exact::Object(members) = schema.at_mut(pointer)? else { return None };
                "anyOf".clone_into(&mut members.iter_mut().find(|(key, _)| key == "oneOf")?.0);
            }
            Self::RemoveKeyword => drop(schema.remove(pointer)),
            Self::Mend => {
                let alone = Exact::object([("type", schema.at(pointer)?.clone())]);
                match Schema::mends(&alone.to_value().ok()?).pop()?.value {
                    Some(name) => schema.set(pointer, Exact::read(&name.to_string())),
                    None => drop(schema.remove(pointer)),
                }
            }
        }
        Some(())
    }
}

impl EditedFile {
    /// The tool at `position` among `edits`, with each of the `notes` fixed that still can be.
    pub(crate) fn fix(
        &self,
        edits: &[Edit],
        position: usize,
        notes: &[NotePlace],
    ) -> Result<ToolDraft> {
        let (mut fixed, slot, form) =
            self.spelt(edits, position).context("that tool is not in the file")?;
        let dialect = form.dialect();
        for (part, draft) in
            [(Part::Input, Some(&mut fixed.input)), (Part::Output, fixed.output.as_mut())]
        {
            let mut notes = IndexSet::<_>::from_iter(notes.iter().filter(|note| note.part == part));
            let Some(draft) = draft.filter(|_| !notes.is_empty()) else { continue };
            let before = draft.to_exact()?;
            let (mut schema, mut finder) = (before.clone(), Finder::new(&before));
            // From the inside out, since a fix can rename a step on the way to another.
            notes.sort_by_cached_key(|note| std::cmp::Reverse(note.pointer.matches('/').count()));
            for NotePlace { rule, pointer, .. } in notes {
                if let Some(fix) = Fix::of(*rule, pointer, &mut finder, dialect) {
                    fix.apply(pointer, &mut schema, dialect)
                        .context("this has to be changed by hand")?;
                }
            }
            *draft = match draft {
                SchemaDraft::Json { text } => SchemaDraft::Json { text: schema.write_over(text) },
                SchemaDraft::Manual { root: earlier } => {
                    let mut read = SchemaDraft::open(&schema, None).spelt_in(dialect);
                    if let SchemaDraft::Manual { root } = &mut read
                        && let Some(opened) = slot.and_then(|slot| slot.schema(part))
                    {
                        root.succeed(earlier, opened);
                    }
                    read
                }
            };
        }
        Ok(fixed)
    }
}

/// The pointer to the object that has the property at `pointer`.
fn holder_of(pointer: &str) -> Option<&str> {
    pointer.rsplit_once('/')?.0.strip_suffix("/properties")
}

fn add(list: &mut Exact, item: Exact) {
    if let Exact::Array(items) = list
        && !items.contains(&item)
    {
        items.push(item);
    }
}

fn names_null(schema: &Exact) -> bool {
    let branches = schema.get("anyOf").map_or(&[][..], Exact::listed);
    let mut types =
        branches.iter().chain([schema]).filter_map(|it| it.get("type")).flat_map(Exact::listed);
    schema.get("nullable") == Some(&Exact::Bool(true))
        || types.any(|name| name.as_str() == Some("null"))
}

/// As Allow null does, on a schema that rows may not hold as a whole.
fn allow_null(schema: &mut Exact, dialect: Dialect) -> Option<()> {
    let values = VALUE_KEYWORDS.iter().filter_map(|key| Some((*key, schema.get(key)?.clone())));
    let mut row = Conversion::lossless(&Exact::object(values))?;
    (row.nullable, row.dialect) = (true, dialect);
    let written = row.to_exact();
    for keyword in VALUE_KEYWORDS {
        let place = child_pointer("", keyword);
        match written.get(keyword) {
            Some(value) => schema.set_after(&place, "type", value.clone()),
            None => drop(schema.remove(&place)),
        }
    }
    Some(())
}
