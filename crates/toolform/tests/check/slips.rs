//! Slips: what is said of them, and what is left in peace.

use serde_json::{Value, json};
use toolform::check::Check;
use toolform::{Part, Rule, Severity, Target};

use crate::{problems, run, tool, tool_with};

/// The message and the help of the one warning on a property.
fn warning(property: Value) -> String {
    let report = run(Check::new([Target::Mcp]), &tool_with(property));
    let warnings: Vec<_> =
        report.findings().filter(|finding| finding.note.severity == Severity::Warning).collect();
    let [only] = warnings[..] else { panic!("{warnings:?}") };
    format!("{}; {}", only.note.message, only.help)
}

#[test]
fn a_slip_comes_with_what_was_probably_meant() {
    for (property, ending) in [
        (json!({"type": "string", "descripton": "A."}), "write `description`"),
        (json!({"type": "array", "min_items": 1}), "write `minItems`"),
        (json!({"type": "string", "max": 9}), "write `maxLength`"),
        (json!({"type": "array", "maxLength": 9}), "did you mean `maxItems`?"),
        (json!({"type": "string", "format": "date_time"}), "write \"date-time\""),
        (json!({"type": "object", "leaf": {"type": "string"}}), "move it into `properties`"),
        (
            json!({"properties": {"user_id": {}}, "required": ["userId"]}),
            "did you mean \"user_id\"?",
        ),
        (json!({"type": "string", "default": null}), "let the schema allow null"),
    ] {
        let said = warning(property);
        assert!(said.ends_with(ending), "{said}");
    }
}

#[test]
fn an_invalid_default_comes_with_the_reason() {
    for (property, beginning) in [
        (json!({"type": "integer", "default": "1"}), "the default \"1\" is not an integer"),
        (json!({"enum": ["a"], "default": "b"}), "the default \"b\" is not a member"),
        (json!({"pattern": "^a", "default": "b"}), "the default \"b\" does not satisfy `pattern`"),
        (json!({"items": {"type": "string"}, "default": [1]}), "the default [1] does not fit"),
        (json!({"anyOf": [{"type": "string"}, false], "default": 1}), "the default 1 does not fit"),
    ] {
        let said = warning(property);
        assert!(said.starts_with(beginning), "{said}");
    }
}

#[test]
fn sound_schemas_draw_no_warning() {
    for property in [
        json!({"type": "string", "example": "a", "x-widget": "area", "format": "iri-reference"}),
        json!({"type": "string", "nullable": true, "default": null}),
        json!({"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}], "default": 2}),
        json!({"type": "integer", "minimum": 1, "maximum": 1, "default": 1.0}),
        json!({"type": ["string", "array"], "minLength": 1, "minItems": 1}),
        json!({"type": "object", "properties": {"maxLenght": {}, "default": {}}}),
        json!({"properties": {"a": {}}, "anyOf": [{"properties": {"b": {}}, "required": ["a"]}]}),
        json!({"$ref": "https://json-schema.org/draft/2020-12/schema"}),
    ] {
        let report = run(Check::new([Target::Mcp]), &tool_with(property));
        assert_eq!(problems(&report), []);
    }
}

#[test]
fn a_default_is_judged_through_a_reference() {
    let properties = json!({"x": {"$ref": "#/$defs/Cups", "default": 0}});
    let schema =
        json!({"type": "object", "properties": properties, "$defs": {"Cups": {"minimum": 1}}});
    assert_eq!(
        problems(&run(Check::new([Target::Mcp]), &tool(schema))),
        [(Severity::Warning, Rule::InvalidDefault, "/properties/x/default")]
    );
}

#[test]
fn an_output_schema_has_slips_too() {
    let mut tool = tool_with(json!({}));
    tool["outputSchema"] = json!({"type": "number", "exclusiveMinimum": 1, "maximum": 1});
    let report = run(Check::new([Target::Mcp]), &tool);
    assert_eq!(problems(&report), [(Severity::Warning, Rule::EmptyRange, "/exclusiveMinimum")]);
    assert!(report.findings().any(|finding| finding.note.part == Part::Output));
}
