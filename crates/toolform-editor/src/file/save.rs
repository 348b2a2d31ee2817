//! Lays edits over the text that was opened.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use toolform::check::Check;
use toolform::json_file::{Exact, child_pointer};
use toolform::target::Target;
use toolform::{Envelope, Severity, Tool, Toolset, limits};

use super::descent::{self, Provenance};
use super::form::{GEMINI_LISTS, ToolForm};
use super::slot::{self, SCHEMAS, Slot};
use super::{Edit, EditedFile, Mistake, SchemaDraft, ToolDraft};
use crate::rows::quote;

/// The form in which to save a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Form {
    /// The one that it has.
    #[default]
    Own,
    /// The same, even where that cannot record a schema's mode.
    OwnWithoutModes,
    /// Each tool in MCP's form. What surrounds the tools stays.
    Mcp,
}

/// Why edits cannot be saved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum SaveError {
    /// A changed tool has a mistake.
    #[error("{}", mistake.message)]
    Mistake { position: usize, mistake: Mistake },
    /// The file's form cannot hold them, but [MCP's](Form::Mcp) can.
    #[error("{}", Vec::from_iter(obstacles.iter().map(|obstacle| &*obstacle.message)).join("; "))]
    Form { obstacles: Vec<Obstacle> },
    /// An edit names a tool that the file does not have.
    #[error("an edit is to a tool that is not in the file")]
    UnknownOrigin,
    /// The file would be past the [limit](limits::FILE_BYTES).
    #[error("the file would be larger than the limit of {} MiB", limits::FILE_BYTES >> 20)]
    TooLarge,
}

/// An edit that a file's own form cannot hold.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Obstacle {
    /// What it is, in one sentence.
    pub(crate) message: String,
    /// Whether it is just a schema's mode, which [`Form::OwnWithoutModes`] does without.
    pub(crate) is_mode: bool,
}

impl EditedFile {
    /// The text of a file with a tool for each edit. All that was not changed keeps its bytes.
    ///
    /// Tools keep their places. A new tool or a copy goes after the one before it.
    pub(crate) fn save(&self, edits: &[Edit], form: Form) -> Result<String, SaveError> {
        let mut obstacles = Vec::new();
        // For each slot, the entries that take its place. The last group is for a file with none.
        let mut groups = vec![Vec::new(); self.slots.len().max(1)];
        let mut provenances = vec![Vec::new(); groups.len()];
        let (mut current, mut placed) = (0, HashSet::new());
        for (position, (edit, own_form)) in edits.iter().zip(self.forms(edits)).enumerate() {
            let (draft, slot) = self.resolve(edit).ok_or(SaveError::UnknownOrigin)?;
            let own_place = draft.origin.filter(|origin| placed.insert(*origin));
            let is_untouched = slot.is_some_and(|slot| slot.holds(draft));
            if (own_place.is_none() || !is_untouched)
                && let Some(mistake) = self.mistakes(edits, position, true).into_iter().next()
            {
                return Err(SaveError::Mistake { position, mistake });
            }
            current = own_place.unwrap_or(current);
            let tool_form = if form == Form::Mcp { ToolForm::mcp() } else { own_form.clone() };
            let mut entry = match slot {
                Some(slot) if form == Form::Mcp => slot.to_mcp(),
                Some(slot) => slot.entry.clone(),
                None => tool_form.blank(),
            };
            if !is_untouched {
                // A tool that is converted is edited in its own dialect, and respelt as a whole.
                let draft = &slot::respelt(draft, slot, own_form);
                slot::write(&mut entry, &tool_form, draft, slot).map_err(|error| {
                    SaveError::Mistake { position, mistake: Mistake::of_tool(error.message) }
                })?;
                obstacles.extend(obstacles_in(draft, slot, &tool_form, &entry));
            }
            if form == Form::Mcp && (slot.is_some() || own_form.is_openapi()) {
                slot::respell_for_mcp(&mut entry, own_form);
            }
            let original = slot.filter(|_| own_place.is_some());
            let provenance = original.map(|slot| Provenance::of(slot, draft, &entry, &tool_form));
            provenances[current].push(provenance.unwrap_or_default());
            groups[current].push(entry);
        }

        let (mut root, is_reshaped) = self.assemble(groups);
        if form == Form::Mcp {
            self.rename_gemini_lists(&mut root);
        } else if is_reshaped {
            let message = "the file holds exactly one tool, not a list of them".to_owned();
            obstacles.push(Obstacle { message, is_mode: false });
        }
        obstacles.retain(|obstacle| !obstacle.is_mode || form == Form::Own);
        if !obstacles.is_empty() {
            return Err(SaveError::Form { obstacles });
        }
        let descents = descent::descents(&root, provenances.concat(), self.slots.len());
        let write =
            if self.is_lines { Exact::write_descended_lines } else { Exact::write_descended };
        let text = write(&root, &self.text, &descents);
        if text.len() > limits::FILE_BYTES { Err(SaveError::TooLarge) } else { Ok(text) }
    }

    /// The file's value with each group in its slot, and whether a list had to be made for one.
    fn assemble(&self, groups: Vec<Vec<Exact>>) -> (Exact, bool) {
        let (mut root, mut is_reshaped) = (self.root.clone(), false);
        // From the end, so that the positions of those still to come do not move.
        for (position, mut group) in groups.into_iter().enumerate().rev() {
            let Some(Slot { pointer, .. }) = self.slots.get(position) else {
                is_reshaped |= append(&mut root, group);
                continue;
            };
            let (parent, step) = pointer.rsplit_once('/').unwrap_or_default();
            match (root.at_mut(parent), step.parse::<usize>()) {
                (Some(Exact::Array(list)), Ok(at)) => {
                    list.splice(at..=at, group);
                }
                _ if group.len() == 1 => root.set(pointer, group.remove(0)),
                _ => {
                    is_reshaped = true;
                    let list = Exact::Array(group);
                    root.set(pointer, if pointer.is_empty() { tools(list) } else { list });
                }
            }
        }
        (root, is_reshaped)
    }

