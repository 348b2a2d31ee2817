//! Judges JSON text that is passed on as it is written.
//!
//! The validator sees doubles, and the reader of the text may see every digit. Rounding keeps the
//! order of numbers, so the two agree except where a number's double is one that the schema names,
//! or where a keyword asks what divides it. There, a number that was rounded is refused.

use bumpalo::Bump;
use serde_json::Value;

use super::parts::Follow;
use super::{Problem, ValueError};
use crate::json::{self, EXACT_IN_A_DOUBLE, Json, Number, Trail};
use crate::schema::format::NUMBER_FORMATS;
use crate::schema::{Keyword, Schema, Subschema};
use crate::util::budget;

const BOUNDS: [Keyword; 4] =
    [Keyword::Minimum, Keyword::Maximum, Keyword::ExclusiveMinimum, Keyword::ExclusiveMaximum];

impl Schema {
    /// Checks JSON text that will be passed on unchanged. It is valid both for a reader that keeps
    /// every digit of a number, and for one that reads doubles.
    ///
    /// ```
    /// use serde_json::json;
    /// use toolform::Schema;
    ///
    /// let schema = Schema::new(&json!({"maximum": 1}))?;
    /// assert!(schema.validate_verbatim("0.33333333333333333333").is_ok());
    /// assert!(schema.validate_verbatim("1.00000000000000000001").is_err());
    /// # Ok::<(), toolform::SchemaError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`validate`](Self::validate), and if the text is not JSON, repeats a key with another
    /// value, or has a number whose verdict could depend on digits that a double does not hold.
    pub fn validate_verbatim(&self, text: &str) -> Result<(), ValueError> {
        ValueError::check_size(text.len())?;
        let arena = Bump::new();
        self.check_verbatim(&json::parse_verbatim(text, &arena)?, &arena)
    }

    pub(crate) fn check_verbatim<'a>(
        &'a self,
        parsed: &json::Verbatim<'a>,
        arena: &'a Bump,
    ) -> Result<(), ValueError> {
        self.bounded(|| {
            self.check(&parsed.value)?;
            if parsed.is_exact() {
                return Ok(());
            }
            let is_rounded = |number| parsed.is_rounded(number);
            let visit = |applied: &[&Subschema], value: &Json<'a>, trail: &Trail<'_>| {
                let asserts_formats = !self.document().ignores_formats;
                if applied.iter().any(|it| needs_digits(it, value, &is_rounded, asserts_formats)) {
                    let expected = "no number that would be rounded where its last digits count";
                    return Err(Problem::refusal(trail, expected, value));
                }
                Ok(None)
            };
            self.visit_numbers(&parsed.value, Follow::All, &is_rounded, &visit, arena)
                .map_err(|problem| *problem)?;
            self.check_as_doubles(&parsed.value, arena)
        })
    }

    /// A fraction can be so fine that its double is an integer, which the schema may refuse.
    pub(crate) fn check_as_doubles(
        &self,
        value: &Json<'_>,
        arena: &Bump,
    ) -> Result<(), ValueError> {
        if !value.holds(&Number::is_rounded) {
            return Ok(());
        }
        // By way of text, which takes far less memory than a `Value`.
        let text = serde_json::to_string(value).unwrap_or_default();
        self.check(&json::parse_verbatim(&text, arena)?.value)
    }
}

/// Whether a keyword of `subschema` could judge `value`, which is or holds a rounded number,
/// otherwise by its digits.
fn needs_digits(
    subschema: &Subschema,
    value: &Json<'_>,
    is_rounded: &dyn Fn(Number) -> bool,
    asserts_formats: bool,
) -> bool {
    let listed = subschema.data(Keyword::Enum).and_then(Value::as_array).into_iter().flatten();
    if listed.chain(subschema.data(Keyword::Const)).any(|member| rounds_alike(value, member)) {
        return true;
    }
    match value {
        Json::Number(_) => {
            let format = subschema.text(Keyword::Format).filter(|_| asserts_formats);
            let mut bounds = BOUNDS.iter().filter_map(|name| subschema.data(*name));
            subschema.has(Keyword::MultipleOf)
                || NUMBER_FORMATS.iter().any(|(name, _)| format == Some(name))
                || bounds.any(|bound| rounds_alike(value, bound))
        }
        // Only a 64-bit integer is kept exact in one spelling and rounded in another.
        Json::Array(_) if subschema.data(Keyword::UniqueItems) == Some(&Value::Bool(true)) => {
            let integers = EXACT_IN_A_DOUBLE as f64..=u64::MAX as f64;
            value.holds(&|number| is_rounded(number) && integers.contains(&number.to_f64().abs()))
        }
        _ => false,
    }
}

/// Whether the two are equal once all their numbers are doubles.
fn rounds_alike(value: &Json<'_>, other: &Value) -> bool {
    match (value, other) {
        _ if !budget::spend(1) => false,
        (Json::Number(left), Value::Number(right)) => Some(left.to_f64()) == right.as_f64(),
        (Json::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(l, r)| rounds_alike(l, r))
        }
        (Json::Object(left), Value::Object(right)) => {
            let mut members = left.members().iter();
            members.len() == right.len()
                && members.all(|(key, l)| right.get(*key).is_some_and(|r| rounds_alike(l, r)))
        }
        _ => value.equals(other),
    }
}
