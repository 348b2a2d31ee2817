//! The headers that repeat parts of a request's body, from revision 2026-07-28 on.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::HeaderMap;
use hyper::header::{HeaderName, HeaderValue};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::rpc::{self, Object};

pub(super) const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

const ANNOTATION: &str = "x-mcp-header";
const ENCODED: (&str, &str) = ("=?base64?", "?=");
/// No HTTP server takes more headers than this.
const MOST_MIRRORED: usize = 100;

/// For each tool that the server has listed, the parameters that it wants in headers too.
#[derive(Debug, Default)]
pub(super) struct Mirrors(HashMap<String, Vec<Mirror>>);

#[derive(Debug)]
struct Mirror {
    /// The keys that lead to the value, from the arguments.
    path: Vec<String>,
    header: HeaderName,
}

impl Mirrors {
    /// Takes a page of the server's list.
    pub(super) fn learn(&mut self, page: Option<&RawValue>) {
        for tool in Object::of(page).read::<Vec<&RawValue>>("tools").unwrap_or_default() {
            let is_annotated = tool.get().contains(ANNOTATION);
            let tool = Object::of(Some(tool));
            let Some(name) = tool.read::<String>("name") else { continue };
            if is_annotated && let Some(schema) = tool.read::<Value>("inputSchema") {
                let mut mirrors = Vec::new();
                collect(&schema, &mut Vec::new(), &mut mirrors);
                self.0.insert(name, mirrors);
            } else {
                self.0.remove(&name);
            }
        }
    }

    /// The headers of a request. One of an earlier revision has none.
    pub(super) fn headers(&self, method: &str, params: &Object<'_>) -> HeaderMap {
        let mut headers = HeaderMap::new();
        let meta = Object::of(params.get("_meta"));
        if rpc::revision(&meta) != toolform::McpRevision::Stateless {
            return headers;
        }
        let mut set = |name: &HeaderName, text: Option<&str>| {
            headers.extend(text.and_then(encode).map(|value| (name.clone(), value)));
        };
        let name: Option<String> = match method {
            "tools/call" | "prompts/get" => params.read("name"),
            "resources/read" => params.read("uri"),
            "tasks/get" | "tasks/update" | "tasks/cancel" => params.read("taskId"),
            _ => None,
        };
        set(&PROTOCOL_VERSION, meta.read::<String>(rpc::VERSION_KEY).as_deref());
        set(&METHOD, Some(method));
        set(&NAME, name.as_deref());
        if method == "tools/call"
            && let Some(mirrors) = name.and_then(|name| self.0.get(&name))
        {
            let arguments = Object::of(params.get("arguments"));
            for Mirror { path, header } in mirrors {
                set(header, text_at(&arguments, path).as_deref());
            }
        }
        headers
    }
}

/// Only a chain of `properties` can lead to an annotation.
fn collect(schema: &Value, path: &mut Vec<String>, mirrors: &mut Vec<Mirror>) {
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        path.push(key.clone());
        if let Some(name) = property[ANNOTATION].as_str().filter(|name| !name.is_empty())
            && let Ok(header) = HeaderName::try_from(format!("mcp-param-{name}"))
            && mirrors.len() < MOST_MIRRORED
        {
            mirrors.push(Mirror { path: path.clone(), header });
        }
        collect(property, path, mirrors);
        path.pop();
    }
}

fn text_at(object: &Object<'_>, path: &[String]) -> Option<String> {
    let (key, rest) = path.split_first()?;
    if !rest.is_empty() {
        return text_at(&Object::of(object.get(key)), rest);
    }
    match object.read(key)? {
        Value::String(text) => Some(text),
        // A double is displayed without an exponent, and a whole one without a fraction.
        Value::Number(number) if number.is_f64() => number.as_f64().map(|it| it.to_string()),
        scalar @ (Value::Number(_) | Value::Bool(_)) => Some(scalar.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// Text as it is if a header keeps it so, and otherwise in Base64.
fn encode(text: &str) -> Option<HeaderValue> {
    let (prefix, suffix) = ENCODED;
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with(prefix) && text.ends_with(suffix));
    match is_plain {
        true => text.try_into().ok(),
        false => [prefix, &BASE64_STANDARD.encode(text), suffix].concat().try_into().ok(),
    }
}
