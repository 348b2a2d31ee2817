//! What docs/targets.md says of the targets, and the files that it offers.

use std::fs;

use serde_json::{Map, json};
use toolform::target::Capability;
use toolform::{Target, Tool, ToolChoice, Toolset};

fn read(path: &str) -> String {
    fs::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_page_says_of_each_target_whether_it_was_seen_live() {
    let page = read("docs/targets.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| Target | API | Seen live |"));
    let rows: Vec<Vec<&str>> =
        table.take_while(|line| !line.is_empty()).map(|line| line.split(" | ").collect()).collect();
    for target in Target::ALL {
        let row = rows.iter().find(|cells| cells[0].contains(&format!("`{target}`")));
        let said = row.map(|cells| cells[2].starts_with("Yes"));
        assert_eq!(said, Some(target.dialect().was_seen_live()), "{target}");
    }
}

#[test]
fn the_page_has_each_capability_and_its_files_load() {
    let page = read("docs/targets.md");
    for capability in Capability::ALL {
        assert!(page.contains(&format!("`{}`", capability.key())), "{capability:?}");
    }
    let files = page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let loaded = Vec::from_iter(files.map(|file| Target::from_toml(file).unwrap()));
    assert!(loaded.len() > 1);
}

#[test]
fn the_file_for_claude_without_budgets_keeps_256_tools_strict() {
    let nullable = json!({"type": ["string", "null"]});
    let properties = Map::from_iter(["a", "b", "c"].map(|name| (name.into(), nullable.clone())));
    let schema = json!({"type": "object", "properties": properties});
    let set = Toolset::from_tools((0..257).map(|n| Tool::new(format!("t{n}"), "", schema.clone())));
    let outcome = |target| {
        let tools = set.compile(target).unwrap();
        let strict = tools.tools().iter().filter(|tool| tool.is_strict()).count();
        (strict, tools.tool_choice(ToolChoice::Required).is_ok())
    };
    assert_eq!(outcome(Target::AnthropicStrict), (5, true));
    let file = read("examples/claude-5-6.toml");
    assert_eq!(outcome(Target::from_toml(&file).unwrap()), (256, false));
}
