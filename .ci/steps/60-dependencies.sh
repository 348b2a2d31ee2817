# shellcheck shell=bash
# Licences and sources, and that the library brings no HTTP client, TLS or async runtime.
version=0.19.0
tools=$PWD/target/cargo-deny-$version
if [[ ! -x $tools/bin/cargo-deny ]]; then
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$tools" --channel conda-forge "cargo-deny=$version"
  else
    cargo install --locked --root "$tools" "cargo-deny@$version"
  fi
fi
"$tools/bin/cargo-deny" --locked check licenses sources

clients='attohttpc|curl|h2|hyper|isahc|minreq|reqwest|surf|ureq'
tls='boring|native-tls|openssl|rustls|schannel|security-framework'
runtimes='actix-rt|async-executor|async-io|async-std|futures-executor|mio|smol|tokio'
library=$(cargo tree --locked --package toolform --edges normal,build --prefix none \
  --target x86_64-unknown-linux-gnu --target aarch64-apple-darwin --target x86_64-pc-windows-msvc)
if grep -E "^($clients|$tls|$runtimes)[ -]" <<<"$library"; then
  echo "The library's default features must not depend on the crates above." >&2
  exit 1
fi
