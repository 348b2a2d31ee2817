//! The part of compiling that is the same for every target: reading one tool's schemas.

use std::sync::Arc;

use super::entry::ToolSpec;
use crate::call::Hidden;
use crate::call::fields::FieldCheck;
use crate::json;
use crate::note::{Note, Part, Rule, Severity};
use crate::schema::Schema;
use crate::schema::shape::Kind;
use crate::source::{Tool, ToolError};
use crate::target::Limit;
use crate::util::{budget, limits, text};

/// A tool whose schemas have been read.
#[derive(Debug)]
pub(crate) struct PreparedTool {
    pub(crate) tool: Tool,
    /// With its prefix.
    pub(crate) name: String,
    pub(super) prefix: Option<String>,
    pub(super) repairs: bool,
    pub(super) flattens_map: bool,
    pub(super) fields: Option<FieldCheck>,
    pub(super) unrollings: usize,
    pub(crate) hidden: Option<Arc<Hidden>>,
    /// Without the hidden parameters.
    pub(crate) input: Schema,
    pub(crate) output: Option<Schema>,
    /// Whether all of the output schema could be read. Only then is it ever declared.
    pub(crate) is_output_whole: bool,
    pub(crate) notes: Vec<Note>,
    /// About how many bytes its schemas and notes take.
    pub(crate) memory: usize,
}

/// A schema with its shape built, for which each property's name is matched against the patterns.
fn shaped(schema: Schema) -> Result<Schema, Note> {
    budget::metered(|| schema.shape()).map_err(|_| {
        let message = "matching its properties against `patternProperties` takes too much work; \
            simplify the patterns";
        Note::new(Rule::OverLimit, "", message)
    })?;
    Ok(schema)
}

/// What can be read of a tool's output schema, and a warning for each part that cannot.
fn read_output(tool: &Tool, asserts_formats: bool) -> Result<(Option<Schema>, Vec<Note>), Note> {
    let unchecked = |note: Note| Note {
        severity: Severity::Warning,
        message: format!("results are not checked against this: {}", note.message),
        ..note.about(Part::Output)
    };
    let Some(written) = tool.output_schema() else {
        // A server's tool works with any further key, since no client would read it either.
        let note = tool.unread_schema().map(|message| Note::on_tool(Rule::InvalidTool, message));
        return Ok((None, Vec::from_iter(note.map(unchecked))));
    };
    let (schema, errors) = Schema::salvage(written)?;
    let schema = schema.assert_formats(asserts_formats)?;
    let document = schema.document();
    let says_something = errors.is_empty() || !document[document.root()].is_vacuous();
    let notes = errors.into_iter().map(|error| unchecked(error.into())).collect();
    Ok((says_something.then(|| shaped(schema)).transpose()?, notes))
}

/// Refuses a tool that is too deep to clone, or whose subschemas and notes would fill the memory.
fn check_size(tool: &Tool) -> Result<(), String> {
    let mut size = json::Size::default();
    let added = tool.fields().values().try_for_each(|value| size.add(value));
    added.map_err(|error| format!("it is {error}"))?;
    if size.values > limits::TOOL_VALUES {
        let most = limits::TOOL_VALUES;
        Err(format!("it has more than the limit of {most} JSON values; make it smaller"))
    } else if size.pointer_bytes > limits::TOOL_POINTER_BYTES {
        let most = limits::TOOL_POINTER_BYTES >> 20;
        Err(format!(
            "the paths to its values add up to more than the limit of {most} MiB; shorten its keys"
        ))
    } else {
        Ok(())
    }
}

impl PreparedTool {
    pub(super) fn new(definition: &ToolSpec) -> Result<Self, ToolError> {
        let name = definition.name();
        let named = |error: &ToolError| ToolError { name: name.clone(), ..error.clone() };
        let tool = definition.tool.as_ref().map_err(named)?;
        let unusable = |note: Note| ToolError { name: name.clone(), note };
        if tool.name().is_empty() {
            return Err(ToolError::invalid("", "it has no name"));
        }
        check_size(tool).map_err(|message| unusable(Note::on_tool(Rule::OverLimit, message)))?;

        let read =
            |written| shaped(Schema::new(written)?.assert_formats(definition.asserts_formats)?);
        let (mut input, mut hidden) = (read(tool.input_schema()).map_err(unusable)?, None);
        if !definition.hidden.is_empty() {
            let parted = Hidden::new(input, &definition.hidden, definition.fields.clone());
            let parted = parted.map_err(|error| unusable(error.into()))?;
            input = shaped(parted.visible.clone()).map_err(unusable)?;
            parted.refuse_stand_ins().map_err(|error| unusable(error.into()))?;
            hidden = Some(Arc::new(parted));
        }
        if matches!(input.shape().root().kind, Kind::Never) {
            let message = "no arguments can satisfy the schema; \
                look for a required property that is also forbidden";
            return Err(unusable(Note {
                severity: Severity::Error,
                ..Note::new(Rule::ImpossibleValue, "", message)
            }));
        }
        let mut notes = input.notes().to_vec();
        let (output, unchecked) = read_output(tool, definition.asserts_formats)
            .map_err(|note| unusable(note.about(Part::Output)))?;
        let is_output_whole = unchecked.is_empty();
        notes.extend(unchecked);
        notes.extend(
            output.iter().flat_map(Schema::notes).map(|note| note.clone().about(Part::Output)),
        );
        let schemas = [&input].into_iter().chain(&output).chain(hidden.iter().map(|it| &it.whole));
        let memory = schemas.map(Schema::memory).chain(notes.iter().map(Note::memory)).sum();
        Ok(Self {
            memory,
            tool: tool.clone(),
            name,
            prefix: definition.prefix.clone(),
            repairs: definition.repairs,
            flattens_map: definition.flattens_map,
            fields: definition.fields.clone(),
            unrollings: definition.unrollings,
            hidden,
            input,
            output,
            is_output_whole,
            notes,
        })
    }

    /// The author's schema for the arguments, hidden parameters included.
    pub(crate) fn whole_input(&self) -> &Schema {
        self.hidden.as_ref().map_or(&self.input, |hidden| &hidden.whole)
    }

    pub(super) fn duplicate(&self) -> ToolError {
        let message = "an earlier tool has the same name; rename one, or give its source a prefix";
        ToolError { name: self.name.clone(), note: Note::on_tool(Rule::DuplicateToolName, message) }
    }
}

/// The error for a tool that no lowering brings within the target's `limit`, or within our own on size.
pub(super) fn too_large(name: &str, limit: Option<Limit>) -> ToolError {
    let limit = limit.map_or_else(
        || "toolform's limit on size".to_owned(),
        |limit| format!("the target's limit on {}", text::quote(limit.key())),
    );
    let message = format!("even as JSON text its schema is past {limit}; make it smaller");
    ToolError { name: name.to_owned(), note: Note::on_tool(Rule::OverLimit, message) }
}
