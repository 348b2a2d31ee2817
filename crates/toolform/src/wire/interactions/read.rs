//! Reads interactions and their events.

use super::step::Step;
use crate::util::{SpareMap, SpareSet};
use crate::wire::read::{
    EventReader, Failure, RawObject, SplitPairs, StopReason, TurnBuilder, provider_error,
};
use crate::wire::{Fault, ResponseError, gemini};

/// The status of an interaction that a further request goes on with. Google's SDKs send that request
/// themselves, and hand over the events of both as one stream.
const CONTINUES: &str = "requires_continuation";

/// The steps that are under way, and what has been heard of the interaction's end.
#[derive(Debug, Default)]
pub(crate) struct InteractionsReader {
    open: SpareMap<u64, Step>,
    /// The index and id of each step that has begun, by which one that comes twice is known.
    begun: SpareSet<(u64, String)>,
    /// The calls that came as events, by their ids.
    calls: SpareMap<String, usize>,
    /// The newest step, if it is a call.
    last_call: Option<usize>,
    thoughts: SplitPairs,
    /// Whether the steps so far came with the interaction itself, and not as events.
    has_listed_steps: bool,
    /// A bad status that came ahead of the last event.
    setback: Option<String>,
    awaits_continuation: bool,
    /// Whether an error has said why the turn ended, so that `failed` adds nothing.
    is_explained: bool,
}

impl EventReader for InteractionsReader {
    fn read(&mut self, event: &RawObject<'_>, turn: &mut TurnBuilder) -> Result<(), Failure> {
        match event.label("event_type") {
            "" if event.has("steps") || event.has("status") => {
                if !turn.is_blank() {
                    return Err(ResponseError::SeveralResponses.into());
                }
                self.read_interaction(event, turn)?;
            }
            "interaction.created" => self.begin(&event.or_empty("interaction")?, turn)?,
            "interaction.status_update" => self.note_status(event.reason("status"), turn),
            "interaction.completed" => {
                let interaction = event.require("interaction")?;
                self.read_interaction(&interaction, turn)?;
            }
            "step.start" => {
                let (index, step) = (event.require("index")?, event.require::<RawObject>("step")?);
                let id = step.label("id");
                if !self.begun.insert((index, id.to_owned())) && !id.is_empty() {
                    return Err(ResponseError::SeveralResponses.into());
                }
                refuse_failed_output(&step)?;
                let step = Step::begin(&step, turn)?;
                self.last_call = step.call();
                self.calls.extend(self.last_call.map(|call| (id.to_owned(), call)));
                self.open.insert(index, step);
            }
            "step.delta" => {
                let delta = event.require("delta")?;
                match self.open.get_mut(&event.require("index")?) {
                    Some(step) => step.extend(&delta, &mut self.thoughts, turn)?,
                    None => Step::read_stray(&delta, turn)?,
                }
            }
            "step.stop" => {
                turn.note_usage(&event.details("usage"));
                if let Some(step) = self.open.remove(&event.require("index")?) {
                    step.end(turn);
                }
                self.check_retold(&event.details("step"), turn);
            }
            _ => {
                let step = event.get("index").ok().flatten().and_then(|it| self.open.get(&it));
                if let Some(call) = step.and_then(Step::call) {
                    turn.fail_call(call, Fault::Broken("one of its events is unknown".to_owned()));
                }
            }
        }
        Ok(())
    }

    /// What `generateContent` gives as a finish reason comes here as an error's code.
    fn stop_for(&mut self, error: &ResponseError) -> Option<StopReason> {
        let ResponseError::Provider { message, code: Some(code) } = error else {
            return None;
        };
        let reason = gemini::rejection(code, format!("{code}: {message}"));
        self.is_explained |= reason.is_some();
        reason
    }

    fn finish(&mut self, turn: &mut TurnBuilder) {
        let continues = self.awaits_continuation.then(|| CONTINUES.to_owned());
        if let Some(status) = self.setback.take().or(continues) {
            turn.stop(StopReason::Interrupted(status));
        }
    }
}

impl InteractionsReader {
    fn begin(
        &mut self,
        interaction: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), ResponseError> {
        if self.awaits_continuation {
            turn.continue_response();
        } else {
            turn.begin_response(interaction)?;
        }
        *self = Self { setback: self.setback.take(), ..Self::default() };
        Ok(())
    }

