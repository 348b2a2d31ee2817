//! Carries a call's arguments past rmcp as text.
//!
//! rmcp reads them into a map. That would round a large integer, settle a repeated key in silence,
//! and turn arguments that deserve feedback or a repair into a protocol error.

use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::{Extensions, JsonObject};
use serde_json::value::RawValue;

use crate::rpc::{self, Message, Object};

/// A call's `arguments` as the client wrote them.
#[derive(Debug, Clone)]
pub(super) struct Arguments(Arc<RawValue>);

impl Arguments {
    /// Copies them from a `tools/call` request. If rmcp could not read them, the request comes
    /// back too, without them.
    pub(super) fn lift(line: &str) -> Option<(Self, Option<String>)> {
        let message = Message::parse(line).ok()?;
        let is_call = message.method.as_deref() == Some("tools/call");
        let mut params = Object::of(message.params.filter(|_| is_call));
        let arguments = Self(params.get("arguments")?.to_owned().into());
        // Read from the top, since the levels around them count towards rmcp's limit on nesting.
        let is_readable =
            arguments.0.get().starts_with('{') && serde_json::from_str::<JsonObject>(line).is_ok();
        let rest = (!is_readable).then(|| {
            params.remove("arguments");
            rpc::replacing(line, "params", &params)
        });
        Some((arguments, rest))
    }

    /// Finds them again beside the request, where either transport has put them.
    pub(super) fn of(extensions: &Extensions) -> Option<&RawValue> {
        let over_http = || extensions.get::<Parts>()?.extensions.get::<Self>();
        extensions.get::<Self>().or_else(over_http).map(|arguments| &*arguments.0)
    }
}
