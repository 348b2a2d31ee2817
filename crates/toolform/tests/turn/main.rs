//! The whole turn: calls and streams in, repair and feedback, results and history out.
#![allow(clippy::unwrap_used, reason = "helpers fail their test")]

mod bounds;
mod calls;
mod feedback;
mod foreign;
mod history;
mod in_text;
mod interactions;
mod large;
mod model;
mod properties;
mod released;
mod repair;
mod replay;
mod requests;
mod results;
mod servers;
mod stops;
mod stray_keys;
mod streams;
mod usage;
