//! Turns findings into the entries of a target file.

use serde_json::{Map, Value, json};

use super::finding::{Finding, Outcome, Revision};
use super::subject::{NamePart, Named, OTHERS, Subject, listed};
use crate::schema::Keyword;
use crate::target::{Dialect, NameRule, Section, Support};

/// Entries of a target file that belong together. A later amendment may replace an earlier one's.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Amendment {
    /// The name of the rule that it revises.
    pub rule: String,
    /// The first is that rule's, and lacks only its `source`. Any others keep rules as they were.
    pub entries: Vec<Entry>,
}

/// One key of a table in a target file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Such as `keywords`.
    pub table: &'static str,
    /// Such as `minimum`.
    pub key: String,
    /// The inline table that it holds. No member is null.
    pub value: Map<String, Value>,
}

impl Entry {
    fn new(table: &'static str, key: &str, value: &Value) -> Self {
        let mut value = value.as_object().cloned().unwrap_or_default();
        let is_default = |key: &str, member: &Value| {
            member.is_null()
                || *member == false
                || *member == json!([])
                || (key, member) == ("margin", &json!(0))
        };
        value.retain(|key, member| !is_default(key, member));
        Self { table, key: key.to_owned(), value }
    }
}

pub(super) fn amendments(dialect: &Dialect, findings: &[Finding]) -> Vec<Amendment> {
    let mut amendments = Vec::new();
    for (finding, revision) in findings.iter().filter_map(|it| Some((it, it.revision()?))) {
        let value = match revision {
            Revision::Support(support) => json!(support),
            Revision::Most(most) => json!(most),
        };
        let fact = json!({"value": value, "note": note(&finding.outcome)});
        let entry = match &finding.subject {
            Subject::Key(section, key) => Entry::new(section.key(), key, &fact),
            Subject::Feature(feature) => Entry::new("features", feature.key(), &fact),
            Subject::Limit(limit) => Entry::new("limits", limit.key(), &fact),
            Subject::Name(..) => continue,
        };
        let mut amendment = Amendment { rule: finding.rule(), entries: vec![entry] };
        if finding.subject == Subject::keyword(OTHERS) {
            amendment.entries.extend(unlisted_keywords(dialect));
            amendments.insert(0, amendment);
        } else {
            amendments.push(amendment);
        }
    }
    amendments.extend(Named::ALL.into_iter().filter_map(|named| names(dialect, named, findings)));
    amendments
}

/// The server's own words stay out of the file, which is meant to be shared.
fn note(outcome: &Outcome) -> Option<&'static str> {
    match outcome {
        Outcome::Accepted => Some("Accepted. Whether it is enforced is not known."),
        Outcome::Broken(_) => Some("Accepted, and the model's call broke it."),
        Outcome::Measured { refused: None, .. } => Some("The most that was tried."),
        _ => None,
    }
}

/// `*` was tried with a made-up key, which says nothing of the keywords that it also stood for.
fn unlisted_keywords(dialect: &Dialect) -> impl Iterator<Item = Entry> {
    let section = Section::Keywords;
    let fact = listed(dialect, section, OTHERS);
    let fact = fact.map_or_else(|| json!({"value": Support::Ignored}), |fact| json!(fact));
    Keyword::known()
        .filter(move |key| listed(dialect, section, key).is_none())
        .map(move |key| Entry::new(section.key(), key, &fact))
}

/// A file replaces a name rule whole, so all the findings on one make one amendment.
fn names(dialect: &Dialect, named: Named, findings: &[Finding]) -> Option<Amendment> {
    let mut revised = (findings.iter())
        .filter_map(|finding| match &finding.subject {
            Subject::Name(own, part) if *own == named => Some((part, finding.revision()?)),
            _ => None,
        })
        .peekable();
    revised.peek()?;
    let mut rule = named.rule(dialect).cloned().unwrap_or_default();
    for (part, revision) in revised {
        revise(&mut rule, part, revision);
    }
    (rule.source, rule.note) = (None, None);
    let entries = vec![Entry::new("names", named.key(), &json!(rule))];
    Some(Amendment { rule: format!("names.{}", named.key()), entries })
}

fn revise(rule: &mut NameRule, part: &NamePart, revision: Revision) {
    let is_taken = match revision {
        Revision::Most(most) => return rule.length = Some(most),
        Revision::Support(support) => support.is_accepted(),
    };
    if rule.allows(&part.example()) == is_taken {
        return;
    }
    match part {
        NamePart::Character(character, _) => {
            // A server that refuses one mark is unlikely to take all that were not tried.
            let before = rule.characters.get_or_insert_with(|| "A-Za-z0-9_.:-".to_owned()).clone();
            let before = NameRule { characters: Some(before), ..NameRule::default() };
            let has = |own: char| before.allows(&own.to_string());
            let letters = if has('A') { "A-Za-z0-9" } else { "a-z0-9" };
            // A hyphen is last, where it makes no range.
            let marks = (' '..='~').filter(|it| !it.is_alphanumeric() && *it != '-').chain(['-']);
            let marks = marks.filter(|mark| if mark == character { is_taken } else { has(*mark) });
            rule.characters = Some(letters.chars().chain(marks).collect());
        }
        NamePart::LeadingDigit => {
            rule.first = Some(if is_taken { "A-Za-z0-9_" } else { "A-Za-z_" }.to_owned());
        }
        NamePart::Reserved(name) => rule.reserved.retain(|reserved| reserved != name),
        NamePart::Length => {}
    }
}
