//! The way of one call: parse, decode, validate, and only if that fails, repair and explain.

use bumpalo::Bump;
use serde_json::Value;

use super::misspelling::Watch;
use super::{Decoded, View, integers};

use crate::codec::{Codec, Leniency};
use crate::json::{self, Json, ParseErrorKind, Parsed, Path};
use crate::repair::{self, Repair};
use crate::schema::Schema;
use crate::validate::{Complaint, ErrorKind, Problem, ValueError};

/// All that is needed to decode the calls of one tool on one target.
#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(crate) name: String,
    pub(crate) schema: Schema,
    codec: Codec,
    watch: Watch,
    /// What feedback calls the value: "arguments" or "answer".
    pub(crate) subject: &'static str,
    repairs: bool,
    /// Whether the wire's numbers are doubles.
    pub(crate) has_doubles: bool,
}

type Outcome<'a> = Result<Decoded<View<'a>>, ValueError>;

fn not_an_object(value: &Json<'_>) -> ValueError {
    Problem::new(Complaint::Kind, Path::default(), "an object", Some(value)).into()
}

impl Pipeline {
    pub(crate) fn new(
        name: String,
        schema: Schema,
        codec: Codec,
        repairs: bool,
        has_doubles: bool,
    ) -> Self {
        let watch = Watch::new(schema.shape());
        Self { name, schema, codec, watch, subject: "arguments", repairs, has_doubles }
    }

    pub(crate) fn is_identity(&self) -> bool {
        self.codec.is_identity()
    }

