"""Prints how many tools each converter declares for OpenAI's strict mode with nothing lost."""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import ours
import peers
from judge import Tool, Verdict, judge
from samples import Json, samples


def prepare(written: Json) -> Json:
    """Completes the root, as frameworks do, and drops unused definitions, so that neither counts against anyone."""
    schema: Json = {"type": "object", "properties": {}} | written
    unused, text = schema.pop("$defs", {}), json.dumps(schema, ensure_ascii=False)
    while used := {
        name: unused.pop(name) for name in list(unused) if re.search(rf'#/\$defs/{re.escape(name)}["/]', text)
    }:
        schema.setdefault("$defs", {}).update(used)
        text = json.dumps(used, ensure_ascii=False)
    return schema


def read(folder: Path) -> Iterator[Tool]:
    for file in sorted(folder.glob("*.json")):
        for tool in json.loads(file.read_text(encoding="utf-8"))["tools"]:
            schema = prepare(tool["inputSchema"])
            yield Tool(f"{file.stem}/{tool['name']}", schema, samples(schema))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolform", type=Path, help="the command")
    parser.add_argument("folder", type=Path, help='files that each hold an MCP server\'s {"tools": [...]}')
    parser.add_argument("--verbose", action="store_true", help="name each loss on standard error")
    options = parser.parse_args()

    every = list(read(options.folder))
    tools = [tool for tool in every if tool.samples]
    if not tools:
        parser.error(f"{options.folder} has no tool that can be judged")
    if options.verbose:
        sys.stderr.writelines(f"Left out\t{tool.name}\n" for tool in every if not tool.samples)

    rows = {}
    for name, converted in [("toolform", ours.convert(options.toolform, tools)), *peers.convert(tools)]:
        verdicts = [judge(*pair) for pair in zip(tools, converted, strict=True)]
        rows[name] = Counter(verdict for verdict, _ in verdicts)
        for tool, (verdict, evidence) in zip(tools, verdicts, strict=True):
            if options.verbose and verdict is not Verdict.INTACT:
                print(name, tool.name, verdict.value, repr(evidence), sep="\t", file=sys.stderr)

    calls = sum(len(tool.samples) for tool in tools)
    print(f"{len(tools):,} of {len(every):,} tools are judged, with {calls:,} calls.\n")
    print("| Converter | Share |", " | ".join(verdict.value for verdict in Verdict), "|")
    print("|---|--:|" + "--:|" * len(Verdict))
    for name, counts in sorted(rows.items(), key=lambda row: -row[1][Verdict.INTACT]):
        cells = " | ".join(f"{counts[verdict]:,}" for verdict in Verdict)
        print(f"| {name} | {counts[Verdict.INTACT] / len(tools):.1%} | {cells} |")


if __name__ == "__main__":
    main()
