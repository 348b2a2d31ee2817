//! A set's tools for one target, from which each request selects its own.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::budget::RequestBudget;
use super::compiled::Common;
use super::dormant::{self, Storage};
use super::names::{self, CatalogNames};
use super::prepared::too_large;
use super::{
    Compiled, CompiledTool, Entry, Omission, PreparedTool, Toolset, declare, fields, headers,
};
use crate::call::FromArguments;
use crate::lower::ExceedsLimit;
use crate::note::{Note, Rule};
use crate::source::{BuiltInTool, ToolError};
use crate::target::{Cost, Dialect, Limit, Target, legal_names};
use crate::util::HashSet;
use crate::wire::Wire;

/// Every tool of a [`Toolset`], lowered once for one [`Target`] and with its declared name settled.
/// It is `Send + Sync`, and cloning is cheap.
///
/// ```
/// use serde_json::json;
/// use toolform::{Target, Tool, Toolset};
///
/// let tool = |name| Tool::new(name, "", json!({"type": "object"}));
/// let catalog = Toolset::from_tools(["read", "write", "wipe"].map(tool)).catalog(Target::Anthropic)?;
///
/// let tools = catalog.select(["read", "write"])?;
/// assert_eq!(tools.declarations().len(), 2);
/// assert!(tools.decode("wipe", "{}").is_err());
/// # Ok::<(), toolform::CompileError>(())
/// ```
pub struct Catalog<T = Value>(Arc<SharedCatalog<T>>);

struct SharedCatalog<T> {
    common: Arc<Common>,
    tools: Vec<CatalogTool<T>>,
    answer_cost: Cost,
    left_out: Vec<(usize, ToolError)>,
    /// The positions of the tools that the first of the omissions are about.
    app_only: Vec<usize>,
    /// Those of the target's own API.
    built_in: Vec<BuiltInTool>,
    /// Those of every API, so that one list of names serves all targets.
    built_in_names: HashSet<String>,
    shares_budgets: bool,
    storage: Storage,
}

struct CatalogTool<T> {
    position: usize,
    name: String,
    entry: Entry,
    from_arguments: FromArguments<T>,
    /// In the target's own dialect, with what it costs if that is strict.
    preferred: OnceLock<Result<(CompiledTool, Cost), ExceedsLimit>>,
    /// In the plain dialect of a strict target. It is made when a request first needs it.
    fallback: OnceLock<Result<CompiledTool, ExceedsLimit>>,
}

impl<T> CatalogTool<T> {
    fn lower(
        &self,
        prepared: &Arc<PreparedTool>,
        name: String,
        dialect: &Dialect,
        (target, storage): (&Target, &Storage),
    ) -> Result<(CompiledTool, Cost), ExceedsLimit> {
        let (lowered, cost) =
            declare::lower_tool(prepared, self.position, name, dialect, target.dialect())?;
        Ok((storage.store(lowered, &self.entry, target).into(), cost))
    }

    /// Lowers it while its schemas are at hand, since nothing keeps a dormant tool's. Its name is
    /// not settled yet, but is this one unless another tool's collides with it.
    fn lower_early(&mut self, prepared: &Arc<PreparedTool>, target: &Target, storage: &Storage) {
        let name = legal_names(target.dialect().tool_names.as_ref(), &[&self.name]).concat();
        self.preferred = self.lower(prepared, name, target.dialect(), (target, storage)).into();
    }

    /// Forgets an early lowering that has another name.
    fn settle_name(&mut self, name: &str) {
        if matches!(self.preferred.get(), Some(Ok((tool, _))) if tool.declared_name() != name) {
            self.preferred.take();
        }
    }
}

/// The tools that cannot be used, or that were asked for and do not exist.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct CompileError {
    /// One error for each such tool.
    pub errors: Vec<ToolError>,
}

impl CompileError {
    fn check<'e>(left_out: impl Iterator<Item = (usize, &'e ToolError)>) -> Result<(), Self> {
        let errors: Vec<ToolError> = left_out.map(|(_, error)| error.clone()).collect();
        if errors.is_empty() { Ok(()) } else { Err(Self { errors }) }
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.errors.iter().map(ToolError::to_string).collect::<Vec<_>>().join("\n"))
    }
}

