# shellcheck shell=bash
# Lints the workflows for GitHub Actions, and the scripts in them.
if ! command -v micromamba >/dev/null; then
  echo "skipped: there is no micromamba to install actionlint with"
  exit
fi
version=1.7.12
tools=$PWD/target/actionlint-$version
if [[ ! -x $tools/bin/actionlint ]]; then
  micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge "actionlint=$version"
fi
# The step before has installed shellcheck.
"$tools/bin/actionlint" -shellcheck "$PWD/target/python/bin/shellcheck" .github/workflows/*.yml
