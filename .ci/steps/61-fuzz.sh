# shellcheck shell=bash
# The fuzz targets, for a few seconds each. docs/safety.md has the long runs.
export CARGO_TARGET_DIR=$PWD/target/fuzz
cd fuzz || exit
cargo fmt --check
cargo clippy --all-targets -- -D warnings
PROFILE=dev TIMEOUT=120 SEED=1 ./run 3
