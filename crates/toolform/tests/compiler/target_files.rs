//! The built-in targets' files, and users' own.

use serde_json::json;
use toolform::Target;
use toolform::target::Section;

use crate::{compile, holding};

#[test]
fn every_built_in_fact_has_a_dated_source() {
    for target in Target::ALL {
        let dialect = target.dialect();
        assert_eq!(json!(dialect)["name"], target.name());
        let listed = Section::ALL.iter().flat_map(|section| dialect.section(*section));
        let supports = listed.map(|(_, fact)| fact).chain(dialect.features().map(|(_, fact)| fact));
        let names = dialect.tool_names().into_iter().chain(dialect.property_names());
        let cited = supports.map(|fact| &fact.source).chain(names.map(|rule| &rule.source));
        let spelt = Vec::from_iter(dialect.messages().chain(dialect.stop_reasons()));
        let cited = cited.chain(spelt.iter().map(|(_, fact)| &fact.source));
        let cited = cited.chain(dialect.capabilities().map(|(_, fact)| &fact.source));
        for key in cited.chain(dialect.limits().map(|(_, fact)| &fact.source)) {
            let (_, source) =
                dialect.sources().find(|(own, _)| Some(*own) == key.as_deref()).unwrap();
            assert!(source.date.starts_with("20"), "{target}");
        }
    }
}

#[test]
fn a_file_follows_a_provider_in_both_directions() {
    let target = Target::from_toml(
        r#"
        format = 1
        extends = "anthropic-strict"
        lifted-limits = ["min-items"]
        keywords.maximum = "enforced"
        keywords.pattern = { value = "refused", note = "Since last week." }
        names.property = { characters = "a-z0-9_", length = 32 }
    "#,
    );
    let property = json!({"type": "array", "minItems": 2, "items": {"type": ["integer", "string"], "maximum": 9, "pattern": "^a"}});
    let tools =
        compile(json!({"type": "object", "properties": {"my-list": property}}), target.unwrap());
    assert_eq!(
        tools.tools()[0].declared_schema()["properties"],
        json!({"my_list": {
            "type": "array", "minItems": 2, "description": "Stands for \"my-list\".",
            "items": {"type": ["integer", "string"], "maximum": 9, "description": "Must match the regex `^a`."},
        }})
    );
    assert!(tools.tools()[0].is_strict());
}

#[test]
fn the_openapi_spelling_keeps_a_key_that_a_file_accepts() {
    let target = Target::from_toml("extends = 'gemini-openapi'\nkeywords.x-hint = 'ignored'");
    let property = json!({"x-hint": 1, "type": "string", "description": "A.", "minLength": 2});
    let mut schema = holding(property);
    schema["x-hint"] = json!(2);
    assert_eq!(
        compile(schema, target.unwrap()).tools()[0].declaration()["parameters"],
        json!({"type": "OBJECT", "required": ["v"], "x-hint": 2, "properties": {
            "v": {"type": "STRING", "description": "A.", "minLength": 2, "x-hint": 1},
        }})
    );
}

#[test]
fn a_file_can_start_from_nothing() {
    let tools = compile(
        holding(json!({"const": 1})),
        Target::from_toml("wire = 'anthropic'\nkeywords.const = 'refused'").unwrap(),
    );
    assert_eq!(tools.declarations()[0]["input_schema"]["properties"]["v"], json!({"enum": [1]}));
}

#[test]
fn a_mistake_in_a_file_is_named() {
    for (text, message) in [
        ("", "a target needs `extends"),
        ("format = 2\nnew-key = 1", "format 2"),
        ("extends = 'antropic'", "did you mean \"anthropic\"?"),
        ("extends = 'mcp'\n[keywords]\nminLenght = 'refused'", "did you mean \"minLength\"?"),
        ("extends = 'mcp'\n[keywords]\nminimum = 'banned'", "line 3"),
        ("extends = 'mcp'\n[limit]", "unknown field `limit`"),
        ("extends = 'mcp'\nkeywords.anyOf = 'refused'", "must take `anyOf`"),
        (
            "extends = 'mcp'\nlimits.depth = { value = 3, source = 'blog' }",
            "\"blog\" is not under [sources]",
        ),
        ("extends = 'gemini-openapi'\nkeywords.oneOf = 'ignored'", "no place for `oneOf`"),
    ] {
        let error = Target::from_toml(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn an_unknown_target_gets_a_suggestion() {
    for (name, meant) in
        [("openai-strict", "openai-chat-strict"), ("Gemini", "gemini"), ("bedrok", "bedrock")]
    {
        assert!(
            name.parse::<Target>()
                .unwrap_err()
                .to_string()
                .ends_with(&format!("did you mean \"{meant}\"?")),
            "{name}"
        );
    }
}

#[test]
fn a_target_without_definitions_gets_no_reference() {
    let target = Target::from_toml("extends = 'mistral'\nkeywords.'$defs' = 'refused'").unwrap();
    let mut schema = holding(json!({"$ref": "#/$defs/Jar"}));
    schema["$defs"] =
        json!({"Jar": {"type": "object", "properties": {"salt": {"type": "integer"}}}});
    let tools = toolform::Toolset::from_tools([toolform::Tool::new("t", "", schema)]);
    let declared = json!(tools.compile(target).unwrap().declarations()).to_string();
    assert!(declared.contains("salt") && !declared.contains('$'), "{declared}");
}
