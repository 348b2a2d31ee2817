//! References: kept where the dialect takes them, and otherwise written out, twice at most.

use std::collections::BTreeMap;

use super::Lowering;
use super::lowerer::{Effects, Lowered, Lowerer, Retry, SchemaMap, single};
use super::survey::takes_reference;
use crate::call::codec::{Codec, Transform};
use crate::note::Rule;
use crate::schema::shape::{Kind, Node};
use crate::schema::{DefinitionId, Keyword};
use crate::target::Feature;
use crate::util::IndexSet;

const ROOT: usize = DefinitionId::ROOT.0;

/// Passes over a group of recursive definitions before their encodings are taken to have no fixpoint.
const MOST_ROUNDS: usize = 12;

type Lowerings = BTreeMap<usize, (SchemaMap, Effects)>;

impl Lowerer<'_> {
    /// The root with the definitions that it uses, and the notes on all of them.
    pub(super) fn whole(&mut self) -> Result<Lowering, Retry> {
        let wanted = self.limits.skips_unused.then(|| self.rehearse()).transpose()?;
        let mut definitions = self.definitions(wanted.as_ref())?;
        self.inlining = vec![ROOT];
        let root = self.root(self.purpose)?;
        self.codec.root = root.codec;

        let Effects { mut notes, references: mut used, mut narrows, mut assumes_root_type } =
            std::mem::take(&mut self.effects);
        let mut declared = Vec::new();
        while let Some(&next) = used.get_index(declared.len()) {
            // A rehearsal can miss a definition that only an encoding needs. The next attempt
            // copies nothing, and then the two agree.
            let (schema, effects) = definitions.remove(&next).ok_or(Retry::TooLarge)?;
            notes.extend(effects.notes);
            used.extend(effects.references);
            narrows |= effects.narrows;
            assumes_root_type |= effects.assumes_root_type;
            declared.push((next, schema));
        }
        if !self.limits.root_is_named
            && let Some(at) = used.get_index_of(&ROOT)
            && (declared.remove(at).1 != root.schema
                || !self.dialect.allows(Feature::RootReference))
        {
            return Err(Retry::RootNeedsName);
        }
        let schema = self.with_definitions(root.schema, declared).into();
        if self.is_overgrown(&schema) {
            return Err(Retry::TooLarge);
        }
        Ok(Lowering {
            schema,
            codec: std::mem::replace(&mut self.codec, Codec::new(0)),
            notes: notes.into_iter().collect(),
            narrows,
            assumes_root_type,
        })
    }

    fn with_definitions(
        &self,
        mut root: SchemaMap,
        mut definitions: Vec<(usize, SchemaMap)>,
    ) -> SchemaMap {
        definitions.sort_by_key(|(id, _)| {
            self.document.definitions.get(*id).map_or(usize::MAX, |written| written.rank)
        });
        if !definitions.is_empty() {
            let (document, names) = (self.document, self.shape.definitions());
            let named = definitions.into_iter().map(|(id, body)| (names[id].name.clone(), body));
            let written = document[document.root()].keywords.len();
            let at = document.definitions_at.filter(|at| *at < written).unwrap_or(usize::MAX);
            root.insert_at(at.min(root.len()), Keyword::Defs, named.collect());
        }
        root
    }

    fn stays_a_reference(&self, id: usize) -> bool {
        let definition = &self.shape.definitions()[id];
        takes_reference(self.dialect, definition)
            && (self.limits.recursion || !definition.recursive)
    }

    /// The definitions that the declaration will refer to. Merging can make many that it will not,
    /// and so can JSON text, which carries its own.
    fn rehearse(&mut self) -> Result<IndexSet<usize>, Retry> {
        let room = self.room;
        self.inlining = vec![ROOT];
        self.root(self.purpose)?;
        self.inlining.clear();
        let mut next = 0;
        while let Some(&id) = self.effects.references.get_index(next) {
            self.node(self.shape.definitions()[id].node)?;
            next += 1;
        }
        (self.room, self.codec) = (room, Codec::new(self.shape.definitions().len()));
        Ok(std::mem::take(&mut self.effects).references)
    }

    /// Lowers each definition, or each that is `wanted`, after those that it contains.
    fn definitions(&mut self, wanted: Option<&IndexSet<usize>>) -> Result<Lowerings, Retry> {
        let root_is_used = self.document.refers_to_root();
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (id, definition) in self.shape.definitions().iter().enumerate().rev() {
            let is_wanted = wanted.map_or(id != ROOT || root_is_used, |ids| ids.contains(&id));
            if is_wanted && self.stays_a_reference(id) {
                groups.entry(definition.group).or_default().push(id);
            }
        }
        let mut lowerings = Lowerings::new();
        for group in groups.values() {
            self.fixpoint(group, &mut lowerings)?;
        }
        Ok(lowerings)
    }

    /// Lowers a group of definitions that contain each other, until their footprints stop changing.
    ///
    /// Whether a union needs tags depends on what its branches put on the wire, and a branch may be the
    /// definition itself. Take `T = a list of T, or a map of strings`, in a dialect without maps.
    /// Round 1 assumes that `T` needs no decoding, so neither does the list. But the map becomes a
    /// tagged list of entries, so `T` does need it. Round 2 assumes that, and gives the list a codec
    /// that decodes each item. It finds the footprint that it assumed, and so is the last.
    fn fixpoint(&mut self, group: &[usize], lowerings: &mut Lowerings) -> Result<(), Retry> {
        let is_recursive = group.iter().any(|id| self.shape.definitions()[*id].recursive);
        let (room, mut is_rewritten) = (self.room, false);
        for _ in 0..MOST_ROUNDS {
            self.room = room;
            let mut is_stable = true;
            for &id in group {
                let mut lowered = self.node(self.shape.definitions()[id].node)?;
                // Members of a group contain each other, so what rewrites one rewrites them all.
                is_rewritten |= is_recursive && !lowered.footprint.is_identity();
                if is_rewritten {
                    lowered.footprint.rewrite_containers();
                }
                is_stable &= self.footprints[id] == lowered.footprint;
                self.footprints[id] = lowered.footprint;
                self.codec.definitions[id] = lowered.codec;
                lowerings.insert(id, (lowered.schema, std::mem::take(&mut self.effects)));
            }
            if is_stable || !is_recursive {
                return Ok(());
            }
        }
        Err(Retry::NoFixpoint)
    }

    /// The value of a `$ref` to a definition, which is thereby in use.
    pub(super) fn refer_to(&mut self, id: usize) -> String {
        self.effects.references.insert(id);
        match id {
            ROOT if !self.limits.root_is_named => "#".to_owned(),
            _ => format!("#/$defs/{}", self.shape.definitions()[id].name),
        }
    }

    pub(super) fn reference(&mut self, node: &Node, id: usize) -> Result<Lowered, Retry> {
        if self.stays_a_reference(id) {
            let schema = single(Keyword::Ref, self.refer_to(id));
            let lowered =
                self.lowered(schema, Transform::Definition(id), self.footprints[id].clone());
            return self.annotated(lowered, node);
        }
        let definition = &self.shape.definitions()[id];
        let target = &self.shape[definition.node];
        let is_leaf = matches!(target.kind, Kind::Any | Kind::Scalar { .. } | Kind::Enum { .. });
        let depth = self.inlining.iter().filter(|outer| **outer != ROOT).count();
        let copies = self.inlining.iter().filter(|outer| **outer == id).count();
        let lowered = if definition.recursive && copies >= self.limits.unrollings {
            let message = match self.limits.unrollings {
                0 => "the recursive definition is declared as JSON text",
                1 => "the recursion is unrolled once, and then declared as JSON text",
                _ => "the recursion is unrolled twice, and then declared as JSON text",
            };
            self.note(Rule::RecursiveSchema, &node.pointer, message);
            return self.text(node);
        } else if is_leaf {
            self.node(definition.node)?
        } else if depth >= self.limits.references {
            let message = "too large to write out at every use, so it is declared as JSON text";
            self.note(Rule::OversizedSchema, &node.pointer, message);
            return self.text(node);
        } else {
            self.extent.references = self.extent.references.max(depth + 1);
            self.inlining.push(id);
            let lowered = self.node(definition.node);
            self.inlining.pop();
            lowered?
        };
        let message = "the reference is replaced by its definition";
        self.note(Rule::UnsupportedSpelling, &node.pointer, message);
        self.annotated(lowered, node)
    }
}
