//! Tools as Rust types: enums, every serde shape, the toolbox and Gemini's schema.

mod agreement;
mod compound;
mod enums;
mod gemini;
mod outputs;
mod scalars;
mod taggings;
mod toolbox;
