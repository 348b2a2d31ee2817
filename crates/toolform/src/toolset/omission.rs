//! What a set holds that is sound, and still is not declared to a target.

use std::fmt;

use super::Toolset;
use crate::note::{Note, Rule};
use crate::source::{BuiltInTool, ToolError};
use crate::util::{HashSet, text};
use crate::wire::Wire;

/// A member of a set that is not for this target: a [built-in tool](BuiltInTool) of another API, or
/// an MCP tool that only an app may see. Unlike a [`ToolError`], it does not fail `compile`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Omission {
    /// Its name.
    pub name: String,
    /// Why it is not declared.
    pub note: Note,
}

impl Omission {
    pub(super) fn app_only(name: String) -> Self {
        let message = "its `_meta.ui.visibility` lacks \"model\", so only an app may call it";
        Self { name, note: Note::on_tool(Rule::AppOnlyTool, message) }
    }

    /// The error for someone who asks for it by name.
    pub(super) fn to_error(&self) -> ToolError {
        ToolError { name: self.name.clone(), note: self.note.clone() }
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not declared: {}", text::quote(&self.name), self.note.message)
    }
}

impl<T> Toolset<T> {
    /// Each built-in tool, with the reason if it is not declared to this API.
    pub(crate) fn built_in_for(
        &self,
        wire: Wire,
    ) -> impl Iterator<Item = (&BuiltInTool, Option<Omission>)> {
        let mut names = HashSet::default();
        if self.built_in.iter().any(BuiltInTool::is_named) {
            let included = self.entries.iter().filter(|(entry, _)| !entry.is_excluded);
            names.extend(included.map(|(entry, _)| entry.definition().name()));
        }
        let mut declared = HashSet::default();
        self.built_in.iter().map(move |tool| {
            let message = match tool.wire {
                None => {
                    Some("it has no schema, and no API is known to have it built in".to_owned())
                }
                Some(own) if !tool.is_for(wire) => {
                    Some(format!("only the API {own} has it built in"))
                }
                _ if tool.is_cache_point() => None,
                _ if tool.is_named() && !names.insert(tool.name.clone()) => {
                    Some("another tool has the name of this built-in one".to_owned())
                }
                _ if !declared.insert(tool.declaration.to_string()) => {
                    Some("the same built-in tool is declared already".to_owned())
                }
                _ => None,
            };
            let note = message.map(|message| Note::on_tool(Rule::UndeclaredBuiltIn, message));
            (tool, note.map(|note| Omission { name: tool.name.clone(), note }))
        })
    }
}
