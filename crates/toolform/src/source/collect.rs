//! Walks the lists and holders of a file, and sorts what is in them.

use std::sync::Arc;

use super::built_in::{self, BuiltInTool};
use super::envelope::{self, Opened};
use super::json_file::{FileError, FileText};
use super::raw_object::RawObject;
use super::tally::Tally;
use super::{FileEntry, Location, ToolError, other_file, response_format};
use crate::json::{self, child_pointer, offset_in, skim};
use crate::util::{HashMap, IndexMap};
use crate::wire::Envelope;

/// The most lists and holders that any known request has around a tool.
const MAX_DEPTH: usize = 8;

/// The holders that have the list one level further down. Beside a list they mean something else,
/// as Gemini's `toolConfig` does.
const OUTER_HOLDERS: [&str; 2] = ["result", "toolConfig"];

pub(super) struct EntryCollector<'t> {
    file: &'t Arc<FileText>,
    is_mcp: bool,
    tally: Tally,
    pub(super) entries: Vec<FileEntry>,
    pub(super) built_in: Vec<BuiltInTool>,
    pub(super) response_format: Option<FileEntry>,
}

impl<'t> EntryCollector<'t> {
    /// Collects all that `json`, the value of `file`, holds. `root` has its members.
    pub(super) fn run(
        file: &'t Arc<FileText>,
        json: &str,
        root: &RawObject<'_>,
        is_mcp: bool,
    ) -> Result<Self, FileError> {
        let (tally, entries, built_in) = (Tally::of(json), Vec::new(), Vec::new());
        let mut found = Self { file, is_mcp, tally, entries, built_in, response_format: None };
        if is_mcp || json.starts_with('[') {
            found.collect(json, String::new(), MAX_DEPTH)?;
        } else {
            found.collect_root(json, root)?;
        }
        found.mark_shared_names();
        Ok(found)
    }

    /// Only the root can be a request with a format for its answer, or another kind of file.
    fn collect_root(&mut self, json: &str, root: &RawObject<'_>) -> Result<(), FileError> {
        let format = if is_tool_or_schema(root) { None } else { response_format::find(root) };
        let held = self.holders(root)?;
        // Some clients' configurations have settings under `tools`.
        let has_list = held.values().any(|held| held.starts_with('['));
        if format.is_none()
            && !has_list
            && !root.has("toolConfig")
            && let Some(message) = other_file::describe(root)
        {
            return Err(self.error_at(json, message));
        }
        if format.is_none() || !held.is_empty() {
            self.collect_object(json, root, "", MAX_DEPTH)?;
        }
        if let Some((pointer, json)) = format {
            let tools = self.entries.len();
            self.add(json, pointer)?;
            self.entries[tools..].iter_mut().for_each(|entry| entry.is_response_format = true);
            if tools > 0 {
                self.response_format = self.entries.drain(tools..).next();
            }
        }
        Ok(())
    }

    /// Adds the entries in `json`, which lie up to `levels` lists and holders further down.
    fn collect(&mut self, json: &str, pointer: String, levels: usize) -> Result<(), FileError> {
        if levels == 0 || skim::has_member(json, envelope::is_tool_key) {
            self.add(json, pointer)?;
        } else if let Some(items) = skim::items(json) {
            let levels = if self.is_mcp { 0 } else { levels - 1 };
            for (index, item) in items.enumerate() {
                self.collect(item, child_pointer(&pointer, index), levels)?;
            }
        } else {
            self.collect_object(json, &RawObject::parse(json), &pointer, levels)?;
        }
        Ok(())
    }

