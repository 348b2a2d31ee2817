//! What each provider refuses, written apart from the dialect files so that a slip there shows.

use serde_json::{Map, Value, json};
use toolform::{CompiledTool, Target};

const STRUCTURE: [&str; 7] =
    ["type", "properties", "required", "items", "enum", "anyOf", "description"];
const OPENAI: [&str; 16] = [
    "additionalProperties",
    "const",
    "$ref",
    "$defs",
    "title",
    "pattern",
    "format",
    "minItems",
    "maxItems",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
];
const ANTHROPIC: [&str; 9] = [
    "additionalProperties",
    "const",
    "$ref",
    "$defs",
    "title",
    "pattern",
    "format",
    "minItems",
    "default",
];
const MOONSHOT: [&str; 11] = [
    "additionalProperties",
    "$ref",
    "$defs",
    "title",
    "default",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];
const NOT_XGRAMMAR: [&str; 5] =
    ["multipleOf", "uniqueItems", "contains", "minContains", "maxContains"];

/// Every subschema, with the number of objects around it.
fn walk<'a>(schema: &'a Value, depth: usize, found: &mut Vec<(&'a Value, usize)>) {
    found.push((schema, depth));
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("$defs", Value::Object(named)) => {
                named.values().for_each(|child| walk(child, 0, found))
            }
            ("properties" | "patternProperties", Value::Object(named)) => {
                named.values().for_each(|child| walk(child, depth + 1, found))
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(list)) => {
                list.iter().for_each(|child| walk(child, depth, found))
            }
            ("additionalProperties", Value::Bool(_)) => {}
            (
                "items" | "additionalProperties" | "not" | "if" | "then" | "else" | "propertyNames",
                _,
            ) => walk(value, depth, found),
            _ => {}
        }
    }
}

fn nodes(schema: &Value) -> Vec<(&Value, usize)> {
    let mut found = Vec::new();
    walk(schema, 0, &mut found);
    found
}

fn recurs(root: &Value, schema: &Value, entered: usize) -> bool {
    let mut body = schema.clone();
    body.as_object_mut().map(|own| own.shift_remove("$defs"));
    let mut targets =
        nodes(&body).into_iter().filter_map(|(node, _)| root.pointer(&node["$ref"].as_str()?[1..]));
    entered > root["$defs"].as_object().map_or(0, Map::len)
        || targets.any(|target| recurs(root, target, entered + 1))
}

