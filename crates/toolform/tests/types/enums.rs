//! What an enum or a struct declares, and what cannot be a tool.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolform::{Compiled, CompiledTool, Target, Tool, Toolset};

use crate::agreement::{everywhere, round_trip};

fn compile<T: DeserializeOwned + JsonSchema + 'static>() -> Compiled<T> {
    Toolset::derive().expect("a type of tools").compile(Target::Anthropic).expect("usable tools")
}

fn names<T>(tools: &Compiled<T>) -> Vec<&str> {
    tools.tools().iter().map(CompiledTool::name).collect()
}

/// Look something up.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Search {
    query: String,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// # Create
    ///
    /// Make a file.
    #[schemars(extend("permission" = "write", "annotations" = {"destructiveHint": false}))]
    Create {
        /// The kind of file.
        r#type: String,
        size: Option<u8>,
    },
    #[serde(rename = "files.find", alias = "find")]
    Find(Search),
    #[schemars(extend("permission" = "admin"))]
    Wipe,
    Open(String),
    Move(u8, u8),
    Raw(Value),
    #[serde(skip)]
    #[expect(dead_code)]
    Hidden,
    #[serde(skip_deserializing)]
    #[expect(dead_code)]
    Internal(u8),
}

#[test]
fn a_variant_is_declared_as_its_author_would_write_it() {
    let tools = compile::<Request>();
    assert_eq!(names(&tools), ["create", "files.find", "wipe", "open", "move", "raw"]);
    assert_eq!(
        tools.declarations()[0],
        json!({"name": "create", "description": "Create\n\nMake a file.", "input_schema": {
            "type": "object",
            "properties": {
                "type": {"description": "The kind of file.", "type": "string"},
                "size": {"type": ["integer", "null"], "minimum": 0, "maximum": 255},
            },
            "required": ["type"],
            "additionalProperties": false,
        }})
    );
    assert_eq!(tools.tools()[1].declared_description(), "Look something up.");
}

#[test]
fn every_kind_of_variant_decodes_on_every_target() {
    for tools in everywhere(Toolset::<Request>::derive().unwrap()) {
        for (name, arguments, expected) in [
            (
                "create",
                json!({"type": "wipe"}),
                Request::Create { r#type: "wipe".into(), size: None },
            ),
            ("files.find", json!({"query": "a"}), Request::Find(Search { query: "a".into() })),
            ("wipe", json!({}), Request::Wipe),
            ("open", json!("a"), Request::Open("a".into())),
            ("move", json!([1, 2]), Request::Move(1, 2)),
            ("raw", json!({"wipe": [null]}), Request::Raw(json!({"wipe": [null]}))),
        ] {
            assert_eq!(round_trip(&tools, name, &arguments), expected);
        }
        assert!(tools.decode("hidden", "{}").is_err());
        assert!(!json!(tools.declarations()).to_string().contains("set_to_null"));
    }
}

#[test]
fn a_call_decodes_from_a_parsed_value_too() {
    let decoded = compile::<Request>().decode_value("create", &json!({"type": "a", "size": 5.0}));
    assert_eq!(decoded.unwrap().value, Request::Create { r#type: "a".into(), size: Some(5) });
}

#[test]
fn annotations_are_for_the_application_alone() {
    for tools in everywhere(Toolset::<Request>::derive().unwrap()) {
        let permission = |name| tools.tool(name).unwrap().annotations().get("permission").cloned();
        assert_eq!(permission("create"), Some(json!("write")));
        assert_eq!(permission("wipe"), Some(json!("admin")));
        assert_eq!(permission("open"), None);
        let declared = json!(tools.declarations()).to_string();
        assert!(!declared.contains("permission"), "{declared}");
        assert_eq!(declared.contains("destructiveHint"), *tools.target() == Target::Mcp);
    }
}

#[test]
fn enums_of_unit_variants_alone() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    /// Not a tool's description.
    enum Switch {
        On,
        Off,
    }
    #[derive(Deserialize, JsonSchema)]
    enum Never {}

    let tools = compile::<Switch>();
    assert_eq!(names(&tools), ["On", "Off"]);
    assert_eq!(tools.tools()[1].declared_description(), "");
    assert_eq!(tools.decode("Off", "{}").unwrap().value, Switch::Off);
    assert!(compile::<Never>().tools().is_empty());
}

#[test]
fn a_struct_is_one_tool() {
    let tools = compile::<Search>();
    assert_eq!(names(&tools), ["Search"]);
    assert_eq!(tools.tools()[0].declared_description(), "Look something up.");

    /// Say the time.
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(rename = "now")]
    struct Now;
    let tools = compile::<Now>();
    assert_eq!(tools.tools()[0].declared_description(), "Say the time.");
    assert_eq!(tools.decode("now", "{}").unwrap().value, Now);
}

#[test]
fn a_recursive_struct_refers_to_itself() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Outline {
        below: Vec<Outline>,
    }
    for tools in everywhere(Toolset::<Outline>::derive().unwrap()) {
        let outline = round_trip(&tools, "Outline", &json!({"below": [{"below": []}]}));
        assert_eq!(outline, Outline { below: vec![Outline { below: vec![] }] });
    }
}

