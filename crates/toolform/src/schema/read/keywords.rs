//! Reads one keyword, in any draft's spelling, into its operand.

use serde_json::{Map, Value};

use super::{Normalizer, Result, WrittenKeyword};
use crate::note::Rule;
use crate::schema::document::{Operand, Subschema};
use crate::schema::keyword::{Class, Holds, Keyword, SchemaKey};
use crate::schema::operand::{self, is_data_reference};
use crate::schema::raw::RawSchema;
use crate::schema::resolve::LocatedSchema;
use crate::schema::{Pattern, SchemaError, snake_case};
use crate::util::{IndexMap, text};

impl<'s> Normalizer<'s> {
    pub(super) fn keyword_of(&self, name: &str) -> Keyword {
        match Keyword::of(name) {
            Keyword::Other if self.takes_snake_case => {
                snake_case::keyword(name).unwrap_or(Keyword::Other)
            }
            keyword => keyword,
        }
    }

    /// Notes a keyword in snake_case. Its mend renames it, so the mends inside it use the new name.
    pub(super) fn respelt<'p>(
        &mut self,
        subschema: &mut Subschema,
        member: WrittenKeyword<'p, 's>,
    ) -> WrittenKeyword<'p, 's> {
        let WrittenKeyword { parent, name, value } = member;
        if !self.takes_snake_case {
            return member;
        }
        // References lead into `defs` by that name.
        let keyword = snake_case::keyword(name).filter(|keyword| *keyword != Keyword::Defs);
        let Some(keyword) = keyword else { return member };
        subschema.is_snake_case = true;
        self.note(Rule::OldSpelling, member.pointer(), format!("read `{name}` as `{keyword}`"));
        if self.mends.is_none() || parent.value.has(keyword) {
            return member;
        }
        self.mend(&parent.pointer, name, None);
        self.mend(&parent.pointer, keyword, Some(value));
        WrittenKeyword { name: keyword.name(), ..member }
    }

    pub(super) fn keyword(
        &mut self,
        subschema: &mut Subschema,
        member: WrittenKeyword<'_, 's>,
    ) -> Result<()> {
        let WrittenKeyword { parent, name, value } = member;
        let is_tuple = || parent.value.keyword(Keyword::Items).is_some_and(Value::is_array);
        let written = self.keyword_of(name);
        let keyword = match written {
            Keyword::Defs | Keyword::Definitions if subschema.pointer.is_empty() => {
                self.document.definitions_at.get_or_insert(subschema.keywords.len());
                return Ok(());
            }
            Keyword::Draft4Id if value.is_string() => return Ok(()),
            _ if written.class() == Class::Structural => return Ok(()),
            // These mean something only together with their neighbours.
            Keyword::Nullable | Keyword::NullIsAbsent => return Ok(()),
            Keyword::Required | Keyword::ExclusiveMinimum | Keyword::ExclusiveMaximum
                if value.is_boolean() =>
            {
                self.mend(&parent.pointer, name, None);
                return Ok(());
            }
            Keyword::AdditionalItems if !is_tuple() => return Ok(()),
            Keyword::AdditionalItems => Keyword::Items,
            Keyword::Items if value.as_array().is_some_and(Vec::is_empty) => return Ok(()),
            Keyword::Items if is_tuple() => Keyword::PrefixItems,
            Keyword::DynamicRef | Keyword::RecursiveRef => Keyword::Ref,
            Keyword::Dependencies => return self.dependencies(subschema, member.place()),
            _ if written.class() == Class::Normal => written,
            _ => {
                let key =
                    if written == Keyword::Other { SchemaKey::of(name) } else { written.into() };
                subschema.keywords.insert(key, Operand::Data(value.clone()));
                return Ok(());
            }
        };
        if written != keyword {
            subschema.spellings.push((keyword, written));
        }
        if let Some(operand) = self.operand(keyword, member)? {
            self.insert(subschema, keyword, operand);
        }
        Ok(())
    }

    fn operand(
        &mut self,
        keyword: Keyword,
        member: WrittenKeyword<'_, 's>,
    ) -> Result<Option<Operand>> {
        let holds = keyword.holds();
        // A serializer that writes nulls writes more than one.
        let members = || member.parent.value.as_object().into_iter().flatten();
        let is_only_null = || members().filter(|(_, value)| value.is_null()).nth(1).is_none();
        Ok(Some(match (holds, member.value) {
            (Holds::Reference, Value::Null) if is_only_null() => {
                let message = format!(
                    "`{}` is null; in YAML, put the reference in quotes, since `#` begins a comment",
                    member.name
                );
                return Err(SchemaError::invalid(member.pointer(), message));
            }
            // This is how YAML reads the name of the type, if it has no quotes.
            (_, Value::Null) if keyword == Keyword::Type && members().nth(1).is_none() => {
                let name = Value::from("null");
                self.mend(&member.parent.pointer, member.name, Some(&name));
                self.note(Rule::MalformedKeyword, member.pointer(), "read null as \"null\"");
                Operand::Data(name)
            }
            (_, Value::Null) if holds != Holds::Anything => {
                let message = format!("ignored `{keyword}`, which is null");
                self.mend(&member.parent.pointer, member.name, None);
                self.note(Rule::MalformedKeyword, member.pointer(), message);
                return Ok(None);
            }
            (_, value) if is_data_reference(keyword, value) => {
                let message =
                    "`$data` is not supported; write a fixed value, and check the rest in the tool";
                return Err(SchemaError::new(Rule::DataReference, member.pointer(), message));
            }
            (Holds::Reference, Value::String(reference)) => self.reference(member, reference)?,
            (Holds::Schema, _) => Operand::One(self.subschema(member.place())?),
            (Holds::Schemas, Value::Array(list)) if !list.is_empty() => {
                let place = member.place();
                let children = list
                    .iter()
                    .enumerate()
                    .map(|(at, child)| self.subschema(place.child(&at.to_string(), child)));
                Operand::List(children.collect::<Result<_>>()?)
            }
            (Holds::Schemas, Value::Array(_))
                if matches!(keyword, Keyword::AllOf | Keyword::PrefixItems) =>
            {
                return Ok(None);
            }
            (Holds::NamedSchemas, Value::Object(named)) => {
                self.named(keyword, &member.place(), named)?
            }
            (Holds::NamedSchemas, Value::Array(list)) if list.is_empty() => {
                self.note(Rule::MalformedKeyword, member.pointer(), "read [] as {}");
                self.mend(&member.parent.pointer, member.name, Some(&Map::new().into()));
                Operand::Named(IndexMap::default())
            }
            (Holds::Reference | Holds::Schemas | Holds::NamedSchemas, other) => {
                return Err(SchemaError::invalid(
                    member.pointer(),
                    operand::must_be(keyword, other),
                ));
            }
            (_, Value::String(source)) if keyword == Keyword::Pattern => {
                Operand::Pattern(self.pattern(source, &member.pointer())?)
            }
            (_, value) => {
                let checked = operand::check(keyword, value)
                    .map_err(|message| SchemaError::invalid(member.pointer(), message))?;
                if let Some((rule, message)) = checked.slip {
                    self.note(rule, member.pointer(), message);
                    // An annotation that is ignored still holds the author's words.
                    if checked.value.is_some() || !keyword.is_annotation() {
                        self.mend(&member.parent.pointer, member.name, checked.value.as_ref());
                    }
                }
                return Ok(checked.value.map(Operand::Data));
            }
        }))
    }

    fn named(
        &mut self,
        keyword: Keyword,
        place: &LocatedSchema<'s>,
        named: &'s Map<String, Value>,
    ) -> Result<Operand> {
        let mut children = IndexMap::with_capacity_and_hasher(named.len(), <_>::default());
        let mut patterns = Vec::new();
        for (name, value) in named {
            if keyword == Keyword::Properties
                && Keyword::of(name) == Keyword::Required
                && value.is_array()
            {
                continue;
            }
            let place = place.child(name, value);
            if keyword != Keyword::PatternProperties {
                children.insert(name.clone(), self.subschema(place)?);
                continue;
            }
            let pattern = match self.pattern(name, &place.pointer) {
                Err(error) if self.gaps.is_some() => {
                    self.pass_over(keyword, error)?;
                    continue;
                }
                read => read?,
            };
            let mut child = self.subschema(place.clone())?;
            match children.get(pattern.as_str()) {
                // Two patterns became one when they were mended.
                Some(&twin) => {
                    let both = Operand::List(vec![twin, child]);
                    child = self.invent(&place.pointer, Keyword::AllOf, both);
                }
                None => patterns.push(pattern.clone()),
            }
            children.insert(pattern.as_str().to_owned(), child);
        }
        Ok(match keyword {
            Keyword::PatternProperties => {
                Operand::Patterned(patterns.into_iter().zip(children.into_values()).collect())
            }
            _ => Operand::Named(children),
        })
    }

    fn pattern(&mut self, source: &str, pointer: &str) -> Result<Pattern> {
        let pattern = Pattern::parse(source)
            .map_err(|error| SchemaError::invalid(pointer, error.to_string()))?;
        self.memory += pattern.memory();
        if pattern.as_str() != source {
            let message = format!("read the pattern as {}", text::quote(pattern.as_str()));
            self.note(Rule::NonstandardRegex, pointer, message);
        }
        Ok(pattern)
    }

    /// Draft 7's `dependencies` is two keywords of today's.
    fn dependencies(&mut self, subschema: &mut Subschema, place: LocatedSchema<'s>) -> Result<()> {
        let Value::Object(dependencies) = place.value else {
            return Err(SchemaError::invalid(place.pointer, "`dependencies` must be an object"));
        };
        let (mut required, mut schemas) = (Map::new(), IndexMap::default());
        for (name, value) in dependencies {
            if value.is_array() {
                required.insert(name.clone(), value.clone());
            } else {
                schemas.insert(name.clone(), self.subschema(place.child(name, value))?);
            }
        }
        if !required.is_empty() {
            let checked = operand::check(Keyword::DependentRequired, &required.into())
                .map_err(|message| SchemaError::invalid(&place.pointer, message))?;
            if let Some(value) = checked.value {
                self.insert(subschema, Keyword::DependentRequired, Operand::Data(value));
            }
        }
        if !schemas.is_empty() {
            self.insert(subschema, Keyword::DependentSchemas, Operand::Named(schemas));
        }
        for keyword in [Keyword::DependentRequired, Keyword::DependentSchemas] {
            subschema.spellings.push((keyword, Keyword::Dependencies));
        }
        Ok(())
    }
}
