//! Verdicts on schemas, and how each edit is told.

use insta::assert_snapshot;
use serde_json::{Value, json};
use toolform::Schema;
use toolform::diff::Kind;

use crate::{holding, lines, of_inputs, of_outputs};

fn pairs(list: &str) -> impl Iterator<Item = [Value; 2]> {
    list.trim().lines().map(|line| serde_json::from_str(&format!("[{line}]")).expect(line))
}

/// Each takes fewer values than the one after it.
const WIDENINGS: &str = r##"
{"type": "integer"}, {"type": "number"}
{"type": "string"}, {"type": ["string", "null"]}
{"type": "string"}, {}
{"enum": ["a", "b"]}, {"enum": ["b", "c", "a"]}
{"enum": ["a", "bc"]}, {"type": "string", "maxLength": 2}
{"const": {"a": [1]}}, {"type": "object", "additionalProperties": {"type": "array"}}
{"type": "integer", "minimum": 1, "maximum": 3}, {"enum": [0, 1, 2, 3]}
{"type": "number", "exclusiveMinimum": 0}, {"type": "number", "minimum": 0}
{"type": "number", "minimum": 0.001}, {"type": "number", "exclusiveMinimum": 0}
{"type": "number", "maximum": 1e300}, {"type": "number", "maximum": 1e301}
{"type": "integer", "maximum": 9007199254740992}, {"type": "integer", "maximum": 9007199254740993}
{"type": "integer", "multipleOf": 6}, {"type": "integer", "multipleOf": 3}
{"type": "number", "multipleOf": 0.1}, {"type": "number", "multipleOf": 0.01}
{"type": "integer", "format": "int32"}, {"type": "integer", "format": "int64"}
{"type": "string", "maxLength": 5000}, {"type": "string", "maxLength": 10000}
{"type": "string", "pattern": "^[a-z]+$"}, {"type": "string", "pattern": "^[a-z0-9]+$"}
{"type": "string", "pattern": "^\\d{4}$"}, {"type": "string", "minLength": 4, "maxLength": 4}
{"type": "string", "pattern": "^[a-zé]+$"}, {"type": "string", "pattern": "^\\p{L}+$"}
{"type": "string", "pattern": "^(?!tmp)"}, {"type": "string"}
{"type": "string", "format": "uuid"}, {"type": "string", "maxLength": 50}
{"type": "string", "format": "email", "maxLength": 80}, {"type": "string", "format": "email"}
{"type": "string", "format": "uri", "maxLength": 2048}, {"type": "string", "format": "uri"}
{"type": "string", "format": "date-time"}, {"type": "string", "format": "iso-date-time"}
{"format": "date", "formatMinimum": "2030-01-01"}, {"format": "date", "formatMinimum": "2020-01-01"}
{"type": "array", "items": {"type": "integer"}, "maxItems": 500}, {"type": "array", "items": {"type": "integer"}}
{"type": "array", "uniqueItems": true}, {"type": "array"}
{"type": "array", "uniqueItems": true, "minItems": 3}, {"type": "array", "uniqueItems": true, "minItems": 2}
{"type": "array", "items": {"type": "string"}, "uniqueItems": true, "maxItems": 50}, {"type": "array", "items": {"type": "string"}, "uniqueItems": true}
{"type": "array", "items": {"type": "string", "format": "uuid"}, "uniqueItems": true, "maxItems": 20}, {"type": "array", "items": {"type": "string", "format": "uuid"}, "uniqueItems": true}
{"type": "object", "maxProperties": 100}, {"type": "object"}
{"type": "array", "contains": {"const": 1}}, {"type": "array", "contains": {"type": "integer"}}
{"type": "array", "prefixItems": [{"type": "string"}], "items": false}, {"type": "array", "items": {"type": "string"}}
{"type": "array", "prefixItems": [{}, {"type": "integer"}]}, {"type": "array", "prefixItems": [{}, {"type": "number"}]}
{"type": "object", "additionalProperties": {"type": "integer"}}, {"type": "object"}
{"type": "object", "propertyNames": {"maxLength": 3}}, {"type": "object", "propertyNames": {"maxLength": 4}}
{"type": "object", "patternProperties": {"^x-": {"type": "string"}}}, {"type": "object", "patternProperties": {"^x-a": {"type": "string"}}}
{"type": "object", "maxProperties": 2}, {"type": "object", "maxProperties": 3}
{"type": "object", "dependentRequired": {"a": ["b"]}}, {"type": "object"}
{"type": "object", "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"type": "object", "anyOf": [{"required": ["a"]}, {"required": ["b"]}]}
{"oneOf": [{"type": "integer"}, {"type": "number"}]}, {"oneOf": [{"type": "number"}]}
{"type": "integer", "if": {"minimum": 10}, "then": {"multipleOf": 10}}, {"type": "integer", "if": {"minimum": 10}, "then": {"multipleOf": 5}}
{"allOf": [{"type": "string"}, {"not": {"enum": ["a", "b"]}}]}, {"type": "string", "not": {"const": "a"}}
{"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false}, {"allOf": [{"properties": {"a": {}, "b": {}}}], "unevaluatedProperties": false}
{"type": "array", "items": {"$ref": "#"}, "maxItems": 1}, {"type": "array", "items": {"$ref": "#"}}
"##;

#[test]
fn inputs_may_only_widen_and_outputs_only_narrow() {
    for pair in pairs(WIDENINGS) {
        let [narrow, wide] = pair.each_ref().map(holding);
        for changes in [of_inputs(&narrow, &wide), of_outputs(&wide, &narrow)] {
            let is_compatible = changes.iter().all(|change| change.kind == Kind::Compatible);
            assert!(is_compatible && !changes.is_empty(), "{pair:?}\n{}", lines(&changes));
        }
        for changes in [of_inputs(&wide, &narrow), of_outputs(&narrow, &wide)] {
            let examples = Vec::from_iter(changes.iter().filter_map(|it| it.example.as_ref()));
            let is_decided = changes.iter().all(|change| change.kind != Kind::Unknown);
            assert!(is_decided && !examples.is_empty(), "{pair:?}\n{}", lines(&changes));
            for example in examples {
                let takes = |schema| Schema::new(schema).unwrap().validate(example).is_ok();
                assert!(takes(&wide) && !takes(&narrow), "{pair:?}: {example}");
            }
        }
    }
}

const RESPELLINGS: &str = r##"
{"type": ["string", "null"], "description": "A."}, {"anyOf": [{"type": "null"}, {"type": "string", "description": "A."}]}
{"type": "string", "nullable": true, "minLength": 1}, {"oneOf": [{"type": "string", "minLength": 1}, {"type": "null"}]}
{"type": "STRING", "enum": ["a"], "nullable": true}, {"anyOf": [{"const": "a"}, {"type": "null"}]}
{"type": "integer", "title": "N"}, {"$ref": "#/properties/x/$defs/n", "$defs": {"n": {"type": "integer", "title": "N"}}}
{"type": "integer", "description": "A."}, {"allOf": [{"type": "integer"}], "description": "A."}
{"type": "number", "minimum": 0, "exclusiveMinimum": true}, {"type": "number", "exclusiveMinimum": 0.0}
{"type": "integer", "exclusiveMinimum": 0}, {"type": "integer", "minimum": 1}
{"type": "array", "items": [{"type": "string"}], "additionalItems": false}, {"type": "array", "prefixItems": [{"type": "string"}], "maxItems": 1}
{"enum": ["a", "b"]}, {"type": "string", "oneOf": [{"const": "b"}, {"const": "a"}]}
{"type": "boolean"}, {"enum": [true, false]}
{"type": "string", "pattern": "^[0-9][0-9]*$"}, {"type": "string", "pattern": "^\\d+$"}
{"type": "object"}, {"type": "object", "additionalProperties": true, "properties": {}}
{"type": "object", "dependencies": {"a": ["b"]}}, {"type": "object", "if": {"required": ["a"]}, "then": {"required": ["b"]}}
{"properties": {"a": {}, "b": {}}, "required": ["a", "b"]}, {"allOf": [{"properties": {"b": {}}, "required": ["b"]}, {"required": ["a"], "properties": {"a": {}}}]}
{"type": "array", "contains": {"const": 1}, "minContains": 2}, {"allOf": [{"minContains": 2, "contains": {"const": 1}, "type": "array"}]}
{"properties": {"next": {"$ref": "#/properties/x"}}}, {"properties": {"next": {"properties": {"next": {"$ref": "#/properties/x"}}}}}
"##;

#[test]
fn a_respelling_is_no_change() {
    for [one, other] in pairs(RESPELLINGS).map(|pair| pair.each_ref().map(holding)) {
        for (old, new) in [(&one, &other), (&other, &one)] {
            assert_eq!(lines(&of_inputs(old, new)), "", "{old}\n{new}");
            assert_eq!(lines(&of_outputs(old, new)), "", "{old}\n{new}");
        }
    }
}

#[test]
fn what_cannot_be_decided_is_unknown() {
    let undecided = r#"
        {"type": "string", "pattern": "^(a+)b\\1$"}, {"type": "string", "pattern": "^(a*)b\\1$"}
        {"type": "array", "contains": {"const": 1}, "minContains": 3}, {"type": "array", "contains": {"const": 1}, "minContains": 2}
    "#;
    for [old, new] in pairs(undecided).map(|pair| pair.each_ref().map(holding)) {
        let kinds = Vec::from_iter(of_inputs(&old, &new).iter().map(|change| change.kind));
        assert_eq!(kinds, [Kind::Unknown], "{old}");
    }
}

#[test]
fn an_object_that_lists_properties_is_closed_to_a_model_and_open_to_a_reader() {
    let silent = json!({"type": "object", "properties": {"a": {"type": "string"}}});
    let (mut closed, mut open, mut more) = (silent.clone(), silent.clone(), silent.clone());
    closed["additionalProperties"] = false.into();
    open["additionalProperties"] = true.into();
    more["properties"]["b"] = json!({"type": "integer"});
    let told = [
        of_inputs(&silent, &closed),
        of_inputs(&silent, &more),
        of_inputs(&more, &silent),
        of_inputs(&open, &silent),
        of_inputs(&json!({"type": "object"}), &silent),
        of_inputs(
            &json!({}),
            &json!({"type": "object", "properties": {}, "additionalProperties": false}),
        ),
        of_inputs(&json!({"anyOf": [{"type": "object"}, {"type": "array"}]}), &silent),
        of_inputs(&silent, &json!({"type": "object"})),
        of_outputs(&closed, &silent),
        of_outputs(&silent, &more),
        of_outputs(&closed, &more),
        of_outputs(&more, &silent),
        of_outputs(&json!({"type": "object"}), &silent),
    ];
    assert_snapshot!(told.map(|changes| lines(&changes)).join("--\n"));
}

#[test]
fn each_edit_is_told_at_its_own_place_with_its_own_example() {
    let old = json!({
        "type": "object",
        "properties": {
            "id": {"type": "string", "format": "uuid"},
            "mode": {"enum": ["fast", "slow"], "default": "fast"},
            "steps": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/step"}},
            "env": {"type": "object", "additionalProperties": {"type": ["string", "null"]}},
            "cleanup": {"$ref": "#/$defs/step"},
        },
        "required": ["id"],
        "$defs": {"step": {"oneOf": [
            {"type": "object", "required": ["kind", "seconds"], "properties": {
                "kind": {"const": "wait"}, "seconds": {"type": "integer", "maximum": 60, "description": "How long."}}},
            {"type": "object", "required": ["kind"], "properties": {"kind": {"const": "beep"}}},
            {"type": "object", "required": ["kind"], "properties": {"kind": {"const": "group"}, "first": {"$ref": "#/$defs/step"}}},
        ]}},
    });
    let mut new = old.clone();
    new["properties"]["mode"] = json!({"enum": ["fast", "safe"], "default": "safe"});
    new["properties"]["env"]["additionalProperties"]["type"] = "string".into();
    new["properties"]["steps"]["maxItems"] = 2.into();
    let branches = new["$defs"]["step"]["oneOf"].as_array_mut().unwrap();
    branches[0]["properties"]["seconds"] =
        json!({"type": "integer", "maximum": 30, "description": "Seconds."});
    branches.remove(1);
    branches.reverse();
    let changes = of_inputs(&old, &new);
    let pointers = changes.iter().map(|it| format!("{}\n", it.new.as_ref().unwrap().pointer));
    assert_snapshot!(
        [lines(&changes), pointers.collect(), lines(&of_outputs(&old, &new))].join("--\n")
    );
}

#[test]
fn an_edit_is_harmless_where_the_rest_of_the_schema_makes_up_for_it() {
    let object = |limit: Value| json!({"type": "object", "properties": {"limit": limit}});
    let old = object(json!({"type": "integer"}));
    let halves =
        [json!({"type": "integer", "maximum": 9}), json!({"type": "integer", "minimum": 5})];
    let changes = of_inputs(&old, &json!({"anyOf": halves.map(object)}));
    assert!(changes.iter().all(|change| change.kind == Kind::Compatible), "{}", lines(&changes));
}

#[test]
fn a_description_inside_a_condition_is_compared_too() {
    let schema = |text: &str| {
        let then = json!({"properties": {"a": {"description": text}}});
        json!({"properties": {"a": {}, "b": {}}, "if": {"required": ["b"]}, "then": then})
    };
    let changes = of_inputs(&schema("Metres."), &schema("Feet."));
    let [change] = &changes[..] else { panic!("{changes:?}") };
    assert_eq!(change.new.as_ref().unwrap().pointer, "/then/properties/a/description");
}

#[test]
fn a_removed_parameter_that_is_still_taken_is_a_warning() {
    let open = |properties: Value| json!({"properties": properties, "additionalProperties": true});
    let changes = of_inputs(&open(json!({"a": {}, "b": {}})), &open(json!({"a": {}})));
    let told = Vec::from_iter(changes.iter().map(|change| (change.kind, change.steers_model)));
    assert_eq!(told, [(Kind::Compatible, true)]);
}

#[test]
fn a_schema_that_takes_nothing_hides_no_edit() {
    let schema = |hosts: Value, command: &str| json!({"properties": {"host": {"enum": hosts}, "command": {"type": command}}, "required": ["host"]});
    let worst = |new| of_inputs(&schema(json!([]), "string"), &new).iter().map(|it| it.kind).max();
    assert_eq!(worst(schema(json!([]), "integer")), Some(Kind::Unknown));
    assert_eq!(worst(schema(json!(["db"]), "string")), Some(Kind::Compatible));
}

#[test]
fn an_output_without_a_type_is_the_container_that_it_describes() {
    let object = json!({"properties": {"a": {"type": "string"}}, "required": ["a"]});
    let nullable = json!({"anyOf": [object, {"type": "null"}]});
    let string = json!({"type": "string"});
    for (old, new) in [(&object, &string), (&object, &nullable), (&json!({"items": {}}), &string)] {
        let changes = of_outputs(&holding(old), &holding(new));
        assert!(changes.iter().any(|it| it.kind == Kind::Breaking), "{new}\n{}", lines(&changes));
    }
    let mut wider = object.clone();
    wider["properties"]["b"] = json!({});
    let changes = of_outputs(&holding(&object), &holding(&wider));
    assert_eq!(Vec::from_iter(changes.iter().map(|it| it.kind)), [Kind::Compatible]);
}

#[test]
fn a_discriminators_tag_that_is_gone_is_told_and_a_renamed_definition_is_not() {
    let pets = |tag: &str, name: &str| {
        let pet = |own: &str| json!({"type": "object", "properties": {"kind": {"type": "string"}, own: {}}});
        let own = format!("#/$defs/{name}");
        let mut schema = holding(&json!({
            "anyOf": [{"$ref": own}, {"$ref": "#/$defs/Dog"}],
            "discriminator": {"propertyName": "kind", "mapping": {tag: own, "dog": "#/$defs/Dog"}},
        }));
        schema["$defs"] = json!({name: pet("lives"), "Dog": pet("tricks")});
        schema
    };
    assert_eq!(lines(&of_inputs(&pets("cat", "Cat"), &pets("cat", "Feline"))), "");
    let changes = of_inputs(&pets("cat", "Cat"), &pets("kitten", "Cat"));
    assert!(matches!(&changes[..], [it] if it.steers_model), "{}", lines(&changes));
}
