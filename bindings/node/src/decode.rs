//! Decodes single calls. A method with two strings costs Node-API more than a small call costs the
//! library, so this is a bare function that finds its text in a shared buffer.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::{Buffer, FunctionCallContext, Null, ToNapiValue, Unknown};
use napi::{Either, Env, Error, JsValue, Result};
use toolform_host::{self as host, Arena};

use crate::load::{build, survey};
use crate::{OrThrow, text};

/// Node-API takes as long for one value as `JSON.parse` does for about so many bytes of a string.
const BYTES_PER_VALUE: usize = 400;

/// A thread should not hold on to the memory of one huge call.
const KEPT_ARENA: usize = 512 << 10;

pub(crate) struct Decoder {
    pub(crate) tools: host::Tools,
    pub(crate) name: Option<String>,
    pub(crate) input: Buffer,
}

impl Decoder {
    /// The function takes the text, or the number of its bytes at the start of the input.
    pub(crate) fn into_function(self, env: &Env) -> Result<Unknown<'_>> {
        let call = move |context: FunctionCallContext<'_>| {
            let outcome = catch_unwind(AssertUnwindSafe(|| self.call(&context).map(|it| it.raw())));
            outcome.unwrap_or_else(|_| Err(Error::from_reason("toolform panicked")))
        };
        Ok(env.create_function_from_closure::<(), _, _>("decode", call)?.to_unknown())
    }

    fn call<'env>(&self, context: &'env FunctionCallContext<'_>) -> Result<Unknown<'env>> {
        thread_local!(static ARENA: Cell<Option<Arena>> = const { Cell::new(None) });
        let given: Either<u32, String> = context.get(0)?;
        let arguments = match &given {
            Either::A(length) => (self.input.get(..*length as usize))
                .and_then(|bytes| str::from_utf8(bytes).ok())
                .ok_or_else(|| Error::from_reason("the input holds no such text"))?,
            Either::B(text) => text,
        };
        let mut arena = ARENA.take().unwrap_or_default();
        let outcome = self.decode(context.env, &arena, arguments);
        if arguments.len() < KEPT_ARENA {
            arena.clear();
            ARENA.set(Some(arena));
        }
        outcome
    }

    /// Gives null if `JSON.parse` of the model's own text is the whole outcome. Otherwise gives the JSON
    /// of `[name, findings, whether a key is __proto__, value]`. Where that lacks the value, it comes
    /// in a list with the value itself.
    fn decode<'env>(
        &self,
        env: &'env Env,
        arena: &Arena,
        arguments: &str,
    ) -> Result<Unknown<'env>> {
        let name = self.name.as_deref();
        let decoded = self.tools.decode(arena, name, arguments).or_throw()?;
        let (view, findings) = (&decoded.value, host::findings(&decoded));
        let found = survey(view)?;
        let is_built = found.has_bigint || found.values * BYTES_PER_VALUE < arguments.len();
        let is_as_written = findings.is_none() && view.is_as_written() && name == Some(view.name());
        if is_as_written && !is_built && !found.has_proto {
            return Null.into_unknown(env);
        }
        let json = text(&(view.name(), findings, found.has_proto, (!is_built).then_some(view)))?;
        if is_built { (json, build(env, view)?).into_unknown(env) } else { json.into_unknown(env) }
    }
}
