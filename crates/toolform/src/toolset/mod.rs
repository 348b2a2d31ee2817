//! From a set of tools to one request's: [`Toolset`], then a [`Catalog`] for a target, then the
//! [`Compiled`] selection.

mod budget;
mod catalog;
mod compiled;
mod declare;
mod dormant;
mod entry;
mod fields;
mod headers;
mod names;
mod omission;
mod options;
mod prepared;
mod result_schema;
mod streamed;
mod tool;

use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};

pub use self::catalog::{Catalog, CompileError};
pub use self::compiled::Compiled;
pub(crate) use self::compiled::Found;
pub(crate) use self::entry::Entry;
pub(crate) use self::headers::misuse as header_misuse;
pub use self::omission::Omission;
pub(crate) use self::prepared::PreparedTool;
pub use self::tool::CompiledTool;
use crate::call::FromArguments;
use crate::lower::UNROLLINGS;
use crate::source::{BuiltInTool, Tool, ToolError, ToolsFile};
use crate::util::IndexSet;

/// Tools from any sources, whose calls decode into `T`.
///
/// Make one from an enum with [`derive`](Self::derive), from JSON Schema with
/// [`from_tools`](Toolset::from_tools), or from functions as a [`Toolbox`](crate::Toolbox).
/// [`join`](Self::join) sets, and then [`compile`](Self::compile) them for a target, or make a
/// [`catalog`](Self::catalog) if each request is to have only some.
pub struct Toolset<T = Value> {
    pub(crate) entries: Vec<(Entry, FromArguments<T>)>,
    /// In the order of their positions among the entries.
    pub(crate) built_in: Vec<BuiltInTool>,
    pub(crate) answer: Option<Entry>,
    /// Mistakes in building the set, which `compile` reports.
    pub(crate) mistakes: Vec<ToolError>,
    settings: Settings,
    /// What each tool that joins the set is wrapped in, the innermost first.
    pub(crate) hooks: Vec<Hook<T>>,
}

pub(crate) type Hook<T> = Arc<dyn Fn(FromArguments<T>) -> FromArguments<T> + Send + Sync>;

/// These hold for the tools that join the set later, too.
#[derive(Debug, Clone)]
struct Settings {
    repairs: bool,
    declares_defaults: bool,
    unrollings: usize,
    hidden: IndexSet<String>,
    shares_budgets: bool,
    is_relayed: bool,
    ends_in_cache_point: bool,
}

impl Toolset {
    /// Tools that are known by their JSON Schema, such as an MCP server's. Calls decode into [`Value`].
    pub fn from_tools(tools: impl IntoIterator<Item = Tool>) -> Self {
        tools.into_iter().map(Ok).collect()
    }

    /// The tools of a file. A broken one fails [`compile`](Self::compile), or is left out by
    /// [`compile_isolated`](Self::compile_isolated).
    ///
    /// Its [built-in tools](BuiltInTool) and cache points keep their places.
    pub fn from_file(file: &ToolsFile) -> Self {
        let tools = file.entries().iter().map(|entry| entry.tool().cloned().map_err(Clone::clone));
        Self { built_in: file.built_in().to_vec(), ..tools.collect() }
    }

    /// The same tools, whose calls are validated but not copied into a [`Value`]. This suits a
    /// program that reads each call's [`view`](crate::Call::view).
    pub fn without_values(self) -> Toolset<()> {
        let nothing: FromArguments<()> = Arc::new(|_, _| Ok(()));
        self.map_readers(|_| Arc::clone(&nothing))
    }
}

/// Tools that may have failed to load. An error takes its tool's position, and fails
/// [`compile`](Toolset::compile).
impl FromIterator<Result<Tool, ToolError>> for Toolset {
    fn from_iter<I: IntoIterator<Item = Result<Tool, ToolError>>>(tools: I) -> Self {
        let to_value: FromArguments<Value> = Arc::new(|value, _| Ok(value.to_value()));
        Self::of_entries(
            tools.into_iter().map(|tool| (Entry::new(tool), to_value.clone())).collect(),
        )
    }
}

