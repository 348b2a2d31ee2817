//! What waits for the client and is not one of the set's tools.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::call::check_fault;
use super::{IntoOutput, Output, Reply, Turn};
use crate::schema::ValueError;
use crate::wire::RawCall;

/// An item that waits for the client and is not a call of one of the set's tools: a custom, shell,
/// patch or computer call, a request for approval, or a call in another namespace.
///
/// toolform has no schema for it, so nothing in it is validated. One that gets no [`Reply`] is
/// declined when its turn is [rendered](crate::Compiled::render).
#[derive(Clone)]
pub struct Foreign {
    pub(super) turn: Arc<Turn>,
    pub(super) index: usize,
}

impl Foreign {
    fn raw(&self) -> &RawCall {
        &self.turn.assistant.calls[self.index]
    }

    /// The item's `type` in its API, such as `custom_tool_call` or `mcp_approval_request`.
    pub fn kind(&self) -> &str {
        let item = self.raw().foreign.as_ref();
        item.and_then(|item| item.get("type")?.as_str()).unwrap_or_default()
    }

    /// The id that the answer quotes.
    pub fn id(&self) -> &str {
        &self.raw().id
    }

    /// The name of the tool that it calls, or else its [kind](Self::kind).
    pub fn name(&self) -> &str {
        &self.raw().name
    }

    /// The item as its API sent it.
    ///
    /// # Errors
    ///
    /// If it must not be acted on, since it was cut off or its turn ended badly.
    pub fn item(&self) -> Result<&Map<String, Value>, ValueError> {
        static EMPTY: std::sync::LazyLock<Map<String, Value>> = std::sync::LazyLock::new(Map::new);
        check_fault(self.raw())?;
        Ok(self.raw().foreign.as_deref().unwrap_or(&EMPTY))
    }

    /// Answers it. Text or a picture is put where the item's kind wants it. Where the answer is an
    /// item with fields of its own, a JSON object gives those: `json!({"approve": true})`.
    pub fn reply(&self, output: impl IntoOutput) -> Reply {
        let output = output.into_output().checked_for(None);
        Reply { turn: Arc::clone(&self.turn), index: self.index, output }
    }

    /// Declines it, or reports that it failed.
    pub fn reject(&self, reason: impl Display) -> Reply {
        self.reply(Output::error(reason))
    }
}

impl fmt::Debug for Foreign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Foreign").field("id", &self.id()).field("item", &self.item()).finish()
    }
}
