//! One request's way to the server, and the way back of all that the server sends.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyper::body::Bytes;
use hyper::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use hyper::{HeaderMap, Method};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::{Mutex, Semaphore, mpsc};
use tokio::time::{sleep, timeout};
use toolform::{McpRevision, Output, json_file};

use super::Remote;
use super::body::{self, Cursor, Events, Received};
use super::failure::{Failure, RpcError};
use super::http::{Http, Response};
use super::metadata::Mirrors;
use super::session::{Session, Sessions};
use crate::rpc::{self, Message, Object};
use crate::stray;

pub(super) const CANCELLED: &str = "notifications/cancelled";
pub(super) const INITIALIZE: &str = "initialize";

/// How many large messages are in memory at once.
const LARGE_MESSAGES: usize = 4;
/// How often in a row a server may be unreachable before a stream is given up.
const RESUMPTIONS: usize = 3;
/// How long the end of a stream is awaited after its answer, so that its connection is used again.
const LINGER: Duration = Duration::from_millis(20);

/// A request of the client's.
#[derive(Debug, Clone)]
pub(super) struct Request {
    pub(super) id: Box<RawValue>,
    pub(super) method: String,
    pub(super) revision: McpRevision,
    /// The headers that its body calls for.
    pub(super) headers: HeaderMap,
    pub(super) line: Bytes,
}

impl Request {
    /// What the client gets in place of an answer. A call gets a result, so that the model sees it.
    pub(super) fn failure(&self, failure: &Failure) -> String {
        let text = match failure {
            // A client reads its code, say to choose another revision.
            Failure::Refused(_, Some(error)) => return error.answering(&self.id),
            _ if self.method != "tools/call" => {
                return rpc::error(&self.id, rpc::INTERNAL_ERROR, &failure.to_string());
            }
            _ if failure.may_have_run() => {
                format!("The tool may have run, but there is no result: {failure}.")
            }
            _ => format!("The tool did not run: {failure}."),
        };
        rpc::result(&self.id, &Output::error(text).to_mcp(self.revision))
    }
}

/// An id, spelt in one way however it was written.
pub(super) fn key(id: &RawValue) -> Value {
    serde_json::from_str(id.get()).unwrap_or_else(|_| id.get().into())
}

/// What all exchanges with one server share.
pub(super) struct Link {
    remote: Remote,
    http: Http,
    pub(super) sessions: Sessions,
    pub(super) mirrors: Mutex<Mirrors>,
    /// The ids of the server's own requests that wait for the client.
    pub(super) questions: Mutex<HashSet<Value>>,
    large: Arc<Semaphore>,
    to_client: mpsc::Sender<Received>,
    has_served: AtomicBool,
}

impl Link {
    pub(super) fn new(remote: Remote, to_client: mpsc::Sender<Received>) -> io::Result<Self> {
        Ok(Self {
            http: Http::new(&remote)?,
            remote,
            sessions: Sessions::default(),
            mirrors: Mutex::default(),
            questions: Mutex::default(),
            large: Arc::new(Semaphore::new(LARGE_MESSAGES)),
            to_client,
            has_served: AtomicBool::new(false),
        })
    }

    /// Whether the server has ever accepted a request.
    pub(super) fn has_served(&self) -> bool {
        self.has_served.load(Ordering::Relaxed)
    }

    /// Waits until the client has room for a line.
    pub(super) async fn deliver(&self, line: impl Into<Received>) {
        // A client that has gone needs no telling.
        let _ = self.to_client.send(line.into()).await;
    }

    /// Sends a request and returns its answer. What the server sends before that is delivered.
    pub(super) async fn ask(&self, request: &Request) -> Result<Received, Failure> {
        if request.method == INITIALIZE {
            let (answer, session) = self.initialize(request).await?;
            if let Some(session) = session {
                self.sessions.begin(session);
            }
            return Ok(answer);
        }
        let mut session = match request.revision {
            McpRevision::Stateless => Session::default(),
            _ => self.sessions.current(),
        };
        let post = |session: &Session| {
            let mut headers = session.headers();
            headers.extend(request.headers.clone());
            self.post(headers, request.line.clone())
        };
        let response = match post(&session).await {
            // The server has not looked at the request, so it is safe to send again.
            Err(failure) if session.has_id() && failure.is_unknown_session() => {
                session = self.renew(&session).await?;
                post(&session).await?
            }
            response => response?,
        };
        let answer = self.answer(request, response, &session).await?;
        if request.method == "tools/list" {
            let page = Message::parse(&answer.text).ok().and_then(|answer| answer.result);
            self.mirrors.lock().await.learn(page);
        }
        Ok(answer)
    }

