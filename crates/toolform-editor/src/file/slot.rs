//! One entry of the file, and the writing of a draft over it.

use serde::Deserialize;
use toolform::json_file::{Exact, FileError, child_pointer};
use toolform::{FileEntry, Part, Tool, ToolError, ToolsFile, Toolset};

use super::form::{AI_SDK_WRAPPER, FlatApi, ToolForm};
use super::{SchemaDraft, ToolDraft, standard};

/// The key in a tool's `_meta` under which the mode of each schema is saved.
const MODES_KEY: &str = "toolform/editor";

pub(super) const SCHEMAS: [(Part, &str); 2] = [(Part::Input, "input"), (Part::Output, "output")];

#[derive(Debug)]
pub(super) struct Slot {
    /// Where it is in the file.
    pub(super) pointer: String,
    pub(super) entry: Exact,
    pub(super) form: ToolForm,
    /// The form of a new tool that goes after it.
    pub(super) model: ToolForm,
    pub(super) tool: Result<Tool, ToolError>,
    /// A set of just that tool. Its clones share the schemas, once they have been read.
    pub(super) toolset: Toolset,
    pub(super) draft: ToolDraft,
}

impl Slot {
    /// `None` if an entry cannot be reached in `root`.
    pub(super) fn open_all(file: &ToolsFile, root: &Exact) -> Option<Vec<Self>> {
        let found = file.entries();
        let entries = found.iter().map(|found| root.at(&found.location().entry));
        let entries: Vec<&Exact> = entries.collect::<Option<_>>()?;
        let flat_api = FlatApi::of(file, root, &entries);
        let detect = |(found, entry): (&FileEntry, &&Exact)| {
            found.tool().ok().and_then(|_| ToolForm::detect(entry, found.location(), flat_api))
        };
        let forms: Vec<_> = found.iter().zip(&entries).map(detect).collect();
        // A bare schema is no model for an entry that has a name.
        let models: Vec<(usize, &ToolForm)> = (forms.iter().enumerate())
            .filter_map(|(at, form)| Some((at, form.as_ref().filter(|form| form.wire.is_some())?)))
            .collect();
        let nearest = |at: usize| {
            let next = models.partition_point(|(other, _)| *other < at);
            let around = models[next.saturating_sub(1)..].iter().take(2);
            around.min_by_key(|(other, _)| other.abs_diff(at)).map(|(_, form)| (*form).clone())
        };
        let slots = found.iter().zip(entries).zip(&forms).enumerate();
        let slots = slots.map(|(at, ((found, entry), own))| {
            let model = (own.clone().or_else(|| nearest(at)))
                .unwrap_or_else(|| ToolForm::of_holders(&found.location().entry));
            let form = match own {
                Some(own) => own.clone(),
                None if found.tool().is_ok() => model.unwrapped(),
                // Converting the file leaves such an entry as it is.
                None => ToolForm::mcp(),
            };
            Self::open(at, found, entry.clone(), form, model)
        });
        Some(slots.collect())
    }

    fn open(
        position: usize,
        found: &FileEntry,
        entry: Exact,
        form: ToolForm,
        model: ToolForm,
    ) -> Self {
        let pointer = found.location().entry.clone();
        let tool = found.tool().cloned().map_err(Clone::clone);
        let schema = |place: &str, key| {
            let mode = entry.get("_meta").and_then(|meta| meta.get(MODES_KEY)?.get(key)?.as_str());
            let schema = entry.at(place).filter(|schema| **schema != Exact::Null)?;
            Some(SchemaDraft::open(schema, mode).spelt_in(form.dialect()))
        };
        let draft = match &tool {
            Ok(tool) => ToolDraft {
                description: tool.description().to_owned(),
                input: schema(&form.input, "input")
                    .unwrap_or_else(|| SchemaDraft::default().spelt_in(form.dialect())),
                output: form.output.as_ref().and_then(|place| schema(place, "output")),
                ..ToolDraft::new(tool.name())
            },
            Err(error) => ToolDraft {
                broken: Some(error.note.message.clone()),
                ..ToolDraft::new(&error.name)
            },
        };
        let draft = ToolDraft { origin: Some(position), ..draft };
        let toolset = Toolset::from_iter([tool.clone()]);
        Self { pointer, entry, form, model, tool, toolset, draft }
    }

    /// Whether saving `draft` would leave the entry as it is.
    pub(super) fn holds(&self, draft: &ToolDraft) -> bool {
        self.tool.is_err() || self.draft == *draft
    }

