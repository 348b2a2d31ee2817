//! Puts a tool into its API's envelope.

use serde_json::{Map, Value};

use super::{Envelope, Wire};

/// A tool, already in the target's dialect.
#[derive(Debug)]
pub(crate) struct Declaration<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: &'a str,
    /// `None` where the API wants a tool without parameters to have no schema.
    pub(crate) input: Option<Value>,
    pub(crate) output: Option<Value>,
    pub(crate) strict: bool,
    /// Whether the schemas are in Gemini's OpenAPI dialect.
    pub(crate) openapi: bool,
    /// The keys that only this API knows.
    pub(crate) further: Map<String, Value>,
}

fn wrapped(wrapper: Option<&str>, value: Value) -> Value {
    match wrapper {
        Some(key) => super::write::object([(key, value)]),
        None => value,
    }
}

impl Wire {
    /// Whether a tool has a place for the schema of its result.
    pub(crate) fn declares_results(self) -> bool {
        Envelope::of(self, false).output.is_some()
    }

    /// The input schema in a [declaration](Self::declaration) that is not in the OpenAPI dialect.
    pub(crate) fn declared_input(self, declaration: &Value) -> &Value {
        let Envelope { wrapper, input, schema_wrapper, .. } = Envelope::of(self, false);
        let steps = [wrapper, Some(input), schema_wrapper].into_iter().flatten();
        steps.fold(declaration, |outer, key| &outer[key])
    }

    pub(crate) fn declaration(self, tool: Declaration<'_>) -> Value {
        let envelope = Envelope::of(self, tool.openapi);
        let tag = envelope.tag.map(|tag| ("type".to_owned(), Value::from(tag)));
        let (outer_tag, own_tag) =
            if envelope.wrapper.is_some() { (tag, None) } else { (None, tag) };
        let mut fields = Map::with_capacity(5);
        fields.extend(own_tag);
        fields.insert("name".to_owned(), tool.name.into());
        if !tool.description.is_empty() {
            fields.insert("description".to_owned(), tool.description.into());
        }
        for (key, schema) in [(Some(envelope.input), tool.input), (envelope.output, tool.output)] {
            if let (Some(key), Some(schema)) = (key, schema) {
                fields.insert(key.to_owned(), wrapped(envelope.schema_wrapper, schema));
            }
        }
        // On Responses, a missing flag lets the server rewrite the schema to be strict.
        if (tool.strict || self == Self::OpenAiResponses)
            && !matches!(self, Self::Gemini | Self::GeminiInteractions | Self::Mcp)
        {
            fields.insert("strict".to_owned(), tool.strict.into());
        }
        fields.extend(tool.further);
        match envelope.wrapper {
            Some(key) => outer_tag.into_iter().chain([(key.to_owned(), fields.into())]).collect(),
            None => fields.into(),
        }
    }
}
