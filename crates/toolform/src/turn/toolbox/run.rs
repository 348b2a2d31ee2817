//! Runs calls: together, in order, or once they are approved.

use std::any::Any;
use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all, ready};

use super::Context;
use crate::turn::{Call, Calls, Output, Reply};

/// A call's validated arguments, bound to their handler.
pub struct Job<C = ()>(pub(super) Box<dyn FnOnce(Context<C>) -> BoxFuture<'static, Output> + Send>);

/// The [error](Reply::error) of a call whose handler panicked. The model is not told the message.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("The tool crashed. It may have done part of its work.")]
#[non_exhaustive]
pub struct Panicked {
    /// What the panic said, if that was text.
    pub message: String,
}

impl Panicked {
    fn of(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Self { message: text.or(payload.downcast_ref().copied()).unwrap_or_default().to_owned() }
    }
}

impl<C> Job<C> {
    /// Runs the handler, as a [hook](crate::Toolset::around) does. A panic becomes an error result.
    pub async fn run(self, context: Context<C>) -> Output {
        let running = AssertUnwindSafe(async { (self.0)(context).await }).catch_unwind();
        running.await.unwrap_or_else(|payload| Output::failure(Panicked::of(&*payload)))
    }
}

impl<C> fmt::Debug for Job<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}

impl<C> Call<Job<C>> {
    /// Runs the call. The handler starts only on valid arguments, and its result is validated too.
    pub async fn run(self, state: C) -> Reply {
        let started = self.arguments().and_then(|job| {
            let (tool, turn) = (self.tools.tool(self.name())?.clone(), Arc::clone(&self.turn));
            Ok(job.run(Context { state, tool, turn, index: self.verdict.index }))
        });
        match started {
            Ok(running) => self.reply(running.await),
            Err(feedback) => self.reply(Output::failure(feedback)),
        }
    }
}

impl<C> Calls<Job<C>> {
    /// Runs the calls concurrently, on whatever runtime awaits this. The replies keep their order.
    /// A handler that is not async holds up the others while it runs.
    pub async fn run(self, state: C) -> Vec<Reply>
    where
        C: Clone,
    {
        join_all(self.map(|call| call.run(state.clone()))).await
    }

    /// The same for a program with no async runtime. An async handler must not need one either.
    pub fn run_blocking(self, state: C) -> Vec<Reply>
    where
        C: Clone,
    {
        pollster::block_on(self.run(state))
    }

    /// Runs the calls one after the other, in the model's order. One that fails stops no other.
    pub async fn run_in_order(self, state: C) -> Vec<Reply>
    where
        C: Clone,
    {
        let mut replies = Vec::new();
        for call in self {
            replies.push(call.run(state.clone()).await);
        }
        replies
    }

    /// Runs each valid call that `approve` gives a state for. Its error is what the model is told
    /// instead. To wait longer than the process may live, save the turn and [`resume`](crate::Compiled::resume) it.
    pub async fn run_approved<E: Display>(
        self,
        mut approve: impl FnMut(&Call<Job<C>>) -> Result<C, E>,
    ) -> Vec<Reply> {
        self.run_approved_async(|call| ready(approve(&call).map_err(|reason| reason.to_string())))
            .await
    }

    /// The same where the decision takes time. Each call runs as soon as it is approved, and
    /// [`Call::json`] has the arguments to show.
    pub async fn run_approved_async<E: Display, F: Future<Output = Result<C, E>>>(
        self,
        mut approve: impl FnMut(Call<Job<C>>) -> F,
    ) -> Vec<Reply> {
        let decided = self.map(|call| {
            let decision =
                call.json().map(|_| catch_unwind(AssertUnwindSafe(|| approve(call.clone()))));
            async move {
                let approved = match decision {
                    Ok(decision) => approval(decision).await,
                    Err(feedback) => Err(Output::failure(feedback)),
                };
                match approved {
                    Ok(state) => call.run(state).await,
                    Err(refusal) => call.reply(refusal),
                }
            }
        });
        join_all(decided).await
    }
}

/// The state for an approved call, or else its result. An approver that panics approves nothing.
async fn approval<C, E: Display>(
    asked: std::thread::Result<impl Future<Output = Result<C, E>>>,
) -> Result<C, Output> {
    match async { AssertUnwindSafe(asked?).catch_unwind().await }.await {
        Ok(decision) => decision.map_err(Output::error),
        Err(_) => Err(Output::error("The call did not run: its approval failed.")),
    }
}
