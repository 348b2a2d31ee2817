//! Gathers one tool's findings, so that each is there once however many targets raise it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::Finding;
use super::as_is::Refusal;
use crate::note::{Note, Part, Rule, Severity};
use crate::target::{Support, Target};

#[derive(Debug, Default)]
pub(super) struct Findings {
    noted: IndexMap<Note, Concern>,
    /// The message of each key is only its subject, until it is known whether any target is certain.
    refused: IndexMap<Note, Concern>,
}

#[derive(Debug, Default)]
struct Concern {
    help: Option<String>,
    targets: Vec<String>,
    doubtful: Vec<String>,
}

impl Concern {
    /// Targets come one after the other, so a repeat is always of the last.
    fn add(&mut self, target: &Target, is_doubtful: bool) {
        if self.targets.last().is_none_or(|last| last != target.name()) {
            self.targets.push(target.name().to_owned());
            self.doubtful.extend(is_doubtful.then(|| target.name().to_owned()));
        }
    }

    fn help(&self, rule: Rule) -> String {
        self.help.as_deref().unwrap_or(rule.help()).to_owned()
    }

    fn about(self, note: Note) -> Finding {
        let help = self.help(note.rule);
        Finding { note, help, targets: self.targets, doubtful: self.doubtful, place: None }
    }
}

impl Findings {
    /// Adds what holds whatever the target.
    pub(super) fn general(&mut self, note: Note, help: Option<String>) {
        self.noted.insert(note, Concern { help, ..Concern::default() });
    }

    /// Adds what toolform does for one target.
    pub(super) fn rewritten(&mut self, target: &Target, note: Note, help: Option<String>) {
        self.noted.entry(note).or_insert(Concern { help, ..Concern::default() }).add(target, false);
    }

    /// Adds what one target has against the tool as it is.
    pub(super) fn refused(&mut self, target: &Target, refusal: Refusal) {
        let key = Note::new(refusal.rule, refusal.pointer, refusal.subject).about(refusal.part);
        let concern = Concern { help: refusal.help, ..Concern::default() };
        self.refused
            .entry(key)
            .or_insert(concern)
            .add(target, refusal.support == Support::Doubtful);
    }

    pub(super) fn finish(mut self) -> Vec<Finding> {
        let mut refused: Vec<Finding> = (self.refused.into_iter())
            .map(|(mut note, concern)| {
                let is_certain = concern.doubtful.len() < concern.targets.len();
                note.severity = if is_certain { Severity::Error } else { Severity::Warning };
                let verb = if is_certain { "refuses" } else { "may refuse or misread" };
                note.message = format!("the provider {verb} {}", note.message);
                concern.about(note)
            })
            .collect();

        // A slip that a provider refuses is one finding, and the slip knows best what was meant.
        let mut slips: HashMap<(Part, &str), Vec<(&Note, &Concern)>> = HashMap::new();
        for (note, concern) in
            self.noted.iter().filter(|(note, _)| note.rule != Rule::UndescribedParameter)
        {
            slips.entry((note.part, &note.pointer)).or_default().push((note, concern));
        }
        let mut absorbed = HashSet::new();
        for finding in &mut refused {
            let Note { rule, part, pointer, .. } = finding.note.clone();
            for (slip, concern) in slips.get(&(part, pointer.as_str())).into_iter().flatten() {
                match (rule, slip.rule) {
                    (Rule::MalformedSchema, _) => finding.help = mending(slip),
                    (Rule::UnsupportedAnnotation, Rule::MisspeltKeyword)
                    | (Rule::UnsupportedConstraint | Rule::RiskyFormat, Rule::MisspeltFormat) => {
                        finding.note.rule = slip.rule;
                        finding.help = concern.help(slip.rule);
                    }
                    _ if rule == slip.rule => {}
                    _ => continue,
                }
                absorbed.insert(Note::clone(slip));
            }
        }
        self.noted.retain(|note, _| !absorbed.contains(note));
        self.noted.into_iter().map(|(note, concern)| concern.about(note)).chain(refused).collect()
    }
}

/// What to write in place of a malformed value, from what reading made of it.
fn mending(slip: &Note) -> String {
    match slip.rule {
        Rule::InvalidSchema => slip.message.clone(),
        rule => format!("{} (toolform {})", rule.help(), slip.message),
    }
}
