# shellcheck shell=bash
# A real llama-server agrees with the target llama-cpp, compiles its declarations, and writes calls that decode.
if ! command -v micromamba >/dev/null; then
  echo "skipped: there is no micromamba to install llama.cpp with"
  exit
fi
llama=target/llama
rm -rf "$llama"
micromamba create --quiet --yes --prefix "$PWD/$llama/server" --override-channels --channel conda-forge 'llama.cpp=9222=cpu*'
python3 -m venv "$llama/python"
"$llama/python/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement .ci/llama/requirements.txt
"$llama/python/bin/python" .ci/llama/model.py "$llama/model.gguf"
# The tests have built this already.
cargo build --locked --workspace --bin toolform

folders=()
if [[ -d ../shared ]]; then
  folders=(../shared/data/mcp)
else
  echo "skipped: the real tools, since there is no ../shared"
fi
python3 -B .ci/llama/check.py target/debug/toolform "$llama/server/bin/llama-server" "$llama/model.gguf" "${folders[@]}"
