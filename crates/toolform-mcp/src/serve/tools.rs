//! The two kinds of handler: a toolbox's, and one that takes and gives text.

use std::pin::Pin;

use serde_json::Value;
use toolform::{
    Arena, Compiled, CompiledTool, Job, McpRevision, Output, Target, ToolError, ValueError,
    json_file,
};

use super::answer::Answer;
use crate::lines::{log_binding, log_repairs};
use crate::rpc;

pub(super) type Pending<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

pub(super) type TextHandler =
    dyn Fn(CompiledTool, String) -> Pending<'static, Result<String, String>> + Send + Sync;

pub(super) enum Tools<C> {
    Toolbox(Compiled<Job<C>>),
    Text(Compiled, Box<TextHandler>),
}

/// A call of a tool that exists.
#[derive(Debug)]
pub(super) struct Request<'a> {
    pub(super) id: &'a str,
    pub(super) tool: &'a CompiledTool,
    /// The name as the client wrote it, which may need a repair.
    pub(super) name: &'a str,
    pub(super) arguments: &'a str,
    pub(super) bindings: Vec<(&'a str, Value)>,
    pub(super) revision: McpRevision,
}

impl<C: Send + 'static> Tools<C> {
    pub(super) fn target(&self) -> &Target {
        match self {
            Self::Toolbox(tools) => tools.target(),
            Self::Text(tools, _) => tools.target(),
        }
    }

    pub(super) fn declared_tool(&self, name: &str) -> Result<&CompiledTool, ValueError> {
        match self {
            Self::Toolbox(tools) => tools.declared_tool(name),
            Self::Text(tools, _) => tools.declared_tool(name),
        }
    }

    /// Fails unless `name` is a hidden parameter.
    pub(super) fn check_hidden(&self, name: &str) -> Result<(), ToolError> {
        match self {
            Self::Toolbox(tools) => tools.bind(name, Value::Null).map(drop),
            Self::Text(tools, _) => tools.bind(name, Value::Null).map(drop),
        }
    }

    /// Decodes a call. Its handler starts when the future is first polled. The error is feedback.
    pub(super) fn decode(
        &self,
        request: Request<'_>,
        state: C,
    ) -> Result<Pending<'_, Answer>, ValueError> {
        let Request { id, tool, name, arguments, bindings, revision } = request;
        let refused = |error: &ValueError| log_binding(tool.name(), error);
        match self {
            Self::Toolbox(tools) => {
                let call = bound(tools, bindings).call(id, name, arguments);
                call.error().inspect(|error| refused(error)).cloned().map_or(Ok(()), Err)?;
                log_repairs(tool.name(), call.repairs(), call.misspellings());
                Ok(Box::pin(async move {
                    Answer::Output(call.run(state).await.into_output(), revision)
                }))
            }
            Self::Text(tools, handler) => {
                let (tools, arena) = (bound(tools, bindings), Arena::new());
                let decoded = tools.decode_in(&arena, name, arguments).inspect_err(refused)?;
                log_repairs(tool.name(), &decoded.repairs, &decoded.misspellings);
                let (tool, arguments) = (tool.clone(), rpc::text(&decoded.value));
                Ok(Box::pin(async move {
                    let result = handler(tool.clone(), arguments).await;
                    let answer = result.and_then(|text| {
                        checked(text, &tool, revision).map_err(|error| error.to_string())
                    });
                    answer.unwrap_or_else(|reason| Answer::Output(Output::error(reason), revision))
                }))
            }
        }
    }
}

impl<C> Tools<C> {
    pub(super) fn all(&self) -> &[CompiledTool] {
        match self {
            Self::Toolbox(tools) => tools.tools(),
            Self::Text(tools, _) => tools.tools(),
        }
    }
}

/// Each name was checked when it was given to the server. A call that lacked one would be refused.
fn bound<T>(tools: &Compiled<T>, bindings: Vec<(&str, Value)>) -> Compiled<T> {
    let bind = |tools: Compiled<T>, (name, value)| tools.bind(name, value).unwrap_or(tools);
    bindings.into_iter().fold(tools.clone(), bind)
}

/// With an output schema the result is JSON. Without one it is text, whatever it holds.
fn checked(text: String, tool: &CompiledTool, revision: McpRevision) -> Result<Answer, ValueError> {
    tool.check_output_text(json_file::strip_bom(&text))?;
    if tool.output_schema().is_none() {
        return Ok(Answer::Output(Output::text(text), revision));
    }
    // The text is valid, so nothing else can be wrong with it.
    let data = json_file::compact(&text)
        .map_err(|_| ValueError::withheld_for("it has an integer that would be rounded"))?;
    Ok(Answer::Data(data, revision))
}
