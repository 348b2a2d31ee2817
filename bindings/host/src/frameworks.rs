//! What the adapters ask where a framework, and not toolform, talks to the provider.

use toolform::{ErrorKind, Stop, ValueError};

use crate::error::Result;

/// Whether the target `api` is known to have a strict mode there: at its provider's `host`, or for one
/// of its provider's models behind a gateway. Another server may refuse strict mode, or ignore it.
pub fn has_strict_mode(api: &str, host: &str, model: &str) -> bool {
    match api {
        "openai-chat" | "openai-responses" => {
            let model = model.trim_start_matches("ft:");
            // `gpt-oss` and `olmo` run on other servers.
            let version = model.strip_prefix("gpt-").or_else(|| model.strip_prefix('o'));
            host == "api.openai.com"
                || version.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        }
        "anthropic" => host == "api.anthropic.com" || model.starts_with("claude-"),
        _ => false,
    }
}

/// Refuses the calls of a turn that ended badly, since frameworks complete JSON that was cut off.
pub fn require_finished(reason: &str) -> Result<()> {
    if Stop::of_reason(reason) == Stop::Finished {
        return Ok(());
    }
    let message =
        format!("The call did not run: its turn was cut off, with the reason {reason:?}.");
    Err(ValueError::new(ErrorKind::CutOff, message).into())
}