#[test]
fn a_tool_carries_only_the_definitions_that_it_uses() {
    #[derive(Deserialize, JsonSchema)]
    #[expect(dead_code)]
    enum Two {
        Many { searches: Vec<Search> },
        Count { up_to: u8 },
    }
    let tools = compile::<Two>();
    let definitions = |at: usize| &tools.tools()[at].definition().input_schema()["$defs"];
    assert!(definitions(0)["Search"].is_object());
    assert!(definitions(1).is_null());
}

#[test]
fn what_cannot_be_a_tool_is_named_with_the_remedy() {
    fn check<T: DeserializeOwned + JsonSchema + 'static>(name: &str) {
        let error = Toolset::<T>::derive().unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
        assert!(error.to_string().ends_with("wrap this type in one"), "{error}");
    }
    #[derive(Deserialize, JsonSchema)]
    #[expect(dead_code)]
    struct Pair(u8, u8);

    check::<Pair>("Pair");
    check::<String>("String");
    check::<Vec<Search>>("\"Vec<Search>\"");
    check::<Option<Search>>("Option<");
    check::<HashMap<String, u8>>("HashMap<");
    check::<Value>("Value");
}

#[test]
fn a_variant_whose_schema_hides_its_name_is_an_error() {
    #[derive(Deserialize)]
    enum Opaque {
        Only,
    }
    impl JsonSchema for Opaque {
        fn schema_name() -> std::borrow::Cow<'static, str> {
            "Opaque".into()
        }
        fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
            schemars::json_schema!({"type": "string"})
        }
    }
    let error = Toolset::<Opaque>::derive().unwrap_err().to_string();
    assert!(error.contains("Opaque") && error.contains("derive `JsonSchema`"), "{error}");
}

#[test]
fn returning_for_no_such_tool_is_an_error() {
    let set = Toolset::<Search>::derive().unwrap().returning::<u8>("Seek");
    assert!(set.compile(Target::Mcp).unwrap_err().to_string().contains("Seek"));
}

#[test]
fn a_serde_failure_is_feedback_at_its_place() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(try_from = "u8")]
    struct Even;
    impl TryFrom<u8> for Even {
        type Error = &'static str;
        fn try_from(number: u8) -> Result<Self, Self::Error> {
            number.is_multiple_of(2).then_some(Self).ok_or("it must be even")
        }
    }
    #[derive(Debug, Deserialize, JsonSchema)]
    #[expect(dead_code)]
    enum Seating {
        Seat { tables: HashMap<String, Even> },
    }
    let tools = Toolset::<Seating>::derive().unwrap().compile(Target::OpenAiChatStrict).unwrap();
    let error = tools.decode("Seat", r#"{"tables": [{"key": "a", "value": 3}]}"#).unwrap_err();
    assert_eq!(error.to_string(), "Invalid arguments: tables[0].value: it must be even");
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Login {
    #[serde(default = "secret")]
    token: String,
    #[serde(default = "secrets")]
    spares: Vec<String>,
    #[serde(default = "tries")]
    tries: u8,
}

fn secret() -> String {
    "hunter2".to_owned()
}

fn secrets() -> Vec<String> {
    vec![secret()]
}

fn tries() -> u8 {
    17
}

#[test]
fn string_and_container_defaults_are_withheld() {
    let by_schema = Toolset::from_tools([Tool::new("who", "", json!({"type": "object"}))]);
    let set = Toolset::<Vec<Login>>::single("all", "").returning::<Login>("all").map(drop);
    let set = set.join(by_schema.returning::<Login>("who").map(drop)).answering::<Login>();
    // A target that cannot be asked for the answer still declares the tools.
    for tools in toolform::Target::ALL.iter().map(|target| set.compile_isolated(target.clone())) {
        let declared = json!([tools.declarations(), tools.response_format()]).to_string();
        assert!(!declared.contains("hunter2") && declared.contains("17"), "{declared}");
    }
    assert_eq!(compile::<Login>().decode("Login", "{}").unwrap().value.token, "hunter2");
}

#[test]
fn defaults_are_declared_on_request() {
    for tools in everywhere(Toolset::<Login>::derive().unwrap().declare_defaults()) {
        assert!(json!(tools.declarations()).to_string().contains("hunter2"), "{}", tools.target());
    }
}
