//! Serving, relaying and listing, as a client and a server see them.

#[cfg(unix)]
mod list;
