//! Times the route that the guides teach: a response's bytes, its calls, and their arguments.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use toolform::{Calls, Compiled, Target, Tool, Toolset};

use super::types;
use crate::{Fallible, microseconds};

/// One call as an API sends it.
#[derive(Deserialize)]
struct Envelope {
    body: String,
    events: Vec<String>,
}

fn only_arguments<T>(mut calls: Calls<T>) -> Fallible<T> {
    Ok(calls.next().ok_or("there is no call")?.arguments()?)
}

fn from_body<T>(tools: &Compiled<T>, envelope: &Envelope) -> Fallible<T> {
    only_arguments(tools.calls_in(black_box(envelope.body.as_bytes()))?)
}

fn from_stream<T>(tools: &Compiled<T>, envelope: &Envelope) -> Fallible<T> {
    let mut stream = tools.stream();
    for event in &envelope.events {
        black_box(stream.push(black_box(event.as_bytes()))?);
    }
    only_arguments(stream.finish()?)
}

fn measure<T: DeserializeOwned + JsonSchema + 'static>(
    folder: &Path,
    name: &str,
) -> Fallible<Value> {
    let read = |kind: &str| std::fs::read_to_string(folder.join(format!("{name}.{kind}.json")));
    let (tool, call): (Tool, Value) =
        (serde_json::from_str(&read("tool")?)?, serde_json::from_str(&read("call")?)?);
    let mut times = Map::new();
    for (api, envelope) in serde_json::from_str::<BTreeMap<String, Envelope>>(&read("envelopes")?)?
    {
        let target: Target = api.parse()?;
        let typed = Toolset::<T>::single("tool", "").compile(target.clone())?;
        let owned = Toolset::from_tools([tool.clone()]).compile(target)?;
        if typed.decode("tool", &read("spoiled")?).is_ok() {
            return Err("the spoiled call passed".into());
        }
        if [from_body(&owned, &envelope)?, from_stream(&owned, &envelope)?]
            != [call.clone(), call.clone()]
        {
            return Err("the call came out changed".into());
        }
        from_body(&typed, &envelope)?;
        let routes = [
            ("typed body", microseconds(|| from_body(&typed, &envelope))),
            ("owned body", microseconds(|| from_body(&owned, &envelope))),
            ("typed stream", microseconds(|| from_stream(&typed, &envelope))),
            ("owned stream", microseconds(|| from_stream(&owned, &envelope))),
        ];
        times.extend(routes.map(|(route, taken)| (format!("{route} {api}"), taken.into())));
    }
    Ok(times.into())
}

/// Prints microseconds as JSON, for the responses in `folder`.
pub fn report(folder: &Path) -> Fallible<()> {
    report_each!(measure, folder)
}
