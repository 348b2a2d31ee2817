# shellcheck shell=bash
# By git URL and away from the checkout: the command does its job, and so does the README's program.
repository=file://$PWD
export CARGO_TARGET_DIR=$PWD/target
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT
cp examples/pantry.json "$away"
mkdir -p "$away/quickstart/src"
# shellcheck disable=SC2016 # The backticks are Markdown.
sed -n '/^```rust$/,/^```$/{/^```/d;p}' README.md >"$away/quickstart/src/main.rs"
cd "$away" || exit

cargo install --quiet --debug --locked --root . --git "$repository" toolform-cli
echo '{"name": "restock", "arguments": {"jars": [{"key": "salt", "value": 2}], "shelf": null}}' |
  bin/toolform decode pantry.json --target openai-chat-strict | grep -F '{"jars":{"salt":2}}'

coproc EDITOR_SERVER { exec timeout 30 bin/toolform edit pantry.json --no-open; }
read -r address <&"${EDITOR_SERVER[0]}"
page=$(curl --silent --fail --location --noproxy '*' "$address")
kill "$EDITOR_SERVER_PID"
grep -qi '<script' <<<"$page"

cat >quickstart/Cargo.toml <<TOML
[package]
name = "quickstart-by-git"
edition = "2024"

[dependencies]
schemars = "1"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
toolform = { git = "$repository" }
TOML
cargo run --quiet --manifest-path quickstart/Cargo.toml | grep -F '{"hall": 128}'
