//! One request's tools: their declarations, and the decoding of single calls.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::names::{self, CatalogNames};
use super::{CompiledTool, Omission};
use crate::call::repair::{self, Repair};
use crate::call::{Arena, Bindings, Bound, Decoded, FromArguments, Pipeline, View};
use crate::schema::{ErrorKind, ValueError};
use crate::source::{BuiltInTool, ToolError};
use crate::target::{Capability, Target};
use crate::util::scratch::with_arena;
use crate::util::{HashMap, IndexSet, text};
use crate::wire::{Listed, ToolChoice};

/// The tools of one request, ready for one [`Target`]. It is `Send + Sync`, and cloning is cheap.
///
/// [`declarations`](Self::declarations) go into the request, [`calls`](Self::calls) come out of the
/// response, and [`render`](Self::render) carries the results back.
pub struct Compiled<T = Value> {
    selection: Arc<Selection<T>>,
    bindings: Bindings,
}

/// What all selections from one catalogue share.
pub(super) struct Common {
    pub(super) target: Target,
    pub(super) names: CatalogNames,
    pub(super) answer: Option<CompiledTool>,
    pub(super) omissions: Vec<Omission>,
    /// The names that can be bound.
    pub(super) hidden: IndexSet<String>,
    pub(super) ends_in_cache_point: bool,
}

struct Selection<T> {
    common: Arc<Common>,
    /// Each tool's index in the catalogue, rising. The next two lists have the same order.
    indexes: Vec<usize>,
    tools: Vec<CompiledTool>,
    from_arguments: Vec<FromArguments<T>>,
    built_in: Vec<BuiltInTool>,
    left_out: Vec<(usize, ToolError)>,
    declarations: OnceLock<Vec<Value>>,
    /// The position among `tools` of each that has a namespace, by that and its name in there.
    namespaced: OnceLock<HashMap<(String, String), usize>>,
}

impl<T> Compiled<T> {
    pub(super) fn new(
        common: Arc<Common>,
        selected: impl Iterator<Item = (usize, CompiledTool, FromArguments<T>)>,
        built_in: Vec<BuiltInTool>,
        left_out: Vec<(usize, ToolError)>,
    ) -> Self {
        let (indexes, tools, from_arguments) = selected.collect();
        let (declarations, namespaced) = (OnceLock::new(), OnceLock::new());
        let selection = Selection {
            common,
            indexes,
            tools,
            from_arguments,
            built_in,
            left_out,
            declarations,
            namespaced,
        };
        Self { selection: Arc::new(selection), bindings: Bindings::default() }
    }

    /// The same tools, whose calls get `value` for the [hidden](super::Toolset::hide) parameter `name`.
    /// It is cheap, so bind for each request. The value is validated with each call's arguments.
    ///
    /// # Errors
    ///
    /// If the set does not hide that name.
    pub fn bind(&self, name: &str, value: impl Into<Value>) -> Result<Self, ToolError> {
        self.with_binding(name, Bound::Json(value.into()))
    }

    /// The same for text from a header or an environment variable. It is a string, unless the
    /// parameter refuses that and the text is JSON such as `7`. It is never null.
    ///
    /// # Errors
    ///
    /// As [`bind`](Self::bind).
    pub fn bind_text(&self, name: &str, text: impl Into<String>) -> Result<Self, ToolError> {
        self.with_binding(name, Bound::Text(text.into()))
    }

    pub(crate) fn hides(&self, name: &str) -> bool {
        self.selection.common.hidden.contains(name)
    }

    fn with_binding(&self, name: &str, value: Bound) -> Result<Self, ToolError> {
        let hidden = &self.selection.common.hidden;
        if !self.hides(name) {
            let hint = text::suggestion(name, hidden.iter().map(String::as_str));
            let message = format!("the set hides no such parameter, so it cannot be bound.{hint}");
            return Err(ToolError::invalid(name, message));
        }
        Ok(Self { bindings: self.bindings.with(name, value), ..self.clone() })
    }

    /// The target that it was compiled for.
    pub fn target(&self) -> &Target {
        &self.selection.common.target
    }

    /// The request's `tools` field. For Bedrock, that is `toolConfig.tools`.
    pub fn declarations(&self) -> &[Value] {
        let copy = || self.borrowed_declarations().into_iter().map(Cow::into_owned).collect();
        self.selection.declarations.get_or_init(copy)
    }

