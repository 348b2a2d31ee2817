//! Calls that a server's parser missed and left in the text, as the model's template wrote them.
//!
//! ```text
//! <tool_call>{"name": "find", "arguments": {"crop": "leek"}}</tool_call>
//! <tool_call><function=find><parameter=crop>leek</parameter></function></tool_call>
//! ```

use bumpalo::Bump;
use serde_json::value::RawValue;

use crate::wire::ident::CallIds;
use crate::wire::read::RawObject;
use crate::wire::{Assistant, Attached, RawCall, Stop, TurnPart, Wire};

const OPENING: &str = "<tool_call>";
const CLOSING: &str = "</tool_call>";

/// The complaint about a turn whose reason promises a call. Its text may yet turn out to hold one.
pub(crate) const MISSING_CALL: &str = "the response stopped for a tool call, but holds none";

/// One `<tool_call>` block.
#[derive(Debug)]
pub(crate) struct CallBlock<'a> {
    pub(crate) name: String,
    pub(crate) arguments: BlockArguments<'a>,
}

#[derive(Debug)]
pub(crate) enum BlockArguments<'a> {
    Json(String),
    /// Each parameter's name and text. Only the schema can tell whether `3` is a string.
    Markup(Vec<(&'a str, &'a str)>),
}

/// Whether the text is meant as blocks, with no prose around them, and cannot be read as such.
pub(crate) fn is_broken_block(text: &str) -> bool {
    if !text.trim_start().starts_with(OPENING) {
        return false;
    }
    let rest = text.rsplit(CLOSING).next().unwrap_or_default().trim();
    let unclosed = rest.strip_prefix(OPENING).map(str::trim_start);
    let ends_in_block = rest.is_empty() || unclosed.is_some_and(|it| it.starts_with(['{', '<']));
    ends_in_block && call_blocks(text).is_none()
}

/// The blocks, if the text is one or more whole blocks and nothing else.
fn call_blocks(text: &str) -> Option<Vec<CallBlock<'_>>> {
    let mut blocks = Vec::new();
    let mut rest = text.trim();
    loop {
        let inside = rest.strip_prefix(OPENING)?.trim_start();
        let (block, after) = json_block(inside).or_else(|| markup_block(inside))?;
        blocks.push(block);
        rest = after.trim_start().strip_prefix(CLOSING)?.trim_start();
        if rest.is_empty() {
            return Some(blocks);
        }
    }
}

fn json_block(text: &str) -> Option<(CallBlock<'_>, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let json = values.next()?.ok()?.get();
    // A derived reader refuses a key that comes twice, and one that could hold the arguments.
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct BlockKeys {
        name: String,
        #[serde(rename = "arguments", alias = "parameters")]
        _arguments: Option<serde::de::IgnoredAny>,
    }
    let BlockKeys { name, .. } = serde_json::from_str(json).ok()?;
    let arena = Bump::new();
    let call = RawObject::scan(json, &arena, None)?;
    let key = if call.has("parameters") { "parameters" } else { "arguments" };
    let arguments = BlockArguments::Json(call.json_text(key).ok()?.to_owned());
    Some((CallBlock { name, arguments }, &text[values.byte_offset()..]))
}

fn markup_block(text: &str) -> Option<(CallBlock<'_>, &str)> {
    let (name, mut rest) = text.strip_prefix("<function=")?.split_once('>')?;
    let mut parameters = Vec::new();
    while let Some(parameter) = rest.trim_start().strip_prefix("<parameter=") {
        let (key, after_key) = parameter.split_once('>')?;
        let (value, after) = after_key.split_once("</parameter>")?;
        // The markup has no escapes, so such a value may as well be one that was never closed.
        if value.contains("<parameter=") || value.contains("</function>") {
            return None;
        }
        // The template puts a value on lines of its own.
        let line_break = if value.starts_with("\r\n") { "\r\n" } else { "\n" };
        let value = value.strip_prefix(line_break).unwrap_or(value);
        parameters.push((key, value.strip_suffix(line_break).unwrap_or(value)));
        rest = after;
    }
    let block = CallBlock { name: name.to_owned(), arguments: BlockArguments::Markup(parameters) };
    Some((block, rest.trim_start().strip_prefix("</function>")?))
}

impl Assistant {
    /// The blocks, if they are all that a finished turn holds and its server may have missed them.
    pub(crate) fn call_blocks(&self) -> Option<Vec<CallBlock<'_>>> {
        let is_only_text = match &self.stop {
            Stop::Finished => self.calls.is_empty(),
            Stop::Malformed(complaint) => complaint == MISSING_CALL,
            _ => false,
        };
        if !is_only_text || self.wire != Wire::OpenAiChat || self.server_reads_blocks {
            return None;
        }
        call_blocks(self.answer()?)
    }

    /// Puts these calls in the place of the text, and makes up their ids.
    #[cold]
    pub(crate) fn replace_text_with(&mut self, calls: Vec<RawCall>) {
        self.text.clear();
        self.answer_start = 0;
        self.stop = Stop::Finished;
        self.calls.clear();
        self.parts.retain(|part| matches!(part, TurnPart::Native(_)));
        let mut ids = CallIds::default();
        for mut call in calls {
            call.id = ids.random();
            self.calls.push(call);
            self.parts.push(TurnPart::Call(Attached { made_up_id: true, ..Attached::default() }));
        }
    }
}
