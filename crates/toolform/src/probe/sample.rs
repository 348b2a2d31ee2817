//! What one request declares and asks for, and the plain schemas that all are built from.

use serde_json::{Map, Value, json};

use super::subject::Named;
use crate::schema::{Keyword, RawSchema, Schema};
use crate::target::{Dialect, Feature};

/// The name of the tool, and of its parameter.
const TOOL: &str = "probe";
pub(super) const PARAMETER: &str = "v";

#[derive(Debug, Clone)]
pub(super) struct Sample {
    /// The tool that the model is asked to call.
    pub(super) name: String,
    pub(super) description: String,
    pub(super) schema: Value,
    /// The schemas of further tools.
    pub(super) others: Vec<Value>,
    /// What the model is asked to write.
    pub(super) arguments: Value,
    /// If the arguments break the rule under trial: the schema without that rule.
    pub(super) relaxed: Option<Value>,
}

impl Sample {
    pub(super) fn new(schema: Value, arguments: Value) -> Self {
        let (name, description) = (TOOL.to_owned(), "A test.".to_owned());
        Self { name, description, schema, others: Vec::new(), arguments, relaxed: None }
    }

    /// Adds a keyword to the root.
    pub(super) fn with(mut self, key: &str, value: &Value) -> Self {
        for root in [Some(&mut self.schema), self.relaxed.as_mut()].into_iter().flatten() {
            root[key] = value.clone();
        }
        self
    }

    /// Whether a model's arguments break the rule under trial, and no other.
    pub(super) fn is_broken_by(&self, arguments: &Value) -> bool {
        let fits = |schema| Schema::new(schema).ok().map(|it| it.validate(arguments).is_ok());
        self.relaxed.as_ref().and_then(fits) == Some(true) && fits(&self.schema) == Some(false)
    }
}

/// Builds schemas in the plainest form that a dialect takes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frame<'a>(pub(super) &'a Dialect);

impl Frame<'_> {
    /// An object whose properties are all required. It is closed only where it must be.
    pub(super) fn object(self, properties: Value) -> Value {
        let names = Vec::from_iter(properties.as_object().into_iter().flat_map(Map::keys));
        let mut object = json!({"type": "object", "properties": properties, "required": names});
        if self.0.takes(Keyword::AdditionalProperties) && !self.0.allows(Feature::OpenObject) {
            object.set(Keyword::AdditionalProperties, false);
        }
        object
    }

    /// An object of one integer, `a`.
    pub(super) fn record(self) -> Value {
        self.object(json!({"a": integer()}))
    }

    /// A tool of one parameter, and the value to ask for.
    pub(super) fn parameter(self, schema: Value, value: Value) -> Sample {
        Sample::new(self.object(json!({PARAMETER: schema})), json!({PARAMETER: value}))
    }

    /// The same where `schema` gets the keyword under trial, and `value` breaks just that.
    pub(super) fn violating(
        self,
        schema: Value,
        key: &str,
        operand: Value,
        value: Value,
    ) -> Sample {
        let relaxed = Some(self.object(json!({PARAMETER: schema})));
        Sample { relaxed, ..self.parameter(with(schema, key, operand), value) }
    }

    /// The request that every server should take.
    pub(super) fn control(self) -> Sample {
        self.parameter(string(), json!("a"))
    }

    pub(super) fn named(self, named: Named, name: &str) -> Sample {
        match named {
            Named::Tool => Sample { name: name.to_owned(), ..self.control() },
            Named::Property => {
                Sample::new(self.object(json!({name: string()})), json!({name: "a"}))
            }
        }
    }
}

pub(super) fn with(mut schema: Value, key: &str, value: Value) -> Value {
    schema[key] = value;
    schema
}

pub(super) fn without(mut schema: Value, keyword: Keyword) -> Value {
    schema.unset(keyword);
    schema
}

/// The object with none of its properties required.
pub(super) fn optional(object: Value) -> Value {
    with(object, "required", json!([]))
}

pub(super) fn string() -> Value {
    json!({"type": "string"})
}

pub(super) fn integer() -> Value {
    json!({"type": "integer"})
}

pub(super) fn list(items: Value) -> Value {
    with(json!({"type": "array"}), "items", items)
}

/// The schema of one string.
pub(super) fn word(word: &str) -> Value {
    json!({"type": "string", "enum": [word]})
}
