//! An HTTP client that talks to one origin only. It knows nothing of MCP.

use std::net::IpAddr;
use std::time::Duration;
use std::{fmt, io};

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{HeaderValue, LOCATION, USER_AGENT};
use hyper::{HeaderMap, Method, Request, StatusCode, Uri};
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::legacy::{Client, ResponseFuture};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioTimer};

use super::Remote;
use super::failure::{Failure, root_cause};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Node and uvicorn close a connection that is idle for five seconds. A request that crossed with
/// that would be lost, and could not safely be sent again.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
/// How long a connection is quiet before TCP asks whether the peer is there, and between its tries.
const KEEPALIVE: Duration = Duration::from_secs(15);
const REDIRECTS: usize = 5;
const AGENT: &str = concat!("toolform/", env!("CARGO_PKG_VERSION"));

pub(super) type Response = hyper::Response<Incoming>;
type Sender = Box<dyn Fn(Request<Full<Bytes>>) -> ResponseFuture + Send + Sync>;

/// A URL's scheme, host and port, which is all of it that is ever shown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Origin {
    is_secure: bool,
    host: String,
    /// `None` for the scheme's default.
    port: Option<u16>,
}

impl Origin {
    pub(super) fn of(url: &Uri) -> Option<Self> {
        let (is_secure, default_port) = match url.scheme_str()? {
            "http" => (false, 80),
            "https" => (true, 443),
            _ => return None,
        };
        let host = url.host().filter(|host| !host.is_empty())?;
        // `Uri` takes a port that is no number for none.
        let address = url.authority()?.as_str().rsplit('@').next()?;
        let port = match address.strip_prefix(host)?.strip_prefix(':') {
            Some(port) => Some(port.parse().ok()?).filter(|port| *port != default_port),
            None => None,
        };
        Some(Self { is_secure, host: host.to_ascii_lowercase(), port })
    }

    /// The path and query of `url`, at this origin.
    pub(super) fn join(&self, url: &Uri) -> Option<Uri> {
        let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
        format!("{self}{}{query}", url.path()).parse().ok()
    }

    /// Whether nobody on the network can read a request.
    pub(super) fn is_confidential(&self) -> bool {
        self.is_secure || self.is_loopback()
    }

    fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| address.to_canonical().is_loopback())
            || self.host.rsplit('.').next() == Some("localhost")
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.is_secure { "https" } else { "http" }, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

pub(super) struct Http {
    send: Sender,
    origin: Origin,
    url: Uri,
    headers: HeaderMap,
}

impl Http {
    /// The error is for a system that has no root certificates.
    pub(super) fn new(remote: &Remote) -> io::Result<Self> {
        let (origin, url, mut headers) =
            (remote.origin.clone(), remote.url.clone(), remote.own_headers());
        headers.entry(USER_AGENT).or_insert(HeaderValue::from_static(AGENT));

        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        tcp.set_keepalive(Some(KEEPALIVE));
        tcp.set_keepalive_interval(Some(KEEPALIVE));
        tcp.set_keepalive_retries(Some(3));
        // A proxy would see the headers of plain HTTP, so that goes through none.
        if !origin.is_secure {
            return Ok(Self { send: sender(tcp), origin, url, headers });
        }

        let tls = || {
            #[allow(deprecated, reason = "it lacks post-quantum key exchange, but builds anywhere")]
            let ring = rustls::crypto::ring::default_provider();
            HttpsConnectorBuilder::new().with_provider_and_native_roots(ring)
        };
        let send = match Matcher::from_env().intercept(&url).filter(|_| !origin.is_loopback()) {
            None => sender(tls()?.https_only().enable_http1().wrap_connector(tcp)),
            Some(proxy) => {
                let to_proxy = tls()?.https_or_http().enable_http1().wrap_connector(tcp);
                let mut tunnel = Tunnel::new(proxy.uri().clone(), to_proxy);
                if let Some(credentials) = proxy.basic_auth() {
                    tunnel = tunnel.with_auth(credentials.clone());
                }
                sender(tls()?.https_only().enable_http1().wrap_connector(tunnel))
            }
        };
        Ok(Self { send, origin, url, headers })
    }

