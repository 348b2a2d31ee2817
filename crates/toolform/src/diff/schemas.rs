//! Judges the edits between two versions of a schema.
//!
//! The walk that finds the edits only names and places them. Each verdict is the solver's, each
//! example is put to the validators, and the schemas are also compared as wholes. So an edit that
//! the walk overlooks cannot pass as compatible.

use serde_json::Value;

use super::edits::{self, Edit, Walked};
use super::formula::{Formula, Reading, Version};
use super::solve::{Found, Solver};
use super::{Change, Kind};
use crate::json;
use crate::note::Part;
use crate::schema::{ErrorKind, Schema};
use crate::toolset::PreparedTool;

pub(super) fn compare(tools: [&PreparedTool; 2]) -> Vec<Change> {
    let mut changes = Vec::new();
    let [old, new] = tools;
    if old.hidden.is_some()
        || new.hidden.is_some()
        || !json::equal(old.tool.input_schema(), new.tool.input_schema())
    {
        changes = between(Part::Input, [&old.input, &new.input], |it| it.changes());
    }
    let written = tools.map(|tool| tool.tool.output_schema());
    let of_output = |kind, message| {
        Change::new(Part::Output, kind, message).at(written.map(|it| it.map(|_| String::new())))
    };
    match (written, [&old.output, &new.output]) {
        ([None, None], _) => {}
        ([Some(old), Some(new)], _) if json::equal(old, new) => {}
        ([None, Some(_)], _) if new.is_output_whole => {
            changes.push(of_output(Kind::Compatible, "an output schema was added"));
        }
        ([Some(_), Some(_)], [Some(before), Some(after)])
            if old.is_output_whole && new.is_output_whole =>
        {
            changes.extend(between(Part::Output, [before, after], |it| it.changes()));
        }
        ([Some(_), None], [Some(before), _])
            if let Ok(anything) = Schema::new(&Value::Bool(true)) =>
        {
            let removal = of_output(Kind::Compatible, "the output schema was removed");
            changes.extend(between(Part::Output, [before, &anything], |it| {
                let whole = it.counterexample(Formula::TRUE);
                vec![it.judged(removal, whole)]
            }));
        }
        _ => changes.push(of_output(
            Kind::Unknown,
            "the output schema changed, and part of it cannot be read",
        )),
    }
    changes
}

