//! What toolform reports about a tool: each slip it mended, each rewrite, each reason to give up.

use std::fmt;

use serde::{Serialize, Serializer};

/// One change or finding.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// The kind of finding.
    pub rule: Rule,
    /// How much it matters.
    pub severity: Severity,
    /// The part of the tool that [`pointer`](Self::pointer) leads into.
    pub part: Part,
    /// A JSON pointer into the schema as the author wrote it.
    pub pointer: String,
    /// One sentence.
    pub message: String,
}

impl Note {
    pub(crate) fn new(rule: Rule, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity(),
            part: Part::Input,
            pointer: pointer.into(),
            message: message.into(),
        }
    }

    pub(crate) fn on_tool(rule: Rule, message: impl Into<String>) -> Self {
        Self::new(rule, "", message).about(Part::Tool)
    }

    pub(crate) fn about(self, part: Part) -> Self {
        Self { part, ..self }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pointer = self.pointer.escape_debug();
        match self.part {
            Part::Tool => {}
            Part::Input => write!(f, "#{pointer}: ")?,
            Part::Output => write!(f, "output #{pointer}: ")?,
        }
        write!(f, "{} [{}]", self.message, self.rule)
    }
}

/// A part of a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// The tool as a whole: its name, its description or its place in the request.
    Tool,
    /// The schema of its arguments.
    Input,
    /// The schema of its result.
    Output,
}

/// How much a [`Note`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A rewrite that the target needs. Nothing is wrong.
    Info,
    /// The tool works, but its author should look.
    Warning,
    /// The tool cannot be used.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

macro_rules! rules {
    ($(#[doc = $summary:literal] $rule:ident = $name:literal, $severity:ident;)*) => {
        /// The kinds of [`Note`], each named after the problem it finds.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $summary] $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            /// The name in reports, such as `map-type`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }

            /// What the rule finds, in one sentence.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$rule => $summary.trim_start(),)*
                }
            }

            /// The usual severity of its notes.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$rule => Severity::$severity,)*
                }
            }
        }
    };
}

rules! {
    /// An entry of a tools file is not a tool.
    InvalidTool = "invalid-tool", Error;
    /// Two tools have one name.
    DuplicateToolName = "duplicate-tool-name", Error;
    /// A keyword has a value that means nothing.
    InvalidSchema = "invalid-schema", Error;
    /// A `$ref` leads to nothing in the schema.
    DanglingReference = "dangling-reference", Error;
    /// References form a cycle that consumes no input.
    EndlessReference = "endless-reference", Error;
    /// A keyword takes its value from the data, with Ajv's `$data`.
    DataReference = "data-reference", Error;
    /// A schema is past one of toolform's own limits.
    OverLimit = "over-limit", Error;

    /// `required` is a flag on a property, or stands inside `properties`.
    MisplacedRequired = "misplaced-required", Warning;
    /// A type has a name from another language, such as `String` or `int`.
    NonstandardType = "nonstandard-type", Warning;
    /// A keyword's value has the wrong JSON type but one evident meaning.
    MalformedKeyword = "malformed-keyword", Warning;
    /// An `enum` of item values stands on the array.
    EnumOnArray = "enum-on-array", Warning;
    /// A pattern is not in the syntax of JSON Schema's regular expressions.
    NonstandardRegex = "nonstandard-regex", Warning;
    /// `$schema` names a dialect that toolform does not know.
    UnknownDraft = "unknown-draft", Warning;
    /// A keyword stands on a type that it does not apply to.
    MisplacedKeyword = "misplaced-keyword", Warning;
    /// A format is one that Gemini has been known to refuse.
    RiskyFormat = "risky-format", Warning;
    /// A keyword is spelt as in OpenAPI or an older draft.
    OldSpelling = "old-spelling", Info;

    /// A property is optional, and the target wants all of them required.
    OptionalProperty = "optional-property", Info;
    /// A property is optional and nullable, and the target wants all of them required.
    OptionalAndNullable = "optional-and-nullable", Info;
    /// An object says nothing about other keys, and the target wants it closed.
    OpenObject = "open-object", Info;
    /// An object is a map, and the target takes only listed properties.
    MapType = "map-type", Info;
    /// An object allows keys beside its listed ones, and the target takes only listed properties.
    ExtraProperties = "extra-properties", Info;
    /// `required` names a property that is not listed.
    UnlistedRequired = "unlisted-required", Info;
    /// An object lists no properties, and the target wants some.
    FreeFormObject = "free-form-object", Info;
    /// A schema allows any value, and the target wants a type.
    AnyValue = "any-value", Info;
    /// A schema has `properties` or `items` but no `type`.
    ImpliedType = "implied-type", Info;
    /// No value satisfies a property or a branch.
    ImpossibleValue = "impossible-value", Info;
    /// An array is a tuple, and the target takes only lists.
    TupleType = "tuple-type", Info;
    /// A union is `oneOf`, and the target takes only `anyOf`.
    ExclusiveUnion = "exclusive-union", Info;
    /// A union's branches could be confused once encoded.
    AmbiguousUnion = "ambiguous-union", Info;
    /// The root is a union or is not an object.
    NonObjectRoot = "non-object-root", Info;
    /// A schema is put together from parts, with `allOf` or keywords beside `$ref`.
    ComposedSchema = "composed-schema", Info;
    /// A property is introduced only by a conditional.
    ConditionalProperty = "conditional-property", Info;
    /// The target refuses a constraint.
    UnsupportedConstraint = "unsupported-constraint", Info;
    /// The target refuses a keyword that constrains nothing.
    UnsupportedAnnotation = "unsupported-annotation", Info;
    /// The target takes the same meaning only in another spelling.
    UnsupportedSpelling = "unsupported-spelling", Info;
    /// The target refuses a member of an enum.
    UnsupportedMember = "unsupported-member", Info;
    /// A schema refers to itself, and the target takes no such recursion.
    RecursiveSchema = "recursive-schema", Info;
    /// A schema is deeper or larger than the target takes.
    OversizedSchema = "oversized-schema", Info;
    /// The target refuses a property's name.
    IllegalPropertyName = "illegal-property-name", Info;
    /// The target refuses a tool's name.
    IllegalToolName = "illegal-tool-name", Info;
    /// An integer may be past 2^53, and the target carries numbers as doubles.
    LargeInteger = "large-integer", Info;
    /// An output schema cannot be declared to the target.
    UndeclaredOutput = "undeclared-output", Info;
    /// A tool does not fit the target's strict mode.
    NotStrict = "not-strict", Warning;
    /// A request has more tools than the target is known to take.
    TooManyTools = "too-many-tools", Warning;
    /// A description is longer than the target is known to take.
    LongDescription = "long-description", Warning;
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
