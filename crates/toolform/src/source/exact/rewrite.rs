//! Writes a new value over old text, and keeps the bytes of all that did not change.
//!
//! A comment moves with the member or item that it stands above or beside. It is dropped only from
//! inside or beside one that is deleted. Where a value changes shape, its comments stay close by.

use std::collections::HashMap;

use serde_json::Value;

use super::container::{Child, Container};
use super::gap::{self, Gap, OldText, has_line_end};
use super::lineage::{Entry, ancestors};
use super::origins::{Descent, Origins, pointer_below};
use super::{Exact, Layout};
use crate::json::offset_in;
use crate::source::text::{values_in, without_comments};
use crate::util::text::strip_bom;

/// `file`, which is well-formed, changed as little as it takes to hold `value`.
pub(super) fn rewrite(file: &str, value: &Exact, descents: &[Descent]) -> String {
    let blanked = without_comments(file);
    let text = OldText { written: file, json: &blanked };
    let json = strip_bom(blanked.trim()).trim();
    let start = offset_in(&blanked, json);
    let root = if descents.is_empty() { None } else { Container::of(text, json) };
    let origins = Origins::find(text, root, descents);
    let writer = Writer::new(text, Layout::of(json, text.at(json)), &origins);
    [&file[..start], &writer.value(json, value, ""), &file[start + json.len()..]].concat()
}

/// The same for JSON Lines, which is a list without brackets or commas.
pub(super) fn rewrite_lines(file: &str, values: &[Exact], descents: &[Descent]) -> String {
    let blanked = without_comments(file);
    let text = OldText { written: file, json: &blanked };
    let old: Vec<&str> =
        values_in(&blanked).into_iter().flatten().map(|bytes| &blanked[bytes]).collect();
    let layout = old.first().map_or(Layout::ONE_LINE, |first| Layout::of(first, text.at(first)));
    let line_end = gap::line_end(file);
    if old.is_empty() {
        let lines = values.iter().map(|value| layout.print(value, "") + line_end);
        let is_mid_line = !strip_bom(file).is_empty() && !file.ends_with(['\n', '\r']);
        return [file, if is_mid_line { line_end } else { "" }].concat()
            + &String::from_iter(lines);
    }
    // What comes before the first value is about the file.
    let head = offset_in(&blanked, old[0]);
    let cut = || Container::cut(text, &blanked[head..], old.iter().map(|value| (None, *value)));
    let origins = Origins::find(text, Some(cut()), descents);
    let (writer, list) = (Writer::new(text, layout, &origins), Container { comma: "", ..cut() });
    file[..head].to_owned()
        + &writer.children(&list, &Vec::from_iter(values.iter().map(|it| (None, it))), "")
}

/// One side of a gap in the new text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side<'s> {
    Bracket,
    /// The heir of the old child at this position.
    Old(usize),
    /// One that is new here, with any comments that it brings from a line with that margin.
    New {
        lead: &'s str,
        tail: &'s str,
        margin: &'s str,
    },
}

#[derive(Clone, Copy)]
struct Writer<'t> {
    text: OldText<'t>,
    layout: Layout<'t>,
    origins: &'t Origins<'t>,
    /// The indentation of the line on which the value begins.
    margin: &'t str,
    line_end: &'static str,
    /// Whether the old value only seems to be the new one's ancestor, its key being another.
    is_guess: bool,
}

impl<'t> Writer<'t> {
    fn new(text: OldText<'t>, layout: Layout<'t>, origins: &'t Origins<'t>) -> Self {
        Self {
            text,
            layout,
            origins,
            margin: "",
            line_end: gap::line_end(text.written),
            is_guess: false,
        }
    }

    /// `pointer` leads to `new` in the whole new value.
    fn value(self, old: &'t str, new: &Exact, pointer: &str) -> String {
        if !self.origins.has_any_below(pointer) && Exact::read(old) == *new {
            return self.text.at(old).to_owned();
        }
        let alike = entries(new).filter(|([open, _], _)| old.starts_with(open));
        let cut = alike.and_then(|(_, entries)| Some((Container::of(self.text, old)?, entries)));
        let Some((container, entries)) = cut else { return self.replace(old, new, pointer) };
        let is_bare = !self.is_guess && !container.gaps.iter().any(Gap::has_comments);
        match (container.children.len(), entries.len()) {
            (_, 0) if is_bare => self.layout.print(new, self.margin),
            (_, 0) if self.is_guess => self.replace(old, new, pointer),
            (0, _) => self.replace(old, new, pointer),
            _ => [&old[..1], &self.children(&container, &entries, pointer), &old[old.len() - 1..]]
                .concat(),
        }
    }

