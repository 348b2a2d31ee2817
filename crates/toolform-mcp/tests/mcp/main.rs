//! Serving, relaying and listing, as a client and a server see them.
#![cfg(test)]

mod cases;
mod hints;
mod http;
#[cfg(unix)]
mod list;
mod peer;
mod proxy;
mod proxy_faults;
mod proxy_results;
mod remote;
mod reserved_keys;
mod serve;
