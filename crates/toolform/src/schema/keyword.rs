//! The vocabulary: what each keyword holds, and which values it speaks of.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::json::Types;

/// What a [`Keyword`]'s value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Holds {
    /// A schema, as under `not`.
    Schema,
    /// A list of schemas, as under `anyOf`.
    Schemas,
    /// An object of schemas, as under `properties`.
    NamedSchemas,
    /// A reference to a schema.
    Reference,
    /// The name of a type, or a list of them.
    Type,
    /// A list of any values, as under `enum`.
    Members,
    /// A list of property names, as under `required`.
    Names,
    /// An object of such lists, as under `dependentRequired`.
    NamedNames,
    /// A number.
    Number,
    /// A whole number, 0 or more.
    Count,
    /// `true` or `false`.
    Flag,
    /// A string.
    Text,
    /// Any value.
    Anything,
}

impl Holds {
    pub(crate) fn has_schemas(self) -> bool {
        matches!(self, Self::Schema | Self::Schemas | Self::NamedSchemas | Self::Reference)
    }
}

/// What reading does with a keyword.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// It is of the normal form, which is draft 2020-12 and the keywords of ajv-formats.
    Normal,
    /// It names, locates or holds schemas. Reading resolves it, so none is left afterwards.
    Structural,
    /// Reading turns it into a keyword of the normal form.
    Legacy,
    /// It is not part of the vocabulary that authors are offered.
    Extension,
}

macro_rules! keywords {
    ($($class:ident $restricts:ident: $($holds:ident($($variant:ident $name:literal),+)),+;)+) => {
        /// A keyword of JSON Schema, or of a dialect that toolform reads. It is shown and
        /// serialized as its name.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
        #[non_exhaustive]
        pub enum Keyword {
            $($($(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant,)+)+)+
        }

        impl Keyword {
            pub(crate) const ALL: &[Self] = &[$($($(Self::$variant,)+)+)+];

            /// The keyword of that name. Any other key is [`Other`](Self::Other).
            pub fn of(name: &str) -> Self {
                match name {
                    $($($($name => Self::$variant,)+)+)+
                    _ => Self::Other,
                }
            }

            /// Its name in a schema.
            pub fn name(self) -> &'static str {
                match self { $($($(Self::$variant => $name,)+)+)+ }
            }

            pub(crate) fn class(self) -> Class {
                match self { $($($(Self::$variant)|+)|+ => Class::$class,)+ }
            }

            /// What its value is.
            pub fn holds(self) -> Holds {
                match self { $($($(Self::$variant)|+ => Holds::$holds,)+)+ }
            }

            /// The values that it can refuse; none for an annotation, and outside the normal form.
            pub(crate) fn restricts(self) -> Types {
                match self { $($($(Self::$variant)|+)|+ => Types::$restricts,)+ }
            }
        }
    };
}

keywords! {
    Normal ALL: Type(Type "type"), Members(Enum "enum"), Anything(Const "const"),
        Reference(Ref "$ref"), Schemas(AllOf "allOf", AnyOf "anyOf", OneOf "oneOf"),
        Schema(Not "not", If "if", Then "then", Else "else"), Text(Format "format");
    Normal NUMBER: Number(Minimum "minimum", Maximum "maximum", ExclusiveMinimum "exclusiveMinimum",
        ExclusiveMaximum "exclusiveMaximum", MultipleOf "multipleOf");
    Normal STRING: Count(MinLength "minLength", MaxLength "maxLength"),
        Text(Pattern "pattern", FormatMinimum "formatMinimum", FormatMaximum "formatMaximum",
            FormatExclusiveMinimum "formatExclusiveMinimum",
            FormatExclusiveMaximum "formatExclusiveMaximum");
    Normal ARRAY: Schemas(PrefixItems "prefixItems"),
        Schema(Items "items", Contains "contains", UnevaluatedItems "unevaluatedItems"),
        Count(MinItems "minItems", MaxItems "maxItems", MinContains "minContains",
            MaxContains "maxContains"),
        Flag(UniqueItems "uniqueItems");
    Normal OBJECT: NamedSchemas(Properties "properties", PatternProperties "patternProperties",
            DependentSchemas "dependentSchemas"),
        Names(Required "required"),
        Schema(AdditionalProperties "additionalProperties", PropertyNames "propertyNames",
            UnevaluatedProperties "unevaluatedProperties"),
        NamedNames(DependentRequired "dependentRequired"),
        Count(MinProperties "minProperties", MaxProperties "maxProperties");
    Normal NONE: Text(Title "title", Description "description", Comment "$comment",
            ContentEncoding "contentEncoding", ContentMediaType "contentMediaType"),
        Anything(Default "default"), Members(Examples "examples"),
        Flag(Deprecated "deprecated", ReadOnly "readOnly", WriteOnly "writeOnly"),
        Schema(ContentSchema "contentSchema");
    Structural NONE:
        Text(Schema "$schema", Id "$id", Anchor "$anchor", DynamicAnchor "$dynamicAnchor"),
        Flag(RecursiveAnchor "$recursiveAnchor"), NamedNames(Vocabulary "$vocabulary"),
        NamedSchemas(Defs "$defs", Definitions "definitions");
    Legacy NONE: Reference(DynamicRef "$dynamicRef", RecursiveRef "$recursiveRef"),
        Schema(AdditionalItems "additionalItems"), NamedSchemas(Dependencies "dependencies"),
        Flag(Nullable "nullable");
    // `x-null-is-absent` marks an optional, nullable property where null and absent mean the same.
    Extension NONE: Text(Draft4Id "id"), Names(PropertyOrdering "propertyOrdering"),
        Flag(NullIsAbsent "x-null-is-absent"), Anything(Example "example", Other "*");
}

