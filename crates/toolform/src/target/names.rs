//! Which names a provider takes, and legal stand-ins for the others.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Support;
use crate::util::names::{Namespace, fingerprint};

/// Room for an underscore and eight hexadecimal digits.
const FINGERPRINT: usize = 9;

/// The names that a provider takes for tools, or for properties.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NameRule {
    /// The characters allowed, written as inside a regex class: `A-Za-z0-9_-`. All, if unset.
    pub characters: Option<String>,
    /// The characters allowed first, if they are fewer.
    pub first: Option<String>,
    /// The most characters allowed.
    pub length: Option<usize>,
    /// Names that are refused whatever their characters.
    #[serde(default)]
    pub reserved: Vec<String>,
    /// Whether the evidence is thin or conflicts.
    #[serde(default)]
    pub doubtful: bool,
    /// A key of [`Dialect::sources`](super::Dialect::sources).
    pub source: Option<String>,
    /// A remark on the evidence.
    pub note: Option<String>,
}

/// The ranges of a class such as `A-Z_`.
fn ranges(class: &str) -> impl Iterator<Item = RangeInclusive<char>> {
    let mut rest = class.chars();
    std::iter::from_fn(move || {
        let (low, mut ahead) = (rest.next()?, rest.clone());
        Some(match (ahead.next(), ahead.next()) {
            (Some('-'), Some(high)) => {
                rest = ahead;
                low..=high
            }
            _ => low..=low,
        })
    })
}

fn class_has(class: Option<&str>, character: char) -> bool {
    class.is_none_or(|class| ranges(class).any(|range| range.contains(&character)))
}

/// Reads the class only once.
fn class_has_all(class: Option<&str>, name: &str) -> bool {
    class.is_none_or(|class| {
        let ranges = SmallVec::<[_; 8]>::from_iter(ranges(class));
        name.chars().all(|character| ranges.iter().any(|range| range.contains(&character)))
    })
}

/// A legal name for each of `names`, where there is a rule.
pub(crate) fn legal_names(rule: Option<&NameRule>, names: &[&str]) -> Vec<String> {
    match rule.filter(|rule| !names.iter().all(|name| rule.allows(name))) {
        Some(rule) => rule.legalize(names),
        None => names.iter().copied().map(str::to_owned).collect(),
    }
}

impl NameRule {
    /// Whether the provider takes `name`.
    pub(crate) fn allows(&self, name: &str) -> bool {
        name.chars().next().is_some_and(|first| class_has(self.first.as_deref(), first))
            && class_has_all(self.characters.as_deref(), name)
            && self.length.is_none_or(|length| name.chars().count() <= length)
            && !self.reserved.iter().any(|reserved| reserved == name)
    }

    /// What the provider does with `name`.
    pub(crate) fn support(&self, name: &str) -> Support {
        let otherwise = if self.doubtful { Support::Doubtful } else { Support::Refused };
        if self.allows(name) { Support::Ignored } else { otherwise }
    }

    /// Whether the names that toolform makes up are legal.
    pub(super) fn leaves_room(&self) -> bool {
        ["abcdefghijklmnop", "qrstuvwxyz_", "x_0123456789", "key", "value", "json"]
            .into_iter()
            .all(|name| self.allows(name))
            && self.length.is_none_or(|length| length >= 32)
    }

    /// A legal name for each of `names`, which must differ. Legal ones stay, and what the others
    /// become does not depend on their order.
    fn legalize(&self, names: &[&str]) -> Vec<String> {
        let mut legal: Vec<String> = names.iter().map(|name| self.respell(name)).collect();
        let mut claims: HashMap<String, usize> = HashMap::new();
        for name in &legal {
            *claims.entry(name.clone()).or_default() += 1;
        }
        let is_uncontested = |at: usize| {
            self.allows(&legal[at]) && (legal[at] == names[at] || claims[&legal[at]] == 1)
        };
        let (uncontested, mut contested): (Vec<usize>, Vec<usize>) =
            (0..names.len()).partition(|at| is_uncontested(*at));
        let mut taken: Namespace = uncontested.iter().map(|at| legal[*at].as_str()).collect();
        contested.sort_by_key(|at| names[*at]);
        for at in contested {
            // Two more characters are kept free, for a number in case even the fingerprint is taken.
            let room =
                self.length.map_or(usize::MAX, |length| length.saturating_sub(FINGERPRINT + 2));
            let stem: String = legal[at].chars().take(room).collect();
            legal[at] = taken.claim(&format!("{stem}_{:08x}", fingerprint(names[at])));
        }
        legal
    }

    /// `where[colour]` as `where_colour`. The result may still be too long, or taken.
    fn respell(&self, name: &str) -> String {
        if self.allows(name) {
            return name.to_owned();
        }
        let words = name.split(|character| !class_has(self.characters.as_deref(), character));
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        match name.chars().next() {
            None => "x".to_owned(),
            Some(first) if !class_has(self.first.as_deref(), first) => format!("x_{name}"),
            Some(_) if self.reserved.contains(&name) => {
                format!("{}_", name.trim_start_matches('$'))
            }
            Some(_) => name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule() -> NameRule {
        toml::from_str("first = 'A-Za-z_'\ncharacters = 'A-Za-z0-9_-'\nlength = 32").unwrap()
    }

    #[test]
    fn stand_ins_are_readable() {
        let names = rule().legalize(&["where[colour]", "$top", "2fa", "kept-as-is"]);
        assert_eq!(names, ["where_colour", "top", "x_2fa", "kept-as-is"]);
    }

    #[test]
    fn collisions_are_resolved_the_same_way_in_any_order() {
        let long = "n".repeat(40);
        let mut names = vec!["a.b", "a b", "a_b", "", "名前", &long];
        let forward = rule().legalize(&names);
        names.reverse();
        let mut backward = rule().legalize(&names);
        backward.reverse();
        assert_eq!(forward, backward);
        assert_eq!(forward[2], "a_b");
        assert!(forward.iter().all(|name| rule().allows(name)));
        assert_eq!(forward.iter().collect::<std::collections::HashSet<_>>().len(), 6);
    }
}
