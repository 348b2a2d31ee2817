//! Hidden parameters: refused when a model writes them, and then added from the application's bindings.

use std::sync::Arc;

use bumpalo::Bump;
use serde_json::Value;

use super::View;
use super::fields::FieldCheck;
use super::integers;
use crate::json::{self, Json, Path, Step};
use crate::schema::shape::Property;
use crate::schema::{Problem, Schema, SchemaError, Subschema, SubschemaId, ValueError};
use crate::util::{HashSet, sole, spelling, text};

/// What the application gave for each hidden parameter, by name.
#[derive(Clone, Default)]
pub(crate) struct Bindings(Option<Arc<[Binding]>>);

type Binding = (String, Arc<Bound>);

pub(crate) enum Bound {
    Json(Value),
    /// From a place that has only strings, such as a header. `7` may be the number.
    Text(String),
}

impl Bindings {
    pub(crate) fn with(&self, name: &str, value: Bound) -> Self {
        let others = self.all().iter().filter(|(other, _)| other != name).cloned();
        Self(Some(others.chain([(name.to_owned(), Arc::new(value))]).collect()))
    }

    fn all(&self) -> &[Binding] {
        self.0.as_deref().unwrap_or_default()
    }

    fn get(&self, name: &str) -> Option<&Bound> {
        self.all().iter().find(|(own, _)| own == name).map(|(_, value)| &**value)
    }
}

/// The hidden names of one tool's set, and the tool's two schemas.
#[derive(Debug)]
pub(crate) struct Hidden {
    /// Each name, with the subschemas that list it. A tool that lists it nowhere must refuse it
    /// too, since it may share a handler with one that does.
    names: Vec<(String, Vec<SubschemaId>)>,
    /// The author's schema.
    pub(crate) whole: Schema,
    /// What the model is told, and is held to.
    pub(crate) visible: Schema,
    fields: Option<FieldCheck>,
}

impl Hidden {
    pub(crate) fn new(
        whole: Schema,
        names: &[String],
        fields: Option<FieldCheck>,
    ) -> Result<Self, SchemaError> {
        let names = Vec::from_iter(names.iter().map(|name| (name.clone(), whole.listing(name))));
        let listed = names.iter().filter(|(_, listing)| !listing.is_empty());
        let listed: Vec<&str> = listed.map(|(name, _)| name.as_str()).collect();
        let visible = if listed.is_empty() { whole.clone() } else { whole.without(&listed)? };
        Ok(Self { names, whole, visible, fields })
    }

    /// Refuses a tool that would let the model write a hidden parameter in another way.
    pub(crate) fn refuse_stand_ins(&self) -> Result<(), SchemaError> {
        let mut lacking = self.names.iter().filter(|(_, listing)| listing.is_empty());
        lacking.try_for_each(|(name, _)| refuse_stand_in(&self.visible, name))
    }

