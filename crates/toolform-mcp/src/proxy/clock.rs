//! When the time of a request is up.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use super::pending::Key;

/// For how many timeouts a request waits while the server's questions are with the client.
const PAUSE_TIMEOUTS: u32 = 10;

#[derive(Debug, Clone)]
pub(super) struct Clock {
    timeout: Duration,
    deadline: Instant,
    /// What the server has asked the client since the request began, and until when each may take.
    questions: HashMap<Key, Instant>,
    /// Set by the first question, so that one question after another cannot go on for ever.
    limit: Option<Instant>,
}

impl Clock {
    pub(super) fn start(timeout: Duration) -> Self {
        Self { timeout, deadline: Instant::now() + timeout, questions: HashMap::new(), limit: None }
    }

    pub(super) fn due(&self) -> Instant {
        self.questions.values().copied().fold(self.deadline, Instant::max)
    }

    /// The server has reported progress.
    pub(super) fn restart(&mut self) {
        self.deadline = Instant::now() + self.timeout;
        self.limit = None;
    }

    pub(super) fn waits_for(&self, question: &Key) -> bool {
        self.questions.contains_key(question)
    }

    /// The server has asked the client something, perhaps for the sake of this request.
    pub(super) fn pause(&mut self, question: &Key, method: &str) {
        let timeouts = match method {
            "ping" => return,
            // These wait for a person.
            "elicitation/create" | "sampling/createMessage" => PAUSE_TIMEOUTS,
            _ => 1,
        };
        let now = Instant::now();
        let limit = *self.limit.get_or_insert(now + self.timeout * PAUSE_TIMEOUTS);
        self.questions.insert(question.clone(), limit.min(now + self.timeout * timeouts));
    }

    /// The question has been answered or withdrawn.
    pub(super) fn resume(&mut self, question: &Key) {
        if self.questions.remove(question).is_some() {
            let renewed = Instant::now() + self.timeout;
            self.deadline =
                self.deadline.max(self.limit.map_or(renewed, |limit| limit.min(renewed)));
        }
    }
}
