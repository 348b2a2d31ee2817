//! One step of an interaction, from its start through its deltas to its end.

use super::content::{extend_file, extend_text, is_plain_text};
use crate::wire::Fields;
use crate::wire::read::{
    RawObject, Reservation, SplitPairs, TurnBuilder, Unreadable, extend_list, merge,
};

/// The calls that only the server runs. Any other waits for the client until its result comes.
const SERVER_CALLS: [&str; 8] = [
    "code_execution_call",
    "file_search_call",
    "google_maps_call",
    "google_search_call",
    "mcp_server_tool_call",
    "processing_call",
    "retrieval_call",
    "url_context_call",
];

/// A step that has begun.
#[derive(Debug)]
pub(super) enum Step {
    /// A function's call. `arguments` is what it began with, which stands if no fragment comes.
    Call { index: usize, arguments: String },
    /// Any other call that waits for the client.
    Foreign(usize),
    /// Text and media for the user.
    Output { slot: Reservation, fields: Fields },
    /// A thought, or a call or result of one of the server's tools.
    Other { slot: Reservation, fields: Fields },
    /// Part of the request, which an interaction that is fetched again lists too.
    Input,
}

impl Step {
    pub(super) fn begin(step: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<Self, Unreadable> {
        let kind: &str = step.require("type")?;
        turn.resume();
        Ok(match kind {
            "function_call" => {
                let arguments = step.arguments("arguments")?.to_owned();
                let index = turn.start_call(step.label("id"), step.label("name"), "");
                turn.attach(index, step, |key| {
                    !matches!(key, "type" | "id" | "name" | "arguments")
                });
                Self::Call { index, arguments }
            }
            "model_output" => {
                let slot = turn.reserve();
                for part in step.or_empty::<&[RawObject<'_>]>("content")? {
                    if part.label("type") == "text" {
                        turn.push_text_in(slot, part.prose("text")?);
                    }
                }
                Self::Output { slot, fields: step.to_fields() }
            }
            "user_input" | "system_input" => {
                // What the model did before it belongs to an earlier turn.
                turn.withdraw_all();
                turn.end_preamble();
                Self::Input
            }
            "function_result" if turn.call(0).is_none() => Self::Input,
            _ if kind.ends_with("_call") && !SERVER_CALLS.contains(&kind) => {
                let name = step.first_label(&["name"]).unwrap_or(kind);
                let index = turn.start_call(step.label("id"), name, "");
                turn.set_foreign(index, step.to_fields());
                Self::Foreign(index)
            }
            _ => {
                if let Some(call) = step.first_label(&["call_id"]) {
                    turn.note_result(call);
                }
                if kind != "thought" {
                    turn.end_preamble();
                }
                Self::Other { slot: turn.reserve(), fields: step.to_fields() }
            }
        })
    }

    /// Its index among the turn's calls, if it is a function's call.
    pub(super) fn call(&self) -> Option<usize> {
        match self {
            Self::Call { index, .. } => Some(*index),
            _ => None,
        }
    }

    pub(super) fn extend(
        &mut self,
        delta: &RawObject<'_>,
        thoughts: &mut SplitPairs,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        match (self, delta.label("type")) {
            (Self::Call { index, .. }, "arguments_delta") => turn.append(*index, fragment(delta)?),
            (Self::Call { index, .. }, "thought_signature") => {
                turn.attach(*index, delta, |key| key == "signature");
            }
            (Self::Call { .. }, _) => {
                return Err(Unreadable::new("a call's delta is no `arguments_delta`"));
            }
            (_, "arguments_delta") => turn.orphan_fragment(fragment(delta)?),
            (Self::Output { slot, fields }, "text") => {
                let text = turn.fragment(delta, "text")?;
                turn.push_text_in(*slot, text);
                extend_text(fields, "content", "text", text.into());
            }
            (Self::Output { fields, .. }, "text_annotation_delta") => {
                if let Some(annotations) = delta.value("annotations")? {
                    extend_text(fields, "content", "annotations", annotations);
                }
            }
            (Self::Output { fields, .. }, kind @ ("image" | "audio" | "video" | "document")) => {
                extend_file(fields, kind, delta.to_fields());
            }
            (Self::Other { fields, .. }, "thought_summary") => {
                let part = delta.details("content");
                if part.label("type") == "text" {
                    let text = thoughts.join(&part, "text")?;
                    turn.show_reasoning(Some(text));
                    extend_text(fields, "summary", "text", text.into());
                } else {
                    extend_list(fields, "summary", Vec::from_iter(delta.value("content")?));
                }
            }
            (Self::Other { fields, .. }, "thought_signature") => {
                merge(fields, delta.fields(|key| key == "signature"), &["signature"]);
            }
            (Self::Other { .. }, "text") => Self::read_stray(delta, turn)?,
            // The delta of a server's tool has its step's type, and the members that the start lacked.
            (Self::Other { fields, .. }, kind)
                if fields.get("type").is_some_and(|own| own == kind) =>
            {
                merge(fields, delta.to_fields(), &[]);
            }
            (Self::Foreign(index), _) => {
                turn.extend_foreign(*index, delta.fields_except(&["type"]), &[]);
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads a delta of a step whose start was lost.
    pub(super) fn read_stray(
        delta: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        match delta.label("type") {
            "text" => {
                let text = turn.fragment(delta, "text")?;
                turn.push_text(text);
            }
            "arguments_delta" => turn.orphan_fragment(fragment(delta)?),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn end(self, turn: &mut TurnBuilder) {
        match self {
            Self::Call { index, arguments } => turn.close_or(index, arguments),
            Self::Foreign(index) => turn.close_or(index, "{}"),
            Self::Output { fields, .. } if is_plain_text(&fields) => {}
            Self::Output { slot, fields } | Self::Other { slot, fields } => {
                if turn.is_intact(slot) {
                    turn.fill(slot, fields);
                }
            }
            Self::Input => {}
        }
    }
}

/// The JSON text in an `arguments_delta`. It may have none, but not under another key.
fn fragment<'a>(delta: &RawObject<'a>) -> Result<&'a str, Unreadable> {
    if delta.keys().eq(["type"]) { Ok("") } else { delta.json_fragment("arguments") }
}
