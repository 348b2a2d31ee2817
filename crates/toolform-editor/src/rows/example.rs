//! Rows from an example of a value.

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;
use toolform::json_file::{Exact, FileText, Syntax};

use super::gather::kind_of;
use super::{DEEPEST, Field, Kind, in_typed_text};

impl Field {
    /// The rows that take the value in `text`, or each of the values.
    pub(crate) fn of_example(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "paste a JSON value, such as {{\"city\": \"Oslo\"}}");
        let file = FileText::parse(text, Syntax::Json).map_err(in_typed_text)?;
        let read = Exact::parse(file.json())?;
        let examples =
            if file.values().len() > 1 { read.listed() } else { std::slice::from_ref(&read) };
        infer(&Vec::from_iter(examples), "the example", 0)
    }
}

/// The row for all of `values`, which messages call `name`.
fn infer(values: &[&Exact], name: &str, depth: usize) -> Result<Field> {
    ensure!(depth <= DEEPEST, "rows nest at most {DEEPEST} levels deep");
    if let Some([one, other]) = two_kinds(values) {
        let (one, other) = (one.name(), other.name());
        bail!("{name} has the types {one} and {other}, and a row has one; leave one of them out");
    }
    let mut row =
        Field::new("", values.iter().find_map(|value| kind_of(value)).unwrap_or_default());
    row.nullable = values.contains(&&Exact::Null);
    let present = Vec::from_iter(values.iter().copied().filter(|value| **value != Exact::Null));
    match row.kind {
        Kind::Number => {
            let is_whole = |digits: &str| !digits.contains(['.', 'e', 'E']);
            row.whole =
                present.iter().all(|it| matches!(it, Exact::Number(digits) if is_whole(digits)));
        }
        Kind::Array => {
            let items = Vec::from_iter(present.iter().flat_map(|list| list.listed()));
            // Items of several types may be anything.
            if !items.is_empty() && two_kinds(&items).is_none() {
                row.item = Some(Box::new(infer(&items, name, depth + 1)?));
            }
        }
        Kind::Object => {
            let mut members: IndexMap<&str, Vec<&Exact>> = IndexMap::new();
            for (key, value) in present.iter().flat_map(|object| object.members()) {
                members.entry(key).or_default().push(value);
            }
            for (key, values) in members {
                let property = infer(&values, &super::quote(key), depth + 1)?;
                let required = values.len() == present.len();
                row.properties.push(Field { name: key.to_owned(), required, ..property });
            }
        }
        Kind::String | Kind::Boolean => {}
    }
    Ok(row)
}

fn two_kinds(values: &[&Exact]) -> Option<[Kind; 2]> {
    let mut kinds = values.iter().filter_map(|value| kind_of(value));
    let first = kinds.next()?;
    Some([first, kinds.find(|other| *other != first)?])
}
