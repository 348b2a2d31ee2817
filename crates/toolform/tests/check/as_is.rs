//! The other question: will the provider take it unchanged?

use serde_json::{Value, json};
use toolform::Severity::{Error, Warning};
use toolform::check::{Check, Report, Verdict};
use toolform::{Part, Rule, Target, ToolsFile, Toolset};

use crate::{problems, run, tool, tool_with};

fn as_is(target: Target, tools: &Value) -> Report {
    run(Check::new([target]).as_is(true), tools)
}

fn closed(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

#[test]
fn what_is_refused_is_an_error_and_what_is_doubtful_a_warning() {
    let schema = closed(
        json!({"n": {"type": "integer", "minimum": 1}, "s": {"type": "string", "maxLength": 9}}),
    );
    let report = as_is(Target::AnthropicStrict, &tool(schema));
    assert_eq!(report.tools[0].outcomes[0].verdict, Verdict::Refused);
    assert_eq!(
        problems(&report),
        [
            (Error, Rule::UnsupportedConstraint, "/properties/n/minimum"),
            (Warning, Rule::UnsupportedConstraint, "/properties/s/maxLength"),
        ]
    );
}

#[test]
fn a_doubtful_keyword_is_an_error_where_its_place_is_refused() {
    let mut schema = closed(json!({"s": {"type": "string"}}));
    schema["allOf"] = json!([schema.clone()]);
    let report = as_is(Target::AnthropicStrict, &tool(schema));
    assert!(problems(&report).contains(&(Error, Rule::NonObjectRoot, "/allOf")), "{report:?}");
}

#[test]
fn one_finding_names_both_the_certain_and_the_doubtful_targets() {
    let check = Check::new([Target::Anthropic, Target::GeminiOpenApi, Target::Mcp]).as_is(true);
    let report = run(
        check,
        &tool(
            json!({"type": "object", "properties": {"a b": {"type": "string", "description": "A."}}}),
        ),
    );
    let [finding] = report.tools[0].findings.as_slice() else { panic!("{report:?}") };
    assert_eq!((finding.note.severity, finding.note.rule), (Error, Rule::IllegalPropertyName));
    assert_eq!(finding.targets, ["anthropic", "gemini-openapi"]);
    assert_eq!(finding.doubtful, ["gemini-openapi"]);
}

#[test]
fn the_root_must_be_an_object() {
    for (root, pointer) in
        [(json!(true), ""), (json!({"type": "string"}), "/type"), (json!({"properties": {}}), "")]
    {
        assert_eq!(
            problems(&as_is(Target::Anthropic, &tool(root))),
            [(Error, Rule::NonObjectRoot, pointer)]
        );
    }
}

#[test]
fn a_tool_without_a_schema_has_none_to_refuse() {
    let tool = json!({"type": "function", "function": {"name": "ping", "description": "Pings."}});
    assert_eq!(problems(&as_is(Target::OpenAiChatStrict, &tool)), []);
}

#[test]
fn a_dangling_reference_fails_only_where_references_are_followed() {
    let tool = tool(closed(json!({"x": {"$ref": "#/$defs/Nothing"}})));
    for (target, severity) in [(Target::AnthropicStrict, Error), (Target::Anthropic, Warning)] {
        assert_eq!(
            problems(&as_is(target, &tool)),
            [(severity, Rule::DanglingReference, "/properties/x/$ref")]
        );
    }
}

#[test]
fn recursion_fails_only_where_it_is_refused() {
    let tool = tool(closed(json!({"x": {"type": "array", "items": {"$ref": "#"}}})));
    assert_eq!(problems(&as_is(Target::OpenAiChatStrict, &tool)), []);
    assert_eq!(
        problems(&as_is(Target::AnthropicStrict, &tool)),
        [(Error, Rule::RecursiveSchema, "/properties/x/items/$ref")]
    );
}

#[test]
fn a_slip_that_is_refused_is_one_finding_that_says_what_was_meant() {
    for (target, property, rule, meant) in [
        (Target::Anthropic, json!({"type": "int"}), Rule::MalformedSchema, "\"integer\""),
        (
            Target::GeminiOpenApi,
            json!({"type": "string", "required": true}),
            Rule::MalformedSchema,
            "list",
        ),
        (
            Target::GeminiOpenApi,
            json!({"type": "string", "maxLenght": 1}),
            Rule::MisspeltKeyword,
            "`maxLength`",
        ),
    ] {
        let report = as_is(target, &tool_with(property));
        assert!(
            matches!(problems(&report)[..], [(Error, found, _)] if found == rule),
            "{report:?}"
        );
        assert!(report.findings().any(|finding| finding.help.contains(meant)), "{report:?}");
    }
}

#[test]
fn what_is_inside_a_refused_keyword_is_not_reported_too() {
    let tool = tool(closed(json!({"x": {"type": "string", "not": {"enum": ["a"]}}})));
    assert_eq!(
        problems(&as_is(Target::OpenAiChatStrict, &tool)),
        [(Error, Rule::UnsupportedConstraint, "/properties/x/not")]
    );
}

#[test]
fn a_budget_is_spent_by_the_whole_file() {
    let optional = |name: &str, count: usize| {
        let properties: Value =
            (0..count).map(|number| (format!("p{number}"), json!({"type": "string"}))).collect();
        let schema =
            json!({"type": "object", "properties": properties, "additionalProperties": false});
        json!({"name": name, "description": "A tool.", "inputSchema": schema})
    };
    for (second, verdict) in
        [(11, Verdict::AsWritten), (12, Verdict::Doubtful), (13, Verdict::Refused)]
    {
        let report =
            as_is(Target::AnthropicStrict, &json!([optional("a", 12), optional("b", second)]));
        assert_eq!(report.tools[0].outcomes[0].verdict, Verdict::AsWritten);
        assert_eq!(report.tools[1].outcomes[0].verdict, verdict);
    }
}

#[test]
fn limits_on_depth_and_on_long_enums_are_measured() {
    let nested = |levels| {
        (0..levels).fold(json!({"type": "string"}), |inner, _| closed(json!({"x": inner})))
    };
    assert_eq!(problems(&as_is(Target::OpenAiChatStrict, &tool(nested(10)))), []);
    assert_eq!(
        problems(&as_is(Target::OpenAiChatStrict, &tool(nested(11)))),
        [(Error, Rule::OversizedSchema, "")]
    );

    let members: Vec<String> = (0..251).map(|number| format!("{number:060}")).collect();
    let long = tool(closed(json!({"x": {"type": "string", "enum": members}})));
    assert_eq!(
        problems(&as_is(Target::OpenAiChatStrict, &long)),
        [(Error, Rule::OversizedSchema, "/properties/x/enum")]
    );
}

#[test]
fn an_output_schema_is_checked_only_where_it_is_sent() {
    let mut tool = tool_with(json!({"type": "string"}));
    tool["outputSchema"] = json!({"type": "array"});
    assert_eq!(problems(&as_is(Target::Anthropic, &tool)), []);
    let report = as_is(Target::GeminiOpenApi, &tool);
    assert_eq!(problems(&report), [(Error, Rule::ArrayWithoutItems, "/type")]);
    assert!(report.findings().any(|finding| finding.note.part == Part::Output));
}

#[test]
fn what_toolform_declares_is_never_refused_as_is() {
    for rule in Rule::ALL {
        let tools = Toolset::from_file(&ToolsFile::parse(&rule.explanation().bad).unwrap());
        for target in Target::ALL {
            let compiled = tools.compile_isolated(target.clone());
            if compiled.tools().is_empty() {
                continue;
            }
            let declared = Value::from(compiled.declarations());
            let report = as_is(target.clone(), &declared);
            let refusal = report.findings().find(|finding| finding.note.severity == Error);
            assert_eq!(refusal, None, "{rule} for {target}: {declared}");
        }
    }
}

#[test]
fn only_gemini_takes_its_upper_case_types_and_it_takes_no_null_in_an_enum() {
    let schema = |members| json!({"type": "OBJECT", "properties": {"x": {"type": "STRING", "enum": members}}});
    let verdict =
        |target, members| as_is(target, &tool(schema(members))).tools[0].outcomes[0].verdict;
    assert_eq!(verdict(Target::GeminiOpenApi, json!(["a"])), Verdict::AsWritten);
    assert_eq!(verdict(Target::GeminiOpenApi, json!(["a", null])), Verdict::Refused);
    assert_eq!(verdict(Target::Mcp, json!(["a"])), Verdict::Refused);
    let through_toolform = run(Check::new([Target::Mcp]), &tool(schema(json!(["a"]))));
    assert_eq!(through_toolform.tools[0].outcomes[0].verdict, Verdict::Rewritten);
}