fn between(
    part: Part,
    schemas: [&Schema; 2],
    judge: impl FnOnce(&mut Comparison<'_>) -> Vec<Change>,
) -> Vec<Change> {
    // Where formats are left to another validator, they still refuse values.
    let asserting =
        schemas.map(|it| it.clone().assert_formats(true).unwrap_or_else(|_| it.clone()));
    let [old, new] = &asserting;
    let (versions, formulas) = Version::pair(match part {
        Part::Output => [(old, Reading::ExpectedResults), (new, Reading::Results)],
        _ => [(old, Reading::Arguments), (new, Reading::Arguments)],
    });
    let (sender, receiver) = if part == Part::Output { (1, 0) } else { (0, 1) };
    judge(&mut Comparison { part, versions, sender, receiver, solver: Solver::new(formulas) })
}

fn at_roots() -> [Option<String>; 2] {
    [Some(String::new()), Some(String::new())]
}

struct Comparison<'s> {
    part: Part,
    /// The old and the new.
    versions: [Version<'s>; 2],
    /// The position of the version that values are written for: old arguments, and new results.
    sender: usize,
    /// The position of the one that must take them.
    receiver: usize,
    solver: Solver,
}

impl Comparison<'_> {
    fn changes(&mut self) -> Vec<Change> {
        let whole = self.counterexample(Formula::TRUE);
        let walked = edits::find(self.part, &self.versions, &mut self.solver);
        let mut changes =
            Vec::from_iter(walked.edits.iter().filter_map(|it| self.edit(it, &walked, &whole)));

        let changes_a_rule = |edit: &Edit| edit.only_in != [Formula::FALSE; 2];
        let takes_nothing =
            |side: usize| self.solver.find(&[self.versions[side].meant_root()]).is_none();
        if whole.is_none()
            && walked.edits.iter().any(changes_a_rule)
            && [0, 1].into_iter().all(takes_nothing)
        {
            let message = "no value fits either version of the schema, so its edits cannot be judged; \
                look for a required property with an empty `enum`";
            changes.push(Change::new(self.part, Kind::Unknown, message).at(at_roots()));
        }
        let worst = changes.iter().map(|change| change.kind).max();
        let message = match (&whole, self.part) {
            (Found::Some(_), _) if worst == Some(Kind::Breaking) => return changes,
            (Found::Unknown, _) if worst > Some(Kind::Compatible) => return changes,
            (Found::None, _) if walked.is_whole && (worst.is_some() || self.is_same()) => {
                return changes;
            }
            (Found::Some(_), Part::Output) => "the output can now be a value that it could not be",
            (Found::Some(_), _) => "the input no longer takes a value that it took",
            (_, Part::Output) => "the output schema changed",
            _ => "the input schema changed",
        };
        let overlooked = Change::new(self.part, Kind::Compatible, message);
        changes.push(self.judged(overlooked.at(at_roots()), whole));
        changes
    }

    /// Whether the sender is not found to lack a value that the receiver has.
    fn is_same(&mut self) -> bool {
        let [sent, other] =
            [self.sender, self.receiver].map(|side| self.versions[side].meant_root());
        !matches!(self.solver.find(&[other, !sent]), Found::Some(_))
    }

    /// `None` if it changes nothing after all.
    fn edit(&mut self, edit: &Edit, walked: &Walked, whole: &Found) -> Option<Change> {
        let refused = edit.only_in[self.sender];
        let is_harmless = self.solver.find(&[refused]).is_none();
        if is_harmless
            && !edit.is_evident
            && self.solver.find(&[edit.only_in[self.receiver]]).is_none()
        {
            return None;
        }
        if is_harmless || whole.is_none() {
            return Some(edit.change.clone());
        }
        let in_context =
            walked.within(edit.location, self.sender, refused, &mut self.solver.formulas);
        let found = match whole {
            Found::Some(value) if self.solver.test(in_context, value) == Some(true) => {
                whole.clone()
            }
            _ => self.counterexample(in_context),
        };
        Some(self.judged(edit.change.clone(), found))
    }

    /// One of `among` that the sender may write and the receiver refuses.
    fn counterexample(&mut self, among: Formula) -> Found {
        let receiver = &self.versions[self.receiver];
        let wanted = [
            self.versions[self.sender].meant_root(),
            !receiver.allowed(receiver.shape.root_id()),
            among,
        ];
        match self.solver.find(&wanted) {
            Found::Some(value) if !self.is_confirmed(&value) => Found::Unknown,
            found => found,
        }
    }

    /// Whether the sender's validator takes `value` and the receiver's refuses it. A key that is
    /// not listed is for the formulas to refuse, but only if they agree with the validator on the rest.
    fn is_confirmed(&mut self, value: &Value) -> bool {
        let receiver = &self.versions[self.receiver];
        let is_refused = match receiver.schema.validate(value) {
            Ok(()) => {
                self.solver.test(receiver.validated(receiver.shape.root_id()), value) == Some(true)
            }
            Err(error) => error.kind() == ErrorKind::Invalid,
        };
        is_refused && self.versions[self.sender].schema.validate(value).is_ok()
    }

    fn judged(&self, change: Change, counterexample: Found) -> Change {
        match counterexample {
            Found::None => change,
            Found::Some(example) => {
                Change { kind: Kind::Breaking, example: Some(example), ..change }
            }
            Found::Unknown => {
                let message = format!(
                    "{}; it could not be decided whether that breaks callers",
                    change.message
                );
                Change { kind: Kind::Unknown, message, ..change }
            }
        }
    }
}
