//! What wide unions and conjunctions cost.
//!
//! The crate judges a scalar by any number of subschemas without a look that could be charged. So
//! a subschema that applies many others to the same value pays for them all before it starts.

use crate::schema::{Document, SubschemaId};

/// How many subschemas may judge one value free of charge.
pub(super) const FREE: usize = 64;

/// The steps to charge on entering each subschema.
pub(super) struct Costs(Vec<Option<usize>>);

impl Costs {
    /// Those of so few subschemas that all are free.
    pub(super) const NONE: Self = Self(Vec::new());

    /// The document's chains must be known to end.
    pub(super) fn of(document: &Document) -> Self {
        let count = document.subschemas.len();
        if count <= FREE {
            return Self::NONE;
        }
        let mut costs = Self(vec![None; count]);
        for index in 0..count {
            costs.count(document, SubschemaId(index));
        }
        costs
    }

    pub(super) fn charged(&self, id: SubschemaId) -> Option<usize> {
        self.0.get(id.0).copied().flatten().filter(|steps| *steps > FREE)
    }

    pub(super) fn charges_any(&self) -> bool {
        self.0.iter().any(|steps| *steps > Some(FREE))
    }

    /// The subschemas that `id` enters in place, less those that another one pays for.
    fn count(&mut self, document: &Document, id: SubschemaId) -> usize {
        if let Some(steps) = self.0[id.0] {
            return steps;
        }

        let referenced = document[id].reference().map(|definition| document[definition].body);
        let mut steps = 1;
        for child in document[id].in_place().chain(referenced) {
            let below = self.count(document, child);
            steps += if below > FREE { 1 } else { below };
        }
        self.0[id.0] = Some(steps);
        steps
    }
}
