//! The requests that keep a page's work in a [draft](super::drafts), and bring it back.

use std::time::UNIX_EPOCH;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Editor;
use super::api::{Opened, Work};
use super::disk::Revision;
use super::drafts::{Draft, DraftFormat, LastSave};
use crate::file::{Edit, EditedFile, Form};

#[derive(Debug, Deserialize)]
pub(super) struct Keep {
    id: String,
    work: Work,
    saved: LastSave,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Kept {
    /// The work as a tools file, unless it has a mistake. The page can download it with no server.
    text: Option<String>,
    /// Why the draft is not up to date, if it is not.
    failure: Option<String>,
    /// Whether the edited file is on disk.
    exists: bool,
}

/// Brings a page's draft up to date. A page with nothing unsaved has none.
pub(super) fn keep(editor: &Editor, Keep { id, work, saved }: Keep) -> Result<Kept> {
    let version = editor.version(&work.base)?;
    let text = version.text.clone();
    let draft = Draft { format: DraftFormat::Current, text, edits: work.edits, saved };
    let written = if draft.edits == draft.saved.edits {
        editor.drafts.as_ref().map_or(Ok(()), |drafts| drafts.remove(&id))
    } else {
        editor.drafts().and_then(|drafts| drafts.write(&id, &draft))
    };
    Ok(Kept {
        text: as_tools_file(&version.file, &draft),
        failure: written.err().map(|error| format!("{error:#}")),
        exists: editor.disk.path.exists(),
    })
}

/// In the form nearest to the file's own that holds the work.
fn as_tools_file(file: &EditedFile, draft: &Draft) -> Option<String> {
    let forms = [draft.saved.form, Form::OwnWithoutModes, Form::Mcp];
    forms.into_iter().find_map(|form| file.save(&draft.edits, form).ok())
}

/// A draft that a page can take up.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Offer {
    id: String,
    /// When it was last written, in seconds since 1970.
    #[cfg_attr(test, ts(type = "number"))]
    written: u64,
    /// The names of the tools that it adds or changes.
    tools: Vec<String>,
    /// Whether the file has changed since, so that it could not be saved there.
    is_outdated: bool,
}

/// Lists the drafts but those of pages that are still `open`. One that cannot be read is listed
/// too, so that restoring it says where it is.
pub(super) fn offers(editor: &Editor, open: Vec<String>) -> Result<Vec<Offer>> {
    let Some(drafts) = &editor.drafts else { return Ok(Vec::new()) };
    let on_disk = editor.disk.revision().ok().flatten();
    let mut offers = Vec::new();
    for (id, written) in drafts.list().into_iter().filter(|(id, _)| !open.contains(id)) {
        let written = written.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let mut offer = Offer { id, written, tools: Vec::new(), is_outdated: false };
        if let Ok(draft) = drafts.read(&offer.id) {
            offer.is_outdated = on_disk.as_ref().is_some_and(|now| *now != draft.saved.revision);
            // The command may have stopped right after a save, or a download been copied in.
            if offer.is_outdated && outcome(editor, &draft) == on_disk {
                drafts.remove(&offer.id)?;
                continue;
            }
            offer.tools = changed_tools(&draft);
        }
        offers.push(offer);
    }
    Ok(offers)
}

/// What the file would hold once the draft was saved.
fn outcome(editor: &Editor, draft: &Draft) -> Option<Revision> {
    let file = EditedFile::open_named(&draft.text, &editor.disk.path).ok()?;
    as_tools_file(&file, draft).map(Revision::of)
}

fn changed_tools(draft: &Draft) -> Vec<String> {
    let name = |edit: &Edit| match edit {
        Edit::Changed(tool) if !draft.saved.edits.contains(edit) => Some(tool.name.clone()),
        _ => None,
    };
    draft.edits.iter().filter_map(name).collect()
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum DraftSource {
    /// That of an [`Offer`].
    Id(String),
    /// The text of one that was downloaded.
    Json(String),
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Restored {
    opened: Opened,
    edits: Vec<Edit>,
    saved: LastSave,
}

/// The draft stays, until the page has its own.
pub(super) fn restore(editor: &Editor, source: DraftSource) -> Result<Restored> {
    let Draft { text, edits, saved, .. } = match source {
        DraftSource::Id(id) => editor.drafts()?.read(&id)?,
        DraftSource::Json(json) => match Draft::parse(&json) {
            Err(_) if is_tools_file(editor, &json) => bail!(
                "this is a tools file, not a draft; copy it into place as {}, and reload the page",
                editor.disk.path.display()
            ),
            draft => draft?,
        },
    };
    Ok(Restored { opened: Opened::of(editor, editor.open_text(text)?)?, edits, saved })
}

fn is_tools_file(editor: &Editor, text: &str) -> bool {
    // Another version's draft could pass for a bare schema.
    let has_format = serde_json::from_str::<Value>(text).is_ok_and(|it| it["format"].is_string());
    !has_format
        && EditedFile::open_named(text, &editor.disk.path)
            .is_ok_and(|file| file.tools().any(|tool| tool.broken.is_none()))
}

pub(super) fn discard(editor: &Editor, id: &str) -> Result<()> {
    editor.drafts.as_ref().map_or(Ok(()), |drafts| drafts.remove(id))
}
