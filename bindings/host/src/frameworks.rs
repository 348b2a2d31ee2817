//! What the adapters ask where a framework, and not toolform, talks to the provider.

use toolform::{ErrorKind, Stop, Target, ValueError};

use crate::error::Result;

/// The target for a client of the wire format `api`: the one that lists its `host`, or the strict one
/// for a provider's own model behind a gateway. Another server may refuse strict mode, or ignore it.
pub fn target_at(api: &str, host: &str, model: &str, may_be_strict: bool) -> String {
    let is_there = |target: &&Target| {
        target.wire().to_string() == api
            && target.dialect().hosts().iter().any(|own| own == host)
            && (may_be_strict || !target.dialect().is_strict())
    };
    match Target::ALL.iter().find(is_there) {
        Some(target) => target.name().to_owned(),
        None if may_be_strict && is_providers_model(api, model) => format!("{api}-strict"),
        None => api.to_owned(),
    }
}

/// Whether the model is named as those of the API's own provider are.
fn is_providers_model(api: &str, model: &str) -> bool {
    match api {
        "openai-chat" | "openai-responses" => {
            let model = model.trim_start_matches("ft:");
            // `gpt-oss` and `olmo` run on other servers.
            let version = model.strip_prefix("gpt-").or_else(|| model.strip_prefix('o'));
            version.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        }
        "anthropic" => model.starts_with("claude-"),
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
