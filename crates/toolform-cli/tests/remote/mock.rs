//! An HTTP server that hands each request to the test, which answers as it likes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::PATIENCE;

pub(crate) struct Mock {
    pub(crate) origin: String,
    requests: Receiver<Request>,
}

/// Dropping it closes its connection.
#[derive(Debug)]
pub(crate) struct Request {
    /// The method and the target, such as `POST /mcp`.
    pub(crate) line: String,
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Value,
    stream: TcpStream,
}

impl Mock {
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = channel();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let sender = sender.clone();
                std::thread::spawn(move || sender.send(Request::read(stream.ok()?)?).ok());
            }
        });
        Self { origin, requests }
    }

    pub(crate) fn url(&self) -> String {
        format!("{}/mcp", self.origin)
    }

    pub(crate) fn next(&self) -> Request {
        self.requests.recv_timeout(PATIENCE).unwrap()
    }

    /// The next request, which must have this JSON-RPC method, or else this HTTP method.
    #[track_caller]
    pub(crate) fn expect(&self, method: &str) -> Request {
        let request = self.next();
        assert_eq!(request.method(), method, "{request:?}");
        request
    }

    /// The next two requests, which may come in either order.
    pub(crate) fn expect_both(&self, methods: [&str; 2]) -> [Request; 2] {
        let mut both = [self.next(), self.next()];
        both.sort_by_key(|request| request.method() != methods[0]);
        assert_eq!(both.each_ref().map(Request::method), methods);
        both
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.requests.try_recv().is_err()
    }

    /// Plays a server of revision 2026-07-28 that is asked for its tools. Returns what asked.
    pub(crate) fn list(&self, tools: &Value) -> Request {
        self.expect("initialize").respond(400, "", "");
        let mut request = self.expect("tools/list");
        request.answer(&json!({"tools": tools}));
        request
    }
}

impl Request {
    fn read(stream: TcpStream) -> Option<Self> {
        stream.set_read_timeout(Some(PATIENCE)).ok()?;
        let mut reader = BufReader::new(&stream);
        let mut head = reader.by_ref().lines().map_while(Result::ok);
        let line = head.next()?.replace(" HTTP/1.1", "");
        let header = |line: String| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        };
        let headers: HashMap<_, _> = head.map_while(header).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        Some(Self {
            line,
            headers,
            body: serde_json::from_slice(&body).unwrap_or_default(),
            stream,
        })
    }

    fn method(&self) -> &str {
        self.body["method"].as_str().or(self.line.split(' ').next()).unwrap()
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// Each line of `headers` ends with a line break.
    pub(crate) fn respond(&mut self, status: u16, headers: &str, body: &str) {
        self.head(status, &format!("{headers}Content-Length: {}\n", body.len()));
        self.write(body);
    }

    pub(crate) fn result(&self, result: &Value) -> Value {
        json!({"jsonrpc": "2.0", "id": self.body["id"], "result": result})
    }

    pub(crate) fn answer(&mut self, result: &Value) {
        self.respond(200, "Content-Type: application/json\n", &self.result(result).to_string());
    }

    /// Opens a stream of events, which begins with `text`.
    pub(crate) fn events(&mut self, text: &str) {
        self.head(200, "Content-Type: text/event-stream; charset=utf-8\n");
        self.write(text);
    }

    fn head(&mut self, status: u16, headers: &str) {
        self.write(
            format!("HTTP/1.1 {status} S\nConnection: close\n{headers}\n").replace('\n', "\r\n"),
        );
    }

    /// The client may have stopped reading, which is for the test to judge.
    pub(crate) fn write(&mut self, bytes: impl AsRef<[u8]>) {
        let _ = self.stream.write_all(bytes.as_ref());
    }

    pub(crate) fn assert_closed(mut self) {
        assert_eq!(self.stream.read(&mut [0]).unwrap(), 0);
    }
}
