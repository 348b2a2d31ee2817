//! toolform over the Model Context Protocol.

mod error;
mod lines;
mod list;
mod pages;
mod process;
mod rpc;

pub use crate::error::Error;
pub use crate::list::list_tools;
pub use crate::process::ProcessTree;
