//! Which output items wait for the client, and which the server has dealt with.

use crate::wire::read::RawObject;

/// The kinds that have a `call_id` although the server runs them.
const SERVER_CALLS: [&str; 8] = [
    "clock_call",
    "code_interpreter_call",
    "file_search_call",
    "image_generation_call",
    "mcp_call",
    "program",
    "web_search_call",
    "x_search_call",
];

/// xAI reports the searches that it runs itself as custom calls with these names.
const XAI_SEARCHES: [&str; 4] =
    ["x_keyword_search", "x_semantic_search", "x_thread_fetch", "x_user_search"];

#[inline]
pub(super) fn is_function_call(item: &RawObject<'_>) -> bool {
    matches!(item.label("type"), "function_call" | "")
}

/// Whether the client has to answer the item. One of an unknown kind is taken to wait, if it has
/// an id for an answer to quote.
pub(super) fn waits_for_client(item: &RawObject<'_>) -> bool {
    let kind = item.label("type");
    let is_the_servers = SERVER_CALLS.contains(&kind)
        || kind.ends_with("_output")
        || item.label("execution") == "server"
        || item.details("environment").label("type").starts_with("container")
        || (kind == "custom_tool_call" && XAI_SEARCHES.contains(&item.label("name")));
    let asks = kind == "function_call"
        || kind.ends_with("_request")
        || item.has("call_id")
        || item.label("execution") == "client";
    asks && !is_the_servers
}

/// The id that an answer quotes, and the tool's name or else the item's kind.
pub(super) fn id_and_name<'a>(item: &RawObject<'a>) -> (&'a str, &'a str) {
    if is_function_call(item) {
        return (item.label("call_id"), item.label("name"));
    }
    let first = |keys: &[&str; 2]| item.first_label(keys).unwrap_or_default();
    (first(&["call_id", "id"]), first(&["name", "type"]))
}

/// The id of the call that this item is the result of.
pub(super) fn answered_call<'a>(item: &RawObject<'a>) -> Option<&'a str> {
    match item.label("type") {
        "mcp_approval_response" => item.first_label(&["approval_request_id"]),
        kind if kind.ends_with("_output") => item.first_label(&["call_id", "id"]),
        _ => None,
    }
}
