//! The regular expressions of `pattern` and `patternProperties`: ECMA-262 with the `u` flag.
//!
//! The plainest are matched directly, and those that the `regex` crate can run in linear time go
//! there. The rest go to a small backtracker of our own, because a budget needs an engine that
//! counts all of its work, and those on offer count only the steps that they take back.

mod backtrack;
mod charset;
mod error;
mod linear;
mod parse;
mod program;
mod runs;
mod sample;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::{Arc, OnceLock};

use regex::Regex;

pub(crate) use self::error::PatternError;
use self::{program::Program, runs::Runs, tree::Ast, tree::Syntax};
use crate::util::budget;

/// A construct that some providers refuse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Construct {
    /// `(?=`, `(?!`, `(?<=` or `(?<!`.
    Lookaround,
    /// `\1` or `\k<name>`.
    Backreference,
    /// `\b` or `\B`, outside a class.
    WordBoundary,
    /// `\p{..}` or `\P{..}`.
    UnicodeClass,
    /// `(?i)` or `(?i:..)`.
    InlineFlags,
}

/// A well-formed pattern. Its clones share one matcher, which is compiled on first use.
#[derive(Debug, Clone)]
pub(crate) struct Pattern(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    syntax: Syntax,
    runs: Option<Runs>,
    translation: OnceLock<Option<String>>,
    automaton: OnceLock<Option<Regex>>,
    program: OnceLock<Program>,
}

impl Pattern {
    /// Reads a pattern, mending the slips that have one evident meaning.
    pub(crate) fn parse(source: &str) -> Result<Self, PatternError> {
        let syntax = parse::parse(source)?;
        Ok(Self(Arc::new(Shared {
            runs: Runs::of(&syntax.root),
            syntax,
            translation: OnceLock::new(),
            automaton: OnceLock::new(),
            program: OnceLock::new(),
        })))
    }

    /// The mended text, which is the source itself if that was valid.
    pub(crate) fn as_str(&self) -> &str {
        &self.0.syntax.text
    }

    /// Whether the pattern holds the construct.
    pub(crate) fn uses(&self, construct: Construct) -> bool {
        self.0.syntax.constructs.contains(&construct)
    }

    /// Whether it is `^...$` with no `|` between the two, and so can only match a whole string.
    pub(crate) fn is_anchored(&self) -> bool {
        let Syntax { text, root: Ast::Sequence(nodes), .. } = &self.0.syntax else { return false };
        text.starts_with('^')
            && text.ends_with('$')
            && matches!(nodes.last(), Some(Ast::Assertion(_)))
    }

    /// The largest number in any `{n}` or `{n,m}`, or 0.
    pub(crate) fn largest_repeat(&self) -> u64 {
        self.0.syntax.largest_repeat
    }

    /// About how many bytes it takes as it was parsed.
    pub(crate) fn memory(&self) -> usize {
        size_of::<Shared>() + 128 * self.as_str().len() + 8 * self.0.syntax.range_count
    }

    /// About how many bytes it would take in the linear-time engine.
    pub(crate) fn automaton_memory(&self) -> usize {
        let states = linear::states(&self.0.syntax.root).filter(|_| !self.is_plain());
        states.map_or(0, |states| 8192 + 64 * states)
    }

    /// Whether the validator's linear-time engine is sure to compile the pattern and read it right.
    pub(crate) fn is_linear(&self) -> bool {
        self.translation().is_some()
    }

    /// Whether [`is_match`](Self::is_match) needs nothing compiled.
    pub(crate) fn is_plain(&self) -> bool {
        self.0.runs.is_some()
    }

    /// Like [`is_linear`](Self::is_linear) and much cheaper, but the engine may still refuse it.
    pub(crate) fn seems_linear(&self) -> bool {
        linear::keeps_meaning(&self.0.syntax)
    }

    /// Whether the pattern matches anywhere in `text`.
    ///
    /// A match that cannot be finished exhausts the [`budget`] and gives `false`.
    #[inline]
    pub(crate) fn is_match(&self, text: &str) -> bool {
        if let Some(runs) = &self.0.runs {
            return budget::spend(text.len() / 4 + 1) && runs.is_match(text);
        }
        let search = || match self.automaton() {
            Some(automaton) => budget::spend(text.len() + 1) && automaton.is_match(text),
            None => backtrack::is_match(self.program(), text),
        };
        // Metering here too keeps a caller that has no budget from hanging.
        budget::metered(search).unwrap_or(false)
    }

    /// The pattern in the syntax of the `regex` crate, if that can match it.
    pub(crate) fn translation(&self) -> Option<&str> {
        let translate = || linear::translate(&self.0.syntax);
        self.0.translation.get_or_init(translate).as_deref()
    }

    fn automaton(&self) -> Option<&Regex> {
        let compile = || Regex::new(self.translation()?).ok();
        self.0.automaton.get_or_init(compile).as_ref()
    }

    fn program(&self) -> &Program {
        let compile = || Program::compile(&self.0.syntax);
        self.0.program.get_or_init(compile)
    }
}
