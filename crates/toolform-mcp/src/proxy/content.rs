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
