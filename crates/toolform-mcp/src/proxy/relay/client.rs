//! What becomes of the client's messages.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::{CANCELLED, Relay, content};
use crate::lines::log;
use crate::proxy::catalog::ServerTools;
use crate::proxy::clock::Clock;
use crate::proxy::fetch::Fetch;
use crate::proxy::pending::{Called, Key, Origin, Request, Stage};
use crate::proxy::results;
use crate::rpc::{self, Message, Object};
use crate::{listing, stray};

/// How long after one listing for a name that is not known the next may be.
const SEARCH_INTERVAL: Duration = Duration::from_secs(10);

const FULL: &str = "the proxy is at its limit on requests that wait; try again later";

impl Relay {
    pub(super) fn client_sent(&mut self, line: &str, message: &Message<'_>) {
        let params = Object::of(message.params);
        match (message.method.as_deref(), message.id) {
            (Some(method), Some(id)) => {
                let request = Request::new(id, method, &params, Clock::start(self.proxy.timeout));
                return self.begin(request, line, params);
            }
            // A lenient server would run it, unchecked.
            (Some("tools/call"), None) => return log("toolform: dropped a call that has no id"),
            (Some(CANCELLED), None) => {
                let key = params.get("requestId").map(Key::of);
                let request = key.and_then(|key| self.requests.remove(&key));
                if request.is_some_and(|request| matches!(request.stage, Stage::Held(_))) {
                    return;
                }
            }
            (None, Some(id)) => {
                let key = Key::of(id);
                self.clocks().for_each(|clock| clock.resume(&key));
                if let Some(request) = self.requests.get_mut(&key) {
                    request.client_reply_with_same_id = content(message);
                }
            }
            (_, None) => {}
        }
        self.to_server.push(line);
    }

    /// Tells whoever waits: the client for a request, and the server for an answer. The two sides
    /// number their requests apart, so the same id may be open in both directions.
    pub(super) fn client_sent_unreadable(&mut self, line: &str, reason: &str) {
        let Some(id) = stray::id_of_answer(line) else {
            return self.to_client.push(&rpc::unreadable(line, reason));
        };
        let reason = format!("The client's answer cannot be read: {reason}.");
        let failure = rpc::error(&id, rpc::INTERNAL_ERROR, &reason);
        if let Ok(message) = Message::parse(&failure) {
            self.client_sent(&failure, &message);
        }
    }

    fn begin(&mut self, mut request: Request, line: &str, params: Object<'_>) {
        let key = Key::of(&request.id);
        if self.requests.contains_key(&key) {
            return self.to_client.push(&rpc::repeated_id(&request.id));
        }
        if let Some(reason) = self.ending.as_deref().or(self.is_full().then_some(FULL)) {
            request.stage = Stage::Held(String::new());
            return self.to_client.push(&request.failure(reason));
        }
        match request.method.as_str() {
            "tools/list"
                if params.read::<String>("cursor").is_some_and(|cursor| !cursor.is_empty()) =>
            {
                let refusal = rpc::error(&request.id, rpc::INVALID_PARAMS, listing::NO_CURSORS);
                return self.to_client.push(&refusal);
            }
            "tools/list" => {
                request.stage = Stage::Held(String::new());
                self.ask_for_page(Fetch::new(&params, key.clone(), request.clock.clone()), None);
            }
            "tools/call" => {
                if let Some(catalog) = self.catalog_for(&params) {
                    return self.call(request, line, params, catalog);
                }
                request.stage = Stage::Held(line.to_owned());
                if let Some(fetch) = self.fetches.values_mut().find(|fetch| !fetch.is_outdated) {
                    fetch.waiting.push(key.clone());
                    fetch.held_bytes += line.len();
                } else {
                    if self.catalog.is_some() {
                        self.next_search = Instant::now() + SEARCH_INTERVAL;
                    }
                    let params = Fetch::params_for(&params);
                    let mut fetch = Fetch::new(&params, key.clone(), request.clock.clone());
                    fetch.held_bytes = line.len();
                    self.ask_for_page(fetch, None);
                }
            }
            "tasks/result" | "tasks/get" => {
                request.stage = Stage::Forwarded(self.tasks.origin(params.get("taskId")));
                // Written anew, so that it names no second task under the same key.
                self.to_server.push(&rpc::replacing(line, "params", &params));
            }
            _ => self.to_server.push(line),
        }
        self.requests.insert(key, request);
    }

    /// The tools by which to judge a call now. A name that is not known may be that of a tool that
    /// came unannounced, so it waits for a listing if one is under way or may be made.
    fn catalog_for(&self, call: &Object<'_>) -> Option<Arc<ServerTools>> {
        let name: String = call.read("name").unwrap_or_default();
        let may_wait = Instant::now() >= self.next_search
            || self.fetches.values().any(|fetch| !fetch.is_outdated);
        self.catalog.clone().filter(|it| !may_wait || it.tools.declared_tool(&name).is_ok())
    }

    /// Forwards a good call, and answers a bad one.
    pub(super) fn call(
        &mut self,
        mut request: Request,
        line: &str,
        mut params: Object<'_>,
        catalog: Arc<ServerTools>,
    ) {
        let name: String = params.read("name").unwrap_or_default();
        let refusal = match catalog.tools.declared_tool(&name) {
            Err(unknown) => {
                Some(rpc::error(&request.id, rpc::INVALID_PARAMS, &unknown.to_string()))
            }
            Ok(tool) => catalog.decode(tool, &mut params).err().map(|feedback| {
                rpc::result(&request.id, &results::error(&feedback.to_string(), request.revision))
            }),
        };
        if let Some(refusal) = refusal {
            return self.to_client.push(&refusal);
        }
        self.to_server.push(&rpc::replacing(line, "params", &params));
        request.stage = Stage::Forwarded(Origin::Call(Called { catalog, declared_name: name }));
        self.requests.insert(Key::of(&request.id), request);
    }

    pub(super) fn ask_for_page(&mut self, fetch: Fetch, cursor: Option<&str>) {
        self.last_id = self.last_id.wrapping_add(1);
        let id = rpc::raw(&format!("toolform-{:x}", self.last_id));
        self.to_server.push(&fetch.request(&id, cursor));
        self.fetches.insert(Key::of(&id), fetch);
    }
}
