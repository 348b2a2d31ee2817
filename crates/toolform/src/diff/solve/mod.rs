//! Finds a value that some formulas are all true of, or proves that there is none.
//!
//! For each type in turn, it builds a value from the terms that must hold. If that breaks a
//! disjunction, it tries each of the disjunction's cases. So it looks only at the choices that matter.

mod array;
mod evaluate;
mod number;
mod object;
mod regular;
mod string;

use std::rc::Rc;

use serde_json::Value;

use super::formula::{Formula, Formulas, Term};
use crate::json::{self, Types};
use crate::util::{HashMap, IndexSet, budget, limits};

/// The steps for all questions on one pair of schemas: so many, and more for each term, up to a most.
const STEPS: usize = 2_000_000;
const STEPS_PER_TERM: usize = 500;
const MOST_STEPS: usize = 40_000_000;

/// Copying so many bytes of a value counts as one step.
const BYTES_IN_A_STEP: usize = 16;

/// In the order that makes for the most telling examples.
const TYPES: [Types; 7] = {
    [
        Types::OBJECT,
        Types::STRING,
        Types::INTEGER,
        Types::FRACTION,
        Types::BOOLEAN,
        Types::ARRAY,
        Types::NULL,
    ]
};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Found<T = Value> {
    Some(T),
    /// It is proved that there is none.
    None,
    Unknown,
}

impl<T> Found<T> {
    pub(super) fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    fn map<U>(self, change: impl FnOnce(T) -> U) -> Found<U> {
        match self {
            Self::Some(found) => Found::Some(change(found)),
            Self::None => Found::None,
            Self::Unknown => Found::Unknown,
        }
    }

    /// The first that is found. There is none only if each case has none.
    fn first(cases: impl IntoIterator<Item = Self>) -> Self {
        let mut otherwise = Self::None;
        for case in cases {
            match case {
                Self::Some(_) => return case,
                Self::Unknown => otherwise = case,
                Self::None => {}
            }
        }
        otherwise
    }
}

/// A term that must be true, or false.
struct Literal {
    term: Rc<Term>,
    holds: bool,
}

enum Answer {
    Known(Found),
    /// The question is being answered. If it comes up again, for a part of the value, it is taken
    /// to have no solution: the smallest solution would not contain another.
    Open {
        was_assumed: bool,
    },
}

pub(super) struct Solver {
    pub(super) formulas: Formulas,
    answers: HashMap<Vec<Formula>, Answer>,
    /// The questions that have no solution, in order. Each may rest on one that was open at the time.
    refuted: Vec<Vec<Formula>>,
    depth: usize,
    steps_left: usize,
    /// The current question must stop here, so that some steps are left for the next.
    steps_kept: usize,
}

/// Runs a step of a recursion whose depth the schemas decide.
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 2 << 20, work)
}

impl Solver {
    pub(super) fn new(formulas: Formulas) -> Self {
        let steps_left = (STEPS + STEPS_PER_TERM * formulas.len()).min(MOST_STEPS);
        let (answers, refuted) = Default::default();
        Self { formulas, answers, refuted, depth: 0, steps_left, steps_kept: 0 }
    }

    /// A value that all of `wanted` are true of.
    pub(super) fn find(&mut self, wanted: &[Formula]) -> Found {
        self.metered(|solver| solver.solve(wanted.to_vec())).unwrap_or(Found::Unknown)
    }

    /// Whether `formula` is true of `value`, if that is found within the budget.
    pub(super) fn test(&mut self, formula: Formula, value: &Value) -> Option<bool> {
        self.metered(|solver| solver.holds(formula, value))
    }

