//! A relay between an MCP client and a server, which rewrites only tools and their calls.

mod catalog;
mod clock;
mod content;
mod fetch;
mod nulls;
mod pending;
mod relay;
mod results;
mod tasks;

use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use toolform::{Compiled, Target, ToolError, Toolset};

use self::relay::Relay;
use crate::lines::LineReader;
use crate::process::GRACE;
use crate::{Endpoint, Error};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// How long the server has to answer what is still open, once the client's input has ended.
const LAST_ANSWERS: Duration = Duration::from_secs(5);

/// While this much waits for the client to read it, the server is not read either.
const BACKLOG_BYTES: usize = 1 << 20;

/// Makes an MCP server's tools acceptable to one provider.
///
/// The client sees each tool lowered for the target. Each call is decoded, repaired and validated
/// before the server sees it, and each result is checked before the client does. All else passes
/// through as it was written. The server's stray output, and the names of tools that cannot be
/// used, go to standard error.
///
/// ```no_run
/// # async fn example() -> Result<(), toolform_mcp::Error> {
/// let server = std::process::Command::new("./pantry-server");
/// toolform_mcp::Proxy::new(toolform::Target::OpenAiChatStrict).run(server).await
/// # }
/// ```
#[derive(Clone)]
pub struct Proxy {
    target: Target,
    compile: Arc<Compile>,
    repairs: bool,
    timeout: Duration,
}

type Compile = dyn Fn(Toolset, Target) -> Result<Compiled, ToolError> + Send + Sync;

/// Which side ended the conversation.
#[derive(Debug, Clone, Copy)]
enum ClosedBy {
    Client,
    Server,
}

/// The client's side, which outlasts the server's.
struct Session<R, W> {
    input: LineReader<R>,
    output: W,
    relay: Relay,
}

impl Proxy {
    /// A proxy that lists tools in the form that `target` takes.
    pub fn new(target: Target) -> Self {
        let compile = Arc::new(|tools: Toolset, target| Ok(tools.compile_isolated(target)));
        Self { target, compile, repairs: true, timeout: DEFAULT_TIMEOUT }
    }

    /// Compiles each list of the server's with `compile`, which may leave tools out, and hide and
    /// bind parameters. While it fails, the client gets its error for the list and for every call.
    ///
    /// ```
    /// let proxy = toolform_mcp::Proxy::new(toolform::Target::Gemini).compile_with(|tools, target| {
    ///     tools.without(["admin_*"])?.hide("tenant")?.compile_isolated(target).bind("tenant", "acme")
    /// });
    /// ```
    #[must_use]
    pub fn compile_with(
        mut self,
        compile: impl Fn(Toolset, Target) -> Result<Compiled, ToolError> + Send + Sync + 'static,
    ) -> Self {
        self.compile = Arc::new(compile);
        self
    }

    /// Switches [repair](toolform::RepairKind) on or off. It is on by default.
    #[must_use]
    pub fn repair(mut self, repairs: bool) -> Self {
        self.repairs = repairs;
        self
    }

