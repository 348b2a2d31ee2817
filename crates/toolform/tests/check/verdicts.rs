//! The default question: will it work through toolform?

use serde_json::{Value, json};
use toolform::check::{Check, Verdict};
use toolform::{Rule, Severity, Target, Tool, ToolsFile, Toolset};

use crate::{problems, run, tool, tool_with};

#[test]
fn a_map_is_as_written_where_it_is_taken_and_rewritten_elsewhere() {
    let map = tool_with(json!({"type": "object", "additionalProperties": {"type": "string"}}));
    let targets = [Target::Anthropic, Target::AnthropicStrict, Target::OpenAiChatStrict];
    let report = run(Check::new(targets), &map);

    let outcomes = report.tools[0].outcomes.iter();
    assert_eq!(
        Vec::from_iter(outcomes.map(|outcome| (outcome.verdict, outcome.needs_toolform))),
        [(Verdict::AsWritten, false), (Verdict::Rewritten, true), (Verdict::Rewritten, true)]
    );
    let maps: Vec<_> =
        report.findings().filter(|finding| finding.note.rule == Rule::MapType).collect();
    assert_eq!(maps.len(), 1);
    assert_eq!(maps[0].targets, ["anthropic-strict", "openai-chat-strict"]);
    assert!(!maps[0].targets.iter().any(|name| name == "anthropic"));
}

#[test]
fn a_doubtful_keyword_is_rewritten_but_does_not_need_toolform() {
    let report =
        run(Check::new([Target::Gemini]), &tool_with(json!({"type": "string", "const": "a"})));
    let outcome = &report.tools[0].outcomes[0];
    assert_eq!((outcome.verdict, outcome.needs_toolform), (Verdict::Rewritten, false));
}

#[test]
fn a_rewrite_too_small_for_a_note_is_still_explained() {
    let draft = "http://json-schema.org/draft-07/schema#";
    let schema =
        json!({"$schema": draft, "type": "object", "properties": {"x": {"type": "string"}}});
    let report = run(Check::new([Target::GeminiOpenApi]), &tool(schema));
    assert_eq!(report.tools[0].outcomes[0].verdict, Verdict::Rewritten);
    assert!(report.findings().any(|finding| finding.note.pointer == "/$schema"));
}

#[test]
fn tools_past_the_budget_lose_strict_mode() {
    let tools = (0..21).map(|number| Tool::new(format!("t{number}"), "A tool.", json!({})));
    let report = Check::new([Target::AnthropicStrict]).tools(&Toolset::from_tools(tools));
    assert_eq!(report.tools[19].outcomes[0].verdict, Verdict::Rewritten);
    assert_eq!(report.tools[20].outcomes[0].verdict, Verdict::LosesStrict);
    assert_eq!(problems(&report), [(Severity::Warning, Rule::NotStrict, "")]);
}

#[test]
fn an_unusable_tool_is_reported_once_and_spoils_no_other() {
    let fine = tool_with(json!({"type": "string"}));
    let tools = json!([tool_with(json!({"$ref": "#/nowhere"})), fine, fine, 7]);
    let report = run(Check::new(Target::ALL.to_vec()), &tools);
    assert_eq!(
        problems(&report),
        [
            (Severity::Error, Rule::DanglingReference, "/properties/x/$ref"),
            (Severity::Error, Rule::DuplicateToolName, ""),
            (Severity::Error, Rule::InvalidTool, ""),
        ]
    );
    for (tool, is_usable) in report.tools.iter().zip([false, true, false, false]) {
        assert_eq!(tool.outcomes.len(), Target::ALL.len());
        assert!(
            tool.outcomes.iter().all(|outcome| (outcome.verdict != Verdict::Unusable) == is_usable)
        );
    }
}

#[test]
fn the_declaration_and_its_size_are_those_that_compile_gives() {
    let text = tool_with(json!({"type": "array"})).to_string();
    let report = Check::new(Target::ALL.to_vec()).keep_declarations(true).file(&text).unwrap();
    let tools = Toolset::from_file(&ToolsFile::parse(&text).unwrap());
    for (target, outcome) in Target::ALL.iter().zip(&report.tools[0].outcomes) {
        let compiled = tools.compile(target.clone()).unwrap();
        let declaration: &Value = compiled.tools()[0].declaration();
        assert_eq!(outcome.declaration.as_ref(), Some(declaration));
        assert_eq!(outcome.bytes, Some(declaration.to_string().len()));
    }
}