impl<T> Toolset<T> {
    /// A set with no tools.
    pub fn new() -> Self {
        Self::of_entries(Vec::new())
    }

    pub(crate) fn of_entries(entries: Vec<(Entry, FromArguments<T>)>) -> Self {
        let settings = Settings {
            repairs: true,
            declares_defaults: false,
            unrollings: UNROLLINGS,
            hidden: IndexSet::default(),
            shares_budgets: true,
            is_relayed: false,
            ends_in_cache_point: false,
        };
        let (built_in, mistakes) = (Vec::new(), Vec::new());
        Self { entries, built_in, answer: None, mistakes, settings, hooks: Vec::new() }
    }

    /// Adds the tools of another set. Repair is off for them if either set has it off, and their
    /// defaults are declared if either says so. This set's hooks wrap them too, and what either
    /// set hides is hidden in both. Only one of the two may have an answer's format.
    #[must_use]
    pub fn join(mut self, other: Self) -> Self {
        for name in &other.settings.hidden {
            if !self.settings.hidden.contains(name) {
                self.hide_in_all(name);
            }
        }
        for mut tool in other.built_in {
            tool.position += self.entries.len();
            self.built_in.push(tool);
        }
        for (mut entry, from_arguments) in other.entries {
            self.apply_settings(&mut entry);
            for name in &self.settings.hidden {
                entry.hide(name);
            }
            let wrapped = self.hooks.iter().fold(from_arguments, |inner, hook| hook(inner));
            self.entries.push((entry, wrapped));
        }
        self.settings.ends_in_cache_point |= other.settings.ends_in_cache_point;
        self.mistakes.extend(other.mistakes);
        match other.answer {
            Some(second) if self.answer.is_some() => {
                let message = "both of the joined sets have an answer's format; keep one";
                self.mistakes.push(ToolError::invalid(second.definition().name(), message));
            }
            Some(only) => self.set_answer(only),
            None => {}
        }
        self
    }

    fn apply_settings(&self, entry: &mut Entry) {
        if !self.settings.repairs {
            entry.edit().repairs = false;
        }
        if self.settings.unrollings < entry.definition().unrollings {
            entry.edit().unrollings = self.settings.unrollings;
        }
        if self.settings.declares_defaults {
            entry.declare_defaults();
        }
    }

    fn all_entries(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.entries.iter_mut().map(|(entry, _)| entry).chain(&mut self.answer)
    }

    /// Names each tool so far `{prefix}_{name}`, since servers often share names such as `search`.
    #[must_use]
    pub fn prefixed(mut self, prefix: &str) -> Self {
        for (entry, _) in &mut self.entries {
            let own = &mut entry.edit().prefix;
            *own = Some(
                own.take().map_or_else(|| prefix.to_owned(), |inner| format!("{prefix}_{inner}")),
            );
        }
        self
    }

    /// Keeps only the tools that `keep` chooses, say those that a user may run.
    ///
    /// It sees each tool under its name in the set, with any [prefix](Self::prefixed) so far, and
    /// with its [`annotations`](Tool::annotations). Of a built-in tool it sees only the name.
    #[must_use]
    pub fn filter(mut self, mut keep: impl FnMut(&Tool) -> bool) -> Self {
        // For each position, how many of the entries before it stay.
        let mut positions = vec![0];
        self.entries.retain(|(entry, _)| {
            let definition = entry.definition();
            let stays = match &definition.tool {
                Ok(tool) if definition.prefix.is_none() => keep(tool),
                Ok(tool) => keep(&tool.clone().with("name", definition.name())),
                Err(_) => true,
            };
            positions.push(positions[positions.len() - 1] + usize::from(stays));
            stays
        });
        self.built_in
            .retain(|tool| tool.is_cache_point() || keep(&Tool::new(&tool.name, "", json!({}))));
        self.built_in.iter_mut().for_each(|tool| tool.position = positions[tool.position]);
        self
    }

