//! An HTTP server on loopback, which answers as the test says and keeps the requests.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

pub(crate) struct Server {
    pub(crate) origin: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub(crate) path: String,
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Value,
}

/// A status and a body. Under a 3xx the body is the location, and under 0 nothing is ever sent.
pub(crate) type Answer = (u16, String);

impl Server {
    pub(crate) fn start(mut answer: impl FnMut(&Value) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut stream in listener.incoming().map(Result::unwrap) {
                let Some(request) = Request::read(&stream) else { continue };
                let (status, body) = answer(&request.body);
                seen.lock().unwrap().push(request);
                if status == 0 {
                    unanswered.push(stream);
                    continue;
                }
                let location =
                    if status / 100 == 3 { format!("Location: {body}\r\n") } else { String::new() };
                let head = format!("Connection: close\r\n{location}Content-Length: {}", body.len());
                let _ = stream
                    .write_all(format!("HTTP/1.1 {status} S\r\n{head}\r\n\r\n{body}").as_bytes());
            }
        });
        Self { origin, requests }
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Request {
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut head = reader.by_ref().lines().map_while(Result::ok);
        let path = head.next()?.strip_prefix("POST ")?.replace(" HTTP/1.1", "");
        let header = |line: String| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        };
        let headers: HashMap<_, _> = head.map_while(header).collect();
        let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
        reader.read_exact(&mut body).ok()?;
        Some(Self { path, headers, body: serde_json::from_slice(&body).ok()? })
    }
}