    fn metered<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps_kept = self.steps_left / 2;
        // Patterns and the validator have a budget of their own, which is spent only once.
        let outcome = budget::metered(|| work(self)).inspect_err(|_| self.steps_left = 0);
        outcome.ok().filter(|_| self.spend(0))
    }

    /// After `false`, whatever is computed means nothing.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps).max(self.steps_kept);
        self.steps_left > self.steps_kept && budget::spend(0)
    }

    fn solve(&mut self, mut wanted: Vec<Formula>) -> Found {
        wanted.retain(|formula| *formula != Formula::TRUE);
        wanted.sort_unstable();
        wanted.dedup();
        if !self.spend(4 + wanted.len()) || self.depth >= limits::NESTING {
            return Found::Unknown;
        }
        let found = match self.answers.get_mut(&wanted) {
            Some(Answer::Known(found)) => found.clone(),
            Some(Answer::Open { was_assumed }) => {
                *was_assumed = true;
                Found::None
            }
            None => self.answer(wanted),
        };
        let size = if let Found::Some(value) = &found { json::memory(value) } else { 0 };
        let is_affordable = self.spend(size / BYTES_IN_A_STEP) && size <= limits::VALUE_BYTES;
        if is_affordable { found } else { Found::Unknown }
    }

    fn answer(&mut self, wanted: Vec<Formula>) -> Found {
        self.answers.insert(wanted.clone(), Answer::Open { was_assumed: false });
        let earlier = self.refuted.len();
        self.depth += 1;
        let of_type = |of| self.case(&wanted, &mut IndexSet::default(), &wanted, of);
        let found = Found::first(TYPES.into_iter().map(of_type));
        self.depth -= 1;

        let is_finished = self.spend(0);
        let was_assumed =
            matches!(self.answers.remove(&wanted), Some(Answer::Open { was_assumed: true }));
        if was_assumed && !(is_finished && found.is_none()) {
            for doubtful in self.refuted.drain(earlier..) {
                self.answers.remove(&doubtful);
            }
        }
        if !is_finished {
            return Found::Unknown;
        }
        if found.is_none() {
            self.refuted.push(wanted.clone());
        }
        self.answers.insert(wanted, Answer::Known(found.clone()));
        found
    }

    /// Looks for a solution among the values of one type that `assumed` and `more` are true of.
    fn case(
        &mut self,
        wanted: &[Formula],
        assumed: &mut IndexSet<Formula>,
        more: &[Formula],
        of: Types,
    ) -> Found {
        let before = assumed.len();
        let is_possible = self.assume(assumed, more, of);
        let found = match self.spend(1 + assumed.len() - before) {
            false => Found::Unknown,
            true if is_possible => with_stack(|| self.search(wanted, assumed, of)),
            true => Found::None,
        };
        assumed.truncate(before);
        found
    }

    /// Adds `more`, and the parts of each conjunction. Gives `false` at a plain contradiction.
    fn assume(&self, assumed: &mut IndexSet<Formula>, more: &[Formula], of: Types) -> bool {
        let add = |assumed: &mut IndexSet<Formula>, formula: &Formula| {
            assumed.insert(*formula);
            !self.is_ruled_out(*formula, assumed, of)
        };
        let mut next = assumed.len();
        let mut is_possible = more.iter().all(|formula| add(assumed, formula));
        while is_possible && let Some(&formula) = assumed.get_index(next) {
            if let Term::All(parts) = &*self.formulas[formula]
                && formula.is_positive()
            {
                is_possible = parts.iter().all(|part| add(assumed, part));
            }
            next += 1;
        }
        is_possible
    }

    fn is_ruled_out(&self, formula: Formula, assumed: &IndexSet<Formula>, of: Types) -> bool {
        assumed.contains(&!formula)
            || match &*self.formulas[formula] {
                Term::Types(types) => types.meets(of) != formula.is_positive(),
                Term::All(parts) => parts.is_empty() && !formula.is_positive(),
                term => !term.restricts().meets(of) && !formula.is_positive(),
            }
    }

    fn search(&mut self, wanted: &[Formula], assumed: &mut IndexSet<Formula>, of: Types) -> Found {
        let literal = |formula: &Formula| {
            let term = &self.formulas[*formula];
            let says_more = !matches!(**term, Term::All(_)) && term.restricts().meets(of);
            says_more.then(|| Literal { term: Rc::clone(term), holds: formula.is_positive() })
        };
        let literals = Vec::from_iter(assumed.iter().filter_map(literal));
        self.spend(assumed.len());
        let built = match (listed(&literals, of), of) {
            (Some(members), _) => {
                self.spend(members.len());
                let mut members = members.iter().filter(|it| Types::of_value(it) == of);
                let found = members.find(|member| self.all_hold(wanted, member));
                return found.cloned().map_or(Found::None, Found::Some);
            }
            (None, Types::OBJECT) => self.object(&literals),
            (None, Types::ARRAY) => self.array(&literals),
            (None, Types::STRING) => self.string(&literals),
            (None, _) => self.number(&literals, of),
        };
        let candidate = match built {
            Found::None => return Found::None,
            Found::Some(value) if self.all_hold(wanted, &value) => return Found::Some(value),
            Found::Some(value) => Some(value),
            Found::Unknown => None,
        };
        let Some(cases) = self.next_choice(wanted, assumed, candidate.as_ref(), of) else {
            return Found::Unknown;
        };
        Found::first(cases.into_iter().map(|case| self.case(wanted, assumed, &[case], of)))
    }

    /// The cases of an undecided disjunction: one that `candidate` breaks or that is itself `wanted`
    /// if there is any, and of those the one with the fewest.
    fn next_choice(
        &mut self,
        wanted: &[Formula],
        assumed: &IndexSet<Formula>,
        candidate: Option<&Value>,
        of: Types,
    ) -> Option<Vec<Formula>> {
        let mut choices = Vec::new();
        for &formula in assumed.iter().filter(|formula| !formula.is_positive()) {
            let term = Rc::clone(&self.formulas[formula]);
            let Term::All(parts) = &*term else { continue };
            let cases = parts.iter().map(|part| !*part);
            if self.spend(parts.len()) && !cases.clone().any(|case| assumed.contains(&case)) {
                let cases = Vec::from_iter(cases.filter(|it| !self.is_ruled_out(*it, assumed, of)));
                let can_wait = wanted.binary_search(&formula).is_err()
                    && candidate.is_some_and(|value| self.holds(formula, value));
                choices.push((can_wait, cases));
            }
        }
        let best = choices.into_iter().min_by_key(|(can_wait, cases)| (*can_wait, cases.len()));
        best.map(|(_, cases)| cases)
    }
}