    /// MCP's tools do not belong under Gemini's key.
    fn rename_gemini_lists(&self, root: &mut Exact) {
        fn flatten(value: &mut Exact, levels: usize) {
            match value {
                _ if levels == 0 => {}
                Exact::Array(items) => {
                    let unwrap = |item: Exact| match item.members() {
                        [(key, Exact::Array(list))] if GEMINI_LISTS.contains(&&**key) => {
                            list.clone()
                        }
                        _ => vec![item],
                    };
                    *items = std::mem::take(items).into_iter().flat_map(unwrap).collect();
                }
                Exact::Object(members) if members.iter().all(|(key, _)| key != "inputSchema") => {
                    let has_tools = members.iter().any(|(key, _)| key == "tools");
                    for (key, held) in members
                        .iter_mut()
                        .filter(|(key, _)| Envelope::holders().any(|holder| holder == key))
                    {
                        if GEMINI_LISTS.contains(&&**key) && !has_tools {
                            "tools".clone_into(key);
                        }
                        flatten(held, levels - 1);
                    }
                }
                _ => {}
            }
        }
        let depth = self.slots.iter().map(|slot| slot.pointer.matches('/').count()).max();
        let below_holder = || innermost_holder(&self.root).matches('/').count() + 1;
        flatten(root, depth.unwrap_or_else(below_holder));
    }
}

fn tools(list: Exact) -> Exact {
    Exact::object([("tools", list)])
}

/// Where a file that has no tools of its own would list them.
pub(super) fn innermost_holder(root: &Exact) -> String {
    let mut pointer = String::new();
    while let Some(held) = root.at(&pointer) {
        let is_gemini = |item: &Exact| GEMINI_LISTS.iter().any(|key| item.get(key).is_some());
        let step = match held {
            Exact::Array(items) => items.iter().position(is_gemini).map(|at| at.to_string()),
            _ => Envelope::holders().find(|key| held.get(key).is_some()).map(str::to_owned),
        };
        let Some(step) = step else { break };
        pointer = child_pointer(&pointer, step);
    }
    pointer
}

/// Adds entries to a file that has no tools of its own. Returns whether it needed a new list.
fn append(root: &mut Exact, entries: Vec<Exact>) -> bool {
    if entries.is_empty() {
        return false;
    }
    match root.at_mut(&innermost_holder(root)) {
        Some(Exact::Array(list)) => {
            list.extend(entries);
            return false;
        }
        Some(held) => *held = tools(std::iter::once(held.clone()).chain(entries).collect()),
        None => {}
    }
    true
}

/// What `tool_form` cannot hold of a changed tool, which has been written into `entry`.
fn obstacles_in(
    draft: &ToolDraft,
    slot: Option<&Slot>,
    tool_form: &ToolForm,
    entry: &Exact,
) -> Vec<Obstacle> {
    let obstacle = |what: &str, is_mode| Obstacle {
        message: format!("{}: {what}", quote(&draft.name)),
        is_mode,
    };
    let no_place = |what: &str, is_mode| {
        obstacle(&format!("{} has no place for {what}", tool_form.label()), is_mode)
    };
    let mut obstacles = Vec::new();
    if tool_form.wire.is_none() {
        let read_back = Tool::deserialize(entry.to_value().unwrap_or_default());
        if !read_back.is_ok_and(|tool| tool.name() == draft.name) || !draft.description.is_empty() {
            obstacles.push(no_place("the tool's name or description", false));
        }
    }
    if draft.output.is_some() && tool_form.output.is_none() {
        obstacles.push(no_place("an output schema", false));
    }
    for (part, key) in SCHEMAS {
        if !tool_form.is_mcp()
            && slot::is_changed(draft, slot, part)
            && let Some(schema) = draft.schema(part)
            && let Ok(written) = schema.to_exact()
            && SchemaDraft::open(&written, None).mode() != schema.mode()
        {
            obstacles.push(no_place(&format!("the mode of its {key} schema"), true));
        }
    }
    let refused = tool_form.targets(entry).into_iter().map(|it| new_refusals(draft, slot, &it));
    let refused = Vec::from_iter(refused);
    // Where the file may be for either of two APIs, one that takes the edit is enough.
    if refused.iter().all(|refusals| !refusals.is_empty()) {
        obstacles.extend(refused.iter().flatten().map(|refusal| obstacle(refusal, false)));
    }
    obstacles.dedup();
    obstacles
}

/// The [`refusals`] of a changed tool that it did not have before.
fn new_refusals(draft: &ToolDraft, slot: Option<&Slot>, target: &Target) -> Vec<String> {
    let mut known =
        slot.map(|slot| refusals(slot.tool.iter().cloned(), target)).unwrap_or_default();
    let mut found = refusals(slot::to_tool(draft, slot), target);
    found.retain(|refusal| {
        let earlier = known.iter().position(|earlier| earlier == refusal);
        earlier.map(|at| known.swap_remove(at)).is_none()
    });
    found
}

/// What the provider is known to refuse in a tool that is sent as it stands.
fn refusals(tool: impl IntoIterator<Item = Tool>, target: &Target) -> Vec<String> {
    let report = Check::new([target.clone()]).as_is(true).tools(&Toolset::from_tools(tool));
    let refused = report.findings().filter(|finding| finding.note.severity == Severity::Error);
    refused.map(|finding| format!("for {target}, {}", finding.note.message)).collect()
}
