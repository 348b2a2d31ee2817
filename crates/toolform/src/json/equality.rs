//! Equality as JSON Schema has it: `1` is `1.0`, and the order of keys does not count.
//!
//! Comparing and hashing are charged to the work budget, and long lists are searched by hash.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::OnceLock;

use bumpalo::Bump;
use foldhash::fast::RandomState;
use serde_json::Value;
use smallvec::SmallVec;

use super::{Json, Member, Number};
use crate::util::{HashSet, budget};

/// Up to this many values, a scan beats hashing.
pub(crate) const FEW_VALUES: usize = 16;

/// A number in a form that is the same for all that equal it.
#[derive(PartialEq, Eq, Hash)]
enum Canonical {
    Integer(i128),
    Bits(u64),
}

impl From<Number> for Canonical {
    fn from(number: Number) -> Self {
        match number {
            Number::Unsigned(number) => Self::Integer(number.into()),
            Number::Negative(number) => Self::Integer(number.into()),
            Number::Float(number) | Number::Rounded(number) => {
                if Number::Float(number).is_whole() && number.abs() <= u64::MAX as f64 {
                    Self::Integer(number as i128)
                } else {
                    Self::Bits(number.to_bits())
                }
            }
        }
    }
}

fn same_text(left: &str, right: &str) -> bool {
    left.len() == right.len() && budget::spend_on_text(left) && left == right
}

impl Json<'_> {
    /// Whether it equals a value of a schema.
    pub(crate) fn equals(&self, other: &Value) -> bool {
        match (self, other) {
            (Self::Null, Value::Null) => true,
            (Self::False, Value::Bool(false)) | (Self::True, Value::Bool(true)) => true,
            (Self::Number(left), Value::Number(right)) => {
                jsonschema::json::cmp::equal_numbers(left, right)
            }
            (Self::String(left), Value::String(right)) => same_text(left, right),
            (Self::Array(left), Value::Array(right)) => {
                left.len() == right.len()
                    && left.iter().zip(right).all(|(l, r)| budget::spend(1) && l.equals(r))
            }
            (Self::Object(left), Value::Object(right)) => {
                let same = |(key, value): &Member<'_>| {
                    budget::spend(4 + key.len() / 16)
                        && right.get(*key).is_some_and(|r| value.equals(r))
                };
                left.members().len() == right.len() && left.members().iter().all(same)
            }
            _ => false,
        }
    }

    /// Whether it equals another value of a call.
    pub(crate) fn equals_json(&self, other: &Self) -> bool {
        match (self, other) {
            _ if !budget::spend(1) => false,
            (Self::Null, Self::Null) => true,
            (Self::False, Self::False) | (Self::True, Self::True) => true,
            (Self::Number(left), Self::Number(right)) => {
                Canonical::from(*left) == Canonical::from(*right)
            }
            (Self::String(left), Self::String(right)) => same_text(left, right),
            (Self::Array(left), Self::Array(right)) => {
                left.len() == right.len() && left.iter().zip(*right).all(|(l, r)| l.equals_json(r))
            }
            (Self::Object(left), Self::Object(right)) => {
                let same = |(key, value): &Member<'_>| {
                    budget::spend_on_text(key)
                        && right.get(key).is_some_and(|r| value.equals_json(r))
                };
                left.members().len() == right.members().len() && left.members().iter().all(same)
            }
            _ => false,
        }
    }

    /// The same for all values that are equal.
    fn hash(&self, state: &RandomState) -> u64 {
        let text = |text: &str| if budget::spend_on_text(text) { state.hash_one(text) } else { 0 };
        match self {
            _ if !budget::spend(4) => 0,
            Self::Null => state.hash_one(0_u8),
            Self::False => state.hash_one(1_u8),
            Self::True => state.hash_one(2_u8),
            Self::Number(number) => state.hash_one(Canonical::from(*number)),
            Self::String(content) => text(content),
            Self::Array(items) => {
                let start = state.hash_one(3_u8);
                items.iter().fold(start, |hash, item| state.hash_one((hash, item.hash(state))))
            }
            Self::Object(object) => {
                let members = object.members().iter();
                let each =
                    members.map(|(key, value)| state.hash_one((text(key), value.hash(state))));
                each.fold(state.hash_one(4_u8), u64::wrapping_add)
            }
        }
    }
}

/// Whether two owned values are equal.
pub(crate) fn equal(left: &Value, right: &Value) -> bool {
    jsonschema::json::cmp::equal(left, right)
}

