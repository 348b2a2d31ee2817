//! Takes up a saved turn again.

use super::call::{check_fault, never_valid};
use super::verdict::Verdict;
use super::{Calls, PastCall, Turn};
use crate::call::Arena;
use crate::schema::ValueError;
use crate::toolset::Compiled;
use crate::wire::RawCall;

impl<T> Compiled<T> {
    /// The calls of a turn that have no result yet, say once a person has approved them. The turn may
    /// come from another process, another target or another version of the tools.
    ///
    /// Each call's [arguments](PastCall::arguments) are validated again as they stand, with no
    /// repair, and get this set's [bindings](Self::bind). One that no longer fits, or never did, has
    /// the error in its place.
    pub fn resume(&self, turn: &Turn) -> Calls<T> {
        let calls = turn.assistant.calls.iter().zip(&turn.calls).enumerate();
        let open =
            calls.filter(|(_, (raw, past))| raw.foreign.is_none() && past.result().is_none());
        let verdicts = open.map(|(index, (raw, past))| {
            Verdict::of(index, |it| self.validate_again(raw, past, it))
        });
        self.calls_with(turn.clone(), verdicts.collect())
    }

    fn validate_again(
        &self,
        raw: &RawCall,
        past: &PastCall,
        verdict: &mut Verdict<T>,
    ) -> Result<(), ValueError> {
        check_fault(raw)?;
        let tool = self.tool(past.name())?;
        let Some(arguments) = past.arguments() else {
            // Nobody has seen valid arguments for this call, so it does not run whatever they are now.
            if past.declaration == Some(tool.fingerprint()) {
                self.decode(tool.declared_name(), &raw.arguments)?;
            }
            return Err(never_valid());
        };
        let (pipeline, arena) = (tool.pipeline().unencoded().without_repair(), Arena::new());
        let decoded = pipeline.decode_value(arguments, &arena.0)?;
        verdict.accept(decoded, |view| self.read(&self.complete(tool, *view, &arena.0)?, &arena.0))
    }
}
