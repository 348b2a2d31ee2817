//! Where a sample is posted, and the body around it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::Probe;
use super::sample::Sample;
use crate::schema::{Keyword, RawSchema, raw_children_mut};
use crate::target::Capability;
use crate::wire::{Declaration, ToolChoice, Wire};

/// What is escaped in one segment of a path.
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'@');

/// The wire formats that can be probed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Api {
    Chat,
    Responses,
    Anthropic,
    Gemini,
}

/// What servers of one API differ in, apart from schemas. The control request finds one that works.
#[derive(Debug, Clone, Copy)]
pub(super) struct Style {
    /// Some models refuse to be made to call.
    choice: ToolChoice<'static>,
    /// The field for the most tokens in an answer.
    max_tokens: &'static str,
}

impl Api {
    pub(super) fn of(wire: Wire) -> Option<Self> {
        match wire {
            Wire::OpenAiChat => Some(Self::Chat),
            Wire::OpenAiResponses => Some(Self::Responses),
            Wire::Anthropic => Some(Self::Anthropic),
            Wire::Gemini => Some(Self::Gemini),
            _ => None,
        }
    }

    pub(super) fn path(self, base: &str, model: &str) -> String {
        let model = utf8_percent_encode(model.trim_start_matches("models/"), SEGMENT);
        let (version, endpoint) = match self {
            Self::Chat => ("/v1", "/chat/completions".to_owned()),
            Self::Responses => ("/v1", "/responses".to_owned()),
            Self::Anthropic => ("/v1", "/messages".to_owned()),
            Self::Gemini => ("/v1beta", format!("/models/{model}:generateContent")),
        };
        let base = base.trim_end_matches('/');
        // Anthropic's SDKs add the version to any base URL, and the others' to none that has a path.
        let lacks_version =
            base.is_empty() || (self == Self::Anthropic && !base.ends_with(version));
        match base.ends_with(&endpoint) {
            true => base.to_owned(),
            false => format!("{base}{}{endpoint}", if lacks_version { version } else { "" }),
        }
    }

    pub(super) fn key_header(self) -> &'static str {
        match self {
            Self::Chat | Self::Responses => "Authorization",
            Self::Anthropic => "x-api-key",
            Self::Gemini => "x-goog-api-key",
        }
    }

    pub(super) fn headers(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Anthropic => &[("anthropic-version", "2023-06-01")],
            _ => &[],
        }
    }
}

impl Probe {
    /// From best to worst.
    pub(super) fn styles(&self) -> Vec<Style> {
        let fields: &[&str] = match self.api {
            // The older name is first, since a server that does not know the newer may ignore it.
            Api::Chat => &["max_tokens", "max_completion_tokens"],
            Api::Responses => &["max_output_tokens"],
            Api::Anthropic => &["max_tokens"],
            Api::Gemini => &["maxOutputTokens"],
        };
        let styles = |choice| fields.iter().map(move |max_tokens| Style { choice, max_tokens });
        let can_require = self.target.dialect().require(Capability::ChoiceRequired).is_ok();
        let choices = can_require.then_some(ToolChoice::Required).into_iter();
        choices.chain([ToolChoice::Auto]).flat_map(styles).collect()
    }

    pub(super) fn body(&self, sample: &Sample, style: Style) -> Value {
        let (wire, model) = (self.target.wire(), &self.model);
        let others = sample.others.iter().enumerate();
        let tools: Vec<Value> = std::iter::once((sample.name.clone(), &sample.schema))
            .chain(others.map(|(at, schema)| (format!("other{at}"), schema)))
            .map(|(name, schema)| self.declaration(&name, &sample.description, schema))
            .collect();
        let Sample { name, arguments, .. } = sample;
        let messages = [wire.user_message(&format!(
            "This tests a validator, so copy the arguments even if they are not valid.\n\
            Call {name} with {arguments}"
        ))];
        let (choice, field, most) =
            (wire.tool_choice(style.choice), style.max_tokens, self.max_tokens);
        match self.api {
            Api::Chat | Api::Anthropic => json!({
                "model": model, "messages": messages, "tools": tools, "tool_choice": choice, field: most,
            }),
            Api::Responses => json!({
                "model": model, "input": messages, "tools": tools, "tool_choice": choice, field: most,
                "store": false,
            }),
            Api::Gemini => json!({
                "contents": messages, "tools": [{"functionDeclarations": tools}], "toolConfig": choice,
                "generationConfig": {field: most},
            }),
        }
    }

    fn declaration(&self, name: &str, description: &str, schema: &Value) -> Value {
        let dialect = self.target.dialect();
        let mut schema = schema.clone();
        if dialect.is_protobuf() {
            capitalize_types(&mut schema);
        }
        dialect.wire.declaration(Declaration {
            name,
            description,
            input: Some(schema),
            output: None,
            strict: dialect.is_strict(),
            openapi: dialect.is_protobuf(),
            further: Map::new(),
        })
    }
}

/// The OpenAPI spelling names a type as its protobuf enum does.
fn capitalize_types(schema: &mut Value) {
    if let Some(Value::String(name)) = schema.keyword_mut(Keyword::Type) {
        name.make_ascii_uppercase();
    }
    for child in raw_children_mut(schema) {
        capitalize_types(child.schema);
    }
}
