//! Where each API's form of a tool has its parts, and the way from there to MCP's.

use toolform::json_file::{Exact, pointer_steps};
use toolform::target::{Target, Wire};
use toolform::{Envelope, Location, Part, ToolsFile};

use crate::rows::Dialect;

/// The keys under which Gemini lists tools.
pub(super) const GEMINI_LISTS: [&str; 2] = ["functionDeclarations", "function_declarations"];

/// The last step to a schema that the AI SDK has wrapped.
pub(super) const AI_SDK_WRAPPER: &str = "/jsonSchema";

/// The form of one tool. Its pointers lead from the tool's own entry in the file. The default is
/// that of a bare schema.
#[derive(Debug, Clone, Default)]
pub(super) struct ToolForm {
    /// `None` for a bare schema.
    pub(super) wire: Option<Wire>,
    /// The object that holds the name.
    pub(super) base: String,
    pub(super) input: String,
    /// `None` where the API has no place for an output schema.
    pub(super) output: Option<String>,
    /// Whether its input schema names types in upper case, as Gemini does.
    pub(super) is_upper_case: bool,
    /// Whether it may as well be Responses', if it is Interactions'.
    is_shared: bool,
}

/// The API of a file's tools that have `"type": "function"` beside their name. Two write them so.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FlatApi {
    Responses,
    Interactions,
    /// Nothing in the file tells, so it gets only what both have a place for.
    Either,
}

impl FlatApi {
    pub(super) fn of(file: &ToolsFile, root: &Exact, entries: &[&Exact]) -> Self {
        let has_any =
            |object: &Exact, keys: &[&str]| keys.iter().any(|key| object.get(key).is_some());
        let has_built_in = |wire| file.built_in().iter().any(|tool| tool.wire == Some(wire));
        let model = root.get("model").and_then(Exact::as_str);
        if entries.iter().any(|entry| has_any(entry, &["strict", "output_schema"])) {
            Self::Responses
        } else if has_built_in(Wire::GeminiInteractions)
            || has_any(
                root,
                &["generation_config", "system_instruction", "previous_interaction_id"],
            )
            || model.is_some_and(|name| name.trim_start_matches("models/").starts_with("gemini"))
        {
            Self::Interactions
        } else if has_built_in(Wire::OpenAiResponses) || model.is_some() {
            Self::Responses
        } else {
            Self::Either
        }
    }
}

impl ToolForm {
    pub(super) fn mcp() -> Self {
        Self::of_wire(Wire::Mcp, "", None, None)
    }

    /// The form that a tool's `entry` shows by itself. `None` if it does not tell, as with
    /// `{"name": "ping"}`.
    pub(super) fn detect(entry: &Exact, location: &Location, flat_api: FlatApi) -> Option<Self> {
        if location.name.is_none() {
            return Some(Self::default());
        }
        let (pointer, start) = (&location.entry, location.entry.len());
        let base = &location.fields()[start..];
        let [input, output] =
            [&location.input, &location.output].map(|place| Some(&place.as_ref()?[start..]));
        let input_type = input.and_then(|input| entry.at(input)?.get("type")?.as_str());
        let is_upper_case = input_type.is_some_and(|name| !name.contains(char::is_lowercase));
        let [input_key, output_key] =
            [input, output].map(|place| place.unwrap_or_default().trim_end_matches(AI_SDK_WRAPPER));
        let wire = match (base, input_key, output_key) {
            ("/function", ..) => Wire::OpenAiChat,
            ("/toolSpec", ..) | (_, "/inputSchema/json", _) => Wire::Bedrock,
            (_, "/inputSchema", _) | (_, "", "/outputSchema") => Wire::Mcp,
            (_, "/input_schema", _) => Wire::Anthropic,
            (_, "", "/output_schema") => Wire::OpenAiResponses,
            _ if entry.get("type").is_some() => match flat_api {
                FlatApi::Responses => Wire::OpenAiResponses,
                FlatApi::Interactions | FlatApi::Either => Wire::GeminiInteractions,
            },
            (_, "", "") => return None,
            (_, "/parameters", "/response") => Wire::Gemini,
            (_, "/parameters", _) if !is_upper_case && !is_in_gemini_list(pointer) => {
                Wire::OpenAiChat
            }
            _ => Wire::Gemini,
        };
        let is_shared = wire == Wire::GeminiInteractions && flat_api == FlatApi::Either;
        Some(Self { is_upper_case, is_shared, ..Self::of_wire(wire, base, input, output) })
    }

    /// The form that the keys on the way to a list of tools suggest.
    pub(super) fn of_holders(pointer: &str) -> Self {
        if is_in_gemini_list(pointer) {
            Self::of_wire(Wire::Gemini, "", None, None)
        } else if pointer.split('/').any(|step| step == "toolConfig") {
            Self::of_wire(Wire::Bedrock, "/toolSpec", None, None)
        } else {
            Self::mcp()
        }
    }

    fn of_wire(wire: Wire, base: &str, input: Option<&str>, output: Option<&str>) -> Self {
        let is_openapi = input.map_or(output == Some("/response"), |input| input == "/parameters");
        let envelope = Envelope::of(wire, is_openapi);
        let wrapper = envelope.schema_wrapper.map(|key| format!("/{key}")).unwrap_or_default();
        let place = |key| format!("{base}/{key}{wrapper}");
        Self {
            wire: Some(wire),
            base: base.to_owned(),
            input: input.map_or_else(|| place(envelope.input), str::to_owned),
            output: output.map(str::to_owned).or(envelope.output.map(place)),
            is_upper_case: false,
            is_shared: false,
        }
    }

