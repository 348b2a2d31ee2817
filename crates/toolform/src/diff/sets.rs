//! Matches the tools of two sets by name, and compares each pair.

use std::sync::Arc;

use serde_json::Value;

use super::{Change, Kind, fields, schemas};
use crate::json::{self, Outline};
use crate::note::{Part, Rule};
use crate::source::{Tool, ToolError, ToolsFile};
use crate::target::Target;
use crate::toolset::{Entry, PreparedTool, Toolset};
use crate::util::text::quote;
use crate::util::{HashMap, IndexMap, limits};

/// Where a tool is in its set. A response format comes after the entries.
#[derive(Debug, Clone, Copy)]
pub(super) enum Origin {
    Entry(usize),
    BuiltIn(usize),
}

/// A change, and where its tool is in the old and in the new set.
type Located = (Change, [Option<Origin>; 2]);

/// One version of the tools.
pub(super) struct Set {
    /// The tools of each name. Only the first that can be used is ever called.
    named: IndexMap<String, Vec<Member>>,
    built_in: IndexMap<String, (usize, Vec<Value>)>,
    /// For each target, the tools that fall short on it, by position.
    shortfalls: Vec<HashMap<usize, Shortfall>>,
}

struct Member {
    position: usize,
    entry: Entry,
    /// The JSON of an entry in a file that is no tool, which is all there is to compare of it.
    text: Option<String>,
}

/// How a tool falls short on a target, and why.
enum Shortfall {
    NotStrict(String),
    Undeclared(String),
}

impl Set {
    pub(super) fn new<T>(tools: &Toolset<T>, file: Option<&ToolsFile>, targets: &[Target]) -> Self {
        let format = file.and_then(ToolsFile::response_format);
        let format = format.map(|it| Entry::new(it.tool().cloned().map_err(Clone::clone)));
        let entries = tools.entries.iter().map(|(entry, _)| entry).chain(&tools.answer).cloned();
        let mistakes = tools.mistakes.iter().map(|error| Entry::new(Err(error.clone())));
        let mut outline = file.map(|file| (file, Outline::new(file.source().json())));
        let mut named = IndexMap::<_, Vec<_>>::default();
        for (position, entry) in entries.chain(format).chain(mistakes).enumerate() {
            let broken = outline.as_mut().filter(|_| entry.definition().tool.is_err());
            let text = broken.and_then(|(file, outline)| {
                let written = file.entries().get(position).or(file.response_format())?;
                Some(file.source().json()[outline.span(&written.location().entry)].to_owned())
            });
            if !entry.is_excluded {
                let name = entry.definition().name();
                named.entry(name).or_default().push(Member { position, entry, text });
            }
        }
        let mut built_in = IndexMap::default();
        for (position, tool) in
            tools.built_in.iter().enumerate().filter(|it| !it.1.is_cache_point())
        {
            let (_, declarations) =
                built_in.entry(tool.name.clone()).or_insert((position, Vec::new()));
            declarations.push(tool.declaration.clone());
        }
        Self {
            named,
            built_in,
            shortfalls: targets.iter().map(|it| shortfalls(tools, it)).collect(),
        }
    }
}

fn shortfalls<T>(tools: &Toolset<T>, target: &Target) -> HashMap<usize, Shortfall> {
    let compiled = tools.compile_isolated(target.clone());
    let undeclared =
        compiled.left_out().map(|(at, why)| (at, Shortfall::Undeclared(why.note.message.clone())));
    let plain =
        compiled.tools().iter().filter(|it| target.dialect().is_strict() && !it.is_strict());
    let plain = plain.map(|tool| {
        let reason = tool.notes().iter().find(|note| note.rule == Rule::NotStrict);
        let reason = reason.map_or("declared without strict mode", |note| &note.message);
        (tool.position(), Shortfall::NotStrict(reason.to_owned()))
    });
    undeclared.chain(plain).collect()
}

impl Member {
    fn tool(&self) -> Option<&Tool> {
        self.entry.definition().tool.as_ref().ok()
    }

    fn is_written_like(&self, other: &Self) -> bool {
        match (self.tool(), other.tool()) {
            (Some(own), Some(other)) => own.fields() == other.fields(),
            _ => self.text.is_some() && self.text == other.text,
        }
    }
}

/// The member that a call reaches, or else the first and why it cannot be used.
fn called(members: &[Member]) -> Option<(&Member, Result<Arc<PreparedTool>, ToolError>)> {
    let mut read = members.iter().map(|member| (member, member.entry.read()));
    let first = read.next()?;
    Some(if first.1.is_ok() { first } else { read.find(|(_, tool)| tool.is_ok()).unwrap_or(first) })
}

