//! The commands that start other programs: `run`, `serve` and `proxy`.
#![cfg(test)]
#![cfg(unix)]

mod children;
mod fixture;
mod hidden;
#[cfg(target_os = "linux")]
mod large;
mod one_verdict;
mod proxy;
mod run;
mod serve;