    /// Sets how long the server may be silent about a request, up to a year. Progress on the request
    /// starts the time again. While the server waits for the client, a request that was already
    /// open gets longer, up to ten times this. The default is five minutes.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout.clamp(Duration::from_millis(1), Duration::from_hours(365 * 24));
        self
    }

    /// Starts or reaches `server`, and relays between it and standard input and output until either
    /// side ends. Dropping the future kills a program and its children.
    ///
    /// A [`Remote`](crate::Remote) server that fails after its first answer fails only the requests
    /// that are open, and is tried again for the next.
    ///
    /// # Errors
    ///
    /// If the server cannot be started or reached, or ends before the client does. The client has
    /// been told by then.
    pub async fn run(self, server: impl Into<Endpoint>) -> Result<(), Error> {
        self.run_until(server, std::future::pending::<()>()).await
    }

    /// The same until `stop` completes, upon which the server gets a moment to clean up.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub async fn run_until(
        self,
        server: impl Into<Endpoint>,
        stop: impl Future,
    ) -> Result<(), Error> {
        let mut stop = pin!(stop);
        let mut session = Session::new(self, rmcp::transport::stdio_pipes());
        let ended = match server.into().open() {
            Err(error) => Err(error),
            Ok((mut connection, input, output)) => {
                let closed_by = tokio::select! {
                    closed_by = session.pump((output, input)) => closed_by,
                    () = connection.gone() => ClosedBy::Server,
                    _ = &mut stop => {
                        connection.terminate().await;
                        return Ok(());
                    }
                };
                closed_by.outcome(connection.finish().await)
            }
        };
        tokio::select! {
            () = session.close(ended.as_ref().err()) => ended,
            _ = stop => ended,
        }
    }

    /// Relays between any two pairs of streams, each given as what to read and what to write.
    ///
    /// # Errors
    ///
    /// If the server's output ends before the client's.
    pub async fn streams(
        self,
        client: (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
        server: (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
    ) -> Result<(), Error> {
        let mut session = Session::new(self, client);
        let ended = session.pump(server).await.outcome(Error::Ended(None));
        session.close(ended.as_ref().err()).await;
        ended
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Proxy").field("target", &self.target).finish_non_exhaustive()
    }
}

impl ClosedBy {
    fn outcome(self, ending: Error) -> Result<(), Error> {
        match self {
            Self::Client => Ok(()),
            Self::Server => Err(ending),
        }
    }
}

impl<R: AsyncRead + Unpin, W: AsyncWrite + Unpin> Session<R, W> {
    fn new(proxy: Proxy, (input, output): (R, W)) -> Self {
        Self { input: LineReader::new(input), output, relay: Relay::new(proxy) }
    }

    /// Moves lines both ways. A side that does not read holds up the other only at the limits.
    async fn pump(
        &mut self,
        (server_output, mut server_input): (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
    ) -> ClosedBy {
        let Self { input, output, relay } = self;
        let mut server_output = LineReader::new(server_output);
        let mut expiry = pin!(sleep_until(relay.expire(Instant::now())));
        let mut last_answers = pin!(sleep(LAST_ANSWERS));
        let mut has_input = true;
        while has_input || !relay.is_idle() {
            let has_room = relay.to_client.len() < BACKLOG_BYTES;
            let hears_client = has_input && !relay.is_backed_up();
            tokio::select! {
                sent = relay.to_client.send(output), if !relay.to_client.is_empty() => {
                    if sent.is_err() {
                        break;
                    }
                }
                // If the server has gone, its output tells so, after its last line.
                _ = relay.to_server.send(&mut server_input), if !relay.to_server.is_empty() => {}
                line = input.next(), if hears_client => match line {
                    Some(line) => relay.client_wrote(line),
                    None => {
                        has_input = false;
                        last_answers.as_mut().reset(Instant::now() + LAST_ANSWERS);
                    }
                },
                line = server_output.next(), if has_room => match line {
                    Some(line) => relay.server_wrote(line),
                    None => return ClosedBy::Server,
                },
                () = &mut expiry => expiry.as_mut().reset(relay.expire(Instant::now())),
                () = &mut last_answers, if !has_input => break,
            }
        }
        ClosedBy::Client
    }

    /// Answers all that is open. After a failure, what arrives in the next moment is answered too,
    /// so that a client whose first request is still on its way learns the reason.
    async fn close(mut self, failure: Option<&Error>) {
        let reason =
            failure.map_or_else(|| "the client's input ended".to_owned(), Error::to_string);
        self.relay.give_up(reason);
        if failure.is_some() {
            let _ = timeout(GRACE, async {
                while self.relay.to_client.send(&mut self.output).await.is_ok()
                    && let Some(line) = self.input.next().await
                {
                    self.relay.client_wrote(line);
                }
            })
            .await;
        }
        let _ = timeout(LAST_ANSWERS, self.relay.to_client.send(&mut self.output)).await;
    }
}
