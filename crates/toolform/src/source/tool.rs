//! A tool as its author defines it.

use std::fmt;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value};

use super::envelope::{self, Opened};
use super::{Location, json_file, unread};
use crate::json::{self, ParseError, ParseErrorKind};
use crate::note::{Note, Part, Rule};
use crate::util::text;

/// A name, a description, a schema for the arguments and perhaps one for the result.
///
/// It serializes as MCP's `Tool` object and keeps the keys that it does not know. It deserializes
/// from MCP's form or from any provider's.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Tool {
    fields: Arc<Map<String, Value>>,
    /// The namespace that its file put it in.
    #[serde(skip)]
    pub(super) namespace: Option<Arc<str>>,
    /// Whether a tool outside that namespace has the same name.
    #[serde(skip)]
    pub(super) shares_name: bool,
    /// Those of a tool from a Rust type, which are more than MCP's hints.
    #[serde(skip)]
    annotations: Option<Arc<Map<String, Value>>>,
}

impl Tool {
    pub(crate) fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    /// What its name needs before it in a set, to differ from the others of its file.
    pub(crate) fn prefix(&self) -> Option<&str> {
        self.namespace().filter(|_| self.shares_name)
    }

    /// What to say if it has a further schema, under a key that is not read.
    pub(crate) fn unread_schema(&self) -> Option<String> {
        unread::further(&self.fields)
    }

    /// Whether MCP Apps keeps it from the model: its `_meta.ui.visibility` is set and lacks `model`.
    pub(crate) fn is_app_only(&self) -> bool {
        // MCP's SDK for Python dumps `_meta` as `meta`.
        let lists = ["_meta", "meta"].map(|key| self.get(key)?.get("ui")?.get("visibility"));
        lists.into_iter().flatten().any(|visibility| match visibility {
            Value::Array(viewers) => viewers.iter().all(|viewer| viewer != "model"),
            other => !other.is_null() && other != "model",
        })
    }

    /// A tool whose arguments fit `input_schema`: JSON Schema, or a [`gemini::Schema`](crate::gemini::Schema).
    pub fn new(
        name: impl Into<String>,
        description: impl Into<String>,
        input_schema: impl Into<Value>,
    ) -> Self {
        let mut tool = Self::of_fields(Map::new()).with("name", name.into());
        let description: String = description.into();
        if !description.is_empty() {
            tool = tool.with("description", description);
        }
        tool.with("inputSchema", input_schema)
    }

    /// Reads the JSON text of one tool in MCP's form, such as an item of a server's list. Keys that
    /// would mean a schema to a provider, such as `parameters`, are kept like any other unknown key.
    ///
    /// # Errors
    ///
    /// If it is not an object with a name, or has a schema that is not under `inputSchema`.
    pub fn from_mcp(text: &str) -> Result<Self, ToolError> {
        let entry = json::parse_document(text).map_err(|error| ToolError::unparsed(text, error))?;
        envelope::open_mcp(entry, &mut Location::default())
    }

    /// Reads an item of a list with no text in between, if it is one tool with a schema, in any form.
    /// Whatever else a list may hold, such as a group or a broken tool, needs a [`ToolsFile`](super::ToolsFile).
    pub fn from_item(item: Value) -> Option<Self> {
        let has_schema = item.as_object()?.keys().any(|key| envelope::is_tool_key(key));
        match has_schema.then(|| envelope::open(item, &mut Location::default()))? {
            Ok(Opened::Tool(tool)) => Some(tool),
            _ => None,
        }
    }

    /// Sets the schema that every result must fit.
    #[must_use]
    pub fn with_output_schema(self, schema: impl Into<Value>) -> Self {
        self.with("outputSchema", schema)
    }

