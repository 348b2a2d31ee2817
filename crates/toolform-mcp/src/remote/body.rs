//! The messages in a response, which is one JSON value or a stream of server-sent events.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use http_body_util::BodyExt;
use hyper::body::Bytes;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use sse_stream::SseByteStream;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use super::failure::{Failure, root_cause};
use super::http::Response;
use crate::lines::LINE_BYTES;

/// A message is read past this size only when it has a permit, so that many large answers at once
/// wait in their servers and not in memory.
const LARGE_BYTES: usize = 1 << 20;
/// How long to wait before a stream is resumed, unless the server says.
const RETRY: Duration = Duration::from_millis(500);
const SHORTEST_RETRY: Duration = Duration::from_millis(50);

type Chunks = Pin<Box<dyn Stream<Item = io::Result<Bytes>> + Send>>;

/// A message's text, with its permit if it is large.
#[derive(Debug)]
pub(super) struct Received {
    pub(super) text: String,
    pub(super) permit: Option<OwnedSemaphorePermit>,
}

impl From<String> for Received {
    fn from(text: String) -> Self {
        Self { text, permit: None }
    }
}

/// Where a stream of events has got to.
#[derive(Debug, Default)]
pub(super) struct Cursor {
    pub(super) last_event_id: Option<HeaderValue>,
    retry: Option<Duration>,
}

impl Cursor {
    pub(super) fn retry(&self) -> Duration {
        self.retry.unwrap_or(RETRY).max(SHORTEST_RETRY)
    }
}

pub(super) fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let essence = kind.and_then(|kind| kind.split(';').next());
    essence.is_some_and(|essence| essence.trim().eq_ignore_ascii_case("text/event-stream"))
}

/// All of a response's body.
pub(super) async fn whole(response: Response, large: &Arc<Semaphore>) -> Result<Received, Failure> {
    let (mut chunks, meter) = metered(response, large);
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.next().await {
        match chunk {
            Ok(chunk) => bytes.extend_from_slice(&chunk),
            Err(error) => {
                meter.lock().await.check()?;
                let cause = root_cause(&error);
                return Err(Failure::Lost(format!("the server's answer broke off: {cause}")));
            }
        }
    }
    let text = String::from_utf8(bytes).map_err(|_| unreadable("it is not UTF-8"))?;
    Ok(Received { text, permit: meter.lock().await.reset() })
}

pub(super) struct Events {
    events: SseByteStream<Chunks>,
    meter: Arc<Mutex<Meter>>,
}

impl Events {
    pub(super) fn new(response: Response, large: &Arc<Semaphore>) -> Self {
        let (chunks, meter) = metered(response, large);
        Self { events: SseByteStream::new(chunks), meter }
    }

    /// The next message, or `None` once the connection has ended or broken.
    pub(super) async fn next(&mut self, cursor: &mut Cursor) -> Result<Option<Received>, Failure> {
        loop {
            let event = match self.events.next().await {
                Some(Ok(event)) => event,
                Some(Err(sse_stream::Error::Utf8Parse(_))) => {
                    return Err(unreadable("it is not UTF-8"));
                }
                Some(Err(_)) | None => return self.meter.lock().await.check().map(|()| None),
            };
            let permit = self.meter.lock().await.reset();
            if let Some(id) = event.id {
                cursor.last_event_id = HeaderValue::try_from(id).ok().filter(|id| !id.is_empty());
            }
            cursor.retry = event.retry.map(Duration::from_millis).or(cursor.retry);
            if let (None | Some("" | "message"), Some(text)) = (event.event.as_deref(), event.data)
            {
                return Ok(Some(Received { text, permit }));
            }
        }
    }
}

pub(super) fn unreadable(reason: &str) -> Failure {
    Failure::Lost(format!("the server's answer cannot be read: {reason}"))
}

/// Counts the bytes of the message that is being read.
#[derive(Debug)]
struct Meter {
    bytes: usize,
    large: Arc<Semaphore>,
    permit: Option<OwnedSemaphorePermit>,
}

impl Meter {
    async fn add(&mut self, chunk: Bytes) -> io::Result<Bytes> {
        self.bytes += chunk.len();
        self.check().map_err(|_| io::ErrorKind::FileTooLarge)?;
        if self.bytes > LARGE_BYTES && self.permit.is_none() {
            self.permit = Arc::clone(&self.large).acquire_owned().await.ok();
        }
        Ok(chunk)
    }

    fn check(&self) -> Result<(), Failure> {
        if self.bytes <= LINE_BYTES {
            return Ok(());
        }
        Err(unreadable(&format!("it is larger than the limit of {} MiB", LINE_BYTES >> 20)))
    }

    fn reset(&mut self) -> Option<OwnedSemaphorePermit> {
        self.bytes = 0;
        self.permit.take()
    }
}

fn metered(response: Response, large: &Arc<Semaphore>) -> (Chunks, Arc<Mutex<Meter>>) {
    let meter = Arc::new(Mutex::new(Meter { bytes: 0, large: Arc::clone(large), permit: None }));
    let shared = Arc::clone(&meter);
    let chunks = response.into_body().into_data_stream().then(move |chunk| {
        let meter = Arc::clone(&shared);
        async move { meter.lock().await.add(chunk.map_err(io::Error::other)?).await }
    });
    (Box::pin(chunks), meter)
}