    /// Prints `new` afresh, but for what has moved into it.
    fn print(self, new: &Exact, pointer: &str) -> String {
        match entries(new).filter(|_| self.origins.has_any_below(pointer)) {
            Some(([open, close], entries)) if !entries.is_empty() => {
                let gaps = self.layout.gaps(self.margin);
                [open, &self.children(&Container::blank(&gaps), &entries, pointer), close].concat()
            }
            _ => self.layout.print(new, self.margin),
        }
    }

    /// Prints `new` afresh, with the comments of `old` at its start.
    fn replace(self, old: &str, new: &Exact, pointer: &str) -> String {
        let printed = self.print(new, pointer);
        let opens = printed.len() > 2 && printed.starts_with(['{', '[']);
        let (open, rest) = printed.split_at(usize::from(opens));
        let space = &rest[..rest.len() - rest.trim_start().len()];
        let mut text = open.to_owned();
        for comment in self.origins.comments_left(self.text, old) {
            text.extend([space, comment]);
            if space.is_empty() {
                text += &if comment.starts_with("//") {
                    self.new_line(self.margin)
                } else {
                    " ".into()
                };
            }
        }
        text + rest
    }

    fn new_line(self, margin: &str) -> String {
        [self.line_end, margin].concat()
    }

    /// For each new entry, at its pointer, the position of the old child that it descends from.
    fn ancestors(
        self,
        old: &Container<'t>,
        new: &[Entry<'_>],
        pointers: &[String],
    ) -> Vec<Option<usize>> {
        let children = || old.children.iter();
        let values = Vec::from_iter(children().map(|child| Exact::read(child.value)));
        let entries = children().zip(&values).map(|(it, value)| (it.key.as_deref(), value));
        let positions: HashMap<_, _> = children().map(|it| it.value.as_ptr()).zip(0..).collect();
        let known = pointers.iter().map(|pointer| {
            let known = self.origins.of(pointer)?;
            Some(known.and_then(|it| positions.get(&it.child.value.as_ptr()).copied()))
        });
        let is_free = children().map(|it| !self.origins.is_claimed(self.text, it.value));
        ancestors(&Vec::from_iter(entries), new, &Vec::from_iter(known), is_free.collect())
    }

    /// The new text between the brackets of `old`, which is not empty unless it is blank.
    fn children(self, old: &Container<'t>, new: &[Entry<'_>], pointer: &str) -> String {
        let pointers =
            new.iter().enumerate().map(|(at, (key, _))| pointer_below(pointer, *key, at));
        let pointers = Vec::from_iter(pointers);
        let ancestors = self.ancestors(old, new, &pointers);
        let is_reshaped = (self.is_guess && new.is_empty())
            || new.iter().zip(&ancestors).zip(&pointers).any(|(((key, _), ancestor), pointer)| {
                let old_key = ancestor.and_then(|at| old.children[at].key.as_deref());
                self.origins.of(pointer).is_none() && (self.is_guess || *key != old_key)
            });
        let mut strays = self.strays(old, &ancestors, is_reshaped);
        let layout = if old.is_multiline { self.layout } else { self.layout.on_one_line() };

        let (mut text, mut before, mut neighbour) = (String::new(), Side::Bracket, None);
        for ((&(key, value), ancestor), pointer) in new.iter().zip(ancestors).zip(&pointers) {
            let known = self.origins.of(pointer).flatten();
            let side = match (ancestor, known) {
                (Some(at), _) => Side::Old(at),
                (None, Some(it)) => Side::New { lead: &it.lead, tail: &it.tail, margin: it.margin },
                (None, None) => Side::New { lead: "", tail: "", margin: "" },
            };
            let gap = self.gap(old, before, side, &mut strays);
            let writer =
                Writer { layout, margin: gap::margin(&gap).unwrap_or(self.margin), ..self };
            text += &gap;
            match (ancestor.map(|at| &old.children[at]), known, neighbour) {
                (Some(child), ..) => {
                    text += &self.label(child, key);
                    let is_guess =
                        known.is_none() && (self.is_guess || key != child.key.as_deref());
                    text += &Writer { is_guess, ..writer }.value(child.value, value, pointer);
                    neighbour = Some(child.value).filter(|it| self.text.comments(it).is_empty());
                }
                // It has moved here from another container.
                (None, Some(moved), _) if key.is_some() == moved.child.key.is_some() => {
                    let in_place = Writer { margin: moved.margin, is_guess: false, ..writer };
                    let written = self.label(&moved.child, key)
                        + &in_place.value(moved.child.value, value, pointer);
                    text += &gap::reindent(&written, moved.margin, writer.margin);
                }
                // A new item is laid out like the one before it.
                (None, _, Some(model)) if key.is_none() => {
                    text += &writer.value(model, value, pointer);
                }
                (None, ..) => {
                    text.extend(key.map(|key| layout.label(key)));
                    text += &writer.print(value, pointer);
                }
            }
            before = side;
        }
        text + &self.gap(old, before, Side::Bracket, &mut strays)
    }