    fn collect_object(
        &mut self,
        json: &str,
        object: &RawObject<'_>,
        pointer: &str,
        levels: usize,
    ) -> Result<(), FileError> {
        let mut held = self.holders(object)?;
        if held.is_empty() {
            return if other_file::is_server(object) {
                self.refuse(json, object, pointer, other_file::CONFIGURATION)
            } else {
                self.add(json, pointer.to_owned())
            };
        }
        let before = (self.entries.len(), self.built_in.len());
        let is_geminis = held.keys().any(|key| built_in::is_gemini_list(key));
        for (key, value) in object.members() {
            if let Some(list) = held.swap_remove(key) {
                // What stands in a list of functions is one, whatever keys it has.
                let is_of_functions = key == "functions" || built_in::is_gemini_list(key);
                let levels = if is_of_functions { 1 } else { levels - 1 };
                self.collect(list, child_pointer(pointer, key), levels)?;
            } else if is_geminis
                && (built_in::is_gemini_key(key) || (!pointer.is_empty() && value.starts_with('{')))
            {
                self.add_beside_functions(key, value, child_pointer(pointer, key))?;
            }
        }
        match object.string("name") {
            Some(name) if object.string("type").is_some_and(|tag| tag == "namespace") => {
                let name = Arc::from(name);
                for tool in self.entries[before.0..].iter_mut().flat_map(|entry| &mut entry.tool) {
                    tool.namespace.get_or_insert_with(|| Arc::clone(&name));
                }
            }
            Some(_)
                if !pointer.is_empty() && before == (self.entries.len(), self.built_in.len()) =>
            {
                let message = "it may be a tool or an empty group of tools; \
                    give it an `inputSchema`, or remove it";
                self.refuse(json, object, pointer, message)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The members in which an object lists tools, unless it is a tool or a schema itself.
    fn holders<'j>(
        &self,
        object: &RawObject<'j>,
    ) -> Result<IndexMap<&'static str, &'j str>, FileError> {
        let mut held = IndexMap::default();
        if is_tool_or_schema(object) {
            return Ok(held);
        }
        for (key, value) in object.members().filter(|(_, value)| value.starts_with(['{', '['])) {
            if let Some(key) = Envelope::holders().find(|holder| *holder == key)
                && held.insert(key, value).is_some_and(|earlier| earlier != value)
            {
                let message = format!("`{key}` appears twice; make one list of the two");
                return Err(self.error_at(value, message));
            }
        }
        if object.has("name") || held.keys().any(|key| !OUTER_HOLDERS.contains(key)) {
            held.retain(|key, _| !OUTER_HOLDERS.contains(key));
        }
        Ok(held)
    }

    fn add(&mut self, json: &str, pointer: String) -> Result<(), FileError> {
        self.count(json)?;
        let mut location = Location { entry: pointer, ..Location::default() };
        let parsed = json::parse_document(json);
        let failed_at = parsed.as_ref().err().map(|error| error.offset);
        let opened = match parsed {
            Err(error) => Err(ToolError::unparsed(json, error)),
            Ok(entry) if self.is_mcp => envelope::open_mcp(entry, &mut location).map(Opened::Tool),
            Ok(entry) => envelope::open(entry, &mut location),
        };
        let is_response_format = matches!(opened, Ok(Opened::ResponseFormat(_)));
        let tool = match opened {
            Ok(Opened::BuiltIn(tools)) => {
                self.add_built_in(tools, &location.entry);
                return Ok(());
            }
            Ok(Opened::Tool(tool) | Opened::ResponseFormat(tool)) => Ok(tool),
            Err(error) => Err(error),
        };
        let mut entry = FileEntry::new(self.file, json, location, tool);
        (entry.failed_at, entry.is_response_format) = (failed_at, is_response_format);
        self.entries.push(entry);
        Ok(())
    }

    /// One of Gemini's built-in tools, in the object that lists the functions.
    fn add_beside_functions(
        &mut self,
        key: &str,
        json: &str,
        pointer: String,
    ) -> Result<(), FileError> {
        self.count(json)?;
        match json::parse_document(json) {
            Ok(settings) => {
                self.add_built_in(vec![BuiltInTool::of_gemini(key, settings)], &pointer);
                Ok(())
            }
            // It fails there too, and becomes a broken entry.
            Err(_) => self.add(json, pointer),
        }
    }

    fn add_built_in(&mut self, tools: Vec<BuiltInTool>, pointer: &str) {
        let position = self.entries.len();
        let placed = |tool| BuiltInTool { pointer: pointer.to_owned(), position, ..tool };
        self.built_in.extend(tools.into_iter().map(placed));
    }

    fn count(&mut self, json: &str) -> Result<(), FileError> {
        self.tally.count(json).map_err(|message| self.error_at(json, message))
    }

    fn error_at(&self, json: &str, message: impl Into<String>) -> FileError {
        self.file.error_at(offset_in(self.file.json(), json), message)
    }

    fn refuse(
        &mut self,
        json: &str,
        object: &RawObject<'_>,
        pointer: &str,
        message: &str,
    ) -> Result<(), FileError> {
        self.count(json)?;
        let location = Location { entry: pointer.to_owned(), ..Location::default() };
        let error = ToolError::invalid(object.string("name").unwrap_or_default(), message);
        self.entries.push(FileEntry::new(self.file, json, location, Err(error)));
        Ok(())
    }

    /// Marks each tool whose name is also used outside its namespace.
    fn mark_shared_names(&mut self) {
        let tools = || self.entries.iter().flat_map(|entry| &entry.tool);
        if tools().all(|tool| tool.namespace.is_none()) {
            return;
        }
        // By name: the namespace of its first use, and whether any other has it too.
        let mut uses = HashMap::default();
        for tool in tools() {
            let (first, is_shared) = uses.entry(tool.name()).or_insert((tool.namespace(), false));
            *is_shared |= *first != tool.namespace();
        }
        let marks = Vec::from_iter(tools().map(|tool| uses[tool.name()].1));
        let tools = self.entries.iter_mut().flat_map(|entry| &mut entry.tool);
        tools.zip(marks).for_each(|(tool, is_shared)| tool.shares_name = is_shared);
    }
}

fn is_tool_or_schema(object: &RawObject<'_>) -> bool {
    envelope::has_tool_key(|key| object.has(key))
        || object.has("properties")
        || object.string("type").is_some_and(|tag| built_in::wire_of_type(&tag).is_some())
}
