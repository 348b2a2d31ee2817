//! The words of a target file: what can be said about a provider, and on whose authority.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// What a provider does with something in a schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Support {
    /// It is accepted, and the provider constrains the model by it.
    Enforced,
    /// It is accepted, with no promise.
    Ignored,
    /// The evidence is thin or conflicts. toolform treats it as refused.
    Doubtful,
    /// The request fails.
    Refused,
}

impl Support {
    /// Whether it is safe to send.
    pub fn is_accepted(self) -> bool {
        self <= Self::Ignored
    }
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Enforced => "enforced",
            Self::Ignored => "ignored",
            Self::Doubtful => "doubtful",
            Self::Refused => "refused",
        })
    }
}

/// Something known about a provider. A file may give the bare value in its place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
#[non_exhaustive]
pub struct Fact<T> {
    /// What is known.
    pub value: T,
    /// For a limit: whether the evidence is thin or conflicts.
    #[serde(default)]
    pub doubtful: bool,
    /// For a limit: how far toolform stays below it.
    #[serde(default)]
    pub margin: usize,
    /// A key of [`Dialect::sources`](super::Dialect::sources).
    pub source: Option<String>,
    /// A remark on the evidence.
    pub note: Option<String>,
}

impl<T> Fact<T> {
    pub(super) fn of(value: T) -> Self {
        Self { value, doubtful: false, margin: 0, source: None, note: None }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Fact<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FactVisitor(PhantomData))
    }
}

impl<T: Serialize> Serialize for Fact<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

struct FactVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> FactVisitor<T> {
    fn bare<E: de::Error>(value: impl IntoDeserializer<'de, E>) -> Result<Fact<T>, E> {
        T::deserialize(value.into_deserializer()).map(Fact::of)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for FactVisitor<T> {
    type Value = Fact<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value, or a table such as { value = ..., source = \"...\" }")
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Fact<T>, E> {
        Self::bare(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Fact<T>, E> {
        Self::bare(value)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Fact<T>, A::Error> {
        Fact::deserialize(MapAccessDeserializer::new(table))
    }
}

/// Where facts come from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Source {
    /// What it is.
    pub title: String,
    /// Where to read it.
    pub url: Option<String>,
    /// The date of its content if that is known, or else the day it was read.
    pub date: String,
    /// Whether it is toolform's own requests to a running server, and not the word of others.
    #[serde(default)]
    pub live: bool,
}

macro_rules! vocabulary {
    ($(#[doc = $doc:literal])* $name:ident { $(#[doc = $meaning:literal] $variant:ident = $key:literal,)* }) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $meaning] #[serde(rename = $key)] $variant,)*
        }

        impl $name {
            /// Every one there is.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its key in a target file.
            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$variant => $key,)*
                }
            }

            /// What it means, as a phrase.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$variant => $meaning.trim_start(),)*
                }
            }
        }
    };
}

pub(super) use vocabulary;

vocabulary! {
    /// A table of keywords or formats in a [`Dialect`](super::Dialect).
    Section {
        /// Keywords
        Keywords = "keywords",
        /// Keywords at the root
        Root = "root",
        /// Keywords beside `$ref`
        BesideRef = "beside-ref",
        /// Keywords beside `anyOf`
        BesideAnyOf = "beside-any-of",
        /// String formats
        Formats = "formats",
        /// Number formats
        NumberFormats = "number-formats",
    }
}

