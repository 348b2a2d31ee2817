//! Cuts bytes into events.
//!
//! Each line says what it is, so no framing need be chosen: server-sent events, JSON lines and a
//! JSON array all work, and so does the bare error body that some servers put in place of any.

use std::mem;

use super::nesting::Nesting;

/// What may stand between events: space, an array's punctuation, a byte order mark.
const FILLER: &[u8] = b" \t[,]\xEF\xBB\xBF";

/// What takes the events.
pub(super) trait Sink {
    fn take_event(&mut self, event: &[u8]);

    /// Takes `line` if it is exactly one JSON object, and says whether it did. Most are, and then
    /// nothing needs to look for the end of the event.
    fn take_if_whole(&mut self, line: &[u8]) -> bool;

    /// Takes what came in an `error:` field, or as the data of `event: error`. It need not be JSON.
    fn take_error(&mut self, report: &[u8]);
}

/// Finds events in bytes that are split anywhere.
#[derive(Debug, Default)]
pub(super) struct Frames {
    /// The unfinished line, when it is not part of a bare object.
    line: Vec<u8>,
    /// The unfinished event.
    event: Vec<u8>,
    nesting: Nesting,
    /// Whether `event` is an object outside any `data:` field.
    is_bare: bool,
    /// Whether the stream has marked `event` as an error.
    is_error: bool,
    previous: Option<u8>,
}

impl Frames {
    /// Gives `sink` the events that these bytes complete.
    pub(super) fn push(&mut self, mut bytes: &[u8], sink: &mut impl Sink) {
        while let Some(&first) = bytes.first() {
            let length = match first {
                // No printer leaves an inner object unindented, so one in the first column is a new
                // event. That keeps a truncated line from swallowing all the others.
                b'{' if self.previous.is_none_or(is_line_break) => {
                    self.end_event(sink);
                    let whole = line_length(bytes).filter(|&end| sink.take_if_whole(&bytes[..end]));
                    whole.unwrap_or_else(|| self.read_bare(bytes, sink))
                }
                _ if self.is_bare => self.read_bare(bytes, sink),
                b'{' if self.line.is_empty() => {
                    self.end_event(sink);
                    self.read_bare(bytes, sink)
                }
                b'\n' if self.previous == Some(b'\r') => 1,
                _ if self.line.is_empty() && FILLER.contains(&first) => 1,
                _ => self.read_line(bytes, sink),
            };
            let read;
            (read, bytes) = bytes.split_at(length);
            self.previous = read.last().copied();
        }
    }

    /// Gives `sink` what is left when the bytes end: whole events, or the start of one.
    pub(super) fn finish(&mut self, sink: &mut impl Sink) {
        let line = mem::take(&mut self.line);
        self.end_line(&line, sink);
        self.end_event(sink);
    }

    /// Reads up to the end of the object or of the line, and gives the number of bytes.
    fn read_bare(&mut self, bytes: &[u8], sink: &mut impl Sink) -> usize {
        self.is_bare = true;
        let last = bytes.iter().position(|&byte| {
            self.nesting.feed(&[byte]);
            self.nesting.is_balanced() || is_line_break(byte)
        });
        let length = last.map_or(bytes.len(), |last| last + 1);
        self.event.extend_from_slice(&bytes[..length]);
        if self.nesting.is_balanced() {
            self.end_event(sink);
        }
        length
    }

    /// Reads up to the end of the line, and gives the number of bytes.
    fn read_line(&mut self, bytes: &[u8], sink: &mut impl Sink) -> usize {
        let Some(end) = line_length(bytes) else {
            self.line.extend_from_slice(bytes);
            return bytes.len();
        };
        if self.line.is_empty() {
            self.end_line(&bytes[..end], sink);
        } else {
            let mut line = mem::take(&mut self.line);
            line.extend_from_slice(&bytes[..end]);
            self.end_line(&line, sink);
            line.clear();
            self.line = line;
        }
        end + 1
    }

    fn end_line(&mut self, line: &[u8], sink: &mut impl Sink) {
        if line.is_empty() {
            self.end_event(sink);
        } else if let Some(data) = line.strip_prefix(b"data:") {
            if self.is_error || !self.event.is_empty() || !sink.take_if_whole(data) {
                self.extend_event(data, sink);
            }
        } else if let Some(name) = line.strip_prefix(b"event:") {
            self.is_error = name.trim_ascii().eq_ignore_ascii_case(b"error");
        } else if let Some((field, error)) = line.split_at_checked(b"error:".len())
            && field.eq_ignore_ascii_case(b"error:")
        {
            self.end_event(sink);
            sink.take_error(error);
        } else if !is_field(line) {
            // It may be what remains of an event, so it has to be reported.
            sink.take_event(line);
        }
    }

    /// An event ends with its JSON, since some servers leave out the blank line after it.
    fn extend_event(&mut self, line: &[u8], sink: &mut impl Sink) {
        for bytes in [line, b"\n"] {
            self.event.extend_from_slice(bytes);
            self.nesting.feed(bytes);
        }
        if self.nesting.is_balanced() {
            self.end_event(sink);
        }
    }

    fn end_event(&mut self, sink: &mut impl Sink) {
        self.nesting = Nesting::default();
        self.is_bare = false;
        if mem::take(&mut self.is_error) {
            sink.take_error(&self.event);
        } else if !self.event.trim_ascii().is_empty() {
            sink.take_event(&self.event);
        }
        self.event.clear();
    }
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// The length of the first line, if its end has come.
fn line_length(bytes: &[u8]) -> Option<usize> {
    memchr::memchr2(b'\r', b'\n', bytes)
}

/// Whether the line is a comment or a field such as `id:`, which says nothing of the turn.
/// A line such as `Timeout: no answer` is neither.
fn is_field(line: &[u8]) -> bool {
    let is_name = |byte: &&u8| byte.is_ascii_lowercase() || b"-_".contains(byte);
    line.iter().find(|byte| !is_name(byte)) == Some(&b':')
}
