//! Names the files that people take for tools files, and tells which must not be quoted.

use std::sync::LazyLock;

use regex::Regex;

use super::json_file::FileError;
use super::raw_object::RawObject;
use crate::util::text::strip_bom;

pub(super) const CONFIGURATION: &str = "this is an MCP client's configuration, which names \
    servers and holds no tools; to start its servers and check their tools, run \
    `toolform check --config FILE`";
const OPENAPI: &str = "this is an OpenAPI document, which describes an HTTP API and holds no \
    tools; write a tool for each operation that a model is to call";
const URL: &str = "this is a URL, and nothing is ever fetched; save the tools in a file";
const REQUEST: &str = "this is a request that has neither tools nor a schema for its answer";

/// The keys under which only a client's configuration or a request lists servers.
const SERVER_LISTS: [&str; 3] = ["mcpServers", "mcp_servers", "context_servers"];

/// Compiles a pattern when it is first used.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($source).expect("a test uses every pattern"));
        &*PATTERN
    }};
}

/// What a file is, if its `root` shows it to be something else. It lists no tools.
pub(super) fn describe(root: &RawObject<'_>) -> Option<&'static str> {
    let has_any = |keys: &[&str]| keys.iter().any(|key| root.has(key));
    if has_any(&["openapi", "swagger"]) && has_any(&["info", "paths", "components"]) {
        return Some(OPENAPI);
    }
    let is_schema = has_any(&["properties", "$ref", "anyOf", "oneOf", "allOf"])
        || root.string("type").is_some_and(|name| super::envelope::is_json_type(&name));
    if is_schema || super::envelope::has_tool_key(|key| root.has(key)) {
        return None;
    }
    if has_any(&["messages", "contents", "input"]) && root.has("model") && !root.has("name") {
        return Some(REQUEST);
    }
    let names_servers = || {
        let mut servers = root.members().map(|(_, json)| is_server(&RawObject::parse(json)));
        servers.next() == Some(true) && servers.all(|is_one| is_one)
    };
    let is_configuration = has_any(&SERVER_LISTS)
        || is_server(root)
        || (!root.has("name")
            && (has_any(&["servers", "mcp", "mcp.servers", "extensions"]) || names_servers()));
    is_configuration.then_some(CONFIGURATION)
}

/// Whether an object says how to start or reach an MCP server.
pub(super) fn is_server(object: &RawObject<'_>) -> bool {
    let has_text = |key| object.get(key).is_some_and(|json| json.starts_with('"'));
    let is_tool =
        object.has("name") && !["args", "env", "headers"].iter().any(|key| object.has(key));
    ["command", "cmd", "url", "serverUrl", "httpUrl"].into_iter().any(has_text)
        && !(is_tool || object.has("description"))
        && !super::envelope::has_tool_key(|key| object.has(key))
}

/// The error for a text that could not be read. Mending its syntax is no use if it holds no tools.
pub(super) fn explain(text: &str, error: FileError) -> FileError {
    if pattern!(r#"^\s*"?(?i-u:https?)://\S+\s*$"#).is_match(strip_bom(text)) {
        return FileError::at(text, 0, URL);
    }
    let lists_tools = || pattern!(r#"(?-u:\b)tools["']?\s*:"#).is_match(text);
    if lists_servers(text) && !has_schema(text) && !lists_tools() {
        return FileError { message: CONFIGURATION.to_owned(), ..error };
    }
    error
}

/// Whether a text may be an MCP client's configuration, or have a server's credentials beside its
/// tools. A message must then show no excerpt of it.
///
/// It goes by the keys alone, so the text may be in any syntax, or broken.
///
/// ```
/// use toolform::json_file::may_hold_secrets;
///
/// assert!(may_hold_secrets(r#"{"github": {"command": "gh-mcp", "env": {"TOKEN": "#));
/// assert!(!may_hold_secrets(r#"{"name": "ping",}"#));
/// ```
pub fn may_hold_secrets(text: &str) -> bool {
    let text = strip_bom(text);
    // A parameter of such a name has an object for its value.
    let credential = pattern!(
        r#"(?i-u)\b(authorization(_token)?|api[_-]?key|server_url)["']?[ \t]*[:=][ \t]*["'a-z0-9]"#
    );
    let setting = pattern!(
        r#"(?i-u)\b(command|cmd|args|envs?|environment|headers|servers|mcp|\w*(url|token|secret|password))(["']|\s*[:=])|^\s*"?https?://"#
    );
    lists_servers(text)
        || credential.is_match(text)
        || (!has_schema(text) && setting.is_match(text))
}

fn lists_servers(text: &str) -> bool {
    let key = pattern!(r#"(?i-u)\b(mcp|context)[_.]?servers["']?\s*[:=.{\[]\s*(null)?"#);
    key.find_iter(text).any(|found| !found.as_str().ends_with("null"))
}

fn has_schema(text: &str) -> bool {
    pattern!(r#"(?-u:\b)properties["']?\s*:"#).is_match(text)
}