/// A list that has all the values of that type which could be a solution, if there is one.
fn listed(literals: &[Literal], of: Types) -> Option<&[Value]> {
    static CONSTANTS: [Value; 3] = [Value::Bool(true), Value::Bool(false), Value::Null];
    let lists = literals.iter().filter_map(|literal| match &*literal.term {
        Term::Members(members) if literal.holds => Some(&**members),
        _ => None,
    });
    let constants = (Types::BOOLEAN | Types::NULL).includes(of).then_some(&CONSTANTS[..]);
    lists.chain(constants).min_by_key(|list| list.len())
}

/// The least and the most characters, items or keys.
fn sizes(literals: &[Literal]) -> (usize, usize) {
    let size = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
    literals.iter().fold((0, usize::MAX), |(least, most), literal| {
        match (&*literal.term, literal.holds) {
            (Term::AtLeast(_, count), true) => (least.max(size(*count)), most),
            (Term::AtMost(_, count), true) => (least, most.min(size(*count))),
            (Term::AtLeast(_, 0), false) => (usize::MAX, 0),
            (Term::AtLeast(_, count), false) => (least, most.min(size(count - 1))),
            (Term::AtMost(_, count), false) => (least.max(size(*count).saturating_add(1)), most),
            _ => (least, most),
        }
    })
}
