//! Plain JSON requests to a [`Remote`], for an API that is not MCP.

use std::fmt;
use std::sync::Arc;

use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{HeaderMap, Method};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::http::Http;
use super::{Remote, body};
use crate::Error;

/// Posts JSON to a [`Remote`]'s URL with its headers. It follows no redirect to another origin, and
/// repeats no request.
pub struct JsonClient(Http);

impl JsonClient {
    /// A client for `remote`. It connects at the first request.
    ///
    /// # Errors
    ///
    /// If the URL is `https` and the system has no root certificates.
    pub fn new(remote: &Remote) -> Result<Self, Error> {
        Ok(Self(Http::new(remote)?))
    }

    /// The status and the body of the response, whatever the status. The body is as the server
    /// wrote it, so [redact](Remote::redact) what you show of it.
    ///
    /// # Errors
    ///
    /// If no whole response comes, or it is too large or not UTF-8. There is no timeout.
    pub async fn post(&self, body: &Value) -> Result<(u16, String), Error> {
        let json = HeaderValue::from_static("application/json");
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, json)]);
        let exchange = async {
            let response = self.0.send(Method::POST, headers, body.to_string().into()).await?;
            let status = response.status().as_u16();
            body::whole(response, &Arc::new(Semaphore::new(1))).await.map(|it| (status, it.text))
        };
        exchange.await.map_err(|failure| Error::Unreachable(failure.to_string()))
    }
}

impl fmt::Debug for JsonClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JsonClient").finish_non_exhaustive()
    }
}
