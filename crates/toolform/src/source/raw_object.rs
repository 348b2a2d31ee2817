//! An object of a file whose values are not parsed yet.

use std::borrow::Cow;

use crate::json::skim;

#[derive(Debug)]
pub(super) struct RawObject<'t>(Vec<(Cow<'t, str>, &'t str)>);

impl<'t> RawObject<'t> {
    /// `json` must be well-formed. What is not an object, or has an unreadable key, has no members.
    pub(super) fn parse(json: &'t str) -> Self {
        let members = skim::members(json).map(|(key, value)| Some((skim::string(key)?, value)));
        Self(members.collect::<Option<_>>().unwrap_or_default())
    }

    /// Each key with the text of its value, unless that is null.
    pub(super) fn members(&self) -> impl DoubleEndedIterator<Item = (&str, &'t str)> {
        self.0.iter().map(|(key, value)| (&**key, *value)).filter(|(_, json)| *json != "null")
    }

    /// The text under `key`, unless that is null; the last, if the key is repeated.
    pub(super) fn get(&self, key: &str) -> Option<&'t str> {
        self.members().rfind(|(name, _)| *name == key).map(|(_, json)| json)
    }

    /// The same, null or not.
    pub(super) fn written(&self, key: &str) -> Option<&'t str> {
        self.0.iter().rfind(|(name, _)| name == key).map(|(_, json)| *json)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub(super) fn string(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.get(key)?).ok()
    }

    /// The text that a path of keys leads to.
    pub(super) fn at(&self, path: &[&str]) -> Option<&'t str> {
        let (first, rest) = path.split_first()?;
        rest.iter().try_fold(self.get(first)?, |json, key| Self::parse(json).get(key))
    }
}
