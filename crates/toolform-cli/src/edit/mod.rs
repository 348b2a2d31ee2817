//! The server behind `toolform edit`: the page, and the questions that it puts to the library.

mod api;
mod disk;
mod door;
mod session;
mod trial;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use toolform::limits;

pub(crate) use self::door::Door;
pub(crate) use self::session::Session;

/// Each file of the page, with its path and its type.
const PAGE: [(&str, &str, &str); 3] = [
    ("", "text/html; charset=utf-8", include_str!(concat!(env!("OUT_DIR"), "/page/index.html"))),
    ("main.js", "text/javascript", include_str!(concat!(env!("OUT_DIR"), "/page/main.js"))),
    ("main.css", "text/css", include_str!(concat!(env!("OUT_DIR"), "/page/main.css"))),
];

/// Whether the page could be built when this program was.
pub(crate) fn has_page() -> bool {
    PAGE.iter().all(|(.., body)| !body.is_empty())
}

pub(crate) fn router(door: Door, session: Session) -> Router {
    let mut router = Router::new().nest(&door.path("api"), api::router(Arc::new(session)));
    for (path, kind, body) in PAGE {
        router = router.route(&door.path(path), get(async move || ([(CONTENT_TYPE, kind)], body)));
    }
    router
        .layer(DefaultBodyLimit::max(limits::FILE_BYTES))
        .layer(from_fn_with_state(Arc::new(door), door::guard))
}
