//! Sorts the entries of streamed `tool_calls` into calls.
//!
//! OpenAI numbers its calls and names each once. Other servers leave out the number or the id,
//! number every call 0, repeat the id and name, or send all the text so far in each delta.

use serde::de::IgnoredAny;

use crate::util::SpareMap;
use crate::wire::read::{PendingCall, RawObject, TurnBuilder, Unreadable};

/// A function's entry in `tool_calls`. What it lacks is empty.
pub(super) struct CallEntry<'a> {
    pub(super) id: &'a str,
    pub(super) name: &'a str,
    pub(super) arguments: &'a str,
    /// What the entry is read from.
    object: RawObject<'a>,
}

impl<'a> CallEntry<'a> {
    pub(super) fn is_function(entry: &RawObject<'_>) -> bool {
        match entry.label("type") {
            "" => !entry.has("custom"),
            "custom" => false,
            kind => kind == "function" || entry.has("function"),
        }
    }

    pub(super) fn read(entry: &RawObject<'a>) -> Result<Self, Unreadable> {
        let function: RawObject<'_> = entry.or_empty("function")?;
        entry.refuse_stray_arguments(function.raw("arguments"))?;
        Ok(Self { id: entry.label("id"), object: *entry, ..Self::of_function(&function)? })
    }

    /// The older `function_call`: one call, with no id. Some servers send it blank.
    pub(super) fn legacy(message: &RawObject<'a>) -> Result<Option<Self>, Unreadable> {
        let Some(function) = message.get("function_call")? else { return Ok(None) };
        Ok(Some(Self::of_function(&function)?).filter(|entry| !entry.is_blank()))
    }

    fn of_function(function: &RawObject<'a>) -> Result<Self, Unreadable> {
        function.refuse_stray_arguments(function.raw("arguments"))?;
        Ok(Self {
            id: "",
            name: function.or_empty("name")?,
            arguments: function.json_text("arguments")?,
            object: function.emptied(),
        })
    }

    /// Keeps what its server wants back beside the call.
    #[inline]
    pub(super) fn attach_to(&self, call: usize, turn: &mut TurnBuilder) {
        turn.attach(call, &self.object, |key| key == "extra_content");
    }

    fn is_blank(&self) -> bool {
        self.id.is_empty() && self.name.is_empty() && self.arguments.is_empty()
    }
}

/// A call as its server knows it.
#[derive(Debug)]
struct StreamedCall {
    call: usize,
    /// The server's id, even if that is empty or repeated.
    id: String,
    /// Whether the server was caught sending all the text so far in place of a fragment.
    is_cumulative: bool,
}

/// The calls of one stream, and the ways in which entries point at them.
#[derive(Debug, Default)]
pub(super) struct CallDeltas {
    streamed: Vec<StreamedCall>,
    by_number: SpareMap<i64, usize>,
    by_number_and_id: SpareMap<(Option<i64>, String), usize>,
    /// Calls of other types than `function`.
    foreign_by_number: SpareMap<Option<i64>, usize>,
    /// Whether `tool_calls` has held a function.
    has_entries: bool,
}

impl CallDeltas {
    pub(super) fn read(
        &mut self,
        entry: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        let number = entry.get("index")?;
        if !CallEntry::is_function(entry) {
            self.read_foreign(number, entry, turn);
            return Ok(());
        }
        let entry = CallEntry::read(entry)?;
        self.has_entries |= !entry.is_blank();
        self.add(number, entry, turn);
        Ok(())
    }

