//! Asks a server for its tools.

use std::time::Duration;

use crate::client::{Client, Offer};
use crate::endpoint::Connection;
use crate::pages::Pages;
use crate::{Endpoint, Error};

/// Fetches every page of a server's list of tools. A [`Command`](std::process::Command) is started
/// for that, and ended with its children.
///
/// The result is the text `{"tools": [...]}`, for [`toolform::ToolsFile::parse_mcp`], with each tool on
/// a line of its own exactly as the server wrote it. The server may speak any revision up to
/// 2026-07-28. What else it prints goes to standard error.
///
/// The server is offered sampling, elicitation and roots, since some list more tools then. If it
/// asks, there are no roots, and the others are declined.
///
/// # Errors
///
/// If the server cannot be started or reached, ends, refuses, or has not given the whole list within `timeout`.
pub async fn list_tools(server: impl Into<Endpoint>, timeout: Duration) -> Result<String, Error> {
    let (connection, client, pages) = start(server.into(), Offer::Everything, timeout).await?;
    let _output = client.hang_up();
    connection.finish().await;
    Ok(pages.to_file())
}

/// A running server, the session with it, and its tools.
pub(crate) async fn start(
    server: Endpoint,
    offer: Offer,
    timeout: Duration,
) -> Result<(Connection, Client, Pages), Error> {
    let secrets = server.secrets();
    let (mut connection, input, output) = server.open()?;
    let mut client = Client::new(input, output, offer);
    let listed = tokio::select! {
        listed = client.list() => listed,
        () = connection.gone() => Err(Error::Ended(None)),
        () = tokio::time::sleep(timeout) => Err(Error::Timeout(timeout)),
    };
    let error = match listed {
        Ok(pages) => return Ok((connection, client, pages)),
        Err(error) => error,
    };
    let _output = client.hang_up();
    match (error, connection.finish().await) {
        (Error::Ended(_), ending) => Err(ending),
        (Error::Protocol(reason), _) => Err(Error::Protocol(secrets.redact(&reason))),
        (error, _) => Err(error),
    }
}
