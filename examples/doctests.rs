//! Runs the Rust in the guides, and the first example, as doctests.
#![cfg(doctest)]

#[doc = include_str!("../docs/agent-loop.md")]
struct AgentLoop;

#[doc = include_str!("../docs/rust.md")]
struct Rust;

#[doc = concat!("```\n", include_str!("quickstart.rs"), "```")]
struct Quickstart;
