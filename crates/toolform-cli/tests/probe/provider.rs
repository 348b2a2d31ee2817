//! Plays a provider: it refuses what `check --as-is` says that a target refuses.

use serde_json::{Value, json};
use toolform::check::{Check, Verdict};
use toolform::target::{Fact, Limit, Section, Support, Wire};
use toolform::{Schema, Target, ToolsFile, Toolset};

use crate::server::{Answer, Server};

pub(crate) struct Provider {
    target: Target,
    /// Where a schema has this text, the model writes what it is asked to, and not what is valid.
    disobeys: Option<&'static str>,
}

impl Provider {
    /// `change` is a line of a target file.
    pub(crate) fn new(base: &str, change: &str) -> Self {
        Self::of(&format!("extends = '{base}'\n{change}"))
    }

    pub(crate) fn of(target_file: &str) -> Self {
        // A provider has no doubts, and a doubt of a keyword would hide the rules on its place.
        let doubting = Target::from_toml(target_file).unwrap();
        let keywords = doubting.dialect().section(Section::Keywords).into_iter();
        let doubts = keywords.filter(|(_, fact)| fact.value == Support::Doubtful);
        let sure: String =
            doubts.map(|(key, _)| format!("\nkeywords.'{key}' = 'ignored'")).collect();
        Self { target: Target::from_toml(&format!("{target_file}{sure}")).unwrap(), disobeys: None }
    }

    pub(crate) fn disobeying(self, text: &'static str) -> Self {
        Self { disobeys: Some(text), ..self }
    }

    pub(crate) fn serve(self) -> Server {
        Server::start(move |body| self.answer(body))
    }

    pub(crate) fn answer(&self, body: &Value) -> Answer {
        let file = ToolsFile::parse(&body.to_string()).unwrap();
        let check = Check::new([self.target.clone()]).as_is(true);
        let report = check.parsed_file(&file, &Toolset::from_file(&file));
        let is_too_many = |(limit, fact): (Limit, &Fact<usize>)| {
            limit == Limit::Tools && file.entries().len() > fact.value
        };
        if report.tools.iter().any(|tool| tool.outcomes[0].verdict == Verdict::Refused)
            || self.target.dialect().limits().any(is_too_many)
        {
            return error(400, "Invalid tools");
        }
        let (name, asked) = asked(body);
        let schema = file.entries()[0].tool().unwrap().input_schema();
        let arguments = match self.disobeys {
            Some(text) if schema.to_string().contains(text) => asked,
            _ => Schema::new(schema).ok().and_then(|it| it.mock(1).ok()).unwrap_or(asked),
        };
        (200, call(self.target.wire(), &name, &arguments).to_string())
    }
}

/// The tool and the arguments that the prompt asks for.
fn asked(body: &Value) -> (String, Value) {
    let places = ["/messages/0/content", "/input/0/content", "/contents/0/parts/0/text"];
    let prompt = places.iter().find_map(|place| body.pointer(place)?.as_str()).unwrap();
    let (name, arguments) = prompt.split_once("Call ").unwrap().1.split_once(" with ").unwrap();
    (name.to_owned(), serde_json::from_str(arguments).unwrap())
}

pub(crate) fn error(status: u16, message: &str) -> Answer {
    (status, json!({"error": {"message": message}}).to_string())
}

pub(crate) fn call(wire: Wire, name: &str, arguments: &Value) -> Value {
    let text = arguments.to_string();
    match wire {
        Wire::OpenAiChat => json!({"choices": [{"finish_reason": "tool_calls", "message": {
            "role": "assistant",
            "tool_calls": [{"id": "c", "type": "function", "function": {"name": name, "arguments": text}}],
        }}]}),
        Wire::OpenAiResponses => json!({"object": "response", "status": "completed", "output": [
            {"type": "function_call", "call_id": "c", "name": name, "arguments": text},
        ]}),
        Wire::Anthropic => json!({"type": "message", "stop_reason": "tool_use", "content": [
            {"type": "tool_use", "id": "c", "name": name, "input": arguments},
        ]}),
        _ => json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [
            {"functionCall": {"name": name, "args": arguments}},
        ]}}]}),
    }
}
