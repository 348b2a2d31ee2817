//! The way of one call: parse, decode, validate, and only if that fails, repair and explain.

use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::fields::{FieldCheck, Trial, check_fields};
use super::misspelling::{StrayKeys, TypoIndex};
use super::{Decoded, Hidden, Misspelling, View, doubles, envelope, integers};
use crate::call::codec::{Codec, Leniency};
use crate::call::repair::bounds::Bounds;
use crate::call::repair::{self, Repair, RepairKind};
use crate::json::{self, Json, ParseError, ParseErrorKind, Parsed, Path, Types};
use crate::schema::{ErrorKind, Problem, ProblemKind, Schema, ValueError};

/// All that is needed to decode the calls of one tool on one target.
#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(crate) name: String,
    pub(crate) schema: Schema,
    codec: Codec,
    typos: OnceLock<TypoIndex>,
    settings: Settings,
}

#[derive(Debug, Clone)]
pub(crate) struct Settings {
    /// Whether the value is a structured answer, and not a call's arguments.
    pub(crate) is_answer: bool,
    /// Whether the text must be an object, as it must on every wire.
    pub(crate) is_object: bool,
    /// `None` where repair is off.
    pub(crate) repairs: Option<Bounds>,
    /// Whether the wire's numbers are doubles.
    pub(crate) has_doubles: bool,
    /// Whether the schema is that of a Rust type that may flatten a map.
    pub(crate) flattens_map: bool,
    /// The check for that type. An answer's type is known only when it is decoded.
    pub(crate) fields: Option<FieldCheck>,
    pub(crate) hidden: Option<Arc<Hidden>>,
}

type DecodeResult<'a> = Result<Decoded<View<'a>>, ValueError>;

fn not_an_object(value: &Json<'_>) -> ValueError {
    Problem::new(ProblemKind::Type, Path::default(), "an object", Some(value)).into()
}

impl Pipeline {
    pub(crate) fn new(name: String, schema: Schema, codec: Codec, settings: Settings) -> Self {
        Self { name, schema, codec, typos: OnceLock::new(), settings }
    }

    /// The same checks for arguments that no wire has touched.
    pub(crate) fn unencoded(&self) -> Self {
        let is_object =
            !self.codec.wraps_root() || self.schema.shape().root().types == Types::OBJECT;
        let settings = Settings { is_object, has_doubles: false, ..self.settings.clone() };
        Self::new(self.name.clone(), self.schema.clone(), Codec::new(0), settings)
    }

    pub(crate) fn without_repair(mut self) -> Self {
        self.settings.repairs = None;
        self
    }

    #[inline]
    pub(crate) fn hidden(&self) -> Option<&Hidden> {
        self.settings.hidden.as_deref()
    }

    pub(crate) fn is_identity(&self) -> bool {
        self.codec.is_identity()
    }

