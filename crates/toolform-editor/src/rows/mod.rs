//! The editor's Manual mode: a schema as rows with settings.
//!
//! Every [`Field`] is a JSON Schema. Not every schema is a field, so [`Conversion`] lists what has
//! to go. Numbers are held as text throughout, and keep their digits.
//!
//! Rows are a view. They carry the schema that they were read from, and writing makes just their
//! edits in it, so all else stays as its author wrote it.

mod ancestry;
mod contradictions;
mod convert;
mod example;
mod faults;
mod gather;
mod index;
mod keywords;
mod number;
mod origin;
mod read;
mod setting;
mod write;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toolform::FileError;

pub(crate) use self::convert::{Conversion, Removal, mended};
pub(crate) use self::faults::{Control, Fault};
pub(crate) use self::index::Finder;
pub(crate) use self::setting::Setting;

/// Levels of rows. Each takes two levels of JSON, and a tool's envelope takes a few more.
const DEEPEST: usize = 56;

/// One row: a property, the item of an array, the values of a map, or the schema as a whole.
///
/// What does not apply to its [`kind`](Self::kind) is ignored but kept, so that a change of type
/// can be taken back.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
pub(crate) struct Field {
    /// A property's name.
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// Whether a number must be whole.
    pub(crate) whole: bool,
    /// What the model is told about it.
    pub(crate) description: String,
    /// Whether a property must be there.
    pub(crate) required: bool,
    /// Whether it may be null, whatever else is set.
    pub(crate) nullable: bool,
    /// Its bounds, its regex and the like, as they were typed. An empty one is not set.
    pub(crate) settings: BTreeMap<Setting, String>,
    /// The strings or numbers that it may be. If there are none, it may be any.
    pub(crate) allowed: Vec<String>,
    /// The rows of an object.
    pub(crate) properties: Vec<Self>,
    /// What an object says of the keys that have no row.
    pub(crate) other_keys: OtherKeys,
    /// Whether an array's items must all differ.
    pub(crate) unique: bool,
    /// The row for each item of an array, which without one may be anything, or for the value of
    /// each other key of an object.
    pub(crate) item: Option<Box<Self>>,

    // The page hands the rest back as it came.
    /// Which row of the source it began as.
    #[cfg_attr(test, ts(skip))]
    origin: Option<usize>,
    /// The contradictions that it came with. They do not keep other edits from being saved.
    #[cfg_attr(test, ts(skip))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tolerated: Vec<String>,
    /// On the root: the text of the schema that the rows were read from.
    #[cfg_attr(test, ts(skip))]
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    /// On the root, if the source is not the file's own: the origin that each row has in that.
    #[cfg_attr(test, ts(skip))]
    #[serde(skip_serializing_if = "Option::is_none")]
    ancestry: Option<Vec<(usize, Option<usize>)>>,
    /// On the root: how edits are spelt.
    #[cfg_attr(test, ts(skip))]
    #[serde(skip_serializing_if = "Dialect::is_standard")]
    pub(crate) dialect: Dialect,
}

/// What an object says of the keys that it does not list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum OtherKeys {
    #[default]
    Unsaid,
    None,
    Any,
    /// Their values fit its [item](Field::item), as in a map.
    Typed,
}

/// The default is JSON Schema's own spelling.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Dialect {
    /// Gemini's subset of OpenAPI, which has `nullable`, and only strings in an `enum`.
    pub(crate) is_openapi: bool,
    /// Whether types are spelt as `STRING`, where the rows above show no spelling.
    pub(crate) is_upper_case: bool,
}

impl Dialect {
    fn is_standard(&self) -> bool {
        *self == Self::default()
    }
}

/// The types of a [`Field`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    #[default]
    String,
    Number,
    Boolean,
    Object,
    Array,
}

impl Kind {
    pub(crate) const ALL: [Self; 5] =
        [Self::String, Self::Number, Self::Boolean, Self::Object, Self::Array];

    /// Its name, which is also JSON Schema's.
    fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Object => "object",
            Self::Array => "array",
        }
    }

    /// Whether it can have [allowed values](Field::allowed). An array has those of its item.
    pub(crate) fn takes_allowed_values(self) -> bool {
        matches!(self, Self::String | Self::Number)
    }
}

impl Field {
    /// A row with nothing set.
    pub(crate) fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }

    /// Its [`item`](Self::item), if that applies.
    fn item(&self) -> Option<&Self> {
        let is_map = self.kind == Kind::Object && self.other_keys == OtherKeys::Typed;
        self.item.as_deref().filter(|_| is_map || self.kind == Kind::Array)
    }

    /// Its [`properties`](Self::properties), if those apply.
    fn active_properties(&self) -> &[Self] {
        if self.kind == Kind::Object { &self.properties } else { &[] }
    }

    /// The rows directly below it: its properties, then its item. Positions among these make up the
    /// path to a row.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &Self> {
        self.active_properties().iter().chain(self.item())
    }

    /// The path to the row that a JSON pointer into its schema leads to, or to the nearest above.
    pub(crate) fn locate(&self, pointer: &str) -> Vec<usize> {
        let (mut field, mut path) = (self, Vec::new());
        let mut steps = toolform::json_file::pointer_steps(pointer);
        while let Some(step) = steps.next() {
            let properties = field.active_properties();
            let found = match (field.kind, &*step) {
                (Kind::Object, "properties") => steps.next().and_then(|name| {
                    properties.iter().enumerate().find(|(_, row)| row.name == name)
                }),
                (Kind::Array, "items") | (Kind::Object, "additionalProperties") => {
                    field.item().map(|item| (properties.len(), item))
                }
                _ => continue,
            };
            let Some((position, row)) = found else { break };
            field = row;
            path.push(position);
        }
        path
    }

    /// The settings that are set and apply to its kind.
    fn active_settings(&self) -> impl Iterator<Item = (Setting, &str)> {
        let typed = self.settings.iter().filter(|(setting, _)| setting.applies_to(self.kind));
        typed
            .map(|(&setting, text)| match setting {
                Setting::Pattern | Setting::Title => (setting, text.as_str()),
                _ => (setting, text.trim()),
            })
            .filter(|(_, text)| !text.is_empty())
    }

    fn active_allowed(&self) -> &[String] {
        if self.kind.takes_allowed_values() { &self.allowed } else { &[] }
    }
}

/// A name in a message, as a JSON string.
pub(crate) fn quote(name: &str) -> String {
    serde_json::Value::from(name).to_string()
}

/// The library's error, for JSON that was typed on the page and so is no file.
pub(crate) fn in_typed_text(mut error: FileError) -> FileError {
    if let Some(rest) = error.message.strip_prefix("the file ") {
        error.message = format!("the text {rest}");
    }
    error
}
