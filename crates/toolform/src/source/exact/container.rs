//! An old object or array, cut into its children and the gaps between them.

use super::gap::{Gap, OldText, has_line_end};
use crate::json::offset_in;
use crate::source::json_file::{items, members};

/// What is between the brackets of an old object or array.
pub(super) struct Container<'t> {
    pub(super) children: Vec<Child<'t>>,
    /// One before each child, and one after the last.
    pub(super) gaps: Vec<Gap<'t>>,
    pub(super) comma: &'static str,
    pub(super) is_multiline: bool,
}

/// Its label and its value are slices of the blanked text.
pub(super) struct Child<'t> {
    pub(super) key: Option<String>,
    /// A member's key and colon.
    pub(super) label: &'t str,
    pub(super) value: &'t str,
}

impl<'t> Container<'t> {
    /// `None` unless `old`, a slice of the blanked text, is an object or an array.
    pub(super) fn of(text: OldText<'t>, old: &'t str) -> Option<Self> {
        let values: Vec<_> = match old.bytes().next()? {
            b'{' => members(old)?.into_iter().map(|(key, it)| (Some(key), it.get())).collect(),
            b'[' => items(old)?.into_iter().map(|it| (None, it.get())).collect(),
            _ => return None,
        };
        Some(Self::cut(text, &old[1..old.len() - 1], values.into_iter()))
    }

    /// One with no children, which has these gaps before, between and after new ones.
    pub(super) fn blank(gaps: &'t [String; 3]) -> Self {
        let is_multiline = has_line_end(&gaps[0]);
        let gaps = gaps.iter().map(|gap| Gap::new(gap)).collect();
        Self { children: Vec::new(), gaps, comma: ",", is_multiline }
    }

    pub(super) fn cut(
        text: OldText<'t>,
        inside: &'t str,
        values: impl Iterator<Item = (Option<String>, &'t str)>,
    ) -> Self {
        let (mut children, mut gaps, mut end) = (Vec::new(), Vec::new(), 0);
        for (key, value) in values {
            let before = &inside[end..offset_in(inside, value)];
            end = offset_in(inside, value) + value.len();
            let (gap, label) = before.split_at(before.find('"').unwrap_or(before.len()));
            gaps.push(Gap::new(text.at(gap)));
            children.push(Child { key, label, value });
        }
        gaps.push(Gap::new(text.at(&inside[end..])));
        Self { children, gaps, comma: ",", is_multiline: has_line_end(inside) }
    }
}
