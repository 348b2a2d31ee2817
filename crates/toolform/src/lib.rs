//! toolform

mod budget;
mod call;
pub mod check;
mod codec;
mod derive;
mod format;
pub mod gemini;
mod json;
pub mod limits;
mod lower;
mod names;
mod note;
mod pattern;
mod repair;
mod schema;
pub mod shape;
pub mod target;
mod text;
mod tool;
mod toolbox;
mod toolset;
mod turn;
mod validate;
mod wire;

pub use crate::call::{Arena, Decoded, Misspelling, View};
pub use crate::json::{Path, Step};
pub use crate::note::{Note, Part, Rule, Severity, UnknownRule};
pub use crate::repair::{Repair, RepairKind};
pub use crate::schema::{Schema, SchemaError};
pub use crate::target::Target;
pub use crate::tool::{FileEntry, FileError, Tool, ToolError, ToolsFile};
pub use crate::toolbox::{Context, Handled, HandlerOutput, Job, Toolbox};
pub use crate::toolset::{CompileError, Compiled, CompiledTool, Toolset};
pub use crate::turn::{
    Call, Calls, Event, IntoOutput, Output, Partial, PastCall, Reply, Stream, Turn,
};
pub use crate::validate::{ErrorKind, Problem, ValueError};
pub use crate::wire::{Content, ResponseError, Stop, ToolChoice};