pub(crate) fn violations(target: &Target, tool: &CompiledTool) -> Vec<&'static str> {
    let family = match target {
        Target::BedrockNova => "nova",
        Target::DeepSeek => "plain-deepseek",
        _ => target.name().split('-').next().unwrap_or_default(),
    };
    let is_openapi = *target == Target::GeminiOpenApi;
    let root = match tool.declaration().get("parameters") {
        Some(parameters) if is_openapi => parameters,
        None if is_openapi => return Vec::new(),
        _ => tool.declared_schema(),
    };
    let is_claude = matches!(family, "anthropic" | "bedrock");
    let (strict_openai, strict_claude) =
        (family == "openai" && tool.is_strict(), is_claude && tool.is_strict());
    let combines = ["anyOf", "oneOf", "allOf"].iter().any(|keyword| root.get(keyword).is_some());
    let mut rules = vec![
        (
            "the root is no object",
            !root["type"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("object")),
        ),
        ("a combinator at the root", combines && !matches!(family, "mcp" | "gemini")),
        (
            "`not` or no properties at the root",
            family == "openai" && (root.get("not").is_some() || root.get("properties").is_none()),
        ),
        (
            "a boolean parameter",
            family == "mcp"
                && root["properties"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .any(|(_, own)| own.is_boolean()),
        ),
        (
            "more at the root than Nova reads",
            family == "nova"
                && root
                    .as_object()
                    .into_iter()
                    .flat_map(Map::keys)
                    .any(|own| !STRUCTURE[..3].contains(&own.as_str())),
        ),
        ("recursion", (strict_claude || family == "xai") && recurs(root, root, 0)),
        ("a tool that is not strict", family == "deepseek" && !tool.is_strict()),
    ];
    let extra: Option<&[&str]> = match family {
        _ if strict_openai => Some(&OPENAI),
        _ if strict_claude => Some(&ANTHROPIC),
        "moonshot" => Some(&MOONSHOT),
        "deepseek" => Some(&["additionalProperties", "multipleOf"]),
        "ollama" => Some(&[]),
        _ => None,
    };
    for (node, depth) in nodes(root) {
        let has = |keyword: &str| node.get(keyword).is_some();
        let is = |name: &str| has("type") && node["type"].to_string().to_lowercase().contains(name);
        let keywords: Vec<&str> =
            node.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
        let names: Vec<&str> = node["properties"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys)
            .map(String::as_str)
            .collect();
        let required: Vec<&str> =
            node["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let members: Vec<&Value> =
            node["enum"].as_array().into_iter().flatten().chain(node.get("const")).collect();
        let pattern = node["pattern"].as_str().unwrap_or("^$");
        let all_of = |name: &str, extra: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
        };
        let is_typed = tool.is_strict() || is_openapi;
        rules.extend([
            (
                "a foreign keyword",
                extra.is_some_and(|extra| {
                    keywords.iter().any(|own| !STRUCTURE.contains(own) && !extra.contains(own))
                }),
            ),
            (
                "a dangling reference",
                node["$ref"].as_str().is_some_and(|to| root.pointer(&to[1..]).is_none()),
            ),
            (
                "a boolean schema",
                node.is_boolean()
                    && (tool.is_strict()
                        || is_openapi
                        || matches!(family, "xai" | "moonshot" | "ollama" | "llama")),
            ),
            (
                "what llama.cpp refuses, or has no grammar for",
                family == "llama"
                    && (has("pattern")
                        || node["$ref"] == "#"
                        || names.iter().any(|name| *name == "$ref" || name.contains(']'))
                        || node["maxLength"].as_u64() >= Some(2000)
                        || node["minimum"].as_f64().is_some_and(|it| it <= i64::MIN as f64)),
            ),
            (
                "what llama.cpp reads as something else",
                family == "llama" && (*node == json!({}) || has("allOf") || has("prefixItems")),
            ),
            ("a reference", family == "nova" && (has("$ref") || has("$defs"))),
            (
                "required without properties",
                family == "groq" && is("object") && has("required") && !has("properties"),
            ),
            (
                "a keyword that xgrammar lacks",
                family == "vllm" && keywords.iter().any(|own| NOT_XGRAMMAR.contains(own)),
            ),
            (
                "a pair that xgrammar lacks",
                family == "vllm"
                    && (((has("pattern") || has("format"))
                        && (has("minLength") || has("maxLength")))
                        || (has("properties")
                            && (has("propertyNames") || has("patternProperties")))),
            ),
            ("no type", is_typed && !has("type") && !has("anyOf") && !has("$ref")),
            (
                "an array without items",
                (is_typed || family == "openai") && is("array") && !has("items"),
            ),
            (
                "an open object",
                tool.is_strict()
                    && is("object")
                    && (node["additionalProperties"] != false || !has("properties")),
            ),
            (
                "an unlisted required name",
                is_typed && required.iter().any(|name| !names.contains(name)),
            ),
            ("an optional property", (strict_openai || family == "deepseek") && required != names),
            (
                "a container in an enum",
                is_typed && members.iter().any(|member| member.is_object() || member.is_array()),
            ),
            (
                "a quote in an enum",
                strict_openai
                    && members
                        .iter()
                        .filter_map(|member| member.as_str())
                        .any(|text| text.contains(['"', '\n'])),
            ),
            (
                "an enum beside a type list",
                (strict_claude || family == "moonshot") && node["type"].is_array() && has("enum"),
            ),
            (
                "null or a type list",
                family == "deepseek" && (is("null") || node["type"].is_array()),
            ),
            (
                "structure beside anyOf",
                (is_typed || family == "moonshot")
                    && has("anyOf")
                    && (has("type") || has("properties") || has("$ref")),
            ),
            ("anything beside anyOf", is_openapi && has("anyOf") && keywords.len() > 1),
            ("anything beside $ref", strict_openai && has("$ref") && keywords.len() > 1),
            ("too deep", strict_openai && is("object") && depth >= 10),
            (
                "lookaround",
                (tool.is_strict() || matches!(family, "xai" | "groq")) && pattern.contains("(?!"),
            ),
            (
                "a Unicode class",
                (tool.is_strict() || matches!(family, "openai" | "xai")) && pattern.contains("\\p"),
            ),
            ("minItems above 1", strict_claude && node["minItems"].as_u64() > Some(1)),
            ("a property name", is_claude && !names.iter().all(|name| all_of(name, "_.-"))),
            ("a property name", is_openapi && !names.iter().all(|name| all_of(name, "_"))),
            (
                "a property name",
                family == "moonshot"
                    && names.iter().any(|name| ["$ref", "required"].contains(name)),
            ),
            ("an empty object", is_openapi && is("object") && names.is_empty()),
            (
                "an enum that is not of words",
                is_openapi
                    && members.iter().any(|member| member.as_str().is_none_or(str::is_empty)),
            ),
        ]);
    }
    rules.into_iter().filter(|(_, is_broken)| *is_broken).map(|(rule, _)| rule).collect()
}

/// The declaration as JSON Schema, with the meaning that the provider gives it.
pub(crate) fn as_understood(target: &Target, tool: &CompiledTool) -> Value {
    fn close(schema: &mut Value) {
        // An enum's members stand as they are.
        if schema["type"].to_string().contains("object")
            && schema.get("enum").or(schema.get("const")).is_none()
            && schema.get("additionalProperties").is_none()
        {
            schema["additionalProperties"] = false.into();
        }
        for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
            match (keyword.as_str(), value) {
                ("properties" | "$defs", Value::Object(named)) => {
                    named.values_mut().for_each(close)
                }
                ("anyOf" | "prefixItems", Value::Array(list)) => list.iter_mut().for_each(close),
                ("items" | "additionalProperties", child) => close(child),
                _ => {}
            }
        }
    }
    let mut schema = match (target, tool.declaration().get("parameters")) {
        (Target::GeminiOpenApi, Some(parameters)) => {
            match serde_json::from_value::<toolform::gemini::Schema>(parameters.clone()) {
                Ok(parameters) => parameters.to_json_schema(),
                Err(error) => panic!("{error}: {parameters}"),
            }
        }
        (Target::GeminiOpenApi, None) => json!({"type": "object"}),
        _ => tool.declared_schema().clone(),
    };
    if matches!(target, Target::GeminiOpenApi | Target::Xai | Target::LlamaCpp) {
        close(&mut schema);
    }
    schema
}
