# shellcheck shell=bash
# Formatting, lints and documentation.
cargo fmt --all --check
cargo clippy --locked --workspace --all-targets -- -D warnings
cargo clippy --locked --package toolform --no-default-features -- -D warnings
cargo clippy --locked --package toolform --no-default-features --features derive -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --no-deps
