//! A turn as it is kept, and as it is replayed to any target.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use smol_str::SmolStr;

use super::Reply;
use super::kept::{self, KeptArguments};
use crate::toolset::{Compiled, CompiledTool};
use crate::wire::{Answered, Assistant, Content, RawCall, Stop};

/// The version of a saved turn that this release writes and reads.
const FORMAT: u32 = 1;

/// One turn of the model's: its text, its calls in the author's shape, and their results.
///
/// It serializes, and [renders](Compiled::render) for any target, so a conversation that is kept as
/// turns can move to another provider.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    #[serde(deserialize_with = "known_format")]
    format: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<SmolStr>,
    pub(super) calls: Vec<PastCall>,
    /// As the provider sent it, with its signatures and thoughts. It is large, and a turn is moved often.
    pub(super) assistant: Box<Assistant>,
}

/// A call in a [`Turn`], and its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PastCall {
    name: SmolStr,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "kept::present")]
    pub(super) arguments: Option<KeptArguments>,
    /// A fingerprint of the declaration that the model wrote them for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) declaration: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    result: Option<Vec<Content>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_error: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_foreign: bool,
}

fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT => Ok(FORMAT),
        other => Err(de::Error::custom(format!(
            "the turn has format {other}, and this release reads format {FORMAT}"
        ))),
    }
}

impl PastCall {
    #[inline]
    pub(super) fn new(raw: &RawCall, tool: Option<&CompiledTool>) -> Self {
        let name = tool.map_or(raw.name.as_str(), CompiledTool::name).into();
        Self {
            name,
            arguments: None,
            declaration: tool.map(CompiledTool::fingerprint),
            result: None,
            is_error: false,
            is_foreign: false,
        }
    }

    #[cold]
    pub(super) fn foreign(raw: &RawCall) -> Self {
        Self { is_foreign: true, ..Self::new(raw, None) }
    }

    /// Whether it was a [`Foreign`](super::Foreign) item, and no call of one of the set's tools.
    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    /// The tool's name in the set, or what the model wrote if there was no such tool.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments in the author's shape, if they were valid. Hidden parameters are not among them.
    pub fn arguments(&self) -> Option<&Value> {
        self.arguments.as_ref().map(KeptArguments::value)
    }

    /// The result, once there is one.
    pub fn result(&self) -> Option<&[Content]> {
        self.result.as_deref()
    }

    /// Whether the result tells of a failure. So does the lack of one.
    pub fn is_error(&self) -> bool {
        self.is_error || self.result.is_none()
    }
}

impl Turn {
    /// The name of the target that it came from. A turn that release 0.1.0 saved has none.
    pub fn target(&self) -> Option<&str> {
        self.target.as_deref()
    }

    /// What the model said beside its calls, without its thoughts.
    pub fn text(&self) -> &str {
        &self.assistant.text
    }

    /// Why the model stopped.
    pub fn stop(&self) -> &Stop {
        &self.assistant.stop
    }

    /// Its calls and foreign items, in the model's order.
    pub fn calls(&self) -> &[PastCall] {
        &self.calls
    }

    /// Records a result, and says whether it did. It does not for a call that has one already, or
    /// that is not this turn's.
    #[must_use]
    pub fn record(&mut self, reply: Reply) -> bool {
        let Reply { turn, index, output } = reply;
        let is_ours = self.assistant.calls.get(index) == turn.assistant.calls.get(index);
        match self.calls.get_mut(index) {
            Some(call) if is_ours && call.result.is_none() => {
                (call.result, call.is_error) = (Some(output.content), output.is_error);
                true
            }
            _ => false,
        }
    }
}

/// [Records](Turn::record) results, in any order. Use that method to learn of one that is not taken.
impl Extend<Reply> for Turn {
    fn extend<I: IntoIterator<Item = Reply>>(&mut self, replies: I) {
        for reply in replies {
            let _ = self.record(reply);
        }
    }
}

impl<T> Compiled<T> {
    /// A turn that came from this target.
    #[inline]
    pub(super) fn turn(&self, mut assistant: Box<Assistant>, calls: Vec<PastCall>) -> Turn {
        let dialect = self.target().dialect();
        assistant.server = Some(dialect.server.name.clone());
        Turn { format: FORMAT, target: Some(dialect.name.clone()), calls, assistant }
    }