vocabulary! {
    /// A way of using keywords that a provider may refuse although it knows them.
    Feature {
        /// a property that is not required
        OptionalProperty = "optional-property",
        /// an object that allows keys beyond its listed ones
        OpenObject = "open-object",
        /// an object that allows other keys without saying so
        OpenByDefault = "open-by-default",
        /// an object with no properties in it
        EmptyObject = "empty-object",
        /// a nested object without the keyword `properties`
        ObjectWithoutProperties = "object-without-properties",
        /// a root without the keyword `properties`
        RootWithoutProperties = "root-without-properties",
        /// a required name that is not among the properties
        UnlistedRequired = "unlisted-required",
        /// an array without the keyword `items`
        ArrayWithoutItems = "array-without-items",
        /// a schema with no type, which allows any value
        UntypedSchema = "untyped-schema",
        /// an `enum` or `const` with no type
        UntypedEnum = "untyped-enum",
        /// `true` or `false` as a schema
        BooleanSchema = "boolean-schema",
        /// `true` or `false` as the schema of one of the root's properties
        BooleanParameter = "boolean-parameter",
        /// the type null
        NullType = "null-type",
        /// a list of types
        TypeList = "type-list",
        /// an `enum` beside a list of types
        EnumBesideTypeList = "enum-beside-type-list",
        /// a number or a boolean in an enum
        NonStringMember = "non-string-member",
        /// an object or an array in an enum
        ContainerMember = "container-member",
        /// the empty string in an enum
        EmptyMember = "empty-member",
        /// a double quote or a line break in a member of an enum
        QuoteInMember = "quote-in-member",
        /// branches of a union that begin with the same property
        SharedFirstKey = "shared-first-key",
        /// a keyword on a type that it does not apply to
        MisplacedKeyword = "misplaced-keyword",
        /// a schema that fails the 2020-12 meta-schema
        MalformedSchema = "malformed-schema",
        /// a `$ref` to something other than the root or a top-level definition
        NestedReference = "nested-reference",
        /// a `$ref` to the root
        RootReference = "root-reference",
        /// a schema that contains itself
        Recursion = "recursion",
        /// a schema that contains itself without passing an optional property
        RequiredRecursion = "required-recursion",
        /// an integer past 2^53 in a call
        LargeInteger = "large-integer",
        /// a bound on a number that is as far from 0 as the ends of a 64-bit integer
        LargeBound = "large-bound",
        /// a pattern that may match only a part of the string
        RegexUnanchored = "regex-unanchored",
        /// lookahead or lookbehind in a pattern
        RegexLookaround = "regex-lookaround",
        /// a backreference in a pattern
        RegexBackreference = "regex-backreference",
        /// a word boundary in a pattern
        RegexWordBoundary = "regex-word-boundary",
        /// a Unicode property class in a pattern
        RegexUnicodeClass = "regex-unicode-class",
        /// inline flags in a pattern
        RegexInlineFlags = "regex-inline-flags",
    }
}

vocabulary! {
    /// A quantity that a provider may bound.
    Limit {
        /// levels of nested objects, in the root or in one definition
        Depth = "depth",
        /// levels of nested objects and arrays, in the root or in one definition
        Nesting = "nesting",
        /// properties in one schema
        Properties = "properties",
        /// enum members in one schema
        EnumMembers = "enum-members",
        /// characters in one schema's property names, definition names and enum members
        Characters = "characters",
        /// branches in one union
        Branches = "branches",
        /// bytes in one schema
        Bytes = "bytes",
        /// members of an enum before `long-enum-characters` applies to it
        LongEnumMembers = "long-enum-members",
        /// characters in one long enum
        LongEnumCharacters = "long-enum-characters",
        /// as the value of `minItems`
        MinItems = "min-items",
        /// as the value of `maxItems`
        MaxItems = "max-items",
        /// as the sum of one schema's `maxItems`, nested ones multiplied
        MaxItemsSum = "max-items-sum",
        /// as the value of `minLength` or `maxLength`
        StringLength = "string-length",
        /// as a repetition count in a pattern
        RegexRepeat = "regex-repeat",
        /// properties in one strict tool, a definition counting at every use
        StrictProperties = "strict-properties",
        /// strict tools in one request
        StrictTools = "strict-tools",
        /// optional parameters in one request's strict tools
        OptionalParameters = "optional-parameters",
        /// unions in one request's strict tools
        UnionParameters = "union-parameters",
        /// tools in one request
        Tools = "tools",
        /// characters in a tool's description
        DescriptionCharacters = "description-characters",
    }
}
