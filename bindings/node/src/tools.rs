//! One request's tools.

use napi::bindgen_prelude::{Buffer, ClassInstance, Unknown};
use napi::{Env, Result};
use napi_derive::napi;
use serde_json::Value;
use toolform_host as host;

use crate::decode::Decoder;
use crate::tape::{Loaded, MAX_SAFE, load};
use crate::turn::{Calls, Item, Reply, Stream, Turn};
use crate::{OrThrow, text};

#[napi]
pub struct Tools(host::Tools);

#[napi]
impl Tools {
    #[napi(constructor, catch_unwind)]
    pub fn new(set: String, target: String) -> Result<Self> {
        host::Tools::compile(&set, &target).map(Self).or_throw()
    }

    #[napi(catch_unwind)]
    pub fn select(&self, names: Vec<String>) -> Result<Tools> {
        self.0.select(&names).map(Self).or_throw()
    }

    #[napi(catch_unwind)]
    pub fn bind(&self, values: String) -> Result<Tools> {
        self.0.bind(&values).map(Self).or_throw()
    }

    #[napi(catch_unwind)]
    pub fn declarations(&self) -> Result<String> {
        text(&self.0.declarations())
    }

    #[napi(catch_unwind)]
    pub fn describe(&self) -> Result<String> {
        text(&self.0.describe())
    }

    #[napi(catch_unwind)]
    pub fn describe_tool(&self, name: Option<String>) -> Result<String> {
        text(&self.0.describe_tool(name.as_deref()).or_throw()?)
    }

    #[napi(catch_unwind)]
    pub fn response_format(&self) -> Result<String> {
        text(&self.0.response_format().or_throw()?)
    }

    #[napi(catch_unwind)]
    pub fn tool_choice(
        &self,
        mode: String,
        tool: Option<String>,
        is_single: bool,
    ) -> Result<String> {
        text(&self.0.tool_choice(&mode, tool.as_deref(), is_single).or_throw()?)
    }

    #[napi(catch_unwind)]
    pub fn user_message(&self, message: String) -> Result<String> {
        text(&self.0.user_message(&message))
    }

    #[napi(catch_unwind)]
    pub fn encode(&self, name: String, arguments: String) -> Result<Loaded> {
        load(&self.0.encode(Some(&name), &arguments).or_throw()?)
    }

    /// What decodes the calls of one declared name, or with none the answer.
    #[napi(catch_unwind)]
    pub fn decoder<'env>(
        &self,
        env: &'env Env,
        name: Option<String>,
        shared: Buffer,
    ) -> Result<(String, Vec<String>, Unknown<'env>)> {
        Decoder::create(env, self.0.clone(), name, shared)
    }

    #[napi(catch_unwind)]
    pub fn refuse(
        &self,
        name: Option<String>,
        arguments: String,
        problems: String,
    ) -> Result<String> {
        text(&self.0.refuse(name.as_deref(), &arguments, &problems).or_throw()?.describe())
    }

    #[napi(catch_unwind)]
    pub fn call(&self, id: String, name: String, arguments: String) -> Item {
        Item(self.0.call(&id, &name, &arguments))
    }

    #[napi(catch_unwind)]
    pub fn calls(&self, response: &[u8]) -> Result<Calls> {
        self.0.calls(response).map(Calls).or_throw()
    }

    #[napi(catch_unwind)]
    pub fn resume(&self, turn: &Turn) -> Calls {
        Calls(self.0.resume(&turn.0))
    }

    #[napi(catch_unwind)]
    pub fn stream(&self) -> Stream {
        Stream(self.0.stream())
    }

    #[napi(catch_unwind)]
    pub fn render(&self, turn: &Turn) -> Result<String> {
        text(&quoting_bigints(self.0.render(&turn.0)))
    }

    #[napi(catch_unwind)]
    pub fn messages(&self, replies: Vec<ClassInstance<Reply>>) -> Result<String> {
        text(&quoting_bigints(self.0.messages(Reply::unwrap_all(&replies))))
    }
}

/// An SDK writes its request with `JSON.stringify`, which refuses a `bigint`. So that the model still
/// reads every digit, such an integer goes as a string.
fn quoting_bigints(mut messages: Value) -> Value {
    let mut pending = vec![&mut messages];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => pending.extend(members.values_mut()),
            Value::Number(number)
                if number.as_i128().is_some_and(|it| it.unsigned_abs() > MAX_SAFE.into()) =>
            {
                *value = number.to_string().into();
            }
            _ => {}
        }
    }
    messages
}
