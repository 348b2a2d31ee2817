//! Accepts HTTP connections, and closes those on which nothing moves.

use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutWriter;

/// How long a client may take over a request's head, or be silent in its body or its response.
/// An idle connection is one whose next head does not come.
pub(super) const SILENCE: Duration = Duration::from_secs(30);

/// Further ones wait in the listener's backlog.
const MOST_CONNECTIONS: usize = 4096;

/// The size of a connection's buffer, and so of the largest head.
const BUFFER_BYTES: usize = 64 << 10;

/// Serves `router`. Dropping the future closes every connection.
pub(super) async fn accept(mut listener: TcpListener, router: Router) -> Infallible {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SILENCE).max_buf_size(BUFFER_BYTES);
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            // axum's `accept` tries again after an error, such as a lack of descriptors.
            (stream, _) = Listener::accept(&mut listener), if connections.len() < MOST_CONNECTIONS => {
                let mut stream = TimeoutWriter::new(stream);
                stream.set_timeout(Some(SILENCE));
                let service = TowerToHyperService::new(router.clone());
                connections.spawn(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
            }
            Some(_) = connections.join_next() => {}
        }
    }
}
