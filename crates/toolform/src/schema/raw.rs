//! Reads and edits JSON Schema that is plain JSON: as an author wrote it, or as it is declared.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::keyword::{Holds, Keyword, SchemaKey};
use super::keyword_map::KeywordMap;
use crate::json::{self, Types, push_step};

/// Access by [`Keyword`]. What is not an object has no keywords, and takes none.
pub(crate) trait RawSchema {
    fn keyword(&self, keyword: Keyword) -> Option<&Value>;

    fn keyword_mut(&mut self, keyword: Keyword) -> Option<&mut Value>;

    fn keywords_mut(&mut self) -> impl Iterator<Item = (Keyword, &mut Value)>;

    /// Edits the value under `key`. A key that is missing is first added at the end, with null.
    fn edit(&mut self, key: SchemaKey, edit: impl FnOnce(&mut Value));

    fn unset(&mut self, keyword: Keyword) -> Option<Value>;

    #[inline]
    fn has(&self, keyword: Keyword) -> bool {
        self.keyword(keyword).is_some()
    }

    fn has_any(&self, keywords: &[Keyword]) -> bool {
        keywords.iter().any(|keyword| self.has(*keyword))
    }

    fn text(&self, keyword: Keyword) -> Option<&str> {
        self.keyword(keyword)?.as_str()
    }

    /// The items under `keyword`; none unless it holds a list.
    fn list(&self, keyword: Keyword) -> &[Value] {
        self.keyword(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// The members under `keyword`; none unless it holds an object.
    fn named(&self, keyword: Keyword) -> impl Iterator<Item = (&String, &Value)> {
        self.keyword(keyword).and_then(Value::as_object).into_iter().flatten()
    }

    fn required(&self) -> impl Iterator<Item = &str> {
        self.list(Keyword::Required).iter().filter_map(Value::as_str)
    }

    /// The types that `type` names; none if it is left out.
    fn stated_types(&self) -> Types {
        self.keyword(Keyword::Type).into_iter().flat_map(Types::listed).collect()
    }

    /// Adds a keyword at the end, or replaces its value in place.
    fn set(&mut self, keyword: Keyword, value: impl Into<Value>) {
        self.edit(keyword.into(), |slot| *slot = value.into());
    }
}

impl RawSchema for Map<String, Value> {
    #[inline]
    fn keyword(&self, keyword: Keyword) -> Option<&Value> {
        json::member(self, keyword.name())
    }

    fn keyword_mut(&mut self, keyword: Keyword) -> Option<&mut Value> {
        self.get_mut(keyword.name())
    }

    fn keywords_mut(&mut self) -> impl Iterator<Item = (Keyword, &mut Value)> {
        self.iter_mut().map(|(name, value)| (Keyword::of(name), value))
    }

    fn edit(&mut self, key: SchemaKey, edit: impl FnOnce(&mut Value)) {
        edit(self.entry(key).or_insert(Value::Null));
    }

    fn unset(&mut self, keyword: Keyword) -> Option<Value> {
        self.shift_remove(keyword.name())
    }
}

impl RawSchema for Value {
    #[inline]
    fn keyword(&self, keyword: Keyword) -> Option<&Value> {
        self.as_object()?.keyword(keyword)
    }

    fn keyword_mut(&mut self, keyword: Keyword) -> Option<&mut Value> {
        self.as_object_mut()?.keyword_mut(keyword)
    }

    fn keywords_mut(&mut self) -> impl Iterator<Item = (Keyword, &mut Value)> {
        self.as_object_mut().into_iter().flat_map(Map::keywords_mut)
    }

    fn edit(&mut self, key: SchemaKey, edit: impl FnOnce(&mut Value)) {
        if let Self::Object(map) = self {
            map.edit(key, edit);
        }
    }

    fn unset(&mut self, keyword: Keyword) -> Option<Value> {
        self.as_object_mut()?.unset(keyword)
    }
}

impl RawSchema for KeywordMap<Value> {
    #[inline]
    fn keyword(&self, keyword: Keyword) -> Option<&Value> {
        self.get(&keyword.into())
    }

    #[inline]
    fn has(&self, keyword: Keyword) -> bool {
        self.contains(keyword)
    }

    fn keyword_mut(&mut self, keyword: Keyword) -> Option<&mut Value> {
        self.get_mut(&keyword.into())
    }

    fn keywords_mut(&mut self) -> impl Iterator<Item = (Keyword, &mut Value)> {
        self.iter_mut().map(|(key, value)| (key.keyword, value))
    }

    fn edit(&mut self, key: SchemaKey, edit: impl FnOnce(&mut Value)) {
        edit(self.get_or_insert_default(key));
    }

    fn unset(&mut self, keyword: Keyword) -> Option<Value> {
        self.remove(keyword)
    }
}

impl From<KeywordMap<Value>> for Value {
    fn from(schema: KeywordMap<Value>) -> Self {
        Self::Object(schema.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

/// A schema of one keyword.
pub(crate) fn single(keyword: Keyword, value: impl Into<Value>) -> Map<String, Value> {
    Map::from_iter([(keyword.into(), value.into())])
}

/// A subschema, with the steps that lead to it from its parent.
pub(crate) struct RawChild<'a, S = &'a Value> {
    pub(crate) keyword: Keyword,
    /// The name or position under the keyword, where it holds several.
    pub(crate) step: Option<Cow<'a, str>>,
    pub(crate) schema: S,
}

impl RawChild<'_> {
    pub(crate) fn pointer(&self, parent: &str) -> String {
        let mut pointer = parent.to_owned();
        self.extend(&mut pointer);
        pointer
    }

    /// Turns a pointer to its parent into one to itself.
    pub(crate) fn extend(&self, pointer: &mut String) {
        push_step(pointer, self.keyword.name());
        if let Some(step) = &self.step {
            push_step(pointer, step);
        }
    }
}

/// One walk, for shared and for mutable references.
macro_rules! children {
    ($keywords:expr) => {{
        let mut children = Vec::new();
        for (keyword, value) in $keywords {
            let child = |step, schema| RawChild { keyword, step, schema };
            match (keyword.holds(), value) {
                (Holds::NamedSchemas, Value::Object(named)) => {
                    children.extend(named.into_iter().map(|(key, v)| child(Some(key.into()), v)));
                }
                (Holds::Schema | Holds::Schemas, Value::Array(list)) => {
                    let each = (0_usize..).zip(list);
                    children.extend(each.map(|(at, v)| child(Some(at.to_string().into()), v)));
                }
                (Holds::Schema, value) => children.push(child(None, value)),
                _ => {}
            }
        }
        children.retain(|child| child.schema.is_object() || child.schema.is_boolean());
        children
    }};
}

/// The subschemas directly inside a schema of any draft, definitions included.
pub(crate) fn raw_children(schema: &Value) -> Vec<RawChild<'_>> {
    let members = schema.as_object().into_iter().flatten();
    children!(members.map(|(name, value)| (Keyword::of(name), value)))
}

pub(crate) fn raw_children_mut(schema: &mut impl RawSchema) -> Vec<RawChild<'_, &mut Value>> {
    children!(schema.keywords_mut())
}
