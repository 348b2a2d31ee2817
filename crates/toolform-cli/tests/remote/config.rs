//! `check --config`

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::Mock;
use crate::{Ran, Running, run, toolform};

/// A server that has a tool for each of its arguments, and for each word of `$TOOLS`.
const SERVER: &str = r#"
answer() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$1" "$2"; }
for name in "$@" $TOOLS; do
  tools="$tools${tools:+,}{\"name\":\"$name\",\"description\":\"Does.\",\"inputSchema\":$schema}"
done
read -r _; answer 1 '"result":{"capabilities":{}}'; read -r _; read -r _
if [ "$tools" ]; then answer 2 "\"result\":{\"tools\":[$tools]}"
else answer 2 '"error":{"code":-32601,"message":"No"}'; fi
"#;

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        let schema = json!({"type": "object", "properties": {}, "additionalProperties": false});
        project.write("server.sh", format!("schema='{schema}'{SERVER}"));
        project
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// The check of a configuration, from outside the project.
    fn check(&self, name: &str, text: impl ToString) -> Command {
        self.write(name, text.to_string());
        let mut command = toolform(&["check", "--format", "json", "-t", "anthropic-strict"]);
        command.arg("--config").arg(self.0.path().join(name));
        command
    }
}

fn server(tools: &[&str]) -> Value {
    json!({"command": "sh", "args": Vec::from_iter(["server.sh"].iter().chain(tools))})
}

fn report(ran: &Ran) -> Value {
    serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"))
}

