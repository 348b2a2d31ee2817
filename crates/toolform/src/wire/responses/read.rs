//! Reads responses and their events.

use serde_json::Value;

use super::items;
use crate::json;
use crate::util::{SpareMap, digest};
use crate::wire::StopReasons;
use crate::wire::read::{
    EventReader, Failure, RawObject, Reservation, SplitPairs, StopReason, TurnBuilder, Unreadable,
    provider_error,
};
use crate::wire::{Fault, ResponseError};

/// One response's output items so far, and the ways in which events point at them.
#[derive(Debug, Default)]
pub(crate) struct ResponsesReader {
    items: Vec<OutputItem>,
    /// How many of them are in the two tables, which a body never needs.
    listed: usize,
    by_index: SpareMap<u64, usize>,
    by_id: SpareMap<u64, usize>,
    refusal: Option<String>,
    thoughts: SplitPairs,
    /// Whether the last message only says what the model is about to do.
    ends_in_commentary: bool,
    has_unfinished_message: bool,
    /// A digest of the response's id, once its last event has come.
    ended: Option<u64>,
}

/// An output item that has begun.
#[derive(Debug)]
struct OutputItem {
    address: ItemAddress,
    place: ItemSlot,
    is_done: bool,
}

#[derive(Clone, Copy, Debug)]
enum ItemSlot {
    Call(usize),
    Block(Reservation),
}

/// How an event points at an item.
#[derive(Clone, Copy, Debug)]
struct ItemAddress {
    index: Option<u64>,
    /// A digest.
    id: Option<u64>,
    is_call: bool,
}

impl ItemAddress {
    fn of_item(index: Option<u64>, item: &RawObject<'_>) -> Self {
        Self {
            index,
            id: item.first_label(&["id", "call_id"]).map(digest),
            is_call: items::waits_for_client(item),
        }
    }
}

