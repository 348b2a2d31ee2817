//! One module for each command, with its `Args` and its `run`.

pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod declare;
pub(crate) mod decode;
pub(crate) mod diff;
pub(crate) mod edit;
pub(crate) mod encode;
pub(crate) mod list;
pub(crate) mod probe;
pub(crate) mod proxy;
pub(crate) mod run;
pub(crate) mod serve;
pub(crate) mod targets;
pub(crate) mod validate;
