//! Structs, containers, and serde's attributes on them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolform::Target;

use crate::agreement::shape;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Side {
    Left,
    Right,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Point {
    x: i8,
    /// Up from the floor.
    y: Option<i8>,
}

#[test]
fn a_struct_is_closed() {
    shape::<Point>()
        .takes(json!([{"x": 1, "y": 2}]))
        .refuses(json!([{}, {"x": "1"}]))
        .only_the_schema_refuses(json!([{"x": 1, "z": 2}, [1, 2]]))
        .says(&["Up from the floor."]);
}

#[test]
fn a_plain_option_needs_no_list_of_nulls() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Options {
        side: Option<Side>,
        point: Option<Point>,
        map: Option<BTreeMap<String, u8>>,
        any: Option<Value>,
    }
    let options = shape::<Options>()
        .takes(json!([
            {},
            {"side": null, "point": null, "map": null, "any": null},
            {"side": "left", "point": {"x": 1}, "map": {}, "any": [null]},
        ]))
        .refuses(json!([{"side": "up"}, {"point": {}}]));
    for target in Target::ALL {
        let declaration = options.tool(target).declaration().to_string();
        assert!(!declaration.contains("set_to_null"), "{declaration}");
        assert!(!declaration.contains("x-null-is-absent"), "{declaration}");
    }
    shape::<Vec<Option<u8>>>().takes(json!([[1, null]])).refuses(json!([[256]]));
}

#[test]
fn a_three_state_field_keeps_its_states() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Patch {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[serde(with = "serde_with::rust::double_option")]
        #[schemars(with = "Option<String>")]
        note: Option<Option<String>>,
        #[serde(default, deserialize_with = "serde_with::rust::double_option::deserialize")]
        side: Option<Option<Side>>,
    }
    shape::<Patch>()
        .takes(json!([{}, {"note": null}, {"note": "a", "side": null}, {"side": "left"}]))
        .refuses(json!([{"note": 1}]));
}

#[test]
fn defaults_are_serdes_to_fill_in() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Search {
        #[serde(default = "ten")]
        limit: Option<u8>,
        #[serde(default)]
        words: Vec<String>,
    }
    fn ten() -> Option<u8> {
        Some(10)
    }
    shape::<Search>()
        .takes(json!([{}, {"limit": null}, {"limit": 3, "words": ["a"]}]))
        .refuses(json!([{"words": null}]));
}

#[test]
fn lists_and_sets() {
    shape::<Vec<Vec<u8>>>().takes(json!([[], [[], [1, 2]]])).refuses(json!([[1], [[256]]]));
    shape::<[u8; 2]>().takes(json!([[1, 2]])).refuses(json!([[1], [1, 2, 3]]));
    shape::<BTreeSet<Side>>()
        .takes(json!([[], ["right", "left"]]))
        .refuses(json!([["up"]]))
        .only_the_schema_refuses(json!([["left", "left"]]));
}

#[test]
fn tuples() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Span(u8, Option<Side>);

    shape::<(String, Point, Span)>()
        .takes(json!([["a", {"x": 1}, [2, null]], ["", {"x": 1, "y": 2}, [2, "left"]]]))
        .refuses(json!([["a", {"x": 1}], ["a", {"x": 1}, [2]], ["a", {"x": 1}, [2, null], 4]]));
}

#[test]
fn maps_with_string_keys() {
    shape::<HashMap<String, Option<Point>>>()
        .takes(json!([{}, {"": null, "key": {"x": 1}, "a/b": {"x": 2}}]))
        .refuses(json!([{"a": 1}, [{"key": "a", "value": null}]]));
}

#[test]
fn maps_with_integer_keys() {
    shape::<BTreeMap<u8, bool>>()
        .takes(json!([{}, {"0": true, "255": false}]))
        .refuses(json!([{"a": true}, {"-1": true}, {"1": 1}]))
        .only_serde_refuses(json!([{"256": true}, {"01": true}]));
    shape::<BTreeMap<i64, Point>>().takes(json!([{"-1": {"x": 1}}])).refuses(json!([{"1.5": {}}]));
}

