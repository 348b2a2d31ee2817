//! A tools file while it is being edited.
//!
//! An [`EditedFile`] is the text as it was opened, and never changes. The work is a list of
//! [`Edit`]s, one for each tool, and saving lays them over that text.

mod descent;
mod fix;
mod form;
mod mode;
mod review;
mod save;
mod schema;
mod slot;
mod standard;

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use toolform::json_file::{Exact, FileError, FileText, Syntax, strip_bom};
use toolform::{FileEntry, Part, ToolError, ToolsFile, Toolset};

pub(crate) use self::fix::NotePlace;
use self::form::ToolForm;
pub(crate) use self::review::{Mistake, Review};
pub(crate) use self::save::{Form, SaveError};
pub(crate) use self::schema::{SchemaDraft, Spot};
use self::slot::Slot;

/// A tools file as it was opened.
#[derive(Debug)]
pub(crate) struct EditedFile {
    text: String,
    /// Whether it is JSON Lines, so that `root` lists its lines.
    is_lines: bool,
    root: Exact,
    slots: Vec<Slot>,
    /// The form of a new tool, if there are no others.
    first_form: ToolForm,
}

/// A tool as the editor holds it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ToolDraft {
    /// The position in the [`EditedFile`] of the tool that it is, or is a copy of. That tool's other
    /// keys come with it.
    pub(crate) origin: Option<usize>,
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) input: SchemaDraft,
    pub(crate) output: Option<SchemaDraft>,
    /// Why the entry is not a tool, if it is not. It can then only be kept or left out.
    pub(crate) broken: Option<String>,
}

/// One tool of the file that is to be saved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub(crate) enum Edit {
    /// The tool at this position in the [`EditedFile`], as it is.
    Kept(usize),
    /// A new or changed tool.
    Changed(Box<ToolDraft>),
}

impl ToolDraft {
    /// A tool with no parameters yet.
    pub(crate) fn new(name: impl Into<String>) -> Self {
        Self {
            origin: None,
            name: name.into(),
            description: String::new(),
            input: SchemaDraft::default(),
            output: None,
            broken: None,
        }
    }

    /// The schema of that part, if it has one.
    fn schema(&self, part: Part) -> Option<&SchemaDraft> {
        match part {
            Part::Tool => None,
            Part::Input => Some(&self.input),
            Part::Output => self.output.as_ref(),
        }
    }
}

impl EditedFile {
    /// Reads a [`ToolsFile`] that has no name.
    #[cfg(test)]
    pub(crate) fn open(text: &str) -> Result<Self, FileError> {
        Self::open_named(text, Path::new(""))
    }

    /// Reads a [`ToolsFile`] in JSON. Blank text stands for one with no tools.
    pub(crate) fn open_named(text: &str, name: &Path) -> Result<Self, FileError> {
        if Syntax::of_name(name) == Some(Syntax::Yaml) || Syntax::of_text(text) == Syntax::Yaml {
            let message = "the editor cannot edit YAML; use a text editor, and `toolform check`";
            return Err(FileError::at(text, 0, message));
        }
        let extension = name.extension().unwrap_or_default().to_ascii_lowercase();
        let is_named_lines = extension == "jsonl" || extension == "ndjson";
        let is_blank = !is_named_lines && strip_bom(text).trim().is_empty();
        let text = if is_blank { "{\n  \"tools\": []\n}\n" } else { text };
        let source = FileText::parse(text, Syntax::Json)?;
        let values = source.values().len();
        let file = match values {
            // Such a file is a list however few lines it has.
            0 | 1 if is_named_lines => ToolsFile::parse(&format!("[{}]", source.json()))
                .map_err(|error| FileError::at(text, 0, error.message))?,
            _ => ToolsFile::parse_as(text, Syntax::Json)?,
        };
        if file.entries().iter().any(FileEntry::is_response_format) {
            let message = "this is a response format, and the editor edits tools; \
                put its schema in a file of its own to edit that";
            return Err(FileError::at(text, 0, message));
        }
        let root = Exact::read(file.source().json());
        let slots = Slot::open_all(&file, &root).ok_or_else(|| {
            FileError::at(text, 0, "a key around the tools appears twice; remove one of the two")
        })?;
        let first_form = ToolForm::of_holders(&save::innermost_holder(&root));
        Ok(Self {
            text: text.to_owned(),
            is_lines: is_named_lines || values > 1,
            root,
            slots,
            first_form,
        })
    }

    /// Its tools, in the file's order. Each schema is in its saved mode. Without one it is in
    /// Manual mode if that loses nothing, and otherwise in JSON mode.
    pub(crate) fn tools(&self) -> impl ExactSizeIterator<Item = &ToolDraft> {
        self.slots.iter().map(|slot| &slot.draft)
    }

    /// The tools as they would be read once saved. One that could not be saved is a broken one.
    pub(crate) fn toolset(&self, edits: &[Edit]) -> Toolset {
        let tools = edits.iter().zip(self.forms(edits));
        tools.fold(Toolset::new(), |set, (edit, form)| set.join(self.tool(edit, form)))
    }

    /// Whether converting it to MCP's form writes its schemas in another spelling.
    pub(crate) fn has_own_spelling(&self) -> bool {
        self.slots.iter().any(|slot| slot.form.is_openapi())
    }

    /// The form of each edit's tool: its own, or for a new one that of the slot that it follows.
    fn forms<'a>(&'a self, edits: &'a [Edit]) -> impl Iterator<Item = &'a ToolForm> {
        let (mut current, mut placed) = (0, HashSet::new());
        edits.iter().map(move |edit| match self.resolve(edit) {
            Some((draft, Some(slot))) => {
                current = draft.origin.filter(|origin| placed.insert(*origin)).unwrap_or(current);
                &slot.form
            }
            _ => self.slots.get(current).map_or(&self.first_form, |slot| &slot.model),
        })
    }

    /// The tool at `position`, spelt as its form wants it, with the one that it began as and that form.
    fn spelt<'a>(
        &'a self,
        edits: &'a [Edit],
        position: usize,
    ) -> Option<(ToolDraft, Option<&'a Slot>, &'a ToolForm)> {
        let (draft, slot) = self.resolve(edits.get(position)?)?;
        let form = self.forms(edits).nth(position)?;
        Some((slot::respelt(draft, slot, form), slot, form))
    }

    fn tool(&self, edit: &Edit, form: &ToolForm) -> Toolset {
        match self.resolve(edit) {
            Some((draft, Some(slot))) if slot.holds(draft) => slot.toolset.clone(),
            Some((draft, slot)) => {
                Toolset::from_iter([slot::to_tool(&slot::respelt(draft, slot, form), slot)])
            }
            None => Toolset::from_iter([Err(ToolError::invalid("", "it is not in the file"))]),
        }
    }

    /// The tool that an edit stands for, and the one that it began as.
    fn resolve<'a>(&'a self, edit: &'a Edit) -> Option<(&'a ToolDraft, Option<&'a Slot>)> {
        match edit {
            Edit::Kept(origin) => self.slots.get(*origin).map(|slot| (&slot.draft, Some(slot))),
            Edit::Changed(draft) => match draft.origin {
                Some(origin) => self.slots.get(origin).map(|slot| (&**draft, Some(slot))),
                None => Some((draft, None)),
            },
        }
    }
}
