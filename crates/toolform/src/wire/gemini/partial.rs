//! Turns Vertex's `partialArgs` back into the JSON text that the model was writing.
//!
//! Values come in the order of that text, so it can be written as they come. A key that is
//! revisited is written twice, for the parser of arguments to judge.

use serde_json::Value;

use super::path::{self, PathStep};
use crate::wire::read::{RawObject, Unreadable};

/// How far one call's text has got.
#[derive(Debug, Default)]
pub(super) struct PartialArguments {
    /// The path of the last value. Each step stands for a container that is still open.
    path: Vec<PathStep>,
    /// Whether the last value is a string with more to come.
    in_string: bool,
}

impl PartialArguments {
    /// The text that one `PartialArg` adds.
    pub(super) fn write(&mut self, piece: &RawObject<'_>) -> Result<String, Unreadable> {
        let path = path::parse(piece.require("jsonPath")?)
            .filter(|path| matches!(path.first(), Some(PathStep::Key(_))))
            .ok_or_else(|| Unreadable::new("`jsonPath` names no argument"))?;
        let continues = self.in_string && path == self.path;
        // It stays as it was escaped, so the halves of a split surrogate pair meet again.
        let string = piece.raw("stringValue").map(unquoted).transpose()?;
        let scalar = piece.raw("numberValue").or(piece.raw("boolValue"));
        let mut text = String::new();

        if string.is_some() || (continues && scalar.is_none()) {
            if !continues {
                self.move_to(path, &mut text)?;
                text.push('"');
            }
            text.push_str(string.unwrap_or_default());
            self.in_string = true;
            if !piece.flag("willContinue") {
                self.in_string = false;
                text.push('"');
            }
        } else if scalar.is_some() || is_null(piece) {
            self.move_to(path, &mut text)?;
            text.push_str(scalar.unwrap_or("null"));
        }
        Ok(text)
    }

    /// The text that closes the open containers, or `None` if more of a string was promised.
    pub(super) fn finish(mut self) -> Option<String> {
        let mut text = String::new();
        self.close_down_to(0, &mut text);
        (!self.in_string).then_some(text)
    }

    /// Writes all that stands between the last value and one at `path`.
    fn move_to(&mut self, path: Vec<PathStep>, text: &mut String) -> Result<(), Unreadable> {
        if self.in_string {
            return Err(Unreadable::new("a string in `partialArgs` was left unfinished"));
        }
        let out_of_order = || Unreadable::new("`partialArgs` are out of order");
        let shared = self.path.iter().zip(&path).take_while(|(old, new)| old == new).count();
        // The level whose container gets a new member: where the paths part, or their last step.
        let fork = shared.min(path.len() - 1);
        for (level, step) in path.iter().enumerate().skip(fork) {
            let sibling = if level == fork { self.path.get(level) } else { None };
            let opening = match (sibling, step) {
                (None, _) if level == fork && level > 0 => return Err(out_of_order()),
                (None, PathStep::Key(_)) => '{',
                (None, PathStep::Index(0)) => '[',
                (Some(PathStep::Key(_)), PathStep::Key(_)) => ',',
                (Some(PathStep::Index(old)), PathStep::Index(new))
                    if new.checked_sub(1) == Some(*old) =>
                {
                    ','
                }
                _ => return Err(out_of_order()),
            };
            if level == fork {
                self.close_down_to(fork + 1, text);
            }
            text.push(opening);
            if let PathStep::Key(key) = step {
                text.push_str(&Value::from(key.as_str()).to_string());
                text.push(':');
            }
        }
        self.path = path;
        Ok(())
    }

    fn close_down_to(&mut self, depth: usize, text: &mut String) {
        let closed = self.path.drain(depth.min(self.path.len())..).rev();
        text.extend(closed.map(|step| match step {
            PathStep::Key(_) => '}',
            PathStep::Index(_) => ']',
        }));
    }
}

fn unquoted(string: &str) -> Result<&str, Unreadable> {
    let inner = string.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.ok_or_else(|| Unreadable::new("`stringValue` is not a string"))
}

/// Protobuf's JSON writes a null as `"nullValue": null`. An SDK's dump writes every unset field so.
fn is_null(piece: &RawObject<'_>) -> bool {
    piece.has("nullValue") || (piece.has_null("nullValue") && !piece.has_null("stringValue"))
}
