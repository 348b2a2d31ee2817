//! Settings that are well-formed, but that nothing can satisfy or that cannot have been meant.

use std::collections::{BTreeMap, HashSet};

use toolform::Schema;
use toolform::json_file::Exact;

use super::number::{self, Bound, Decimal};
use super::{Control, Dialect, Field, Kind, Setting, quote};

impl Field {
    /// Those of this row alone.
    pub(super) fn contradictions(&self) -> Vec<(Control, String)> {
        let blank = (!self.name.is_empty() && self.name.trim().is_empty())
            .then(|| "give this property a name that is more than spaces".to_owned());
        let found = [
            (Control::Name, blank),
            (Control::Setting(Setting::Pattern), self.regex_literal()),
            (Control::Setting(Setting::MinItems), self.too_few_distinct_items()),
            (Control::Allowed, self.repeated_number().or_else(|| self.refused_member())),
            (Control::Setting(Setting::Default), self.refused_default()),
        ];
        let found = found.into_iter().filter_map(|(control, message)| Some((control, message?)));
        found.chain(self.empty_range()).collect()
    }

    fn setting(&self, wanted: Setting) -> Option<&str> {
        self.active_settings().find(|(setting, _)| *setting == wanted).map(|(_, text)| text)
    }

    /// A regex that was pasted with JavaScript's slashes would have to match them.
    fn regex_literal(&self) -> Option<String> {
        let (body, flags) =
            self.setting(Setting::Pattern)?.trim().strip_prefix('/')?.rsplit_once('/')?;
        let advice = match flags {
            _ if body.is_empty() || !flags.chars().all(|flag| "dgimsuvy".contains(flag)) => {
                return None;
            }
            _ if flags.contains('i') => ". It takes no flags, so write `[aA]` for either case",
            "" => ". To match a slash at its start, write `\\/`",
            _ => ". It takes no flags",
        };
        Some(format!("write the regex without the slashes around it, as `{body}`{advice}"))
    }

    fn empty_range(&self) -> Option<(Control, String)> {
        let decimal = |setting| Decimal::parse(self.setting(setting)?);
        let bounds = |settings: [Setting; 2]| {
            settings.into_iter().zip([false, true]).filter_map(move |(setting, is_exclusive)| {
                Some((setting, Bound { value: decimal(setting)?, is_exclusive }))
            })
        };
        let steps =
            decimal(Setting::MultipleOf).into_iter().chain(self.whole.then_some(Decimal::ONE));
        let steps = Some(Vec::from_iter(steps)).filter(|steps| !steps.is_empty())?;
        let (lower, _) =
            bounds([Setting::Minimum, Setting::ExclusiveMinimum]).find(|(_, low)| {
                bounds([Setting::Maximum, Setting::ExclusiveMaximum])
                    .any(|(_, high)| number::has_multiple(&steps, *low, high) == Some(false))
            })?;
        let wanted = match self.setting(Setting::MultipleOf) {
            Some(step) if self.whole => format!("whole multiple of {step}"),
            Some(step) => format!("multiple of {step}"),
            None => "whole number".to_owned(),
        };
        let message = format!("no {wanted} lies between the bounds, so nothing would fit");
        Some((Control::Setting(lower), message))
    }

    fn too_few_distinct_items(&self) -> Option<String> {
        let least = number::parse(self.setting(Setting::MinItems)?)?.as_f64()?;
        let item = self.item().filter(|_| self.unique)?;
        let values = match (item.kind, item.active_allowed().len()) {
            (Kind::Boolean, _) => 2,
            (_, 0) => return None,
            (_, allowed) => allowed,
        } + usize::from(item.nullable);
        (least > values as f64).then(|| {
            format!("the items are unique and there are only {values} to choose from, so nothing would fit")
        })
    }

    fn repeated_number(&self) -> Option<String> {
        let mut seen = HashSet::new();
        let mut members = self.active_allowed().iter().filter(|_| self.kind == Kind::Number);
        let twin = members.find(|member| !seen.insert(number::identity(member)))?;
        Some(format!("{} is the same number as an earlier value", quote(twin)))
    }

    fn refused_member(&self) -> Option<String> {
        let allowed = Some(self.active_allowed()).filter(|allowed| !allowed.is_empty())?;
        let rules = self.active_settings().filter(|(setting, _)| setting.kind().is_some());
        rules.into_iter().find_map(|(setting, text)| {
            let settings = BTreeMap::from([(setting, text.to_owned())]);
            let schema = Self { settings, ..Self::new("", self.kind) }.compile()?;
            let refused = allowed.iter().find(|member| {
                let value = match number::parse(member) {
                    Some(number) if self.kind == Kind::Number => number.into(),
                    _ => serde_json::Value::from(member.as_str()),
                };
                schema.validate(&value).is_err()
            })?;
            let label = setting.label().to_lowercase();
            Some(format!(
                "{} does not fit the setting “{label}”, so it could never be used",
                quote(refused)
            ))
        })
    }

    fn refused_default(&self) -> Option<String> {
        let default = Setting::Default.value(self.setting(Setting::Default)?, self.kind)?;
        let error = self.compile()?.validate(&default.to_value().ok()?).err()?;
        Some(match default {
            Exact::Null if !self.nullable => {
                "the default is null, which needs Allow null".to_owned()
            }
            _ => format!("the default does not fit this row: {}", error.problems().first()?),
        })
    }

    fn compile(&self) -> Option<Schema> {
        Schema::new(&self.write_anew(Dialect::default()).to_value().ok()?).ok()
    }
}
