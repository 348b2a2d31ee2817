//! Limits on one schema and on a whole request.

use serde_json::{Value, json};
use toolform::{Compiled, Rule, Target, Tool, Toolset};

use crate::{compile, holding, rules};

fn with_properties(count: usize, property: &Value) -> Value {
    json!({"type": "object", "properties": (0..count).map(|n| (format!("p{n}"), property.clone())).collect::<Value>()})
}

fn of_optionals(counts: &[usize], target: Target) -> Compiled {
    let tool = |(at, count): (usize, &usize)| {
        Tool::new(format!("t{at}"), "", with_properties(*count, &json!({"type": "string"})))
    };
    Toolset::from_tools(counts.iter().enumerate().map(tool)).compile(target).unwrap()
}

fn strictness(tools: &Compiled) -> Vec<bool> {
    tools.tools().iter().map(|tool| tool.is_strict()).collect()
}

#[test]
fn the_cheapest_tools_are_strict_first_and_ties_keep_the_files_order() {
    for target in [Target::AnthropicStrict, Target::BedrockStrict] {
        assert_eq!(
            strictness(&of_optionals(&[20, 10, 10, 10, 3], target)),
            [false, true, true, false, true]
        );
    }
    assert_eq!(strictness(&of_optionals(&[23], Target::AnthropicStrict)), [true]);
    assert_eq!(strictness(&of_optionals(&[24], Target::AnthropicStrict)), [false]);
    assert_eq!(
        strictness(&of_optionals(&[0; 21], Target::AnthropicStrict))
            .iter()
            .filter(|strict| **strict)
            .count(),
        20
    );
}

#[test]
fn a_definition_counts_at_every_use() {
    let uses = |count: usize| {
        let mut schema = with_properties(count, &json!({"$ref": "#/$defs/Maybe"}));
        schema["required"] = (0..count).map(|n| format!("p{n}")).collect();
        schema["$defs"] = json!({"Maybe": {"type": ["string", "null"]}});
        compile(schema, Target::AnthropicStrict)
    };
    assert_eq!(strictness(&uses(15)), [true]);
    let over = uses(16);
    assert_eq!(
        over.tools()[0].notes()[0].message,
        "declared without strict mode, since it would pass the limit of 15 unions in one request's strict tools"
    );
}

#[test]
fn limits_on_tools_and_descriptions_only_warn() {
    let many = of_optionals(&[0; 129], Target::OpenAiChat);
    assert_eq!((many.declarations().len(), rules(&many)), (129, vec![Rule::TooManyTools]));

    let long = "x".repeat(2000);
    let tools = Toolset::from_tools([Tool::new("t", &long, holding(json!({})))])
        .compile(Target::OpenAiChat)
        .unwrap();
    assert_eq!(
        (tools.tools()[0].declared_description(), rules(&tools)),
        (long.as_str(), vec![Rule::LongDescription])
    );
}

#[test]
fn only_the_enum_that_passes_the_limit_goes_into_words() {
    let members: Vec<String> = (0..1001).map(|n| format!("m{n}")).collect();
    let tools = compile(
        json!({"properties": {"large": {"enum": members}, "small": {"enum": ["a"]}}}),
        Target::OpenAiChatStrict,
    );
    let declared = &tools.tools()[0].declared_schema()["properties"];
    assert!(
        declared["large"].get("enum").is_none()
            && declared["large"]["description"].as_str().unwrap().ends_with("\"m1000\".")
    );
    assert_eq!(declared["small"]["enum"], json!(["a", null]));
    assert!(tools.tools()[0].is_strict() && tools.decode("t", r#"{"large": "m1001"}"#).is_err());
}

#[test]
fn a_root_with_too_many_properties_gives_up_strict_mode_rather_than_its_shape() {
    let tools =
        compile(with_properties(5001, &json!({"type": "string"})), Target::OpenAiChatStrict);
    assert_eq!((strictness(&tools), tools.tools()[0].is_encoded()), (vec![false], false));
}

#[test]
fn definitions_that_double_stay_small_on_every_target() {
    let reference = |n: usize| json!({"$ref": format!("#/$defs/d{n}")});
    let mut schema = holding(reference(0));
    schema["$defs"] = (0..40)
        .map(|n| {
            (format!("d{n}"), json!({"properties": {"a": reference(n + 1), "b": reference(n + 1)}}))
        })
        .collect();
    schema["$defs"]["d40"] = json!({"type": "string"});
    let call = json!({"v": (0..40).fold(json!("end"), |inner, _| json!({"b": inner}))});
    for target in Target::ALL {
        let tools = compile(schema.clone(), target.clone());
        assert!(tools.tools()[0].declaration().to_string().len() < 100_000, "{target}");
        let wire = tools.tools()[0].encode(&call).unwrap();
        assert_eq!(tools.decode_value("t", &wire).unwrap().value, call, "{target}");
    }
}

#[test]
fn unions_that_multiply_stay_small_and_complete() {
    let choice = |n: usize| json!({"anyOf": [{"properties": {format!("a{n}"): {"type": "string"}}}, {"properties": {format!("b{n}"): {"type": "integer"}}}]});
    let schema =
        holding(json!({"type": "object", "allOf": (0..30).map(choice).collect::<Value>()}));
    let call = json!({"v": {"a0": "x", "b29": 1}});
    for target in Target::ALL {
        let tools = compile(schema.clone(), target.clone());
        assert!(tools.tools()[0].declaration().to_string().len() < 100_000, "{target}");
        assert_eq!(
            tools.decode_value("t", &tools.tools()[0].encode(&call).unwrap()).unwrap().value,
            call,
            "{target}"
        );
    }
}
