//! Reads responses. A stream's chunks have the same shape, and Google's Python SDK spells both in
//! `snake_case`.

use super::partial::PartialArguments;
use crate::wire::read::{Failure, Ledger, Object, Reader, Unreadable};
use crate::wire::{Fault, ResponseError, Stop};

/// The parts in which the server uses a tool of its own.
const SERVER_TOOL_KEYS: [&str; 4] =
    ["executableCode", "codeExecutionResult", "toolCall", "toolResponse"];

/// Parts arrive whole, so only a call that Vertex streams needs any state.
#[derive(Debug, Default)]
pub(crate) struct GeminiReader {
    /// The call that Vertex has promised more of.
    continuing: Option<Continuing>,
}

#[derive(Debug)]
struct Continuing {
    index: usize,
    id: String,
    arguments: PartialArguments,
}

impl Reader for GeminiReader {
    fn read(&mut self, event: &Object<'_>, ledger: &mut Ledger) -> Result<(), Failure> {
        let event = event.camel_cased();
        let feedback = child(&event, "promptFeedback")?;
        if let Some(reason) = feedback.first_label(&["blockReason"])
            && !reason.ends_with("UNSPECIFIED")
        {
            let message = feedback.first_label(&["blockReasonMessage"]);
            let message = message.unwrap_or_else(|| "the prompt was blocked".to_owned());
            return Err(ResponseError::Provider { message, code: Some(reason) }.into());
        }
        let Some(candidate) = event.first_alternative("candidates")? else {
            return Ok(());
        };
        let candidate = candidate.camel_cased();
        ledger.read_entries(&child(&candidate, "content")?, "parts", |part, ledger| {
            self.read_part(&part.camel_cased(), ledger)
        })?;
        if let Some(stop) = stop_of(&candidate) {
            ledger.stop(stop);
        }
        Ok(())
    }

    fn end_body(&mut self, ledger: &mut Ledger) {
        ledger.stop(Stop::Finished);
    }
}

impl GeminiReader {
    fn read_part(&mut self, part: &Object<'_>, ledger: &mut Ledger) -> Result<(), Unreadable> {
        if part.has("functionCall") {
            if let Some(index) = self.read_call(&child(part, "functionCall")?, ledger) {
                ledger.attach(index, part.fields_except(&["functionCall"]));
            }
            return Ok(());
        }
        if SERVER_TOOL_KEYS.iter().any(|key| part.has(key)) {
            ledger.end_preamble();
        }
        let text = part.prose("text")?;
        let is_thought = part.flag("thought");
        let is_bare = part.keys().all(|key| matches!(key, "text" | "thought"));
        if is_bare && (text.is_empty() || !is_thought) {
            ledger.say(&text);
            return Ok(());
        }
        // A signature holds only for its own part, so such parts are never merged.
        let slot = ledger.reserve();
        if !is_thought {
            ledger.say_in(slot, &text);
        }
        ledger.fill(slot, part.fields_except(&[]));
        Ok(())
    }

    /// Returns the index of the call that this is, or is a piece of.
    fn read_call(&mut self, call: &Object<'_>, ledger: &mut Ledger) -> Option<usize> {
        let (id, name) = (call.label("id"), call.label("name"));
        let will_continue = call.flag("willContinue");
        let continued = self.continuing.take();
        let mut open = match continued {
            Some(open) if name.is_empty() || (!id.is_empty() && id == open.id) => open,
            // An empty call marks the end of a streamed one, even of one that has ended.
            _ if call.keys().all(|key| key == "willContinue") && ledger.call(0).is_some() => {
                return None;
            }
            _ if !will_continue && !has_partial_args(call) => {
                return Some(ledger.whole_call(&id, &name, call.raw("args").unwrap_or("{}")));
            }
            _ => Continuing {
                index: ledger.start_call(&id, &name, ""),
                id,
                arguments: PartialArguments::default(),
            },
        };
        let index = open.index;
        if let Err(reason) = open.extend(call, ledger) {
            ledger.condemn(index, Fault::Broken(reason.to_string()));
        }
        if will_continue {
            self.continuing = Some(open);
        } else if let Some(closing) = open.arguments.finish() {
            ledger.append(index, &closing);
            ledger.close_or(index, "{}");
        } else {
            ledger.condemn(index, Fault::CutOff);
        }
        Some(index)
    }
}

impl Continuing {
    fn extend(&mut self, call: &Object<'_>, ledger: &mut Ledger) -> Result<(), Unreadable> {
        for piece in call.entries("partialArgs")? {
            ledger.append(self.index, &self.arguments.write(&piece?.camel_cased())?);
        }
        if let Some(whole) = call.raw("args").filter(|&args| args != "{}") {
            self.arguments = PartialArguments::default();
            ledger.restate(self.index, whole);
        }
        Ok(())
    }
}

fn has_partial_args(call: &Object<'_>) -> bool {
    call.raw("partialArgs").is_some_and(|pieces| pieces != "[]")
}

fn child<'a>(parent: &Object<'a>, key: &str) -> Result<Object<'a>, Unreadable> {
    Ok(parent.or_empty::<Object<'_>>(key)?.camel_cased())
}

fn stop_of(candidate: &Object<'_>) -> Option<Stop> {
    let reason = candidate.first_label(&["finishReason"])?;
    let explained = || match candidate.first_label(&["finishMessage"]) {
        Some(message) => format!("{reason}: {message}"),
        None => reason.clone(),
    };
    Some(match reason.as_str() {
        "FINISH_REASON_UNSPECIFIED" => return None,
        "STOP" => Stop::Finished,
        "MALFORMED_FUNCTION_CALL"
        | "MALFORMED_RESPONSE"
        | "UNEXPECTED_TOOL_CALL"
        | "TOO_MANY_TOOL_CALLS"
        | "MISSING_THOUGHT_SIGNATURE" => Stop::Malformed(explained()),
        "SAFETY"
        | "RECITATION"
        | "LANGUAGE"
        | "BLOCKLIST"
        | "PROHIBITED_CONTENT"
        | "SPII"
        | "IMAGE_SAFETY"
        | "IMAGE_PROHIBITED_CONTENT"
        | "IMAGE_RECITATION"
        | "ESCALATION"
        | "PUP_LIMITED_DISABLED"
        | "MODEL_ARMOR" => Stop::Refused(explained()),
        // Only `STOP` is a natural end.
        _ => Stop::CutOff,
    })
}
