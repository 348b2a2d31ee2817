//! What lies between the members or items of a container, and whose comments those are.

use crate::json::offset_in;
use crate::source::text::comments_in;

/// A file, and the same with its comments and trailing commas blanked.
#[derive(Clone, Copy)]
pub(super) struct OldText<'t> {
    pub(super) written: &'t str,
    pub(super) json: &'t str,
}

impl<'t> OldText<'t> {
    /// What was written in the place of a slice of the JSON.
    pub(super) fn at(self, slice: &str) -> &'t str {
        &self.written[offset_in(self.json, slice)..][..slice.len()]
    }

    pub(super) fn comments(self, slice: &str) -> Vec<&'t str> {
        let written = self.at(slice);
        if written == slice { Vec::new() } else { comments(written) }
    }
}

pub(super) fn comments(written: &str) -> Vec<&str> {
    comments_in(written).into_iter().map(|bytes| &written[bytes]).collect()
}

/// White space, comments and perhaps a comma. Its parts are without the comma.
#[derive(Default)]
pub(super) struct Gap<'t> {
    pub(super) whole: &'t str,
    pub(super) has_comma: bool,
    /// The comments that end the line of what comes before, with the space before them.
    pub(super) tail: String,
    /// The space after those.
    pub(super) space: String,
    /// The comments that lead up to what follows, with the space after them.
    pub(super) lead: String,
}

impl<'t> Gap<'t> {
    pub(super) fn new(whole: &'t str) -> Self {
        let found = if whole.contains('/') { comments_in(whole) } else { Vec::new() };
        // Each stretch of space, which ends where the comment of the same position begins.
        let starts = std::iter::once(0).chain(found.iter().map(|comment| comment.end));
        let ends = found.iter().map(|comment| comment.start).chain([whole.len()]);
        let spaces: Vec<&str> = starts.zip(ends).map(|(start, end)| &whole[start..end]).collect();
        let comma = spaces.iter().position(|space| space.contains(','));
        let in_tail = spaces.iter().position(|space| has_line_end(space)).or(comma).unwrap_or(0);

        let mut gap = Self { whole, has_comma: comma.is_some(), ..Self::default() };
        for (position, space) in spaces.into_iter().enumerate() {
            let space = space.replace(',', "");
            let comment = found.get(position).map_or("", |bytes| &whole[bytes.clone()]);
            if position < in_tail {
                gap.tail += &(space + comment);
            } else if position == in_tail {
                (gap.space, gap.lead) = (space, comment.to_owned());
            } else {
                gap.lead += &(space + comment);
            }
        }
        gap
    }

    /// The comments of its tail and those of its lead.
    pub(super) fn comments(&self) -> (Vec<&'t str>, Vec<&'t str>) {
        let mut tail = comments(self.whole);
        let lead = tail.split_off(comments(&self.tail).len());
        (tail, lead)
    }

    pub(super) fn has_comments(&self) -> bool {
        !(self.tail.is_empty() && self.lead.is_empty())
    }
}

pub(super) fn has_line_end(text: &str) -> bool {
    text.contains(['\n', '\r'])
}

/// The kind of line end that a file has first.
pub(super) fn line_end(file: &str) -> &'static str {
    match file.find(['\n', '\r']).map(|at| &file.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// Whether what is written next would be part of a `//` comment.
pub(super) fn ends_in_line_comment(gap: &str) -> bool {
    let last = comments_in(gap).pop();
    last.is_some_and(|last| last.end == gap.len() && gap[last].starts_with("//"))
}

/// The indentation of the last line, if `gap` begins one.
pub(super) fn margin(gap: &str) -> Option<&str> {
    let (_, line) = gap.rsplit_once(['\n', '\r'])?;
    Some(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
}

/// `text` with each line after its first moved from one margin to another.
pub(super) fn reindent(text: &str, from: &str, to: &str) -> String {
    let mut lines = text.split_inclusive(['\n', '\r']);
    let first = lines.next().unwrap_or_default().to_owned();
    let mut moved = lines.fold(first, |moved, line| match line.strip_prefix(from) {
        Some(rest) if !line.starts_with(['\n', '\r']) => moved + to + rest,
        _ => moved + line,
    });
    if from.is_empty() && text.ends_with(['\n', '\r']) {
        moved += to;
    }
    moved
}
