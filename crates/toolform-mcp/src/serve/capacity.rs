//! Bounds the requests that are open, in count and in bytes.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// How many requests of one kind may be open, beyond the calls that run.
const WAITING_REQUESTS: usize = 1024;

/// How many bytes the open requests of one kind may hold.
const OPEN_BYTES: u32 = 64 << 20;

/// How long a request waits for room before it is refused.
const RESERVE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) struct Capacity {
    requests: Arc<Semaphore>,
    bytes: Arc<Semaphore>,
}

/// One request's share of a [`Capacity`], until it is dropped.
#[derive(Debug)]
pub(super) struct Reservation {
    _request: OwnedSemaphorePermit,
    _bytes: OwnedSemaphorePermit,
}

/// A request that is larger than the whole capacity takes all of it.
fn permits(bytes: usize) -> u32 {
    u32::try_from(bytes).unwrap_or(u32::MAX).min(OPEN_BYTES)
}

impl Capacity {
    pub(super) fn new(running: usize) -> Self {
        let requests = running.saturating_add(WAITING_REQUESTS).min(Semaphore::MAX_PERMITS);
        Self {
            requests: Semaphore::new(requests).into(),
            bytes: Semaphore::new(OPEN_BYTES as usize).into(),
        }
    }

    /// Room for a request, if there is some now.
    pub(super) fn try_reserve(&self, bytes: usize) -> Option<Reservation> {
        Some(Reservation {
            _request: Arc::clone(&self.requests).try_acquire_owned().ok()?,
            _bytes: Arc::clone(&self.bytes).try_acquire_many_owned(permits(bytes)).ok()?,
        })
    }

    /// Room for a request, if some comes free in a moment.
    pub(super) async fn reserve(&self, bytes: usize) -> Option<Reservation> {
        self.reserve_within(bytes, RESERVE_TIMEOUT).await
    }

    pub(super) async fn reserve_within(
        &self,
        bytes: usize,
        limit: Duration,
    ) -> Option<Reservation> {
        let reserved = async {
            Some(Reservation {
                _request: Arc::clone(&self.requests).acquire_owned().await.ok()?,
                _bytes: Arc::clone(&self.bytes).acquire_many_owned(permits(bytes)).await.ok()?,
            })
        };
        timeout(limit, reserved).await.ok()?
    }
}
