"""toolform as a contender, through its command."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from judge import Converted, Tool


def convert(binary: Path, tools: list[Tool]) -> list[Converted | None]:
    """A sample's one spelling is what `encode` gives, if `decode` turns that back into the very sample."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "tools.json")
        file.write_text(json.dumps([{"name": f"t{at}", "inputSchema": it.schema} for at, it in enumerate(tools)]))

        def run(command: str, lines: list[Any], *options: str) -> str:
            arguments = [str(binary), command, str(file), "--target", "openai-chat-strict", *options]
            given = "".join(json.dumps(line) + "\n" for line in lines)
            ran = subprocess.run(arguments, input=given, capture_output=True, encoding="utf-8", check=False)
            if ran.returncode not in (0, 1):
                raise SystemExit(ran.stderr)
            return ran.stdout

        declared = {it["function"]["name"]: it["function"] for it in json.loads(run("declare", []))}
        calls = [{"name": f"t{at}", "arguments": it.value()} for at, tool in enumerate(tools) for it in tool.samples]
        encoded = [json.loads(line) for line in run("encode", calls).split("\n") if line]
        decoded = [json.loads(line) for line in run("decode", encoded, "--no-repair").split("\n") if line]

    spellings: dict[str, list[list[Any]]] = {}
    for call, written, read in zip(calls, encoded, decoded, strict=True):
        is_intact = read.get("arguments") == call["arguments"]
        spellings.setdefault(str(call["name"]), []).append([written["arguments"]] if is_intact else [])
    return [
        Converted(declared[name]["parameters"], ways) if declared.get(name, {}).get("strict") else None
        for name, ways in spellings.items()
    ]
