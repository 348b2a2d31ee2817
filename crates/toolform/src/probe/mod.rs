//! Tries a target's rules on a live server.
//!
//! A [`Probe`] makes up the requests and judges the answers, and its caller sends them. Each request
//! declares one small tool as it is written, and asks for a call.
//!
//! ```
//! use toolform::Target;
//! use toolform::probe::{Probe, Response};
//!
//! let probe = Probe::new(&Target::Anthropic, "some-model")?.only(&["root.anyOf"])?;
//! // This server takes everything.
//! let mut run = probe.start(|_request| {
//!     let body = r#"{"type": "message", "stop_reason": "tool_use", "content": [
//!         {"type": "tool_use", "id": "t1", "name": "probe", "input": {"v": "a"}}
//!     ]}"#;
//!     Ok(Response { status: 200, body: body.into() })
//! })?;
//! while let Some(finding) = run.step()? {
//!     assert_eq!(finding.is_disagreement(), finding.rule() == "root.anyOf");
//! }
//! assert_eq!(run.amendments()[0].entries[0].value["value"], "ignored");
//! # Ok::<(), toolform::probe::ProbeError>(())
//! ```

mod amend;
mod amounts;
mod features;
mod finding;
mod keywords;
mod plan;
mod request;
mod response;
mod run;
mod sample;
mod subject;

use std::ops::RangeInclusive;

pub use self::amend::{Amendment, Entry};
pub use self::finding::{Finding, Outcome};
use self::plan::Trial;
use self::request::Api;
pub use self::response::Response;
pub use self::run::Run;
use crate::target::{Target, Wire};
use crate::util::text;

/// The trials of one target's rules with one model.
#[derive(Debug, Clone)]
pub struct Probe {
    target: Target,
    api: Api,
    model: String,
    max_tokens: u32,
    trials: Vec<Trial>,
}

impl Probe {
    /// The default for [`max_tokens`](Self::max_tokens). A call is short, but a model may think first.
    pub const MAX_TOKENS: u32 = 2048;

    /// Plans a trial for each rule that a small request can decide.
    ///
    /// # Errors
    ///
    /// If the target's wire format is not OpenAI's, Anthropic's or Gemini's `generateContent`.
    pub fn new(target: &Target, model: &str) -> Result<Self, ProbeError> {
        let api = Api::of(target.wire()).ok_or(ProbeError::Wire(target.wire()))?;
        let (model, trials) = (model.to_owned(), plan::trials(target.dialect()));
        Ok(Self { target: target.clone(), api, model, max_tokens: Self::MAX_TOKENS, trials })
    }

    /// Sets how many tokens the model may spend on one answer.
    #[must_use]
    pub fn max_tokens(self, max_tokens: u32) -> Self {
        Self { max_tokens, ..self }
    }

    /// Keeps only these rules, such as `keywords.minimum` or all of `limits`, and those whose
    /// results they depend on.
    ///
    /// # Errors
    ///
    /// If a name is that of no rule that can be tried.
    pub fn only(mut self, names: &[impl AsRef<str>]) -> Result<Self, ProbeError> {
        let names = || names.iter().map(AsRef::as_ref);
        let is_known = |name: &&str| self.trials.iter().any(|trial| trial.subject.is_under(name));
        if let Some(name) = names().find(|name| !is_known(name)) {
            return Err(ProbeError::Rule(text::quote(name)));
        }
        plan::narrow(&mut self.trials, |subject| names().any(|name| subject.is_under(name)));
        Ok(self)
    }

    /// The names of the rules, in the order of their trials.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = String> {
        self.trials.iter().map(|trial| trial.subject.to_string())
    }

    /// How many requests a run makes: from the number for a server that takes each sample, with
    /// two for each limit, to the most that any server can cause.
    pub fn requests(&self) -> RangeInclusive<usize> {
        let (usual, most) = (self.trials.iter().map(Trial::requests))
            .fold((0, 0), |(usual, most), own| (usual + own.start(), most + own.end()));
        // Each may be repeated, and followed by the control request.
        1 + usual..=self.styles().len() + 4 * most
    }

    /// The path to post to, given that of the server's base URL as the API's SDKs take it.
    pub fn path(&self, base: &str) -> String {
        self.api.path(base, &self.model)
    }

    /// The header in which the API takes its key.
    pub fn key_header(&self) -> &'static str {
        self.api.key_header()
    }

    /// The other headers that the API wants, besides the content type.
    pub fn headers(&self) -> &'static [(&'static str, &'static str)] {
        self.api.headers()
    }

    /// Sends the control request, which every server should take. `send` posts a body, and its error
    /// says why no response came.
    ///
    /// # Errors
    ///
    /// If the model does not answer it with a call, since nothing could then be learnt.
    pub fn start<S>(&self, send: S) -> Result<Run<'_, S>, ProbeError>
    where
        S: FnMut(&serde_json::Value) -> Result<Response, String>,
    {
        Run::start(self, send)
    }
}

/// Why a probe cannot start or go on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProbeError {
    /// The target has a wire format that cannot be probed.
    #[error(
        "the wire format {0} cannot be probed; openai-chat, openai-responses, anthropic and gemini can"
    )]
    Wire(Wire),
    /// No trial has this name.
    #[error("no rule of this target that can be tried is named {0}")]
    Rule(String),
    /// The control request failed. The reason may hold the server's words, whole and unescaped.
    #[error("the control request failed: {0}")]
    Control(String),
}
