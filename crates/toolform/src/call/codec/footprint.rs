//! What a codec puts on the wire, in just enough detail to tell the branches of a union apart.

use std::sync::{Arc, LazyLock};

use serde_json::Value;
use smallvec::{SmallVec, smallvec};

use crate::json::{self, Json, Types, ValueList};
use crate::util::{IndexMap, budget, text};

/// Past this many forms, only their types are remembered.
const MOST_FORMS: usize = 64;

type Literals = Arc<ValueList>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Footprint {
    types: Types,
    pub(super) forms: SmallVec<[WireForm; 2]>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct WireForm {
    pub(super) types: Types,
    /// Whether such a value decodes to itself.
    is_identity: bool,
    pub(super) detail: Detail,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Detail {
    Unknown,
    Literals(Literals),
    Keys(Arc<Keys>),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Keys {
    pub(crate) listed: IndexMap<String, Key>,
    pub(crate) is_open: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Key {
    pub(crate) is_required: bool,
    /// Its possible values, if they are few.
    pub(crate) literals: Option<Literals>,
}

impl Footprint {
    pub(crate) const NOTHING: Self = Self { types: Types::NONE, forms: SmallVec::new_const() };

    fn single(types: Types, is_identity: bool, detail: Detail) -> Self {
        Self { types, forms: smallvec![WireForm { types, is_identity, detail }] }
    }

    pub(crate) fn of_types(types: Types, is_identity: bool) -> Self {
        static NULL: LazyLock<Literals> = LazyLock::new(|| Arc::new(vec![Value::Null].into()));
        let detail = if types == Types::NULL {
            Detail::Literals(Arc::clone(&NULL))
        } else {
            Detail::Unknown
        };
        Self::single(types, is_identity, detail)
    }

    pub(crate) fn of_literals(literals: Vec<Value>, is_identity: bool) -> Self {
        let types = literals.iter().map(Types::of_value).collect();
        Self::single(types, is_identity, Detail::Literals(Arc::new(literals.into())))
    }

    pub(crate) fn of_keys(keys: Keys, is_identity: bool) -> Self {
        Self::single(Types::OBJECT, is_identity, Detail::Keys(Arc::new(keys)))
    }

    pub(crate) fn union<'a>(footprints: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut forms: SmallVec<[WireForm; 2]> =
            footprints.into_iter().flat_map(|footprint| footprint.forms.iter().cloned()).collect();
        forms.dedup();
        if forms.len() > MOST_FORMS {
            let coarse = |is_identity| {
                let alike = forms.iter().filter(|form| form.is_identity == is_identity);
                let types = alike.map(|form| form.types).collect();
                WireForm { types, is_identity, detail: Detail::Unknown }
            };
            forms = smallvec![coarse(true), coarse(false)];
            forms.retain(|form| form.types != Types::NONE);
        }
        Self { types: forms.iter().map(|form| form.types).collect(), forms }
    }

    #[inline]
    pub(crate) fn types(&self) -> Types {
        self.types
    }

    pub(crate) fn is_identity(&self) -> bool {
        self.forms.iter().all(|form| form.is_identity)
    }

    /// Records that every container may hold something that needs decoding.
    pub(crate) fn rewrite_containers(&mut self) {
        for form in &mut self.forms {
            form.is_identity &= !form.types.meets(Types::CONTAINER);
        }
    }

    pub(crate) fn literals(&self) -> Option<Literals> {
        let each = self.forms.iter().map(|form| match &form.detail {
            Detail::Literals(literals) => Some(literals),
            _ => None,
        });
        Some(match each.collect::<Option<SmallVec<[_; 2]>>>()?[..] {
            [only] => Arc::clone(only),
            ref each => {
                let all = each.iter().flat_map(|literals| literals.iter().cloned());
                Arc::new(Vec::from_iter(all).into())
            }
        })
    }

    /// The keys that its objects list.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        let objects = self.forms.iter().filter_map(|form| match &form.detail {
            Detail::Keys(keys) => Some(keys.listed.keys()),
            _ => None,
        });
        objects.flatten().map(String::as_str)
    }

    /// Whether one wire value could belong to both, and mean something else in each.
    pub(crate) fn can_be_confused_with(&self, other: &Self) -> bool {
        self.forms.iter().any(|own| other.forms.iter().any(|other| own.can_be_confused_with(other)))
    }

    /// Whether a well-written value is one of these.
    pub(super) fn fits(&self, value: &Json<'_>) -> bool {
        self.forms.iter().any(|form| form.types.meets(Types::of(value)) && form.detail.fits(value))
    }

    /// How much a badly written or unfinished object resembles one of these.
    pub(super) fn resemblance(&self, value: &Json<'_>) -> isize {
        const TAG: isize = 1_000;
        let score = |form: &WireForm| match &form.detail {
            Detail::Keys(keys) if budget::spend(keys.listed.len()) => {
                let present =
                    keys.listed.iter().filter_map(|(name, key)| Some((key, value.get(name)?)));
                let points = present.map(|(key, member)| match &key.literals {
                    Some(literals) if literals.has(member) => TAG,
                    Some(_) if !member.is_null() => -TAG,
                    _ => 1,
                });
                points.sum()
            }
            _ => 0,
        };
        self.forms.iter().map(score).max().unwrap_or(0)
    }

    /// What a model should have written, for feedback.
    pub(super) fn phrases(&self) -> impl Iterator<Item = String> {
        self.forms.iter().map(|form| match &form.detail {
            Detail::Unknown => form.types.phrase(),
            Detail::Literals(literals) => text::choices(literals.iter()),
            Detail::Keys(keys) => match keys.listed.first() {
                Some((first, _)) => format!("an object with {}", text::quote(first)),
                None => "an object".to_owned(),
            },
        })
    }
}

fn share_a_value(left: &[Value], right: &[Value]) -> bool {
    // Long lists of literals are taken to overlap, which at worst costs a needless tag.
    left.len() * right.len() > 10_000
        || left.iter().any(|one| right.iter().any(|other| json::equal(one, other)))
}

impl WireForm {
    fn can_be_confused_with(&self, other: &Self) -> bool {
        !(self.is_identity && other.is_identity)
            && self.types.meets(other.types)
            && match (&self.detail, &other.detail) {
                (Detail::Literals(left), Detail::Literals(right)) => share_a_value(left, right),
                (Detail::Keys(left), Detail::Keys(right)) => {
                    !left.excludes(right) && !right.excludes(left)
                }
                _ => true,
            }
    }
}

impl Keys {
    /// Whether some key that these objects must have rules out `other`.
    fn excludes(&self, other: &Self) -> bool {
        let mut required = self.listed.iter().filter(|(_, key)| key.is_required);
        required.any(|(name, key)| match other.listed.get(name) {
            None => !other.is_open,
            Some(Key { literals: Some(theirs), .. }) => {
                key.literals.as_ref().is_some_and(|own| !share_a_value(own, theirs))
            }
            Some(_) => false,
        })
    }
}

impl Detail {
    fn fits(&self, value: &Json<'_>) -> bool {
        match self {
            Self::Unknown => true,
            Self::Literals(literals) => literals.has(value),
            Self::Keys(keys) => {
                let (mut present, mut visited) = (0, 0);
                let all_fit = keys.listed.iter().inspect(|_| visited += 1).all(|(name, key)| {
                    match value.get(name) {
                        None => !key.is_required,
                        Some(member) => {
                            present += 1;
                            key.literals.as_ref().is_none_or(|literals| literals.has(member))
                        }
                    }
                });
                budget::spend(visited)
                    && all_fit
                    && (keys.is_open || present == value.children().count())
            }
        }
    }
}
