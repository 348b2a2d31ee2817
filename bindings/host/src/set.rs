//! Builds a set from the host's sources and options.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use toolform::check::Check;
use toolform::diff::{Change, Diff};
use toolform::json_file::{self, Syntax};
use toolform::{Target, Tool, ToolError, ToolsFile, Toolset};

use crate::error::{Error, Result, request};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetRequest<'a> {
    #[serde(borrow)]
    sources: Vec<Source<'a>>,
    #[serde(borrow)]
    answer: Option<Source<'a>>,
    #[serde(default)]
    pub(crate) options: Options,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    pub(crate) isolate: bool,
    pub(crate) hide: Vec<String>,
    only: Option<Vec<String>>,
    without: Vec<String>,
    strict_first: Vec<String>,
    repair: Option<bool>,
    assert_formats: Option<bool>,
    unroll: Option<usize>,
    cache_point: bool,
}

/// Tools that the application gave together.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source<'a> {
    /// Whatever a tools file may hold. With a `file`, it is that file's text as a string.
    #[serde(borrow)]
    tools: &'a RawValue,
    file: Option<String>,
    prefix: Option<String>,
    /// Keys to set on each tool, such as `name` or `annotations`.
    #[serde(default)]
    fields: Map<String, Value>,
    /// Whether pydantic or zod wrote the schemas, and has the last word on values.
    #[serde(default)]
    generated: bool,
}

/// A built-in target, or the text of a target file.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a target is a name, such as \"anthropic\", or a target file")]
pub(crate) enum TargetRequest {
    Name(String),
    File { toml: String },
}

impl TargetRequest {
    pub(crate) fn read(&self) -> Result<Target> {
        match self {
            Self::Name(name) => name.parse(),
            Self::File { toml } => Target::from_toml(toml),
        }
        .map_err(Error::usage)
    }
}

impl SetRequest<'_> {
    /// The set, and for each position in it the index of its source. What is `read` comes last.
    pub(crate) fn build(&self, read: Vec<Tool>) -> Result<(Toolset, Vec<usize>)> {
        let (mut set, mut origins) = (Toolset::new(), Vec::new());
        for (index, source) in self.sources.iter().enumerate() {
            let file = source.parse()?;
            origins.resize(origins.len() + file.entries().len(), index);
            set = set.join(source.toolset(&file)?);
        }
        set = set.join(Toolset::from_tools(read));
        if let Some(answer) = &self.answer {
            let format = Toolset::new().answering_with(answer.only_tool()?);
            set = set.join(format.assert_formats(!answer.generated));
        }
        Ok((self.options.apply(set)?, origins))
    }
}

impl Options {
    fn apply(&self, mut set: Toolset) -> Result<Toolset> {
        for name in &self.hide {
            set = set.hide(name)?;
        }
        if let Some(only) = &self.only {
            set = set.only(only)?;
        }
        if !self.without.is_empty() {
            set = set.without(&self.without)?;
        }
        if !self.strict_first.is_empty() {
            set = set.strict_first(&self.strict_first)?;
        }
        if self.repair == Some(false) {
            set = set.repair(false);
        }
        if self.assert_formats == Some(false) {
            set = set.assert_formats(false);
        }
        if let Some(times) = self.unroll {
            set = set.unroll(times);
        }
        Ok(if self.cache_point { set.cache_point() } else { set })
    }
}

impl Source<'_> {
    fn parse(&self) -> Result<ToolsFile> {
        let Some(name) = &self.file else {
            let parsed = ToolsFile::from_raw(self.tools);
            return Ok(parsed.map_err(|error| ToolError::invalid("", error.message))?);
        };
        let text: String = request(self.tools.get())?;
        let syntax = Syntax::of_name(name).unwrap_or_else(|| Syntax::of_text(&text));
        ToolsFile::parse_as(&text, syntax).map_err(|error| unreadable(name, &error))
    }

    fn toolset(&self, file: &ToolsFile) -> Result<Toolset> {
        let mut set = if self.generated {
            let tools = file.entries().iter().map(|entry| entry.tool().map_err(Clone::clone));
            let tools = tools.map(|tool| Ok(tool?.clone().without_made_up_titles()));
            Toolset::from_iter(tools).assert_formats(false)
        } else {
            Toolset::from_file(file)
        };
        for (key, value) in &self.fields {
            set = set.with_field(["*"], key, value.clone())?;
        }
        Ok(match &self.prefix {
            Some(prefix) => set.prefixed(prefix),
            None => set,
        })
    }

    fn only_tool(&self) -> Result<Tool> {
        let file = self.parse()?;
        let [entry] = file.entries() else {
            return Err(ToolError::invalid("answer", "it must be one schema").into());
        };
        let tool = entry.tool().map_err(Clone::clone)?.clone();
        let tool =
            self.fields.iter().fold(tool, |tool, (key, value)| tool.with(key, value.clone()));
        Ok(if self.generated { tool.without_made_up_titles() } else { tool })
    }
}

fn unreadable(name: &str, error: &toolform::FileError) -> Error {
    Error::File(format!("{name}: {error}"))
}

/// The text of the tools file or target file `name`, in whichever encoding it was saved.
pub fn decode_file(name: &str, bytes: &[u8]) -> Result<String> {
    Ok(json_file::decode(bytes).map_err(|error| unreadable(name, &error))?.into_owned())
}

/// The names of the built-in targets that a [word](Target::group) stands for.
pub fn targets(group: &str) -> Result<Value> {
    Ok(Target::group(group).map_err(Error::usage)?.iter().map(Target::name).collect())
}

/// The report on a set, for a list of targets.
pub fn check(set: &str, targets: &str, as_is: bool) -> Result<Value> {
    let targets = request::<Vec<TargetRequest>>(targets)?;
    let targets = targets.iter().map(TargetRequest::read).collect::<Result<Vec<_>>>()?;
    let has_targets = !targets.is_empty();
    let report =
        Check::new(targets).as_is(as_is).tools(&request::<SetRequest>(set)?.build(Vec::new())?.0);
    // A check must not pass because it had nothing to look at.
    if report.tools.is_empty() || !has_targets {
        return Err(Error::usage("there are no tools to check, or no targets to check them for"));
    }
    Ok(json!(Vec::from_iter(report.tools.iter().chain(&report.built_in))))
}

/// The changes from one set to another, with those on a list of targets.
pub fn diff(old: &str, new: &str, targets: &str) -> Result<Value> {
    let targets = request::<Vec<TargetRequest>>(targets)?;
    let targets = targets.iter().map(TargetRequest::read).collect::<Result<Vec<_>>>()?;
    let [old, new] = [old, new].map(|set| request::<SetRequest>(set)?.build(Vec::new()));
    let describe = |change: &Change| {
        let mut described = json!(change);
        described["steers_model"] = change.steers_model.into();
        described
    };
    Ok(Diff::new().targets(targets).tools(&old?.0, &new?.0).changes.iter().map(describe).collect())
}
