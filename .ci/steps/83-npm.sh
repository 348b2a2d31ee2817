# shellcheck shell=bash
# Away from the checkout, the npm package installs from a tarball with no Rust and from a git URL, and does its job.
export CARGO_TARGET_DIR=$PWD/target TOOLFORM_PROFILE=dev
checkout=$PWD
zod=zod@$(node --print 'require("zod/package.json").version')
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT
npm pack --silent --pack-destination "$away"

works() (
  mkdir "$away/$1"
  cd "$away/$1" || exit
  echo '{"private": true}' >package.json
  npm install --no-audit --no-fund "$2" "$zod"
  # shellcheck disable=SC2016 # The backticks are Markdown.
  sed -n '/^```ts$/,/^```$/{/^```/d;p}' "$checkout/README.md" >quickstart.mjs
  node quickstart.mjs | grep -F '{ jars: { salt: 2 } }'
  node --print 'require("toolform").targets()' | grep -F anthropic-strict
  npx --no -- toolform --version
  "$checkout/.ci/installed" node_modules/.bin/toolform
)

mkdir "$away/without-rust"
ln -s /bin/false "$away/without-rust/cargo"
PATH=$away/without-rust:$PATH works tarball "$away"/toolform-*.tgz
works git "git+file://$checkout"
