//! The addon behind the npm package. `lib/native.ts` has its types.
//!
//! JSON comes in as text. It goes out as text too, or as a tape where it may hold a call's values.

mod decode;
mod tape;
mod tools;
mod turn;

use napi::Result;
use napi_derive::napi;

// Compiling schemas is mostly small allocations, which this allocator makes faster.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

trait OrThrow<T> {
    /// The error's message is its JSON, from which the package makes its own.
    fn or_throw(self) -> Result<T>;
}

impl<T> OrThrow<T> for toolform_host::Result<T> {
    #[inline]
    fn or_throw(self) -> Result<T> {
        self.map_err(|error| napi::Error::from_reason(error.describe().to_string()))
    }
}

fn text(value: &(impl serde::Serialize + ?Sized)) -> Result<String> {
    serde_json::to_string(value).map_err(|error| napi::Error::from_reason(error.to_string()))
}

/// Runs the command, and returns its exit status.
#[napi(catch_unwind)]
pub fn main(arguments: Vec<String>) -> u32 {
    toolform_cli::main(arguments).into()
}

#[napi(catch_unwind)]
pub fn decode_file(name: String, bytes: &[u8]) -> Result<String> {
    toolform_host::decode_file(&name, bytes).or_throw()
}

#[napi(catch_unwind)]
pub fn target_at(api: String, host: String, model: String) -> String {
    toolform_host::target_at(&api, &host, &model, true)
}

#[napi(catch_unwind)]
pub fn require_finished(reason: String) -> Result<()> {
    toolform_host::require_finished(&reason).or_throw()
}

#[napi(catch_unwind)]
pub fn targets() -> Result<String> {
    text(&toolform_host::targets())
}

#[napi(catch_unwind)]
pub fn check(set: String, targets: String, as_is: bool) -> Result<String> {
    text(&toolform_host::check(&set, &targets, as_is).or_throw()?)
}
