//! What becomes of the server's messages.

use std::sync::Arc;

use serde_json::value::RawValue;
use toolform::McpRevision;

use super::{CANCELLED, Relay, content};
use crate::lines::log;
use crate::proxy::catalog::ServerTools;
use crate::proxy::content::mend_prompt;
use crate::proxy::fetch::Fetch;
use crate::proxy::pending::{Key, Origin, Request, Stage};
use crate::proxy::{nulls, results};
use crate::rpc::{self, Message, Object};
use crate::stray::Part;

const TASK_STATUS: &str = "notifications/tasks";
const HANDSHAKE_TASK_STATUS: &str = "notifications/tasks/status";

impl Relay {
    pub(super) fn server_sent(&mut self, line: &str, message: &Message<'_>) {
        let line = &message.mended(line);
        let key_in = |name| Object::of(message.params).get(name).map(Key::of);
        match (message.method.as_deref(), message.id.map(Key::of)) {
            (None, Some(key)) => {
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
                for fetch in self.fetches.values_mut() {
                    fetch.is_outdated = true;
                }
            }
            (Some("notifications/progress"), None) if let Some(token) = key_in("progressToken") => {
                let concerned = |request: &&mut Request| request.progress.as_ref() == Some(&token);
                for request in self.requests.values_mut().filter(concerned) {
                    request.clock.restart();
                }
            }
            (Some(method @ (TASK_STATUS | HANDSHAKE_TASK_STATUS)), None)
                if let Some(task) = message.params =>
            {
                let origin = self.tasks.origin(Object::of(Some(task)).get("taskId"));
                let revision = if method == TASK_STATUS {
                    McpRevision::Stateless
                } else {
                    McpRevision::Handshake
                };
                if let Some(task) = results::check_task(task, &origin, revision) {
                    return self.to_client.push(&rpc::replacing(line, "params", &task));
                }
            }
            (_, None) => {}
        }
        let params = message.method.as_deref().zip(message.params);
        match params.and_then(|(method, params)| nulls::remove(method, params)) {
            Some(params) => self.to_client.push(&rpc::replacing(line, "params", &params)),
            None => self.to_client.push(line),
        }
    }

    /// Takes a page of the list. After the last one, what was held for it goes on.
    fn page(&mut self, mut fetch: Fetch, line: &str, message: &Message<'_>) {
        let catalog = match message.outcome().and_then(|result| fetch.add(result)) {
            Ok(Some(cursor)) => return self.ask_for_page(fetch, Some(&cursor)),
            Ok(None) => ServerTools::new(&fetch.pages, &self.proxy).map(Arc::new),
            Err(reason) => Err(format!("the server did not list its tools: {reason}")),
        };
        if let (Ok(catalog), false) = (&catalog, fetch.is_outdated) {
            self.catalog = Some(Arc::clone(catalog));
        }
        for key in &fetch.waiting {
            let Some(mut request) = self.requests.remove(key) else { continue };
            let answer = match (&catalog, &mut request.stage) {
                // The server's own error says best what the client should do, such as to retry in
                // another revision.
                (Err(_), _) if message.error().is_some() => rpc::replacing(line, "id", &request.id),
                (Err(reason), _) => request.failure(reason),
                (Ok(catalog), Stage::Held(call)) if request.method == "tools/call" => {
                    let call = std::mem::take(call);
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
            (Some(result), Stage::Forwarded(origin)) => self.checked(request, result, origin),
            (Some(_), Stage::Held(_)) => {
                return self
                    .to_client
                    .push(&request.failure("the server answered before it was asked"));
            }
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

    /// What the client gets in place of the `result` of a request, unless that can pass as it is.
    fn checked(
        &mut self,
        request: &Request,
        result: &RawValue,
        origin: &Origin,
    ) -> Option<Box<RawValue>> {
        let method = request.method.as_str();
        // `tasks/cancel` and its like name a task too, and say nothing of whose it is.
        if (!matches!(origin, Origin::Other) || !method.starts_with("tasks/"))
            && let Some(task) = results::task(&Object::of(Some(result)))
        {
            self.tasks.note(task, origin);
        }
        if method == "tasks/get" {
            results::check_task(result, origin, request.revision)
        } else if method == "prompts/get" {
            let without_nulls = nulls::remove(method, result);
            mend_prompt(without_nulls.as_deref().unwrap_or(result)).or(without_nulls)
        } else {
            results::check(result, origin, request.revision)
                .or_else(|| nulls::remove(method, result))
        }
    }

    pub(super) fn server_sent_part(&mut self, part: Part<'_>) {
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
            request.client_reply_with_same_id.is_some()
                && request.client_reply_with_same_id == content(message)
        })
    }
}
