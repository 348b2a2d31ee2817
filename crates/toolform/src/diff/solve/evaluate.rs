//! Whether a formula is true of a value.

use std::cmp::Ordering;
use std::rc::Rc;

use bumpalo::Bump;
use serde_json::Value;

use super::{Literal, Solver, number, with_stack};
use crate::diff::formula::{Formula, Term};
use crate::json::{self, Json, Types};
use crate::schema::{Keyword, format};

/// What a question to the validator counts as, in steps.
const VALIDATION: usize = 20;

impl Solver {
    pub(super) fn all_hold(&mut self, formulas: &[Formula], value: &Value) -> bool {
        formulas.iter().all(|formula| self.holds(*formula, value))
    }

    pub(super) fn holds(&mut self, formula: Formula, value: &Value) -> bool {
        let term = Rc::clone(&self.formulas[formula]);
        with_stack(|| self.is_true(&term, value)) == formula.is_positive()
    }

    pub(super) fn meets(&mut self, literals: &[Literal], value: &Value) -> bool {
        literals.iter().all(|literal| self.is_true(&literal.term, value) == literal.holds)
    }

    pub(super) fn is_true(&mut self, term: &Term, value: &Value) -> bool {
        if !self.spend(1 + value.as_str().map_or(0, |text| text.len() / 256)) {
            return false;
        }
        let types = Types::of_value(value);
        match (term, value) {
            _ if !term.restricts().meets(types) => true,
            (Term::All(parts), _) => self.all_hold(parts, value),
            (Term::Types(wanted), _) => wanted.meets(types),
            (Term::Members(_), Value::Array(_) | Value::Object(_)) => false,
            (Term::Members(members), _) => {
                Json::borrow(value, &Bump::new()).is_ok_and(|value| members.has(&value))
            }
            (Term::Bound(keyword, bound), Value::Number(own)) => {
                is_within(*keyword, number::compare(own, bound))
            }
            (Term::MultipleOf(_, test), _) => {
                self.spend(VALIDATION) && test.validate(value).is_ok()
            }
            (Term::AtLeast(_, least), _) => size(value) >= *least,
            (Term::AtMost(_, most), _) => size(value) <= *most,
            (Term::Pattern(pattern), Value::String(text)) => pattern.is_match(text),
            (Term::Format(_, test), Value::String(text)) => test(text),
            (Term::FormatBound { keyword, format, limit }, Value::String(text)) => {
                format::compare(format, text, limit).is_none_or(|order| is_within(*keyword, order))
            }
            (Term::Required(name), Value::Object(members)) => members.contains_key(name),
            (Term::Property(name, wanted), Value::Object(members)) => {
                members.get(name).is_none_or(|member| self.holds(*wanted, member))
            }
            (Term::Entries { keys, values }, Value::Object(members)) => {
                members.iter().all(|(key, member)| {
                    !self.holds(*keys, &key.as_str().into()) || self.holds(*values, member)
                })
            }
            (Term::Item(index, wanted), Value::Array(items)) => {
                items.get(*index).is_none_or(|item| self.holds(*wanted, item))
            }
            (Term::Items(from, wanted), Value::Array(items)) => {
                items.iter().skip(*from).all(|item| self.holds(*wanted, item))
            }
            (Term::Unique, Value::Array(items)) => items.iter().enumerate().all(|(at, item)| {
                self.spend(at) && !items[..at].iter().any(|earlier| json::equal(earlier, item))
            }),
            (Term::Opaque { schema, id, .. }, _) => {
                self.spend(VALIDATION + json::memory(value) / super::BYTES_IN_A_STEP);
                let arena = Bump::new();
                let passes = |value| schema.bounded(|| Ok(schema.passes(*id, None, &value)));
                Json::borrow(value, &arena).is_ok_and(|value| passes(value).unwrap_or(false))
            }
            _ => true,
        }
    }
}

/// Whether a value that compares so with a bound is within it.
pub(super) fn is_within(bound: Keyword, order: Ordering) -> bool {
    use Keyword::*;
    match bound {
        Minimum | FormatMinimum => order.is_ge(),
        Maximum | FormatMaximum => order.is_le(),
        ExclusiveMinimum | FormatExclusiveMinimum => order.is_gt(),
        _ => order.is_lt(),
    }
}

fn size(value: &Value) -> u64 {
    (match value {
        Value::String(text) => text.chars().count(),
        Value::Array(items) => items.len(),
        Value::Object(members) => members.len(),
        _ => 0,
    }) as u64
}
