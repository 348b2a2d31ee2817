//! Finds the shortest string that matches some patterns and not others, by running their automata
//! side by side on one character of each kind.

use std::collections::BTreeSet;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::start;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use super::{Found, Literal};
use crate::diff::formula::Term;
use crate::schema::Construct;
use crate::util::{HashSet, IndexMap};

/// The characters that an example is best made of.
const PREFERRED: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_. ";

/// What building an automaton counts as, in steps, besides its size.
const BUILDING: usize = 500;

struct Automaton {
    dfa: DFA,
    cache: Cache,
    must_match: bool,
}

/// An automaton's state. `None` is for one that has matched, after which nothing matters.
type State = Option<LazyStateID>;

impl Automaton {
    fn new(source: &str, must_match: bool) -> Option<Self> {
        // Clearing the cache would change what the states mean.
        let config = DFA::config().cache_capacity(16 << 20).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build(source).ok()?;
        Some(Self { cache: dfa.create_cache(), dfa, must_match })
    }

    fn start(&mut self) -> Option<State> {
        self.dfa.start_state(&mut self.cache, &start::Config::new()).ok().map(Some)
    }

    fn next(&mut self, mut state: State, character: char) -> Option<State> {
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            let Some(current) = state else { break };
            let next = self.dfa.next_state(&mut self.cache, current, byte).ok()?;
            state = (!next.is_match()).then_some(next);
        }
        Some(state)
    }

    /// Whether a string that ends in `state` is as it should be.
    fn accepts(&mut self, state: State) -> Option<bool> {
        let Some(state) = state else { return Some(self.must_match) };
        Some(self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match() == self.must_match)
    }

    fn is_dead_end(&self, state: State) -> bool {
        state.map_or(!self.must_match, |state| self.must_match && state.is_dead())
    }
}

/// Heeds only the regular patterns and the excluded strings. `spend` says whether to go on.
pub(super) fn search(
    literals: &[Literal],
    lengths: (usize, usize),
    spend: &mut dyn FnMut(usize) -> bool,
) -> Found<String> {
    let (mut automata, mut classes) = (Vec::new(), Vec::new());
    for literal in literals {
        let Some(source) = source(literal) else { continue };
        if !spend(BUILDING + 4 * source.len()) {
            return Found::Unknown;
        }
        if let Ok(syntax) = regex_syntax::parse(&source)
            && let Some(automaton) = Automaton::new(&source, literal.holds)
        {
            spend(automaton.dfa.get_nfa().states().len());
            gather_classes(&syntax, &mut classes);
            automata.push(automaton);
        }
    }
    let alphabet = alphabet(&classes, spend);
    alphabet.and_then(|it| shortest(&mut automata, &it, lengths, spend)).unwrap_or(Found::Unknown)
}

fn source(literal: &Literal) -> Option<String> {
    match &*literal.term {
        Term::Pattern(pattern) if !pattern.uses(Construct::WordBoundary) => {
            pattern.translation().map(str::to_owned)
        }
        Term::Members(members) => {
            let texts = members.iter().filter_map(|member| member.as_str());
            let texts = Vec::from_iter(texts.map(regex_syntax::escape));
            (!texts.is_empty()).then(|| format!("^(?:{})$", texts.join("|")))
        }
        _ => None,
    }
}

/// The sets of characters that a pattern tells apart.
fn gather_classes(syntax: &Hir, classes: &mut Vec<ClassUnicode>) {
    match syntax.kind() {
        HirKind::Literal(bytes) => {
            let single = |c| ClassUnicode::new([ClassUnicodeRange::new(c, c)]);
            classes.extend(String::from_utf8_lossy(&bytes.0).chars().map(single));
        }
        HirKind::Class(Class::Unicode(class)) => classes.push(class.clone()),
        HirKind::Class(Class::Bytes(class)) => classes.extend(class.to_unicode_class()),
        other => other.subs().iter().for_each(|part| gather_classes(part, classes)),
    }
}

/// One character for each way of being in some of the classes and not in the others.
fn alphabet(classes: &[ClassUnicode], spend: &mut dyn FnMut(usize) -> bool) -> Option<Vec<char>> {
    let classes = BTreeSet::from_iter(classes.iter().map(ClassUnicode::ranges));
    let ranges = classes.iter().copied().flatten();
    let edges = ranges.flat_map(|range| [Some(range.start()), (range.end()..=char::MAX).nth(1)]);
    let edges = BTreeSet::from_iter(edges.flatten().chain([char::MIN]));
    let (mut alphabet, mut kinds) = (Vec::new(), HashSet::default());
    for character in PREFERRED.chars().chain('!'..='~').chain(edges) {
        spend(classes.len()).then_some(())?;
        let is_in = |ranges: &&[ClassUnicodeRange]| {
            let candidate = ranges.get(ranges.partition_point(|range| range.end() < character));
            candidate.is_some_and(|range| range.start() <= character)
        };
        if kinds.insert(Vec::from_iter(classes.iter().map(is_in))) {
            alphabet.push(character);
        }
    }
    Some(alphabet)
}

/// A breadth-first search, in which strings are alike if they leave the automata in the same states
/// and are equally far from being long enough.
fn shortest(
    automata: &mut [Automaton],
    alphabet: &[char],
    (least, most): (usize, usize),
    spend: &mut dyn FnMut(usize) -> bool,
) -> Option<Found<String>> {
    struct Prefix {
        length: usize,
        /// The position of the string that is one shorter, and the character that follows it.
        last: Option<(usize, char)>,
    }
    let start: Vec<State> = automata.iter_mut().map(Automaton::start).collect::<Option<_>>()?;
    let mut reached = IndexMap::from_iter([((start, least), Prefix { length: 0, last: None })]);
    let mut at = 0;
    while let Some(((states, missing), &Prefix { length, .. })) = reached.get_index(at) {
        let (states, missing) = (states.clone(), *missing);
        let mut is_solution = missing == 0;
        for (automaton, state) in automata.iter_mut().zip(&states) {
            is_solution = is_solution && automaton.accepts(*state)?;
        }
        if is_solution {
            let steps =
                std::iter::successors(reached[at].last, |(before, _)| reached[*before].last);
            let backwards = Vec::from_iter(steps.map(|(_, character)| character));
            return Some(Found::Some(backwards.into_iter().rev().collect()));
        }
        for &character in alphabet.iter().filter(|_| length < most) {
            spend(6 + 2 * automata.len()).then_some(())?;
            let next =
                automata.iter_mut().zip(&states).map(|(it, state)| it.next(*state, character));
            let next: Vec<State> = next.collect::<Option<_>>()?;
            if !automata.iter().zip(&next).any(|(automaton, state)| automaton.is_dead_end(*state)) {
                let prefix = Prefix { length: length + 1, last: Some((at, character)) };
                reached.entry((next, missing.saturating_sub(1))).or_insert(prefix);
            }
        }
        at += 1;
    }
    Some(Found::None)
}
