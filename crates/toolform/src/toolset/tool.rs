//! One tool, ready for one target.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};

use super::dormant::Stored;
use super::{PreparedTool, result_schema};
use crate::call::Pipeline;
use crate::json::{self, Json};
use crate::note::{Note, Part, Severity};
use crate::schema::shape::Shape;
use crate::schema::{Schema, ValueError};
use crate::source::Tool;
use crate::util::scratch::with_arena;
use crate::wire::{McpRevision, Wire};

/// A tool as it is declared to one target, with all that was changed on the way. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct CompiledTool {
    /// What a set asks of all its tools must not wake a dormant one.
    lowered: Stored,
    /// The lowered tool's notes with those that only this request has, if there are any.
    notes: Option<Arc<[Note]>>,
    request_notes: usize,
}

/// What is the same in every request.
#[derive(Debug)]
pub(super) struct LoweredTool {
    pub(super) prepared: Arc<PreparedTool>,
    pub(super) position: usize,
    pub(super) wire: Wire,
    pub(super) name: String,
    pub(super) description: String,
    pub(super) declaration: Value,
    /// The schema in JSON Schema's spelling, where the declaration respells it or leaves it out.
    pub(super) separate_schema: Option<Value>,
    /// Whether it is in a strict target's plain dialect.
    pub(super) is_fallback: bool,
    pub(super) is_strict: bool,
    /// The prepared tool's, and then the target's.
    pub(super) notes: Vec<Note>,
    pub(super) pipeline: Pipeline,
    pub(super) cache: Cache,
}

/// What is worked out when it is first asked for.
#[derive(Debug, Default)]
pub(super) struct Cache {
    fingerprint: OnceLock<u32>,
    /// The declared schema, read back for a repair that needs its types.
    declared: OnceLock<Option<Schema>>,
    unencoded: OnceLock<Box<Pipeline>>,
}

impl From<Stored> for CompiledTool {
    fn from(lowered: Stored) -> Self {
        Self { lowered, notes: None, request_notes: 0 }
    }
}

impl CompiledTool {
    /// Its name in the set: the author's, after its source's prefix.
    pub fn name(&self) -> &str {
        self.lowered.dormant().map_or_else(|| &*self.lowered.prepared.name, |tool| &tool.name)
    }

    /// The prefix that its source was given, if any.
    pub fn prefix(&self) -> Option<&str> {
        self.lowered.prepared.prefix.as_deref()
    }

    /// Its position in the set, counting the tools that were left out.
    pub fn position(&self) -> usize {
        self.lowered.dormant().map_or_else(|| self.lowered.position, |tool| tool.position)
    }

    /// The tool as its author defined it, under its original name.
    pub fn definition(&self) -> &Tool {
        self.lowered.dormant().map_or_else(|| &self.lowered.prepared.tool, |it| &it.tool)
    }

    /// Its definition's [annotations](Tool::annotations).
    pub fn annotations(&self) -> &Map<String, Value> {
        self.definition().annotations()
    }

    /// The schema that its arguments are held to, hidden parameters included.
    pub fn input_schema(&self) -> &Schema {
        self.lowered.prepared.whole_input()
    }

    /// Its parameters that are [hidden](crate::Toolset::hide).
    pub fn hidden_parameters(&self) -> impl Iterator<Item = &str> {
        self.lowered.prepared.hidden.iter().flat_map(|hidden| hidden.parameters())
    }

    /// A warning for each part of its output schema that cannot be read, and so checks nothing.
    pub fn unchecked_output(&self) -> impl Iterator<Item = &Note> {
        let notes = self.notes()[..self.general_notes()].iter();
        // They are the only notes of a rule that would make an input schema unusable.
        notes.filter(|note| note.part == Part::Output && note.rule.severity() == Severity::Error)
    }

    /// The schema that its results are held to, without any [broken part](Self::unchecked_output).
    pub fn output_schema(&self) -> Option<&Schema> {
        self.lowered.prepared.output.as_ref()
    }

    /// What the provider is sent for this tool.
    pub fn declaration(&self) -> &Value {
        &self.lowered.declaration
    }

