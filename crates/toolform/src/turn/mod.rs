//! One step of an agent's loop: calls out of a response, and results back into the conversation.

mod call;
mod calls;
mod calls_in_text;
mod foreign;
mod history;
mod kept;
mod mcp_result;
mod output;
mod output_check;
mod resume;
mod stream;
#[cfg(feature = "toolbox")]
pub(crate) mod toolbox;
mod verdict;

pub use self::call::{Call, Reply};
pub use self::calls::Calls;
pub use self::foreign::Foreign;
pub use self::history::{PastCall, Turn};
pub use self::output::{IntoOutput, Output};
pub use self::stream::{Event, Partial, Stream};
