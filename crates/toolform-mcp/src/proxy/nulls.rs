//! Some servers write `null` for each field that they mean to leave out. Clients refuse that.

use serde_json::value::RawValue;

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
    METHODS.contains(&method).then(|| remove_within(value, LEVELS))?
}

fn remove_within(value: &RawValue, levels: usize) -> Option<Box<RawValue>> {
    let below = levels.checked_sub(1).filter(|_| value.get().contains("null"))?;
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(value.get()) {
        let mut mended = Vec::new();
        for (index, item) in items.iter().enumerate() {
            mended.extend(remove_within(item, below).map(|item| (index, item)));
        }
        let mut items = items;
        for (index, item) in &mended {
            items[*index] = item;
        }
        return (!mended.is_empty()).then(|| rpc::try_raw(&items).ok())?;
    }
    let mut members = Object::parse(value.get())?;
    let mut has_changed = false;
    members.retain_mut(|key, member| {
        let is_null = member.get() == "null";
        let mended = (!OPAQUE.contains(&key)).then(|| remove_within(member, below)).flatten();
        has_changed |= is_null || mended.is_some();
        if let Some(mended) = mended {
            *member = std::borrow::Cow::Owned(mended);
        }
        !is_null
    });
    has_changed.then(|| rpc::try_raw(&members).ok())?
}
