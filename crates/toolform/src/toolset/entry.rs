//! One member of a [`Toolset`](super::Toolset), before any target is chosen.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::PreparedTool;
use crate::call::fields::FieldCheck;
use crate::lower::UNROLLINGS;
use crate::schema::Schema;
use crate::source::{Tool, ToolError};

/// A tool, or the reason that there is none, with what the set knows about it.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    definition: Arc<ToolSpec>,
    /// Clones share it, so a schema is read once for any number of sets and targets.
    prepared: Arc<OnceLock<Result<Arc<PreparedTool>, ToolError>>>,
    /// Whether `only` or `without` has left it out.
    pub(crate) is_excluded: bool,
    /// A lower one gets the budgets for strict mode sooner.
    pub(super) strict_rank: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct ToolSpec {
    pub(crate) tool: Result<Tool, ToolError>,
    pub(crate) prefix: Option<String>,
    pub(crate) repairs: bool,
    pub(super) asserts_formats: bool,
    pub(super) unrollings: usize,
    /// The hidden parameters of its set.
    pub(super) hidden: Vec<String>,
    /// For a Rust type: its input schema with the defaults that `tool` withholds.
    pub(crate) with_defaults: Option<Value>,
    /// Whether it is a Rust type that may flatten a map, and the check for that type.
    pub(crate) flattens_map: bool,
    pub(crate) fields: Option<FieldCheck>,
}

impl ToolSpec {
    /// Its name in the set: its own, after its source's prefix.
    pub(crate) fn name(&self) -> String {
        let own = self.tool.as_ref().map_or_else(|error| error.name.as_str(), Tool::name);
        self.prefix.as_ref().map_or_else(|| own.to_owned(), |prefix| format!("{prefix}_{own}"))
    }

    /// Changes the tool, if there is one.
    pub(crate) fn map_tool(&mut self, change: impl FnOnce(Tool) -> Tool) {
        if let Ok(tool) = &mut self.tool {
            *tool = change(tool.clone());
        }
    }
}

impl Entry {
    pub(crate) fn new(tool: Result<Tool, ToolError>) -> Self {
        let definition = ToolSpec {
            prefix: tool.as_ref().ok().and_then(Tool::prefix).map(str::to_owned),
            tool,
            repairs: true,
            asserts_formats: true,
            unrollings: UNROLLINGS,
            hidden: Vec::new(),
            with_defaults: None,
            flattens_map: false,
            fields: None,
        };
        Self {
            definition: definition.into(),
            prepared: Arc::default(),
            is_excluded: false,
            strict_rank: usize::MAX,
        }
    }

    pub(crate) fn definition(&self) -> &ToolSpec {
        &self.definition
    }

    /// The definition, to change. What was read from it is forgotten.
    pub(crate) fn edit(&mut self) -> &mut ToolSpec {
        self.prepared = Arc::default();
        Arc::make_mut(&mut self.definition)
    }

    pub(crate) fn prepared(&self) -> Result<&Arc<PreparedTool>, &ToolError> {
        self.prepared.get_or_init(|| PreparedTool::new(&self.definition).map(Arc::new)).as_ref()
    }

    /// The same without keeping it, if it is not kept already.
    pub(crate) fn read(&self) -> Result<Arc<PreparedTool>, ToolError> {
        let kept = self.prepared.get().cloned();
        kept.unwrap_or_else(|| PreparedTool::new(&self.definition).map(Arc::new))
    }

    /// The author's schema for the arguments, even if what is hidden makes the tool unusable.
    pub(super) fn whole_input(&self) -> Option<Schema> {
        match self.read() {
            Ok(prepared) => Some(prepared.whole_input().clone()),
            Err(_) if self.definition.hidden.is_empty() => None,
            Err(_) => Schema::new(self.definition.tool.as_ref().ok()?.input_schema()).ok(),
        }
    }

    pub(super) fn hide(&mut self, name: &str) {
        if self.definition.hidden.iter().all(|known| known != name) {
            self.edit().hidden.push(name.to_owned());
        }
    }

    pub(super) fn declare_defaults(&mut self) {
        if let Some(schema) = Arc::make_mut(&mut self.definition).with_defaults.take() {
            self.edit().map_tool(|tool| tool.with("inputSchema", schema));
        }
    }
}
