//! Checks that a type's schema and its `Deserialize` agree, on every target.

use std::fmt::Debug;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Compiled, CompiledTool, ErrorKind, Schema, Target, Toolset};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Holder<T> {
    field: T,
}

pub(crate) trait Shape:
    Debug + PartialEq + Serialize + DeserializeOwned + JsonSchema + 'static
{
}
impl<T: Debug + PartialEq + Serialize + DeserializeOwned + JsonSchema + 'static> Shape for T {}

/// A tool with one field, a `T`, on every target. Each check takes a JSON array of values for it.
pub(crate) struct Agreement<T>(Vec<Compiled<Holder<T>>>);

pub(crate) fn shape<T: Shape>() -> Agreement<T> {
    Agreement(everywhere(Toolset::single("hold", "Hold a value.")).collect())
}

/// Repair is off, since a valid value must not need it.
pub(crate) fn everywhere<T>(set: Toolset<T>) -> impl Iterator<Item = Compiled<T>> {
    let set = set.repair(false);
    Target::ALL.iter().map(move |target| set.compile(target.clone()).expect("usable tools"))
}

/// What comes of arguments that are written as the declaration asks.
#[track_caller]
pub(crate) fn round_trip<T>(tools: &Compiled<T>, name: &str, arguments: &Value) -> T {
    let case = format!("{} with {arguments}", tools.target());
    let tool = tools.tool(name).expect(&case);
    let wire = tool.encode(arguments).expect(&case);
    let declared = Schema::new(tool.declared_schema()).expect(&case);
    assert_eq!(declared.validate(&wire), Ok(()), "{case}");
    tools.decode(tool.declared_name(), &wire.to_string()).expect(&case).value
}

fn each(values: &Value) -> impl Iterator<Item = Value> {
    values.as_array().expect("an array of values").iter().map(|value| json!({"field": value}))
}

impl<T: Shape> Agreement<T> {
    fn on(&self, target: &Target) -> &Compiled<Holder<T>> {
        self.0.iter().find(|tools| tools.target() == target).expect("a built-in target")
    }

    pub(crate) fn tool(&self, target: &Target) -> &CompiledTool {
        &self.on(target).tools()[0]
    }

    /// serde takes each value, and every target carries it. The output schema takes it back.
    #[track_caller]
    pub(crate) fn takes(self, values: Value) -> Self {
        let returning = Toolset::<()>::single("give", "").returning::<T>("give");
        let returning = returning.compile(Target::Mcp).expect("a usable tool");
        for arguments in each(&values) {
            let expected = Holder::<T>::deserialize(&arguments).expect("serde takes it");
            for tools in &self.0 {
                assert_eq!(round_trip(tools, "hold", &arguments), expected, "{}", tools.target());
            }
            let output = toolform::Output::data(&expected.field);
            assert!(!output.is_error(), "{output:?}");
            assert_eq!(returning.tools()[0].check_output(&output), Ok(()), "{arguments}");
        }
        self
    }

    /// The same for integers past 2^53, which Gemini would round and so must refuse.
    #[track_caller]
    pub(crate) fn takes_wide(self, values: Value) -> Self {
        for arguments in each(&values) {
            let expected = Holder::<T>::deserialize(&arguments).expect("serde takes it");
            for tools in &self.0 {
                if matches!(tools.target().wire(), Wire::Gemini | Wire::GeminiInteractions) {
                    let refusal = tools.decode_value("hold", &arguments).map(drop);
                    assert_eq!(refusal.map_err(|error| error.kind()), Err(ErrorKind::NotEncodable));
                } else {
                    assert_eq!(round_trip(tools, "hold", &arguments), expected);
                }
            }
        }
        self
    }

    /// serde and the schema both refuse each value.
    #[track_caller]
    pub(crate) fn refuses(self, values: Value) -> Self {
        self.verdicts(&values, false, false)
    }

    /// The schema refuses each value, of which serde would silently drop or ignore something.
    #[track_caller]
    pub(crate) fn only_the_schema_refuses(self, values: Value) -> Self {
        self.verdicts(&values, true, false)
    }

    /// The schema cannot say what is wrong with each value, so serde's refusal is the feedback.
    #[track_caller]
    pub(crate) fn only_serde_refuses(self, values: Value) -> Self {
        self.verdicts(&values, false, true)
    }

    #[track_caller]
    fn verdicts(self, values: &Value, serde_takes: bool, schema_takes: bool) -> Self {
        for arguments in each(values) {
            let by_serde = Holder::<T>::deserialize(&arguments);
            assert_eq!(by_serde.is_ok(), serde_takes, "serde on {arguments}");
            for tools in &self.0 {
                let (tool, case) =
                    (&tools.tools()[0], format!("{} on {arguments}", tools.target()));
                assert_eq!(
                    tool.input_schema().validate(&arguments).is_ok(),
                    schema_takes,
                    "{case}"
                );
                if let Ok(wire) = tool.encode(&arguments) {
                    assert!(tools.decode_value("hold", &wire).is_err(), "{case}");
                }
            }
            let feedback = self.on(&Target::Mcp).decode_value("hold", &arguments).map(drop);
            assert!(
                feedback.is_err_and(|error| error.to_string().contains("field")),
                "{arguments}"
            );
        }
        self
    }

    /// Every target's declaration holds each of these texts.
    #[track_caller]
    pub(crate) fn says(self, texts: &[&str]) -> Self {
        for tools in &self.0 {
            let declaration = json!(tools.declarations()).to_string();
            for text in texts {
                assert!(
                    declaration.contains(text),
                    "{}: no {text} in {declaration}",
                    tools.target()
                );
            }
        }
        self
    }
}