impl Keyword {
    pub(crate) const UNIONS: [Self; 2] = [Self::AnyOf, Self::OneOf];

    /// The keywords of ajv-formats that bound a date or a time.
    pub(crate) const FORMAT_BOUNDS: [Self; 4] = [
        Self::FormatMinimum,
        Self::FormatMaximum,
        Self::FormatExclusiveMinimum,
        Self::FormatExclusiveMaximum,
    ];

    /// The names of the keywords of every draft that is read.
    pub fn known() -> impl Iterator<Item = &'static str> + Clone {
        Self::ALL.iter().filter(|known| known.class() != Class::Extension).map(|known| known.name())
    }

    /// The strings that are known as its value: the types for `type`, the formats for `format`.
    pub fn known_values(self) -> Vec<&'static str> {
        match self {
            Self::Type => Types::ALL.names().chain(Types::INTEGER.names()).collect(),
            Self::Format => super::format::STRING_FORMATS.iter().map(|(name, _)| *name).collect(),
            _ => Vec::new(),
        }
    }

    /// The values that it restricts, such as `a string`. `None` if that is all of them, or none.
    pub fn applies_to(self) -> Option<String> {
        let types = self.restricts();
        (types != Types::ALL && types != Types::NONE).then(|| types.phrase())
    }

    /// Whether it refuses no value by itself.
    pub fn is_annotation(self) -> bool {
        self.restricts() == Types::NONE
    }

    /// Whether its subschemas judge the value itself rather than a part of it.
    pub(crate) fn applies_in_place(self) -> bool {
        use Keyword::*;
        matches!(self, AllOf | AnyOf | OneOf | Not | If | Then | Else | DependentSchemas)
    }

    pub(crate) fn holds_definitions(self) -> bool {
        matches!(self, Self::Defs | Self::Definitions)
    }
}

impl fmt::Display for Keyword {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Keyword> for String {
    fn from(keyword: Keyword) -> Self {
        keyword.name().to_owned()
    }
}

/// A key of a schema: a keyword, or one that toolform does not know, such as `x-hint`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct SchemaKey {
    pub(crate) keyword: Keyword,
    unknown: Option<Box<str>>,
}

impl SchemaKey {
    pub(crate) fn of(name: &str) -> Self {
        let keyword = Keyword::of(name);
        Self { keyword, unknown: (keyword.name() != name).then(|| name.into()) }
    }

    pub(crate) fn name(&self) -> &str {
        self.unknown.as_deref().unwrap_or(self.keyword.name())
    }
}

impl From<Keyword> for SchemaKey {
    fn from(keyword: Keyword) -> Self {
        Self { keyword, unknown: None }
    }
}

impl From<String> for SchemaKey {
    fn from(name: String) -> Self {
        Self::of(&name)
    }
}

impl From<SchemaKey> for String {
    fn from(key: SchemaKey) -> Self {
        key.name().to_owned()
    }
}
