//! MCP's `x-mcp-header`, which copies a parameter into an HTTP header. A client must drop a tool
//! that misuses it.

use serde_json::Value;

use crate::json::child_pointer;
use crate::note::{Note, Rule};
use crate::schema::{Keyword, Operand, Schema, SchemaKey, closure};
use crate::util::{HashSet, text};

const KEY: &str = "x-mcp-header";

/// Why a tool with this input schema must not be listed, if it must not.
pub(super) fn refusal(schema: &Schema) -> Option<Note> {
    let note = misuse(schema)?;
    Some(Note { message: format!("an HTTP client drops a tool that has {}", note.message), ..note })
}

/// The first misuse in a tool's input schema. Its message is what is wrong, as a phrase.
pub(crate) fn misuse(schema: &Schema) -> Option<Note> {
    let (document, key) = (schema.document(), SchemaKey::of(KEY));
    if document.subschemas.iter().all(|subschema| subschema.keywords.get(&key).is_none()) {
        return None;
    }
    let root = document.root();
    let properties = closure(root, |id| document[id].properties().map(|(_, property)| property));
    let declared = closure(root, |id| {
        let referenced = document[id].reference().map(|definition| document[definition].body);
        document[id].each().flat_map(|(_, operand)| operand.children()).chain(referenced)
    });
    let mut taken = HashSet::default();
    declared.into_iter().find_map(|id| {
        let subschema = &document[id];
        let Operand::Data(header) = subschema.keywords.get(&key)? else { return None };
        let fault = match header {
            _ if id == root || !properties.contains(&id) => {
                "on something that is not reached through `properties` alone"
            }
            _ if !matches!(
                subschema.text(Keyword::Type),
                Some("string" | "integer" | "boolean")
            ) =>
            {
                "on a parameter whose one type is not string, integer or boolean"
            }
            Value::String(name) if is_token(name) => {
                if taken.insert(name.to_ascii_lowercase()) {
                    return None;
                }
                "on a second parameter"
            }
            _ => "with a name that no HTTP header can have",
        };
        let phrase = format!("`{KEY}: {}` {fault}", text::excerpt(header));
        Some(Note::new(Rule::InvalidHeader, child_pointer(&subschema.pointer, KEY), phrase))
    })
}

/// A `token` of RFC 9110.
fn is_token(name: &str) -> bool {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !name.is_empty() && name.chars().all(is_legal)
}