/// Each server that was checked, with its tools.
fn tools(ran: &Ran) -> Vec<String> {
    let line = |file: &Value| {
        let names = file["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]);
        let words = [&file["file"]].into_iter().chain(names).map(|word| word.as_str().unwrap());
        Vec::from_iter(words).join(" ")
    };
    report(ran)["files"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn servers_share_a_requests_names_and_limits() {
    let many = |prefix| {
        let names = Vec::from_iter((0..11).map(|n| format!("{prefix}{n}")));
        server(&Vec::from_iter(names.iter().map(String::as_str)))
    };
    let project = Project::new();
    let config = json!({"mcpServers": {"a": many("a"), "b": many("b"), "c": server(&["c", "a3"])}});
    let ran = run(project.check("mcp.json", config).arg("--as-is"));
    let report = report(&ran);
    let finding = |file: usize, tool: usize| &report["files"][file]["tools"][tool]["findings"][0];
    assert_eq!((ran.code, &report["summary"]["errors"]), (1, &json!(1)), "{ran:?}");
    assert_eq!(
        (&finding(1, 9)["rule"], &finding(1, 9)["place"]["line"]),
        (&json!("over-budget"), &json!(11))
    );
    assert_eq!(finding(2, 1)["message"], "<server a> has a tool of the same name");
}

#[test]
fn a_server_that_fails_is_named_and_the_others_are_checked() {
    let project = Project::new();
    let secret = json!({"KEY": "hunter2"});
    let telltale = r#"for id in 1 2; do read -r _
        echo '{"jsonrpc":"2.0","id":'$id',"error":{"code":1,"message":"bad '$KEY'"}}'; done"#;
    let broken = [
        (json!({"command": "./absent", "args": ["hunter2"], "env": secret}), "cannot start"),
        (json!({"command": "sh", "args": ["-c", "exit 3"], "env": secret}), "exit status: 3"),
        (json!({"command": "sh", "args": ["-c", telltale], "env": secret}), "tools: bad ***"),
        (json!({"command": "npx --key hunter2"}), "put the arguments in `args`"),
        (json!({"command": "sh", "args": "hunter2"}), "`args` must be a list"),
        (json!({"command": "sh", "env": ["KEY=hunter2"]}), "`env` must be an object"),
        (json!({"command": "sh", "cwd": "hunter2"}), "`cwd` is not a folder"),
        (json!({"command": "sh", "envFile": "absent"}), "`envFile`"),
        (json!({"command": "sh", "env": {"A": "hunter2${UNSET}"}}), "`UNSET` is not set"),
        (json!({"command": "sh", "args": ["${input:api-key}"]}), "TOOLFORM_INPUT_API_KEY"),
        (json!({"command": "${command:hunter2}"}), "`${command:...}` is not supported"),
        (json!({"command": "sh", "sandboxEnabled": true}), "without its sandbox"),
        (json!({"command": "sh", "url": "hunter2"}), "both"),
        (json!({"type": "sse", "url": "hunter2"}), "HTTP+SSE"),
        (json!({"type": "ws", "url": "hunter2"}), "`type` is not supported"),
        (json!({"url": "hunter2", "headersHelper": "hunter2"}), "`headersHelper`"),
        (json!({"url": "hunter2"}), "URL is not valid"),
        (json!({}), "neither"),
        (json!("hunter2"), "not an object"),
    ];
    let numbered = broken.iter().enumerate().map(|(n, (entry, _))| (n.to_string(), entry.clone()));
    let servers = Value::from_iter(numbered.chain([("good".to_owned(), server(&["ping"]))]));
    let ran = run(&mut project.check("mcp.json", json!({"mcpServers": servers})));
    assert_eq!((ran.code, tools(&ran)), (1, vec!["<server good> ping".to_owned()]));
    for (n, (_, reason)) in broken.iter().enumerate() {
        let failure = &report(&ran)["unreadable"][n];
        assert_eq!(failure["file"], format!("<server {n}>"));
        assert!(failure["error"].as_str().unwrap().contains(reason), "{failure}");
        assert!(ran.err.contains(&format!("the server \"{n}\"")));
    }
    assert!(!format!("{ran:?}").contains("hunter2"), "{ran:?}");
}

#[test]
fn vs_codes_file_is_read_as_it_is_saved() {
    let project = Project::new();
    project.write(".env", "TOOLS=from_file\n");
    project.write("sub/keep", "");
    let config = "\u{feff}// Ours.\r\n".to_owned()
        + r#"{
        "inputs": [{"id": "shade", "type": "promptString", "default": "dark"}],
        "servers": {
            "a": {"type": "stdio", "command": "sh", "envFile": "${workspaceFolder}/.env",
                  "args": ["server.sh", "${input:shade}", "${input:api-key}", "x${env:UNSET}", 80,]},
            /* The entry's own variables win. */
            "b": {"command": "sh", "cwd": "sub", "args": ["..${/}server.sh"], "envFile": ".env",
                  "env": {"TOOLS": "${env:SET}"}},
            "c": {"command": "sh", "args": ["server.sh", "alone"], "env": {"TOOLS": null}},
        },
    }"#;
    let mut check = project.check(".vscode/mcp.json", config);
    let ran =
        run(check.envs([("SET", "set"), ("TOOLFORM_INPUT_API_KEY", "key"), ("TOOLS", "ours")]));
    assert_eq!(
        tools(&ran),
        ["<server a> dark key x 80 from_file", "<server b> set", "<server c> alone"]
    );
    assert!(ran.err.contains("`UNSET` is not set"), "{ran:?}");
}

#[test]
fn variables_are_replaced_once_and_a_servers_own_are_left_to_it() {
    let project = Project::new();
    let mut entry = server(&["${A}", "${B:-b}", "${EMPTY:-e}", "x$A", "${OWN}", "${"]);
    entry["env"] = json!({"OWN": "hunter2"});
    for (file, expected) in [
        (".mcp.json", "<server s> ${B} b e x$A ${OWN} ${"),
        (".gemini/settings.json", "<server s> ${B} b e x${B} ${OWN} ${"),
    ] {
        let mut check = project.check(file, json!({"mcpServers": {"s": entry}}));
        assert_eq!(tools(&run(check.envs([("A", "${B}"), ("EMPTY", "")]))), [expected]);
    }
}

#[test]
fn what_the_client_leaves_out_is_not_checked() {
    let project = Project::new();
    let with = |key: &str, value: Value, tools: &[&str]| {
        let mut entry = server(tools);
        entry[key] = value;
        entry
    };
    let servers = json!({
        "off": with("disabled", json!(true), &["a"]),
        "prompts": server(&[]),
        "one": with("disabledTools", json!(["a", "gone"]), &["a", "b"]),
        "two": with("includeTools", json!(["a", "d"]), &["a", "c", "d"]),
    });
    let folder = project.0.path().to_str().unwrap();
    for config in [
        json!({"mcp": {"servers": servers}}),
        json!({"projects": {folder: {"mcpServers": servers}, "/b": {"mcpServers": {"b": 1}}}}),
    ] {
        let ran = run(project.check("settings.json", config).args(["--without", "d"]));
        assert_eq!(tools(&ran), ["<server one> b", "<server two> a"]);
        assert!(ran.code == 0 && ran.err.contains("\"off\" is disabled"), "{ran:?}");
    }
}

#[test]
fn a_remote_server_gets_its_own_headers() {
    let (project, server) = (Project::new(), Mock::start());
    for key in ["url", "serverUrl", "httpUrl"] {
        let entry = json!({key: "${BASE}/mcp", "headers": {"Authorization": "Bearer ${env:KEY}"}});
        let mut check = project.check(".cursor/mcp.json", json!({"mcpServers": {"far": entry}}));
        let running = Running::start(check.env("BASE", &server.origin).env("KEY", "k"));
        let request = server.list(&json!([{"name": "ping", "inputSchema": {"type": "object"}}]));
        assert_eq!(request.header("authorization"), Some("Bearer k"));
        assert_eq!(tools(&running.finish()), ["<server far> ping"]);
    }
}

#[test]
fn a_file_that_is_no_use_is_named_and_not_quoted() {
    let project = Project::new();
    for (name, text, reason) in [
        ("a.json", "{\"servers\": {\"a\": {\"env\": {\n\"K\": hunter2}}}}", "a.json:2:6: "),
        ("a.json", r#"{"servers": {"a": {"url": "hunter2", "url": "b"}}}"#, "a.json:1:"),
        ("a.json", r#"{"mcpServers": ["hunter2"]}"#, "must be an object"),
        ("a.json", r#"{"tools": []}"#, "has no servers"),
        ("a.json", r#"{"servers": {"a": {"disabled": true}}}"#, "no server that is enabled"),
        ("a.toml", "[mcp_servers.a]\nenv = { K = 'hunter2' }", "TOML"),
    ] {
        let ran = run(&mut project.check(name, text));
        assert!(
            ran.code == 2 && ran.err.contains(reason) && !ran.err.contains("hunter2"),
            "{ran:?}"
        );
    }
}

#[test]
fn without_the_option_no_server_starts() {
    let project = Project::new();
    project.write("mcp.json", r#"{"mcpServers": {"a": {"command": "touch", "args": ["ran"]}}}"#);
    let ran = run(toolform(&["check", "mcp.json"]).current_dir(&project.0));
    assert!(ran.code == 2 && ran.err.contains("--config"), "{ran:?}");
    assert!(!project.0.path().join("ran").exists());
}

#[test]
fn an_argument_that_a_server_repeats_is_not_shown() {
    let project = Project::new();
    let refusal = r#"{"jsonrpc":"2.0","id":%s,"error":{"code":1,"message":"bad %s"}}\n"#;
    project.write(
        "refuse.sh",
        format!("for id in 1 2; do read -r _; printf '{refusal}' $id \"${{1#*=}}\"; done"),
    );
    let entry = json!({"command": "sh", "args": ["refuse.sh", "--token=${TOKEN}"]});
    let mut check = project.check("mcp.json", json!({"mcpServers": {"s": entry}}));
    let ran = run(check.env("TOKEN", "hunter2"));
    assert!(ran.err.contains("bad ***") && !ran.err.contains("hunter2"), "{ran:?}");
}

#[test]
fn a_server_whose_tools_are_all_left_out_is_named() {
    let mut entry = server(&["a"]);
    entry["includeTools"] = json!(["typo"]);
    let config = json!({"mcpServers": {"picky": entry, "other": server(&["b"])}});
    let project = Project::new();
    let ran = run(&mut project.check("mcp.json", config));
    assert!(ran.err.contains(r#""picky" has no tools that its configuration keeps"#), "{ran:?}");
    assert_eq!(tools(&ran), ["<server other> b"]);
}
