//! The commands that start other programs: `run`, `serve` and `proxy`.
#![cfg(test)]
#![cfg(unix)]

mod children;
mod fixture;
mod proxy;
mod run;
mod serve;
