//! Patterns such as `^[A-Z]{3}-\d+$`: runs of ASCII characters that one pass can match. They need
//! no automaton, which is costly to build.

use super::charset::CharSet;
use super::tree::{Assertion, Ast};

#[derive(Debug)]
pub(super) struct Runs(Vec<Run>);

#[derive(Debug, Clone, Copy)]
struct Run {
    /// A bit for each ASCII character.
    members: u128,
    min: usize,
    max: usize,
}

impl Runs {
    /// `None` unless the pattern is anchored at both ends, and no run must give characters back.
    pub(super) fn of(root: &Ast) -> Option<Self> {
        let Ast::Sequence(nodes) = root else { return None };
        let [Ast::Assertion(Assertion::TextStart), inner @ .., Ast::Assertion(Assertion::TextEnd)] =
            &nodes[..]
        else {
            return None;
        };
        let runs: Vec<Run> = inner.iter().map(Run::of).collect::<Option<_>>()?;
        let mut may_follow = 0;
        for run in runs.iter().rev() {
            if run.min != run.max && run.members & may_follow != 0 {
                return None;
            }
            may_follow = run.members | if run.min == 0 { may_follow } else { 0 };
        }
        Some(Self(runs))
    }

    #[inline]
    pub(super) fn is_match(&self, text: &str) -> bool {
        let mut rest = text.as_bytes();
        self.0.iter().all(|run| {
            let length = rest.iter().take(run.max).take_while(|byte| run.has(**byte)).count();
            rest = &rest[length..];
            length >= run.min
        }) && rest.is_empty()
    }
}

impl Run {
    fn of(node: &Ast) -> Option<Self> {
        let (body, min, max) = match node {
            Ast::Repeat { count, body, .. } => {
                (&**body, count.min, count.max.unwrap_or(usize::MAX))
            }
            single => (single, 1, 1),
        };
        let Ast::Char(set) = body else { return None };
        Some(Self { members: ascii_bits(set)?, min, max })
    }

    #[inline]
    fn has(&self, byte: u8) -> bool {
        // To shift all 128 bits would take several instructions.
        let half = if byte < 64 { self.members as u64 } else { (self.members >> 64) as u64 };
        byte.is_ascii() && half >> (byte % 64) & 1 == 1
    }
}

fn ascii_bits(set: &CharSet) -> Option<u128> {
    set.ranges().try_fold(0, |bits, range| {
        let (low, high) = (u32::from(*range.start()), u32::from(*range.end()));
        let up_to_high = u128::MAX >> 127_u32.checked_sub(high)?;
        Some(bits | (up_to_high >> low << low))
    })
}
