//! Gathers a step's list of parts from the pieces in which they are streamed.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::wire::Fields;
use crate::wire::read::{extend_list, merge};

/// The last part in a step's `list`, if it is of this `kind`.
fn last_part<'a>(step: &'a mut Fields, list: &str, kind: &str) -> Option<&'a mut Fields> {
    let last = step.get_mut(list)?.as_array_mut()?.last_mut()?;
    if last["type"] == kind { last.as_object_mut() } else { None }
}

/// Adds to one member of the text at the end of a `list`, and starts that text if need be.
pub(super) fn extend_text(step: &mut Fields, list: &str, key: &str, more: Value) {
    if last_part(step, list, "text").is_none() {
        extend_list(step, list, vec![json!({"type": "text", "text": ""})]);
    }
    if let Some(part) = last_part(step, list, "text") {
        merge(part, Fields::from_iter([(key.to_owned(), more)]), &["text"]);
    }
}

/// Adds a piece of a picture or the like. Neighbouring pieces of one `kind` are one file.
pub(super) fn extend_file(step: &mut Fields, kind: &str, mut piece: Fields) {
    if let Some(file) = last_part(step, "content", kind)
        && let (Some(Value::String(data)), Some(Value::String(more))) =
            (file.get_mut("data"), piece.get("data"))
        && append_base64(data, more).is_some()
    {
        piece.shift_remove("data");
        merge(file, piece, &[]);
    } else {
        extend_list(step, "content", vec![piece.into()]);
    }
}

/// Each piece is padded, so the last group of `data` is encoded again with what follows it.
fn append_base64(data: &mut String, more: &str) -> Option<()> {
    let last_group = data.len().saturating_sub(4);
    let mut bytes = BASE64_STANDARD.decode(data.get(last_group..)?).ok()?;
    BASE64_STANDARD.decode_vec(more, &mut bytes).ok()?;
    data.truncate(last_group);
    BASE64_STANDARD.encode_string(bytes, data);
    Some(())
}

/// Whether the turn's text says all that this output does.
pub(super) fn is_plain_text(output: &Fields) -> bool {
    let is_bare = |part: &Value| {
        let mut members = part.as_object().into_iter().flatten();
        members.all(|(key, value)| key == "type" || key == "text" || value.is_null())
    };
    output.iter().all(|(key, value)| match key.as_str() {
        "content" => value.as_array().into_iter().flatten().all(is_bare),
        key => key == "type",
    })
}
