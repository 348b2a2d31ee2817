//! The handles of one turn.

use napi::Result;
use napi::bindgen_prelude::ClassInstance;
use napi_derive::napi;
use toolform_host::{self as host, Arena};

use crate::tape::{Loaded, load};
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
    #[napi(catch_unwind)]
    pub fn describe(&self) -> Result<Loaded> {
        load(&self.0.describe())
    }

    /// A call's arguments, with the bound values or without.
    #[napi(catch_unwind)]
    pub fn arguments(&self, bound: bool) -> Result<Loaded> {
        if bound {
            load(&self.0.view(&Arena::new()).or_throw()?.to_value())
        } else {
            load(self.0.json().or_throw()?)
        }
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
    pub fn describe(&self, with_content: bool) -> Result<Loaded> {
        load(&host::describe_reply(&self.0, with_content))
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

    #[napi(catch_unwind)]
    pub fn partial(&self, call: u32) -> Result<Option<Loaded>> {
        let partial = self.0.partial(call as usize);
        partial.as_ref().and_then(|it| it.peek("")).map(load).transpose()
    }

    #[napi(catch_unwind)]
    pub fn finish(&mut self) -> Result<Calls> {
        self.0.finish().map(Calls).or_throw()
    }
}
