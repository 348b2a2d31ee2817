//! A complete agent loop over HTTP, on any of the five APIs.
//!
//! ```sh
//! export API_KEY=...
//! cargo run -p toolform-examples --example agent -- anthropic BASE_URL MODEL "Dim the hall."
//! ```
//!
//! | Target | Base URL |
//! |---|---|
//! | `openai-chat`, `openai-responses` | `https://api.openai.com/v1`, or a compatible server's |
//! | `anthropic` | `https://api.anthropic.com/v1` |
//! | `gemini` | `https://generativelanguage.googleapis.com/v1beta` |
//! | `bedrock` | `https://bedrock-runtime.REGION.amazonaws.com` |

use std::collections::BTreeMap;
use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolform::target::Wire;
use toolform::{Target, Toolset};

/// A model that never stops calling would never stop costing.
const MOST_TURNS: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// Read the brightness of the lamp in each room.
    ReadLamps,
    /// Set the brightness of some lamps.
    SetLamps {
        /// The new brightness from 0 to 255, by room.
        levels: BTreeMap<String, u8>,
    },
}

type Lamps = BTreeMap<String, u8>;

fn run(request: Request, lamps: &mut Lamps) -> Result<&Lamps, String> {
    if let Request::SetLamps { levels } = request {
        if let Some(room) = levels.keys().find(|room| !lamps.contains_key(*room)) {
            return Err(format!("There is no lamp in {room:?}."));
        }
        lamps.extend(levels);
    }
    Ok(lamps)
}

/// Lets the model call tools until it answers.
pub(crate) fn converse(api: &Api, prompt: &str) -> Result<String, Box<dyn Error>> {
    let mut lamps = Lamps::from([("hall".to_owned(), 255), ("kitchen".to_owned(), 0)]);
    let tools = Toolset::<Request>::derive()?.compile(api.target.clone())?;
    let mut messages = vec![tools.user_message(prompt)];

    for _ in 0..MOST_TURNS {
        let calls = tools.calls(&api.post(&messages, tools.declarations())?)?;
        if calls.is_final()? {
            return Ok(calls.text().to_owned());
        }
        let mut turn = calls.turn();
        turn.extend(calls.map(|call| match call.arguments() {
            Ok(request) => call.reply(run(request, &mut lamps)),
            Err(feedback) => call.reject(feedback),
        }));
        messages.extend(tools.render(&turn));
    }
    Err(format!("the model gave no answer in {MOST_TURNS} turns").into())
}

/// Where requests go. This is all that differs between providers.
pub(crate) struct Api {
    pub(crate) target: Target,
    pub(crate) base_url: String,
    pub(crate) model: String,
    pub(crate) key: String,
}

impl Api {
    fn post(&self, messages: &[Value], tools: &[Value]) -> Result<String, Box<dyn Error>> {
        let Self { target, base_url, model, key } = self;
        let bearer = vec![("authorization", format!("Bearer {key}"))];
        let (path, headers, body) = match target.wire() {
            Wire::OpenAiChat => (
                "chat/completions".to_owned(),
                bearer,
                json!({"model": model, "messages": messages, "tools": tools}),
            ),
            Wire::OpenAiResponses => (
                "responses".to_owned(),
                bearer,
                json!({"model": model, "input": messages, "tools": tools}),
            ),
            Wire::Anthropic => (
                "messages".to_owned(),
                vec![("x-api-key", key.clone()), ("anthropic-version", "2023-06-01".to_owned())],
                json!({"model": model, "max_tokens": 4096, "messages": messages, "tools": tools}),
            ),
            Wire::Gemini => (
                format!("models/{model}:generateContent"),
                vec![("x-goog-api-key", key.clone())],
                json!({"contents": messages, "tools": tools}),
            ),
            Wire::GeminiInteractions => (
                "interactions".to_owned(),
                vec![("x-goog-api-key", key.clone())],
                json!({"model": model, "input": messages, "tools": tools, "store": false}),
            ),
            Wire::Bedrock => (
                // The model may be named by an ARN, which holds a slash.
                format!("model/{}/converse", model.replace('/', "%2F")),
                bearer,
                json!({"messages": messages, "toolConfig": {"tools": tools}}),
            ),
            _ => return Err(format!("{target} is not a model's API").into()),
        };

        let mut request = ureq::post(format!("{}/{path}", base_url.trim_end_matches('/')))
            .config()
            // An error's body says what went wrong, and `calls` reports it.
            .http_status_as_error(false)
            // A redirect would carry the key to another host.
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(300)))
            .build()
            .content_type("application/json");
        for (name, value) in headers {
            request = request.header(name, value);
        }
        Ok(request.send(body.to_string())?.body_mut().read_to_string()?)
    }
}

fn answer() -> Result<String, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [target, base_url, model, prompt] = <[String; 4]>::try_from(arguments)
        .map_err(|_| "usage: API_KEY=... agent TARGET BASE_URL MODEL PROMPT")?;
    let key = std::env::var("API_KEY").map_err(|_| "set API_KEY to the provider's key")?;
    converse(&Api { target: target.parse()?, base_url, model, key }, &prompt)
}

fn main() -> ExitCode {
    match answer() {
        Ok(answer) => {
            println!("{answer}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