    fn label(self, child: &Child<'_>, key: Option<&str>) -> String {
        let written = self.text.at(child.label);
        match (key, child.label.rfind('"')) {
            (Some(new), Some(quote)) if key != child.key.as_deref() => {
                Value::from(new).to_string() + &written[quote + 1..]
            }
            _ => written.to_owned(),
        }
    }

    /// For each old gap, the comments of the children without an heir that come next. Those above a
    /// child may be about more than it. The rest stay too if it may live on in a new child.
    fn strays(
        self,
        old: &Container<'t>,
        ancestors: &[Option<usize>],
        is_reshaped: bool,
    ) -> Vec<Vec<String>> {
        let mut has_heir = vec![false; old.children.len()];
        ancestors.iter().flatten().for_each(|at| has_heir[*at] = true);
        let (mut strays, mut gap) = (vec![Vec::new(); old.gaps.len()], 0);
        for (at, child) in old.children.iter().enumerate() {
            if has_heir[at] {
                gap = at + 1;
                continue;
            }
            if self.origins.is_claimed(self.text, child.value) {
                continue;
            }
            let mut kept = old.gaps[at].comments().1;
            if is_reshaped {
                kept.extend(self.text.comments(child.label));
                kept.extend(self.origins.comments_left(self.text, child.value));
                kept.extend(old.gaps[at + 1].comments().0);
            }
            strays[gap].extend(kept.into_iter().map(str::to_owned));
        }
        strays
    }

    /// What goes between two neighbours in the new text.
    fn gap(
        self,
        old: &Container<'t>,
        before: Side<'_>,
        after: Side<'_>,
        strays: &mut [Vec<String>],
    ) -> String {
        let last = old.gaps.len() - 1;
        // The old gaps that the two had on these sides.
        let behind = match before {
            Side::Bracket => Some(0),
            Side::Old(at) => Some(at + 1),
            Side::New { .. } => None,
        };
        let ahead = match after {
            Side::Bracket => Some(last),
            Side::Old(at) => Some(at),
            Side::New { .. } => None,
        };
        let strays = behind.map(|at| std::mem::take(&mut strays[at])).unwrap_or_default();
        if let Some(at) = behind.filter(|_| behind == ahead && strays.is_empty()) {
            return old.gaps[at].whole.to_owned();
        }

        let margin = gap::margin(&old.gaps[last - 1].space).unwrap_or(self.margin);
        let tail = match before {
            Side::New { tail, .. } => tail,
            _ => behind.map_or("", |at| &old.gaps[at].tail),
        };
        let lead = match after {
            Side::New { lead, margin: from, .. } => gap::reindent(lead, from, margin),
            _ => ahead.map(|at| old.gaps[at].lead.clone()).unwrap_or_default(),
        };
        let model = &old.gaps[match (before, after) {
            (_, Side::Bracket) => last,
            (Side::Bracket, _) => 0,
            (_, Side::Old(at @ 1..)) => at,
            _ => last - 1,
        }];
        let is_between = before != Side::Bracket && after != Side::Bracket;
        let has_comma = is_between || (before != Side::Bracket && model.has_comma);
        let is_bare = tail.is_empty() && lead.is_empty() && strays.is_empty();
        if is_bare && !model.has_comments() && has_comma == model.has_comma {
            return model.whole.to_owned();
        }

        let mut text = [if has_comma { old.comma } else { "" }, tail].concat();
        for comment in &strays {
            text += &if old.is_multiline { self.new_line(margin) } else { " ".to_owned() };
            text += comment;
        }
        let needs_line_end = gap::ends_in_line_comment(&text)
            || (ahead.is_none() && has_line_end(&lead))
            || (old.comma.is_empty() && (is_between || !strays.is_empty()));
        text += &match &model.space {
            space if has_line_end(space) => space.clone(),
            _ if needs_line_end => self.new_line(margin),
            _ if is_between && !model.has_comma => self.layout.space().to_owned(),
            space => space.clone(),
        };
        text + &lead
    }
}

/// The brackets and the children of an object or an array.
fn entries(value: &Exact) -> Option<([&'static str; 2], Vec<Entry<'_>>)> {
    match value {
        Exact::Object(members) => {
            Some((["{", "}"], members.iter().map(|(key, it)| (Some(key.as_str()), it)).collect()))
        }
        Exact::Array(items) => Some((["[", "]"], items.iter().map(|it| (None, it)).collect())),
        _ => None,
    }
}
