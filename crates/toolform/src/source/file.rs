//! Finds the tools in a file. Each is parsed on its own, so that a broken one spoils no other.

use std::ops::Range;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::collect::EntryCollector;
use super::json_file::{self, FileError, FileText, Syntax};
use super::raw_object::RawObject;
use super::{BuiltInTool, Location, Tool, ToolError, other_file};
use crate::json::{check_syntax, offset_in};
use crate::note::{Note, Part};
use crate::util::text;

/// The tools in a [text](FileText) of JSON or YAML, each with its place in that text. It is cheap to clone.
///
/// The text holds one tool, a list, `{"tools": [...]}`, or a JSON-RPC reply or request body with
/// that inside. Each tool is in MCP's form or any provider's. A bare schema is one tool, named by
/// its `title` or else `tool`, and so is a [response format](Self::response_format). Providers'
/// [built-in tools](Self::built_in) are kept apart.
#[derive(Debug, Clone)]
pub struct ToolsFile {
    text: Arc<FileText>,
    entries: Arc<[FileEntry]>,
    built_in: Arc<[BuiltInTool]>,
    response_format: Option<FileEntry>,
}

/// One tool of a [`ToolsFile`]. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct FileEntry {
    pub(super) tool: Result<Tool, ToolError>,
    location: Arc<Location>,
    file: Arc<FileText>,
    /// Its bytes in the JSON of `file`.
    bytes: Range<usize>,
    /// The byte of the entry at which parsing failed.
    pub(super) failed_at: Option<usize>,
    pub(super) is_response_format: bool,
}

impl ToolsFile {
    /// Finds the tools in `text`, whose [start](Syntax::of_text) tells JSON from YAML.
    ///
    /// # Errors
    ///
    /// If the text is neither, is past a [limit](crate::limits), or is something else:
    /// an error reply, an OpenAPI document, an MCP client's configuration or a URL.
    /// A broken tool is no such error: see [`FileEntry::tool`].
    pub fn parse(text: &str) -> Result<Self, FileError> {
        Self::parse_as(text, Syntax::of_text(text))
    }

    /// The same where the syntax is known, as from the file's [name](Syntax::of_name).
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    pub fn parse_as(text: &str, syntax: Syntax) -> Result<Self, FileError> {
        let file = FileText::parse_with(text, syntax, check_syntax);
        file.and_then(|file| Self::read(file, false))
            .map_err(|error| other_file::explain(text, error))
    }

    /// The same for a part of a larger JSON text, whose syntax serde has checked already.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    pub fn from_raw(json: &RawValue) -> Result<Self, FileError> {
        let file = FileText::of_raw(json).and_then(|file| Self::read(file, false));
        file.map_err(|error| other_file::explain(json.get(), error))
    }

    /// The same for an MCP server's list, each item of which is read as by [`Tool::from_mcp`].
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    pub fn parse_mcp(text: &str) -> Result<Self, FileError> {
        Self::read(FileText::parse_with(text, Syntax::Json, check_syntax)?, true)
    }

    fn read(text: FileText, is_mcp: bool) -> Result<Self, FileError> {
        let text = Arc::new(text);
        let (json, root) = root(&text)?;
        let EntryCollector { entries, built_in, response_format, .. } =
            EntryCollector::run(&text, json, &root, is_mcp)?;
        Ok(Self { entries: entries.into(), built_in: built_in.into(), response_format, text })
    }

    /// The text that it was parsed from.
    pub fn text(&self) -> &str {
        self.text.text()
    }

    /// That text with its JSON, which is what the pointers of its entries lead into.
    pub fn source(&self) -> &FileText {
        &self.text
    }

    /// The tools, usable or not, in the file's order.
    pub fn entries(&self) -> &[FileEntry] {
        &self.entries
    }

    /// For a check, which must not pass because it found nothing to look at.
    ///
    /// # Errors
    ///
    /// If the file has no [entries](Self::entries).
    pub fn require_tools(&self) -> Result<(), FileError> {
        let message = match (&*self.entries, &*self.built_in) {
            ([], []) => "there are no tools here",
            ([], _) => "there are only providers' built-in tools here, and none with a schema",
            _ => return Ok(()),
        };
        Err(FileError::at(self.text(), 0, message))
    }

    /// The entries that are providers' own tools, in the file's order.
    pub fn built_in(&self) -> &[BuiltInTool] {
        &self.built_in
    }

    /// The format for the answer of a request that has tools too. Where there are none, the format
    /// is the one [entry](Self::entries) instead.
    pub fn response_format(&self) -> Option<&FileEntry> {
        self.response_format.as_ref()
    }
}

/// The object or array that a file consists of, and its members.
fn root(file: &FileText) -> Result<(&str, RawObject<'_>), FileError> {
    let root = file.json().trim_ascii();
    let refuse = |message: &str| Err(file.error_at(offset_in(file.json(), root), message));
    if !root.starts_with(['{', '[']) {
        return refuse("expected a tool, a list of tools or {\"tools\": [...]}");
    }
    let reply = RawObject::parse(root);
    if let (Some(_), Some(error)) = (reply.written("jsonrpc"), reply.written("error")) {
        let error = text::shorten(error, 200);
        return refuse(&format!("this is an error reply, not a list of tools: {error}"));
    }
    Ok((root, reply))
}

impl FileEntry {
    /// The entry that was read from `json`, a part of `file`.
    pub(super) fn new(
        file: &Arc<FileText>,
        json: &str,
        location: Location,
        tool: Result<Tool, ToolError>,
    ) -> Self {
        let (file, start) = (Arc::clone(file), offset_in(file.json(), json));
        let (location, bytes) = (location.into(), start..start + json.len());
        Self { tool, location, file, bytes, failed_at: None, is_response_format: false }
    }

    /// Whether it was written as the format of a structured answer, and not as a tool.
    pub fn is_response_format(&self) -> bool {
        self.is_response_format
    }

    /// The tool, or why this entry is not one. Its schemas are read later, when it is compiled.
    ///
    /// # Errors
    ///
    /// If it has no name, say, or is nested too deeply.
    pub fn tool(&self) -> Result<&Tool, &ToolError> {
        self.tool.as_ref()
    }

    /// Where its parts are in the file.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// A JSON pointer into the file, to what a note on `part` is about: the name or a schema, or
    /// else the object that lacks it. For a broken tool, that is the whole entry.
    pub fn pointer(&self, part: Part) -> &str {
        let found = match part {
            _ if self.tool.is_err() => return &self.location.entry,
            Part::Tool => &self.location.name,
            Part::Input => &self.location.input,
            Part::Output => &self.location.output,
        };
        found.as_deref().unwrap_or(self.location.fields())
    }

    /// The bytes of the file that a note on this tool is about.
    pub fn span(&self, note: &Note) -> Range<usize> {
        let json = &self.file.json()[self.bytes.clone()];
        let within = match self.failed_at {
            Some(offset) => offset..json.ceil_char_boundary(offset + 1),
            None => {
                let part = &self.pointer(note.part)[self.location.entry.len()..];
                json_file::span(json, &[part, &note.pointer].concat())
            }
        };
        self.file.locate(self.bytes.start + within.start..self.bytes.start + within.end)
    }
}
