//! Carries a request's arguments and its answer past rmcp.
//!
//! rmcp holds both as JSON values. That would take up to a hundred times their size, round a large
//! integer, settle a repeated key in silence, turn arguments that deserve feedback or a repair into
//! a protocol error, and drop the fields of a tool that it does not know.

use std::sync::{Arc, Mutex, PoisonError};

use axum::http::request::Parts;
use rmcp::model::Extensions;
use serde_json::value::RawValue;
use tokio::sync::{OwnedSemaphorePermit, SetOnce};

use super::answer::Answer;

/// What a transport and the service share of one request.
#[derive(Debug, Default)]
pub(super) struct Exchange {
    arguments: Mutex<Option<Box<RawValue>>>,
    stop: SetOnce<Stop>,
    outcome: Mutex<Option<Outcome>>,
}

/// Why a transport ends a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Cancelled,
    /// There is no room for it to wait.
    Busy,
    InputEnded,
}

/// An answer on its way out.
#[derive(Debug)]
pub(super) struct Outcome {
    pub(super) answer: Answer,
    /// The request keeps its turn until the answer is written, so that unread ones cannot pile up.
    pub(super) turn: Option<OwnedSemaphorePermit>,
}

impl Exchange {
    pub(super) fn new(arguments: Option<&RawValue>) -> Arc<Self> {
        Arc::new(Self { arguments: arguments.map(RawValue::to_owned).into(), ..Self::default() })
    }

    /// Finds it beside the request, where either transport has put it.
    pub(super) fn of(extensions: &Extensions) -> Option<&Self> {
        let over_http = || extensions.get::<Parts>()?.extensions.get::<Arc<Self>>();
        extensions.get::<Arc<Self>>().or_else(over_http).map(Arc::as_ref)
    }

    /// A call's `arguments`, as the client wrote them.
    pub(super) fn take_arguments(&self) -> Option<Box<RawValue>> {
        self.arguments.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// The first reason stands.
    pub(super) fn stop(&self, reason: Stop) {
        let _ = self.stop.set(reason);
    }

    pub(super) fn stop_reason(&self) -> Option<Stop> {
        self.stop.get().copied()
    }

    pub(super) async fn stopped(&self) -> Stop {
        *self.stop.wait().await
    }

    pub(super) fn set_outcome(&self, outcome: Outcome) {
        *self.outcome.lock().unwrap_or_else(PoisonError::into_inner) = Some(outcome);
    }

    pub(super) fn take_outcome(&self) -> Option<Outcome> {
        self.outcome.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
