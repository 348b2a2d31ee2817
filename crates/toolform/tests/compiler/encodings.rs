//! One snapshot for each encoding: the schema before and after, and calls before and after.

use std::fmt::Write;

use serde_json::{Value, json};
use toolform::{Target, Tool, Toolset};

use crate::holding;

fn before_and_after(tool: Tool, target: Target, calls: &Value) -> String {
    let tools = Toolset::from_tools([tool.clone()]).compile(target.clone()).unwrap();
    let compiled = &tools.tools()[0];
    let declared = match target {
        Target::GeminiOpenApi => &compiled.declaration()["parameters"],
        _ => compiled.declared_schema(),
    };
    let mut text = format!("# {} as written\n{:#}\n\n", tool.name(), tool.input_schema());
    writeln!(text, "# {} for {target}\n{declared:#}\n\n# Calls", compiled.declared_name()).unwrap();
    for call in calls.as_array().unwrap() {
        let wire = compiled.encode(call).unwrap();
        let back = tools.decode_value(compiled.declared_name(), &wire).unwrap();
        assert_eq!((&back.value, back.repairs.len()), (call, 0));
        writeln!(text, "author {call}\n  wire {wire}").unwrap();
    }
    text.push_str("\n# Notes\n");
    compiled.notes().iter().for_each(|note| writeln!(text, "{note}").unwrap());
    text
}

macro_rules! encodings {
    ($($name:ident on $target:ident: $schema:expr, $calls:tt;)*) => {$(
        #[test]
        fn $name() {
            let text = before_and_after(Tool::new("tool", "", $schema), Target::$target, &json!($calls));
            insta::with_settings!({omit_expression => true}, { insta::assert_snapshot!(text) });
        }
    )*};
}

fn tree() -> Value {
    json!({"type": "object", "properties": {"root": {"$ref": "#/$defs/Tree"}}, "required": ["root"], "$defs": {
        "Tree": {"type": "array", "description": "Subtrees.", "items": {"$ref": "#/$defs/Tree"}},
    }})
}

fn nested(levels: usize, leaf: Value, wrap: fn(Value) -> Value) -> Value {
    (0..levels).fold(leaf, |inner, _| wrap(inner))
}

