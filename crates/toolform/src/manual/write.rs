//! Rows to JSON Schema. Nothing is lost in this direction.

use std::collections::HashMap;

use super::{Field, Kind, Setting};
use crate::exact::{Exact, Layout};

impl Field {
    /// Its JSON Schema, as indented text. What has a [fault](Self::faults) is written as it was
    /// typed, so that it can be corrected there.
    pub fn to_json(&self) -> String {
        Layout::EDITOR.print(&self.to_exact(), "")
    }

    pub(crate) fn to_exact(&self) -> Exact {
        let was_written = |keyword: &str| self.order.keywords.iter().any(|key| key == keyword);
        let name = Exact::from(match self.kind {
            Kind::Number if self.whole => "integer",
            kind => kind.name(),
        });
        let mut keywords = match self.nullable {
            false => vec![("type", name)],
            true if was_written("nullable") => {
                vec![("type", name), ("nullable", Exact::Bool(true))]
            }
            true => vec![("type", Exact::Array(vec![name, "null".into()]))],
        };
        if !self.description.is_empty() {
            keywords.push(("description", self.description.as_str().into()));
        }
        if !self.active_allowed().is_empty() {
            let members = self.allowed.iter().map(|text| literal(text, self.kind == Kind::Number));
            keywords.push(("enum", members.chain(self.nullable.then_some(Exact::Null)).collect()));
        }
        keywords.extend(self.active_settings().map(|(setting, text)| {
            (setting.keyword(), literal(text, setting != Setting::Pattern))
        }));
        match (self.kind, &self.item) {
            (Kind::Array, Some(item)) => keywords.push(("items", item.to_exact())),
            (Kind::Object, _) => {
                let is_new = self.order.keywords.is_empty();
                if !self.properties.is_empty() || was_written("properties") || is_new {
                    let rows =
                        self.properties.iter().map(|row| (row.name.as_str(), row.to_exact()));
                    keywords.push(("properties", Exact::object(rows)));
                }
                let required = self.properties.iter().filter(|row| row.required);
                let mut required: Vec<&str> = required.map(|row| row.name.as_str()).collect();
                arrange(&mut required, &self.order.required, |name| name);
                if !required.is_empty()
                    || (was_written("required") && self.order.required.is_empty())
                {
                    keywords.push(("required", required.into_iter().map(Exact::from).collect()));
                }
            }
            _ => {}
        }
        arrange(&mut keywords, &self.order.keywords, |(keyword, _)| keyword);
        Exact::object(keywords)
    }
}

fn literal(text: &str, is_number: bool) -> Exact {
    match super::number(text) {
        Some(_) if is_number => Exact::Number(text.trim().to_owned()),
        _ => text.into(),
    }
}

/// Puts `items` in the author's order, with the new ones last.
fn arrange<T>(items: &mut [T], order: &[String], name: impl Fn(&T) -> &str) {
    let ranks: HashMap<&str, usize> = order.iter().map(String::as_str).zip(0..).collect();
    items.sort_by_key(|item| ranks.get(name(item)).copied().unwrap_or(usize::MAX));
}