    #[inline]
    pub(crate) fn decode_text<'a>(&'a self, text: &'a str, arena: &'a Bump) -> Outcome<'a> {
        let decode = || {
            ValueError::check_size(text.len())?;
            let mut repairs = Vec::new();
            let wire = match json::parse(text, arena) {
                Err(error)
                    if self.repairs
                        && matches!(
                            error.kind,
                            ParseErrorKind::Syntax | ParseErrorKind::CutOff
                        ) =>
                {
                    repair::text::parse(text, arena, &mut repairs)
                }
                parsed => parsed,
            };
            self.decode(wire?, repairs, arena)
        };
        decode().map_err(|error| self.feedback(error))
    }

    pub(crate) fn decode_value<'a>(&'a self, value: &'a Value, arena: &'a Bump) -> Outcome<'a> {
        let decode = || {
            self.decode(
                Parsed { value: Json::borrow(value, arena)?, has_whole_float: true },
                Vec::new(),
                arena,
            )
        };
        decode().map_err(|error| self.feedback(error))
    }

    #[inline]
    fn decode<'a>(
        &'a self,
        mut wire: Parsed<'a>,
        mut repairs: Vec<Repair>,
        arena: &'a Bump,
    ) -> Outcome<'a> {
        if self.repairs && !matches!(wire.value, Json::Object(_)) {
            wire = repair::text::as_object(wire, arena, &mut repairs)?;
        }
        if !matches!(wire.value, Json::Object(_)) {
            return Err(not_an_object(&wire.value));
        }
        self.check_doubles(&wire.value)?;
        self.schema.bounded(|| {
            let exact = self.codec.decode(wire, arena, Leniency::Exact);
            let decoded = match exact {
                Ok(decoded) if self.accepts(&decoded)? => decoded,
                _ if self.repairs => self.repair(wire, &mut repairs, arena)?,
                Ok(decoded) => {
                    return Err(self.restated(self.schema.explain(&decoded.value), &wire.value));
                }
                Err(problem) => return Err((*problem).into()),
            };
            let value = match decoded.has_whole_float {
                true => integers::settle(&self.schema, decoded.value, arena)
                    .map_err(|problem| self.restated((*problem).into(), &wire.value))?,
                false => decoded.value,
            };
            let misspellings = self.watch.misspellings(self.schema.shape(), &value);
            Ok(Decoded {
                value: View { value, wire: wire.value, pipeline: self },
                repairs,
                misspellings,
            })
        })
    }

    #[inline]
    fn accepts(&self, decoded: &Parsed<'_>) -> Result<bool, ValueError> {
        // JSON text adds its own depth to that of the string that held it.
        if self.codec.has_text() && decoded.value.depth() > crate::limits::NESTING {
            return Err(json::TooDeep.into());
        }
        Ok(self.schema.accepts(&decoded.value))
    }

    #[cold]
    fn repair<'a>(
        &'a self,
        wire: Parsed<'a>,
        repairs: &mut Vec<Repair>,
        arena: &'a Bump,
    ) -> Result<Parsed<'a>, ValueError> {
        let mut decoded = self
            .codec
            .decode(wire, arena, Leniency::Mending(repairs))
            .map_err(|problem| *problem)?;
        if self.accepts(&decoded)? {
            return Ok(decoded);
        }
        if let Some(reading) = repair::value::mend(&self.schema, decoded.value, arena) {
            decoded = Parsed { value: reading.value, has_whole_float: true };
            if self.accepts(&decoded)? {
                let mut locator = self.codec.locator(&wire.value, arena);
                let located =
                    |repair: Repair| Repair::new(repair.kind, locator.locate(&repair.path));
                repairs.extend(reading.repairs.into_iter().map(located));
                return Ok(decoded);
            }
        }
        Err(self.restated(self.schema.explain(&decoded.value), &wire.value))
    }

    #[inline]
    fn check_doubles(&self, wire: &Json<'_>) -> Result<(), ValueError> {
        match self.has_doubles.then(|| wire.past_a_double()).flatten() {
            Some(integer) => {
                let message = format!(
                    "{} is past 2^53, and this API carries numbers as doubles, which would round it",
                    integer.excerpt()
                );
                Err(ValueError::new(ErrorKind::NotEncodable, message))
            }
            None => Ok(()),
        }
    }

    /// The error, with its problems in the shape that the model wrote.
    pub(super) fn restated(&self, error: ValueError, wire: &Json<'_>) -> ValueError {
        let arena = Bump::new();
        let mut locator = self.codec.locator(wire, &arena);
        error.map_problems(|problem| locator.restate(problem))
    }

    #[cold]
    pub(crate) fn feedback(&self, error: ValueError) -> ValueError {
        error.headed(&format!("Invalid {}", self.subject))
    }

    /// What is certain of unfinished text, in the author's shape. Nothing is validated.
    pub(crate) fn decode_partial(&self, text: &str) -> Option<Value> {
        let arena = Bump::new();
        let (closed, ends_in_string) = json::close_partial(text, &arena);
        let wire = json::parse(closed, &arena).ok()?;
        let last = std::iter::successors(Some(&wire.value), |value| value.children().last()).last();
        let unfinished = match last {
            Some(Json::String(text)) if ends_in_string => Some(text.as_ptr().addr()),
            _ => None,
        };
        // Once the text is whole, what is not written as declared can no longer become so.
        let is_whole = closed == text.trim_ascii_end();
        let decode = |leniency| self.codec.decode(wire, &arena, leniency).ok();
        let decoded = self.schema.bounded(|| {
            let whole = is_whole.then(|| decode(Leniency::Exact)).flatten();
            Ok(whole.or_else(|| decode(Leniency::Partial { unfinished })))
        });
        Some(decoded.ok()??.value.to_value())
    }

    /// What a model would write for a value in the author's shape.
    pub(crate) fn encode(&self, value: &Json<'_>) -> Result<Value, ValueError> {
        self.schema.check(value).map_err(|error| self.feedback(error))?;
        let encode = || {
            let arena = Bump::new();
            let wire = self.schema.bounded(|| {
                let settled = integers::settle(&self.schema, *value, &arena);
                let wire = settled.and_then(|value| self.codec.encode(&self.schema, &value));
                wire.map_err(|problem| (*problem).into())
            })?;
            let view = Json::borrow(&wire, &arena)?;
            self.check_doubles(&view)?;
            if wire.is_object() { Ok(wire) } else { Err(not_an_object(value)) }
        };
        encode().map_err(|error: ValueError| {
            error.with_kind(ErrorKind::NotEncodable).headed("The declaration has no place for this")
        })
    }
}