    /// Converts what calls decode into, so that sets of different types can be joined.
    pub fn map<U>(self, convert: impl Fn(T) -> U + Send + Sync + 'static) -> Toolset<U>
    where
        T: 'static,
    {
        let convert = Arc::new(convert);
        self.map_readers(|read| {
            let convert = Arc::clone(&convert);
            Arc::new(move |value, arena| read(value, arena).map(&*convert))
        })
    }

    fn map_readers<U>(self, change: impl Fn(FromArguments<T>) -> FromArguments<U>) -> Toolset<U> {
        let entries = self.entries.into_iter().map(|(entry, read)| (entry, change(read)));
        Toolset {
            entries: entries.collect(),
            built_in: self.built_in,
            answer: self.answer,
            mistakes: self.mistakes,
            settings: self.settings,
            hooks: Vec::new(),
        }
    }

    /// Asks for the model's final answer to fit `format`'s input schema. See
    /// [`Compiled::response_format`]. It belongs in the set because it shares the request's budgets.
    #[must_use]
    pub fn answering_with(mut self, format: Tool) -> Self {
        self.set_answer(Entry::new(Ok(format)));
        self
    }

    pub(crate) fn set_answer(&mut self, mut entry: Entry) {
        self.apply_settings(&mut entry);
        self.answer = Some(entry);
    }

    /// Switches [repair](crate::RepairKind) on or off. It is on by default.
    #[must_use]
    pub fn repair(mut self, repairs: bool) -> Self {
        self.settings.repairs = repairs;
        for entry in self.all_entries() {
            entry.edit().repairs = repairs;
        }
        self
    }

    /// Switches the assertion of `format` on or off, in arguments, results and the answer. It is on
    /// by default. Formats are declared either way.
    ///
    /// Switch it off where another validator has the last word: pydantic takes a date-time with no
    /// offset, and `PT1.5S` as a duration. It holds for the tools so far, so those that
    /// [join](Self::join) later, and may have no such validator, keep their own setting.
    #[must_use]
    pub fn assert_formats(mut self, asserts: bool) -> Self {
        for entry in self.all_entries() {
            entry.edit().asserts_formats = asserts;
        }
        self
    }

    /// Declares the string and container defaults of Rust types too. They are withheld by default,
    /// since a computed default can hold a secret or differ between runs.
    #[must_use]
    pub fn declare_defaults(mut self) -> Self {
        self.settings.declares_defaults = true;
        self.all_entries().for_each(Entry::declare_defaults);
        self
    }

    /// Lowers each tool without regard to the budgets that a whole request shares, such as the
    /// number of strict tools. This suits a list from which someone else builds the requests.
    #[must_use]
    pub fn ignore_request_budgets(mut self) -> Self {
        self.settings.shares_budgets = false;
        self
    }

    /// Leaves it to an MCP client which tools to pass on. The set then keeps those that only an app
    /// may see, and those whose `x-mcp-header` an HTTP client would refuse. This suits a proxy.
    #[must_use]
    pub fn relayed(mut self) -> Self {
        self.settings.is_relayed = true;
        self
    }

    /// Where a target has no recursion, writes a recursive definition out only so many `times`
    /// before it becomes JSON text. The default is 2, which is also the most.
    #[must_use]
    pub fn unroll(mut self, times: usize) -> Self {
        let times = times.min(UNROLLINGS);
        self.settings.unrollings = times;
        for entry in self.all_entries() {
            entry.edit().unrollings = times;
        }
        self
    }

    /// Ends each request's tools with a cache point, in the spelling of Anthropic or Bedrock. The
    /// other APIs cache by themselves.
    #[must_use]
    pub fn cache_point(mut self) -> Self {
        self.settings.ends_in_cache_point = true;
        self
    }
}

impl<T> Default for Toolset<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Clone for Toolset<T> {
    fn clone(&self) -> Self {
        Self {
            entries: self.entries.clone(),
            built_in: self.built_in.clone(),
            answer: self.answer.clone(),
            mistakes: self.mistakes.clone(),
            settings: self.settings.clone(),
            hooks: self.hooks.clone(),
        }
    }
}

impl<T> fmt::Debug for Toolset<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.entries.iter().map(|(entry, _)| &entry.definition().tool))
            .finish()
    }
}
