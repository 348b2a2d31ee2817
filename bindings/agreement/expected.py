"""Prints what the command makes of each MCP server's list in a folder, for `check.py` and `check.mjs` to match.

Each line has a file, a target, the declarations, and calls with the line that `decode` gave for each.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

STRICT = "openai-chat-strict"
SCALARS = {"string": "7", "integer": 7, "number": 7.5, "boolean": True, "null": None}


def sample(schema: Any, depth: int = 0) -> Any:
    """A value that often fits. A call that does not must get the same feedback on both sides."""
    if not isinstance(schema, dict) or depth > 5:
        return "7"
    if choices := schema.get("enum"):
        return choices[0]
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        return sample(branches[0], depth + 1)
    if isinstance(properties := schema.get("properties"), dict):
        return {name: sample(it, depth + 1) for name, it in properties.items()}
    kind = str(schema.get("type"))
    if kind == "array":
        return [sample(schema.get("items"), depth + 1)]
    return {"k": sample(schema.get("additionalProperties"), depth + 1)} if kind == "object" else SCALARS.get(kind)


def run(*command: str | Path, lines: list[Any] | None = None) -> str:
    stdin = "".join(f"{json.dumps(line)}\n" for line in lines or [])
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return done.stdout


def case(binary: Path, file: Path, target: str) -> dict[str, Any]:
    tools = json.loads(file.read_text(encoding="utf-8"))["tools"]
    wanted = [{"name": tool.get("name", ""), "arguments": sample(tool.get("inputSchema"))} for tool in tools]
    encoded = map(json.loads, run(binary, "encode", file, "--target", target, lines=wanted).split("\n")[:-1])
    calls = []
    for own, line in zip(wanted, encoded, strict=True):
        call = own if "error" in line else line
        text = json.dumps(call["arguments"])
        calls += [{"name": call["name"], "arguments": it} for it in (text, text.replace('"7"', "7"), "{}")]
    decoded = run(binary, "decode", file, "--target", target, lines=calls).split("\n")[:-1]
    return {
        "file": str(file),
        "target": target,
        "declarations": json.loads(run(binary, "declare", file, "--target", target)),
        "calls": [{**call, "decoded": json.loads(line)} for call, line in zip(calls, decoded, strict=True)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--all-targets", action="store_true", help=f"and not only {STRICT} and one other in turn")
    arguments = parser.parse_args()
    others = [name for line in run(arguments.binary, "targets").splitlines() if (name := line.split()[0]) != STRICT]
    for at, file in enumerate(sorted(arguments.folder.resolve().glob("*.json"))):
        for target in [STRICT, *(others if arguments.all_targets else [others[at % len(others)]])]:
            print(json.dumps(case(arguments.binary, file, target)))


if __name__ == "__main__":
    main()
