//! A target's facts about all but schemas: what a request may ask, and how turns go back.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::facts::vocabulary;
use super::{Dialect, Fact, Support};
use crate::util::IndexMap;
use crate::wire::{CallIdForm, ReasoningField, Server, StopMeaning, StopReasons, ToolChoice, Wire};

vocabulary! {
    /// Something that a wire format can say, and that one of its servers may not take.
    Capability {
        /// a tool choice that lets the model decide
        ChoiceAuto = "choice-auto",
        /// a tool choice that forbids calls
        ChoiceNone = "choice-none",
        /// a tool choice that requires a call
        ChoiceRequired = "choice-required",
        /// a tool choice that names a tool
        ChoiceTool = "choice-tool",
        /// a request for one call at a time
        OneCallAtATime = "one-call-at-a-time",
        /// a schema for the answer
        AnswerSchema = "answer-schema",
        /// a schema for the answer beside tools
        AnswerBesideTools = "answer-beside-tools",
        /// a picture in a result
        ResultPicture = "result-picture",
        /// a status on a result
        ResultStatus = "result-status",
        /// an earlier call with no reasoning
        CallWithoutReasoning = "call-without-reasoning",
        /// an earlier call with no thought signature
        CallWithoutSignature = "call-without-signature",
    }
}

impl Capability {
    pub(crate) fn of_choice(choice: ToolChoice<'_>) -> Self {
        match choice {
            ToolChoice::Auto | ToolChoice::Validated => Self::ChoiceAuto,
            ToolChoice::None => Self::ChoiceNone,
            ToolChoice::Required => Self::ChoiceRequired,
            ToolChoice::Tool(_) => Self::ChoiceTool,
        }
    }

    /// Whether toolform can act on this fact in that format.
    fn has_effect(self, support: Support, wire: Wire) -> bool {
        match self {
            Self::ResultStatus => wire == Wire::Bedrock,
            Self::CallWithoutReasoning | Self::CallWithoutSignature => wire == Wire::OpenAiChat,
            _ if wire == Wire::Mcp => false,
            _ if !support.is_accepted() => true,
            Self::ChoiceNone => wire.tool_choice(ToolChoice::None).is_some(),
            Self::OneCallAtATime => wire.one_call_at_a_time(json!({})).is_some(),
            _ => true,
        }
    }
}

/// The facts, as a target file has them.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Api {
    pub(super) server: Option<String>,
    pub(super) hosts: Vec<String>,
    pub(super) capabilities: IndexMap<Capability, Fact<Support>>,
    pub(super) messages: Messages,
    pub(super) stop_reasons: IndexMap<String, Fact<StopMeaning>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Messages {
    call_ids: Option<Fact<CallIdForm>>,
    call_id_length: Option<Fact<usize>>,
    reasoning: Option<Fact<ReasoningField>>,
}

impl Api {
    /// Lays a file's facts over those that it inherits. Hosts are never inherited.
    pub(super) fn extend(&mut self, own: Self) {
        let Messages { call_ids, call_id_length, reasoning } = own.messages;
        let inherited = std::mem::take(&mut self.messages);
        self.messages = Messages {
            call_ids: call_ids.or(inherited.call_ids),
            call_id_length: call_id_length.or(inherited.call_id_length),
            reasoning: reasoning.or(inherited.reasoning),
        };
        self.server = own.server.or(self.server.take());
        self.hosts = own.hosts;
        self.capabilities.extend(own.capabilities);
        self.stop_reasons.extend(own.stop_reasons);
    }

    /// The facts in the form that `wire`'s reader and writer take.
    pub(super) fn server(&self, wire: Wire) -> Server {
        fn or<T: Copy>(fact: Option<&Fact<T>>, default: T) -> T {
            fact.map_or(default, |fact| fact.value)
        }
        let takes = |capability, default| {
            self.capabilities.get(&capability).map_or(default, |fact| fact.value.is_accepted())
        };
        let (plain, messages) = (Server::of(wire), &self.messages);
        let reasons = self.stop_reasons.iter().map(|(word, fact)| (word.as_str(), fact.value));
        Server {
            wire,
            name: self.server.as_deref().map_or(plain.name, Into::into),
            call_ids: or(messages.call_ids.as_ref(), plain.call_ids),
            call_id_length: or(messages.call_id_length.as_ref(), plain.call_id_length),
            reasoning: or(messages.reasoning.as_ref(), plain.reasoning),
            needs_reasoning: !takes(Capability::CallWithoutReasoning, true),
            needs_signature: !takes(Capability::CallWithoutSignature, true),
            takes_pictures: takes(Capability::ResultPicture, plain.takes_pictures),
            takes_status: takes(Capability::ResultStatus, plain.takes_status),
            stop_reasons: StopReasons::new(reasons),
        }
    }

