//! Finds a whole number, or a fraction, within bounds and among multiples.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use super::evaluate::is_within;
use super::{Found, Literal, Solver};
use crate::diff::formula::Term;
use crate::json::Types;

/// Candidates to try in each direction, beyond one for each number that is excluded.
const TRIES: usize = 200;

/// Below this magnitude, a whole double is an `i128` with room to spare.
const LARGE: f64 = 1e30;

/// The exact order of two numbers, which a double alone does not give for large integers.
pub(super) fn compare(left: &Number, right: &Number) -> Ordering {
    let order = double(left).partial_cmp(&double(right)).unwrap_or(Ordering::Equal);
    order.then_with(|| floor(left).cmp(&floor(right)))
}

fn double(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

fn floor(number: &Number) -> Option<i128> {
    let near = double(number);
    number.as_i128().or((near.abs() < LARGE).then(|| near.floor() as i128))
}

fn whole(number: &Number) -> Option<i128> {
    floor(number).filter(|_| double(number).fract() == 0.0)
}

/// One end of a range.
#[derive(Clone, Copy)]
struct End<'n> {
    at: &'n Number,
    is_included: bool,
}

/// The tightest bound on the side where larger or smaller numbers, as `inward` says, are inside.
fn end(literals: &[Literal], inward: Ordering) -> Option<End<'_>> {
    let ends = literals.iter().filter_map(|literal| {
        let Term::Bound(keyword, at) = &*literal.term else { return None };
        let allows = |order| is_within(*keyword, order) == literal.holds;
        allows(inward).then(|| End { at, is_included: allows(Ordering::Equal) })
    });
    ends.reduce(|best, other| match compare(other.at, best.at) {
        Ordering::Equal if best.is_included => other,
        order if order == inward => other,
        _ => best,
    })
}

impl Solver {
    pub(super) fn number(&mut self, literals: &[Literal], of: Types) -> Found {
        let (low, high) = (end(literals, Ordering::Greater), end(literals, Ordering::Less));
        if let (Some(low), Some(high)) = (low, high)
            && compare(low.at, high.at).is_ge()
        {
            return self
                .first_fit(literals, of, [low.at.clone().into()])
                .map_or(Found::None, Found::Some);
        }
        let (mut divisors, mut tries) = (Vec::new(), TRIES);
        for literal in literals {
            match &*literal.term {
                Term::MultipleOf(divisor, _) if literal.holds => divisors.push(divisor),
                Term::Members(excluded) => tries += excluded.len(),
                _ => {}
            }
        }
        if of == Types::FRACTION && divisors.iter().any(|divisor| double(divisor).fract() == 0.0) {
            return Found::None;
        }
        let stride = divisors.iter().filter_map(|divisor| whole(divisor)).fold(1, common_multiple);
        // Each solution is a multiple of these, and so of whatever divides one of them.
        let mut factors =
            Vec::from_iter(divisors.iter().map(|divisor| Value::from((*divisor).clone())));
        factors.extend(Number::from_i128(stride).filter(|_| of == Types::INTEGER).map(Value::from));
        for Literal { term, holds } in literals {
            if matches!(**term, Term::MultipleOf(..))
                && !holds
                && factors.iter().any(|factor| self.is_true(term, factor))
            {
                return Found::None;
            }
        }
        let found = match of {
            Types::INTEGER => self.integer(literals, (low, high), stride, tries),
            _ => Found::Unknown,
        };
        if found != Found::Unknown {
            return found;
        }
        let steps = divisors.iter().map(|divisor| double(divisor));
        let candidates = doubles(low, high, Vec::from_iter(steps), tries);
        self.first_fit(literals, of, candidates).map_or(Found::Unknown, Found::Some)
    }

    /// Walks the multiples of `stride`, outwards from the one nearest to 1.
    fn integer(
        &mut self,
        literals: &[Literal],
        (low, high): (Option<End<'_>>, Option<End<'_>>),
        stride: i128,
        tries: usize,
    ) -> Found {
        let is_on = |end: End<'_>| whole(end.at).is_some();
        let least =
            low.and_then(|end| Some(floor(end.at)? + i128::from(!(is_on(end) && end.is_included))));
        let most =
            high.and_then(|end| Some(floor(end.at)? - i128::from(is_on(end) && !end.is_included)));
        let first = least.map_or(i128::MIN, |least| (least + stride - 1).div_euclid(stride));
        let last = most.map_or(i128::MAX, |most| most.div_euclid(stride));
        let start = 1_i128.min(last).max(first);
        let counts = (start..=last).take(tries).chain((first..start).rev().take(tries));
        let candidates = counts.map(|count| Number::from_i128(count.checked_mul(stride)?));
        let candidates = Vec::from_iter(candidates);
        let is_all =
            last.saturating_sub(first) < tries as i128 && candidates.iter().all(Option::is_some);
        self.spend(candidates.len() / 8);
        match self.first_fit(
            literals,
            Types::INTEGER,
            candidates.into_iter().flatten().map(Value::from),
        ) {
            Some(found) => Found::Some(found),
            None if is_all => Found::None,
            None => Found::Unknown,
        }
    }

    fn first_fit(
        &mut self,
        literals: &[Literal],
        of: Types,
        candidates: impl IntoIterator<Item = Value>,
    ) -> Option<Value> {
        candidates.into_iter().find(|it| Types::of_value(it) == of && self.meets(literals, it))
    }
}

/// The least common multiple, or `left` where that would be too large to count with.
fn common_multiple(left: i128, right: i128) -> i128 {
    let (mut divisor, mut rest) = (left, right);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (left / divisor).checked_mul(right).filter(|both| (*both as f64) < LARGE).unwrap_or(left)
}

/// Round numbers near 0 or the nearer bound, in ever finer steps, and then the bounds' neighbours.
fn doubles(
    low: Option<End<'_>>,
    high: Option<End<'_>>,
    divisors: Vec<f64>,
    tries: usize,
) -> impl Iterator<Item = Value> {
    let low = low.map_or(f64::MIN, |end| double(end.at));
    let high = high.map_or(f64::MAX, |end| double(end.at));
    let start = 0_f64.min(high).max(low);
    let (steps, tries) = match divisors[..] {
        [] => (
            Vec::from_iter([0.5].into_iter().chain((1..16).map(|digits| 0.1_f64.powi(digits)))),
            tries / 20,
        ),
        _ => (divisors, tries),
    };
    let round = steps.into_iter().flat_map(move |step| {
        let offsets = (0..tries).flat_map(|offset| [offset as f64, -(offset as f64)]);
        // Fifteen digits are what a double keeps, so this drops the noise of 3 * 0.1.
        offsets.filter_map(move |offset| {
            format!("{:.14e}", ((start / step).round() + offset) * step).parse().ok()
        })
    });
    let near = [start, low / 2.0 + high / 2.0, start.next_up(), start.next_down()];
    round.chain(near).map(Value::from)
}
