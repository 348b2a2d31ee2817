//! serde's four taggings, nested in a tool and as the set of tools itself.

use std::collections::BTreeMap;
use std::fmt::Debug;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolform::{CompiledTool, Target, Toolset};

use crate::agreement::{everywhere, round_trip, shape};

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Size {
    width: u8,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Nothing;

macro_rules! tagged {
    ($name:ident $(, $($tagging:tt)*)?) => {
        #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case" $(, $($tagging)*)?)]
        enum $name {
            /// Paint some walls.
            Paint {
                /// Coats by wall.
                coats: BTreeMap<String, u8>,
                then: Option<Box<$name>>,
            },
            Undo,
            /// Change the size.
            Resize(Size),
            /// Start again.
            Clear,
            Redo,
            Wait(Nothing),
        }
    };
}

tagged!(External);
tagged!(Internal, tag = "op");
tagged!(Adjacent, tag = "op", content = "with");
tagged!(Untagged, untagged);

const DOCS: &[&str] = &["Paint some walls.", "Coats by wall.", "Change the size.", "Start again."];

#[test]
fn nested_external() {
    shape::<External>()
        .takes(json!([
            "undo", "clear", {"resize": {"width": 1}}, {"wait": null},
            {"paint": {"coats": {"a": 1}, "then": {"paint": {"coats": {}, "then": "redo"}}}},
        ]))
        .refuses(json!(["paint", {}, {"resize": {}}, {"resize": {"width": 1}, "wait": null}]))
        .says(DOCS);
}

#[test]
fn nested_internal() {
    shape::<Internal>()
        .takes(json!([
            {"op": "undo"}, {"op": "resize", "width": 1}, {"op": "wait"},
            {"op": "paint", "coats": {"a": 1}, "then": {"op": "resize", "width": 2}},
        ]))
        .refuses(json!([{}, {"op": "fly"}, {"op": "resize"}, {"width": 1}]))
        .only_the_schema_refuses(json!([{"op": "undo", "width": 1}]))
        .says(DOCS);
}

#[test]
fn nested_adjacent() {
    shape::<Adjacent>()
        .takes(json!([
            {"op": "undo"}, {"op": "resize", "with": {"width": 1}}, {"op": "wait", "with": null},
            {"op": "paint", "with": {"coats": {"a": 1}, "then": {"op": "clear"}}},
        ]))
        .refuses(json!([{"op": "resize"}, {"op": "paint", "with": {"width": 1}}]))
        .says(DOCS);
}

#[test]
fn nested_untagged() {
    shape::<Untagged>()
        .takes(json!([null, {"width": 1}, {"coats": {"a": 1}, "then": {"width": 2}}]))
        .refuses(json!([{}, "undo", {"width": 256}]))
        .says(DOCS);
}

#[test]
fn untagged_branches_that_look_alike_once_encoded_stay_apart() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Entry {
        key: String,
        value: u8,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Either {
        Map(BTreeMap<String, u8>),
        List(Vec<Entry>),
        Text(String),
    }
    shape::<Either>()
        .takes(json!([{}, [], {"a": 1}, [{"key": "a", "value": 1}], "{}"]))
        .refuses(json!([1, [1]]));
}

/// `inner` is a variant in its nested spelling, and `expected` has a value for each tool.
fn is_a_set_of_tools<T>(inner: &Value, expected: &[T; 6])
where
    T: Debug + PartialEq + DeserializeOwned + JsonSchema + 'static,
{
    let calls = [
        ("paint", "Paint some walls.", json!({"coats": {"a": 1}, "then": inner})),
        ("undo", "", json!({})),
        ("resize", "Change the size.", json!({"width": 1})),
        ("clear", "Start again.", json!({})),
        ("redo", "", json!({})),
        ("wait", "", json!({})),
    ];
    for tools in everywhere(Toolset::<T>::derive().expect("an enum of tools")) {
        let names: Vec<&str> = tools.tools().iter().map(CompiledTool::name).collect();
        assert_eq!(names, calls.each_ref().map(|call| call.0));
        for ((name, description, arguments), expected) in calls.iter().zip(expected) {
            let tool = tools.tool(name).expect("a variant's name");
            assert_eq!(tool.definition().description(), *description);
            assert_eq!(&round_trip(&tools, name, arguments), expected);
        }
        assert!(tools.decode("undo", r#"{"op": "resize", "width": 1}"#).is_err());
        assert!(tools.decode("undo", r#"{"resize": {"width": 1}}"#).is_err());
        assert!(tools.decode("resize", r#"{"op": "resize", "width": 1}"#).is_err());
    }
}

macro_rules! variants {
    ($name:ident) => {
        [
            $name::Paint { coats: [("a".to_owned(), 1)].into(), then: Some(Box::new($name::Undo)) },
            $name::Undo,
            $name::Resize(Size { width: 1 }),
            $name::Clear,
            $name::Redo,
            $name::Wait(Nothing),
        ]
    };
}

#[test]
fn external_at_the_top() {
    is_a_set_of_tools(&json!("undo"), &variants!(External));
}

#[test]
fn internal_at_the_top() {
    is_a_set_of_tools(&json!({"op": "undo"}), &variants!(Internal));
}

#[test]
fn adjacent_at_the_top() {
    is_a_set_of_tools(&json!({"op": "undo"}), &variants!(Adjacent));
}

#[test]
fn untagged_at_the_top_is_an_error() {
    let error = Toolset::<Untagged>::derive().unwrap_err().to_string();
    assert!(error.contains("\"Untagged\""), "{error}");
    assert!(error.contains("remove `#[serde(untagged)]`"), "{error}");
}

#[test]
fn a_field_named_like_the_tag_is_an_error() {
    #[derive(Deserialize, JsonSchema)]
    #[serde(tag = "width")]
    enum Clash {
        Resize(#[expect(dead_code)] Size),
    }
    let error = Toolset::<Clash>::derive().unwrap_err().to_string();
    assert!(error.contains("Clash"), "{error}");
    assert!(
        error.contains("`Resize` has a field `width`, which is also the enum's tag"),
        "{error}"
    );
}

#[test]
fn an_internal_tag_beside_no_struct_is_an_error() {
    #[derive(Deserialize, JsonSchema)]
    #[serde(tag = "op")]
    enum Request {
        Open(#[expect(dead_code)] String),
    }
    let error = Toolset::<Request>::derive().unwrap_err().to_string();
    assert!(error.contains("`Open` holds no struct"), "{error}");
}

#[test]
fn a_flattened_map_cannot_smuggle_the_tag() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(tag = "op")]
    enum Request {
        Note {
            #[serde(flatten)]
            fields: BTreeMap<String, String>,
        },
        Erase,
    }
    let tools = Toolset::<Request>::derive().unwrap().compile(Target::Anthropic).unwrap();
    let fields = [("a".to_owned(), "b".to_owned())].into();
    assert_eq!(tools.decode("Note", r#"{"a": "b"}"#).unwrap().value, Request::Note { fields });
    assert_eq!(
        tools.decode("Note", r#"{"op": "Erase"}"#).unwrap_err().to_string(),
        "Invalid arguments: op: unknown property; remove it"
    );
}

#[test]
fn a_variant_that_is_its_own_enum_is_an_error() {
    #[derive(Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Endless {
        Size(#[expect(dead_code)] Size),
        Again(#[expect(dead_code)] Box<Endless>),
    }
    #[derive(Deserialize, JsonSchema)]
    #[serde(tag = "op")]
    enum Request {
        Go(#[expect(dead_code)] Endless),
    }
    assert!(Toolset::<Request>::derive().unwrap().compile(Target::Anthropic).is_err());
}
