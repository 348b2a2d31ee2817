//! How a cost grows when an input grows tenfold.

use serde_json::{Map, Value, json};
use toolform::{Compiled, Target, Tool, Toolset};

use crate::Fallible;

/// Work on an input that is already built. It returns whether it succeeded.
type Work = Box<dyn Fn() -> bool>;

fn tool(name: &str, properties: Value) -> Tool {
    Tool::new(name, "A tool.", json!({"type": "object", "properties": properties}))
}

fn compiling(tools: Vec<Tool>) -> Fallible<Work> {
    let toolset = Toolset::from_tools(tools);
    Ok(Box::new(move || toolset.compile(Target::OpenAiChatStrict).is_ok()))
}

fn compiled(property: Value) -> Fallible<Compiled> {
    Ok(Toolset::from_tools([tool("t", json!({"v": property}))])
        .compile(Target::OpenAiChatStrict)?)
}

fn decoding(property: Value, value: Value) -> Fallible<Work> {
    let tools = compiled(property)?;
    let call = tools.tool("t")?.encode(&json!({"v": value}))?.to_string();
    Ok(Box::new(move || tools.decode_in(&toolform::Arena::new(), "t", &call).is_ok()))
}

fn tools(size: usize) -> Fallible<Work> {
    compiling(
        (0..size).map(|n| tool(&format!("t.{n}"), json!({"a": {"type": "string"}}))).collect(),
    )
}

fn properties(size: usize) -> Fallible<Work> {
    compiling(vec![tool(
        "t",
        (0..size).map(|n| (format!("p{n}"), json!({"type": "string"}))).collect(),
    )])
}

fn branches(size: usize) -> Fallible<Work> {
    let branch = |n: usize| {
        let properties = json!({"kind": {"const": n}, "note": {"type": "string"}});
        json!({"type": "object", "properties": properties, "required": ["kind"]})
    };
    let union = json!({"anyOf": Vec::from_iter((0..size).map(branch))});
    compiling(vec![tool("t", json!({"v": union}))])
}

/// The first bad call, for which the validators of single subschemas are compiled.
fn first_feedback(size: usize) -> Fallible<Work> {
    let list = json!({"type": "array", "items": {"type": "string"}});
    let optional = json!({"anyOf": [{"$ref": "#"}, {"type": "null"}]});
    let kinds = [list, optional];
    let wide = tool("t", (0..size).map(|n| (format!("p{n}"), kinds[n % 2].clone())).collect());
    Ok(Box::new(move || {
        let tools = Toolset::from_tools([wide.clone()]).compile(Target::OpenAiChat);
        tools.is_ok_and(|tools| tools.decode("t", r#"{"p0":[{}],"p1":1}"#).is_err())
    }))
}

fn keys(size: usize) -> Fallible<Work> {
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    decoding(map, (0..size).map(|n| (format!("key{:07}", n * 7919 % size), 1)).collect())
}

fn items(size: usize) -> Fallible<Work> {
    let properties = json!({"a": {"type": "integer"}, "b": {"type": "string"}});
    let list = json!({"type": "array", "items": {"type": "object", "properties": properties}});
    decoding(list, vec![json!({"a": 1}); size].into())
}

fn fragments(size: usize) -> Fallible<Work> {
    let tools = compiled(json!({"type": "string"}))?;
    let event = |text: &str, finish: Option<&str>| {
        let call = json!({"index": 0, "id": "c", "function": {"name": "t", "arguments": text}});
        format!(
            "data: {}\n\n",
            json!({"choices": [{"index": 0, "delta": {"tool_calls": [call]}, "finish_reason": finish}]})
        )
    };
    let (first, middle, last) =
        (event("{\"v\":\"", None), event("some words ", None), event("\"}", Some("tool_calls")));
    Ok(Box::new(move || {
        let mut stream = tools.stream();
        let mut events =
            std::iter::once(&first).chain(std::iter::repeat_n(&middle, size)).chain([&last]);
        events.all(|event| stream.push(event.as_bytes()).is_ok())
            && stream
                .finish()
                .is_ok_and(|mut calls| calls.next().is_some_and(|call| call.json().is_ok()))
    }))
}

/// Prints as JSON, for each kind of input, its size and how `cost` grows in two tenfold steps.
pub fn report(cost: fn(&dyn Fn() -> bool) -> f64) -> Fallible<()> {
    let inputs = [
        ("tools", 300, tools as fn(usize) -> Fallible<Work>),
        ("properties", 40, properties),
        ("branches", 20, branches),
        ("properties, to the first feedback", 300, first_feedback),
        ("keys", 3_000, keys),
        ("list items", 3_000, items),
        ("stream fragments", 2_000, fragments),
    ];
    let mut factors = Map::new();
    for (name, size, build) in inputs {
        let mut costs = Vec::new();
        for size in [size, 10 * size, 100 * size] {
            let work = build(size)?;
            if !work() {
                return Err(format!("the work on {size} {name} failed").into());
            }
            costs.push(cost(&work));
        }
        let steps =
            json!({"from": size, "first": costs[1] / costs[0], "second": costs[2] / costs[1]});
        factors.insert(name.to_owned(), steps);
    }
    println!("{}", Value::from(factors));
    Ok(())
}
