//! How messages say that something came, went or changed.

use serde_json::Value;

use crate::util::text::{excerpt, shorten};

/// The characters of a long text that are shown before the first that differs.
const LEAD: usize = 20;

/// "`limit` now has `maximum: 50`", from a keyword's old and new value.
pub(super) fn change_of(subject: &str, key: &str, values: [Option<&Value>; 2]) -> String {
    let key = shorten(key, 60);
    match values {
        [Some(old), Some(new)] => {
            let [old, new] = where_they_differ(old, new);
            format!("the `{key}` of {subject} changed from {old} to {new}")
        }
        [Some(old), None] => format!("{subject} no longer has `{key}: {}`", excerpt(old)),
        [None, new] => format!("{subject} now has `{key}: {}`", excerpt(new.unwrap_or_default())),
    }
}

/// Excerpts of two values. Those of texts skip a long start that they share.
fn where_they_differ(old: &Value, new: &Value) -> [String; 2] {
    let (Some(left), Some(right)) = (old.as_str(), new.as_str()) else {
        return [old, new].map(excerpt);
    };
    match left.chars().zip(right.chars()).take_while(|(left, right)| left == right).count() {
        shared if shared <= 2 * LEAD => [old, new].map(excerpt),
        shared => [left, right].map(|text| {
            let rest = text.chars().skip(shared - LEAD);
            excerpt(&String::from_iter(['…'].into_iter().chain(rest)).into())
        }),
    }
}
