//! Decides what becomes of each line. It waits for nothing: lines come in, and lines are queued.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use serde_json::json;
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::catalog::Catalog;
use super::clock::Clock;
use super::fetch::Fetch;
use super::pending::{Called, Key, Request, Stage};
use super::{Proxy, results};
use crate::lines::{Line, Outbox, log};
use crate::rpc::{self, Message, Object};
use crate::stray::{self, Part};
use crate::{Error, listing};

const CANCELLED: &str = "notifications/cancelled";

#[derive(Debug)]
pub(super) struct Relay {
    pub(super) to_client: Outbox,
    pub(super) to_server: Outbox,
    proxy: Proxy,
    /// The server's tools, unless they are yet to be fetched or have changed.
    catalog: Option<Arc<Catalog>>,
    requests: HashMap<Key, Request>,
    /// Our own listings, by the id of the page that each waits for.
    fetches: HashMap<Key, Fetch>,
    /// The calls that became tasks, whose results come with later requests.
    tasks: HashMap<Key, Called>,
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
            requests: HashMap::new(),
            fetches: HashMap::new(),
            tasks: HashMap::new(),
            last_id: RandomState::new().hash_one(()),
            ending: None,
        }
    }

    /// Whether the server has got all that is for it, and owes no answer.
    pub(super) fn is_idle(&self) -> bool {
        self.to_server.is_empty() && self.requests.values().all(Request::is_open_ended)
    }

    pub(super) fn client_wrote(&mut self, line: Line) {
        for_each_message(line, |text, message| match message {
            Ok(message) => self.client_sent(text, &message),
            Err(reason) => self.to_client.push(&rpc::unreadable(text, &reason)),
        });
    }

    pub(super) fn server_wrote(&mut self, line: Line) {
        let damage = line.damage();
        for_each_message(line, |text, message| match message {
            Ok(message) => self.server_sent(text, &message),
            Err(_) => {
                for part in stray::sift(text, damage.as_deref()) {
                    self.rescue(part);
                }
            }
        });
    }

    fn rescue(&mut self, part: Part<'_>) {
        match part {
            Part::Message(text, message) if !self.is_echo(&message) => {
                self.server_sent(text, &message);
            }
            Part::Message(text, _) | Part::Junk(text) => log(text),
            Part::Broken { text, id, reason } => {
                let reason = format!("the server's answer cannot be read: {reason}");
                if !self.fail(&Key::of(&rpc::raw(&id)), &reason) {
                    log(text);
                }
            }
        }
    }

    /// Whether this is an answer of the client's, which the server has logged.
    fn is_echo(&self, message: &Message<'_>) -> bool {
        let request = message.id.and_then(|id| self.requests.get(&Key::of(id)));
        request.is_some_and(|request| {
            request.namesake.is_some() && request.namesake == content(message)
        })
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

    fn client_sent(&mut self, line: &str, message: &Message<'_>) {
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
                    request.namesake = content(message);
                }
            }
            (_, None) => {}
        }
        self.to_server.push(line);
    }

    fn begin(&mut self, mut request: Request, line: &str, params: Object<'_>) {
        let key = Key::of(&request.id);
        if self.requests.contains_key(&key) {
            let message = "An open request has the same id.";
            return self.to_client.push(&rpc::error(&request.id, rpc::INVALID_REQUEST, message));
        }
        if let Some(reason) = &self.ending {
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
                // A name that is not known may be that of a tool that came unannounced.
                let name: String = params.read("name").unwrap_or_default();
                let knows = |catalog: &Arc<Catalog>| catalog.tools.declared_tool(&name).is_ok();
                if let Some(catalog) = self.catalog.clone().filter(knows) {
                    return self.call(request, line, params, catalog);
                }
                request.stage = Stage::Held(line.to_owned());
                if let Some(fetch) = self.fetches.values_mut().find(|fetch| !fetch.is_outdated) {
                    fetch.waiting.push(key.clone());
                } else {
                    let params = Fetch::params_for(&params);
                    self.ask_for_page(
                        Fetch::new(&params, key.clone(), request.clock.clone()),
                        None,
                    );
                }
            }
            method => {
                let task =
                    params.get("taskId").filter(|_| matches!(method, "tasks/result" | "tasks/get"));
                request.stage =
                    Stage::Forwarded(task.and_then(|id| self.tasks.get(&Key::of(id)).cloned()));
                self.to_server.push(line);
            }
        }
        self.requests.insert(key, request);
    }

    /// Forwards a good call, and answers a bad one.
    fn call(
        &mut self,
        mut request: Request,
        line: &str,
        mut params: Object<'_>,
        catalog: Arc<Catalog>,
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
        request.stage = Stage::Forwarded(Some(Called { catalog, declared_name: name }));
        self.requests.insert(Key::of(&request.id), request);
    }

    fn ask_for_page(&mut self, fetch: Fetch, cursor: Option<&str>) {
        self.last_id = self.last_id.wrapping_add(1);
        let id = rpc::raw(&format!("toolform-{:x}", self.last_id));
        self.to_server.push(&fetch.request(&id, cursor));
        self.fetches.insert(Key::of(&id), fetch);
    }

    fn server_sent(&mut self, line: &str, message: &Message<'_>) {
        let key_in = |name| Object::of(message.params).get(name).map(Key::of);
        match (message.method.as_deref(), message.id.map(Key::of)) {
            (None, Some(key)) => {
                let line = &message.mended(line);
                if let Some(fetch) = self.fetches.remove(&key) {
                    self.page(fetch, line, message);
                } else if let Some(request) = self.requests.remove(&key) {
                    self.answer(&request, line, message);
                }
                // Any other was cancelled or has timed out, and its result is not checked.
                return;
            }
            // A server that logs what it sends would otherwise ask twice.
            (Some(_), Some(key)) if self.clocks().any(|clock| clock.waits_for(&key)) => {
                return log(line);
            }
            (Some(method), Some(key)) => self.clocks().for_each(|clock| clock.pause(&key, method)),
            (Some(CANCELLED), None) if let Some(key) = key_in("requestId") => {
                self.clocks().for_each(|clock| clock.resume(&key));
            }
            (Some("notifications/tools/list_changed"), None) => {
                self.catalog = None;
                self.fetches.values_mut().for_each(|fetch| fetch.is_outdated = true);
            }
            (Some("notifications/progress"), None) if let Some(token) = key_in("progressToken") => {
                let concerned = |request: &&mut Request| request.progress.as_ref() == Some(&token);
                self.requests
                    .values_mut()
                    .filter(concerned)
                    .for_each(|request| request.clock.restart());
            }
            (_, None) => {}
        }
        self.to_client.push(line);
    }

    /// Takes a page of the list. After the last one, what was held for it goes on.
    fn page(&mut self, mut fetch: Fetch, line: &str, message: &Message<'_>) {
        let catalog = match message.outcome().and_then(|result| fetch.add(result)) {
            Ok(Some(cursor)) => return self.ask_for_page(fetch, Some(&cursor)),
            Ok(None) => Ok(Arc::new(Catalog::new(&fetch.pages, &self.proxy))),
            Err(reason) => Err(format!("the server did not list its tools: {reason}")),
        };
        if let (Ok(catalog), false) = (&catalog, fetch.is_outdated) {
            self.catalog = Some(Arc::clone(catalog));
        }
        for key in &fetch.waiting {
            let Some(request) = self.requests.remove(key) else { continue };
            let answer = match (&catalog, &request.stage) {
                // The server's own error says best what the client should do, such as to retry in
                // another revision.
                (Err(_), _) if message.error().is_some() => rpc::replacing(line, "id", &request.id),
                (Err(reason), _) => request.failure(reason),
                (Ok(catalog), Stage::Held(call)) if request.method == "tools/call" => {
                    let call = call.clone();
                    let params =
                        Object::of(Message::parse(&call).ok().and_then(|call| call.params));
                    self.call(request, &call, params, Arc::clone(catalog));
                    continue;
                }
                (Ok(catalog), _) => {
                    let tools = catalog.list(request.revision);
                    rpc::result(&request.id, &fetch.result(&tools, request.revision))
                }
            };
            self.to_client.push(&answer);
        }
    }

    /// Passes on the server's answer, with any tool's result in it checked.
    fn answer(&mut self, request: &Request, line: &str, message: &Message<'_>) {
        let replacement = match (message.result, &request.stage) {
            _ if message.error().is_some() => None,
            (None, _) => {
                return self.to_client.push(&request.failure("the server's answer is empty"));
            }
            (Some(result), Stage::Forwarded(Some(called))) if let Some(tool) = called.tool() => {
                let mut members = Object::of(Some(result));
                if let Some(task) = results::task(&members) {
                    self.tasks.insert(task, called.clone());
                }
                let check = |result| results::check(result, tool, request.revision);
                if request.method == "tasks/get" {
                    // A task that is done holds the tool's result.
                    members.get("result").and_then(check).map(|checked| {
                        members.set("result", &checked);
                        rpc::raw(&members)
                    })
                } else {
                    check(result)
                }
            }
            _ => None,
        };
        let is_object = |result: &RawValue| result.get().starts_with('{');
        match replacement {
            None if message.outcome().is_ok_and(|result| !is_object(result)) => {
                self.to_client.push(&request.failure("the server's result is not an object"));
            }
            Some(result) => self.to_client.push(&rpc::replacing(line, "result", &result)),
            None => self.to_client.push(line),
        }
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
    let is_batch =
        |items: &Vec<&RawValue>| items.iter().any(|item| Message::parse(item.get()).is_ok());
    let batch =
        text.trim_start().starts_with('[').then(|| serde_json::from_str(&text).ok()).flatten();
    let mut read = |text: &str| take(text, Message::parse(text).map_err(|error| error.to_string()));
    match batch.filter(is_batch) {
        Some(items) => items.into_iter().map(RawValue::get).for_each(read),
        None => read(&text),
    }
}
