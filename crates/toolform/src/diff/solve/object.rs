//! Finds an object. A proof that there is none rests on one demand at a time, since several may be
//! met by one member or by many.

use serde_json::{Map, Value};

use super::{Found, Literal, Solver, sizes};
use crate::diff::formula::{Formula, Term};
use crate::json::Types;
use crate::util::{IndexMap, IndexSet};

/// What keeping a copy of a name counts as, in steps.
const NAME: usize = 4;

/// What the literals say of the members.
#[derive(Clone, Default)]
struct Members {
    named: IndexMap<String, Vec<Formula>>,
    /// Keys, and the values that they must have.
    entries: Vec<(Formula, Formula)>,
    present: IndexSet<String>,
}

impl Members {
    fn of(literals: &[Literal]) -> Self {
        let mut members = Self::default();
        let signed = |holds: bool| literals.iter().filter(move |literal| literal.holds == holds);
        for literal in signed(true).chain(signed(false)) {
            match (&*literal.term, literal.holds) {
                (Term::Required(name), true) => drop(members.present.insert(name.clone())),
                (Term::Required(name), false) => members.restrict(name, Formula::FALSE),
                (Term::Property(name, values), true) => members.restrict(name, *values),
                (Term::Property(name, values), false) => members.demand(name, !*values),
                (Term::Entries { keys, values }, true) => members.entries.push((*keys, *values)),
                _ => {}
            }
        }
        members
    }

    fn restrict(&mut self, name: &str, values: Formula) {
        self.named.entry(name.to_owned()).or_default().push(values);
    }

    fn demand(&mut self, name: &str, values: Formula) {
        self.restrict(name, values);
        self.present.insert(name.to_owned());
    }
}

impl Solver {
    pub(super) fn object(&mut self, literals: &[Literal]) -> Found {
        let (given, (least, most)) = (Members::of(literals), sizes(literals));
        self.spend(2 * literals.len());
        // What a negation demands comes last, and is the likeliest to be impossible.
        if least.max(given.present.len()) > most
            || given.present.iter().rev().any(|name| self.member(&given, name).is_none())
        {
            return Found::None;
        }
        let (mut chosen, mut is_complete) = (given.clone(), true);
        for literal in literals.iter().filter(|literal| !literal.holds) {
            let Term::Entries { keys, values } = *literal.term else { continue };
            match self.key(&chosen, keys, !values) {
                Found::Some(key) => chosen.demand(&key, !values),
                _ if self.key(&given, keys, !values).is_none() => return Found::None,
                _ => is_complete = false,
            }
        }
        while is_complete && chosen.present.len() < least {
            self.spend(NAME * chosen.present.len());
            let others = !self.formulas.names(chosen.present.iter().map(String::as_str));
            match self.key(&chosen, others, Formula::TRUE) {
                Found::Some(key) => chosen.demand(&key, Formula::TRUE),
                // Even all the keys that there can be are too few.
                Found::None => return Found::None,
                Found::Unknown => is_complete = false,
            }
        }
        let member = |name: &String| match self.member(&chosen, name) {
            Found::Some(value) if is_complete => Some((name.clone(), value)),
            _ => None,
        };
        let object: Option<Map<_, _>> = chosen.present.iter().map(member).collect();
        object.filter(|_| is_complete).map_or(Found::Unknown, |it| Found::Some(it.into()))
    }

    /// The `entries` that speak of `key`.
    fn entries_for(&mut self, members: &Members, key: &str) -> (Vec<Formula>, Vec<Formula>) {
        let key = Value::from(key);
        members.entries.iter().copied().filter(|(keys, _)| self.holds(*keys, &key)).unzip()
    }

    fn member(&mut self, members: &Members, key: &str) -> Found {
        let (_, mut rules) = self.entries_for(members, key);
        rules.extend(members.named.get(key).into_iter().flatten());
        self.solve(rules)
    }

    /// One of `keys` that can have one of `values`.
    fn key(&mut self, members: &Members, keys: Formula, values: Formula) -> Found<String> {
        let mut otherwise = Found::None;
        let mut has_value = |solver: &mut Self, key: &str, own: &[Formula]| {
            let (speaking, mut rules) = solver.entries_for(members, key);
            rules.extend(own.iter().chain([&values]));
            let found = solver.solve(rules);
            if found == Found::Unknown {
                otherwise = Found::Unknown;
            }
            (matches!(found, Found::Some(_)), speaking)
        };
        for (name, own) in &members.named {
            if self.holds(keys, &name.as_str().into()) && has_value(self, name, own).0 {
                return Found::Some(name.clone());
            }
        }
        self.spend(NAME * members.named.len());
        let named = self.formulas.names(members.named.keys().map(String::as_str));
        let mut wanted = vec![self.formulas.add(Term::Types(Types::STRING)), keys, !named];
        loop {
            let key = match self.solve(wanted.clone()).map(|key| key.as_str().map(str::to_owned)) {
                Found::Some(Some(key)) => key,
                Found::None => return otherwise,
                _ => return Found::Unknown,
            };
            match has_value(self, &key, &[]) {
                (true, _) => return Found::Some(key),
                // No key that the same entries speak of would fare better.
                (false, speaking) => wanted.push(!self.formulas.all(speaking)),
            }
        }
    }
}
