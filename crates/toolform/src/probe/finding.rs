//! What a trial showed, and how that compares with the target.

use super::subject::{Bound, Subject};
use crate::target::Support;

/// What a server did with one rule. Its texts may hold the server's words, whole and unescaped.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The request was taken. That does not show that the rule is enforced.
    Accepted,
    /// The request was taken, and the model broke the rule with these arguments.
    Broken(String),
    /// The request was refused in these words, and the control request was taken right after.
    Refused(String),
    /// For a limit: the most that was accepted, and the least that was refused if any was.
    Measured {
        /// It is 0 if every amount was refused.
        accepted: usize,
        /// It is above `accepted`.
        refused: Option<usize>,
    },
    /// The answer decides nothing, for this reason.
    Undecided(String),
    /// Nothing was sent, since the sample uses this other rule, which was not seen to be accepted.
    Skipped(String),
}

/// One rule, as a target has it and as a server showed it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub(super) subject: Subject,
    pub(super) support: Support,
    pub(super) bound: Option<Bound>,
    pub(super) outcome: Outcome,
}

/// What a finding makes of its rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Revision {
    Support(Support),
    Most(usize),
}

impl Finding {
    /// The rule's name, such as `keywords.minimum`.
    pub fn rule(&self) -> String {
        self.subject.to_string()
    }

    /// What the target says, such as `refused` or `at most 64`.
    pub fn expected(&self) -> String {
        match self.bound {
            Some(bound) => format!("at most {}", bound.value),
            None if self.support == Support::Ignored => "accepted".to_owned(),
            None => self.support.to_string(),
        }
    }

    /// What the server did.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// Whether the server contradicts the target. No outcome contradicts a doubt.
    pub fn is_disagreement(&self) -> bool {
        self.revision().is_some() && (self.support != Support::Doubtful || self.bound.is_some())
    }

    /// Whether the target doubts the rule, and the server refuses it.
    pub fn confirms_doubt(&self) -> bool {
        self.revision().is_some() && !self.is_disagreement()
    }

    /// Whether the target doubts the rule, and the server took the sample. The doubt stays: it may
    /// be about what the server makes of it, or about other values.
    pub fn leaves_doubt(&self) -> bool {
        let is_past = matches!(self.outcome, Outcome::Measured { refused: None, .. });
        self.support == Support::Doubtful && (self.was_taken() || is_past)
    }

    pub(super) fn was_taken(&self) -> bool {
        matches!(self.outcome, Outcome::Accepted | Outcome::Broken(_))
    }

    /// Nothing becomes `enforced`, since a model may obey of its own accord.
    pub(super) fn revision(&self) -> Option<Revision> {
        let support = match (&self.outcome, self.support) {
            (Outcome::Measured { accepted, .. }, _) => {
                let Bound { value, allowance, is_doubtful } = self.bound?;
                let differs = *accepted < allowance || (*accepted > value && !is_doubtful);
                return differs.then_some(Revision::Most(*accepted));
            }
            (Outcome::Refused(_), _) => Support::Refused,
            (Outcome::Accepted, Support::Refused)
            | (Outcome::Broken(_), Support::Refused | Support::Enforced) => Support::Ignored,
            _ => return None,
        };
        (support != self.support).then_some(Revision::Support(support))
    }
}
