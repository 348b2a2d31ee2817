# shellcheck shell=bash
# By git URL and away from the checkout: the command does its job, and so does the README's program.
checkout=$PWD
repository=file://$checkout
export CARGO_TARGET_DIR=$PWD/target
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT
mkdir -p "$away/quickstart/src"
# shellcheck disable=SC2016 # The backticks are Markdown.
sed -n '/^```rust$/,/^```$/{/^```/d;p}' README.md >"$away/quickstart/src/main.rs"
cd "$away" || exit

cargo install --quiet --debug --locked --root . --git "$repository" toolform-cli
"$checkout/.ci/installed" bin/toolform

cat >quickstart/Cargo.toml <<TOML
[package]
name = "quickstart-by-git"
edition = "2024"

[dependencies]
schemars = "1"
serde = { version = "1", features = ["derive"] }
toolform = { git = "$repository" }
TOML
cargo run --quiet --manifest-path quickstart/Cargo.toml | grep -F '{"salt": 2} None'
