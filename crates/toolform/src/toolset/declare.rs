//! Turns a lowered schema into a tool or an answer's format, ready for a target.

use std::sync::Arc;

use serde_json::Value;

use super::PreparedTool;
use super::budget::RequestBudget;
use super::dormant::Stored;
use super::prepared::too_large;
use super::tool::{Cache, CompiledTool, LoweredTool};
use crate::call::repair::bounds::Bounds;
use crate::call::{Pipeline, Settings};
use crate::json::EXACT_IN_A_DOUBLE;
use crate::lower::{self, ExceedsLimit, Lowering, Purpose};
use crate::note::{Note, Part, Rule};
use crate::schema::shape::{Kind, Node, Scalar};
use crate::schema::{Keyword, Schema};
use crate::source::ToolError;
use crate::target::{Capability, Cost, Dialect, Feature, Limit, Target, legal_names};
use crate::util::text;
use crate::wire::{AnswerFormat, Declaration};

/// A tool, lowered in the dialect that it will be declared in.
struct Plan<'a> {
    prepared: &'a Arc<PreparedTool>,
    position: usize,
    name: String,
    lowering: Lowering,
    dialect: &'a Dialect,
}

/// A tool, and what it takes from a request's budgets. `target` is the request's dialect, and
/// `dialect` is that or its plain fallback.
pub(super) fn lower_tool(
    prepared: &Arc<PreparedTool>,
    position: usize,
    name: String,
    dialect: &Dialect,
    target: &Dialect,
) -> Result<(LoweredTool, Cost), ExceedsLimit> {
    let (input, unrollings) = (&prepared.input, prepared.unrollings);
    let lowering = lower::lower_within(input, dialect, Purpose::Arguments, usize::MAX, unrollings)?;
    let is_costed = RequestBudget::applies(dialect);
    let cost = if is_costed { Cost::of(&lowering.schema) } else { Cost::default() };
    Ok((tool(Plan { prepared, position, name, lowering, dialect }, target), cost))
}

fn tool(plan: Plan<'_>, target: &Dialect) -> LoweredTool {
    let dialect = plan.dialect;
    let (mut tool, mut schema) = lowered(plan, target, Purpose::Arguments);
    let parameters = schema.get("properties").and_then(Value::as_object);
    let has_schema =
        parameters.is_some_and(|listed| !listed.is_empty()) || dialect.allows(Feature::EmptyObject);
    if !(has_schema && dialect.takes_at_root(Keyword::Description))
        && let Some(Value::String(about)) =
            schema.as_object_mut().and_then(|root| root.shift_remove("description"))
    {
        tool.description = text::join_sentences(&tool.description, &about);
    }
    let input = if has_schema && !dialect.is_protobuf() {
        Some(schema)
    } else {
        let respelt = has_schema.then(|| lower::in_dialect_spelling(schema.clone(), dialect));
        tool.separate_schema = Some(schema);
        respelt
    };
    let further = super::fields::declare(&mut tool);
    let (length, most) =
        (tool.description.chars().count(), target.allowance(Limit::DescriptionCharacters));
    if length > most {
        let message = format!(
            "the description has {length} characters, and more than {most} have been refused"
        );
        tool.notes.push(Note::on_tool(Rule::LongDescription, message));
    }
    let mut output = None;
    if target.wire.declares_results()
        && tool.prepared.is_output_whole
        && let Some(schema) = &tool.prepared.output
        && let Some(written) = tool.prepared.tool.output_schema()
    {
        output = super::result_schema::declared(written, schema, dialect, target.wire);
        if output.is_none() {
            let message =
                "not every valid result would fit the target's form of it, so it is not declared";
            tool.notes.push(Note::new(Rule::UndeclaredOutput, "", message).about(Part::Output));
        }
    }
    tool.declaration = target.wire.declaration(Declaration {
        name: &tool.name,
        description: &tool.description,
        input,
        output,
        strict: tool.is_strict,
        openapi: dialect.is_protobuf(),
        further,
    });
    tool
}

/// The answer's format, and what it takes from the request's budgets. Its declaration is the
/// request's fragment, or null where the API has none.
pub(super) fn answer(
    prepared: &Arc<PreparedTool>,
    position: usize,
    target: &Target,
    has_tools: bool,
) -> Result<(CompiledTool, Cost), ToolError> {
    let target = target.dialect();
    let beside_tools = has_tools.then_some(Capability::AnswerBesideTools);
    for capability in [Capability::AnswerSchema].into_iter().chain(beside_tools) {
        target.require(capability).map_err(|reason| ToolError::invalid(&prepared.name, reason))?;
    }
    let (lowering, dialect, note) = lower_answer(prepared, target)
        .map_err(|ExceedsLimit(limit)| too_large(&prepared.name, limit))?;
    let cost = Cost::of(&lowering.schema);
    let name = legal_names(target.tool_names.as_ref(), &[&prepared.name]).concat();
    let (mut answer, mut schema) =
        lowered(Plan { prepared, position, name, lowering, dialect }, target, Purpose::Answer);
    let mut description = answer.description.as_str();
    if !target.wire.describes_formats() && !description.is_empty() {
        let own = schema["description"].as_str().unwrap_or_default();
        schema["description"] = text::join_sentences(description, own).into();
        description = "";
    }
    let format = AnswerFormat {
        name: &answer.name,
        description,
        schema: &lower::in_dialect_spelling(schema.clone(), dialect),
        strict: answer.is_strict,
        openapi: dialect.is_protobuf(),
    };
    answer.declaration = target.wire.response_format(&format).unwrap_or(Value::Null);
    answer.separate_schema = Some(schema);
    let answer = CompiledTool::from(Stored::Awake(Arc::new(answer)));
    Ok((note.map_or_else(|| answer.clone(), |note| answer.noting(note)), cost))
}

