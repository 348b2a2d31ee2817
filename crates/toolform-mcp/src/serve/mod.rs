//! A toolbox as an MCP server.

mod answer;
mod capacity;
mod connections;
mod exchange;
mod http;
mod request;
mod service;
mod stdio;
mod tools;

use std::fmt::{self, Display};
use std::num::NonZeroUsize;
use std::time::Duration;

use axum::http::request::Parts;
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use toolform::target::Wire;
use toolform::{Compiled, CompiledTool, Job, Target, Toolbox};

use self::service::Service;
use self::tools::{TextHandler, Tools};
use crate::Error;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// Serves a toolbox on standard input and output, until the client closes its end.
///
/// # Errors
///
/// If a tool cannot be used, or the client does not speak MCP.
pub async fn serve(toolbox: &Toolbox) -> Result<(), Error> {
    Server::new(toolbox, ())?.stdio().await
}

/// An MCP server for a toolbox whose handlers each get a clone of a `C`.
///
/// It keeps nothing between calls. A bad call, a bad result, a panic and a timeout each become an
/// error result for that call. A cancelled call's future is dropped.
///
/// Handlers run on the runtime's own threads. One that blocks for long should be an async handler
/// that uses [`spawn_blocking`](tokio::task::spawn_blocking), or it cannot be timed out.
///
/// ```no_run
/// # async fn example(toolbox: toolform::Toolbox<String>) -> Result<(), toolform_mcp::Error> {
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
/// toolform_mcp::Server::new(&toolbox, "state".to_owned())?.named("pantry", "1.0").http(listener).await
/// # }
/// ```
pub struct Server<C = ()> {
    tools: Tools<C>,
    state: Box<StateOf<C>>,
    bindings: Vec<(String, Box<BoundValue<C>>)>,
    info: ServerConfig,
    concurrency: NonZeroUsize,
    timeout: Option<Duration>,
    hosts: Vec<String>,
    origins: Vec<String>,
}

/// The state for a call, from the HTTP request that it came in, if any.
type StateOf<C> = dyn Fn(Option<&Parts>) -> Result<C, String> + Send + Sync;

type BoundValue<C> = dyn Fn(&C) -> Value + Send + Sync;

impl Server {
    /// How many calls run at once, unless [`concurrency`](Self::concurrency) says otherwise.
    pub const CONCURRENCY: NonZeroUsize = NonZeroUsize::new(16).unwrap();

    /// A server whose one handler takes and gives text, as another program or a remote service does.
    /// No [`Value`] is built, so a large call takes far less memory than with a toolbox.
    ///
    /// The handler gets the valid arguments as one line of JSON. Its result is JSON that must fit
    /// the tool's output schema, or any text if there is none. Its error is for the model.
    ///
    /// ```
    /// # use toolform::{Target, Tool, Toolset};
    /// let echo = Tool::new("echo", "Repeat the arguments.", serde_json::json!({"type": "object"}));
    /// let tools = Toolset::from_tools([echo]).compile(Target::Mcp)?;
    /// let server = toolform_mcp::Server::with_text_handler(tools, async |_tool, arguments| {
    ///     Ok::<_, std::io::Error>(arguments)
    /// })?;
    /// # Ok::<(), toolform_mcp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`from_compiled`](Self::from_compiled).
    pub fn with_text_handler<E: Display, F>(
        tools: Compiled,
        handler: impl Fn(CompiledTool, String) -> F + Send + Sync + 'static,
    ) -> Result<Self, Error>
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
    {
        let handler: Box<TextHandler> = Box::new(move |tool, arguments| {
            let running = handler(tool, arguments);
            Box::pin(async { running.await.map_err(|error| error.to_string()) })
        });
        Self::with_state(Tools::Text(tools, handler), Box::new(|_| Ok(())))
    }
}

