//! An MCP client's configuration, as Claude, Cursor, VS Code and their like save it.
//!
//! No message quotes the file, since any value in it may be a secret.

mod entry;
mod env_file;
mod variables;

use std::path::{Path, PathBuf};
use std::{env, path};

use anyhow::{Result, anyhow, bail};
use serde_json::{Map, Value};
use toolform::json_file::{FileText, Syntax, child_pointer};

use self::entry::Entry;
pub(super) use self::entry::{Server, ToolFilter};
use self::variables::Variables;
use crate::input::{self, Source};

/// Where clients keep their servers. VS Code's settings have them in either of two spellings.
const SERVER_LISTS: [&str; 5] =
    ["/mcpServers", "/servers", "/mcp/servers", "/mcp.servers", "/context_servers"];

/// The folders of a workspace in which clients look for their configuration.
const CLIENT_FOLDERS: [&str; 8] =
    [".claude", ".cursor", ".gemini", ".github", ".kiro", ".roo", ".vscode", ".zed"];

/// Each server by its name, in the file's order: `None` if it is disabled, or why it cannot be used.
pub(super) type Servers = Vec<(String, Result<Option<Server>>)>;

pub(super) fn read(path: &Path) -> Result<Servers> {
    let source = Source::read(path)?;
    if path.extension().is_some_and(|extension| extension == "toml") {
        bail!("{}: only a configuration in JSON can be read, and this is TOML", source.name);
    }
    let root = FileText::parse(&source.text, Syntax::Json).and_then(|file| file.to_value());
    let root = root.map_err(|error| {
        let place = source.position(error.offset);
        anyhow!("{}:{}:{}: {}", source.name, place.line, place.column, error.message)
    })?;

    let workspace = workspace(path)?;
    // Claude Code keeps a project's private servers in the user's file, and they win.
    let project = child_pointer("/projects", workspace.to_string_lossy()) + "/mcpServers";
    let mut entries = Map::new();
    for pointer in SERVER_LISTS.into_iter().chain([project.as_str()]) {
        match root.pointer(pointer) {
            None | Some(Value::Null) => {}
            Some(Value::Object(servers)) => entries.extend(servers.clone()),
            Some(_) => bail!(
                "{}: `{}` must be an object, with each server under its name",
                source.name,
                &pointer[1..]
            ),
        }
    }
    if entries.is_empty() {
        bail!("{} has no servers under `mcpServers` or `servers`", source.name);
    }

    let variables = Variables {
        workspace: &workspace,
        inputs: root.get("inputs").or(root.pointer("/mcp/inputs")).unwrap_or(&Value::Null),
        expands_bare_names: path::absolute(path)?
            .parent()
            .is_some_and(|it| it.ends_with(".gemini")),
    };
    let read = |(name, entry): (String, Value)| {
        let server = Entry::new(&name, &entry, &variables).and_then(|entry| entry.server());
        (name, server)
    };
    Ok(entries.into_iter().map(read).collect())
}

/// The folder in which servers start: that of the project which the file belongs to. The file of a
/// user belongs to none, and serves the current one.
fn workspace(file: &Path) -> Result<PathBuf> {
    let absolute = path::absolute(file)?;
    let is_clients = |folder: &&Path| CLIENT_FOLDERS.iter().any(|name| folder.ends_with(name));
    let project = absolute.ancestors().skip(1).find(|folder| !is_clients(folder));
    match project {
        Some(project) if !input::is_stdin(file) && Some(project) != env::home_dir().as_deref() => {
            Ok(project.to_owned())
        }
        _ => Ok(env::current_dir()?),
    }
}
