//! Some servers write `null` for each field that they mean to leave out. Clients refuse that.

use std::borrow::Cow;

use serde_json::value::RawValue;

use crate::fields::{self, Type};
use crate::rpc::{self, Object};

/// The methods whose results or params hold no data, and so no `null` that means something.
const METHODS: [&str; 10] = [
    "initialize",
    "server/discover",
    "completion/complete",
    "prompts/get",
    "prompts/list",
    "resources/list",
    "resources/read",
    "resources/templates/list",
    "notifications/cancelled",
    "notifications/progress",
];

/// What these hold is their author's own.
const OPAQUE: [&str; 3] = ["_meta", "experimental", "extensions"];

/// As deep as those messages go, which is to an icon in a prompt's link.
const LEVELS: usize = 6;

/// The result or the params of `method` without such fields, if it has any.
pub(super) fn remove(method: &str, value: &RawValue) -> Option<Box<RawValue>> {
    if METHODS.contains(&method) {
        return remove_within(value, LEVELS);
    }
    // Of any other, only `_meta` is known.
    match Type::Record(fields::RESULT).pruned(value)? {
        Cow::Owned(pruned) => Some(pruned),
        Cow::Borrowed(_) => None,
    }
}

fn remove_within(value: &RawValue, levels: usize) -> Option<Box<RawValue>> {
    let below = levels.checked_sub(1).filter(|_| value.get().contains("null"))?;
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(value.get()) {
        let mend = |item| remove_within(item, below).map_or(Cow::Borrowed(item), Cow::Owned);
        let items = Vec::from_iter(items.into_iter().map(mend));
        let has_changed = items.iter().any(|item| matches!(item, Cow::Owned(_)));
        return has_changed.then(|| rpc::try_raw(&items).ok())?;
    }
    let mut members = Object::parse(value.get())?;
    let mut has_changed = false;
    members.retain_mut(|key, member| {
        let is_null = member.get() == "null";
        let mended = (!OPAQUE.contains(&key)).then(|| remove_within(member, below)).flatten();
        has_changed |= is_null || mended.is_some();
        if let Some(mended) = mended {
            *member = Cow::Owned(mended);
        }
        !is_null
    });
    has_changed.then(|| rpc::try_raw(&members).ok())?
}