// `main` shows an error by its `Debug`, and this is the first error that a new user meets.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T> Toolset<T> {
    /// Prepares the tools for a target, all for one request.
    ///
    /// # Errors
    ///
    /// If any tool cannot be used, two have one name, or the target cannot take the answer's format.
    pub fn compile(&self, target: Target) -> Result<Compiled<T>, CompileError> {
        let compiled = self.compile_isolated(target);
        CompileError::check(compiled.left_out())?;
        Ok(compiled)
    }

    /// Prepares the tools that can be used, and [leaves out](Compiled::left_out) the others. This
    /// suits tools that you did not write.
    pub fn compile_isolated(&self, target: Target) -> Compiled<T> {
        Catalog::new(self, target).select_all()
    }

    /// Prepares the tools for a target, for requests that each [select](Catalog::select) some.
    ///
    /// # Errors
    ///
    /// As [`compile`](Self::compile).
    pub fn catalog(&self, target: Target) -> Result<Catalog<T>, CompileError> {
        let catalog = Catalog::new(self, target);
        CompileError::check(catalog.select_all().left_out())?;
        Ok(catalog)
    }

    /// The same with the tools that can be used. Selecting one of the others is an error.
    pub fn catalog_isolated(&self, target: Target) -> Catalog<T> {
        let catalog = Catalog::new(self, target);
        // Lowering is lazy, and no request should have to wait for it.
        catalog.select_all();
        catalog
    }
}

impl<T> Catalog<T> {
    /// Reads the schemas and settles the names. Each tool is lowered when it is first needed.
    pub(crate) fn new(set: &Toolset<T>, target: Target) -> Self {
        let (mut tools, mut left_out, mut taken) = (Vec::new(), Vec::new(), HashSet::default());
        let (mut excluded, mut omissions, mut app_only) = (Vec::new(), Vec::new(), Vec::new());
        let (wire, is_relayed) = (target.wire(), set.settings.is_relayed);
        let refusal = |prepared: &PreparedTool| match wire {
            Wire::Mcp if !is_relayed => headers::refusal(&prepared.input),
            _ => fields::refusal(&prepared.tool, wire),
        };
        let storage = Storage::new(set.entries.len());
        for (position, (entry, from_arguments)) in set.entries.iter().enumerate() {
            if entry.is_excluded {
                excluded.push(entry.definition().name());
                continue;
            }
            if wire != Wire::Mcp
                && !is_relayed
                && entry.definition().tool.as_ref().is_ok_and(|tool| tool.is_app_only())
            {
                excluded.push(entry.definition().name());
                omissions.push(Omission::app_only(entry.definition().name()));
                app_only.push(position);
                continue;
            }
            match storage.read(entry) {
                Ok(prepared) if let Some(note) = refusal(&prepared) => {
                    left_out.push((position, ToolError { name: prepared.name.clone(), note }));
                }
                Ok(prepared) if taken.insert(prepared.name.clone()) => {
                    let mut tool = CatalogTool {
                        position,
                        name: prepared.name.clone(),
                        entry: entry.clone(),
                        from_arguments: Arc::clone(from_arguments),
                        preferred: OnceLock::new(),
                        fallback: OnceLock::new(),
                    };
                    if !storage.keeps_awake() {
                        tool.lower_early(&prepared, &target, &storage);
                    }
                    tools.push(tool);
                }
                Ok(prepared) => left_out.push((position, prepared.duplicate())),
                Err(error) => left_out.push((position, error)),
            }
        }
        left_out.extend((set.entries.len()..).zip(set.mistakes.iter().cloned()));

        let position = set.entries.len() + set.mistakes.len();
        let answer = set.answer.as_ref().map(|entry| {
            declare::answer(
                entry.prepared().map_err(Clone::clone)?,
                position,
                &target,
                !tools.is_empty(),
            )
        });
        let answer = answer.transpose().unwrap_or_else(|error| {
            left_out.push((position, error));
            None
        });
        let (answer, answer_cost) = answer.unzip();
        let mut built_in = Vec::new();
        for (tool, omission) in set.built_in_for(wire) {
            match omission {
                Some(omission) => omissions.push(omission),
                None => built_in.push(tool.clone()),
            }
        }
        let included = tools.iter().map(|tool| tool.name.clone());
        let common = Common {
            names: CatalogNames::new(included, excluded.into_iter(), target.dialect()),
            target,
            answer,
            omissions,
            hidden: set.settings.hidden.clone(),
            ends_in_cache_point: set.settings.ends_in_cache_point,
        };
        for (index, tool) in tools.iter_mut().enumerate() {
            tool.settle_name(common.names.declared(index));
        }
        Self(Arc::new(SharedCatalog {
            storage,
            common: Arc::new(common),
            tools,
            answer_cost: answer_cost.unwrap_or_default(),
            left_out,
            app_only,
            built_in,
            built_in_names: set.built_in.iter().map(|tool| tool.name.clone()).collect(),
            shares_budgets: set.settings.shares_budgets,
        }))
    }

