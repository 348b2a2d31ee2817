//! Tools as their authors write them, and the files that hold them.

mod built_in;
mod collect;
mod envelope;
mod exact;
mod file;
pub mod json_file;
mod location;
mod mcp_dump;
mod other_file;
mod raw_object;
mod response_format;
mod tally;
mod text;
mod titles;
mod tool;
mod unread;

pub use self::built_in::BuiltInTool;
pub use self::file::{FileEntry, ToolsFile};
pub use self::location::{Location, TextPosition};
pub use self::tool::{Tool, ToolError};
