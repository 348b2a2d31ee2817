//! Makes a server over HTTP look like one on standard input and output: lines in, and lines out.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Bytes;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncWriteExt, DuplexStream, duplex};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::task::{AbortHandle, JoinHandle, JoinSet};
use tokio::time::timeout;
use toolform::McpRevision;

use super::Remote;
use super::body::Received;
use super::failure::Failure;
use super::link::{CANCELLED, INITIALIZE, Link, Request, key};
use super::session::INITIALIZED;
use crate::Error;
use crate::lines::{Line, LineReader, log};
use crate::process::GRACE;
use crate::rpc::{self, Message, Object};

const PIPE_BYTES: usize = 64 << 10;
/// How many requests the server has at once. Each takes a connection.
const CONNECTIONS: usize = 128;
/// All requests that are open, sent or not. One more is refused, since to stop reading instead
/// would hold up the cancellations and the answers that make room.
const OPEN_BYTES: usize = 128 << 20;
/// What an open request counts for at least.
const REQUEST_BYTES: usize = 8 << 10;
/// How many notifications and answers are on their way before no more lines are read.
const NOTICES: usize = 8;
const NOTICE_TIMEOUT: Duration = Duration::from_secs(30);

/// The task that speaks HTTP. Dropping it closes every connection.
#[derive(Debug)]
pub(crate) struct Transport(JoinHandle<Result<(), Error>>);

