# shellcheck shell=bash
# The official Python client against `serve`, and against `proxy` in front of a real server, and
# both official clients against `proxy --url`.
tools=$PWD/target/mcp-clients
python3 -m venv "$tools/venv"
"$tools/venv/bin/pip" install --quiet --disable-pip-version-check mcp==2.4.1 ruff==0.17.8 trustme==1.2.1
npm install --prefix "$tools" --no-audit --no-fund --ignore-scripts --loglevel error \
  @modelcontextprotocol/client@2.6.0 @modelcontextprotocol/server-filesystem@2026.8.31

"$tools/venv/bin/ruff" check --no-cache --line-length 100 .ci/mcp
"$tools/venv/bin/ruff" format --no-cache --line-length 100 --check .ci/mcp

cargo build --locked --package toolform-cli
timeout 240 "$tools/venv/bin/python" .ci/mcp/clients.py \
  "$PWD/target/debug/toolform" "$tools/node_modules/.bin/mcp-server-filesystem"

# A module finds its packages from where it lies.
cp .ci/mcp/remote.mjs "$tools"
timeout 120 "$tools/venv/bin/python" .ci/mcp/remote.py "$PWD/target/debug/toolform" "$tools/remote.mjs"
