# shellcheck shell=bash
# The fuzz targets build. Running them takes too long for CI: see docs/safety.md.
export CARGO_TARGET_DIR=$PWD/target
cd fuzz || exit
cargo fmt --check
cargo clippy --all-targets -- -D warnings
cargo build --bins
