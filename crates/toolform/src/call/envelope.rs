//! Arguments that are wrapped in one more object, such as `arguments`. If every property is optional,
//! such a call is valid, and would run with no arguments at all.

use bumpalo::Bump;

use super::misspelling;
use crate::json::{self, Json, Parsed, Path, Step, Trail, Types};
use crate::schema::shape::{Kind, Property, Shape};
use crate::schema::{Problem, ProblemKind, Schema};
use crate::util::budget;
use crate::util::spelling::NormalizedKey;

/// The only envelope that is opened.
const KEY: &str = "arguments";

/// The keys under which APIs and frameworks put a call's arguments.
const KEYS: [&str; 8] =
    [KEY, "args", "kwargs", "parameters", "params", "input", "tool_input", "properties"];

/// What the envelope holds, if the call is nothing but an envelope.
pub(super) fn open<'a>(shape: &Shape, wire: Parsed<'a>, arena: &'a Bump) -> Option<Parsed<'a>> {
    let Json::Object(object) = wire.value else { return None };
    let [(KEY, content)] = object.members() else { return None };
    if is_property(shape, KEY) {
        return None;
    }
    let content = match *content {
        Json::String(text) => json::parse(text, arena).ok()?,
        value => Parsed { value, ..wire },
    };
    matches!(content.value, Json::Object(_)).then_some(content)
}

/// A place in what the envelope holds, as a place in the call.
pub(super) fn enclose(path: &mut Path) {
    path.0.insert(0, Step::Key(KEY.to_owned()));
}

/// The problem of a call that has listed properties in an envelope, where nothing would read them.
#[inline]
pub(super) fn problem(schema: &Schema, value: &Json<'_>, arena: &Bump) -> Option<Problem> {
    let (shape, Json::Object(object)) = (schema.shape(), value) else { return None };
    let root = shape.resolve(shape.root_id());
    let suspects = object.members().iter().filter(|(key, _)| is_envelope(key));
    suspects.filter(|(key, _)| root.property(key, 0).is_none()).find_map(|(key, content)| {
        let path = Trail::Root.key(key).path();
        let hides = budget::spend(30 * shape.nodes().len())
            && !is_property(shape, key)
            && !misspelling::is_allowed(schema, value, &path, &mut <_>::default())
            && holds_lacking(shape, value, *content, arena);
        hides.then(|| Problem::new(ProblemKind::Envelope, path, "no such property", Some(content)))
    })
}

#[inline]
pub(super) fn is_envelope(key: &str) -> bool {
    // Few keys are as long as one of them and begin as it does.
    const fn bit(key: &str) -> u128 {
        match key.as_bytes() {
            [first, ..] => 1 << ((key.len() * 26 + first.to_ascii_lowercase() as usize) % 128),
            [] => 0,
        }
    }
    const BITS: u128 = {
        let (mut bits, mut at) = (0, 0);
        while at < KEYS.len() {
            (bits, at) = (bits | bit(KEYS[at]), at + 1);
        }
        bits
    };
    BITS & bit(key) != 0 && KEYS.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// Whether `content` may hold a property that `call` lacks: in lists, text or further envelopes too.
#[cold]
fn holds_lacking<'a>(shape: &Shape, call: &Json<'_>, content: Json<'a>, arena: &'a Bump) -> bool {
    let lacking: Vec<NormalizedKey> = properties(shape)
        .filter(|property| call.get(&property.name).is_none())
        .map(|property| NormalizedKey::of(&property.name))
        .collect();
    let is_lacking = |key: &str| {
        let key = NormalizedKey::of(key);
        lacking.iter().any(|name| key.distance(name).is_some())
    };
    let mut pending = vec![content];
    while let Some(content) = pending.pop()
        && !lacking.is_empty()
    {
        match content {
            Json::Array(items) => pending.extend(items),
            Json::Object(object) => {
                for (key, member) in object.members().iter().take_while(|_| budget::spend(30)) {
                    if is_lacking(key) {
                        return true;
                    }
                    pending.extend(is_envelope(key).then_some(member));
                }
            }
            Json::String(text) if budget::spend(100 + text.len()) => match json::parse(text, arena)
            {
                Ok(parsed) => pending.push(parsed.value),
                // A broken object, or `path=/tmp`.
                Err(_) => {
                    let first = text.split_once(['=', ':']);
                    if text.contains('{') || first.is_some_and(|(key, _)| is_lacking(key)) {
                        return true;
                    }
                }
            },
            _ => {}
        }
    }
    false
}

fn properties(shape: &Shape) -> impl Iterator<Item = &Property> {
    let objects = shape.leaves(shape.root_id()).into_iter();
    objects.filter_map(|leaf| shape[leaf].kind.members()).flat_map(|(properties, _)| properties)
}

/// Whether the key may be meant as it stands: as a property, or as the key of a map of objects.
fn is_property(shape: &Shape, key: &str) -> bool {
    // A target may have respelt a name such as `$arguments`.
    let is_named = |property: &Property| {
        property.name.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(key)
    };
    let holds_objects = |leaf| {
        let member = shape[leaf].member(key, 0).map(|id| shape.resolve(id));
        member
            .is_some_and(|node| node.types.meets(Types::OBJECT) && !matches!(node.kind, Kind::Any))
    };
    properties(shape).any(is_named) || shape.leaves(shape.root_id()).into_iter().any(holds_objects)
}
