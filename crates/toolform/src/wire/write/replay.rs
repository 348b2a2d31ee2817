//! A turn, made legal for the API that it is about to be sent to.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Answered, ToolResult};
use crate::wire::ident::CallIds;
use crate::wire::{Assistant, Attached, Fault, Fields, RawCall, Server, Stop, TurnPart, foreign};

/// A turn on its way to an API.
#[derive(Debug)]
pub(crate) struct Replay<'a> {
    pub(crate) items: Vec<ReplayItem<'a>>,
    /// Where it goes.
    pub(crate) server: &'a Server,
    stop: &'a Stop,
    is_to_issuer: bool,
}

/// A piece of the turn, in its order.
#[derive(Debug)]
pub(crate) enum ReplayItem<'a> {
    /// Visible text, never blank.
    Text(&'a str),
    /// Something of the destination's own.
    Native(&'a Fields),
    Call(ReplayedCall<'a>),
}

/// A call with an id and a name that the destination takes, and its result.
#[derive(Debug)]
pub(crate) struct ReplayedCall<'a> {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) result: ToolResult<'a>,
    raw: &'a RawCall,
    encoded: Option<&'a Value>,
    /// Only there if the call goes back to its issuer.
    attached: Option<&'a Attached>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(
        server: &'a Server,
        assistant: &'a Assistant,
        answers: &[Answered<'a>],
    ) -> Self {
        let mut ids = CallIds::default();
        let mut calls = assistant.calls.iter().enumerate().map(|(index, raw)| {
            let id = id_for(server, assistant, raw, &mut ids);
            ReplayedCall::new(server, raw, id, answers.get(index))
        });
        let is_to_issuer = server.issued(assistant) && has_its_parts(assistant);
        let mut items: Vec<_> = if is_to_issuer {
            let item = |part: &'a TurnPart| match part {
                TurnPart::Text(text) => Some(ReplayItem::Text(text)),
                TurnPart::Native(fields) => Some(ReplayItem::Native(fields)),
                TurnPart::Call(attached) => calls.next().map(|call| {
                    ReplayItem::Call(ReplayedCall { attached: Some(attached), ..call })
                }),
            };
            assistant.parts.iter().filter_map(item).collect()
        } else {
            [ReplayItem::Text(&assistant.text)]
                .into_iter()
                .chain(calls.map(ReplayItem::Call))
                .collect()
        };
        items.retain(|item| !matches!(item, ReplayItem::Text(text) if text.trim().is_empty()));
        Self { items, server, stop: &assistant.stop, is_to_issuer }
    }

    /// A turn of text alone.
    pub(super) fn of_text(server: &'a Server, text: &'a str) -> Self {
        Self {
            items: vec![ReplayItem::Text(text)],
            server,
            stop: &Stop::Finished,
            is_to_issuer: false,
        }
    }

    /// Whether the server ended the turn by its own choice, and nothing in it was cut.
    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.stop, Stop::Finished | Stop::Paused)
    }

    /// The calls that get a result. A paused turn goes back to its issuer with nothing after it.
    pub(crate) fn results(&self) -> impl Iterator<Item = &ReplayedCall<'a>> {
        let is_resumed = self.is_to_issuer && *self.stop == Stop::Paused;
        self.calls().take(if is_resumed { 0 } else { usize::MAX })
    }

    /// The calls, in order.
    pub(crate) fn calls(&self) -> impl Iterator<Item = &ReplayedCall<'a>> {
        self.items.iter().filter_map(|item| match item {
            ReplayItem::Call(call) => Some(call),
            _ => None,
        })
    }

    /// The destination's own blocks, in order.
    pub(crate) fn natives(&self) -> impl Iterator<Item = &'a Fields> {
        self.items.iter().filter_map(|item| match item {
            ReplayItem::Native(fields) => Some(*fields),
            _ => None,
        })
    }

    /// The position of the last of the destination's own blocks that is `wanted`.
    pub(crate) fn last_native(&self, wanted: impl Fn(&Fields) -> bool) -> Option<usize> {
        self.items
            .iter()
            .rposition(|item| matches!(item, ReplayItem::Native(block) if wanted(block)))
    }

    /// Drops those of the destination's own blocks that `is_unwanted` picks by position and content.
    pub(crate) fn drop_natives(&mut self, is_unwanted: impl Fn(usize, &Fields) -> bool) {
        let mut next = 0;
        self.items.retain(|item| {
            let position = next;
            next += 1;
            !matches!(item, ReplayItem::Native(block) if is_unwanted(position, block))
        });
    }

    /// Drops the thoughts that led to nothing: a turn may not end with one.
    pub(crate) fn drop_last_thoughts(&mut self, is_thought: impl Fn(&Fields) -> bool) {
        let is_spare = |item: &mut ReplayItem<'_>| matches!(item, ReplayItem::Native(block) if is_thought(block));
        while self.items.pop_if(is_spare).is_some() {}
    }

    /// Drops each use of a server's tool that was cut off from its result. In a whole turn the
    /// server will yet run those from the position `pending` on, and wants them back.
    pub(crate) fn drop_unanswered_server_calls(
        &mut self,
        pending: usize,
        call_id: impl Fn(&Fields) -> Option<&Value>,
        answered_id: impl Fn(&Fields) -> Option<&Value>,
    ) {
        let pending = if self.is_whole() { pending } else { usize::MAX };
        let answered: HashSet<_> = self.natives().filter_map(answered_id).collect();
        self.drop_natives(|position, block| {
            position < pending && call_id(block).is_some_and(|id| !answered.contains(id))
        });
    }
}