    /// A message of text from the user, in this target's spelling.
    pub fn user_message(&self, text: &str) -> Value {
        self.target().wire().user_message(text)
    }

    /// The model's turn and then its results, to append to the request's `messages`, `input` or
    /// `contents`. A call with no reply gets an error result, since every API wants one for each.
    ///
    /// The turn is found through its replies. A turn can have none, as when it is paused, so a
    /// loop should [`render`](Self::render) its turns.
    pub fn messages(&self, replies: impl IntoIterator<Item = Reply>) -> Vec<Value> {
        let mut turns: IndexMap<*const Turn, (Arc<Turn>, Vec<Reply>)> = IndexMap::new();
        for reply in replies {
            let own = turns.entry(Arc::as_ptr(&reply.turn));
            own.or_insert_with(|| (Arc::clone(&reply.turn), Vec::new())).1.push(reply);
        }
        let answered = turns.into_values().map(|(asked, replies)| {
            let mut turn = Turn::clone(&asked);
            turn.extend(replies);
            turn
        });
        answered.flat_map(|turn| self.render(&turn)).collect()
    }

    /// The same in an SDK's own type for a message.
    ///
    /// # Errors
    ///
    /// If `M` is not such a type for this target's API.
    pub fn messages_as<M: DeserializeOwned>(
        &self,
        replies: impl IntoIterator<Item = Reply>,
    ) -> Result<Vec<M>, serde_json::Error> {
        self.messages(replies).into_iter().map(serde_json::from_value).collect()
    }

    /// The messages for a turn that came from any target.
    ///
    /// Calls are encoded anew, ids are made legal, and reasoning and signatures go only to the
    /// [server](crate::target::Dialect::server) that issued them. A call that cannot be encoded, or
    /// whose tool this set lacks, is replayed in the author's shape.
    pub fn render(&self, turn: &Turn) -> Vec<Value> {
        let server = &self.target().dialect().server;
        let is_to_issuer = server.issued(&turn.assistant);
        let rewrite = |((raw, namespace), call): ((&RawCall, Option<&str>), _)| {
            let (name, arguments) = self.rewrite(raw, call);
            // The namespace goes back with the call, and so must the name that it has in there.
            let is_in_namespace = is_to_issuer && self.name_in(namespace, &raw.name) != raw.name;
            (name.filter(|_| !is_in_namespace), arguments)
        };
        let pairs = turn.assistant.calls_with_namespaces().zip(&turn.calls);
        let rewritten: Vec<_> = pairs.map(rewrite).collect();
        let answers = turn.calls.iter().zip(&rewritten).map(|(call, (name, arguments))| Answered {
            name: name.as_deref(),
            arguments: arguments.as_ref(),
            content: call.result().unwrap_or_default(),
            is_error: call.is_error(),
        });
        server.messages(&turn.assistant, &answers.collect::<Vec<_>>())
    }

    /// The same in an SDK's own type for a message.
    ///
    /// # Errors
    ///
    /// If `M` is not such a type for this target's API.
    pub fn render_as<M: DeserializeOwned>(&self, turn: &Turn) -> Result<Vec<M>, serde_json::Error> {
        self.render(turn).into_iter().map(serde_json::from_value).collect()
    }

    /// A call's name and arguments for this set. `None` replays the model's own words.
    fn rewrite(&self, raw: &RawCall, call: &PastCall) -> (Option<String>, Option<Value>) {
        // A name that was unknown stays as it was written, or its feedback would make no sense.
        if call.declaration.is_none() {
            return (None, None);
        }
        // The turn may have been saved before a parameter was hidden.
        let authors = || {
            let mut arguments = call.arguments()?.as_object()?.clone();
            arguments.retain(|key, _| !self.hides(key));
            Some(Value::from(arguments))
        };
        let Ok(tool) = self.tool(&call.name) else {
            let name = self.declared_name_of(&call.name).map(str::to_owned);
            return (name.or_else(|| Some(self.target().wire().legal_name(&call.name))), authors());
        };
        // A prompt cache holds only while the model's words stay as they were. Text that had to be
        // repaired before it parsed would be refused, though.
        let is_as_declared = call.declaration == Some(tool.fingerprint()) && raw.is_object();
        let arguments = match &call.arguments {
            Some(kept) if !is_as_declared => tool.encode(kept.value()).ok().or_else(authors),
            _ => None,
        };
        (Some(tool.declared_name().to_owned()), arguments)
    }
}
