# shellcheck shell=bash
# The binary that the checks on outside data run.
cargo build --locked --release --package toolform-cli
