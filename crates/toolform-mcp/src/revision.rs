//! What revision 2026-07-28 changed for a tool's results.

use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};
use toolform::{CompiledTool, Target, Tool, Toolset};

use crate::rpc::{Object, VERSION_KEY};

/// Before 2026-07-28, a result that is not an object travels under this key.
pub(crate) const RESULT_WRAPPER: &str = "result";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Revision {
    /// Up to 2025-11-25: a session opens with `initialize`, and structured content is an object.
    Handshake,
    /// From 2026-07-28: each request stands alone, and structured content is any JSON.
    Stateless,
}

impl Revision {
    pub(crate) fn named(version: Option<&str>) -> Self {
        // Versions are ISO dates, which sort as text.
        if version >= Some(ProtocolVersion::V_2026_07_28.as_str()) {
            Self::Stateless
        } else {
            Self::Handshake
        }
    }

    /// The revision of a request with this `_meta`.
    pub(crate) fn of(meta: &Object<'_>) -> Self {
        Self::named(meta.read::<String>(VERSION_KEY).as_deref())
    }

    /// The schema that a client of this revision can hold a tool's results to.
    pub(crate) fn output_schema(self, tool: &CompiledTool) -> Option<Value> {
        let schema = tool.output_schema()?.to_value();
        if self == Self::Stateless {
            return Some(schema);
        }
        // The tool may be compiled for a provider, while its results go to an MCP client.
        let alone = Tool::new("tool", "", json!({"type": "object"})).with_output_schema(schema);
        let declared = Toolset::from_tools([alone]).compile_isolated(Target::Mcp);
        declared.declarations().first()?.get("outputSchema").cloned()
    }
}
