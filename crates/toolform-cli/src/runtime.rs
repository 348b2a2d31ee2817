//! Runs the commands that start other programs, so that a signal to us ends those too.

use std::io;
use std::pin::pin;

use anyhow::Result;
use tokio::sync::oneshot;

/// Runs `work` to its end, or until a signal comes.
///
/// On a signal, `work` and every task are dropped, which kills their children, and the process
/// exits with 128 plus the signal's number, as shells report it.
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    block_on_stoppable(|_| work)
}

/// The same for work that stops by itself. While it holds the receiver, it is told of a signal
/// and then waited for.
pub(crate) fn block_on_stoppable<T, F: Future<Output = Result<T>>>(
    work: impl FnOnce(oneshot::Receiver<()>) -> F,
) -> Result<T> {
    // With one thread, every task has been dropped by the time that the runtime has.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = runtime.block_on(async {
        let signal = signal()?;
        let (stop, stopped) = oneshot::channel();
        let mut work = pin!(work(stopped));
        let number = tokio::select! {
            outcome = &mut work => return io::Result::Ok(Ok(outcome)),
            number = signal => number,
        };
        if stop.send(()).is_ok() {
            let _ = work.await;
        }
        Ok(Err(number))
    });
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    ended?.unwrap_or_else(|number| std::process::exit(128 + number))
}

/// Listens from now on for a request to stop, and yields its number.
#[cfg(unix)]
fn signal() -> io::Result<impl Future<Output = i32>> {
    use tokio::signal::unix::SignalKind;

    let listen = |kind: SignalKind| {
        tokio::signal::unix::signal(kind).map(|mut signals| async move {
            signals.recv().await;
            kind.as_raw_value()
        })
    };
    let interrupt = listen(SignalKind::interrupt())?;
    let terminate = listen(SignalKind::terminate())?;
    let hangup = listen(SignalKind::hangup())?;
    let quit = listen(SignalKind::quit())?;
    Ok(async {
        tokio::select! {
            number = interrupt => number,
            number = terminate => number,
            number = hangup => number,
            number = quit => number,
        }
    })
}

#[cfg(windows)]
fn signal() -> io::Result<impl Future<Output = i32>> {
    const SIGINT: i32 = 2;
    let mut interrupts = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupts.recv().await;
        SIGINT
    })
}
