//! The sizes past which input is refused at once.

/// Bytes in a tools file. For YAML, also in its JSON, with every alias written out.
pub const FILE_BYTES: usize = 64 << 20;

/// Keys and values in a YAML file.
pub const YAML_NODES: usize = 8_000_000;

/// Bytes in one call's argument text, or in one result.
pub const VALUE_BYTES: usize = 16 << 20;

/// Levels of JSON nesting, and references in a chain that consumes no input.
pub const NESTING: usize = 128;

/// Problems reported for one value.
pub const PROBLEMS: usize = 20;

/// Tools in a tools file.
pub const FILE_TOOLS: usize = 50_000;

/// JSON values in all the tools of a file, at any depth.
pub const FILE_VALUES: usize = 2_000_000;

/// JSON values in one tool.
pub const TOOL_VALUES: usize = 250_000;

/// Bytes in the JSON pointers to all of one tool's values.
pub const TOOL_POINTER_BYTES: usize = 16 << 20;

/// Bytes of memory for one schema's subschemas and patterns, by estimate.
pub const SCHEMA_MEMORY: usize = 128 << 20;

/// Bytes of memory for a set's declarations and notes on one target, by estimate.
pub const DECLARATION_MEMORY: usize = 256 << 20;

/// Bytes of memory for the tools, schemas and findings of one check, by estimate.
pub const CHECK_MEMORY: usize = 1 << 30;

/// Bytes of memory for the examples of one diff, by estimate.
pub const EXAMPLE_MEMORY: usize = 64 << 20;
