//! The normal form: a mended schema in 2020-12 spelling, whose every reference names a definition.

use std::ops::Index;

use serde_json::{Map, Value};
use smallvec::SmallVec;

use super::keyword::{Keyword, SchemaKey};
use super::keyword_map::KeywordMap;
use super::raw::{RawSchema, single};
use crate::json::{Types, key_pointer};
use crate::schema::Pattern;
use crate::util::{IndexMap, IndexSet};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SubschemaId(pub(crate) usize);

/// A few subschemas, which seldom need the heap.
pub(crate) type Ids = SmallVec<[SubschemaId; 4]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DefinitionId(pub(crate) usize);

impl DefinitionId {
    /// The schema as a whole, which `#` refers to.
    pub(crate) const ROOT: Self = Self(0);
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Document {
    pub(crate) subschemas: Vec<Subschema>,
    /// The root, then what it reaches.
    pub(crate) definitions: Vec<DefinitionBody>,
    /// How many of the root's keywords the author wrote before the definitions.
    pub(crate) definitions_at: Option<usize>,
    /// Whether `format` is left to another validator.
    pub(crate) ignores_formats: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct DefinitionBody {
    /// Unique, and safe in a `$ref` without escapes.
    pub(crate) name: String,
    pub(crate) body: SubschemaId,
    /// Sorts definitions into the author's order.
    pub(crate) rank: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Subschema {
    /// Where the author wrote it.
    pub(crate) pointer: String,
    /// Set for the schemas `true` and `false`, which have no keywords.
    pub(crate) boolean: Option<bool>,
    pub(crate) keywords: KeywordMap<Operand>,
    /// Keywords that the author spelt otherwise, and how.
    pub(crate) spellings: Vec<(Keyword, Keyword)>,
    pub(crate) null_is_absent: bool,
    /// Whether its keywords are spelt as Google's SDK for Python has them.
    pub(crate) is_snake_case: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Operand {
    Data(Value),
    Pattern(Pattern),
    Reference(DefinitionId),
    One(SubschemaId),
    List(Vec<SubschemaId>),
    Named(IndexMap<String, SubschemaId>),
    Patterned(Vec<(Pattern, SubschemaId)>),
}

impl Operand {
    pub(crate) fn children(&self) -> Ids {
        match self {
            Self::Data(_) | Self::Pattern(_) | Self::Reference(_) => Ids::new(),
            Self::One(child) => Ids::from_elem(*child, 1),
            Self::List(children) => Ids::from_slice(children),
            Self::Named(children) => children.values().copied().collect(),
            Self::Patterned(children) => children.iter().map(|(_, child)| *child).collect(),
        }
    }

    /// The operand as JSON, with its subschemas and its reference written by the caller.
    pub(crate) fn render(
        &self,
        mut child: impl FnMut(SubschemaId) -> Value,
        reference: impl FnOnce(DefinitionId) -> String,
    ) -> Value {
        match self {
            Self::Data(value) => value.clone(),
            Self::Pattern(pattern) => pattern.as_str().into(),
            Self::Reference(definition) => reference(*definition).into(),
            Self::One(id) => child(*id),
            Self::List(ids) => ids.iter().map(|id| child(*id)).collect(),
            Self::Named(ids) => ids.iter().map(|(name, id)| (name.as_str(), child(*id))).collect(),
            Self::Patterned(ids) => {
                ids.iter().map(|(key, id)| (key.as_str(), child(*id))).collect()
            }
        }
    }
}

impl Subschema {
    /// The keywords, in the author's order.
    pub(crate) fn each(&self) -> impl Iterator<Item = (Keyword, &Operand)> + Clone {
        self.keywords.iter().map(|(key, operand)| (key.keyword, operand))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = Keyword> + Clone {
        self.each().map(|(keyword, _)| keyword)
    }

    #[inline]
    pub(crate) fn get(&self, keyword: Keyword) -> Option<&Operand> {
        self.keywords.get(&keyword.into())
    }

    pub(super) fn get_mut(&mut self, keyword: Keyword) -> Option<&mut Operand> {
        self.keywords.get_mut(&keyword.into())
    }

    pub(super) fn set(&mut self, keyword: Keyword, operand: Operand) {
        self.keywords.insert(keyword.into(), operand);
    }

    pub(super) fn unset(&mut self, keyword: Keyword) -> Option<Operand> {
        self.keywords.remove(keyword)
    }

    #[inline]
    pub(crate) fn has(&self, keyword: Keyword) -> bool {
        self.keywords.contains(keyword)
    }

    #[inline]
    pub(crate) fn data(&self, keyword: Keyword) -> Option<&Value> {
        match self.get(keyword)? {
            Operand::Data(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn count(&self, keyword: Keyword) -> Option<u64> {
        self.data(keyword)?.as_u64()
    }

    pub(crate) fn text(&self, keyword: Keyword) -> Option<&str> {
        self.data(keyword)?.as_str()
    }

    #[inline]
    pub(crate) fn has_any(&self, keywords: &[Keyword]) -> bool {
        keywords.iter().any(|keyword| self.has(*keyword))
    }

    #[inline]
    pub(crate) fn one(&self, keyword: Keyword) -> Option<SubschemaId> {
        match self.get(keyword)? {
            Operand::One(id) => Some(*id),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn list(&self, keyword: Keyword) -> &[SubschemaId] {
        match self.get(keyword) {
            Some(Operand::List(ids)) => ids,
            _ => &[],
        }
    }

    #[inline]
    pub(crate) fn named(&self, keyword: Keyword) -> Option<&IndexMap<String, SubschemaId>> {
        match self.get(keyword)? {
            Operand::Named(ids) => Some(ids),
            _ => None,
        }
    }

    /// The subschemas that judge the value itself rather than a part of it, but for `$ref`'s.
    pub(crate) fn in_place(&self) -> impl Iterator<Item = SubschemaId> {
        self.each()
            .filter(|(keyword, _)| keyword.applies_in_place())
            .flat_map(|(_, operand)| operand.children())
    }

    /// The branches of `anyOf` and `oneOf`.
    pub(crate) fn branches(&self) -> impl Iterator<Item = SubschemaId> {
        Keyword::UNIONS.into_iter().flat_map(|union| self.list(union)).copied()
    }

    pub(crate) fn properties(&self) -> impl Iterator<Item = (&str, SubschemaId)> {
        let listed = self.named(Keyword::Properties).into_iter().flatten();
        listed.map(|(name, id)| (name.as_str(), *id))
    }

    pub(crate) fn property(&self, name: &str) -> Option<SubschemaId> {
        self.named(Keyword::Properties)?.get(name).copied()
    }

    pub(crate) fn patterns(&self) -> &[(Pattern, SubschemaId)] {
        match self.get(Keyword::PatternProperties) {
            Some(Operand::Patterned(patterns)) => patterns,
            _ => &[],
        }
    }

    /// The subschemas that judge the member `key`.
    pub(crate) fn for_member(&self, key: &str) -> Ids {
        let matching = self.patterns().iter().filter(|(pattern, _)| pattern.is_match(key));
        let mut found = Ids::from_iter(self.property(key));
        found.extend(matching.map(|(_, id)| *id));
        if found.is_empty() {
            found.extend(self.one(Keyword::AdditionalProperties));
        }
        found
    }

    /// The subschema that judges the item at `index`.
    pub(crate) fn for_item(&self, index: usize) -> Option<SubschemaId> {
        self.list(Keyword::PrefixItems).get(index).copied().or_else(|| self.one(Keyword::Items))
    }

    pub(crate) fn required(&self) -> impl Iterator<Item = &str> {
        self.data(Keyword::Required).into_iter().flat_map(strings)
    }

    pub(crate) fn reference(&self) -> Option<DefinitionId> {
        match self.get(Keyword::Ref)? {
            Operand::Reference(definition) => Some(*definition),
            _ => None,
        }
    }

    /// The values that `const` or `enum` leave.
    pub(crate) fn members(&self) -> Option<&[Value]> {
        let listed = || self.data(Keyword::Enum)?.as_array().map(Vec::as_slice);
        self.data(Keyword::Const).map(std::slice::from_ref).or_else(listed)
    }

    /// The types that `type` leaves.
    pub(crate) fn types(&self) -> Types {
        match self.data(Keyword::Type) {
            Some(keyword) => Types::listed(keyword).collect(),
            None if self.boolean == Some(false) => Types::NONE,
            None => Types::ALL,
        }
    }

    /// Whether every value passes, plainly.
    pub(crate) fn is_vacuous(&self) -> bool {
        self.boolean != Some(false) && self.names().all(Keyword::is_annotation)
    }

    /// Where the author wrote `keyword`.
    pub(crate) fn pointer_to(&self, keyword: Keyword) -> String {
        let written = self.spellings.iter().find(|(normal, _)| *normal == keyword);
        let written = written.map_or(keyword, |(_, written)| *written);
        let dumped = super::snake_case::name(written).filter(|_| self.is_snake_case);
        key_pointer(&self.pointer, dumped.unwrap_or(written.name()))
    }
}

/// `start` and all that `below` leads to from it, each once and the nearest first.
pub(crate) fn closure<I: IntoIterator<Item = SubschemaId>>(
    start: SubschemaId,
    below: impl Fn(SubschemaId) -> I,
) -> IndexSet<SubschemaId> {
    let mut found = IndexSet::from_iter([start]);
    let mut next = 0;
    while let Some(&id) = found.get_index(next) {
        found.extend(below(id));
        next += 1;
    }
    found
}

/// The strings in a list.
pub(crate) fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

impl Document {
    pub(crate) fn root(&self) -> SubschemaId {
        self[DefinitionId::ROOT].body
    }

    pub(crate) fn refers_to_root(&self) -> bool {
        self.subschemas.iter().any(|subschema| subschema.reference() == Some(DefinitionId::ROOT))
    }

    /// The subschemas that a value must also pass: `$ref`'s and those of `allOf`.
    pub(crate) fn conjuncts(&self, id: SubschemaId) -> impl Iterator<Item = SubschemaId> {
        let referenced = self[id].reference().map(|definition| self[definition].body);
        referenced.into_iter().chain(self[id].list(Keyword::AllOf).iter().copied())
    }

    /// `id` and its conjuncts at any depth, each once.
    pub(crate) fn conjunction(&self, id: SubschemaId) -> IndexSet<SubschemaId> {
        closure(id, |id| self.conjuncts(id))
    }

    /// Whether no value passes, plainly: `false` or `not: {}`.
    pub(crate) fn is_impossible(&self, id: SubschemaId) -> bool {
        self[id].boolean == Some(false)
            || self[id].one(Keyword::Not).is_some_and(|not| self[not].is_vacuous())
    }

    /// A subschema as JSON. `reference` writes each `$ref`, and so learns which are in use.
    pub(crate) fn render(
        &self,
        id: SubschemaId,
        reference: &mut dyn FnMut(DefinitionId) -> String,
    ) -> Value {
        match self[id].boolean {
            Some(boolean) => boolean.into(),
            None => self.render_keywords(id, |_| true, reference).into(),
        }
    }

    /// The chosen keywords of a subschema as JSON.
    pub(crate) fn render_keywords(
        &self,
        id: SubschemaId,
        chosen: impl Fn(Keyword) -> bool,
        reference: &mut dyn FnMut(DefinitionId) -> String,
    ) -> Map<String, Value> {
        let chosen = self[id].keywords.iter().filter(|(key, _)| chosen(key.keyword));
        let render = |(key, operand): (&SchemaKey, &Operand)| {
            let value = match operand {
                Operand::Reference(definition) => reference(*definition).into(),
                _ => operand.render(|child| self.render(child, reference), |_| String::new()),
            };
            (key.name().to_owned(), value)
        };
        chosen.map(render).collect()
    }

    /// A subschema as an object that stands alone.
    pub(crate) fn standalone_whole(&self, id: SubschemaId) -> Value {
        match self[id].boolean {
            Some(false) => single(Keyword::Not, Map::new()).into(),
            _ => self.standalone(|refer| self.render_keywords(id, |_| true, refer)).into(),
        }
    }

    /// A schema that stands alone: what `body` writes, and the definitions that it reaches.
    pub(crate) fn standalone(
        &self,
        body: impl FnOnce(&mut dyn FnMut(DefinitionId) -> String) -> Map<String, Value>,
    ) -> Map<String, Value> {
        let mut used = IndexSet::default();
        let refer = |used: &mut IndexSet<DefinitionId>, definition| {
            used.insert(definition);
            format!("#/$defs/{}", self[definition].name)
        };
        let mut schema = body(&mut |definition| refer(&mut used, definition));
        let mut definitions = Map::new();
        while let Some(&next) = used.get_index(definitions.len()) {
            let body = self.render(self[next].body, &mut |definition| refer(&mut used, definition));
            definitions.insert(self[next].name.clone(), body);
        }
        if !definitions.is_empty() {
            schema.set(Keyword::Defs, definitions);
        }
        schema
    }
}

impl Index<SubschemaId> for Document {
    type Output = Subschema;
    fn index(&self, id: SubschemaId) -> &Subschema {
        &self.subschemas[id.0]
    }
}

impl Index<DefinitionId> for Document {
    type Output = DefinitionBody;
    fn index(&self, id: DefinitionId) -> &DefinitionBody {
        &self.definitions[id.0]
    }
}
