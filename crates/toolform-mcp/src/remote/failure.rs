//! Why a request over HTTP has no answer, in words that hold no secret.

use std::error::Error;
use std::fmt;

use http_body_util::{BodyExt, Limited};
use hyper::StatusCode;
use hyper::header::WWW_AUTHENTICATE;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::timeout;

use super::Remote;
use super::http::Response;
use crate::process::GRACE;
use crate::rpc::{self, Object};

/// The longest body of a refusal that is searched for a JSON-RPC error.
const REFUSAL_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(super) enum Failure {
    /// The request did not get to the server, and no other would have.
    Barred(String),
    /// The server answered with a status that is no success, and perhaps with an error.
    Refused(StatusCode, Option<RpcError>),
    /// The server may have acted on the request.
    Lost(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct RpcError {
    code: i32,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
}

impl RpcError {
    /// The error in a response, without the secrets that the server may quote.
    pub(super) fn redacted(response: &str, remote: &Remote) -> Option<Self> {
        let Self { code, message, data } = Object::parse(response)?.read("error")?;
        let data = data.filter(|data| !remote.secrets.are_in(&data.to_string()));
        Some(Self { code, message: remote.secrets.redact(&message), data })
    }

    pub(super) fn answering(&self, id: &impl Serialize) -> String {
        format!(r#"{{"jsonrpc":"2.0","id":{},"error":{}}}"#, rpc::text(id), rpc::text(self))
    }
}

impl Failure {
    /// Lets a successful response pass.
    pub(super) async fn check(response: Response, remote: &Remote) -> Result<Response, Self> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        if status == StatusCode::UNAUTHORIZED {
            return Err(Self::Barred(unauthorized(&response, remote)));
        }
        let body =
            timeout(GRACE, Limited::new(response.into_body(), REFUSAL_BYTES).collect()).await;
        let body = body.ok().and_then(Result::ok).unwrap_or_default().to_bytes();
        let error = str::from_utf8(&body).ok().and_then(|text| RpcError::redacted(text, remote));
        Err(Self::Refused(status, error))
    }

    /// Whether the server does not know the session that it was sent. The protocol has 404 for that,
    /// and servers that follow the TypeScript SDK's examples answer 400.
    pub(super) fn is_unknown_session(&self) -> bool {
        match self {
            Self::Refused(StatusCode::NOT_FOUND, error) => {
                error.as_ref().is_none_or(|error| error.code != rpc::METHOD_NOT_FOUND)
            }
            Self::Refused(StatusCode::BAD_REQUEST, Some(error)) => {
                let message = error.message.to_lowercase();
                message.contains("session id") || message.contains("not initialized")
            }
            _ => false,
        }
    }

    pub(super) fn may_have_run(&self) -> bool {
        match self {
            Self::Barred(_) => false,
            Self::Refused(status, _) => !status.is_client_error(),
            Self::Lost(_) => true,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (status, hint) = match self {
            Self::Barred(reason) | Self::Lost(reason) => return f.write_str(reason),
            Self::Refused(status, Some(error)) => {
                return write!(f, "the server answered {status}: {}", error.message);
            }
            Self::Refused(status @ (StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED), _) => {
                (status, "; check the URL's path, which must not be that of the older HTTP+SSE")
            }
            Self::Refused(status @ StatusCode::FORBIDDEN, _) => {
                (status, "; check the headers, and what their credentials allow")
            }
            Self::Refused(status, None) => (status, ""),
        };
        write!(f, "the server answered {status}{hint}")
    }
}

/// Says what a 401 asks for. It quotes nothing, since servers repeat the token that they refuse.
fn unauthorized(response: &Response, remote: &Remote) -> String {
    let challenges = response.headers().get_all(WWW_AUTHENTICATE).iter();
    let challenges = challenges.filter_map(|value| value.to_str().ok());
    let challenges = Vec::from_iter(challenges).join(", ").to_ascii_lowercase();
    let offers = |scheme| challenges.split([' ', ',']).any(|word| word == scheme);
    let wanted = if offers("bearer") {
        "the header `Authorization: Bearer TOKEN`"
    } else if offers("basic") {
        "the header `Authorization: Basic CREDENTIALS`, or a user and password in the URL"
    } else {
        "credentials in a header, most often `Authorization: Bearer TOKEN`"
    };
    let headers = remote.own_headers();
    let names = Vec::from_iter(headers.keys().map(|name| format!("`{name}`"))).join(", ");
    let sent = match names.is_empty() {
        true => "no header was given".to_owned(),
        false => format!("did not accept what was given in {names}"),
    };
    let oauth = match challenges.contains("resource_metadata") {
        true => "; it offers OAuth, which toolform does not do, so get a token from its provider",
        false => "",
    };
    format!(
        "{} answered {}: it wants {wanted}, and {sent}{oauth}",
        remote.origin,
        response.status()
    )
}

/// The outer errors of an HTTP client only name its layers.
pub(super) fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
