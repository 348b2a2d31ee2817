//! Reads responses and their events.

use std::collections::HashMap;

use serde_json::Value;

use crate::wire::assistant::Fields;
use crate::wire::read::{Failure, Ledger, Object, Reader, Reservation, Unreadable, provider_error};
use crate::wire::{Fault, ResponseError, Stop};

/// The output items so far, and the ways in which events point at them.
#[derive(Debug, Default)]
pub(crate) struct ResponsesReader {
    items: Vec<Item>,
    by_index: HashMap<u64, usize>,
    by_id: HashMap<String, usize>,
    refusal: Option<String>,
}

/// An output item that has begun.
#[derive(Debug)]
struct Item {
    id: String,
    place: Place,
    is_done: bool,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Call(usize),
    Block(Reservation),
}

/// How an event points at an item.
struct Address {
    index: Option<u64>,
    id: String,
    is_call: bool,
}

impl Address {
    fn of_item(index: Option<u64>, item: &Object<'_>) -> Self {
        Self {
            index,
            id: item.first_label(&["id", "call_id"]).unwrap_or_default(),
            is_call: item.label("type") == "function_call",
        }
    }
}

impl Reader for ResponsesReader {
    fn read(&mut self, event: &Object<'_>, ledger: &mut Ledger) -> Result<(), Failure> {
        let kind = event.label("type");
        match kind.strip_prefix("response.") {
            None if event.has("output") || event.label("object") == "response" => {
                self.read_response(event, &event.label("status"), ledger)
            }
            Some(status @ ("completed" | "incomplete" | "failed")) => {
                self.read_response(&event.or_empty("response")?, status, ledger)
            }
            Some(kind) => Ok(self.read_item_event(kind, event, ledger)?),
            None => Ok(()),
        }
    }
}

