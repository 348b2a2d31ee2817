//! Finds an array. A proof that there is none rests on one demand at a time, since several may be
//! met by one item or by many.

use serde_json::Value;

use super::{Found, Literal, Solver, sizes};
use crate::diff::formula::{Formula, Term};

/// What the literals say of the items.
#[derive(Clone)]
struct Slots {
    /// For each of the first positions. The last stands for all later ones too.
    rules: Vec<Vec<Formula>>,
    least: usize,
    most: usize,
}

impl Slots {
    fn at(&self, index: usize) -> Vec<Formula> {
        self.rules.get(index).or(self.rules.last()).cloned().unwrap_or_default()
    }

    /// Has the array reach `index`, with one of `values` there.
    fn demand(&mut self, index: usize, values: Formula) {
        self.rules.resize(self.rules.len().max(index + 2), self.at(usize::MAX));
        self.rules[index].push(values);
        self.least = self.least.max(index + 1);
    }
}

impl Solver {
    pub(super) fn array(&mut self, literals: &[Literal]) -> Found {
        let Some(given) = self.slots(literals) else { return Found::Unknown };
        let unique = literals.iter().find(|literal| matches!(*literal.term, Term::Unique));
        let (mut chosen, mut is_complete) = (given.clone(), true);
        if unique.is_some_and(|unique| !unique.holds) {
            chosen.least = chosen.least.max(2);
        }
        let is_impossible = |index| self.solve(given.at(index)).is_none();
        if chosen.least > given.most || (0..chosen.least.min(given.rules.len())).any(is_impossible)
        {
            return Found::None;
        }
        for literal in literals.iter().filter(|literal| !literal.holds) {
            let Term::Items(from, values) = *literal.term else { continue };
            match self.position(&chosen, from, !values) {
                Found::Some(index) => chosen.demand(index, !values),
                _ if self.position(&given, from, !values).is_none() => return Found::None,
                _ => is_complete = false,
            }
        }
        let items = is_complete.then(|| self.items(chosen, unique.map(|unique| unique.holds)));
        items.flatten().map_or(Found::Unknown, |items| Found::Some(items.into()))
    }

    fn slots(&mut self, literals: &[Literal]) -> Option<Slots> {
        let reach = literals.iter().map(|literal| match *literal.term {
            Term::Item(index, _) => index + 1,
            Term::Items(from, _) => from,
            _ => 0,
        });
        let ((least, most), positions) = (sizes(literals), reach.max().unwrap_or(0) + 1);
        let mut slots = Slots { rules: vec![Vec::new(); positions], least, most };
        for literal in literals {
            match (&*literal.term, literal.holds) {
                (Term::Item(index, values), true) => slots.rules[*index].push(*values),
                (Term::Item(index, values), false) => slots.demand(*index, !*values),
                (Term::Items(from, values), true) => {
                    self.spend(positions).then_some(())?;
                    slots.rules[*from..].iter_mut().for_each(|rules| rules.push(*values));
                }
                _ => {}
            }
        }
        Some(slots)
    }

    /// A position, from `from` on, where one of `values` can stand.
    fn position(&mut self, slots: &Slots, from: usize, values: Formula) -> Found<usize> {
        let mut otherwise = Found::None;
        for index in 0..slots.rules.len().min(slots.most) {
            let rules = slots.at(index);
            if index >= from {
                match self.solve([&rules[..], &[values]].concat()) {
                    Found::Some(_) => return Found::Some(index),
                    Found::Unknown => otherwise = Found::Unknown,
                    Found::None => {}
                }
            }
            // No array reaches past an item that cannot be.
            if self.solve(rules).is_none() {
                break;
            }
        }
        otherwise
    }

    /// The fewest items, which all differ or of which two are equal if `unique` says so.
    fn items(&mut self, slots: Slots, unique: Option<bool>) -> Option<Vec<Value>> {
        let (mut items, mut taken) = (Vec::new(), Vec::new());
        for index in 0..slots.least {
            let mut rules = slots.at(index);
            match unique {
                Some(true) => rules.extend(&taken),
                Some(false) if index < 2 => rules.extend(slots.at(1 - index)),
                _ => {}
            }
            let Found::Some(item) = self.solve(rules) else { return None };
            if unique == Some(true) {
                taken.push(!self.formulas.members([&item]));
            }
            items.push(item);
        }
        Some(items)
    }
}
