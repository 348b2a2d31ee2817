//! An author's schema: read once, mended where it has slips, and ready to judge values.

mod chains;
mod cursor;
mod discriminator;
mod document;
pub(crate) mod format;
mod hide;
mod keyword;
mod keyword_map;
mod map_keys;
mod memory;
mod mock;
mod operand;
mod pasted;
mod pattern;
mod raw;
mod read;
mod resolve;
mod salvage;
pub mod shape;
mod slips;
pub(crate) mod snake_case;
pub(crate) mod validate;

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

pub(crate) use self::document::{
    DefinitionId, Document, Ids, Operand, Subschema, SubschemaId, closure, strings,
};
pub(crate) use self::keyword::{Class, SchemaKey};
pub use self::keyword::{Holds, Keyword};
pub(crate) use self::keyword_map::KeywordMap;
pub use self::mock::MockError;
pub(crate) use self::operand::type_name;
pub(crate) use self::pattern::{Construct, Pattern};
pub(crate) use self::raw::{RawChild, RawSchema, raw_children, raw_children_mut, single};
pub(crate) use self::slips::read_numeric_members;
pub use self::validate::{ErrorKind, Problem, ProblemKind, ValueError};
pub(crate) use self::validate::{Follow, Replacement};
use crate::note::{Note, Rule};
use crate::schema::shape::Shape;
use crate::schema::validate::Validator;

/// A JSON Schema of any draft from 4 to 2020-12, or in the dialect of OpenAPI 3.0 or Gemini.
///
/// Its verdicts are those of Ajv 8 with ajv-formats. Cloning is cheap.
///
/// ```
/// use serde_json::json;
/// use toolform::Schema;
///
/// let schema = Schema::new(&json!({"type": "array", "items": {"format": "date"}}))?;
/// assert!(schema.validate(&json!(["2026-02-28"])).is_ok());
///
/// let error = schema.validate(&json!(["2026-02-30"])).unwrap_err();
/// let feedback = r#"[0]: expected format date (such as "2030-01-31"), got "2026-02-30""#;
/// assert_eq!(error.to_string(), feedback);
/// # Ok::<(), toolform::SchemaError>(())
/// ```
#[derive(Clone)]
pub struct Schema(Arc<Inner>);

struct Inner {
    notes: Vec<Note>,
    validator: Validator,
    shape: OnceLock<Shape>,
}

impl Schema {
    /// Reads a schema. No reference is ever fetched from the network or the disk.
    ///
    /// # Errors
    ///
    /// If a keyword means nothing, a reference dangles or loops, or the schema is past a
    /// [limit](crate::limits).
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        let (document, notes) = read::read(schema)?;
        Self::of_document(document, notes)
    }

    fn of_document(document: Document, notes: Vec<Note>) -> Result<Self, SchemaError> {
        let longest_chain = chains::longest(&document)?;
        let validator = Validator::new(document, longest_chain)?;
        Ok(Self(Arc::new(Inner { notes, validator, shape: OnceLock::new() })))
    }

    /// Switches the assertion of `format` on or off. It is on by default. Switch it off where another
    /// validator has the last word, and reads a format otherwise.
    ///
    /// ```
    /// # use serde_json::json;
    /// let schema = toolform::Schema::new(&json!({"format": "date-time"}))?;
    /// let local = json!("2030-01-31T09:30:00");
    /// assert!(schema.validate(&local).is_err());
    /// assert!(schema.assert_formats(false)?.validate(&local).is_ok());
    /// # Ok::<(), toolform::SchemaError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), since the schema is compiled again.
    pub fn assert_formats(self, asserts: bool) -> Result<Self, SchemaError> {
        let document = self.document();
        let has_formats = || document.subschemas.iter().any(|own| own.has(Keyword::Format));
        if document.ignores_formats != asserts || !has_formats() {
            return Ok(self);
        }
        let document = Document { ignores_formats: !asserts, ..document.clone() };
        Self::of_document(document, self.notes().to_vec())
    }

    /// The slips that were mended in reading it.
    pub fn notes(&self) -> &[Note] {
        &self.0.notes
    }

    /// The edits that mend the slips in `written` where they stand, to be applied in order. The
    /// schema then allows what it did. What [`new`](Self::new) refuses is left as it is.
    ///
    /// ```
    /// # use serde_json::json;
    /// let mends = toolform::Schema::mends(&json!({"type": "int"}));
    /// assert_eq!((&*mends[0].pointer, &mends[0].value), ("/type", &Some(json!("integer"))));
    /// ```
    pub fn mends(written: &Value) -> Vec<Mend> {
        read::mends(written)
    }

    /// What the schema allows, as a typed graph.
    pub fn shape(&self) -> &Shape {
        self.0.shape.get_or_init(|| Shape::of(self.document()))
    }

    /// The schema in 2020-12 spelling, with its slips mended and only the definitions that it uses.
    /// It is always an object, and allows the same values.
    pub fn to_value(&self) -> Value {
        self.document().standalone_whole(self.document().root())
    }

    pub(crate) fn document(&self) -> &Document {
        self.0.validator.document()
    }

    pub(crate) fn validator(&self) -> &Validator {
        &self.0.validator
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Schema({})", self.to_value())
    }
}

/// One of a schema's [mends](Schema::mends).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mend {
    /// A JSON pointer into the schema.
    pub pointer: String,
    /// What to put there. `None` removes the member.
    pub value: Option<Value>,
}

/// Why a schema cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("#{}: {message}", pointer.escape_debug())]
#[non_exhaustive]
pub struct SchemaError {
    /// The kind of mistake.
    pub rule: Rule,
    /// A JSON pointer to it.
    pub pointer: String,
    /// What is wrong, and what to do about it.
    pub message: String,
}

impl SchemaError {
    pub(crate) fn new(rule: Rule, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { rule, pointer: pointer.into(), message: message.into() }
    }

    pub(crate) fn invalid(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Rule::InvalidSchema, pointer, message)
    }
}

impl From<SchemaError> for Note {
    fn from(error: SchemaError) -> Self {
        Self::new(error.rule, error.pointer, error.message)
    }
}
