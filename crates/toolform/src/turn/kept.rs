//! A call's valid arguments, as its turn keeps them.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::json;
use crate::toolset::CompiledTool;
use crate::util::scratch::with_arena;

/// A [`Value`] costs more than all else that is done for a call, and can take fifty times the memory
/// of its text. So it is built only on demand, by decoding the model's text again.
#[derive(Clone)]
pub(super) struct KeptArguments {
    /// The text, and the tool that found it valid. A turn that was saved has only the value.
    written: Option<(Arc<String>, CompiledTool)>,
    value: OnceLock<Box<Value>>,
}

impl KeptArguments {
    #[inline]
    pub(super) fn new(text: &Arc<String>, tool: &CompiledTool) -> Self {
        Self { written: Some((Arc::clone(text), tool.clone())), value: OnceLock::new() }
    }

    /// The text that `tool` decodes to these arguments, if it is the one that did so before.
    pub(super) fn text_for(&self, tool: &CompiledTool) -> Option<&str> {
        let (text, own) = self.written.as_ref()?;
        std::ptr::eq(own.pipeline(), tool.pipeline()).then_some(text)
    }

    pub(super) fn value(&self) -> &Value {
        let decode = |(text, tool): &(Arc<String>, CompiledTool)| {
            with_arena(|arena| {
                Some(tool.pipeline().decode_text(text, arena).ok()?.value.to_value())
            })
        };
        self.value.get_or_init(|| self.written.as_ref().and_then(decode).unwrap_or_default().into())
    }
}

impl From<Value> for KeptArguments {
    fn from(value: Value) -> Self {
        Self { written: None, value: Box::new(value).into() }
    }
}

impl fmt::Debug for KeptArguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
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
