//! One request's tools, and the decoding of single calls.

use std::cell::RefCell;

use napi::bindgen_prelude::{ClassInstance, Unknown};
use napi::{Env, Result};
use napi_derive::napi;
use serde_json::Value;
use toolform_host::{self as host, Arena, Decoded};

use crate::load::{Loaded, build, load, survey};
use crate::survey::MAX_SAFE;
use crate::turn::{Calls, Item, Reply, Stream, Turn};
use crate::{OrThrow, text};

/// Node-API takes as long for one value as `JSON.parse` does for about so many bytes of a string.
const BYTES_PER_VALUE: usize = 400;

/// A thread should not hold on to the memory of one huge call.
const KEPT_ARENA: usize = 512 << 10;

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
        text(self.0.declarations())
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
    pub fn encode<'env>(
        &self,
        env: &'env Env,
        name: String,
        arguments: String,
    ) -> Result<Loaded<'env>> {
        load(env, &self.0.encode(Some(&name), &arguments).or_throw()?)
    }

    /// Gives nothing if `JSON.parse` of the model's own text is the whole outcome. Otherwise gives the
    /// JSON of `[name, findings, whether a key is __proto__, value]`. Where that lacks the value, it comes
    /// in a list with the value itself.
    #[napi(catch_unwind)]
    pub fn decode<'env>(
        &self,
        env: &'env Env,
        name: Option<String>,
        arguments: String,
    ) -> Result<Option<napi::Either<String, (String, Unknown<'env>)>>> {
        thread_local!(static ARENA: RefCell<Arena> = RefCell::default());
        let mut arena = ARENA.take();
        let decoded = self.0.decode(&arena, name.as_deref(), &arguments).or_throw();
        let outcome = decoded.and_then(|Decoded { value: view, repairs, misspellings, .. }| {
            let found = survey(&view)?;
            let is_built = found.has_bigint || found.values * BYTES_PER_VALUE < arguments.len();
            let is_clean = repairs.is_empty() && misspellings.is_empty();
            let is_renamed = name.as_deref().is_some_and(|declared| declared != view.name());
            if is_clean && !is_renamed && view.is_as_written() && !is_built && !found.has_proto {
                return Ok(None);
            }
            let findings = (!is_clean).then(|| host::describe_findings(&repairs, &misspellings));
            let json =
                text(&(view.name(), findings, found.has_proto, (!is_built).then_some(view)))?;
            Ok(Some(if is_built {
                napi::Either::B((json, build(env, &view)?))
            } else {
                napi::Either::A(json)
            }))
        });
        if arguments.len() < KEPT_ARENA {
            arena.clear();
            ARENA.set(arena);
        }
        outcome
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