    pub(super) fn to_mcp(&self) -> Exact {
        self.form.to_mcp(&self.entry, &self.draft.name)
    }

    /// The schema of that part, as the file has it.
    pub(super) fn schema(&self, part: Part) -> Option<&Exact> {
        self.entry.at(self.form.place(part)?)
    }
}

/// Has the schemas of `converted`, a tool in MCP's form that was in `form`, spelt for MCP too.
pub(super) fn respell_for_mcp(converted: &mut Exact, form: &ToolForm) {
    if form.is_mcp() {
        return;
    }
    for place in ["/inputSchema", "/outputSchema"] {
        if let Some(schema) = converted.at_mut(place) {
            standard::respell(schema, form.is_openapi());
        }
    }
    converted.at_mut("/inputSchema").into_iter().for_each(standard::name_root_type);
}

/// `draft`, with the edits to its rows spelt as `form` wants them.
pub(super) fn respelt(draft: &ToolDraft, slot: Option<&Slot>, form: &ToolForm) -> ToolDraft {
    let respell = |schema: &SchemaDraft, part| match schema.clone() {
        schema if is_changed(draft, slot, part) => schema.spelt_in(form.dialect()),
        schema => schema,
    };
    ToolDraft {
        input: respell(&draft.input, Part::Input),
        output: draft.output.as_ref().map(|schema| respell(schema, Part::Output)),
        ..draft.clone()
    }
}

/// Whether a schema of `draft` differs from the one that it began as.
pub(super) fn is_changed(draft: &ToolDraft, slot: Option<&Slot>, part: Part) -> bool {
    slot.is_none_or(|slot| slot.draft.schema(part) != draft.schema(part))
}

/// Writes into `entry` the parts of `draft` that changed and that `form` has a place for.
pub(super) fn write(
    entry: &mut Exact,
    form: &ToolForm,
    draft: &ToolDraft,
    slot: Option<&Slot>,
) -> Result<(), FileError> {
    let place = |key| child_pointer(&form.base, key);
    if form.wire.is_some() {
        entry.set(&place("name"), draft.name.as_str().into());
        match draft.description.as_str() {
            text if text == slot.map_or("", |slot| &slot.draft.description) => {}
            "" => {
                entry.remove(&place("description"));
            }
            text => entry.set_after(&place("description"), "name", text.into()),
        }
    }
    if is_changed(draft, slot, Part::Input) {
        if let Some(wrapper) = form.input.strip_suffix("/json") {
            entry.set(wrapper, Exact::object([]));
        }
        entry.set(&form.input, draft.input.to_exact()?);
    }
    if let Some(output) = &form.output
        && is_changed(draft, slot, Part::Output)
    {
        let input_key = form.input.rsplit('/').next().unwrap_or_default();
        match &draft.output {
            Some(schema) => entry.set_after(output, input_key, schema.to_exact()?),
            None => {
                entry.remove(output.trim_end_matches("/json").trim_end_matches(AI_SDK_WRAPPER));
            }
        }
    }
    if form.is_mcp() && SCHEMAS.iter().any(|(part, _)| is_changed(draft, slot, *part)) {
        if entry.get("_meta").is_none_or(|meta| *meta == Exact::Null) {
            entry.set("/_meta", Exact::object([]));
        }
        let place = child_pointer("/_meta", MODES_KEY);
        // A schema that was not touched gets no mode, and stays free to open in either.
        let modes = SCHEMAS.map(|(part, key)| match draft.schema(part)? {
            schema if is_changed(draft, slot, part) => Some((key, schema.mode().into())),
            _ => Some((key, entry.at(&place)?.get(key)?.clone())),
        });
        entry.set(&place, Exact::object(modes.into_iter().flatten()));
    }
    Ok(())
}

/// The tool that `draft` stands for, whatever the form of its file.
pub(super) fn to_tool(draft: &ToolDraft, slot: Option<&Slot>) -> Result<Tool, ToolError> {
    let mut entry = slot.map_or(Exact::object([]), Slot::to_mcp);
    let value = write(&mut entry, &ToolForm::mcp(), draft, slot).and_then(|()| entry.to_value());
    let value = value.map_err(|error| ToolError::invalid(&draft.name, error.message))?;
    Tool::deserialize(value).map_err(|error| ToolError::invalid(&draft.name, error.to_string()))
}
