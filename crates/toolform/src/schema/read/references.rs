//! Follows references, and makes a named definition of each place that one leads to.

use serde_json::Value;

use super::{Normalizer, Result, WrittenKeyword};
use crate::note::Rule;
use crate::schema::SchemaError;
use crate::schema::document::{DefinitionBody, DefinitionId, Document, Operand, SubschemaId};
use crate::schema::keyword::{Class, Keyword};
use crate::schema::resolve::LocatedSchema;
use crate::util::HashSet;
use crate::util::text::{self, excerpt};

impl<'s> Normalizer<'s> {
    pub(super) fn reference(
        &mut self,
        member: WrittenKeyword<'_, 's>,
        reference: &str,
    ) -> Result<Operand> {
        let (place, is_dynamic) = (member.place(), self.keyword_of(member.name) != Keyword::Ref);
        let corrected = self.correct_reference(&place, member.parent);
        let reference = corrected.as_deref().unwrap_or(reference);
        let target = self.resolver.resolve(&place, reference, is_dynamic).ok_or_else(|| {
            let remedy = if reference.starts_with('#') {
                "add that definition, or correct the path"
            } else {
                "other documents are never fetched, so copy it into `$defs`"
            };
            let message =
                format!("{} leads to nothing in this schema; {remedy}", text::quote(reference));
            SchemaError::new(Rule::DanglingReference, &place.pointer, message)
        })?;
        Ok(Operand::Reference(self.hoist(target)))
    }

    /// What the `$ref` at `place` means, if it was [pasted](crate::schema::pasted) and names another place.
    fn correct_reference(
        &mut self,
        place: &LocatedSchema<'s>,
        parent: &LocatedSchema<'s>,
    ) -> Option<String> {
        let meant = Value::from(self.resolver.correction(place)?);
        let message = format!("read {} as {}", excerpt(place.value), excerpt(&meant));
        self.note(Rule::MisplacedDefinition, &place.pointer, message);
        self.mend(&parent.pointer, Keyword::Ref, Some(&meant));
        meant.as_str().map(str::to_owned)
    }

    pub(super) fn hoist(&mut self, place: LocatedSchema<'s>) -> DefinitionId {
        let next = DefinitionId(self.document.definitions.len());
        let id = *self.hoisted.entry((place.address(), place.scope.clone())).or_insert(next);
        if id == next {
            let name = place.pointer.rsplit_once('/').map_or("root", |(_, last)| last);
            let name = referencing::unescape_segment(name).into_owned();
            let rank = self.resolver.rank(&place);
            self.document.definitions.push(DefinitionBody { name, body: SubschemaId(0), rank });
            self.unread.push_back((id, place));
        }
        id
    }

    /// The author's own definitions choose first, so that they keep their names.
    pub(super) fn name_definitions(&mut self) {
        let Document { definitions, subschemas, .. } = &mut self.document;
        if definitions.len() == 1 {
            return;
        }
        let mut claimants: Vec<&mut DefinitionBody> = definitions.iter_mut().collect();
        claimants.sort_by_key(|definition| {
            let holder =
                subschemas[definition.body.0].pointer.rsplit_once('/').map(|(holder, _)| holder);
            !matches!(holder, Some("/$defs" | "/definitions"))
        });
        for definition in claimants {
            let legal = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
            let name = definition.name.replace(|c| !legal(c), "_");
            definition.name = self.names.claim(if name.is_empty() { "_" } else { &name });
        }
    }

    /// An unknown keyword that references lead into, such as OpenAPI's `components`, is `$defs` by another name.
    pub(super) fn drop_holders_of_definitions(&mut self) {
        let document = &mut self.document;
        let root = document.root();
        let places =
            document.definitions.iter().map(|definition| &document[definition.body].pointer);
        let holders: HashSet<String> = places
            .filter_map(|pointer| pointer.split('/').nth(1))
            .map(|step| referencing::unescape_segment(step).into_owned())
            .filter(|name| Keyword::of(name).class() != Class::Normal)
            .collect();
        document.subschemas[root.0].keywords.retain(|key, _| !holders.contains(key.name()));
    }
}
