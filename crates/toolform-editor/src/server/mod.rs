//! The server: the page, and the questions that it puts to the library.

mod api;
mod disk;
mod drafts;
mod editor;
mod fix;
mod guard;
mod output;
mod recovery;
mod trial;
#[cfg(test)]
mod typescript;
mod vocabulary;

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use tokio::net::TcpListener;
use toolform::{FileError, limits};

pub use self::editor::Editor;
use self::guard::AccessGuard;
pub use self::trial::TestRun;

/// Each file of the page, with its path and its type.
const PAGE: [(&str, &str, &str); 3] = [
    ("", "text/html; charset=utf-8", include_str!(concat!(env!("OUT_DIR"), "/page/index.html"))),
    ("main.js", "text/javascript", include_str!(concat!(env!("OUT_DIR"), "/page/main.js"))),
    ("main.css", "text/css", include_str!(concat!(env!("OUT_DIR"), "/page/main.css"))),
];

/// Why the editor cannot start, or has stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The crate was built without npm.
    #[error(
        "this toolform was built without the editor's page; install npm and build it again, \
        after `cargo clean -p toolform-editor` in a clone"
    )]
    NoPage,
    /// The file cannot be read, or could never be saved.
    #[error("{0}")]
    Disk(String),
    /// The file does not hold tools.
    #[error("{error}")]
    NotTools {
        /// What it holds.
        text: String,
        /// What is wrong with that, and where.
        error: FileError,
    },
    /// The port is taken, say.
    #[error("cannot listen on that port")]
    Listen(#[from] io::Error),
}

/// An [`Editor`] that has its port.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    guard: AccessGuard,
    editor: Editor,
}

impl Editor {
    /// Listens on 127.0.0.1 at `port`, or with 0 at any free one.
    ///
    /// # Errors
    ///
    /// If the port cannot be had, or the page was not built.
    pub async fn listen(self, port: u16) -> Result<Server, Error> {
        if PAGE.iter().any(|(.., body)| body.is_empty()) {
            return Err(Error::NoPage);
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let guard = AccessGuard::new(listener.local_addr()?.port())?;
        Ok(Server { listener, guard, editor: self })
    }
}

impl Server {
    /// The page's address. It holds a random token, and whoever has it can change the file.
    pub fn address(&self) -> String {
        self.guard.address()
    }

    /// Serves the page until the future is dropped.
    ///
    /// # Errors
    ///
    /// If the listener fails.
    pub async fn run(self) -> Result<(), Error> {
        let Self { listener, guard, editor } = self;
        let mut router = Router::new().nest(&guard.path("api"), api::router(Arc::new(editor)));
        for (path, kind, body) in PAGE {
            let file = get(async move || ([(CONTENT_TYPE, kind)], body));
            router = router.route(&guard.path(path), file);
        }
        let router = router
            .layer(DefaultBodyLimit::max(limits::FILE_BYTES))
            .layer(from_fn_with_state(Arc::new(guard), guard::check));
        Ok(axum::serve(listener, router).await?)
    }
}