impl ResponsesReader {
    fn read_item_event(
        &mut self,
        kind: &str,
        event: &Object<'_>,
        ledger: &mut Ledger,
    ) -> Result<(), Unreadable> {
        let index = event.get("output_index")?;
        let mut open_place = |is_call| {
            let address = Address { index, id: event.label("item_id"), is_call };
            let found = self.find(&address);
            let position = found.unwrap_or_else(|| self.begin(address, &Object::default(), ledger));
            Some(&self.items[position]).filter(|item| !item.is_done).map(|item| item.place)
        };
        match kind {
            "output_text.delta" => {
                if let Some(Place::Block(slot)) = open_place(false) {
                    ledger.say_in(slot, &event.prose("delta")?);
                }
            }
            "function_call_arguments.delta" => match open_place(true) {
                Some(Place::Call(call)) => ledger.append(call, &event.require::<String>("delta")?),
                _ => ledger.stray(&event.require::<String>("delta")?),
            },
            "function_call_arguments.done" if !event.json_text("arguments")?.is_empty() => {
                if let Some(Place::Call(call)) = open_place(true) {
                    ledger.restate(call, &event.json_text("arguments")?);
                }
            }
            "output_item.added" => {
                let item = event.require("item")?;
                self.begin(Address::of_item(index, &item), &item, ledger);
            }
            "output_item.done" => {
                let item = event.require("item")?;
                let address = Address::of_item(index, &item);
                let is_this = |item: &Item| !item.is_done || item.id == address.id;
                let found = self.find(&address).filter(|&at| is_this(&self.items[at]));
                let position = found.unwrap_or_else(|| self.begin(address, &item, ledger));
                self.end(position, &item, ledger)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads a body, or a stream's last event, which repeats every item.
    fn read_response(
        &mut self,
        response: &Object<'_>,
        status: &str,
        ledger: &mut Ledger,
    ) -> Result<(), Failure> {
        if let Some(error) = provider_error(response) {
            return Err(error.into());
        }
        if status == "failed" {
            let message = "the response failed".to_owned();
            return Err(ResponseError::Provider { message, code: None }.into());
        }
        let was_streamed = !self.items.is_empty();
        let mut indexes = 0..;
        ledger.read_entries(response, "output", |item, ledger| {
            let address = Address::of_item(indexes.next(), item);
            let found = was_streamed.then(|| self.find(&address)).flatten();
            let position = found.unwrap_or_else(|| self.begin(address, item, ledger));
            self.end(position, item, ledger)
        })?;

        let reason = response.or_empty::<Object<'_>>("incomplete_details")?.label("reason");
        ledger.stop(match (self.refusal.take(), status) {
            (Some(words), _) => Stop::Refused(words),
            (None, "completed" | "") if reason.is_empty() => Stop::Finished,
            _ if reason == "content_filter" => Stop::Refused(reason),
            _ => Stop::CutOff,
        });
        Ok(())
    }

    /// Neither half of an address is enough: some gateways change an item's id from one event to
    /// the next, and some give every item one id or one index.
    fn find(&self, address: &Address) -> Option<usize> {
        let by_index = address.index.and_then(|index| self.by_index.get(&index));
        [by_index, self.by_id.get(&address.id)]
            .into_iter()
            .flatten()
            .copied()
            .filter(|&at| matches!(self.items[at].place, Place::Call(_)) == address.is_call)
            .min_by_key(|&at| (self.items[at].id != address.id, self.items[at].is_done))
    }

    fn begin(&mut self, address: Address, item: &Object<'_>, ledger: &mut Ledger) -> usize {
        let place = if address.is_call {
            let call = ledger.start_call(&item.label("call_id"), &item.label("name"), "");
            ledger.attach(call, call_fields(item));
            Place::Call(call)
        } else {
            let is_tool = !matches!(item.label("type").as_str(), "message" | "reasoning" | "");
            if is_tool || item.label("phase") == "final_answer" {
                ledger.end_preamble();
            }
            Place::Block(ledger.reserve())
        };
        let position = self.items.len();
        self.items.push(Item { id: address.id.clone(), place, is_done: false });
        self.by_index.extend(address.index.map(|index| (index, position)));
        if !address.id.is_empty() {
            self.by_id.insert(address.id, position);
        }
        position
    }

    fn end(
        &mut self,
        position: usize,
        item: &Object<'_>,
        ledger: &mut Ledger,
    ) -> Result<(), Unreadable> {
        let Item { place, is_done, .. } = self.items[position];
        self.items[position].is_done = true;
        let is_blank = |call| ledger.call(call).is_some_and(|call| call.raw.arguments.is_empty());
        match place {
            // The last event may be the first to hold the arguments.
            Place::Call(call) if is_blank(call) => end_call(call, item, ledger),
            _ if is_done => Ok(()),
            Place::Call(call) => end_call(call, item, ledger),
            Place::Block(slot) if item.label("type") == "message" => {
                self.end_message(slot, item, ledger)
            }
            Place::Block(slot) => {
                ledger.fill(slot, item.fields_except(&["created_by"]));
                Ok(())
            }
        }
    }

    fn end_message(
        &mut self,
        slot: Reservation,
        item: &Object<'_>,
        ledger: &mut Ledger,
    ) -> Result<(), Unreadable> {
        let mut text = String::new();
        let mut content = Vec::<Value>::new();
        for part in item.or_empty::<Vec<Object<'_>>>("content")? {
            match part.label("type").as_str() {
                "output_text" => text += &part.prose("text")?,
                "refusal" => self.refusal = Some(part.label("refusal")),
                _ => {}
            }
            content.push(part.fields_except(&["parsed"]).into());
        }
        if let Some(unsaid) = text.strip_prefix(ledger.said_in(slot)) {
            ledger.say_in(slot, unsaid);
        }
        if item.label("phase") == "commentary" {
            ledger.end_preamble();
        }
        if !content.is_empty() {
            let mut message = item.fields_except(&["content"]);
            message.insert("content".to_owned(), content.into());
            ledger.fill(slot, message);
        }
        Ok(())
    }
}

fn end_call(call: usize, item: &Object<'_>, ledger: &mut Ledger) -> Result<(), Unreadable> {
    ledger.identify(call, &item.label("call_id"), &item.label("name"));
    ledger.attach(call, call_fields(item));
    let arguments = item.json_text("arguments")?;
    if !arguments.is_empty() {
        ledger.restate(call, &arguments);
    }
    match item.label("status").as_str() {
        "completed" => ledger.complete(call),
        "incomplete" => ledger.condemn(call, Fault::CutOff),
        "in_progress" => {}
        _ => ledger.close(call),
    }
    Ok(())
}

/// The item's own id ties it to the reasoning before it. Once answered, it has no other status
/// than `completed`.
fn call_fields(item: &Object<'_>) -> Fields {
    item.fields(|key| match key {
        "type" | "call_id" | "name" | "arguments" | "parsed_arguments" | "created_by" => false,
        "status" => item.label(key) == "completed",
        _ => true,
    })
}
