//! The sessions of the revisions up to 2025-11-25: their start, their own stream, and their end.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Bytes;
use hyper::header::{HeaderName, HeaderValue};
use hyper::{HeaderMap, Method};
use serde_json::json;
use tokio::sync::{Mutex, Notify, watch};
use tokio::time::{sleep, timeout};

use super::body::{Cursor, Received};
use super::failure::Failure;
use super::link::{CANCELLED, Link, Request};
use super::metadata::PROTOCOL_VERSION;
use crate::lines::log;
use crate::rpc::{self, Message, Object};

pub(super) const INITIALIZED: &str = "notifications/initialized";
const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

/// How long the first requests wait for the session's stream, without which a server drops what it
/// sends there. Some servers hold back its headers until they have an event.
const STREAM_OPENING: Duration = Duration::from_millis(250);
/// The longest pause between tries to open the session's stream again.
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Default)]
pub(super) struct Session {
    id: Option<HeaderValue>,
    version: Option<HeaderValue>,
    /// The client's `initialize`, with which another session can be begun.
    hello: Option<Arc<Request>>,
    is_initialized: bool,
}

impl Session {
    pub(super) fn has_id(&self) -> bool {
        self.id.is_some()
    }

    pub(super) fn headers(&self) -> HeaderMap {
        let headers = [(SESSION_ID, &self.id), (PROTOCOL_VERSION, &self.version)];
        headers.into_iter().filter_map(|(name, value)| Some((name, value.clone()?))).collect()
    }
}

/// The current session, which a new one may replace.
#[derive(Debug, Default)]
pub(super) struct Sessions {
    current: watch::Sender<Session>,
    /// Held while a session is replaced, so that requests which find it gone begin only one.
    renewal: Mutex<()>,
    /// Told when the server has answered a request for the session's stream.
    stream_opened: Notify,
}

impl Sessions {
    pub(super) fn current(&self) -> Session {
        self.current.borrow().clone()
    }

    pub(super) fn begin(&self, session: Session) {
        self.current.send_replace(session);
    }
}

impl Link {
    /// The answer to `initialize`, and the session unless the server refused.
    pub(super) async fn initialize(
        &self,
        hello: &Request,
    ) -> Result<(Received, Option<Session>), Failure> {
        let response = self.post(HeaderMap::new(), hello.line.clone()).await?;
        let id = response.headers().get(SESSION_ID).cloned();
        let mut session =
            Session { id, hello: Some(Arc::new(hello.clone())), ..Session::default() };
        let answer = self.answer(hello, response, &session).await?;
        let result = Message::parse(&answer.text).and_then(|answer| answer.outcome()).ok();
        let version = Object::of(result).read::<String>("protocolVersion");
        session.version = version.and_then(|version| version.try_into().ok());
        let session = result.map(|_| session);
        Ok((answer, session))
    }

    /// Sends `notifications/initialized`, upon which the session is in use.
    pub(super) async fn confirm(&self, session: Session, line: Bytes) -> Result<(), Failure> {
        self.post(session.headers(), line).await?;
        let opened = self.sessions.stream_opened.notified();
        self.sessions.begin(Session { is_initialized: true, ..session });
        let _ = timeout(STREAM_OPENING, opened).await;
        Ok(())
    }

    /// Begins a session in place of one that the server has forgotten, as the client began that.
    pub(super) async fn renew(&self, expired: &Session) -> Result<Session, Failure> {
        let _renewal = self.sessions.renewal.lock().await;
        let current = self.sessions.current();
        let Some(hello) = expired.hello.as_ref().filter(|_| current.id == expired.id) else {
            return Ok(current);
        };
        // The new session numbers its requests anew, and must not get answers to these.
        let questions = std::mem::take(&mut *self.questions.lock().await);
        for id in questions {
            let params = json!({"requestId": id, "reason": "The server ended the session."});
            self.deliver(rpc::notification(CANCELLED, &params)).await;
        }
        let renewed = async {
            let refused = || Failure::Barred("it refused `initialize`".to_owned());
            let session = self.initialize(hello).await?.1.ok_or_else(refused)?;
            self.confirm(session, rpc::notification(INITIALIZED, &json!({})).into()).await
        };
        renewed.await.map_err(|failure| {
            Failure::Barred(format!("the server ended the session, and began no other: {failure}"))
        })?;
        log("toolform: the server ended the session, so a new one was begun");
        // A server that has restarted may have other tools.
        self.deliver(rpc::notification("notifications/tools/list_changed", &json!({}))).await;
        Ok(self.sessions.current())
    }

    /// Delivers what the server sends outside any request, in each session in turn.
    pub(super) async fn listen(&self) -> Infallible {
        let mut sessions = self.sessions.current.subscribe();
        loop {
            let session = sessions.borrow_and_update().clone();
            tokio::select! {
                _ = sessions.changed() => continue,
                () = self.listen_in(&session), if session.is_initialized => {}
            }
            let _ = sessions.changed().await;
        }
    }

    /// Keeps a session's stream open until the server refuses it, as one without a stream does.
    async fn listen_in(&self, session: &Session) {
        let (mut cursor, mut backoff) = (Cursor::default(), Duration::ZERO);
        loop {
            let opened = self.get(session, &cursor).await;
            self.sessions.stream_opened.notify_waiters();
            match opened {
                Ok(mut events) => {
                    while let Ok(Some(received)) = events.next(&mut cursor).await {
                        backoff = Duration::ZERO;
                        let _ = self.take(received, None).await;
                    }
                }
                // With 409, the server has yet to notice that the last connection is gone.
                Err(Failure::Refused(status, _))
                    if !status.is_server_error() && !matches!(status.as_u16(), 409 | 429) =>
                {
                    return;
                }
                Err(_) => {}
            }
            backoff = backoff.saturating_mul(2).min(LONGEST_BACKOFF).max(cursor.retry());
            sleep(backoff).await;
        }
    }

    /// Lets the server free the session. It need not agree.
    pub(super) async fn end_session(&self) {
        let session = self.sessions.current();
        if session.has_id() {
            let _ = self.send(Method::DELETE, session.headers(), Bytes::new()).await;
        }
    }
}
