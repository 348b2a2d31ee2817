//! A response, and the items in it that wait for a reply.

use serde_json::{Map, Value, json};
use toolform::{Arena, Call, Foreign, Reply, Stop, Turn, View};

use crate::error::{Error, Result, describe_invalid};
use crate::output::{exact_members, read_output};
use crate::tools::{Tools, refuse};

/// All that one response holds.
#[derive(Debug)]
pub struct Calls(pub(crate) toolform::Calls<()>);

/// Something that waits for a reply.
#[derive(Debug)]
pub enum Item {
    /// A call of one of the set's tools.
    Call(Call<()>),
    /// Anything else.
    Foreign(Foreign),
}

impl Tools {
    /// The calls in a response's body, or in a whole stream.
    pub fn calls(&self, response: &[u8]) -> Result<Calls> {
        Ok(Calls(self.compiled.calls_in(response)?))
    }

    /// The calls of a saved turn that have no result yet.
    pub fn resume(&self, turn: &Turn) -> Calls {
        Calls(self.compiled.resume(turn))
    }

    /// One call, from what a framework has read already.
    pub fn call(&self, id: &str, name: &str, arguments: &str) -> Item {
        Item::Call(self.compiled.call(id, name, arguments))
    }
}

impl Calls {
    /// Takes out the calls, in the model's order, and after them gives the foreign items.
    pub fn take_items(&mut self) -> Vec<Item> {
        let foreign = self.0.foreign().into_iter().map(Item::Foreign);
        self.0.by_ref().map(Item::Call).chain(foreign).collect()
    }

    /// The text, the stop with its reason, the usage and the id.
    pub fn describe(&self) -> Value {
        let (stop, reason) = match self.0.stop() {
            Stop::Finished => ("finished", None),
            Stop::Paused => ("paused", None),
            Stop::Refused(reason) => ("refused", Some(reason)),
            Stop::Malformed(reason) => ("malformed", Some(reason)),
            _ => ("cut-off", None),
        };
        json!({
            "text": self.0.text(),
            "stop": stop,
            "reason": reason,
            "usage": self.0.usage(),
            "response_id": self.0.response_id(),
        })
    }

    /// Whether the turn is the model's final answer.
    pub fn is_final(&self) -> Result<bool> {
        Ok(self.0.is_final()?)
    }

    /// The text of the structured answer, to be [decoded](Tools::decode).
    pub fn answer_text(&self) -> Result<&str> {
        Ok(self.0.answer_text()?)
    }

    /// The turn, with no new replies yet.
    pub fn turn(&self) -> Turn {
        self.0.turn()
    }
}

impl Item {
    /// Its id and name, and of the rest only what it has: most calls have none of that.
    pub fn describe(&self) -> Value {
        match self {
            Self::Call(call) => describe_call(call).into(),
            Self::Foreign(item) => json!({
                "id": item.id(),
                "name": item.name(),
                "kind": item.kind(),
                "item": item.item().ok(),
                "error": item.item().err().as_ref().map(describe_invalid),
            }),
        }
    }

    fn call(&self) -> Result<&Call<()>> {
        match self {
            Self::Call(call) => Ok(call),
            Self::Foreign(_) => Err(Error::usage("a foreign item has no arguments")),
        }
    }

    /// A call's valid arguments, without the hidden parameters.
    pub fn json(&self) -> Result<&Value> {
        Ok(self.call()?.json()?)
    }

    /// The same with them. The call is decoded again for this.
    pub fn view<'a>(&'a self, arena: &'a Arena) -> Result<View<'a>> {
        Ok(self.call()?.view(arena)?)
    }

    /// The same call, with the members of the object `values` bound.
    pub fn bind(&self, values: &str) -> Result<Self> {
        let mut call = self.call()?.clone();
        for (name, value) in exact_members(values)? {
            call = call.bind(&name, value).map_err(Error::usage)?;
        }
        Ok(Self::Call(call))
    }

    /// The feedback where the host's validator has found `problems` in a call's arguments.
    pub fn refuse(&self, problems: &str) -> Result<Error> {
        Arena::lend(|arena| refuse(&self.view(arena)?, problems))
    }

    /// Answers it. A result that is refused becomes an error result.
    pub fn reply(&self, output: &str) -> Reply {
        let output = read_output(output);
        match self {
            Self::Call(call) => call.reply(output),
            Self::Foreign(item) => item.reply(output),
        }
    }
}

fn describe_call(call: &Call<()>) -> Map<String, Value> {
    let members = [
        ("id", Some(call.id().into())),
        ("name", Some(call.name().into())),
        ("is_unknown", call.tool().is_none().then_some(true.into())),
        ("prefix", call.source().map(Value::from)),
        (
            "original_name",
            Some(call.original_name()).filter(|it| *it != call.name()).map(Value::from),
        ),
        ("repairs", (!call.repairs().is_empty()).then(|| json!(call.repairs()))),
        ("misspellings", (!call.misspellings().is_empty()).then(|| json!(call.misspellings()))),
        ("error", call.error().map(describe_invalid)),
    ];
    members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}
