//! Looks up keywords in raw schemas, which have so few that a scan beats hashing.

use serde_json::{Map, Value};

const FEW: usize = 12;

pub(crate) trait Keyed {
    /// The member `name`, if this is an object that has it.
    fn keyword(&self, name: &str) -> Option<&Value>;

    #[inline]
    fn has(&self, name: &str) -> bool {
        self.keyword(name).is_some()
    }
}

impl Keyed for Map<String, Value> {
    #[inline]
    fn keyword(&self, name: &str) -> Option<&Value> {
        match self.len() {
            ..=FEW => self.iter().find(|(key, _)| *key == name).map(|(_, value)| value),
            _ => self.get(name),
        }
    }
}

impl Keyed for Value {
    #[inline]
    fn keyword(&self, name: &str) -> Option<&Value> {
        self.as_object()?.keyword(name)
    }
}
