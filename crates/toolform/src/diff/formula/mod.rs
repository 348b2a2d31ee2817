//! Sets of JSON values, as formulas that can be negated and combined.
//!
//! Both versions of a schema go into one graph, in which equal parts are [merged](Formulas::merge).

mod keywords;
mod merge;
mod version;

use std::ops::{Index, Not};
use std::rc::Rc;

use serde_json::{Number, Value};

pub(super) use self::version::{Reading, Version};
use crate::json::{Types, ValueList};
use crate::schema::{Keyword, Pattern, Schema, SubschemaId};

/// A [`Term`], or its negation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Formula(usize);

impl Formula {
    pub(super) const TRUE: Self = Self(0);
    pub(super) const FALSE: Self = Self(1);

    fn at(index: usize) -> Self {
        Self(index << 1)
    }

    fn index(self) -> usize {
        self.0 >> 1
    }

    pub(super) fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// The formula itself if `holds`, and otherwise its negation.
    pub(super) fn signed(self, holds: bool) -> Self {
        if holds { self } else { !self }
    }
}

impl Not for Formula {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A statement about a value. As with a keyword, it is true of the types that it does not
/// [restrict](Self::restricts).
#[derive(Debug)]
pub(super) enum Term {
    All(Vec<Formula>),
    Types(Types),
    /// It is one of these scalars.
    Members(ValueList),
    /// A lower bound if it is `minimum` or `exclusiveMinimum`, and else an upper one.
    Bound(Keyword, Number),
    /// With a schema that says only this, since the validator knows how fractions divide.
    MultipleOf(Number, Schema),
    /// In characters, items or keys.
    AtLeast(Types, u64),
    AtMost(Types, u64),
    Pattern(Pattern),
    Format(&'static str, fn(&str) -> bool),
    FormatBound {
        keyword: Keyword,
        format: String,
        limit: String,
    },
    Required(String),
    Property(String, Formula),
    /// Each member whose key is one of `keys` is one of `values`.
    Entries {
        keys: Formula,
        values: Formula,
    },
    Item(usize, Formula),
    /// Each item from this position on.
    Items(usize, Formula),
    Unique,
    /// A whole subschema that only the validator understands. Two are the same if their
    /// [`Text`](Self::Text) is.
    Opaque {
        types: Types,
        schema: Schema,
        id: SubschemaId,
        text: Formula,
    },
    /// A subschema's rules as they are written, with those of its children. It is only compared.
    Text(String, Vec<Formula>),
}

impl Term {
    pub(super) fn restricts(&self) -> Types {
        match self {
            Self::All(_) | Self::Types(_) | Self::Members(_) | Self::Text(..) => Types::ALL,
            Self::Bound(..) | Self::MultipleOf(..) => Types::NUMBER,
            Self::AtLeast(types, _) | Self::AtMost(types, _) | Self::Opaque { types, .. } => *types,
            Self::Pattern(_) | Self::Format(..) | Self::FormatBound { .. } => Types::STRING,
            Self::Required(_) | Self::Property(..) | Self::Entries { .. } => Types::OBJECT,
            Self::Item(..) | Self::Items(..) | Self::Unique => Types::ARRAY,
        }
    }
}

/// The terms that formulas refer to. Every cycle among them enters a member or an item.
#[derive(Debug)]
pub(super) struct Formulas {
    /// Shared, so that one can be read while others are added.
    terms: Vec<Rc<Term>>,
    /// What each term was merged into.
    merged: Vec<Formula>,
}

impl Formulas {
    pub(super) fn new() -> Self {
        Self { terms: vec![Term::All(Vec::new()).into()], merged: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn add(&mut self, term: Term) -> Formula {
        self.terms.push(term.into());
        Formula::at(self.terms.len() - 1)
    }

    /// A formula that is [defined](Self::define) later, so that it can be part of a cycle.
    fn reserve(&mut self) -> Formula {
        self.add(Term::All(Vec::new()))
    }

    fn define(&mut self, reserved: Formula, term: Term) {
        self.terms[reserved.index()] = term.into();
    }

    pub(super) fn all(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let parts = Vec::from_iter(parts.into_iter().filter(|part| *part != Formula::TRUE));
        match parts[..] {
            [] => Formula::TRUE,
            [only] => only,
            _ if parts.contains(&Formula::FALSE) => Formula::FALSE,
            _ => self.add(Term::All(parts)),
        }
    }

    pub(super) fn any(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        !self.all(parts.into_iter().map(Not::not))
    }

    /// The strings `names`.
    pub(super) fn names<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) -> Formula {
        self.add(Term::Members(Vec::from_iter(names.into_iter().map(Value::from)).into()))
    }

    /// Exactly the values `members`.
    pub(super) fn members<'v>(&mut self, members: impl IntoIterator<Item = &'v Value>) -> Formula {
        let (mut scalars, mut choices) = (Vec::new(), Vec::new());
        for member in members {
            let types = Types::of_value(member);
            let mut parts = Vec::new();
            match member {
                Value::Array(items) => {
                    for (index, item) in items.iter().enumerate() {
                        let item = self.members([item]);
                        parts.push(self.add(Term::Item(index, item)));
                    }
                    parts.push(self.add(Term::AtLeast(types, items.len() as u64)));
                    parts.push(self.add(Term::AtMost(types, items.len() as u64)));
                }
                Value::Object(entries) => {
                    for (key, value) in entries {
                        let value = self.members([value]);
                        parts.push(self.add(Term::Required(key.clone())));
                        parts.push(self.add(Term::Property(key.clone(), value)));
                    }
                    let keys = !self.names(entries.keys().map(String::as_str));
                    parts.push(self.add(Term::Entries { keys, values: Formula::FALSE }));
                }
                _ => {
                    scalars.push(member.clone());
                    continue;
                }
            }
            parts.insert(0, self.add(Term::Types(types)));
            choices.push(self.all(parts));
        }
        if !scalars.is_empty() {
            choices.insert(0, self.add(Term::Members(scalars.into())));
        }
        self.any(choices)
    }
}

impl Index<Formula> for Formulas {
    type Output = Rc<Term>;
    fn index(&self, formula: Formula) -> &Rc<Term> {
        &self.terms[formula.index()]
    }
}
