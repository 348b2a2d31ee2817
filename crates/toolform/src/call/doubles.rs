//! Where an API carries numbers as doubles, an integer past 2^53 may not be the one that was meant.

use super::branches;
use crate::json::{EXACT_IN_A_DOUBLE, Json, Number};
use crate::schema::shape::{Kind, NodeId, Scalar, Shape};
use crate::schema::{ErrorKind, ValueError};
use crate::util::HashMap;

/// How often each large integer is on the wire.
type Counts = HashMap<i128, usize>;

/// Such an integer passes only where any number belongs, and only if a double holds it. Anywhere
/// else it may be an identifier that was rounded on its way.
#[inline]
pub(super) fn check(shape: &Shape, wire: &Json<'_>, value: &Json<'_>) -> Result<(), ValueError> {
    if !has_large_integer(wire) {
        return Ok(());
    }
    let mut counts = Counts::default();
    count(wire, &mut counts);
    discount_numbers(shape, &[shape.root_id()], value, &mut counts);
    let refused = counts.into_iter().filter(|(_, count)| *count > 0).map(|(integer, _)| integer);
    let Some(integer) = refused.min() else { return Ok(()) };
    let message = format!(
        "{integer} is past 2^53, and this API carries numbers as doubles, which may round it"
    );
    Err(ValueError::new(ErrorKind::NotEncodable, message))
}

#[inline]
pub(super) fn has_large_integer(wire: &Json<'_>) -> bool {
    wire.holds(&|number| large_integer(number).is_some())
}

#[inline]
fn large_integer(number: Number) -> Option<i128> {
    let integer = match number {
        Number::Unsigned(number) => i128::from(number),
        Number::Negative(number) => i128::from(number),
        Number::Float(_) | Number::Rounded(_) => return None,
    };
    (integer.abs() > i128::from(EXACT_IN_A_DOUBLE)).then_some(integer)
}

fn count(value: &Json<'_>, counts: &mut Counts) {
    if let Json::Number(number) = value
        && let Some(integer) = large_integer(*number)
    {
        *counts.entry(integer).or_default() += 1;
    }
    for child in value.children() {
        count(child, counts);
    }
}

fn discount_numbers(shape: &Shape, ids: &[NodeId], value: &Json<'_>, counts: &mut Counts) {
    let leaves = branches::candidates(shape, ids, value);
    if leaves.is_empty() {
        return;
    }
    match value {
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                discount_numbers(shape, &branches::of_item(shape, &leaves, index), item, counts);
            }
        }
        Json::Object(object) => {
            for (position, (key, member)) in object.members().iter().enumerate() {
                let ids = branches::of_member(shape, &leaves, key, position);
                discount_numbers(shape, &ids, member, counts);
            }
        }
        Json::Number(number) => {
            let is_number = |leaf: &NodeId| {
                matches!(shape[*leaf].kind, Kind::Scalar { scalar: Scalar::Number })
            };
            if let Some(integer) = large_integer(*number)
                && is_a_double(integer)
                && leaves.iter().all(is_number)
                && let Some(count) = counts.get_mut(&integer)
            {
                *count = count.saturating_sub(1);
            }
        }
        _ => {}
    }
}

/// Whether it is a double's exact value, or the shortest digits that stand for one.
fn is_a_double(integer: i128) -> bool {
    let double = integer as f64;
    double as i128 == integer || double.to_string() == integer.to_string()
}
