use crate::rows::Conversion;
use serde_json::{Value, json};

use super::{convert, object, schema_of};

fn removed(conversion: &Conversion) -> Vec<&str> {
    conversion.removals.iter().map(|removal| removal.pointer.as_str()).collect()
}

#[test]
fn what_manual_mode_shows_comes_back_in_the_same_order_and_digits() {
    let schema = r#"{
  "required": ["b", "a"],
  "properties": {
    "a": {
      "maximum": 123456789012345678901234567890,
      "type": ["number", "null"],
      "enum": [1.50, 1e3, null],
      "multipleOf": 0.10
    },
    "b": {
      "items": {
        "pattern": "^a/b$",
        "type": "string"
      },
      "type": "array",
      "description": "Tags"
    }
  },
  "type": "object"
}"#;
    let conversion = Conversion::of(schema).unwrap();
    assert_eq!(conversion.removals, []);
    assert_eq!(conversion.root.to_json(), schema);
}

#[test]
fn what_rows_hold_comes_back_as_it_was_written() {
    for written in [
        json!({"anyOf": [{"type": "string"}, {"type": "null"}]}),
        json!({"type": "int", "minimum": "1"}),
        json!({"type": "INTEGER", "enum": ["1", "2"], "nullable": true}),
        json!({"type": "dict", "properties": {"a": "str", "required": ["a"]}, "$defs": {}}),
        json!({"anyOf": [{"const": "a"}, {"enum": ["b"]}]}),
        json!({"type": ["string", "null"], "enum": ["a"]}),
        json!({"type": "array", "items": {"type": "string"}, "enum": ["a"]}),
        json!({"allOf": [object(json!({"a": {"type": "boolean"}})), {"required": ["a"]}]}),
    ] {
        let conversion = convert(&written);
        assert_eq!(conversion.removals, [], "{written}");
        assert_eq!(schema_of(&conversion.root), written);
    }
}

#[test]
fn a_row_keeps_every_listed_number_and_the_tighter_bound() {
    let listed =
        convert(&json!({"type": "integer", "oneOf": [{"const": 1}, {"const": 2}, {"const": 3}]}));
    assert_eq!(
        (listed.removals, listed.root.allowed),
        (vec![], ["1", "2", "3"].map(String::from).into())
    );

    let parts = json!([
        {"type": "number", "minimum": 1, "maximum": 5, "enum": [3, 4, 5]},
        {"minimum": 2, "maximum": 9, "enum": [4.0, 5, 6]},
    ]);
    let Conversion { root, removals, .. } = convert(&json!({"allOf": parts}));
    assert_eq!(removals, []);
    assert_eq!(Vec::from_iter(root.settings.values()), ["2", "5"]);
    assert_eq!(root.allowed, ["4", "5"]);
}

#[test]
fn a_union_keeps_its_first_properties_and_names_the_others() {
    let branch = |name: &str| object(json!({name: {"type": "string"}}));
    let branches = json!([branch("a"), {"$ref": "#/$defs/B"}]);
    let Conversion { root, removals, .. } =
        convert(&json!({"type": "object", "oneOf": branches, "$defs": {"B": branch("b")}}));
    assert_eq!(schema_of(&root), branch("a"));
    assert_eq!(removals[0].properties, ["b"]);

    let mut beside = branch("kind");
    beside["oneOf"] = json!([branch("a"), branch("b")]);
    assert_eq!(convert(&beside).removals[0].properties, ["a", "b"]);
}

#[test]
fn a_shared_definitions_keyword_is_listed_for_each_use() {
    let day = json!({"$ref": "#/$defs/Day"});
    let mut schema = object(json!({"from": day, "to": day}));
    schema["$defs"] = json!({"Day": {"type": "string", "not": {"const": ""}}});
    assert_eq!(convert(&schema).removals[0].rows, ["from", "to"]);
}

#[test]
fn other_keys_go_where_they_would_mean_something_else() {
    let closed = json!({"type": "object", "properties": {"a": {"type": "string"}}, "additionalProperties": false});
    let merged = convert(&json!({"allOf": [closed, object(json!({"b": {"type": "string"}}))]}));
    assert_eq!(removed(&merged), ["/allOf/0/additionalProperties"]);
    let patterned =
        json!({"type": "object", "patternProperties": {"^x": {}}, "additionalProperties": false});
    assert_eq!(removed(&convert(&patterned)), ["/patternProperties", "/additionalProperties"]);
}

