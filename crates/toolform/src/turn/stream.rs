//! Follows a response while it streams.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde_json::Value;

use super::Calls;
use super::call::check_fault;
use crate::schema::ValueError;
use crate::toolset::{Compiled, CompiledTool};
use crate::util::SpareMap;
use crate::wire::{Assembler, Progress, ResponseError};

/// Up to so many bytes, a call's [`Partial`] is built afresh whenever it is asked for.
const ALWAYS_FRESH: usize = 4 << 10;

/// A longer one is built again once its text has grown by this part, so all builds together take linear time.
const GROWTH: usize = 128;

/// Reads a streamed response, in linear time and with no I/O of its own.
///
/// Feed it what arrives, show its [`Event`]s, and run the calls that [`finish`](Self::finish) returns.
pub struct Stream<T = Value> {
    tools: Compiled<T>,
    assembler: Assembler,
    /// For each call's number, its index in the assembler, which counts foreign items too.
    started: Vec<usize>,
    /// By that index, each call that has started.
    numbered: Vec<Option<Numbered>>,
    /// By the number of each long call.
    shown: Mutex<SpareMap<usize, Shown>>,
}

#[derive(Clone, Copy)]
struct Numbered {
    number: usize,
    is_finished: bool,
}

/// A call's text when it was last shown, and what was shown.
#[derive(Default)]
struct Shown {
    text: Arc<String>,
    partial: Option<Partial>,
}

/// Something that happened in a [`Stream`]. Calls are numbered from 0, in the model's order.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// More of the model's text.
    Text(String),
    /// More of the model's reasoning, or of its summary, where the API shows that.
    Reasoning(String),
    /// A call has begun.
    Started {
        /// The call's number.
        call: usize,
        /// The tool's name in the set, or what the model wrote if there is no such tool.
        name: String,
    },
    /// More of a call's arguments came. [`Stream::partial`] shows them.
    Arguments {
        /// The call's number.
        call: usize,
    },
    /// A call is whole, and [`Stream::arguments`] gives its verdict. This waits for the reason that
    /// the model stopped, since that can still fail the call.
    Finished {
        /// The call's number.
        call: usize,
    },
    /// A call that had started is not one to run: the model that made it has declined, or the server
    /// ran it. [`Stream::finish`] leaves it out.
    Withdrawn {
        /// The call's number.
        call: usize,
    },
}

/// Arguments that are still arriving, in the author's shape. They are for display: nothing has been
/// validated, a string may be half written, and a number is held back until it is complete.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Partial(Arc<Value>);

impl Partial {
    /// The part at a JSON pointer, such as `/title`, if it has begun. `""` is the whole.
    pub fn peek(&self, pointer: &str) -> Option<&Value> {
        self.0.pointer(pointer)
    }
}

impl fmt::Display for Partial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T> Compiled<T> {
    /// Starts on a streamed response.
    pub fn stream(&self) -> Stream<T> {
        Stream {
            tools: self.clone(),
            assembler: Assembler::new(&self.target().dialect().server),
            started: Vec::new(),
            numbered: Vec::new(),
            shown: Mutex::default(),
        }
    }
}

