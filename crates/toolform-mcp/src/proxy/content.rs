//! Makes the content blocks of a result ones that clients take.

use std::borrow::Cow;

use serde_json::value::RawValue;

use crate::fields::{self, Type};
use crate::rpc::{self, Object};

/// Each becomes a text block, which can be ten times its size.
const MOST_REPLACED: usize = 10_000;

/// Each block without its malformed optional fields, or else as text. One that is sound is borrowed.
pub(super) fn mend<'a>(blocks: &[&'a RawValue]) -> Result<Vec<Cow<'a, RawValue>>, String> {
    let mut replaced = 0;
    let mended = blocks.iter().map(|block| {
        let kind = Object::of(Some(block)).read::<String>("type");
        let known = kind.as_deref().and_then(fields::of_block);
        if let Some(block) = known.and_then(|fields| Type::Record(fields).pruned(block)) {
            return Ok(block);
        }
        replaced += 1;
        if replaced > MOST_REPLACED {
            return Err(format!("more than {MOST_REPLACED} of its content blocks are malformed"));
        }
        Ok(Cow::Owned(as_text(block, kind.as_deref())))
    });
    mended.collect()
}

/// The result of `prompts/get` with each message's block mended, if any needs that.
pub(super) fn mend_prompt(result: &RawValue) -> Option<Box<RawValue>> {
    let mut prompt = Object::of(Some(result));
    let written: Vec<&RawValue> = prompt.read("messages")?;
    let messages = || written.iter().map(|message| Object::of(Some(message)));
    let blocks: Option<Vec<_>> = messages().map(|mut message| message.take("content")).collect();
    let blocks = mend(&blocks?).ok()?;
    blocks.iter().find(|block| matches!(block, Cow::Owned(_)))?;
    let mended = messages().zip(&blocks).map(|(mut message, block)| {
        message.set("content", block);
        message
    });
    let mended = rpc::try_raw(&Vec::from_iter(mended)).ok()?;
    prompt.set("messages", &mended);
    rpc::try_raw(&prompt).ok()
}

pub(super) fn is_text(block: &RawValue) -> bool {
    Object::of(Some(block)).read::<String>("type").as_deref() == Some("text")
}

pub(super) fn text_block(text: &str) -> Object<'static> {
    let mut block = Object::default();
    block.set("type", &"text");
    block.set("text", &text);
    block
}

fn as_text(block: &RawValue, kind: Option<&str>) -> Box<RawValue> {
    let mut text = match (kind, serde_json::from_str::<String>(block.get())) {
        // Its bytes would tell a model nothing, at great length.
        (Some(kind @ ("image" | "audio")), _) => {
            text_block(&format!("[left out: malformed {kind}]"))
        }
        (_, Ok(bare)) => text_block(&bare),
        _ => text_block(block.get()),
    };
    // What is meant for the user alone stays so.
    if let Some(annotations) = Object::of(Some(block)).get("annotations") {
        text.set("annotations", &annotations);
        fields::prune(&mut text, fields::TEXT_BLOCK);
    }
    rpc::raw(&text)
}
