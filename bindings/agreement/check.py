"""Holds the Python package to the lines of `expected.py`, which it reads from standard input."""

import json
import sys
from pathlib import Path
from typing import Any

import toolform


def outcome(tools: toolform.Tools, name: str, arguments: str) -> object:
    try:
        decoded = tools.decode(name, arguments)
    except toolform.InvalidCall as error:
        return [error.kind, str(error)]
    return [decoded.name, decoded.value, [repair._asdict() for repair in decoded.repairs]]


def expected(line: dict[str, Any]) -> object:
    error = line.get("error")
    return [error["kind"], error["message"]] if error else [line["name"], line["arguments"], line["repairs"]]


def main() -> None:
    sets = calls = valid = 0
    for case in map(json.loads, sys.stdin):
        listing = json.loads(Path(case["file"]).read_text(encoding="utf-8"))["tools"]
        tools = toolform.compile(listing, case["target"], isolate=True)
        pairs = [(outcome(tools, it["name"], it["arguments"]), expected(it["decoded"])) for it in case["calls"]]
        for own, theirs in [(tools.declarations, case["declarations"]), *pairs]:
            # As text, so that the order of keys counts, and `1` is not `True`.
            if json.dumps(own) != json.dumps(theirs):
                sys.exit(f"{case['file']} on {case['target']}:\n{own}\nand the command gave\n{theirs}")
        sets, calls = sets + 1, calls + len(pairs)
        valid += sum("error" not in it["decoded"] for it in case["calls"])
    if not valid:
        sys.exit("no valid call was compared")
    print(f"Python agrees with the command on {sets} sets and {calls} calls, of which {valid} are valid.")


if __name__ == "__main__":
    main()
