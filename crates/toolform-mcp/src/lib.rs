//! [toolform] over the Model Context Protocol, from revision 2024-11-05 to 2026-07-28.
//!
//! [`serve`] makes a toolbox an MCP server on standard input and output. Handlers see only valid
//! arguments, and clients only valid results.
//!
//! ```no_run
//! use schemars::JsonSchema;
//! use serde::Deserialize;
//! use toolform::Toolbox;
//!
//! #[derive(Deserialize, JsonSchema)]
//! struct Pair {
//!     a: i32,
//!     b: i32,
//! }
//!
//! #[tokio::main(flavor = "current_thread")]
//! async fn main() -> Result<(), toolform_mcp::Error> {
//!     let tools = Toolbox::new().tool("divide", "Divide a by b.", |Pair { a, b }, _| {
//!         Ok(a.checked_div(b).ok_or("b is 0")?)
//!     });
//!     toolform_mcp::serve(&tools).await
//! }
//! ```
//!
//! - [`Server`] adds state, shared or for each request, limits and streamable HTTP.
//! - [`Proxy`] makes an existing server's tools acceptable to one provider.
//! - [`connect`] makes a server's tools a toolbox, and [`list_tools`] only fetches them.
//! - Those three take a command to start, or a [`Remote`] server over streamable HTTP.
//! - [`ProcessTree`] runs a program that a handler needs, and leaves none of its processes behind.

mod client;
mod connect;
mod endpoint;
mod error;
mod fields;
mod lines;
mod list;
mod listing;
mod output_schema;
mod pages;
mod process;
mod proxy;
mod remote;
mod rpc;
mod secrets;
mod serve;
mod stray;

pub use crate::connect::connect;
pub use crate::endpoint::Endpoint;
pub use crate::error::Error;
pub use crate::list::list_tools;
pub use crate::process::ProcessTree;
pub use crate::proxy::Proxy;
pub use crate::remote::{JsonClient, Remote};
pub use crate::serve::{Server, serve};
