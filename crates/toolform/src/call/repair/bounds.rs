//! Where a repair stops. A refusal costs one retry, and a wrong guess can cost data.

use crate::json::Json;
use crate::schema::shape::{Kind, NodeId, Scalar, Shape};
use crate::source::Tool;

/// How a server that writes every value as a string writes null.
pub(crate) const NULL_WORD: &str = "null";

/// What a tool's hints allow. A filter that is dropped selects everything.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    /// Whether a stray null, or the word for it, may be read as "no value".
    pub(crate) reads_null: bool,
    /// Whether `""` may be.
    pub(crate) reads_blank: bool,
}

impl Bounds {
    pub(crate) fn of(tool: &Tool) -> Self {
        Self { reads_null: !tool.is_destructive(), reads_blank: tool.is_read_only() }
    }
}

/// Whether the place takes strings beyond the members of an enum. A string that fails there is a
/// bad string, and not some other value in quotes.
pub(super) fn takes_text(shape: &Shape, leaves: &[NodeId]) -> bool {
    leaves.iter().any(|leaf| {
        matches!(shape[*leaf].kind, Kind::Any | Kind::Scalar { scalar: Scalar::String })
    })
}

/// The strings that the enums at a place list.
pub(super) fn listed_strings<'s>(
    shape: &'s Shape,
    leaves: &[NodeId],
) -> impl Iterator<Item = &'s str> {
    let members = leaves.iter().flat_map(|leaf| match &shape[*leaf].kind {
        Kind::Enum { members } => members.as_slice(),
        _ => &[],
    });
    members.take_while(|_| crate::util::budget::spend(10)).filter_map(|member| member.as_str())
}

/// Whether [`NULL_WORD`] cannot be meant as a string at this place.
pub(crate) fn word_is_null(shape: &Shape, id: NodeId) -> bool {
    let leaves = shape.leaves(id);
    !takes_text(shape, &leaves)
        && !listed_strings(shape, &leaves).any(|member| member.eq_ignore_ascii_case(NULL_WORD))
}

/// Whether case may carry meaning in a word, as it does in units: `MW` is not `mW`.
pub(super) fn case_may_matter(word: &str) -> bool {
    let letters = word.chars().filter(|c| c.is_alphabetic());
    let later = letters.clone().skip(1);
    letters.count() < 3
        || (later.clone().any(char::is_uppercase) && later.clone().any(char::is_lowercase))
}

/// Whether the text of a whole number has one reading. `1.000` may be a thousand.
pub(super) fn is_plain_whole(text: &str, takes_fractions: bool) -> bool {
    if takes_fractions {
        return !text.ends_with(".000");
    }
    !text.strip_suffix(".0").unwrap_or(text).contains(['.', 'e', 'E'])
}

/// Whether a scalar can only be one item: not several, not none, and not a list in some syntax.
pub(crate) fn is_one_item(value: &Json<'_>) -> bool {
    const SEPARATORS: [char; 8] = [',', ';', '|', '，', '；', '、', '\u{2028}', '\u{2029}'];
    const NO_ITEM: [&str; 7] = ["", "null", "none", "nil", "undefined", "nan", "n/a"];
    match value {
        Json::False | Json::True | Json::Number(_) => true,
        Json::String(text) => {
            let word = text.trim();
            !text.contains(|c: char| c.is_control() || SEPARATORS.contains(&c))
                && !word.starts_with(['[', '{', '(', '<'])
                && !NO_ITEM.iter().any(|none| word.eq_ignore_ascii_case(none))
        }
        Json::Null | Json::Array(_) | Json::Object(_) => false,
    }
}
