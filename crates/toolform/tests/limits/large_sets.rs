//! The limits on files and tools, and sets so large that their tools lie dormant.

use serde_json::{Value, json};
use toolform::{Compiled, Rule, Target, Tool, ToolsFile, Toolset, limits};

use crate::{holding, probe};

fn list(item: &str, times: usize) -> String {
    format!("[{}]", vec![item; times].join(","))
}

#[test]
fn a_file_past_a_limit_is_refused_with_its_number() {
    let tools = |number| ToolsFile::parse(&list(r#"{"name":"t"}"#, number));
    assert_eq!(tools(limits::FILE_TOOLS).unwrap().entries().len(), limits::FILE_TOOLS);
    let refusal = tools(limits::FILE_TOOLS + 1).unwrap_err().message;
    assert!(refusal.contains(&format!("limit of {} tools", limits::FILE_TOOLS)), "{refusal}");

    let values =
        format!(r#"{{"name":"t","inputSchema":{{"enum":{}}}}}"#, list("0", limits::FILE_VALUES));
    let refusal = ToolsFile::parse(&values).unwrap_err().message;
    assert!(
        refusal.contains(&format!("limit of {} JSON values", limits::FILE_VALUES)),
        "{refusal}"
    );
}

#[test]
fn a_tool_that_would_fill_the_memory_is_unusable() {
    let many = |times, each: Value| json!({"anyOf": vec![each; times]});
    for (schema, says) in [
        (json!({"enum": vec![0; limits::TOOL_VALUES]}), "JSON values"),
        (json!({"properties": {"k".repeat(1 << 20): many(20, json!({}))}}), "paths"),
        (many(20, json!({"pattern": "a".repeat(100_000)})), "reading it"),
    ] {
        let error = probe(schema).compile(Target::Mcp).unwrap_err().errors.remove(0);
        assert_eq!(error.note.rule, Rule::OverLimit);
        assert!(error.note.message.contains(says), "{error}");
    }
}

#[test]
fn patterns_too_large_to_compile_together_still_judge() {
    let pattern = |n: usize| (format!("p{n}"), json!({"pattern": format!("x{n}a{{9000}}|^b$")}));
    let properties: Value = (0..200).map(pattern).collect();
    let tools = probe(json!({"properties": properties})).compile(Target::Mcp).unwrap();
    assert!(tools.decode("probe", r#"{"p7": "b"}"#).is_ok());
    assert!(tools.decode("probe", r#"{"p7": "c"}"#).is_err());
}

fn samples() -> Vec<Tool> {
    let map = json!({"type": "object", "additionalProperties": {"type": "number", "maximum": 5.0}});
    let optional: Value = (0..30).map(|n| (format!("p{n}"), json!({"type": "int"}))).collect();
    vec![
        Tool::new("a.b", "Its name collides.", holding(map, [])),
        Tool::new("a_b", "Too wide to be strict.", json!({"properties": optional})),
        Tool::new("broken", "", json!({"$ref": "#/nowhere"})),
    ]
}

#[test]
fn a_dormant_tool_is_the_same_as_one_that_is_awake() {
    let set = |tools: Vec<Tool>| Toolset::from_tools(tools).only(["a*", "broken"]).unwrap();
    let crowd = (0..6_000).map(|n| Tool::new(format!("t{n}"), "", json!({})));
    let (few, many) = (set(samples()), set(samples().into_iter().chain(crowd).collect()));
    for target in Target::ALL {
        let [awake, dormant] = [&few, &many].map(|set| set.compile_isolated(target.clone()));
        let seen = |tools: &Compiled| {
            let each = tools.tools().iter().map(|tool| {
                let facts = (tool.position(), tool.is_strict(), tool.is_encoded());
                json!([tool.name(), tool.declared_name(), facts, tool.notes(), tool.declaration()])
            });
            let left_out = Vec::from_iter(tools.left_out());
            json!([tools.declarations(), left_out, Value::from_iter(each)]).to_string()
        };
        assert_eq!(seen(&dormant), seen(&awake), "{target}");

        let (tool, arguments) = (&dormant.tools()[0], json!({"v": {"k": 1}}));
        let wire = tool.encode(&arguments).unwrap();
        assert_eq!(dormant.decode_value(tool.declared_name(), &wire).unwrap().value, arguments);
    }
}

#[test]
fn streamed_declarations_are_the_declarations() {
    let plain = Toolset::from_tools(samples());
    for set in [plain.clone().cache_point(), plain, Toolset::new()] {
        for target in Target::ALL {
            let tools = set.compile_isolated(target.clone());
            assert_eq!(json!(tools.streamed_declarations()), json!(tools.declarations()));
            assert_eq!(json!(tools.borrowed_declarations()), json!(tools.declarations()));
        }
    }
}