    /// Only the last event lets a call run, but a bad status holds whenever it comes.
    fn note_status(&mut self, status: &str, turn: &TurnBuilder) {
        let is_harmless = matches!(
            status,
            "" | "queued" | "in_progress" | "completed" | "requires_action" | CONTINUES
        );
        // What a target's own status means is settled by the last event.
        if !is_harmless && turn.stop_reasons.get(status).is_none() {
            self.setback.get_or_insert_with(|| status.to_owned());
        }
    }

    /// Reads a body, or what a stream's last event holds.
    fn read_interaction(
        &mut self,
        interaction: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Failure> {
        turn.note_response_id(interaction);
        turn.note_usage(&interaction.details("usage"));
        if self.begun.is_empty() && interaction.has("steps") {
            self.read_listed_steps(interaction, turn)?;
        } else {
            for step in interaction.entries("steps").into_iter().flatten().flatten() {
                self.check_retold(&step, turn);
            }
        }
        if let Some(error) = provider_error(interaction) {
            turn.stop(self.stop_for(&error).ok_or(error)?);
        }
        let status = interaction.reason("status");
        let reason = match status {
            word if let Some(listed) = turn.stop_reasons.get(word) => listed,
            "completed" => StopReason::Finished,
            "requires_action" => StopReason::ToolUse,
            CONTINUES => {
                self.await_continuation(turn);
                return Ok(());
            }
            "queued" | "in_progress" => {
                return Err(ResponseError::Pending { status: status.to_owned() }.into());
            }
            "failed" if !self.is_explained => {
                return Err(ResponseError::provider("the interaction failed", None).into());
            }
            // `incomplete` too: it does not say whether the tokens ran out, or something worse.
            _ => StopReason::Interrupted(status.to_owned()),
        };
        turn.stop(match self.setback.take() {
            Some(status) => reason.worse(StopReason::Interrupted(status)),
            None => reason,
        });
        Ok(())
    }

    fn read_listed_steps(
        &mut self,
        interaction: &RawObject<'_>,
        turn: &mut TurnBuilder,
    ) -> Result<(), Failure> {
        if std::mem::replace(&mut self.has_listed_steps, true) {
            return Err(ResponseError::SeveralResponses.into());
        }
        let mut outcome = Ok(());
        turn.read_entries(interaction, "steps", |step, turn| {
            if outcome.is_ok() {
                outcome = refuse_failed_output(step);
            }
            let is_unfinished = step.has("error")
                || matches!(
                    step.reason("status"),
                    "in_progress" | "incomplete" | "failed" | "cancelled"
                );
            let step = Step::begin(step, turn)?;
            self.last_call = step.call();
            step.end(turn);
            if let Some(call) = self.last_call.filter(|_| is_unfinished) {
                turn.fail_call(call, Fault::Broken("its step did not finish".to_owned()));
            }
            Ok(())
        })?;
        Ok(outcome?)
    }

    /// A call must not run without the arguments that only a later copy of its step has.
    fn check_retold(&self, step: &RawObject<'_>, turn: &mut TurnBuilder) {
        let has_arguments = step.details("arguments").keys().next().is_some();
        if let Some(&index) = self.calls.get(step.label("id")).filter(|_| has_arguments)
            && turn.call(index).is_some_and(|call| call.may_lack_text())
        {
            turn.fail_call(index, Fault::Broken("its arguments came apart from it".to_owned()));
        }
    }

    /// The model was stopped at an arbitrary token, so `{}` may be only the start of a call.
    fn await_continuation(&mut self, turn: &mut TurnBuilder) {
        self.awaits_continuation = true;
        turn.resume();
        if let Some(index) = self.last_call
            && turn.call(index).is_some_and(|call| call.may_lack_text())
        {
            turn.fail_call(index, Fault::CutOff);
        }
    }
}

/// The model's output can hold an error in place of the rest of its text.
fn refuse_failed_output(step: &RawObject<'_>) -> Result<(), ResponseError> {
    let error = (step.label("type") == "model_output").then(|| provider_error(step));
    error.flatten().map_or(Ok(()), Err)
}
