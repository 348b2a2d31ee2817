//! Passes a program's standard error on to ours, and keeps its end.

use std::collections::VecDeque;
use std::io::{self, PipeWriter, Write};
use std::thread;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

/// How much is kept. A stack trace comes last, so the start is what goes.
const TAIL_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct StderrTail(watch::Receiver<VecDeque<u8>>);

impl StderrTail {
    /// Reads from a new pipe, which is to be the program's standard error.
    pub(crate) fn start() -> io::Result<(Self, PipeWriter)> {
        let (mut reader, writer) = io::pipe()?;
        let (sender, receiver) = watch::channel(VecDeque::new());
        thread::Builder::new().spawn(move || io::copy(&mut reader, &mut Tee(sender)))?;
        Ok((Self(receiver), writer))
    }

    /// What was kept, once the pipe has closed or `patience` has run out.
    pub(crate) async fn finish(mut self, patience: Duration) -> String {
        let _ = timeout(patience, self.0.wait_for(|_| false)).await;
        String::from_utf8_lossy(&Vec::from(self.0.borrow().clone())).into_owned()
    }
}

struct Tee(watch::Sender<VecDeque<u8>>);

impl Write for Tee {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send_modify(|tail| {
            tail.extend(bytes);
            tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
        });
        // A closed terminal is no reason to break the program's pipe.
        let _ = io::stderr().write_all(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