    /// The hidden names that the tool has as parameters.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = &str> {
        let listed = self.names.iter().filter(|(_, listing)| !listing.is_empty());
        listed.map(|(name, _)| name.as_str())
    }

    /// Where the author wrote the hidden parameters' schemas.
    pub(crate) fn pointers(&self) -> impl Iterator<Item = &str> {
        let document = self.whole.document();
        let schemas = self.names.iter().flat_map(|(name, listing)| {
            listing.iter().filter_map(|id| document[*id].property(name))
        });
        schemas.map(|id| document[id].pointer.as_str())
    }

    fn has(&self, key: &str) -> bool {
        self.names.iter().any(|(name, _)| name == key)
    }

    /// `arguments` without their hidden parameters.
    pub(super) fn strip<'a>(&self, arguments: Json<'a>, arena: &'a Bump) -> Json<'a> {
        let Json::Object(object) = arguments else { return arguments };
        let visible = object.members().iter().filter(|(key, _)| !self.has(key));
        Json::object(&Vec::from_iter(visible.copied()), arena)
    }

    /// Refuses a hidden key. So it does an unlisted one such as `Tenant`, since some handlers read
    /// keys in any case.
    fn screen(&self, view: &View<'_>) -> Result<(), ValueError> {
        let Json::Object(object) = view.value else { return Ok(()) };
        let names = || self.names.iter().map(|(name, _)| name.as_str());
        let is_forbidden = |key: &str| {
            self.has(key)
                || (spelling::nearest(key, names()).is_some()
                    && self.visible.listing(key).is_empty())
        };
        let stray =
            self.visible.bounded(|| Ok(object.members().iter().find(|(key, _)| is_forbidden(key))));
        match stray.map_err(|error| view.pipeline.feedback(error))? {
            Some((key, value)) => {
                let path = Path(vec![Step::Key((*key).to_owned())]);
                Err(view.refusal(Problem::unknown(path, value, None)))
            }
            None => Ok(()),
        }
    }

    /// Valid visible arguments with the bound values added, valid under the author's schema.
    pub(crate) fn complete<'a>(
        &'a self,
        mut view: View<'a>,
        bindings: &'a Bindings,
        arena: &'a Bump,
    ) -> Result<View<'a>, ValueError> {
        self.screen(&view)?;
        let (Json::Object(object), Some(_)) = (view.value, self.parameters().next()) else {
            return Ok(view);
        };
        let mut is_bound_well = true;
        let completed = self.whole.bounded(|| {
            let mut members = object.members().to_vec();
            for (name, listing) in &self.names {
                let bound = bindings.get(name).map(|bound| self.read(name, listing, bound, arena));
                let (bound, applied) = (bound.transpose()?, self.applied(listing, &view.value));
                is_bound_well &= applied.iter().all(|own| match (&bound, own.property(name)) {
                    (Some(value), schema) => {
                        schema.is_none_or(|id| self.whole.passes(id, None, value))
                    }
                    (None, _) => own.required().all(|required| required != name),
                });
                if let Some(value) = bound
                    && !applied.is_empty()
                {
                    members.push((name, value));
                }
            }
            let value = Json::object(&members, arena);
            if !self.whole.accepts(&value) {
                return Err(self.whole.explain(&value));
            }
            let value =
                integers::normalize(&self.whole, value, arena).map_err(|problem| *problem)?;
            match &self.fields {
                Some(fields) => fields.run(&self.whole, value, arena),
                None => Ok(value),
            }
        });
        view.value = completed.map_err(|error| match error.problems().first() {
            Some(first)
                if is_bound_well && error.problems().iter().all(|it| self.is_visible(it)) =>
            {
                view.refusal(first.clone())
            }
            _ => ValueError::of_binding(error),
        })?;
        Ok(view)
    }

    /// Those of a parameter's `listing` that apply to visible arguments, as the author wrote them.
    /// Under a union or a conditional, that depends on what the model wrote.
    fn applied(&self, listing: &[SubschemaId], arguments: &Json<'_>) -> Vec<&Subschema> {
        let (whole, visible) = (self.whole.document(), self.visible.document());
        if listing.iter().all(|id| *id == whole.root()) {
            return listing.iter().map(|id| &whole[*id]).collect();
        }
        let applied = self.visible.applied_at(arguments, &Path::default());
        let applied: HashSet<_> = applied.into_iter().map(std::ptr::from_ref).collect();
        let ids = listing.iter().filter(|id| applied.contains(&std::ptr::from_ref(&visible[**id])));
        ids.map(|id| &whole[*id]).collect()
    }

    fn read<'a>(
        &self,
        name: &str,
        listing: &[SubschemaId],
        bound: &'a Bound,
        arena: &'a Bump,
    ) -> Result<Json<'a>, ValueError> {
        let text = match bound {
            Bound::Json(value) => return Ok(Json::borrow(value, arena)?),
            Bound::Text(text) => text,
        };
        let mut schemas = listing.iter().filter_map(|id| self.whole.document()[*id].property(name));
        let is_string = schemas.all(|id| self.whole.passes(id, None, &Json::String(text)));
        Ok(match json::parse(text, arena) {
            // The word `null` must not stand for "no tenant".
            Ok(parsed) if !is_string && !matches!(parsed.value, Json::Null | Json::String(_)) => {
                parsed.value
            }
            _ => Json::String(text),
        })
    }

    /// Blanks out each bound value of `arguments` that a validator has quoted in `message`.
    pub(super) fn redact(&self, arguments: &Json<'_>, message: &mut String) {
        let mut pending = Vec::from_iter(self.parameters().filter_map(|name| arguments.get(name)));
        while let Some(value) = pending.pop() {
            pending.extend(value.children());
            let written = match value {
                Json::String(text) => (*text).to_owned(),
                Json::Number(_) => value.excerpt(),
                _ => continue,
            };
            // A shorter one would be found in most messages.
            if written.len() >= 3 {
                *message = message.replace(&written, "…");
            }
        }
    }

    /// Whether a problem lies within one parameter that the model writes. Any other may tell of a
    /// bound value.
    pub(super) fn is_visible(&self, problem: &Problem) -> bool {
        matches!(problem.path.steps(), [Step::Key(key), ..] if !self.has(key))
    }
}

/// A tool that lacks the hidden parameter `name` may have the same thing
/// as `tenantId` for `tenant_id`, or inside its only parameter, as in `f(params: Params)`.
fn refuse_stand_in(visible: &Schema, name: &str) -> Result<(), SchemaError> {
    let shape = visible.shape();
    let properties = |id| {
        let leaves = shape.leaves(id).into_iter();
        leaves.filter_map(|leaf| shape[leaf].kind.members()).flat_map(|(properties, _)| properties)
    };
    let is_same = |property: &&Property| text::letters(&property.name).eq(text::letters(name));
    let inside = || properties(sole(properties(shape.root_id()))?.node).find(is_same);
    let (property, remedy) = match properties(shape.root_id()).find(is_same) {
        Some(property) => (property, "hide it under this name too"),
        None if let Some(property) = inside() => (property, "make it a parameter of its own"),
        None => return Ok(()),
    };
    let message = format!(
        "the model could set {}, though {} is hidden; {remedy}, or leave the tool out",
        text::quote(&property.name),
        text::quote(name)
    );
    Err(SchemaError::invalid(&shape[property.node].pointer, message))
}
