//! Streamable HTTP, without sessions.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::http::{StatusCode, Uri};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout_at};
use toolform::limits::VALUE_BYTES;

use super::Server;
use super::capacity::Reservation;
use super::connections::SILENCE;
use super::exchange::{Exchange, Outcome, Stop};
use super::request::{ENVELOPE_BYTES, Prepared};
use super::service::Service;
use crate::rpc;

/// The largest arguments, and room for the request around them.
const BODY_BYTES: usize = VALUE_BYTES + ENVELOPE_BYTES;

/// A body past this size waits for room for all of it.
const SMALL_BODY_BYTES: usize = 64 << 10;

/// How long a body may take to arrive, however steadily it comes.
const BODY_TIME: Duration = Duration::from_secs(300);

/// Why a request does not reach rmcp.
enum Refusal {
    TooLarge,
    TooSlow,
    Busy,
    /// With the JSON-RPC error for it.
    Unreadable(String),
}

/// A response's body, which keeps its request's room and turn until the client has taken it.
struct Unsent {
    body: String,
    _reservation: Reservation,
    _turn: Option<OwnedSemaphorePermit>,
}

pub(super) fn config<C>(server: &Server<C>) -> StreamableHttpServerConfig {
    let mut config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(BODY_BYTES)
        .with_allowed_origins(server.origins.iter().map(|origin| with_port(origin)))
        .enforce_origin_validation();
    config.allowed_hosts.extend_from_slice(&server.hosts);
    config
}

/// Spells out the scheme's default port, since rmcp takes an origin without one for any port.
fn with_port(origin: &str) -> String {
    let spelt_out = origin.trim().parse::<Uri>().ok().and_then(|uri| {
        let (scheme, host) = (uri.scheme_str()?.to_ascii_lowercase(), uri.host()?);
        let port = match scheme.as_str() {
            "http" => 80,
            "https" => 443,
            _ => return None,
        };
        let has_port = uri.port().is_some() || origin.trim().ends_with(":*");
        (!has_port).then(|| format!("{scheme}://{host}:{port}"))
    });
    spelt_out.unwrap_or_else(|| origin.to_owned())
}

pub(super) fn router<C: Clone + Send + Sync + 'static>(
    server: Server<C>,
    config: StreamableHttpServerConfig,
) -> Router {
    let service = Service::new(server);
    let sessions = Arc::new(NeverSessionManager::default());
    let middleware = from_fn_with_state(service.clone(), answer);
    let endpoint = StreamableHttpService::new(move || Ok(service.clone()), sessions, config);
    Router::new().route_service("/mcp", endpoint).route_layer(middleware)
}

/// Takes the arguments out of a request on its way to rmcp, and puts the answer into the response.
async fn answer<C: Clone + Send + Sync + 'static>(
    State(service): State<Service<C>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let (mut parts, body) = request.into_parts();
    let (body, room_for_body) = read(&service, body).await?;
    let prepared = Prepared::new(&body, |tool| service.header_schema(tool))
        .map_err(|reason| Refusal::Unreadable(rpc::unreadable(&body, &reason)))?;
    let room =
        if prepared.is_call { service.calls().reserve(prepared.bytes()).await } else { None };
    let exchange = Exchange::new(prepared.arguments.filter(|_| room.is_some()));
    let reservation = if let Some(room) = room {
        room
    } else {
        // Only a call heeds this.
        exchange.stop(Stop::Busy);
        service.others().reserve(prepared.envelope_bytes()).await.ok_or(Refusal::Busy)?
    };
    let envelope = Body::from(prepared.envelope.into_owned());
    drop((body, room_for_body));

    parts.extensions.insert(Arc::clone(&exchange));
    let response = next.run(Request::from_parts(parts, envelope)).await;
    let Some(Outcome { answer, turn }) = exchange.take_outcome() else { return Ok(response) };
    let (parts, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let body = answer.fill(&String::from_utf8_lossy(&body));
    let unsent = Unsent { body, _reservation: reservation, _turn: turn };
    Ok(Response::from_parts(parts, Bytes::from_owner(unsent).into()))
}

/// A large body takes its room at once, or several could each hold a part and wait for the rest. It
/// does so only when it proves large, so that a client which just announces one holds nothing up.
async fn read<C: Clone + Send + Sync + 'static>(
    service: &Service<C>,
    mut body: Body,
) -> Result<(String, Reservation), Refusal> {
    let mut room = service.bodies(false).reserve(SMALL_BODY_BYTES).await.ok_or(Refusal::Busy)?;
    let (mut bytes, deadline) = (Vec::new(), Instant::now() + BODY_TIME);
    loop {
        let frame = timeout_at(deadline.min(Instant::now() + SILENCE), body.frame()).await;
        let data = match frame {
            Ok(Some(Ok(frame))) => frame.into_data().unwrap_or_default(),
            Ok(None) => break,
            Ok(Some(Err(_))) | Err(_) => return Err(Refusal::TooSlow),
        };
        let length = bytes.len() + data.len();
        if length > BODY_BYTES {
            return Err(Refusal::TooLarge);
        }
        if bytes.len() <= SMALL_BODY_BYTES && length > SMALL_BODY_BYTES {
            let rest = body.size_hint().upper().and_then(|rest| usize::try_from(rest).ok());
            let whole = rest.map_or(BODY_BYTES, |rest| rest.saturating_add(length).min(BODY_BYTES));
            room =
                service.bodies(true).reserve_within(whole, SILENCE).await.ok_or(Refusal::Busy)?;
            bytes.reserve_exact(whole - bytes.len());
        }
        bytes.extend_from_slice(&data);
    }
    String::from_utf8(bytes).map(|text| (text, room)).map_err(|error| {
        let text = String::from_utf8_lossy(error.as_bytes());
        Refusal::Unreadable(rpc::unreadable(&text, "it is not UTF-8"))
    })
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        match self {
            Self::TooLarge => {
                let limit = BODY_BYTES >> 20;
                let message = format!("The request is larger than the limit of {limit} MiB.");
                (StatusCode::PAYLOAD_TOO_LARGE, message).into_response()
            }
            Self::TooSlow => {
                let message = "The request's body did not arrive in time.";
                (StatusCode::REQUEST_TIMEOUT, message).into_response()
            }
            Self::Busy => {
                let message = "The server is at its limit on open requests.";
                (StatusCode::SERVICE_UNAVAILABLE, [(RETRY_AFTER, "1")], message).into_response()
            }
            Self::Unreadable(error) => {
                let json = [(CONTENT_TYPE, "application/json")];
                (StatusCode::BAD_REQUEST, json, error).into_response()
            }
        }
    }
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        self.body.as_bytes()
    }
}