#[test]
fn references_are_copied_and_what_is_said_twice_is_merged() {
    for (written, kept) in [
        (
            json!({"$ref": "#/$defs/Id", "description": "Whose", "$defs": {"Id": {"type": "integer"}}}),
            json!({"type": "integer", "description": "Whose"}),
        ),
        (
            json!({"allOf": [object(json!({"a": {"type": "boolean"}})), object(json!({"a": {"title": "T"}}))]}),
            object(json!({"a": {"type": "boolean", "title": "T"}})),
        ),
    ] {
        let conversion = convert(&written);
        assert_eq!(conversion.removals, [], "{written}");
        assert_eq!(schema_of(&conversion.root), kept, "{written}");
    }
}

#[test]
fn each_removal_names_its_keyword_and_its_row() {
    let conversion = convert(&json!({
        "type": "object",
        "properties": {
            "guests": {"type": "array", "readOnly": true, "items": {"$ref": "#/$defs/Guest"}},
            "id": {"type": ["string", "integer"]},
            "extra": {"description": "Anything"},
        },
        "$defs": {"Guest": object(json!({"mail": {"type": "string", "examples": ["a@b.c"]}})), "Old": {}},
    }));
    let listed: Vec<_> = conversion.removals.iter().map(|r| (&*r.keyword, &*r.rows[0])).collect();
    let expected = [
        ("readOnly", "guests"),
        ("examples", "guests[].mail"),
        ("type", "id"),
        ("type", "extra"),
        ("$defs", ""),
    ];
    assert_eq!(listed, expected);
    assert_eq!(conversion.inlined, ["#/$defs/Guest"]);
    assert_eq!(conversion.root.properties[2].description, "Anything");
}

#[test]
fn a_mistake_keeps_no_slip_from_being_mended() {
    let conversion = convert(&object(json!({"a": {"type": "int", "$ref": "#/gone"}, "b": "bool"})));
    assert_eq!(removed(&conversion), ["/properties/a/$ref"]);
    let kept = object(json!({"a": {"type": "integer"}, "b": "bool"}));
    assert_eq!(schema_of(&conversion.root), kept);
}

#[test]
fn recursion_ends_in_a_row_of_the_same_type() {
    let conversion = convert(&object(json!({"next": {"$ref": "#"}})));
    assert_eq!(removed(&conversion), ["/properties/next/$ref", "/properties/next/type"]);
    assert_eq!(schema_of(&conversion.root), object(json!({"next": {"type": "object"}})));
}

#[test]
fn references_that_double_at_each_level_are_cut_off() {
    let mut definitions = json!({"d40": {"type": "string"}});
    for level in 0..40 {
        let next = json!({"$ref": format!("#/$defs/d{}", level + 1)});
        definitions[format!("d{level}")] = object(json!({"a": next, "b": next}));
    }
    let conversion = convert(&json!({"$ref": "#/$defs/d0", "$defs": definitions}));
    assert!(conversion.removals.iter().any(|removal| removal.reason.contains("too many rows")));
}

#[test]
fn rows_that_share_an_untyped_property_do_not_fight_over_it() {
    let shared = json!({"$ref": "#/$defs/x"});
    let narrowed = json!({"allOf": [object(json!({"p": {"type": "number"}})), shared]});
    let mut schema = object(json!({"a": shared, "b": narrowed}));
    schema["$defs"] = json!({"x": object(json!({"p": {}}))});
    assert_eq!(removed(&convert(&schema)), ["/$defs/x/properties/p"]);
}

#[test]
fn any_json_value_converts() {
    for value in [Value::Null, json!(true), json!(false), json!(7), json!([{}]), json!({"type": 1})]
    {
        assert_eq!(schema_of(&convert(&value).root), json!({"type": "object"}), "{value}");
    }
}

#[test]
fn a_pointer_leads_to_its_row_or_the_nearest_above() {
    let list = json!({"type": "array", "items": object(json!({"a/b": {"type": "string"}}))});
    let root = convert(&object(json!({"items": {"type": "string"}, "list": list}))).root;
    assert_eq!(root.locate("/properties/list/items/properties/a~1b/pattern"), [1, 0, 0]);
    assert_eq!(root.locate("/properties/items"), [0]);
    assert_eq!(root.locate("/properties/gone/items"), [0; 0]);
}

#[test]
fn a_wide_schema_converts_with_a_removal_for_each_member() {
    let (mut schema, width) = (object(json!({})), 10_000);
    for at in 0..width {
        schema["properties"][format!("p{at}")] = json!({"$ref": format!("#/$defs/d{at}")});
        schema["$defs"][format!("d{at}")] = json!({"type": "string", "readOnly": true});
        schema["$defs"][format!("unused{at}")] = json!({});
    }
    let conversion = convert(&schema);
    assert_eq!((conversion.root.properties.len(), conversion.removals.len()), (width, 2 * width));
}