impl Transport {
    /// Returns the server's input and output with it. Every request gets an answer, if only one
    /// that says why the server gave none. The output ends early only if the server cannot be
    /// used from the start, like a program that cannot start.
    pub(crate) fn spawn(remote: Remote) -> Result<(Self, DuplexStream, DuplexStream), Error> {
        let ((input, from_client), (output, to_client)) = (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
        let (lines, queue) = mpsc::channel(1);
        let link = Link::new(remote, lines).map_err(|error| {
            Error::Unreachable(format!("cannot load the system's root certificates: {error}"))
        })?;
        let link = Arc::new(link);
        let task = tokio::spawn(async move {
            let ended = tokio::select! {
                ended = Dispatcher::new(&link).run(LineReader::new(from_client)) => ended,
                never = link.listen() => match never {},
                never = write_lines(queue, to_client) => match never {},
            };
            link.end_session().await;
            ended
        });
        Ok((Self(task), input, output))
    }

    /// Gives it a moment to end the session, once its input is dropped. Returns why it ended
    /// before that, if it did.
    pub(crate) async fn finish(mut self) -> Option<Error> {
        timeout(2 * GRACE, &mut self.0).await.ok()?.ok()?.err()
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// All lines go through here, so that a request which is cancelled never leaves half of one.
async fn write_lines(mut queue: mpsc::Receiver<Received>, mut output: DuplexStream) -> Infallible {
    while let Some(line) = queue.recv().await {
        let _ = output.write_all(line.text.as_bytes()).await;
        let _ = output.write_all(b"\n").await;
    }
    std::future::pending().await
}

/// Starts a task for each of the client's messages.
struct Dispatcher {
    link: Arc<Link>,
    /// Each yields its request's id, or why the server cannot be used at all.
    requests: JoinSet<Result<Value, Error>>,
    open: HashMap<Value, (AbortHandle, McpRevision)>,
    notices: JoinSet<()>,
    connections: Arc<Semaphore>,
    room: Arc<Semaphore>,
    /// Closed once the latest step of the handshake is done. Separate requests have no order, so
    /// what the client sent after that step waits for it.
    handshake: watch::Receiver<()>,
}

impl Dispatcher {
    fn new(link: &Arc<Link>) -> Self {
        Self {
            link: Arc::clone(link),
            requests: JoinSet::new(),
            open: HashMap::new(),
            notices: JoinSet::new(),
            connections: Arc::new(Semaphore::new(CONNECTIONS)),
            room: Arc::new(Semaphore::new(OPEN_BYTES)),
            handshake: watch::channel(()).1,
        }
    }

    async fn run(mut self, mut input: LineReader<DuplexStream>) -> Result<(), Error> {
        loop {
            tokio::select! {
                line = input.next(), if self.notices.len() < NOTICES => match line {
                    Some(Line::Text(line)) => self.dispatch(line.into()).await,
                    Some(Line::Unreadable { ends, reason }) => {
                        self.link.deliver(rpc::unreadable(&ends, &reason)).await;
                    }
                    None => break,
                },
                Some(ended) = self.requests.join_next_with_id() => {
                    let Ok((task, id)) = ended else { continue };
                    let id = id?;
                    // The client may have used the id again already.
                    if self.open.get(&id).is_some_and(|(handle, _)| handle.id() == task) {
                        self.open.remove(&id);
                    }
                }
                Some(_) = self.notices.join_next() => {}
            }
        }
        let _ = timeout(GRACE, async { while self.notices.join_next().await.is_some() {} }).await;
        Ok(())
    }

    async fn dispatch(&mut self, line: Bytes) {
        let text = str::from_utf8(&line).unwrap_or_default();
        let message = match Message::parse(text) {
            Ok(message) => message,
            Err(reason) => return self.link.deliver(rpc::unreadable(text, &reason)).await,
        };
        let params = Object::of(message.params);
        let is_wanted = match (message.method.as_deref(), message.id) {
            (Some(method), Some(id)) => {
                let request = Request {
                    id: id.to_owned(),
                    method: method.to_owned(),
                    revision: rpc::revision(&Object::of(params.get("_meta"))),
                    headers: self.link.mirrors.lock().await.headers(method, &params),
                    line: line.clone(),
                };
                return self.request(request).await;
            }
            (Some(CANCELLED), None) => self.cancel(params.get("requestId")),
            (None, Some(id)) => self.link.questions.lock().await.remove(&key(id)),
            (_, None) => true,
        };
        if is_wanted {
            self.notify(message.method.as_deref() == Some(INITIALIZED), line.clone());
        }
    }

    async fn request(&mut self, request: Request) {
        let bytes = request.line.len().max(REQUEST_BYTES).try_into().unwrap_or(u32::MAX);
        let Ok(room) = Arc::clone(&self.room).try_acquire_many_owned(bytes) else {
            let reason =
                format!("more than {} MiB of requests wait for the server", OPEN_BYTES >> 20);
            return self.link.deliver(request.failure(&Failure::Barred(reason))).await;
        };
        let (link, connections) = (Arc::clone(&self.link), Arc::clone(&self.connections));
        let (id, revision) = (key(&request.id), request.revision);
        // A client may begin again after an `initialize` that is never answered.
        let step = (request.method == INITIALIZE).then(|| self.next_step());
        let mut earlier = step.is_none().then(|| self.handshake.clone());
        let task = self.requests.spawn(async move {
            if let Some(earlier) = &mut earlier {
                let _ = earlier.changed().await;
            }
            let _held = (room, step, connections.acquire().await);
            match link.ask(&request).await {
                Ok(answer) => link.deliver(answer).await,
                Err(Failure::Barred(reason)) if !link.has_served() => {
                    return Err(Error::Unreachable(reason));
                }
                Err(failure) => link.deliver(request.failure(&failure)).await,
            }
            Ok(key(&request.id))
        });
        self.open.insert(id, (task, revision));
    }

    /// Closes a request's connection. Returns whether the server needs the notification too, as it
    /// does up to revision 2025-11-25.
    fn cancel(&mut self, id: Option<&RawValue>) -> bool {
        id.and_then(|id| self.open.remove(&key(id))).is_some_and(|(task, revision)| {
            task.abort();
            revision != McpRevision::Stateless
        })
    }

    /// Sends a notification or an answer, for which nobody waits.
    fn notify(&mut self, ends_handshake: bool, line: Bytes) {
        let (link, mut earlier) = (Arc::clone(&self.link), self.handshake.clone());
        let step = ends_handshake.then(|| self.next_step());
        let sent = async move {
            let _ = earlier.changed().await;
            let session = link.sessions.current();
            match step {
                Some(_step) => link.confirm(session, line).await,
                None => link.post(session.headers(), line).await.map(drop),
            }
        };
        self.notices.spawn(async {
            let late = || Failure::Lost(Error::Timeout(NOTICE_TIMEOUT).to_string());
            if let Err(failure) =
                timeout(NOTICE_TIMEOUT, sent).await.unwrap_or_else(|_| Err(late()))
            {
                log(format_args!("toolform: a notification or an answer was lost: {failure}"));
            }
        });
    }

    /// All later messages wait until what this returns is dropped.
    fn next_step(&mut self) -> watch::Sender<()> {
        let (step, handshake) = watch::channel(());
        self.handshake = handshake;
        step
    }
}