    #[inline]
    pub(crate) fn decode_text<'a>(&'a self, text: &'a str, arena: &'a Bump) -> DecodeResult<'a> {
        ValueError::check_size(text.len()).map_err(|error| self.feedback(error))?;
        let mut repairs = Vec::new();
        let text = if self.settings.is_answer && self.settings.repairs.is_some() {
            repair::text::after_thinking(text, &mut repairs)
                .map_err(|error| self.feedback(error.into()))?
        } else {
            text
        };
        self.judge(text, json::parse(text, arena), repairs, arena)
    }

    /// The same for a call whose `text` is within the limit, and has been `parsed`.
    #[inline]
    pub(crate) fn decode_parsed<'a>(
        &'a self,
        text: &'a str,
        parsed: Parsed<'a>,
        arena: &'a Bump,
    ) -> DecodeResult<'a> {
        self.judge(text, Ok(parsed), Vec::new(), arena)
    }

    #[inline(always)]
    fn judge<'a>(
        &'a self,
        text: &'a str,
        parsed: Result<Parsed<'a>, ParseError>,
        repairs: Vec<Repair>,
        arena: &'a Bump,
    ) -> DecodeResult<'a> {
        if let Ok(wire) = &parsed
            && self.needs_only_a_verdict(wire)
            && self.schema.verdict(&wire.value).map_err(|error| self.feedback(error.into()))?
        {
            let value =
                View { value: wire.value, wire: wire.value, is_enclosed: false, pipeline: self };
            return Ok(Decoded { value, repairs, misspellings: Vec::new() });
        }
        self.decode_in_full(text, parsed, repairs, arena)
    }

    /// Whether each step of [`decode_object`](Self::decode_object) but the validator's would do nothing.
    #[inline]
    fn needs_only_a_verdict(&self, wire: &Parsed<'_>) -> bool {
        let Json::Object(object) = wire.value else { return false };
        self.codec.is_identity()
            && !(wire.has_whole_float || self.settings.fields.is_some())
            && self.typos().is_empty(self.schema.shape())
            && !object.members().iter().any(|(key, _)| envelope::is_envelope(key))
            && !(self.settings.has_doubles && doubles::has_large_integer(&wire.value))
    }

    #[inline]
    fn typos(&self) -> &TypoIndex {
        self.typos.get_or_init(|| TypoIndex::new(self.schema.shape()))
    }

    #[inline(never)]
    fn decode_in_full<'a>(
        &'a self,
        text: &'a str,
        parsed: Result<Parsed<'a>, ParseError>,
        mut repairs: Vec<Repair>,
        arena: &'a Bump,
    ) -> DecodeResult<'a> {
        let decode = || {
            let wire = match parsed {
                Err(error)
                    if self.settings.repairs.is_some()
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

    pub(crate) fn decode_answer<A: DeserializeOwned>(
        &self,
        text: &str,
    ) -> Result<Decoded<A>, ValueError> {
        let arena = Bump::new();
        self.decode_text(text, &arena)?.try_map(|mut view| {
            if self.settings.flattens_map {
                let read = |value: Json<'_>, _: &Bump| Trial::of::<A>(value);
                let checked =
                    self.schema.bounded(|| check_fields(&self.schema, view.value, &arena, &read));
                view.value =
                    checked.map_err(|error| self.feedback(self.restated(error, &view.wire)))?;
            }
            view.parse()
        })
    }

    pub(crate) fn decode_value<'a>(
        &'a self,
        value: &'a Value,
        arena: &'a Bump,
    ) -> DecodeResult<'a> {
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
    ) -> DecodeResult<'a> {
        let lacks_object =
            |wire: &Parsed<'_>| self.settings.is_object && !matches!(wire.value, Json::Object(_));
        if self.settings.repairs.is_some() && lacks_object(&wire) {
            wire = repair::text::as_object(wire, arena, &mut repairs)?;
        }
        if lacks_object(&wire) {
            return Err(not_an_object(&wire.value));
        }
        self.schema.bounded(|| {
            let mut decoded = match self.decode_object(wire, arena) {
                Err(error) => self.decode_enclosed(wire, arena).unwrap_or(Err(error))?,
                Ok(decoded) => decoded,
            };
            if !repairs.is_empty() {
                decoded.repairs.splice(..0, repairs);
            }
            Ok(decoded)
        })
    }

    #[inline]
    fn decode_object<'a>(&'a self, wire: Parsed<'a>, arena: &'a Bump) -> DecodeResult<'a> {
        let mut repairs = Vec::new();
        let exact = self.codec.decode(wire, arena, Leniency::Exact);
        let decoded = match (exact, self.settings.repairs) {
            (Ok(decoded), _) if self.accepts(&decoded)? => decoded,
            (_, Some(bounds)) => self.repair(wire, bounds, &mut repairs, arena)?,
            (Ok(decoded), None) => return Err(self.explain(&decoded.value, &wire.value, arena)),
            (Err(problem), None) => return Err((*problem).into()),
        };
        let restated = |error| self.restated(error, &wire.value);
        let mut value = decoded.value;
        if decoded.has_whole_float {
            value = integers::normalize(&self.schema, value, arena)
                .map_err(|problem| restated((*problem).into()))?;
        }
        if self.settings.has_doubles {
            doubles::check(self.schema.shape(), &wire.value, &value)?;
        }
        let (value, misspellings) = self.screen(value, arena).map_err(restated)?;
        let value = View { value, wire: wire.value, is_enclosed: false, pipeline: self };
        Ok(Decoded { value, repairs, misspellings })
    }

    /// The outcome for what an extra envelope holds, if there is one and it may be opened.
    #[cold]
    fn decode_enclosed<'a>(
        &'a self,
        wire: Parsed<'a>,
        arena: &'a Bump,
    ) -> Option<DecodeResult<'a>> {
        if self.settings.repairs.is_none() || self.settings.is_answer {
            return None;
        }
        let content = envelope::open(self.schema.shape(), wire, arena)?;
        Some(match self.decode_object(content, arena) {
            Ok(mut decoded) => {
                decoded.value.is_enclosed = true;
                for repair in &mut decoded.repairs {
                    envelope::enclose(&mut repair.path);
                }
                decoded.repairs.insert(0, RepairKind::ExtraEnvelope.into());
                Ok(decoded)
            }
            Err(error) => Err(error.map_problems(|problem| envelope::enclose(&mut problem.path))),
        })
    }

    /// Refuses a valid value for an unlisted key that would not do what it seems to.
    #[inline]
    fn screen<'a>(
        &self,
        mut value: Json<'a>,
        arena: &'a Bump,
    ) -> Result<(Json<'a>, Vec<Misspelling>), ValueError> {
        let StrayKeys { refused, flagged } = self.stray_keys(&value, arena);
        if !refused.is_empty() {
            return Err(ValueError::invalid(refused));
        }
        if let Some(fields) = &self.settings.fields {
            value = fields.run(&self.schema, value, arena)?;
        }
        Ok((value, flagged))
    }

    #[inline]
    fn stray_keys(&self, value: &Json<'_>, arena: &Bump) -> StrayKeys {
        let mut findings = self.typos().search(&self.schema, value);
        if !self.settings.is_answer
            && let Some(problem) = envelope::problem(&self.schema, value, arena)
        {
            findings.refused.push(problem);
        }
        findings
    }

    /// The feedback for an invalid value. A misspelt key is often why a property is missing.
    #[cold]
    fn explain(&self, value: &Json<'_>, wire: &Json<'_>, arena: &Bump) -> ValueError {
        let strays = self.stray_keys(value, arena).refused;
        let mut problems = self.schema.explain(value).problems().to_vec();
        for stray in strays {
            match problems.iter_mut().find(|problem| problem.path == stray.path) {
                Some(problem) if stray.kind == ProblemKind::Envelope => *problem = stray,
                Some(_) => {}
                None => problems.push(stray),
            }
        }
        self.restated(ValueError::invalid(problems), wire)
    }

    #[inline]
    fn accepts(&self, decoded: &Parsed<'_>) -> Result<bool, ValueError> {
        // JSON text adds its own depth to that of the string that held it.
        if self.codec.has_text() && decoded.value.depth() > crate::util::limits::NESTING {
            return Err(json::TooDeep.into());
        }
        Ok(self.schema.accepts(&decoded.value))
    }

    #[cold]
    fn repair<'a>(
        &'a self,
        wire: Parsed<'a>,
        bounds: Bounds,
        repairs: &mut Vec<Repair>,
        arena: &'a Bump,
    ) -> Result<Parsed<'a>, ValueError> {
        let mut decoded = self
            .codec
            .decode(wire, arena, Leniency::Mending(repairs, bounds))
            .map_err(|problem| *problem)?;
        if self.accepts(&decoded)? {
            return Ok(decoded);
        }
        if let Some(reading) = repair::value::mend(&self.schema, decoded.value, bounds, arena) {
            decoded = Parsed { value: reading.value, has_whole_float: true };
            if self.accepts(&decoded)? {
                let mut locator = self.codec.locator(&wire.value, arena);
                let located =
                    |repair: Repair| Repair::new(repair.kind, locator.locate(&repair.path));
                repairs.extend(reading.repairs.into_iter().map(located));
                return Ok(decoded);
            }
        }
        Err(self.explain(&decoded.value, &wire.value, arena))
    }

    /// The error, with its problems in the shape that the model wrote.
    pub(super) fn restated(&self, error: ValueError, wire: &Json<'_>) -> ValueError {
        let arena = Bump::new();
        let mut locator = self.codec.locator(wire, &arena);
        error.map_problems(|problem| locator.restate(problem))
    }

    #[cold]
    pub(crate) fn feedback(&self, error: ValueError) -> ValueError {
        error.headed(if self.settings.is_answer { "Invalid answer" } else { "Invalid arguments" })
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
    pub(crate) fn encode<'a>(&self, value: Json<'a>, arena: &'a Bump) -> Result<Value, ValueError> {
        let value = &self.hidden().map_or(value, |hidden| hidden.strip(value, arena));
        self.schema.check(value).map_err(|error| self.feedback(error))?;
        let encode = || {
            let wire = self.schema.bounded(|| {
                let value = integers::normalize(&self.schema, *value, arena).map_err(|p| *p)?;
                // What decoding would refuse has no encoding.
                self.screen(value, arena)?;
                let wire = self.codec.encode(&self.schema, &value).map_err(|problem| *problem)?;
                if self.settings.has_doubles {
                    doubles::check(self.schema.shape(), &Json::borrow(&wire, arena)?, &value)?;
                }
                Ok(wire)
            })?;
            if wire.is_object() { Ok(wire) } else { Err(not_an_object(value)) }
        };
        encode().map_err(|error: ValueError| {
            error.with_kind(ErrorKind::NotEncodable).headed("The declaration has no place for this")
        })
    }
}
