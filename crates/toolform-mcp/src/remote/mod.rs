//! Servers that are reached over streamable HTTP.

mod body;
mod failure;
mod http;
mod json;
mod link;
mod metadata;
mod session;
mod transport;

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::header::{AUTHORIZATION, CONTENT_LENGTH, HeaderName, HeaderValue, TRANSFER_ENCODING};
use hyper::{HeaderMap, Uri};
use percent_encoding::percent_decode_str;

use self::http::Origin;
pub use self::json::JsonClient;
pub(crate) use self::transport::Transport;
use crate::Error;
use crate::secrets::{self, Secrets};

/// The URL of a server that speaks streamable HTTP, and the headers that it wants.
///
/// The headers go to the URL's own origin and to no other. Errors and `Debug` show that origin,
/// and nothing else of the URL or of the headers' values.
///
/// ```
/// let wiki = toolform_mcp::Remote::new("https://wiki.example.com/mcp?key=1234")?
///     .header("Authorization", "Bearer 5678")?;
/// assert_eq!(format!("{wiki:?}"), r#"Remote("https://wiki.example.com", ..)"#);
/// # Ok::<(), toolform_mcp::Error>(())
/// ```
#[derive(Clone)]
pub struct Remote {
    origin: Origin,
    /// Without its credentials.
    url: Uri,
    headers: HeaderMap,
    /// Those of the URL, as a value for `Authorization`.
    credentials: Option<HeaderValue>,
    secrets: Secrets,
}

impl Remote {
    /// The server at `url`. A user and password in it are sent as basic authentication, unless
    /// there is an `Authorization` header.
    ///
    /// # Errors
    ///
    /// If it is not an `http` or `https` URL.
    pub fn new(url: &str) -> Result<Self, Error> {
        let invalid = || {
            let form = "http:// or https://, a host, and a path with spaces and the like escaped";
            Error::Address(format!("the server's URL is not valid: it takes {form}"))
        };
        let url: Uri = url.trim().parse().map_err(|_| invalid())?;
        let origin = Origin::of(&url).ok_or_else(invalid)?;
        let bare = origin.join(&url).ok_or_else(invalid)?;
        let (headers, secrets) = (HeaderMap::new(), Secrets::default());
        let mut remote = Self { origin, url: bare, headers, credentials: None, secrets };

        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        for pair in url.query().unwrap_or_default().split('&') {
            let value = pair.split_once('=').map_or(pair, |(_, value)| value);
            remote.secrets.add([value, &decoded(value)]);
        }
        for segment in url.path().split('/').filter(|it| secrets::may_be_token(it)) {
            remote.secrets.add([segment, &decoded(segment)]);
        }
        if let Some((both, _)) = url.authority().and_then(|it| it.as_str().rsplit_once('@')) {
            let (user, password) = both.split_once(':').unwrap_or((both, ""));
            let pair = percent_decode_str(user).chain(*b":").chain(percent_decode_str(password));
            let encoded = BASE64_STANDARD.encode(Vec::from_iter(pair));
            remote.secrets.add([&*decoded(user), &decoded(password), &encoded]);
            remote.credentials = sensitive(&format!("Basic {encoded}"));
        }
        Ok(remote)
    }

    /// Sends this header with every request. White space around the value is dropped. The
    /// protocol's own headers, such as `Accept`, keep their values.
    ///
    /// # Errors
    ///
    /// If no header can have that name or that value.
    pub fn header(mut self, name: &str, value: &str) -> Result<Self, Error> {
        let name = HeaderName::try_from(name.trim()).map_err(|_| {
            Error::Address("a header's name is empty, or has a character that none can".to_owned())
        })?;
        if name == CONTENT_LENGTH || name == TRANSFER_ENCODING {
            return Err(Error::Address(format!("the header `{name}` cannot be set")));
        }
        let value = value.trim();
        self.secrets.add(secrets::with_parts(value));
        let value = sensitive(value).ok_or_else(|| {
            Error::Address(format!("the header `{name}` has a line break or a control character"))
        })?;
        self.headers
            .try_append(name, value)
            .map_err(|_| Error::Address("there are too many headers".to_owned()))?;
        Ok(self)
    }

    /// The same server, headers and query at the path that `edit` makes of this one's.
    ///
    /// # Errors
    ///
    /// If that is no path of a URL.
    pub fn at(mut self, edit: impl FnOnce(&str) -> String) -> Result<Self, Error> {
        let query = self.url.query().map(|query| format!("?{query}")).unwrap_or_default();
        let url = format!("{}{query}", edit(self.url.path())).parse().ok();
        self.url = (url.and_then(|url| self.origin.join(&url)))
            .ok_or_else(|| Error::Address("the path is not valid".to_owned()))?;
        Ok(self)
    }

    /// The URL's scheme, host and port, which hold no secret.
    pub fn origin(&self) -> String {
        self.origin.to_string()
    }

    /// Whether the headers are safe from others on the network: the URL is `https`, or loopback.
    pub fn is_confidential(&self) -> bool {
        self.origin.is_confidential()
    }

    /// `text` without the headers' values, or the credentials and query values of the URL.
    pub fn redact(&self, text: &str) -> String {
        self.secrets.redact(text)
    }

    /// All that the user wants in each request.
    fn own_headers(&self) -> HeaderMap {
        let mut headers = self.headers.clone();
        if let Some(credentials) = &self.credentials {
            headers.entry(AUTHORIZATION).or_insert_with(|| credentials.clone());
        }
        headers
    }
}

fn sensitive(value: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(value).ok()?;
    value.set_sensitive(true);
    Some(value)
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Remote").field(&self.origin.to_string()).finish_non_exhaustive()
    }
}
