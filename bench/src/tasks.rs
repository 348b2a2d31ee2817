//! Times the rest of an agent's work.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use toolform::check::Check;
use toolform::diff::Diff;
use toolform::{Compiled, Target, Tool, Toolset, Turn};

use crate::{Fallible, microseconds};

/// What `tasks.py` writes.
#[derive(Deserialize)]
struct Inputs {
    tool: Tool,
    rows: Value,
    spoiled: String,
    turns: usize,
    body: String,
    reply: Value,
    streams: BTreeMap<String, Vec<String>>,
    old: Tool,
    new: Tool,
}

fn set(tool: &Tool) -> Toolset {
    Toolset::from_tools([tool.clone()])
}

fn answered_turn(tools: &Compiled, inputs: &Inputs) -> Fallible<Turn> {
    let calls = tools.calls_in(inputs.body.as_bytes())?;
    let mut turn = calls.turn();
    turn.extend(calls.map(|call| call.reply(&inputs.reply)));
    Ok(turn)
}

fn follow(tools: &Compiled, events: &[String]) -> Fallible<()> {
    let mut stream = tools.stream();
    for event in events {
        stream.push(event.as_bytes())?;
        black_box(stream.partial(0));
    }
    stream.partial(0).map(drop).ok_or("nothing was shown".into())
}

fn measure(folder: &Path, size: &str) -> Fallible<Value> {
    let inputs: Inputs =
        serde_json::from_slice(&std::fs::read(folder.join(format!("{size}.tasks.json")))?)?;
    let tools = set(&inputs.tool).compile(Target::Anthropic)?;
    let other = set(&inputs.tool).compile(Target::OpenAiChatStrict)?;
    let call = tools.calls_in(inputs.body.as_bytes())?.next().ok_or("there is no call")?;
    let turns = (0..inputs.turns).map(|_| answered_turn(&tools, &inputs));
    let turns = turns.collect::<Fallible<Vec<_>>>()?;
    let render = |tools: &Compiled| Vec::from_iter(turns.iter().flat_map(|it| tools.render(it)));
    let feedback = || tools.decode("tool", &inputs.spoiled).err().map(|error| error.to_string());
    let diff = || Diff::new().tools(&set(&inputs.old), &set(&inputs.new));
    if call.reply(&inputs.rows).output().is_error()
        || feedback().is_none()
        || diff().changes.len() != 1
    {
        return Err("a verdict is wrong".into());
    }
    let mut times = json!({
        "result": microseconds(|| tools.messages([call.reply(&inputs.rows)])),
        "history": microseconds(|| render(&tools)),
        "moved history": microseconds(|| render(&other)),
        "feedback": microseconds(feedback),
        "diff": microseconds(diff),
        "check": microseconds(|| Check::new(Target::MAIN.to_vec()).tools(&set(&inputs.old))),
    });
    for (kind, events) in &inputs.streams {
        follow(&tools, events)?;
        times[format!("partial {kind}")] = microseconds(|| follow(&tools, events)).into();
    }
    Ok(times)
}

/// Prints microseconds as JSON, for the inputs in `folder`.
pub fn report(folder: &Path) -> Fallible<()> {
    let [small, large] = ["small", "large"].map(|size| measure(folder, size));
    println!("{}", json!({"small": small?, "large": large?}));
    Ok(())
}
