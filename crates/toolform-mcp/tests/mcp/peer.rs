//! One end of a conversation, which a test plays line by line.

use std::fmt::Display;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex};
use tokio::time::timeout;
use toolform::Target;
use toolform_mcp::{Proxy, Server};

/// Under a paused clock this passes at once when nothing else can happen.
const PATIENCE: Duration = Duration::from_secs(3600);

pub(crate) struct Peer {
    input: Lines<BufReader<DuplexStream>>,
    output: DuplexStream,
    /// Whether its requests are those of revision 2026-07-28.
    is_stateless: bool,
}

impl Peer {
    /// A peer, and the streams on which to read from it and to write to it.
    fn new() -> (Self, (DuplexStream, DuplexStream)) {
        let ((output, from_it), (to_it, input)) = (duplex(1 << 16), duplex(1 << 16));
        let peer = Self { input: BufReader::new(input).lines(), output, is_stateless: false };
        (peer, (from_it, to_it))
    }

    pub(crate) fn stateless(self) -> Self {
        Self { is_stateless: true, ..self }
    }

    pub(crate) async fn greeted(mut self) -> Self {
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        assert_eq!(self.ask("initialize", hello).await["result"]["protocolVersion"], "2025-11-25");
        self.notify("notifications/initialized", json!({})).await;
        self
    }

    pub(crate) async fn send(&mut self, line: impl Display) {
        self.output.write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    /// Sends a line, unless the other side has stopped reading.
    pub(crate) async fn try_send(&mut self, line: impl Display) -> bool {
        timeout(PATIENCE, self.send(line)).await.is_ok()
    }

    pub(crate) async fn hang_up(&mut self) {
        self.output.shutdown().await.unwrap();
    }

    pub(crate) async fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params})).await;
    }

    pub(crate) async fn request(&mut self, id: impl Into<Value>, method: &str, mut params: Value) {
        if self.is_stateless {
            params["_meta"] = stateless_meta();
        }
        self.send(json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params}))
            .await;
    }

    pub(crate) async fn call(&mut self, id: impl Into<Value>, name: &str, arguments: Value) {
        self.request(id, "tools/call", json!({"name": name, "arguments": arguments})).await;
    }

    pub(crate) async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, method, params).await;
        self.receive().await
    }

    /// The next line, or `None` once the other side has closed.
    pub(crate) async fn line(&mut self) -> Option<String> {
        timeout(PATIENCE, self.input.next_line()).await.expect("a line in time").unwrap()
    }

    pub(crate) async fn receive(&mut self) -> Value {
        serde_json::from_str(&self.line().await.expect("a line")).unwrap()
    }

    pub(crate) async fn result(&mut self) -> Value {
        self.receive().await["result"].take()
    }

    pub(crate) async fn reply(&mut self, request: &Value, result: impl Display) {
        self.send(format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, request["id"])).await;
    }

    /// Answers the next request, which must be of this method, and returns its params.
    pub(crate) async fn answer(&mut self, method: &str, result: impl Display) -> Value {
        let mut request = self.receive().await;
        assert_eq!(request["method"], method, "{request}");
        self.reply(&request, result).await;
        request["params"].take()
    }
}

pub(crate) fn stateless_meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

/// A client of `server`.
pub(crate) fn connect<C: Clone + Send + Sync + 'static>(server: Server<C>) -> Peer {
    let (client, (input, output)) = Peer::new();
    tokio::spawn(server.streams(input, output));
    client
}

/// A client and a server, with a proxy between them.
pub(crate) struct Relayed {
    pub(crate) client: Peer,
    pub(crate) server: Peer,
}

impl Relayed {
    pub(crate) fn through(proxy: Proxy) -> Self {
        let ((client, client_side), (server, server_side)) = (Peer::new(), Peer::new());
        tokio::spawn(proxy.streams(client_side, server_side));
        Self { client, server }
    }

    pub(crate) fn new(target: Target) -> Self {
        Self::through(Proxy::new(target))
    }

    pub(crate) fn stateless(self) -> Self {
        Self { client: self.client.stateless(), ..self }
    }

    /// What the client is shown when the server has these tools.
    pub(crate) async fn list(&mut self, tools: Value) -> Value {
        self.client.request("list", "tools/list", json!({})).await;
        self.server.answer("tools/list", json!({"tools": tools})).await;
        self.client.result().await["tools"].take()
    }

    /// What the client gets when the server gives this result for a call without arguments.
    pub(crate) async fn call(&mut self, name: &str, result: impl Display) -> Value {
        self.client.call("call", name, json!({})).await;
        self.server.answer("tools/call", result).await;
        self.client.result().await
    }

    /// Shows that neither side has a line waiting: the next that each gets is a new one.
    pub(crate) async fn assert_quiet(&mut self) {
        self.client.request("quiet", "ping", json!({})).await;
        self.server.answer("ping", "{}").await;
        assert_eq!(self.client.receive().await["id"], "quiet");
    }
}

/// The text of a result, which must be an error.
pub(crate) fn error_text(result: &Value) -> &str {
    assert_eq!(result["isError"], true, "{result}");
    assert_eq!(result.get("structuredContent"), None);
    result["content"][0]["text"].as_str().unwrap()
}

/// A tool with no parameters.
pub(crate) fn plain_tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": {}}})
}
