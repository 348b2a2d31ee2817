//! Decodes single calls. A method with strings and arrays costs Node-API more than a small call costs
//! the library, so this is a bare function that finds its text in a shared buffer, and answers there.

use std::cell::RefCell;

use napi::bindgen_prelude::{Buffer, FunctionCallContext, Unknown};
use napi::{Either, Env, Error, JsValue, Result};
use toolform_host::{self as host, Arena};

use crate::OrThrow;
use crate::tape::{KnownKeys, Tape};

pub(crate) struct Decoder {
    tools: host::Tools,
    name: Option<String>,
    keys: KnownKeys,
    shared: RefCell<Buffer>,
}

impl Decoder {
    /// The tool's name in the set, the known keys in order, and the function.
    ///
    /// That takes the text, or the number of its bytes at the start of `shared`. It
    /// [hands over](Tape::hand_over) a tape of the findings and then the value.
    pub(crate) fn create(
        env: &Env,
        tools: host::Tools,
        name: Option<String>,
        shared: Buffer,
    ) -> Result<(String, Vec<String>, Unknown<'_>)> {
        let (own, names) = tools.property_names(name.as_deref()).or_throw()?;
        let keys = names.iter().cloned().zip(0..).collect();
        let decoder = Self { tools, name, keys, shared: shared.into() };
        let call =
            move |context: FunctionCallContext<'_>| decoder.call(&context).map(|it| it.raw());
        Ok((own, names, env.create_function_from_closure::<(), _, _>("decode", call)?.to_unknown()))
    }

    fn call<'env>(&self, context: &'env FunctionCallContext<'_>) -> Result<Unknown<'env>> {
        let (given, mut shared) =
            (context.get::<Either<u32, String>>(0)?, self.shared.borrow_mut());
        let text = match &given {
            Either::A(length) => (shared.get(..*length as usize))
                .and_then(|bytes| str::from_utf8(bytes).ok())
                .ok_or_else(|| Error::from_reason("the buffer holds no such text"))?,
            Either::B(text) => text,
        };
        let (name, mut tape) = (self.name.as_deref(), Tape::spare());
        Arena::lend(|arena| {
            let decoded = self.tools.decode(arena, name, text);
            let decoded =
                decoded.as_ref().map_err(|error| self.tools.failure(name, error)).or_throw()?;
            tape.add_value(&host::findings(decoded).unwrap_or_default(), Some(&self.keys))?;
            tape.add_view(&decoded.value, Some(&self.keys))
        })?;
        tape.hand_over(context.env, &mut shared)
    }
}
