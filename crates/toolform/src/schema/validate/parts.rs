//! Verdicts on single subschemas, and which subschemas apply to a value.

use std::sync::{Arc, OnceLock};

use super::engine::Pieces;
use crate::json::{Json, Path, Step};
use crate::schema::{Document, Ids, Keyword, Schema, Subschema, SubschemaId};
use crate::util::{IndexSet, budget};

/// The cost of asking about one subschema, in the budget's steps.
const QUESTION: usize = 20;

pub(crate) struct SubschemaValidator {
    pub(crate) document: Document,
    /// Most valid calls never need this.
    pieces: OnceLock<Pieces>,
}

/// Which subschemas to follow where a value may pass or fail them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Follow {
    /// Every one that can bear on the verdict.
    All,
    /// Those that a valid value passes, which is what `unevaluatedProperties` goes by.
    Passed,
    /// Those that say what a valid value is: no `if`, and of a union the first branch that it passes.
    Binding,
}

impl SubschemaValidator {
    pub(crate) fn new(document: Document) -> Arc<Self> {
        Arc::new(Self { document, pieces: OnceLock::new() })
    }

    /// Whether `value` passes one subschema, or one of its keywords that hold data.
    pub(crate) fn passes(
        self: &Arc<Self>,
        id: SubschemaId,
        keyword: Option<Keyword>,
        value: &Json<'_>,
    ) -> bool {
        if !budget::spend(QUESTION) {
            return false;
        }
        let pieces = self.pieces.get_or_init(|| Pieces::of(&self.document));
        let verdict = match keyword {
            Some(keyword) => pieces.passes_keyword(self, (id, keyword), value),
            None => pieces.passes(self, id, value),
        };
        verdict.unwrap_or_else(|| {
            budget::exhaust();
            false
        })
    }

    /// `ids`, and the subschemas that these apply to the same value.
    pub(crate) fn in_place(
        self: &Arc<Self>,
        ids: &[SubschemaId],
        value: &Json<'_>,
        follow: Follow,
    ) -> Vec<&Subschema> {
        let document = &self.document;
        let passes = |id: &SubschemaId| self.passes(*id, None, value);
        let mut found: IndexSet<SubschemaId> = ids.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = found.get_index(next)
            && budget::spend(QUESTION)
        {
            next += 1;
            let subschema = &document[id];
            found.extend(document.conjuncts(id));
            if follow == Follow::All {
                found.extend(subschema.in_place());
                continue;
            }
            let most = if follow == Follow::Binding { 1 } else { usize::MAX };
            for union in Keyword::UNIONS {
                found.extend(subschema.list(union).iter().copied().filter(passes).take(most));
            }
            if let Some(condition) = subschema.one(Keyword::If) {
                let holds = passes(&condition);
                if holds && follow == Follow::Passed {
                    found.insert(condition);
                }
                found.extend(subschema.one(if holds { Keyword::Then } else { Keyword::Else }));
            }
            for (name, dependent) in
                subschema.named(Keyword::DependentSchemas).into_iter().flatten()
            {
                if budget::spend(1) && value.get(name).is_some() {
                    found.insert(*dependent);
                }
            }
        }
        found.into_iter().map(|id| &document[id]).collect()
    }

    /// What the subschemas of an object apply to its member `key`.
    pub(crate) fn for_member(
        self: &Arc<Self>,
        applied: &[&Subschema],
        (key, member): (&str, &Json<'_>),
        follow: Follow,
    ) -> Ids {
        let mut ids: Ids = applied.iter().flat_map(|subschema| subschema.for_member(key)).collect();
        if ids.is_empty() || follow == Follow::All {
            ids.extend(self.optional(applied, Keyword::UnevaluatedProperties, member, follow));
        }
        ids
    }

    /// What the subschemas of an array apply to its item at `index`.
    pub(crate) fn for_item(
        self: &Arc<Self>,
        applied: &[&Subschema],
        (index, item): (usize, &Json<'_>),
        follow: Follow,
    ) -> Ids {
        let mut ids: Ids =
            applied.iter().filter_map(|subschema| subschema.for_item(index)).collect();
        ids.extend(self.optional(applied, Keyword::Contains, item, follow));
        if ids.is_empty() || follow == Follow::All {
            ids.extend(self.optional(applied, Keyword::UnevaluatedItems, item, follow));
        }
        ids
    }

    /// The subschemas under a keyword that a child of a valid value need not pass.
    fn optional(
        self: &Arc<Self>,
        applied: &[&Subschema],
        keyword: Keyword,
        child: &Json<'_>,
        follow: Follow,
    ) -> Ids {
        let ids = applied.iter().filter_map(|subschema| subschema.one(keyword));
        ids.filter(|id| follow == Follow::All || self.passes(*id, None, child)).collect()
    }
}

impl Schema {
    /// The subschemas that the part of a valid value at `path` passes.
    pub(crate) fn applied_at(&self, mut value: &Json<'_>, path: &Path) -> Vec<&Subschema> {
        let (parts, follow) = (&self.validator().parts, Follow::Passed);
        let mut applied = parts.in_place(&[self.document().root()], value, follow);
        for step in path.steps() {
            value = value.at(step).unwrap_or(&Json::Null);
            let ids = match step {
                Step::Key(key) => parts.for_member(&applied, (key, value), follow),
                Step::Index(index) => parts.for_item(&applied, (*index, value), follow),
            };
            applied = parts.in_place(&ids, value, follow);
        }
        applied
    }
}
