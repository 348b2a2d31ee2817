//! What keeps rows from being saved.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use serde_json::{Number, json};
use toolform::Schema;

use super::number::{self, compare, is_whole};
use super::{DEEPEST, Field, Kind, Setting, quote};

/// Lower and upper bounds, and whether the two may be equal.
const RANGES: [(Setting, Setting, bool); 6] = [
    (Setting::MinLength, Setting::MaxLength, true),
    (Setting::MinItems, Setting::MaxItems, true),
    (Setting::Minimum, Setting::Maximum, true),
    (Setting::Minimum, Setting::ExclusiveMaximum, false),
    (Setting::ExclusiveMinimum, Setting::Maximum, false),
    (Setting::ExclusiveMinimum, Setting::ExclusiveMaximum, false),
];

const A_NUMBER: &str = "a number, such as 10 or -0.5";

/// A mistake in one row, such as a bad regex or a repeated name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Fault {
    /// The path to the row: positions among each row's properties, which its item follows.
    pub(crate) row: Vec<usize>,
    /// Where in the row it is.
    pub(crate) control: Control,
    /// What is wrong, and what to do about it.
    pub(crate) message: String,
}

/// A part of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Control {
    Name,
    Kind,
    Allowed,
    #[serde(untagged)]
    Setting(Setting),
}

impl Field {
    /// The mistakes in this row and in those below it.
    pub(crate) fn faults(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        self.collect_faults(&[], &mut faults);
        faults
    }

    fn collect_faults(&self, path: &[usize], faults: &mut Vec<Fault>) {
        let fault = |row: &[usize], control, message| Fault { row: row.to_vec(), control, message };
        let of_settings = self.setting_faults().into_iter();
        let mut own =
            Vec::from_iter(of_settings.map(|(at, message)| (Control::Setting(at), message)));
        own.extend(self.allowed_fault().map(|message| (Control::Allowed, message)));
        if own.is_empty() {
            own = self.contradictions();
            own.retain(|(_, message)| !self.tolerated.contains(message));
        }
        faults.extend(own.into_iter().map(|(control, message)| fault(path, control, message)));
        if path.len() == DEEPEST && self.rows().next().is_some() {
            let message = format!("rows nest at most {DEEPEST} levels deep");
            return faults.push(fault(path, Control::Kind, message));
        }
        let mut names = HashSet::new();
        for (position, row) in self.rows().enumerate() {
            let path = [path, &[position]].concat();
            let is_property = position < self.active_properties().len();
            if is_property && row.name.is_empty() {
                faults.push(fault(&path, Control::Name, "give this property a name".to_owned()));
            } else if is_property && !names.insert(&row.name) {
                let message = format!("another property is named {}", quote(&row.name));
                faults.push(fault(&path, Control::Name, message));
            }
            row.collect_faults(&path, faults);
        }
    }

    fn setting_faults(&self) -> Vec<(Setting, String)> {
        let (mut faults, mut bounds) = (Vec::new(), BTreeMap::new());
        for (setting, text) in self.active_settings() {
            if setting == Setting::Pattern {
                let error = Schema::new(&json!({setting.keyword(): text})).err();
                faults.extend(error.map(|error| (setting, error.message)));
            } else if setting == Setting::Default && setting.value(text, self.kind).is_none() {
                let wanted = match self.kind {
                    Kind::Boolean => "true or false",
                    Kind::Array => "a list in JSON, such as [] or [\"a\"]",
                    Kind::Object => "an object in JSON, such as {}",
                    Kind::Number | Kind::String => A_NUMBER,
                };
                faults.push((setting, format!("write {wanted}")));
            }
            if !setting.is_numeric() {
                continue;
            }
            match bound(setting, text) {
                Ok(value) => {
                    bounds.insert(setting, value);
                }
                Err(wanted) => faults.push((setting, format!("write {wanted}"))),
            }
        }
        for (lower, upper, may_meet) in RANGES {
            let Some((low, high)) = bounds.get(&lower).zip(bounds.get(&upper)) else { continue };
            let relation = match compare(low, high) {
                Some(Ordering::Greater) => "is above",
                Some(Ordering::Equal) if !may_meet => "equals",
                _ => continue,
            };
            let (low, high) = (lower.label().to_lowercase(), upper.label().to_lowercase());
            faults.push((lower, format!("the {low} {relation} the {high}, so nothing would fit")));
        }
        faults
    }

    fn allowed_fault(&self) -> Option<String> {
        let mut seen = HashSet::new();
        self.active_allowed().iter().find_map(|member| {
            let complaint = match (self.kind, number::parse(member)) {
                (Kind::Number, None) => "is not a number",
                (Kind::Number, Some(value)) if self.whole && !is_whole(&value) => {
                    "is not a whole number"
                }
                _ if !seen.insert(member) => "is listed twice",
                _ => return None,
            };
            Some(format!("{} {complaint}", quote(member)))
        })
    }
}

/// The value of a numeric setting, or what it should have been.
fn bound(setting: Setting, text: &str) -> Result<Number, &'static str> {
    let value = number::parse(text);
    match (setting, setting.kind()) {
        (Setting::MultipleOf, _) => {
            value.filter(|step| step.as_f64() > Some(0.0)).ok_or("a number above 0")
        }
        (_, Some(Kind::Number)) => value.ok_or(A_NUMBER),
        _ => value
            .filter(|count| is_whole(count) && count.as_f64() >= Some(0.0))
            .ok_or("a whole number, 0 or more"),
    }
}
