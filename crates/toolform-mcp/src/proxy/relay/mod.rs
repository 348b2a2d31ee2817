//! Decides what becomes of each line. It waits for nothing: lines come in, and lines are queued.

mod client;
mod server;

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use serde_json::json;
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::Proxy;
use super::catalog::ServerTools;
use super::clock::Clock;
use super::fetch::Fetch;
use super::pending::{Key, Request, Stage};
use super::tasks::Tasks;
use crate::lines::{LINE_BYTES, Line, Outbox};
use crate::rpc::{self, Message};
use crate::{Error, stray};

const CANCELLED: &str = "notifications/cancelled";

/// While this many requests are open, or this much waits for the server, new ones are refused.
const MOST_OPEN: usize = 10_000;
const WAITING_BYTES: usize = LINE_BYTES;

/// Each item that is no message gets an answer, which can be fifty times its size.
const BATCH_ITEMS: usize = MOST_OPEN;

#[derive(Debug)]
pub(super) struct Relay {
    pub(super) to_client: Outbox,
    pub(super) to_server: Outbox,
    proxy: Proxy,
    /// The server's tools, unless they are yet to be fetched or have changed.
    catalog: Option<Arc<ServerTools>>,
    /// When a name that is not known may next cause a listing.
    next_search: Instant,
    requests: HashMap<Key, Request>,
    /// Our own listings, by the id of the page that each waits for.
    fetches: HashMap<Key, Fetch>,
    tasks: Tasks,
    /// Counts our own requests from a random start, so that a client that is a proxy too has others.
    last_id: u64,
    /// Why the server can answer no more.
    ending: Option<String>,
}

impl Relay {
    pub(super) fn new(proxy: Proxy) -> Self {
        Self {
            to_client: Outbox::default(),
            to_server: Outbox::default(),
            proxy,
            catalog: None,
            next_search: Instant::now(),
            requests: HashMap::new(),
            fetches: HashMap::new(),
            tasks: Tasks::default(),
            last_id: RandomState::new().hash_one(()),
            ending: None,
        }
    }

    /// Whether the server has got all that is for it, and owes no answer.
    pub(super) fn is_idle(&self) -> bool {
        self.to_server.is_empty() && self.requests.values().all(Request::is_open_ended)
    }

    fn is_full(&self) -> bool {
        let held: usize = self.fetches.values().map(|fetch| fetch.held_bytes).sum();
        self.requests.len().max(self.fetches.len()) >= MOST_OPEN
            || held + self.to_server.len() >= WAITING_BYTES
    }

    /// Whether the client must not be read, since even refusals and notifications pile up.
    pub(super) fn is_backed_up(&self) -> bool {
        self.to_client.len().max(self.to_server.len()) >= 2 * WAITING_BYTES
    }

    pub(super) fn client_wrote(&mut self, line: Line) {
        for_each_message(line, |text, message| match message {
            Ok(message) => self.client_sent(text, &message),
            Err(reason) => self.client_sent_unreadable(text, &reason),
        });
    }

    pub(super) fn server_wrote(&mut self, line: Line) {
        let damage = line.damage();
        for_each_message(line, |text, message| match message {
            Ok(message) => self.server_sent(text, &message),
            Err(_) => {
                for part in stray::extract_messages(text, damage.as_deref()) {
                    self.server_sent_part(part);
                }
            }
        });
    }

    /// The clocks of all that is open.
    fn clocks(&mut self) -> impl Iterator<Item = &mut Clock> {
        let fetches = self.fetches.values_mut().map(|fetch| &mut fetch.clock);
        self.requests.values_mut().map(|request| &mut request.clock).chain(fetches)
    }

    /// Fails the requests whose time is up, and returns when to do so next.
    pub(super) fn expire(&mut self, now: Instant) -> Instant {
        let requests = self.requests.iter().filter(|(_, request)| !request.is_open_ended());
        let deadlines = requests
            .map(|(key, request)| (key, request.clock.due()))
            .chain(self.fetches.iter().map(|(key, fetch)| (key, fetch.clock.due())));
        let (mut late, mut next) = (Vec::new(), now + self.proxy.timeout);
        for (key, deadline) in deadlines {
            if deadline > now {
                next = next.min(deadline);
            } else {
                late.push(key.clone());
            }
        }

        let reason = Error::Timeout(self.proxy.timeout).to_string();
        for key in late {
            if let Some(Request { id, method, stage: Stage::Forwarded(_), .. }) =
                self.requests.get(&key)
                && method != "initialize"
            {
                let params = json!({"requestId": id, "reason": "The request timed out."});
                self.to_server.push(&rpc::notification(CANCELLED, &params));
            }
            self.fail(&key, &reason);
        }
        next
    }

    /// Fails every open request, and each one that is still to come.
    pub(super) fn give_up(&mut self, reason: String) {
        for (_, request) in self.requests.drain() {
            self.to_client.push(&request.failure(&reason));
        }
        self.ending = Some(reason);
    }

    /// Fails a request, or those that wait for a fetch. Returns whether `key` was that of either.
    fn fail(&mut self, key: &Key, reason: &str) -> bool {
        if let Some(request) = self.requests.remove(key) {
            self.to_client.push(&request.failure(reason));
        } else if let Some(fetch) = self.fetches.remove(key) {
            for key in &fetch.waiting {
                self.fail(key, reason);
            }
        } else {
            return false;
        }
        true
    }
}

/// What an answer says.
fn content(answer: &Message<'_>) -> Option<Key> {
    answer.error().or(answer.result).map(Key::of)
}

/// Hands over the message in a line, or why it is none. A batch, which only revision 2025-03-26
/// has, is taken apart, so that no call in it goes unchecked.
fn for_each_message(line: Line, mut take: impl FnMut(&str, Result<Message<'_>, String>)) {
    let text = match line {
        Line::Text(text) => text,
        Line::Unreadable { ends, reason } => return take(&ends, Err(reason)),
    };
    let is_batch = |items: &Vec<&RawValue>| {
        items.len() <= BATCH_ITEMS && items.iter().any(|item| Message::parse(item.get()).is_ok())
    };
    let batch =
        text.trim_start().starts_with('[').then(|| serde_json::from_str(&text).ok()).flatten();
    let mut read = |text: &str| take(text, Message::parse(text));
    match batch.filter(is_batch) {
        Some(items) => items.into_iter().map(RawValue::get).for_each(read),
        None => read(&text),
    }
}