    /// Sends a request with the user's headers and `headers`, which win. It follows the redirects
    /// that keep the method and the origin.
    pub(super) async fn send(
        &self,
        method: Method,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response, Failure> {
        let mut url = self.url.clone();
        for _ in 0..=REDIRECTS {
            let mut request = Request::new(Full::new(body.clone()));
            (*request.method_mut(), *request.uri_mut()) = (method.clone(), url.clone());
            request.headers_mut().extend(self.headers.clone());
            request.headers_mut().extend(headers.clone());
            let response = (self.send)(request).await.map_err(|error| {
                let cause = root_cause(&error);
                match error.is_connect() {
                    true => Failure::Barred(format!("cannot connect to {}: {cause}", self.origin)),
                    false => Failure::Lost(format!("the connection to the server broke: {cause}")),
                }
            })?;
            if !response.status().is_redirection() {
                return Ok(response);
            }
            url = self.redirection(&url, &response).map_err(Failure::Barred)?;
        }
        Err(Failure::Barred(format!("{} redirects more than {REDIRECTS} times", self.origin)))
    }

    fn redirection(&self, from: &Uri, response: &Response) -> Result<Uri, String> {
        let (own, status) = (&self.origin, response.status());
        let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
        let url = location.and_then(|location| {
            let absolute = match location {
                _ if location.starts_with("//") => format!("{}:{location}", from.scheme()?),
                _ if location.starts_with('/') => format!("{own}{location}"),
                _ => location.to_owned(),
            };
            absolute.parse::<Uri>().ok()
        });
        let keeps_method =
            matches!(status, StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
        let followed = match url.as_ref().and_then(Origin::of) {
            Some(other) if other != *own => {
                return Err(format!(
                    "{own} redirects to another origin, {other}, and headers are not sent on; \
                    if you trust that one, give its URL"
                ));
            }
            Some(_) if keeps_method => url.and_then(|url| own.join(&url)),
            _ => None,
        };
        followed.ok_or_else(|| {
            format!(
                "{own} answered {status}, which cannot be followed; give the server's final URL"
            )
        })
    }
}

fn sender(connector: impl Connect + Clone + Send + Sync + 'static) -> Sender {
    let client = Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_TIMEOUT)
        .build(connector);
    Box::new(move |request| client.request(request))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origin(url: &str) -> Option<Origin> {
        Origin::of(&url.parse().ok()?)
    }

    #[test]
    fn an_origin_has_one_spelling() {
        assert_eq!(origin("HTTPS://me:pw@Wiki.Example:443/a?b"), origin("https://wiki.example"));
        assert_ne!(origin("https://wiki.example"), origin("http://wiki.example:443"));
        assert_eq!(
            origin("http://[::1]:8/a").map(|it| it.to_string()),
            Some("http://[::1]:8".into())
        );
        for url in
            ["wiki.example/mcp", "ws://wiki.example", "http://wiki.example:99999", "http://:1"]
        {
            assert_eq!(origin(url), None, "{url}");
        }
    }

    #[test]
    fn only_tls_and_loopback_are_confidential() {
        let is_confidential = |url| origin(url).is_some_and(|it| it.is_confidential());
        assert!(["https://wiki.example", "http://127.0.0.1:8"].into_iter().all(is_confidential));
        assert!(
            !["http://wiki.example", "http://127.0.0.1.example"].into_iter().any(is_confidential)
        );
    }

    #[test]
    fn loopback_is_known_by_name_and_by_address() {
        let is_loopback =
            |host| origin(&format!("https://{host}")).is_some_and(|it| it.is_loopback());
        assert!(["localhost", "a.localhost", "127.0.0.9", "[::1]"].into_iter().all(is_loopback));
        assert!(!["localhost.example", "192.0.2.1"].into_iter().any(is_loopback));
    }
}
