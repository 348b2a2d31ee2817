# shellcheck shell=bash
# The acceptance checks run on outside data, which is not part of the repository.
if [[ ! -d ../shared ]]; then
  echo "skipped: there is no ../shared"
  exit
fi
accept() { ../shared/accept/run target/release/toolform "$@"; }

accept
accept faults --only calls/
accept faults --only files/
# These cases mostly wait, so the rest goes on beside them.
accept faults --only servers/ &
servers=$!
accept recorded

# The packages give the command's declarations and decoded calls on the real tools.
python3 bindings/agreement/expected.py target/release/toolform ../shared/data/mcp >target/agreement.jsonl
target/python/bin/python bindings/agreement/check.py <target/agreement.jsonl
node bindings/agreement/check.mjs <target/agreement.jsonl

# `diff` gives no wrong verdict on seeded edits of the real tools, and few that are unknown.
target/python/bin/python -B bench/diff/trial.py target/release/toolform ../shared/data/mcp 1
wait "$servers"