    /// The target that it was made for.
    pub fn target(&self) -> &Target {
        &self.0.common.target
    }

    /// The names that can be selected: the authors', with their prefixes, in the set's order.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.tools.iter().map(|tool| tool.name.as_str())
    }

    /// The tools with these [names](Self::names) for one request, in the set's order. A file's
    /// [built-in tools](BuiltInTool) must be named too. Its cache points are in every selection.
    ///
    /// Only the request's budgets are worked out, so a tool may be strict in one selection and plain
    /// in another. Decode a response with the selection that its request declared.
    ///
    /// # Errors
    ///
    /// If a name is unknown, or is that of a tool that cannot be used.
    pub fn select(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Compiled<T>, CompileError> {
        let (mut chosen, mut errors) = (Vec::new(), Vec::new());
        let mut others = HashSet::default();
        for name in names {
            match self.0.common.names.index_of(name.as_ref()) {
                Some(index) => chosen.push(index),
                None if self.0.built_in_names.contains(name.as_ref()) => {
                    others.insert(name.as_ref().to_owned());
                }
                None => errors.push(self.unknown(name.as_ref())),
            }
        }
        chosen.sort_unstable();
        chosen.dedup();
        let is_chosen = |tool: &&BuiltInTool| tool.is_cache_point() || others.contains(&tool.name);
        let built_in = self.0.built_in.iter().filter(is_chosen).cloned().collect();
        let compiled = self.select_indexes(&chosen, built_in, Vec::new());
        errors.extend(compiled.left_out().map(|(_, error)| error.clone()));
        if errors.is_empty() { Ok(compiled) } else { Err(CompileError { errors }) }
    }

    /// Every tool that can be used, for one request. The others are [left out](Compiled::left_out).
    pub fn select_all(&self) -> Compiled<T> {
        let all = Vec::from_iter(0..self.0.tools.len());
        self.select_indexes(&all, self.0.built_in.clone(), self.0.left_out.clone())
    }

    /// The tool at `position` in the set as [`select_all`](Self::select_all) has it. The others are
    /// lowered only if they share a budget with it.
    pub(crate) fn one_of_all(&self, position: usize) -> Option<Result<CompiledTool, ToolError>> {
        let Ok(index) = self.0.tools.binary_search_by_key(&position, |tool| tool.position) else {
            let mut errors = self.0.left_out.iter().cloned().chain(self.app_only());
            return errors.find(|(at, _)| *at == position).map(|(_, error)| Err(error));
        };
        let peers = if self.is_budget_shared() { 0..self.0.tools.len() } else { index..index + 1 };
        let exceeded = self.exceeded_limits(&Vec::from_iter(peers.clone()))[index - peers.start];
        let tool = self.tool(index, exceeded);
        Some(tool.map(|tool| self.noting_too_many(tool, index, self.0.tools.len())))
    }

    /// The tools that only an app may see, each with its position in the set.
    pub(crate) fn app_only(&self) -> impl Iterator<Item = (usize, ToolError)> {
        self.0.app_only.iter().copied().zip(self.0.common.omissions.iter().map(Omission::to_error))
    }

    fn select_indexes(
        &self,
        chosen: &[usize],
        built_in: Vec<BuiltInTool>,
        mut left_out: Vec<(usize, ToolError)>,
    ) -> Compiled<T> {
        let mut selected = Vec::with_capacity(chosen.len());
        for (&index, exceeded) in chosen.iter().zip(self.exceeded_limits(chosen)) {
            let own = &self.0.tools[index];
            match self.tool(index, exceeded) {
                Ok(tool) => selected.push((index, tool, Arc::clone(&own.from_arguments))),
                Err(error) => left_out.push((own.position, error)),
            }
        }
        left_out.sort_by_key(|(position, _)| *position);
        let total = selected.len();
        let selected =
            selected.into_iter().enumerate().map(|(rank, (index, tool, from_arguments))| {
                (index, self.noting_too_many(tool, rank, total), from_arguments)
            });
        Compiled::new(Arc::clone(&self.0.common), selected, built_in, left_out)
    }

    fn dialect(&self) -> &Dialect {
        self.target().dialect()
    }

    fn is_budget_shared(&self) -> bool {
        self.0.shares_budgets && RequestBudget::is_shared(self.dialect())
    }

    /// For each chosen tool, the limit that it would pass if it were strict. After those that the
    /// application put first come the cheapest, so that as many as possible fit.
    fn exceeded_limits(&self, chosen: &[usize]) -> Vec<Option<Limit>> {
        let mut exceeded = vec![None; chosen.len()];
        if !RequestBudget::applies(self.dialect()) {
            return exceeded;
        }
        let cost = |(rank, index): (usize, &usize)| Some((rank, self.preferred(*index).ok()?.1));
        let candidates = chosen.iter().enumerate().filter(|(_, index)| self.may_be_strict(**index));
        let mut candidates: Vec<_> = candidates.filter_map(cost).collect();
        candidates.sort_by_key(|(rank, cost)| {
            (
                self.0.tools[chosen[*rank]].entry.strict_rank,
                cost.optional.saturating_add(cost.unions),
            )
        });
        let mut budget = RequestBudget::new(self.dialect(), self.0.answer_cost);
        for (rank, cost) in candidates {
            let spent = if self.is_budget_shared() {
                budget.try_spend(cost, 1)
            } else {
                // The limit on properties is each tool's own.
                budget.try_spend(Cost { properties: cost.properties, ..Cost::default() }, 0)
            };
            exceeded[rank] = spent.err();
        }
        exceeded
    }

    /// A tool in the target's own dialect, or else in its plain one.
    fn tool(&self, index: usize, exceeded: Option<Limit>) -> Result<CompiledTool, ToolError> {
        let own = &self.0.tools[index];
        let limit = match (self.preferred(index), exceeded) {
            (Ok((tool, _)), None) if self.may_be_strict(index) => return Ok(tool.clone()),
            (Ok(_), limit) | (Err(&ExceedsLimit(limit)), _) => limit,
        };
        let Some(plain) = &self.dialect().fallback else {
            return Err(self.too_large(index, limit));
        };
        match own.fallback.get_or_init(|| self.lower(index, plain).map(|(tool, _)| tool)) {
            Ok(tool) if !self.may_be_strict(index) => {
                Ok(tool.noting(declare::plain_since("code may call it")))
            }
            Ok(tool) => Ok(tool.noting(declare::not_strict(self.dialect(), limit))),
            Err(ExceedsLimit(limit)) => Err(self.too_large(index, *limit)),
        }
    }

    fn too_large(&self, index: usize, limit: Option<Limit>) -> ToolError {
        let name = &self.0.tools[index].name;
        match limit {
            None if self.0.storage.is_full() => dormant::no_room(name.clone()),
            _ => too_large(name, limit),
        }
    }

    /// Whether nothing but the budgets keeps a tool from the target's own dialect.
    fn may_be_strict(&self, index: usize) -> bool {
        let tool = self.0.tools[index].entry.definition().tool.as_ref();
        self.dialect().fallback.is_none()
            || tool.is_ok_and(|tool| self.target().wire().allows_strict(tool.fields()))
    }

    fn preferred(&self, index: usize) -> Result<&(CompiledTool, Cost), &ExceedsLimit> {
        self.0.tools[index].preferred.get_or_init(|| self.lower(index, self.dialect())).as_ref()
    }

    fn lower(&self, index: usize, dialect: &Dialect) -> Result<(CompiledTool, Cost), ExceedsLimit> {
        let (own, storage) = (&self.0.tools[index], &self.0.storage);
        // It has been read before, so only a lack of room can stop it.
        let prepared = if storage.is_full() { None } else { own.entry.read().ok() };
        let name = self.0.common.names.declared(index).to_owned();
        own.lower(&prepared.ok_or(ExceedsLimit(None))?, name, dialect, (self.target(), storage))
    }

    /// The limit on the number of tools only warns, at the first one past it.
    fn noting_too_many(&self, tool: CompiledTool, rank: usize, total: usize) -> CompiledTool {
        if rank != self.dialect().allowance(Limit::Tools) {
            return tool;
        }
        let message =
            format!("the request has {total} tools, and the target is known to take {rank}");
        tool.noting(Note::on_tool(Rule::TooManyTools, message))
    }

    fn unknown(&self, name: &str) -> ToolError {
        let left_out = self.0.left_out.iter().map(|(_, error)| error).find(|it| it.name == name);
        let omitted = || self.0.common.omissions.iter().find(|omission| omission.name == name);
        let known = left_out.cloned().or_else(|| omitted().map(Omission::to_error));
        known.unwrap_or_else(|| names::unknown(name, self.names()))
    }
}

impl<T> Clone for Catalog<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for Catalog<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tools = Vec::from_iter(self.names());
        f.debug_struct("Catalog")
            .field("target", &self.target().name())
            .field("tools", &tools)
            .finish()
    }
}
