"""Holds the target llama-cpp to a real llama-server.

usage: check.py TOOLFORM LLAMA_SERVER MODEL [FOLDER_OF_TOOLS_FILES]
"""

import functools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from server import Server, serve

TOOLFORM, LLAMA_SERVER, MODEL, *FOLDERS = sys.argv[1:]
OWN_TOOLS = Path(__file__).with_name("tools.json")
DEMANDING = re.compile(r'"(pattern|\$ref|anyOf|oneOf|allOf|maxLength|maxItems)":')


def toolform(*arguments: str | Path, given: Any = None, worst_status: int = 0) -> str:
    ran = subprocess.run([TOOLFORM, *arguments], input=json.dumps(given), capture_output=True, text=True, check=False)
    if not 0 <= ran.returncode <= worst_status:
        raise SystemExit(f"toolform {arguments[0]} failed:\n{ran.stdout}{ran.stderr}")
    return ran.stdout


def declare(tools: list[Any], target: str) -> Any:
    """The declarations, without the tools that cannot be used."""
    return json.loads(toolform("declare", "-", "--target", target, given=tools, worst_status=1))


def check_probe(server: Server, scratch: Path) -> None:
    """The probe agrees with the target, and notices where a target is wrong."""
    options = ["--url", server.url, "--model", "smol", "--max-tokens", "64", "--yes"]
    report = toolform("probe", "--target", "llama-cpp", *options, "--output", scratch / "right.toml")
    print(report)
    undecided = set(re.findall(r"^  (\S+): .* undecided here$", report, re.MULTILINE))
    # For these the grammar does not compile, and the server answers 500 when it cannot read the call.
    if unexpected := undecided - {"features.regex-backreference", "features.regex-word-boundary"}:
        raise SystemExit(f"the probe did not decide {sorted(unexpected)}")

    wrong = scratch / "wrong.toml"
    wrong.write_text("extends = 'llama-cpp'\nkeywords.multipleOf = 'enforced'\nfeatures.boolean-schema = 'ignored'")
    options += ["--only", "keywords.multipleOf,features.boolean-schema", "--output", str(scratch / "mended.toml")]
    ran = subprocess.run([TOOLFORM, "probe", "--target-file", wrong, *options], capture_output=True, check=False)
    if b" 2 disagree" not in ran.stdout:
        raise SystemExit(f"the probe missed a wrong rule:\n{ran.stdout.decode()}")


def check_grammars(server: Server, tools: list[Any]) -> None:
    """Every tool compiles once it is declared. Some must fail as written, or this shows nothing."""

    @functools.cache
    def compiles(schema: str) -> bool:
        return server.compiles([{"type": "function", "function": {"name": "a", "parameters": json.loads(schema)}}])

    before = sum(not compiles(json.dumps(tool["inputSchema"])) for tool in tools)
    declared = [tool["function"] for tool in declare(tools, "llama-cpp")]
    after = [tool["name"] for tool in declared if not compiles(json.dumps(tool["parameters"]))]
    print(f"{before} of {len(tools)} tools have no grammar as written, and {len(after)} of {len(declared)} as declared")
    if after or not before:
        raise SystemExit(f"no grammar: {after}")
    # A tool with a dangling reference is left out for every target.
    if len(declared) != len(declare(tools, "mcp")):
        raise SystemExit("tools were left out that another target takes")


def check_calls(server: Server, tools: list[Any], target: str) -> None:
    """What the model writes under each declaration decodes, without repair."""
    for tool, declaration in zip(tools, declare(tools, target), strict=True):
        example = {"name": tool["name"], "arguments": tool["_meta"]["example"]}
        encoded = json.loads(toolform("encode", OWN_TOOLS, "--target", target, given=example))
        prompt = f"Call {encoded['name']} with {json.dumps(encoded['arguments'], separators=(',', ':'))}"
        response = server.call([declaration], prompt, max_tokens=64, parallel_tool_calls=False)
        decoded = toolform("decode", OWN_TOOLS, "--target", target, "--no-repair", "--response", "-", given=response)
        print(target, json.loads(decoded)["arguments"])


def demanding_tools(folder: Path) -> list[Any]:
    """The tools with a pattern, a reference, a combinator or an upper bound on a size."""
    return [
        tool | {"name": f"{file.stem}_{tool['name']}"}
        for file in sorted(folder.glob("*.json"))
        for tool in json.loads(file.read_text(encoding="utf-8"))["tools"]
        if DEMANDING.search(json.dumps(tool.get("inputSchema")))
    ]


def main() -> None:
    own = json.loads(OWN_TOOLS.read_text(encoding="utf-8"))
    log = Path(MODEL).with_name("server.log")
    with tempfile.TemporaryDirectory() as scratch, serve(LLAMA_SERVER, MODEL, log) as server:
        check_probe(server, Path(scratch))
        check_grammars(server, own)
        check_calls(server, own, "llama-cpp")
        # Of the strict targets, this one sends no pattern, bound or reference that llama.cpp lacks.
        check_calls(server, own[:3], "deepseek-strict")
        for folder in FOLDERS:
            check_grammars(server, demanding_tools(Path(folder)))


if __name__ == "__main__":
    main()
