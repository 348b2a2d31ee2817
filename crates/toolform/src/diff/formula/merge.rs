//! Makes one term of those that are built alike, even where they recur.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::{Formula, Formulas, Term};
use crate::util::HashMap;

/// How often terms may be visited in all, beyond [`VISITS_PER_TERM`].
const VISITS: usize = 2_000_000;
const VISITS_PER_TERM: usize = 40;

impl Term {
    fn children(&mut self) -> SmallVec<[&mut Formula; 2]> {
        match self {
            Self::All(parts) | Self::Text(_, parts) => parts.iter_mut().collect(),
            Self::Property(_, only) | Self::Item(_, only) | Self::Items(_, only) => smallvec![only],
            Self::Opaque { text, .. } => smallvec![text],
            Self::Entries { keys, values } => smallvec![keys, values],
            _ => SmallVec::new(),
        }
    }

    /// All that it says, but for its children.
    fn label(&self) -> String {
        match self {
            Self::All(_) => "all".to_owned(),
            Self::Members(members) => {
                let mut members = Vec::from_iter(members.iter().map(ToString::to_string));
                members.sort_unstable();
                format!("members {}", members.join(","))
            }
            Self::MultipleOf(divisor, _) => format!("multiple {divisor}"),
            Self::Pattern(pattern) => format!("pattern {}", pattern.as_str()),
            Self::Format(name, _) => format!("format {name}"),
            Self::Property(name, _) => format!("property {name}"),
            Self::Entries { .. } => "entries".to_owned(),
            Self::Item(index, _) => format!("item {index}"),
            Self::Items(from, _) => format!("items {from}"),
            Self::Opaque { types, .. } => format!("opaque {types:?}"),
            Self::Text(text, _) => format!("text {text}"),
            Self::Types(_)
            | Self::Bound(..)
            | Self::AtLeast(..)
            | Self::AtMost(..)
            | Self::FormatBound { .. }
            | Self::Required(_)
            | Self::Unique => format!("{self:?}"),
        }
    }
}

impl Formulas {
    /// Afterwards, formulas that are built alike have the same [`canonical`](Self::canonical) one.
    pub(in crate::diff) fn merge(&mut self) {
        let unwrapped = self.unwrapped();
        self.redirect(&unwrapped);
        let classes = self.classes();
        let first = |formula: &Formula| classes[formula.index()].signed(formula.is_positive());
        self.merged = unwrapped.iter().map(first).collect();
        self.redirect(&classes);
    }

    pub(in crate::diff) fn canonical(&self, formula: Formula) -> Formula {
        let merged = self.merged.get(formula.index());
        merged.map_or(formula, |merged| merged.signed(formula.is_positive()))
    }

    fn redirect(&mut self, targets: &[Formula]) {
        for child in self.terms.iter_mut().filter_map(Rc::get_mut).flat_map(Term::children) {
            *child = targets[child.index()].signed(child.is_positive());
        }
    }

    /// For each term, what is left without the conjunctions of one part, which references make.
    fn unwrapped(&self) -> Vec<Formula> {
        let unwrap = |mut formula: Formula| {
            while let Term::All(parts) = &*self[formula]
                && let [only] = parts[..]
            {
                formula = only.signed(formula.is_positive());
            }
            formula
        };
        (0..self.len()).map(Formula::at).map(unwrap).collect()
    }

    /// For each term, the first that is built like it. Terms begin in one class for each label, and
    /// a class is split for as long as its members' children are in different classes.
    fn classes(&mut self) -> Vec<Formula> {
        let own = (0..self.len()).map(Formula::at);
        let mut labels = HashMap::default();
        let by_label = |own: Formula| *labels.entry(self[own].label()).or_insert(own);
        let mut classes = Vec::from_iter(own.clone().map(by_label));
        let children = self.terms.iter_mut().filter_map(Rc::get_mut).map(|term| {
            let is_set = matches!(term, Term::All(_));
            (is_set, term.children().into_iter().map(|child| *child).collect::<SmallVec<[_; 2]>>())
        });
        let children = Vec::from_iter(children);
        let mut has_moved = vec![true; classes.len()];
        for _ in 0..VISITS / classes.len() + VISITS_PER_TERM {
            // A class can split only if a child of one of its members has just moved to another.
            let mut may_split = vec![false; classes.len()];
            for (class, (_, children)) in classes.iter().zip(&children) {
                may_split[class.index()] |= children.iter().any(|child| has_moved[child.index()]);
            }
            let mut seen = HashMap::default();
            let split = own.clone().zip(&classes).zip(&children).map(
                |((own, &class), (is_set, children))| {
                    if !may_split[class.index()] {
                        return class;
                    }
                    let class_of =
                        |child: &Formula| classes[child.index()].signed(child.is_positive());
                    let mut children: SmallVec<[_; 2]> = children.iter().map(class_of).collect();
                    if *is_set {
                        children.sort_unstable();
                        children.dedup();
                    }
                    *seen.entry((class, children)).or_insert(own)
                },
            );
            let split = Vec::from_iter(split);
            if split == classes {
                return classes;
            }
            has_moved = split.iter().zip(&classes).map(|(new, old)| new != old).collect();
            classes = split;
        }
        // Classes that are still splitting prove nothing.
        own.collect()
    }
}