impl<C: Clone + Send + Sync + 'static> Server<C> {
    /// A server for all the tools of `toolbox`.
    ///
    /// # Errors
    ///
    /// If one of them cannot be used.
    pub fn new(toolbox: &Toolbox<C>, state: C) -> Result<Self, Error> {
        Self::from_compiled(toolbox.compile(Target::Mcp)?, state)
    }

    /// A server for tools that are compiled already, say [in isolation](toolform::Toolset::compile_isolated).
    ///
    /// # Errors
    ///
    /// If they are not compiled for [`Target::Mcp`], or a target that extends it.
    pub fn from_compiled(tools: Compiled<Job<C>>, state: C) -> Result<Self, Error> {
        Self::with_state(Tools::Toolbox(tools), Box::new(move |_| Ok(state.clone())))
    }

    /// A server over HTTP whose handlers get a state that is made for each call from its request,
    /// say from the identity that a layer put among the request's extensions. If `state` fails, the
    /// client gets its message, and nothing runs.
    ///
    /// ```
    /// # use toolform::Toolbox;
    /// #[derive(Clone)]
    /// struct User(String);
    ///
    /// let toolbox = Toolbox::<User>::new().tool("whoami", "Name the user.", |(), user| Ok(user.0.clone()));
    /// let server = toolform_mcp::Server::per_request(&toolbox, |request| {
    ///     request.extensions.get::<User>().cloned().ok_or("Sign in first.")
    /// })?;
    /// let router = server.into_router(); // Put the layer that finds the `User` around this.
    /// # Ok::<(), toolform_mcp::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a tool cannot be used.
    pub fn per_request<E: Display>(
        toolbox: &Toolbox<C>,
        state: impl Fn(&Parts) -> Result<C, E> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let state = move |request: Option<&Parts>| {
            let request = request.ok_or("This server takes calls only over HTTP.")?;
            state(request).map_err(|reason| reason.to_string())
        };
        Self::with_state(Tools::Toolbox(toolbox.compile(Target::Mcp)?), Box::new(state))
    }

    fn with_state(tools: Tools<C>, state: Box<StateOf<C>>) -> Result<Self, Error> {
        if tools.target().wire() != Wire::Mcp {
            return Err(Error::Target(tools.target().to_string()));
        }
        let server = Self {
            tools,
            state,
            bindings: Vec::new(),
            info: ServerConfig::new(ServerCapabilities::builder().enable_tools().build()),
            concurrency: Server::CONCURRENCY,
            timeout: Some(DEFAULT_TIMEOUT),
            hosts: Vec::new(),
            origins: Vec::new(),
        };
        Ok(server.named("toolform", env!("CARGO_PKG_VERSION")))
    }

    /// Gives each call's [hidden](toolform::Toolset::hide) parameter `name` a value from its state.
    ///
    /// # Errors
    ///
    /// If the toolbox does not hide that name.
    pub fn bind<V: Into<Value>>(
        mut self,
        name: &str,
        value: impl Fn(&C) -> V + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        self.tools.check_hidden(name)?;
        self.bindings.push((name.to_owned(), Box::new(move |state| value(state).into())));
        Ok(self)
    }

    /// Sets the name and version that clients are told.
    #[must_use]
    pub fn named(mut self, name: &str, version: &str) -> Self {
        self.info = self.info.with_server_info(Implementation::new(name, version));
        self
    }

    /// Sets what a model should know about the tools as a whole.
    #[must_use]
    pub fn instructions(mut self, instructions: &str) -> Self {
        self.info = self.info.with_instructions(instructions);
        self
    }

    /// Sets how many calls run at once. Up to 1,024 others wait their turn.
    #[must_use]
    pub fn concurrency(mut self, calls: NonZeroUsize) -> Self {
        self.concurrency = calls;
        self
    }

    /// Sets how long a call may run once its turn has come. `None` leaves that to the handlers.
    ///
    /// The default is a minute.
    #[must_use]
    pub fn timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.timeout = timeout.into();
        self
    }

    /// Accepts HTTP requests for these hosts too, such as `tools.example.com`. Loopback names are
    /// always accepted. Refusing all others keeps out a web page that rebinds its own name.
    #[must_use]
    pub fn allow_hosts(mut self, hosts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.hosts.extend(hosts.into_iter().map(Into::into));
        self
    }

    /// Accepts HTTP requests with these origins, such as `https://app.example.com`. Without a port,
    /// that is the scheme's default port only. Any other request that has an `Origin` is refused.
    #[must_use]
    pub fn allow_origins(mut self, origins: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.origins.extend(origins.into_iter().map(Into::into));
        self
    }

    /// Serves on standard input and output. When the input ends, open calls get five seconds, and
    /// are then stopped and answered.
    ///
    /// # Errors
    ///
    /// If the client does not speak MCP.
    pub async fn stdio(self) -> Result<(), Error> {
        let (input, output) = rmcp::transport::stdio_pipes();
        self.streams(input, output).await
    }

    /// The same on any pair of streams.
    ///
    /// # Errors
    ///
    /// As [`stdio`](Self::stdio).
    pub async fn streams(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), Error> {
        stdio::serve(Service::new(self), input, output).await
    }

    /// Serves streamable HTTP at the path `/mcp`, until the future is dropped. There are no sessions,
    /// and no authentication. A connection on which nothing moves for 30 seconds is closed, unless
    /// its call is still open.
    ///
    /// # Errors
    ///
    /// If the listener fails.
    pub async fn http(self, listener: TcpListener) -> Result<(), Error> {
        let own = listener.local_addr()?;
        let server = self.allow_hosts((!own.ip().is_unspecified()).then(|| own.ip().to_string()));
        let config = http::config(&server);
        let _cancels_calls = config.cancellation_token.clone().drop_guard();
        match connections::accept(listener, http::router(server, config)).await {}
    }

    /// The same as a router, to merge into an application or to put authentication around.
    /// Timing out idle connections is then left to the application.
    pub fn into_router(self) -> axum::Router {
        let config = http::config(&self);
        http::router(self, config)
    }
}

impl<C> fmt::Debug for Server<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.tools.all().iter().map(CompiledTool::name));
        f.debug_struct("Server").field("tools", &names).finish_non_exhaustive()
    }
}
