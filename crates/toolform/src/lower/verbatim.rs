//! Leaves alone what the dialect takes as the author wrote it.

use super::lowerer::{Lowered, Lowerer, LoweringLimits, Retry, SchemaMap};
use crate::schema::shape::NodeId;
use crate::schema::{Keyword, Operand, Subschema, SubschemaId};
use crate::target::{Feature, Placement};

impl Lowerer<'_> {
    /// A dialect that wants objects closed or nodes typed changes nearly everything, so nothing is copied for it.
    pub(super) fn copies(&self) -> bool {
        let is_unreduced =
            LoweringLimits { root_is_named: false, skips_unused: false, ..self.limits }
                == LoweringLimits::FULL;
        let needs = [
            Feature::OpenObject,
            Feature::OpenByDefault,
            Feature::OptionalProperty,
            Feature::UntypedSchema,
        ];
        is_unreduced
            && !self.dialect.is_protobuf()
            && needs.iter().all(|feature| self.dialect.allows(*feature))
    }

    /// The one subschema that a node was written as, if the dialect takes it so.
    pub(super) fn copyable(&self, id: NodeId) -> Option<SubschemaId> {
        self.shape[id].origin.sole().filter(|source| self.copies() && self.survey.takes(*source))
    }

    pub(super) fn as_written(&mut self, id: NodeId) -> Result<Option<Lowered>, Retry> {
        let source = self.copyable(id).filter(|own| self.document[*own].boolean != Some(false));
        let Some(source) = source else { return Ok(None) };
        let schema = self.copy_keywords(source, |_| true, Placement::Nested)?;
        Ok(Some(Lowered::unencoded(schema, self.survey.footprint(id, 3))))
    }

    /// The chosen keywords of a subschema that the survey takes.
    pub(super) fn copy_keywords(
        &mut self,
        id: SubschemaId,
        chosen: impl Fn(Keyword) -> bool,
        placement: Placement,
    ) -> Result<SchemaMap, Retry> {
        self.spend(self.survey.weights[id.0])?;
        Ok(self.copy(&self.document[id], &chosen, placement))
    }

    fn copy(
        &mut self,
        subschema: &Subschema,
        chosen: &dyn Fn(Keyword) -> bool,
        placement: Placement,
    ) -> SchemaMap {
        let document = self.document;
        let mut schema = SchemaMap::with_capacity(subschema.keywords.len());
        for (key, operand) in subschema.keywords.iter().filter(|(key, _)| chosen(key.keyword)) {
            let value = match operand {
                Operand::Reference(definition) => self.refer_to(definition.0).into(),
                _ => {
                    let child = |id: SubschemaId| match document[id].boolean {
                        Some(boolean) => boolean.into(),
                        None => self.copy(&document[id], &|_| true, Placement::Nested).into(),
                    };
                    operand.render(child, |_| String::new())
                }
            };
            schema.insert(key.clone(), value);
        }
        self.respell(&mut schema, placement, &subschema.pointer);
        schema
    }
}