    /// Refuses a fact that would otherwise do nothing, in silence.
    pub(super) fn check(&self, server: &Server) -> Result<(), String> {
        let wire = server.wire;
        let mut capabilities = self.capabilities.iter();
        let idle = capabilities.find(|(of, fact)| !of.has_effect(fact.value, wire));
        let has_idle_reasoning = self.messages.reasoning.is_some() && wire != Wire::OpenAiChat;
        if let Some(key) =
            idle.map(|(of, _)| of.key()).or(has_idle_reasoning.then_some("reasoning"))
        {
            return Err(format!("`{key}` has no effect in the wire format {wire}; remove it"));
        }
        if server.needs_reasoning && server.reasoning.key().is_none() {
            return Err("to refuse `call-without-reasoning`, set `messages.reasoning` to \
                \"reasoning_content\" or \"reasoning\""
                .to_owned());
        }
        if self.stop_reasons.contains_key("") {
            return Err("a stop reason cannot be empty".to_owned());
        }
        let mut meanings = IndexMap::<String, StopMeaning>::default();
        for (word, fact) in &self.stop_reasons {
            if meanings.insert(word.to_lowercase(), fact.value).is_some_and(|it| it != fact.value) {
                return Err(format!(
                    "the stop reason {word:?} has two meanings, since case does not matter"
                ));
            }
        }
        Ok(())
    }
}

/// The fact, with its value as a target file spells it.
fn spelt<T: Serialize>(fact: &Fact<T>) -> Fact<String> {
    let value = match json!(fact.value) {
        Value::String(word) => word,
        other => other.to_string(),
    };
    let (source, note) = (fact.source.clone(), fact.note.clone());
    Fact { value, doubtful: fact.doubtful, margin: fact.margin, source, note }
}

impl Dialect {
    /// The name of its server. Targets with one wire format and one server take each other's turns
    /// back whole, with their ids, reasoning and signatures.
    pub fn server(&self) -> &str {
        &self.server.name
    }

    /// The hosts at which its provider serves it.
    pub fn hosts(&self) -> &[String] {
        &self.api.hosts
    }

    /// The capabilities that something is known about.
    pub fn capabilities(&self) -> impl Iterator<Item = (Capability, &Fact<Support>)> {
        self.api.capabilities.iter().map(|(capability, fact)| (*capability, fact))
    }

    /// How earlier turns are written: the keys and values of a target file's `[messages]`.
    pub fn messages(&self) -> impl Iterator<Item = (&str, Fact<String>)> {
        let Messages { call_ids, call_id_length, reasoning } = &self.api.messages;
        let facts = [
            ("call-ids", call_ids.as_ref().map(spelt)),
            ("call-id-length", call_id_length.as_ref().map(spelt)),
            ("reasoning", reasoning.as_ref().map(spelt)),
        ];
        facts.into_iter().filter_map(|(key, fact)| Some((key, fact?)))
    }

    /// The stop reasons of its own, and what each means.
    pub fn stop_reasons(&self) -> impl Iterator<Item = (&str, Fact<String>)> {
        self.api.stop_reasons.iter().map(|(word, fact)| (word.as_str(), spelt(fact)))
    }

    /// Fails with the reason, if the target is not to be asked for this.
    pub(crate) fn require(&self, capability: Capability) -> Result<(), String> {
        let listed = self.api.capabilities.get(&capability);
        let Some(fact) = listed.filter(|fact| !fact.value.is_accepted()) else { return Ok(()) };
        let (name, key, meaning) = (&self.name, capability.key(), capability.meaning());
        let note = fact.note.as_ref().map(|note| format!(" {note}")).unwrap_or_default();
        Err(match fact.value {
            Support::Doubtful => format!(
                "{name} is not known to take {meaning}.{note} If yours does, set \
                `capabilities.{key} = \"enforced\"` in a target file."
            ),
            _ => format!("{name} does not take {meaning}.{note}"),
        })
    }
}
