//! Small parts that know nothing of schemas or tools.

pub(crate) mod budget;
mod hash;
pub mod limits;
pub(crate) mod names;
pub(crate) mod scratch;
pub(crate) mod spelling;
pub(crate) mod text;

pub(crate) use self::hash::{
    HashMap, HashSet, IndexMap, IndexSet, Positions, SpareMap, SpareSet, dedup, digest,
};

/// The item, if there is exactly one.
pub(crate) fn sole<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next()?;
    items.next().is_none().then_some(first)
}
