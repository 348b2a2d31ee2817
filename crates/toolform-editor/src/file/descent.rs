//! Where the tools and rows that are saved were in the file, so that each keeps its own comments.

use toolform::ToolsFile;
use toolform::json_file::{Descent, Exact};

use super::form::ToolForm;
use super::slot::{self, SCHEMAS, Slot};
use super::{SchemaDraft, ToolDraft};
use crate::rows::Conversion;

/// Where one saved tool comes from. The default is for a new tool or a copy.
#[derive(Debug, Clone, Default)]
pub(super) struct Provenance<'f> {
    slot: Option<&'f Slot>,
    has_its_name: bool,
    /// Their new pointers lead from the tool's entry.
    rows: Vec<Descent>,
}

impl<'f> Provenance<'f> {
    /// For the tool in `slot`, whose `draft` is saved as `entry`.
    pub(super) fn of(slot: &'f Slot, draft: &ToolDraft, entry: &Exact, form: &ToolForm) -> Self {
        let of_part = |part| {
            let (from, to) = (slot.form.place(part)?, form.place(part)?);
            let (opened, saved) = (slot.schema(part)?, entry.at(to)?);
            let descents = match draft.schema(part)? {
                SchemaDraft::Manual { root } => root.descents(opened, saved),
                SchemaDraft::Json { .. } => {
                    let mut root = Conversion::lossless(saved)?;
                    root.descend_from(opened);
                    root.descents(opened, saved)
                }
            };
            Some(descents.into_iter().map(move |Descent { now, was }| Descent {
                now: format!("{to}{now}"),
                was: was.map(|was| format!("{}{from}{was}", slot.pointer)),
            }))
        };
        let parts = SCHEMAS.into_iter().map(|(part, _)| part);
        let changed = parts.filter(|part| slot::is_changed(draft, Some(slot), *part));
        let rows = changed.filter_map(of_part).flatten().collect();
        Self { slot: Some(slot), has_its_name: slot.draft.name == draft.name, rows }
    }
}

/// The descents in `root`, which has these `tools` in this order where the file had `opened` tools.
pub(super) fn descents(root: &Exact, tools: Vec<Provenance<'_>>, opened: usize) -> Vec<Descent> {
    if tools.len() == opened && tools.iter().all(|it| it.has_its_name && it.rows.is_empty()) {
        return Vec::new();
    }
    let file = ToolsFile::parse(&root.to_string()).ok();
    let Some(file) = file.filter(|file| file.entries().len() == tools.len()) else {
        return Vec::new();
    };
    let is_listed =
        |pointer: &str| pointer.rsplit_once('/').is_some_and(|(_, it)| it.parse::<usize>().is_ok());
    let mut descents = Vec::new();
    for (found, tool) in file.entries().iter().zip(tools) {
        let (entry, was) = (&found.location().entry, tool.slot.map(|slot| slot.pointer.clone()));
        if is_listed(entry) && was.as_deref().is_none_or(is_listed) {
            descents.push(Descent { now: entry.clone(), was });
        }
        let rows = tool.rows.into_iter();
        descents.extend(rows.map(|row| Descent { now: format!("{entry}{}", row.now), ..row }));
    }
    descents
}