pub(super) fn compare(sets: &[Set; 2], targets: &[Target]) -> impl Iterator<Item = Located> {
    let [old, new] = sets;
    let (mut found, mut room) = (Vec::new(), limits::EXAMPLE_MEMORY);
    let mut add = |name: &str, origins, mut changes: Vec<Change>| {
        changes.iter_mut().for_each(|change| fit_example(change, &mut room));
        found.extend(
            changes.into_iter().map(|it| (Change { tool: name.to_owned(), ..it }, origins)),
        );
    };
    let origin = |member: &Member| Some(Origin::Entry(member.position));

    // A tool that went and one that came are perhaps one, if they are described alike.
    let added = new.named.iter().filter(|(name, _)| !old.named.contains_key(*name));
    let by_description: HashMap<&str, &str> =
        added.filter_map(|(name, it)| Some((it[0].tool()?.description(), name.as_str()))).collect();
    for (name, members) in old.named.iter().filter(|(name, _)| !new.named.contains_key(*name)) {
        let description = members[0].tool().map(Tool::description).filter(|it| !it.is_empty());
        let message = match description.and_then(|it| by_description.get(it)) {
            Some(other) => format!("the tool was removed, or renamed to {}", quote(other)),
            None => "the tool was removed".to_owned(),
        };
        add(
            name,
            [origin(&members[0]), None],
            vec![of_tool(Kind::Breaking, message, [true, false])],
        );
    }
    for (name, (at, _)) in old.built_in.iter().filter(|(name, _)| !new.built_in.contains_key(*name))
    {
        let change = of_tool(Kind::Breaking, "the built-in tool was removed", [true, false]);
        add(name, [Some(Origin::BuiltIn(*at)), None], vec![change]);
    }
    for (name, members) in &new.named {
        let earlier = old.named.get(name).map_or(&[][..], Vec::as_slice);
        let (before, Some((member, tool))) = (called(earlier), called(members)) else { continue };
        let origins = [before.as_ref().and_then(|(member, _)| origin(member)), origin(member)];
        let is_same = earlier.len() == members.len()
            && earlier.iter().zip(members).all(|(old, new)| old.is_written_like(new));
        let changes = match (before, tool) {
            (Some((earlier, Ok(before))), Ok(tool)) => {
                let mut changes = fields::compare([&before.tool, &tool.tool]);
                changes.extend(schemas::compare([&before, &tool]));
                changes.extend(on_targets(sets, [earlier.position, member.position], targets));
                changes
            }
            (Some((_, Err(_))), Err(_)) if is_same => Vec::new(),
            (before, tool) => vec![unmatched(before.map(|(_, tool)| tool.err()), tool.err())],
        };
        add(name, origins, changes);
        if let Some(last) =
            members.last().filter(|_| !is_same && members.len().max(earlier.len()) > 1)
        {
            let message =
                "several tools have or had this name, and clients differ in which they call";
            add(name, [None, origin(last)], vec![of_tool(Kind::Unknown, message, [false, true])]);
        }
    }
    for (name, (at, declarations)) in &new.built_in {
        let earlier = old.built_in.get(name);
        let (kind, message) = match earlier {
            None => (Kind::Compatible, "the built-in tool was added"),
            Some((_, before)) if json::equal(&before[..].into(), &declarations[..].into()) => {
                continue;
            }
            Some(_) => (
                Kind::Unknown,
                "the built-in tool's settings changed, which only its provider can judge",
            ),
        };
        let origins = [earlier.map(|(at, _)| *at), Some(*at)].map(|at| at.map(Origin::BuiltIn));
        add(name, origins, vec![of_tool(kind, message, [earlier.is_some(), true])]);
    }
    found.into_iter()
}

/// A short schema can need a long example, so all of them together have a limit.
fn fit_example(change: &mut Change, room: &mut usize) {
    match room.checked_sub(change.example.as_ref().map_or(0, json::memory)) {
        Some(left) => *room = left,
        None => {
            (change.kind, change.example) = (Kind::Unknown, None);
            change.message += "; its example is past the limit on the memory for examples";
        }
    }
}

/// A change to a tool as a whole, which is in the old version, the new one or both.
fn of_tool(kind: Kind, message: impl Into<String>, is_in: [bool; 2]) -> Change {
    Change::new(Part::Tool, kind, message).at(is_in.map(|is_in| is_in.then(String::new)))
}

/// For a tool that is new, or cannot be used in one of the versions.
fn unmatched(old: Option<Option<ToolError>>, new: Option<ToolError>) -> Change {
    let reason = |error: ToolError| match error.note.part {
        Part::Tool => error.note.message,
        _ => format!("at #{}, {}", error.note.pointer, error.note.message),
    };
    let is_in = [old.is_some(), true];
    let (kind, message) = match (old.map(|old| old.map(reason)), new.map(reason)) {
        (None | Some(None), None) => (Kind::Compatible, "the tool was added".to_owned()),
        (None, Some(why)) => {
            (Kind::Unknown, format!("the tool was added, but cannot be used: {why}"))
        }
        (Some(None), Some(why)) => {
            (Kind::Breaking, format!("the tool can no longer be used: {why}"))
        }
        (Some(Some(why)), _) => (
            Kind::Unknown,
            format!("the old version cannot be read, so it was not compared: {why}"),
        ),
    };
    of_tool(kind, message, is_in)
}

fn on_targets(sets: &[Set; 2], positions: [usize; 2], targets: &[Target]) -> Vec<Change> {
    let worse = targets.iter().enumerate().filter_map(|(at, target)| {
        match [0, 1].map(|side| sets[side].shortfalls[at].get(&positions[side])) {
            [None, Some(Shortfall::NotStrict(why))] => {
                let message = format!("on {target}, the tool is now {why}");
                Some(Change { steers_model: true, ..of_tool(Kind::Compatible, message, [true; 2]) })
            }
            [None | Some(Shortfall::NotStrict(_)), Some(Shortfall::Undeclared(why))] => {
                let message = format!("the tool can no longer be declared to {target}: {why}");
                Some(of_tool(Kind::Breaking, message, [true; 2]))
            }
            _ => None,
        }
    });
    worse.collect()
}
