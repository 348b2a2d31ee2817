//! Numbers as they are typed, and exact sums with them.

use std::cmp::Ordering;

use serde_json::Number;

/// The JSON for a number as people type it: `.01`, `+5` and `5.` too. Its other digits stay.
pub(super) fn digits(text: &str) -> Option<String> {
    let text = text.trim();
    let (sign, size) = match text.strip_prefix('-') {
        Some(size) => ("-", size),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, rest) =
        size.split_at(size.find(|c: char| !c.is_ascii_digit()).unwrap_or(size.len()));
    let has_digits = !whole.is_empty() || (rest.starts_with('.') && rest != ".");
    let whole = Some(whole.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0");
    let json = [sign, whole, if rest == "." { "" } else { rest }].concat();
    (has_digits && json.parse::<Number>().is_ok()).then_some(json)
}

pub(super) fn parse(text: &str) -> Option<Number> {
    digits(text)?.parse().ok()
}

pub(super) fn is_whole(number: &Number) -> bool {
    number.as_f64().is_some_and(|number| number.fract() == 0.0)
}

pub(super) fn compare(left: &Number, right: &Number) -> Option<Ordering> {
    match left.as_i128().zip(right.as_i128()) {
        Some((left, right)) => Some(left.cmp(&right)),
        None => left.as_f64().partial_cmp(&right.as_f64()),
    }
}

/// A number as `units` times a power of ten. Two are equal if their values are, as `1` and `1.0`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Decimal {
    units: i128,
    exponent: i32,
}

impl Decimal {
    pub(super) const ONE: Self = Self { units: 1, exponent: 0 };

    /// `None` also for a number with too many digits.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let json = digits(text)?;
        let (size, exponent) = json.split_once(['e', 'E']).unwrap_or((&json, "0"));
        let (whole, fraction) = size.split_once('.').unwrap_or((size, ""));
        let mut units: i128 = [whole, fraction].concat().parse().ok()?;
        let mut exponent =
            exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
        while units != 0 && units % 10 == 0 {
            (units, exponent) = (units / 10, exponent.checked_add(1)?);
        }
        Some(Self { units, exponent: if units == 0 { 0 } else { exponent } })
    }

    fn in_units_of(self, exponent: i32) -> Option<i128> {
        let shift = self.exponent.checked_sub(exponent)?.try_into().ok()?;
        self.units.checked_mul(10_i128.checked_pow(shift)?)
    }
}

/// One end of a range.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bound {
    pub(super) value: Decimal,
    pub(super) is_exclusive: bool,
}

/// Whether a multiple of every one of `steps` lies in the range. `None` if the numbers are too far
/// apart in size to tell.
pub(super) fn has_multiple(steps: &[Decimal], low: Bound, high: Bound) -> Option<bool> {
    let unit = steps.iter().chain([&low.value, &high.value]).map(|it| it.exponent).min()?;
    let step = steps.iter().try_fold(1_i128, |common, step| {
        let step = step.in_units_of(unit).filter(|step| *step > 0)?;
        (common / gcd(common, step)).checked_mul(step)
    })?;
    let first = low.value.in_units_of(unit)?.checked_add(low.is_exclusive.into())?;
    let last = high.value.in_units_of(unit)?.checked_sub(high.is_exclusive.into())?;
    Some(last.checked_sub(last.rem_euclid(step))? >= first)
}

fn gcd(left: i128, right: i128) -> i128 {
    if right == 0 { left } else { gcd(right, left % right) }
}

/// What tells one allowed number from another.
pub(super) fn identity(text: &str) -> Result<Decimal, &str> {
    Decimal::parse(text).ok_or(text)
}
