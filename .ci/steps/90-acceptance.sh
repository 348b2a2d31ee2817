# shellcheck shell=bash
# The acceptance checks run on outside data, which is not part of the repository.
if [[ -d ../shared ]]; then
  cargo build --locked --release --package toolform-cli
  ../shared/accept/run target/release/toolform
fi
