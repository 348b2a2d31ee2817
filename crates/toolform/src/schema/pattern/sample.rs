//! Makes up text that is likely to match. Lookarounds are ignored, so the caller has to check it.

use std::collections::HashMap;

use fastrand::Rng;

use super::Pattern;
use super::charset::CharSet;
use super::tree::{Ast, Syntax};

/// Nodes that one sample may visit, since counts multiply.
const MOST_STEPS: usize = 20_000;

/// The characters that a person would choose, the likeliest first.
const FAMILIAR: [&str; 3] =
    ["abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "-_.", " !#$%&*+,/:;=?@"];

impl Pattern {
    /// Each repeat runs up to `stretch` times more than it must.
    pub(crate) fn sample(&self, rng: &mut Rng, stretch: usize) -> String {
        self.sample_of(&self.0.syntax.root, rng, stretch)
    }

    /// Text for what each lookaround looks for, which a [sample](Self::sample) has only by chance.
    pub(crate) fn lookaround_samples(&self, rng: &mut Rng) -> impl Iterator<Item = String> {
        let (mut pending, mut bodies) = (vec![&self.0.syntax.root], Vec::new());
        while let Some(node) = pending.pop() {
            match node {
                Ast::Sequence(nodes) | Ast::Alternatives(nodes) => pending.extend(nodes),
                Ast::Capture { body, .. } | Ast::Repeat { body, .. } => pending.push(body),
                Ast::Lookaround { body, .. } => bodies.push(body),
                _ => {}
            }
        }
        bodies.into_iter().map(|body| self.sample_of(body, rng, 1))
    }

    fn sample_of(&self, node: &Ast, rng: &mut Rng, stretch: usize) -> String {
        let syntax = &self.0.syntax;
        let mut sampler =
            Sampler { syntax, rng, stretch, steps: 0, text: String::new(), groups: HashMap::new() };
        sampler.write(node);
        sampler.text
    }
}

struct Sampler<'a> {
    syntax: &'a Syntax,
    rng: &'a mut Rng,
    stretch: usize,
    steps: usize,
    text: String,
    groups: HashMap<usize, String>,
}

impl Sampler<'_> {
    fn write(&mut self, node: &Ast) {
        self.steps += 1;
        match node {
            Ast::Empty | Ast::Assertion(_) | Ast::Lookaround { .. } => {}
            Ast::Char(set) => self.text.extend(choose(set, self.rng)),
            Ast::Sequence(nodes) => {
                for node in nodes {
                    self.write(node);
                }
            }
            Ast::Alternatives(nodes) => {
                if let Some(node) = self.rng.choice(nodes) {
                    self.write(node);
                }
            }
            Ast::Capture { group, body } => {
                let start = self.text.len();
                self.write(body);
                self.groups.insert(*group, self.text[start..].to_owned());
            }
            Ast::Repeat { count, body, .. } => {
                let wanted =
                    count.min.saturating_add(self.rng.usize(self.stretch / 2..=self.stretch));
                for _ in 0..wanted.min(count.max.unwrap_or(usize::MAX)) {
                    if self.steps > MOST_STEPS {
                        break;
                    }
                    self.write(body);
                }
            }
            Ast::Backreference { group, .. } => {
                let captured = self.syntax.resolve(group).and_then(|at| self.groups.get(&at));
                if self.steps <= MOST_STEPS
                    && let Some(captured) = captured
                {
                    self.steps += captured.len();
                    self.text += captured;
                }
            }
        }
    }
}

fn choose(set: &CharSet, rng: &mut Rng) -> Option<char> {
    // Now and then any familiar character will do, since a lookahead may ask for punctuation.
    let tiers = if rng.u8(..16) == 0 { FAMILIAR.len() } else { 1 };
    let mut candidates = Vec::new();
    for (tier, characters) in FAMILIAR.iter().enumerate() {
        if tier < tiers || candidates.is_empty() {
            candidates.extend(characters.chars().filter(|c| set.contains(*c)));
        }
    }
    rng.choice(candidates).or_else(|| set.ranges().next().map(|range| *range.start()))
}