encodings! {
    optional_property on OpenAiChatStrict:
        json!({"type": "object", "properties": {"milk": {"enum": ["oat", "dairy"]}, "shots": {"type": "integer", "default": 1}}}),
        [{}, {"milk": "oat", "shots": 2}];
    optional_and_nullable on OpenAiChatStrict:
        json!({"type": "object", "properties": {"note": {"type": ["string", "null"]}}}),
        [{}, {"note": null}, {"note": "window"}];
    optional_without_null on DeepSeekStrict:
        json!({"type": "object", "properties": {"count": {"type": "integer"}, "note": {"type": "string"}}}),
        [{}, {"count": 1, "note": "null"}];
    map on OpenAiChatStrict:
        holding(json!({"type": "object", "additionalProperties": {"type": "integer"}})),
        [{"v": {}}, {"v": {"rye flour": 3}}];
    map_with_patterned_keys on OpenAiChatStrict:
        holding(json!({"type": "object", "patternProperties": {"^[a-z]{2}$": {"type": "string"}}, "additionalProperties": false})),
        [{"v": {"en": "Hello"}}];
    listed_and_other_properties on AnthropicStrict:
        json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"], "additionalProperties": {"type": "integer"}}),
        [{"name": "a"}, {"name": "a", "other_properties": 1}];
    listed_and_any_other_properties on AnthropicStrict:
        json!({"type": "object", "properties": {"name": {"type": "string"}}, "additionalProperties": true}),
        [{"name": "a", "tags": [1]}];
    unlisted_required_name on AnthropicStrict:
        json!({"type": "object", "required": ["total"], "additionalProperties": {"type": "number"}}),
        [{"total": 1.5, "tax": 0.25}];
    free_form_object on AnthropicStrict:
        holding(json!({"type": "object", "description": "Headers to send."})),
        [{"v": {"accept": "*/*"}}];
    free_form_object_where_closed_is_the_default on Xai:
        holding(json!({"type": "object"})),
        [{"v": {"accept": "*/*"}}];
    closed_empty_object on GeminiOpenApi:
        holding(json!({"type": "object", "additionalProperties": false})),
        [{"v": {}}];
    any_value on OpenAiChatStrict:
        holding(json!(true)),
        [{"v": "42"}, {"v": 42}, {"v": null}, {"v": [42]}];
    impossible_property_and_branch on AnthropicStrict:
        json!({"type": "object", "properties": {"gone": false, "size": {"anyOf": [{"not": {}}, {"type": "integer"}]}}}),
        [{"size": 1}];
    tuple on OpenAiChatStrict:
        holding(json!({"type": "array", "prefixItems": [{"type": "string"}, {"type": "number"}], "minItems": 1, "items": {"type": "boolean"}})),
        [{"v": ["lap"]}, {"v": ["lap", 71.2, true]}];
    one_of on AnthropicStrict:
        holding(json!({"oneOf": [{"type": "string"}, {"type": "integer"}]})),
        [{"v": "1"}, {"v": 1}];
    one_of_constants on AnthropicStrict:
        holding(json!({"description": "The cycle.", "oneOf": [{"const": "wool", "description": "Cold and slow."}, {"const": "rinse", "title": "No soap"}]})),
        [{"v": "wool"}];
    confusable_branches on OpenAiChatStrict:
        holding(json!({"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "object", "additionalProperties": {"type": "string"}}]})),
        [{"v": []}, {"v": {}}];
    branches_with_their_own_tag on OpenAiChatStrict:
        holding(json!({"anyOf": [
            {"type": "object", "properties": {"size": {"type": "number"}, "kind": {"const": "disc"}}, "required": ["kind"]},
            {"type": "object", "properties": {"size": {"type": "number"}, "kind": {"const": "strip"}}, "required": ["kind"]},
        ]})),
        [{"v": {"kind": "strip"}}];
    described_union on GeminiOpenApi:
        holding(json!({"description": "Whom to tell.", "anyOf": [{"type": "string", "description": "A name."}, {"type": "integer"}, {"type": "null"}]})),
        [{"v": null}, {"v": 7}];
    root_union_of_rules on OpenAiChat:
        json!({"type": "object", "properties": {"id": {"type": "integer"}, "url": {"type": "string"}}, "oneOf": [{"required": ["id"]}, {"required": ["url"]}]}),
        [{"id": 1}];
    root_union_of_shapes on Anthropic:
        json!({"anyOf": [{"type": "object", "properties": {"heat": {"type": "integer"}}}, {"type": "object", "properties": {"vent": {"type": "boolean"}}}]}),
        [{"vent": true}];
    root_that_is_no_object on Mcp:
        json!({"type": "string", "description": "The word."}),
        ["gannet"];
    all_of_and_keywords_beside_a_reference on OpenAiChatStrict:
        json!({
            "allOf": [{"$ref": "#/$defs/Named"}, {"properties": {"name": {"maxLength": 9, "description": "Short."}}, "required": ["name"]}],
            "$defs": {"Named": {"type": "object", "properties": {"name": {"type": "string", "description": "A name."}}}},
        }),
        [{"name": "tern"}];
    conditional on AnthropicStrict:
        json!({
            "type": "object", "properties": {"by": {"enum": ["post", "mail"]}}, "required": ["by"],
            "if": {"properties": {"by": {"const": "post"}}}, "then": {"properties": {"street": {"type": "string"}}, "required": ["street"]},
            "dependentRequired": {"street": ["by"]},
        }),
        [{"by": "mail"}, {"by": "post", "street": "Quay 1"}];
    constraints_in_words on AnthropicStrict:
        holding(json!({"type": "array", "description": "Tints", "minItems": 2, "uniqueItems": true, "items": {"type": "string", "minLength": 3, "pattern": "^(?!x)\\w+$"}})),
        [{"v": ["red", "tan"]}];
    recursion on AnthropicStrict: tree(), [{"root": []}, {"root": [[[[]]]]}];
    depth_past_the_limit on OpenAiChatStrict:
        nested(11, json!({"type": "string"}), holding),
        [nested(11, json!("deep"), |inner| json!({"v": inner}))];
    members_that_are_not_strings on GeminiOpenApi:
        holding(json!({"enum": [9600, "9600", true, "", null]})),
        [{"v": 9600}, {"v": "9600"}, {"v": ""}, {"v": null}];
    members_with_quotes on OpenAiChatStrict:
        holding(json!({"enum": ["12\" record", "CD"]})),
        [{"v": "12\" record"}];
    illegal_property_names on Anthropic:
        json!({"type": "object", "properties": {"where[colour]": {"type": "string"}, "where_colour": {"type": "string"}, "$top": {"type": "integer"}}}),
        [{"where[colour]": "red", "where_colour": "blue", "$top": 5}];
}

#[test]
fn illegal_tool_name() {
    let tool = Tool::new("berths.list", "", json!({"type": "object", "properties": {}}));
    insta::with_settings!({omit_expression => true}, {
        insta::assert_snapshot!(before_and_after(tool, Target::OpenAiChat, &json!([{}])));
    });
}
