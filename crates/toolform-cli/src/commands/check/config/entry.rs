//! One server of a configuration.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};
use toolform::Severity;
use toolform_mcp::{Endpoint, Remote};

use super::env_file;
use super::variables::Variables;
use crate::diagnostic::Diagnostic;
use crate::input::Source;

const URL_KEYS: [&str; 3] = ["httpUrl", "serverUrl", "url"];

pub(crate) struct Server {
    pub(crate) endpoint: Endpoint,
    pub(crate) filter: ToolFilter,
}

/// Which of a server's tools the client gives to the model.
pub(crate) struct ToolFilter {
    only: Option<Vec<String>>,
    without: Vec<String>,
}

impl ToolFilter {
    pub(crate) fn keeps(&self, name: &str) -> bool {
        let is_in = |names: &Vec<String>| names.iter().any(|other| other == name || other == "*");
        self.only.as_ref().is_none_or(is_in) && !is_in(&self.without)
    }
}

pub(super) struct Entry<'a> {
    name: &'a str,
    members: &'a Map<String, Value>,
    variables: &'a Variables<'a>,
}

impl<'a> Entry<'a> {
    pub(super) fn new(name: &'a str, entry: &'a Value, variables: &'a Variables) -> Result<Self> {
        Ok(Self { name, members: entry.as_object().context("it is not an object")?, variables })
    }

    /// `None` if it is disabled.
    pub(super) fn server(&self) -> Result<Option<Server>> {
        if self.flag("disabled")? == Some(true) || self.flag("enabled")? == Some(false) {
            return Ok(None);
        }
        let url_key = URL_KEYS.into_iter().find(|key| self.get(key).is_some());
        let kind = self.text(self.first_of(&["type", "transportType"]))?;
        let kind = kind.map(|kind| kind.to_ascii_lowercase().replace(['-', '_'], ""));
        let endpoint = match (kind.as_deref(), url_key) {
            (None, Some(_)) if self.get("command").is_some() => {
                bail!("it has both a `command` and a URL; say which counts with `type`")
            }
            (None, None) | (Some("stdio" | "local"), _) => self.command()?.into(),
            (None | Some("http" | "streamablehttp" | "remote"), _) => {
                self.remote(url_key.unwrap_or("url"))?.into()
            }
            (Some("sse"), _) => bail!(
                "the older HTTP+SSE transport is not supported; \
                most servers have streamable HTTP too, often at /mcp"
            ),
            (Some(_), _) => bail!("its `type` is not supported; only `stdio` and `http` are"),
        };
        let filter = ToolFilter {
            only: self.list(self.first_of(&["includeTools", "tools"]))?,
            without: self
                .list(self.first_of(&["disabledTools", "excludeTools"]))?
                .unwrap_or_default(),
        };
        Ok(Some(Server { endpoint, filter }))
    }

    fn command(&self) -> Result<Command> {
        if self.flag("sandboxEnabled")? == Some(true) {
            bail!("`sandboxEnabled` is not supported, and it is not started without its sandbox");
        }
        let written = self.text("command")?.context("it has neither a `command` nor a `url`")?;
        let folder = self.path("cwd")?.unwrap_or_else(|| self.variables.workspace.to_owned());
        if !folder.is_dir() {
            bail!("its `cwd` is not a folder");
        }
        let program = with_home(self.expand(&written, "command")?);
        // Whether a relative path starts from the child's folder would depend on the system.
        let is_path = program.components().nth(1).is_some();
        if written.contains(' ') && !folder.join(&program).is_file() {
            bail!("its `command` is no file and has spaces; put the arguments in `args`");
        }
        let mut command = Command::new(if is_path { folder.join(program) } else { program });
        command.current_dir(folder);

        if let Some(path) = self.path("envFile")? {
            command.envs(env_file::parse(&Source::read(&path).context("its `envFile`")?.text));
        }
        for (name, value) in self.map("env")? {
            match value {
                Some(value) => command.env(name, self.expand(&value, "env")?),
                None => command.env_remove(name),
            };
        }
        // A bridge such as mcp-remote is given `${NAME}` as it is, and looks in its own environment.
        let own = Vec::from_iter(command.get_envs().map(|(name, _)| name.to_owned()));
        for argument in self.list("args")?.unwrap_or_default() {
            let is_servers = |name: &str| own.iter().any(|own| own == name);
            command.arg(with_home(self.expand_but(&argument, "args", is_servers)?));
        }
        Ok(command)
    }

    fn remote(&self, url_key: &str) -> Result<Remote> {
        if self.get("headersHelper").is_some() {
            bail!("`headersHelper` is not supported; give `headers` with a variable in it");
        }
        let url = self.text(url_key)?.context("it has no `url`")?;
        let mut remote = Remote::new(&self.expand(&url, url_key)?)?;
        for (name, value) in self.map("headers")? {
            if let Some(value) = value {
                remote = remote.header(name, &self.expand(&value, "headers")?)?;
            }
        }
        Ok(remote)
    }

    fn expand(&self, text: &str, key: &str) -> Result<String> {
        self.expand_but(text, key, |_| false)
    }

    fn expand_but(&self, text: &str, key: &str, stays: impl Fn(&str) -> bool) -> Result<String> {
        let warn = |variable: &str| {
            let title = format!("server {:?}: `{variable}` is not set, so it is empty", self.name);
            Diagnostic::new(Severity::Warning, title).emit();
        };
        self.variables.expand(text, stays, warn).with_context(|| format!("in its `{key}`"))
    }

    fn get(&self, key: &str) -> Option<&'a Value> {
        self.members.get(key).filter(|value| !value.is_null())
    }

    /// Of the names that clients have for one setting, the one that is used here.
    fn first_of(&self, keys: &[&'static str]) -> &'static str {
        keys.iter().find(|key| self.get(key).is_some()).unwrap_or(&keys[0])
    }

    fn read<T>(
        &self,
        key: &str,
        kind: &str,
        read: fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let read = |value| read(value).with_context(|| format!("its `{key}` must be {kind}"));
        self.get(key).map(read).transpose()
    }

    fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, "true or false", Value::as_bool)
    }

    fn text(&self, key: &str) -> Result<Option<String>> {
        self.read(key, "a string", |value| value.as_str().map(str::to_owned))
    }

    fn path(&self, key: &str) -> Result<Option<PathBuf>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        Ok(Some(self.variables.workspace.join(with_home(self.expand(&text, key)?))))
    }

    fn list(&self, key: &str) -> Result<Option<Vec<String>>> {
        self.read(key, "a list of strings", |value| value.as_array()?.iter().map(scalar).collect())
    }

    /// Each member's text, or `None` for null.
    fn map(&self, key: &str) -> Result<Vec<(&'a str, Option<String>)>> {
        let members = self.read(key, "an object of strings", |value| {
            let members = value.as_object()?.iter().map(|(name, value)| {
                Some((name.as_str(), if value.is_null() { None } else { Some(scalar(value)?) }))
            });
            members.collect()
        });
        members.map(Option::unwrap_or_default)
    }
}

/// People write a port or a switch without quotes, and clients take that.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// No shell is there to expand `~/`.
fn with_home(text: String) -> PathBuf {
    match text.strip_prefix("~/").zip(env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => text.into(),
    }
}
