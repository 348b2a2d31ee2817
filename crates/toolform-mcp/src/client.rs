//! The client's side of a conversation with a server.

use rmcp::model::ProtocolVersion;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::Error;
use crate::endpoint::{ServerInput, ServerOutput};
use crate::lines::{Line, LineReader, Outbox, log};
use crate::pages::Pages;
use crate::rpc::{self, Message, Object};
use crate::stray::{self, Part};

/// The server's result, or its reason for giving none.
pub(crate) type Answer = Result<Box<RawValue>, Refusal>;

#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) reason: String,
    code: Option<i32>,
}

/// The code with which a client says that its user refused to sample.
const USER_REJECTED: i32 = -1;

/// What the client says that it can do for the server.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Offer {
    Nothing,
    /// Sampling, elicitation and roots. It is for a client that calls no tool, and so needs none.
    Everything,
}

pub(crate) struct Client {
    input: ServerInput,
    output: LineReader<ServerOutput>,
    offer: Offer,
    outbox: Outbox,
    last_id: u64,
    /// What each request carries, if the server has no handshake.
    meta: Option<Value>,
}

impl Client {
    pub(crate) fn new(input: ServerInput, output: ServerOutput, offer: Offer) -> Self {
        let (output, outbox) = (LineReader::new(output), Outbox::default());
        Self { input, output, offer, outbox, last_id: 0, meta: None }
    }

    /// Opens the session, and fetches every page of the list of tools.
    pub(crate) async fn list(&mut self) -> Result<Pages, Error> {
        let client = json!({"name": "toolform", "version": env!("CARGO_PKG_VERSION")});
        let capabilities = match self.offer {
            Offer::Nothing => json!({}),
            Offer::Everything => json!({"sampling": {}, "elicitation": {}, "roots": {}}),
        };
        let hello = json!({
            "protocolVersion": ProtocolVersion::LATEST_WITH_INITIALIZE,
            "capabilities": capabilities,
            "clientInfo": client,
        });
        // The handshake goes first: a newer server refuses it cleanly, while an older one may exit
        // on any other opening.
        let greeting = self.ask("initialize", hello).await?;
        let offers_no_tools = greeting.as_deref().is_ok_and(|greeting| {
            let greeting = Object::of(Some(greeting));
            greeting
                .get("capabilities")
                .is_some_and(|all| Object::of(Some(all)).get("tools").is_none())
        });
        let refusal = greeting.err().map(|refusal| refusal.reason);
        if refusal.is_some() {
            self.meta = Some(json!({
                rpc::VERSION_KEY: ProtocolVersion::V_2026_07_28,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
                "io.modelcontextprotocol/clientInfo": client,
            }));
        } else {
            self.notify("notifications/initialized", &json!({}));
        }

        let (mut pages, mut params) = (Pages::default(), json!({}));
        loop {
            let page = match self.ask("tools/list", params).await? {
                // A server of prompts or resources. One that only forgot to offer tools has answered.
                Err(Refusal { code: Some(rpc::METHOD_NOT_FOUND), .. }) if offers_no_tools => {
                    return Ok(pages);
                }
                page => page.map_err(|refusal| refusal.reason),
            };
            match page.and_then(|page| pages.add(&page)) {
                Ok(Some(cursor)) => params = json!({"cursor": cursor}),
                Ok(None) => return Ok(pages),
                Err(reason) => {
                    let earlier = refusal.filter(|why| *why != reason);
                    let earlier =
                        earlier.map(|why| format!("; it refused `initialize` too: {why}"));
                    return Err(Error::Protocol(format!(
                        "the server did not list its tools: {reason}{}",
                        earlier.unwrap_or_default()
                    )));
                }
            }
        }
    }

    /// Closes the server's input. Its output is to be kept until it has ended, since a server that
    /// still has something to say would crash on a closed pipe.
    pub(crate) fn hang_up(self) -> LineReader<ServerOutput> {
        self.output
    }

    async fn ask(&mut self, method: &str, params: Value) -> Result<Answer, Error> {
        let id = self.request(method, params);
        loop {
            let answers = self.answers().await.ok_or(Error::Ended(None))?;
            if let Some((_, answer)) = answers.into_iter().find(|(its_id, _)| *its_id == id) {
                return Ok(answer);
            }
        }
    }

    /// Queues a request, and returns its id.
    pub(crate) fn request(&mut self, method: &str, mut params: Value) -> u64 {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.last_id += 1;
        self.outbox.push(&rpc::request(&self.last_id, method, &params));
        self.last_id
    }

    pub(crate) fn notify(&mut self, method: &str, params: &Value) {
        self.outbox.push(&rpc::notification(method, params));
    }

    /// Sends what is queued while it waits for the server's next line, and returns the answers in
    /// that. `None` if the server has ended. It is safe to cancel.
    pub(crate) async fn answers(&mut self) -> Option<Vec<(u64, Answer)>> {
        let line = loop {
            tokio::select! {
                biased;
                // If the server has gone, its output tells so, after its last line.
                _ = self.outbox.send(&mut self.input), if !self.outbox.is_empty() => {}
                line = self.output.next() => break line?,
            }
        };
        let damage = line.damage();
        let (Line::Text(text) | Line::Unreadable { ends: text, .. }) = &line;
        let parts = match Message::parse(text) {
            Ok(message) if damage.is_none() => vec![Part::Message(text, message)],
            _ => stray::extract_messages(text, damage.as_deref()),
        };
        let mut answers = Vec::new();
        for part in parts {
            match part {
                Part::Message(_, message) => answers.extend(self.take(&message)),
                Part::Broken { id, reason, .. }
                    if let Some(id) = id.as_u64().filter(|id| *id <= self.last_id) =>
                {
                    let reason = format!("its answer cannot be read: {reason}");
                    answers.push((id, Err(Refusal { reason, code: None })));
                }
                Part::Junk(text) | Part::Broken { text, .. } => log(text),
            }
        }
        Some(answers)
    }

    /// Answers the server's own requests, and picks out its answers to ours.
    fn take(&mut self, message: &Message<'_>) -> Option<(u64, Answer)> {
        let id = message.id?;
        self.outbox.push(&match (message.method.as_deref(), self.offer) {
            (Some("ping"), _) => rpc::result(&id, &json!({})),
            (Some("roots/list"), Offer::Everything) => rpc::result(&id, &json!({"roots": []})),
            (Some("elicitation/create"), Offer::Everything) => {
                rpc::result(&id, &json!({"action": "cancel"}))
            }
            (Some("sampling/createMessage"), Offer::Everything) => {
                rpc::error(&id, USER_REJECTED, "This client only lists tools.")
            }
            (Some(_), _) => rpc::error(&id, rpc::METHOD_NOT_FOUND, "Method not found"),
            (None, _) => {
                let code = Object::of(message.error()).read("code");
                let answer = message.outcome().map_err(|reason| Refusal { reason, code });
                return Some((id.get().parse().ok()?, answer.map(ToOwned::to_owned)));
            }
        });
        None
    }
}
