//! Which rules of a target are tried, and in which order.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use super::amounts::{self, Search};
use super::sample::{Frame, Sample};
use super::subject::{Bound, NamePart, Named, OTHERS, Subject};
use super::{features, keywords};
use crate::schema::{Class, Keyword, RawSchema, raw_children};
use crate::target::{Dialect, Feature, Section};
use crate::util::IndexSet;

#[derive(Debug, Clone)]
pub(super) struct Trial {
    pub(super) subject: Subject,
    pub(super) method: Method,
    /// What else its samples use. Unless the server took all that, a refusal would say nothing.
    pub(super) needs: Vec<Subject>,
}

#[derive(Debug, Clone)]
pub(super) enum Method {
    /// Sent in turn until one is not refused.
    Samples(Vec<Sample>),
    Search(Bound),
}

impl Trial {
    /// From the usual number to the most, without control requests.
    pub(super) fn requests(&self) -> RangeInclusive<usize> {
        match &self.method {
            Method::Samples(samples) => 1..=samples.len(),
            Method::Search(bound) => 2..=Search::longest(*bound),
        }
    }
}

/// Each trial comes after those that it needs.
pub(super) fn trials(dialect: &Dialect) -> Vec<Trial> {
    let mut waiting = Vec::from_iter(subjects(dialect).filter_map(|it| trial(Frame(dialect), it)));
    let mut planned: Vec<Trial> = Vec::new();
    let is_ready = |trial: &Trial, planned: &[Trial]| {
        trial.needs.iter().all(|need| planned.iter().any(|earlier| earlier.subject == *need))
    };
    while let Some(at) = waiting.iter().position(|trial| is_ready(trial, &planned)) {
        planned.push(waiting.remove(at));
    }
    planned
}

/// Keeps the trials that are wanted, and those that they need.
pub(super) fn narrow(trials: &mut Vec<Trial>, is_wanted: impl Fn(&Subject) -> bool) {
    let mut kept = Vec::new();
    for trial in trials.iter().rev() {
        if is_wanted(&trial.subject) || kept.contains(&trial.subject) {
            kept.extend(trial.needs.iter().chain([&trial.subject]).cloned());
        }
    }
    trials.retain(|trial| kept.contains(&trial.subject));
}

fn subjects(dialect: &Dialect) -> impl Iterator<Item = Subject> {
    let keys = Section::ALL.iter().flat_map(|section| {
        let listed = dialect.section(*section).into_iter().map(|(key, _)| key);
        let keys: IndexSet<&str> = keywords::usual(*section).into_iter().chain(listed).collect();
        keys.into_iter().map(|key| Subject::Key(*section, key.to_owned()))
    });
    let names = Named::ALL.into_iter().flat_map(|named| {
        let characters = [('-', "hyphen"), ('.', "dot"), (':', "colon")];
        let reserved = named.rule(dialect).into_iter().flat_map(|rule| rule.reserved.clone());
        (characters.into_iter().map(|(character, name)| NamePart::Character(character, name)))
            .chain([NamePart::LeadingDigit, NamePart::Length])
            .chain(reserved.map(NamePart::Reserved))
            .map(move |part| Subject::Name(named, part))
    });
    keys.chain(Feature::ALL.iter().copied().map(Subject::Feature))
        .chain(names)
        .chain(dialect.limits().map(|(limit, _)| Subject::Limit(limit)))
}

fn trial(frame: Frame<'_>, subject: Subject) -> Option<Trial> {
    let samples = match &subject {
        Subject::Key(section, key) => keywords::samples(frame, *section, key),
        Subject::Feature(feature) => Vec::from_iter(features::sample(frame, *feature)),
        Subject::Limit(_) | Subject::Name(_, NamePart::Length) => {
            let bound =
                subject.bound(frame.0).filter(|it| amounts::is_cheap(frame, &subject, *it))?;
            let needs = needs(frame, &subject, &amounts::sample(frame, &subject, bound.value + 1)?);
            return Some(Trial { subject, method: Method::Search(bound), needs });
        }
        Subject::Name(named, part) => vec![frame.named(*named, &part.example())],
    };
    let needs = needs(frame, &subject, samples.first()?);
    Some(Trial { subject, method: Method::Samples(samples), needs })
}

fn needs(frame: Frame<'_>, subject: &Subject, sample: &Sample) -> Vec<Subject> {
    let features = match subject {
        Subject::Feature(feature) => features::needs(*feature),
        Subject::Key(Section::Root, key) if ["enum", "const"].contains(&key.as_str()) => {
            &[Feature::ContainerMember]
        }
        _ => &[],
    };
    let mut needs = IndexSet::from_iter(features.iter().copied().map(Subject::Feature));
    for schema in sample.others.iter().chain([&sample.schema]) {
        add_uses(schema, &mut needs);
    }
    // The control request has shown that its own keywords are taken.
    let mut shown = IndexSet::from_iter([subject.clone()]);
    add_uses(&frame.control().schema, &mut shown);
    let is_stand_in = *subject == Subject::keyword(OTHERS);
    needs.into_iter().filter(|need| !shown.contains(need) && !is_stand_in).collect()
}

/// Adds each keyword of a schema, its use beside `$ref` or `anyOf`, and any optional property.
fn add_uses(schema: &Value, used: &mut IndexSet<Subject>) {
    let hosts = [(Keyword::Ref, Section::BesideRef), (Keyword::AnyOf, Section::BesideAnyOf)];
    for key in schema.as_object().into_iter().flat_map(Map::keys) {
        let keyword = Keyword::of(key);
        let is_beside = |host| schema.has(host) && keyword != host;
        let placed = (hosts.into_iter())
            .filter(|(host, _)| is_beside(*host) && keyword.class() != Class::Structural)
            .map(|(_, section)| section);
        for section in placed.chain([Section::Keywords]) {
            used.insert(Subject::Key(section, key.clone()));
        }
    }
    if schema.has(Keyword::Type)
        && schema.named(Keyword::Properties).count() > schema.required().count()
    {
        used.insert(Subject::Feature(Feature::OptionalProperty));
    }
    for child in raw_children(schema) {
        add_uses(child.schema, used);
    }
}