impl EventReader for ResponsesReader {
    fn read(&mut self, event: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Failure> {
        let kind = event.label("type");
        match kind.strip_prefix("response.") {
            None if event.has("output") || event.label("object") == "response" => {
                self.read_response(event, "", turn)
            }
            Some(status @ ("completed" | "incomplete" | "failed" | "cancelled")) => {
                self.read_enclosed(&event.or_empty("response")?, status, turn)
            }
            // The Realtime API's last event.
            Some("done") => self.read_enclosed(&event.require("response")?, "", turn),
            Some("created") => {
                *self = Self::default();
                Ok(turn.begin_response(&event.or_empty("response")?)?)
            }
            Some(kind) => Ok(self.read_item_event(kind, event, turn)?),
            None => Ok(()),
        }
    }
}

impl ResponsesReader {
    fn read_item_event(
        &mut self,
        kind: &str,
        event: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        let index = event.get("output_index")?;
        let mut open_place = |is_call| {
            let address =
                ItemAddress { index, id: event.first_label(&["item_id"]).map(digest), is_call };
            let found = self.find(&address);
            let position = found.unwrap_or_else(|| self.begin(address, &event.emptied(), turn));
            Some(&self.items[position]).filter(|item| !item.is_done).map(|item| item.place)
        };
        match kind {
            "output_text.delta" => {
                if let Some(ItemSlot::Block(slot)) = open_place(false) {
                    let text = turn.fragment(event, "delta")?;
                    turn.push_text_in(slot, text);
                }
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                turn.show_reasoning(self.thoughts.join(event, "delta").ok());
            }
            "refusal.delta" => *self.refusal.get_or_insert_default() += event.label("delta"),
            "refusal.done" => self.refusal = Some(event.label("refusal").to_owned()),
            "function_call_arguments.delta" => match open_place(true) {
                Some(ItemSlot::Call(call)) => turn.append(call, event.json_fragment("delta")?),
                _ => turn.orphan_fragment(event.json_fragment("delta")?),
            },
            "function_call_arguments.done" if !event.json_text("arguments")?.is_empty() => {
                if let Some(ItemSlot::Call(call)) = open_place(true) {
                    turn.restate(call, event.json_text("arguments")?);
                }
            }
            "output_item.added" => {
                let item = event.require("item")?;
                let position = self.begin(ItemAddress::of_item(index, &item), &item, turn);
                if let ItemSlot::Call(call) = self.items[position].place {
                    keep_details(call, &item, turn);
                }
            }
            "output_item.done" => {
                let item = event.require("item")?;
                let address = ItemAddress::of_item(index, &item);
                let is_this = |item: &OutputItem| !item.is_done || item.address.id == address.id;
                let found = self.find(&address).filter(|&at| is_this(&self.items[at]));
                let position = found.unwrap_or_else(|| self.begin(address, &item, turn));
                self.end(position, &item, turn)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads the response inside an event, which may hold an error of its own.
    fn read_enclosed(
        &mut self,
        response: &RawObject<'_>,
        announced: &str,
        turn: &mut TurnBuilder,
    ) -> Result<(), Failure> {
        match provider_error(response) {
            Some(error) => Err(error.into()),
            None => self.read_response(response, announced, turn),
        }
    }

    /// Reads a body, or a stream's last event, which repeats every item and `announced` a status.
    fn read_response(
        &mut self,
        response: &RawObject<'_>,
        announced: &str,
        turn: &mut TurnBuilder,
    ) -> Result<(), Failure> {
        let reason = stop_reason(response, announced, &turn.stop_reasons)?;
        let id = response.label("id");
        if self.ended.replace(digest(id)).is_some_and(|ended| ended != digest(id) || id.is_empty())
        {
            return Err(ResponseError::SeveralResponses.into());
        }
        turn.note_response_id(response);
        turn.note_usage(&response.details("usage"));
        let was_streamed = !self.items.is_empty();
        let mut indexes = 0..;
        turn.read_entries(response, "output", |item, turn| {
            let address = ItemAddress::of_item(indexes.next(), item);
            let found = was_streamed.then(|| self.find(&address)).flatten();
            let position = found.unwrap_or_else(|| self.begin(address, item, turn));
            self.end(position, item, turn)
        })?;

        let waits = self.items.iter().any(|item| matches!(item.place, ItemSlot::Call(_)));
        turn.stop(match self.refusal.take() {
            Some(words) => StopReason::Refused(words),
            None if self.has_unfinished_message => reason.worse(StopReason::OutOfTokens),
            None if reason.is_good() && self.ends_in_commentary && !waits => StopReason::Paused,
            None => reason,
        });
        Ok(())
    }

    /// Neither half of an address is enough: some gateways change an item's id from one event to
    /// the next, and some give every item one id or one index.
    fn find(&mut self, address: &ItemAddress) -> Option<usize> {
        for (position, item) in self.items.iter().enumerate().skip(self.listed) {
            self.by_index.extend(item.address.index.map(|index| (index, position)));
            self.by_id.extend(item.address.id.map(|id| (id, position)));
        }
        self.listed = self.items.len();
        let by_index = address.index.and_then(|index| self.by_index.get(&index));
        [by_index, address.id.and_then(|id| self.by_id.get(&id))]
            .into_iter()
            .flatten()
            .copied()
            .filter(|&at| matches!(self.items[at].place, ItemSlot::Call(_)) == address.is_call)
            .min_by_key(|&at| (self.items[at].address.id != address.id, self.items[at].is_done))
    }

    fn begin(
        &mut self,
        address: ItemAddress,
        item: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> usize {
        let place = if address.is_call {
            let (id, name) = items::id_and_name(item);
            ItemSlot::Call(turn.start_call(id, name, ""))
        } else {
            let is_tool = !matches!(item.label("type"), "message" | "reasoning" | "");
            if is_tool || item.label("phase") == "final_answer" {
                turn.end_preamble();
            }
            ItemSlot::Block(turn.reserve())
        };
        self.items.push(OutputItem { address, place, is_done: false });
        self.items.len() - 1
    }

    fn end(
        &mut self,
        position: usize,
        item: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        let OutputItem { place, is_done, .. } = self.items[position];
        self.items[position].is_done = true;
        let is_message = item.label("type") == "message";
        self.has_unfinished_message |=
            is_message && !matches!(item.reason("status"), "completed" | "");
        match place {
            ItemSlot::Call(call) => end_call(call, item, is_done, turn),
            _ if is_done => Ok(()),
            ItemSlot::Block(slot) if is_message => self.end_message(slot, item, turn),
            ItemSlot::Block(slot) => {
                if let Some(call) = items::answered_call(item) {
                    turn.note_result(call);
                }
                turn.fill(slot, item.fields_except(&["created_by"]));
                Ok(())
            }
        }
    }

    fn end_message(
        &mut self,
        slot: Reservation,
        item: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        let mut text = String::new();
        let mut content = Vec::<Value>::new();
        for part in item.or_empty::<&[RawObject<'_>]>("content")? {
            match part.label("type") {
                "output_text" => text += part.prose("text")?,
                "refusal" => self.refusal = Some(part.label("refusal").to_owned()),
                _ => {}
            }
            content.push(part.fields_except(&["parsed"]).into());
        }
        if let Some(unsaid) = text.strip_prefix(turn.text_in(slot)) {
            turn.push_text_in(slot, unsaid);
        }
        self.ends_in_commentary = item.label("phase") == "commentary";
        if self.ends_in_commentary {
            turn.end_preamble();
        }
        if !content.is_empty() {
            let mut message = item.fields_except(&["content"]);
            message.insert("content".to_owned(), content.into());
            turn.fill(slot, message);
        }
        Ok(())
    }
}

/// Reads a call's finished item. One that `is_repeated` may be the first to hold the arguments, or
/// to tell of a failure.
fn end_call(
    call: usize,
    item: &RawObject<'_>,
    is_repeated: bool,
    turn: &mut TurnBuilder,
) -> Result<(), Unreadable> {
    let is_blank = |text: &str| matches!(text, "" | "{}");
    let is_news = !is_repeated || turn.call(call).is_none_or(|call| is_blank(&call.raw.arguments));
    if is_news {
        let (id, name) = items::id_and_name(item);
        turn.identify(call, id, name);
        keep_details(call, item, turn);
    }
    let arguments = if items::is_function_call(item) {
        item.refuse_stray_arguments(item.raw("arguments"))?;
        item.json_text("arguments")?
    } else {
        "{}"
    };
    let earlier = turn.call(call).map_or("", |call| &call.raw.arguments);
    if is_news {
        turn.restate(call, arguments);
    } else if !is_blank(arguments) && !is_same_json(earlier, arguments) {
        turn.fail_call(call, Fault::Broken("it came twice, with other arguments".to_owned()));
    }
    match item.reason("status") {
        "completed" => turn.complete(call),
        "" => turn.close(call),
        // A call that a server's program makes has this status while the program waits for it.
        "in_progress" => {}
        "incomplete" => turn.fail_call(call, Fault::CutOff),
        status => turn.fail_call(call, Fault::Interrupted(status.to_owned())),
    }
    Ok(())
}

fn is_same_json(one: &str, other: &str) -> bool {
    let parsed = |text| json::parse_document(text).ok();
    one == other || parsed(one).is_some_and(|value| Some(value) == parsed(other))
}

fn keep_details(call: usize, item: &RawObject<'_>, turn: &mut TurnBuilder) {
    if items::is_function_call(item) {
        turn.attach(call, item, |key| is_attached(item, key));
    } else {
        turn.set_foreign(call, item.fields_except(&["created_by"]));
    }
}

/// What a response's status means. Where the event's type `announced` one too, the worse holds.
fn stop_reason(
    response: &RawObject<'_>,
    announced: &str,
    own: &StopReasons,
) -> Result<StopReason, ResponseError> {
    let reason = response.details("incomplete_details").reason("reason").to_owned()
        + response.details("status_details").reason("reason");
    let meaning = |status: &str| match (status, reason.as_str()) {
        ("failed", _) => Err(ResponseError::provider("the response failed", None)),
        ("completed" | "incomplete" | "", word) | (word, "")
            if let Some(listed) = own.get(word) =>
        {
            Ok(listed)
        }
        (_, "content_filter") => Ok(StopReason::Refused(reason.clone())),
        ("completed" | "", "") => Ok(StopReason::Finished),
        ("completed" | "incomplete" | "", "max_output_tokens") => Ok(StopReason::OutOfTokens),
        ("completed" | "incomplete" | "", other) if !other.is_empty() => {
            Ok(StopReason::Interrupted(other.to_owned()))
        }
        ("queued" | "in_progress", _) => Err(ResponseError::Pending { status: status.to_owned() }),
        _ => Ok(StopReason::Interrupted(status.to_owned())),
    };
    Ok(meaning(announced)?.worse(meaning(response.reason("status"))?))
}

/// Whether a call's member goes back with it. The item's own id ties it to the reasoning before it.
/// Once answered, it has no other status than `completed`.
#[inline]
fn is_attached(item: &RawObject<'_>, key: &str) -> bool {
    match key {
        "type" | "call_id" | "name" | "arguments" | "parsed_arguments" | "created_by" => false,
        "status" => item.label("status") == "completed",
        _ => true,
    }
}
