//! The variables in a configuration's strings. Each client has its own, and all are known here.

use std::env;
use std::path::{MAIN_SEPARATOR_STR, Path};

use anyhow::{Context, Result, bail};
use serde_json::Value;

pub(super) struct Variables<'a> {
    pub(super) workspace: &'a Path,
    /// The list of what VS Code prompts for.
    pub(super) inputs: &'a Value,
    /// Whether `$NAME` is a variable too, as only for Gemini CLI.
    pub(super) expands_bare_names: bool,
}

impl Variables<'_> {
    /// Replaces each variable, once. A `${NAME}` that is not set is left if it `stays`, and `warn`
    /// is told of one that clients take for empty.
    pub(super) fn expand(
        &self,
        text: &str,
        stays: impl Fn(&str) -> bool,
        warn: impl Fn(&str),
    ) -> Result<String> {
        let (mut expanded, mut rest) = (String::new(), text);
        let last_brace = text.rfind('}').map_or(usize::MAX, |at| text.len() - at);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            // Without this, each `${` that is never closed would search to the end.
            let is_closed = after.len() >= last_brace;
            let braced = after.strip_prefix('{').filter(|_| is_closed);
            let bare = after.split(|c| !is_name_character(c)).next().unwrap_or_default();
            if let Some((variable, after)) = braced.and_then(|inner| inner.split_once('}')) {
                expanded += &self.value(variable, &stays, &warn)?;
                rest = after;
            } else if self.expands_bare_names && is_name(bare) {
                expanded += &or_empty(bare, &warn);
                rest = &after[bare.len()..];
            } else {
                expanded.push('$');
                rest = after;
            }
        }
        Ok(expanded + rest)
    }

    fn value(
        &self,
        variable: &str,
        stays: impl Fn(&str) -> bool,
        warn: impl Fn(&str),
    ) -> Result<String> {
        if let Some(id) = variable.strip_prefix("input:") {
            return self.input(id);
        }
        let of_env = variable.strip_prefix("env:");
        let name = of_env.unwrap_or(variable);
        if let Some((name, default)) = name.split_once(":-") {
            let value = self.lookup(name).filter(|value| !value.is_empty());
            return Ok(value.unwrap_or_else(|| default.to_owned()));
        }
        if of_env.is_some() {
            return Ok(or_empty(name, warn));
        }
        match (self.lookup(name), name.split_once(':')) {
            (Some(value), _) => Ok(value),
            (None, _) if stays(name) => Ok(format!("${{{name}}}")),
            (None, _) if is_name(name) => bail!("the variable `{name}` is not set"),
            (None, Some((kind, _))) if is_name(kind) => bail!("`${{{kind}:...}}` is not supported"),
            (None, _) => bail!("a `${{...}}` is not a variable that is known"),
        }
    }

    fn lookup(&self, name: &str) -> Option<String> {
        let text = |path: &Path| path.to_str().map(str::to_owned);
        match name {
            "workspaceFolder" | "workspaceRoot" => text(self.workspace),
            "workspaceFolderBasename" => text(self.workspace.file_name()?.as_ref()),
            "userHome" => text(&env::home_dir()?),
            "pathSeparator" | "/" => Some(MAIN_SEPARATOR_STR.to_owned()),
            "CLAUDE_PROJECT_DIR" | "CLAUDE_PLUGIN_ROOT" => {
                env::var(name).ok().or_else(|| text(self.workspace))
            }
            _ => env::var(name).ok(),
        }
    }

    /// There is nobody to prompt, so the answer comes from the environment or is the default.
    fn input(&self, id: &str) -> Result<String> {
        let name = id.to_ascii_uppercase().replace(|c| !is_name_character(c), "_");
        let name = format!("TOOLFORM_INPUT_{name}");
        let default = || {
            let input = self.inputs.as_array()?.iter().find(|input| input["id"] == id)?;
            input["default"].as_str().map(str::to_owned)
        };
        env::var(&name).ok().or_else(default).with_context(|| {
            format!("the client prompts for the input {id:?}; set the variable `{name}` to it")
        })
    }
}

fn or_empty(name: &str, warn: impl Fn(&str)) -> String {
    env::var(name).inspect_err(|_| warn(name)).unwrap_or_default()
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_name_character)
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
