//! One request's tools.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use toolform::shape::Kind;
use toolform::{
    Arena, Catalog, Compiled, CompiledTool, Decoded, Problem, Step, Tool, ToolChoice, ToolError,
    ValueError, View,
};

use crate::error::{Error, Result, request};
use crate::output::exact_members;
use crate::set::{SetRequest, TargetRequest};

/// A compiled selection, with the catalogue to select from again. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Tools {
    pub(crate) compiled: Compiled<()>,
    catalog: Catalog<()>,
    /// For each position in the set, the index of its source.
    sources: Arc<[usize]>,
    hides: bool,
}

/// What the host's validator found, at a path in the author's shape.
#[derive(Deserialize)]
struct HostProblem {
    path: Vec<HostStep>,
    message: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum HostStep {
    Index(usize),
    Key(String),
}

impl Tools {
    /// Compiles `{"sources", "answer", "options"}` for a target.
    pub fn compile(set: &str, target: &str) -> Result<Self> {
        Self::compile_with(set, Vec::new(), target)
    }

    /// The same with further tools that the host has `read` itself, and that so have no source.
    pub fn compile_with(set: &str, read: Vec<Tool>, target: &str) -> Result<Self> {
        let target = request::<TargetRequest>(target)?.read()?;
        let asked: SetRequest<'_> = request(set)?;
        let (set, sources) = asked.build(read)?;
        let catalog = set.without_values().catalog_isolated(target);
        let compiled = catalog.select_all();
        let errors = Vec::from_iter(compiled.left_out().map(|(_, error)| error.clone()));
        if !errors.is_empty() && !asked.options.isolate {
            return Err(Error::Compile(errors));
        }
        let hides = !asked.options.hide.is_empty();
        Ok(Self { compiled, catalog, sources: sources.into(), hides })
    }

    /// Only the named ones of these tools, with nothing bound.
    pub fn select(&self, names: &[String]) -> Result<Self> {
        let compiled = self.catalog.select(names)?;
        // The catalogue has them all, and selecting again must not bring back what was withheld.
        let is_built_in = |name| self.compiled.built_in().iter().any(|tool| tool.name == name);
        match names.iter().find(|name| self.compiled.tool(name).is_err() && !is_built_in(&***name))
        {
            Some(name) => {
                Err(ToolError::invalid(name, "it is not among the selected tools").into())
            }
            None => Ok(Self { compiled, ..self.clone() }),
        }
    }

    /// The same tools, with the members of the object `values` bound.
    pub fn bind(&self, values: &str) -> Result<Self> {
        let mut bound = self.clone();
        for (name, value) in exact_members(values)? {
            bound.compiled = bound.compiled.bind(&name, value).map_err(Error::usage)?;
        }
        Ok(bound)
    }

    /// The request's `tools` field.
    pub fn declarations(&self) -> Vec<Cow<'_, Value>> {
        self.compiled.borrowed_declarations()
    }

    /// The tools' names in the set.
    pub fn names(&self) -> Vec<&str> {
        self.compiled.tools().iter().map(CompiledTool::name).collect()
    }

    /// The target, what is not declared, and as `[name, source, hidden parameters]` each tool that
    /// may have either.
    pub fn describe(&self) -> Value {
        let has_either = |tool: &&CompiledTool| self.hides || tool.position() < self.sources.len();
        let tools = self.compiled.tools().iter().filter(has_either).map(|tool| {
            // Asking would wake each tool of a large set.
            let hidden = self.hides.then(|| Vec::from_iter(tool.hidden_parameters()));
            json!([tool.name(), self.sources.get(tool.position()), hidden.unwrap_or_default()])
        });
        let left_out = self.compiled.left_out().map(|(_, error)| (&error.name, &error.note));
        let omitted = self.compiled.omissions().iter().map(|it| (&it.name, &it.note));
        let left_out = left_out.chain(omitted).map(|(name, note)| {
            let mut described = json!(note);
            described["name"] = name.as_str().into();
            described
        });
        // `json!` would copy the lists.
        Value::from_iter([
            ("target", Value::from(self.compiled.target().name())),
            ("tools", tools.collect()),
            ("left_out", left_out.collect()),
        ])
    }

    /// The tool with the author's `name`, or with none the answer's format.
    fn tool_or_answer(&self, name: Option<&str>) -> Result<&CompiledTool> {
        match name {
            Some(name) => Ok(self.compiled.tool(name)?),
            None => (self.compiled.answer_format())
                .ok_or_else(|| Error::usage("the tools were compiled without an `answer`")),
        }
    }

