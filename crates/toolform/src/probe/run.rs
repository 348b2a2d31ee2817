//! Takes the trials in turn, with a control request after each that gives no call.

use std::fmt;

use serde_json::Value;

use super::amounts::{self, Search};
use super::plan::{Method, Trial};
use super::request::Style;
use super::response::Evidence;
use super::sample::{Frame, Sample};
use super::subject::{Bound, Subject};
use super::{Amendment, Finding, Outcome, Probe, ProbeError, Response, amend};
use crate::target::Support;
use crate::wire::RawCall;

/// A [`Probe`] whose control request has been answered.
pub struct Run<'a, S> {
    probe: &'a Probe,
    send: S,
    style: Style,
    findings: Vec<Finding>,
}

impl<'a, S: FnMut(&Value) -> Result<Response, String>> Run<'a, S> {
    pub(super) fn start(probe: &'a Probe, mut send: S) -> Result<Self, ProbeError> {
        let mut refusals = Vec::new();
        for style in probe.styles() {
            match send_control(probe, &mut send, style) {
                Evidence::Answered(_) => {
                    return Ok(Self { probe, send, style, findings: Vec::new() });
                }
                Evidence::Refused(words) if refusals.contains(&words) => {}
                Evidence::Refused(words) => refusals.push(words),
                Evidence::Nothing(reason) => return Err(ProbeError::Control(reason)),
            }
        }
        Err(ProbeError::Control(refusals.join("; ")))
    }

    /// Tries the next rule. `None` means that all have been tried.
    ///
    /// # Errors
    ///
    /// If the server no longer answers the control request, as in an outage or when a quota is
    /// spent. The rule is then not decided, and another step tries it again.
    pub fn step(&mut self) -> Result<Option<&Finding>, ProbeError> {
        let probe = self.probe;
        let Some(Trial { subject, method, needs }) = probe.trials.get(self.findings.len()) else {
            return Ok(None);
        };
        let was_taken =
            |need: &Subject| self.findings.iter().any(|it| it.subject == *need && it.was_taken());
        let outcome = match (needs.iter().find(|need| !was_taken(need)), method) {
            (Some(need), _) => Outcome::Skipped(need.to_string()),
            (None, Method::Samples(samples)) => self.confirmed(subject, samples)?,
            (None, Method::Search(bound)) => self.search(subject, *bound)?,
        };
        let dialect = probe.target.dialect();
        let (support, bound) = (subject.support(dialect), subject.bound(dialect));
        self.findings.push(Finding { subject: subject.clone(), support, bound, outcome });
        Ok(self.findings.last())
    }

    /// An unexpected refusal must come twice, since a server can fail now and then.
    fn confirmed(&mut self, subject: &Subject, samples: &[Sample]) -> Result<Outcome, ProbeError> {
        let is_expected = subject.support(self.probe.target.dialect()) == Support::Refused;
        Ok(match self.until_taken(samples)? {
            Outcome::Refused(words) if !is_expected => match self.until_taken(samples)? {
                Outcome::Refused(_) => Outcome::Refused(words),
                _ => Outcome::Undecided(format!("it was refused once, and not again: {words}")),
            },
            outcome => outcome,
        })
    }

    fn until_taken(&mut self, samples: &[Sample]) -> Result<Outcome, ProbeError> {
        let mut outcome = Outcome::Undecided("there is no sample".to_owned());
        for sample in samples {
            outcome = self.attempt(sample)?;
            if !matches!(outcome, Outcome::Refused(_)) {
                break;
            }
        }
        Ok(outcome)
    }

    fn search(&mut self, subject: &Subject, bound: Bound) -> Result<Outcome, ProbeError> {
        let frame = Frame(self.probe.target.dialect());
        let mut search = Search::new(bound);
        while let Some(amount) = search.next()
            && let Some(sample) = amounts::sample(frame, subject, amount)
        {
            match self.attempt(&sample)? {
                Outcome::Accepted => search.accepted = amount,
                Outcome::Refused(_) => search.refused = Some(amount),
                undecided => return Ok(undecided),
            }
        }
        Ok(Outcome::Measured { accepted: search.accepted, refused: search.refused })
    }

    fn attempt(&mut self, sample: &Sample) -> Result<Outcome, ProbeError> {
        let outcome = match exchange(self.probe, &mut self.send, sample, self.style) {
            // A gateway may give its own notice as the model's text.
            Evidence::Answered(calls) if calls.is_empty() => Outcome::Accepted,
            Evidence::Answered(calls) => return Ok(judge(sample, &calls)),
            Evidence::Refused(words) => Outcome::Refused(words),
            Evidence::Nothing(reason) => Outcome::Undecided(reason),
        };
        // Some servers answer 400 when the credit is spent.
        match send_control(self.probe, &mut self.send, self.style) {
            Evidence::Answered(_) => Ok(outcome),
            Evidence::Refused(reason) | Evidence::Nothing(reason) => {
                Err(ProbeError::Control(reason))
            }
        }
    }
}

impl<S> Run<'_, S> {
    /// One for each rule that has been tried so far.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// What a target file that extends the target should say, given the findings so far.
    pub fn amendments(&self) -> Vec<Amendment> {
        amend::amendments(self.probe.target.dialect(), &self.findings)
    }
}

impl<S> fmt::Debug for Run<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("findings", &self.findings).finish_non_exhaustive()
    }
}

fn exchange(
    probe: &Probe,
    send: &mut impl FnMut(&Value) -> Result<Response, String>,
    sample: &Sample,
    style: Style,
) -> Evidence {
    let response = send(&probe.body(sample, style));
    response.map_or_else(Evidence::Nothing, |response| {
        response.evidence(&probe.target.dialect().server)
    })
}

/// Sends the control request, which only a call of its tool answers.
fn send_control(
    probe: &Probe,
    send: &mut impl FnMut(&Value) -> Result<Response, String>,
    style: Style,
) -> Evidence {
    let control = Frame(probe.target.dialect()).control();
    match exchange(probe, send, &control, style) {
        // A server that drops all tools would seem to accept every schema.
        Evidence::Answered(calls) if calls.iter().all(|call| call.name != control.name) => {
            Evidence::Nothing("the model answered without calling the tool".to_owned())
        }
        evidence => evidence,
    }
}

/// The calls are judged as the model wrote them, without repair.
fn judge(sample: &Sample, calls: &[RawCall]) -> Outcome {
    let own = calls.iter().filter(|call| call.name == sample.name);
    let broken = own.filter_map(RawCall::object).find(|arguments| sample.is_broken_by(arguments));
    broken.map_or(Outcome::Accepted, |arguments| Outcome::Broken(arguments.to_string()))
}