    /// The same entries, borrowed from the tools where they can be. This is faster for a caller
    /// that reads them once, to write them out or to convert them.
    pub fn borrowed_declarations(&self) -> Vec<Cow<'_, Value>> {
        self.lay_out(|_, tool| tool.declare())
    }

    /// The `tools` field, with what `declare` makes of each tool and its place among the tools.
    pub(super) fn lay_out<'s>(
        &'s self,
        declare: impl Fn(usize, &'s CompiledTool) -> Cow<'s, Value>,
    ) -> Vec<Cow<'s, Value>> {
        let as_written = |tool: &'s BuiltInTool| Listed::BuiltIn(Cow::Borrowed(&tool.declaration));
        let (mut listed, mut built_in) = (Vec::new(), self.built_in().iter().peekable());
        for (at, tool) in self.tools().iter().enumerate() {
            while let Some(before) = built_in.next_if(|it| it.position <= tool.position()) {
                listed.push(as_written(before));
            }
            listed.push(Listed::Function(declare(at, tool), tool.definition().fields()));
        }
        listed.extend(built_in.map(as_written));
        self.target().wire().tools_field(listed, self.ends_in_cache_point())
    }

    pub(super) fn ends_in_cache_point(&self) -> bool {
        self.selection.common.ends_in_cache_point
    }

    /// The provider's own tools and the cache points that are among the declarations.
    pub fn built_in(&self) -> &[BuiltInTool] {
        &self.selection.built_in
    }

    /// What the set holds that is not for this target, with the reason for each.
    pub fn omissions(&self) -> &[Omission] {
        &self.selection.common.omissions
    }

    /// The same in an SDK's own type for a tool.
    ///
    /// # Errors
    ///
    /// If `D` is not such a type for this target's API.
    pub fn declarations_as<D: DeserializeOwned>(&self) -> Result<Vec<D>, serde_json::Error> {
        self.declarations().iter().map(D::deserialize).collect()
    }

    /// The tools, in the set's order.
    pub fn tools(&self) -> &[CompiledTool] {
        &self.selection.tools
    }

    /// The tool that its author calls `name`, with its source's prefix.
    ///
    /// # Errors
    ///
    /// If there is none. The error suggests the nearest name.
    pub fn tool(&self, name: &str) -> Result<&CompiledTool, ValueError> {
        match self.selected(self.selection.common.names.index_of(name)) {
            Some(at) => Ok(&self.tools()[at]),
            None => Err(self.unknown(name, CompiledTool::name)),
        }
    }

    /// The name under which the catalogue declares the tool `name`, whether or not it is selected.
    pub(crate) fn declared_name_of(&self, name: &str) -> Option<&str> {
        self.selection
            .common
            .names
            .index_of(name)
            .map(|index| self.selection.common.names.declared(index))
    }

    /// The tools that [`compile_isolated`](super::Toolset::compile_isolated) could not use, each
    /// with its position in the set.
    pub fn left_out(&self) -> impl Iterator<Item = (usize, &ToolError)> {
        self.selection.left_out.iter().map(|(position, error)| (*position, error))
    }

    /// The value of the request's `tool_choice` (Gemini: `toolConfig`; Bedrock:
    /// `toolConfig.toolChoice`). A tool is chosen by its author's name.
    ///
    /// # Errors
    ///
    /// If there is no such tool, or the target lacks the choice: Bedrock has no "none", and Ollama
    /// would pay no heed to any but "auto".
    pub fn tool_choice(&self, choice: ToolChoice<'_>) -> Result<Value, ValueError> {
        let choice = match choice {
            ToolChoice::Tool(name) => ToolChoice::Tool(self.tool(name)?.declared_name()),
            other => other,
        };
        self.require(Capability::of_choice(choice))?;
        let unspelt = || {
            ValueError::new(
                ErrorKind::NotEncodable,
                format!("{} has no way to say this tool choice", self.target()),
            )
        };
        self.target().wire().tool_choice(choice).ok_or_else(unspelt)
    }

    /// The fields that make this [choice](Self::tool_choice) and ask for at most one call in the
    /// response, to be merged into the request's body.
    ///
    /// # Errors
    ///
    /// As [`tool_choice`](Self::tool_choice). Gemini, Bedrock and some servers of Chat
    /// Completions have no way to ask for it.
    pub fn one_call_at_a_time(
        &self,
        choice: ToolChoice<'_>,
    ) -> Result<serde_json::Map<String, Value>, ValueError> {
        self.require(Capability::OneCallAtATime)?;
        self.target().wire().one_call_at_a_time(self.tool_choice(choice)?).ok_or_else(|| {
            let message = format!("{} has no way to ask for one call at a time", self.target());
            ValueError::new(ErrorKind::NotEncodable, message)
        })
    }

    fn require(&self, capability: Capability) -> Result<(), ValueError> {
        let required = self.target().dialect().require(capability);
        required.map_err(|reason| ValueError::new(ErrorKind::NotEncodable, reason))
    }

    /// The [answer's format](super::Toolset::answering), with its notes.
    pub fn answer_format(&self) -> Option<&CompiledTool> {
        self.selection.common.answer.as_ref()
    }

    /// The fields that ask for a structured answer, to be merged into the request's body. `None` if
    /// the set has no [answer's format](super::Toolset::answering), and for MCP.
    pub fn response_format(&self) -> Option<&serde_json::Map<String, Value>> {
        self.answer_format()?.declaration().as_object()
    }

    /// Decodes the text of a structured answer.
    ///
    /// # Errors
    ///
    /// If it does not fit the format, or the set has none.
    pub fn decode_answer<A: DeserializeOwned>(&self, text: &str) -> Result<Decoded<A>, ValueError> {
        self.answer_pipeline(text)?.decode_answer(text)
    }

    /// The same into a [`View`].
    ///
    /// # Errors
    ///
    /// As [`decode_answer`](Self::decode_answer).
    pub fn decode_answer_in<'a>(
        &'a self,
        arena: &'a Arena,
        text: &'a str,
    ) -> Result<Decoded<View<'a>>, ValueError> {
        self.answer_pipeline(text)?.decode_text(text, &arena.0)
    }

    fn answer_pipeline(&self, text: &str) -> Result<&Pipeline, ValueError> {
        let Some(format) = self.answer_format() else {
            let message = "the set has no format for an answer; give it one before it is compiled";
            return Err(ValueError::new(ErrorKind::UnknownTool, message));
        };
        if text.trim().is_empty() {
            return Err(ValueError::new(ErrorKind::Syntax, "The answer is empty."));
        }
        Ok(format.pipeline())
    }

    /// Decodes one call, from the name and the argument text that the model wrote.
    ///
    /// # Errors
    ///
    /// If there is no such tool or the arguments are invalid. The error is feedback for the model.
    #[inline]
    pub fn decode(&self, name: &str, arguments: &str) -> Result<Decoded<T>, ValueError> {
        with_arena(|arena| {
            let (at, decoded) =
                self.route(name, arena, |tool| tool.pipeline().decode_text(arguments, arena))?;
            decoded.try_map(|view| self.read_at(at, &view, arena))
        })
    }

    /// The same from arguments that are already parsed.
    ///
    /// # Errors
    ///
    /// As [`decode`](Self::decode).
    pub fn decode_value(&self, name: &str, arguments: &Value) -> Result<Decoded<T>, ValueError> {
        let arena = Bump::new();
        let (at, decoded) =
            self.route(name, &arena, |tool| tool.pipeline().decode_value(arguments, &arena))?;
        decoded.try_map(|view| self.read_at(at, &view, &arena))
    }

    /// The same into a [`View`], which borrows instead of building a value.
    ///
    /// # Errors
    ///
    /// As [`decode`](Self::decode).
    #[inline]
    pub fn decode_in<'a>(
        &'a self,
        arena: &'a Arena,
        name: &str,
        arguments: &'a str,
    ) -> Result<Decoded<View<'a>>, ValueError> {
        let decode = |tool: &'a CompiledTool| tool.pipeline().decode_text(arguments, &arena.0);
        match self.selected(self.selection.common.names.index_of_declared(name)) {
            // With nothing to add to the outcome, it need not be moved about.
            Some(at) if self.tools()[at].pipeline().hidden().is_none() => decode(&self.tools()[at]),
            _ => self.route(name, &arena.0, decode).map(|(_, decoded)| decoded),
        }
    }

    /// Repairs and validates arguments that are written in the author's shape, whatever the
    /// target's, for the tool that its author calls `name`.
    ///
    /// # Errors
    ///
    /// As [`decode`](Self::decode).
    pub fn check_arguments(
        &self,
        name: &str,
        arguments: &str,
    ) -> Result<Decoded<Value>, ValueError> {
        let (tool, arena) = (self.tool(name)?, Bump::new());
        let decoded = tool.unencoded().decode_text(arguments, &arena)?;
        decoded.try_map(|view| Ok(self.complete(tool, view, &arena)?.to_value()))
    }

    /// The tool that the model calls `name`.
    ///
    /// # Errors
    ///
    /// If there is none. The error is feedback for the model.
    pub fn declared_tool(&self, name: &str) -> Result<&CompiledTool, ValueError> {
        self.find(name).map(|found| &self.tools()[found.at])
    }

    /// The declared name of the tool that a call means by `name` in `namespace`.
    #[inline]
    pub(crate) fn name_in<'a>(&'a self, namespace: Option<&str>, name: &'a str) -> &'a str {
        let Some(namespace) = namespace else { return name };
        let namespaced = self.selection.namespaced.get_or_init(|| {
            let tools = self.tools().iter().map(CompiledTool::definition).enumerate();
            tools
                .filter_map(|(at, it)| Some(((it.namespace()?.into(), it.name().into()), at)))
                .collect()
        });
        let found = namespaced.get(&(namespace.to_owned(), name.to_owned()));
        found.map_or(name, |at| self.tools()[*at].declared_name())
    }

    /// A model's valid arguments for `tool`, with the bound values added.
    #[inline]
    pub(crate) fn complete<'a>(
        &'a self,
        tool: &'a CompiledTool,
        view: View<'a>,
        arena: &'a Bump,
    ) -> Result<View<'a>, ValueError> {
        match tool.pipeline().hidden() {
            Some(hidden) => hidden.complete(view, &self.bindings, arena),
            None => Ok(view),
        }
    }

    /// Makes the caller's type from a view of this set's.
    pub(crate) fn read(&self, view: &View<'_>, arena: &Bump) -> Result<T, ValueError> {
        match self.selected(self.selection.common.names.index_of(view.name())) {
            Some(at) => self.read_at(at, view, arena),
            None => Err(self.unknown(view.name(), CompiledTool::name)),
        }
    }

    /// The same where the tool's position among [`tools`](Self::tools) is known.
    #[inline]
    pub(crate) fn read_at(
        &self,
        at: usize,
        view: &View<'_>,
        arena: &Bump,
    ) -> Result<T, ValueError> {
        view.read(&self.selection.from_arguments[at], arena)
    }

    /// The position among [`tools`](Self::tools) of the catalogue's tool at `index`.
    #[inline]
    fn selected(&self, index: Option<usize>) -> Option<usize> {
        self.selection.indexes.binary_search(&index?).ok()
    }

    /// The tool that a model means by `name`.
    #[inline]
    pub(crate) fn find(&self, name: &str) -> Result<Found, ValueError> {
        let find = |name: &str| self.selected(self.selection.common.names.index_of_declared(name));
        let found = match find(name) {
            Some(at) => Some((at, Vec::new())),
            None => repair::name::mend(name, find).filter(|(at, _)| self.tools()[*at].repairs()),
        };
        let found = found.map(|(at, repairs)| Found { at, repairs });
        found.ok_or_else(|| self.unknown(name, CompiledTool::declared_name))
    }

    #[cold]
    fn unknown(&self, name: &str, known: fn(&CompiledTool) -> &str) -> ValueError {
        let message = match self.left_out().find(|(_, error)| error.name == name) {
            Some((_, error)) => error.to_string(),
            None => {
                let help = names::help(name, self.tools().iter().map(known));
                format!("Unknown tool {}. {help}", text::quote(name))
            }
        };
        ValueError::new(ErrorKind::UnknownTool, message)
    }

    fn route<'a>(
        &'a self,
        name: &str,
        arena: &'a Bump,
        decode: impl FnOnce(&'a CompiledTool) -> Result<Decoded<View<'a>>, ValueError>,
    ) -> Result<(usize, Decoded<View<'a>>), ValueError> {
        let Found { at, repairs } = self.find(name)?;
        let tool = &self.tools()[at];
        let mut decoded = decode(tool)?;
        decoded.prepend_repairs(repairs);
        decoded.value = self.complete(tool, decoded.value, arena)?;
        Ok((at, decoded))
    }
}

/// The tool that a name stands for.
pub(crate) struct Found {
    /// Its position among the set's [`tools`](Compiled::tools).
    pub(crate) at: usize,
    /// Those that the name needed.
    pub(crate) repairs: Vec<Repair>,
}

impl<T> Clone for Compiled<T> {
    fn clone(&self) -> Self {
        Self { selection: Arc::clone(&self.selection), bindings: self.bindings.clone() }
    }
}

impl<T> fmt::Debug for Compiled<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.tools().iter().map(CompiledTool::name).collect();
        f.debug_struct("Compiled")
            .field("target", &self.target().name())
            .field("tools", &names)
            .finish()
    }
}