    /// The same for an entry that has its name at the top, in no wrapper.
    pub(super) fn unwrapped(&self) -> Self {
        let inner = |place: &String| place.strip_prefix(&self.base).unwrap_or(place).to_owned();
        let (input, output) = (inner(&self.input), self.output.as_ref().map(inner));
        Self { base: String::new(), input, output, ..*self }
    }

    /// Whether its schemas are in Gemini's subset of OpenAPI.
    pub(super) fn is_openapi(&self) -> bool {
        self.wire == Some(Wire::Gemini) && self.input == "/parameters"
    }

    /// How its rows are spelt.
    pub(super) fn dialect(&self) -> Dialect {
        let is_openapi = self.is_openapi();
        Dialect { is_openapi, is_upper_case: is_openapi && self.is_upper_case }
    }

    /// The pointer to the schema of that part, if it has a place for one.
    pub(super) fn place(&self, part: Part) -> Option<&str> {
        match part {
            Part::Tool => None,
            Part::Input => Some(&self.input),
            Part::Output => self.output.as_deref(),
        }
    }

    pub(super) fn is_mcp(&self) -> bool {
        self.wire == Some(Wire::Mcp)
    }

    /// An entry in this form with no parts yet.
    pub(super) fn blank(&self) -> Exact {
        let is_typed = self.base == "/function"
            || matches!(self.wire, Some(Wire::OpenAiResponses | Wire::GeminiInteractions));
        let kind = is_typed.then(|| ("type", "function".into()));
        let wrapper = self.base.strip_prefix('/').map(|key| (key, Exact::object([])));
        Exact::object(kind.into_iter().chain(wrapper))
    }

    /// The targets whose rules may hold for `entry` when it is sent as it stands.
    pub(super) fn targets(&self, entry: &Exact) -> Vec<Target> {
        let other = self.is_shared.then_some(Target::OpenAiResponses);
        other.into_iter().chain(self.target(entry)).collect()
    }

    fn target(&self, entry: &Exact) -> Option<Target> {
        let is_strict = entry.at(&format!("{}/strict", self.base)) == Some(&Exact::Bool(true));
        Some(match (self.wire?, is_strict) {
            (Wire::OpenAiChat, false) => Target::OpenAiChat,
            (Wire::OpenAiChat, true) => Target::OpenAiChatStrict,
            (Wire::OpenAiResponses, false) => Target::OpenAiResponses,
            (Wire::OpenAiResponses, true) => Target::OpenAiResponsesStrict,
            (Wire::Anthropic, false) => Target::Anthropic,
            (Wire::Anthropic, true) => Target::AnthropicStrict,
            (Wire::Gemini, _) if self.is_openapi() => Target::GeminiOpenApi,
            (Wire::Gemini, _) => Target::Gemini,
            (Wire::GeminiInteractions, _) => Target::GeminiInteractions,
            (Wire::Bedrock, false) => Target::Bedrock,
            (Wire::Bedrock, true) => Target::BedrockStrict,
            _ => return None,
        })
    }

    /// How a message speaks of it.
    pub(super) fn label(&self) -> &'static str {
        match self.wire {
            None => "a bare schema",
            Some(Wire::OpenAiChat) => "OpenAI's form for Chat Completions",
            Some(Wire::OpenAiResponses) => "OpenAI's form for Responses",
            Some(Wire::Anthropic) => "Anthropic's form",
            Some(Wire::Gemini) => "Gemini's form",
            Some(Wire::GeminiInteractions) if self.is_shared => {
                "the form that OpenAI's Responses and Gemini's Interactions share"
            }
            Some(Wire::GeminiInteractions) => "Gemini's form for Interactions",
            Some(Wire::Bedrock) => "Bedrock's form",
            Some(Wire::Mcp) => "MCP's form",
            Some(_) => "this API's form",
        }
    }

    /// The same tool in MCP's form, with every key that is not part of the envelope.
    pub(super) fn to_mcp(&self, entry: &Exact, name: &str) -> Exact {
        match self.wire {
            None => return Exact::object([("name", name.into()), ("inputSchema", entry.clone())]),
            Some(Wire::Mcp) => return entry.clone(),
            Some(_) => {}
        }
        let inner = entry.at(&self.base).map_or(&[][..], Exact::members);
        let outer = entry.members().iter().filter(|(key, _)| {
            self.base.strip_prefix('/').is_some_and(|wrapper| wrapper != key)
                && inner.iter().all(|(other, _)| other != key)
        });
        let leads_to = |key: &str, place: &str| {
            pointer_steps(&place[self.base.len()..]).next().is_some_and(|step| step == key)
        };
        let members = inner.iter().chain(outer).filter_map(|(key, value)| match &self.output {
            _ if key == "type" || *value == Exact::Null => None,
            _ if leads_to(key, &self.input) => {
                Some(("inputSchema", entry.at(&self.input).unwrap_or(value).clone()))
            }
            Some(output) if leads_to(key, output) => {
                Some(("outputSchema", entry.at(output).unwrap_or(value).clone()))
            }
            _ => Some((key.as_str(), value.clone())),
        });
        let mut tool = Exact::object(members);
        if tool.get("inputSchema").is_none() {
            tool.set("/inputSchema", no_parameters());
        }
        tool
    }
}

fn is_in_gemini_list(pointer: &str) -> bool {
    pointer.split('/').any(|step| GEMINI_LISTS.contains(&step))
}

/// The input schema of a tool that was written without one.
fn no_parameters() -> Exact {
    Exact::object([("type", "object".into()), ("properties", Exact::object([]))])
}
