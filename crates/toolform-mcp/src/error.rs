//! Why a conversation with a server or a client could not go on.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

/// Why serving, relaying or listing stopped. The failure of one call is never such an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A tool of the toolbox cannot be used.
    #[error(transparent)]
    Tools(#[from] toolform::CompileError),
    /// A name to bind is not that of a hidden parameter.
    #[error(transparent)]
    Binding(#[from] toolform::ToolError),
    /// The tools were compiled for a target whose calls are not MCP's.
    #[error("the tools are compiled for {0}, and a server needs them for mcp")]
    Target(String),
    /// A program could not be started.
    #[error("cannot start `{program}`: {reason}")]
    Start {
        /// The program's name, without its arguments.
        program: String,
        /// What the system said.
        reason: io::Error,
    },
    /// A URL or a header is not valid. The message does not quote it.
    #[error("{0}")]
    Address(String),
    /// A remote server could not be connected to, wants other credentials, or redirects elsewhere.
    #[error("{0}")]
    Unreachable(String),
    /// The server exited, or closed its output.
    #[error("the server ended{}", .0.map(|status| format!(" ({status})")).unwrap_or_default())]
    Ended(Option<ExitStatus>),
    /// The server stayed silent.
    #[error("the server gave no answer within {0:?}")]
    Timeout(Duration),
    /// The other side refused a request, or broke the protocol.
    #[error("{0}")]
    Protocol(String),
    /// A socket or a standard stream failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}
