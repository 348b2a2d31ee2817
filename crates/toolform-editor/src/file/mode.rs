//! Switching a schema's mode, in the spelling of its tool's form.

use anyhow::{Context, Result};
use toolform::Part;

use super::{Edit, EditedFile};
use crate::rows::{Conversion, Field, in_typed_text};

impl EditedFile {
    /// The text for rows of the tool at `position` among `edits`.
    pub(crate) fn to_json(
        &self,
        edits: &[Edit],
        position: usize,
        mut root: Field,
    ) -> Result<String> {
        let (.., form) = self.spelt(edits, position).context("that tool is not in the file")?;
        root.dialect = form.dialect();
        Ok(root.to_json())
    }

    /// The rows for the text of one of that tool's schemas.
    pub(crate) fn to_manual(
        &self,
        edits: &[Edit],
        position: usize,
        part: Part,
        text: &str,
    ) -> Result<Conversion> {
        let (_, slot, form) =
            self.spelt(edits, position).context("that tool is not in the file")?;
        let mut conversion = Conversion::spelt_in(text, form.dialect()).map_err(in_typed_text)?;
        if let Some(opened) = slot.and_then(|slot| slot.schema(part)) {
            conversion.root.descend_from(opened);
        }
        Ok(conversion)
    }
}
