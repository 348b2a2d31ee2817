//! Times toolform on the calls in a folder, and prints microseconds as JSON.

/// Prints what the generic function `measure` gives for each of the four calls.
macro_rules! report_each {
    ($measure:ident, $folder:ident) => {{
        let times = json!({
            "flat": $measure::<types::Flat>($folder, "flat")?,
            "nested": $measure::<types::Nested>($folder, "nested")?,
            "code": $measure::<types::Code>($folder, "code")?,
            "records": $measure::<types::Records>($folder, "records")?,
        });
        println!("{times}");
        Ok(())
    }};
}

pub mod responses;
pub mod types;

use std::hint::black_box;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use toolform::{Arena, Compiled, Target, Tool, Toolset};

use crate::{Fallible, microseconds};

fn compile(tool: &Tool, target: Target) -> Fallible<Compiled> {
    Ok(Toolset::from_tools([tool.clone()]).compile(target)?)
}

fn decoding(tools: &Compiled, call: &str) -> Fallible<f64> {
    let mut arena = Arena::new();
    if !tools.decode_in(&arena, "tool", call)?.repairs.is_empty() {
        return Err("the call needed repair".into());
    }
    Ok(microseconds(|| {
        arena.clear();
        black_box(tools.decode_in(&arena, "tool", black_box(call))).is_ok()
    }))
}

fn measure<T: DeserializeOwned>(folder: &Path, name: &str) -> Fallible<Value> {
    let read = |kind: &str| std::fs::read_to_string(folder.join(format!("{name}.{kind}.json")));
    let (tool, call) = (serde_json::from_str(&read("tool")?)?, read("call")?);
    let plain = compile(&tool, Target::OpenAiChat)?;
    if plain.decode("tool", &read("spoiled")?).is_ok() {
        return Err("the spoiled call passed".into());
    }
    let strict = compile(&serde_json::from_str(&read("sparse-tool")?)?, Target::OpenAiChatStrict)?;
    let encoded = strict.tool("tool")?.encode_text(&read("sparse-call")?)?.to_string();

    let mut arena = Arena::new();
    plain.decode_in(&arena, "tool", &call)?.value.parse::<T>()?;
    let typed = microseconds(|| {
        arena.clear();
        plain
            .decode_in(&arena, "tool", black_box(&call))
            .and_then(|decoded| decoded.value.parse::<T>())
    });
    Ok(json!({
        "view": decoding(&plain, &call)?,
        "strict": decoding(&strict, &encoded)?,
        "owned": microseconds(|| plain.decode("tool", black_box(&call))),
        "typed": typed,
        "floor": microseconds(|| serde_json::from_str::<T>(black_box(&call))),
        "compile": microseconds(|| compile(black_box(&tool), Target::OpenAiChatStrict)),
    }))
}

/// Prints microseconds as JSON, for the calls in `folder`.
pub fn report(folder: &Path) -> Fallible<()> {
    report_each!(measure, folder)
}
