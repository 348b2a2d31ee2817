//! The types that MCP gives the fields of tools and results. The official TypeScript client refuses
//! a whole message for one field of another type, such as `null` for one that is not set.

use std::borrow::Cow;
use std::sync::LazyLock;

use serde_json::json;
use serde_json::value::RawValue;
use toolform::Schema;

use self::Field::{Optional, Required};
use crate::rpc::{self, Object};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Type {
    Text,
    Flag,
    Number,
    /// A whole number that a double holds.
    Integer,
    /// The same, 0 or more.
    Count,
    /// A number from 0 to 1.
    Fraction,
    Base64,
    Timestamp,
    Word(&'static [&'static str]),
    List(&'static Self),
    /// It may have other fields too.
    Record(&'static [Field]),
    Either(&'static Self, &'static Self),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Field {
    Required(&'static str, Type),
    Optional(&'static str, Type),
}

const META: Field = Optional("_meta", Type::Record(&[]));
const TITLE: Field = Optional("title", Type::Text);
const URI: Field = Required("uri", Type::Text);
const MEDIA_TYPE: Field = Optional("mimeType", Type::Text);

const ICONS: Field = Optional(
    "icons",
    Type::List(&Type::Record(&[
        Required("src", Type::Text),
        MEDIA_TYPE,
        Optional("sizes", Type::List(&Type::Text)),
        Optional("theme", Type::Word(&["light", "dark"])),
    ])),
);

const ANNOTATIONS: Field = Optional(
    "annotations",
    Type::Record(&[
        Optional("audience", Type::List(&Type::Word(&["user", "assistant"]))),
        Optional("priority", Type::Fraction),
        Optional("lastModified", Type::Timestamp),
    ]),
);

const HINTS: &[Field] = &[
    TITLE,
    Optional("readOnlyHint", Type::Flag),
    Optional("destructiveHint", Type::Flag),
    Optional("idempotentHint", Type::Flag),
    Optional("openWorldHint", Type::Flag),
];

const EXECUTION: &[Field] =
    &[Optional("taskSupport", Type::Word(&["required", "optional", "forbidden"]))];

/// A tool, beside its name, description and schemas.
pub(crate) const TOOL: &[Field] = &[
    TITLE,
    Optional("annotations", Type::Record(HINTS)),
    ICONS,
    Optional("execution", Type::Record(EXECUTION)),
    META,
];

const RESULT_META: Field = Optional(
    "_meta",
    Type::Record(&[
        Optional("progressToken", Type::Either(&Type::Text, &Type::Integer)),
        Optional(
            "io.modelcontextprotocol/related-task",
            Type::Record(&[Required("taskId", Type::Text)]),
        ),
    ]),
);

/// What any result may have.
pub(crate) const RESULT: &[Field] = &[RESULT_META];

/// A `tools/list` result, beside its tools.
pub(crate) const TOOL_LIST: &[Field] = &[
    RESULT_META,
    Optional("resultType", Type::Text),
    Optional("ttlMs", Type::Count),
    Optional("cacheScope", Type::Word(&["public", "private"])),
];

pub(crate) const TEXT_BLOCK: &[Field] = &[Required("text", Type::Text), ANNOTATIONS, META];

const MEDIA_BLOCK: &[Field] =
    &[Required("data", Type::Base64), Required("mimeType", Type::Text), ANNOTATIONS, META];

const LINK_BLOCK: &[Field] = &[
    URI,
    Required("name", Type::Text),
    TITLE,
    Optional("description", Type::Text),
    MEDIA_TYPE,
    Optional("size", Type::Number),
    ICONS,
    ANNOTATIONS,
    META,
];

const RESOURCE: Type = Type::Either(
    &Type::Record(&[URI, Required("text", Type::Text), MEDIA_TYPE, META]),
    &Type::Record(&[URI, Required("blob", Type::Base64), MEDIA_TYPE, META]),
);

const RESOURCE_BLOCK: &[Field] = &[Required("resource", RESOURCE), ANNOTATIONS, META];

/// The fields of a content block of this `type`, if MCP has one.
pub(crate) fn of_block(kind: &str) -> Option<&'static [Field]> {
    match kind {
        "text" => Some(TEXT_BLOCK),
        "image" | "audio" => Some(MEDIA_BLOCK),
        "resource_link" => Some(LINK_BLOCK),
        "resource" => Some(RESOURCE_BLOCK),
        _ => None,
    }
}

/// Takes out of `object` what has the wrong type, at any depth, and returns the keys that changed.
/// `None` if it lacks what is required.
pub(crate) fn prune(object: &mut Object<'_>, fields: &[Field]) -> Option<Vec<&'static str>> {
    let mut changed = Vec::new();
    for field in fields {
        let (Required(key, expected) | Optional(key, expected)) = *field;
        match (object.get(key).map(|value| expected.pruned(value)), field) {
            (None | Some(None), Required(..)) => return None,
            (None | Some(Some(Cow::Borrowed(_))), _) => continue,
            (Some(Some(Cow::Owned(value))), _) => object.set(key, &value),
            (Some(None), Optional(..)) => object.remove(key),
        }
        changed.push(key);
    }
    Some(changed)
}

impl Type {
    /// As much of `value` as has this type. It is borrowed if that is all of it.
    pub(crate) fn pruned(self, value: &RawValue) -> Option<Cow<'_, RawValue>> {
        let json = value.get();
        let text = || serde_json::from_str::<String>(json).ok();
        let number = || json.parse::<f64>().ok().filter(|number| number.is_finite());
        let integer = || number().filter(|it| it.fract() == 0.0 && it.abs() < 2_f64.powi(53));
        let fits = match self {
            Self::Text => json.starts_with('"'),
            Self::Flag => matches!(json, "true" | "false"),
            Self::Number => number().is_some(),
            Self::Integer => integer().is_some(),
            Self::Count => integer().is_some_and(|count| count >= 0.0),
            Self::Fraction => number().is_some_and(|number| (0.0..=1.0).contains(&number)),
            Self::Base64 => text().is_some_and(is_base64),
            Self::Timestamp => TIMESTAMP.as_ref().is_some_and(|it| it.validate_text(json).is_ok()),
            Self::Word(words) => text().is_some_and(|text| words.contains(&text.as_str())),
            Self::Either(first, second) => {
                return first.pruned(value).or_else(|| second.pruned(value));
            }
            Self::List(expected) => {
                let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
                let kept = Vec::from_iter(items.iter().filter_map(|item| expected.pruned(item)));
                let whole = kept.iter().filter(|item| matches!(item, Cow::Borrowed(_)));
                if whole.count() < items.len() {
                    return Some(Cow::Owned(rpc::try_raw(&kept).ok()?));
                }
                true
            }
            Self::Record([]) => json.starts_with('{'),
            Self::Record(fields) => {
                let mut object = Object::parse(json)?;
                if !prune(&mut object, fields)?.is_empty() {
                    return Some(Cow::Owned(rpc::try_raw(&object).ok()?));
                }
                true
            }
        };
        fits.then_some(Cow::Borrowed(value))
    }
}

/// Of RFC 3339, zod takes only the upper-case spelling, and no leap second.
static TIMESTAMP: LazyLock<Option<Schema>> = LazyLock::new(|| {
    let pattern = r"T\d\d:\d\d:[0-5]\d(\.\d+)?(Z|[+-]\d\d:\d\d)$";
    Schema::new(&json!({"type": "string", "format": "date-time", "pattern": pattern})).ok()
});

/// Whether JavaScript's `atob` takes it: white space is skipped, and the padding may be left out.
fn is_base64(mut text: String) -> bool {
    text.retain(|c| !c.is_ascii_whitespace());
    let padded = text.strip_suffix("==").or(text.strip_suffix('='));
    let digits = padded.filter(|_| text.len().is_multiple_of(4)).unwrap_or(&text);
    digits.len() % 4 != 1
        && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}
