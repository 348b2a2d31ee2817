//! The editor behind `toolform edit`: a local page on which to build tools, and its server.
//!
//! ```no_run
//! # async fn example() -> Result<(), toolform_editor::Error> {
//! let editor = toolform_editor::Editor::open("tools.json".as_ref())?;
//! let server = editor.listen(0).await?;
//! println!("{}", server.address());
//! server.run().await
//! # }
//! ```

mod file;
mod rows;
mod server;
#[cfg(test)]
mod tests;

pub use crate::server::{Editor, Error, Server, TestRun};