#[test]
fn maps_with_enum_keys() {
    shape::<BTreeMap<Side, Option<u8>>>()
        .takes(json!([{}, {"left": null}, {"left": 1, "right": 2}]))
        .refuses(json!([{"up": 1}]));

    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
    enum Meal {
        /// Before ten.
        Breakfast,
        Lunch,
    }
    shape::<BTreeMap<Meal, u8>>()
        .takes(json!([{"Breakfast": 1, "Lunch": 2}]))
        .refuses(json!([{"Lunch": -1}]))
        // schemars does not list the keys once a variant has a doc comment.
        .only_serde_refuses(json!([{"Tea": 1}]));
}

#[test]
fn flattened_structs_are_closed_as_a_whole() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Pin {
        label: String,
        #[serde(flatten)]
        at: Point,
    }
    shape::<Pin>()
        .takes(json!([{"label": "a", "x": 1}, {"label": "a", "x": 1, "y": 2}]))
        .refuses(json!([{"label": "a"}]))
        .only_the_schema_refuses(json!([{"label": "a", "x": 1, "z": 2}]))
        .says(&["Up from the floor."]);

    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Loose {
        label: String,
        #[serde(flatten)]
        at: Option<Point>,
    }
    shape::<Loose>().takes(json!([{"label": "a"}, {"label": "a", "x": 1}]));
}

#[test]
fn a_flattened_map_takes_the_other_keys() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Labelled<V> {
        name: String,
        #[serde(flatten)]
        others: BTreeMap<String, V>,
    }
    shape::<Labelled<u8>>()
        .takes(json!([{"name": "a"}, {"name": "a", "b": 1, "others": 2}]))
        .refuses(json!([{"name": "a", "b": "c"}]));
    shape::<Labelled<Value>>().takes(json!([{"name": "a", "b": [1, {"c": null}], "d": null}]));
}

#[test]
fn flattened_enums() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "by", rename_all = "snake_case")]
    enum Place {
        Name { city: String },
        Position(Point),
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    enum Span {
        Days(u8),
        Hours(u8),
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Forecast {
        verbose: bool,
        #[serde(flatten)]
        place: Place,
        #[serde(flatten)]
        span: Span,
    }
    shape::<Forecast>()
        .takes(json!([
            {"verbose": true, "by": "name", "city": "Oslo", "days": 1},
            {"verbose": false, "by": "position", "x": 1, "hours": 2},
        ]))
        .refuses(json!([
            {"verbose": true, "by": "name", "x": 1, "days": 1},
            {"verbose": true, "by": "name", "city": "Oslo"},
        ]))
        .only_the_schema_refuses(json!([
            {"verbose": true, "by": "name", "city": "Oslo", "days": 1, "x": 1},
            {"verbose": true, "by": "name", "city": "Oslo", "days": 1, "hours": 1},
        ]));
}

#[test]
fn renames_and_skips() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "camelCase")]
    struct Query {
        page_size: u8,
        #[serde(rename = "$filter[by name]")]
        filter: Option<String>,
        r#type: Option<Side>,
        #[serde(skip)]
        is_admin: bool,
    }
    shape::<Query>()
        .takes(json!([{"pageSize": 1, "$filter[by name]": "a", "type": "left"}]))
        .refuses(json!([{"page_size": 1}]))
        .only_the_schema_refuses(json!([{"pageSize": 1, "isAdmin": true}]));
}

#[test]
fn generics() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Range<T> {
        from: T,
        to: Option<T>,
    }
    shape::<(Range<u8>, Range<String>)>()
        .takes(json!([[{"from": 1, "to": 2}, {"from": "a"}]]))
        .refuses(json!([[{"from": "a"}, {"from": "a"}], [{"from": 1}, {"from": 1}]]));
}

#[test]
fn recursion() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Tree {
        leaf: Option<u8>,
        children: BTreeMap<String, Tree>,
    }
    let deep = |leaf: i32| {
        let bottom = json!({"leaf": leaf, "children": {}});
        (0..8).fold(bottom, |below, _| json!({"children": {"a": below}}))
    };
    shape::<Tree>().takes(json!([{"children": {}}, deep(1)])).refuses(json!([deep(256)]));
}

#[test]
fn any_json() {
    let values = json!([null, 42, "42", 1.5, true, "[]", [], {}, {"a": [1, {"b": null}]}]);
    shape::<Vec<Value>>().takes(json!([values])).refuses(json!([{}]));
    shape::<Value>().takes(values);
    shape::<serde_json::Map<String, Value>>().takes(json!([{}, {"a": [1]}])).refuses(json!([[]]));
}
