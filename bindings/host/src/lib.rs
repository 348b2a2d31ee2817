//! What the Python and npm packages share: a few owned handles on the library.
//!
//! The host language sends JSON text, and gets back a [`Value`](serde_json::Value) or a
//! [`View`] to build its objects from. Handlers, async, and pydantic or zod stay
//! with the host. Everything else is decided here or in the library, once for both.

mod calls;
mod error;
mod frameworks;
mod history;
mod output;
mod set;
mod stream;
mod tools;

pub use toolform::{Arena, Decoded, Reply, Turn, View};

pub use self::calls::{Calls, Item};
pub use self::error::{Error, Result};
pub use self::frameworks::{require_finished, target_at};
pub use self::history::{load_turn, record};
pub use self::output::describe_reply;
pub use self::set::{check, decode_file, targets};
pub use self::stream::Stream;
pub use self::tools::{Tools, findings};
