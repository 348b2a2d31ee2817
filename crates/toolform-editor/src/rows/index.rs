//! Many look-ups or changes in one value. [`Exact`] itself scans an object for each.

use std::collections::HashMap;

use indexmap::IndexMap;
use toolform::json_file::{Exact, pointer_steps};

/// Follows pointers into a value.
#[derive(Debug)]
pub(crate) struct Finder<'v> {
    root: &'v Exact,
    /// The members of each object that has been passed, by its address.
    objects: HashMap<usize, HashMap<&'v str, &'v Exact>>,
}

impl<'v> Finder<'v> {
    pub(crate) fn new(root: &'v Exact) -> Self {
        Self { root, objects: HashMap::new() }
    }

    pub(crate) fn at(&mut self, pointer: &str) -> Option<&'v Exact> {
        pointer_steps(pointer).try_fold(self.root, |parent, step| match parent {
            Exact::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => {
                let index = || parent.members().iter().map(|(key, v)| (key.as_str(), v)).collect();
                let address = std::ptr::from_ref(parent).addr();
                self.objects.entry(address).or_insert_with(index).get(&*step).copied()
            }
        })
    }

    /// The same for a pointer into the mended schema, where Google's SDK's keywords have been renamed.
    pub(super) fn at_as_written(&mut self, pointer: &str) -> Option<&'v Exact> {
        let spellings = [
            ("/anyOf/", "/any_of/"),
            ("/oneOf/", "/one_of/"),
            ("/additionalProperties", "/additional_properties"),
        ];
        let respell = |pointer: String, (own, other)| pointer.replace::<&str>(own, other);
        self.at(pointer)
            .or_else(|| self.at(&spellings.into_iter().fold(pointer.to_owned(), respell)))
    }
}

/// A value that is being changed.
#[derive(Debug)]
pub(super) enum Patched {
    Scalar(Exact),
    Array(Vec<Self>),
    /// A member that is removed leaves a gap, so that the others need not move.
    Object(IndexMap<String, Option<Self>>),
}

impl Patched {
    pub(super) fn new(value: Exact) -> Self {
        match value {
            Exact::Array(items) => Self::Array(items.into_iter().map(Self::new).collect()),
            Exact::Object(members) => Self::Object(
                members.into_iter().map(|(key, value)| (key, Some(Self::new(value)))).collect(),
            ),
            scalar => Self::Scalar(scalar),
        }
    }

    pub(super) fn finish(self) -> Exact {
        match self {
            Self::Scalar(scalar) => scalar,
            Self::Array(items) => items.into_iter().map(Self::finish).collect(),
            Self::Object(members) => Exact::Object(
                members.into_iter().filter_map(|(key, held)| Some((key, held?.finish()))).collect(),
            ),
        }
    }

    pub(super) fn has_container_at(&mut self, pointer: &str) -> bool {
        matches!(self.at(pointer), Some(Self::Array(_) | Self::Object(_)))
    }

    /// As [`Exact::set`], or with no value as [`Exact::remove`].
    pub(super) fn put(&mut self, pointer: &str, value: Option<Exact>) {
        let value = value.map(Self::new);
        if let Some((parent, _)) = pointer.rsplit_once('/')
            && let Some(key) = pointer_steps(pointer).last()
            && let Some(Self::Object(members)) = self.at(parent)
        {
            members.insert(key.into(), value);
        } else if let Some((place, value)) = self.at(pointer).zip(value) {
            *place = value;
        }
    }

    fn at(&mut self, pointer: &str) -> Option<&mut Self> {
        pointer_steps(pointer).try_fold(self, |parent, step| match parent {
            Self::Scalar(_) => None,
            Self::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            Self::Object(members) => members.get_mut(&*step)?.as_mut(),
        })
    }
}
