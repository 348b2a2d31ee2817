//! Where a server is, and the pair of line streams that leads to it.

use std::fmt;
use std::process::Command;

use tokio::io::{AsyncRead, AsyncWrite};

use crate::remote::Transport;
use crate::secrets::{self, Secrets};
use crate::{Error, ProcessTree, Remote};

/// A server to talk to. A [`Command`] and a [`Remote`] each convert into one.
#[non_exhaustive]
pub enum Endpoint {
    /// A program to start, which speaks MCP on its standard input and output.
    Command(Command),
    /// A server that is reached over streamable HTTP.
    Remote(Remote),
}

/// What the server writes, one message on each line.
pub(crate) type ServerOutput = Box<dyn AsyncRead + Send + Unpin>;
/// What the server reads. Dropping it tells the server that the session is over.
pub(crate) type ServerInput = Box<dyn AsyncWrite + Send + Unpin>;

/// What keeps a server's streams going. Dropping it ends them at once.
pub(crate) enum Connection {
    Process(ProcessTree),
    Http(Transport),
}

impl Endpoint {
    /// A command's arguments and variables. A remote server's secrets never leave its transport.
    pub(crate) fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        if let Self::Command(command) = self {
            secrets.add(command.get_envs().filter_map(|(_, value)| value?.to_str()));
            let arguments = command.get_args().filter_map(|argument| argument.to_str());
            secrets.add(arguments.flat_map(secrets::with_parts));
        }
        secrets
    }

    pub(crate) fn open(self) -> Result<(Connection, ServerInput, ServerOutput), Error> {
        match self {
            Self::Command(command) => {
                let (process, input, output) = ProcessTree::spawn(command)?;
                Ok((Connection::Process(process), Box::new(input), Box::new(output)))
            }
            Self::Remote(remote) => {
                let (transport, input, output) = Transport::spawn(remote)?;
                Ok((Connection::Http(transport), Box::new(input), Box::new(output)))
            }
        }
    }
}

impl From<Command> for Endpoint {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl From<Remote> for Endpoint {
    fn from(remote: Remote) -> Self {
        Self::Remote(remote)
    }
}

/// A command's arguments and environment are left out, since they may hold secrets.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(command) => {
                f.debug_tuple("Command").field(&command.get_program()).finish_non_exhaustive()
            }
            Self::Remote(remote) => remote.fmt(f),
        }
    }
}

impl Connection {
    /// Waits until the server has gone although its output has not ended.
    pub(crate) async fn gone(&mut self) {
        match self {
            Self::Process(process) => process.gone().await,
            Self::Http(_) => std::future::pending().await,
        }
    }

    /// Ends a server whose input has been dropped. Returns what to report if it ended first.
    pub(crate) async fn finish(self) -> Error {
        match self {
            Self::Process(process) => Error::Ended(process.finish().await),
            Self::Http(transport) => transport.finish().await.unwrap_or(Error::Ended(None)),
        }
    }

    /// The same without waiting for a program to exit by itself.
    pub(crate) async fn terminate(self) {
        match self {
            Self::Process(process) => process.terminate().await,
            Self::Http(transport) => drop(transport.finish().await),
        }
    }
}
