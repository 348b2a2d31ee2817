//! Lines in and out of a pipe. All that waits here is safe to cancel.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, Write};

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use toolform::json_file::{BOM, strip_bom};
use toolform::limits::PROBLEMS;
use toolform::{ErrorKind, Misspelling, Repair, ValueError};

/// The longest message, which is a list of tools as large as a tools file.
pub(crate) const LINE_BYTES: usize = toolform::limits::FILE_BYTES;

/// How much is kept of each end of a longer line, to tell which request it concerns.
const END_BYTES: usize = 512;

#[derive(Debug)]
pub(crate) enum Line {
    Text(String),
    /// A line that cannot be a message. Of a long one, `ends` holds only the start and the end.
    Unreadable {
        ends: String,
        reason: String,
    },
}

impl Line {
    /// Why its text is not what was written, if it is not.
    pub(crate) fn damage(&self) -> Option<String> {
        match self {
            Self::Text(_) => None,
            Self::Unreadable { reason, .. } => Some(reason.clone()),
        }
    }
}

#[derive(Debug)]
pub(crate) struct LineReader<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    is_too_long: bool,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub(crate) fn new(reader: R) -> Self {
        let reader = BufReader::with_capacity(64 << 10, reader);
        Self { reader, line: Vec::new(), is_too_long: false }
    }

    /// The next line that is not blank. A pipe that fails has ended.
    pub(crate) async fn next(&mut self) -> Option<Line> {
        loop {
            let available = self.reader.fill_buf().await.unwrap_or_default();
            let has_ended = available.is_empty();
            let newline = available.iter().position(|byte| *byte == b'\n');
            let length = newline.unwrap_or(available.len());
            self.line.extend_from_slice(&available[..length]);
            self.reader.consume(length + usize::from(newline.is_some()));

            self.is_too_long |= self.line.len() > LINE_BYTES;
            if self.is_too_long {
                self.line.drain(END_BYTES..self.line.len() - END_BYTES);
            }
            if newline.is_some() || has_ended {
                let line = self.take();
                if line.is_some() || has_ended {
                    return line;
                }
            }
        }
    }

    fn take(&mut self) -> Option<Line> {
        let bytes = std::mem::take(&mut self.line);
        let unreadable = |bytes: &[u8], reason| Line::Unreadable {
            ends: String::from_utf8_lossy(bytes).into_owned(),
            reason,
        };
        if std::mem::take(&mut self.is_too_long) {
            let reason = format!("it is larger than the limit of {} MiB", LINE_BYTES >> 20);
            return Some(unreadable(&bytes, reason));
        }
        match String::from_utf8(bytes) {
            Ok(text) if text.trim_ascii().is_empty() => None,
            Ok(text) if text.starts_with(BOM) => Some(Line::Text(strip_bom(&text).to_owned())),
            Ok(text) => Some(Line::Text(text)),
            Err(error) => Some(unreadable(error.as_bytes(), "it is not UTF-8".to_owned())),
        }
    }
}

/// Lines that wait to be written, so that a peer who is slow to read holds up nothing else.
#[derive(Debug, Default)]
pub(crate) struct Outbox {
    bytes: VecDeque<u8>,
    needs_flush: bool,
}

impl Outbox {
    pub(crate) fn push(&mut self, line: &str) {
        self.bytes.reserve(line.len() + 1);
        self.bytes.extend(line.as_bytes());
        self.bytes.push_back(b'\n');
        self.needs_flush = true;
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.needs_flush
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Writes all that waits. What cannot be written is dropped.
    pub(crate) async fn send(&mut self, writer: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        let sent = async {
            while !self.bytes.is_empty() {
                match writer.write(self.bytes.as_slices().0).await? {
                    0 => return Err(io::ErrorKind::WriteZero.into()),
                    written => drop(self.bytes.drain(..written)),
                }
            }
            writer.flush().await
        };
        let sent = sent.await;
        *self = Self::default();
        sent
    }
}

/// Writes to standard error, which is where an MCP client looks for a server's log.
pub(crate) fn log(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Logs why a binding failed. The error's own message is for the model, and does not say.
pub(crate) fn log_binding(tool: &str, error: &ValueError) {
    if error.kind() == ErrorKind::Binding {
        for problem in error.problems() {
            log(format_args!("toolform: {tool:?}: with the bound values, {problem}"));
        }
    }
}

/// Logs what was mended in a call, and the keys in it that look like slips.
pub(crate) fn log_repairs(tool: &str, repairs: &[Repair], misspellings: &[Misspelling]) {
    for repair in repairs.iter().take(PROBLEMS) {
        log(format_args!("toolform: {tool:?}: repaired: {repair}"));
    }
    if repairs.len() > PROBLEMS {
        log(format_args!("toolform: {tool:?}: repaired: {} more", repairs.len() - PROBLEMS));
    }
    for misspelling in misspellings {
        log(format_args!("toolform: {tool:?}: {misspelling}"));
    }
}
