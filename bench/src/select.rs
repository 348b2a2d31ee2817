//! Selecting 20 tools from a catalogue of 3,000, against compiling those 20. Both get their declarations.

use serde_json::{Value, json};
use toolform::{Target, Tool, Toolset};

use crate::{Fallible, microseconds};

fn tool(number: usize) -> Tool {
    let schema = json!({
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "Words that must all appear.", "minLength": 1},
            "limit": {"type": "integer", "minimum": 1, "maximum": 50 + number},
            "order": {"enum": ["newest", "oldest"]},
            "labels": {"type": "object", "additionalProperties": {"type": "string"}},
        },
        "required": ["query"],
    });
    Tool::new(format!("search_{number}"), "Find records.", schema)
}

/// Prints a table in Markdown.
pub fn report() -> Fallible<()> {
    let chosen: Vec<Tool> = (0..20).map(|number| tool(number * 150)).collect();
    let names: Vec<&str> = chosen.iter().map(Tool::name).collect();
    println!("| Target | Compile 20 | Select 20 of 3,000 | Ratio |\n|---|--:|--:|--:|");
    for target in
        [Target::OpenAiChatStrict, Target::Anthropic, Target::AnthropicStrict, Target::Gemini]
    {
        let catalog = Toolset::from_tools((0..3000).map(tool)).catalog(target.clone())?;
        // A set keeps the schemas that it has read, so each run makes a new one.
        let compile = || Toolset::from_tools(chosen.clone()).compile(target.clone());
        let select = || catalog.select(&names);
        let declared: [Value; 2] = [compile()?, select()?].map(|tools| tools.declarations().into());
        if declared[0] != declared[1] {
            return Err(format!("the two declare other tools for {target}").into());
        }
        let compiling = microseconds(|| compile().map(|tools| tools.declarations().len()));
        let selecting = microseconds(|| select().map(|tools| tools.declarations().len()));
        println!(
            "| {target} | {compiling:.0} µs | {selecting:.0} µs | {:.2} |",
            selecting / compiling
        );
    }
    Ok(())
}