/// The call's own id where that is safe, and otherwise one that no other turn has.
fn id_for(server: &Server, assistant: &Assistant, raw: &RawCall, ids: &mut CallIds) -> String {
    if server.keeps_id(assistant, raw) && ids.claim(&raw.id) {
        return raw.id.clone();
    }
    let response_id = assistant.response_id.as_deref().unwrap_or_default();
    let salt = String::from(assistant.salt.clone());
    ids.make_up(&[&salt, response_id, &raw.id, &raw.name, &raw.arguments])
}

/// Whether the parts still describe the turn, which may come from a file that someone edited.
fn has_its_parts(assistant: &Assistant) -> bool {
    let places = assistant.parts.iter().filter(|part| matches!(part, TurnPart::Call(_)));
    !assistant.parts.is_empty() && places.count() == assistant.calls.len()
}

impl<'a> ReplayedCall<'a> {
    fn new(server: &Server, raw: &'a RawCall, id: String, answer: Option<&Answered<'a>>) -> Self {
        // A call with no result would fail the whole request.
        let unanswered = Answered { name: None, arguments: None, content: &[], is_error: true };
        let Answered { name, arguments, content, is_error } = answer.copied().unwrap_or(unanswered);
        Self {
            id,
            name: name.map_or_else(|| server.wire.legal_name(&raw.name), str::to_owned),
            result: ToolResult { content, is_error, may_hold_pictures: server.takes_pictures },
            raw,
            encoded: arguments,
            attached: None,
        }
    }

    /// The arguments, or an empty object if they are not one: they would fail every later request.
    pub(crate) fn arguments(&self) -> Value {
        if let Some(item) =
            self.raw.foreign.as_deref().filter(|item| !foreign::is_function_call(item))
        {
            return foreign::as_arguments(item);
        }
        let arguments = self.encoded.cloned().or_else(|| self.raw.object());
        arguments.filter(Value::is_object).unwrap_or_else(|| json!({}))
    }

    /// The same as text, in the model's own spelling where that is safe.
    pub(crate) fn arguments_text(&self) -> String {
        if self.encoded.is_none() && self.raw.foreign.is_none() && self.raw.is_object() {
            self.raw.arguments.to_string()
        } else {
            self.arguments().to_string()
        }
    }

    /// The item as it came, if it is no function's call and goes back to its issuer.
    pub(crate) fn foreign_item(&self) -> Option<&'a Fields> {
        self.attached?;
        self.raw.foreign.as_deref().filter(|item| !foreign::is_function_call(item))
    }

    /// Whether the call came whole, in a turn that lets it run.
    pub(crate) fn is_sound(&self) -> bool {
        self.raw.fault.is_none()
    }

    /// Whether the destination itself gave the call its id.
    pub(crate) fn has_issued_id(&self) -> bool {
        self.attached.is_some_and(|attached| !attached.made_up_id)
    }

    /// Whether the call goes back to its issuer with all that the issuer attached to it.
    pub(crate) fn is_as_issued(&self) -> bool {
        self.attached.is_some() && !matches!(self.raw.fault, Some(Fault::Broken(_)))
    }

    /// One of the fields that the destination attached to the call.
    pub(crate) fn attached(&self, key: &str) -> Option<&'a Value> {
        self.attached?.fields.get(key)
    }

    /// `object`, and all the fields that the destination attached to the call.
    pub(crate) fn with_attached(&self, mut object: Value) -> Value {
        for (key, value) in self.attached.iter().flat_map(|attached| &attached.fields) {
            object[key] = value.clone();
        }
        object
    }

    /// `result`, and an attached field that a result must repeat.
    pub(crate) fn echoing(&self, key: &str, mut result: Value) -> Value {
        if let Some(value) = self.attached(key) {
            result[key] = value.clone();
        }
        result
    }
}