/// Whether no two of the items are equal.
pub(super) fn are_unique(items: &[Json<'_>]) -> bool {
    let is_new = |at: usize| !items[..at].iter().any(|earlier| earlier.equals_json(&items[at]));
    if items.len() <= FEW_VALUES {
        return (1..items.len()).all(is_new);
    }
    if !budget::spend(4 * items.len()) {
        return false;
    }
    let state = RandomState::default();
    let mut hashes = HashSet::with_capacity_and_hasher(items.len(), <_>::default());
    (0..items.len())
        .all(|at| hashes.insert(items[at].hash(&state)) || (budget::spend(0) && is_new(at)))
}

/// The positions of values, by their hashes.
#[derive(Debug, Clone, Default)]
struct HashIndex {
    state: RandomState,
    positions: crate::util::HashMap<u64, SmallVec<[usize; 2]>>,
}

impl HashIndex {
    /// It is built once and kept, so it must not depend on what is left of any value's budget.
    fn new(values: &[Value]) -> Self {
        let (mut table, mut arena) = (Self::default(), Bump::new());
        budget::unmetered(|| {
            for (at, value) in values.iter().enumerate() {
                arena.reset();
                // A value past the limit on nesting is left out: no parsed call can equal it.
                if let Ok(value) = Json::borrow(value, &arena) {
                    table.positions.entry(value.hash(&table.state)).or_default().push(at);
                }
            }
        });
        table
    }
}

/// Finds a value in a list that never changes. A long list is indexed when it is first searched.
#[derive(Debug, Clone, Default)]
pub(crate) struct ValueIndex(OnceLock<Box<HashIndex>>);

impl ValueIndex {
    /// The position of the first of `values` that equals `value`.
    #[inline]
    pub(crate) fn find(&self, value: &Json<'_>, values: &[Value]) -> Option<usize> {
        if values.len() <= FEW_VALUES {
            return values.iter().position(|other| value.equals(other));
        }
        let table = self.0.get_or_init(|| Box::new(HashIndex::new(values)));
        let alike = table.positions.get(&value.hash(&table.state))?;
        alike.iter().copied().find(|at| value.equals(&values[*at]))
    }
}

/// A list of values with its [`ValueIndex`].
#[derive(Debug)]
pub(crate) struct ValueList {
    values: Vec<Value>,
    index: ValueIndex,
}

impl ValueList {
    #[inline]
    pub(crate) fn position(&self, value: &Json<'_>) -> Option<usize> {
        self.index.find(value, &self.values)
    }

    #[inline]
    pub(crate) fn has(&self, value: &Json<'_>) -> bool {
        self.position(value).is_some()
    }
}

impl From<Vec<Value>> for ValueList {
    fn from(values: Vec<Value>) -> Self {
        Self { values, index: ValueIndex::default() }
    }
}

impl Deref for ValueList {
    type Target = [Value];
    fn deref(&self) -> &[Value] {
        &self.values
    }
}

impl PartialEq for ValueList {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn samples() -> Vec<Value> {
        let samples = json!([
            null, true, false, 0, -0.0, 1, 1.0, -1, -1.0, 0.5, 1e300, "", "1", [], {}, [[]], [1, 2],
            [2, 1], [1.0, 2], {"a": 1, "b": [2]}, {"b": [2.0], "a": 1}, {"a": [2], "b": 1},
            9_007_199_254_740_992_u64, 9_007_199_254_740_993_u64, 9_007_199_254_740_992.0,
            u64::MAX, u64::MAX as f64, i64::MIN, i64::MIN as f64,
        ]);
        samples.as_array().unwrap().clone()
    }

    #[test]
    fn the_index_finds_what_a_scan_finds() {
        let (list, arena) = (ValueList::from(samples()), Bump::new());
        for value in samples().iter().chain(&[json!(7), json!({"a": 1})]) {
            let expected = list.iter().position(|other| equal(value, other));
            assert_eq!(list.position(&Json::borrow(value, &arena).unwrap()), expected, "{value}");
        }
    }

    #[test]
    fn items_are_unique_unless_two_are_equal_in_short_and_long_lists() {
        let samples = samples();
        for filler in [0, 2 * FEW_VALUES] {
            for (left, right) in samples.iter().flat_map(|l| samples.iter().map(move |r| (l, r))) {
                let filler = (0..filler).map(|n| json!(n + 100));
                let items = Value::from_iter(filler.chain([left.clone(), right.clone()]));
                let arena = Bump::new();
                let items =
                    Vec::from_iter(Json::borrow(&items, &arena).unwrap().children().copied());
                assert_eq!(are_unique(&items), !equal(left, right), "{left} and {right}");
            }
        }
    }

    #[test]
    fn an_index_that_is_built_after_the_budget_ran_out_is_sound() {
        let list = ValueList::from(samples());
        let spent = budget::metered(|| {
            budget::exhaust();
            list.has(&Json::Null)
        });
        assert_eq!(spent, Err(budget::Exhausted));
        assert_eq!(list.position(&Json::String("1")), Some(12));
    }
}
