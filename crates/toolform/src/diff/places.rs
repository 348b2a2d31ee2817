//! Finds each change's place in a file, in time that grows with the file and not with its square.

use super::Site;
use super::sets::Origin;
use crate::check::{Place, with_key};
use crate::json::Outline;
use crate::note::Part;
use crate::source::{TextPosition, ToolsFile};

pub(super) fn locate<'c>(
    file: &ToolsFile,
    sites: impl Iterator<Item = ((Part, &'c mut Option<Site>), Option<Origin>)>,
) {
    let mut outline = Outline::new(file.source().json());
    let spanned = sites.filter_map(|((part, site), origin)| {
        let site = site.as_mut()?;
        let span = outline.span(&pointer(file, origin?, part, &site.pointer)?);
        Some((with_key(file.source(), span), site))
    });
    let mut spanned = Vec::from_iter(spanned);
    spanned.sort_by_key(|(span, _)| span.start);
    let mut position = TextPosition::START;
    for (span, site) in spanned {
        position = position.seek(file.text(), span.start);
        site.place = Some(Place { span, line: position.line, column: position.column });
    }
}

/// A pointer into the file, for one into a `part` of a tool.
fn pointer(file: &ToolsFile, origin: Origin, part: Part, within: &str) -> Option<String> {
    let entry = match origin {
        Origin::Entry(position) => file.entries().get(position).or(file.response_format())?,
        Origin::BuiltIn(position) => return Some(file.built_in().get(position)?.pointer.clone()),
    };
    Some(match part {
        Part::Tool if !within.is_empty() => [entry.location().fields(), within].concat(),
        _ => [entry.pointer(part), within].concat(),
    })
}