    /// The same without waking it.
    pub(super) fn declare(&self) -> Cow<'_, Value> {
        match self.lowered.dormant() {
            Some(tool) => Cow::Owned(tool.declare()),
            None => Cow::Borrowed(self.declaration()),
        }
    }

    /// The length of its declaration as compact JSON.
    pub(crate) fn declared_bytes(&self) -> usize {
        let written = self.lowered.dormant().map(|tool| tool.declaration.len());
        written.unwrap_or_else(|| json::text_length(self.declaration()))
    }

    /// The name by which the model knows it.
    pub fn declared_name(&self) -> &str {
        self.lowered.dormant().map_or_else(|| &*self.lowered.name, |tool| &tool.declared_name)
    }

    /// The description that the model reads.
    pub fn declared_description(&self) -> &str {
        &self.lowered.description
    }

    /// Its parameters in the target's subset, spelt as JSON Schema even where the target's is not.
    pub fn declared_schema(&self) -> &Value {
        let LoweredTool { separate_schema, wire, declaration, .. } = &*self.lowered;
        separate_schema.as_ref().unwrap_or_else(|| wire.declared_input(declaration))
    }

    pub(crate) fn declared_shape(&self) -> Option<&Shape> {
        let schema =
            self.lowered.cache.declared.get_or_init(|| Schema::new(self.declared_schema()).ok());
        schema.as_ref().map(Schema::shape)
    }

    /// Whether it is declared in strict mode.
    pub fn is_strict(&self) -> bool {
        self.lowered.dormant().map_or_else(|| self.lowered.is_strict, |tool| tool.is_strict)
    }

    /// Whether the model writes its arguments in another shape than the author's.
    pub fn is_encoded(&self) -> bool {
        self.lowered.dormant().map_or_else(|| !self.pipeline().is_identity(), |it| it.is_encoded)
    }

    /// Each slip that was mended, and each change that the target needed.
    pub fn notes(&self) -> &[Note] {
        let dormant = self.lowered.dormant().map(|tool| &*tool.notes);
        self.notes.as_deref().or(dormant).unwrap_or_else(|| &self.lowered.notes)
    }

    /// How many of the notes, which come first, hold for every target.
    fn general_notes(&self) -> usize {
        let dormant = self.lowered.dormant().map(|tool| tool.general_notes);
        dormant.unwrap_or_else(|| self.lowered.prepared.notes.len())
    }

    /// The notes that depend on the target or on the request.
    pub(crate) fn target_notes(&self) -> &[Note] {
        &self.notes()[self.general_notes()..]
    }

    /// The same tool with a note about the request that it is in.
    pub(super) fn noting(&self, note: Note) -> Self {
        let mut notes = self.notes().to_vec();
        notes.insert(self.general_notes() + self.request_notes, note);
        Self { notes: Some(notes.into()), request_notes: self.request_notes + 1, ..self.clone() }
    }

    #[inline]
    pub(crate) fn pipeline(&self) -> &Pipeline {
        &self.lowered.pipeline
    }

    pub(crate) fn repairs(&self) -> bool {
        self.lowered.prepared.repairs
    }

    /// The pipeline for arguments that are in the author's shape already.
    pub(crate) fn unencoded(&self) -> &Pipeline {
        self.lowered.cache.unencoded.get_or_init(|| Box::new(self.pipeline().unencoded()))
    }

    /// The schema that an MCP client of this revision can hold the tool's results to, whatever the
    /// target. `None` if there is no output schema, a broken one, or none that every valid result
    /// would fit.
    pub fn mcp_output_schema(&self, revision: McpRevision) -> Option<Value> {
        let schema = self.output_schema().filter(|_| self.lowered.prepared.is_output_whole)?;
        match revision {
            McpRevision::Stateless => Some(schema.to_value()),
            McpRevision::Handshake => {
                result_schema::lowered(schema, crate::target::Target::Mcp.dialect(), Wire::Mcp)
            }
        }
    }

    /// Differs, but for chance, wherever the model would write the same arguments otherwise.
    pub(crate) fn fingerprint(&self) -> u32 {
        let of_schema = || crate::util::names::fingerprint(&self.declared_schema().to_string());
        *self.lowered.cache.fingerprint.get_or_init(of_schema)
    }

    /// What a model would write for these arguments, say for an example in a prompt. Hidden
    /// parameters are left out.
    ///
    /// # Errors
    ///
    /// If they are invalid, or fall under one of the exceptions in its [notes](Self::notes), such as
    /// an unlisted key where the target wants objects closed.
    pub fn encode(&self, arguments: &Value) -> Result<Value, ValueError> {
        with_arena(|arena| self.pipeline().encode(Json::borrow(arguments, arena)?, arena))
    }

    /// The same from JSON text.
    ///
    /// # Errors
    ///
    /// As [`encode`](Self::encode), and if the text cannot be read without loss.
    pub fn encode_text(&self, arguments: &str) -> Result<Value, ValueError> {
        ValueError::check_size(arguments.len())?;
        with_arena(|arena| self.pipeline().encode(json::parse(arguments, arena)?.value, arena))
    }
}