/// The answer's schema, the dialect that it fits, and a note if that is the plain one.
fn lower_answer<'d>(
    prepared: &PreparedTool,
    target: &'d Dialect,
) -> Result<(Lowering, &'d Dialect, Option<Note>), ExceedsLimit> {
    let lower = |dialect, levels| {
        lower::lower_within(&prepared.input, dialect, Purpose::Answer, levels, prepared.unrollings)
    };
    let within = |dialect, levels| {
        let lowering = lower(dialect, levels)?;
        let spent =
            RequestBudget::new(dialect, Cost::default()).try_spend(Cost::of(&lowering.schema), 0);
        spent.map(|()| (lowering, dialect, None)).map_err(|limit| ExceedsLimit(Some(limit)))
    };
    let named = |name: &String| Target::ALL.iter().find(|known| known.name() == name);
    if let Some(always_strict) = target.answers.as_ref().and_then(named) {
        // There is no plain mode to fall back on, so more and more of it becomes JSON text.
        let dialect = if target.is_strict() { target } else { always_strict.dialect() };
        let shallower =
            |earlier: Result<_, _>, levels| earlier.or_else(|_| within(dialect, levels));
        return [3, 2, 1, 0].into_iter().fold(within(dialect, usize::MAX), shallower);
    }
    within(target, usize::MAX).or_else(|ExceedsLimit(limit)| {
        let plain = target.fallback.as_deref().ok_or(ExceedsLimit(limit))?;
        Ok((lower(plain, usize::MAX)?, plain, Some(not_strict(target, limit))))
    })
}

pub(super) fn not_strict(strict: &Dialect, exceeded: Option<Limit>) -> Note {
    plain_since(&match exceeded {
        Some(limit) => {
            format!("it would pass the limit of {} {}", strict.allowance(limit), limit.meaning())
        }
        None => "its strict form would be too large".to_owned(),
    })
}

pub(super) fn plain_since(reason: &str) -> Note {
    Note::on_tool(Rule::NotStrict, format!("declared without strict mode, since {reason}"))
}

/// What a tool and an answer's format have in common, and the schema that is still to be declared.
fn lowered(plan: Plan<'_>, target: &Dialect, purpose: Purpose) -> (LoweredTool, Value) {
    let Plan { prepared, position, name, lowering, dialect } = plan;
    let mut notes = prepared.notes.clone();
    notes.extend(lowering.notes);
    let mut description = prepared.tool.description().to_owned();
    if name != prepared.name {
        notes.push(Note::on_tool(
            Rule::IllegalToolName,
            format!("declared as {}", text::quote(&name)),
        ));
        let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "");
        if !letters(&name).contains(&letters(&prepared.name)) {
            let full_name = format!("Full name: {}.", Value::from(prepared.name.as_str()));
            description = text::join_sentences(&description, &full_name);
        }
    }
    let is_answer = purpose == Purpose::Answer;
    // An answer is text, in which numbers keep their digits.
    let has_doubles = !is_answer && !target.allows(Feature::LargeInteger);
    if has_doubles {
        notes.extend(large_integer_note(&prepared.input));
    }
    let settings = Settings {
        is_answer,
        is_object: true,
        repairs: prepared.repairs.then(|| Bounds::of(&prepared.tool)),
        has_doubles,
        flattens_map: prepared.flattens_map,
        fields: prepared.fields.clone(),
        hidden: prepared.hidden.clone(),
    };
    let tool = LoweredTool {
        pipeline: Pipeline::new(
            prepared.name.clone(),
            prepared.input.clone(),
            lowering.codec,
            settings,
        ),
        prepared: Arc::clone(prepared),
        position,
        wire: target.wire,
        name,
        description,
        declaration: Value::Null,
        separate_schema: None,
        is_fallback: !std::ptr::eq(dialect, target),
        is_strict: dialect.is_strict(),
        notes,
        cache: Cache::default(),
    };
    (tool, lowering.schema)
}

fn large_integer_note(schema: &Schema) -> Option<Note> {
    let note = |wanted: Scalar, message: &str| {
        let is_wanted =
            |node: &&Node| matches!(node.kind, Kind::Scalar { scalar } if scalar == wanted);
        let mut nodes = schema.shape().nodes().iter().filter(is_wanted);
        let node = nodes.find(|node| may_pass_a_double(node))?;
        Some(Note::new(Rule::LargeInteger, &node.pointer, message))
    };
    note(Scalar::Integer, "an integer past 2^53 is refused, since this API would round it").or_else(|| {
        note(Scalar::Number, "an integer past 2^53 is refused unless a double holds it, since this API would round it")
    })
}

fn may_pass_a_double(node: &Node) -> bool {
    let is_near =
        |value: &Value| value.as_f64().is_some_and(|bound| bound.abs() <= EXACT_IN_A_DOUBLE as f64);
    let has = |names: [Keyword; 2]| {
        node.constraints.iter().any(|bound| names.contains(&bound.keyword) && is_near(&bound.value))
    };
    let is_narrow = node.constraints.iter().any(|constraint| constraint.value == "int32");
    let is_bounded = has([Keyword::Minimum, Keyword::ExclusiveMinimum])
        && has([Keyword::Maximum, Keyword::ExclusiveMaximum]);
    !is_narrow && !is_bounded
}
