//! `--as-is` against what real APIs answered.

use serde::Deserialize;
use serde_json::Value;

use crate::{feed, toolform};

/// One declaration from recorded traffic.
#[derive(Debug, Deserialize)]
struct Recording {
    api: String,
    strict: Option<bool>,
    schema_field: String,
    declaration: Value,
    status: u16,
    error: Option<String>,
    error_scope: Option<String>,
}

impl Recording {
    fn target(&self) -> String {
        match (self.api.starts_with("gemini"), self.schema_field.as_str(), self.strict) {
            (true, "parameters", _) => "gemini-openapi".to_owned(),
            (true, ..) => "gemini".to_owned(),
            (false, _, Some(true)) => format!("{}-strict", self.api),
            (false, ..) => self.api.clone(),
        }
    }

    /// `None` where the refusal was for the whole request, or named no rule.
    fn exit_status(&self) -> Option<i32> {
        let is_own = self.error_scope.as_deref() == Some("declaration");
        match &self.error {
            _ if self.status == 200 => Some(0),
            Some(error) if is_own && !error.contains("too complex") => Some(1),
            _ => None,
        }
    }
}

#[test]
#[ignore = "needs a file of recorded verdicts, named by TOOLFORM_VERDICTS"]
fn as_is_agrees_with_recorded_verdicts() {
    let text = std::fs::read_to_string(std::env::var("TOOLFORM_VERDICTS").unwrap()).unwrap();
    let mut agreed = [0, 0];
    for line in text.lines() {
        let recording: Recording = serde_json::from_str(line).unwrap();
        let Some(status) = recording.exit_status() else { continue };
        let command = toolform(&format!("check - --as-is --target {}", recording.target()));
        let ran = feed(command, &recording.declaration.to_string());
        assert_eq!(ran.code, status, "{line}\n{}", ran.out);
        agreed[usize::from(status == 1)] += 1;
    }
    println!("agreed on {} accepted and {} refused", agreed[0], agreed[1]);
    assert!(!agreed.contains(&0));
}
