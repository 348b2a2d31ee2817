//! A call's valid arguments, as its turn keeps them.

use std::sync::OnceLock;

use serde::{Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::call::View;
use crate::json;

/// Arguments with more text than this are kept as text.
const LARGE_BYTES: usize = 64 << 10;

/// A [`Value`] can take fifty times the memory of its text, so a large one is built only on demand.
#[derive(Debug, Clone)]
pub(super) struct KeptArguments {
    text: String,
    value: OnceLock<Value>,
}

impl KeptArguments {
    /// Keeps `view`, which the model wrote in so many `bytes`.
    pub(super) fn new(view: &View<'_>, bytes: usize) -> Self {
        match (bytes > LARGE_BYTES).then(|| serde_json::to_string(view)) {
            Some(Ok(text)) => Self { text, value: OnceLock::new() },
            _ => view.to_value().into(),
        }
    }

    pub(super) fn value(&self) -> &Value {
        self.value.get_or_init(|| json::parse_document(&self.text).unwrap_or_default())
    }
}

impl From<Value> for KeptArguments {
    fn from(value: Value) -> Self {
        Self { text: String::new(), value: value.into() }
    }
}

impl PartialEq for KeptArguments {
    fn eq(&self, other: &Self) -> bool {
        self.value() == other.value()
    }
}

impl Serialize for KeptArguments {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

/// Reads a member that is there, even if it is `null`.
pub(super) fn present<'de, D: Deserializer<'de>>(
    member: D,
) -> Result<Option<KeptArguments>, D::Error> {
    Ok(json::present(member)?.map(KeptArguments::from))
}
