# shellcheck shell=bash
# The crates' packages build without npm, and give a working command.
export CARGO_TARGET_DIR=$PWD/target
checkout=$PWD
editor=$checkout/crates/toolform-editor/page
away=$(mktemp -d)
trap 'rm -rf "$away" "$editor/dist"' EXIT

npm --prefix "$editor" ci --ignore-scripts --no-audit --no-fund
npm --prefix "$editor" run build
cargo package --quiet --locked --allow-dirty --no-verify --target-dir "$away" \
  --package toolform --package toolform-editor --package toolform-mcp --package toolform-cli
cd "$away" || exit
for crate in toolform toolform-editor toolform-mcp toolform-cli; do
  mkdir "$crate"
  tar --extract --touch --strip-components 1 --directory "$crate" --file package/"$crate"-[0-9]*.crate
done
mkdir without-npm
ln -s /bin/false without-npm/npm
PATH=$away/without-npm:$PATH cargo install --quiet --debug --root . --path toolform-cli \
  --config "patch.crates-io.toolform.path='$away/toolform'" \
  --config "patch.crates-io.toolform-editor.path='$away/toolform-editor'" \
  --config "patch.crates-io.toolform-mcp.path='$away/toolform-mcp'"
"$checkout/.ci/installed" bin/toolform
