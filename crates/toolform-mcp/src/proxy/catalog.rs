//! The server's tools, compiled for the target.

use serde_json::value::RawValue;
use toolform::{
    Arena, Compiled, CompiledTool, ErrorKind, McpRevision, Tool, Toolset, ValueError, json_file,
};

use super::Proxy;
use crate::lines::{log, log_binding, log_repairs};
use crate::listing;
use crate::output_schema::Formats;
use crate::pages::Pages;
use crate::rpc::{self, Object};

#[derive(Debug)]
pub(super) struct ServerTools {
    pub(super) tools: Compiled,
    /// What the server wrote for each tool, by its position in the set.
    written: Vec<String>,
}

impl ServerTools {
    pub(super) fn new(pages: &Pages, proxy: &Proxy) -> Result<Self, String> {
        let left_out =
            |reason: &dyn ToString| log(format_args!("toolform: left out: {}", reason.to_string()));
        let readable = pages.tools().filter_map(|text| {
            let tool = Tool::from_mcp(text).map_err(|reason| left_out(&reason)).ok()?;
            Some((tool, text.to_owned()))
        });
        let (tools, written): (Vec<Tool>, Vec<String>) = readable.unzip();
        // The client builds the requests, from these tools and from others that we never see.
        let toolset =
            Toolset::from_tools(tools).ignore_request_budgets().relayed().repair(proxy.repairs);
        let tools = (proxy.compile)(toolset, proxy.target.clone()).map_err(|error| {
            log(format_args!("toolform: {error}"));
            // The error may name a hidden parameter, and the client's model may read this.
            "the proxy's options do not fit the server's tools; see its log".to_owned()
        })?;

        for (_, error) in tools.left_out() {
            left_out(error);
        }
        for tool in tools.tools() {
            for note in tool.unchecked_output() {
                log(format_args!("toolform: {:?}: {}", tool.name(), note.message));
            }
        }
        Ok(Self { tools, written })
    }

    pub(super) fn list(&self, revision: McpRevision) -> Vec<Box<RawValue>> {
        let entry = |tool: &CompiledTool| {
            listing::entry(&self.written[tool.position()], tool, revision, Formats::Ignored)
        };
        self.tools.tools().iter().filter_map(entry).collect()
    }

    /// Rewrites the params of a call of `tool` in the server's own terms.
    pub(super) fn decode(
        &self,
        tool: &CompiledTool,
        params: &mut Object<'_>,
    ) -> Result<(), ValueError> {
        let written = params.get("arguments").map_or("{}", RawValue::get);
        let arguments = self.decoded(tool, written)?;
        // Arguments that mean what they meant keep their text, and so every digit of a decimal,
        // unless only its double is sure to be valid.
        let completed = with_bound_values(written, &arguments, tool);
        let text = completed.as_deref().map_or(written, RawValue::get);
        let is_unchanged = arguments.get() == text
            || (json_file::compact(text).is_ok_and(|compact| compact == arguments.get())
                && tool.input_schema().validate_verbatim(text).is_ok());
        if !is_unchanged {
            params.set("arguments", &arguments);
        } else if let Some(completed) = completed {
            params.set("arguments", &completed);
        }
        params.set("name", &tool.name());
        Ok(())
    }

    /// The valid arguments that the `written` ones stand for.
    fn decoded(&self, tool: &CompiledTool, written: &str) -> Result<Box<RawValue>, ValueError> {
        let arena = Arena::new();
        let decoded = self.tools.decode_in(&arena, tool.declared_name(), written);
        let decoded = decoded.inspect_err(|error| log_binding(tool.name(), error))?;
        log_repairs(tool.name(), &decoded.repairs, &decoded.misspellings);
        rpc::try_raw(&decoded.value).map_err(|reason| {
            ValueError::new(ErrorKind::Syntax, format!("Invalid arguments: {reason}"))
        })
    }
}

/// The client's `written` arguments with the hidden parameters of the `decoded` ones, if the tool has any.
fn with_bound_values(
    written: &str,
    decoded: &RawValue,
    tool: &CompiledTool,
) -> Option<Box<RawValue>> {
    tool.hidden_parameters().next()?;
    let mut bound = Object::of(Some(decoded));
    bound.retain(|key| tool.hidden_parameters().any(|name| name == key));
    let mut completed = Object::parse(written)?;
    completed.extend(bound);
    rpc::try_raw(&completed).ok()
}
