//! Finds a string of some length, patterns and formats.

use std::cmp::Ordering;
use std::iter::{repeat, repeat_n};

use fastrand::Rng;
use serde_json::Value;

use super::evaluate::is_within;
use super::{BYTES_IN_A_STEP, Found, Literal, Solver, regular, sizes};
use crate::diff::formula::Term;
use crate::schema::format;
use crate::util::limits;

const WORDS: [&str; 8] = ["text", "other", "A", "0", "two words", "?", "\\ ({%~", ""];

/// Short values of the formats, and some that tell one format from a similar one.
const FORMATTED: [&str; 14] = [
    "a:b",
    "a@b.c",
    "http://a.bc",
    "https://example.com/a",
    "urn:example:a",
    "urn:uuid:0f8c2a6e-5b1d-4c3a-9e7f-2d4b6a8c0e1f",
    "2030-01-31T09:30:00.123456789+01:00",
    "0001-01-01T00:00:00Z",
    "9999-12-31T23:59:59Z",
    "0001-01-01",
    "9999-12-31",
    "00:00:00Z",
    "23:59:59Z",
    "P1D",
];

/// The least and the most characters, for the formats that have a most.
const LENGTHS: [(&str, usize, usize); 3] = [("date", 10, 10), ("uuid", 36, 45), ("ipv4", 7, 15)];

/// Each of the first format's values is one of the second's.
const NARROWER: [(&str, &str); 2] = [("time", "iso-time"), ("date-time", "iso-date-time")];

/// Samples to draw from each pattern.
const SAMPLES: usize = 32;

impl Solver {
    pub(super) fn string(&mut self, literals: &[Literal]) -> Found {
        let (mut least, mut most) = sizes(literals);
        let (mut seeds, mut excluded) = (Vec::new(), 0);
        for Literal { term, holds } in literals {
            match &**term {
                Term::Format(name, test) if *holds => {
                    let known = LENGTHS.iter().find(|(known, ..)| known == name);
                    least = least.max(known.map_or(usize::from(!test("")), |known| known.1));
                    most = most.min(known.map_or(usize::MAX, |known| known.2));
                    seeds.extend(format::example(name).into_iter().chain(FORMATTED));
                }
                Term::FormatBound { limit, .. } => seeds.push(limit),
                Term::Members(members) if !holds => excluded += members.len(),
                _ => {}
            }
        }
        if least > most || !self.spend(literals.len()) || self.has_implied_exclusion(literals) {
            return if self.spend(0) { Found::None } else { Found::Unknown };
        }
        let fit = |solver: &mut Self, text: &str| solver.fitted(literals, text, (least, most));
        // Unique items and a map's keys need more strings than there are words.
        let numbered = seeds.first().unwrap_or(&WORDS[0]);
        let numbered = (excluded > 0).then(|| with_number(numbered, excluded));
        let numbered = numbered.iter().flatten().map(String::as_str);
        let mut texts = seeds.iter().copied().chain(WORDS).chain(numbered);
        if let Some(found) = texts.find_map(|text| fit(self, text)) {
            return Found::Some(found);
        }
        // This leaves out formats and some patterns, so it may find too much but never too little.
        match regular::search(literals, (least, most), &mut |steps| self.spend(steps)) {
            Found::None => return Found::None,
            Found::Some(text) if let Some(found) = fit(self, &text) => return Found::Some(found),
            _ => {}
        }
        let patterns = Vec::from_iter(literals.iter().filter_map(|literal| match &*literal.term {
            Term::Pattern(pattern) => Some(pattern),
            _ => None,
        }));
        let mut rng = Rng::with_seed(0);
        let mut affixes = vec![String::new(), "!".to_owned()];
        for pattern in patterns.iter().take(SAMPLES) {
            affixes.extend(pattern.lookaround_samples(&mut rng).take(SAMPLES));
        }
        for (stretch, pattern) in (0..SAMPLES).flat_map(|it| repeat(it).zip(&patterns)) {
            let text = pattern.sample(&mut rng, stretch);
            if !self.spend((pattern.as_str().len() + text.len()) * affixes.len()) {
                break;
            }
            let affixed =
                affixes.iter().flat_map(|it| [format!("{it}{text}"), format!("{text}{it}")]);
            let mut variants = affixed.chain([text.to_lowercase(), text.to_uppercase()]);
            if let Some(found) = variants.find_map(|text| fit(self, &text)) {
                return Found::Some(found);
            }
        }
        Found::Unknown
    }

    /// `text`, cut or padded to an allowed length, if it then meets the literals.
    fn fitted(
        &mut self,
        literals: &[Literal],
        text: &str,
        (least, most): (usize, usize),
    ) -> Option<Value> {
        let missing = least.saturating_sub(text.chars().count());
        if missing > limits::VALUE_BYTES || !self.spend(1 + missing / BYTES_IN_A_STEP) {
            return None;
        }
        let padded =
            Value::from(String::from_iter(text.chars().take(most).chain(repeat_n('a', missing))));
        self.meets(literals, &padded).then_some(padded)
    }

    /// Whether a format, or a bound on one, must fail although another that implies it must hold.
    fn has_implied_exclusion(&mut self, literals: &[Literal]) -> bool {
        let signed = |holds: bool| {
            let terms = literals.iter().filter(move |it| it.holds == holds).map(|it| &*it.term);
            terms.filter(|term| matches!(term, Term::Format(..) | Term::FormatBound { .. }))
        };
        signed(false)
            .any(|wider| self.spend(literals.len()) && signed(true).any(|it| implies(it, wider)))
    }
}

/// `text` with `number` after it, and over its end, and over its start.
fn with_number(text: &str, number: usize) -> [String; 3] {
    let digits = number.to_string();
    let head = text.get(..text.len().saturating_sub(digits.len())).unwrap_or_default();
    let tail = text.get(digits.len()..).unwrap_or_default();
    [[text, &digits].concat(), [head, &digits].concat(), [&digits, tail].concat()]
}

fn implies(narrower: &Term, wider: &Term) -> bool {
    match (narrower, wider) {
        (Term::Format(narrower, _), Term::Format(wider, _)) => {
            NARROWER.contains(&(narrower, wider))
        }
        (
            Term::FormatBound { keyword, format, limit },
            Term::FormatBound { keyword: wide, format: same, limit: wide_limit },
        ) if format == same => {
            let faces = |bound| is_within(bound, Ordering::Greater);
            faces(*keyword) == faces(*wide)
                && format::compare(format, limit, wide_limit).is_some_and(|it| is_within(*wide, it))
        }
        _ => false,
    }
}
