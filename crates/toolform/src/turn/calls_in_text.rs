//! The repair of a message that is nothing but `<tool_call>` blocks.

use bumpalo::Bump;
use serde_json::Value;

use crate::json::{self, Types};
use crate::toolset::{Compiled, CompiledTool};
use crate::util::text;
use crate::wire::{Assistant, BlockArguments, CallBlock, Fault, RawCall};

impl<T> Compiled<T> {
    /// The calls that the turn's text stands for, if it is only blocks for declared tools.
    #[inline]
    pub(super) fn calls_in_text(&self, turn: &Assistant) -> Option<Vec<RawCall>> {
        self.calls_of_blocks(turn.call_blocks()?)
    }

    #[cold]
    fn calls_of_blocks(&self, blocks: Vec<CallBlock<'_>>) -> Option<Vec<RawCall>> {
        let call = |CallBlock { name, arguments }| {
            let tool = self.declared_tool(&name).ok().filter(|tool| tool.repairs())?;
            let arguments = match arguments {
                BlockArguments::Json(text) => Ok(text),
                BlockArguments::Markup(parameters) => as_json(&parameters, tool),
            };
            Some(match arguments {
                Ok(arguments) => {
                    RawCall { name, arguments: arguments.into(), ..RawCall::default() }
                }
                Err(fault) => RawCall { name, fault: Some(fault), ..RawCall::default() },
            })
        };
        blocks.into_iter().map(call).collect()
    }
}

/// Markup has no quotes, so the declared type decides: `3` is a number where the parameter takes
/// no string, and a string where it takes no number. Where it takes both, the call is refused.
fn as_json(parameters: &[(&str, &str)], tool: &CompiledTool) -> Result<String, Fault> {
    let shape = tool.declared_shape();
    let root = shape.map(|shape| shape.resolve(shape.root_id()));
    let mut members = Vec::new();
    for (position, &(key, text)) in parameters.iter().enumerate() {
        let node = root.and_then(|root| root.member(key, position));
        let takes = node.zip(shape).map_or(Types::ALL, |(id, shape)| shape.resolve(id).types);
        // Templates write values with Python's `str`.
        let literal = match text {
            "True" => "true",
            "False" => "false",
            "None" => "null",
            _ => text,
        };
        let reads_as = json::parse(literal, &Bump::new()).map(|parsed| Types::of(&parsed.value));
        let value = match reads_as {
            Ok(other) if other != Types::STRING && takes.meets(other) => {
                if takes.meets(Types::STRING) {
                    let (key, other) = (text::quote(key), other.phrase());
                    let doubt = format!("{key} may be a string or {other}; write the call as JSON");
                    return Err(Fault::Broken(doubt));
                }
                literal.to_owned()
            }
            _ => Value::from(text).to_string(),
        };
        members.push(format!("{}:{value}", Value::from(key)));
    }
    Ok(format!("{{{}}}", members.join(",")))
}
