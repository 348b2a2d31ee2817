//! Judges values. The `jsonschema` crate gives the verdict, and a bounded explainer the reasons,
//! because the crate's own error path is exponential on recursive unions.

mod alternatives;
mod engine;
mod explain;
mod numbers;
mod parts;
mod problem;
mod sketch;
mod verbatim;

use std::sync::{Arc, OnceLock};

use serde_json::Value;

pub(crate) use self::numbers::Replacement;
pub(crate) use self::parts::Follow;
use self::parts::SubschemaValidator;

pub use self::problem::{ErrorKind, Problem, ProblemKind, ValueError};
use crate::json::{self, Json, Trail};
use crate::schema::{Document, Keyword, Schema, SchemaError, SubschemaId};
use crate::util::scratch::with_arena;
use crate::util::{budget, limits};

/// Bytes of stack that any walk along a schema may use for one subschema that it has open.
const FRAME: usize = if cfg!(debug_assertions) { 8 << 10 } else { 1 << 10 };

pub(crate) struct Validator {
    parts: Arc<SubschemaValidator>,
    longest_chain: usize,
    /// Most tools are never called, so this waits for a value unless compiling it could fail.
    whole: OnceLock<Whole>,
}

/// The schema as a whole, compiled.
struct Whole {
    /// `None` if the crate refused a schema after all. No value is then valid.
    compiled: Option<engine::CrateValidator>,
    /// The stack that the deepest value needs, if its every level passes the longest chain.
    stack: usize,
}

impl Validator {
    pub(crate) fn new(document: Document, longest_chain: usize) -> Result<Self, SchemaError> {
        let parts = SubschemaValidator::new(document);
        let mut validator = Self { parts, longest_chain, whole: OnceLock::new() };
        if engine::may_refuse(validator.document()) {
            validator.whole = validator.compile()?.into();
        }
        Ok(validator)
    }

    #[cold]
    fn compile(&self) -> Result<Whole, SchemaError> {
        let (compiled, frames) = engine::whole(&self.parts)?;
        let stack = (limits::NESTING + 1) * (self.longest_chain + 2) * frames * FRAME;
        Ok(Whole { compiled: Some(compiled), stack })
    }

    #[inline]
    fn whole(&self) -> &Whole {
        self.whole.get_or_init(|| self.compile().unwrap_or(Whole { compiled: None, stack: 0 }))
    }

    pub(crate) fn document(&self) -> &Document {
        &self.parts.document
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
        with_arena(|arena| self.check(&Json::borrow(value, arena)?))
    }

    /// Checks JSON text against the schema, which is faster than parsing it first.
    ///
    /// # Errors
    ///
    /// As [`validate`](Self::validate), and if the text is not JSON, repeats a key with another
    /// value, or holds an integer that would be rounded.
    pub fn validate_text(&self, text: &str) -> Result<(), ValueError> {
        ValueError::check_size(text.len())?;
        with_arena(|arena| self.check(&json::parse(text, arena)?.value))
    }

    pub(crate) fn check(&self, value: &Json<'_>) -> Result<(), ValueError> {
        self.bounded(|| if self.accepts(value) { Ok(()) } else { Err(self.explain(value)) })
    }

    /// Runs the work on one value: within the budget, and on a stack that is sure to be deep enough.
    /// Whatever walks a value along this schema runs inside it.
    #[inline]
    pub(crate) fn bounded<T>(
        &self,
        work: impl FnOnce() -> Result<T, ValueError>,
    ) -> Result<T, ValueError> {
        self.within_bounds(work)?
    }

    /// [`accepts`](Self::accepts), [bounded](Self::bounded) by itself.
    #[inline]
    pub(crate) fn verdict(&self, value: &Json<'_>) -> Result<bool, budget::Exhausted> {
        self.within_bounds(|| self.accepts(value))
    }

    #[inline]
    fn within_bounds<T>(&self, work: impl FnOnce() -> T) -> Result<T, budget::Exhausted> {
        let stack = self.validator().whole().stack;
        stacker::maybe_grow(stack, stack, || budget::metered(work))
    }

    /// The verdict alone.
    #[inline]
    pub(crate) fn accepts(&self, value: &Json<'_>) -> bool {
        let Some(compiled) = &self.validator().whole().compiled else {
            budget::exhaust();
            return false;
        };
        compiled.is_valid(value)
    }

    /// The reasons for refusing a value that [`accepts`](Self::accepts) refused.
    pub(crate) fn explain(&self, value: &Json<'_>) -> ValueError {
        ValueError::invalid(self.explain_part(self.document().root(), value, &Trail::Root))
    }

    /// Whether `value` passes one subschema, or one of its keywords that hold data.
    pub(crate) fn passes(
        &self,
        id: SubschemaId,
        keyword: Option<Keyword>,
        value: &Json<'_>,
    ) -> bool {
        self.validator().parts.passes(id, keyword, value)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_compiled(schema: &Schema) -> bool {
        schema.validator().whole.get().is_some()
    }

    #[test]
    fn only_a_pattern_that_the_crate_runs_is_compiled_at_once() {
        for (written, at_once) in [
            (json!({"minimum": 1, "pattern": "^[a-z]+$"}), false),
            (json!({"pattern": "(?=a)b"}), false),
            (json!({"pattern": "(ab|c)+d"}), true),
            (json!({"patternProperties": {"^a": false}}), true),
        ] {
            let schema = Schema::new(&written).unwrap();
            assert_eq!(is_compiled(&schema), at_once, "{written}");
            assert!(schema.validate(&Value::Null).is_ok() && is_compiled(&schema));
        }
    }

    #[test]
    fn a_deep_schema_is_compiled_for_a_caller_with_little_stack() {
        let deep = (1..limits::NESTING).fold(json!({}), |inner, _| json!({"items": inner}));
        let schema = Schema::new(&deep).unwrap();
        std::thread::scope(|scope| {
            let small = std::thread::Builder::new().stack_size(64 << 10);
            small.spawn_scoped(scope, || assert!(schema.validate(&json!([[]])).is_ok())).unwrap();
        });
    }
}