    /// Reads a delta's `function_call`, unless that only mirrors `tool_calls`.
    pub(super) fn read_legacy(
        &mut self,
        delta: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Unreadable> {
        if !self.has_entries
            && let Some(entry) = CallEntry::legacy(delta)?
        {
            self.add(None, entry, turn);
        }
        Ok(())
    }

    fn add(&mut self, number: Option<i64>, entry: CallEntry<'_>, turn: &mut TurnBuilder) {
        let position = match self.continued_by(number, &entry, turn) {
            Some(position) => {
                self.streamed[position].extend(&entry, turn);
                position
            }
            None if entry.is_blank() => return,
            None => {
                let call = turn.start_call(entry.id, entry.name, entry.arguments);
                self.streamed.push(StreamedCall {
                    call,
                    id: entry.id.to_owned(),
                    is_cumulative: false,
                });
                self.streamed.len() - 1
            }
        };
        entry.attach_to(self.streamed[position].call, turn);
        self.by_number.extend(number.map(|number| (number, position)));
        if !entry.id.is_empty() {
            self.by_number_and_id.insert((number, entry.id.to_owned()), position);
        }
    }

    /// The call that an entry adds to, unless it begins a call.
    fn continued_by(
        &self,
        number: Option<i64>,
        entry: &CallEntry<'_>,
        turn: &TurnBuilder,
    ) -> Option<usize> {
        let id = Some(entry.id).filter(|id| !id.is_empty());
        let by_id = id.and_then(|id| self.by_number_and_id.get(&(number, id.to_owned())));
        let position = match (by_id, number) {
            (Some(&position), _) => position,
            (None, Some(number)) => *self.by_number.get(&number)?,
            (None, None) => self.streamed.len().checked_sub(1)?,
        };
        let streamed_call = &self.streamed[position];
        (!streamed_call.is_ended_by(entry, turn.call(streamed_call.call)?)).then_some(position)
    }

    fn read_foreign(&mut self, number: Option<i64>, entry: &RawObject<'_>, turn: &mut TurnBuilder) {
        let id = entry.label("id");
        let has_this_id = |call: &PendingCall| id.is_empty() || call.raw.id == id;
        match self.foreign_by_number.get(&number) {
            Some(&index) if turn.call(index).is_some_and(has_this_id) => {
                turn.extend_foreign(index, entry.fields_except(&["index"]), &["input"]);
            }
            _ => {
                self.foreign_by_number.insert(number, start_foreign(entry, turn));
            }
        }
    }
}

/// Begins a call of another type than `function`, such as `{"type": "custom", "custom": {...}}`.
pub(super) fn start_foreign(entry: &RawObject<'_>, turn: &mut TurnBuilder) -> usize {
    let kind = entry.first_label(&["type"]).unwrap_or("custom");
    let name = entry.details(kind).first_label(&["name"]).unwrap_or(kind);
    let index = turn.start_call(entry.label("id"), name, "{}");
    let mut item = entry.fields_except(&["index"]);
    item.insert("type".to_owned(), kind.into());
    turn.set_foreign(index, item);
    index
}

impl StreamedCall {
    /// Whether an entry that is addressed to this call is in truth another call.
    fn is_ended_by(&self, entry: &CallEntry<'_>, call: &PendingCall) -> bool {
        if entry.name.is_empty() || call.raw.name.is_empty() {
            return false;
        }
        let both_have_ids = !entry.id.is_empty() && !self.id.is_empty();
        if both_have_ids && entry.id != self.id {
            return true;
        }
        if entry.name != call.raw.name {
            let is_rest_of_name =
                entry.id.is_empty() && !self.id.is_empty() && call.raw.arguments.is_empty();
            return !is_rest_of_name;
        }
        let is_said_again =
            both_have_ids && (entry.arguments == *call.raw.arguments || call.is_empty_object());
        call.is_balanced() && entry.arguments.starts_with('{') && !is_said_again
    }

    fn extend(&mut self, entry: &CallEntry<'_>, turn: &mut TurnBuilder) {
        turn.identify(self.call, entry.id, entry.name);
        if self.id.is_empty() {
            entry.id.clone_into(&mut self.id);
        }
        let so_far = turn.call(self.call).map_or("", |call| &call.raw.arguments);
        let repeats = so_far.starts_with('{') && entry.arguments.starts_with(so_far);
        if repeats && (self.is_cumulative || !could_follow(so_far, entry.arguments)) {
            self.is_cumulative = true;
            turn.restate(self.call, entry.arguments);
        } else {
            turn.append(self.call, entry.arguments);
        }
    }
}

/// Whether the two together are the start of some JSON, as `{"a":` and `{"a":1}` are.
fn could_follow(so_far: &str, fragment: &str) -> bool {
    let joined = serde_json::from_str::<IgnoredAny>(&[so_far, fragment].concat());
    joined.err().is_none_or(|error| error.is_eof())
}
