//! The rule that a trial is about, and what a target says of it.

use std::fmt;

use crate::target::{Dialect, Fact, Feature, Limit, NameRule, Section, Support};

/// The key for all that a section does not list.
pub(super) const OTHERS: &str = "*";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    /// A keyword or a format.
    Key(Section, String),
    Feature(Feature),
    Limit(Limit),
    Name(Named, NamePart),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Named {
    Tool,
    Property,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum NamePart {
    /// With the character's own name.
    Character(char, &'static str),
    LeadingDigit,
    Reserved(String),
    Length,
}

/// The most of something that a target says is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Bound {
    pub(super) value: usize,
    /// The most that toolform sends.
    pub(super) allowance: usize,
    pub(super) is_doubtful: bool,
}

impl Named {
    pub(super) const ALL: [Self; 2] = [Self::Tool, Self::Property];

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Property => "property",
        }
    }

    pub(super) fn rule(self, dialect: &Dialect) -> Option<&NameRule> {
        match self {
            Self::Tool => dialect.tool_names(),
            Self::Property => dialect.property_names(),
        }
    }
}

impl NamePart {
    /// A name that is plain but for this part.
    pub(super) fn example(&self) -> String {
        match self {
            Self::Character(character, _) => format!("a{character}b"),
            Self::LeadingDigit => "1a".to_owned(),
            Self::Reserved(name) => name.clone(),
            Self::Length => "a".to_owned(),
        }
    }
}

impl Subject {
    pub(super) fn keyword(name: &str) -> Self {
        Self::Key(Section::Keywords, name.to_owned())
    }

    /// Whether `name` is its own, or that of a table that holds it.
    pub(super) fn is_under(&self, name: &str) -> bool {
        let own = self.to_string();
        own.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// What the target says. Of a limit, that is what it says of going past it.
    pub(super) fn support(&self, dialect: &Dialect) -> Support {
        if let Some(bound) = self.bound(dialect) {
            return if bound.is_doubtful { Support::Doubtful } else { Support::Refused };
        }
        match self {
            Self::Key(section, key) => (listed(dialect, *section, key))
                .or_else(|| listed(dialect, *section, OTHERS))
                .map_or(Support::Ignored, |fact| fact.value),
            Self::Feature(feature) => dialect.feature(*feature),
            Self::Name(named, part) => {
                named.rule(dialect).map_or(Support::Ignored, |rule| rule.support(&part.example()))
            }
            Self::Limit(_) => Support::Ignored,
        }
    }

    pub(super) fn bound(&self, dialect: &Dialect) -> Option<Bound> {
        match self {
            Self::Limit(limit) => dialect.limits.get(limit).map(|fact| Bound {
                value: fact.value,
                allowance: dialect.allowance(*limit),
                is_doubtful: fact.doubtful,
            }),
            Self::Name(named, NamePart::Length) => {
                let rule = named.rule(dialect)?;
                let value = rule.length?;
                Some(Bound { value, allowance: value, is_doubtful: rule.doubtful })
            }
            _ => None,
        }
    }
}

pub(super) fn listed<'a>(
    dialect: &'a Dialect,
    section: Section,
    key: &str,
) -> Option<&'a Fact<Support>> {
    dialect.section(section).into_iter().find(|(own, _)| *own == key).map(|(_, fact)| fact)
}

/// Its place in a target file, such as `keywords.minimum`.
impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(section, key) => write!(f, "{}.{key}", section.key()),
            Self::Feature(feature) => write!(f, "features.{}", feature.key()),
            Self::Limit(limit) => write!(f, "limits.{}", limit.key()),
            Self::Name(named, part) => {
                write!(f, "names.{}.", named.key())?;
                match part {
                    NamePart::Character(_, name) => f.write_str(name),
                    NamePart::LeadingDigit => f.write_str("leading-digit"),
                    NamePart::Reserved(name) => write!(f, "reserved.{name}"),
                    NamePart::Length => f.write_str("length"),
                }
            }
        }
    }
}
