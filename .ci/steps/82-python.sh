# shellcheck shell=bash
# Away from the checkout, the Python package installs from a wheel and from a git URL, and does its job.
export CARGO_TARGET_DIR=$PWD/target PIP_DISABLE_PIP_VERSION_CHECK=1
checkout=$PWD
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT
# shellcheck disable=SC2016 # The backticks are Markdown.
sed -n '/^```python$/,/^```$/{/^```/d;p}' README.md >"$away/quickstart.py"
target/python/bin/maturin build --quiet --out "$away"
cd "$away" || exit

works() {
  "$1/bin/python" quickstart.py | grep -F "{'jars': {'salt': 2}}"
  "$checkout/.ci/installed" "$1/bin/toolform"
}

# The one wheel serves the oldest Python and pydantic too, where conda-forge is there to give that Python.
if command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$away/wheel" --channel conda-forge python=3.10 pip
else
  python3 -m venv wheel
fi
wheel/bin/pip install --quiet toolform-*-cp310-abi3-*.whl 'pydantic==2.11.*' pytest
works wheel
wheel/bin/pytest --quiet -k 'not sdks_own and not mcp_servers' \
  "$checkout"/bindings/python/tests/test_{definitions,feedback,hidden,running,turns}.py

python3 -m venv git
MATURIN_PEP517_ARGS="--profile dev" git/bin/pip install --quiet "git+file://$checkout" pydantic
works git
