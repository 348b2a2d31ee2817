//! The handles of one turn.

use napi::bindgen_prelude::{BufferSlice, ClassInstance, Unknown};
use napi::{Either, Env, Result};
use napi_derive::napi;
use serde_json::Value;
use toolform_host::{self as host, Arena};

use crate::tape::{Loaded, Tape, load};
use crate::{OrThrow, text};

#[napi]
pub struct Calls(pub(crate) host::Calls);

#[napi]
impl Calls {
    #[napi(catch_unwind)]
    pub fn take_items(&mut self) -> Vec<Item> {
        self.0.take_items().into_iter().map(Item).collect()
    }

    #[napi(catch_unwind)]
    pub fn describe(&self) -> Result<String> {
        text(&self.0.describe())
    }

    #[napi(catch_unwind)]
    pub fn is_final(&self) -> Result<bool> {
        self.0.is_final().or_throw()
    }

    #[napi(catch_unwind)]
    pub fn answer_text(&self) -> Result<String> {
        self.0.answer_text().map(str::to_owned).or_throw()
    }

    #[napi(catch_unwind)]
    pub fn turn(&self) -> Turn {
        Turn(self.0.turn())
    }
}

#[napi]
pub struct Item(pub(crate) host::Item);

#[napi]
impl Item {
    /// A call's description is JSON. That of a foreign item is a tape, as it may hold a large integer.
    #[napi(catch_unwind)]
    pub fn describe(&self) -> Result<Either<String, Loaded>> {
        match self.0 {
            host::Item::Call(_) => text(&self.0.describe()).map(Either::A),
            host::Item::Foreign(_) => load(&self.0.describe()).map(Either::B),
        }
    }

    /// [Hands over](Tape::hand_over) a call's arguments, with the bound values.
    #[napi(catch_unwind)]
    pub fn arguments<'env>(
        &self,
        env: &'env Env,
        mut shared: BufferSlice,
    ) -> Result<Unknown<'env>> {
        let mut tape = Tape::spare();
        Arena::lend(|arena| tape.add_view(&self.0.view(arena).or_throw()?, None))?;
        tape.hand_over(env, &mut shared)
    }

    /// The same without them.
    #[napi(catch_unwind)]
    pub fn json(&self) -> Result<Loaded> {
        load(self.0.json().or_throw()?)
    }

    #[napi(catch_unwind)]
    pub fn bind(&self, values: String) -> Result<Item> {
        self.0.bind(&values).map(Self).or_throw()
    }

    #[napi(catch_unwind)]
    pub fn refuse(&self, problems: String) -> Result<String> {
        text(&self.0.refuse(&problems).or_throw()?.describe())
    }

    #[napi(catch_unwind)]
    pub fn reply(&self, output: String) -> Reply {
        Reply(self.0.reply(&output))
    }
}

#[napi]
pub struct Reply(host::Reply);

impl Reply {
    pub(crate) fn unwrap_all(replies: &[ClassInstance<'_, Self>]) -> Vec<host::Reply> {
        replies.iter().map(|reply| reply.0.clone()).collect()
    }
}

#[napi]
impl Reply {
    #[napi(catch_unwind)]
    pub fn describe(&self) -> Result<String> {
        text(&host::describe_reply(&self.0, false))
    }

    #[napi(catch_unwind)]
    pub fn describe_with_content(&self) -> Result<Loaded> {
        load(&host::describe_reply(&self.0, true))
    }
}

#[napi]
pub struct Turn(pub(crate) host::Turn);

#[napi]
impl Turn {
    #[napi(constructor, catch_unwind)]
    pub fn new(json: String) -> Result<Self> {
        host::load_turn(&json).map(Self).or_throw()
    }

    #[napi(catch_unwind)]
    pub fn save(&self) -> Result<String> {
        text(&self.0)
    }

    #[napi(catch_unwind)]
    pub fn text(&self) -> String {
        self.0.text().to_owned()
    }

    #[napi(catch_unwind)]
    pub fn record(&mut self, replies: Vec<ClassInstance<Reply>>) -> Result<()> {
        host::record(&mut self.0, Reply::unwrap_all(&replies)).or_throw()
    }
}

#[napi]
pub struct Stream(pub(crate) host::Stream);

#[napi]
impl Stream {
    #[napi(catch_unwind)]
    pub fn push(&mut self, bytes: &[u8]) -> Result<String> {
        text(&self.0.push(bytes).or_throw()?)
    }

    #[napi(catch_unwind)]
    pub fn push_event(&mut self, json: String) -> Result<String> {
        text(&self.0.push_event(&json).or_throw()?)
    }

    /// The arguments so far, or else whether they are still what was last given.
    #[napi(catch_unwind)]
    pub fn partial(&mut self, call: u32) -> Result<Either<Loaded, bool>> {
        match self.0.partial(call as usize) {
            Some((partial, true)) => load(partial.peek("").unwrap_or(&Value::Null)).map(Either::A),
            same => Ok(Either::B(same.is_some())),
        }
    }

    #[napi(catch_unwind)]
    pub fn finish(&mut self) -> Result<Calls> {
        self.0.finish().map(Calls).or_throw()
    }
}
