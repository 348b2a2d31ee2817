//! Judges values. The `jsonschema` crate gives the verdict, and a bounded explainer the reasons,
//! because the crate's own error path is exponential on recursive unions.

mod alternatives;
mod engine;
mod explain;
mod problem;

use std::sync::OnceLock;

use bumpalo::Bump;
use serde_json::Value;

pub(crate) use self::problem::Complaint;
pub use self::problem::{ErrorKind, Problem, ValueError};
use crate::json::{self, Json, Object};
use crate::schema::document::{Document, SubschemaId};
use crate::schema::{Schema, SchemaError};
use crate::{budget, limits};

/// Subschemas that may be open at once, one inside the other. A 2 MB stack holds them.
const DEEPEST_RECURSION: usize = 1_300;

pub(crate) struct Validator {
    whole: engine::Compiled,
    /// Only a failed call or an ambiguous union needs this.
    parts: OnceLock<Option<engine::Compiled>>,
    /// The deepest value that can be judged within [`DEEPEST_RECURSION`].
    deepest_value: usize,
}

impl Validator {
    pub(crate) fn new(document: &Document, longest_chain: usize) -> Result<Self, SchemaError> {
        Ok(Self {
            whole: engine::whole(document)?,
            parts: OnceLock::new(),
            deepest_value: (DEEPEST_RECURSION / longest_chain).saturating_sub(1),
        })
    }
}

impl Schema {
    /// Checks a value against the schema.
    ///
    /// # Errors
    ///
    /// If the value is invalid or past a [limit](crate::limits). Running out of work is never
    /// taken for valid.
    pub fn validate(&self, value: &Value) -> Result<(), ValueError> {
        self.check(&Json::borrow(value, &Bump::new())?)
    }

    /// Checks JSON text against the schema, which is faster than parsing it first.
    ///
    /// # Errors
    ///
    /// As [`validate`](Self::validate), and if the text is not JSON, repeats a key with another
    /// value, or holds an integer that would be rounded.
    pub fn validate_text(&self, text: &str) -> Result<(), ValueError> {
        ValueError::check_size(text.len())?;
        self.check(&json::parse(text, &Bump::new())?.value)
    }

    pub(crate) fn check(&self, value: &Json<'_>) -> Result<(), ValueError> {
        if self.accepts(value)? { Ok(()) } else { Err(self.explain(value)) }
    }

    /// The verdict alone.
    #[inline]
    pub(crate) fn accepts(&self, value: &Json<'_>) -> Result<bool, ValueError> {
        self.check_depth(value)?;
        Ok(budget::metered(|| self.validator().whole.is_valid(value))?)
    }

    /// Refuses a value on which a walk along this schema could overflow the stack.
    #[inline]
    pub(crate) fn check_depth(&self, value: &Json<'_>) -> Result<(), ValueError> {
        let deepest = self.validator().deepest_value;
        if deepest < limits::NESTING && value.depth() > deepest {
            let message = format!(
                "nested more than {deepest} levels deep, the limit for this schema's long chains of references"
            );
            return Err(ValueError::new(ErrorKind::OverLimit, message));
        }
        Ok(())
    }

    /// The reasons for refusing a value that [`accepts`](Self::accepts) refused.
    pub(crate) fn explain(&self, value: &Json<'_>) -> ValueError {
        match budget::metered(|| explain::problems(self, value)) {
            Ok(problems) => ValueError::invalid(problems),
            Err(exhausted) => exhausted.into(),
        }
    }

    /// Whether `value` passes one subschema, or one of its keywords that hold data.
    pub(crate) fn passes(&self, id: SubschemaId, keyword: Option<&str>, value: &Json<'_>) -> bool {
        const QUESTION: usize = 20;
        let parts = self.validator().parts.get_or_init(|| engine::parts(self.document()).ok());
        let Some(parts) = parts.as_ref().filter(|_| budget::spend(QUESTION)) else {
            budget::exhaust();
            return false;
        };
        let entry = engine::entry(id, keyword);
        parts.is_valid(&Json::Object(Object::single(&(&entry, *value))))
    }
}
