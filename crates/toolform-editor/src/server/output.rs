//! What each provider makes of a tool's output schema. A check's verdict is about its input.

use std::collections::BTreeMap;
use std::slice;

use serde::Serialize;
use toolform::{Target, Tool};

use crate::file::{Edit, EditedFile, Review};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(super) enum OutputVerdict {
    AsWritten,
    Rewritten,
    Undeclared,
}

/// The verdict of each target that the `review` of `edit` has a declaration for. There are none
/// for a tool with no output schema.
pub(super) fn verdicts(
    file: &EditedFile,
    edit: &Edit,
    review: &Review,
) -> BTreeMap<String, OutputVerdict> {
    let compiled = file.toolset(slice::from_ref(edit)).compile_isolated(Target::Mcp);
    let written = compiled.tools().first().and_then(|tool| tool.definition().output_schema());
    let verdicts = review.providers.iter().filter_map(|provider| {
        let written = written?;
        let declared = serde_json::from_str::<Tool>(provider.declaration.as_ref()?).ok();
        let verdict = match declared.as_ref().and_then(Tool::output_schema) {
            Some(schema) if schema == written => OutputVerdict::AsWritten,
            Some(_) => OutputVerdict::Rewritten,
            None => OutputVerdict::Undeclared,
        };
        Some((provider.target.clone(), verdict))
    });
    verdicts.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_verdict_follows_the_declaration() {
        let output = json!({"type": "object", "properties": {"a": {"type": ["string", "null"]}}});
        let tools =
            json!([{"name": "a", "inputSchema": {}, "outputSchema": output}, {"name": "b"}]);
        let file = EditedFile::open(&tools.to_string()).unwrap();
        let edits = [Edit::Kept(0), Edit::Kept(1)];
        let of = |at: usize| verdicts(&file, &edits[at], &file.review(&edits, at, Target::ALL));

        let found = of(0);
        assert_eq!(found["mcp"], OutputVerdict::AsWritten);
        assert_eq!(found["gemini-openapi"], OutputVerdict::Rewritten);
        assert_eq!(found["anthropic"], OutputVerdict::Undeclared);
        assert_eq!(of(1), BTreeMap::new());
    }
}
