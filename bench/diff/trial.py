"""Holds `toolform diff` to seeded edits of real tools.

usage: trial.py BINARY FOLDER [ROUNDS]

Each round edits every tool of every file in FOLDER once in its input schema, and again in its output schema.
It fails on a wrong verdict, on an example that Python's jsonschema does not confirm, or past 2% unknown.
"""

import copy
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from edits import EDITS, Effect, Schema, sites
from jsonschema import Draft202012Validator, FormatChecker  # type: ignore[import-untyped]

MOST_UNKNOWN = 0.02
BREAKS: dict[str, set[Effect]] = {
    "input": {"narrows", "both", "drops key", "drops required key"},
    "output": {"widens", "both", "drops required key"},
}
FORMATS = FormatChecker(["uuid", "date", "email"])
FORMATS.checks("uri")(lambda text: not isinstance(text, str) or bool(re.match(r"[a-z]+:\S+$", text)))
FORMATS.checks("date-time")(lambda text: not isinstance(text, str) or bool(re.match(r"\d{4}-\d\d-\d\dT", text)))


class Case(NamedTuple):
    label: str
    part: str
    edit: str
    depth: int
    expected: str
    old: Schema
    new: Schema


def changes(binary: str, old: Path, new: Path) -> list[dict[str, Any]]:
    ran = subprocess.run([binary, "diff", old, new, "--format", "json"], capture_output=True, text=True, check=False)
    found: list[dict[str, Any]] = json.loads(ran.stdout)["changes"]
    if ran.returncode != any(change["kind"] != "compatible" for change in found):
        sys.exit(f"the exit status {ran.returncode} does not fit the changes")
    return found


def edited(label: str, part: str, old: Schema, rng: random.Random) -> Case | None:
    new = copy.deepcopy(old)
    places = list(sites(new))
    rng.shuffle(places)
    for edit in rng.sample(EDITS, len(EDITS)):
        for site in places:
            if effect := edit(site, rng):
                expected = "breaking" if effect in BREAKS[part] else "none" if effect == "none" else "compatible"
                return Case(label, part, edit.__name__, site.depth, expected, old, new)
    return None


def accepts(schema: Schema, value: Any, is_closed: bool) -> bool:
    """By jsonschema, and if asked with the objects closed that list properties and are silent on other keys."""
    schema = copy.deepcopy(schema)
    for site in sites(schema) if is_closed else ():
        if site.is_closed():
            site.schema["additionalProperties"] = False
    return bool(Draft202012Validator(schema, format_checker=FORMATS).is_valid(value))


def fault(case: Case, verdict: str, found: list[dict[str, Any]]) -> str | None:
    if verdict not in (case.expected, "unknown"):
        return f"expected {case.expected}"
    sender, receiver = (case.old, case.new) if case.part == "input" else (case.new, case.old)
    for example in (change["example"] for change in found if change["kind"] == "breaking"):
        if not accepts(sender, example, True) or accepts(receiver, example, case.part == "input"):
            return "the example is not confirmed"
    return None


def is_standard(schema: Any) -> bool:
    """Whether jsonschema reads it as toolform does, which mends slips and knows older drafts."""
    return isinstance(schema, dict) and Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema)


def write(path: Path, cases: list[Case], side: str) -> Path:
    tools = [
        {"name": f"t{at}", "inputSchema": {"type": "object"}, f"{case.part}Schema": getattr(case, side)}
        for at, case in enumerate(cases)
    ]
    path.write_text(json.dumps(tools))
    return path


def usable_schemas(binary: str, path: Path) -> list[tuple[str, str, Schema]]:
    ran = subprocess.run([binary, "check", path, "-t", "mcp", "--format", "json"], capture_output=True, check=False)
    reports = json.loads(ran.stdout)["files"][0]["tools"]
    listed = json.loads(path.read_text(encoding="utf-8"))
    return [
        (f"{path.name}: {tool['name']}", part, tool[f"{part}Schema"])
        for tool, report in zip(listed["tools"] if isinstance(listed, dict) else listed, reports, strict=True)
        for part in ("input", "output")
        if report["outcomes"][0]["verdict"] != "unusable" and is_standard(tool.get(f"{part}Schema"))
    ]


def main(binary: str, folder: str, rounds: str = "3") -> int:
    files = sorted(Path(folder).glob("*.json"))
    faults = [f"{path.name} differs from itself" for path in files if changes(binary, path, path)]
    schemas = [each for path in files for each in usable_schemas(binary, path)]
    verdicts, cases = Counter[str](), list[Case]()
    for seed in range(int(rounds)):
        rng = random.Random(seed)
        # Few tools have an output schema, so each input schema also stands in for one.
        parts = [(label, each, schema) for label, part, schema in schemas for each in sorted({part, "output"})]
        batch = [case for each in parts if (case := edited(*each, rng))]
        with tempfile.TemporaryDirectory() as scratch:
            old, new = (write(Path(scratch, f"{side}.json"), batch, side) for side in ("old", "new"))
            by_tool: dict[str, list[dict[str, Any]]] = {}
            for change in changes(binary, old, new):
                by_tool.setdefault(change["tool"], []).append(change)
        for at, case in enumerate(batch):
            found = by_tool.get(f"t{at}", [])
            kinds = {change["kind"] for change in found}
            verdict = next((kind for kind in ("breaking", "unknown", "compatible") if kind in kinds), "none")
            verdicts[verdict] += 1
            if reason := fault(case, verdict, found):
                faults.append(f"{case.label}: {case.edit} on the {case.part}: {reason}, in {json.dumps(found)}")
            elif verdict == "unknown":
                print(f"unknown: {case.label}: {case.edit} on the {case.part}")
        cases += batch
    print(*faults, sep="\n")
    print(
        f"{len(cases)} edits of {len({case.edit for case in cases})} kinds to {len(schemas)} schemas in {len(files)} files,",
        f"{sum(case.depth > 1 for case in cases)} of them below the top properties: {len(faults)} wrong,",
        ", ".join(f"{verdicts[kind]} {kind}" for kind in ("unknown", "breaking", "compatible", "none")),
    )
    return int(not cases or bool(faults) or verdicts["unknown"] > MOST_UNKNOWN * len(cases))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