    /// All that is known of one tool, or with no `name` of the answer's format.
    pub fn describe_tool(&self, name: Option<&str>) -> Result<Value> {
        let tool = self.tool_or_answer(name)?;
        Ok(json!({
            "name": tool.name(),
            "declared_name": tool.declared_name(),
            "description": tool.declared_description(),
            "schema": tool.declared_schema(),
            "declaration": tool.declaration(),
            "strict": tool.is_strict(),
            "encoded": tool.is_encoded(),
            "hidden": Vec::from_iter(tool.hidden_parameters()),
            "annotations": tool.annotations(),
            "notes": tool.notes(),
        }))
    }

    /// The fields that ask for the structured answer.
    pub fn response_format(&self) -> Result<Value> {
        self.tool_or_answer(None)?;
        let fields = self.compiled.response_format();
        Ok(fields
            .ok_or_else(|| Error::usage("this target has no structured output"))?
            .clone()
            .into())
    }

    /// The value of `tool_choice`, or with `is_single` the fields that also ask for one call at a time.
    pub fn tool_choice(&self, mode: &str, tool: Option<&str>, is_single: bool) -> Result<Value> {
        let choice = match (mode, tool) {
            ("auto", None) => ToolChoice::Auto,
            ("validated", None) => ToolChoice::Validated,
            ("none", None) => ToolChoice::None,
            ("required", None) => ToolChoice::Required,
            ("required", Some(name)) => ToolChoice::Tool(name),
            _ => {
                let message = "a tool choice is \"auto\", \"validated\", \"none\" or \"required\", \
                    or it names one tool as `tool`";
                return Err(Error::usage(message));
            }
        };
        if is_single {
            self.compiled.one_call_at_a_time(choice).map(Value::from).map_err(Error::usage)
        } else {
            self.compiled.tool_choice(choice).map_err(Error::usage)
        }
    }

    /// What a model would write for arguments in the author's shape.
    pub fn encode(&self, name: Option<&str>, arguments: &str) -> Result<Value> {
        Ok(self.tool_or_answer(name)?.encode_text(arguments)?)
    }

    /// Decodes a call under its declared `name`, or with none the structured answer.
    #[inline]
    pub fn decode<'a>(
        &'a self,
        arena: &'a Arena,
        name: Option<&str>,
        text: &'a str,
    ) -> Result<Decoded<View<'a>>, ValueError> {
        match name {
            Some(name) => self.compiled.decode_in(arena, name, text),
            None => self.compiled.decode_answer_in(arena, text),
        }
    }

    /// What to raise where [`decode`](Self::decode) has failed.
    #[cold]
    pub fn failure(&self, name: Option<&str>, error: &ValueError) -> Error {
        let misuse = name.is_none().then(|| self.tool_or_answer(None).err()).flatten();
        misuse.unwrap_or_else(|| error.clone().into())
    }

    /// For a declared `name`, or with none for the answer: the name in the set, and the properties that
    /// its schema lists at any depth.
    pub fn property_names(&self, name: Option<&str>) -> Result<(String, Vec<String>)> {
        let tool = match name {
            Some(name) => self.compiled.declared_tool(name)?,
            None => self.tool_or_answer(None)?,
        };
        let properties =
            tool.input_schema().shape().nodes().iter().flat_map(|node| match &node.kind {
                Kind::Object { properties, .. } => &properties[..],
                _ => &[],
            });
        let names = properties.map(|property| property.name.clone());
        Ok((tool.name().to_owned(), names.collect()))
    }

    /// The feedback where the host's validator has found `problems` in what [`decode`](Self::decode) gave.
    pub fn refuse(&self, name: Option<&str>, text: &str, problems: &str) -> Result<Error> {
        let arena = Arena::new();
        let decoded =
            self.decode(&arena, name, text).map_err(|error| self.failure(name, &error))?;
        refuse(&decoded.value, problems)
    }

    /// A message of text from the user.
    pub fn user_message(&self, text: &str) -> Value {
        self.compiled.user_message(text)
    }
}

pub(crate) fn refuse(view: &View<'_>, problems: &str) -> Result<Error> {
    let step = |step| match step {
        HostStep::Index(index) => Step::Index(index),
        HostStep::Key(key) => Step::Key(key),
    };
    let problem = |HostProblem { path, message }| {
        Problem::custom(path.into_iter().map(step).collect(), &message)
    };
    Ok(view.refuse(request::<Vec<HostProblem>>(problems)?.into_iter().map(problem)).into())
}

/// `{"repairs", "misspellings"}`, if there are any.
#[inline]
pub fn findings(decoded: &Decoded<View<'_>>) -> Option<Value> {
    let Decoded { repairs, misspellings, .. } = decoded;
    let is_clean = repairs.is_empty() && misspellings.is_empty();
    (!is_clean).then(|| json!({"repairs": repairs, "misspellings": misspellings}))
}
