//! The request behind a note's button.

use anyhow::Result;
use serde::Deserialize;

use super::Editor;
use super::api::Work;
use crate::file::{NotePlace, ToolDraft};

#[derive(Debug, Deserialize)]
pub(super) struct Request {
    work: Work,
    position: usize,
    notes: Vec<NotePlace>,
}

pub(super) fn fix(
    editor: &Editor,
    Request { work, position, notes }: Request,
) -> Result<ToolDraft> {
    editor.version(&work.base)?.file.fix(&work.edits, position, &notes)
}
