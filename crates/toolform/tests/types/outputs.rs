//! Rust values as results.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toolform::{Content, IntoOutput, Output, Target, Toolset};

fn data(value: impl Serialize) -> Value {
    match value.into_output().content() {
        [Content::Data(data)] => data.clone(),
        other => json!({"not data": other}),
    }
}

fn withheld(reason: &str) -> Output {
    Output::error(format!("The tool did run, but its result is invalid and is withheld: {reason}"))
}

#[test]
fn floats_keep_their_digits() {
    assert_eq!(data(0.1_f32).to_string(), "0.1");
    for float in [0.1 + 0.2, f64::MAX, 5e-324, 1e21, 2.0_f64.powi(64), 1.0 / 3.0, 2.0e-7 / 7.0] {
        assert_eq!(data(float), json!(float));
    }
}

#[test]
fn what_json_would_lose_is_an_error() {
    let not_finite = withheld("it holds a number that is not finite");
    assert_eq!(vec![Some((1, f64::NAN))].into_output(), not_finite);
    assert_eq!(BTreeMap::from([("a", f32::INFINITY)]).into_output(), not_finite);
    assert_eq!(10_u128.pow(20).into_output(), withheld("it holds an integer past 64 bits"));
    assert_eq!(data(u128::from(u64::MAX)), json!(u64::MAX));

    #[derive(Serialize)]
    struct Clash {
        id: u8,
        #[serde(flatten)]
        more: Value,
    }
    assert!(Clash { id: 1, more: json!({"id": 2}) }.into_output().is_error());
}

#[test]
fn a_result_is_opened_only_at_the_top() {
    assert_eq!(data(Ok::<_, String>(1)), json!(1));
    assert_eq!(Err::<u8, _>("no").into_output(), Output::error("no"));
    assert_eq!(data([Err::<u8, _>("no")]), json!([{"Err": "no"}]));
    assert_eq!(data(json!({"Err": "no"})), json!({"Err": "no"}));
}

#[test]
fn any_result_converts() {
    assert_eq!(Output::from("7".parse::<u8>()), Output::data(7));
    assert_eq!(Output::from(Err::<Output, _>(std::io::Error::other("no"))), Output::error("no"));
}

#[test]
fn the_output_schema_is_what_the_type_writes() {
    #[derive(Serialize, JsonSchema)]
    struct Hive {
        #[serde(rename(serialize = "label"))]
        tag: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pests: Vec<String>,
    }
    let set = Toolset::<()>::single("inspect", "").returning::<Result<Hive, String>>("inspect");
    let tools = set.compile(Target::Mcp).unwrap();
    assert_eq!(tools.declarations()[0]["outputSchema"]["required"], json!(["label"]));
    let hive = Ok::<_, String>(Hive { tag: "h1".into(), pests: vec![] });
    assert_eq!(tools.tools()[0].check_output(&hive.into_output()), Ok(()));
    assert!(tools.tools()[0].check_output(&Output::data(json!({"tag": "h1"}))).is_err());
}