impl<T> Stream<T> {
    /// Takes bytes, split anywhere: server-sent events, or one JSON event to a line.
    ///
    /// # Errors
    ///
    /// If the provider sent an error, or the stream is not of this target's API.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<Event>, ResponseError> {
        let progress = self.assembler.push_bytes(bytes)?;
        Ok(self.events(progress))
    }

    /// Takes one event that an SDK has parsed.
    ///
    /// # Errors
    ///
    /// As [`push`](Self::push).
    pub fn push_event(
        &mut self,
        event: &(impl Serialize + ?Sized),
    ) -> Result<Vec<Event>, ResponseError> {
        let progress = self.assembler.push_event(&self.tools.json_text(event)?)?;
        Ok(self.events(progress))
    }

    fn events(&mut self, progress: Vec<Progress>) -> Vec<Event> {
        let mut events = Vec::with_capacity(progress.len());
        for step in progress {
            let index = match step {
                Progress::Text(text) => {
                    events.push(Event::Text(text));
                    continue;
                }
                Progress::Reasoning(text) => {
                    events.push(Event::Reasoning(text));
                    continue;
                }
                Progress::Arguments(index) if let Some(call) = self.numbered(index) => {
                    events.push(Event::Arguments { call: call.number });
                    continue;
                }
                Progress::Started(index)
                | Progress::Arguments(index)
                | Progress::Finished(index)
                | Progress::Withdrawn(index) => index,
            };
            let is_finished = matches!(step, Progress::Finished(_));
            let is_foreign = self.assembler.is_foreign(index, &self.tools);
            if !is_foreign {
                events.extend(self.start(index, is_finished));
            }
            let Some(Some(numbered)) = self.numbered.get_mut(index) else { continue };
            let call = numbered.number;
            match step {
                Progress::Arguments(_) => events.push(Event::Arguments { call }),
                Progress::Finished(_) if !is_foreign => {
                    numbered.is_finished = true;
                    events.push(Event::Finished { call });
                }
                Progress::Finished(_) | Progress::Withdrawn(_) => {
                    numbered.is_finished = false;
                    events.push(Event::Withdrawn { call });
                }
                Progress::Started(_) | Progress::Text(_) | Progress::Reasoning(_) => {}
            }
        }
        events
    }

    /// Numbers a call once it has a name, which some servers give only in the second fragment.
    fn start(&mut self, index: usize, is_finished: bool) -> Option<Event> {
        let written = self.name(index)?;
        if self.numbered(index).is_some() || (written.is_empty() && !is_finished) {
            return None;
        }
        let name = self.tools.declared_tool(written).map_or(written, CompiledTool::name).to_owned();
        let call = self.started.len();
        self.started.push(index);
        self.numbered.resize(self.numbered.len().max(index + 1), None);
        self.numbered[index] = Some(Numbered { number: call, is_finished: false });
        Some(Event::Started { call, name })
    }

    fn numbered(&self, index: usize) -> Option<Numbered> {
        *self.numbered.get(index)?
    }

    fn is_finished(&self, index: usize) -> bool {
        self.numbered(index).is_some_and(|call| call.is_finished)
    }

    /// The name under which a call's tool is declared, as far as it has come.
    fn name(&self, index: usize) -> Option<&str> {
        Some(self.tools.name_in(self.assembler.namespace(index), &self.assembler.call(index)?.name))
    }

    /// What has come of a call's arguments. It is cheap enough to ask after every fragment: past 4 KiB,
    /// it lags behind the text by less than a hundredth until the call is whole.
    pub fn partial(&self, call: usize) -> Option<Partial> {
        let index = *self.started.get(call)?;
        let text = &self.assembler.call(index)?.arguments;
        let pipeline = self.tools.declared_tool(self.name(index)?).ok()?.pipeline();
        let build = || pipeline.decode_partial(text).map(|value| Partial(value.into()));
        if text.len() <= ALWAYS_FRESH {
            return build();
        }
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let last = shown.entry(call).or_default();
        let is_whole = || self.is_finished(index) || self.assembler.is_balanced(index);
        let near = last.text.len()..last.text.len() + last.text.len() / GROWTH;
        if !Arc::ptr_eq(&last.text, text) && (!near.contains(&text.len()) || is_whole()) {
            *last = Shown { text: Arc::clone(text), partial: build() };
        }
        last.partial.clone()
    }

    /// A call's validated arguments, or its feedback, once it has [finished](Event::Finished).
    pub fn arguments(&self, call: usize) -> Option<Result<T, ValueError>> {
        let index = self.started.get(call).filter(|&&index| self.is_finished(index))?;
        let (raw, name) = (self.assembler.call(*index)?, self.name(*index)?);
        Some(
            check_fault(raw)
                .and_then(|()| self.tools.decode(name, &raw.arguments))
                .map(|decoded| decoded.value),
        )
    }

    /// Ends the stream and returns all of its calls. One that the stream left unfinished is an error
    /// in its place.
    ///
    /// # Errors
    ///
    /// As [`push`](Self::push), and if the stream held no event at all.
    pub fn finish(mut self) -> Result<Calls<T>, ResponseError> {
        Ok(self.tools.calls_of(self.assembler.finish()?, None))
    }
}

impl<T> fmt::Debug for Stream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("tools", &self.tools)
            .field("calls", &self.started.len())
            .finish_non_exhaustive()
    }
}