    pub(super) async fn send(
        &self,
        method: Method,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response, Failure> {
        let response = self.http.send(method, headers, body).await?;
        let response = Failure::check(response, &self.remote).await?;
        self.has_served.store(true, Ordering::Relaxed);
        Ok(response)
    }

    pub(super) async fn post(
        &self,
        mut headers: HeaderMap,
        line: Bytes,
    ) -> Result<Response, Failure> {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        self.send(Method::POST, headers, line).await
    }

    /// Opens the session's own stream, or the one that `cursor` is in.
    pub(super) async fn get(&self, session: &Session, cursor: &Cursor) -> Result<Events, Failure> {
        let mut headers = session.headers();
        headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        if let Some(id) = &cursor.last_event_id {
            headers.insert("last-event-id", id.clone());
        }
        match self.send(Method::GET, headers, Bytes::new()).await? {
            response if body::is_event_stream(&response) => Ok(Events::new(response, &self.large)),
            response => Err(Failure::Refused(response.status(), None)),
        }
    }

    /// Reads a response up to the answer, and resumes its stream where the revision allows.
    pub(super) async fn answer(
        &self,
        request: &Request,
        response: Response,
        session: &Session,
    ) -> Result<Received, Failure> {
        let awaited = Some(&key(&request.id));
        if !body::is_event_stream(&response) {
            let status = response.status();
            let body = body::whole(response, &self.large).await?;
            return self.take(body, awaited).await?.ok_or_else(|| {
                Failure::Lost(format!("the server answered {status}, but with no JSON-RPC answer"))
            });
        }
        let (mut events, mut cursor) = (Events::new(response, &self.large), Cursor::default());
        loop {
            while let Some(received) = events.next(&mut cursor).await? {
                if let Some(answer) = self.take(received, awaited).await? {
                    tokio::spawn(timeout(LINGER, async move { events.next(&mut cursor).await }));
                    return Ok(answer);
                }
            }
            let resumed = match (request.revision, &cursor.last_event_id) {
                (McpRevision::Stateless, _) | (_, None) => None,
                _ => self.resume(session, &cursor).await,
            };
            events = resumed.ok_or_else(|| {
                Failure::Lost("the server closed the connection before it answered".to_owned())
            })?;
        }
    }

    async fn resume(&self, session: &Session, cursor: &Cursor) -> Option<Events> {
        for _ in 0..RESUMPTIONS {
            sleep(cursor.retry()).await;
            match self.get(session, cursor).await {
                Ok(events) => return Some(events),
                Err(Failure::Refused(status, _)) if !status.is_server_error() => break,
                Err(_) => {}
            }
        }
        None
    }

    /// Delivers the messages in an event or a body, but returns the answer to `awaited`.
    pub(super) async fn take(
        &self,
        Received { text, mut permit }: Received,
        awaited: Option<&Value>,
    ) -> Result<Option<Received>, Failure> {
        let text = json_file::strip_bom(&text);
        // Revision 2025-03-26 has batches.
        let batch =
            json_file::items(text).map(|items| items.into_iter().map(RawValue::get).collect());
        let mut answer = None;
        for text in batch.unwrap_or_else(|| vec![text]) {
            let message = match Message::parse(text) {
                Ok(message) => message,
                Err(reason)
                    if awaited.is_some() && stray::id_of_answer(text).as_ref() == awaited =>
                {
                    return Err(body::unreadable(&self.remote.secrets.redact(&reason)));
                }
                // Such as the empty event that opens a stream which can be resumed.
                Err(_) => continue,
            };
            self.track_question(&message).await;
            // An error has no id if the server could not read the request.
            let id = message.id.map(key).or(awaited.filter(|_| message.error().is_some()).cloned());
            let is_answer = message.method.is_none() && id.is_some() && id.as_ref() == awaited;
            let received = Received { text: self.line(text, &message, id), permit: permit.take() };
            if is_answer {
                answer = Some(received);
            } else {
                self.deliver(received).await;
            }
        }
        Ok(answer)
    }

    /// A message on one line, as it was written unless it is an error that lacks its id or quotes a secret.
    fn line(&self, text: &str, message: &Message<'_>, id: Option<Value>) -> String {
        match message.error() {
            Some(error) if message.id.is_none() || self.remote.secrets.are_in(error.get()) => {
                match RpcError::redacted(text, &self.remote) {
                    Some(error) => error.answering(&id),
                    None => {
                        rpc::error(&id, rpc::INTERNAL_ERROR, "The server sent a malformed error.")
                    }
                }
            }
            // In JSON, a line break can only be white space.
            _ => text.replace(['\r', '\n'], " "),
        }
    }

    async fn track_question(&self, message: &Message<'_>) {
        match (message.method.as_deref(), message.id) {
            (Some(_), Some(id)) => {
                self.questions.lock().await.insert(key(id));
            }
            (Some(CANCELLED), None)
                if let Some(id) = Object::of(message.params).get("requestId") =>
            {
                self.questions.lock().await.remove(&key(id));
            }
            _ => {}
        }
    }
}
