//! One pass over the pages of the server's list.

use serde_json::Value;
use serde_json::value::RawValue;
use toolform::McpRevision;

use super::clock::Clock;
use super::pending::Key;
use crate::fields;
use crate::pages::Pages;
use crate::rpc::{self, Object};

#[derive(Debug)]
pub(super) struct Fetch {
    /// The client's requests that are held for it, in their order.
    pub(super) waiting: Vec<Key>,
    /// The size of the calls among them.
    pub(super) held_bytes: usize,
    /// Whether the server has announced a change since it began.
    pub(super) is_outdated: bool,
    pub(super) clock: Clock,
    pub(super) pages: Pages,
    params: Box<RawValue>,
    /// The members of the results, but for their tools and cursors.
    extras: Box<RawValue>,
}

impl Fetch {
    pub(super) fn new(params: &Object<'_>, waiting: Key, clock: Clock) -> Self {
        Self {
            waiting: vec![waiting],
            held_bytes: 0,
            is_outdated: false,
            clock,
            pages: Pages::default(),
            params: rpc::raw(params),
            extras: rpc::raw(&Object::default()),
        }
    }

    /// The params of a listing on behalf of a call: what the protocol wants on every request.
    pub(super) fn params_for(call: &Object<'_>) -> Object<'static> {
        let mut params = Object::default();
        let mut meta = Object::of(call.get("_meta"));
        if crate::rpc::revision(&meta) == McpRevision::Stateless {
            meta.retain(|key| key.starts_with("io.modelcontextprotocol/"));
            params.set("_meta", &meta);
        }
        params
    }

    pub(super) fn request(&self, id: &RawValue, cursor: Option<&str>) -> String {
        let mut params = Object::of(Some(&self.params));
        match cursor {
            Some(cursor) => params.set("cursor", &cursor),
            None => params.remove("cursor"),
        }
        rpc::request(&id, "tools/list", &params)
    }

    /// Takes a page, and returns the cursor of the next one if there is one.
    pub(super) fn add(&mut self, result: &RawValue) -> Result<Option<String>, String> {
        let cursor = self.pages.add(result)?;
        let earlier = Object::of(Some(&self.extras));
        let mut extras = Object::of(Some(result));
        extras.retain(|key| !matches!(key, "tools" | "nextCursor"));
        // The whole list may be cached only as long, and as widely, as each of its pages.
        let lifetimes = [&earlier, &extras].map(|page| page.read::<u64>("ttlMs"));
        let is_private = extras.read::<&str>("cacheScope") == Some("private");
        extras.extend(earlier);
        if let Some(shortest) = lifetimes.into_iter().flatten().min() {
            extras.set("ttlMs", &shortest);
        }
        if is_private {
            extras.set("cacheScope", &"private");
        }
        self.extras = rpc::raw(&extras);
        Ok(cursor)
    }

    /// The `tools/list` result for the client, with all of `tools` on one page.
    pub(super) fn result(&self, tools: &[Box<RawValue>], revision: McpRevision) -> Object<'_> {
        let mut result = Object::of(Some(&self.extras));
        fields::prune(&mut result, fields::TOOL_LIST);
        result.set("tools", &tools);
        if revision == McpRevision::Stateless {
            let required: [(_, Value); 3] = [
                ("resultType", "complete".into()),
                ("ttlMs", 0.into()),
                ("cacheScope", "private".into()),
            ];
            for (key, value) in required {
                if result.get(key).is_none() {
                    result.set(key, &value);
                }
            }
        }
        result
    }
}