    /// Sets any other key of the MCP object, such as `title` or `annotations`.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        if key == "annotations" {
            self.annotations = None;
        }
        Arc::make_mut(&mut self.fields).insert(key.to_owned(), value.into());
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.text("name")
    }

    /// Its description, which may be empty.
    pub fn description(&self) -> &str {
        self.text("description")
    }

    /// The schema of its arguments, as it was written.
    pub fn input_schema(&self) -> &Value {
        self.get("inputSchema").unwrap_or(&Value::Bool(true))
    }

    /// The schema of its result, as it was written.
    pub fn output_schema(&self) -> Option<&Value> {
        self.get("outputSchema")
    }

    /// Any key of the MCP object.
    pub fn get(&self, key: &str) -> Option<&Value> {
        json::member(&self.fields, key)
    }

    /// MCP's hints, such as `readOnlyHint`, and for a Rust type also what `#[schemars(extend(...))]`
    /// put on its variant or type.
    pub fn annotations(&self) -> &Map<String, Value> {
        static NONE: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
        self.annotations
            .as_deref()
            .or_else(|| self.get("annotations")?.as_object())
            .unwrap_or(&NONE)
    }

    /// Whether it is marked `destructiveHint`. A mark that is not plainly false counts.
    pub(crate) fn is_destructive(&self) -> bool {
        // MCP's SDK for Python dumps its fields in snake_case.
        let marks = ["destructiveHint", "destructive_hint"].map(|key| self.annotations().get(key));
        marks.into_iter().flatten().any(|mark| !matches!(mark, Value::Null | Value::Bool(false)))
    }

    /// Whether it is marked `readOnlyHint: true`, and nothing says otherwise.
    pub(crate) fn is_read_only(&self) -> bool {
        self.annotations().get("readOnlyHint") == Some(&Value::Bool(true)) && !self.is_destructive()
    }

    /// Sets what `#[schemars(extend(...))]` gave. Its key `annotations` holds MCP's hints.
    pub(crate) fn with_extensions(mut self, mut extensions: Map<String, Value>) -> Self {
        if let Some(hints) = extensions.get("annotations").cloned() {
            extensions.extend(hints.as_object().cloned().unwrap_or_default());
            self = self.with("annotations", hints);
        }
        Self { annotations: Some(extensions.into()), ..self }
    }

    pub(super) fn of_fields(fields: Map<String, Value>) -> Self {
        Self { fields: fields.into(), namespace: None, shares_name: false, annotations: None }
    }

    pub(super) fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        Arc::make_mut(&mut self.fields).get_mut(key)
    }

    fn text(&self, key: &str) -> &str {
        self.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub(crate) fn fields(&self) -> &Map<String, Value> {
        &self.fields
    }
}

impl<'de> Deserialize<'de> for Tool {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match envelope::open(json::plain(deserializer)?, &mut Location::default()) {
            Ok(Opened::Tool(tool) | Opened::ResponseFormat(tool)) => Ok(tool),
            Ok(Opened::BuiltIn(_)) => {
                Err(de::Error::custom("this is a provider's built-in tool, which has no schema"))
            }
            Err(error) => Err(de::Error::custom(error)),
        }
    }
}

/// Why a tool cannot be used.
#[derive(Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[non_exhaustive]
pub struct ToolError {
    /// The tool's name, or its type's. Empty if it has none.
    pub name: String,
    /// What is wrong and where.
    #[serde(flatten)]
    pub note: Note,
}

impl ToolError {
    /// An error for the tool `name` as a whole, with the rule [`Rule::InvalidTool`].
    pub fn invalid(name: impl Into<String>, message: impl Into<String>) -> Self {
        Self { name: name.into(), note: Note::on_tool(Rule::InvalidTool, message) }
    }

    /// For a tool whose `json` cannot be parsed as a whole. Its name often still can.
    pub(super) fn unparsed(json: &str, error: ParseError) -> Self {
        let wrapped = envelope::wrappers().map(|wrapper| format!("/{wrapper}/name"));
        let name = ["/name".to_owned()].into_iter().chain(wrapped).find_map(|pointer| {
            serde_json::from_str::<String>(&json[json_file::span(json, &pointer)]).ok()
        });
        let note = match error.kind {
            ParseErrorKind::TooDeep => Note::on_tool(Rule::OverLimit, format!("it is {error}")),
            _ => Note::on_tool(Rule::InvalidTool, error.message),
        };
        Self { name: name.unwrap_or_default(), note }
    }
}

// `main` shows an error by its `Debug`.
impl fmt::Debug for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            "" => f.write_str("a tool cannot be used: ")?,
            name => write!(f, "{} cannot be used: ", text::quote(name))?,
        }
        if self.note.part != Part::Tool {
            write!(f, "at #{}, ", self.note.pointer.escape_debug())?;
        }
        f.write_str(&self.note.message)
    }
}
