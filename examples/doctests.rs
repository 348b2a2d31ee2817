//! Runs the Rust in the README and the guides as doctests.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../docs/agent-loop.md")]
struct AgentLoop;

#[doc = include_str!("../docs/rust.md")]
struct Rust;
